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

EditedChunk cover_prepare(EditedChunk chunk)
{
    IdSet slight = {0};
    for (uint32_t id = 1; id < chunk.blocks->count; id++)
        if (!has_bulk(chunk.blocks, (BlockId)id)) id_set_add(&slight, (BlockId)id);
    chunk.is_plain = chunk.edited->sealed && !chunk_may_hold(chunk.edited, &slight);
    return chunk;
}

enum { COLUMNS_MAX = 1 << 2 * COVER_STORED_FROM_LOD, HEIGHT_MAX = 1 << COVER_STORED_FROM_LOD };

/* Layers of one cell, from the bottom, with air for whatever has no bulk. */
static inline __attribute__((always_inline)) void read_layers(BlockId *restrict ids, const Chunk *chunk, int index,
                                                              int side, int height, const BlockTable *blocks,
                                                              bool is_plain)
{
    const int count = height * side * side;
    if (chunk->layout == CHUNK_UNIFORM) {
        const BlockId id = has_bulk(blocks, chunk->uniform) ? chunk->uniform : BLOCK_AIR;
        for (int i = 0; i < count; i++) ids[i] = id;
        return;
    }
    uint8_t bytes[HEIGHT_MAX * COLUMNS_MAX];
    const bool is_wide = chunk->layout == CHUNK_WIDE;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < side; x++) {
            const int from = index + cell_index(x, y, 0), to = (y * side + x) * side;
            if (is_wide)
                memcpy(ids + to, chunk_wide_cells(chunk) + from, (size_t)side * sizeof *ids);
            else
                memcpy(bytes + to, chunk->cells + from, (size_t)side);
        }
    for (int i = 0; i < count && !is_wide; i++) ids[i] = bytes[i];
    if (is_plain) return;
    BlockId greatest = 0, first = ids[0], unlike = 0;
    for (int i = 0; i < count; i++) {
        greatest = GREATER(greatest, ids[i]);
        unlike |= ids[i] ^ first;
    }
    if (greatest < BLOCK_BUILTIN_COUNT || (!unlike && has_bulk(blocks, first))) return;
    unsigned has_slight = greatest >= blocks->count;
    for (int i = 0; i < count && greatest < blocks->count; i++)
        has_slight |= (ids[i] != BLOCK_AIR) & !(blocks->traits[ids[i]] & ~TRAIT_SMALL);
    for (int i = 0; i < count && has_slight; i++)
        if (!has_bulk(blocks, ids[i])) ids[i] = BLOCK_AIR;
}

static inline __attribute__((always_inline)) Cover measure(const EditedChunk *chunk, int side, int index)
{
    const int columns = side * side, over = index + cell_index(0, side, 0);
    BlockId now[HEIGHT_MAX * COLUMNS_MAX], then[HEIGHT_MAX * COLUMNS_MAX], above[COLUMNS_MAX];
    read_layers(now, chunk->edited, index, side, side, chunk->blocks, chunk->is_plain);
    read_layers(then, chunk->generated, index, side, side, chunk->blocks, false);
    if (memcmp(now, then, (size_t)(side * columns) * sizeof *now) == 0) return (Cover){0};
    const bool is_top = (index >> 5 & 31) + side == CHUNK_SIDE;
    read_layers(above, is_top ? chunk->above : chunk->generated, is_top ? over - CHUNK_AREA : over, side, 1,
                chunk->blocks, false);

    BlockId tops[COLUMNS_MAX] = {0}, differences[COLUMNS_MAX] = {0}, built = 0, dug = 0, any_built = 0;
    for (int y = 0; y < side; y++)
        for (int i = 0; i < columns; i++) {
            const BlockId block = now[y * columns + i], former = then[y * columns + i];
            const BlockId is_air = block ? 0 : UINT16_MAX, was_air = former ? 0 : UINT16_MAX, put = block & was_air;
            built += put != 0;
            dug += (former & is_air) != 0;
            any_built = GREATER(any_built, put);
            tops[i] = block | (tops[i] & is_air);
            differences[i] = (block ^ former) | (differences[i] & is_air & was_air);
        }
    /* Near by, the generator's sample can be air in solid rock. No level above is merged from these. */
    bool is_all_new = side < HEIGHT_MAX;
    for (int i = 0; i < side * columns && is_all_new; i++) is_all_new = now[i] && now[i] != then[i];
    Count count = {is_all_new ? (uint32_t)(side * columns) : built, dug, .built_block = any_built};
    uint64_t seen = 0;
    for (int i = 0; i < columns; i++) seen |= (uint64_t)(differences[i] != 0) << i;
    for (; seen; seen &= seen - 1)
        vote(&count.tops[above[__builtin_ctzll(seen)] != BLOCK_AIR], tops[__builtin_ctzll(seen)], 1);
    return cover_of(&count, (uint32_t)(side * columns), (uint32_t)columns);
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
