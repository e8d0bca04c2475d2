#include "service/voxel/coarse/pyramid.h"

#include "service/voxel/coarse/measure.h"

/* Some cells of one node of a draft, which is opened for writing when the first of them changes. */
typedef struct {
    Draft *draft;
    VoxelBox box;
    const Chunk *now;
    Chunk **cells;
} Patch;

static Status set_cell(Patch *patch, int index, uint16_t value, bool *changed)
{
    const ChunkPos node = voxel_chunk(patch->box.min);
    if (!patch->now) TRY(draft_read(patch->draft, node, &patch->now));
    if (chunk_get(patch->now, index) == value) return STATUS_OK;
    if (!patch->cells) TRY(draft_write(patch->draft, node, index, voxel_cell_index(patch->box.max), &patch->cells));
    chunk_fill(patch->cells, index, 1, value);
    patch->now = *patch->cells;
    *changed = true;
    return STATUS_OK;
}

/* The box lies in one node, and counts the level's cells from the world's origin. */
static Status set_covers(Pyramid *pyramid, int lod, VoxelBox box, const Cover *cover)
{
    Patch shares = {&pyramid->drafts[channel_of_shares(lod)], .box = box},
          blocks = {&pyramid->drafts[channel_of_blocks(lod)], .box = box};
    bool any_changed = false;
    for (int64_t x = box.min.x; x <= box.max.x; x++)
        for (int64_t y = box.min.y; y <= box.max.y; y++)
            for (int64_t z = box.min.z; z <= box.max.z; z++, cover++) {
                const int index = voxel_cell_index((VoxelPos){{x, y, z}});
                const uint16_t packed = cover_pack(*cover);
                bool changed = false;
                TRY(set_cell(&shares, index, packed, &changed));
                if (changed || packed) TRY(set_cell(&blocks, index, cover->block, &changed));
                any_changed |= changed;
            }
    if (!any_changed) return STATUS_OK;

    uint32_t count = pyramid->changed[lod].nodes.count;
    const uint32_t number = pos_map_add(&pyramid->changed[lod].nodes, voxel_chunk(box.min));
    if (number == count) *ARRAY_PUSH(pyramid->changed[lod].cells, count) = box_nowhere;
    pyramid->changed[lod].cells[number] = box_union(pyramid->changed[lod].cells[number], box);
    return STATUS_OK;
}

Status pyramid_add_chunk(Pyramid *pyramid, VoxelBox changed, const EditedChunk *chunk)
{
    const int lod = COVER_STORED_FROM_LOD;
    Cover covers[CHUNK_CELLS >> 3 * COVER_STORED_FROM_LOD];
    cover_measure(chunk, lod, voxel_cell_index(changed.min), voxel_cell_index(changed.max), covers);
    return set_covers(pyramid, lod, box_in_cells(changed, lod), covers);
}

static Status raise_node(Pyramid *pyramid, int lod, VoxelBox cells)
{
    const Chunk *blocks, *shares;
    Cover covers[CHUNK_CELLS / 8], *cover = covers;
    TRY(draft_read(&pyramid->drafts[channel_of_blocks(lod)], voxel_chunk(cells.min), &blocks));
    TRY(draft_read(&pyramid->drafts[channel_of_shares(lod)], voxel_chunk(cells.min), &shares));
    for (int64_t x = cells.min.x >> 1; x <= cells.max.x >> 1; x++)
        for (int64_t y = cells.min.y >> 1; y <= cells.max.y >> 1; y++)
            for (int64_t z = cells.min.z >> 1; z <= cells.max.z >> 1; z++) {
                const int first = voxel_cell_index((VoxelPos){{x * 2, y * 2, z * 2}});
                Cover children[8];
                for (int child = 0; child < 8; child++) {
                    int index = first + cell_index(child >> 2, child >> 1 & 1, child & 1);
                    children[child] = cover_unpack(chunk_get(blocks, index), chunk_get(shares, index));
                }
                *cover++ = cover_merge(children);
            }
    return set_covers(pyramid, lod + 1, box_in_cells(cells, 1), covers);
}

Status pyramid_raise(Pyramid *pyramid)
{
    for (int lod = COVER_STORED_FROM_LOD; lod < LOD_MAX; lod++)
        for (uint32_t i = 0; i < pyramid->changed[lod].nodes.count; i++)
            TRY(raise_node(pyramid, lod, pyramid->changed[lod].cells[i]));
    return STATUS_OK;
}

void pyramid_free(Pyramid *pyramid)
{
    for (int lod = 0; lod < LOD_COUNT; lod++) {
        pos_map_free(&pyramid->changed[lod].nodes);
        free(pyramid->changed[lod].cells);
    }
}
