/* Cut-outs of plants, which stand on the bottom of the tile. A flower's colour is that of its petals. */
#include "service/voxel/textures/painting.h"

enum { STALK_COLOR = 0x4d8a30, TRUNK_COLOR = 0x6b4e2e };

/* Whether the pixel is within `reach` of the line between two points. */
static bool on_line(int x, int y, double x0, double y0, double x1, double y1, double reach)
{
    double dx = x1 - x0, dy = y1 - y0, px = x + 0.5 - x0, py = y + 0.5 - y0;
    double part = fmin(fmax((px * dx + py * dy) / (dx * dx + dy * dy), 0), 1);
    return hypot(px - part * dx, py - part * dy) <= reach;
}

/* Below 1 inside the oval. */
static double oval(int x, int y, double center_x, double center_y, double half_width, double half_height)
{
    return hypot((x + 0.5 - center_x) / half_width, (y + 0.5 - center_y) / half_height);
}

static Color leafy(Color base, uint32_t seed, int x, int y, double light)
{
    return sunlit(base, in_steps(light + 0.1 * speck(seed + 9, x, y), 0.07));
}

/* A stalk with two leaves, up to the row `top`. */
static Color stalk(uint32_t seed, int x, int y, int top)
{
    if (on_line(x, y, 16, top, 16, 32, 0.9)) return leafy(rgb(STALK_COLOR), seed, x, y, 0.9);
    bool leaf = on_line(x, y, 15, 29, 10, 24, 1.3) || on_line(x, y, 17, 27, 22, 23, 1.3);
    return leaf ? leafy(rgb(STALK_COLOR), seed, x, y, 1.05) : CLEAR;
}

static Color paint_flower(Color base, uint32_t seed, int x, int y)
{
    static const double petals[][2] = {{16, 9}, {19.6, 11.6}, {18.3, 15.6}, {13.7, 15.6}, {12.4, 11.6}};
    if (oval(x, y, 16, 12.7, 1.8, 1.8) < 1) return blend(base, rgb(0x3a2a14), 0.65);
    for (size_t i = 0; i < COUNT_OF(petals); i++)
        if (oval(x, y, petals[i][0], petals[i][1], 2.7, 2.7) < 1) return shade(base, 1.3 - 0.025 * y - 0.06 * (i % 2));
    return stalk(seed, x, y, 14);
}

static Color paint_daisy(Color base, uint32_t seed, int x, int y)
{
    if (oval(x, y, 16, 12, 2.3, 2.3) < 1) return shade(rgb(0xf0c22e), y < 12 ? 1 : 0.88);
    bool straight = on_line(x, y, 10, 12, 22, 12, 1) || on_line(x, y, 16, 6, 16, 18, 1);
    if (straight || on_line(x, y, 12, 8, 20, 16, 1) || on_line(x, y, 20, 8, 12, 16, 1))
        return shade(base, straight ? 1 : 0.9);
    return stalk(seed, x, y, 14);
}

static Color paint_tulip(Color base, uint32_t seed, int x, int y)
{
    bool notch = y < 10 && (x == 14 || x == 17);
    if (y >= 8 && !notch && oval(x, y, 16, 11, 4.2, 6.5) < 1)
        return shade(base, x == 14 || x == 17 ? 0.8 : 1.2 - 0.017 * y);
    return stalk(seed, x, y, 16);
}

static Color paint_flower_spike(Color base, uint32_t seed, int x, int y)
{
    double edge = oval(x, y, 16, 12, 2 + 0.2 * y, 9) + 0.25 * speck(seed, x / 2, y / 2);
    return edge < 1 ? shade(base, 1 + 0.18 * speck(seed + 1, x / 2, y / 2)) : stalk(seed, x, y, 16);
}

/* Blades that fan out from the ground. Returns how far the pixel is from the tip of one, or -1. */
static double blade_at(uint32_t seed, int x, int y, int count, double height, double lean)
{
    for (int i = 0; i < count; i++) {
        double root = 4 + 24 * (i + 0.5) / count, tall = height * (0.78 + 0.22 * speck(seed, i, 0));
        double up = (SIDE - y - 0.5) / tall, bend = lean * ((root - 16) / 5 + 2.5 * speck(seed + 1, i, 0));
        if (up < 1 && fabs(x + 0.5 - root - bend * up * up) < 1.05 - 0.55 * up) return (1 - up) * tall;
    }
    return -1;
}

static Color blades(Color base, uint32_t seed, int x, int y, double height)
{
    double from_tip = blade_at(seed, x, y, 9, height, 1);
    return from_tip < 0 ? CLEAR : leafy(base, seed, x, 0, 1.15 - 0.35 * from_tip / height);
}

static Color paint_tall_grass(Color base, uint32_t seed, int x, int y)
{
    return blades(base, seed, x, y, 26);
}

static Color paint_sprouts(Color base, uint32_t seed, int x, int y)
{
    return blades(base, seed + 2, x, y, 12);
}

static Color paint_crop(Color base, uint32_t seed, int x, int y)
{
    int stem = x / 5, u = x % 5, top = 6 + (int)floor(4 * speck(seed, stem, 0));
    if (x >= 30 || y < top || u == 0 || u == 4) return CLEAR;
    if (y > top + 1 && y < top + 10) return shade(base, (y + u) % 2 ? 1.15 : 0.95);
    return u == 2 || y == top + 14 + 2 * u ? leafy(base, seed, x, y, 0.85) : CLEAR;
}

/* Stems from the bottom of the tile to its top, so that they stack. */
static Color paint_reeds(Color base, uint32_t seed, int x, int y)
{
    int stem = x / 8, u = x % 8 - 2 - stem % 2, v = wrap(y + stem * 5, 16);
    if (u == 0 || u == 1) return leafy(base, seed, x, y / 4, v == 8 ? 0.72 : u ? 0.92 : 1.1);
    return v > 3 && v < 8 && (stem % 2 ? -u : u - 1) == (9 - v) / 2 ? leafy(base, seed, x, y, 1.1) : CLEAR;
}

static Color paint_fern(Color base, uint32_t seed, int x, int y)
{
    static const double tips[][2] = {{16, 5}, {6, 11}, {26, 10}, {2, 23}, {30, 22}};
    for (size_t i = 0; i < COUNT_OF(tips); i++) {
        double tip_x = tips[i][0], tip_y = tips[i][1], from_tip = hypot(x - tip_x, y - tip_y);
        double reach = (int)from_tip % 3 == 0 ? 0.6 : fmin(0.8 + from_tip / 5, 2.4) * fmin((33 - y) / 8.0, 1);
        if (on_line(x, y, 16, 32, tip_x, tip_y, fmax(reach, 0.6))) return leafy(base, seed, x, y, 1.15 - from_tip / 70);
    }
    return CLEAR;
}

static Color paint_sapling(Color base, uint32_t seed, int x, int y)
{
    double crown = fmin(oval(x, y, 16, 9, 6, 6), fmin(oval(x, y, 9, 17, 5, 4), oval(x, y, 23, 16, 5, 4)));
    if (crown + 0.3 * speck(seed, x / 2, y / 2) < 1) return leafy(base, seed, x, y, 1.2 - 0.3 * crown);
    bool wood =
        on_line(x, y, 16, 12, 16, 32, 1.1) || on_line(x, y, 16, 25, 9, 18, 0.8) || on_line(x, y, 16, 23, 23, 17, 0.8);
    return wood ? shade(rgb(TRUNK_COLOR), x < 16 ? 1.1 : 0.9) : CLEAR;
}

static Color paint_bush(Color base, uint32_t seed, int x, int y)
{
    Piece leaf = mosaic(seed, x, y, 8, 8);
    if (oval(x, y, 16, 20, 14, 15) + 0.15 * leaf.tone > 1 || leaf.from_center > 2.2) return CLEAR;
    return leafy(base, seed, x, y, 1 + 0.1 * leaf.tone + 0.2 * leaf.facing_light);
}

static Color paint_blossoms(Color base, uint32_t seed, int x, int y)
{
    Piece bloom = mosaic(seed + 4, x, y, 4, 4);
    if (bloom.from_center < 2.4 && oval(x, y, 16, 18, 14, 14) < 1) return shade(base, 1 + 0.5 * bloom.facing_light);
    return paint_bush(rgb(STALK_COLOR), seed, x, y);
}

static Color paint_twigs(Color base, uint32_t seed, int x, int y)
{
    static const double twigs[][4] = {{16, 32, 15, 9}, {16, 28, 6, 18},  {6, 18, 5, 11},   {16, 25, 25, 17},
                                      {25, 17, 27, 9}, {15, 18, 10, 10}, {21, 20, 20, 11}, {16, 30, 27, 25}};
    for (size_t i = 0; i < COUNT_OF(twigs); i++)
        if (on_line(x, y, twigs[i][0], twigs[i][1], twigs[i][2], twigs[i][3], 1))
            return shade(base, 1 + 0.12 * speck(seed, x, y));
    return CLEAR;
}

static Color paint_mushroom(Color base, uint32_t seed, int x, int y)
{
    if (y < 24 && oval(x, y, 16, 23, 7.5, 7) < 1) {
        bool spot = y < 22 && speck(seed + 1, x / 2, y / 2) > 0.55;
        return spot ? blend(base, rgb(0xffffff), 0.65) : shade(base, y == 23 ? 0.72 : 1);
    }
    return y >= 24 && x >= 14 && x < 18 ? shade(rgb(0xddd3bc), y == 24 || x == 17 ? 0.8 : 1) : CLEAR;
}

static Color paint_vine(Color base, uint32_t seed, int x, int y)
{
    Piece leaf = mosaic(seed, x, y, 6, 6);
    if (leaf.tone > -0.5 && leaf.from_center < 2.1) return leafy(base, seed, x, y, 1.05 + 0.3 * leaf.facing_light);
    return wrap(x + (int)floor(3 * cloud(seed + 3, x, y, 2, 4)), 8) == 3 ? shade(base, 0.7) : CLEAR;
}

/* Seen from above. */
static Color paint_lily_pad(Color base, uint32_t seed, int x, int y)
{
    if (oval(x, y, 16, 16, 14, 14) > 1 || (y > 16 && fabs(x - 15.5) < (y - 16) / 4.0)) return CLEAR;
    return leafy(base, seed, x / 2, y / 2, x == y || x + y == 31 || y == 15 ? 1.15 : 1);
}

/* Strewn on the ground. */
static Color paint_petals(Color base, uint32_t seed, int x, int y)
{
    Piece petal = mosaic(seed, x, y, 5, 5);
    return petal.from_center < 1.8 + 0.6 * petal.tone ? shade(base, 1 + 0.4 * petal.facing_light) : CLEAR;
}

const Recipe plant_recipes[] = {
    {"flower", paint_flower, .color = 0xc22f2a, .mixed = true},
    {"daisy", paint_daisy, .color = 0xf2f2ea, .mixed = true},
    {"tulip", paint_tulip, .color = 0xe8701a, .mixed = true},
    {"flower_spike", paint_flower_spike, .color = 0x9a78d6, .mixed = true},
    {"blossoms", paint_blossoms, .color = 0xc22f2a, .mixed = true},
    {"tall_grass", paint_tall_grass, .color = 0x6aa442},
    {"sprouts", paint_sprouts, .color = 0x5c9a36},
    {"crop", paint_crop, .color = 0xcbab3c},
    {"reeds", paint_reeds, .color = 0x7fb04e},
    {"fern", paint_fern, .color = 0x4d8a3a},
    {"sapling", paint_sapling, .color = 0x4d8a30, .mixed = true},
    {"bush", paint_bush, .color = 0x4d7f2c},
    {"twigs", paint_twigs, .color = 0x8a6636},
    {"mushroom", paint_mushroom, .color = 0xc22f2a, .mixed = true},
    {"vine", paint_vine, .color = 0x4d7f2c},
    {"lily_pad", paint_lily_pad, .color = 0x3f7d2f},
    {"petals", paint_petals, .color = 0xe6aec4},
    {0},
};
