/* import_target.h: the body of the libFuzzer targets for imported files. A target includes it once, and defines
 * write_file(), and WRITES_ONE_FILE if that ignores its volume. Any input must be refused with a reason, or give a
 * consistent import that survives a round trip. */
#pragma once

#include "api/wire/nbt_json.h"
#include "service/voxel/formats/common/export.h"
#include "tests/unit/formats_resolve.h"

#include <assert.h>
#include <jansson.h>

#ifndef WRITES_ONE_FILE
#define WRITES_ONE_FILE false
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_max);

/* Writes a valid file in the format under test. */
static void write_file(const Volume *volume, const BlockTable *blocks, Export *export);

static const ImportLimits small_limits = {.unpacked_bytes = 1 << 20,
                                          .voxels = 1 << 16,
                                          .chunks = 64,
                                          .scattered_chunks = 16,
                                          .datum_bytes = 1024,
                                          .data_bytes = 1 << 14};

static void check_consistent(const Import *import)
{
    const Sparse *cells = &import->cells;
    uint64_t occupied = 0;
    assert(cells->positions.count <= small_limits.chunks);
    for (uint32_t i = 0; i < cells->positions.count; i++) {
        const Chunk *chunk = sparse_chunk(cells, i);
        for (int cell = 0, end; cell < CHUNK_CELLS; cell = end) {
            const BlockId index = chunk_get(chunk, cell);
            end = chunk_run_end(chunk, cell);
            if (index == cells->background) continue;
            assert(index < import->palette_count);
            assert(box_contains(box_of_size(cells->size), cell_voxel(cells->positions.positions[i], end - 1)));
            if (index) occupied += (uint64_t)(end - cell);
        }
        chunk_release(chunk);
    }
    assert(occupied == import->occupied);
    for (size_t i = 0; i < import->data.count; i++) {
        json_t *datum = json_loads(import->data.items[i].json, JSON_DECODE_ANY, NULL);
        assert(datum && sparse_get(cells, import->data.items[i].pos) != 0);
        json_decref(datum);
    }
}

static void check_round_trip(const Import *first, const Volume *volume, BlockTable *blocks)
{
    Export export = {0};
    Import second;
    write_file(volume, blocks, &export);
    Status status = import_read(buffer_bytes(&export.file), small_limits, (ImportOptions){.keeps_box = true}, &second);
    assert(status == STATUS_OK || status == STATUS_TOO_LARGE);
    if (status == STATUS_OK) {
        Volume back;
        const bool resolved = resolve(&second, blocks, &back);
        assert(resolved && second.occupied == first->occupied);
        if (strcmp(first->format, second.format) == 0)
            assert(memcmp(volume->cells, back.cells, volume_cell_count(volume) * sizeof(BlockId)) == 0);
        volume_free(&back);
        import_free(&second);
    }
    buffer_free(&export.file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Import import;
    status_explain("%s", "");
    const ImportOptions options = {.keeps_box = size & 1, .writes_air = size & 2, .tidy_json = datum_tidy};
    Status status = import_read((Bytes){data, size}, small_limits, options, &import);
    if (status != STATUS_OK) {
        assert((status == STATUS_INVALID || status == STATUS_TOO_LARGE) && status_detail()[0]);
        return 0;
    }
    check_consistent(&import);
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    Volume volume = {0};
    if (!WRITES_ONE_FILE && import.occupied > 0 && box_volume(box_of_size(import.cells.size)) < small_limits.voxels &&
        resolve(&import, blocks, &volume))
        check_round_trip(&import, &volume, blocks);
    volume_free(&volume);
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
