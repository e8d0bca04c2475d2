/* An uploaded texture is refused, or is a PNG within the limit on its sides. */
#include "service/voxel/textures/image.h"
#include "tests/fuzz/target.h"

enum { SIDE_MAX = 64, HEADER_CHUNK_AT = 12 };

static void try_input(Bytes input)
{
    if (!ACCEPTED(image_check_png(input, SIDE_MAX))) return;
    const uint8_t *header = memmem(input.data + HEADER_CHUNK_AT, input.size - HEADER_CHUNK_AT, "IHDR", 4);
    assert(header && memcmp(input.data + 1, "PNG", 3) == 0);
    Reader reader = reader_over((Bytes){header + 4, 8});
    const uint32_t width = __builtin_bswap32(reader_u32(&reader)), height = __builtin_bswap32(reader_u32(&reader));
    assert(width <= SIDE_MAX && height <= SIDE_MAX);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static const uint8_t pixels[SIDE_MAX * SIDE_MAX * 16];
    image_encode_png(pixels, 1 + choice % (SIDE_MAX * 2), 1 + choice / 7 % (SIDE_MAX * 2), sample);
}
