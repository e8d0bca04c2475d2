/* Sponge schematics, versions 1 to 3. The block data is one varint a voxel, x fastest, then z, then y. It is decoded
 * twice: to find the occupied box and the states in use, and then to fill the volume. */
#include "service/base/text.h"
#include "service/voxel/formats/common/type_note.h"
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/formats/minecraft/nbt.h"
#include "service/voxel/formats/minecraft/schem.h"
#include "service/voxel/formats/minecraft/schem_notes.h"

#include <inttypes.h>

typedef enum {
    FIELD_WIDTH,
    FIELD_HEIGHT,
    FIELD_LENGTH,
    FIELD_SCHEMATIC,
    FIELD_VERSION,
    FIELD_METADATA,
    FIELD_BLOCKS,
    FIELD_PALETTE,
    FIELD_BLOCK_DATA,
    FIELD_DATA,
    FIELD_BLOCK_ENTITIES,
    FIELD_TILE_ENTITIES,
    FIELD_ENTITIES,
    FIELD_BIOMES,
    FIELD_BIOME_DATA,
    FIELD_REGIONS,
    FIELD_STRUCTURE_BLOCKS,
    FIELD_COUNT
} Field;

static const char *const field_names[FIELD_COUNT] = {
    "Width", "Height",        "Length",       "Schematic", "Version", "Metadata",  "Blocks",  "Palette", "BlockData",
    "Data",  "BlockEntities", "TileEntities", "Entities",  "Biomes",  "BiomeData", "Regions", "blocks",
};

typedef struct {
    int64_t id;
    Bytes text; /* a block state, or a type note */
    bool met;
    BlockId index; /* in the import's palette, once met */
} Entry;

typedef struct {
    int64_t size[3];
    Entry *entries; /* in order of id */
    uint32_t entry_count;
    bool noted; /* the entries are type notes */
    Bytes data;
} Schematic;

static Status check_kind(const Nbt *fields)
{
    int64_t version;
    if (fields[FIELD_REGIONS].tag == NBT_COMPOUND)
        return FAIL(STATUS_INVALID, "this is a Litematica .litematic file; export it as a Sponge .schem");
    if (fields[FIELD_BLOCKS].tag == NBT_BYTE_ARRAY)
        return FAIL(STATUS_INVALID, "this is a legacy MCEdit .schematic file, with numeric block ids; load it in "
                                    "WorldEdit 7 and save it as a Sponge .schem");
    if (fields[FIELD_STRUCTURE_BLOCKS].tag == NBT_LIST)
        return FAIL(STATUS_INVALID, "this is a Minecraft structure .nbt file; convert it to a Sponge .schem");
    if (!nbt_integer(fields[FIELD_VERSION], &version))
        return FAIL(STATUS_INVALID, "the file is NBT, but no Sponge .schem: it has no Version");
    if (version < 1 || version > 3)
        return FAIL(STATUS_INVALID, "the .schem file has version %" PRId64 "; save it as version 2 or 3", version);
    return STATUS_OK;
}

static Status read_size(const Nbt *fields, int64_t size[3])
{
    for (int axis = 0; axis < 3; axis++) {
        Nbt side = fields[FIELD_WIDTH + axis];
        if (!nbt_integer(side, &size[axis]) || (side.tag != NBT_SHORT && size[axis] < 0))
            return FAIL(STATUS_INVALID, "the .schem file has no valid %s", field_names[FIELD_WIDTH + axis]);
        if (side.tag == NBT_SHORT) size[axis] &= 0xffff;
    }
    return STATUS_OK;
}

static int compare_entries(const void *a, const void *b)
{
    int64_t first = ((const Entry *)a)->id, second = ((const Entry *)b)->id;
    return (first > second) - (first < second);
}

static Status read_palette(Nbt palette, Schematic *schematic)
{
    if (palette.tag != NBT_COMPOUND) return FAIL(STATUS_INVALID, "the .schem file has no Palette of block states");
    Entry entry = {0};
    Nbt id;
    for (Reader fields = reader_over(palette.payload); nbt_next_field(&fields, &entry.text, &id);) {
        if (!nbt_integer(id, &entry.id))
            return FAIL(STATUS_INVALID, "the .schem file is damaged: an id in its Palette is no integer");
        if (schematic->entry_count == BLOCK_TYPES_MAX)
            return FAIL(STATUS_TOO_LARGE, "the .schem file's Palette has over %d states; split it", BLOCK_TYPES_MAX);
        *ARRAY_PUSH(schematic->entries, schematic->entry_count) = entry;
    }
    if (schematic->entries) qsort(schematic->entries, schematic->entry_count, sizeof entry, compare_entries);
    for (uint32_t i = 1; i < schematic->entry_count; i++)
        if (schematic->entries[i].id == schematic->entries[i - 1].id)
            return FAIL(STATUS_INVALID, "the .schem file is damaged: two states in its Palette have the id %" PRId64,
                        schematic->entries[i].id);
    return STATUS_OK;
}

/* If the file is one of our exports, unchanged, puts its own types in the place of the states. */
static void adopt_notes(Nbt metadata, Schematic *schematic)
{
    enum { TYPES, DATA, CHECK, KEYS };
    Nbt notes, fields[KEYS];
    nbt_pick(metadata, (const char *[]){SCHEM_NOTES_KEY}, 1, &notes);
    nbt_pick(notes, (const char *[]){"Types", "Data", "Check"}, KEYS, fields);
    uint32_t count = nbt_list_count(fields[TYPES]);
    int64_t expected;
    if (!nbt_integer(fields[CHECK], &expected) || count > BLOCK_TYPES_MAX) return;

    uint64_t check = schem_check(schematic->data, -1);
    for (uint32_t i = 0; i < schematic->entry_count; i++)
        check += schem_check(schematic->entries[i].text, schematic->entries[i].id);
    if (check != (uint64_t)expected) return;

    Reader items = {0};
    for (schematic->entry_count = 0; schematic->entry_count < count;) {
        Entry entry = {.id = schematic->entry_count, .text = nbt_contents(nbt_next_item(fields[TYPES], &items))};
        *ARRAY_PUSH(schematic->entries, schematic->entry_count) = entry;
    }
    if (fields[DATA].tag == NBT_BYTE_ARRAY) schematic->data = nbt_contents(fields[DATA]);
    schematic->noted = true;
}

static Status entry_type(const Schematic *schematic, const Entry *entry, BlockType *type)
{
    if (schematic->noted) {
        if (type_note_read(entry->text, type)) return STATUS_OK;
        return FAIL(STATUS_INVALID, "the .schem file is damaged: a block type in its Metadata is unreadable");
    }
    char state[BLOCK_NAME_MAX + 1] = "minecraft:"; /* implied where a state has no namespace */
    const uint8_t *bracket = memchr(entry->text.data, '[', entry->text.size);
    bool has_namespace =
        memchr(entry->text.data, ':', bracket ? (size_t)(bracket - entry->text.data) : entry->text.size);
    size_t prefix = has_namespace ? 0 : strlen(state);
    if (prefix + entry->text.size > BLOCK_NAME_MAX)
        return FAIL(STATUS_TOO_LARGE, "the block state \"%.60s...\" is over the limit of %d bytes for a block's name",
                    (const char *)entry->text.data, BLOCK_NAME_MAX);
    if (!bytes_to_text(entry->text, state + prefix, sizeof state - prefix) || !text_is_printable(state))
        return FAIL(STATUS_INVALID, "the .schem file is damaged: the name of state %" PRId64 " is not printable text",
                    entry->id);
    *type = minecraft_block_type(state, 0);
    return STATUS_OK;
}

/* NULL if there is none. Ids nearly always count up from 0. */
static inline Entry *find_entry(const Schematic *schematic, uint64_t id)
{
    if (id < schematic->entry_count && schematic->entries[id].id == (int64_t)id) return &schematic->entries[id];
    if (schematic->entry_count == 0) return NULL;
    Entry key = {.id = (int64_t)id};
    return bsearch(&key, schematic->entries, schematic->entry_count, sizeof key, compare_entries);
}

static Status meet(const Schematic *schematic, Entry *entry, Import *import)
{
    BlockType type;
    TRY(entry_type(schematic, entry, &type));
    if (import->palette_count == BLOCK_TYPES_MAX)
        return FAIL(STATUS_TOO_LARGE, "the .schem file uses over %d block states; split it", BLOCK_TYPES_MAX - 1);
    entry->index = import_add_type(import, &type);
    entry->met = true;
    return STATUS_OK;
}

static Status survey_row(const Schematic *schematic, Reader *data, VoxelPos row, Import *import, VoxelBox *occupied)
{
    VoxelBox part = {row, row};
    part.max.x = -1;
    for (int64_t x = 0; x < schematic->size[0]; x++) {
        uint64_t id = reader_varint(data);
        if (data->failed)
            return FAIL(STATUS_INVALID, "the .schem file's block data is cut off: it has fewer voxels than its size");
        Entry *entry = find_entry(schematic, id);
        if (!entry)
            return FAIL(STATUS_INVALID, "the .schem file's block data uses id %" PRIu64 ", which its Palette lacks",
                        id);
        if (!entry->met) TRY(meet(schematic, entry, import));
        if (entry->index == 0) continue;
        if (part.max.x < 0) part.min.x = x;
        part.max.x = x;
        import->occupied++;
    }
    if (part.max.x >= 0) *occupied = box_union(*occupied, part);
    return STATUS_OK;
}

static void fill(const Schematic *schematic, VoxelBox box, Volume *volume)
{
    Reader data = reader_over(schematic->data);
    for (int64_t y = 0; y <= box.max.y; y++)
        for (int64_t z = 0; z < schematic->size[2]; z++)
            for (int64_t x = 0; x < schematic->size[0]; x++) {
                BlockId index = find_entry(schematic, reader_varint(&data))->index;
                if (index) volume->cells[volume_index(volume, x - box.min.x, y - box.min.y, z - box.min.z)] = index;
            }
}

static Status read_blocks(const Schematic *schematic, ImportLimits limits, Import *import)
{
    Reader data = reader_over(schematic->data);
    VoxelBox occupied = box_nowhere;
    for (int64_t y = 0; y < schematic->size[1]; y++)
        for (int64_t z = 0; z < schematic->size[2]; z++)
            TRY(survey_row(schematic, &data, (VoxelPos){{0, y, z}}, import, &occupied));
    if (reader_left(&data) > 0)
        return FAIL(STATUS_INVALID, "the .schem file is damaged: its block data has more voxels than its size");

    int64_t size[3] = {0};
    for (int axis = 0; axis < 3 && import->occupied > 0; axis++) size[axis] = box_side(occupied, axis);
    TRY(import_make_volume(import, size, limits));
    if (import->occupied > 0) fill(schematic, occupied, &import->volume);
    return STATUS_OK;
}

static void report_left_out(const Nbt *fields, const Nbt *blocks, Import *import)
{
    uint32_t block_entities =
        nbt_list_count(blocks[FIELD_BLOCK_ENTITIES]) + nbt_list_count(blocks[FIELD_TILE_ENTITIES]);
    uint32_t entities = nbt_list_count(fields[FIELD_ENTITIES]);
    if (block_entities > 0)
        import_leave_out(import,
                         "%u %s left out, such as what chests hold and signs say; the blocks themselves are in.",
                         block_entities, plural(block_entities, "block entity was", "block entities were"));
    if (entities > 0)
        import_leave_out(import, "%u %s left out, such as animals and paintings.", entities,
                         plural(entities, "entity was", "entities were"));
    if (fields[FIELD_BIOMES].tag != NBT_END || fields[FIELD_BIOME_DATA].tag != NBT_END)
        import_leave_out(import, "Biomes were left out.");
}

Status schem_read(Bytes file, ImportLimits limits, Import *import)
{
    import->format = "schem";
    Nbt root, fields[FIELD_COUNT], container[FIELD_COUNT];
    Schematic schematic = {0};
    TRY(nbt_open(file, &root));
    nbt_pick(root, field_names, FIELD_COUNT, fields);
    if (fields[FIELD_SCHEMATIC].tag == NBT_COMPOUND)
        nbt_pick(fields[FIELD_SCHEMATIC], field_names, FIELD_COUNT, fields);
    TRY(check_kind(fields));
    TRY(read_size(fields, schematic.size));
    TRY(import_check_size(schematic.size, limits));

    /* Version 3 moved the blocks into a compound of their own, which it may leave out. */
    int64_t version = 0;
    nbt_integer(fields[FIELD_VERSION], &version);
    nbt_pick(fields[FIELD_BLOCKS], field_names, FIELD_COUNT, container);
    bool contained = fields[FIELD_BLOCKS].tag == NBT_COMPOUND;
    const Nbt *blocks = contained ? container : fields;
    Nbt data = blocks[contained ? FIELD_DATA : FIELD_BLOCK_DATA];
    report_left_out(fields, blocks, import);
    bool flat = schematic.size[0] == 0 || schematic.size[1] == 0 || schematic.size[2] == 0;
    if (flat || (version == 3 && !contained && data.tag == NBT_END))
        return import_make_volume(import, (int64_t[3]){0}, limits);
    if (data.tag != NBT_BYTE_ARRAY) return FAIL(STATUS_INVALID, "the .schem file has no block data");

    schematic.data = nbt_contents(data);
    Status status = read_palette(blocks[FIELD_PALETTE], &schematic);
    if (status == STATUS_OK) {
        adopt_notes(fields[FIELD_METADATA], &schematic);
        status = read_blocks(&schematic, limits, import);
    }
    free(schematic.entries);
    return status;
}
