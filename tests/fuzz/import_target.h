/* import_target.h: the body of the libFuzzer targets for imported files. A target includes it once, and defines
 * write_file(). Any input must be refused with a reason, or give a consistent import that survives a round trip. */
#pragma once

#include "service/voxel/formats/common/export.h"
#include "tests/unit/formats_resolve.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_max);

/* Writes a valid file in the format under test. */
static void write_file(const Volume *volume, const BlockTable *blocks, Export *export);

static const ImportLimits small_limits = {.unpacked_bytes = 1 << 20, .voxels = 1 << 16, .chunks = 64};

static void check_consistent(const Import *import)
{
    bool *used = memory_zeroed(import->palette_count, sizeof *used);
    uint64_t occupied = 0;
    assert(volume_cell_count(&import->volume) <= small_limits.voxels);
    for (size_t i = 0; i < volume_cell_count(&import->volume); i++) {
        BlockId index = import->volume.cells[i];
        assert(index < import->palette_count);
        used[index] = true;
        occupied += index != 0;
    }
    assert(occupied == import->occupied);
    for (uint32_t index = 1; index < import->palette_count; index++) assert(used[index]);
    free(used);
}

/* An array is not trimmed and the others are, so only they can be compared cell by cell. */
static void check_round_trip(const Import *first, BlockTable *blocks)
{
    Export export = {0};
    Import second;
    write_file(&first->volume, blocks, &export);
    Status status = import_read(buffer_bytes(&export.file), small_limits, &second);
    assert(status == STATUS_OK || status == STATUS_TOO_LARGE);
    if (status == STATUS_OK) {
        bool resolved = resolve_in_place(&second, blocks);
        assert(resolved && second.occupied == first->occupied);
        if (strcmp(first->format, second.format) == 0)
            assert(memcmp(first->volume.cells, second.volume.cells,
                          volume_cell_count(&first->volume) * sizeof(BlockId)) == 0);
        import_free(&second);
    }
    buffer_free(&export.file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Import import;
    status_explain("%s", "");
    Status status = import_read((Bytes){data, size}, small_limits, &import);
    if (status != STATUS_OK) {
        assert((status == STATUS_INVALID || status == STATUS_TOO_LARGE) && status_detail()[0]);
        return 0;
    }
    check_consistent(&import);
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    if (import.occupied > 0 && resolve_in_place(&import, blocks)) check_round_trip(&import, blocks);
    block_table_release(blocks);
    import_free(&import);
    return 0;
}

/* Now and then offers the valid file, so that no corpus is needed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed)
{
    if (seed % 1024 != 0) return LLVMFuzzerMutate(data, size, size_max);
    BlockId cells[] = {BLOCK_STONE, BLOCK_AIR, BLOCK_GLASS, BLOCK_LEAVES, BLOCK_AIR, BLOCK_WATER};
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    Export export = {0};
    write_file(&(Volume){{1, 2, 3}, cells}, blocks, &export);
    size = LESSER(export.file.size, size_max);
    memcpy(data, export.file.data, size);
    buffer_free(&export.file);
    block_table_release(blocks);
    return size;
}
