#include "service/voxel/query/surface.h"
#include "tests/unit/query_world.h"

static ChunkSurface surface;

static void find(QueryWorld *world, ChunkPos pos)
{
    assert_ok(surface_find(&world->source, pos, &surface));
}

/* The rule of docs/formats.md, from the types' own fields. */
static bool face_is_drawn(const BlockType *own, const BlockType *other, Face face)
{
    if (face != FACE_NEG_Y && own->size[face / 2] < 1) return true;
    bool full_size = other->size[0] == 1 && other->size[1] == 1 && other->size[2] == 1;
    return other->matter == MATTER_GAS || !full_size || (other->opacity < 1 && other != own);
}

static VoxelState look_at_voxel(const QueryWorld *world, VoxelPos voxel, unsigned *open_faces)
{
    const BlockType **types = world->source.blocks->types, *own = types[query_world_get(world, voxel)];
    *open_faces = 0;
    if (own->matter == MATTER_GAS) return VOXEL_EMPTY;
    bool at_edge = false;
    for (Face face = 0; face < FACE_COUNT; face++) {
        VoxelPos beside = voxel;
        beside.axis[face / 2] += face % 2 ? -1 : 1;
        at_edge |= !box_contains(world->source.bounds, beside);
        if (face_is_drawn(own, types[query_world_get(world, beside)], face)) *open_faces |= 1u << face;
    }
    return at_edge ? VOXEL_BOUNDARY : *open_faces ? VOXEL_SURFACE : VOXEL_INTERIOR;
}

static void assert_agrees_voxel_by_voxel(QueryWorld *world, ChunkPos pos, uint32_t totals[VOXEL_STATE_COUNT])
{
    find(world, pos);
    uint32_t counts[VOXEL_STATE_COUNT] = {0}, listed = 0;
    VoxelPos first = chunk_box(pos).min;
    for (int index = 0; index < CHUNK_CELLS; index++) {
        VoxelPos voxel = {{first.x + index / 1024, first.y + index / 32 % 32, first.z + index % 32}};
        unsigned open_faces;
        VoxelState state = look_at_voxel(world, voxel, &open_faces);
        counts[state]++;
        totals[state]++;
        if (!open_faces) continue;
        SurfaceVoxel found = surface.voxels[listed++];
        assert_int_equal(found.index, index);
        assert_int_equal(found.block, query_world_get(world, voxel));
        assert_int_equal(found.open_faces, open_faces);
        assert_int_equal(found.state, state);
    }
    assert_int_equal(surface.voxel_count, listed);
    assert_memory_equal(surface.counts, counts, sizeof counts);
}

/* Pours a block around the clumps in one part of the world, so that they have something to be hidden by. */
static void flood(QueryWorld *world, int from, int until, BlockId block)
{
    for (int x = from; x < until; x++)
        for (int y = from; y < until; y++)
            for (int z = from; z < until; z++)
                if (world->cells[x][y][z] == BLOCK_AIR) world->cells[x][y][z] = block;
}

TEST(random_chunks_agree_with_the_rule_applied_voxel_by_voxel)
{
    Random random = {1};
    uint32_t totals[VOXEL_STATE_COUNT] = {0};
    for (int number = 0; number < 6; number++) {
        QueryWorld *world = query_world_random(&random, number);
        world->lends_copies = true;
        flood(world, 0, 36, number < 3 ? BLOCK_STONE : BLOCK_WATER);
        flood(world, 58, WORLD_SIDE, number < 3 ? BLOCK_GLASS : BLOCK_WIDE);
        ChunkBox chunks = {voxel_chunk(world->corner), voxel_chunk(world->corner)};
        for (int axis = 0; axis < 3; axis++) chunks.max.axis[axis] += WORLD_CHUNKS - 1;
        FOR_EACH_CHUNK (pos, chunks) assert_agrees_voxel_by_voxel(world, pos, totals);
        query_world_destroy(world);
    }
    for (int kind = 0; kind < VOXEL_STATE_COUNT; kind++) assert_true(totals[kind] > 1000);
}

TEST(a_solid_bounded_world_shows_only_its_boundary)
{
    QueryWorld *world = query_world_at_zero();
    query_world_fill(world, chunk_box((ChunkPos){{0, 0, 0}}), BLOCK_STONE);
    world->source.bounds = (VoxelBox){{{0, 0, 0}}, {{9, 9, 9}}};
    find(world, (ChunkPos){{0, 0, 0}});
    const uint32_t expected[VOXEL_STATE_COUNT] = {CHUNK_CELLS - 1000, 0, 512, 488};
    assert_memory_equal(surface.counts, expected, sizeof expected);
    assert_int_equal(surface.voxel_count, 488);
    assert_int_equal(surface.voxels[0].open_faces, 1 << FACE_NEG_X | 1 << FACE_NEG_Y | 1 << FACE_NEG_Z);

    find(world, (ChunkPos){{-1, 0, 0}});
    assert_int_equal(surface.counts[VOXEL_EMPTY], CHUNK_CELLS);
    assert_int_equal(surface.voxel_count, 0);
    query_world_destroy(world);
}

TEST(a_hole_in_the_next_chunk_opens_one_face_of_a_buried_chunk)
{
    QueryWorld *world = query_world_at_zero();
    query_world_fill(world, box_grown(chunk_box((ChunkPos){{0, 0, 0}}), 1), BLOCK_STONE);
    query_world_set(world, -1, 2, 3, BLOCK_SMOKE);
    find(world, (ChunkPos){{0, 0, 0}});
    assert_int_equal(surface.counts[VOXEL_INTERIOR], CHUNK_CELLS - 1);
    assert_int_equal(surface.voxels[0].index, cell_index(0, 2, 3));
    assert_int_equal(surface.voxels[0].open_faces, 1 << FACE_NEG_X);
    query_world_destroy(world);
}

TEST(a_failure_to_read_the_chunk_or_any_neighbour_is_the_result)
{
    QueryWorld *world = query_world_at_zero();
    query_world_set(world, 1, 1, 1, BLOCK_STONE);
    for (world->fail_at = 1; world->fail_at <= 1 + FACE_COUNT; world->fail_at++) {
        world->chunk_calls = 0;
        assert_int_equal(surface_find(&world->source, (ChunkPos){{0, 0, 0}}, &surface), STATUS_DAMAGED);
    }
    query_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_chunks_agree_with_the_rule_applied_voxel_by_voxel),
        cmocka_unit_test(a_solid_bounded_world_shows_only_its_boundary),
        cmocka_unit_test(a_hole_in_the_next_chunk_opens_one_face_of_a_buried_chunk),
        cmocka_unit_test(a_failure_to_read_the_chunk_or_any_neighbour_is_the_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
