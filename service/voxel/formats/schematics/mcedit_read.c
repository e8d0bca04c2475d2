/* MCEdit's .schematic: a byte of id and a byte of meta for each voxel, x fastest, then z, then y. */
#include "service/base/checkpoint.h"
#include "service/voxel/formats/minecraft/legacy.h"
#include "service/voxel/formats/schematics/build.h"

#include <inttypes.h>

typedef enum {
    WIDTH,
    HEIGHT,
    LENGTH,
    MATERIALS,
    BLOCKS,
    DATA,
    ADD,
    ADD_BLOCKS,
    WORLDEDIT_OFFSET,
    IDS_BY_NAME,
    NAMES_BY_ID,
    BLOCK_ENTITIES,
    ENTITIES,
    TICKS,
    BIOMES,
    FIELD_COUNT
} Field;

static const char *const field_names[FIELD_COUNT] = {
    "Width",    "Height",       "Length",    "Materials", "Blocks",
    "Data",     "Add",          "AddBlocks", "WEOffsetX", "SchematicaMapping",
    "BlockIDs", "TileEntities", "Entities",  "TileTicks", "Biomes"};

enum { IDS = 4096, GAMES_IDS = 256, CELLS_PER_CHECKPOINT = 1 << 16 };
/* Above any LegacyKey: marks the file's own id and meta, for a block that only the file's table names. */
#define NAMED_KEY (UINT32_C(1) << 31)

typedef struct {
    Build build;
    int64_t size[3];
    Bytes ids, metas, high_bytes, high_nibbles;
    bool has_low_nibble_first;
    uint16_t games_id[IDS]; /* by the file's */
    Bytes mod_names[IDS];
    PosMap keys;
    BlockId *indices; /* for each of them */
    uint64_t nameless;
} Schematic;

static LegacyCell files_cell(const Schematic *schematic, VoxelPos pos)
{
    const size_t at = (size_t)((pos.y * schematic->size[2] + pos.z) * schematic->size[0] + pos.x);
    unsigned high = at < schematic->high_bytes.size ? schematic->high_bytes.data[at] : 0;
    if (at / 2 < schematic->high_nibbles.size)
        high = schematic->high_nibbles.data[at / 2] >> (at % 2 == schematic->has_low_nibble_first ? 4 : 0);
    return (LegacyCell)((high & 15) << 12 | (unsigned)schematic->ids.data[at] << 4 | (schematic->metas.data[at] & 15));
}

static LegacyCell games_cell(const void *context, VoxelPos pos)
{
    const Schematic *schematic = context;
    if (!box_contains(box_of_size(schematic->size), pos)) return 0;
    const LegacyCell cell = files_cell(schematic, pos);
    return (LegacyCell)(schematic->games_id[cell >> 4] << 4 | (cell & 15));
}

static LegacyKey key_at(const Schematic *schematic, VoxelPos pos)
{
    const LegacyCell own = files_cell(schematic, pos), cell = games_cell(schematic, pos);
    if (schematic->mod_names[own >> 4].size) return NAMED_KEY | own;
    return legacy_needs_neighbours(cell) ? legacy_key(cell, &(LegacyCells){games_cell, schematic}, pos) : cell;
}

static void name_id(Schematic *schematic, int64_t id, Bytes name)
{
    if (id <= 0 || id >= IDS || name.size == 0) return;
    const int known = legacy_id(name);
    if (known < 0 && id < GAMES_IDS && bytes_start_with(name, MINECRAFT_PREFIX)) return;
    schematic->games_id[id] = (uint16_t)(known < 0 ? IDS - 1 : known);
    schematic->mod_names[id] = known < 0 ? name : (Bytes){0};
}

static Status read_tables(Schematic *schematic, const Nbt *fields)
{
    for (unsigned id = 0; id < IDS; id++) schematic->games_id[id] = (uint16_t)id;
    for (Field table = IDS_BY_NAME; table <= NAMES_BY_ID; table++) {
        Reader entries = reader_over(fields[table].tag == NBT_COMPOUND ? fields[table].payload : (Bytes){0});
        Bytes key;
        for (Nbt value; nbt_next_field(&entries, &key, &value);) {
            char digits[8];
            int64_t id;
            if (nbt_integer(value, &id))
                name_id(schematic, id, key);
            else if (bytes_to_text(key, digits, sizeof digits))
                name_id(schematic, strtol(digits, NULL, 10), nbt_contents(value));
            TRY(checkpoint());
        }
    }
    return STATUS_OK;
}

/* A mod's block has no version, as no game knows it with a meta. */
static Status add_key(Schematic *schematic, LegacyKey key, BlockId *index)
{
    char state[BLOCK_NAME_MAX + 1];
    Buffer name = {0};
    const bool is_games_own = !(key & NAMED_KEY) && legacy_state(key, state);
    if (key & NAMED_KEY) {
        const Bytes family = schematic->mod_names[(LegacyCell)key >> 4];
        buffer_put(&name, family.data, family.size);
        buffer_printf(&name, "[meta=%u]", key & 15);
    } else {
        buffer_put_text(&name, state);
        schematic->nameless += !is_games_own;
    }
    schematic->build.data_version = is_games_own ? LEGACY_DATA_VERSION : 0;
    const Status status = build_add_state(&schematic->build, buffer_bytes(&name), index);
    buffer_free(&name);
    return status;
}

static Status paint_key(Schematic *schematic, VoxelPos pos, LegacyKey key)
{
    uint32_t count = schematic->keys.count;
    const uint32_t number = pos_map_add(&schematic->keys, (ChunkPos){{(int32_t)key, 0, 0}});
    if (number == count) TRY(add_key(schematic, key, ARRAY_PUSH(schematic->indices, count)));
    return canvas_paint(schematic->build.canvas, pos, schematic->indices[number]);
}

static Status read_blocks(Schematic *schematic)
{
    uint64_t cell = 0;
    for (int64_t y = 0; y < schematic->size[1]; y++)
        for (int64_t z = 0; z < schematic->size[2]; z++)
            for (int64_t x = 0; x < schematic->size[0]; x++) {
                const VoxelPos pos = {{x, y, z}};
                if (files_cell(schematic, pos)) TRY(paint_key(schematic, pos, key_at(schematic, pos)));
                if (++cell % CELLS_PER_CHECKPOINT == 0) TRY(checkpoint());
            }
    return STATUS_OK;
}

static Status read_block_entities(Schematic *schematic, Nbt list)
{
    Reader items = {0};
    for (uint32_t left = nbt_list_count(list); left > 0; left--) {
        const Nbt entity = nbt_next_item(list, &items);
        VoxelPos pos;
        build_read_pos(entity, &pos);
        const LegacyKey key = canvas_has_block(schematic->build.canvas, pos) ? key_at(schematic, pos) : NAMED_KEY;
        if (!(key & NAMED_KEY)) TRY(paint_key(schematic, pos, legacy_key_with_entity(key, entity)));
        TRY(build_put_entity(&schematic->build, pos, entity, (Nbt){0}));
    }
    return STATUS_OK;
}

static Status read_schematic(Schematic *schematic, const Nbt *fields)
{
    Canvas *canvas = schematic->build.canvas;
    const Bytes materials = nbt_contents(fields[MATERIALS]);
    if (bytes_spell(materials, "Pocket") || bytes_spell(materials, "Classic"))
        return FAIL(STATUS_INVALID, "the .schematic file has the ids of Minecraft %.*s, and only Java's are known",
                    (int)materials.size, (const char *)materials.data);
    TRY(build_read_size(&schematic->build, fields + WIDTH, schematic->size));
    const uint64_t volume = box_volume(box_of_size(schematic->size));
    if (schematic->ids.size != volume || schematic->metas.size != volume)
        return FAIL(STATUS_INVALID,
                    "the .schematic file is damaged: its Blocks and Data need %" PRIu64
                    " bytes each, and have %zu and %zu",
                    volume, schematic->ids.size, schematic->metas.size);
    TRY(canvas_begin(canvas, schematic->size, CANVAS_WHOLE));
    TRY(read_tables(schematic, fields));
    if (volume > 0) TRY(read_blocks(schematic));
    TRY(read_block_entities(schematic, fields[BLOCK_ENTITIES]));

    if (schematic->nameless)
        import_leave_out(canvas->import, "%" PRIu64 " %s not the game's own, and became \"legacy:\" with the number.",
                         schematic->nameless, plural(schematic->nameless, "kind of block was", "kinds of block were"));
    if (fields[BIOMES].tag != NBT_END) import_leave_out(canvas->import, "Biomes were left out.");
    return STATUS_OK;
}

Status mcedit_read(Nbt root, Canvas *canvas)
{
    Nbt fields[FIELD_COUNT];
    nbt_pick(root, field_names, FIELD_COUNT, fields);
    Schematic *schematic = memory_zeroed(1, sizeof *schematic);
    schematic->build = build_begin(canvas, "schematic", (Nbt){0});
    schematic->build.entities = nbt_list_count(fields[ENTITIES]);
    schematic->build.ticks = nbt_list_count(fields[TICKS]);
    schematic->ids = nbt_contents(fields[BLOCKS]);
    schematic->metas = nbt_contents(fields[DATA]);
    schematic->high_bytes = nbt_contents(fields[ADD]);
    schematic->high_nibbles = nbt_contents(fields[ADD_BLOCKS]);
    /* WorldEdit packs them the other way round from MCEdit and Schematica. */
    schematic->has_low_nibble_first = fields[WORLDEDIT_OFFSET].tag != NBT_END;

    const Status status = build_end(&schematic->build, read_schematic(schematic, fields));
    pos_map_free(&schematic->keys);
    free(schematic->indices);
    free(schematic);
    return status;
}
