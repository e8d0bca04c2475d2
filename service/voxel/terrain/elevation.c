#include "service/voxel/terrain/elevation.h"

#include "service/base/text.h"

#include <string.h>

Elevation *elevation_create(uint32_t width, uint32_t height)
{
    Elevation *elevation = shared_create(sizeof *elevation + (size_t)width * height * sizeof(uint16_t));
    elevation->width = width;
    elevation->height = height;
    return elevation;
}

void elevation_seal(Elevation *elevation)
{
    const size_t count = (size_t)elevation->width * elevation->height;
    uint16_t darkest = ELEVATION_WHITE, lightest = 0;
    for (size_t i = 0; i < count; i++) {
        darkest = LESSER(darkest, elevation->values[i]);
        lightest = GREATER(lightest, elevation->values[i]);
    }
    elevation->darkest = darkest;
    elevation->lightest = lightest;
    elevation->id = hash_bytes_wide(elevation->values, count * sizeof(uint16_t), elevation->width);
}

ElevationName elevation_name(Hash128 id)
{
    ElevationName name = {""};
    text_put_hex(name.text, id.high);
    text_put_hex(name.text + ELEVATION_ID_DIGITS / 2, id.low);
    return name;
}

bool elevation_parse_name(const char *text, Hash128 *id)
{
    if (strspn(text, "0123456789abcdefABCDEF") != ELEVATION_ID_DIGITS || text[ELEVATION_ID_DIGITS]) return false;
    char high[ELEVATION_ID_DIGITS / 2 + 1];
    text_copy(high, sizeof high, text);
    *id = (Hash128){.high = strtoull(high, NULL, 16), .low = strtoull(text + ELEVATION_ID_DIGITS / 2, NULL, 16)};
    return true;
}
