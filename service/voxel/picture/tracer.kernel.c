/* A bundle goes down the octree as one: each cube's eight children are tested against all of its rays at once, and
 * those that hold something and that any ray enters are visited from front to back. Neighbouring rays take nearly the
 * same way, so they share its loads and its branches.
 *
 * The axes along which the rays go backwards are mirrored, so that front to back is always child 0 to 7. Rays that
 * disagree on that go down separately.
 *
 * Within a leaf the octree goes on as its occupancy: for each cube of 2, 4, 8, 16 and 32 cells, a byte that tells which
 * of its eighths hold anything that may stop a ray. The children of byte n are the bytes from 8n + 1 on. */
#include "service/voxel/picture/floats.h"
#include "service/voxel/picture/tracer.h"

enum { GROUPS = BUNDLE_RAYS / FLOAT_LANES, FIRST_PAIR_CUBE = 1 + 8 + 64 + 512, OCCUPANCY_BYTES = FIRST_PAIR_CUBE + 4096 };

#define FOR_EACH_GROUP(group) _Pragma("GCC unroll 8") for (int group = 0; group < GROUPS; group++)
/* In place of 0 in a direction. */
#define HARDLY 1e-20f

typedef union {
    Floats groups[GROUPS];
    float rays[BUNDLE_RAYS];
} Numbers;

typedef struct {
    Numbers start[3], inverse[3]; /* mirrored */
    Numbers near, far;            /* a ray that has ended has a `far` below 0 */
    Vec signs;
    unsigned mirror; /* a child's number, mirrored, is that number ^ this */
    const uint8_t *mirrored;
    RaySet going, stopped;
    Seeking seeking;
    Medium medium;
    SceneryReader *reader;
    const uint8_t *kinds;
    const Bundle *bundle;
    Hit *hits;
    SceneryNode *leaf;
    const uint8_t *occupancy;
} Walk;

/* By mirror, then by a set of children. */
static uint8_t mirrored_sets[8][256];

__attribute__((constructor)) static void mirror_sets(void)
{
    for (int mirror = 0; mirror < 8; mirror++)
        for (int set = 1; set < 256; set++)
            mirrored_sets[mirror][set] =
                (uint8_t)(mirrored_sets[mirror][set & (set - 1)] | 1 << (__builtin_ctz((unsigned)set) ^ mirror));
}

/* The rows at y and y + 1, as one bit a cell. */
INLINE uint64_t row_pair(const Chunk *chunk, int index, const uint8_t *kinds, const ByteSet *set, uint8_t wanted)
{
    if (chunk->layout == CHUNK_NARROW) return bytes_in(chunk->cells + index, set);
    if (chunk->layout == CHUNK_UNIFORM) return kinds[chunk->uniform] & wanted ? UINT64_MAX : 0;
    uint64_t bits = 0;
    for (int i = 0; i < 64; i++) bits |= (uint64_t)((kinds[chunk_wide_cells(chunk)[index + i]] & wanted) != 0) << i;
    return bits;
}

/* Moves the four bits of a number three places apart. */
INLINE unsigned spaced(unsigned bits)
{
    return (bits & 1) | (bits & 2) << 2 | (bits & 4) << 4 | (bits & 8) << 6;
}

static uint8_t *occupancy_create(const Scenery *scenery, const Chunk *chunk, Medium medium)
{
    const uint8_t wanted = (uint8_t) ~(medium == MEDIUM_AIR ? KIND_GAS : KIND_LIQUID);
    const ByteSet set = byte_set(scenery->kinds, (int)LESSER(scenery->blocks->count, 256u), wanted);
    uint8_t *occupancy = memory_zeroed(OCCUPANCY_BYTES, 1);
    for (unsigned x = 0; x < 16; x++)
        for (unsigned y = 0; y < 16; y++) {
            const int index = cell_index(2 * (int)x, 2 * (int)y, 0);
            const uint64_t west = row_pair(chunk, index, scenery->kinds, &set, wanted);
            const uint64_t east = row_pair(chunk, index + CHUNK_AREA, scenery->kinds, &set, wanted);
            if (!(west | east)) continue;
            uint8_t *row = occupancy + FIRST_PAIR_CUBE + (spaced(x) << 2 | spaced(y) << 1);
            const uint64_t pairs = 0x3333333333333333;
            const uint64_t even = (west & pairs) | (west >> 32 & pairs) << 2, odd = (west >> 2 & pairs) | (west >> 32 & ~pairs);
            const uint64_t even_east = (east & pairs) | (east >> 32 & pairs) << 2;
            const uint64_t odd_east = (east >> 2 & pairs) | (east >> 32 & ~pairs);
#pragma GCC unroll 8
            for (unsigned z = 0; z < 16; z += 2) {
                row[spaced(z)] = (uint8_t)((even >> 2 * z & 15) | even_east >> 2 * z << 4);
                row[spaced(z) + 1] = (uint8_t)((odd >> 2 * z & 15) | odd_east >> 2 * z << 4);
            }
        }
    for (int cube = FIRST_PAIR_CUBE - 1; cube >= 0; cube--) {
        const uint64_t low_bits = 0x7f * EVERY_BYTE;
        uint64_t children;
        memcpy(&children, occupancy + 8 * cube + 1, sizeof children);
        const uint64_t nonzero = (((children & low_bits) + low_bits) | children) >> 7 & EVERY_BYTE;
        occupancy[cube] = (uint8_t)(nonzero * 0x0102040810204080 >> 56);
    }
    return occupancy;
}

static const uint8_t *occupancy_of(const Walk *walk, SceneryNode *leaf)
{
    uint8_t *first = leaf->occupancy[walk->medium];
    if (first) return first;
    uint8_t *made = occupancy_create(walk->reader->scenery, leaf->cells, walk->medium);
    if (atomic_compare_exchange_strong(&leaf->occupancy[walk->medium], &first, made)) return made;
    free(made);
    return first;
}

INLINE Floats distances_to(const Walk *walk, int axis, int group, float plane)
{
    return (plane - walk->start[axis].groups[group]) * walk->inverse[axis].groups[group];
}

/* The children of a cube that any ray passes through. The corner and the answer are mirrored. */
INLINE unsigned children_entered(const Walk *walk, Vec corner, float half)
{
    const Vec middle = corner + half, end = middle + half;
    Truths entered[8] = {0};
    FOR_EACH_GROUP (group) {
        Floats enters[3][2], leaves[3][2];
        for (int axis = 0; axis < 3; axis++) {
            enters[axis][0] = distances_to(walk, axis, group, corner[axis]);
            enters[axis][1] = leaves[axis][0] = distances_to(walk, axis, group, middle[axis]);
            leaves[axis][1] = distances_to(walk, axis, group, end[axis]);
        }
        for (int z = 0; z < 2; z++) {
            enters[2][z] = floats_max(enters[2][z], walk->near.groups[group]);
            leaves[2][z] = floats_min(leaves[2][z], walk->far.groups[group]);
        }
#pragma GCC unroll 8
        for (int child = 0; child < 8; child++) {
            const int x = child >> 2, y = child >> 1 & 1, z = child & 1;
            entered[child] |= floats_max(floats_max(enters[0][x], enters[1][y]), enters[2][z]) <
                              floats_min(floats_min(leaves[0][x], leaves[1][y]), leaves[2][z]);
        }
    }
    return truths_any_of_eight(entered);
}

INLINE Vec child_corner(Vec corner, float half, unsigned child)
{
    static const Vec steps[8] = {{0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {1, 0, 0}, {1, 0, 1}, {1, 1, 0}, {1, 1, 1}};
    return corner + steps[child] * half;
}

INLINE void stop(Walk *walk, RaySet ray)
{
    walk->far.rays[ray] = -1;
    walk->going &= ~(1u << ray);
    walk->stopped |= 1u << ray;
}

static void meet_shape(Walk *walk, RaySet rays, int index, BlockId block)
{
    const Looks *looks = scenery_looks(walk->reader, block);
    if (!looks || (walk->seeking == SEEK_SHADE && looks->color[3] < 1)) return;
    const Vec corner = cell_corner(walk->leaf, index);
    FOR_EACH_RAY (ray, rays) {
        Vec direction = bundle_direction(walk->bundle, ray);
        for (int axis = 0; axis < 3; axis++)
            if (direction[axis] == 0) direction[axis] = HARDLY;
        float distance = walk->far.rays[ray];
        Face face;
        if (!looks_meet(looks, bundle_start(walk->bundle, ray) - corner, direction, walk->bundle->near[ray], &distance,
                        &face))
            continue;
        stop(walk, ray);
        if (walk->hits) walk->hits[ray] = (Hit){walk->leaf, distance, (uint16_t)index, block, (uint8_t)face, false};
    }
}

INLINE void visit_cell(Walk *walk, Vec corner, float size, int index)
{
    const BlockId block = chunk_get(walk->leaf->cells, index);
    const uint8_t kind = walk->kinds[block];
    if (walk->seeking == SEEK_SHADE && kind & (KIND_GLASS | KIND_LIQUID)) return;
    Numbers enters, leaves;
    RaySet rays = 0, by_y = 0, by_z = 0;
    FOR_EACH_GROUP (group) {
        const Floats x = distances_to(walk, 0, group, corner[0]), y = distances_to(walk, 1, group, corner[1]);
        const Floats z = distances_to(walk, 2, group, corner[2]);
        enters.groups[group] = floats_max(floats_max(x, y), z);
        leaves.groups[group] = walk->far.groups[group];
        for (int axis = 0; axis < 3; axis++)
            leaves.groups[group] = floats_min(leaves.groups[group], distances_to(walk, axis, group, corner[axis] + size));
        rays |= truths_bits(floats_max(enters.groups[group], walk->near.groups[group]) < leaves.groups[group])
                << group * FLOAT_LANES;
        by_y |= truths_bits(y == enters.groups[group]) << group * FLOAT_LANES;
        by_z |= truths_bits(z == enters.groups[group]) << group * FLOAT_LANES;
    }
    if (kind == KIND_SHAPED && walk->leaf->lod == 0) {
        meet_shape(walk, rays, index, block);
        return;
    }
    FOR_EACH_RAY (ray, rays) {
        const float near = walk->near.rays[ray];
        if (kind & (KIND_GLASS | KIND_LIQUID) && block == walk->bundle->within[ray] && enters.rays[ray] <= near) {
            walk->near.rays[ray] = leaves.rays[ray];
            continue;
        }
        stop(walk, ray);
        if (!walk->hits) continue;
        const unsigned axis = by_y >> ray & 1 ? 1 : 2 * (by_z >> ray & 1);
        walk->hits[ray] = (Hit){walk->leaf, GREATER(enters.rays[ray], near), (uint16_t)index, block,
                                (uint8_t)(2 * axis + (~walk->mirror >> (2 - axis) & 1)), enters.rays[ray] < near};
    }
}

/* `index` is that of the cube's least cell, counted in cubes of its size. */
static void visit_cube(Walk *walk, Vec corner, float half, unsigned cube, int index)
{
    static const int steps[8] = {0, 1, 32, 33, 1024, 1025, 1056, 1057};
    unsigned children = children_entered(walk, corner, half) & walk->mirrored[walk->occupancy[cube]];
    for (; children && walk->going; children &= children - 1) {
        const unsigned next = (unsigned)__builtin_ctz(children), child = next ^ walk->mirror;
        if (cube < FIRST_PAIR_CUBE)
            visit_cube(walk, child_corner(corner, half, next), half / 2, 8 * cube + 1 + child, 2 * index + steps[child]);
        else
            visit_cell(walk, child_corner(corner, half, next), half, 2 * index + steps[child]);
    }
}

INLINE bool is_entered(const Walk *walk, Vec corner, float size)
{
    Truths entered = {0};
    FOR_EACH_GROUP (group) {
        Floats enters = walk->near.groups[group], leaves = walk->far.groups[group];
        for (int axis = 0; axis < 3; axis++) {
            enters = floats_max(enters, distances_to(walk, axis, group, corner[axis]));
            leaves = floats_min(leaves, distances_to(walk, axis, group, corner[axis] + size));
        }
        entered |= enters < leaves;
    }
    return truths_bits(entered);
}

static void visit_node(Walk *walk, SceneryNode *node, Vec corner)
{
    const float half = node->size / 2;
    if (node->cells) {
        walk->leaf = node;
        walk->occupancy = occupancy_of(walk, node);
        visit_cube(walk, corner, half, 0, 0);
        return;
    }
    const uint8_t held = walk->medium == MEDIUM_AIR ? node->filled : node->within;
    unsigned children = children_entered(walk, corner, half) & walk->mirrored[held];
    for (; children && walk->going; children &= children - 1) {
        const unsigned next = (unsigned)__builtin_ctz(children);
        const Vec least = child_corner(corner, half, next);
        SceneryNode *child = node->children[next ^ walk->mirror];
        /* Its rays may have ended since, and reading it would cost far more than asking again. */
        if (!child && is_entered(walk, least, half))
            child = scenery_read_child(walk->reader, node, (int)(next ^ walk->mirror));
        if (child) visit_node(walk, child, least);
    }
}

/* The least corner of a cube or box, once it is mirrored. */
INLINE Vec mirrored_corner(const Walk *walk, Vec low, Vec high)
{
    const VecInts backwards = walk->signs < 0;
    return (Vec)((backwards & (VecInts)-high) | (~backwards & (VecInts)low));
}

INLINE void aim(Walk *walk, const Scenery *scenery)
{
    const Bundle *bundle = walk->bundle;
    const Vec low = mirrored_corner(walk, scenery->low, scenery->high), high = low + (scenery->high - scenery->low);
    Truths own_bit;
    for (int lane = 0; lane < FLOAT_LANES; lane++) own_bit[lane] = 1 << lane;
    FOR_EACH_GROUP (group) {
        Floats near = ((const Floats *)bundle->near)[group], far = ((const Floats *)bundle->far)[group];
        for (int axis = 0; axis < 3; axis++) {
            const Floats direction = ((const Floats *)bundle->direction[axis])[group] * walk->signs[axis];
            walk->start[axis].groups[group] = ((const Floats *)bundle->start[axis])[group] * walk->signs[axis];
            walk->inverse[axis].groups[group] = 1 / floats_max(direction, (Floats){0} + HARDLY);
            near = floats_max(near, distances_to(walk, axis, group, low[axis]));
            far = floats_min(far, distances_to(walk, axis, group, high[axis]));
        }
        walk->near.groups[group] = near;
        walk->far.groups[group] =
            floats_where((own_bit & (int32_t)(walk->going >> group * FLOAT_LANES)) != 0, far, (Floats){0} - 1);
    }
}

RaySet KERNEL(trace)(SceneryReader *reader, const Bundle *bundle, RaySet rays, Seeking seeking, Hit *hits)
{
    SceneryNode *root = reader->scenery->root;
    RaySet backwards[3] = {0};
    for (int axis = 0; axis < 3; axis++)
        FOR_EACH_GROUP (group)
            backwards[axis] |= truths_bits(((const Floats *)bundle->direction[axis])[group] < 0) << group * FLOAT_LANES;
    Walk walk;
    walk.stopped = 0;
    walk.seeking = seeking;
    walk.medium = seeking == SEEK_DRY_CELL ? MEDIUM_LIQUID : MEDIUM_AIR;
    walk.reader = reader;
    walk.kinds = reader->scenery->kinds;
    walk.bundle = bundle;
    walk.hits = seeking == SEEK_SHADE ? NULL : hits;
    while (rays) {
        const int first = __builtin_ctz(rays);
        walk.going = rays;
        walk.mirror = 0;
        walk.signs = vec_all(1);
        for (int axis = 0; axis < 3; axis++) {
            const bool is_mirrored = backwards[axis] >> first & 1;
            walk.going &= is_mirrored ? backwards[axis] : ~backwards[axis];
            walk.mirror |= (unsigned)is_mirrored << (2 - axis);
            if (is_mirrored) walk.signs[axis] = -1;
        }
        rays &= ~walk.going;
        walk.mirrored = mirrored_sets[walk.mirror];
        aim(&walk, reader->scenery);
        visit_node(&walk, root, mirrored_corner(&walk, root->corner, root->corner + root->size));
    }
    return walk.stopped;
}
