#include "tests/unit/query_world.h"

#include <stdio.h>

static void add_type(BlockTable *table, const char *name, Matter matter, Point size)
{
    BlockType type = block_type_named(name);
    type.matter = matter;
    for (int axis = 0; axis < 3; axis++) type.size[axis] = size.axis[axis];
    assert_ok(block_table_add(table, &type, NULL));
}

static BlockTable *create_types(void)
{
    BlockTable *table = block_table_create(BLOCK_BUILTIN_COUNT);
    add_type(table, "slab", MATTER_SOLID, (Point){{1, 0.5, 1}});
    add_type(table, "post", MATTER_SOLID, (Point){{0.25, 1, 0.25}});
    add_type(table, "puddle", MATTER_LIQUID, (Point){{0.75, 0.125, 0.5}});
    add_type(table, "stool", MATTER_SOLID, (Point){{0.3, 0.1, 0.7}});
    add_type(table, "smoke", MATTER_GAS, (Point){{1, 1, 1}});
    while (table->count <= BLOCK_WIDE) {
        char name[32];
        snprintf(name, sizeof name, "rock_%u", table->count);
        add_type(table, name, MATTER_SOLID, (Point){{1, 1, 1}});
    }
    return table;
}

static VoxelBox array_box(const QueryWorld *world)
{
    VoxelBox box = {world->corner, world->corner};
    for (int axis = 0; axis < 3; axis++) box.max.axis[axis] += WORLD_SIDE - 1;
    return box;
}

static const Chunk *chunk_from_array(QueryWorld *world, VoxelPos first)
{
    int64_t x = first.x - world->corner.x, y = first.y - world->corner.y, z = first.z - world->corner.z;
    Chunk **chunk = &world->chunks[x / CHUNK_SIDE][y / CHUNK_SIDE][z / CHUNK_SIDE];
    if (*chunk) return *chunk;
    static BlockId ids[CHUNK_CELLS];
    for (int i = 0; i < CHUNK_CELLS; i++) ids[i] = world->cells[x + i / 1024][y + i / 32 % 32][z + i % 32];
    *chunk = chunk_from_ids(ids);
    return *chunk;
}

static Status chunk_at(void *context, ChunkPos pos, const Chunk **chunk)
{
    QueryWorld *world = context;
    VoxelBox box = chunk_box(pos);
    assert_true(box_overlaps(box, world->source.bounds));
    if (++world->chunk_calls == world->fail_at) return FAIL(STATUS_DAMAGED, "the test's source fails here");
    *chunk = box_contains(array_box(world), box.min) ? chunk_from_array(world, box.min) : world->air;
    if (world->lends_copies) {
        chunk_release(world->lent);
        *chunk = world->lent = chunk_seal(chunk_copy(*chunk));
    }
    return STATUS_OK;
}

QueryWorld *query_world_create(VoxelPos corner)
{
    QueryWorld *world = memory_zeroed(1, sizeof *world);
    world->source = (VoxelSource){.chunk_at = chunk_at, .context = world, .blocks = create_types()};
    world->source.bounds = box_everywhere;
    world->corner = corner;
    world->air = chunk_create_uniform(BLOCK_AIR);
    return world;
}

QueryWorld *query_world_at_zero(void)
{
    return query_world_create((VoxelPos){{-32, -32, -32}});
}

void query_world_destroy(QueryWorld *world)
{
    for (int x = 0; x < WORLD_CHUNKS; x++)
        for (int y = 0; y < WORLD_CHUNKS; y++)
            for (int z = 0; z < WORLD_CHUNKS; z++) chunk_release(world->chunks[x][y][z]);
    chunk_release(world->air);
    chunk_release(world->lent);
    block_table_release(world->source.blocks);
    free(world->placed);
    free(world);
}

void query_world_set(QueryWorld *world, int64_t x, int64_t y, int64_t z, BlockId block)
{
    assert_true(box_contains(array_box(world), (VoxelPos){{x, y, z}}));
    x -= world->corner.x;
    y -= world->corner.y;
    z -= world->corner.z;
    world->cells[x][y][z] = block;
    Chunk **stale = &world->chunks[x / CHUNK_SIDE][y / CHUNK_SIDE][z / CHUNK_SIDE];
    chunk_release(*stale);
    *stale = NULL;
}

void query_world_fill(QueryWorld *world, VoxelBox box, BlockId block)
{
    for (int64_t x = box.min.x; x <= box.max.x; x++)
        for (int64_t y = box.min.y; y <= box.max.y; y++)
            for (int64_t z = box.min.z; z <= box.max.z; z++) query_world_set(world, x, y, z, block);
}

BlockId query_world_get(const QueryWorld *world, VoxelPos voxel)
{
    if (!box_contains(world->source.bounds, voxel) || !box_contains(array_box(world), voxel)) return BLOCK_AIR;
    return world->cells[voxel.x - world->corner.x][voxel.y - world->corner.y][voxel.z - world->corner.z];
}

bool query_world_matches(const QueryWorld *world, BlockId block, unsigned matter_mask)
{
    return block != BLOCK_AIR && (matter_mask & 1u << world->source.blocks->types[block]->matter);
}

static void add_clump(QueryWorld *world, Random *random)
{
    static const BlockId kinds[] = {BLOCK_STONE, BLOCK_STONE, BLOCK_GLASS,  BLOCK_WATER, BLOCK_SLAB,
                                    BLOCK_SLAB,  BLOCK_POST,  BLOCK_PUDDLE, BLOCK_SMOKE, BLOCK_WIDE};
    int64_t side = random_between(random, 3, 9), least[3];
    /* Clumps favour the borders of chunks, among them the ends of the range. */
    for (int axis = 0; axis < 3; axis++) {
        least[axis] = random_next(random) % 2 ? random_between(random, 0, WORLD_SIDE - side)
                                              : CHUNK_SIDE * random_between(random, 0, WORLD_CHUNKS) - side / 2;
        least[axis] = world->corner.axis[axis] + LESSER(GREATER(least[axis], 0), WORLD_SIDE - side);
    }
    int64_t kind_count = COUNT_OF(kinds) - (random_next(random) % 8 != 0);
    for (int64_t i = random_between(random, 1, side * side * side / 2); i > 0; i--) {
        int64_t at[3];
        for (int axis = 0; axis < 3; axis++) at[axis] = least[axis] + random_between(random, 0, side - 1);
        query_world_set(world, at[0], at[1], at[2], kinds[random_between(random, 0, kind_count - 1)]);
    }
}

static void list_blocks(QueryWorld *world)
{
    for (int i = 0; i < WORLD_SIDE * WORLD_SIDE * WORLD_SIDE; i++) {
        int x = i / WORLD_SIDE / WORLD_SIDE, y = i / WORLD_SIDE % WORLD_SIDE, z = i % WORLD_SIDE;
        BlockId block = world->cells[x][y][z];
        if (block == BLOCK_AIR) continue;
        VoxelPos voxel = {{world->corner.x + x, world->corner.y + y, world->corner.z + z}};
        if (!box_contains(world->source.bounds, voxel)) continue;
        const double *size = world->source.blocks->types[block]->size;
        Point min = {{x + 0.5 - size[0] / 2, y, z + 0.5 - size[2] / 2}};
        Point max = {{min.x + size[0], min.y + size[1], min.z + size[2]}};
        *ARRAY_PUSH(world->placed, world->placed_count) = (PlacedBlock){voxel, block, min, max};
    }
}

QueryWorld *query_world_random(Random *random, int number)
{
    const int64_t top = VOXEL_MAX + 1 - WORLD_SIDE;
    const VoxelPos corners[] = {{{-32, -64, -32}}, {{top, VOXEL_MIN, top}}, {{VOXEL_MIN, top, VOXEL_MIN}}};
    QueryWorld *world = query_world_create(corners[number % 3]);
    if (number % 2) {
        world->source.bounds = array_box(world);
        for (int axis = 0; axis < 3; axis++) {
            world->source.bounds.min.axis[axis] += random_between(random, 1, 3);
            world->source.bounds.max.axis[axis] -= random_between(random, 1, 36);
        }
    }
    for (int i = 0; i < 40; i++) add_clump(world, random);
    list_blocks(world);
    return world;
}

Point query_world_point(const QueryWorld *world, Random *random, int spread, int steps)
{
    VoxelPos near = world->placed[random_next(random) % world->placed_count].voxel;
    Point point;
    for (int axis = 0; axis < 3; axis++) {
        double offset = random_real(random, -spread, spread + 1);
        double at = (double)near.axis[axis] + (steps ? floor(offset * steps) / steps : offset);
        point.axis[axis] = LESSER(GREATER(at, (double)VOXEL_MIN), (double)VOXEL_MAX);
    }
    return point;
}
