/* A column's record: its head, and each compression. */
#include "service/voxel/formats/anvil/region.h"
#include "service/voxel/formats/common/gzip.h"
#include "tests/fuzz/target.h"

#include <lz4.h>
#include <zlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LIMIT = 1 << 18 };

static void try_input(Bytes input)
{
    RecordHead head;
    if (input.size < RECORD_HEAD_BYTES || !ACCEPTED(region_record_head(input.data, &head))) return;
    Unpacker unpacker = {0};
    Buffer plain = {0}, second = {0};
    const Bytes packed = {input.data + RECORD_HEAD_BYTES, input.size - RECORD_HEAD_BYTES};
    if (ACCEPTED(unpacker_run(&unpacker, head.compression, packed, LIMIT, &plain))) {
        assert(plain.size <= LIMIT);
        assert(unpacker_run(&unpacker, head.compression, packed, plain.size, &second) == STATUS_OK);
        assert(bytes_equal(&plain, &second));
        assert(!plain.size ||
               unpacker_run(&unpacker, head.compression, packed, plain.size - 1, &second) == STATUS_TOO_LARGE);
    }
    buffer_free(&plain);
    buffer_free(&second);
    unpacker_free(&unpacker);
}

static void put_lz4_head(Buffer *sample, uint32_t packed_size, uint32_t size, uint32_t checksum)
{
    buffer_put_text(sample, "LZ4Block\x20");
    buffer_put_u32(sample, packed_size);
    buffer_put_u32(sample, size);
    buffer_put_u32(sample, checksum);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static const uint8_t zeros[LIMIT + 1];
    const Bytes plain = {zeros, choice / 4 % 2 ? sizeof zeros : 500};
    const Compression compression = COMPRESSION_GZIP + choice % 4;
    uint8_t packed[4096];
    uLongf size = sizeof packed;
    buffer_put(sample, "\0\0\1\0", 4);
    buffer_put_u8(sample, (uint8_t)compression);
    if (compression == COMPRESSION_GZIP && gzip_pack(plain, sample) != STATUS_OK) abort();
    if (compression == COMPRESSION_ZLIB && compress(packed, &size, plain.data, plain.size) == Z_OK)
        buffer_put(sample, packed, size);
    if (compression != COMPRESSION_LZ4) return;
    size = (uLongf)LZ4_compress_default((const char *)plain.data, (char *)packed, (int)plain.size, sizeof packed);
    put_lz4_head(sample, (uint32_t)size, (uint32_t)plain.size, XXH32(plain.data, plain.size, 0x9747b28c) & 0xfffffff);
    buffer_put(sample, packed, size);
    put_lz4_head(sample, 0, 0, 0);
}
