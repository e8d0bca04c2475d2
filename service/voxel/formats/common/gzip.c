#include "service/voxel/formats/common/gzip.h"

#include "service/base/checkpoint.h"
#include "service/base/memory.h"

#include <assert.h>
#include <inttypes.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    TRIAL_BYTES = 4 << 20,
    STEP_BYTES = 64 << 10,
    PACK_LEVEL = 4,
    PACK_MEMORY_LEVEL = 8
};

static bool member_follows(const z_stream *stream)
{
    return stream->avail_in >= 2 && stream->next_in[0] == 0x1f && stream->next_in[1] == 0x8b;
}

/* Unpacks into `room`, starting over at its beginning whenever it is full, and gives the whole size. */
static Status unpack_round(Bytes packed, uint64_t limit, uint8_t *room, size_t room_size, uint64_t *size)
{
    z_stream stream = {.next_in = packed.data, .avail_in = (uInt)packed.size};
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK) abort();
    int result = Z_OK;
    Status status = STATUS_OK;
    for (*size = 0; result == Z_OK && *size <= limit && (status = checkpoint()) == STATUS_OK;) {
        const size_t used = *size % room_size;
        stream.next_out = room + used;
        stream.avail_out = (uInt)LESSER(room_size - used, (size_t)STEP_BYTES);
        uInt before = stream.avail_out;
        result = inflate(&stream, Z_NO_FLUSH);
        *size += before - stream.avail_out;
        if (result == Z_STREAM_END && member_follows(&stream)) result = inflateReset(&stream);
    }

    if (*size > limit)
        status = FAIL(STATUS_TOO_LARGE, "the file unpacks past the limit of %" PRIu64 " bytes; split it", limit);
    else if (result == Z_BUF_ERROR)
        status = FAIL(STATUS_INVALID, "the gzipped file is cut off; send all of it");
    else if (result != Z_STREAM_END && status == STATUS_OK)
        status = FAIL(STATUS_INVALID, "the gzipped file is damaged: %s", stream.msg ? stream.msg : "bad data");
    inflateEnd(&stream);
    return status;
}

Status gzip_unpack(Bytes packed, uint64_t limit, Buffer *out)
{
    assert(packed.size < UINT32_MAX && limit < UINT32_MAX && out->size == 0);
    uint64_t size;
    TRY(unpack_round(packed, limit, buffer_reserve(out, TRIAL_BYTES), TRIAL_BYTES, &size));
    if (size > TRIAL_BYTES) TRY(unpack_round(packed, limit, buffer_reserve(out, size), size, &size));
    out->size = size;
    return STATUS_OK;
}

Status gzip_pack(Bytes plain, Buffer *out)
{
    assert(plain.size < INT32_MAX);
    z_stream stream = {.next_in = plain.data};
    if (deflateInit2(&stream, PACK_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, PACK_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        abort();
    stream.avail_out = (uInt)deflateBound(&stream, plain.size);
    stream.next_out = buffer_reserve(out, stream.avail_out);
    /* With room for the worst case, each call takes all that it is given. */
    Status status = STATUS_OK;
    for (int result = Z_OK; result != Z_STREAM_END && (status = checkpoint()) == STATUS_OK;) {
        const size_t left = plain.size - stream.total_in;
        stream.avail_in = (uInt)LESSER(left, (size_t)STEP_BYTES);
        if ((result = deflate(&stream, left > STEP_BYTES ? Z_NO_FLUSH : Z_FINISH)) < 0) abort();
    }
    out->size += stream.total_out;
    deflateEnd(&stream);
    return status;
}
