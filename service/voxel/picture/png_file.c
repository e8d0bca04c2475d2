#include "service/voxel/picture/png_file.h"

#include "service/base/memory.h"

#include <libdeflate.h>

enum { COLOR_TYPE_RGBA = 6, FILTER_BY_LEFT = 1, COMPRESSION_LEVEL = 1 };

static void put_chunk(Buffer *png, const char *type, const void *data, size_t size)
{
    buffer_put_u32(png, __builtin_bswap32((uint32_t)size));
    const size_t start = png->size;
    buffer_put_text(png, type);
    buffer_put(png, data, size);
    buffer_put_u32(png, __builtin_bswap32(libdeflate_crc32(0, png->data + start, png->size - start)));
}

/* Each byte less the one a pixel to its left. */
static void filter_row(const uint8_t *restrict row, size_t size, uint8_t *restrict filtered)
{
    *filtered++ = FILTER_BY_LEFT;
    memcpy(filtered, row, sizeof(Rgba));
    for (size_t i = sizeof(Rgba); i < size; i++) filtered[i] = (uint8_t)(row[i] - row[i - sizeof(Rgba)]);
}

void png_file_put(Buffer *png, const Rgba *pixels, uint32_t width, uint32_t height)
{
    const size_t row_size = width * sizeof(Rgba), size = (row_size + 1) * height;
    uint8_t *rows = memory_alloc(size);
    for (size_t y = 0; y < height; y++)
        filter_row((const uint8_t *)(pixels + y * width), row_size, rows + y * (row_size + 1));
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor) abort();
    const size_t room = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *packed = memory_alloc(room);
    const size_t packed_size = libdeflate_zlib_compress(compressor, rows, size, packed, room);
    libdeflate_free_compressor(compressor);
    free(rows);

    uint8_t header[13] = {[8] = 8, COLOR_TYPE_RGBA};
    memcpy(header, (uint32_t[]){__builtin_bswap32(width), __builtin_bswap32(height)}, 2 * sizeof(uint32_t));
    buffer_put_text(png, "\x89PNG\r\n\x1a\n");
    put_chunk(png, "IHDR", header, sizeof header);
    put_chunk(png, "IDAT", packed, packed_size);
    put_chunk(png, "IEND", NULL, 0);
    free(packed);
}
