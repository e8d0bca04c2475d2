#include "service/voxel/coarse/cover.h"

enum { CANDIDATES_MAX = 12, SHARE_COUNT = COVER_WHOLE + 1, PACKED_MARK = 0x8000 };

/* Votes for blocks. Past the first dozen kinds in one cell, which one wins no longer matters. */
typedef struct {
    uint32_t total;
    int count;
    BlockId blocks[CANDIDATES_MAX];
    uint32_t votes[CANDIDATES_MAX];
} Poll;

static inline void vote(Poll *poll, BlockId block, uint32_t votes)
{
    poll->total += votes;
    int i = 0;
    while (i < poll->count && poll->blocks[i] != block) i++;
    if (i == CANDIDATES_MAX || votes == 0) return;
    if (i == poll->count) {
        poll->blocks[poll->count++] = block;
        poll->votes[i] = 0;
    }
    poll->votes[i] += votes;
}

/* What a cell's voxels, or its children, add up to. */
typedef struct {
    uint32_t built, dug;
    BlockId built_block;
    Poll tops[2]; /* of the seen columns: under the sky, and covered */
} Count;

static Cover cover_of(const Count *count, uint32_t voxels, uint32_t columns)
{
    const bool is_covered = count->tops[0].total * 4 < columns && count->tops[0].total < count->tops[1].total;
    const Poll *poll = &count->tops[is_covered];
    Cover cover = {.built = (uint8_t)((count->built * COVER_WHOLE + voxels / 2) / voxels),
                   .dug = (uint8_t)((count->dug * COVER_WHOLE + voxels / 2) / voxels),
                   .seen = (uint8_t)(poll->total * COVER_WHOLE / columns)};
    int winner = 0;
    for (int i = 1; i < poll->count; i++)
        if (poll->votes[i] > poll->votes[winner]) winner = i;
    if (cover.seen) cover.block = poll->blocks[winner];
    if (cover.block == BLOCK_AIR && cover.built >= COVER_WHOLE / 8) cover.block = count->built_block;
    cover.is_covered = cover.seen && is_covered;
    /* However thin a wide floor is, it stays known as built. */
    if (count->built && !cover.built && cover.seen >= COVER_WHOLE / 4) cover.built = 1;
    return cover;
}

static inline bool has_bulk(const BlockTable *blocks, BlockId id)
{
    if (id >= blocks->count) return true;
    if (blocks->traits[id] != TRAIT_SMALL) return blocks->traits[id];
    const BlockType *type = blocks->types[id];
    return type->collides || type->matter == MATTER_LIQUID || type->is_wet || type->shape == BLOCK_SHAPE_LAYER;
}

/* Up to eight cells along z, and a bit for each that has bulk. */
typedef struct {
    union {
        BlockId ids[8];
        unsigned __int128 all;
    };
    unsigned bulk;
} Row;

/* In place of another, which it is mostly the same as. */
static inline __attribute__((always_inline)) void read_row(Row *row, const Chunk *chunk, int index, int side,
                                                           const BlockTable *blocks)
{
    Row next = {0};
    if (chunk->layout == CHUNK_NARROW)
        for (int z = 0; z < side; z++) next.ids[z] = chunk->cells[index + z];
    else if (chunk->layout == CHUNK_WIDE)
        memcpy(next.ids, chunk_wide_cells(chunk) + index, (size_t)side * sizeof(BlockId));
    else
        for (int z = 0; z < side; z++) next.ids[z] = chunk->uniform;
    if (next.all == row->all) return;
    for (int z = 0; z < side; z++) next.bulk |= (unsigned)has_bulk(blocks, next.ids[z]) << z;
    *row = next;
}

/* The columns at one x, from the top down. */
static inline __attribute__((always_inline)) void count_columns(Count *count, const EditedChunk *chunk, int side,
                                                                int index)
{
    const int over = index + cell_index(0, side, 0);
    const bool is_top = (index >> 5 & 31) + side == CHUNK_SIDE;
    Row now = {0}, then = {0};
    read_row(&then, is_top ? chunk->above : chunk->generated, is_top ? over - CHUNK_AREA : over, side, chunk->blocks);
    const unsigned covered = then.bulk;
    unsigned unmet = (1u << side) - 1, without_top = 0;
    for (int y = side - 1; y >= 0; y--) {
        read_row(&now, chunk->edited, index + cell_index(0, y, 0), side, chunk->blocks);
        read_row(&then, chunk->generated, index + cell_index(0, y, 0), side, chunk->blocks);
        const unsigned built = now.bulk & ~then.bulk, dug = then.bulk & ~now.bulk;
        if (built && !count->built) count->built_block = now.ids[__builtin_ctz(built)];
        if (built) count->built += (uint32_t)__builtin_popcount(built);
        if (dug) count->dug += (uint32_t)__builtin_popcount(dug);
        for (unsigned met = now.all == then.all ? 0 : unmet & (now.bulk | then.bulk); met; met &= met - 1)
            if (now.ids[__builtin_ctz(met)] != then.ids[__builtin_ctz(met)]) without_top |= met & -met;
        unmet &= ~(now.bulk | then.bulk);
        for (unsigned tops = without_top & now.bulk; tops; tops &= tops - 1)
            vote(&count->tops[covered >> __builtin_ctz(tops) & 1], now.ids[__builtin_ctz(tops)], 1);
        without_top &= ~now.bulk;
    }
    for (; without_top; without_top &= without_top - 1)
        vote(&count->tops[covered >> __builtin_ctz(without_top) & 1], BLOCK_AIR, 1);
}

/* The rows in which anything differs, where that is quick to tell. */
static inline __attribute__((always_inline)) bool slice_may_differ(const EditedChunk *chunk, int side, int index)
{
    if (!chunk_fits_bytes(chunk->edited) || !chunk_fits_bytes(chunk->generated)) return true;
    uint64_t differs = 0;
    for (int y = 0; y < side; y++)
        differs |= chunk_byte_cells(chunk->edited, index + cell_index(0, y, 0), side) ^
                   chunk_byte_cells(chunk->generated, index + cell_index(0, y, 0), side);
    return differs != 0;
}

static inline __attribute__((always_inline)) Cover measure(const EditedChunk *chunk, int side, int index)
{
    Count count;
    count.built = count.dug = count.tops[0].total = count.tops[1].total = 0;
    count.tops[0].count = count.tops[1].count = count.built_block = 0;
    for (int x = 0; x < side; x++)
        if (slice_may_differ(chunk, side, index + cell_index(x, 0, 0)))
            count_columns(&count, chunk, side, index + cell_index(x, 0, 0));
    return cover_of(&count, (uint32_t)(side * side * side), (uint32_t)(side * side));
}

Cover cover_measure(const EditedChunk *chunk, int lod, int index)
{
    return lod == 1 ? measure(chunk, 2, index) : lod == 2 ? measure(chunk, 4, index) : measure(chunk, 8, index);
}

/* The lower child is seen where the upper one is dug through, or is generated air. */
static void count_pair(Count *count, Cover upper, Cover lower)
{
    const bool is_opened = upper.seen && upper.block == BLOCK_AIR;
    const uint32_t through = is_opened ? LESSER(upper.seen, lower.seen) : 0;
    vote(&count->tops[upper.is_covered], lower.block, through);
    vote(&count->tops[upper.is_covered], upper.block, upper.seen - through);
    if (!lower.is_covered && !upper.is_covered && lower.seen > upper.seen)
        vote(&count->tops[0], lower.block, lower.seen - upper.seen);
}

Cover cover_merge(const Cover children[8])
{
    Count count = {0};
    for (int i = 0, most_built = 0; i < 8; i++) {
        count.built += children[i].built;
        count.dug += children[i].dug;
        if (i & 2) count_pair(&count, children[i], children[i - 2]);
        if (children[i].built <= most_built || children[i].block == BLOCK_AIR) continue;
        most_built = children[i].built;
        count.built_block = children[i].block;
    }
    return cover_of(&count, 8 * COVER_WHOLE, 4 * COVER_WHOLE);
}

uint16_t cover_pack(Cover cover)
{
    const int shares = (cover.built * SHARE_COUNT + cover.dug) * SHARE_COUNT + cover.seen;
    return shares ? (uint16_t)(PACKED_MARK + 2 * shares + cover.is_covered) : 0;
}

Cover cover_unpack(BlockId block, uint16_t shares)
{
    /* Format 1 has two bytes in 32nds: of any block put there, and of air. They show as they did. */
    const uint8_t put = (shares & 0xff) / 2;
    if (shares < PACKED_MARK)
        return (Cover){block, put, (uint8_t)(shares >> 9), put < 2 ? 0 : (uint8_t)LESSER(2 * put, COVER_WHOLE), false};
    const int rest = (shares - PACKED_MARK) / 2;
    return (Cover){block, (uint8_t)(rest / SHARE_COUNT / SHARE_COUNT), (uint8_t)(rest / SHARE_COUNT % SHARE_COUNT),
                   (uint8_t)(rest % SHARE_COUNT), shares & 1};
}
