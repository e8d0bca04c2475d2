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
 * Axes along which the ray runs backwards are mirrored, so that every step is +1. The mirror image of cell c is ~c,
 * which keeps bricks and chunks aligned. */
#include "service/voxel/query/ray.h"
#include "service/voxel/query/length.h"
#include "service/voxel/query/obstacle.h"
#include "service/voxel/rows/rows.h"

#include <float.h>

typedef struct {
    double time; /* the ray is then at origin + speed * time */
    int axis;
} Crossing;

enum { FRACTION_BITS = 20, ONE = 1 << FRACTION_BITS, MARGIN = ONE >> 12 };

/* All in mirrored space. */
typedef struct {
    int64_t mirror[3]; /* all ones on a mirrored axis, else 0 */
    double origin[3], speed[3];
    double distance_per_time, max_distance;
    int64_t start[3];  /* the cell of the origin */
    int64_t corner[3]; /* the least cell of the chunk that it has come to */

    int fast, u, v; /* the fastest axis, and the two others */
    double u_slope, v_slope;
    int slabs_per_cell; /* 1; or 2 where the ray is so near a diagonal that with the margin it would span three cells */

    const VoxelSource *source;
    const Ray *ray;
    unsigned matter_mask;
} Walk;

static inline bool comes_before(Crossing a, Crossing b)
{
    return (a.time < b.time) | ((a.time == b.time) & (a.axis < b.axis));
}

/* Infinite on an axis along which the ray does not move. */
static inline double time_at_plane(const Walk *walk, int axis, int64_t plane)
{
    return ((double)plane - walk->origin[axis]) / walk->speed[axis];
}

static inline bool within_reach(const Walk *walk, double time)
{
    return time * walk->distance_per_time <= walk->max_distance;
}

static inline VoxelPos unmirrored(const Walk *walk, const int64_t cell[3])
{
    return (VoxelPos){{cell[0] ^ walk->mirror[0], cell[1] ^ walk->mirror[1], cell[2] ^ walk->mirror[2]}};
}

static void walk_start(Walk *walk, const Ray *ray)
{
    double scale = safe_scale(ray->direction);
    /* Along an axis the speed is made 1, so that distances are plain differences. */
    bool along_axis = (ray->direction.x != 0) + (ray->direction.y != 0) + (ray->direction.z != 0) == 1;
    walk->distance_per_time = along_axis ? 1 : scaled_length(ray->direction, scale);
    walk->max_distance = ray->max_distance;
    walk->ray = ray;
    for (int axis = 0; axis < 3; axis++) {
        double origin = ray->origin.axis[axis], direction = ray->direction.axis[axis];
        walk->mirror[axis] = -(int64_t)(direction < 0);
        walk->origin[axis] = origin * (double)(walk->mirror[axis] | 1);
        walk->speed[axis] = direction == 0 ? 0 : along_axis ? 1 : GREATER(fabs(direction) * scale, DBL_MIN);
        walk->start[axis] = (int64_t)floor(origin) ^ walk->mirror[axis];
        walk->corner[axis] = walk->start[axis] & -CHUNK_SIDE;
    }
    const double *speed = walk->speed, steepest = 1 - 4.0 * MARGIN / ONE;
    const int is_past_x = (speed[1] > speed[0]) | (speed[2] > speed[0]), is_z = is_past_x & (speed[2] > speed[1]);
    const int fast = walk->fast = is_past_x + is_z;
    walk->u = 1 - is_past_x;
    walk->v = 2 - is_z;
    walk->u_slope = speed[walk->u] / speed[fast];
    walk->v_slope = speed[walk->v] / speed[fast];
    walk->slabs_per_cell = 1 + ((walk->u_slope > steepest) | (walk->v_slope > steepest));
}

/* False if the ray passes the cell by, or ends before it. */
static inline bool enter_cell(const Walk *walk, const int64_t cell[3], Crossing *entry)
{
    double times[3];
    bool misses = false;
    for (int axis = 0; axis < 3; axis++) {
        /* Below 0 if the ray starts beyond that plane, so that it comes before all others. */
        const double before_start = cell[axis] == walk->start[axis];
        times[axis] = ((double)cell[axis] - before_start - walk->origin[axis]) / walk->speed[axis];
        misses |= cell[axis] < walk->start[axis];
    }
    const double later = GREATER(times[0], times[1]), last = GREATER(later, times[2]);
    const int is_z = times[2] >= later;
    *entry = (Crossing){last, is_z << 1 | (!is_z & (times[1] >= times[0]))};
    if (last < 0) *entry = (Crossing){0, NO_AXIS};
    for (int axis = 0; axis < 3; axis++)
        misses |= comes_before((Crossing){time_at_plane(walk, axis, cell[axis] + 1), axis}, *entry);
    return !misses && within_reach(walk, entry->time);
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
    const Point origin = walk->ray->origin;
    double exit_time[3];
    *entry = (Crossing){0, NO_AXIS};
    for (int axis = 0; axis < 3; axis++) {
        double low = offset_to_face(origin.axis[axis], voxel.axis[axis], min.axis[axis]);
        double high = offset_to_face(origin.axis[axis], voxel.axis[axis], max.axis[axis]);
        bool backwards = walk->mirror[axis] != 0, below = low > 0, above = high <= 0;
        if (backwards ? below : above) return false;
        if (below || above) {
            if (walk->speed[axis] == 0) return false;
            Crossing crossing = {fabs(backwards ? high : low) / walk->speed[axis], axis};
            if (comes_before(*entry, crossing)) *entry = crossing;
        }
        exit_time[axis] = fabs(backwards ? low : high) / walk->speed[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        if (comes_before((Crossing){exit_time[axis], axis}, *entry)) return false;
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

/* Fills in `hit` if the ray meets the obstacle that is in a cell. */
static bool strike(const Walk *walk, const int64_t cell[3], BlockId block, RayHit *hit)
{
    const VoxelSource *source = walk->source;
    const VoxelPos voxel = unmirrored(walk, cell);
    Crossing entry;
    if (block_is_ignored(source, block) || !box_contains(source->bounds, voxel) || !enter_cell(walk, cell, &entry))
        return false;
    const BlockType *type = source->blocks->types[block];
    Point min = {{0, 0, 0}}, max = {{1, 1, 1}};
    const bool is_cube = !type->hull && type->size[0] >= 1 && type->size[1] >= 1 && type->size[2] >= 1;
    if (!is_cube && !enter_block(walk, voxel, type, &min, &max, &entry)) return false;

    const Point origin = walk->ray->origin;
    *hit = (RayHit){.hit = true, .voxel = voxel, .block = block, .point = origin};
    if (entry.axis == NO_AXIS) return true;
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)hit->voxel.axis[axis] + min.axis[axis];
        double high = (double)hit->voxel.axis[axis] + max.axis[axis];
        double at = origin.axis[axis] + (double)(walk->mirror[axis] | 1) * walk->speed[axis] * entry.time;
        hit->point.axis[axis] = LESSER(GREATER(at, low), high);
    }
    const int across = entry.axis, backwards = (int)walk->mirror[across] & 1;
    hit->point.axis[across] = (double)voxel.axis[across] + (double[]){min.axis[across], max.axis[across]}[backwards];
    hit->normal[across] = 2 * backwards - 1;
    hit->distance = entry.time * walk->distance_per_time;
    return true;
}

/* A lane for each slab. */
typedef uint32_t Eight __attribute__((vector_size(32)));

/* Places in a chunk, in fixed point from its corner, where the ray meets the near and the far side of each slab, moved
 * apart by the margin. Cell n of a slab is at u[n & 1] and v[n >> 1], which is an order in which the ray can come. */
typedef struct {
    Eight u[2], v[2];
    Eight indices[4]; /* the true ones, not mirrored; a cell outside the chunk wraps round */
} Slabs;

/* The ray through one chunk, in fixed point. */
typedef struct {
    uint32_t u_at_0, v_at_0, u_per_slab, v_per_slab;
} Course;

/* Eight slabs from number `first` on, whose cells are `1 << shift` voxels wide. */
INLINE void cut_slabs(const Walk *walk, Course course, uint32_t first, int shift, Slabs *slabs)
{
    const uint32_t bits = CHUNK_SHIFT - shift, last = (1u << bits) - 1;
    const uint32_t u_step = course.u_per_slab << shift, v_step = course.v_per_slab << shift;
    const Eight numbers = (Eight){0, 1, 2, 3, 4, 5, 6, 7} + first;
    slabs->u[0] = numbers * u_step + (course.u_at_0 - MARGIN);
    slabs->v[0] = numbers * v_step + (course.v_at_0 - MARGIN);
    slabs->u[1] = slabs->u[0] + (u_step + 2 * MARGIN);
    slabs->v[1] = slabs->v[0] + (v_step + 2 * MARGIN);
    const uint32_t mirror =
        (uint32_t)(((walk->mirror[0] & last) << bits | (walk->mirror[1] & last)) << bits | (walk->mirror[2] & last));
    const Eight along = (numbers >> (walk->slabs_per_cell - 1) & last) << bits * (2 - walk->fast) ^ mirror;
    for (int n = 0; n < 4; n++)
        slabs->indices[n] = along ^ (slabs->u[n & 1] >> (FRACTION_BITS + shift) & last) << bits * (2 - walk->u) ^
                            (slabs->v[n >> 1] >> (FRACTION_BITS + shift) & last) << bits * (2 - walk->v);
}

/* Bit n is set if slab n touches one of these bricks. */
INLINE uint32_t slabs_with_bricks(const Slabs *slabs, uint64_t bricks)
{
    const uint32_t low = (uint32_t)bricks, high = (uint32_t)(bricks >> 32);
    Eight found = {0};
    for (int n = 0; n < 4; n++) {
        const Eight is_high = (Eight)((slabs->indices[n] & 32) == 32);
        found |= (low ^ ((low ^ high) & is_high)) >> (slabs->indices[n] & 31);
    }
    found &= 1;
    uint32_t lanes[GREATER((int)WORD_LANES, 8)] = {0}, touching = 0;
    memcpy(lanes, &found, sizeof found);
    for (int i = 0; i < 8; i += WORD_LANES) touching |= lanes_nonzero(words_load(lanes + i)) << i;
    return touching;
}

/* Of the slabs that have their bit in `wanted`, those that may touch anything but air. */
INLINE uint32_t slabs_with_blocks(const Slabs *slabs, const Chunk *chunk, uint32_t wanted)
{
    if (chunk->layout != CHUNK_NARROW) return wanted;
    /* Each row may be far from the processor's caches, so the others read cell 0. */
    const Eight is_wanted = (Eight)(((Eight){1, 2, 4, 8, 16, 32, 64, 128} & wanted) != 0);
    Eight at[4];
    for (int n = 0; n < 4; n++) at[n] = slabs->indices[n] & is_wanted;
    const uint8_t *cells = chunk->cells;
    uint32_t touching = 0;
#pragma GCC unroll 1
    for (int i = 7; i >= 0; i--)
        touching += touching + ((cells[at[0][i]] | cells[at[1][i]] | cells[at[2][i]] | cells[at[3][i]]) != 0);
    return touching & wanted;
}

INLINE bool search_slab(const Walk *walk, const Chunk *chunk, const Slabs *slabs, int i, RayHit *hit)
{
    uint32_t obstacles = 0;
    for (int n = 0; n < 4; n++) {
        const BlockId block = chunk_get(chunk, (int)slabs->indices[n][i]);
        obstacles |= (uint32_t)block_is_obstacle(walk->source->blocks, block, walk->matter_mask) << n;
    }
    /* Where the ray stays in one row of the slab, two of the four are the same cell. */
    const uint32_t spans_u = (slabs->u[0][i] ^ slabs->u[1][i]) >= ONE,
                   spans_v = (slabs->v[0][i] ^ slabs->v[1][i]) >= ONE;
    for (obstacles &= (1 + 2 * spans_u) * (1 + 4 * spans_v); obstacles; obstacles &= obstacles - 1) {
        const int n = __builtin_ctz(obstacles), index = (int)slabs->indices[n][i];
        if ((slabs->u[n & 1][i] | slabs->v[n >> 1][i]) >= CHUNK_SIDE * ONE) continue;
        int64_t cell[3];
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = walk->corner[axis] + ((index >> CHUNK_SHIFT * (2 - axis) ^ walk->mirror[axis]) & 31);
        if (strike(walk, cell, chunk_get(chunk, index), hit)) return true;
    }
    return false;
}

/* The slab at a place along the fastest axis, which is in voxels from the chunk's corner. */
INLINE int slab_at(const Walk *walk, double place)
{
    const int slab = (int)(place * walk->slabs_per_cell), last = CHUNK_SIDE * walk->slabs_per_cell - 1;
    return LESSER(GREATER(slab, 0), last);
}

/* Between two times at which the ray is in the chunk. True for a hit. */
INLINE bool search_chunk(const Walk *walk, const Chunk *chunk, uint64_t bricks, double enter, double leave, RayHit *hit)
{
    double origin[3];
    for (int axis = 0; axis < 3; axis++) origin[axis] = walk->origin[axis] - (double)walk->corner[axis];
    const double along = origin[walk->fast], speed = walk->speed[walk->fast];
    const Course course = {(uint32_t)(int)((origin[walk->u] - walk->u_slope * along) * ONE),
                           (uint32_t)(int)((origin[walk->v] - walk->v_slope * along) * ONE),
                           (uint32_t)(walk->u_slope * ONE) >> (walk->slabs_per_cell - 1),
                           (uint32_t)(walk->v_slope * ONE) >> (walk->slabs_per_cell - 1)};
    const int first = slab_at(walk, along + speed * enter - (double)MARGIN / ONE);
    const int last = slab_at(walk, along + speed * leave + (double)MARGIN / ONE);
    const uint64_t crossed = (UINT64_C(2) << last) - (UINT64_C(1) << first);

    Slabs slabs;
    cut_slabs(walk, course, 0, BRICK_SHIFT, &slabs);
    uint32_t thick =
        slabs_with_bricks(&slabs, bricks) & ((2u << (last >> BRICK_SHIFT)) - (1u << (first >> BRICK_SHIFT)));
    for (; thick; thick &= thick - 1) {
        const uint32_t from = (uint32_t)__builtin_ctz(thick) * BRICK_SIDE;
        cut_slabs(walk, course, from, 0, &slabs);
        for (uint32_t thin = slabs_with_blocks(&slabs, chunk, crossed >> from & 255); thin; thin &= thin - 1)
            if (search_slab(walk, chunk, &slabs, __builtin_ctz(thin), hit)) return true;
    }
    return false;
}

static inline bool chunk_touches_bounds(VoxelPos voxel, const VoxelBox *bounds)
{
    for (int axis = 0; axis < 3; axis++)
        if ((voxel.axis[axis] | (CHUNK_SIDE - 1)) < bounds->min.axis[axis] ||
            (voxel.axis[axis] & -CHUNK_SIDE) > bounds->max.axis[axis])
            return false;
    return true;
}

/* As voxel_chunk(). GCC passes that one's result by storing x and y apart and loading them as one, which stalls. */
static inline ChunkPos chunk_to_pass(VoxelPos voxel)
{
    const uint64_t xy = (uint32_t)(voxel.x >> CHUNK_SHIFT) | (uint64_t)(voxel.y >> CHUNK_SHIFT) << 32;
    ChunkPos pos;
    memcpy(&pos, &xy, sizeof xy);
    pos.z = (int32_t)(voxel.z >> CHUNK_SHIFT);
    return pos;
}

Status KERNEL(ray_walk)(const VoxelSource *source, const Ray *ray, unsigned matter_mask, RayHit *hit)
{
    Walk walk;
    walk.source = source;
    walk.matter_mask = matter_mask;
    walk_start(&walk, ray);
    const double end = walk.max_distance / walk.distance_per_time;
    for (double time = 0; within_reach(&walk, time);) {
        /* Times are never negative, so their bits compare as they do, and that takes no branch. */
        union {
            double time;
            int64_t bits;
        } exits[3], exit;
        for (int axis = 0; axis < 3; axis++)
            exits[axis].time = time_at_plane(&walk, axis, walk.corner[axis] + CHUNK_SIDE);
        exit.bits = LESSER(LESSER(exits[0].bits, exits[1].bits), exits[2].bits);
        const int64_t is_past_x = exits[0].bits != exit.bits, is_z = is_past_x & (exits[1].bits != exit.bits);
        const VoxelPos voxel = unmirrored(&walk, walk.corner);
        if (chunk_touches_bounds(voxel, &source->bounds)) {
            const Chunk *chunk;
            TRY(source->chunk_at(source->context, chunk_to_pass(voxel), &chunk));
            const uint64_t bricks = obstacle_bricks(source->blocks, chunk, matter_mask);
            if (bricks && search_chunk(&walk, chunk, bricks, time, LESSER(exit.time, end), hit)) break;
        }
        walk.corner[0] += (1 - is_past_x) * CHUNK_SIDE;
        walk.corner[1] += (is_past_x - is_z) * CHUNK_SIDE;
        walk.corner[2] += is_z * CHUNK_SIDE;
        time = exit.time;
    }
    return STATUS_OK;
}
