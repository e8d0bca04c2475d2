#include "service/state/registry.h"

#include "service/base/text.h"

#include <pthread.h>

struct Registry {
    WorldHome home;
    pthread_mutex_t change_lock;
    pthread_rwlock_t lock; /* guards the lists, and is never held while another is taken */
    WorldList by_name, by_id;
    WorldList buried; /* deleted, and not yet reclaimed or still needed by forks */
};

typedef enum { ORDER_BY_NAME, ORDER_BY_ID } WorldOrder;

Registry *registry_create(Database *database, Lands *lands, Cache *cache)
{
    Registry *registry = memory_alloc(sizeof *registry);
    *registry = (Registry){.home = {database, lands, cache},
                           .change_lock = PTHREAD_MUTEX_INITIALIZER,
                           .lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
    return registry;
}

void registry_destroy(Registry *registry)
{
    if (!registry) return;
    world_list_release(&registry->by_id);
    world_list_release(&registry->buried);
    free((void *)registry->by_name.items);
    free(registry);
}

const WorldHome *registry_home(const Registry *registry)
{
    return &registry->home;
}

void registry_begin_change(Registry *registry)
{
    pthread_mutex_lock(&registry->change_lock);
}

void registry_end_change(Registry *registry)
{
    pthread_mutex_unlock(&registry->change_lock);
}

static const char *text_of(const World *world, WorldOrder order)
{
    return order == ORDER_BY_NAME ? world_info(world)->name : world_info(world)->id;
}

/* The place of the first world that does not come before `text`. */
static size_t place_of(const WorldList *list, WorldOrder order, const char *text)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (text_compare_caseless(text_of(list->items[middle], order), text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static World *find_in(const WorldList *list, WorldOrder order, const char *text)
{
    size_t place = place_of(list, order, text);
    return place < list->count && text_equal_caseless(text_of(list->items[place], order), text) ? list->items[place]
                                                                                                : NULL;
}

static void insert(WorldList *list, WorldOrder order, World *world)
{
    size_t place = place_of(list, order, text_of(world, order));
    list->items = memory_grow((void *)list->items, list->count, sizeof(World *));
    memmove((void *)(list->items + place + 1), (void *)(list->items + place),
            (list->count++ - place) * sizeof(World *));
    list->items[place] = world;
}

static void take_out(WorldList *list, const World *world)
{
    size_t place = 0;
    while (list->items[place] != world) place++;
    memmove((void *)(list->items + place), (void *)(list->items + place + 1),
            (--list->count - place) * sizeof(World *));
}

void registry_enter(Registry *registry, World *world)
{
    world_join_base(world);
    pthread_rwlock_wrlock(&registry->lock);
    insert(world_is_deleted(world) ? &registry->buried : &registry->by_id, ORDER_BY_ID, world_retain(world));
    if (!world_is_deleted(world)) insert(&registry->by_name, ORDER_BY_NAME, world);
    pthread_rwlock_unlock(&registry->lock);
}

void registry_bury(Registry *registry, World *world)
{
    pthread_rwlock_wrlock(&registry->lock);
    take_out(&registry->by_name, world);
    take_out(&registry->by_id, world);
    insert(&registry->buried, ORDER_BY_ID, world);
    pthread_rwlock_unlock(&registry->lock);
}

void registry_forget(Registry *registry, World *world)
{
    world_leave_base(world);
    pthread_rwlock_wrlock(&registry->lock);
    take_out(&registry->buried, world);
    pthread_rwlock_unlock(&registry->lock);
    world_release(world);
}

World *registry_find_any(Registry *registry, const char *id)
{
    pthread_rwlock_rdlock(&registry->lock);
    World *world = find_in(&registry->by_id, ORDER_BY_ID, id);
    if (!world) world = find_in(&registry->buried, ORDER_BY_ID, id);
    pthread_rwlock_unlock(&registry->lock);
    return world;
}

Status registry_find(Registry *registry, const char *name_or_id, World **world)
{
    const bool by_id = uuid_is_valid(name_or_id);
    pthread_rwlock_rdlock(&registry->lock);
    *world = by_id ? find_in(&registry->by_id, ORDER_BY_ID, name_or_id)
                   : find_in(&registry->by_name, ORDER_BY_NAME, name_or_id);
    if (*world) world_retain(*world);
    pthread_rwlock_unlock(&registry->lock);
    if (*world) return STATUS_OK;
    return FAIL(STATUS_WORLD_NOT_FOUND, "there is no world with the %s \"%.100s\"; GET /v1/worlds lists them",
                by_id ? "id" : "name", name_or_id);
}

World *registry_next(Registry *registry, const char *after)
{
    pthread_rwlock_rdlock(&registry->lock);
    const WorldList *list = &registry->by_name;
    size_t place = place_of(list, ORDER_BY_NAME, after);
    if (place < list->count && text_equal_caseless(world_info(list->items[place])->name, after)) place++;
    World *world = place < list->count ? world_retain(list->items[place]) : NULL;
    pthread_rwlock_unlock(&registry->lock);
    return world;
}

size_t registry_count(Registry *registry)
{
    pthread_rwlock_rdlock(&registry->lock);
    const size_t count = registry->by_id.count;
    pthread_rwlock_unlock(&registry->lock);
    return count;
}

bool registry_uses_land(Registry *registry, int64_t land_id)
{
    bool used = false;
    pthread_rwlock_rdlock(&registry->lock);
    for (size_t i = 0; i < registry->by_id.count && !used; i++)
        used = world_land(registry->by_id.items[i])->id == land_id;
    pthread_rwlock_unlock(&registry->lock);
    return used;
}

WorldList registry_list(Registry *registry)
{
    pthread_rwlock_rdlock(&registry->lock);
    WorldList all = {memory_alloc((registry->by_id.count + registry->buried.count) * sizeof(World *)), 0};
    for (size_t i = 0; i < registry->by_id.count; i++) all.items[all.count++] = world_retain(registry->by_id.items[i]);
    for (size_t i = 0; i < registry->buried.count; i++)
        all.items[all.count++] = world_retain(registry->buried.items[i]);
    pthread_rwlock_unlock(&registry->lock);
    return all;
}

static int compare_keys(const void *a, const void *b)
{
    const int64_t left = world_key(*(World *const *)a), right = world_key(*(World *const *)b);
    return (left > right) - (left < right);
}

WorldList registry_list_by_key(Registry *registry)
{
    WorldList all = registry_list(registry);
    qsort((void *)all.items, all.count, sizeof(World *), compare_keys);
    return all;
}

void world_list_release(WorldList *list)
{
    for (size_t i = 0; i < list->count; i++) world_release(list->items[i]);
    free((void *)list->items);
    *list = (WorldList){0};
}
