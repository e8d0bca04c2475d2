/* world_list.h: arrays of worlds, in order of name or id. They hold no references of their own.
 * Private to this folder. Threads: the caller holds the lock that guards the list. */
#pragma once

#include "service/world/state.h"

typedef enum { ORDER_BY_NAME, ORDER_BY_ID } WorldOrder;

/* The place of the first world that does not come before `text`. */
size_t world_list_place(const WorldList *list, WorldOrder order, const char *text);
World *world_list_find(const WorldList *list, WorldOrder order, const char *text);

/* The rest take catalog_lock themselves. A world is entered, which gives the catalog a reference; buried once it is
 * deleted; and forgotten once it is reclaimed. */
void world_list_enter(World *world);
void world_list_bury(World *world);
void world_list_forget(World *world);
/* By id, buried or not. No reference, so it is for the thread that forgets worlds. */
World *world_list_find_any(Service *service, const char *id);

/* All the service's worlds, the buried ones too, each with a reference. */
WorldList world_list_everything(Service *service);
/* Releases each world, and frees the list. */
void world_list_release(WorldList *list);
