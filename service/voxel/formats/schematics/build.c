#include "service/voxel/formats/schematics/build.h"

#include "service/base/checkpoint.h"
#include "service/base/hash.h"
#include "service/voxel/formats/minecraft/block_entity.h"
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/formats/minecraft/palette.h"

#include <inttypes.h>

Build build_begin(Canvas *canvas, const char *format, Nbt data_version)
{
    Build build = {.canvas = canvas};
    canvas->import->format = format;
    canvas->import->replaces_data = true;
    nbt_integer(data_version, &build.data_version);
    return build;
}

static void count_left_out(Import *import, uint64_t count, const char *one, const char *many, const char *reason)
{
    if (count)
        import_leave_out(import, "%" PRIu64 " %s %s left out%s.", count, plural(count, one, many),
                         plural(count, "was", "were"), reason);
}

Status build_end(Build *build, Status status)
{
    Import *import = build->canvas->import;
    count_left_out(import, build->homeless, "block entity", "block entities", " for want of a block in that place");
    count_left_out(import, build->oversized, "block entity", "block entities", " as too large for a voxel's data");
    count_left_out(import, build->excess, "block entity", "block entities", ", past the limit on an import's data");
    count_left_out(import, build->entities, "entity", "entities", ", such as animals and paintings");
    count_left_out(import, build->ticks, "scheduled update", "scheduled updates", "");
    if (build->data_version > 0 && build->data_version < DATA_VERSION_OF_STATES)
        import_leave_out(import, "The file is from before Minecraft 1.13, and its blocks keep their old names.");
    pos_map_free(&build->names);
    free(build->indices);
    buffer_free(&build->json);
    return status;
}

Status build_add_type(Build *build, const BlockType *type, BlockId *index)
{
    Import *import = build->canvas->import;
    if (import->palette_count == BLOCK_TYPES_MAX)
        return FAIL(STATUS_TOO_LARGE, "the file has over %d block states; split it", BLOCK_TYPES_MAX - 1);
    *index = import_add_type(import, type);
    return checkpoint();
}

static Status add_state(Build *build, const char *state, BlockId *index)
{
    const Hash128 hash = hash_bytes_wide(state, strlen(state), 0);
    uint32_t count = build->names.count;
    const uint32_t number =
        pos_map_add(&build->names, (ChunkPos){{(int32_t)hash.low, (int32_t)(hash.low >> 32), (int32_t)hash.high}});
    if (number == count) {
        const BlockType type = minecraft_block_type(state, build->data_version);
        TRY(build_add_type(build, &type, ARRAY_PUSH(build->indices, count)));
    }
    *index = build->indices[number];
    return STATUS_OK;
}

static Status blame_file(Status status)
{
    return status == STATUS_INVALID ? FAIL(status, "the file is damaged: %s", status_detail()) : status;
}

Status build_add_state(Build *build, Bytes name, BlockId *index)
{
    char state[BLOCK_NAME_MAX + 1];
    TRY(blame_file(palette_name_state(name, state)));
    return add_state(build, state, index);
}

Status build_add_palette(Build *build, Nbt list, BlockId **indices, uint32_t *count)
{
    *indices = NULL;
    *count = 0;
    if (nbt_list_count(list) > BLOCK_TYPES_MAX)
        return FAIL(STATUS_TOO_LARGE, "the file's palette has over %d states; split it", BLOCK_TYPES_MAX);
    for (Reader items = {0}; *count < nbt_list_count(list);) {
        char state[BLOCK_NAME_MAX + 1];
        TRY(blame_file(palette_entry_state(nbt_next_item(list, &items), state)));
        TRY(add_state(build, state, ARRAY_PUSH(*indices, *count)));
    }
    return STATUS_OK;
}

void build_put_json(Build *build, VoxelPos pos, Bytes json)
{
    const ImportLimits *limits = &build->canvas->limits;
    DataList *data = &build->canvas->import->data;
    if (!canvas_has_block(build->canvas, pos))
        build->homeless++;
    else if (json.size > limits->datum_bytes)
        build->oversized++;
    else if (build->excess || data->bytes + sizeof(Datum) + json.size >= limits->data_bytes)
        build->excess++;
    else
        data_list_add(data, pos, json, 0);
}

Status build_put_entity(Build *build, VoxelPos pos, Nbt entity, Nbt id)
{
    build->json.size = 0;
    if (canvas_has_block(build->canvas, pos) && !build->excess)
        block_entity_to_json(entity, id, build->canvas->limits.datum_bytes, &build->json);
    build_put_json(build, pos, buffer_bytes(&build->json));
    return checkpoint();
}

bool build_read_pos(Nbt value, VoxelPos *pos)
{
    Nbt parts[3];
    Reader items = {0};
    nbt_pick(value, (const char *[]){"x", "y", "z"}, 3, parts);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (nbt_array_count(value) == 3) parts[axis] = nbt_array_item(value, axis);
        if (nbt_list_count(value) == 3) parts[axis] = nbt_next_item(value, &items);
        if (parts[axis].tag > NBT_INT || !nbt_integer(parts[axis], &pos->axis[axis])) {
            *pos = (VoxelPos){{VOXEL_MIN, VOXEL_MIN, VOXEL_MIN}};
            return false;
        }
    }
    return true;
}

Status build_read_size(const Build *build, const Nbt sides[3], int64_t size[3])
{
    static const char *const names[] = {"Width", "Height", "Length"};
    for (int axis = 0; axis < 3; axis++) {
        if (!nbt_integer(sides[axis], &size[axis]) || (sides[axis].tag != NBT_SHORT && size[axis] < 0))
            return FAIL(STATUS_INVALID, "the .%s file has no valid %s", build->canvas->import->format, names[axis]);
        if (sides[axis].tag == NBT_SHORT) size[axis] &= 0xffff;
    }
    return import_check_size(size, build->canvas->limits);
}
