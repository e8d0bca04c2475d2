#include "service/voxel/grid/chunk.h"

#include "service/base/hash.h"

#include <string.h>

enum { LAYER_BYTES = 4 * CHUNK_AREA + CHUNK_SIDE };

static size_t cell_bytes(ChunkLayout layout)
{
    return layout == CHUNK_UNIFORM ? 0 : layout == CHUNK_NARROW ? CHUNK_CELLS : CHUNK_CELLS * sizeof(BlockId);
}

Chunk *chunk_create(ChunkLayout layout)
{
    Chunk *chunk = shared_create(sizeof *chunk + cell_bytes(layout) + (layout == CHUNK_NARROW ? LAYER_BYTES : 0));
    chunk->sealed = layout == CHUNK_UNIFORM;
    chunk->layout = layout;
    chunk->uniform = 0;
    atomic_init(&chunk->bricks, 0);
    atomic_init(&chunk->knows_ids, false);
    return chunk;
}

Chunk *chunk_create_uniform(BlockId block)
{
    Chunk *chunk = chunk_create(CHUNK_UNIFORM);
    chunk->uniform = block;
    return chunk;
}

Chunk *chunk_copy(const Chunk *chunk)
{
    if (chunk->layout == CHUNK_UNIFORM) {
        Chunk *copy = chunk_create(chunk->uniform > UINT8_MAX ? CHUNK_WIDE : CHUNK_NARROW);
        chunk_fill(&copy, 0, CHUNK_CELLS, chunk->uniform);
        return copy;
    }
    Chunk *copy = chunk_create(chunk->layout);
    memcpy(copy->cells, chunk->cells, cell_bytes(chunk->layout));
    return copy;
}

Chunk *chunk_from_ids(const BlockId *ids)
{
    Chunk *chunk = chunk_create(CHUNK_WIDE);
    memcpy(chunk->cells, ids, cell_bytes(CHUNK_WIDE));
    return chunk_seal(chunk);
}

static Chunk *narrowed_if_possible(Chunk *chunk)
{
    const BlockId *restrict wide = chunk_wide_cells(chunk);
    BlockId all_bits = 0;
    for (int i = 0; i < CHUNK_CELLS; i++) all_bits |= wide[i];
    if (all_bits > UINT8_MAX) return chunk;

    Chunk *narrow = chunk_create(CHUNK_NARROW);
    for (int i = 0; i < CHUNK_CELLS; i++) narrow->cells[i] = (uint8_t)wide[i];
    chunk_release(chunk);
    return narrow;
}

static void copy_layers(Chunk *chunk)
{
    const uint8_t *restrict cells = chunk->cells;
    for (int x = 0; x < CHUNK_SIDE; x++) {
        memcpy(chunk_layer(chunk, FACE_NEG_Y) + x * CHUNK_SIDE, cells + cell_index(x, 0, 0), CHUNK_SIDE);
        memcpy(chunk_layer(chunk, FACE_POS_Y) + x * CHUNK_SIDE, cells + cell_index(x, CHUNK_SIDE - 1, 0), CHUNK_SIDE);
    }
    uint8_t *restrict first = chunk_layer(chunk, FACE_NEG_Z), *restrict last = chunk_layer(chunk, FACE_POS_Z);
    memset(first + CHUNK_AREA, 0, CHUNK_SIDE);
    for (int x = 0; x < CHUNK_SIDE; x++)
#pragma GCC unroll 32
        for (int y = 0; y < CHUNK_SIDE; y++) {
            first[y * CHUNK_SIDE + x] = cells[cell_index(x, y, 0)];
            last[y * CHUNK_SIDE + x] = cells[cell_index(x, y, CHUNK_SIDE - 1)];
        }
}

Chunk *chunk_seal(Chunk *chunk)
{
    if (chunk->layout == CHUNK_UNIFORM) return chunk;
    /* The cells equal themselves shifted by one exactly when all are alike. */
    size_t width = chunk->layout == CHUNK_WIDE ? sizeof(BlockId) : 1;
    if (memcmp(chunk->cells, chunk->cells + width, cell_bytes(chunk->layout) - width) == 0) {
        Chunk *uniform = chunk_create_uniform(chunk_get(chunk, 0));
        chunk_release(chunk);
        return uniform;
    }
    if (chunk->layout == CHUNK_WIDE) chunk = narrowed_if_possible(chunk);
    if (chunk->layout == CHUNK_NARROW) copy_layers(chunk);
    chunk->sealed = true;
    return chunk;
}

void chunk_make_room(Chunk **chunk, BlockId block)
{
    if (block <= UINT8_MAX || (*chunk)->layout == CHUNK_WIDE) return;
    Chunk *wide = chunk_create(CHUNK_WIDE);
    chunk_read(*chunk, 0, CHUNK_CELLS, chunk_wide_cells(wide));
    chunk_release(*chunk);
    *chunk = wide;
}

void chunk_fill(Chunk **chunk, int index, int count, BlockId block)
{
    chunk_make_room(chunk, block);
    if ((*chunk)->layout == CHUNK_NARROW) {
        memset((*chunk)->cells + index, block, (size_t)count);
        return;
    }
    BlockId *cells = chunk_wide_cells(*chunk) + index;
    for (int i = 0; i < count; i++) cells[i] = block;
}

void chunk_read(const Chunk *chunk, int index, int count, BlockId *restrict ids)
{
    if (chunk->layout == CHUNK_WIDE) {
        memcpy(ids, chunk_wide_cells(chunk) + index, (size_t)count * sizeof *ids);
    } else if (chunk->layout == CHUNK_NARROW) {
        const uint8_t *cells = chunk->cells + index;
        for (int i = 0; i < count; i++) ids[i] = cells[i];
    } else {
        for (int i = 0; i < count; i++) ids[i] = chunk->uniform;
    }
}

uint64_t chunk_hash(const Chunk *chunk)
{
    if (chunk->layout == CHUNK_UNIFORM) return hash_bytes(&chunk->uniform, sizeof chunk->uniform, 0);
    return hash_bytes(chunk->cells, cell_bytes(chunk->layout), 0);
}

static uint64_t find_bricks(const Chunk *chunk)
{
    const size_t words_per_row = cell_bytes(chunk->layout) / CHUNK_AREA / sizeof(uint64_t);
    uint64_t bricks = 0;
    for (size_t row = 0; row < CHUNK_AREA; row++) {
        size_t first_brick = (row >> 8) * 16 + (row >> 3 & 3) * 4;
        for (size_t word = 0; word < words_per_row; word++) {
            uint64_t cells;
            memcpy(&cells, chunk->cells + (row * words_per_row + word) * sizeof cells, sizeof cells);
            bricks |= (uint64_t)(cells != 0) << (first_brick + (words_per_row == 4 ? word : word / 2));
        }
    }
    return bricks;
}

uint64_t chunk_bricks(const Chunk *chunk)
{
    if (chunk->layout == CHUNK_UNIFORM) return chunk->uniform ? UINT64_MAX : 0;
    /* A sealed chunk with cells is never all air, so 0 can mean "not looked at". Racing threads store the same. */
    uint64_t bricks = atomic_load_explicit(&chunk->bricks, memory_order_relaxed);
    if (bricks == 0) {
        bricks = find_bricks(chunk);
        atomic_store_explicit(&((Chunk *)chunk)->bricks, bricks, memory_order_relaxed);
    }
    return bricks;
}

static IdSet find_ids(const Chunk *chunk)
{
    bool present[256] = {0};
    const size_t step = chunk->layout == CHUNK_WIDE ? sizeof(BlockId) : 1;
    for (size_t i = 0; i < cell_bytes(chunk->layout); i += step) present[chunk->cells[i]] = true;
    present[chunk_get(chunk, 0) & 255] = true;
    IdSet set = {0};
    for (int id = 0; id < 256; id++)
        if (present[id]) id_set_add(&set, (BlockId)id);
    return set;
}

bool chunk_may_hold(const Chunk *chunk, const IdSet *set)
{
    /* Racing threads store the same. */
    if (!chunk->knows_ids) {
        const IdSet found = find_ids(chunk);
        for (size_t i = 0; i < COUNT_OF(found.words); i++) ((Chunk *)chunk)->ids[i] = found.words[i];
        ((Chunk *)chunk)->knows_ids = true;
    }
    uint64_t shared = 0;
    for (size_t i = 0; i < COUNT_OF(set->words); i++) shared |= chunk->ids[i] & set->words[i];
    return shared != 0;
}
