/* world.h: a generator plus an ordered log of commits. Revision 0 is the land as generated.
 * Threads: any, while the caller holds a reference. A deleted world stays safe to use, and fails its reads. */
#pragma once

#include "service/runtime/entropy.h"
#include "service/voxel/blocks/block_table.h"
#include "service/voxel/terrain/generator.h"
#include "service/world/limits.h"

typedef struct World World;

enum { REVISION_NEWEST = -1 };

typedef struct {
    GeneratorSpec generator;
    bool bounded;
    double voxel_size; /* in metres, like the position */
    Point position;
} WorldSettings;

/* What never changes. */
typedef struct {
    char id[UUID_BYTES];
    char name[LIMIT_WORLD_NAME_BYTES + 1];
    int64_t created_ms;
    WorldSettings settings;
    int fork_depth; /* 0 if it is no fork, and the rest is unset */
    char parent_id[UUID_BYTES];
    char parent_name[LIMIT_WORLD_NAME_BYTES + 1];
    int64_t parent_revision;
} WorldInfo;

/* A revision is pruned once either limit has passed it. 0 is no limit. */
typedef struct {
    int64_t max_revisions, max_age_ms;
} Retention;

/* Tells when block types or textures last changed. */
typedef struct {
    uint64_t serial;  /* rises with each change while the process runs */
    int64_t revision; /* the world's revision then, or -1 */
} Appearance;

World *world_retain(World *world);
/* NULL is ignored. */
void world_release(World *world);

const WorldInfo *world_info(const World *world);
VoxelBox world_bounds(const World *world);
bool world_is_deleted(const World *world);
/* The newest durable revision. */
int64_t world_revision(const World *world);
int64_t world_oldest_revision(const World *world);
/* Turns REVISION_NEWEST into a number. Fails for one that is not yet made or is pruned, or if the world is deleted. */
Status world_resolve_revision(const World *world, int64_t *revision);

Retention world_retention(World *world);
Appearance world_appearance(World *world);
/* A reference, for block_table_release(). It has every id in the revisions that were seen before the call. */
const BlockTable *world_blocks(World *world);

uint64_t world_edited_chunks(const World *world);
uint64_t world_generated_chunks(const World *world);
