#include "service/manage/catalog.h"

#include "service/base/text.h"
#include "service/database/block_records.h"
#include "service/database/heightmaps.h"
#include "service/database/records.h"
#include "service/database/textures.h"
#include "service/generated/scratch.h"
#include "service/runtime/clock.h"
#include "service/runtime/log.h"
#include "service/voxel/generator/own_blocks.h"

/* A fork copies a few types, which an older voxeld can read, and inherits many. */
enum { COPIED_TYPES_MAX = 32 };

struct Catalog {
    Registry *registry;
    Upkeep *upkeep;
    int64_t next_key; /* under the change lock */
};

Status catalog_open(Registry *registry, Upkeep *upkeep, Catalog **catalog)
{
    const Key counter = KEY(META_NEXT_WORLD);
    int64_t next_key = FIRST_WORLD_KEY;
    TRY(WITH_READ(registry_home(registry)->database->store, txn, txn_get_number(txn, TABLE_META, &counter, &next_key)));
    bool are_current;
    TRY(WITH_READ(registry_home(registry)->database->store, txn, records_covers_are_current(txn, &are_current)));
    if (next_key > FIRST_WORLD_KEY && !are_current)
        log_message(
            LOG_INFO,
            "edits that version 1.0.0 made look from afar as they did then; voxeld rebuild shows their own surface");
    *catalog = memory_copy(&(Catalog){registry, upkeep, next_key}, sizeof **catalog);
    return STATUS_OK;
}

bool catalog_is_new(const Catalog *catalog)
{
    return catalog->next_key == FIRST_WORLD_KEY;
}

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

static Status check_name(Registry *registry, const char *name)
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
    World *namesake;
    const bool is_taken = registry_find(registry, name, &namesake) == STATUS_OK;
    world_release(namesake);
    if (is_taken)
        return FAIL(STATUS_NAME_TAKEN, "there is already a world named \"%s\"; choose another name, or delete it",
                    name);
    if (registry_count(registry) >= LIMIT_WORLDS)
        return FAIL(STATUS_TOO_LARGE, "there are already %d worlds, which is the limit; delete some", LIMIT_WORLDS);
    return STATUS_OK;
}

/* All that a new world starts from. */
typedef struct {
    WorldInfo info;
    Standing standing;
    Land *land;
    World *base;
    const BlockTable *blocks;
    int64_t appearance_revision;
    Writes writes;
    ForkWitness *witness;
    void *witness_context;
} Founding;

/* Under the change lock: names the world, stores it, and enters it. */
static Status establish(Catalog *catalog, Founding *founding, const char *name, World **created)
{
    const WorldHome *home = registry_home(catalog->registry);
    WorldInfo *info = &founding->info;
    Writes *writes = &founding->writes;
    TRY(check_name(catalog->registry, name));
    text_copy(info->name, sizeof info->name, name);
    uuid_create(info->id);
    info->key = catalog->next_key;
    if (founding->witness) TRY(founding->witness(founding->witness_context, info, founding->standing, writes));

    const Head head = {info->parent_revision, info->created_ms, 0};
    const Key counter = KEY(META_NEXT_WORLD);
    records_put_world(writes, info, founding->standing);
    records_put_head(writes, info->key, head);
    if (info->key == FIRST_WORLD_KEY) records_put_covers_current(writes);
    records_put_blocks(writes, info, founding->blocks, 0,
                       info->inherited_blocks ? info->builtin_count : founding->blocks->count);
    writes_put_number(writes, TABLE_META, &counter, (uint64_t)info->key + 1);
    TRY(writer_write(home->database->writer, writes, (WriteNote){WRITE_ORDINARY, info, WORLD_CREATED}));
    catalog->next_key++;

    World *world = *created = world_create(home, info, founding->land, founding->base);
    world_take_standing(world, founding->standing);
    world_take_head(world, head);
    world_set_appearance(world, founding->blocks, founding->appearance_revision);
    registry_enter(catalog->registry, world);
    return STATUS_OK;
}

static Status create_land(const WorldHome *home, const WorldPlan *plan, Land **land)
{
    const GeneratorSpec *spec = &plan->settings.generator;
    Status status = land_create(home->lands, home->database->store, spec, land);
    if (status == STATUS_NOT_FOUND)
        return FAIL(STATUS_INVALID, "params.heightmap is unknown: %s; upload the PNG to /v1/heightmaps first",
                    status_detail());
    TRY(status);
    status = own_blocks_check((*land)->generator, spec, plan->blocks);
    if (status != STATUS_OK) land_release(*land);
    return status;
}

Status catalog_add_heightmap(Catalog *catalog, Bytes png, const Elevation **elevation)
{
    return heightmaps_add(registry_home(catalog->registry)->database, png, elevation);
}

Status catalog_create(Catalog *catalog, const WorldPlan *plan, World **created)
{
    Founding founding = {.info = {.settings = plan->settings, .builtin_count = BLOCK_BUILTIN_COUNT},
                         .standing.retention = plan->retention,
                         .blocks = plan->blocks,
                         .appearance_revision = -1};
    *created = NULL;
    TRY(create_land(registry_home(catalog->registry), plan, &founding.land));
    founding.info.spawn = generator_spawn(founding.land->generator, scratch_generator());

    registry_begin_change(catalog->registry);
    founding.info.created_ms = clock_now_ms();
    const Status status = establish(catalog, &founding, plan->name, created);
    registry_end_change(catalog->registry);
    land_release(founding.land);
    return status;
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

static Status plan_fork(const Catalog *catalog, World *parent, int64_t revision, Founding *fork)
{
    const WorldInfo *from = world_info(parent);
    TRY(world_resolve_revision(parent, &revision));
    if (from->fork_depth == LIMIT_FORK_DEPTH)
        return FAIL(STATUS_TOO_LARGE,
                    "this world is already a fork at the depth limit of %d; fork an ancestor, or copy into a new world",
                    LIMIT_FORK_DEPTH);
    const int64_t now_ms = clock_now_ms(), newest_ms = world_head(parent).time_ms;
    WorldInfo *info = &fork->info;
    *info = *from;
    info->created_ms = GREATER(now_ms, newest_ms);
    info->fork_depth++;
    memcpy(info->parent_id, from->id, sizeof info->parent_id);
    memcpy(info->parent_name, from->name, sizeof info->parent_name);
    info->parent_revision = revision;
    fork->blocks = blocks_at(parent, revision);
    info->inherited_blocks = fork->blocks->count > from->builtin_count + COPIED_TYPES_MAX ? fork->blocks->count : 0;
    fork->base = revision > 0 || info->inherited_blocks ? parent : NULL;
    info->base_key = fork->base ? from->key : 0;
    fork->land = world_land(parent);
    fork->standing = (Standing){world_standing(parent).retention, .oldest = world_oldest_revision(parent),
                                .spawn = world_standing(parent).spawn};
    fork->appearance_revision = LESSER(world_appearance(parent).revision, revision);
    return WITH_READ(world_store(parent), txn,
                     textures_copy_all(txn, from->key, catalog->next_key, revision, &fork->writes));
}

/* The change lock keeps pruning away between the check of the revision and the fork's entry, which pins it. */
Status catalog_fork_witnessed(Catalog *catalog, World *parent, const char *name, int64_t revision, ForkWitness *witness,
                              void *context, World **fork)
{
    Founding founding = {.witness = witness, .witness_context = context};
    *fork = NULL;
    registry_begin_change(catalog->registry);
    Status status = plan_fork(catalog, parent, revision, &founding);
    if (status == STATUS_OK) status = establish(catalog, &founding, name, fork);
    registry_end_change(catalog->registry);
    block_table_release(founding.blocks);
    writes_free(&founding.writes);
    return status;
}

Status catalog_fork(Catalog *catalog, World *parent, const char *name, int64_t revision, World **fork)
{
    return catalog_fork_witnessed(catalog, parent, name, revision, NULL, NULL, fork);
}

Status catalog_delete(Catalog *catalog, World *world)
{
    registry_begin_change(catalog->registry);
    Standing standing = world_standing(world);
    standing.deleted = standing.needs_sweep = true;
    Status status = world_check_alive(world);
    if (status == STATUS_OK) status = world_store_standing(world, standing);
    if (status == STATUS_OK) registry_bury(catalog->registry, world);
    registry_end_change(catalog->registry);
    recent_announce(world_recent_commits(world));
    upkeep_wake(catalog->upkeep);
    return status;
}

Status catalog_change(Catalog *catalog, World *world, Retention retention, Spawn spawn)
{
    registry_begin_change(catalog->registry);
    Standing standing = world_standing(world);
    standing.retention = retention;
    standing.spawn = spawn;
    Status status = world_check_alive(world);
    if (status == STATUS_OK) status = world_store_standing(world, standing);
    registry_end_change(catalog->registry);
    upkeep_wake(catalog->upkeep);
    return status;
}
