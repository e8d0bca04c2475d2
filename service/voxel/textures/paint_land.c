/* The textures of the built-in blocks. */
#include "service/voxel/textures/painting.h"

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
    int from_edge = from_border(x, y);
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

const Recipe land_recipes[] = {
    {"stone", paint_stone, .block = BLOCK_STONE},
    {"dirt", paint_dirt, .block = BLOCK_DIRT},
    {"grass_top", paint_grass, .block = BLOCK_GRASS},
    {"grass_side", paint_turf, .block = BLOCK_GRASS, .mixed = true},
    {"sand", paint_sand, .block = BLOCK_SAND},
    {"snow", paint_snow, .block = BLOCK_SNOW},
    {"water", paint_water, .block = BLOCK_WATER},
    {"wood", paint_bark, .block = BLOCK_WOOD},
    {"wood_end", paint_rings, .block = BLOCK_WOOD, .mixed = true},
    {"leaves", paint_leaves, .block = BLOCK_LEAVES},
    {"planks", paint_planks, .block = BLOCK_PLANKS},
    {"glass", paint_glass, .block = BLOCK_GLASS},
    {"coal_ore", paint_coal, .block = BLOCK_COAL_ORE},
    {"iron_ore", paint_ore, .block = BLOCK_IRON_ORE},
    {"gold_ore", paint_ore, .block = BLOCK_GOLD_ORE},
    {"gravel", paint_gravel, .block = BLOCK_GRAVEL},
    {"dry_grass_top", paint_grass, .block = BLOCK_DRY_GRASS},
    {"dry_grass_side", paint_turf, .block = BLOCK_DRY_GRASS, .mixed = true},
    {"birch_wood", paint_birch_bark, .block = BLOCK_BIRCH_WOOD},
    {"birch_leaves", paint_leaves, .block = BLOCK_BIRCH_LEAVES},
    {"pine_wood", paint_bark, .block = BLOCK_PINE_WOOD},
    {"pine_leaves", paint_needles, .block = BLOCK_PINE_LEAVES},
    {"autumn_leaves", paint_leaves, .block = BLOCK_AUTUMN_LEAVES},
    {0},
};
