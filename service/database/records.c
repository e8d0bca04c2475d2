#include "service/database/records.h"

#include "service/database/fields.h"
#include "service/voxel/blocks/block_type.h"

static void put_position(Buffer *bytes, VoxelPos pos)
{
    for (int axis = 0; axis < 3; axis++) buffer_put_signed(bytes, pos.axis[axis]);
}

static VoxelPos read_position(Reader *reader)
{
    VoxelPos pos;
    for (int axis = 0; axis < 3; axis++) pos.axis[axis] = reader_signed(reader);
    return pos;
}

/* Added to the kind of a spec that ends with a palette and veins. They are part of a land's id, so they cannot wait for
 * the end of the world's record. */
enum { KIND_WITH_OWN_BLOCKS = 64 };

static void put_own_blocks(Buffer *bytes, const GeneratorSpec *spec)
{
    for (int i = 0; i < BLOCK_BUILTIN_COUNT; i++) buffer_put_varint(bytes, spec->palette[i]);
    buffer_put_varint(bytes, spec->vein_count);
    for (const GeneratorVein *vein = spec->veins; vein != spec->veins + spec->vein_count; vein++) {
        buffer_put_varint(bytes, vein->block);
        buffer_put_varint(bytes, vein->in);
        buffer_put_signed(bytes, vein->above);
        buffer_put_signed(bytes, vein->below);
        buffer_put_double(bytes, vein->amount);
    }
}

static void read_own_blocks(Reader *reader, GeneratorSpec *spec)
{
    for (int i = 0; i < BLOCK_BUILTIN_COUNT; i++) spec->palette[i] = (BlockId)read_below(reader, BLOCK_TYPES_MAX);
    spec->vein_count = read_below(reader, GENERATOR_VEINS_MAX + 1);
    for (GeneratorVein *vein = spec->veins; vein != spec->veins + spec->vein_count; vein++) {
        vein->block = (BlockId)read_below(reader, BLOCK_TYPES_MAX);
        vein->in = (BlockId)read_below(reader, BLOCK_TYPES_MAX);
        vein->above = reader_signed(reader);
        vein->below = reader_signed(reader);
        vein->amount = reader_double(reader);
    }
}

void records_put_spec(Buffer *bytes, const GeneratorSpec *spec)
{
    buffer_put_varint(bytes, spec->kind + (spec_has_own_blocks(spec) ? KIND_WITH_OWN_BLOCKS : 0));
    buffer_put_varint(bytes, spec->version);
    buffer_put_signed(bytes, spec->seed);
    put_position(bytes, spec->bounds.min);
    put_position(bytes, spec->bounds.max);
    int param_count;
    generator_params(spec->kind, &param_count);
    buffer_put_varint(bytes, (uint64_t)param_count);
    for (int i = 0; i < param_count; i++) buffer_put_double(bytes, spec->params[i]);
    buffer_put_varint(bytes, spec->layer_count);
    for (uint32_t i = 0; i < spec->layer_count; i++) {
        buffer_put_varint(bytes, spec->layers[i].block);
        buffer_put_signed(bytes, spec->layers[i].below);
    }
    if (spec->kind == GENERATOR_HEIGHTMAP) buffer_put(bytes, &spec->heightmap, sizeof spec->heightmap);
    if (spec_has_own_blocks(spec)) put_own_blocks(bytes, spec);
}

static void read_spec(Reader *reader, GeneratorSpec *spec)
{
    const uint32_t tag = read_below(reader, 2 * KIND_WITH_OWN_BLOCKS), kind = tag % KIND_WITH_OWN_BLOCKS;
    reader->failed |= kind >= GENERATOR_COUNT;
    generator_spec_init(spec, reader->failed ? GENERATOR_EMPTY : (GeneratorKind)kind, 0);
    spec->version = read_below(reader, UINT32_MAX);
    spec->seed = reader_signed(reader);
    spec->bounds.min = read_position(reader);
    spec->bounds.max = read_position(reader);
    uint32_t param_count = read_below(reader, GENERATOR_PARAMS_MAX + 1);
    for (uint32_t i = 0; i < param_count; i++) spec->params[i] = reader_double(reader);
    spec->layer_count = read_below(reader, GENERATOR_LAYERS_MAX + 1);
    for (uint32_t i = 0; i < spec->layer_count; i++) {
        spec->layers[i].block = (BlockId)read_below(reader, BLOCK_TYPES_MAX);
        spec->layers[i].below = reader_signed(reader);
    }
    if (spec->kind == GENERATOR_HEIGHTMAP) reader_copy(reader, &spec->heightmap, sizeof spec->heightmap);
    if (tag >= KIND_WITH_OWN_BLOCKS) read_own_blocks(reader, spec);
}

void records_put_world(Writes *writes, const WorldInfo *info, Standing standing)
{
    Buffer bytes = {0};
    buffer_put_string(&bytes, info->id);
    buffer_put_string(&bytes, info->name);
    buffer_put_signed(&bytes, info->created_ms);
    const GeneratorSpec *spec = &info->settings.generator;
    records_put_spec(&bytes, spec);
    if (spec->kind == GENERATOR_HEIGHTMAP || spec_has_own_blocks(spec)) writes_need_format(writes, FORMAT_OWN_LAND);
    buffer_put_u8(&bytes, info->settings.bounded);
    buffer_put_double(&bytes, info->settings.voxel_size);
    buffer_put(&bytes, info->settings.position.axis, sizeof info->settings.position.axis);
    put_position(&bytes, info->spawn);
    buffer_put_varint(&bytes, info->builtin_count);
    buffer_put_varint(&bytes, (uint64_t)info->fork_depth);
    buffer_put_string(&bytes, info->parent_id);
    buffer_put_string(&bytes, info->parent_name);
    buffer_put_signed(&bytes, info->parent_revision);
    buffer_put_signed(&bytes, info->base_key);
    buffer_put_signed(&bytes, standing.retention.max_revisions);
    buffer_put_signed(&bytes, standing.retention.max_age_ms);
    buffer_put_signed(&bytes, standing.oldest);
    buffer_put_u8(&bytes, standing.deleted);
    buffer_put_u8(&bytes, standing.needs_sweep);
    if (info->inherited_blocks || standing.spawn.is_chosen) {
        buffer_put_varint(&bytes, info->inherited_blocks);
        buffer_put_u8(&bytes, standing.spawn.is_chosen);
        put_position(&bytes, standing.spawn.pos);
        writes_need_format(writes, FORMAT_INHERITED_BLOCKS);
    }
    const Key key = KEY(info->key);
    writes_put(writes, TABLE_WORLDS, &key, buffer_bytes(&bytes));
    buffer_free(&bytes);
}

Status records_read_world(Bytes value, WorldInfo *info, Standing *standing)
{
    *info = (WorldInfo){0};
    Reader reader = reader_over(value);
    reader_string_into(&reader, info->id, sizeof info->id);
    reader_string_into(&reader, info->name, sizeof info->name);
    info->created_ms = reader_signed(&reader);
    read_spec(&reader, &info->settings.generator);
    info->settings.bounded = reader_u8(&reader);
    info->settings.voxel_size = reader_double(&reader);
    reader_copy(&reader, info->settings.position.axis, sizeof info->settings.position.axis);
    info->spawn = read_position(&reader);
    info->builtin_count = read_below(&reader, BLOCK_BUILTIN_COUNT + 1);
    info->fork_depth = (int)read_below(&reader, LIMIT_FORK_DEPTH + 1);
    reader_string_into(&reader, info->parent_id, sizeof info->parent_id);
    reader_string_into(&reader, info->parent_name, sizeof info->parent_name);
    info->parent_revision = reader_signed(&reader);
    info->base_key = reader_signed(&reader);
    standing->retention.max_revisions = reader_signed(&reader);
    standing->retention.max_age_ms = reader_signed(&reader);
    standing->oldest = reader_signed(&reader);
    standing->deleted = reader_u8(&reader);
    standing->needs_sweep = reader_u8(&reader);
    if (reader_left(&reader)) info->inherited_blocks = read_below(&reader, BLOCK_TYPES_MAX + 1);
    standing->spawn = (Spawn){0};
    if (reader_left(&reader)) {
        standing->spawn.is_chosen = reader_u8(&reader);
        standing->spawn.pos = read_position(&reader);
    }
    return finished(&reader, "a world");
}

void records_put_head(Writes *writes, int64_t world_key, Head head)
{
    Buffer bytes = {0};
    buffer_put_signed(&bytes, head.revision);
    buffer_put_signed(&bytes, head.time_ms);
    buffer_put_varint(&bytes, head.edited_chunks);
    const Key key = KEY(world_key);
    writes_put(writes, TABLE_HEADS, &key, buffer_bytes(&bytes));
    buffer_free(&bytes);
}

Status records_read_head(Txn *txn, int64_t world_key, Head *head)
{
    const Key key = KEY(world_key);
    Bytes value;
    TRY(txn_get(txn, TABLE_HEADS, &key, &value));
    Reader reader = reader_over(value);
    head->revision = reader_signed(&reader);
    head->time_ms = reader_signed(&reader);
    head->edited_chunks = reader_varint(&reader);
    return finished(&reader, "a world's newest revision");
}

Status records_covers_are_current(Txn *txn, bool *are_current)
{
    const Key key = KEY(META_COVERS);
    int64_t format = FORMAT_FIRST;
    const Status status = txn_get_number(txn, TABLE_META, &key, &format);
    *are_current = format == FORMAT_FAR_VIEW;
    return status;
}

void records_put_covers_current(Writes *writes)
{
    const Key key = KEY(META_COVERS);
    writes_put_number(writes, TABLE_META, &key, FORMAT_FAR_VIEW);
}
