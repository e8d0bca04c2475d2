#include "service/base/checkpoint.h"
#include "service/base/text.h"
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/formats/pack/pack.h"

#include <inttypes.h>

#define MALFORMED(...) FAIL(STATUS_INVALID, "the pack is cut off or malformed: " __VA_ARGS__)

static Bytes read_sized(Reader *reader)
{
    const uint64_t size = reader_varint(reader);
    const uint8_t *data = reader_take(reader, size);
    return (Bytes){data, data ? size : 0};
}

/* In steps of `step` voxels. False if it is not within the pack's box. */
static bool read_place(Reader *reader, const Sparse *cells, int step, VoxelPos *pos)
{
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t steps = reader_varint(reader);
        pos->axis[axis] = (int64_t)LESSER(steps, PACK_SIDE_MAX) * step;
    }
    return !reader->failed && box_contains(box_of_size(cells->size), *pos);
}

static Status read_states(Reader *reader, Import *import)
{
    const BlockType nothing = block_type_named(MINECRAFT_PREFIX "structure_void");
    import->cells.background = import_add_type(import, &nothing);
    const uint64_t count = reader_varint(reader);
    if (count > PACK_VALUES_MAX - PACK_FIRST_STATE)
        return FAIL(STATUS_TOO_LARGE, "the pack has over %d states; split it", PACK_VALUES_MAX - PACK_FIRST_STATE);
    for (uint64_t i = 0; i < count; i++) {
        TRY(checkpoint());
        char name[BLOCK_NAME_MAX + 1];
        const uint64_t data_version = reader_varint(reader);
        if (!bytes_to_text(read_sized(reader), name, sizeof name) || !*name || !text_is_printable(name))
            return MALFORMED("state %" PRIu64 " has no printable name of at most %d bytes", i, BLOCK_NAME_MAX);
        if (data_version > INT32_MAX) return MALFORMED("the DataVersion of \"%s\" is out of range", name);
        const BlockType type = minecraft_block_type(name, (int64_t)data_version);
        if (!import_add_type(import, &type)) return MALFORMED("\"%s\" is listed as a state, but air is value 0", name);
    }
    return STATUS_OK;
}

static bool is_void_outside(const Sparse *cells, uint32_t number)
{
    const ChunkPos pos = cells->positions.positions[number];
    const VoxelBox box = box_of_size(cells->size);
    if (box_encloses(box, chunk_box(pos))) return true;
    const Chunk *chunk = sparse_chunk(cells, number);
    int cell = 0;
    while (cell < CHUNK_CELLS && (chunk_get(chunk, cell) == PACK_VOID || box_contains(box, cell_voxel(pos, cell))))
        cell++;
    chunk_release(chunk);
    return cell == CHUNK_CELLS;
}

/* A uniform chunk takes a few bytes here and all of its cells once it is written, so each counts in full. */
static Status read_chunks(Reader *reader, ImportLimits limits, Import *import)
{
    const uint64_t count = reader_varint(reader), most = LESSER(limits.chunks, limits.voxels / CHUNK_CELLS);
    if (count > most)
        return FAIL(STATUS_TOO_LARGE, "the pack has %" PRIu64 " chunks, over the limit of %" PRIu64 "; split it", count,
                    most);
    for (uint64_t i = 0; i < count; i++) {
        TRY(checkpoint());
        VoxelPos corner;
        if (!read_place(reader, &import->cells, CHUNK_SIDE, &corner))
            return MALFORMED("chunk %" PRIu64 " does not lie in its box", i);
        if (pos_map_find(&import->cells.positions, voxel_chunk(corner)) >= 0)
            return MALFORMED("chunk %" PRIu64 " lies where an earlier one does", i);
        if (sparse_put_blob(&import->cells, voxel_chunk(corner), read_sized(reader)) != STATUS_OK)
            return MALFORMED("chunk %" PRIu64 " is no chunk blob", i);
        if (!is_void_outside(&import->cells, (uint32_t)i))
            return MALFORMED("chunk %" PRIu64 " has cells past the box that are not void", i);
        const BlockCounts counts = import->cells.blobs[i].counts;
        for (const BlockCount *item = counts.items; item < counts.items + counts.count; item++) {
            if (item->block >= import->palette_count)
                return MALFORMED("chunk %" PRIu64 " has a state that is not listed", i);
            if (item->block >= PACK_FIRST_STATE) import->occupied += item->count;
        }
    }
    return STATUS_OK;
}

static Status add_datum(Canvas *canvas, VoxelPos pos, Bytes text, Buffer *json)
{
    const ImportLimits *limits = &canvas->limits;
    DataList *data = &canvas->import->data;
    json->size = 0;
    if (text.size <= limits->datum_bytes && !(canvas->options.tidy_json && canvas->options.tidy_json(text, json)))
        return MALFORMED("datum %zu is not JSON", data->count);
    if (GREATER(text.size, json->size) > limits->datum_bytes)
        return FAIL(STATUS_TOO_LARGE, "datum %zu of the pack is over the limit of %" PRIu64 " bytes", data->count,
                    limits->datum_bytes);
    data_list_add(data, pos, buffer_bytes(json), 0);
    if (data->bytes <= limits->data_bytes) return checkpoint();
    return FAIL(STATUS_TOO_LARGE, "the pack's data is over the limit of %" PRIu64 " MiB; split it",
                limits->data_bytes >> 20);
}

static Status read_data(Reader *reader, Canvas *canvas, Buffer *json)
{
    const Import *import = canvas->import;
    for (int64_t last = -1; reader_left(reader);) {
        VoxelPos pos;
        if (!read_place(reader, &import->cells, 1, &pos) || sparse_get(&import->cells, pos) < PACK_FIRST_STATE)
            return MALFORMED("datum %zu does not lie on a block", import->data.count);
        const int64_t order = (pos.x * PACK_SIDE_MAX + pos.y) * PACK_SIDE_MAX + pos.z;
        if (order <= last) return MALFORMED("datum %zu is out of order", import->data.count);
        last = order;
        TRY(add_datum(canvas, pos, read_sized(reader), json));
    }
    return STATUS_OK;
}

Status pack_read(Bytes file, Canvas *canvas)
{
    Import *import = canvas->import;
    canvas->options.keeps_box = true;
    import->format = "pack";
    import->replaces_data = true;
    buffer_put(&import->cells.file, file.data, file.size);
    Reader reader = reader_over(buffer_bytes(&import->cells.file));
    reader_take(&reader, strlen(PACK_MAGIC));
    const unsigned version = reader_u16(&reader);
    if (version != PACK_VERSION && !reader.failed)
        return FAIL(STATUS_INVALID, "the pack has version %u, and this daemon reads %d", version, PACK_VERSION);
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t side = reader_varint(&reader);
        if (side == 0 || side > PACK_SIDE_MAX) return MALFORMED("each side must be from 1 to %d", PACK_SIDE_MAX);
        import->cells.size[axis] = (int64_t)side;
    }
    TRY(read_states(&reader, import));
    TRY(read_chunks(&reader, canvas->limits, import));
    if (reader.failed) return MALFORMED("it ends before its chunks");
    Buffer json = {0};
    const Status status = read_data(&reader, canvas, &json);
    buffer_free(&json);
    return status;
}
