/* state.h: the inside of a Service and of a World. Private to this folder.
 *
 * Locks are taken in this order: a world's turn (sequencer.h), change_lock, catalog_lock, a world's own lock. */
#pragma once

#include "service/runtime/thread.h"
#include "service/voxel/grid/pos_map.h"
#include "service/world/commit.h"
#include "service/world/lineage.h"
#include "service/world/service.h"
#include "service/world/world.h"
#include "storage/generated_store.h"

typedef struct Land Land;
typedef struct Backlog Backlog;
typedef struct Writer Writer;
typedef struct Journal Journal;
typedef struct Upkeep Upkeep;
typedef struct Jobs Jobs;
typedef struct Turn Turn;

typedef struct {
    World **items;
    size_t count;
} WorldList;

struct Service {
    ServiceOptions options;
    Directory *directory;
    Store *store;
    GeneratedStore *generated; /* NULL, like all that has threads, in backup.c's offline service */
    Backlog *backlog;
    Writer *writer;
    Journal *journal;
    Cache *cache;
    Pool *pools[LANE_COUNT];
    Upkeep *upkeep;
    Jobs *jobs;
    const Chunk *air;
    Lineage lineage; /* as it was at start-up */
    _Atomic bool superseded;

    /* Held across every change to a world's record or textures, until it is durable and in memory. */
    pthread_mutex_t change_lock;
    int64_t next_world_key;
    bool pictures_orphaned; /* some may no longer be any world's texture */

    /* Changing these takes both locks, so either is enough to read them. Each world has one reference here. */
    pthread_rwlock_t catalog_lock;
    WorldList by_name, by_id;
    WorldList buried; /* deleted, and not yet reclaimed or still needed by forks */

    _Atomic size_t waiting_edits, waiting_edit_bytes, busy_worlds;
    _Atomic size_t copying_batches; /* each may name a picture that no stored row does any more */
    _Atomic bool backing_up;
    _Atomic bool lands_orphaned; /* some may no longer be any world's */

    pthread_mutex_t listener_lock;
    void (*listener)(void *context);
    void *listener_context;
};

/* What only the holder of a world's turn changes. */
typedef struct {
    int64_t revision, time_ms;
    uint64_t edited_chunks;
} Head;

/* The newest commits, for subscribers: a ring of consecutive revisions. */
typedef struct {
    const Commit **commits;
    size_t first, count, capacity, bytes;
    int watchers;
} Feed;

struct World {
    _Atomic uint32_t references;
    Service *service;
    int64_t key; /* stands for the world in storage and in the cache; never reused */
    WorldInfo info;
    Land *land;
    VoxelPos spawn;
    uint32_t builtin_count;
    char *damage;           /* why its head or block types could not be loaded; it can then only be deleted */
    _Atomic int fork_count; /* of worlds that have it as their base */

    /* Revisions up to base_revision are read from `base`: the parent, even if that is deleted. NULL if it is 0. */
    World *base;
    int64_t base_revision;

    _Atomic int64_t revision;
    _Atomic int64_t announced; /* rises before `revision` does, and before the cache hears of the change */
    _Atomic uint64_t edited_chunks;
    int64_t time_ms;

    /* Changed under change_lock. */
    _Atomic int64_t oldest;
    _Atomic bool deleted;
    bool needs_sweep; /* it is deleted, or a fork that may have pinned a pruned revision is */

    int64_t pruned_to; /* upkeep's own: the log has been dealt with up to here */

    pthread_mutex_t lock; /* guards all below */
    Retention retention;
    const BlockTable *blocks;
    Appearance appearance;
    Feed feed;
    Turn *first_turn, *last_turn;
    size_t waiting_turns;
    bool busy;
    Task task;
};

/* With one reference, and nothing set but its service. */
World *world_allocate(Service *service);
void world_set_base(World *fork, World *base);
/* The world that holds a revision's log record and versions. */
const World *world_owner(const World *world, int64_t revision);
/* Takes its own reference to `blocks`, which may be NULL if only a texture changed. */
void world_set_appearance(World *world, const BlockTable *blocks, int64_t revision);
/* Shows durable commits: to the cache, then to subscribers. `stale` has the nodes that they change, at each level. */
void world_advance(World *world, Head head, const PosMap *stale, const Commit *const *commits, size_t count);
Status world_check_alive(const World *world);
