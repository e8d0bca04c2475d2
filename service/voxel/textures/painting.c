#include "service/voxel/textures/painting.h"

#include "service/base/hash.h"

double speck(uint32_t seed, int x, int y)
{
    int32_t key[2] = {wrap(x, SIDE), wrap(y, SIDE)};
    return (double)(hash_bytes(key, sizeof key, seed) >> 48) / 32767.5 - 1;
}

double cloud(uint32_t seed, int x, int y, int across, int down)
{
    double u = (double)wrap(x, SIDE) * across / SIDE, v = (double)wrap(y, SIDE) * down / SIDE;
    int left = (int)u, top = (int)v, right = (left + 1) % across, bottom = (top + 1) % down;
    u -= left;
    v -= top;
    u = u * u * (3 - 2 * u);
    v = v * v * (3 - 2 * v);
    return lerp(lerp(speck(seed, left, top), speck(seed, right, top), u),
                lerp(speck(seed, left, bottom), speck(seed, right, bottom), u), v);
}

Piece mosaic(uint32_t seed, int x, int y, int across, int down)
{
    double width = (double)SIDE / across, height = (double)SIDE / down, second = SIDE;
    Piece nearest = {.from_center = SIDE};
    for (int i = 0; i < 9; i++) {
        int column = x * across / SIDE + i % 3 - 1, row = y * down / SIDE + i / 3 - 1;
        int home_x = wrap(column, across), home_y = wrap(row, down);
        double dx = x + 0.5 - (column + 0.5 + 0.42 * speck(seed, home_x, home_y)) * width;
        double dy = (y + 0.5 - (row + 0.5 + 0.42 * speck(seed + 1, home_x, home_y)) * height) * width / height;
        double distance = sqrt(dx * dx + dy * dy);
        second = fmin(second, fmax(distance, nearest.from_center));
        if (distance < nearest.from_center)
            nearest = (Piece){distance, 0, -(dx + dy * 1.5) / width, speck(seed + 2, home_x, home_y)};
    }
    nearest.from_edge = (second - nearest.from_center) / 2;
    return nearest;
}
