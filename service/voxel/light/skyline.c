#include "service/voxel/light/skyline.h"

Skyline *skyline_create(int inside_count)
{
    Skyline *skyline = shared_create(sizeof *skyline);
    for (int column = 0; column < CHUNK_AREA; column++) skyline->lowest[column] = INT64_MIN;
    skyline->open_count = inside_count;
    return skyline;
}

static bool is_plainly_clear(const BlockTable *blocks, BlockId block)
{
    return (blocks->light_traits[block] & (LIGHT_CLEAR | LIGHT_SPECIAL)) == LIGHT_CLEAR;
}

bool skyline_passes(const BlockTable *blocks, const Chunk *chunk)
{
    return chunk->layout == CHUNK_UNIFORM && (blocks->light_traits[chunk->uniform] & LIGHT_CLEAR) &&
           !blocks->types[chunk->uniform]->shade;
}

/* The lowest cell that the sky reaches, or -1 if it goes on below. */
static int fall_through(const BlockTable *blocks, const Chunk *chunk, BlockId upper, int x, int z)
{
    for (int y = CHUNK_SIDE - 1; y >= 0; y--) {
        const BlockId block = chunk_get(chunk, cell_index(x, y, z));
        if (!(is_plainly_clear(blocks, block) && is_plainly_clear(blocks, upper)) &&
            (!(blocks->light_traits[block] & LIGHT_CLEAR) ||
             light_is_walled(blocks->types[upper], FACE_NEG_Y, blocks->types[block])))
            return y + 1;
        upper = block;
    }
    return light_is_walled(blocks->types[upper], FACE_NEG_Y, blocks->types[BLOCK_AIR]) ? 0 : -1;
}

void skyline_add(Skyline *skyline, const BlockTable *blocks, const Chunk *chunk, const Chunk *above, int32_t y)
{
    for (int column = 0; column < CHUNK_AREA; column++) {
        if (skyline->lowest[column] != INT64_MIN) continue;
        const int x = column / CHUNK_SIDE, z = column % CHUNK_SIDE;
        const int lowest = fall_through(blocks, chunk, above ? chunk_get(above, cell_index(x, 0, z)) : BLOCK_AIR, x, z);
        if (lowest < 0) continue;
        skyline->lowest[column] = (int64_t)y * CHUNK_SIDE + lowest;
        skyline->open_count--;
    }
}

void skyline_mask(const Skyline *const columns[9], int64_t y, uint64_t rows[WINDOW_SIDE])
{
    for (int x = -LIGHT_REACH; x < CHUNK_SIDE + LIGHT_REACH; x++) {
        uint64_t row = 0;
        for (int z = -LIGHT_REACH; z < CHUNK_SIDE + LIGHT_REACH; z++) {
            const Skyline *skyline = columns[4 + 3 * (x >> CHUNK_SHIFT) + (z >> CHUNK_SHIFT)];
            row |= (uint64_t)(skyline && skyline->lowest[(x & 31) * CHUNK_SIDE + (z & 31)] <= y) << (z + LIGHT_REACH);
        }
        rows[x + LIGHT_REACH] = row;
    }
}
