/* The NBT of a save: a column, its entities, or level.dat. Whatever the packer makes of it, the daemon must accept. */
#include "api/wire/nbt_json.h"
#include "service/voxel/formats/anvil/level.h"
#include "service/voxel/formats/anvil/packer.h"
#include "service/voxel/formats/import.h"
#include "tests/fuzz/target.h"

enum { DATUM_BYTES = 1024 };

/* Two columns that touch, so that each has a neighbour. A numeric section is longer than libFuzzer's inputs, so every
 * other input goes on in zeros, which are air and then end its compounds. */
static Status read_column(void *context, ColumnPos pos, Buffer *nbt)
{
    const Bytes *input = context;
    const size_t size = input->size + (input->size % 2 ? 0 : SECTION_CELLS);
    buffer_free(nbt);
    *nbt = (Buffer){memory_zeroed(size, 1), size, size};
    if (input->size) memcpy(nbt->data, input->data, input->size);
    return pos.x == 0 && (pos.z == 0 || pos.z == -1) ? STATUS_OK : STATUS_NOT_FOUND;
}

static void complain(void *context, ColumnPos pos)
{
    assert(context && pos.x == 0 && status_detail()[0]);
}

static void try_input(Bytes input)
{
    static const ImportLimits limits = {1 << 28, 1 << 27, 4096, 4096, DATUM_BYTES, 1 << 26};
    LevelSpawn spawn;
    uint64_t counts[COUNT_KINDS] = {0};
    ACCEPTED(level_read_spawn(input, &spawn));
    ACCEPTED(level_count_entities(input, &counts[COUNT_ENTITIES]));

    const VoxelBox box = {{{0, -99, 0}}, {{input.size % 4 ? 15 : 9, 40, 99}}};
    Packer *packer = packer_create((ColumnSource){read_column, complain, &input}, box, DATUM_BYTES);
    status_explain("%s", "");
    packer_add_stack(packer, (ChunkPos){0}, counts);
    assert(counts[COUNT_COLUMNS] + counts[COUNT_UNFINISHED] + counts[COUNT_BAD] == 1);
    Buffer pack = {0};
    Import import;
    if (!packer_is_empty(packer)) {
        packer_take(packer, &pack);
        assert(import_read(buffer_bytes(&pack), limits, (ImportOptions){.tidy_json = datum_tidy}, &import) ==
               STATUS_OK);
        assert(import.data.count <= counts[COUNT_BLOCK_ENTITIES]);
        import_free(&import);
    }
    buffer_free(&pack);
    packer_free(packer);
}

static void put_text(Buffer *sample, const char *name, const char *text)
{
    nbt_put_field(sample, NBT_STRING, name);
    nbt_put_string_payload(sample, text);
}

static void put_states(Buffer *sample, const char *palette, const char *indices)
{
    nbt_put_list(sample, palette, NBT_COMPOUND, 2);
    put_text(sample, "Name", "minecraft:chest");
    nbt_put_field(sample, NBT_COMPOUND, "Properties");
    put_text(sample, "facing", "east");
    nbt_put_end(sample);
    nbt_put_end(sample);
    put_text(sample, "id", "minecraft:structure_void");
    nbt_put_end(sample);
    nbt_put_field(sample, NBT_LONG_ARRAY, indices);
    nbt_put_integer_payload(sample, NBT_INT, 256);
    for (int i = 0; i < 256; i++) nbt_put_integer_payload(sample, NBT_LONG, i % 2 ? 0x1001 : 0);
}

static void put_section(Buffer *sample, unsigned layout)
{
    uint8_t ids[SECTION_CELLS] = {26, 85, 64, 53};
    nbt_put_integer(sample, NBT_BYTE, "Y", 0);
    if (layout == 0) nbt_put_byte_array(sample, "Blocks", (Bytes){ids, sizeof ids});
    if (layout == 1) put_states(sample, "Palette", "BlockStates");
    if (layout == 2) {
        nbt_put_field(sample, NBT_COMPOUND, "block_states");
        put_states(sample, "palette", "data");
        nbt_put_end(sample);
    }
    nbt_put_end(sample);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    const unsigned layout = choice % 3;
    nbt_put_field(sample, NBT_COMPOUND, "");
    nbt_put_field(sample, NBT_COMPOUND, "Data");
    for (int axis = 0; axis < 3; axis++)
        nbt_put_integer(sample, NBT_INT, (const char *[]){"SpawnX", "SpawnY", "SpawnZ"}[axis], axis);
    nbt_put_end(sample);
    nbt_put_integer(sample, NBT_INT, "DataVersion", 1343 + 900 * layout);
    if (layout < 2) nbt_put_field(sample, NBT_COMPOUND, "Level");
    if (layout > 0) put_text(sample, "Status", "full");
    nbt_put_list(sample, layout < 2 ? "TileEntities" : "block_entities", NBT_COMPOUND, 1);
    for (int axis = 0; axis < 3; axis++) nbt_put_integer(sample, NBT_INT, (const char *[]){"x", "y", "z"}[axis], 0);
    put_text(sample, "id", "minecraft:bed");
    nbt_put_end(sample);
    nbt_put_list(sample, layout < 2 ? "Sections" : "sections", NBT_COMPOUND, 1);
    put_section(sample, layout);
    if (layout < 2) nbt_put_end(sample);
    nbt_put_end(sample);
}
