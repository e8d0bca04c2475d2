#include "service/copies/offline.h"

#include "service/state/loader.h"

enum { CACHE_BYTES = 64 << 20 };

Status offline_load(Offline *offline, void (*on_fault)(void *context), void *context)
{
    offline->cache = cache_create(CACHE_BYTES);
    offline->lands = lands_create(offline->cache);
    offline->registry = registry_create(&offline->database, offline->lands, offline->cache);
    return loader_enter_all(offline->registry, on_fault, context);
}

void offline_close(Offline *offline)
{
    registry_destroy(offline->registry);
    lands_destroy(offline->lands);
    cache_destroy(offline->cache);
    database_close(&offline->database);
    *offline = (Offline){0};
}
