/* Grid traversal after Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing" (1987), with two changes.
 *
 * The time at which the ray crosses a plane is never accumulated: it is (plane - origin) / speed. The difference is
 * as exact near 2^36 as near 0, and crossings that coincide get equal times. Crossings are ordered by time and then by
 * axis, so the cell that follows any one of them can be worked out directly. That is how a leap over empty space lands
 * exactly where single steps would.
 *
 * Axes along which the ray runs backwards are mirrored, so that every step is +1. The mirror image of cell c is ~c,
 * which keeps bricks and chunks aligned. */
#include "service/voxel/query/ray.h"

#include "service/voxel/query/obstacle.h"

#include <float.h>
#include <math.h>

typedef struct {
    double time; /* the ray is then at origin + speed * time */
    int axis;
} Crossing;

typedef struct {
    int64_t mirror[3]; /* all ones on a mirrored axis, else 0 */
    int index_step[3]; /* what a step adds to the index in a chunk */
    double origin[3], speed[3];
    double distance_per_time, max_distance;
    int64_t cell[3];
    double exit_time[3]; /* when the ray passes each far side of `cell` */
    Crossing entry;      /* how it came into `cell` */
} Walk;

static double largest_component(Point vector)
{
    return GREATER(GREATER(fabs(vector.x), fabs(vector.y)), fabs(vector.z));
}

/* A power of two, so exact, that brings a vector to where its squares neither overflow nor vanish. */
static double safe_scale(Point vector)
{
    double largest = largest_component(vector);
    return largest > 0x1p300 ? 0x1p-700 : largest < 0x1p-300 ? 0x1p700 : 1;
}

static double scaled_length(Point vector, double scale)
{
    double x = vector.x * scale, y = vector.y * scale, z = vector.z * scale;
    return sqrt(x * x + y * y + z * z);
}

Ray ray_between(Point from, Point to)
{
    Point span = {{to.x - from.x, to.y - from.y, to.z - from.z}};
    if (largest_component(span) == 0) return (Ray){from, {{1, 0, 0}}, 0};
    double scale = safe_scale(span);
    return (Ray){from, span, scaled_length(span, scale) / scale};
}

static inline bool comes_before(Crossing a, Crossing b)
{
    return (a.time < b.time) | ((a.time == b.time) & (a.axis < b.axis));
}

/* Infinite on an axis along which the ray does not move. */
static inline double time_at_plane(const Walk *walk, int axis, int64_t plane)
{
    return ((double)plane - walk->origin[axis]) / walk->speed[axis];
}

static inline Crossing earliest(const double times[3])
{
    Crossing first = {times[0], 0};
    if (times[1] < first.time) first = (Crossing){times[1], 1};
    if (times[2] < first.time) first = (Crossing){times[2], 2};
    return first;
}

static inline bool within_reach(const Walk *walk, double time)
{
    return time * walk->distance_per_time <= walk->max_distance;
}

static inline VoxelPos walk_voxel(const Walk *walk)
{
    return (VoxelPos){
        {walk->cell[0] ^ walk->mirror[0], walk->cell[1] ^ walk->mirror[1], walk->cell[2] ^ walk->mirror[2]}};
}

static void walk_start(Walk *walk, const Ray *ray)
{
    double scale = safe_scale(ray->direction);
    /* Along an axis the speed is made 1, so that distances are plain differences. */
    bool along_axis = (ray->direction.x != 0) + (ray->direction.y != 0) + (ray->direction.z != 0) == 1;
    walk->distance_per_time = along_axis ? 1 : scaled_length(ray->direction, scale);
    walk->max_distance = ray->max_distance;
    walk->entry = (Crossing){0, NO_AXIS};
    for (int axis = 0; axis < 3; axis++) {
        double origin = ray->origin.axis[axis], direction = ray->direction.axis[axis];
        walk->mirror[axis] = -(int64_t)(direction < 0);
        walk->index_step[axis] = (int)(walk->mirror[axis] | 1) * cell_strides[axis];
        walk->origin[axis] = origin * (double)(walk->mirror[axis] | 1);
        walk->speed[axis] = direction == 0 ? 0 : along_axis ? 1 : GREATER(fabs(direction) * scale, DBL_MIN);
        walk->cell[axis] = ((int64_t)origin - (origin < (double)(int64_t)origin)) ^ walk->mirror[axis];
        walk->exit_time[axis] = time_at_plane(walk, axis, walk->cell[axis] + 1);
    }
}

static inline void walk_enter(Walk *walk, int axis, int64_t cell)
{
    walk->cell[axis] = cell;
    walk->exit_time[axis] = time_at_plane(walk, axis, cell + 1);
}

/* With a branch for each axis, the processor can start on the next step before this one is settled. */
static inline void walk_step(Walk *walk)
{
    walk->entry = earliest(walk->exit_time);
    switch (walk->entry.axis) {
    case 0: walk_enter(walk, 0, walk->cell[0] + 1); break;
    case 1: walk_enter(walk, 1, walk->cell[1] + 1); break;
    default: walk_enter(walk, 2, walk->cell[2] + 1); break;
    }
}

/* Makes every crossing on this axis that comes before `walk->entry`: a guess, put right by the crossings' own times. */
static inline void walk_catch_up(Walk *walk, int axis)
{
    int64_t from = walk->cell[axis];
    int64_t cell = from + (int64_t)(walk->origin[axis] - (double)from + walk->speed[axis] * walk->entry.time);
    while (comes_before(walk->entry, (Crossing){time_at_plane(walk, axis, cell), axis}) & (cell > from)) cell--;
    Crossing next = {time_at_plane(walk, axis, cell + 1), axis};
    while (comes_before(next, walk->entry)) next.time = time_at_plane(walk, axis, ++cell + 1);
    walk->cell[axis] = cell;
    walk->exit_time[axis] = next.time;
}

/* After a leap has set `entry`, and the cells to where it last crossed a plane on each axis. */
static inline void walk_land(Walk *walk)
{
    for (int axis = 0; axis < 3; axis++) walk_catch_up(walk, axis);
}

/* Goes to the first cell outside the chunk that the walk is in, unless that is out of reach. */
static inline void walk_leap_chunk(Walk *walk)
{
    double times[3];
    for (int axis = 0; axis < 3; axis++)
        times[axis] = time_at_plane(walk, axis, (walk->cell[axis] | (CHUNK_SIDE - 1)) + 1);
    walk->entry = earliest(times);
    if (!within_reach(walk, walk->entry.time)) return;
    walk->cell[walk->entry.axis] = (walk->cell[walk->entry.axis] | (CHUNK_SIDE - 1)) + 1;
    walk_land(walk);
}

/* False if that brick is the first of another chunk. */
static inline bool next_brick(Walk *walk, int axis, double *time)
{
    walk->entry = (Crossing){*time, axis};
    walk->cell[axis] = (walk->cell[axis] | (BRICK_SIDE - 1)) + 1;
    *time = time_at_plane(walk, axis, walk->cell[axis] + BRICK_SIDE);
    return (walk->cell[axis] & (CHUNK_SIDE - 1)) != 0;
}

/* Goes from brick to brick while they are empty, and works out the exact cell only where that ends. */
static inline void walk_leap_bricks(Walk *walk, uint64_t bricks)
{
    double x = time_at_plane(walk, 0, (walk->cell[0] | (BRICK_SIDE - 1)) + 1);
    double y = time_at_plane(walk, 1, (walk->cell[1] | (BRICK_SIDE - 1)) + 1);
    double z = time_at_plane(walk, 2, (walk->cell[2] | (BRICK_SIDE - 1)) + 1);
    for (bool in_chunk = true; in_chunk && !bricks_include(bricks, walk_voxel(walk));) {
        in_chunk = x <= LESSER(y, z) ? next_brick(walk, 0, &x)
                   : y <= z          ? next_brick(walk, 1, &y)
                                     : next_brick(walk, 2, &z);
        if (!within_reach(walk, walk->entry.time)) return;
    }
    walk_land(walk);
}

/* From the origin to a face at `inset` within a voxel, with the bits that voxel + inset loses far from 0. An origin
 * that is as near to the face as a double can be is on it. */
static double offset_to_face(double origin, int64_t voxel, double inset)
{
    double face = (double)voxel + inset;
    return face == origin ? 0 : (face - origin) + (inset - (face - (double)voxel));
}

/* How the ray enters a box within its present voxel, by the rules by which it enters voxels. False if it does not. */
static bool enter_box(const Walk *walk, Point origin, Point min, Point max, Crossing *entry)
{
    VoxelPos voxel = walk_voxel(walk);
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
static bool enter_block(const Walk *walk, Point origin, const BlockType *type, Point *min, Point *max, Crossing *first)
{
    bool found = false;
    Point low, high;
    for (uint32_t box = 0; block_type_box(type, box, &low, &high); box++) {
        Crossing entry;
        if (!enter_box(walk, origin, low, high, &entry) || (found && !comes_before(entry, *first))) continue;
        found = true;
        *first = entry;
        *min = low;
        *max = high;
    }
    return found;
}

/* Fills in `hit` if the ray meets the block in its present voxel. */
static bool strike(const Walk *walk, Point origin, const BlockType *type, BlockId block, RayHit *hit)
{
    Point min = {{0, 0, 0}}, max = {{1, 1, 1}};
    Crossing entry = walk->entry;
    const bool is_cube = !type->hull && type->size[0] >= 1 && type->size[1] >= 1 && type->size[2] >= 1;
    if (!is_cube && !enter_block(walk, origin, type, &min, &max, &entry)) return false;

    *hit = (RayHit){.hit = true, .voxel = walk_voxel(walk), .block = block, .point = origin};
    if (entry.axis == NO_AXIS) return true;
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)hit->voxel.axis[axis] + min.axis[axis];
        double high = (double)hit->voxel.axis[axis] + max.axis[axis];
        double at = origin.axis[axis] + (double)(walk->mirror[axis] | 1) * walk->speed[axis] * entry.time;
        if (axis == entry.axis) at = walk->mirror[axis] ? high : low;
        hit->point.axis[axis] = LESSER(GREATER(at, low), high);
    }
    hit->normal[entry.axis] = walk->mirror[entry.axis] ? 1 : -1;
    hit->distance = entry.time * walk->distance_per_time;
    return true;
}

/* Nearly every step is to another cache line, and waiting for them one by one is most of the cost of a ray in a chunk
 * that is not in the processor's cache. A row along z is within one line or two, so z does not matter.
 * Unless it is inlined, GCC finds that this has no effect and drops it. */
static inline __attribute__((always_inline)) void prefetch_rows_ahead(const Walk *walk, const Chunk *chunk)
{
    enum { STEPS_AHEAD = 16, FRACTION_BITS = 8 };
    if (chunk->layout == CHUNK_UNIFORM) return;
    double fastest = GREATER(GREATER(walk->speed[0], walk->speed[1]), walk->speed[2]);
    int at[2], stride[2];
    for (int axis = 0; axis < 2; axis++) {
        double start = walk->origin[axis] - (double)(walk->cell[axis] & -CHUNK_SIDE);
        at[axis] = (int)((start + walk->speed[axis] * walk->entry.time) * (1 << FRACTION_BITS));
        stride[axis] = (int)(walk->speed[axis] / fastest * (1 << FRACTION_BITS));
    }
    for (int step = 0; step < STEPS_AHEAD; step++, at[0] += stride[0], at[1] += stride[1]) {
        VoxelPos row = {{at[0] >> FRACTION_BITS ^ walk->mirror[0], at[1] >> FRACTION_BITS ^ walk->mirror[1], 0}};
        __builtin_prefetch(chunk->cells + (voxel_cell_index(row) << (chunk->layout == CHUNK_WIDE)));
    }
}

/* Whether the ray goes on, and its last crossing was not out of an aligned cube. */
static inline bool stays_in_cube(const Walk *walk, int64_t side)
{
    return within_reach(walk, walk->entry.time) && (walk->cell[walk->entry.axis] & (side - 1)) != 0;
}

/* One axis of a walk through a brick. It knows its next two crossings, so that no step waits for a division. */
typedef struct {
    int64_t cell;
    double exit_time, following_time;
} Stride;

static inline Stride stride_of(const Walk *walk, int axis)
{
    return (Stride){walk->cell[axis], walk->exit_time[axis], time_at_plane(walk, axis, walk->cell[axis] + 2)};
}

/* False if the step leaves the brick. */
static inline bool stride_on(Stride *stride, const Walk *walk, int axis, Crossing *entry, int *index)
{
    *entry = (Crossing){stride->exit_time, axis};
    *index += walk->index_step[axis];
    *stride = (Stride){stride->cell + 1, stride->following_time, time_at_plane(walk, axis, stride->cell + 3)};
    return (stride->cell & (BRICK_SIDE - 1)) != 0;
}

/* Steps until the ray meets an obstacle's voxel, runs out or leaves the brick. Air stands for the last two. */
static inline BlockId step_to_obstacle(Walk *walk, const Chunk *chunk, const BlockTable *blocks, unsigned matter_mask)
{
    Stride x = stride_of(walk, 0), y = stride_of(walk, 1), z = stride_of(walk, 2);
    Crossing entry = walk->entry;
    int index = voxel_cell_index(walk_voxel(walk));
    BlockId block;
    while (!block_is_obstacle(blocks, block = chunk_get(chunk, index), matter_mask)) {
        const bool stays = x.exit_time <= LESSER(y.exit_time, z.exit_time) ? stride_on(&x, walk, 0, &entry, &index)
                           : y.exit_time <= z.exit_time                    ? stride_on(&y, walk, 1, &entry, &index)
                                                                           : stride_on(&z, walk, 2, &entry, &index);
        block = BLOCK_AIR;
        if (!stays || !within_reach(walk, entry.time)) break;
    }
    const Stride strides[3] = {x, y, z};
    for (int axis = 0; axis < 3; axis++) {
        walk->cell[axis] = strides[axis].cell;
        walk->exit_time[axis] = strides[axis].exit_time;
    }
    walk->entry = entry;
    return block;
}

/* Walks until the ray hits, runs out or leaves the chunk. True for a hit. */
static bool cross_chunk(Walk *walk, const Chunk *chunk, const VoxelSource *source, Point origin, unsigned matter_mask,
                        RayHit *hit)
{
    const uint64_t bricks = chunk_bricks(chunk);
    bool prefetched = false;
    do {
        if (!bricks_include(bricks, walk_voxel(walk))) {
            walk_leap_bricks(walk, bricks);
            continue;
        }
        if (!prefetched) prefetch_rows_ahead(walk, chunk);
        prefetched = true;
        BlockId block = step_to_obstacle(walk, chunk, source->blocks, matter_mask);
        if (block == BLOCK_AIR) continue;
        if (box_contains(source->bounds, walk_voxel(walk)) && !block_is_ignored(source, block) &&
            strike(walk, origin, source->blocks->types[block], block, hit))
            return true;
        walk_step(walk);
    } while (stays_in_cube(walk, CHUNK_SIDE));
    return false;
}

static bool chunk_touches_bounds(VoxelPos voxel, const VoxelBox *bounds)
{
    for (int axis = 0; axis < 3; axis++)
        if ((voxel.axis[axis] | (CHUNK_SIDE - 1)) < bounds->min.axis[axis] ||
            (voxel.axis[axis] & -CHUNK_SIDE) > bounds->max.axis[axis])
            return false;
    return true;
}

Status ray_cast(const VoxelSource *source, Ray ray, unsigned matter_mask, RayHit *hit)
{
    *hit = (RayHit){0};
    if (largest_component(ray.direction) == 0)
        return FAIL(STATUS_INVALID, "direction must not be zero: give at least one component another value");

    Walk walk;
    walk_start(&walk, &ray);
    while (within_reach(&walk, walk.entry.time)) {
        VoxelPos voxel = walk_voxel(&walk);
        const Chunk *chunk = NULL;
        if (chunk_touches_bounds(voxel, &source->bounds))
            TRY(source->chunk_at(source->context, voxel_chunk(voxel), &chunk));

        if (!chunk || obstacle_bricks(source->blocks, chunk, matter_mask) == 0)
            walk_leap_chunk(&walk);
        else if (cross_chunk(&walk, chunk, source, ray.origin, matter_mask, hit))
            break;
    }
    return STATUS_OK;
}
