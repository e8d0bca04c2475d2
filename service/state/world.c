#include "service/state/world.h"

#include "service/database/records.h"
#include "service/database/textures.h"

#include <inttypes.h>
#include <pthread.h>

struct World {
    _Atomic uint32_t references;
    const WorldHome *home;
    Land *land;
    World *base;
    RecentCommits *recent;
    char *damage;
    const ZoneSet *zones;
    World *first_fork, *next_fork; /* under the change lock */

    _Atomic int64_t revision, announced, time_ms;
    _Atomic uint64_t edited_chunks, ranged_blobs;
    _Atomic int64_t oldest;
    _Atomic bool deleted;

    pthread_mutex_t lock; /* guards these four, and is never held while another is taken */
    Standing standing;
    const BlockTable *blocks;
    Appearance appearance;
    HistoryHold *holds;

    WorldInfo info;
};

World *world_create(const WorldHome *home, const WorldInfo *info, Land *land, World *base)
{
    World *world = memory_alloc(sizeof *world);
    *world = (World){.references = 1,
                     .home = home,
                     .land = land_retain(land),
                     .base = base ? world_retain(base) : NULL,
                     .recent = recent_create(),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .appearance.revision = -1,
                     .info = *info};
    return world;
}

World *world_retain(World *world)
{
    atomic_fetch_add_explicit(&world->references, 1, memory_order_relaxed);
    return world;
}

void world_release(World *world)
{
    if (!world || atomic_fetch_sub(&world->references, 1) != 1) return;
    world_release(world->base);
    free(world->damage);
    shared_release(world->zones);
    free(world->recent);
    land_release(world->land);
    block_table_release(world->blocks);
    pthread_mutex_destroy(&world->lock);
    free(world);
}

const WorldInfo *world_info(const World *world)
{
    return &world->info;
}

int64_t world_key(const World *world)
{
    return world->info.key;
}

VoxelBox world_bounds(const World *world)
{
    return world->info.settings.generator.bounds;
}

Database *world_database(const World *world)
{
    return world->home->database;
}

Store *world_store(const World *world)
{
    return world->home->database->store;
}

Cache *world_cache(const World *world)
{
    return world->home->cache;
}

Land *world_land(const World *world)
{
    return world->land;
}

RecentCommits *world_recent_commits(const World *world)
{
    return world->recent;
}

World *world_base(const World *world)
{
    return world->base;
}

int64_t world_base_revision(const World *world)
{
    return world->info.parent_revision;
}

const World *world_owner(const World *world, int64_t revision)
{
    while (world->base && revision <= world->info.parent_revision) world = world->base;
    return world;
}

int64_t world_revision(const World *world)
{
    return world->revision;
}

Head world_head(const World *world)
{
    return (Head){world->revision, world->time_ms, world->edited_chunks};
}

int64_t world_announced_revision(const World *world)
{
    return world->announced;
}

void world_announce_revision(World *world, int64_t revision)
{
    world->announced = revision;
}

uint64_t world_ranged_blobs(const World *world)
{
    return world->ranged_blobs;
}

void world_add_ranged_blobs(World *world, uint64_t bits)
{
    if (~world->ranged_blobs & bits) world->ranged_blobs |= bits;
}

void world_take_head(World *world, Head head)
{
    world->time_ms = head.time_ms;
    world->edited_chunks = head.edited_chunks;
    world->announced = head.revision;
    world->revision = head.revision;
}

const ZoneSet *world_kept_zones(const World *world)
{
    return world->zones;
}

void world_keep_zones(World *world, const ZoneSet *zones)
{
    shared_release(world->zones);
    world->zones = zones;
}

Status world_write(World *world, Writes *writes, Status status)
{
    if (status == STATUS_OK)
        status = writer_write(world->home->database->writer, writes, (WriteNote){.world = &world->info});
    writes_free(writes);
    return status;
}

Standing world_standing(const World *world)
{
    pthread_mutex_t *lock = (pthread_mutex_t *)&world->lock;
    pthread_mutex_lock(lock);
    const Standing standing = world->standing;
    pthread_mutex_unlock(lock);
    return standing;
}

bool world_is_deleted(const World *world)
{
    return world->deleted;
}

/* A fork keeps the revision that it began from, but those before it last only as long as they do in its base. */
int64_t world_oldest_revision(const World *world)
{
    int64_t own = world->oldest, inherited = world->base ? world_oldest_revision(world->base) : 0;
    return GREATER(own, LESSER(inherited, world->info.parent_revision));
}

Status world_check_alive(const World *world)
{
    return world->deleted ? FAIL(STATUS_WORLD_NOT_FOUND, "the world \"%s\" was deleted", world->info.name) : STATUS_OK;
}

Status world_resolve_revision(const World *world, int64_t *revision)
{
    TRY(world_check_alive(world));
    if (world->damage)
        return FAIL(STATUS_DAMAGED,
                    "the world \"%s\" cannot be opened: %s; stop the daemon and run voxeld salvage, restore a backup, "
                    "or delete it",
                    world->info.name, world->damage);
    const int64_t oldest = world_oldest_revision(world), newest = world->revision;
    if (*revision == REVISION_NEWEST) *revision = newest;
    if (*revision > newest)
        return FAIL(STATUS_REVISION_NOT_FOUND, "revision %" PRId64 " has not been made yet; the newest is %" PRId64,
                    *revision, newest);
    if (*revision < oldest)
        return FAIL(STATUS_PRUNED, "revision %" PRId64 " has been pruned; the oldest that is kept is %" PRId64,
                    *revision, oldest);
    return STATUS_OK;
}

static WorldEvent event_between(Standing before, Standing after)
{
    if (after.deleted) return before.deleted ? WORLD_UNCHANGED : WORLD_DELETED;
    const bool same = before.oldest == after.oldest && before.retention.max_age_ms == after.retention.max_age_ms &&
                      before.retention.max_revisions == after.retention.max_revisions;
    return same ? WORLD_UNCHANGED : WORLD_CHANGED;
}

Status world_store_standing(World *world, Standing standing)
{
    const WriteNote note = {WRITE_FREEING, &world->info, event_between(world_standing(world), standing)};
    Writes writes = {0};
    records_put_world(&writes, &world->info, standing);
    TRY(writer_write(world_database(world)->writer, &writes, note));
    world_take_standing(world, standing);
    return STATUS_OK;
}

void world_take_standing(World *world, Standing standing)
{
    pthread_mutex_lock(&world->lock);
    world->standing = standing;
    world->oldest = standing.oldest;
    world->deleted = standing.deleted;
    pthread_mutex_unlock(&world->lock);
}

void world_hold_history(World *world, HistoryHold *hold)
{
    pthread_mutex_lock(&world->lock);
    hold->next = world->holds;
    world->holds = hold;
    pthread_mutex_unlock(&world->lock);
}

void world_release_history(World *world, const HistoryHold *hold)
{
    pthread_mutex_lock(&world->lock);
    HistoryHold **link = &world->holds;
    while (*link != hold) link = &(*link)->next;
    *link = hold->next;
    pthread_mutex_unlock(&world->lock);
}

int64_t world_held_from(World *world)
{
    int64_t least = INT64_MAX;
    pthread_mutex_lock(&world->lock);
    for (const HistoryHold *hold = world->holds; hold; hold = hold->next) {
        const int64_t revision = hold->revision;
        least = LESSER(least, revision);
    }
    pthread_mutex_unlock(&world->lock);
    return least;
}

World *world_first_fork(const World *world)
{
    return world->first_fork;
}

World *world_next_fork(const World *fork)
{
    return fork->next_fork;
}

void world_join_base(World *fork)
{
    if (!fork->base) return;
    fork->next_fork = fork->base->first_fork;
    fork->base->first_fork = fork;
}

void world_leave_base(World *fork)
{
    if (!fork->base) return;
    World **link = &fork->base->first_fork;
    while (*link != fork) link = &(*link)->next_fork;
    *link = fork->next_fork;
}

const char *world_damage(const World *world)
{
    return world->damage;
}

void world_set_damage(World *world, const char *reason)
{
    world->damage = memory_copy_text(reason);
    if (!world->blocks) world->blocks = block_table_create(world->info.builtin_count);
}

Appearance world_appearance(World *world)
{
    pthread_mutex_lock(&world->lock);
    Appearance appearance = world->appearance;
    pthread_mutex_unlock(&world->lock);
    return appearance;
}

const BlockTable *world_blocks(World *world)
{
    pthread_mutex_lock(&world->lock);
    const BlockTable *blocks = block_table_retain(world->blocks);
    pthread_mutex_unlock(&world->lock);
    return blocks;
}

void world_set_appearance(World *world, const BlockTable *blocks, int64_t revision)
{
    pthread_mutex_lock(&world->lock);
    const BlockTable *old = blocks ? world->blocks : NULL;
    if (blocks) world->blocks = block_table_retain(blocks);
    world->appearance = (Appearance){world->appearance.serial + 1, GREATER(revision, world->appearance.revision)};
    pthread_mutex_unlock(&world->lock);
    block_table_release(old);
    recent_announce(world->recent);
}

Status world_texture(const World *world, const char *name, Buffer *png)
{
    return WITH_READ(world_store(world), txn, textures_get_or_builtin(txn, world->info.key, name, png));
}
