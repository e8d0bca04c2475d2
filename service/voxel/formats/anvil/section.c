#include "service/voxel/formats/anvil/section.h"

#include "service/voxel/formats/anvil/indices.h"

/* From this DataVersion on, no index spans two longs. */
enum { PADDED_SINCE = 2529, NOT_LISTED = 0xffff };
enum { LAYER_CELLS = SECTION_SIDE * SECTION_SIDE };

#define INLINE static inline __attribute__((always_inline))

void section_fill(Section *section, BlockId value)
{
    section->is_mixed = false;
    section->bits = value;
}

static BlockId *begin_cells(Section *section)
{
    if (!section->cells) section->cells = memory_alloc((SECTION_CELLS + CELLS_SLACK) * sizeof *section->cells);
    section->is_mixed = true;
    return section->cells;
}

BlockId section_get(const Section *section, int index)
{
    return section->is_mixed ? section->cells[index] : section->bits;
}

void section_set(Section *section, int index, BlockId value)
{
    if (!section->is_mixed) {
        BlockId *cells = begin_cells(section);
        for (int i = 0; i < SECTION_CELLS; i++) cells[i] = section->bits;
    }
    section->cells[index] = value;
    section->bits |= value;
}

Status section_decode(Section *section, const StoredSection *stored, int64_t data_version, States *states)
{
    const uint32_t count = nbt_list_count(stored->palette);
    if (count == 0 || count > SECTION_CELLS)
        return FAIL(STATUS_INVALID, "section %d has a palette of %u states", stored->y, count);
    BlockId values[SECTION_CELLS];
    Reader items = {0};
    for (uint32_t i = 0; i < count; i++)
        TRY(states_of_entry(states, nbt_next_item(stored->palette, &items), data_version, &values[i]));
    if (count == 1) {
        section_fill(section, values[0]);
        return STATUS_OK;
    }

    const int bits = GREATER(32 - __builtin_clz(count - 1), INDEX_BITS_MIN), per_long = 64 / bits;
    const bool is_padded = data_version >= PADDED_SINCE;
    const int long_count = is_padded ? (SECTION_CELLS + per_long - 1) / per_long : SECTION_CELLS * bits / 64;
    if (stored->indices.tag != NBT_LONG_ARRAY || nbt_array_count(stored->indices) != (uint32_t)long_count)
        return FAIL(STATUS_INVALID, "section %d has %u states, but not the %d longs of indices that go with them",
                    stored->y, count, long_count);
    for (uint32_t i = count; i < 1u << bits; i++) values[i] = NOT_LISTED;

    const uint8_t *longs = nbt_array_item(stored->indices, 0).payload.data;
    BlockId *cells = begin_cells(section);
    section->bits = KERNEL_PICK(unpack_indices)(longs, bits, is_padded, values, cells);
    for (int i = 0; section->bits == NOT_LISTED && i < SECTION_CELLS; i++)
        if (cells[i] == NOT_LISTED) return FAIL(STATUS_INVALID, "section %d has an index past its palette", stored->y);
    return STATUS_OK;
}

Status section_decode_legacy(Section *section, const StoredSection *stored, VoxelPos corner, const LegacyCells *around,
                             States *states)
{
    /* The values of the cells that were last met and are their own keys. At first it knows only that 0 is air. */
    struct {
        LegacyCell cell;
        BlockId value;
    } known[512] = {0};
    BlockId *cells = begin_cells(section);
    for (int i = 0; i < SECTION_CELLS; i++) {
        const LegacyCell cell = section_legacy_cell(stored, i);
        const size_t slot = cell % (COUNT_OF(known) - 1);
        if (known[slot].cell == cell) {
            cells[i] = known[slot].value;
        } else if (legacy_needs_neighbours(cell)) {
            const VoxelPos pos = {{corner.x + (i & 15), corner.y + (i >> 8), corner.z + (i >> 4 & 15)}};
            TRY(states_of_legacy(states, legacy_key(cell, around, pos), &cells[i]));
        } else {
            TRY(states_of_legacy(states, cell, &cells[i]));
            known[slot].cell = cell;
            known[slot].value = cells[i];
        }
    }
    section->bits = 0;
    for (int i = 0; i < SECTION_CELLS; i++) section->bits |= cells[i];
    return STATUS_OK;
}

typedef uint8_t ByteRow __attribute__((vector_size(16)));
typedef BlockId HalfRow __attribute__((vector_size(16)));

/* Interleaving the first half of the rows with the second turns each cell's index by one bit. Four such rounds swap
 * the two halves of an index of 8 bits, and so the rows and the columns. */
INLINE void interleave_bytes(const ByteRow *in, ByteRow *out)
{
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        out[2 * i] = __builtin_shufflevector(in[i], in[i + 8], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        out[2 * i + 1] =
            __builtin_shufflevector(in[i], in[i + 8], 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
}

INLINE void interleave_ids(const HalfRow *in, HalfRow *out)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        out[2 * i] = __builtin_shufflevector(in[i], in[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
        out[2 * i + 1] = __builtin_shufflevector(in[i], in[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
}

/* The game's rows run along x, and ours along z. */
static void place_narrow_layer(const BlockId *restrict layer, uint8_t *restrict cells)
{
    ByteRow rows[SECTION_SIDE], mixed[SECTION_SIDE];
    for (int i = 0; i < LAYER_CELLS; i++) ((uint8_t *)rows)[i] = (uint8_t)layer[i];
    for (int round = 0; round < 2; round++) {
        interleave_bytes(rows, mixed);
        interleave_bytes(mixed, rows);
    }
    for (int x = 0; x < SECTION_SIDE; x++) memcpy(cells + x * CHUNK_AREA, &rows[x], sizeof *rows);
}

static void place_wide_layer(const BlockId *restrict layer, BlockId *restrict cells)
{
    for (int z = 0; z < SECTION_SIDE; z += 8)
        for (int x = 0; x < SECTION_SIDE; x += 8) {
            HalfRow rows[8], mixed[8];
            for (int i = 0; i < 8; i++) memcpy(&rows[i], layer + (z + i) * SECTION_SIDE + x, sizeof *rows);
            interleave_ids(rows, mixed);
            interleave_ids(mixed, rows);
            interleave_ids(rows, mixed);
            for (int i = 0; i < 8; i++) memcpy(cells + (x + i) * CHUNK_AREA + z, &mixed[i], sizeof *mixed);
        }
}

static void place(const Section *section, Chunk *chunk, int first)
{
    const bool is_narrow = chunk->layout == CHUNK_NARROW;
    for (int y = 0; y < SECTION_SIDE; y++, first += CHUNK_SIDE) {
        if (section->is_mixed && is_narrow)
            place_narrow_layer(section->cells + y * LAYER_CELLS, chunk->cells + first);
        else if (section->is_mixed)
            place_wide_layer(section->cells + y * LAYER_CELLS, chunk_wide_cells(chunk) + first);
        else if (is_narrow)
            for (int x = 0; x < SECTION_SIDE; x++)
                memset(chunk->cells + first + x * CHUNK_AREA, section->bits, SECTION_SIDE);
        else
            for (int x = 0; x < SECTION_SIDE; x++)
                for (int z = 0; z < SECTION_SIDE; z++)
                    chunk_wide_cells(chunk)[first + x * CHUNK_AREA + z] = section->bits;
    }
}

Chunk *sections_to_chunk(const Section *const sections[8])
{
    BlockId bits = 0;
    bool is_mixed = false;
    for (int i = 0; i < 8; i++) {
        bits |= sections[i]->bits;
        is_mixed |= sections[i]->is_mixed || sections[i]->bits != sections[0]->bits;
    }
    if (!is_mixed) return chunk_create_uniform(bits);
    Chunk *chunk = chunk_create(bits > UINT8_MAX ? CHUNK_WIDE : CHUNK_NARROW);
    for (int i = 0; i < 8; i++) place(sections[i], chunk, SECTION_SIDE * cell_index(i >> 2, i >> 1 & 1, i & 1));
    return chunk_seal(chunk);
}
