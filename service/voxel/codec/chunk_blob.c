#include "service/voxel/codec/chunk_blob.h"

#include "service/voxel/codec/runs.h"

#include <lz4.h>

enum {
    BLOB_VERSION = 1,
    ENCODING_UNIFORM = 0,
    ENCODING_RUNS = 1,
    ENCODING_PACKED = 2,
    COMPRESSED = 128,
    /* Packed cells are never larger, and runs are used only where they are smaller. */
    BODY_MAX = CHUNK_CELLS * 2,
    /* Few chunks of natural land are larger, and on smaller ones lz4 saves too little for its time. */
    LARGE_BODY_BYTES = 16 << 10,
};

typedef struct {
    uint32_t count;
    BlockId *blocks;
    uint16_t *places; /* by block id: its index plus 1, or 0 */
} Palette;

static int packed_bits(uint32_t palette_count)
{
    return palette_count <= 2 ? 1 : palette_count <= 4 ? 2 : palette_count <= 16 ? 4 : palette_count <= 256 ? 8 : 16;
}

static int find_wide_run_ends(const BlockId *cells, uint16_t *ends)
{
    int count = 0;
    for (int i = 0; i < CHUNK_CELLS - 1; i++) {
        ends[count] = (uint16_t)i;
        count += cells[i] != cells[i + 1];
    }
    ends[count] = CHUNK_CELLS - 1;
    return count + 1;
}

/* Builds the palette, and gives each run's index in it. */
static void index_runs(const Chunk *chunk, const uint16_t *ends, int run_count, Palette *palette, uint16_t *indices)
{
    const bool narrow = chunk->layout == CHUNK_NARROW;
    uint16_t *const places = palette->places;
#pragma GCC unroll 4
    for (int i = 0; i < run_count; i++) {
        const BlockId block = narrow ? chunk->cells[ends[i]] : chunk_wide_cells(chunk)[ends[i]];
        uint16_t place = places[block];
        if (__builtin_expect(!place, 0)) {
            palette->blocks[palette->count++] = block;
            place = places[block] = (uint16_t)palette->count;
        }
        indices[i] = (uint16_t)(place - 1);
    }
}

enum { GROUP = 16 };

/* Of a group of runs that are not the first. False if any takes more than a byte. */
static bool put_short_lengths(uint8_t *restrict lengths, const uint16_t *restrict ends)
{
    uint16_t all_bits = 0;
#pragma GCC unroll 1
    for (int i = 0; i < GROUP; i++) {
        const uint16_t extra = (uint16_t)(ends[i] - ends[i - 1] - 1);
        lengths[i] = (uint8_t)extra;
        all_bits |= extra;
    }
    return all_bits < 0x80;
}

static void put_runs(Buffer *body, const uint16_t *ends, const uint16_t *indices, int run_count, bool wide_indices)
{
    buffer_put_varint(body, (uint64_t)run_count);
    uint8_t *at = buffer_reserve(body, (size_t)run_count * 5);
    if (wide_indices)
        memcpy(at, indices, (size_t)run_count * 2);
    else
        for (int i = 0; i < run_count; i++) at[i] = (uint8_t)indices[i];
    at += wide_indices ? run_count * 2 : run_count;
    for (int i = 0; i < run_count;) {
        const int count = i ? LESSER(run_count - i, GROUP) : 1;
        if (count == GROUP && put_short_lengths(at, ends + i)) {
            at += GROUP;
            i += GROUP;
            continue;
        }
        for (const int end = i + count; i < end; i++) {
            unsigned extra = (unsigned)(ends[i] - (i ? ends[i - 1] + 1 : 0));
            for (; extra >= 0x80; extra >>= 7) *at++ = (uint8_t)(extra | 0x80);
            *at++ = (uint8_t)extra;
        }
    }
    body->size = (size_t)(at - body->data);
}

static void put_packed(Buffer *body, const Chunk *chunk, const Palette *palette)
{
    const int bits = packed_bits(palette->count), per_word = 64 / bits;
    for (int first = 0; first < CHUNK_CELLS; first += per_word) {
        uint64_t word = 0;
        for (int i = 0; i < per_word; i++)
            word |= (uint64_t)(palette->places[chunk_get(chunk, first + i)] - 1) << i * bits;
        buffer_put_u64(body, word);
    }
}

/* Appends the body only if lz4 makes it smaller than `worthwhile`, and says whether it did. */
static bool put_compressed(Buffer *blob, Bytes body, size_t worthwhile)
{
    size_t start = blob->size;
    buffer_put_varint(blob, body.size);
    int room = LZ4_compressBound((int)body.size);
    blob->size += (size_t)LZ4_compress_default((const char *)body.data, (char *)buffer_reserve(blob, (size_t)room),
                                               (int)body.size, room);
    if (blob->size - start < worthwhile) return true;
    blob->size = start;
    return false;
}

static void put_palette(Buffer *blob, const BlockId *blocks, uint32_t count)
{
    buffer_put_varint(blob, count);
    for (uint32_t i = 0; i < count; i++) buffer_put_varint(blob, blocks[i]);
}

static void encode(const Chunk *chunk, size_t compressed_from, Buffer *blob)
{
    buffer_put_u8(blob, BLOB_VERSION);
    if (chunk->layout == CHUNK_UNIFORM) {
        buffer_put_u8(blob, ENCODING_UNIFORM);
        buffer_put_u16(blob, chunk->uniform);
        return;
    }

    const bool narrow = chunk->layout == CHUNK_NARROW;
    uint16_t ends[RUN_ENDS_ROOM], indices[CHUNK_CELLS], narrow_places[256] = {0};
    BlockId blocks[CHUNK_CELLS];
    Palette palette = {0, blocks, narrow ? narrow_places : memory_zeroed(UINT16_MAX + 1, sizeof(uint16_t))};
    int run_count =
        narrow ? KERNEL_PICK(find_run_ends)(chunk->cells, ends) : find_wide_run_ends(chunk_wide_cells(chunk), ends);
    index_runs(chunk, ends, run_count, &palette, indices);

    Buffer body = {0};
    uint8_t encoding = ENCODING_RUNS;
    put_runs(&body, ends, indices, run_count, palette.count > 256);
    if (body.size > CHUNK_CELLS / 8 * (size_t)packed_bits(palette.count)) {
        encoding = ENCODING_PACKED;
        body.size = 0;
        put_packed(&body, chunk, &palette);
    }

    size_t encoding_at = blob->size;
    buffer_put_u8(blob, encoding);
    put_palette(blob, blocks, palette.count);
    /* On noise, lz4 finds many tiny matches that save little, and take longer to unpack than all the rest. */
    const size_t worthwhile = encoding == ENCODING_PACKED ? body.size / 2 : body.size;
    if (body.size >= compressed_from && put_compressed(blob, buffer_bytes(&body), worthwhile))
        blob->data[encoding_at] |= COMPRESSED;
    else
        buffer_put(blob, body.data, body.size);

    buffer_free(&body);
    if (!narrow) free(palette.places);
}

void chunk_encode(const Chunk *chunk, Buffer *blob)
{
    encode(chunk, 0, blob);
}

void chunk_encode_quickly(const Chunk *chunk, Buffer *blob)
{
    encode(chunk, LARGE_BODY_BYTES, blob);
}

static bool read_runs(Reader *body, const Palette *palette, Chunk **chunk)
{
    const uint64_t run_count = reader_varint(body);
    const bool wide_indices = palette->count > 256, narrow = (*chunk)->layout == CHUNK_NARROW;
    const uint8_t *indices = run_count <= CHUNK_CELLS ? reader_take(body, run_count << wide_indices) : NULL;
    if (!indices) return false;

    if (narrow) {
        uint8_t blocks[256], greatest = 0;
        for (uint32_t i = 0; i < palette->count; i++) blocks[i] = (uint8_t)palette->blocks[i];
        for (size_t i = 0; i < run_count; i++) greatest = GREATER(greatest, indices[i]);
        return greatest < palette->count && KERNEL_PICK(fill_runs)(*chunk, blocks, indices, run_count, body);
    }
    size_t filled = 0;
    for (size_t i = 0; i < run_count; i++) {
        uint32_t index = wide_indices ? indices[2 * i] | (uint32_t)indices[2 * i + 1] << 8 : indices[i];
        uint64_t extra = reader_varint(body);
        if (index >= palette->count || extra >= CHUNK_CELLS - filled) return false;
        chunk_fill(chunk, (int)filled, (int)extra + 1, palette->blocks[index]);
        filled += extra + 1;
    }
    return filled == CHUNK_CELLS;
}

/* Turns each packed byte into its cells with one look-up. `per_byte` is a constant in each inlined copy. */
static inline __attribute__((always_inline)) bool expand_bytes(const uint8_t *restrict packed, int per_byte,
                                                               const Palette *palette, uint8_t *restrict cells)
{
    const int bits = 8 / per_byte;
    uint64_t expansions[256] = {0};
    uint8_t invalid[256] = {0}, any_invalid = 0;
    for (uint32_t byte = 0; byte < 256; byte++)
        for (int i = 0; i < per_byte; i++) {
            const uint32_t index = byte >> i * bits & ((1u << bits) - 1);
            invalid[byte] |= index >= palette->count;
            if (!invalid[byte]) expansions[byte] |= (uint64_t)palette->blocks[index] << 8 * i;
        }
    const int count = CHUNK_CELLS / per_byte;
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        memcpy(cells + i * per_byte, &expansions[packed[i]], (size_t)per_byte);
        any_invalid |= invalid[packed[i]];
    }
    return !any_invalid;
}

static bool read_packed(Reader *body, const Palette *palette, Chunk **chunk)
{
    const int bits = packed_bits(palette->count);
    const uint8_t *packed = reader_take(body, CHUNK_CELLS / 8 * (size_t)bits);
    if (!packed) return false;
    if ((*chunk)->layout == CHUNK_NARROW) switch (bits) {
        case 1: return expand_bytes(packed, 8, palette, (*chunk)->cells);
        case 2: return expand_bytes(packed, 4, palette, (*chunk)->cells);
        case 4: return expand_bytes(packed, 2, palette, (*chunk)->cells);
        default: return expand_bytes(packed, 1, palette, (*chunk)->cells);
        }
    for (int cell = 0; cell < CHUNK_CELLS; cell++) {
        const uint8_t *first = packed + cell * bits / 8;
        const uint32_t index =
            bits == 16 ? first[0] | (uint32_t)first[1] << 8 : first[0] >> cell * bits % 8 & ((1u << bits) - 1);
        if (index >= palette->count) return false;
        chunk_wide_cells(*chunk)[cell] = palette->blocks[index];
    }
    return true;
}

/* Gives how many blocks it has, or 0 if it is malformed. */
static uint32_t read_palette(Reader *reader, BlockId blocks[CHUNK_CELLS])
{
    uint64_t count = reader_varint(reader), all_bits = 0;
    if (count < 2 || count > CHUNK_CELLS) return 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t block = reader_varint(reader);
        blocks[i] = (BlockId)block;
        all_bits |= block;
    }
    return reader->failed || all_bits > UINT16_MAX ? 0 : (uint32_t)count;
}

/* Leaves the reader over the plain body. */
static bool unpack_body(Reader *reader, uint8_t encoding, uint8_t room[BODY_MAX])
{
    if (!(encoding & COMPRESSED)) return true;
    const uint64_t size = reader_varint(reader);
    if (reader->failed || size > BODY_MAX || reader_left(reader) > BODY_MAX ||
        LZ4_decompress_safe((const char *)reader->at, (char *)room, (int)reader_left(reader), (int)size) != (int)size)
        return false;
    *reader = reader_over((Bytes){room, size});
    return true;
}

static Chunk *read_cells(Reader reader, uint8_t encoding)
{
    BlockId blocks[CHUNK_CELLS], all_bits = 0;
    uint8_t room[BODY_MAX];
    const Palette palette = {read_palette(&reader, blocks), blocks, NULL};
    if (!palette.count || !unpack_body(&reader, encoding, room)) return NULL;
    for (uint32_t i = 0; i < palette.count; i++) all_bits |= blocks[i];

    encoding &= ~COMPRESSED;
    Chunk *chunk = chunk_create(all_bits > UINT8_MAX || palette.count > 256 ? CHUNK_WIDE : CHUNK_NARROW);
    bool valid = (encoding == ENCODING_RUNS && read_runs(&reader, &palette, &chunk)) ||
                 (encoding == ENCODING_PACKED && read_packed(&reader, &palette, &chunk));
    if (valid && !reader.failed && reader_left(&reader) == 0) return chunk_seal(chunk);
    chunk_release(chunk);
    return NULL;
}

Status chunk_decode(Bytes blob, Chunk **chunk)
{
    Reader reader = reader_over(blob);
    uint8_t version = reader_u8(&reader), encoding = reader_u8(&reader);
    if (version != BLOB_VERSION) return FAIL(STATUS_DAMAGED, "a chunk blob has the unknown version %u", version);

    if (encoding == ENCODING_UNIFORM)
        *chunk = reader_left(&reader) == sizeof(BlockId) ? chunk_create_uniform(reader_u16(&reader)) : NULL;
    else
        *chunk = read_cells(reader, encoding);
    return *chunk ? STATUS_OK : FAIL(STATUS_DAMAGED, "a chunk blob is cut short or malformed");
}

/* Adds up the runs' lengths by their index. False unless `lengths` holds just theirs. */
static bool count_runs(const uint8_t *indices, size_t run_count, Bytes lengths, uint32_t counts[256])
{
    const uint8_t *at = lengths.data, *end = at + lengths.size;
    for (size_t i = 0; i < run_count; i++) {
        for (uint64_t eight; i + 8 < run_count && end - at >= 8; i += 8, at += 8) {
            memcpy(&eight, at, sizeof eight);
            if (eight & EVERY_BYTE << 7) break;
            for (int run = 0; run < 8; run++) counts[indices[i + run]] += at[run] + 1u;
        }
        if (at == end) return false;
        uint64_t extra = *at++;
        if (__builtin_expect(extra >= 0x80, 0)) {
            Reader rest = {at - 1, end, false};
            extra = reader_long_varint(&rest);
            at = rest.at;
            if (rest.failed || extra >= CHUNK_CELLS) return false;
        }
        counts[indices[i]] += (uint32_t)extra + 1;
    }
    return at == end;
}

/* False if the blob is of another kind, or is malformed. */
static bool count_short_runs(Bytes blob, BlockCounts *list)
{
    BlockId blocks[CHUNK_CELLS];
    uint8_t room[BODY_MAX], greatest = 0;
    Reader reader = reader_over(blob);
    const uint8_t version = reader_u8(&reader), encoding = reader_u8(&reader);
    if (version != BLOB_VERSION || (encoding & ~COMPRESSED) != ENCODING_RUNS) return false;
    const uint32_t count = read_palette(&reader, blocks);
    if (count == 0 || count > 256 || !unpack_body(&reader, encoding, room)) return false;
    const uint64_t run_count = reader_varint(&reader);
    const uint8_t *indices = run_count <= CHUNK_CELLS ? reader_take(&reader, run_count) : NULL;
    uint32_t counts[256] = {0}, total = 0;
    if (!indices || !count_runs(indices, run_count, reader_rest(&reader), counts)) return false;
    for (size_t i = 0; i < run_count; i++) greatest = GREATER(greatest, indices[i]);
    for (uint32_t i = 0; i < count; i++) total += counts[i];
    if (greatest >= count || total != CHUNK_CELLS) return false;
    *list = (BlockCounts){memory_alloc(count * sizeof *list->items), 0};
    for (uint32_t i = 0; i < count; i++)
        if (counts[i]) list->items[list->count++] = (BlockCount){blocks[i], counts[i]};
    return true;
}

Status counted_blob_make(Bytes blob, CountedBlob *counted)
{
    if (!count_short_runs(blob, &counted->counts)) {
        Chunk *chunk = NULL;
        Tally tally = {0};
        TRY(chunk_decode(blob, &chunk));
        tally_add_cells(&tally, chunk, 0, CHUNK_CELLS);
        counted->counts = tally_list(&tally);
        tally_free(&tally);
        chunk_release(chunk);
    }
    counted->bytes = (Buffer){0};
    counted->rest = blob;
    return STATUS_OK;
}

CountedBlob counted_blob_map(const CountedBlob *blob, BlockMapper *map, const void *context)
{
    const BlockCounts counts = blob->counts;
    CountedBlob mapped = {.counts = {memory_copy(counts.items, counts.count * sizeof *counts.items), counts.count}};
    for (uint32_t i = 0; i < counts.count; i++) mapped.counts.items[i].block = map(context, counts.items[i].block);

    Reader reader = reader_over(blob->rest);
    const uint8_t version = reader_u8(&reader), encoding = reader_u8(&reader);
    buffer_put_u8(&mapped.bytes, version);
    buffer_put_u8(&mapped.bytes, encoding);
    if (encoding == ENCODING_UNIFORM) {
        buffer_put_u16(&mapped.bytes, map(context, reader_u16(&reader)));
        return mapped;
    }
    BlockId blocks[CHUNK_CELLS];
    const uint32_t count = read_palette(&reader, blocks);
    for (uint32_t i = 0; i < count; i++) blocks[i] = map(context, blocks[i]);
    put_palette(&mapped.bytes, blocks, count);
    mapped.rest = reader_rest(&reader);
    return mapped;
}

Bytes counted_blob_join(CountedBlob *blob)
{
    buffer_put(&blob->bytes, blob->rest.data, blob->rest.size);
    blob->rest = (Bytes){0};
    return buffer_bytes(&blob->bytes);
}

void counted_blob_free(CountedBlob *blob)
{
    buffer_free(&blob->bytes);
    free(blob->counts.items);
    *blob = (CountedBlob){0};
}
