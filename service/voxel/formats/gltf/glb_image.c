#include "service/voxel/formats/gltf/glb_image.h"

#include "service/base/memory.h"

#include <png.h>

/* Keeps the pixels only: glTF allows no colour profile, pixel shape or animation. */
static Buffer bare_png(Bytes png)
{
    enum { SIGNATURE_BYTES = 8, FRAME_BYTES = 12 };
    static const char *const kept[] = {"IHDR", "PLTE", "tRNS", "IDAT", "IEND"};
    Buffer bare = {0};
    Reader reader = reader_over(png);
    const uint8_t *signature = reader_take(&reader, SIGNATURE_BYTES);
    if (signature) buffer_put(&bare, signature, SIGNATURE_BYTES);
    while (reader_left(&reader) > 0) {
        const uint8_t *chunk = reader.at;
        size_t size = (size_t)__builtin_bswap32(reader_u32(&reader)) + FRAME_BYTES;
        if (!reader_take(&reader, size - sizeof(uint32_t))) break;
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            if (memcmp(chunk + sizeof(uint32_t), kept[i], 4) == 0) buffer_put(&bare, chunk, size);
    }
    return bare;
}

static bool is_translucent(Bytes png)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&image, png.data, png.size)) return false;
    bool translucent = false;
    if (image.format & PNG_FORMAT_FLAG_ALPHA) {
        image.format = PNG_FORMAT_RGBA;
        size_t size = PNG_IMAGE_SIZE(image);
        uint8_t *pixels = memory_alloc(size);
        if (png_image_finish_read(&image, NULL, pixels, 0, NULL))
            for (size_t alpha = 3; alpha < size; alpha += 4) translucent |= pixels[alpha] < UINT8_MAX;
        free(pixels);
    }
    png_image_free(&image);
    return translucent;
}

GlbImage glb_image_from_png(const char *name, Bytes png)
{
    return (GlbImage){name, bare_png(png), is_translucent(png)};
}
