/* Each texture is a function of the pixel, built from patterns that wrap at the edges, so it tiles. Its brightness is
 * then scaled until it averages to its block's colour, so that near, textured land and far, plain land match. */
#include "service/voxel/textures/builtin_textures.h"

#include "service/base/hash.h"
#include "service/base/memory.h"
#include "service/voxel/blocks/block_type.h"
#include "service/voxel/textures/image.h"

#include <math.h>

enum { SIDE = 32, PIXELS = SIDE * SIDE };

/* Channels run from 0 to 255. */
typedef struct {
    double r, g, b, a;
} Color;

/* `base` is the block's colour, y runs downwards, and `seed` sets apart textures that share a painter. */
typedef Color Painter(Color base, uint32_t seed, int x, int y);

static Color rgb(uint32_t hex)
{
    return (Color){hex >> 16 & 255, hex >> 8 & 255, hex & 255, 255};
}

static Color shade(Color color, double light)
{
    return (Color){color.r * light, color.g * light, color.b * light, color.a};
}

/* Foliage turns yellow in the light and blue in the shade. */
static Color sunlit(Color color, double light)
{
    double warmth = (light - 1) * 0.35;
    return (Color){color.r * (light + warmth), color.g * light, color.b * (light - warmth), color.a};
}

static double lerp(double from, double to, double part)
{
    return from + (to - from) * part;
}

static Color blend(Color from, Color to, double part)
{
    return (Color){lerp(from.r, to.r, part), lerp(from.g, to.g, part), lerp(from.b, to.b, part), from.a};
}

/* Pixel art has few tones. */
static double in_steps(double value, double step)
{
    return floor(value / step + 0.5) * step;
}

static int wrap(int value, int period)
{
    return (value % period + period) % period;
}

/* From -1 to 1, unrelated from pixel to pixel. */
static double speck(uint32_t seed, int x, int y)
{
    int32_t key[2] = {wrap(x, SIDE), wrap(y, SIDE)};
    return (double)(hash_bytes(key, sizeof key, seed) >> 48) / 32767.5 - 1;
}

/* From -1 to 1, smooth, with that many blobs across and down the tile. */
static double cloud(uint32_t seed, int x, int y, int across, int down)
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

/* One piece of a mosaic, as seen from a pixel in it. Distances are in pixels. */
typedef struct {
    double from_center, from_edge;
    double facing_light; /* about 1 at its upper left and -1 at its lower right */
    double tone;         /* from -1 to 1, its own */
} Piece;

static Piece mosaic(uint32_t seed, int x, int y, int across, int down)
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

static Color paint_stone(Color base, uint32_t seed, int x, int y)
{
    Piece slab = mosaic(seed, x, y, 3, 5);
    double light = 1 + 0.045 * slab.tone + 0.04 * slab.facing_light + 0.05 * cloud(seed + 3, x, y, 8, 16);
    if (slab.from_edge < 0.6 && cloud(seed + 4, x, y, 4, 4) > -0.2) light -= 0.13;
    return shade(base, in_steps(light + 0.02 * speck(seed + 5, x, y), 0.035));
}

static Color paint_dirt(Color base, uint32_t seed, int x, int y)
{
    Piece pebble = mosaic(seed, x, y, 5, 5);
    if (pebble.tone > 0.1 && pebble.from_center < 1.5) return shade(rgb(0x968068), 1 + 0.5 * pebble.facing_light);
    double light = 1 + 0.07 * cloud(seed + 3, x, y, 8, 8) + 0.09 * cloud(seed + 4, x, y, 16, 16);
    return shade(base, in_steps(light + 0.04 * speck(seed + 5, x, y), 0.06));
}

static Color paint_grass(Color base, uint32_t seed, int x, int y)
{
    double light = 1 + 0.025 * cloud(seed, x, y, 8, 8) + 0.05 * cloud(seed + 1, x, y, 16, 16);
    if (speck(seed + 2, x, y) > 0.84 || speck(seed + 2, x, y - 1) > 0.84)
        light += 0.09;
    else if (speck(seed + 2, x, y - 2) > 0.84)
        light -= 0.08;
    return sunlit(base, in_steps(light + 0.025 * speck(seed + 3, x, y), 0.04));
}

static Color paint_turf(Color base, uint32_t seed, int x, int y)
{
    int fringe = (int)(11 + 2.5 * cloud(seed, x, 0, 8, 1) + 2 * speck(seed + 1, x / 2, 0));
    if (y < fringe) return sunlit(paint_grass(base, seed, x, y), y == fringe - 1 ? 0.85 : 1 - 0.008 * y);
    Color dirt = paint_dirt(rgb(block_type_builtin(BLOCK_DIRT).color), seed, x, y);
    return shade(dirt, y < fringe + 2 ? 0.78 : 1);
}

static Color paint_sand(Color base, uint32_t seed, int x, int y)
{
    int ripple = wrap(y + (int)floor(3 * cloud(seed, x, y, 3, 2)), 8);
    double light = 1 + (ripple == 0 ? 0.02 : ripple == 1 ? -0.025 : 0) + 0.022 * speck(seed + 1, x, y);
    return shade(base, speck(seed + 2, x, y) > 0.95 ? light - 0.07 : light);
}

static Color paint_snow(Color base, uint32_t seed, int x, int y)
{
    double drift = cloud(seed, x, y, 4, 8) + 0.6 * cloud(seed + 1, x, y, 16, 16);
    return sunlit(base, speck(seed + 2, x, y) > 0.96 ? 1.03 : in_steps(1 + 0.016 * drift, 0.012));
}

static Color paint_water(Color base, uint32_t seed, int x, int y)
{
    Piece wave = mosaic(seed, x, y, 3, 4);
    return shade(base, in_steps(1 + 0.03 * cloud(seed + 3, x, y, 4, 8) + (wave.from_edge < 0.7 ? 0.07 : 0), 0.02));
}

static Color paint_bark(Color base, uint32_t seed, int x, int y)
{
    Piece plate = mosaic(seed, x, y, 6, 2);
    double light = 1 + 0.08 * plate.tone + 0.1 * plate.facing_light + 0.09 * cloud(seed + 3, x, y, 32, 4);
    return shade(base, in_steps(plate.from_edge < 0.45 ? light - 0.28 : light, 0.06));
}

static Color paint_birch_bark(Color base, uint32_t seed, int x, int y)
{
    double scar = cloud(seed, x, y, 4, 16) + 0.3 * speck(seed + 1, x / 2, y);
    if (scar > 0.6) return shade(base, scar > 0.75 ? 0.28 : 0.55);
    return shade(base, in_steps(1 + 0.04 * cloud(seed + 2, x, y, 4, 32), 0.025));
}

static Color paint_rings(Color base, uint32_t seed, int x, int y)
{
    double dx = fabs(x - 15.5), dy = fabs(y - 15.5), square = fmax(dx, dy);
    if (square > 13.5 + 0.8 * speck(seed, x / 2, y / 2)) return shade(base, 0.9 + 0.12 * speck(seed + 1, x, y));
    double radius = lerp(sqrt(dx * dx + dy * dy), square, 0.55) + 0.6 * cloud(seed + 2, x, y, 4, 4);
    return shade(rgb(0xc09a62), (wrap((int)radius, 3) == 0 ? 0.84 : 1) + 0.03 * speck(seed + 3, x, y));
}

static Color paint_leaves(Color base, uint32_t seed, int x, int y)
{
    Piece leaf = mosaic(seed, x, y, 7, 7);
    double light = 1 + 0.13 * leaf.tone + 0.17 * leaf.facing_light + 0.04 * speck(seed + 3, x, y);
    return sunlit(base, in_steps(leaf.from_center > 2.7 ? 0.66 : light, 0.07));
}

static Color paint_needles(Color base, uint32_t seed, int x, int y)
{
    Piece sprig = mosaic(seed, x, y, 4, 5);
    int needle = wrap(sprig.tone > 0 ? x + y : x - y, 4);
    double light = 1 - 0.16 * sprig.facing_light + (needle == 0 ? 0.16 : needle == 2 ? -0.12 : 0);
    return sunlit(base, in_steps(light - (sprig.from_edge < 0.5 ? 0.18 : 0) + 0.05 * speck(seed + 3, x, y), 0.07));
}

static Color paint_planks(Color base, uint32_t seed, int x, int y)
{
    int board = y / 8, along = wrap(x + board * 13, SIDE);
    double light = 1 + 0.05 * speck(seed, board, 0) + 0.06 * cloud(seed + 1, along, y, 3, 32);
    if (y % 8 == 7 || along == 0) light -= 0.26;
    if (y % 8 == 0) light += 0.06;
    if ((along == 2 || along == SIDE - 2) && (y % 8 == 2 || y % 8 == 5)) light -= 0.22;
    return shade(base, in_steps(light, 0.035));
}

static Color paint_glass(Color base, uint32_t seed, int x, int y)
{
    int from_edge = LESSER(LESSER(x, SIDE - 1 - x), LESSER(y, SIDE - 1 - y));
    bool glint = from_edge > 3 && (x + y == 13 || x + y == 14 || x + y == 18 || x + y == 50);
    Color color = shade(base, from_edge == 0 ? 0.88 + 0.03 * speck(seed, x, y) : glint ? 1.06 : 1.01);
    color.a = from_edge == 0 ? 235 : from_edge == 1 ? 110 : glint ? 130 : 46;
    return color;
}

static Color paint_gravel(Color base, uint32_t seed, int x, int y)
{
    Piece pebble = mosaic(seed, x, y, 6, 7);
    double light = pebble.from_edge < 0.4 ? 0.76 : 1 + 0.13 * pebble.tone + 0.13 * pebble.facing_light;
    return sunlit(base, in_steps(light, 0.05));
}

static Color paint_coal(Color base, uint32_t seed, int x, int y)
{
    Piece lump = mosaic(seed, x, y, 4, 6);
    if (lump.from_edge < 0.45) return shade(base, 1.45 + 0.2 * speck(seed + 3, x, y));
    if (lump.facing_light > 0.3 && speck(seed + 4, x, y) > 0.75) return shade(base, 2);
    return shade(base, in_steps(0.78 + 0.16 * lump.tone + 0.25 * lump.facing_light, 0.1));
}

/* Nuggets in stained stone. They lie as far beyond the block's colour as the stone falls short of it. */
static Color paint_ore(Color base, uint32_t seed, int x, int y)
{
    Color stone = paint_stone(rgb(block_type_builtin(BLOCK_STONE).color), seed, x, y);
    Piece nugget = mosaic(seed + 8, x, y, 4, 4);
    double size = 3.9 + 0.9 * nugget.tone;
    if (nugget.from_edge < 0.55 || nugget.from_center > size) return shade(blend(stone, base, 0.38), 0.9);
    return shade(blend(stone, base, 1.6), in_steps(1.04 + 0.25 * nugget.facing_light, 0.08));
}

typedef struct {
    const char *name;
    Painter *paint;
    BlockId block;
    bool mixed; /* shows two materials, so it keeps the average that it has */
} Recipe;

static const Recipe recipes[] = {
    {"stone", paint_stone, BLOCK_STONE, false},
    {"dirt", paint_dirt, BLOCK_DIRT, false},
    {"grass_top", paint_grass, BLOCK_GRASS, false},
    {"grass_side", paint_turf, BLOCK_GRASS, true},
    {"sand", paint_sand, BLOCK_SAND, false},
    {"snow", paint_snow, BLOCK_SNOW, false},
    {"water", paint_water, BLOCK_WATER, false},
    {"wood", paint_bark, BLOCK_WOOD, false},
    {"wood_end", paint_rings, BLOCK_WOOD, true},
    {"leaves", paint_leaves, BLOCK_LEAVES, false},
    {"planks", paint_planks, BLOCK_PLANKS, false},
    {"glass", paint_glass, BLOCK_GLASS, false},
    {"coal_ore", paint_coal, BLOCK_COAL_ORE, false},
    {"iron_ore", paint_ore, BLOCK_IRON_ORE, false},
    {"gold_ore", paint_ore, BLOCK_GOLD_ORE, false},
    {"gravel", paint_gravel, BLOCK_GRAVEL, false},
    {"dry_grass_top", paint_grass, BLOCK_DRY_GRASS, false},
    {"dry_grass_side", paint_turf, BLOCK_DRY_GRASS, true},
    {"birch_wood", paint_birch_bark, BLOCK_BIRCH_WOOD, false},
    {"birch_leaves", paint_leaves, BLOCK_BIRCH_LEAVES, false},
    {"pine_wood", paint_bark, BLOCK_PINE_WOOD, false},
    {"pine_leaves", paint_needles, BLOCK_PINE_LEAVES, false},
    {"autumn_leaves", paint_leaves, BLOCK_AUTUMN_LEAVES, false},
};

static uint8_t to_byte(double channel)
{
    return (uint8_t)fmin(fmax(channel + 0.5, 0), 255);
}

static void paint(const Recipe *recipe, uint8_t rgba[PIXELS][4])
{
    Color base = rgb(block_type_builtin(recipe->block).color), pixels[PIXELS];
    double total = 0;
    for (int i = 0; i < PIXELS; i++) {
        pixels[i] = recipe->paint(base, recipe->block * 16U, i % SIDE, i / SIDE);
        total += pixels[i].r + pixels[i].g + pixels[i].b;
    }
    double gain = recipe->mixed ? 1 : (base.r + base.g + base.b) * PIXELS / total;
    for (int i = 0; i < PIXELS; i++) {
        Color color = shade(pixels[i], gain);
        memcpy(rgba[i], (uint8_t[]){to_byte(color.r), to_byte(color.g), to_byte(color.b), to_byte(color.a)}, 4);
    }
}

bool builtin_texture_png(const char *name, Buffer *png)
{
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        if (strcmp(recipes[i].name, name) != 0) continue;
        uint8_t rgba[PIXELS][4];
        paint(&recipes[i], rgba);
        image_encode_png((const uint8_t *)rgba, SIDE, SIDE, png);
        return true;
    }
    return false;
}
