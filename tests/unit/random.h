/* random.h: seeded numbers (SplitMix64), so that a failing run can be repeated. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random)
{
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

/* Both ends included. */
static inline int64_t random_between(Random *random, int64_t least, int64_t most)
{
    return least + (int64_t)(random_next(random) % (uint64_t)(most - least + 1));
}

static inline double random_real(Random *random, double least, double most)
{
    return least + (most - least) * (double)(random_next(random) >> 11) * 0x1p-53;
}
