#include "service/world/catalog.h"

#include "service/base/text.h"
#include "service/runtime/clock.h"
#include "service/world/feed.h"
#include "service/world/land.h"
#include "service/world/records.h"
#include "service/world/sequencer.h"
#include "service/world/texture_rows.h"
#include "service/world/upkeep.h"
#include "service/world/world_list.h"
#include "service/world/writer.h"

WorldPlan *world_plan_create(const char *name, GeneratorKind kind, int64_t seed)
{
    WorldPlan *plan = memory_zeroed(1, sizeof *plan);
    plan->name = memory_copy_text(name);
    generator_spec_init(&plan->settings.generator, kind, seed);
    plan->settings.voxel_size = 1;
    plan->blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    return plan;
}

void world_plan_free(WorldPlan *plan)
{
    if (!plan) return;
    block_table_release(plan->blocks);
    free(plan->name);
    free(plan);
}

Status catalog_find(Service *service, const char *name_or_id, World **world)
{
    const bool by_id = uuid_is_valid(name_or_id);
    pthread_rwlock_rdlock(&service->catalog_lock);
    *world = by_id ? world_list_find(&service->by_id, ORDER_BY_ID, name_or_id)
                   : world_list_find(&service->by_name, ORDER_BY_NAME, name_or_id);
    if (*world) world_retain(*world);
    pthread_rwlock_unlock(&service->catalog_lock);
    if (*world) return STATUS_OK;
    return FAIL(STATUS_WORLD_NOT_FOUND, "there is no world with the %s \"%.100s\"; GET /v1/worlds lists them",
                by_id ? "id" : "name", name_or_id);
}

World *catalog_next(Service *service, const char *after)
{
    pthread_rwlock_rdlock(&service->catalog_lock);
    const WorldList *list = &service->by_name;
    size_t place = world_list_place(list, ORDER_BY_NAME, after);
    if (place < list->count && text_equal_caseless(list->items[place]->info.name, after)) place++;
    World *world = place < list->count ? world_retain(list->items[place]) : NULL;
    pthread_rwlock_unlock(&service->catalog_lock);
    return world;
}

static Status check_name(Service *service, const char *name)
{
    const size_t length = strlen(name);
    if (length == 0 || length > LIMIT_WORLD_NAME_BYTES)
        return FAIL(STATUS_INVALID, "name must have from 1 to %d bytes, not %zu", LIMIT_WORLD_NAME_BYTES, length);
    if (!text_is_printable(name) || strpbrk(name, "/\\%") || strspn(name, ".") == length || name[0] == ' ' ||
        name[length - 1] == ' ')
        return FAIL(STATUS_INVALID,
                    "name must be printable text without /, \\ or %%, with no space at either end, and not only dots");
    if (uuid_is_valid(name))
        return FAIL(STATUS_INVALID, "name must not look like a world's id; choose one that is not a UUID");
    if (world_list_find(&service->by_name, ORDER_BY_NAME, name))
        return FAIL(STATUS_NAME_TAKEN, "there is already a world named \"%s\"; choose another name, or delete it",
                    name);
    if (service->by_name.count >= LIMIT_WORLDS)
        return FAIL(STATUS_TOO_LARGE, "there are already %d worlds, which is the limit; delete some", LIMIT_WORLDS);
    return STATUS_OK;
}

/* Names a world whose settings, land and block types are set, stores it with `writes`, and enters it. */
static Status establish(World *world, const char *name, Writes *writes)
{
    Service *service = world->service;
    TRY(check_name(service, name));
    text_copy(world->info.name, sizeof world->info.name, name);
    uuid_create(world->info.id);

    const Head head = {world->base_revision, world->info.created_ms, 0};
    const Key counter = KEY(META_NEXT_WORLD);
    records_take_head(world, head);
    records_put_world(writes, world, &world->info, records_standing(world));
    records_put_head(writes, world, head);
    records_put_blocks(writes, world, world->blocks, 0, world->blocks->count);
    writes_put_number(writes, TABLE_META, &counter, (uint64_t)world->key + 1);
    TRY(writer_write(service->writer, writes, (WriteNote){WRITE_ORDINARY, world, WORLD_CREATED}));
    service->next_world_key++;
    world_list_enter(world);
    return STATUS_OK;
}

static World *begin_world(Service *service)
{
    World *world = world_allocate(service);
    pthread_mutex_lock(&service->change_lock);
    world->key = service->next_world_key;
    world->info.created_ms = clock_now_ms();
    return world;
}

static Status end_world(World **world, Writes *writes, Status status)
{
    pthread_mutex_unlock(&(*world)->service->change_lock);
    writes_free(writes);
    if (status != STATUS_OK) {
        world_release(*world);
        *world = NULL;
    }
    return status;
}

Status catalog_create(Service *service, const WorldPlan *plan, World **created)
{
    Land *land;
    *created = NULL;
    TRY(land_create(&plan->settings.generator, &land));
    const VoxelPos spawn = generator_spawn(land->generator, land_scratch());

    World *world = *created = begin_world(service);
    world->info.settings = plan->settings;
    world->land = land;
    world->spawn = spawn;
    world->retention = plan->retention;
    world->builtin_count = BLOCK_BUILTIN_COUNT;
    world->blocks = block_table_retain(plan->blocks);
    Writes writes = {0};
    return end_world(created, &writes, establish(world, plan->name, &writes));
}

/* The types that the parent had at that revision, looking as they do now. */
static const BlockTable *blocks_at(World *parent, int64_t revision)
{
    const BlockTable *now = world_blocks(parent);
    uint32_t count = now->count;
    while (now->types[count - 1]->added_at > revision) count--;
    if (count == now->count) return now;
    const BlockTable *then = block_table_copy(now, count);
    block_table_release(now);
    return then;
}

/* change_lock keeps pruning away between the check of the revision and the fork's entry, which pins it. */
static Status make_fork(World *fork, World *parent, const char *name, int64_t revision, Writes *writes)
{
    TRY(world_resolve_revision(parent, &revision));
    if (parent->info.fork_depth == LIMIT_FORK_DEPTH)
        return FAIL(STATUS_TOO_LARGE,
                    "this world is already a fork at the depth limit of %d; fork an ancestor, or copy into a new world",
                    LIMIT_FORK_DEPTH);
    WorldInfo *info = &fork->info;
    info->settings = parent->info.settings;
    info->fork_depth = parent->info.fork_depth + 1;
    memcpy(info->parent_id, parent->info.id, sizeof info->parent_id);
    memcpy(info->parent_name, parent->info.name, sizeof info->parent_name);
    info->parent_revision = fork->base_revision = revision;
    if (revision > 0) world_set_base(fork, parent);
    fork->land = land_retain(parent->land);
    fork->spawn = parent->spawn;
    fork->retention = world_retention(parent);
    fork->oldest = world_oldest_revision(parent);
    fork->builtin_count = parent->builtin_count;
    fork->blocks = blocks_at(parent, revision);
    fork->appearance.revision = LESSER(world_appearance(parent).revision, revision);

    Txn *txn;
    Head head;
    TRY(txn_begin_read(fork->service->store, &txn));
    Status status = records_read_head(txn, parent, &head);
    if (status == STATUS_OK) status = texture_rows_copy_all(txn, parent, fork, writes);
    txn_end(txn);
    TRY(status);
    info->created_ms = GREATER(info->created_ms, head.time_ms);
    return establish(fork, name, writes);
}

Status catalog_fork(World *parent, const char *name, int64_t revision, World **fork)
{
    Writes writes = {0};
    *fork = begin_world(parent->service);
    return end_world(fork, &writes, make_fork(*fork, parent, name, revision, &writes));
}

static Status bury(World *world)
{
    TRY(world_check_alive(world));
    Standing standing = records_standing(world);
    standing.deleted = standing.needs_sweep = true;
    TRY(records_set_standing(world, standing));
    world_list_bury(world);
    return STATUS_OK;
}

Status catalog_delete(World *world)
{
    sequencer_take_turn(world);
    pthread_mutex_lock(&world->service->change_lock);
    Status status = bury(world);
    pthread_mutex_unlock(&world->service->change_lock);
    sequencer_end_turn(world);
    feed_announce(world);
    upkeep_wake(world->service->upkeep);
    return status;
}

Status catalog_set_retention(World *world, Retention retention)
{
    pthread_mutex_lock(&world->service->change_lock);
    Standing standing = records_standing(world);
    standing.retention = retention;
    Status status = world_check_alive(world);
    if (status == STATUS_OK) status = records_set_standing(world, standing);
    pthread_mutex_unlock(&world->service->change_lock);
    upkeep_wake(world->service->upkeep);
    return status;
}
