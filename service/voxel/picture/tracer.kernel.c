/* A bundle goes down the octree as one, from front to back. Neighbouring rays take nearly the same way, so they share
 * its loads and its branches. The eight children of a large cube are tested against a beam that holds all the rays,
 * which costs as much as one ray would. At cubes of four cells the bundle parts into packets of 16 rays, and each ray
 * is tested.
 *
 * The axes along which the rays go backwards are mirrored, so that front to back is always child 0 to 7. Rays that
 * disagree on that go down separately.
 *
 * Within a leaf the octree goes on as its occupancy: for each cube of 2, 4, 8, 16 and 32 cells, a byte that tells which
 * of its eighths hold anything that may stop a ray. The children of byte n are the bytes from 8n + 1 on. */
#include "service/voxel/picture/tracer.h"
#include "service/voxel/picture/floats.h"

enum { PACKET_RAYS = 16, PACKETS = BUNDLE_RAYS / PACKET_RAYS, GROUPS = PACKET_RAYS / FLOAT_LANES };
enum {
    FIRST_SMALL_CUBE = 1 + 8 + 64,
    FIRST_PAIR_CUBE = FIRST_SMALL_CUBE + 512,
    OCCUPANCY_BYTES = FIRST_PAIR_CUBE + 4096
};

#define FOR_EACH_GROUP(group) _Pragma("GCC unroll 8") for (int(group) = 0; (group) < GROUPS; (group)++)
/* In place of 0 in a direction. */
#define HARDLY 1e-20f

typedef union {
    Floats groups[GROUPS];
    float rays[PACKET_RAYS];
} Numbers;

/* Mirrored. A ray that has ended has a `far` below 0. */
typedef struct {
    Numbers start[3], inverse[3], near, far;
    int first_ray;
    uint32_t going;
} Packet;

/* The ranges that a bundle's numbers lie in. */
typedef struct {
    float least_start[3], most_start[3], least_inverse[3], most_inverse[3];
    float near, far;
} Beam;

typedef struct {
    Packet packets[PACKETS];
    Beam beam;
    Vec signs;
    unsigned mirror; /* a child's number, mirrored, is that number ^ this */
    const uint8_t *mirrored;
    RaySet stopped;
    unsigned going; /* bit n if packet n has a ray that is */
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
            const uint64_t even = (west & pairs) | (west >> 32 & pairs) << 2,
                           odd = (west >> 2 & pairs) | (west >> 32 & ~pairs);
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

INLINE Floats distances_to(const Packet *packet, int axis, int group, float plane)
{
    return (plane - packet->start[axis].groups[group]) * packet->inverse[axis].groups[group];
}

/* The children of a cube that any ray passes through. The corner and the answer are mirrored. */
INLINE unsigned children_entered(const Packet *packet, Vec corner, float half)
{
    const Vec middle = corner + half, end = middle + half;
    Truths entered[8], any = {0};
    FOR_EACH_GROUP (group) {
        Floats enters[3][2], leaves[3][2];
        for (int axis = 0; axis < 3; axis++) {
            enters[axis][0] = distances_to(packet, axis, group, corner[axis]);
            enters[axis][1] = leaves[axis][0] = distances_to(packet, axis, group, middle[axis]);
            leaves[axis][1] = distances_to(packet, axis, group, end[axis]);
        }
        for (int z = 0; z < 2; z++) {
            enters[2][z] = floats_max(enters[2][z], packet->near.groups[group]);
            leaves[2][z] = floats_min(leaves[2][z], packet->far.groups[group]);
        }
#pragma GCC unroll 8
        for (int child = 0; child < 8; child++) {
            const int x = child >> 2, y = child >> 1 & 1, z = child & 1;
            entered[child] = floats_max(floats_max(enters[0][x], enters[1][y]), enters[2][z]) <
                             floats_min(floats_min(leaves[0][x], leaves[1][y]), leaves[2][z]);
        }
        any |= truths_gather_eight(entered);
    }
    return gathered_bits(any);
}

INLINE Vec child_corner(Vec corner, float half, unsigned child)
{
    static const Vec steps[8] = {{0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 1, 1},
                                 {1, 0, 0}, {1, 0, 1}, {1, 1, 0}, {1, 1, 1}};
    return corner + steps[child] * half;
}

INLINE void stop(Walk *walk, Packet *packet, uint32_t rays)
{
    FOR_EACH_GROUP (group)
        packet->far.groups[group] =
            floats_where(truths_from_bits(rays >> group * FLOAT_LANES), (Floats){0} - 1, packet->far.groups[group]);
    packet->going &= ~rays;
    walk->stopped |= (RaySet)rays << packet->first_ray;
}

static void meet_shape(Walk *walk, Packet *packet, RaySet rays, int index, BlockId block)
{
    const Looks *looks = scenery_looks(walk->reader, block);
    if (!looks || (walk->seeking == SEEK_SHADE && looks->color[3] < 1)) return;
    const Vec corner = cell_corner(walk->leaf, index);
    FOR_EACH_RAY (ray, rays) {
        const RaySet number = (RaySet)packet->first_ray + ray;
        Vec direction = bundle_direction(walk->bundle, number);
        for (int axis = 0; axis < 3; axis++)
            if (direction[axis] == 0) direction[axis] = HARDLY;
        float distance = packet->far.rays[ray];
        Face face;
        if (!looks_meet(looks, bundle_start(walk->bundle, number) - corner, direction, walk->bundle->near[number],
                        &distance, &face))
            continue;
        stop(walk, packet, 1u << ray);
        if (walk->hits) walk->hits[number] = (Hit){walk->leaf, distance, (uint16_t)index, block, (uint8_t)face, false};
    }
}

/* Apart from visit_small_cube(), which then has a small frame and no canary. */
__attribute__((noinline)) static void visit_cell(Walk *walk, Packet *packet, Vec corner, float size, int index)
{
    const BlockId block = chunk_get(walk->leaf->cells, index);
    const uint8_t kind = walk->kinds[block];
    if (walk->seeking == SEEK_SHADE && kind & (KIND_GLASS | KIND_LIQUID)) return;
    Numbers enters, leaves;
    RaySet rays = 0, by_y = 0, by_z = 0;
    FOR_EACH_GROUP (group) {
        const Floats x = distances_to(packet, 0, group, corner[0]), y = distances_to(packet, 1, group, corner[1]);
        const Floats z = distances_to(packet, 2, group, corner[2]);
        enters.groups[group] = floats_max(floats_max(x, y), z);
        leaves.groups[group] = packet->far.groups[group];
        for (int axis = 0; axis < 3; axis++)
            leaves.groups[group] =
                floats_min(leaves.groups[group], distances_to(packet, axis, group, corner[axis] + size));
        rays |= truths_bits(floats_max(enters.groups[group], packet->near.groups[group]) < leaves.groups[group])
                << group * FLOAT_LANES;
        by_y |= truths_bits(y == enters.groups[group]) << group * FLOAT_LANES;
        by_z |= truths_bits(z == enters.groups[group]) << group * FLOAT_LANES;
    }
    if (kind == KIND_SHAPED && walk->leaf->lod == 0) {
        meet_shape(walk, packet, rays, index, block);
        return;
    }
    if (kind & (KIND_GLASS | KIND_LIQUID))
        FOR_EACH_RAY (ray, rays) {
            if (block != walk->bundle->within[packet->first_ray + ray] || enters.rays[ray] > packet->near.rays[ray])
                continue;
            packet->near.rays[ray] = leaves.rays[ray];
            rays &= ~ONE_RAY(ray);
        }
    stop(walk, packet, (uint32_t)rays);
    if (!walk->hits) return;
    Hit hit = {walk->leaf, .index = (uint16_t)index, block};
    FOR_EACH_RAY (ray, rays) {
        const float near = packet->near.rays[ray];
        const unsigned axis = (unsigned)((by_y >> ray & 1) | ((by_z & ~by_y) >> ray & 1) << 1);
        hit.distance = GREATER(enters.rays[ray], near);
        hit.face = (uint8_t)(2 * axis + (~walk->mirror >> (2 - axis) & 1));
        hit.is_inside = enters.rays[ray] < near;
        walk->hits[packet->first_ray + ray] = hit;
    }
}

static const int child_steps[8] = {0, 1, 32, 33, 1024, 1025, 1056, 1057};

/* `index` is that of the cube's least cell, counted in cubes of its size. */
static void visit_small_cube(Walk *walk, Packet *packet, Vec corner, float half, unsigned cube, int index)
{
    if (cube >= FIRST_PAIR_CUBE && walk->leaf->cells->layout == CHUNK_NARROW)
        for (int x = 0; x < 2; x++) __builtin_prefetch(walk->leaf->cells->cells + 2 * index + x * CHUNK_AREA);
    unsigned children = children_entered(packet, corner, half) & walk->mirrored[walk->occupancy[cube]];
    for (; children && packet->going; children &= children - 1) {
        const unsigned next = (unsigned)__builtin_ctz(children), child = next ^ walk->mirror;
        if (cube < FIRST_PAIR_CUBE)
            visit_small_cube(walk, packet, child_corner(corner, half, next), half / 2, 8 * cube + 1 + child,
                             2 * index + child_steps[child]);
        else
            visit_cell(walk, packet, child_corner(corner, half, next), half, 2 * index + child_steps[child]);
    }
}

INLINE bool is_entered(const Packet *packet, Vec corner, float size)
{
    Truths entered = {0};
    FOR_EACH_GROUP (group) {
        Floats enters = packet->near.groups[group], leaves = packet->far.groups[group];
        for (int axis = 0; axis < 3; axis++) {
            enters = floats_max(enters, distances_to(packet, axis, group, corner[axis]));
            leaves = floats_min(leaves, distances_to(packet, axis, group, corner[axis] + size));
        }
        entered |= enters < leaves;
    }
    return truths_bits(entered);
}

/* Each lane stands for a child. It errs towards yes: floats round the same way here as for a single ray. */
INLINE unsigned children_in_beam(const Beam *beam, Vec corner, float half)
{
    static const _Alignas(32) float steps[3][8] = {
        {0, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 1, 0, 1, 0, 1, 0, 1}};
    unsigned children = 0;
    for (int group = 0; group < 8 / FLOAT_LANES; group++) {
        Floats enters = beam->near - (Floats){0}, leaves = beam->far - (Floats){0};
        for (int axis = 0; axis < 3; axis++) {
            const Floats low = corner[axis] + ((const Floats *)steps[axis])[group] * half;
            const Floats before = low - beam->most_start[axis], after = low + half - beam->least_start[axis];
            enters = floats_max(enters, before * beam->least_inverse[axis]);
            leaves = floats_min(leaves, after * beam->most_inverse[axis]);
        }
        children |= truths_bits(enters < leaves) << group * FLOAT_LANES;
    }
    return children;
}

/* A beam may be far wider than its rays, and outlasts most of them. So this drops packets until one does enter. */
INLINE unsigned from_first_entering(const Walk *walk, unsigned packets, Vec corner, float size)
{
    packets &= walk->going;
    while (packets && !is_entered(&walk->packets[__builtin_ctz(packets)], corner, size)) packets &= packets - 1;
    return packets;
}

static void visit_large_cube(Walk *walk, unsigned packets, Vec corner, float half, unsigned cube, int index)
{
    unsigned children = children_in_beam(&walk->beam, corner, half) & walk->mirrored[walk->occupancy[cube]];
    for (; children && packets & walk->going; children &= children - 1) {
        const unsigned next = (unsigned)__builtin_ctz(children), child = next ^ walk->mirror,
                       below = 8 * cube + 1 + child;
        const Vec least = child_corner(corner, half, next);
        if (below < FIRST_SMALL_CUBE) {
            const unsigned entering = from_first_entering(walk, packets, least, half);
            if (entering) visit_large_cube(walk, entering, least, half / 2, below, 2 * index + child_steps[child]);
            continue;
        }
        unsigned entering = 0;
        for (int i = 0; i < PACKETS; i++) entering |= (unsigned)is_entered(&walk->packets[i], least, half) << i;
        for (entering &= packets & walk->going; entering; entering &= entering - 1) {
            Packet *packet = &walk->packets[__builtin_ctz(entering)];
            visit_small_cube(walk, packet, least, half / 2, below, 2 * index + child_steps[child]);
            if (!packet->going) walk->going &= ~(entering & -entering);
        }
    }
}

static void visit_node(Walk *walk, unsigned packets, SceneryNode *node, Vec corner)
{
    const float half = node->size / 2;
    if (node->cells) {
        walk->leaf = node;
        walk->occupancy = occupancy_of(walk, node);
        visit_large_cube(walk, packets, corner, half, 0, 0);
        return;
    }
    const uint8_t held = walk->medium == MEDIUM_AIR ? node->filled : node->within;
    unsigned children = children_in_beam(&walk->beam, corner, half) & walk->mirrored[held];
    for (; children && packets & walk->going; children &= children - 1) {
        const unsigned next = (unsigned)__builtin_ctz(children);
        const Vec least = child_corner(corner, half, next);
        const unsigned entering = from_first_entering(walk, packets, least, half);
        SceneryNode *child = entering ? scenery_child(walk->reader, node, (int)(next ^ walk->mirror)) : NULL;
        if (child) visit_node(walk, entering, child, least);
    }
}

/* The least corner of a cube or box, once it is mirrored. */
INLINE Vec mirrored_corner(const Walk *walk, Vec low, Vec high)
{
    const VecInts backwards = walk->signs < 0;
    return (Vec)((backwards & (VecInts)-high) | (~backwards & (VecInts)low));
}

/* Cuts the rays to the scenery's box. */
INLINE void fill_packet(const Walk *walk, Packet *packet, Vec low, Vec high)
{
    const Bundle *bundle = walk->bundle;
    uint32_t in_box = 0;
    FOR_EACH_GROUP (group) {
        const int at = packet->first_ray / FLOAT_LANES + group;
        Floats near = ((const Floats *)bundle->near)[at], far = ((const Floats *)bundle->far)[at];
        for (int axis = 0; axis < 3; axis++) {
            const Floats direction = ((const Floats *)bundle->direction[axis])[at] * walk->signs[axis];
            packet->start[axis].groups[group] = ((const Floats *)bundle->start[axis])[at] * walk->signs[axis];
            packet->inverse[axis].groups[group] = 1 / floats_max(direction, (Floats){0} + HARDLY);
            near = floats_max(near, distances_to(packet, axis, group, low[axis]));
            far = floats_min(far, distances_to(packet, axis, group, high[axis]));
        }
        const Truths going = truths_from_bits(packet->going >> group * FLOAT_LANES) & (near < far);
        packet->near.groups[group] = near;
        packet->far.groups[group] = floats_where(going, far, (Floats){0} - 1);
        in_box |= truths_bits(going) << group * FLOAT_LANES;
    }
    packet->going = in_box;
}

/* Of the rays that are going: the least that one of a packet's Numbers is, times `sign`. */
INLINE float least_going(const Walk *walk, const Numbers *of_first, float sign)
{
    Floats least = (Floats){0} + INFINITY;
    for (int i = 0; i < PACKETS; i++) {
        if (!(walk->going >> i & 1)) continue;
        const Numbers *numbers = (const void *)((const char *)of_first + i * sizeof(Packet));
        FOR_EACH_GROUP (group)
            least = floats_where(walk->packets[i].far.groups[group] > 0,
                                 floats_min(least, numbers->groups[group] * sign), least);
    }
    return floats_least(least);
}

INLINE void aim(Walk *walk, const Scenery *scenery, RaySet rays)
{
    const Vec low = mirrored_corner(walk, scenery->low, scenery->high), high = low + (scenery->high - scenery->low);
    walk->going = 0;
    for (int i = 0; i < PACKETS; i++) {
        Packet *packet = &walk->packets[i];
        packet->first_ray = i * PACKET_RAYS;
        packet->going = (uint16_t)(rays >> packet->first_ray);
        fill_packet(walk, packet, low, high);
        walk->going |= (unsigned)(packet->going != 0) << i;
    }
    const Packet *first = walk->packets;
    for (int axis = 0; axis < 3; axis++) {
        walk->beam.least_start[axis] = least_going(walk, &first->start[axis], 1);
        walk->beam.most_start[axis] = -least_going(walk, &first->start[axis], -1);
        walk->beam.least_inverse[axis] = least_going(walk, &first->inverse[axis], 1);
        walk->beam.most_inverse[axis] = -least_going(walk, &first->inverse[axis], -1);
    }
    walk->beam.near = least_going(walk, &first->near, 1);
    walk->beam.far = -least_going(walk, &first->far, -1);
}

RaySet KERNEL(trace)(SceneryReader *reader, const Bundle *bundle, RaySet rays, Seeking seeking, Hit *hits)
{
    SceneryNode *root = reader->scenery->root;
    if (!rays) return 0;
    RaySet backwards[3] = {0};
    for (int axis = 0; axis < 3; axis++)
        for (int at = 0; at < BUNDLE_RAYS / FLOAT_LANES; at++)
            backwards[axis] |= (RaySet)truths_bits(((const Floats *)bundle->direction[axis])[at] < 0)
                               << at * FLOAT_LANES;
    Walk walk;
    walk.stopped = 0;
    walk.seeking = seeking;
    walk.medium = seeking == SEEK_DRY_CELL ? MEDIUM_LIQUID : MEDIUM_AIR;
    walk.reader = reader;
    walk.kinds = reader->scenery->kinds;
    walk.bundle = bundle;
    walk.hits = seeking == SEEK_SHADE ? NULL : hits;
    while (rays) {
        const int first = __builtin_ctzll(rays);
        RaySet alike = rays;
        walk.mirror = 0;
        walk.signs = vec_all(1);
        for (int axis = 0; axis < 3; axis++) {
            const bool is_mirrored = backwards[axis] >> first & 1;
            alike &= is_mirrored ? backwards[axis] : ~backwards[axis];
            walk.mirror |= (unsigned)is_mirrored << (2 - axis);
            if (is_mirrored) walk.signs[axis] = -1;
        }
        rays &= ~alike;
        walk.mirrored = mirrored_sets[walk.mirror];
        aim(&walk, reader->scenery, alike);
        if (walk.going)
            visit_node(&walk, walk.going, root, mirrored_corner(&walk, root->corner, root->corner + root->size));
    }
    return walk.stopped;
}

void KERNEL(bundle_aim)(Bundle *bundle, const Camera *camera, int left, int top, float step)
{
    Floats columns, rows;
    for (int lane = 0; lane < FLOAT_LANES; lane++) {
        columns[lane] = (float)ray_column((RaySet)lane) + 0.5f;
        rows[lane] = (float)ray_row((RaySet)lane) + 0.5f;
    }
    for (int at = 0; at < BUNDLE_RAYS / FLOAT_LANES; at++) {
        const RaySet first = (RaySet)at * FLOAT_LANES;
        const Floats x = (columns + (float)(left + ray_column(first))) * step - 0.5f * (float)camera->width;
        const Floats y = (rows + (float)(top + ray_row(first))) * step - 0.5f * (float)camera->height;
        Floats direction[3], square = {0};
        for (int axis = 0; axis < 3; axis++) {
            const Floats aside = x * camera->right[axis] + y * camera->down[axis];
            ((Floats *)bundle->start[axis])[at] = camera->start[axis] + (camera->has_eye ? (Floats){0} : aside);
            direction[axis] = camera->forward[axis] + (camera->has_eye ? aside : (Floats){0});
            square += direction[axis] * direction[axis];
        }
        const Floats scale = 1 / floats_sqrt(square);
        for (int axis = 0; axis < 3; axis++) ((Floats *)bundle->direction[axis])[at] = direction[axis] * scale;
        ((Floats *)bundle->near)[at] = (Floats){0};
        ((Floats *)bundle->far)[at] = (Floats){0} + (camera->has_eye ? CAMERA_REACH : ENDLESS);
    }
    memset(bundle->within, BLOCK_AIR, sizeof bundle->within);
}
