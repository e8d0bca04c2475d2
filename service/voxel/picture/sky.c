#include "service/voxel/picture/sky.h"

Daylight daylight_at(double hour)
{
    static const Daylight stages[] = {
        {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, 0},
        {{0.55f, 0.27f, 0.13f}, {0.3f, 0.25f, 0.3f}, {1.15f, 0.68f, 0.48f}, {0.8f, 0.5f, 0.52f}, 0.3f},
        {{0.025f, 0.045f, 0.12f}, {0.045f, 0.06f, 0.12f}, {0.1f, 0.13f, 0.23f}, {0.08f, 0.07f, 0.11f}, 1},
    };
    /* Day lasts until four hours from noon, dusk is at six, and night begins at eight. */
    const float stage = 2 * ramp(4, 8, (float)fabs(hour - NOON));
    const Daylight *from = &stages[stage > 1], *to = from + 1;
    const float share = stage > 1 ? stage - 1 : stage;
    return (Daylight){vec_mix(from->sun, to->sun, share), vec_mix(from->ambient, to->ambient, share),
                      vec_mix(from->horizon, to->horizon, share), vec_mix(from->zenith, to->zenith, share),
                      from->night + (to->night - from->night) * share};
}

static float eased(float share)
{
    return share * share * (3 - 2 * share);
}

/* The last row and column repeat the first. */
static float lattice[NOISE_PERIOD + 1][NOISE_PERIOD + 1];

__attribute__((constructor)) static void fill_lattice(void)
{
    for (uint32_t x = 0; x <= NOISE_PERIOD; x++)
        for (uint32_t y = 0; y <= NOISE_PERIOD; y++) lattice[x][y] = speckle(x % NOISE_PERIOD, y % NOISE_PERIOD, 0);
}

float mottle(float x, float y)
{
    const Vec place = (Vec){x, y} + 16384;
    const VecInts whole = __builtin_convertvector(place, VecInts), cell = whole & (NOISE_PERIOD - 1);
    const Vec part = place - __builtin_convertvector(whole, Vec), share = part * part * (3 - 2 * part);
    const float *first = &lattice[cell[0]][cell[1]], *second = &lattice[cell[0] + 1][cell[1]];
    const Vec sides = vec_mix((Vec){first[0], first[1]}, (Vec){second[0], second[1]}, share[0]);
    return sides[0] + (sides[1] - sides[0]) * share[1];
}

Vec sky_glow(const Daylight *daylight, Vec direction)
{
    const float sunward = ramp(0, 1, vec_dot(direction, TOWARDS_SUN)), level = 1 - fabsf(direction[1]);
    const Vec horizon =
        vec_mix((Vec){0.78f, 0.87f, 0.94f}, (Vec){1, 0.95f, 0.86f}, sunward * sunward * sunward * 0.75f);
    const Vec away = direction[1] > 0 ? (Vec){0.2f, 0.46f, 0.84f} * daylight->zenith
                                      : (Vec){0.46f, 0.57f, 0.69f} * daylight->horizon;
    return vec_mix(away, horizon * daylight->horizon, level * level * (0.35f + 0.65f * level * level));
}

static float starlight(Vec direction)
{
    const Vec place = direction * 130 + 256;
    const VecInts cell = __builtin_convertvector(place, VecInts);
    const Vec aside = place - __builtin_convertvector(cell, Vec) - 0.5f;
    const float brightness = ramp(0.98f, 1, speckle((uint32_t)cell[0], (uint32_t)cell[1], (uint32_t)cell[2]));
    return 1.5f * brightness * ramp(0.15f, 0, vec_dot(aside, aside)) * ramp(0.03f, 0.3f, direction[1]);
}

static Vec behind_clouds(const Daylight *daylight, Vec direction, Vec color)
{
    const Vec overhead = direction * (2.1f / (direction[1] + 0.12f));
    float cloud = 0.53f * mottle(overhead[0], overhead[2]) + 0.26f * mottle(2.1f * overhead[2], 2.1f * overhead[0]);
    if (cloud < 0.35f) return color;
    cloud +=
        0.14f * mottle(4.7f * overhead[0], 4.7f * overhead[2]) + 0.07f * mottle(11 * overhead[2], 11 * overhead[0]);
    const Vec lit = vec_mix((Vec){1, 0.99f, 0.97f}, (Vec){0.84f, 0.87f, 0.93f}, ramp(0.68f, 0.88f, cloud));
    const float cover = eased(ramp(0.56f, 0.73f, cloud)) * eased(ramp(0.02f, 0.25f, direction[1]));
    return vec_mix(color, lit * daylight->horizon, 0.92f * cover);
}

Vec sky_color(const Daylight *daylight, Vec direction)
{
    Vec color = sky_glow(daylight, direction);
    if (direction[1] <= 0.02f) return color;
    const float sunward = vec_dot(direction, TOWARDS_SUN), halo = ramp(0.9375f, 1, sunward), night = daylight->night;
    color += vec_mix((Vec){1, 0.88f, 0.62f}, (Vec){0.75f, 0.78f, 0.8f}, night) *
             ((0.3f - 0.2f * night) * halo * halo * halo + ramp(0.9992f, 0.9996f, sunward));
    if (night > 0) color += starlight(direction) * night * night;
    return behind_clouds(daylight, direction, color);
}
