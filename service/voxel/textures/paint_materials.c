/* Materials to build with: each fills its tile, and suits any colour. */
#include "service/voxel/textures/painting.h"

/* A pixel's place in rows of bricks, every other row shifted by half. The last column and row are the joint. */
typedef struct {
    bool joint;
    double bevel; /* 1 on a brick's upper left edges, -1 on its lower right ones */
    double tone;
} Brick;

static Brick brick_at(uint32_t seed, int x, int y, int width, int height, int shift)
{
    int row = y / height, along = wrap(x + row % 2 * shift, SIDE), u = along % width, v = y % height;
    double bevel = u == 0 || v == 0 ? 1 : u == width - 2 || v == height - 2 ? -1 : 0;
    return (Brick){u == width - 1 || v == height - 1, bevel, speck(seed, along / width, row)};
}

static double grit(uint32_t seed, int x, int y)
{
    return 0.04 * cloud(seed + 6, x, y, 8, 8) + 0.025 * speck(seed + 7, x, y);
}

static Color paint_bricks(Color base, uint32_t seed, int x, int y)
{
    Brick brick = brick_at(seed, x + 4, y, 16, 8, 8);
    double grey = (base.r + base.g + base.b) / 3;
    if (brick.joint) return shade(blend(base, (Color){grey, grey, grey, 255}, 0.7), 1.45 + grit(seed, x, y));
    return shade(base, in_steps(1 + 0.09 * brick.tone + 0.06 * brick.bevel + grit(seed, x, y), 0.035));
}

static Color dressed(Color base, Brick brick, double roughness)
{
    return shade(base, in_steps((brick.joint ? 0.68 : 1 + 0.05 * brick.tone + 0.09 * brick.bevel) + roughness, 0.03));
}

static Color paint_stone_bricks(Color base, uint32_t seed, int x, int y)
{
    return dressed(base, brick_at(seed, x, y, 32, 16, 16), grit(seed, x, y));
}

static Color paint_tiles(Color base, uint32_t seed, int x, int y)
{
    return dressed(base, brick_at(seed, x, y, 8, 8, 0), grit(seed, x, y) / 2);
}

static Color paint_polished(Color base, uint32_t seed, int x, int y)
{
    double rim = x == 0 || y == 0 ? 0.07 : from_border(x, y) == 0 ? -0.14 : 0;
    return shade(base, in_steps(1 + rim + 0.6 * grit(seed, x, y), 0.02));
}

static Color paint_carved(Color base, uint32_t seed, int x, int y)
{
    int ring = from_border(x, y);
    double relief = ring == 0 || ring == 5 || ring == 11 ? -0.2 : ring == 1 || ring == 6 || ring == 12 ? 0.06 : 0;
    return shade(base, in_steps(1 + relief + 0.6 * grit(seed, x, y), 0.02));
}

static Color paint_cobble(Color base, uint32_t seed, int x, int y)
{
    Piece stone = mosaic(seed + 1, x, y, 4, 4);
    double light = stone.from_edge < 0.6 ? 0.66 : 1 + 0.1 * stone.tone + 0.17 * stone.facing_light;
    return shade(base, in_steps(light + grit(seed, x, y), 0.05));
}

static Color paint_plaster(Color base, uint32_t seed, int x, int y)
{
    return shade(base, in_steps(1 + 0.5 * grit(seed, x, y), 0.012));
}

static Color paint_sandstone(Color base, uint32_t seed, int x, int y)
{
    int layer = wrap(y + (int)floor(1.5 * cloud(seed, x, y, 4, 4)), 8);
    return shade(base, in_steps(1 + (layer == 7 ? -0.08 : layer == 0 ? 0.03 : 0) + 0.6 * grit(seed, x, y), 0.02));
}

static Color paint_wool(Color base, uint32_t seed, int x, int y)
{
    int stitch = wrap(y + (x / 2 % 2 ? x : 1 - x) % 2 + x / 4 % 2 * 2, 4);
    return shade(base, in_steps(1 + (stitch == 0 ? 0.04 : stitch == 2 ? -0.05 : 0) + 0.6 * grit(seed, x, y), 0.02));
}

static Color paint_metal(Color base, uint32_t seed, int x, int y)
{
    bool rivet = (x == 3 || x == SIDE - 4) && (y == 3 || y == SIDE - 4);
    double rim = x == 0 || y == 0 ? 0.08 : from_border(x, y) == 0 || rivet ? -0.2 : 0;
    return shade(base, in_steps(1 + rim + 0.04 * cloud(seed, x, y, 2, 32), 0.02));
}

static Color paint_grain(Color base, uint32_t seed, int x, int y)
{
    return shade(base, in_steps(1 + 0.07 * cloud(seed, x, y, 32, 2) + 0.03 * cloud(seed + 1, x, y, 8, 4), 0.03));
}

static Color paint_grain_end(Color base, uint32_t seed, int x, int y)
{
    double radius = lerp(hypot(x - 15.5, y - 15.5), 15.5 - from_border(x, y), 0.55) + 0.6 * cloud(seed, x, y, 4, 4);
    double light = from_border(x, y) < 2 ? 0.72 : wrap((int)radius, 3) == 0 ? 0.86 : 1;
    return shade(base, light + 0.03 * speck(seed + 1, x, y));
}

static Color paint_ribs(Color base, uint32_t seed, int x, int y)
{
    static const double across[] = {-0.14, 0.02, 0.05, 0.04, 0.02, 0, -0.02, -0.07};
    return shade(base, in_steps(1 + across[x % 8] + 0.5 * grit(seed, x, y), 0.02));
}

static Color paint_straw(Color base, uint32_t seed, int x, int y)
{
    double light = 1 + 0.16 * cloud(seed, x, y, 32, 4);
    return y % 16 == 7 || y % 16 == 8 ? shade(blend(base, rgb(0x7a3f22), 0.7), light) : sunlit(base, light);
}

static Color paint_glow(Color base, uint32_t seed, int x, int y)
{
    Piece cell = mosaic(seed, x, y, 4, 4);
    return shade(base, cell.from_edge < 0.6 ? 0.75 : in_steps(1.15 + 0.05 * cell.tone - 0.04 * cell.from_center, 0.05));
}

static Color paint_stained_glass(Color base, uint32_t seed, int x, int y)
{
    bool rim = from_border(x, y) == 0, glint = from_border(x, y) > 3 && (x + y == 13 || x + y == 14 || x + y == 50);
    Color color = shade(base, (rim ? 0.85 : glint ? 1.15 : 1) + 0.02 * cloud(seed, x, y, 4, 4));
    color.a = rim ? 235 : glint ? 165 : 130;
    return color;
}

static Color nuggets_in(Color rock, Color base, uint32_t seed, int x, int y)
{
    Piece nugget = mosaic(seed + 8, x, y, 4, 4);
    if (nugget.from_edge < 1 || nugget.from_center > 2.3 + nugget.tone)
        return shade(rock, in_steps(1 + 2 * grit(seed, x, y), 0.035));
    return shade(base, in_steps(1 + 0.5 * nugget.facing_light, 0.08));
}

static Color paint_nuggets(Color base, uint32_t seed, int x, int y)
{
    return nuggets_in(rgb(0x85868a), base, seed, x, y);
}

static Color paint_deep_nuggets(Color base, uint32_t seed, int x, int y)
{
    return nuggets_in(rgb(0x4b4b4f), base, seed, x, y);
}

const Recipe material_recipes[] = {
    {"bricks", paint_bricks, .color = 0x985a4a},
    {"stone_bricks", paint_stone_bricks, .color = 0x85868a},
    {"tiles", paint_tiles, .color = 0xb9b4a8},
    {"polished", paint_polished, .color = 0xa0a3a9},
    {"carved", paint_carved, .color = 0x85868a},
    {"cobble", paint_cobble, .color = 0x77777a},
    {"plaster", paint_plaster, .color = 0xe2ddd0},
    {"sandstone", paint_sandstone, .color = 0xdccc96},
    {"wool", paint_wool, .color = 0xe4e8e8},
    {"metal", paint_metal, .color = 0xcfd0d2},
    {"grain", paint_grain, .color = 0xb58a54},
    {"grain_end", paint_grain_end, .color = 0xb58a54},
    {"ribs", paint_ribs, .color = 0xe9e4dc},
    {"straw", paint_straw, .color = 0xcbab3c},
    {"glow", paint_glow, .color = 0xf5c563},
    {"stained_glass", paint_stained_glass, .color = 0x3c9fd4},
    {"nuggets", paint_nuggets, .color = 0x66e4dc, .mixed = true},
    {"deep_nuggets", paint_deep_nuggets, .color = 0x66e4dc, .mixed = true},
    {0},
};
