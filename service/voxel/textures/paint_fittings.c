/* Doors, lights and furniture. A face shows the part of the tile behind it, so each is painted where its boxes are. */
#include "service/voxel/textures/painting.h"

#include <stdlib.h>

enum { STICK_COLOR = 0x7a5a34, IRON_COLOR = 0x3d3f45 };

static Color timber(Color base, uint32_t seed, int along, int across, double light)
{
    return shade(base, in_steps(light + 0.06 * cloud(seed, along, across, 3, 32), 0.03));
}

/* From the middle of the tile: 0 for the two pixels beside it. */
static int from_middle(int at)
{
    return at < SIDE / 2 ? SIDE / 2 - 1 - at : at - SIDE / 2;
}

/* Either half: two sunken panels in a frame. */
static Color paint_door(Color base, uint32_t seed, int x, int y)
{
    int u = from_middle(x), depth = LESSER(LESSER(u - 2, 10 - u), 12 - from_middle(y));
    if (depth < 0) return timber(base, seed, y, x, u == 15 ? 0.78 : 1.05);
    return timber(base, seed + 1, y, x, depth == 0 ? 0.68 : depth == 1 ? 0.85 : 0.97);
}

static Color paint_trapdoor(Color base, uint32_t seed, int x, int y)
{
    int u = from_middle(x), v = from_middle(y), depth = LESSER(LESSER(u - 2, 9 - u), LESSER(v - 2, 9 - v));
    if (depth > 0) return CLEAR;
    double light = depth == 0 || from_border(x, y) == 0 ? 0.78 : 1;
    return u > v ? timber(base, seed, y, x, light) : timber(base, seed, x, y, light);
}

static Color paint_ladder(Color base, uint32_t seed, int x, int y)
{
    int u = from_middle(x), rung = y % 8 - 2;
    if (rung >= 0 && rung < 3 && u < 14) return timber(base, seed, x, y, 1.15 - 0.13 * rung);
    return u >= 9 && u < 12 ? timber(base, seed, y, x, rung == 3 ? 0.7 : 0.88) : CLEAR;
}

static Color paint_bars(Color base, uint32_t seed, int x, int y)
{
    int bar = wrap(x + 1, 8);
    double wear = 0.05 * cloud(seed, x, y, 8, 8);
    if (from_middle(x) == 1) return shade(base, 0.8 + wear);
    if (bar < 2) return shade(base, (bar == 0 ? 1.12 : 0.9) + wear);
    return from_middle(y) == 0 || from_middle(y) == 15 ? shade(base, 0.85 + wear) : CLEAR;
}

static Color paint_chain(Color base, uint32_t seed, int x, int y)
{
    return shade(base, ((x / 2 + y / 4) % 2 ? 1.3 : 0.7) + 0.08 * speck(seed, x, y));
}

/* By height alone, since a torch on a wall stands elsewhere in its voxel. */
static Color paint_torch(Color base, uint32_t seed, int x, int y)
{
    if (y >= SIDE / 2) return shade(rgb(STICK_COLOR), (y < 18 ? 0.55 : x % 2 ? 0.88 : 1.05) + 0.05 * speck(seed, 0, y));
    return y >= 14 ? sunlit(shade(base, 1.05), 0.9)
                   : blend(base, rgb(0xffffff), y % 4 < 2 && x % 4 % 3 == 0 ? 0.6 : 0.25);
}

static Color paint_flame(Color base, uint32_t seed, int x, int y)
{
    return blend(base, rgb(0xffffff), 0.35 + 0.2 * speck(seed, x, y));
}

/* The glass of a lantern that is six sixteenths wide, whether it stands or hangs a little higher. */
static Color paint_lantern(Color base, uint32_t seed, int x, int y)
{
    if (from_middle(x) > 4 || y < 19 || y > 28) return shade(rgb(IRON_COLOR), 1.1 + 0.15 * speck(seed, x, y));
    return blend(base, rgb(0xffffff), in_steps(fmax(0, 0.8 - hypot(x - 15.5, y - 24) / 6), 0.2));
}

static Color paint_bookshelf(Color base, uint32_t seed, int x, int y)
{
    static const uint32_t covers[] = {0x8f2f2a, 0x2f4f86, 0x3f6f3a, 0xb08a36, 0x5c3a66, 0x6a4428, 0xc9c0a4};
    int v = y % 16, shelf = y / 16, book = (x + 1) / 3;
    if (v < 2 || v > 13 || from_middle(x) > 13) return timber(base, seed, x, y, v == 15 ? 0.8 : 1);
    int top = 4 + (int)floor(1.9 * speck(seed + 1, book, shelf));
    if (v < top) return shade(base, 0.25);
    Color cover = rgb(covers[wrap((int)(100 * speck(seed + 2, book, shelf)), COUNT_OF(covers))]);
    if (v == top + 2 && book % 2) cover = blend(cover, rgb(0xe8d69a), 0.55);
    return shade(cover, 1.1 - 0.16 * ((x + 1) % 3));
}

static Color paint_crate(Color base, uint32_t seed, int x, int y)
{
    int ring = from_border(x, y);
    if (ring < 4) return timber(base, seed, x, y, ring == 3 ? 0.6 : 0.8);
    return timber(base, seed + 1, x, y, y % 6 == 3 ? 0.85 : 1.08);
}

static Color paint_chest(Color base, uint32_t seed, int x, int y)
{
    if (from_middle(x) < 2 && y >= 10 && y < 17) return shade(rgb(0xc4c6ca), x < 16 ? 1 : 0.8);
    return y < 6 || y == 12 || y == 13 ? timber(base, seed, x, y, 0.58) : paint_crate(base, seed, x, y);
}

/* Metal wherever a rail may run, either way, and wood between. */
static Color paint_rails(Color base, uint32_t seed, int x, int y)
{
    bool is_metal = abs(from_middle(x) - 9) <= 1 || abs(from_middle(y) - 9) <= 1;
    return shade(is_metal ? base : rgb(STICK_COLOR), 1 + 0.06 * speck(seed, x, y));
}

static Color paint_web(Color base, uint32_t seed, int x, int y)
{
    int u = from_middle(x), v = from_middle(y), ring = (int)(u + v + 0.42 * abs(u - v));
    bool thread = u == v || x == 16 || y == 16 || (ring % 6 == 5 && ring < 20);
    return thread ? shade(base, 0.95 + 0.05 * speck(seed, x, y)) : CLEAR;
}

static Color paint_fire(Color base, uint32_t seed, int x, int y)
{
    double depth = y - 11 - 9 * cloud(seed, x + y / 5, 0, 8, 1) - 3 * cloud(seed + 1, x, y, 16, 8);
    if (depth < 0) return CLEAR;
    return depth < 5 ? sunlit(base, 0.85 + 0.03 * depth) : blend(base, rgb(0xffffff), in_steps(depth / 45, 0.12));
}

const Recipe fitting_recipes[] = {
    {"door", paint_door, .color = 0xa87e4a},
    {"trapdoor", paint_trapdoor, .color = 0xa87e4a},
    {"ladder", paint_ladder, .color = 0x97723e},
    {"bars", paint_bars, .color = 0x8c8e93},
    {"chain", paint_chain, .color = 0x45464a},
    {"torch", paint_torch, .color = 0xffb83c, .mixed = true},
    {"flame", paint_flame, .color = 0xffb83c, .mixed = true},
    {"lantern", paint_lantern, .color = 0xffb83c, .mixed = true},
    {"bookshelf", paint_bookshelf, .color = 0xb58a54, .mixed = true},
    {"crate", paint_crate, .color = 0x97723e},
    {"chest", paint_chest, .color = 0x97723e},
    {"rails", paint_rails, .color = 0xa9abb0, .mixed = true},
    {"web", paint_web, .color = 0xf1f5fa},
    {"fire", paint_fire, .color = 0xf59a2c, .mixed = true},
    {0},
};
