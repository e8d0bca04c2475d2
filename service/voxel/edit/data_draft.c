#include "service/voxel/edit/data_draft.h"

#include "service/base/checkpoint.h"

void data_draft_free(DataDraft *draft)
{
    draft_free(&draft->marks);
    data_set_free(&draft->written);
}

Status data_draft_read(DataDraft *draft, VoxelPos pos, Bytes *json, int64_t *revision)
{
    const Datum *written = data_set_find(&draft->written, pos);
    *json = bytes_of_text(written ? written->json : NULL);
    *revision = 0;
    if (!written && draft->may_have_any) TRY(draft->load(draft->context, pos, json, revision));
    if (!json->size) *revision = 0;
    return STATUS_OK;
}

Status data_draft_write(DataDraft *draft, VoxelPos pos, Bytes json)
{
    if (!json.size && !draft->may_have_any) return STATUS_OK;
    draft->may_have_any = true;
    draft->written_bytes += sizeof(Datum) + json.size;
    /* Copied first, as a stored value does not outlast the checkpoint in loading a chunk. */
    data_set_put(&draft->written, pos, json, 0);
    json = bytes_of_text(data_set_find(&draft->written, pos)->json);

    const Chunk *marks;
    Bytes before = {0};
    TRY(draft_read_before(&draft->marks, voxel_chunk(pos), &marks));
    const BlockId mark = chunk_get(marks, voxel_cell_index(pos));
    if (mark) TRY(draft->load(draft->context, pos, &before, &(int64_t){0}));
    const bool is_same = bytes_compare(json, before) == 0;
    return draft_write_voxel(&draft->marks, pos, is_same ? mark : json.size ? 1 + (mark == 1) : 0);
}

Status data_draft_find(DataDraft *draft, VoxelBox box, VoxelPos **voxels, size_t *count)
{
    const ChunkBox chunks = box_nodes(draft->may_have_any ? box : box_nowhere, 0);
    FOR_EACH_CHUNK (pos, chunks) {
        const VoxelBox part = box_intersection(box, chunk_box(pos));
        const Chunk *marks;
        TRY(checkpoint());
        TRY(draft_read(&draft->marks, pos, &marks));
        for (int64_t x = part.min.x; x <= part.max.x && !chunk_is_all(marks, 0); x++)
            for (int64_t y = part.min.y; y <= part.max.y; y++)
                for (VoxelPos voxel = {{x, y, part.min.z}}; voxel.z <= part.max.z; voxel.z++)
                    if (chunk_get(marks, voxel_cell_index(voxel))) *ARRAY_PUSH(*voxels, *count) = voxel;
    }
    return STATUS_OK;
}
