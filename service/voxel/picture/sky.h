/* sky.h: the sun, the sky and the colours of the hours, as the viewer has them. Threads: plain values. */
#pragma once

#include "service/voxel/picture/vec.h"

enum { NOON = 12, HOURS = 24 };

/* The sun keeps its place, and at night stands for the moon. */
#define TOWARDS_SUN ((Vec){0.712019f, 0.605216f, 0.356009f})

/* Factors on the colours of noon. */
typedef struct {
    Vec sun, ambient, horizon, zenith;
    float night; /* from 0 by day to 1 */
} Daylight;

Daylight daylight_at(double hour);

/* Directions have length 1. The first is the air alone; the second adds the sun, the stars and the clouds. */
Vec sky_glow(const Daylight *daylight, Vec direction);
Vec sky_color(const Daylight *daylight, Vec direction);

/* From 0 to 1: the first at random, the second smoothly between those. The second repeats after NOISE_PERIOD,
 * and takes nothing below -16,384. */
enum { NOISE_PERIOD = 128 };

static inline float speckle(uint32_t x, uint32_t y, uint32_t z)
{
    uint32_t bits = x * 0x9e3779b1 + y * 0x85ebca77 + z * 0xc2b2ae3d;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6d;
    return (float)((bits ^ bits >> 13) * 0x297a2d39 >> 8) / (1 << 24);
}

float mottle(float x, float y);
