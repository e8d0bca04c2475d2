#include "service/world/world.h"

#include "service/runtime/metrics.h"
#include "service/world/blobs.h"
#include "service/world/feed.h"
#include "service/world/land.h"
#include "service/world/records.h"

#include <inttypes.h>

World *world_allocate(Service *service)
{
    World *world = memory_zeroed(1, sizeof *world);
    atomic_init(&world->references, 1);
    pthread_mutex_init(&world->lock, NULL);
    world->service = service;
    world->appearance.revision = -1;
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
    if (world->base) world->base->fork_count--;
    world_release(world->base);
    free(world->damage);
    land_release(world->land);
    block_table_release(world->blocks);
    pthread_mutex_destroy(&world->lock);
    free(world);
}

const WorldInfo *world_info(const World *world)
{
    return &world->info;
}

VoxelBox world_bounds(const World *world)
{
    return world->info.settings.generator.bounds;
}

bool world_is_deleted(const World *world)
{
    return world->deleted;
}

int64_t world_revision(const World *world)
{
    return world->revision;
}

/* A fork keeps the revision that it began from, but those before it last only as long as they do in its base. */
int64_t world_oldest_revision(const World *world)
{
    int64_t own = world->oldest, inherited = world->base ? world_oldest_revision(world->base) : 0;
    return GREATER(own, LESSER(inherited, world->base_revision));
}

void world_set_base(World *fork, World *base)
{
    fork->base = world_retain(base);
    base->fork_count++;
}

const World *world_owner(const World *world, int64_t revision)
{
    while (world->base && revision <= world->base_revision) world = world->base;
    return world;
}

Status world_check_alive(const World *world)
{
    return world->deleted ? FAIL(STATUS_WORLD_NOT_FOUND, "the world \"%s\" was deleted", world->info.name) : STATUS_OK;
}

Status world_resolve_revision(const World *world, int64_t *revision)
{
    TRY(world_check_alive(world));
    if (world->damage)
        return FAIL(STATUS_DAMAGED, "the world \"%s\" cannot be opened: %s; restore a backup, or delete it",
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

Retention world_retention(World *world)
{
    pthread_mutex_lock(&world->lock);
    Retention retention = world->retention;
    pthread_mutex_unlock(&world->lock);
    return retention;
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
    feed_announce(world);
}

void world_advance(World *world, Head head, const PosMap *stale, const Commit *const *commits, size_t count)
{
    world->announced = head.revision;
    for (int lod = 0; lod < LOD_COUNT; lod++) blobs_expire(world, lod, &stale[lod], world->revision);
    for (size_t i = 0; i < count; i++) {
        feed_append(world, commits[i]);
        metrics_count(COUNTER_VOXELS_CHANGED, commits[i]->outcome.changed);
    }
    metrics_count(COUNTER_COMMITS, count);
    records_take_head(world, head);
    feed_announce(world);
}

uint64_t world_edited_chunks(const World *world)
{
    return world->edited_chunks;
}

uint64_t world_generated_chunks(const World *world)
{
    return generated_count(world->service->generated, world->land->id);
}
