/* A ray passes through the voxels that the traversal of Amanatides and Woo gives ("A Fast Voxel Traversal Algorithm for
 * Ray Tracing", 1987), but only chunks are stepped through in that way.
 *
 * The time at which the ray crosses a plane is never accumulated: it is (plane - origin) / speed. The difference is
 * as exact near 2^36 as near 0, and crossings that coincide get equal times. Crossings are ordered by time and then by
 * axis, so whether the ray enters any one voxel, and how, can be worked out directly.
 *
 * So the search within a chunk need not be exact, as long as it misses nothing. It goes slab by slab across the ray's
 * fastest axis, in fixed point and with a margin. In a slab the ray touches at most 2 by 2 cells, and it looks at all
 * four in eight slabs at once, which takes no division and no branch: first at bricks, and then at their voxels.
 *
 * What a ray needs next is anybody's guess, and each step waits for the one before. So a batch of rays goes through
 * each step together, and a step marks those that need the next one, without a branch.
 *
 * Axes along which the ray runs backwards are mirrored, so that every step is +1. The mirror image of cell c is ~c,
 * which keeps bricks and chunks aligned. */
#include "service/voxel/query/ray.h"
#include "service/base/checkpoint.h"
#include "service/voxel/query/axes.h"
#include "service/voxel/query/length.h"
#include "service/voxel/query/obstacle.h"

#include <float.h>

enum { FRACTION_BITS = 20, ONE = 1 << FRACTION_BITS, MARGIN = ONE >> 12 };
enum { BATCH = 64, HELD_MAX = 1024, HALF_CHUNK = CHUNK_SIDE / 2 };

typedef struct {
    double time; /* the ray is then at origin + speed * time */
    int axis;
} Crossing;

/* The axes, for a ray that is fastest along one of them. */
typedef struct {
    int others[2], fast;
    int shifts[2][3]; /* where those three are in the index of a cell, and in that of a brick */
} Order;

/* All in mirrored space. In the fourth lane the ray stands still, in cell 0. */
typedef struct {
    Axes sign; /* -1 on a mirrored axis, else 1 */
    Axes origin, speed;
    Axes slope;  /* the speed, as a share of the fastest */
    Axes start;  /* the cell of the origin */
    Axes corner; /* the least cell of the chunk that it has come to */
    double distance_per_time, max_distance, end_time;
    const Order *order;
    uint32_t mirrored; /* a bit for each axis */
    int halves;        /* 1 where slabs are half a cell thick: so near a diagonal, a whole one could span three cells */
    int per_slab[2];   /* how far it goes along the other axes, in fixed point */

    /* In that chunk. Places are in fixed point, from its corner, and take in the margin. */
    double time, exit_time;
    uint32_t exit_axes, hash;
    const Chunk *chunk;
    uint64_t bricks;
    AxesInts from, to, at_slab_0;
    uint64_t crossed;          /* a bit for each slab */
    uint32_t thick;            /* a bit for each eight slabs that are still to be searched */
    uint32_t thin;             /* a bit for each of the eight at hand that is */
    uint16_t indices[2][8][2]; /* their cells: see index_of() */
} Walk;

/* A bit for each walk of a batch. */
typedef uint64_t Walks;
#define FOR_EACH_RAY(i, walks) \
    for (Walks left = (walks), (i); left && ((i) = (Walks)__builtin_ctzll(left), 1); left &= left - 1)

typedef struct {
    Axes centre;        /* not mirrored; zeros until it is used */
    uint64_t bricks;    /* as obstacle_bricks() */
    const Chunk *chunk; /* a reference, if it has any of those */
} Held;

typedef struct {
    Axes least_voxel, greatest_voxel; /* of the bounds */
    Walk walks[BATCH];
    RayHit hits[BATCH];
    Held held[HELD_MAX];        /* by hash */
    const Chunk *ousted[BATCH]; /* from there, and perhaps still being searched */
    const VoxelSource *source;
    uint32_t matter_mask, held_count, ousted_count;
} Caster;

static inline bool comes_before(Crossing a, Crossing b)
{
    return a.time < b.time || (a.time == b.time && a.axis < b.axis);
}

/* Infinite on an axis along which the ray does not move. */
INLINE Axes times_at_planes(const Walk *walk, Axes planes)
{
    return (planes - walk->origin) / walk->speed;
}

static inline bool within_reach(const Walk *walk, double time)
{
    return time * walk->distance_per_time <= walk->max_distance;
}

/* Into mirrored space, or back. */
INLINE Axes mirror_cell(const Walk *walk, Axes cell)
{
    return (cell + 0.5) * walk->sign - 0.5;
}

/* The bits to flip in the index of a cell or a brick, for the same. */
INLINE int mirror_bits(const Walk *walk, bool of_brick)
{
    static const int bits[2][8] = {{0, 0x7c00, 0x3e0, 0x7fe0, 0x1f, 0x7c1f, 0x3ff, 0x7fff},
                                   {0, 0x30, 0xc, 0x3c, 0x3, 0x33, 0xf, 0x3f}};
    return bits[of_brick][walk->mirrored];
}

INLINE VoxelPos voxel_at(Axes corner)
{
    return (VoxelPos){{(int64_t)corner[0], (int64_t)corner[1], (int64_t)corner[2]}};
}

/* False if the direction is zero. */
INLINE bool set_speed(Walk *walk, const Ray *ray)
{
    const Axes direction = axes_of(ray->direction.axis);
    const AxesTruths moves = direction != 0, backwards = direction < 0;
    const uint32_t moving = axes_bits(moves);
    walk->mirrored = axes_bits(backwards);
    walk->sign = 1 - axes_if(backwards, axes_all(2));
    /* Along an axis the speed is made 1, so that distances are plain differences. */
    if (!(moving & (moving - 1))) {
        walk->speed = axes_if(moves, axes_all(1));
        walk->distance_per_time = 1;
        return moving;
    }
    const double scale = safe_scale(ray->direction);
    walk->speed = axes_if(moves, axes_greater(direction * walk->sign * scale, axes_all(DBL_MIN)));
    walk->distance_per_time = scaled_length(ray->direction, scale);
    return true;
}

INLINE void set_start(Walk *walk, const Ray *ray)
{
    const Axes origin = axes_of(ray->origin.axis);
    walk->origin = origin * walk->sign;
    walk->start = mirror_cell(walk, axes_floor(origin));
    walk->corner = axes_floor(walk->start / CHUNK_SIDE) * CHUNK_SIDE;
    walk->max_distance = ray->max_distance;
    walk->end_time = ray->max_distance / walk->distance_per_time;
    walk->exit_time = 0;
    walk->exit_axes = 0;

    static const Order orders[3] = {{{1, 2}, 0, {{5, 0, 10}, {2, 0, 4}}},
                                    {{0, 2}, 1, {{10, 0, 5}, {4, 0, 2}}},
                                    {{0, 1}, 2, {{10, 5, 0}, {4, 2, 0}}}};
    const Axes fastest = axes_greatest(walk->speed);
    walk->order = &orders[__builtin_ctz(axes_bits(walk->speed == fastest))];
    walk->slope = walk->speed / fastest;
    const uint32_t steep = axes_bits(walk->slope > 1 - 4.0 * MARGIN / ONE);
    walk->halves = (steep & (steep - 1)) != 0;
    for (int i = 0; i < 2; i++) walk->per_slab[i] = (int)(walk->slope[walk->order->others[i]] * ONE) >> walk->halves;
}

/* False if the ray passes the cell by, or ends before it. */
INLINE bool enter_cell(const Walk *walk, Axes cell, Crossing *entry)
{
    if (axes_bits(cell < walk->start)) return false;
    /* Below 0 if the ray starts beyond that plane, so that it comes before all others. */
    const Axes entries = times_at_planes(walk, cell - axes_if(cell == walk->start, axes_all(1)));
    const Axes exits = times_at_planes(walk, cell + 1), last = axes_greatest(entries);
    *entry = (Crossing){0, NO_AXIS};
    if (last[0] < 0) return true;
    *entry = (Crossing){last[0], 31 - __builtin_clz(axes_bits(entries == last))};
    const uint32_t gone = axes_bits(exits < last) | (axes_bits(exits == last) & ((1u << entry->axis) - 1));
    return !gone && within_reach(walk, entry->time);
}

/* From the origin to a face at `inset` within a voxel, with the bits that voxel + inset loses far from 0. An origin
 * that is as near to the face as a double can be is on it. */
static double offset_to_face(double origin, int64_t voxel, double inset)
{
    double face = (double)voxel + inset;
    return face == origin ? 0 : (face - origin) + (inset - (face - (double)voxel));
}

/* How the ray enters a box within a voxel, by the rules by which it enters voxels. False if it does not. */
static bool enter_box(const Walk *walk, VoxelPos voxel, Point min, Point max, Crossing *entry)
{
    double exit_times[3];
    *entry = (Crossing){0, NO_AXIS};
    for (int axis = 0; axis < 3; axis++) {
        const double origin = walk->origin[axis] * walk->sign[axis];
        double low = offset_to_face(origin, voxel.axis[axis], min.axis[axis]);
        double high = offset_to_face(origin, voxel.axis[axis], max.axis[axis]);
        bool backwards = walk->sign[axis]<0, below = low> 0, above = high <= 0;
        if (backwards ? below : above) return false;
        if (below || above) {
            if (walk->speed[axis] == 0) return false;
            Crossing crossing = {fabs(backwards ? high : low) / walk->speed[axis], axis};
            if (comes_before(*entry, crossing)) *entry = crossing;
        }
        exit_times[axis] = fabs(backwards ? low : high) / walk->speed[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        if (comes_before((Crossing){exit_times[axis], axis}, *entry)) return false;
    return within_reach(walk, entry->time);
}

/* The first of a block's boxes that the ray enters. */
static bool enter_block(const Walk *walk, VoxelPos voxel, const BlockType *type, Point *min, Point *max,
                        Crossing *first)
{
    bool found = false;
    Point low, high;
    for (uint32_t box = 0; block_type_box(type, box, &low, &high); box++) {
        Crossing entry;
        if (!enter_box(walk, voxel, low, high, &entry) || (found && !comes_before(entry, *first))) continue;
        found = true;
        *first = entry;
        *min = low;
        *max = high;
    }
    return found;
}

/* Fills in `hit` if the ray meets the obstacle that is at an index of its chunk. */
INLINE bool strike(const Caster *caster, const Walk *walk, int index, RayHit *hit)
{
    const BlockId block = chunk_get(walk->chunk, index);
    const AxesInts place = (index ^ mirror_bits(walk, false)) >> (AxesInts){10, 5, 0, 15} & (CHUNK_SIDE - 1);
    const Axes cell = walk->corner + __builtin_convertvector(place, Axes), corner = mirror_cell(walk, cell);
    const bool is_outside = axes_bits((corner < caster->least_voxel) | (corner > caster->greatest_voxel));
    Crossing entry;
    if (is_outside || block_is_ignored(caster->source, block) || !enter_cell(walk, cell, &entry)) return false;

    const BlockType *type = caster->source->blocks->types[block];
    Axes low = corner, high = corner + 1, point = walk->origin * walk->sign;
    if (type->hull || type->size[0] < 1 || type->size[1] < 1 || type->size[2] < 1) {
        Point min = {0}, max = {0};
        if (!enter_block(walk, voxel_at(corner), type, &min, &max, &entry)) return false;
        low = corner + axes_of(min.axis);
        high = corner + axes_of(max.axis);
    }
    AxesInts normal = {0};
    if (entry.axis != NO_AXIS) {
        static const AxesTruths only[3] = {{-1}, {0, -1}, {0, 0, -1}};
        const Axes inwards = axes_if(only[entry.axis], walk->sign);
        point += walk->sign * walk->speed * entry.time;
        /* Pushed far back across the face and then held to the box, it lies exactly on that face. */
        point = axes_lesser(axes_greater(point - inwards * DBL_MAX, low), high);
        normal = -__builtin_convertvector(inwards, AxesInts);
    }
    *hit = (RayHit){.hit = true,
                    .voxel = voxel_at(corner),
                    .block = block,
                    .normal = {normal[0], normal[1], normal[2]},
                    .point = {{point[0], point[1], point[2]}},
                    .distance = entry.time * walk->distance_per_time};
    return true;
}

INLINE AxesInts fixed_in_chunk(Axes place)
{
    const Axes fixed = axes_lesser(axes_greater(place * ONE, axes_all(0)), axes_all(CHUNK_SIDE * ONE - 1));
    return __builtin_convertvector(fixed, AxesInts);
}

INLINE void set_course(Walk *walk)
{
    const int fast = walk->order->fast;
    const double margin = (double)MARGIN / ONE, along = walk->origin[fast] - walk->corner[fast];
    const Axes origin = walk->origin - walk->corner;
    walk->at_slab_0 = __builtin_convertvector((origin - margin - walk->slope * along) * ONE, AxesInts);
    walk->from = fixed_in_chunk(origin - margin + walk->speed * walk->time);
    walk->to = fixed_in_chunk(origin + margin + walk->speed * LESSER(walk->exit_time, walk->end_time));
}

/* The true indices of the cells or bricks that the ray may touch in eight slabs of them, from number `first` on. The
 * four of a slab come in an order in which the ray can, and often some are the same. */
INLINE void cut_slabs(const Walk *walk, int first, bool of_bricks, Eight indices[4])
{
    const int scale = of_bricks ? BRICK_SHIFT : 0, *shifts = walk->order->shifts[of_bricks];
    const Eight numbers = (Eight){0, 1, 2, 3, 4, 5, 6, 7} + first;
    Eight sides[2][2];
    for (int i = 0; i < 2; i++) {
        const int axis = walk->order->others[i], from = walk->from[axis], to = walk->to[axis];
        const Eight step = ((Eight){0} + walk->per_slab[i]) << scale;
        const Eight near = numbers * step + walk->at_slab_0[axis], far = near + step + 2 * MARGIN;
        sides[i][0] = eight_within(near, from, to) >> (FRACTION_BITS + scale) << shifts[i];
        sides[i][1] = eight_within(far, from, to) >> (FRACTION_BITS + scale) << shifts[i];
    }
    const Eight along = (numbers >> walk->halves & ((CHUNK_SIDE >> scale) - 1)) << shifts[2];
    for (int n = 0; n < 4; n++) indices[n] = along ^ mirror_bits(walk, of_bricks) ^ sides[0][n & 1] ^ sides[1][n >> 1];
}

/* Those that touch one of the chunk's bricks. False for none, here and in sift_thin_slabs(). */
INLINE bool find_thick_slabs(Walk *walk)
{
    const int32_t low = (int32_t)walk->bricks, high = (int32_t)(walk->bricks >> 32);
    Eight indices[4], found = {0};
    cut_slabs(walk, 0, true, indices);
    for (int n = 0; n < 4; n++) found |= (low ^ ((low ^ high) & (indices[n] > 31))) >> (indices[n] & 31);
    const int fast = walk->order->fast, bits = FRACTION_BITS - walk->halves;
    const int first = walk->from[fast] >> bits, last = walk->to[fast] >> bits;
    walk->crossed = (UINT64_C(2) << last) - (UINT64_C(1) << first);
    walk->thick = eight_signs(-(found & 1)) & ((2u << (last >> BRICK_SHIFT)) - (1u << (first >> BRICK_SHIFT)));
    return walk->thick;
}

INLINE int index_of(const Walk *walk, int slab, int n)
{
    return walk->indices[n >> 1][slab][n & 1];
}

/* False if that was the last. */
INLINE bool open_thick_slab(Walk *walk)
{
    const int first = __builtin_ctz(walk->thick) * BRICK_SIDE;
    walk->thick &= walk->thick - 1;
    walk->thin = walk->crossed >> first & 255;
    Eight indices[4];
    cut_slabs(walk, first, false, indices);
    /* Each row may be far from the processor's caches, so the slabs that are not crossed read cell 0. */
    const Eight is_crossed = ((Eight){1, 2, 4, 8, 16, 32, 64, 128} & (int)walk->thin) != 0;
    for (size_t half = 0; half < 2; half++) {
        const Eight pairs = (indices[2 * half] | indices[2 * half + 1] << 16) & is_crossed;
        memcpy(walk->indices[half], &pairs, sizeof pairs);
    }
    for (int slab = 0; slab < 8 && walk->chunk->layout == CHUNK_NARROW; slab++)
        __builtin_prefetch(walk->chunk->cells + index_of(walk, slab, 0));
    return walk->thick;
}

/* Keeps those that may touch anything but air. */
INLINE bool sift_thin_slabs(Walk *walk)
{
    if (walk->chunk->layout != CHUNK_NARROW) return true;
    uint32_t touching = 0;
    for (int slab = 7; slab >= 0; slab--) {
        uint8_t any = 0;
        for (int n = 0; n < 4; n++) any |= walk->chunk->cells[index_of(walk, slab, n)];
        touching = 2 * touching + (any != 0);
    }
    return walk->thin &= touching;
}

INLINE bool search_thin_slabs(const Caster *caster, const Walk *walk, RayHit *hit)
{
    for (uint32_t thin = walk->thin; thin; thin &= thin - 1) {
        const int slab = __builtin_ctz(thin), first = index_of(walk, slab, 0);
        uint32_t obstacles = 0;
        for (int n = 0; n < 4; n++) {
            const BlockId block = chunk_get(walk->chunk, index_of(walk, slab, n));
            obstacles |= (uint32_t)block_is_obstacle(caster->source->blocks, block, caster->matter_mask) << n;
        }
        const uint32_t distinct =
            (1 + 2u * (index_of(walk, slab, 1) != first)) * (1 + 4u * (index_of(walk, slab, 2) != first));
        for (obstacles &= distinct; obstacles; obstacles &= obstacles - 1)
            if (strike(caster, walk, index_of(walk, slab, __builtin_ctz(obstacles)), hit)) return true;
    }
    return false;
}

/* Gives those that hit. */
INLINE Walks search_chunks(Caster *caster, Walks searching)
{
    Walk *walks = caster->walks;
    Walks struck = 0;
    FOR_EACH_RAY (i, searching) set_course(&walks[i]);
    FOR_EACH_RAY (i, searching) searching ^= (Walks)!find_thick_slabs(&walks[i]) << i;
    while (searching) {
        Walks near = 0, going_on = 0;
        FOR_EACH_RAY (i, searching) going_on |= (Walks)open_thick_slab(&walks[i]) << i;
        FOR_EACH_RAY (i, searching) near |= (Walks)sift_thin_slabs(&walks[i]) << i;
        FOR_EACH_RAY (i, near) struck |= (Walks)search_thin_slabs(caster, &walks[i], &caster->hits[i]) << i;
        searching = going_on & ~struck;
    }
    return struck;
}

INLINE Axes chunk_centre(const Walk *walk)
{
    return (walk->corner + HALF_CHUNK) * walk->sign;
}

/* False if the ray ends in it. */
INLINE bool enter_next_chunk(Walk *walk)
{
    /* By the axes across which it leaves, of which the first counts. */
    static const Axes steps[8] = {{0}, {1}, {0, 1}, {1}, {0, 0, 1}, {1}, {0, 1}, {1}};
    walk->corner += steps[walk->exit_axes] * CHUNK_SIDE;
    const Axes exits = times_at_planes(walk, walk->corner + CHUNK_SIDE), exit = axes_least(exits);
    walk->time = walk->exit_time;
    walk->exit_time = exit[0];
    walk->exit_axes = axes_bits(exits == exit);
    /* Chunks that are near each other seldom share a slot. */
    const Axes terms = chunk_centre(walk) * ((Axes){20, 409, 1} / CHUNK_SIDE);
    walk->hash = (uint32_t)(int64_t)(terms[0] + terms[1] + terms[2]);
    return within_reach(walk, walk->exit_time);
}

/* Replaces what was held with the chunk that its centre now names. */
static Status hold_chunk(Caster *caster, Held *held)
{
    const VoxelSource *source = caster->source;
    if (held->chunk) caster->ousted[caster->ousted_count++] = held->chunk;
    held->chunk = NULL;
    held->bricks = 0;
    const Axes corner = held->centre - HALF_CHUNK;
    if (axes_bits((corner + CHUNK_SIDE <= caster->least_voxel) | (corner > caster->greatest_voxel))) return STATUS_OK;
    const Chunk *chunk;
    TRY(source->chunk_at(source->context, voxel_chunk(voxel_at(corner)), &chunk));
    held->bricks = obstacle_bricks(source->blocks, chunk, caster->matter_mask);
    if (held->bricks) held->chunk = chunk_retain(chunk);
    return STATUS_OK;
}

INLINE Status find_chunk(Caster *caster, Walk *walk)
{
    Held *held = &caster->held[walk->hash & (caster->held_count - 1)];
    if (__builtin_expect(axes_bits(held->centre != chunk_centre(walk)), 0)) {
        held->centre = chunk_centre(walk);
        TRY(hold_chunk(caster, held));
    }
    walk->chunk = held->chunk;
    walk->bricks = held->bricks;
    return STATUS_OK;
}

static void release_ousted(Caster *caster)
{
    while (caster->ousted_count) chunk_release(caster->ousted[--caster->ousted_count]);
}

static Status cast_batch(Caster *caster, const Ray *rays, size_t count)
{
    Walk *walks = caster->walks;
    for (size_t i = 0; i < count; i++)
        if (!set_speed(&walks[i], &rays[i]))
            return FAIL(STATUS_INVALID, "direction must not be zero: give at least one component another value");
    for (size_t i = 0; i < count; i++) set_start(&walks[i], &rays[i]);
    memset(caster->hits, 0, count * sizeof *caster->hits);
    for (Walks going = UINT64_MAX >> (BATCH - count); going;) {
        TRY(checkpoint());
        Walks searching = 0, going_on = 0;
        FOR_EACH_RAY (i, going) going_on |= (Walks)enter_next_chunk(&walks[i]) << i;
        FOR_EACH_RAY (i, going) {
            TRY(find_chunk(caster, &walks[i]));
            searching |= (Walks)(walks[i].bricks != 0) << i;
        }
        going = going_on & ~search_chunks(caster, searching);
        release_ousted(caster);
    }
    return STATUS_OK;
}

Status KERNEL(ray_walk)(const VoxelSource *source, const RayList *list, unsigned matter_mask)
{
    const VoxelPos least = source->bounds.min, greatest = source->bounds.max;
    Caster caster;
    caster.source = source;
    caster.matter_mask = matter_mask;
    caster.least_voxel = (Axes){(double)least.x, (double)least.y, (double)least.z};
    caster.greatest_voxel = (Axes){(double)greatest.x, (double)greatest.y, (double)greatest.z};
    caster.ousted_count = 0;
    for (caster.held_count = 1; caster.held_count < LESSER(4 * list->count, (size_t)HELD_MAX);) caster.held_count *= 2;
    memset(caster.held, 0, caster.held_count * sizeof *caster.held);

    Status status = STATUS_OK;
    for (size_t first = 0; first < list->count && status == STATUS_OK; first += BATCH) {
        const size_t count = LESSER(list->count - first, (size_t)BATCH);
        Ray rays[BATCH];
        list->read_rays(list->context, first, count, rays);
        status = cast_batch(&caster, rays, count);
        if (status == STATUS_OK) list->take_hits(list->context, caster.hits, count);
    }
    release_ousted(&caster);
    for (size_t i = 0; i < caster.held_count; i++) chunk_release(caster.held[i].chunk);
    return status;
}
