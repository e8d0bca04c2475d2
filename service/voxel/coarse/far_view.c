#include "service/voxel/coarse/far_view.h"

#include "service/voxel/coarse/measure.h"

enum { ROWS = CHUNK_SIDE + 2, EIGHTH = COVER_WHOLE / 8, QUARTER = COVER_WHOLE / 4, HALF = COVER_WHOLE / 2 };

struct FarView {
    NodePos node;
    uint64_t used_rows[CHUNK_SIDE][CHUNK_SIDE]; /* by x and z: bit y + 1 is set where there is a cover */
    uint64_t all_used_rows;
    Cover covers[CHUNK_SIDE][CHUNK_SIDE][ROWS]; /* set only there */
};

FarView *far_view_create(NodePos node)
{
    FarView *view = memory_alloc(sizeof *view);
    memset(view, 0, offsetof(FarView, covers));
    view->node = node;
    return view;
}

static void put(FarView *view, int x, int y, int z, Cover cover)
{
    if (!(cover.built | cover.dug | cover.seen)) return;
    view->covers[x][z][y + 1] = cover;
    view->used_rows[x][z] |= UINT64_C(1) << (y + 1);
    view->all_used_rows |= UINT64_C(1) << (y + 1);
}

void far_view_measure(FarView *view, ChunkPos pos, const EditedChunk *chunk)
{
    const int lod = view->node.lod, cells = CHUNK_SIDE >> lod;
    int corner[3];
    for (int axis = 0; axis < 3; axis++)
        corner[axis] = (int)(pos.axis[axis] - ((int64_t)view->node.pos.axis[axis] * (1 << lod))) * cells;
    const int lowest = GREATER(0, -1 - corner[1]), highest = LESSER(cells - 1, CHUNK_SIDE - corner[1]);
    const bool narrow = chunk->edited->layout == CHUNK_NARROW && chunk->generated->layout == CHUNK_NARROW;
    for (int x = 0; x < cells && lowest <= highest; x++) {
        const int slab = cell_index(x, 0, 0) << lod;
        if (narrow &&
            memcmp(chunk->edited->cells + slab, chunk->generated->cells + slab, (size_t)CHUNK_AREA << lod) == 0)
            continue;
        Cover covers[CHUNK_AREA / 4];
        const Cover *cover = covers;
        cover_measure(chunk, lod, slab + cell_index(0, lowest << lod, 0),
                      slab + cell_index(0, highest << lod, CHUNK_SIDE - 1), covers);
        for (int y = lowest; y <= highest; y++)
            for (int z = 0; z < cells; z++) put(view, corner[0] + x, corner[1] + y, corner[2] + z, *cover++);
    }
}

void far_view_take(FarView *view, int step, const Chunk *blocks, const Chunk *shares)
{
    for (int cell = 0; (cell = chunk_next_used(shares, cell)) < CHUNK_CELLS; cell++) {
        const int y = (cell >> 5 & 31) + step * CHUNK_SIDE;
        if (y >= -1 && y <= CHUNK_SIDE)
            put(view, cell >> 10, y, cell & 31, cover_unpack(chunk_get(blocks, cell), chunk_get(shares, cell)));
    }
}

bool far_view_needs(const FarView *view, int step)
{
    return step == 0 || (view->all_used_rows >> (step < 0 ? 0 : ROWS - 2) & 3);
}

typedef struct {
    Cover cover;
    BlockId generated;
} Cell;

/* An eighth is the largest share that a cube of a cell's size is sure to take in some cell, wherever it lies. There it
 * is at least half as high as the cell, which a thin layer is not. */
static bool is_deep(int share, Cover cover)
{
    return share >= EIGHTH && 2 * share + 1 >= cover.seen;
}

static bool is_dug_away(Cell cell)
{
    return is_deep(cell.cover.dug, cell.cover) && !is_deep(cell.cover.built, cell.cover);
}

static bool is_firm(Cell cell)
{
    return (is_deep(cell.cover.built, cell.cover) && cell.cover.block) || (cell.generated && !is_dug_away(cell));
}

static bool shows_top(Cover cover)
{
    return cover.seen >= QUARTER && cover.block != BLOCK_AIR;
}

/* The generator's sample may be the only air in its cell. That leaves no hole when it is built over. */
static bool is_filled_in(Cell cell, Cell above)
{
    const bool is_under_work = is_deep(above.cover.built, above.cover) || (above.cover.seen && is_firm(above));
    return !cell.cover.dug && shows_top(cell.cover) && (is_under_work || (cell.cover.built && cell.cover.is_covered));
}

static BlockId show_cell(Cell below, Cell cell, Cell above, const BlockTable *blocks)
{
    const Cover own = cell.cover;
    if (!is_firm(cell) && is_filled_in(cell, above)) return own.block;
    /* A thin layer sinks into the cell below, if there is one to take it. */
    if (!is_firm(cell))
        return own.built && (own.built >= EIGHTH || own.seen >= HALF) && !is_dug_away(cell) && !is_firm(below)
                   ? own.block
                   : BLOCK_AIR;
    if (own.dug >= EIGHTH && own.dug > own.built && !is_deep(own.built, own) && own.block == BLOCK_AIR &&
        is_dug_away(below))
        return BLOCK_AIR;
    if (!is_firm(above) && shows_top(above.cover) && (!above.cover.is_covered || is_dug_away(above)) &&
        (above.cover.seen >= HALF || own.seen < QUARTER))
        return above.cover.block;
    if (!cell.generated) return own.block;

    /* The generator has rounded away what lay on its top cell, and shows that in it. */
    const bool is_generated_top = !is_dug_away(above) && !above.cover.built &&
                                  (!above.generated || (blocks->types[above.generated]->matter == MATTER_LIQUID &&
                                                        blocks->types[cell.generated]->matter != MATTER_LIQUID));
    return shows_top(own) && !(own.is_covered && is_generated_top) ? own.block : cell.generated;
}

static Cell cell_at(const FarView *view, const Chunk *const generated[3], int x, int y, int z)
{
    const Chunk *node = generated[(y + CHUNK_SIDE) / CHUNK_SIDE];
    return (Cell){view->used_rows[x][z] >> (y + 1) & 1 ? view->covers[x][z][y + 1] : (Cover){0},
                  node ? chunk_get(node, cell_index(x, y & 31, z)) : BLOCK_AIR};
}

Chunk *far_view_show(const FarView *view, const Chunk *const generated[3], const BlockTable *blocks)
{
    Chunk *node = chunk_copy(generated[1]);
    for (int x = 0; x < CHUNK_SIDE; x++)
        for (int z = 0; z < CHUNK_SIDE; z++) /* The cells that have a cover, or lie under one. */
            for (uint32_t rows = (uint32_t)(view->used_rows[x][z] >> 1 | view->used_rows[x][z] >> 2); rows;
                 rows &= rows - 1) {
                const int y = __builtin_ctz(rows);
                chunk_fill(&node, cell_index(x, y, z), 1,
                           show_cell(cell_at(view, generated, x, y - 1, z), cell_at(view, generated, x, y, z),
                                     cell_at(view, generated, x, y + 1, z), blocks));
            }
    return chunk_seal(node);
}
