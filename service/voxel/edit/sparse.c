#include "service/voxel/edit/sparse.h"

void sparse_free(Sparse *sparse)
{
    for (uint32_t i = 0; i < sparse->positions.count; i++) chunk_release(sparse->chunks[i]);
    for (uint32_t i = 0; sparse->blobs && i < sparse->positions.count; i++) counted_blob_free(&sparse->blobs[i]);
    free((void *)sparse->chunks);
    free(sparse->blobs);
    buffer_free(&sparse->file);
    pos_map_free(&sparse->positions);
    *sparse = (Sparse){0};
}

static Chunk **slot_of(Sparse *sparse, ChunkPos pos)
{
    uint32_t count = sparse->positions.count;
    const uint32_t number = pos_map_add(&sparse->positions, pos);
    if (number == count) *ARRAY_PUSH(sparse->chunks, count) = chunk_create_uniform(sparse->background);
    return &sparse->chunks[number];
}

Chunk **sparse_write(Sparse *sparse, ChunkPos pos)
{
    Chunk **slot = slot_of(sparse, pos);
    if ((*slot)->sealed) sparse_put(sparse, pos, chunk_copy(*slot));
    return slot;
}

void sparse_put(Sparse *sparse, ChunkPos pos, Chunk *chunk)
{
    Chunk **slot = slot_of(sparse, pos);
    chunk_release(*slot);
    *slot = chunk;
}

Status sparse_put_blob(Sparse *sparse, ChunkPos pos, Bytes blob)
{
    CountedBlob counted;
    TRY(counted_blob_make(blob, &counted));
    uint32_t chunk_count = pos_map_add(&sparse->positions, pos), blob_count = chunk_count;
    *ARRAY_PUSH(sparse->chunks, chunk_count) = NULL;
    *ARRAY_PUSH(sparse->blobs, blob_count) = counted;
    return STATUS_OK;
}

const Chunk *sparse_chunk(const Sparse *sparse, uint32_t number)
{
    Chunk *chunk = sparse->chunks[number];
    if (chunk) return chunk_retain(chunk);
    if (chunk_decode(sparse->blobs[number].rest, &chunk) != STATUS_OK) abort();
    return chunk;
}

BlockId sparse_get(const Sparse *sparse, VoxelPos pos)
{
    const int number = pos_map_find(&sparse->positions, voxel_chunk(pos));
    if (number < 0) return sparse->background;
    if (!sparse->chunks[number]) sparse->chunks[number] = (Chunk *)sparse_chunk(sparse, (uint32_t)number);
    return chunk_get(sparse->chunks[number], voxel_cell_index(pos));
}

Sparse sparse_from_volume(const Volume *volume)
{
    Sparse sparse = {.size = {volume->size[0], volume->size[1], volume->size[2]}};
    const VoxelBox box = box_of_size(sparse.size);
    const ChunkBox chunks = box_nodes(box, 0);
    FOR_EACH_CHUNK (pos, chunks) {
        const VoxelBox part = box_intersection(box, chunk_box(pos));
        Chunk *chunk = chunk_create(CHUNK_WIDE);
        chunk_fill(&chunk, 0, CHUNK_CELLS, 0);
        for (int64_t x = part.min.x; x <= part.max.x; x++)
            for (int64_t y = part.min.y; y <= part.max.y; y++)
                memcpy(chunk_wide_cells(chunk) + voxel_cell_index((VoxelPos){{x, y, 0}}),
                       volume->cells + volume_index(volume, x, y, part.min.z),
                       (size_t)box_side(part, 2) * sizeof(BlockId));
        chunk = chunk_seal(chunk);
        if (chunk_is_all(chunk, 0))
            chunk_release(chunk);
        else
            sparse_put(&sparse, pos, chunk);
    }
    return sparse;
}

VoxelBox sparse_part(const Sparse *sparse, uint32_t number)
{
    return box_intersection(box_of_size(sparse->size), chunk_box(sparse->positions.positions[number]));
}

void sparse_note_values(const Sparse *sparse, Tally *tally)
{
    tally_add(tally, sparse->background, 1);
    bool is_used[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < sparse->positions.count; i++) {
        const Chunk *chunk = sparse->chunks[i];
        if (sparse->blobs)
            tally_add_counts(tally, sparse->blobs[i].counts);
        else if (chunk->layout != CHUNK_NARROW)
            tally_add_cells(tally, chunk, 0, CHUNK_CELLS);
        else
#pragma GCC unroll 8
            for (int cell = 0; cell < CHUNK_CELLS; cell++) is_used[chunk->cells[cell]] = true;
    }
    for (int value = 0; value <= UINT8_MAX; value++) tally_add(tally, (BlockId)value, is_used[value]);
}

size_t sparse_bytes(const Sparse *sparse)
{
    size_t bytes = sparse->file.size;
    for (uint32_t i = 0; i < sparse->positions.count; i++)
        bytes += sparse->chunks[i] ? sparse->chunks[i]->shared.bytes : 0;
    return bytes;
}
