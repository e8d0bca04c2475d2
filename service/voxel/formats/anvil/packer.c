#include "service/voxel/formats/anvil/packer.h"

#include "service/voxel/formats/anvil/section.h"
#include "service/voxel/formats/minecraft/block_entity.h"

/* A stack may come on top of each of these, and must still fit in an import. */
enum { FULL_CHUNKS = 1024, FULL_BYTES = 4 << 20, FULL_STATES = 8192, COLUMN_DATA_BYTES_MAX = 8 << 20 };

typedef struct {
    enum { UNREAD, ABSENT, OPEN } state;
    Buffer nbt;
    Column column;
} Neighbour;

/* A column as values. */
typedef struct {
    int lowest, highest; /* all other sections are void */
    Section sections[SECTIONS_MAX];
} Quarter;

/* The column in hand, and those round it, which only numeric blocks ask for. */
typedef struct {
    ColumnSource source;
    ColumnPos centre;
    Neighbour columns[3][3];
} Neighbourhood;

struct Packer {
    VoxelBox box;
    size_t datum_bytes_max;
    PackWriter pack;
    States states;
    Neighbourhood *around;
    Quarter quarters[2][2];
    Buffer json;
};

Packer *packer_create(ColumnSource source, VoxelBox box, size_t datum_bytes_max)
{
    Packer *packer = memory_zeroed(1, sizeof *packer);
    packer->box = box;
    packer->datum_bytes_max = datum_bytes_max;
    packer->states.pack = &packer->pack;
    packer->around = memory_zeroed(1, sizeof *packer->around);
    packer->around->source = source;
    return packer;
}

void packer_free(Packer *packer)
{
    for (int i = 0; i < 9; i++) buffer_free(&packer->around->columns[i / 3][i % 3].nbt);
    for (int i = 0; i < 4; i++)
        for (int y = 0; y < SECTIONS_MAX; y++) free(packer->quarters[i / 2][i % 2].sections[y].cells);
    free(packer->around);
    states_forget(&packer->states);
    pack_writer_free(&packer->pack);
    buffer_free(&packer->json);
    free(packer);
}

static Status open_column(ColumnSource source, ColumnPos pos, Neighbour *neighbour)
{
    neighbour->state = ABSENT;
    TRY(source.read(source.context, pos, &neighbour->nbt));
    TRY(column_open(buffer_bytes(&neighbour->nbt), &neighbour->column));
    neighbour->state = OPEN;
    return STATUS_OK;
}

/* A neighbour that is bad is complained of in its own turn. */
static LegacyCell legacy_cell_at(const void *context, VoxelPos voxel)
{
    Neighbourhood *around = (Neighbourhood *)context;
    const ColumnPos pos = {(int32_t)(voxel.x >> 4), (int32_t)(voxel.z >> 4)};
    Neighbour *neighbour = &around->columns[pos.x - around->centre.x + 1][pos.z - around->centre.z + 1];
    if (neighbour->state == UNREAD) open_column(around->source, pos, neighbour);
    return neighbour->state == OPEN ? column_legacy_cell(&neighbour->column, voxel) : 0;
}

static VoxelBox section_box(ColumnPos pos, int y)
{
    const VoxelPos min = {{(int64_t)pos.x * SECTION_SIDE, (int64_t)y * SECTION_SIDE, (int64_t)pos.z * SECTION_SIDE}};
    return (VoxelBox){min, {{min.x + SECTION_SIDE - 1, min.y + SECTION_SIDE - 1, min.z + SECTION_SIDE - 1}}};
}

static Section *section_of(Quarter *quarter, int y)
{
    return &quarter->sections[y - SECTION_Y_MIN];
}

static Status decode_sections(Packer *packer, const Column *column, Quarter *quarter)
{
    for (int y = quarter->lowest; y <= quarter->highest; y++) section_fill(section_of(quarter, y), PACK_AIR);
    const LegacyCells cells = {legacy_cell_at, packer->around};
    for (const StoredSection *stored = column->sections; stored < column->sections + column->section_count; stored++) {
        if (stored->y < quarter->lowest || stored->y > quarter->highest) continue;
        Section *section = section_of(quarter, stored->y);
        const VoxelPos corner = section_box(packer->around->centre, stored->y).min;
        TRY(stored->ids ? section_decode_legacy(section, stored, corner, &cells, &packer->states)
                        : section_decode(section, stored, column->data_version, &packer->states));
    }
    return STATUS_OK;
}

/* Voids what lies outside the box, and clears what cannot be sent. Gives how many cells it cleared. */
static uint64_t trim(Section *section, VoxelBox whole, VoxelBox box)
{
    if (box_encloses(box, whole) && section->bits < STATE_DROPPED) return 0;
    uint64_t dropped = 0;
    for (int i = 0; i < SECTION_CELLS; i++) {
        const VoxelPos pos = {{whole.min.x + (i & 15), whole.min.y + (i >> 8), whole.min.z + (i >> 4 & 15)}};
        if (!box_contains(box, pos)) {
            section_set(section, i, PACK_VOID);
        } else if (section_get(section, i) == STATE_DROPPED) {
            section_set(section, i, PACK_AIR);
            dropped++;
        }
    }
    if (section->is_mixed) section->bits &= STATE_DROPPED - 1;
    return dropped;
}

/* The game moves a column that lies in the wrong place, and its block entities with it. */
static bool place_of(Nbt entity, const Column *column, ColumnPos pos, VoxelPos *voxel)
{
    Nbt fields[3];
    nbt_pick(entity, (const char *[]){"x", "y", "z"}, 3, fields);
    for (int axis = 0; axis < 3; axis++)
        if (!nbt_integer(fields[axis], &voxel->axis[axis])) return false;
    const ColumnPos own = column->has_pos ? column->pos : pos;
    if (voxel->x >> 4 != own.x || voxel->z >> 4 != own.z) return false;
    voxel->x = (int64_t)pos.x * SECTION_SIDE + (voxel->x & 15);
    voxel->z = (int64_t)pos.z * SECTION_SIDE + (voxel->z & 15);
    return voxel->y >> 4 >= column->lowest && voxel->y >> 4 <= column->highest;
}

/* A numeric bed, for one, has its colour in its block entity. With no room for that state it keeps the plain one. */
static void refine_legacy(Packer *packer, const Column *column, Nbt entity, VoxelPos voxel, Section *section)
{
    const LegacyCell cell = column_legacy_cell(column, voxel);
    if (!cell) return;
    const LegacyKey key = legacy_key(cell, &(LegacyCells){legacy_cell_at, packer->around}, voxel);
    BlockId value;
    if (states_of_legacy(&packer->states, legacy_key_with_entity(key, entity), &value) == STATUS_OK)
        section_set(section, section_index(voxel), value);
}

static void add_block_entities(Packer *packer, const Column *column, Quarter *quarter, uint64_t counts[COUNT_KINDS])
{
    const size_t bytes_before = packer->pack.data.bytes;
    Reader items = {0};
    for (uint32_t left = nbt_list_count(column->block_entities); left > 0; left--) {
        const Nbt entity = nbt_next_item(column->block_entities, &items);
        VoxelPos voxel;
        const bool has_place = place_of(entity, column, packer->around->centre, &voxel);
        if (has_place && !box_contains(packer->box, voxel)) continue;
        Section *section = has_place ? section_of(quarter, (int)(voxel.y >> 4)) : NULL;
        if (!section || section_get(section, section_index(voxel)) == PACK_AIR) {
            counts[COUNT_STRAY_BLOCK_ENTITIES]++;
            continue;
        }
        refine_legacy(packer, column, entity, voxel, section);
        const bool fits = packer->pack.data.bytes - bytes_before < COLUMN_DATA_BYTES_MAX &&
                          block_entity_to_json(entity, (Nbt){0}, packer->datum_bytes_max, &packer->json);
        if (fits) pack_add_data(&packer->pack, voxel, buffer_bytes(&packer->json));
        counts[fits ? COUNT_BLOCK_ENTITIES : COUNT_HUGE_BLOCK_ENTITIES]++;
    }
}

static Status read_quarter(Packer *packer, ColumnPos pos, Quarter *quarter, uint64_t counts[COUNT_KINDS])
{
    Neighbourhood *around = packer->around;
    around->centre = pos;
    for (int i = 0; i < 9; i++) around->columns[i / 3][i % 3].state = UNREAD;
    TRY(open_column(around->source, pos, &around->columns[1][1]));
    const Column *column = &around->columns[1][1].column;
    if (!column->is_finished) {
        counts[COUNT_UNFINISHED]++;
        return STATUS_NOT_FOUND;
    }
    quarter->lowest = (int)GREATER(column->lowest, LESSER(packer->box.min.y >> 4, SECTIONS_MAX));
    quarter->highest = (int)LESSER(column->highest, GREATER(packer->box.max.y >> 4, -SECTIONS_MAX));
    TRY(decode_sections(packer, column, quarter));
    for (int y = quarter->lowest; y <= quarter->highest; y++)
        counts[COUNT_STRUCTURE_VOIDS] += trim(section_of(quarter, y), section_box(pos, y), packer->box);
    add_block_entities(packer, column, quarter, counts);
    counts[COUNT_COLUMNS]++;
    counts[COUNT_ENTITIES] += column->entities;
    counts[COUNT_SCHEDULED_UPDATES] += column->scheduled_updates;
    counts[COUNT_BIOME_COLUMNS] += column->has_biomes;
    return STATUS_OK;
}

static void add_chunk(Packer *packer, ChunkPos pos)
{
    static const Section nothing = {.bits = PACK_VOID};
    const Section *sections[8];
    for (int i = 0; i < 8; i++) {
        Quarter *quarter = &packer->quarters[i >> 2][i & 1];
        const int y = 2 * pos.y + (i >> 1 & 1);
        sections[i] = y >= quarter->lowest && y <= quarter->highest ? section_of(quarter, y) : &nothing;
    }
    Chunk *chunk = sections_to_chunk(sections);
    if (!chunk_is_all(chunk, PACK_VOID)) pack_add_chunk(&packer->pack, pos, chunk);
    chunk_release(chunk);
}

void packer_add_stack(Packer *packer, ChunkPos pos, uint64_t counts[COUNT_KINDS])
{
    int lowest = SECTIONS_MAX, highest = -SECTIONS_MAX;
    for (int i = 0; i < 4; i++) {
        const ColumnPos column = {2 * pos.x + i / 2, 2 * pos.z + i % 2};
        Quarter *quarter = &packer->quarters[i / 2][i % 2];
        const Status status =
            column_is_in_box(column, packer->box) ? read_quarter(packer, column, quarter, counts) : STATUS_NOT_FOUND;
        if (status != STATUS_OK) {
            quarter->lowest = SECTIONS_MAX;
            quarter->highest = -SECTIONS_MAX;
        }
        if (status != STATUS_OK && status != STATUS_NOT_FOUND) {
            counts[COUNT_BAD]++;
            packer->around->source.complain(packer->around->source.context, column);
        }
        lowest = LESSER(lowest, quarter->lowest);
        highest = GREATER(highest, quarter->highest);
    }
    for (pos.y = lowest >> 1; pos.y <= highest >> 1; pos.y++) add_chunk(packer, pos);
    /* Bad columns leave their states behind. */
    if (!packer_is_empty(packer)) return;
    states_forget(&packer->states);
    pack_writer_clear(&packer->pack);
}

bool packer_is_full(const Packer *packer)
{
    const PackWriter *pack = &packer->pack;
    return pack->chunk_count >= FULL_CHUNKS || pack->chunks.size + pack->data.bytes >= FULL_BYTES ||
           packer->states.hashes.count >= FULL_STATES;
}

bool packer_is_empty(const Packer *packer)
{
    return packer->pack.chunk_count == 0;
}

VoxelPos packer_take(Packer *packer, Buffer *file)
{
    const VoxelPos corner = pack_write(&packer->pack, packer->box.max, file);
    states_forget(&packer->states);
    pack_writer_clear(&packer->pack);
    return corner;
}
