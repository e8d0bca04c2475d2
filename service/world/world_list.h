/* world_list.h: arrays of worlds, in order of name or id. They hold no references of their own.
 * Private to this folder. Threads: the caller holds the lock that guards the list. */
#pragma once

#include "service/world/state.h"

typedef enum { ORDER_BY_NAME, ORDER_BY_ID } WorldOrder;

/* The place of the first world that does not come before `text`. */
size_t world_list_place(const WorldList *list, WorldOrder order, const char *text);
World *world_list_find(const WorldList *list, WorldOrder order, const char *text);
void world_list_insert(WorldList *list, WorldOrder order, World *world);
void world_list_remove(WorldList *list, const World *world);

/* All the service's worlds, the buried ones too, each with a reference. It takes catalog_lock itself. */
WorldList world_list_everything(Service *service);
/* Releases each world, and frees the list. */
void world_list_release(WorldList *list);
