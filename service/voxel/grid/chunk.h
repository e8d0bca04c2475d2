/* chunk.h: the 32³ block ids of a chunk or of a coarser node, at index 1024x + 32y + z.
 *
 * Cells hold block ids themselves, one byte each where all fit, so neighbouring chunks can be compared and meshed
 * without translating palettes. A chunk is written by its creator, sealed, and from then on shared and immutable.
 * Sealing picks the smallest layout, so equal contents have equal bytes.
 * Threads: one until it is sealed, then any. */
#pragma once

#include "service/base/memory.h"
#include "service/voxel/grid/coords.h"

#include <string.h>

typedef uint16_t BlockId;

typedef enum {
    CHUNK_UNIFORM, /* every cell is `uniform`; there are no cells */
    CHUNK_NARROW,  /* uint8_t cells */
    CHUNK_WIDE,    /* uint16_t cells */
} ChunkLayout;

typedef struct {
    Shared shared;
    ChunkLayout layout;
    BlockId uniform;
    bool sealed;
    _Atomic bool knows_ids;
    _Atomic uint64_t ids[4]; /* what chunk_may_hold() found */
    _Atomic uint64_t bricks; /* what chunk_bricks() found; 0 until then */
    _Alignas(16) uint8_t cells[];
} Chunk;

/* Each of these returns one reference, for chunk_release(). */
Chunk *chunk_create_uniform(BlockId block);
/* Narrow or wide, with cells that are not initialised. */
Chunk *chunk_create(ChunkLayout layout);
/* A writable copy that has cells. */
Chunk *chunk_copy(const Chunk *chunk);
/* Sealed, from 32,768 ids. */
Chunk *chunk_from_ids(const BlockId *ids);

/* Takes a writable chunk and returns it, or a smaller one in its place. */
Chunk *chunk_seal(Chunk *chunk);
/* Makes a writable chunk able to hold `block`, replacing it if need be. */
void chunk_make_room(Chunk **chunk, BlockId block);
/* Sets consecutive cells of a writable chunk, replacing it if `block` does not fit. */
void chunk_fill(Chunk **chunk, int index, int count, BlockId block);

void chunk_read(const Chunk *chunk, int index, int count, BlockId *ids);
/* The same for equal sealed chunks, in every release. */
uint64_t chunk_hash(const Chunk *chunk);
/* Of a sealed chunk: bit 16x + 4y + z is set if the brick of 8³ cells at (x,y,z) holds anything but id 0. */
uint64_t chunk_bricks(const Chunk *chunk);

/* Block ids by their lowest byte. */
typedef struct {
    uint64_t words[4];
} IdSet;

static inline void id_set_add(IdSet *set, BlockId id)
{
    set->words[id >> 6 & 3] |= UINT64_C(1) << (id & 63);
}

/* Of a sealed chunk: false only if it holds none of these. The first call reads every cell. */
bool chunk_may_hold(const Chunk *chunk, const IdSet *set);

static inline BlockId *chunk_wide_cells(const Chunk *chunk)
{
    return (BlockId *)(void *)chunk->cells;
}

/* A narrow chunk's outermost cells on one side, at index 32y + z, 32x + z or 32y + x; a row past them is readable.
 * Sealing copies out those of y and z, to follow the cells: a mesh needs them of each neighbour, and in place they are
 * spread over all of its pages. */
static inline uint8_t *chunk_layer(const Chunk *chunk, Face face)
{
    const int layer = face == FACE_POS_X   ? CHUNK_SIDE - 1
                      : face == FACE_NEG_X ? 0
                                           : CHUNK_SIDE + (int)face - FACE_POS_Y;
    return (uint8_t *)chunk->cells + (ptrdiff_t)layer * CHUNK_AREA;
}

static inline BlockId chunk_get(const Chunk *chunk, int index)
{
    if (chunk->layout == CHUNK_NARROW) return chunk->cells[index];
    return chunk->layout == CHUNK_UNIFORM ? chunk->uniform : chunk_wide_cells(chunk)[index];
}

#define EVERY_BYTE UINT64_C(0x0101010101010101)

/* The next index whose cell differs from the one at `index`, or else `end`. */
static inline int chunk_run_end_before(const Chunk *chunk, int index, int end)
{
    if (chunk->layout == CHUNK_UNIFORM) return end;
    const int shift = chunk->layout == CHUNK_WIDE, per_word = 8 >> shift;
    const BlockId value = chunk_get(chunk, index);
    const uint64_t repeated = value * (shift ? UINT64_C(0x0001000100010001) : EVERY_BYTE);
    for (uint64_t word; index + per_word <= end; index += per_word) {
        memcpy(&word, chunk->cells + (index << shift), sizeof word);
        if (word != repeated) return index + (__builtin_ctzll(word ^ repeated) >> (3 + shift));
    }
    while (index < end && chunk_get(chunk, index) == value) index++;
    return index;
}

static inline int chunk_run_end(const Chunk *chunk, int index)
{
    return chunk_run_end_before(chunk, index, CHUNK_CELLS);
}

/* The first index from this one on whose cell is not 0, or CHUNK_CELLS. */
static inline int chunk_next_used(const Chunk *chunk, int index)
{
    return index == CHUNK_CELLS || chunk_get(chunk, index) ? index : chunk_run_end(chunk, index);
}

/* From 1 to 8 consecutive cells, the first in the lowest byte, of a chunk whose ids all fit a byte. */
static inline uint64_t chunk_byte_cells(const Chunk *chunk, int index, int count)
{
    uint64_t cells = 0;
    if (chunk->layout == CHUNK_UNIFORM) return chunk->uniform * (EVERY_BYTE >> (64 - 8 * count));
    memcpy(&cells, chunk->cells + index, (size_t)count);
    return cells;
}

static inline bool chunk_is_all(const Chunk *chunk, BlockId block)
{
    return chunk->layout == CHUNK_UNIFORM && chunk->uniform == block;
}

static inline const Chunk *chunk_retain(const Chunk *chunk)
{
    shared_retain(chunk);
    return chunk;
}

/* NULL is ignored. */
static inline void chunk_release(const Chunk *chunk)
{
    shared_release(chunk);
}
