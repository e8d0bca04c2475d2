#include "service/voxel/picture/scenery.h"

/* An eye's cells are at most this many rays wide, where that lies between the two nearnesses. */
#define CELL_RAYS 4.0f
#define NEARNESS_MIN 4.0f
#define NEARNESS_MAX 8.0f
/* A box is drawn at the finest level at which the sides that show take no more nodes than its pixels earn. Light costs
 * several times what the land does, so it is left out past the least of that. */
enum { PIXELS_FOR_A_NODE = 256, SIDE_NODES_MIN = 1024, SIDE_NODES_MAX = 4096 };

static int64_t side_nodes(const Scenery *scenery, int lod)
{
    int64_t nodes[3], count = 0;
    for (int axis = 0; axis < 3; axis++) nodes[axis] = ((box_side(scenery->box, axis) - 1) >> (CHUNK_SHIFT + lod)) + 1;
    for (int axis = 0; axis < 3; axis++)
        if (scenery->camera.forward[axis] != 0) count += nodes[(axis + 1) % 3] * nodes[(axis + 2) % 3];
    return count;
}

static void choose_detail(Scenery *scenery)
{
    const Camera *camera = &scenery->camera;
    scenery->has_light = camera->has_eye || side_nodes(scenery, 0) <= SIDE_NODES_MIN;
    if (camera->has_eye) {
        const float nearness = (float)camera->rays_across / (CHUNK_SIDE * CELL_RAYS * camera->pixel);
        scenery->nearness = fminf(fmaxf(nearness, NEARNESS_MIN), NEARNESS_MAX);
        return;
    }
    const int earned =
        LESSER(GREATER(camera->width * camera->height / PIXELS_FOR_A_NODE, SIDE_NODES_MIN), SIDE_NODES_MAX);
    while (scenery->lod < LOD_MAX && side_nodes(scenery, scenery->lod) > earned) scenery->lod++;
}

static uint8_t kind_of(const BlockTable *blocks, uint32_t id)
{
    if (!blocks->traits[id]) return KIND_GAS;
    if (blocks->traits[id] & TRAIT_OPAQUE) return KIND_OPAQUE;
    if (blocks->traits[id] & TRAIT_SMALL) return KIND_SHAPED;
    return blocks->types[id]->matter == MATTER_LIQUID ? KIND_LIQUID : KIND_GLASS;
}

static Vec from_base(const Scenery *scenery, VoxelPos voxel)
{
    const VoxelPos base = scenery->camera.base;
    return (Vec){(float)(voxel.x - base.x), (float)(voxel.y - base.y), (float)(voxel.z - base.z)};
}

static VoxelBox child_box(const SceneryNode *node, int child)
{
    const int64_t half = (int64_t)CHUNK_SIDE / 2 << node->lod;
    VoxelBox box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = node->least.axis[axis] + (child >> (2 - axis) & 1) * half;
        box.max.axis[axis] = box.min.axis[axis] + half - 1;
    }
    return box;
}

static SceneryNode *node_create(const Scenery *scenery, VoxelPos least, int lod)
{
    SceneryNode *node = memory_zeroed(1, sizeof *node);
    node->corner = from_base(scenery, least);
    node->size = (float)((int64_t)CHUNK_SIDE << lod);
    node->lod = lod;
    node->least = least;
    for (int i = 0; i < 8 && !box_is_empty(scenery->box); i++)
        node->within |= (uint8_t)(box_overlaps(child_box(node, i), scenery->box) << i);
    atomic_init(&node->filled, node->within);
    return node;
}

static void node_destroy(SceneryNode *node)
{
    if (!node) return;
    for (int i = 0; i < 8; i++) node_destroy(node->children[i]);
    for (Medium medium = 0; medium < MEDIUM_COUNT; medium++) free(node->occupancy[medium]);
    chunk_release(node->cells);
    chunk_release(node->light);
    free(node);
}

/* The smallest cube round the box whose children line up with the world's nodes. */
static SceneryNode *root_create(const Scenery *scenery)
{
    if (box_is_empty(scenery->box)) return node_create(scenery, scenery->camera.base, 1);
    for (int lod = scenery->lod + 1;; lod++) {
        VoxelPos least;
        bool fits = true;
        for (int axis = 0; axis < 3; axis++) {
            least.axis[axis] = scenery->box.min.axis[axis] & -((int64_t)CHUNK_SIDE << LESSER(lod - 1, LOD_MAX));
            fits &= scenery->box.max.axis[axis] < least.axis[axis] + ((int64_t)CHUNK_SIDE << lod);
        }
        if (fits) return node_create(scenery, least, lod);
    }
}

Scenery *scenery_create(const Camera *camera, VoxelBox bounds, const BlockTable *blocks, size_t bytes_max)
{
    Scenery *scenery = memory_zeroed(1, sizeof *scenery);
    scenery->camera = *camera;
    scenery->box = box_intersection(camera->box, bounds);
    scenery->low = from_base(scenery, scenery->box.min);
    scenery->high = from_base(scenery, scenery->box.max) + 1;
    if (!box_is_empty(scenery->box)) choose_detail(scenery);
    scenery->blocks = blocks;
    scenery->kinds = memory_zeroed(GREATER(blocks->count, 256u), 1);
    for (uint32_t id = 0; id < blocks->count; id++) scenery->kinds[id] = kind_of(blocks, id);
    scenery->looks = memory_zeroed(blocks->count, sizeof *scenery->looks);
    scenery->root = root_create(scenery);
    scenery->bytes_max = bytes_max;
    return scenery;
}

void scenery_destroy(Scenery *scenery)
{
    node_destroy(scenery->root);
    for (uint32_t id = 0; id < scenery->blocks->count; id++) looks_destroy(scenery->looks[id]);
    free(scenery->looks);
    free(scenery->kinds);
    free(scenery);
}

static void charge(SceneryReader *reader, size_t bytes)
{
    if (atomic_fetch_add(&reader->scenery->bytes, bytes) + bytes <= reader->scenery->bytes_max) return;
    reader->status = FAIL(STATUS_TOO_LARGE,
                          "the picture sees into more than the limit of %zu MiB of land and textures; take a smaller "
                          "box, or fewer pixels",
                          reader->scenery->bytes_max >> 20);
}

static bool wants_split(const Scenery *scenery, const SceneryNode *node)
{
    if (node->lod > LOD_MAX || !scenery->camera.has_eye || node->lod == 0) return node->lod > scenery->lod;
    Vec gap = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float before = node->corner[axis] - scenery->camera.start[axis];
        gap[axis] = fmaxf(fmaxf(before, -before - node->size), 0);
    }
    return sqrtf(vec_dot(gap, gap)) < scenery->nearness * node->size;
}

static NodePos position_of(const SceneryNode *node)
{
    const int shift = CHUNK_SHIFT + node->lod;
    return (NodePos){
        node->lod,
        {{(int32_t)(node->least.x >> shift), (int32_t)(node->least.y >> shift), (int32_t)(node->least.z >> shift)}}};
}

static Status read_cells(const SceneryReader *reader, SceneryNode *node)
{
    if (node->lod > LOD_MAX) return STATUS_OK;
    const ScenerySource *source = &reader->source;
    const bool is_split = wants_split(reader->scenery, node);
    bool may_be_filled;
    TRY(source->may_be_filled(source->context, position_of(node), is_split, &may_be_filled));
    if (!may_be_filled) node->cells = chunk_create_uniform(BLOCK_AIR);
    return may_be_filled && !is_split ? source->cells(source->context, position_of(node), &node->cells) : STATUS_OK;
}

/* Spares later rays the way down to it, and to any node above it that has nothing else. */
static void note_air(const SceneryNode *node)
{
    for (SceneryNode *parent = node->parent; parent; node = parent, parent = parent->parent) {
        int child = 0;
        while (parent->children[child] != node) child++;
        const uint8_t others = (uint8_t) ~(1 << child);
        if (atomic_fetch_and(&parent->filled, others) & others) return;
    }
}

SceneryNode *scenery_read_child(SceneryReader *reader, SceneryNode *node, int child)
{
    if (reader->status != STATUS_OK) return NULL;
    SceneryNode *made = node_create(reader->scenery, child_box(node, child).min, node->lod - 1), *first = NULL;
    made->parent = node;
    reader->status = read_cells(reader, made);
    if (reader->status != STATUS_OK || !atomic_compare_exchange_strong(&node->children[child], &first, made)) {
        node_destroy(made);
        return first;
    }
    if (made->cells && chunk_is_all(made->cells, BLOCK_AIR)) note_air(made);
    charge(reader, sizeof *made + (made->cells ? made->cells->shared.bytes : 0));
    return made;
}

const Looks *scenery_read_looks(SceneryReader *reader, BlockId block)
{
    const BlockType *type = reader->scenery->blocks->types[block];
    const Mipmap *textures[FACE_COUNT] = {0};
    size_t bytes = sizeof(Looks);
    for (Face face = 0; face < FACE_COUNT && reader->status == STATUS_OK; face++) {
        Face same = 0;
        while (strcmp(type->textures[same], type->textures[face]) != 0) same++;
        if (same < face && (textures[face] = textures[same])) shared_retain(textures[face]);
        if (same < face || !*type->textures[face]) continue;
        reader->status = reader->source.texture(reader->source.context, type->textures[face], &textures[face]);
        if (textures[face]) bytes += textures[face]->shared.bytes;
    }
    Looks *made = looks_create(type, textures), *first = NULL;
    if (reader->status != STATUS_OK || !atomic_compare_exchange_strong(&reader->scenery->looks[block], &first, made)) {
        looks_destroy(made);
        return first;
    }
    charge(reader, bytes);
    return made;
}

const Chunk *scenery_read_light(SceneryReader *reader, SceneryNode *leaf)
{
    const Chunk *first = NULL, *made = NULL;
    if (reader->status != STATUS_OK) return NULL;
    reader->status = reader->source.light(reader->source.context, position_of(leaf).pos, &made);
    if (reader->status != STATUS_OK || !atomic_compare_exchange_strong(&leaf->light, &first, made)) {
        chunk_release(made);
        return first;
    }
    charge(reader, made->shared.bytes);
    return made;
}

SceneryNode *scenery_find(SceneryReader *reader, SceneryNode *node, VoxelPos voxel, int *index)
{
    if (!box_contains(reader->scenery->box, voxel)) return NULL;
    while (((voxel.x - node->least.x) | (voxel.y - node->least.y) | (voxel.z - node->least.z)) >>
           (CHUNK_SHIFT + node->lod))
        node = node->parent;
    const int64_t x = voxel.x - node->least.x, y = voxel.y - node->least.y, z = voxel.z - node->least.z;
    while (node && !node->cells) {
        const int shift = CHUNK_SHIFT + node->lod - 1;
        node = scenery_child(reader, node, (int)((x >> shift & 1) << 2 | (y >> shift & 1) << 1 | (z >> shift & 1)));
    }
    if (node) *index = voxel_cell_index((VoxelPos){{x >> node->lod, y >> node->lod, z >> node->lod}});
    return node;
}
