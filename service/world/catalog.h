/* catalog.h: finding, creating, forking and deleting worlds.
 *
 * Every World handed out is a reference, for world_release(). A change that fails leaves nothing behind.
 * Threads: any. The changes wait for the disk, and deleting waits for the world's edits, so they belong on
 * LANE_ADMIN. */
#pragma once

#include "service/world/service.h"
#include "service/world/world.h"

typedef struct {
    char *name;
    WorldSettings settings;
    Retention retention;
    BlockTable *blocks; /* the built-in types; add the world's own */
} WorldPlan;

/* An endless world with the generator's standard parameters. */
WorldPlan *world_plan_create(const char *name, GeneratorKind kind, int64_t seed);
void world_plan_free(WorldPlan *plan);

/* By id, or by name in any ASCII case. */
Status catalog_find(Service *service, const char *name_or_id, World **world);
/* The world whose name comes next after `after`, which may be "". NULL at the end. */
World *catalog_next(Service *service, const char *after);

Status catalog_create(Service *service, const WorldPlan *plan, World **created);
/* Copies no voxels: the fork reads through to its ancestors for what it has not changed. */
Status catalog_fork(World *parent, const char *name, int64_t revision, World **fork);
/* The name is free at once. Space comes back in the background, except what forks still need. */
Status catalog_delete(World *world);
Status catalog_set_retention(World *world, Retention retention);
