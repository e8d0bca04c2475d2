/* registry.h: the worlds that are open, by name and by id.
 *
 * A world is entered, which gives the registry a reference; buried once it is deleted; and forgotten once it is
 * reclaimed. Every World handed out is a reference, for world_release(), unless that is said.
 * Threads: any. */
#pragma once

#include "service/state/world.h"

typedef struct Registry Registry;

typedef struct {
    World **items;
    size_t count;
} WorldList;

/* All three are borrowed. */
Registry *registry_create(Database *database, Lands *lands, Cache *cache);
/* Nobody else may hold a world. NULL is ignored. */
void registry_destroy(Registry *registry);
const WorldHome *registry_home(const Registry *registry);

/* By id, or by name in any ASCII case. */
Status registry_find(Registry *registry, const char *name_or_id, World **world);
/* By id, buried or not; NULL if there is none. No reference, so it is for the thread that forgets worlds. */
World *registry_find_any(Registry *registry, const char *id);
/* The world whose name comes next after `after`, which may be "". NULL at the end. */
World *registry_next(Registry *registry, const char *after);
/* Both leave out the buried. */
size_t registry_count(Registry *registry);
bool registry_uses_land(Registry *registry, int64_t land_id);

/* All worlds: the living in order of id, and then the buried. */
WorldList registry_list(Registry *registry);
/* The same, with each base before its forks. */
WorldList registry_list_by_key(Registry *registry);
/* Releases each world, and frees the list. */
void world_list_release(WorldList *list);

/* The change lock: held across every change to a world's record or textures, until it is durable and in memory.
 * Take it after a world's turn, if both are needed. The functions below need it. */
void registry_begin_change(Registry *registry);
void registry_end_change(Registry *registry);

void registry_enter(Registry *registry, World *world);
void registry_bury(Registry *registry, World *world);
void registry_forget(Registry *registry, World *world);
