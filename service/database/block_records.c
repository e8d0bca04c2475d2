#include "service/database/block_records.h"

#include "service/database/fields.h"
#include "service/database/records.h"

enum { FLAG_PASSABLE = 1, FLAG_CUTOUT = 2, FLAG_WET = 4, FLAGS_END = 8 };

/* The meta keeps its terminator, so that it can be read in place. */
static void put_extension(Buffer *bytes, const BlockType *type)
{
    buffer_put_varint(bytes, type->shape);
    buffer_put_varint(bytes, !type->collides * FLAG_PASSABLE + type->cutout * FLAG_CUTOUT + type->is_wet * FLAG_WET);
    buffer_put_varint(bytes, type->light);
    buffer_put_varint(bytes, type->light_filter);
    buffer_put_varint(bytes, type->outline.count);
    buffer_put(bytes, type->outline.boxes, type->outline.count * sizeof(Cuboid));
    const size_t meta_bytes = type->meta ? strlen(type->meta) + 1 : 0;
    buffer_put_varint(bytes, meta_bytes);
    buffer_put(bytes, type->meta, meta_bytes);
    if (type->data_version) buffer_put_varint(bytes, type->data_version);
}

static void read_extension(Reader *reader, BlockType *type)
{
    type->shape = (BlockShape)read_below(reader, BLOCK_SHAPE_COUNT);
    const uint32_t flags = read_below(reader, FLAGS_END);
    type->collides = !(flags & FLAG_PASSABLE);
    type->cutout = flags & FLAG_CUTOUT;
    type->is_wet = flags & FLAG_WET;
    type->light = (uint8_t)read_below(reader, LIGHT_MAX + 1);
    type->light_filter = (LightFilter)read_below(reader, FILTER_COUNT);
    type->outline.count = read_below(reader, OUTLINE_BOXES_MAX + 1);
    reader_copy(reader, type->outline.boxes, type->outline.count * sizeof(Cuboid));
    for (uint32_t i = 0; i < type->outline.count; i++) reader->failed |= !cuboid_is_valid(type->outline.boxes[i]);
    const uint32_t meta_bytes = read_below(reader, UINT32_MAX);
    if (meta_bytes) type->meta = (const char *)reader_take(reader, meta_bytes);
    if (type->meta && type->meta[meta_bytes - 1]) reader->failed = true;
    if (reader_left(reader)) type->data_version = read_below(reader, UINT32_MAX);
}

static void put_type(Writes *writes, Table table, Key key, const BlockType *type)
{
    Buffer bytes = {0};
    buffer_put_string(&bytes, type->name);
    buffer_put_string(&bytes, type->guid);
    for (Face face = 0; face < FACE_COUNT; face++) buffer_put_string(&bytes, type->textures[face]);
    buffer_put_varint(&bytes, type->matter);
    buffer_put_varint(&bytes, type->color);
    buffer_put(&bytes, type->size, sizeof type->size);
    buffer_put_double(&bytes, type->opacity);
    buffer_put_double(&bytes, type->speed);
    buffer_put_signed(&bytes, type->added_at);
    buffer_put_signed(&bytes, type->changed_at);
    if (block_type_is_extended(type)) {
        writes_need_format(writes, FORMAT_SHAPES);
        put_extension(&bytes, type);
    }
    writes_put(writes, table, &key, buffer_bytes(&bytes));
    buffer_free(&bytes);
}

void records_put_block(Writes *writes, int64_t world_key, BlockId id, const BlockType *type)
{
    put_type(writes, TABLE_BLOCKS, KEY(world_key, id), type);
}

/* `value->data` is NULL if the type has not changed since that fork was made. */
static Status find_former(Txn *txn, int64_t world_key, BlockId id, int64_t fork_key, Bytes *value)
{
    const Key prefix = KEY(world_key, id), from = key_with(&prefix, fork_key);
    Cursor cursor = cursor_open(txn, TABLE_FORMER_BLOCKS, &prefix);
    *value = (Bytes){0};
    return cursor_close(&cursor, cursor_seek(&cursor, &from) ? cursor_value(&cursor, value) : STATUS_OK);
}

Status records_keep_former_block(Txn *txn, Writes *writes, int64_t world_key, BlockId id, const BlockType *type,
                                 int64_t fork_key)
{
    Bytes kept;
    TRY(find_former(txn, world_key, id, fork_key, &kept));
    if (!kept.data) put_type(writes, TABLE_FORMER_BLOCKS, KEY(world_key, id, fork_key), type);
    return STATUS_OK;
}

void records_put_blocks(Writes *writes, const WorldInfo *world, const BlockTable *blocks, uint32_t first_id,
                        uint32_t end_id)
{
    for (uint32_t id = first_id; id < end_id; id++)
        if (id >= world->builtin_count || blocks->types[id]->changed_at >= 0)
            records_put_block(writes, world->key, (BlockId)id, blocks->types[id]);
}

Status records_read_block(Bytes value, BlockType *type)
{
    Reader reader = reader_over(value);
    *type = (BlockType){.collides = true};
    reader_string_into(&reader, type->name, sizeof type->name);
    reader_string_into(&reader, type->guid, sizeof type->guid);
    for (Face face = 0; face < FACE_COUNT; face++)
        reader_string_into(&reader, type->textures[face], sizeof type->textures[face]);
    type->matter = (Matter)read_below(&reader, MATTER_COUNT);
    type->color = read_below(&reader, 1 << 24);
    reader_copy(&reader, type->size, sizeof type->size);
    for (int axis = 0; axis < 3; axis++) reader.failed |= !(type->size[axis] >= 0 && type->size[axis] <= 1);
    type->opacity = reader_double(&reader);
    type->speed = reader_double(&reader);
    type->added_at = reader_signed(&reader);
    type->changed_at = reader_signed(&reader);
    if (reader_left(&reader)) read_extension(&reader, type);
    return finished(&reader, "a block type");
}

static Status take_block(const Cursor *cursor, BlockTable *blocks, int64_t *changed_at)
{
    Bytes value;
    BlockType type;
    TRY(cursor_value(cursor, &value));
    TRY(records_read_block(value, &type));
    const int64_t id = cursor_key_part(cursor);
    TRY(finished(&(Reader){.failed = id < 0 || id > blocks->count}, "a block type"));
    *changed_at = GREATER(*changed_at, type.changed_at);
    if (id == blocks->count) return block_table_add(blocks, &type, NULL);
    block_table_replace(blocks, (BlockId)id, &type);
    return STATUS_OK;
}

Status records_read_blocks(Txn *txn, int64_t world_key, uint32_t first_id, uint32_t end_id, BlockTable *blocks,
                           int64_t *changed_at)
{
    const Key prefix = KEY(world_key), first = key_with(&prefix, first_id);
    Cursor cursor = cursor_open(txn, TABLE_BLOCKS, &prefix);
    Status status = STATUS_OK;
    for (bool more = cursor_seek(&cursor, &first); more && status == STATUS_OK && cursor_key_part(&cursor) < end_id;
         more = cursor_next(&cursor))
        status = take_block(&cursor, blocks, changed_at);
    return cursor_close(&cursor, status);
}

Status records_read_former_blocks(Txn *txn, const WorldInfo *fork, BlockTable *blocks)
{
    const Key prefix = KEY(fork->base_key);
    Cursor cursor = cursor_open(txn, TABLE_FORMER_BLOCKS, &prefix);
    Status status = STATUS_OK;
    int64_t taken_id = -1;
    for (bool more = cursor_first(&cursor); more && status == STATUS_OK; more = cursor_next(&cursor)) {
        Reader rest = cursor_key_rest(&cursor);
        const int64_t id = key_read(&rest), fork_key = key_read(&rest);
        if (id == taken_id || id >= blocks->count || fork_key < fork->key) continue;
        taken_id = id;
        status = take_block(&cursor, blocks, &(int64_t){0});
    }
    return cursor_close(&cursor, status);
}

Status records_find_block(Txn *txn, int64_t world_key, BlockId id, BlockType *type)
{
    for (WorldInfo info;; world_key = info.base_key) {
        const Key world = KEY(world_key), own = key_with(&world, id);
        Bytes value;
        TRY(txn_get(txn, TABLE_BLOCKS, &own, &value));
        if (value.data) return records_read_block(value, type);
        TRY(txn_get(txn, TABLE_WORLDS, &world, &value));
        if (value.data) TRY(records_read_world(value, &info, &(Standing){0}));
        if (!value.data || id >= info.inherited_blocks || info.base_key >= world_key)
            return FAIL(STATUS_NOT_FOUND, "the block type %u is not stored", id);
        TRY(find_former(txn, info.base_key, id, world_key, &value));
        if (value.data) return records_read_block(value, type);
    }
}
