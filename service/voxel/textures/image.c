#include "service/voxel/textures/image.h"

#include "service/base/memory.h"

#include <png.h>

void image_encode_png(const uint8_t *rgba, uint32_t width, uint32_t height, Buffer *png)
{
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    /* With room for the worst case, this fails only for lack of memory. */
    if (!png_image_write_to_memory(&image, buffer_reserve(png, size), &size, 0, rgba, 0, NULL)) abort();
    png->size += size;
}

Status image_check_png(Bytes png, uint32_t side_max)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (png.size == 0) return FAIL(STATUS_INVALID, "the body is empty; send a PNG file");
    if (!png_image_begin_read_from_memory(&image, png.data, png.size))
        return FAIL(STATUS_INVALID, "the body is not a readable PNG file: %s", image.message);
    if (image.width > side_max || image.height > side_max) {
        png_image_free(&image);
        return FAIL(STATUS_TOO_LARGE, "the PNG is %u by %u pixels; scale it down to at most %u a side", image.width,
                    image.height, side_max);
    }
    image.format = PNG_FORMAT_RGBA;
    void *pixels = memory_alloc(PNG_IMAGE_SIZE(image));
    int decoded = png_image_finish_read(&image, NULL, pixels, 0, NULL);
    free(pixels);
    return decoded ? STATUS_OK : FAIL(STATUS_INVALID, "the PNG file is damaged: %s", image.message);
}
