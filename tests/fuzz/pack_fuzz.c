#include "api/wire/nbt_json.h"
#include "service/voxel/formats/import.h"
#include "service/voxel/formats/pack/pack.h"
#include "tests/fuzz/target.h"

static void try_input(Bytes input)
{
    static const ImportLimits limits = {1 << 20, 1 << 18, 64, 64, 256, 1024};
    Import import;
    if (!bytes_start_with(input, PACK_MAGIC) ||
        !ACCEPTED(import_read(input, limits, (ImportOptions){.tidy_json = datum_tidy}, &import)))
        return;
    assert((uint64_t)import.cells.positions.count * CHUNK_CELLS <= limits.voxels);
    assert(import.data.bytes <= limits.data_bytes);
    Tally tally = {0};
    uint64_t occupied = 0;
    sparse_note_values(&import.cells, &tally);
    for (uint32_t value = PACK_FIRST_STATE; value < tally.size; value++) {
        assert(value < import.palette_count || tally.counts[value] == 0);
        occupied += tally.counts[value];
    }
    assert(occupied == import.occupied);
    for (size_t i = 0; i < import.data.count; i++)
        assert(box_contains(box_of_size(import.cells.size), import.data.items[i].pos));
    tally_free(&tally);
    import_free(&import);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    PackWriter pack = {0};
    Chunk *uniform = chunk_create_uniform(pack_add_state(&pack, "minecraft:stone", 3955)), *mixed = chunk_copy(uniform);
    chunk_fill(&mixed, (int)(choice % 1000), 40, pack_add_state(&pack, "minecraft:chest[facing=east]", 2586));
    chunk_fill(&mixed, 5000, 9000, (BlockId)(choice % 2));
    mixed = chunk_seal(mixed);
    pack_add_chunk(&pack, (ChunkPos){{-1, 0, 0}}, uniform);
    pack_add_chunk(&pack, (ChunkPos){{0, 1, 0}}, mixed);
    pack_add_data(&pack, (VoxelPos){{0, 32, 0}}, bytes_of_text("{\"id\":\"minecraft:chest\"}"));
    pack_add_data(&pack, (VoxelPos){{-3, 2, 1}}, bytes_of_text("[1]"));
    pack_write(&pack, box_everywhere.max, sample);
    pack_writer_free(&pack);
    chunk_release(uniform);
    chunk_release(mixed);
}
