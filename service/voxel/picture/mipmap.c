#include "service/voxel/picture/mipmap.h"

#include <png.h>

/* Each pixel is the mean of those that it covers. Clear ones lend it no colour. */
static void resample(const Rgba *source, uint32_t width, uint32_t height, Rgba *target, uint32_t side)
{
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++) {
            const uint32_t left = x * width / side, right = GREATER((x + 1) * width / side, left + 1);
            const uint32_t top = y * height / side, bottom = GREATER((y + 1) * height / side, top + 1);
            Vec sum = {0};
            float alpha = 0;
            for (uint32_t row = top; row < bottom; row++)
                for (uint32_t column = left; column < right; column++) {
                    const Vec color = vec_from_rgba(source[row * width + column]);
                    sum += vec_with_alpha(color, 1) * (color[3] + 1e-4f);
                    alpha += color[3];
                }
            *target++ = vec_to_rgba(vec_with_alpha(sum / sum[3], alpha / (float)((right - left) * (bottom - top))));
        }
}

static Mipmap *build(const Rgba *pixels, uint32_t width, uint32_t height)
{
    int shift = 0;
    while (shift < MIPMAP_SHIFT_MAX && 1u << shift < GREATER(width, height)) shift++;
    Mipmap *mipmap = shared_create(sizeof *mipmap + (size_t)mipmap_copy_start(shift + 1) * sizeof(Rgba));
    mipmap->shift = shift;
    mipmap->has_alpha = false;
    for (uint32_t i = 0; i < width * height; i++) mipmap->has_alpha |= pixels[i][3] < UINT8_MAX;
    for (; shift >= 0; shift--) {
        Rgba *copy = mipmap->pixels + mipmap_copy_start(shift);
        resample(pixels, width, height, copy, 1u << shift);
        pixels = copy;
        width = height = 1u << shift;
    }
    return mipmap;
}

const Mipmap *mipmap_from_png(Bytes png)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png.size || !png_image_begin_read_from_memory(&image, png.data, png.size)) return NULL;
    image.format = PNG_FORMAT_RGBA;
    Rgba *pixels = memory_alloc(PNG_IMAGE_SIZE(image));
    const bool is_whole = png_image_finish_read(&image, NULL, pixels, 0, NULL);
    const Mipmap *mipmap = is_whole ? build(pixels, image.width, image.height) : NULL;
    free(pixels);
    return mipmap;
}
