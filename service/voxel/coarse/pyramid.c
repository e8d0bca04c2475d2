#include "service/voxel/coarse/pyramid.h"

static Status set_cell(Draft *draft, ChunkPos node, int index, uint16_t value, bool *changed)
{
    const Chunk *current;
    TRY(draft_read(draft, node, &current));
    if (chunk_get(current, index) == value) return STATUS_OK;
    Chunk **cells;
    TRY(draft_write(draft, node, index, index, &cells));
    chunk_fill(cells, index, 1, value);
    *changed = true;
    return STATUS_OK;
}

/* `cell` counts the level's cells from the world's origin. */
static Status set_cover(Pyramid *pyramid, int lod, VoxelPos cell, Cover cover)
{
    const ChunkPos node = voxel_chunk(cell);
    bool changed = false;
    TRY(set_cell(&pyramid->drafts[channel_of_shares(lod)], node, voxel_cell_index(cell), cover_pack(cover), &changed));
    if (changed || cover_pack(cover))
        TRY(set_cell(&pyramid->drafts[channel_of_blocks(lod)], node, voxel_cell_index(cell), cover.block, &changed));
    if (!changed) return STATUS_OK;

    uint32_t count = pyramid->changed[lod].nodes.count, number = pos_map_add(&pyramid->changed[lod].nodes, node);
    if (number == count) *ARRAY_PUSH(pyramid->changed[lod].cells, count) = box_nowhere;
    VoxelBox *cells = &pyramid->changed[lod].cells[number];
    *cells = box_union(*cells, (VoxelBox){cell, cell});
    return STATUS_OK;
}

Status pyramid_add_chunk(Pyramid *pyramid, VoxelBox changed, const EditedChunk *chunk)
{
    const int lod = COVER_STORED_FROM_LOD, side = 1 << lod;
    const EditedChunk prepared =
        box_volume(changed) > CHUNK_CELLS / 2 && chunk->blocks->count <= UINT8_MAX + 1 ? cover_prepare(*chunk) : *chunk;
    for (int64_t x = changed.min.x >> lod; x <= changed.max.x >> lod; x++)
        for (int64_t y = changed.min.y >> lod; y <= changed.max.y >> lod; y++)
            for (int64_t z = changed.min.z >> lod; z <= changed.max.z >> lod; z++) {
                int index = voxel_cell_index((VoxelPos){{x * side, y * side, z * side}});
                TRY(set_cover(pyramid, lod, (VoxelPos){{x, y, z}}, cover_measure(&prepared, lod, index)));
            }
    return STATUS_OK;
}

static Status raise_node(Pyramid *pyramid, int lod, VoxelBox cells)
{
    const Chunk *blocks, *shares;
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
                TRY(set_cover(pyramid, lod + 1, (VoxelPos){{x, y, z}}, cover_merge(children)));
            }
    return STATUS_OK;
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
