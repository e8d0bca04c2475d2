#include "service/voxel/codec/chunk_blob.h"
#include "service/voxel/formats/pack/pack.h"

/* What stands before each blob in PackWriter.chunks, until the pack's corner is known. */
typedef struct {
    ChunkPos pos;
    uint32_t size;
} ChunkHead;

static void put_sized(Buffer *file, Bytes bytes)
{
    buffer_put_varint(file, bytes.size);
    buffer_put(file, bytes.data, bytes.size);
}

BlockId pack_add_state(PackWriter *pack, const char *name, int64_t data_version)
{
    buffer_put_varint(&pack->states, data_version > 0 && data_version <= INT32_MAX ? (uint64_t)data_version : 0);
    put_sized(&pack->states, bytes_of_text(name));
    return (BlockId)(PACK_FIRST_STATE + pack->state_count++);
}

void pack_add_chunk(PackWriter *pack, ChunkPos pos, const Chunk *chunk)
{
    pack->box = pack->chunk_count++ ? box_union(pack->box, chunk_box(pos)) : chunk_box(pos);
    ChunkHead head = {pos, 0};
    const size_t start = pack->chunks.size;
    buffer_put(&pack->chunks, &head, sizeof head);
    chunk_encode_quickly(chunk, &pack->chunks);
    head.size = (uint32_t)(pack->chunks.size - start - sizeof head);
    memcpy(pack->chunks.data + start, &head, sizeof head);
}

void pack_add_data(PackWriter *pack, VoxelPos pos, Bytes json)
{
    data_list_add(&pack->data, pos, json, (int64_t)pack->data.count);
}

/* By position, and the later first. */
static int compare_data(const void *a, const void *b)
{
    const Datum *first = a, *second = b;
    for (int axis = 0; axis < 3; axis++)
        if (first->pos.axis[axis] != second->pos.axis[axis])
            return first->pos.axis[axis] < second->pos.axis[axis] ? -1 : 1;
    return first->revision > second->revision ? -1 : 1;
}

static void put_data(Buffer *file, DataList *data, VoxelPos corner)
{
    if (data->count) qsort(data->items, data->count, sizeof *data->items, compare_data);
    for (size_t i = 0; i < data->count; i++) {
        const Datum *datum = &data->items[i];
        if (i && memcmp(&datum->pos, &datum[-1].pos, sizeof datum->pos) == 0) continue;
        for (int axis = 0; axis < 3; axis++)
            buffer_put_varint(file, (uint64_t)(datum->pos.axis[axis] - corner.axis[axis]));
        put_sized(file, bytes_of_text(datum->json));
    }
}

VoxelPos pack_write(PackWriter *pack, VoxelPos last, Buffer *file)
{
    const VoxelBox box = box_intersection(pack->box, (VoxelBox){pack->box.min, last});
    const ChunkPos first = voxel_chunk(box.min);
    buffer_put_text(file, PACK_MAGIC);
    buffer_put_u16(file, PACK_VERSION);
    for (int axis = 0; axis < 3; axis++) buffer_put_varint(file, (uint64_t)box_side(box, axis));
    buffer_put_varint(file, pack->state_count);
    buffer_put(file, pack->states.data, pack->states.size);

    buffer_put_varint(file, pack->chunk_count);
    for (Reader chunks = reader_over(buffer_bytes(&pack->chunks)); reader_left(&chunks);) {
        ChunkHead head;
        reader_copy(&chunks, &head, sizeof head);
        for (int axis = 0; axis < 3; axis++)
            buffer_put_varint(file, (uint64_t)(head.pos.axis[axis] - first.axis[axis]));
        put_sized(file, (Bytes){reader_take(&chunks, head.size), head.size});
    }
    put_data(file, &pack->data, box.min);
    return box.min;
}

void pack_writer_clear(PackWriter *pack)
{
    pack->state_count = pack->chunk_count = 0;
    pack->states.size = pack->chunks.size = 0;
    data_list_free(&pack->data);
}

void pack_writer_free(PackWriter *pack)
{
    buffer_free(&pack->states);
    buffer_free(&pack->chunks);
    data_list_free(&pack->data);
}
