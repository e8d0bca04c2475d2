/* Up to 1.17 a column's fields lie under Level and start with capitals. Both spellings are looked for everywhere, as
 * the snapshots between the two layouts mix them.
 *
 * Most tags are in the palettes, four levels down. Picking fields level by level would pass over those four times, so
 * the way down is read as a stream. */
#include "service/voxel/formats/anvil/column.h"

#include "service/voxel/formats/common/scene.h"

/* The overworld grew from 16 sections to these in 1.18. */
enum { DEEP_LOWEST = -4, DEEP_HIGHEST = 19, OLD_HEIGHT = 16 };

typedef enum {
    KEY_LEVEL,
    KEY_DATA_VERSION,
    KEY_STATUS,
    KEY_RETROGEN,
    KEY_X,
    KEY_Y,
    KEY_Z,
    KEY_SECTIONS,
    KEY_OLD_SECTIONS,
    KEY_BLOCK_ENTITIES,
    KEY_TILE_ENTITIES,
    KEY_ENTITIES,
    KEY_BIOMES,
    KEY_FIRST_TICKS,
    KEY_COUNT = KEY_FIRST_TICKS + 4
} Key;

static const char *const keys[KEY_COUNT] = {
    "Level",  "DataVersion", "Status",      "below_zero_retrogen", "xPos",         "yPos",
    "zPos",   "sections",    "Sections",    "block_entities",      "TileEntities", "Entities",
    "Biomes", "block_ticks", "fluid_ticks", "TileTicks",           "LiquidTicks",
};

static Nbt either(Nbt first, Nbt second)
{
    return first.tag != NBT_END ? first : second;
}

static bool status_is(Nbt status, const char *name)
{
    Bytes text = nbt_contents(status);
    const size_t prefix = bytes_start_with(text, MINECRAFT_PREFIX) ? strlen(MINECRAFT_PREFIX) : 0;
    return text.size && bytes_spell((Bytes){text.data + prefix, text.size - prefix}, name);
}

/* A finished column of 1.17 that 1.18 has converted but not yet deepened has an early status, and notes its former. */
static bool is_finished(const Nbt *fields)
{
    const Nbt status = fields[KEY_STATUS];
    Nbt former;
    nbt_pick(fields[KEY_RETROGEN], (const char *[]){"target_status"}, 1, &former);
    return status.tag == NBT_END || status_is(status, "full") || status_is(status, "postprocessed") ||
           status_is(status, "fullchunk") || status_is(former, "heightmaps") || status_is(former, "spawn");
}

static Status take_array(Nbt array, const char *name, size_t size, const uint8_t **bytes)
{
    if (array.tag == NBT_END) return STATUS_OK;
    *bytes = nbt_contents(array).data;
    if (array.tag == NBT_BYTE_ARRAY && nbt_contents(array).size == size) return STATUS_OK;
    return FAIL(STATUS_INVALID, "a section's %s is not an array of %zu bytes", name, size);
}

/* Moves to the value of a compound's next field, and gives the place of its name among `names`, or `count`. */
static bool next_field(Reader *reader, const char *const *names, int count, NbtTag *tag, int *place)
{
    *tag = reader_u8(reader);
    if (*tag == NBT_END) return false;
    const Bytes name = nbt_contents(nbt_take(reader, NBT_STRING));
    for (*place = name.size ? 0 : count; *place < count; ++*place)
        if (name.data[0] == (uint8_t)names[*place][0] && bytes_spell(name, names[*place])) break;
    return true;
}

enum { Y, STATES, BIOMES, PALETTE, OLD_PALETTE, INDICES, OLD_INDICES, IDS, METAS, HIGH_IDS, SECTION_KEY_COUNT };

static const char *const section_keys[SECTION_KEY_COUNT] = {"Y",    "block_states", "biomes", "palette", "Palette",
                                                            "data", "BlockStates",  "Blocks", "Data",    "Add"};

/* With those of its block_states among them. */
static void read_section_fields(Reader *reader, Nbt fields[SECTION_KEY_COUNT + 1])
{
    NbtTag tag;
    for (int key; next_field(reader, section_keys, SECTION_KEY_COUNT, &tag, &key);) {
        if (key == STATES && tag == NBT_COMPOUND)
            read_section_fields(reader, fields);
        else
            fields[key] = nbt_take(reader, tag);
    }
}

static Status add_section(Column *column, const Nbt *fields)
{
    StoredSection section = {.palette = either(fields[PALETTE], fields[OLD_PALETTE]),
                             .indices = either(fields[INDICES], fields[OLD_INDICES])};
    if (section.palette.tag == NBT_END) {
        if (section.indices.tag != NBT_END) return FAIL(STATUS_INVALID, "a section has blocks but no palette");
        if (fields[IDS].tag == NBT_END) return STATUS_OK;
        TRY(take_array(fields[IDS], section_keys[IDS], SECTION_CELLS, &section.ids));
        TRY(take_array(fields[METAS], section_keys[METAS], SECTION_CELLS / 2, &section.metas));
        TRY(take_array(fields[HIGH_IDS], section_keys[HIGH_IDS], SECTION_CELLS / 2, &section.high_ids));
    }
    int64_t y;
    if (!nbt_integer(fields[Y], &y) || y < SECTION_Y_MIN || y >= SECTION_Y_MIN + SECTIONS_MAX)
        return FAIL(STATUS_INVALID, "a section has no valid Y");
    if (column->section_count == SECTIONS_MAX) return FAIL(STATUS_INVALID, "it has over %d sections", SECTIONS_MAX);
    section.y = (int)y;
    column->sections[column->section_count++] = section;
    column->has_biomes |= fields[BIOMES].tag != NBT_END;
    return STATUS_OK;
}

static Status read_sections(Reader *reader, Column *column)
{
    const Nbt list = {NBT_LIST, reader_rest(reader)};
    if (list.payload.data[0] != NBT_COMPOUND) {
        nbt_take(reader, NBT_LIST);
        return nbt_list_count(list) ? FAIL(STATUS_INVALID, "its sections are not compounds") : STATUS_OK;
    }
    reader_take(reader, 1 + sizeof(uint32_t));
    for (uint32_t left = nbt_list_count(list); left > 0; left--) {
        Nbt fields[SECTION_KEY_COUNT + 1] = {0};
        read_section_fields(reader, fields);
        TRY(add_section(column, fields));
    }
    return STATUS_OK;
}

/* With those of its Level among them. The sections go into the column, and leave only their tag. */
static Status read_fields(Reader *reader, Column *column, Nbt fields[KEY_COUNT + 1])
{
    NbtTag tag;
    for (int key; next_field(reader, keys, KEY_COUNT, &tag, &key);) {
        if (key == KEY_LEVEL && tag == NBT_COMPOUND) {
            TRY(read_fields(reader, column, fields));
        } else if ((key == KEY_SECTIONS || key == KEY_OLD_SECTIONS) && tag == NBT_LIST) {
            fields[KEY_SECTIONS].tag = tag;
            TRY(read_sections(reader, column));
        } else {
            fields[key] = nbt_take(reader, tag);
        }
    }
    return STATUS_OK;
}

static Status find_height(Nbt stated_lowest, Column *column)
{
    int64_t lowest = 0;
    nbt_integer(stated_lowest, &lowest);
    if (lowest < SECTION_Y_MIN || lowest > SECTION_Y_MIN + SECTIONS_MAX - OLD_HEIGHT)
        return FAIL(STATUS_INVALID, "its yPos is out of range");
    column->lowest = (int)lowest;
    column->highest = lowest == DEEP_LOWEST ? DEEP_HIGHEST : (int)lowest + OLD_HEIGHT - 1;
    for (int i = 0; i < column->section_count; i++) {
        column->lowest = LESSER(column->lowest, column->sections[i].y);
        column->highest = GREATER(column->highest, column->sections[i].y);
    }
    return STATUS_OK;
}

Status column_open(Bytes nbt, Column *column)
{
    memset(column, 0, offsetof(Column, sections));
    Nbt root, fields[KEY_COUNT + 1] = {0};
    TRY(nbt_open(nbt, &root));
    Reader reader = reader_over(root.payload);
    TRY(read_fields(&reader, column, fields));
    const NbtTag sections = either(fields[KEY_SECTIONS], fields[KEY_OLD_SECTIONS]).tag;
    if (sections != NBT_LIST && (sections != NBT_END || fields[KEY_STATUS].tag == NBT_END))
        return FAIL(STATUS_INVALID, "it holds no land, as it has no list of sections");

    int64_t x = 0, z = 0;
    nbt_integer(fields[KEY_DATA_VERSION], &column->data_version);
    column->has_pos = nbt_integer(fields[KEY_X], &x) && nbt_integer(fields[KEY_Z], &z);
    column->pos = (ColumnPos){(int32_t)x, (int32_t)z};
    column->is_finished = is_finished(fields);
    column->block_entities = either(fields[KEY_BLOCK_ENTITIES], fields[KEY_TILE_ENTITIES]);
    column->entities = nbt_list_count(fields[KEY_ENTITIES]);
    column->has_biomes |= fields[KEY_BIOMES].tag != NBT_END;
    for (int key = KEY_FIRST_TICKS; key < KEY_COUNT; key++) column->scheduled_updates += nbt_list_count(fields[key]);
    return find_height(fields[KEY_Y], column);
}

LegacyCell column_legacy_cell(const Column *column, VoxelPos pos)
{
    for (int i = column->section_count; i-- > 0;) {
        const StoredSection *section = &column->sections[i];
        if (section->y == pos.y >> 4) return section->ids ? section_legacy_cell(section, section_index(pos)) : 0;
    }
    return 0;
}
