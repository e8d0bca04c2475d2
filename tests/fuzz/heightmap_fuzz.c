/* An uploaded heightmap is refused, or is within the limit on its sides and has the same id each time. */
#include "service/voxel/formats/heightmap_png.h"
#include "service/voxel/textures/image.h"
#include "tests/fuzz/target.h"

#include <zlib.h>

enum { SIDE_MAX = 64, SIGNATURE_BYTES = 8, CHUNK_FRAME_BYTES = 12 };

/* Otherwise nearly every mutation would end at a checksum. */
static void mend_checksums(uint8_t *file, size_t size)
{
    for (size_t at = SIGNATURE_BYTES; at + CHUNK_FRAME_BYTES <= size;) {
        Reader reader = reader_over((Bytes){file + at, 4});
        const size_t length = __builtin_bswap32(reader_u32(&reader));
        if (length > size - at - CHUNK_FRAME_BYTES) return;
        const uint32_t checksum = __builtin_bswap32((uint32_t)crc32(0, file + at + 4, (uInt)length + 4));
        at += length + CHUNK_FRAME_BYTES;
        memcpy(file + at - sizeof checksum, &checksum, sizeof checksum);
    }
}

static void try_input(Bytes input)
{
    if (input.size == 0) return;
    uint8_t *file = memory_copy(input.data, input.size);
    mend_checksums(file, input.size);
    const Elevation *first, *second;
    if (ACCEPTED(heightmap_png_read((Bytes){file, input.size}, SIDE_MAX, &first))) {
        assert(first->width <= SIDE_MAX && first->height <= SIDE_MAX && first->darkest <= first->lightest);
        assert(ACCEPTED(heightmap_png_read((Bytes){file, input.size}, SIDE_MAX, &second)));
        assert(memcmp(&first->id, &second->id, sizeof first->id) == 0);
        shared_release(second);
    }
    shared_release(first);
    free(file);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static uint8_t pixels[SIDE_MAX * SIDE_MAX * 16];
    for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = (uint8_t)(i / 4 * (choice % 3));
    image_encode_png(pixels, 1 + choice % (SIDE_MAX * 2), 1 + choice / 7 % (SIDE_MAX * 2), sample);
}
