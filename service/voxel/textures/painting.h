/* painting.h: what painters share. A painter is a function of the pixel, built from patterns that wrap at the edges,
 * so its texture tiles. Threads: any. */
#pragma once

#include "service/base/memory.h"
#include "service/voxel/blocks/block_type.h"

#include <math.h>

enum { SIDE = 32, PIXELS = SIDE * SIDE };

/* Channels run from 0 to 255. */
typedef struct {
    double r, g, b, a;
} Color;

/* `base` is the block's colour, y runs downwards, and `seed` sets apart textures that share a painter. */
typedef Color Painter(Color base, uint32_t seed, int x, int y);

typedef struct {
    const char *name; /* NULL ends a list */
    Painter *paint;
    bool mixed;     /* shows two materials, so it keeps the average that it has */
    uint32_t color; /* unless it is that of `block` */
    BlockId block;
} Recipe;

extern const Recipe land_recipes[], material_recipes[], fitting_recipes[], plant_recipes[];

/* A pixel that is cut out. */
#define CLEAR ((Color){0, 0, 0, 0})

static inline Color rgb(uint32_t hex)
{
    return (Color){hex >> 16 & 255, hex >> 8 & 255, hex & 255, 255};
}

static inline Color shade(Color color, double light)
{
    return (Color){color.r * light, color.g * light, color.b * light, color.a};
}

/* Foliage turns yellow in the light and blue in the shade. */
static inline Color sunlit(Color color, double light)
{
    double warmth = (light - 1) * 0.35;
    return (Color){color.r * (light + warmth), color.g * light, color.b * (light - warmth), color.a};
}

static inline double lerp(double from, double to, double part)
{
    return from + (to - from) * part;
}

static inline Color blend(Color from, Color to, double part)
{
    return (Color){lerp(from.r, to.r, part), lerp(from.g, to.g, part), lerp(from.b, to.b, part), from.a};
}

/* Pixel art has few tones. */
static inline double in_steps(double value, double step)
{
    return floor(value / step + 0.5) * step;
}

static inline int wrap(int value, int period)
{
    return (value % period + period) % period;
}

/* In pixels; 0 on the tile's border. */
static inline int from_border(int x, int y)
{
    return LESSER(LESSER(x, SIDE - 1 - x), LESSER(y, SIDE - 1 - y));
}

/* From -1 to 1, unrelated from pixel to pixel. */
double speck(uint32_t seed, int x, int y);
/* From -1 to 1, smooth, with that many blobs across and down the tile. */
double cloud(uint32_t seed, int x, int y, int across, int down);

/* One piece of a mosaic, as seen from a pixel in it. Distances are in pixels. */
typedef struct {
    double from_center, from_edge;
    double facing_light; /* about 1 at its upper left and -1 at its lower right */
    double tone;         /* from -1 to 1, its own */
} Piece;

Piece mosaic(uint32_t seed, int x, int y, int across, int down);
