#include "service/voxel/formats/anvil/region.h"

#include "service/base/memory.h"

#include <libdeflate.h>
#include <lz4.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SECTOR_BYTES = 4096, OUTSIDE = 128, COMPRESSION_CUSTOM = 127, FIRST_ROOM = 1 << 17 };

uint64_t region_record_offset(const uint8_t table[REGION_TABLE_BYTES], ColumnPos pos)
{
    const uint8_t *entry = table + 4 * ((pos.z & (REGION_SIDE - 1)) * REGION_SIDE + (pos.x & (REGION_SIDE - 1)));
    return (uint64_t)(entry[0] << 16 | entry[1] << 8 | entry[2]) * SECTOR_BYTES;
}

Status region_record_head(const uint8_t bytes[RECORD_HEAD_BYTES], RecordHead *head)
{
    Reader reader = reader_over((Bytes){bytes, RECORD_HEAD_BYTES});
    const uint32_t length = __builtin_bswap32(reader_u32(&reader));
    if (length == 0 || length > COLUMN_BYTES_MAX) return FAIL(STATUS_INVALID, "its record claims %u bytes", length);
    *head = (RecordHead){bytes[4] & (OUTSIDE - 1), bytes[4] >= OUTSIDE, length - 1};
    return STATUS_OK;
}

static Status too_large(size_t limit)
{
    return FAIL(STATUS_TOO_LARGE, "it unpacks past the limit of %zu MiB", limit >> 20);
}

/* Neither stream says beforehand how much it holds, so one that does not fit is begun again with more room. */
static Status inflate(Unpacker *unpacker, bool is_gzip, Bytes packed, size_t limit, Buffer *out)
{
    if (!unpacker->inflater) unpacker->inflater = libdeflate_alloc_decompressor();
    if (!unpacker->inflater) abort();
    for (size_t room = GREATER(out->capacity, FIRST_ROOM);; room *= 4) {
        room = LESSER(room, limit);
        size_t size;
        const enum libdeflate_result result = (is_gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress)(
            unpacker->inflater, packed.data, packed.size, buffer_reserve(out, room), room, &size);
        if (result == LIBDEFLATE_SUCCESS) {
            out->size = size;
            return STATUS_OK;
        }
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
            return FAIL(STATUS_INVALID, "its %s stream is cut off or damaged", is_gzip ? "gzip" : "zlib");
        if (room == limit) return too_large(limit);
    }
}

/* The framing of lz4-java. Each block has a magic, a method, both sizes and a checksum, and an empty one is the last.
 */
static Status unpack_lz4(Bytes packed, size_t limit, Buffer *out)
{
    enum { MAGIC_BYTES = 8, METHOD_BITS = 0xf0, STORED = 0x10, COMPRESSED = 0x20, CHECKSUM_BITS = 0xfffffff };
    const uint32_t checksum_seed = 0x9747b28c;
    for (Reader reader = reader_over(packed);;) {
        const uint8_t *magic = reader_take(&reader, MAGIC_BYTES);
        const unsigned method = reader_u8(&reader) & METHOD_BITS;
        const uint32_t packed_size = reader_u32(&reader), size = reader_u32(&reader), checksum = reader_u32(&reader);
        const uint8_t *block = reader_take(&reader, packed_size);
        if (reader.failed || memcmp(magic, "LZ4Block", MAGIC_BYTES) != 0) break;
        if (size == 0) return STATUS_OK;
        if (size > limit - out->size) return too_large(limit);

        uint8_t *plain = buffer_reserve(out, size);
        if (method == STORED && packed_size == size)
            memcpy(plain, block, size);
        else if (method != COMPRESSED ||
                 LZ4_decompress_safe((const char *)block, (char *)plain, (int)packed_size, (int)size) != (int)size)
            break;
        if ((XXH32(plain, size, checksum_seed) & CHECKSUM_BITS) != checksum) break;
        out->size += size;
    }
    return FAIL(STATUS_INVALID, "its LZ4 stream is cut off or damaged");
}

Status unpacker_run(Unpacker *unpacker, unsigned compression, Bytes packed, size_t limit, Buffer *out)
{
    out->size = 0;
    switch (compression) {
    case COMPRESSION_GZIP:
    case COMPRESSION_ZLIB: return inflate(unpacker, compression == COMPRESSION_GZIP, packed, limit, out);
    case COMPRESSION_LZ4: return unpack_lz4(packed, limit, out);
    case COMPRESSION_NONE:
        if (packed.size > limit) return too_large(limit);
        buffer_put(out, packed.data, packed.size);
        return STATUS_OK;
    case COMPRESSION_CUSTOM: return FAIL(STATUS_INVALID, "it has a compression of a modded server's own");
    default: return FAIL(STATUS_INVALID, "it has the unknown compression %u", compression);
    }
}

void unpacker_free(Unpacker *unpacker)
{
    libdeflate_free_decompressor(unpacker->inflater);
    unpacker->inflater = NULL;
}
