/* libpng's simple interface would turn 16-bit values by their gamma, so this uses the one that reads rows. */
#include "service/voxel/formats/heightmap_png.h"

#include "service/base/checkpoint.h"

#include <png.h>
#include <string.h>

enum { SIGNATURE_BYTES = 8 };

typedef struct {
    Bytes rest;
    png_structp png;
    png_infop info;
    uint8_t *row;
    Elevation *elevation;
} Decoder;

static void on_error(png_structp png, png_const_charp message)
{
    status_explain("the PNG file is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void take_bytes(png_structp png, png_bytep bytes, size_t count)
{
    Bytes *rest = png_get_io_ptr(png);
    if (count > rest->size) png_error(png, "it ends too soon");
    memcpy(bytes, rest->data, count);
    *rest = (Bytes){rest->data + count, rest->size - count};
}

/* The row has 16 bits a channel, and holds every `step`th pixel from column `first`. */
static Status take_row(const Decoder *decoder, uint32_t y, uint32_t first, uint32_t step)
{
    const size_t channels = png_get_channels(decoder->png, decoder->info);
    const uint32_t width = decoder->elevation->width;
    uint16_t *values = decoder->elevation->values + (size_t)y * width;
    const uint8_t *pixel = decoder->row;
    for (uint32_t x = first; x < width; x += step, pixel += 2 * channels) {
        if (channels >= 3 && memcmp(pixel, pixel + 2, 4) != 0)
            return FAIL(STATUS_INVALID,
                        "the PNG is a colour image: the pixel in column %u of row %u is not grey; a heightmap must "
                        "be grey, with black for low and white for high",
                        x, y);
        values[x] = (uint16_t)(pixel[0] << 8 | pixel[1]);
    }
    return checkpoint();
}

static Status read_pixels(Decoder *decoder, uint32_t side_max)
{
    png_structp png = decoder->png;
    png_set_read_fn(png, &decoder->rest, take_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* skips text and profiles unread */
    png_read_info(png, decoder->info);
    const uint32_t width = png_get_image_width(png, decoder->info), height = png_get_image_height(png, decoder->info);
    if (width > side_max || height > side_max)
        return FAIL(STATUS_TOO_LARGE, "the PNG is %u by %u pixels; crop it or scale it down to at most %u a side",
                    width, height, side_max);
    png_set_expand_16(png);
    png_read_update_info(png, decoder->info);
    decoder->row = memory_alloc(png_get_rowbytes(png, decoder->info));
    decoder->elevation = elevation_create(width, height);

    const bool is_interlaced = png_get_interlace_type(png, decoder->info) == PNG_INTERLACE_ADAM7;
    for (uint32_t pass = 0; pass < (is_interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); pass++) {
        const uint32_t first_x = is_interlaced ? PNG_PASS_START_COL(pass) : 0,
                       first_y = is_interlaced ? PNG_PASS_START_ROW(pass) : 0,
                       x_step = is_interlaced ? PNG_PASS_COL_OFFSET(pass) : 1,
                       y_step = is_interlaced ? PNG_PASS_ROW_OFFSET(pass) : 1;
        for (uint32_t y = first_y; y < height && first_x < width; y += y_step) {
            png_read_row(png, decoder->row, NULL);
            TRY(take_row(decoder, y, first_x, x_step));
        }
    }
    png_read_end(png, NULL);
    elevation_seal(decoder->elevation);
    return STATUS_OK;
}

static Status decode(Decoder *decoder, uint32_t side_max)
{
    if (setjmp(png_jmpbuf(decoder->png))) return STATUS_INVALID;
    return read_pixels(decoder, side_max);
}

Status heightmap_png_read(Bytes png, uint32_t side_max, const Elevation **elevation)
{
    *elevation = NULL;
    if (png.size < SIGNATURE_BYTES || png_sig_cmp(png.data, 0, SIGNATURE_BYTES) != 0)
        return FAIL(STATUS_INVALID, "the body is not a PNG file; send the bytes of a grey PNG of 8 or 16 bits");
    Decoder decoder = {png, png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning), .row = NULL};
    decoder.info = png_create_info_struct(decoder.png);
    if (!decoder.info) abort();
    const Status status = decode(&decoder, side_max);
    png_destroy_read_struct(&decoder.png, &decoder.info, NULL);
    free(decoder.row);
    if (status == STATUS_OK)
        *elevation = decoder.elevation;
    else
        shared_release(decoder.elevation);
    return status;
}
