#include "service/base/simd.h"
#include "tests/unit/naive_mesher.h"
#include "tests/unit/sample_chunks.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

enum { TYPE_COUNT = 1000, DRAWN = 1 << 24 };

/* What covers each face of each cell: DRAWN, its occlusion and its block, or 0. */
typedef uint32_t Coverage[FACE_COUNT][CHUNK_CELLS];

static BlockTable *blocks;
static Mesher *mesher;
static Coverage expected, actual;

/* Past the built-in types come slabs, posts, tinted glass, gas and opaque liquid, among ordinary blocks. */
static int set_up(void **state)
{
    (void)state;
    blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    while (blocks->count < TYPE_COUNT) {
        BlockType type = block_type_named("");
        snprintf(type.name, sizeof type.name, "type_%u", blocks->count);
        int flavour = (int)blocks->count % 9;
        if (flavour == 3) type.size[1] = 0.5;
        if (flavour == 4) type.size[0] = type.size[2] = 0.25;
        if (flavour == 4 || flavour == 5) type.opacity = 0.5;
        if (flavour == 6) type.matter = MATTER_GAS;
        if (flavour == 7) type.matter = MATTER_LIQUID;
        assert_ok(block_table_add(blocks, &type, NULL));
    }
    mesher = mesher_create();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    mesher_destroy(mesher);
    block_table_release(blocks);
    return 0;
}

static void cover(Coverage coverage, const Quad *quads, uint32_t count)
{
    memset(coverage, 0, sizeof(Coverage));
    for (const Quad *quad = quads; quad < quads + count; quad++) {
        for (int axis = 0; axis < 3; axis++) assert_true(quad_position(*quad, axis) + quad_size(*quad, axis) <= 32);
        for (int x = 0; x < quad_size(*quad, 0); x++)
            for (int y = 0; y < quad_size(*quad, 1); y++)
                for (int z = 0; z < quad_size(*quad, 2); z++) {
                    uint32_t *face = &coverage[quad_face(*quad)][(int)(*quad & 0x7fff) + cell_index(x, y, z)];
                    if (*face) fail_msg("two quads cover one face");
                    *face = DRAWN | (uint32_t)(*quad >> 32);
                }
    }
}

static bool is_opaque(BlockId block)
{
    return blocks->traits[block] == TRAIT_OPAQUE;
}

static void assert_skirts_close_the_node(const MeshInput *input, const Mesh *mesh)
{
    const Quad *quads = mesh->quads + mesh_surface_count(mesh);
    for (Face face = 0; face < FACE_COUNT; quads += mesh->counts[RANGE_FIRST_SKIRT + face++]) {
        memset(expected, 0, sizeof expected);
        for (int i = 0; i < CHUNK_AREA; i++) {
            int cell[3];
            cell[face / 2] = face & 1 ? 0 : 31;
            cell[face_u_axis(face)] = i & 31;
            cell[face_v_axis(face)] = i >> 5;
            int index = cell_index(cell[0], cell[1], cell[2]);
            BlockId own = neighbourhood_block(input, cell[0], cell[1], cell[2]);
            cell[face / 2] += face & 1 ? -1 : 1;
            if (is_opaque(own) && is_opaque(neighbourhood_block(input, cell[0], cell[1], cell[2])))
                expected[face][index] = DRAWN | own;
        }
        cover(actual, quads, mesh->counts[RANGE_FIRST_SKIRT + face]);
        assert_true(memcmp(actual, expected, sizeof actual) == 0);
    }
}

/* Plain C must cover exactly the naive faces, and every other instruction set must give the same bytes. */
static void assert_matches_naive(MeshInput input)
{
    static Quad naive[NAIVE_QUADS_MAX];
    input.blocks = blocks;
    input.skirts = true;
    for (int occlusion = 0; occlusion < 2; occlusion++) {
        input.occlusion = occlusion;
        assert_ok(simd_select(SIMD_SCALAR));
        Mesh plain = mesher_build(mesher, &input, NULL);
        cover(expected, naive, naive_mesh(&input, naive));
        cover(actual, plain.quads, mesh_surface_count(&plain));
        assert_true(memcmp(actual, expected, sizeof actual) == 0);
        for (uint32_t i = 0; i < mesh_surface_count(&plain); i++)
            if ((blocks->types[quad_block(plain.quads[i])]->opacity == 1) != (i < plain.counts[RANGE_OPAQUE]))
                fail_msg("quad %u is in the wrong range", i);
        if (occlusion) assert_skirts_close_the_node(&input, &plain);

        Quad *kept = memory_copy(plain.quads, mesh_quad_count(&plain) * sizeof(Quad));
        for (SimdLevel level = SIMD_SCALAR + 1; level < SIMD_COUNT; level++) {
            if (simd_select(level) != STATUS_OK) continue;
            Mesh vector = mesher_build(mesher, &input, NULL);
            assert_memory_equal(vector.counts, plain.counts, sizeof plain.counts);
            assert_true(memcmp(vector.quads, kept, mesh_quad_count(&plain) * sizeof(Quad)) == 0);
        }
        free(kept);
    }
}

static MeshInput surrounded_by(BlockId block)
{
    MeshInput input = {.blocks = blocks, .occlusion = true, .skirts = true};
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) input.chunks[i] = chunk_create_uniform(block);
    return input;
}

static void place(MeshInput *input, const int cell[3], BlockId block)
{
    const Chunk **slot = &input->chunks[neighbourhood_index(cell[0] >> 5, cell[1] >> 5, cell[2] >> 5)];
    Chunk *copy = chunk_copy(*slot);
    chunk_fill(&copy, cell_index(cell[0] & 31, cell[1] & 31, cell[2] & 31), 1, block);
    chunk_release(*slot);
    *slot = chunk_seal(copy);
}

TEST(terrain_matches_naive)
{
    MeshInput inputs[16];
    sample_terrain(inputs, COUNT_OF(inputs), blocks);
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        assert_matches_naive(inputs[i]);
        sample_release(&inputs[i]);
    }
}

TEST(random_chunks_match_naive)
{
    static const uint32_t type_counts[] = {2, 11, 40, 256, 300};
    Random random = {1};
    for (int round = 0; round < 10; round++) {
        MeshInput input = {0};
        for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) {
            uint32_t type_count = type_counts[round % 5];
            bool uniform = i != NEIGHBOURHOOD_CENTRE && random_between(&random, 0, 3) == 0;
            input.chunks[i] = uniform ? chunk_create_uniform((BlockId)random_between(&random, 0, type_count - 1))
                                      : sample_random_chunk(&random, type_count, round < 5 ? 30 : 99);
        }
        assert_matches_naive(input);
        sample_release(&input);
    }
}

TEST(a_thousand_types_match_naive)
{
    Random random = {2};
    MeshInput input = {0};
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) input.chunks[i] = sample_random_chunk(&random, TYPE_COUNT, 20);
    assert_matches_naive(input);
    sample_release(&input);
}

TEST(checkerboards_match_naive)
{
    static const BlockId pairs[][2] = {{BLOCK_STONE, BLOCK_AIR}, {BLOCK_GLASS, BLOCK_WATER}};
    for (int round = 0; round < 2; round++) {
        Chunk *board = chunk_create(CHUNK_NARROW);
        for (int i = 0; i < CHUNK_CELLS; i++) board->cells[i] = (uint8_t)pairs[round][((i >> 10) + (i >> 5) + i) & 1];
        MeshInput input = {.blocks = blocks};
        board = chunk_seal(board);
        for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) input.chunks[i] = board;
        assert_matches_naive(input);
        Mesh mesh = mesher_build(mesher, &input, NULL);
        assert_int_equal(mesh_surface_count(&mesh), CHUNK_CELLS * 3 * (round + 1));
        chunk_release(board);
    }
}

TEST(a_lone_full_chunk_is_six_quads)
{
    MeshInput input = surrounded_by(BLOCK_AIR);
    chunk_release(input.chunks[NEIGHBOURHOOD_CENTRE]);
    input.chunks[NEIGHBOURHOOD_CENTRE] = chunk_create_uniform(BLOCK_STONE);
    Mesh mesh = mesher_build(mesher, &input, NULL);
    assert_int_equal(mesh_quad_count(&mesh), 6);
    assert_matches_naive(input);
    sample_release(&input);
}

/* The row slides over both borders of each axis, so that each of its joints lies on a border once. */
TEST(stone_faces_stay_and_glass_to_glass_goes)
{
    static const BlockId row[] = {BLOCK_STONE, BLOCK_GLASS, BLOCK_GLASS, BLOCK_WATER, BLOCK_STONE};
    static const bool forwards[] = {true, false, true, false, true}, backwards[] = {true, false, false, true, true};
    static const int firsts[] = {-4, -3, -2, -1, 10, 28, 29, 30, 31};
    for (int axis = 0; axis < 3; axis++)
        for (size_t round = 0; round < COUNT_OF(firsts); round++) {
            MeshInput input = surrounded_by(BLOCK_AIR);
            int cell[3] = {7, 7, 7};
            for (int i = 0; i < 5; i++) {
                cell[axis] = firsts[round] + i;
                place(&input, cell, row[i]);
            }
            Mesh mesh = mesher_build(mesher, &input, NULL);
            cover(actual, mesh.quads, mesh_surface_count(&mesh));
            for (int i = 0; i < 5; i++) {
                cell[axis] = firsts[round] + i;
                if (cell[axis] < 0 || cell[axis] > 31) continue;
                assert_int_equal(actual[axis * 2][cell_index(cell[0], cell[1], cell[2])] != 0, forwards[i]);
                assert_int_equal(actual[axis * 2 + 1][cell_index(cell[0], cell[1], cell[2])] != 0, backwards[i]);
            }
            sample_release(&input);
        }
}

TEST(octants_tell_where_surfaces_are)
{
    MeshInput input = surrounded_by(BLOCK_STONE);
    Octants octants;
    mesher_build(mesher, &input, &octants);
    assert_int_equal(octants.seen, 0);
    assert_int_equal(octants.solid, 0xff);

    place(&input, (int[]){20, 5, 16}, BLOCK_AIR);
    place(&input, (int[]){5, 32, 5}, BLOCK_AIR);
    mesher_build(mesher, &input, &octants);
    assert_int_equal(octants.seen, 1 << 5 | 1 << 4 | 1 << 2);
    assert_int_equal(octants.solid, 0xff & ~(1 << 5));
    sample_release(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terrain_matches_naive),           cmocka_unit_test(random_chunks_match_naive),
        cmocka_unit_test(a_thousand_types_match_naive),    cmocka_unit_test(checkerboards_match_naive),
        cmocka_unit_test(a_lone_full_chunk_is_six_quads),  cmocka_unit_test(stone_faces_stay_and_glass_to_glass_goes),
        cmocka_unit_test(octants_tell_where_surfaces_are),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
