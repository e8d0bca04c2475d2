/* Sponge schematics, versions 1 to 3. The block data is one varint a voxel, x fastest, then z, then y. */
#include "service/base/checkpoint.h"
#include "service/voxel/formats/common/type_note.h"
#include "service/voxel/formats/schematics/build.h"
#include "service/voxel/formats/schematics/schem_notes.h"

#include <inttypes.h>

typedef enum {
    FIELD_WIDTH,
    FIELD_HEIGHT,
    FIELD_LENGTH,
    FIELD_DATA_VERSION,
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
    FIELD_COUNT
} Field;

static const char *const field_names[FIELD_COUNT] = {
    "Width",     "Height", "Length",        "DataVersion",  "Version",  "Metadata", "Blocks",    "Palette",
    "BlockData", "Data",   "BlockEntities", "TileEntities", "Entities", "Biomes",   "BiomeData",
};

/* The first version gives no data version, and was written by Minecraft 1.13.2. */
enum { FIRST_DATA_VERSION = 1631, CELLS_PER_CHECKPOINT = 1 << 16 };

typedef struct {
    int64_t id;
    Bytes text; /* a block state, or a type note */
    bool met;
    BlockId index; /* in the import's palette, once met */
} Entry;

typedef struct {
    Build build;
    int64_t version, size[3];
    Entry *entries; /* in order of id */
    uint32_t entry_count;
    bool noted; /* the entries are type notes */
    Bytes data;
} Schematic;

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
static void adopt_notes(Nbt notes, Schematic *schematic)
{
    enum { TYPES, DATA, CHECK, KEYS };
    Nbt fields[KEYS];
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

/* NULL if there is none. Ids nearly always count up from 0. */
static inline Entry *find_entry(const Schematic *schematic, uint64_t id)
{
    if (id < schematic->entry_count && schematic->entries[id].id == (int64_t)id) return &schematic->entries[id];
    if (schematic->entry_count == 0) return NULL;
    Entry key = {.id = (int64_t)id};
    return bsearch(&key, schematic->entries, schematic->entry_count, sizeof key, compare_entries);
}

static Status meet(Schematic *schematic, Entry *entry)
{
    entry->met = true;
    if (!schematic->noted) return build_add_state(&schematic->build, entry->text, &entry->index);
    BlockType type;
    if (type_note_read(entry->text, &type)) return build_add_type(&schematic->build, &type, &entry->index);
    return FAIL(STATUS_INVALID, "the .schem file is damaged: a block type in its Metadata is unreadable");
}

static Status read_voxel(Schematic *schematic, Reader *data, VoxelPos pos)
{
    const uint64_t id = reader_varint(data);
    if (data->failed)
        return FAIL(STATUS_INVALID, "the .schem file's block data is cut off: it has fewer voxels than its size");
    Entry *entry = find_entry(schematic, id);
    if (!entry)
        return FAIL(STATUS_INVALID, "the .schem file's block data uses id %" PRIu64 ", which its Palette lacks", id);
    if (!entry->met) TRY(meet(schematic, entry));
    return entry->index ? canvas_paint(schematic->build.canvas, pos, entry->index) : STATUS_OK;
}

static Status read_blocks(Schematic *schematic)
{
    Reader data = reader_over(schematic->data);
    uint64_t cell = 0;
    for (int64_t y = 0; y < schematic->size[1]; y++)
        for (int64_t z = 0; z < schematic->size[2]; z++)
            for (int64_t x = 0; x < schematic->size[0]; x++) {
                TRY(read_voxel(schematic, &data, (VoxelPos){{x, y, z}}));
                if (++cell % CELLS_PER_CHECKPOINT == 0) TRY(checkpoint());
            }
    if (reader_left(&data) == 0) return STATUS_OK;
    return FAIL(STATUS_INVALID, "the .schem file is damaged: its block data has more voxels than its size");
}

/* Absent unless the block entities are as one of our exports wrote them. */
static Nbt noted_json(Nbt notes, Nbt entities)
{
    enum { JSON, CHECK, KEYS };
    Nbt fields[KEYS];
    int64_t check;
    nbt_pick(notes, (const char *[]){"Json", "JsonCheck"}, KEYS, fields);
    const bool holds = nbt_integer(fields[CHECK], &check) && (uint64_t)check == schem_check(entities.payload, -1) &&
                       nbt_list_count(fields[JSON]) == nbt_list_count(entities);
    return holds ? fields[JSON] : (Nbt){0};
}

static Status read_block_entity(Schematic *schematic, Nbt entity, Bytes json)
{
    enum { POS, ID, DATA, KEYS };
    Build *build = &schematic->build;
    const ImportOptions *options = &build->canvas->options;
    Nbt fields[KEYS];
    VoxelPos pos;
    nbt_pick(entity, (const char *[]){"Pos", "Id", "Data"}, KEYS, fields);
    build_read_pos(fields[POS], &pos);
    build->json.size = 0;
    if (json.size > 0 && json.size <= build->canvas->limits.datum_bytes && options->tidy_json &&
        options->tidy_json(json, &build->json)) {
        build_put_json(build, pos, buffer_bytes(&build->json));
        return checkpoint();
    }
    const bool is_nested = schematic->version == 3 && fields[DATA].tag == NBT_COMPOUND;
    return build_put_entity(build, pos, is_nested ? fields[DATA] : entity, fields[ID]);
}

static Status read_block_entities(Schematic *schematic, Nbt list, Nbt notes)
{
    const Nbt texts = noted_json(notes, list);
    Reader items = {0}, text_items = {0};
    for (uint32_t left = nbt_list_count(list); left > 0; left--) {
        const Bytes json = texts.tag == NBT_LIST ? nbt_contents(nbt_next_item(texts, &text_items)) : (Bytes){0};
        TRY(read_block_entity(schematic, nbt_next_item(list, &items), json));
    }
    return STATUS_OK;
}

static Status read_schematic(Schematic *schematic, const Nbt *fields)
{
    Canvas *canvas = schematic->build.canvas;
    TRY(build_read_size(&schematic->build, fields + FIELD_WIDTH, schematic->size));
    TRY(canvas_begin(canvas, schematic->size, CANVAS_WHOLE));
    if (fields[FIELD_BIOMES].tag != NBT_END || fields[FIELD_BIOME_DATA].tag != NBT_END)
        import_leave_out(canvas->import, "Biomes were left out.");

    /* Version 3 moved the blocks into a compound of their own, which it may leave out. */
    Nbt container[FIELD_COUNT], notes;
    nbt_pick(fields[FIELD_BLOCKS], field_names, FIELD_COUNT, container);
    const bool contained = fields[FIELD_BLOCKS].tag == NBT_COMPOUND;
    const Nbt *blocks = contained ? container : fields, data = blocks[contained ? FIELD_DATA : FIELD_BLOCK_DATA];
    if (box_is_empty(box_of_size(schematic->size)) || (schematic->version == 3 && !contained && data.tag == NBT_END))
        return STATUS_OK;
    if (data.tag != NBT_BYTE_ARRAY) return FAIL(STATUS_INVALID, "the .schem file has no block data");

    schematic->data = nbt_contents(data);
    TRY(read_palette(blocks[FIELD_PALETTE], schematic));
    nbt_pick(fields[FIELD_METADATA], (const char *[]){SCHEM_NOTES_KEY}, 1, &notes);
    adopt_notes(notes, schematic);
    TRY(read_blocks(schematic));
    const Field entities = blocks[FIELD_BLOCK_ENTITIES].tag == NBT_LIST ? FIELD_BLOCK_ENTITIES : FIELD_TILE_ENTITIES;
    return read_block_entities(schematic, blocks[entities], notes);
}

Status schem_read(Nbt root, Canvas *canvas)
{
    Nbt fields[FIELD_COUNT];
    Schematic schematic = {0};
    nbt_pick(root, field_names, FIELD_COUNT, fields);
    if (!nbt_integer(fields[FIELD_VERSION], &schematic.version))
        return FAIL(STATUS_INVALID, "the file is NBT, but no Sponge .schem, .litematic, .schematic or structure");
    if (schematic.version < 1 || schematic.version > 3)
        return FAIL(STATUS_INVALID, "the .schem file has version %" PRId64 "; save it as version 2 or 3",
                    schematic.version);

    schematic.build = build_begin(canvas, "schem", fields[FIELD_DATA_VERSION]);
    if (schematic.version == 1 && !schematic.build.data_version) schematic.build.data_version = FIRST_DATA_VERSION;
    schematic.build.entities = nbt_list_count(fields[FIELD_ENTITIES]);
    const Status status = read_schematic(&schematic, fields);
    free(schematic.entries);
    return build_end(&schematic.build, status);
}
