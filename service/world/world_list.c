#include "service/world/world_list.h"

#include "service/base/text.h"

static const char *text_of(const World *world, WorldOrder order)
{
    return order == ORDER_BY_NAME ? world->info.name : world->info.id;
}

size_t world_list_place(const WorldList *list, WorldOrder order, const char *text)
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

World *world_list_find(const WorldList *list, WorldOrder order, const char *text)
{
    size_t place = world_list_place(list, order, text);
    return place < list->count && text_equal_caseless(text_of(list->items[place], order), text) ? list->items[place]
                                                                                                : NULL;
}

static void insert(WorldList *list, WorldOrder order, World *world)
{
    size_t place = world_list_place(list, order, text_of(world, order));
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

void world_list_enter(World *world)
{
    Service *service = world->service;
    pthread_rwlock_wrlock(&service->catalog_lock);
    insert(world->deleted ? &service->buried : &service->by_id, ORDER_BY_ID, world_retain(world));
    if (!world->deleted) insert(&service->by_name, ORDER_BY_NAME, world);
    pthread_rwlock_unlock(&service->catalog_lock);
}

void world_list_bury(World *world)
{
    Service *service = world->service;
    pthread_rwlock_wrlock(&service->catalog_lock);
    take_out(&service->by_name, world);
    take_out(&service->by_id, world);
    insert(&service->buried, ORDER_BY_ID, world);
    pthread_rwlock_unlock(&service->catalog_lock);
}

void world_list_forget(World *world)
{
    Service *service = world->service;
    pthread_rwlock_wrlock(&service->catalog_lock);
    take_out(&service->buried, world);
    pthread_rwlock_unlock(&service->catalog_lock);
    service->lands_orphaned = true;
    world_release(world);
}

World *world_list_find_any(Service *service, const char *id)
{
    pthread_rwlock_rdlock(&service->catalog_lock);
    World *world = world_list_find(&service->by_id, ORDER_BY_ID, id);
    if (!world) world = world_list_find(&service->buried, ORDER_BY_ID, id);
    pthread_rwlock_unlock(&service->catalog_lock);
    return world;
}

WorldList world_list_everything(Service *service)
{
    pthread_rwlock_rdlock(&service->catalog_lock);
    WorldList all = {memory_alloc((service->by_id.count + service->buried.count) * sizeof(World *)), 0};
    for (size_t i = 0; i < service->by_id.count; i++) all.items[all.count++] = world_retain(service->by_id.items[i]);
    for (size_t i = 0; i < service->buried.count; i++) all.items[all.count++] = world_retain(service->buried.items[i]);
    pthread_rwlock_unlock(&service->catalog_lock);
    return all;
}

void world_list_release(WorldList *list)
{
    for (size_t i = 0; i < list->count; i++) world_release(list->items[i]);
    free((void *)list->items);
    *list = (WorldList){0};
}
