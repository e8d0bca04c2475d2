/* query_world.h: a world in a plain array, for checking queries against brute force. Threads: one. */
#pragma once

#include "service/voxel/query/voxel_source.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { WORLD_CHUNKS = 3, WORLD_SIDE = WORLD_CHUNKS * CHUNK_SIDE };

enum { SOLIDS = 1 << MATTER_SOLID, LIQUIDS = 1 << MATTER_LIQUID, GASES = 1 << MATTER_GAS };

enum {
    BLOCK_SLAB = BLOCK_BUILTIN_COUNT, /* 1 by 0.5 by 1 */
    BLOCK_POST,                       /* 0.25 by 1 by 0.25 */
    BLOCK_PUDDLE,                     /* a liquid, 0.75 by 0.125 by 0.5 */
    BLOCK_STOOL,                      /* 0.3 by 0.1 by 0.7, which no double holds; not in random worlds */
    BLOCK_SMOKE,                      /* a gas */
    BLOCK_WIDE = 300,                 /* a solid that makes its chunk wide */
};

typedef struct {
    VoxelPos voxel;
    BlockId block;
    Point min, max; /* its box, measured from the world's corner */
} PlacedBlock;

typedef struct {
    VoxelSource source; /* fails the test if it is asked for a chunk outside its bounds, which a test may set */
    VoxelPos corner;    /* of the array; all around it is air */
    BlockId cells[WORLD_SIDE][WORLD_SIDE][WORLD_SIDE];
    Chunk *chunks[WORLD_CHUNKS][WORLD_CHUNKS][WORLD_CHUNKS], *air, *lent;
    bool lends_copies;        /* each is freed at the next call, so that AddressSanitizer sees any later use */
    int chunk_calls, fail_at; /* the call with that number, counted from 1, fails with STATUS_DAMAGED */
    PlacedBlock *placed;      /* of a random world: all but air, within the bounds */
    size_t placed_count;
} QueryWorld;

/* All air, and endless. The corner is a multiple of 32 on each axis. */
QueryWorld *query_world_create(VoxelPos corner);
/* Around 0, from -32 to 63 on each axis. */
QueryWorld *query_world_at_zero(void);
/* Clumps of every kind of block, with empty bricks and chunks between. By `number`, it lies around 0 or against the
 * ends of the range, and is endless or has bounds that cut through its chunks. */
QueryWorld *query_world_random(Random *random, int number);
void query_world_destroy(QueryWorld *world);

void query_world_set(QueryWorld *world, int64_t x, int64_t y, int64_t z, BlockId block);
void query_world_fill(QueryWorld *world, VoxelBox box, BlockId block);
/* Air outside the bounds. */
BlockId query_world_get(const QueryWorld *world, VoxelPos voxel);
bool query_world_matches(const QueryWorld *world, BlockId block, unsigned matter_mask);
/* A point within `spread` of a random block, in range, and on a grid of 1 / `steps` unless that is 0. */
Point query_world_point(const QueryWorld *world, Random *random, int spread, int steps);

#define assert_near(actual, expected, tolerance)                                                                \
    do {                                                                                                        \
        double is = (actual), should_be = (expected);                                                           \
        if (!(fabs(is - should_be) <= (tolerance))) fail_msg("%s is %.17g, not %.17g", #actual, is, should_be); \
    } while (0)

#define assert_exactly(actual, expected) assert_near(actual, expected, 0)

#define assert_triple(triple, x, y, z)  \
    do {                                \
        assert_exactly((triple)[0], x); \
        assert_exactly((triple)[1], y); \
        assert_exactly((triple)[2], z); \
    } while (0)
