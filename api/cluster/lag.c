#include "api/cluster/lag.h"

#include "service/base/memory.h"

/* News within this time of the last joins its sample, so that the ring spans minutes. */
enum { SAMPLE_SPACING_US = 250000 };

static void drop_reached(Lag *lag, int64_t reached)
{
    for (; lag->count && lag->samples[lag->first].sequence <= reached; lag->count--) {
        lag->first = (lag->first + 1) % LAG_SAMPLES;
        lag->has_caught_up = true;
    }
}

void lag_hear(Lag *lag, int64_t sequence, int64_t reached, int64_t now_us)
{
    pthread_mutex_lock(&lag->lock);
    drop_reached(lag, reached);
    if (sequence > lag->newest || lag->count == 0) {
        lag->newest = GREATER(lag->newest, sequence);
        size_t last = (lag->first + lag->count + LAG_SAMPLES - 1) % LAG_SAMPLES;
        if (lag->count == 0 ||
            (lag->count < LAG_SAMPLES && now_us - lag->samples[last].heard_us >= SAMPLE_SPACING_US)) {
            last = (lag->first + lag->count++) % LAG_SAMPLES;
            lag->samples[last].heard_us = now_us;
        }
        lag->samples[last].sequence = lag->newest;
    }
    pthread_mutex_unlock(&lag->lock);
}

LagReading lag_read(Lag *lag, int64_t reached, int64_t now_us)
{
    pthread_mutex_lock(&lag->lock);
    drop_reached(lag, reached);
    const LagReading reading = {GREATER(lag->newest - reached, 0),
                                lag->count ? GREATER(now_us - lag->samples[lag->first].heard_us, 0) : 0,
                                lag->has_caught_up};
    pthread_mutex_unlock(&lag->lock);
    return reading;
}
