/* Hulls and meshes of shapes, against each shape as 16 by 16 by 16 cells. */
#include "service/voxel/blocks/block_table.h"
#include "service/voxel/mesh/mesher.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum { FINE = 16, STEP = OUTLINE_UNIT / FINE, SHAPES_MAX = 1024 };

typedef struct {
    bool cells[FINE][FINE][FINE];
} Fine;

static bool fine_at(const Fine *fine, const int at[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] < 0 || at[axis] >= FINE) return false;
    return fine->cells[at[0]][at[1]][at[2]];
}

#define FOR_EACH_FINE(at)                                                                                             \
    for (int index = 0, (at)[3]; (at)[0] = index >> 8, (at)[1] = index >> 4 & 15, (at)[2] = index & 15, index < 4096; \
         index++)

static bool holds(Cuboid box, const int at[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] * STEP < box.min[axis] || at[axis] * STEP >= box.max[axis]) return false;
    return true;
}

static void rasterise(const Outline *outline, Fine *fine)
{
    *fine = (Fine){0};
    FOR_EACH_FINE (at)
        for (uint32_t i = 0; i < outline->count; i++) fine->cells[at[0]][at[1]][at[2]] |= holds(outline->boxes[i], at);
}

static bool has_face(const Fine *fine, const int at[3], Face face)
{
    int front[3] = {at[0], at[1], at[2]};
    front[face / 2] += face & 1 ? -1 : 1;
    return fine_at(fine, at) && !fine_at(fine, front);
}

static void assert_each_face_is_there_once(const Outline *outline)
{
    Fine fine;
    Buffer bytes = {0};
    rasterise(outline, &fine);
    hull_put(&bytes, outline);
    const Hull *hull = (void *)bytes.data;
    for (Face face = 0; face < FACE_COUNT; face++)
        FOR_EACH_FINE (at) {
            int drawn = 0;
            for (uint32_t i = hull->starts[face]; i < hull->starts[face + 1]; i++) {
                Cuboid behind = hull->rectangles[i];
                if (face & 1)
                    behind.max[face / 2] += STEP;
                else
                    behind.min[face / 2] -= STEP;
                drawn += holds(behind, at);
            }
            assert_int_equal(drawn, has_face(&fine, at, face));
        }
    buffer_free(&bytes);
}

static void add_states(BlockTable *blocks, BlockShape shape, BlockState state, const KnownProperty *property)
{
    if (property->key) {
        for (const char *const *value = property->values; *value; value++) {
            block_state_set(&state, property->key, *value);
            add_states(blocks, shape, state, property + 1);
        }
        return;
    }
    BlockType type = block_type_named("");
    assert_true(block_state_spell(&state, type.name));
    block_type_set_shape(&type, shape);
    for (uint32_t id = BLOCK_BUILTIN_COUNT; id < blocks->count; id++)
        if (outline_equal(&blocks->types[id]->outline, &type.outline)) return;
    assert_ok(block_table_add(blocks, &type, NULL));
}

/* One state for each outline that any shape has. */
static BlockTable *all_shapes(void)
{
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    for (BlockShape shape = 1; shape < BLOCK_SHAPE_COUNT; shape++) {
        BlockState state;
        assert_ok(block_state_parse(block_shape_names[shape], &state));
        add_states(blocks, shape, state, block_shape_properties(shape));
    }
    assert_in_range(blocks->count, 250, SHAPES_MAX);
    return blocks;
}

TEST(a_hull_has_each_face_of_its_shape_once)
{
    BlockTable *blocks = all_shapes();
    for (uint32_t id = BLOCK_BUILTIN_COUNT; id < blocks->count; id++)
        assert_each_face_is_there_once(&blocks->types[id]->outline);
    block_table_release(blocks);
}

TEST(and_so_has_that_of_any_boxes)
{
    Random random = {16};
    for (int round = 0; round < 40; round++) {
        Outline outline = {.count = round ? (uint32_t)random_between(&random, 1, 8) : OUTLINE_BOXES_MAX};
        for (uint32_t i = 0; i < outline.count; i++)
            for (int axis = 0; axis < 3; axis++) {
                const int64_t low = random_between(&random, 0, 3), high = random_between(&random, low + 1, 4);
                outline.boxes[i].min[axis] = (uint16_t)(low * 4 * STEP);
                outline.boxes[i].max[axis] = (uint16_t)(high * 4 * STEP);
            }
        assert_each_face_is_there_once(&outline);
    }
}

/* What a block shows one way: its faces on the voxel's side, and whether it has others. */
typedef struct {
    uint16_t on_side[FINE];
    bool has_others;
} Aspect;

static void find_aspects(const BlockType *type, Aspect aspects[FACE_COUNT])
{
    Fine fine;
    rasterise(&type->outline, &fine);
    for (Face face = 0; face < FACE_COUNT; face++)
        FOR_EACH_FINE (at) {
            if (!has_face(&fine, at, face)) continue;
            if (at[face / 2] == (face & 1 ? 0 : FINE - 1))
                aspects[face].on_side[at[face_v_axis(face)]] |= (uint16_t)(1 << at[face_u_axis(face)]);
            else
                aspects[face].has_others = true;
        }
}

static bool can_be_seen(const Aspect *aspect, const Aspect *facing_it, bool is_cut_out)
{
    bool is_seen = aspect->has_others;
    for (int row = 0; row < FINE; row++)
        is_seen |= aspect->on_side[row] & (is_cut_out ? 0xffff : ~facing_it->on_side[row]);
    return is_seen;
}

/* Random chunks, until every ordered pair has stood side by side along every axis. */
TEST(a_mesh_leaves_out_just_what_the_next_shape_hides)
{
    BlockTable *blocks = all_shapes();
    const uint32_t shapes = blocks->count - BLOCK_BUILTIN_COUNT;
    static Aspect aspects[SHAPES_MAX][FACE_COUNT];
    static bool met[SHAPES_MAX][SHAPES_MAX][FACE_COUNT];
    static BlockId cells[CHUNK_CELLS];
    for (uint32_t id = BLOCK_BUILTIN_COUNT; id < blocks->count; id++) find_aspects(blocks->types[id], aspects[id]);
    Mesher *mesher = mesher_create();
    Random random = {7};
    for (uint32_t unmet = shapes * shapes * FACE_COUNT; unmet > 0;) {
        for (int i = 0; i < CHUNK_CELLS; i++)
            cells[i] = (BlockId)random_between(&random, BLOCK_BUILTIN_COUNT, blocks->count - 1);
        MeshInput input = {.blocks = blocks};
        const Chunk *chunk = chunk_from_ids(cells);
        for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) input.chunks[i] = chunk;
        const Mesh mesh = mesher_build(mesher, &input, NULL);

        uint8_t(*drawn)[FACE_COUNT] = memory_zeroed(CHUNK_CELLS, sizeof *drawn);
        for (const Quad *quad = mesh.quads; quad != mesh.quads + mesh_surface_count(&mesh); quad++)
            for (int i = 0, width = quad_size(*quad, face_u_axis(quad_face(*quad)));
                 i < width * quad_size(*quad, face_v_axis(quad_face(*quad))); i++)
                drawn[*quad % CHUNK_CELLS + i % width * cell_strides[face_u_axis(quad_face(*quad))] +
                      i / width * cell_strides[face_v_axis(quad_face(*quad))]][quad_face(*quad)]++;
        for (int cell = 0; cell < CHUNK_CELLS; cell++)
            for (Face face = 0; face < FACE_COUNT; face++) {
                int at[3] = {cell >> 10, cell >> 5 & 31, cell & 31};
                at[face / 2] += face & 1 ? -1 : 1;
                const BlockId own = cells[cell], front = cells[cell_index(at[0] & 31, at[1] & 31, at[2] & 31)];
                const bool is_seen =
                    can_be_seen(&aspects[own][face], &aspects[front][face ^ 1], blocks->types[front]->cutout);
                /* A full block is hidden by full blocks alone. */
                const bool is_full = blocks->traits[own] == TRAIT_OPAQUE;
                if (drawn[cell][face] != (is_full ? blocks->traits[front] != TRAIT_OPAQUE : is_seen))
                    fail_msg("%s, %s towards %s", blocks->types[own]->name, face_names[face],
                             blocks->types[front]->name);
                unmet -= !met[own][front][face];
                met[own][front][face] = true;
            }
        free(drawn);
        chunk_release(chunk);
    }
    mesher_destroy(mesher);
    block_table_release(blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hull_has_each_face_of_its_shape_once),
        cmocka_unit_test(and_so_has_that_of_any_boxes),
        cmocka_unit_test(a_mesh_leaves_out_just_what_the_next_shape_hides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
