#include "service/generated/elevations.h"

#include <pthread.h>

typedef struct InUse {
    const Elevation *elevation;
    size_t users;
    struct InUse *next;
} InUse;

struct Elevations {
    pthread_mutex_t lock;
    InUse *first;
};

Elevations *elevations_create(void)
{
    return memory_copy(&(Elevations){PTHREAD_MUTEX_INITIALIZER, NULL}, sizeof(Elevations));
}

void elevations_destroy(Elevations *elevations)
{
    pthread_mutex_destroy(&elevations->lock);
    free(elevations);
}

/* The link to it, or the last link. */
static InUse **find(Elevations *elevations, Hash128 id)
{
    InUse **link = &elevations->first;
    while (*link && memcmp(&(*link)->elevation->id, &id, sizeof id) != 0) link = &(*link)->next;
    return link;
}

/* The one in use, or else `offered`, which may be NULL. */
static const Elevation *join(Elevations *elevations, Hash128 id, const Elevation *offered)
{
    pthread_mutex_lock(&elevations->lock);
    InUse **link = find(elevations, id);
    if (!*link && offered) {
        shared_retain(offered);
        *link = memory_copy(&(InUse){offered, 0, NULL}, sizeof(InUse));
    }
    const Elevation *elevation = *link ? (*link)->elevation : NULL;
    if (*link) (*link)->users++;
    pthread_mutex_unlock(&elevations->lock);
    return elevation;
}

Status elevations_acquire(Elevations *elevations, Store *store, Hash128 id, const Elevation **elevation)
{
    *elevation = join(elevations, id, NULL);
    if (*elevation) return STATUS_OK;
    const Elevation *decoded;
    TRY(heightmaps_read(store, id, &decoded));
    *elevation = join(elevations, id, decoded);
    shared_release(decoded);
    return STATUS_OK;
}

void elevations_release(Elevations *elevations, const Elevation *elevation)
{
    if (!elevation) return;
    pthread_mutex_lock(&elevations->lock);
    InUse **link = find(elevations, elevation->id), *entry = *link;
    const bool was_last = entry && --entry->users == 0;
    if (was_last) *link = entry->next;
    pthread_mutex_unlock(&elevations->lock);
    if (!was_last) return;
    shared_release(elevation);
    free(entry);
}
