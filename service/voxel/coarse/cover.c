#include "service/voxel/coarse/cover.h"

#include "service/voxel/blocks/block_type.h"

#include <string.h>

enum { WHOLE = 32, SHOWS_FROM = WHOLE / 8, CANDIDATES_MAX = 12 };

/* Votes for blocks. Past the first dozen kinds in one cell, which one wins no longer matters. */
typedef struct {
    uint32_t built, dug;
    int count;
    BlockId blocks[CANDIDATES_MAX];
    uint32_t votes[CANDIDATES_MAX];
} Poll;

static inline void vote(Poll *poll, BlockId block, uint32_t votes)
{
    if (block == BLOCK_AIR) {
        poll->dug += votes;
        return;
    }
    poll->built += votes;
    int i = 0;
    while (i < poll->count && poll->blocks[i] != block) i++;
    if (i == CANDIDATES_MAX) return;
    if (i == poll->count) {
        poll->blocks[poll->count++] = block;
        poll->votes[i] = 0;
    }
    poll->votes[i] += votes;
}

static inline Cover poll_result(const Poll *poll, uint32_t electorate)
{
    uint32_t built = (poll->built * WHOLE + electorate / 2) / electorate;
    uint32_t dug = (poll->dug * WHOLE + electorate / 2) / electorate;
    int winner = 0;
    for (int i = 1; i < poll->count; i++)
        if (poll->votes[i] > poll->votes[winner]) winner = i;
    return (Cover){built ? poll->blocks[winner] : BLOCK_AIR, (uint16_t)(built | dug << 8)};
}

/* Folds each byte that is not 0 into its lowest bit. */
static inline uint64_t nonzero_bytes(uint64_t bytes)
{
    bytes |= bytes >> 4;
    bytes |= bytes >> 2;
    return (bytes | bytes >> 1) & EVERY_BYTE;
}

/* Mostly, all that changed in a cell holds one block, and is counted a row at a time. False if it does not. */
static inline __attribute__((always_inline)) bool poll_one_block(Poll *poll, const Chunk *edited,
                                                                 const Chunk *generated, int side, int index)
{
    uint64_t counts = 0, all_bits = 0, common_bits = UINT64_MAX;
    for (int x = 0; x < side; x++)
        for (int y = 0; y < side; y++) {
            const uint64_t now = chunk_byte_cells(edited, index + cell_index(x, y, 0), side);
            const uint64_t changed =
                nonzero_bytes(now ^ chunk_byte_cells(generated, index + cell_index(x, y, 0), side));
            counts += changed;
            all_bits |= now & changed * 0xff;
            common_bits &= now | ~(changed * 0xff);
        }
    uint32_t votes = 0;
    uint8_t any = 0, every = UINT8_MAX;
    for (int z = 0; z < side; z++) {
        votes += (uint8_t)(counts >> 8 * z);
        any |= (uint8_t)(all_bits >> 8 * z);
        every &= (uint8_t)(common_bits >> 8 * z);
    }
    if (votes && any == every) vote(poll, any, votes);
    return votes == 0 || any == every;
}

static inline __attribute__((always_inline)) Cover measure(const Chunk *edited, const Chunk *generated, int side,
                                                           int index)
{
    const bool bytes = edited->layout != CHUNK_WIDE && generated->layout != CHUNK_WIDE &&
                       (edited->uniform | generated->uniform) <= UINT8_MAX;
    Poll poll = {0};
    if (bytes && poll_one_block(&poll, edited, generated, side, index))
        return poll_result(&poll, (uint32_t)(side * side * side));
    /* From the top, so that a tie goes to the block that is seen from above. */
    for (int y = side - 1; y >= 0; y--)
        for (int x = 0; x < side; x++)
            for (int at = index + cell_index(x, y, 0), end = at + side; at < end; at++)
                if (chunk_get(edited, at) != chunk_get(generated, at)) vote(&poll, chunk_get(edited, at), 1);
    return poll_result(&poll, (uint32_t)(side * side * side));
}

Cover cover_measure(const Chunk *edited, const Chunk *generated, int lod, int index)
{
    if (lod == 1) return measure(edited, generated, 2, index);
    return lod == 2 ? measure(edited, generated, 4, index) : measure(edited, generated, 8, index);
}

Cover cover_merge(const Cover children[8])
{
    static const int from_the_top[8] = {2, 3, 6, 7, 0, 1, 4, 5};
    Poll poll = {0};
    for (int i = 0; i < 8; i++) {
        Cover child = children[from_the_top[i]];
        vote(&poll, child.block, child.shares & 0xff);
        vote(&poll, BLOCK_AIR, child.shares >> 8);
    }
    return poll_result(&poll, 8 * WHOLE);
}

static inline void show(Chunk **node, int index, Cover cover)
{
    if ((cover.shares & 0xff) >= SHOWS_FROM)
        chunk_fill(node, index, 1, cover.block);
    else if (cover.shares >> 8 >= SHOWS_FROM)
        chunk_fill(node, index, 1, BLOCK_AIR);
}

void cover_show_chunk(Chunk **node, int lod, ChunkPos pos, const Chunk *edited, const Chunk *generated)
{
    const int cells = CHUNK_SIDE >> lod, mask = (1 << lod) - 1;
    const int corner = cell_index(pos.x & mask, pos.y & mask, pos.z & mask) * cells;
    const bool narrow = edited->layout == CHUNK_NARROW && generated->layout == CHUNK_NARROW;
    for (int x = 0; x < cells; x++) {
        const int slab = cell_index(x, 0, 0) << lod;
        if (narrow && memcmp(edited->cells + slab, generated->cells + slab, (size_t)CHUNK_AREA << lod) == 0) continue;
        for (int y = 0; y < cells; y++)
            for (int z = 0; z < cells; z++)
                show(node, corner + cell_index(x, y, z),
                     cover_measure(edited, generated, lod, cell_index(x, y, z) << lod));
    }
}

void cover_show_stored(Chunk **node, const Chunk *blocks, const Chunk *shares)
{
    for (int index = 0; index < CHUNK_CELLS; index++) {
        uint16_t share = chunk_get(shares, index);
        if (share) show(node, index, (Cover){chunk_get(blocks, index), share});
    }
}
