/* world.h: a generator plus an ordered log of commits. Revision 0 is the land as generated.
 * Threads: any, while the caller holds a reference. A deleted world stays safe to use, and fails its reads. */
#pragma once

#include "service/database/database.h"
#include "service/generated/land.h"
#include "service/state/recent_commits.h"
#include "service/voxel/blocks/block_table.h"
#include "service/voxel/edit/zone_set.h"

typedef struct World World;

/* What all worlds of one directory share. It outlives them. */
typedef struct {
    Database *database;
    Lands *lands;
    Cache *cache;
} WorldHome;

/* Tells when block types or textures last changed. */
typedef struct {
    uint64_t serial;  /* rises with each change while the process runs */
    int64_t revision; /* the world's revision then, or -1 */
} Appearance;

/* With one reference. It takes references of its own to the land and to `base`, which may be NULL. Give it a standing,
 * a head and an appearance before anyone else sees it. */
World *world_create(const WorldHome *home, const WorldInfo *info, Land *land, World *base);
World *world_retain(World *world);
/* NULL is ignored. */
void world_release(World *world);

/* What never changes. */
const WorldInfo *world_info(const World *world);
int64_t world_key(const World *world);
VoxelBox world_bounds(const World *world);
Database *world_database(const World *world);
Store *world_store(const World *world);
Cache *world_cache(const World *world);
Land *world_land(const World *world);
RecentCommits *world_recent_commits(const World *world);
/* Revisions up to the base revision are read from the base: the parent, even if that is deleted. NULL if none are. */
World *world_base(const World *world);
int64_t world_base_revision(const World *world);
/* The world that holds a revision's log record and versions. */
const World *world_owner(const World *world, int64_t revision);

/* The newest durable revision. */
int64_t world_revision(const World *world);
/* Its fields belong together only for the holder of the world's turn. */
Head world_head(const World *world);
/* Rises before the revision does, and before the cache hears of the change. */
int64_t world_announced_revision(const World *world);
/* Bits for the kinds and levels of blob that have ever had a newest range; see read/blobs.c. */
uint64_t world_ranged_blobs(const World *world);
void world_add_ranged_blobs(World *world, uint64_t bits);
/* For the holder of the world's turn. */
void world_announce_revision(World *world, int64_t revision);
void world_take_head(World *world, Head head);

/* Likewise. NULL while they have not been read. The second takes the reference. */
const ZoneSet *world_kept_zones(const World *world);
void world_keep_zones(World *world, const ZoneSet *zones);
/* Makes rows of the world durable, unless `status`, the result of gathering them, is a failure. It frees them. */
Status world_write(World *world, Writes *writes, Status status);

Standing world_standing(const World *world);
bool world_is_deleted(const World *world);
int64_t world_oldest_revision(const World *world);
Status world_check_alive(const World *world);
/* Turns REVISION_NEWEST into a number. Fails for one that is not yet made or is pruned, or if the world is deleted. */
Status world_resolve_revision(const World *world, int64_t *revision);
/* Both within registry_begin_change(). The first makes the standing durable before it takes it on. */
Status world_store_standing(World *world, Standing standing);
void world_take_standing(World *world, Standing standing);

/* Asks pruning to leave the revisions from this one on for now. It lives inside whatever reads them. */
typedef struct HistoryHold {
    _Atomic int64_t revision;
    struct HistoryHold *next;
} HistoryHold;

void world_hold_history(World *world, HistoryHold *hold);
void world_release_history(World *world, const HistoryHold *hold);
/* INT64_MAX if there is no hold. */
int64_t world_held_from(World *world);

/* The worlds in the registry that have it as their base, newest first; NULL at the end. Under the change lock. */
World *world_first_fork(const World *world);
World *world_next_fork(const World *fork);
/* For the registry. */
void world_join_base(World *fork);
void world_leave_base(World *fork);

/* Why its head or block types could not be loaded, or NULL. Such a world can only be deleted. */
const char *world_damage(const World *world);
/* Before anyone else sees it. */
void world_set_damage(World *world, const char *reason);

Appearance world_appearance(World *world);
/* A reference, for block_table_release(). It has every id in the revisions that were seen before the call. */
const BlockTable *world_blocks(World *world);
/* Takes its own reference to `blocks`, which may be NULL if only a texture changed, and tells subscribers. */
void world_set_appearance(World *world, const BlockTable *blocks, int64_t revision);
/* Appends the world's own texture of that name, or else the built-in one. */
Status world_texture(const World *world, const char *name, Buffer *png);
