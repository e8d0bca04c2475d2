/* catalog.h: creating, forking and deleting worlds.
 *
 * Every World handed out is a reference, for world_release(). A change that fails leaves nothing behind.
 * Threads: any that may wait for the disk. */
#pragma once

#include "service/manage/upkeep.h"

typedef struct Catalog Catalog;

typedef struct {
    char *name;
    WorldSettings settings;
    Retention retention;
    BlockTable *blocks; /* the built-in types; add the world's own */
} WorldPlan;

/* An endless world with the generator's standard parameters. */
WorldPlan *world_plan_create(const char *name, GeneratorKind kind, int64_t seed);
void world_plan_free(WorldPlan *plan);

/* Both are borrowed. Release it with free(). */
Status catalog_open(Registry *registry, Upkeep *upkeep, Catalog **catalog);
/* Whether no world has ever been made in this directory. */
bool catalog_is_new(const Catalog *catalog);

/* For worlds to be made from. It gives a reference, for shared_release(). */
Status catalog_add_heightmap(Catalog *catalog, Bytes png, const Elevation **elevation);

Status catalog_create(Catalog *catalog, const WorldPlan *plan, World **created);
/* Copies no voxels: the fork reads through to its ancestors for what it has not changed. */
Status catalog_fork(Catalog *catalog, World *parent, const char *name, int64_t revision, World **fork);
/* Sees a fork just before it is stored, and may add rows to the same transaction. Its failure stops the fork. */
typedef Status ForkWitness(void *context, const WorldInfo *info, Standing standing, Writes *writes);
/* `witness` may be NULL. It runs under the change lock. */
Status catalog_fork_witnessed(Catalog *catalog, World *parent, const char *name, int64_t revision, ForkWitness *witness,
                              void *context, World **fork);
/* In the world's turn. The name is free at once. Space comes back in the background, except what forks still need. */
Status catalog_delete(Catalog *catalog, World *world);
Status catalog_change(Catalog *catalog, World *world, Retention retention, Spawn spawn);
