/* Writes Sponge version 2, which every WorldEdit 7 reads. */
#include "service/base/checkpoint.h"
#include "service/voxel/formats/common/gzip.h"
#include "service/voxel/formats/common/type_note.h"
#include "service/voxel/formats/minecraft/block_entity.h"
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/formats/schematics/schem_notes.h"
#include "service/voxel/formats/schematics/schem_palette.h"
#include "service/voxel/formats/schematics/schematics.h"

#include <inttypes.h>
#include <stdio.h>

enum { VERSION = 2, SIDE_MAX = 65535 };

/* Appends a byte array of one varint a voxel, and returns the check of its contents. */
static uint64_t put_voxels(Buffer *out, const char *name, const Volume *volume, const uint16_t *number_of)
{
    Buffer data = {0};
    buffer_reserve(&data, volume_cell_count(volume));
    for (int64_t y = 0; y < volume->size[1]; y++)
        for (int64_t z = 0; z < volume->size[2]; z++)
            for (int64_t x = 0; x < volume->size[0]; x++) {
                uint16_t number = number_of[volume->cells[volume_index(volume, x, y, z)]];
                if (number < 0x80)
                    buffer_put_u8(&data, (uint8_t)number);
                else
                    buffer_put_varint(&data, number);
            }
    nbt_put_byte_array(out, name, buffer_bytes(&data));
    uint64_t check = schem_check(buffer_bytes(&data), -1);
    buffer_free(&data);
    return check;
}

/* Returns the check of its entries. */
static uint64_t put_palette(Buffer *out, const SchemPalette *palette)
{
    uint64_t check = 0;
    nbt_put_integer(out, NBT_INT, "PaletteMax", palette->state_count);
    nbt_put_field(out, NBT_COMPOUND, "Palette");
    for (uint32_t id = 0; id < palette->state_count; id++) {
        const char *state = palette->states[id];
        nbt_put_integer(out, NBT_INT, state, id);
        check += schem_check((Bytes){(const uint8_t *)state, strlen(state)}, id);
    }
    nbt_put_end(out);
    return check;
}

/* By an id with no namespace, or an item with a number for its kind. */
static bool is_before_states(Nbt entity)
{
    Nbt fields[2], damage = {0};
    nbt_pick(entity, (const char *[]){"Id", "Items"}, 2, fields);
    if (nbt_list_count(fields[1]))
        nbt_pick(nbt_next_item(fields[1], &(Reader){0}), (const char *[]){"Damage"}, 1, &damage);
    const Bytes id = nbt_contents(fields[0]);
    return damage.tag == NBT_SHORT || (id.size > 0 && id.data[0] >= 'A' && id.data[0] <= 'Z');
}

static void put_block_entity(Buffer *out, const Datum *datum, DatumToNbt *to_nbt, const char *state)
{
    if (!to_nbt(datum->json, out)) {
        char id[BLOCK_NAME_MAX + 1];
        minecraft_entity_id(state, id);
        nbt_put_field(out, NBT_STRING, "Id");
        nbt_put_string_payload(out, id);
    }
    nbt_put_int_array(out, "Pos", (int32_t[]){(int32_t)datum->pos.x, (int32_t)datum->pos.y, (int32_t)datum->pos.z}, 3);
    nbt_put_end(out);
}

/* `notes` gets the fields that give the same data back. */
static Status put_block_entities(Buffer *out, const Volume *volume, const SchemPalette *palette, const SchemData *data,
                                 Buffer *notes, Buffer *note)
{
    const uint32_t count = (uint32_t)data->list.count;
    nbt_put_list(out, "BlockEntities", NBT_COMPOUND, count);
    if (count == 0) return STATUS_OK;
    const size_t list_start = out->size - 1 - sizeof count;
    nbt_put_list(notes, "Json", NBT_BYTE_ARRAY, count);
    Buffer back = {0};
    uint32_t old = 0;
    Status status = STATUS_OK;
    for (const Datum *datum = data->list.items; datum != data->list.items + count && status == STATUS_OK; datum++) {
        const BlockId id = volume->cells[volume_index(volume, datum->pos.x, datum->pos.y, datum->pos.z)];
        const Bytes json = bytes_of_text(datum->json);
        const size_t start = out->size;
        put_block_entity(out, datum, data->to_nbt, palette->names[palette->type_of[id]]);
        const Nbt entity = {NBT_COMPOUND, {out->data + start, out->size - start}};
        old += is_before_states(entity);
        block_entity_to_json(entity, (Nbt){0}, json.size, &back);
        nbt_put_byte_array_payload(notes, bytes_compare(buffer_bytes(&back), json) ? json : (Bytes){0});
        status = checkpoint();
    }
    buffer_free(&back);
    const Bytes list = {out->data + list_start, out->size - list_start};
    nbt_put_integer(notes, NBT_LONG, "JsonCheck", (int64_t)schem_check(list, -1));
    if (old)
        buffer_printf(note, " %u %s from before Minecraft 1.13, so the game may drop text or items.", old,
                      plural(old, "of the block entities is", "of the block entities are"));
    return status;
}

/* Notes are byte arrays because NBT's strings are not quite UTF-8. */
static void put_type_notes(Buffer *out, const Volume *volume, const SchemPalette *palette, uint64_t check)
{
    nbt_put_list(out, "Types", NBT_BYTE_ARRAY, palette->type_count);
    Buffer note = {0};
    for (uint32_t i = 0; i < palette->type_count; i++) {
        note.size = 0;
        type_note_put(&note, palette->uses[i].type);
        nbt_put_byte_array_payload(out, buffer_bytes(&note));
    }
    buffer_free(&note);
    if (palette->state_count < palette->type_count) put_voxels(out, "Data", volume, palette->type_of);
    nbt_put_integer(out, NBT_LONG, "Check", (int64_t)check);
}

Status export_schem(const Volume *volume, const BlockTable *blocks, const SchemData *data, Export *export)
{
    static const char *const sides[] = {"Width", "Height", "Length"};
    static const char *const paste_offsets[] = {"WEOffsetX", "WEOffsetY", "WEOffsetZ"};
    for (int axis = 0; axis < 3; axis++)
        if (volume->size[axis] > SIDE_MAX)
            return FAIL(STATUS_TOO_LARGE,
                        "the box is %" PRId64 " voxels along %c, and a .schem file holds at most %d; ask for less",
                        volume->size[axis], 'x' + axis, SIDE_MAX);

    Buffer nbt = {0}, json_notes = {0}, note = {0};
    SchemPalette palette = schem_palette_choose(volume, blocks, &note);
    nbt_put_field(&nbt, NBT_COMPOUND, "Schematic");
    nbt_put_integer(&nbt, NBT_INT, "Version", VERSION);
    nbt_put_integer(&nbt, NBT_INT, "DataVersion", palette.data_version);
    for (int axis = 0; axis < 3; axis++) nbt_put_integer(&nbt, NBT_SHORT, sides[axis], volume->size[axis]);
    nbt_put_int_array(&nbt, "Offset", (int32_t[3]){0}, 3);
    uint64_t check = put_palette(&nbt, &palette);
    check += put_voxels(&nbt, "BlockData", volume, palette.state_of);
    Status status = put_block_entities(&nbt, volume, &palette, data, &json_notes, &note);

    nbt_put_field(&nbt, NBT_COMPOUND, "Metadata");
    for (int axis = 0; axis < 3; axis++) nbt_put_integer(&nbt, NBT_INT, paste_offsets[axis], 0);
    nbt_put_field(&nbt, NBT_COMPOUND, SCHEM_NOTES_KEY);
    put_type_notes(&nbt, volume, &palette, check);
    buffer_put(&nbt, json_notes.data, json_notes.size);
    for (int depth = 0; depth < 3; depth++) nbt_put_end(&nbt);

    if (status == STATUS_OK) status = gzip_pack(buffer_bytes(&nbt), &export->file);
    if (note.size) snprintf(export->note, sizeof export->note, "%.*s", (int)note.size - 1, (const char *)note.data + 1);
    buffer_free(&nbt);
    buffer_free(&json_notes);
    buffer_free(&note);
    schem_palette_free(&palette);
    return status;
}
