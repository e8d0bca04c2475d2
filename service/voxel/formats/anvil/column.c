/* Up to 1.17 a column's fields lie under Level and start with capitals. Both spellings are looked for everywhere, as
 * the snapshots between the two layouts mix them. */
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
    "Level",    "DataVersion",    "Status",       "below_zero_retrogen", "xPos",   "yPos",        "zPos",        "sections",
    "Sections", "block_entities", "TileEntities", "Entities",            "Biomes", "block_ticks", "fluid_ticks", "TileTicks",
    "LiquidTicks",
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

static Status add_section(Column *column, Nbt compound)
{
    enum { Y, STATES, BIOMES, PALETTE, INDICES, IDS, METAS, HIGH_IDS, COUNT };
    static const char *const names[COUNT] = {"Y",           "block_states", "biomes", "Palette",
                                             "BlockStates", "Blocks",       "Data",   "Add"};
    Nbt fields[COUNT], states[2];
    nbt_pick(compound, names, COUNT, fields);
    nbt_pick(fields[STATES], (const char *[]){"palette", "data"}, 2, states);
    StoredSection section = {.palette = either(states[0], fields[PALETTE]),
                             .indices = either(states[1], fields[INDICES])};
    if (section.palette.tag == NBT_END) {
        if (section.indices.tag != NBT_END) return FAIL(STATUS_INVALID, "a section has blocks but no palette");
        if (fields[IDS].tag == NBT_END) return STATUS_OK;
        TRY(take_array(fields[IDS], names[IDS], SECTION_CELLS, &section.ids));
        TRY(take_array(fields[METAS], names[METAS], SECTION_CELLS / 2, &section.metas));
        TRY(take_array(fields[HIGH_IDS], names[HIGH_IDS], SECTION_CELLS / 2, &section.high_ids));
    }
    int64_t y;
    if (!nbt_integer(fields[Y], &y) || y < SECTION_Y_MIN || y >= SECTION_Y_MIN + SECTIONS_MAX)
        return FAIL(STATUS_INVALID, "a section has no valid Y");
    if (column->section_count == SECTIONS_MAX) return FAIL(STATUS_INVALID, "it has over %d sections", SECTIONS_MAX);
    section.y = (int)y;
    column->sections[column->section_count++] = section;
    column->lowest = LESSER(column->lowest, section.y);
    column->highest = GREATER(column->highest, section.y);
    column->has_biomes |= fields[BIOMES].tag != NBT_END;
    return STATUS_OK;
}

Status column_open(Bytes nbt, Column *column)
{
    memset(column, 0, offsetof(Column, sections));
    Nbt root, fields[KEY_COUNT];
    TRY(nbt_open(nbt, &root));
    nbt_pick(root, keys, KEY_COUNT, fields);
    nbt_integer(fields[KEY_DATA_VERSION], &column->data_version);
    if (fields[KEY_LEVEL].tag == NBT_COMPOUND) nbt_pick(fields[KEY_LEVEL], keys, KEY_COUNT, fields);
    const Nbt sections = either(fields[KEY_SECTIONS], fields[KEY_OLD_SECTIONS]);
    if (sections.tag != NBT_LIST && (sections.tag != NBT_END || fields[KEY_STATUS].tag == NBT_END))
        return FAIL(STATUS_INVALID, "it holds no land, as it has no list of sections");

    int64_t x = 0, z = 0, lowest = 0;
    column->has_pos = nbt_integer(fields[KEY_X], &x) && nbt_integer(fields[KEY_Z], &z);
    column->pos = (ColumnPos){(int32_t)x, (int32_t)z};
    column->is_finished = is_finished(fields);
    if (!column->is_finished) return STATUS_OK;

    nbt_integer(fields[KEY_Y], &lowest);
    if (lowest < SECTION_Y_MIN || lowest > SECTION_Y_MIN + SECTIONS_MAX - OLD_HEIGHT)
        return FAIL(STATUS_INVALID, "its yPos is out of range");
    column->lowest = (int)lowest;
    column->highest = lowest == DEEP_LOWEST ? DEEP_HIGHEST : (int)lowest + OLD_HEIGHT - 1;
    column->block_entities = either(fields[KEY_BLOCK_ENTITIES], fields[KEY_TILE_ENTITIES]);
    column->entities = nbt_list_count(fields[KEY_ENTITIES]);
    column->has_biomes = fields[KEY_BIOMES].tag != NBT_END;
    for (int key = KEY_FIRST_TICKS; key < KEY_COUNT; key++) column->scheduled_updates += nbt_list_count(fields[key]);
    Reader items = {0};
    for (uint32_t left = nbt_list_count(sections); left > 0; left--)
        TRY(add_section(column, nbt_next_item(sections, &items)));
    return STATUS_OK;
}

LegacyCell column_legacy_cell(const Column *column, VoxelPos pos)
{
    for (int i = column->section_count; i-- > 0;) {
        const StoredSection *section = &column->sections[i];
        if (section->y == pos.y >> 4) return section->ids ? section_legacy_cell(section, section_index(pos)) : 0;
    }
    return 0;
}
