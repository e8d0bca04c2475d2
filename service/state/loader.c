#include "service/state/loader.h"

#include "service/database/block_records.h"
#include "service/database/records.h"
#include "service/database/textures.h"

/* It takes the table. */
static Status read_appearance(Txn *txn, World *world, BlockTable *blocks, uint32_t first_id, uint32_t end_id,
                              int64_t revision)
{
    const Status status = records_read_blocks(txn, world_key(world), first_id, end_id, blocks, &revision);
    /* A damaged texture does not keep its world from opening. */
    if (textures_newest(txn, world_key(world), &revision) != STATUS_OK) revision = INT64_MAX;
    if (status == STATUS_OK) world_set_appearance(world, blocks, revision);
    block_table_release(blocks);
    return status;
}

Status loader_read_appearance(Txn *txn, World *world, uint32_t first_id, uint32_t end_id)
{
    const BlockTable *now = world_blocks(world);
    BlockTable *blocks = block_table_copy(now, now->count);
    block_table_release(now);
    return read_appearance(txn, world, blocks, first_id, end_id, -1);
}

static bool has_same_types(const BlockTable *a, const BlockTable *b)
{
    return a->count == b->count &&
           memcmp((const void *)a->types, (const void *)b->types, a->count * sizeof *a->types) == 0;
}

/* A fork that has changed nothing shares its base's very table. */
static Status read_inherited_appearance(Txn *txn, World *fork)
{
    const WorldInfo *info = world_info(fork);
    World *base = world_base(fork);
    if (base && world_damage(base)) return FAIL(STATUS_DAMAGED, "in its parent, %s", world_damage(base));
    const BlockTable *theirs = base ? world_blocks(base) : NULL;
    if (!theirs || theirs->count < info->inherited_blocks) {
        block_table_release(theirs);
        return FAIL(STATUS_DAMAGED, "the block types of the world that it was forked from cannot be read");
    }
    const int64_t revision = world_appearance(base).revision;
    BlockTable *blocks = block_table_copy(theirs, info->inherited_blocks);
    Status status = records_read_former_blocks(txn, info, blocks);
    block_table_retain(blocks);
    const Status own = read_appearance(txn, fork, blocks, 0, BLOCK_TYPES_MAX, LESSER(revision, info->parent_revision));
    if (has_same_types(blocks, theirs)) world_set_appearance(fork, theirs, -1);
    block_table_release(blocks);
    block_table_release(theirs);
    return status == STATUS_OK ? own : status;
}

static Status read_own_rows(Txn *txn, World *world)
{
    Head head;
    const WorldInfo *info = world_info(world);
    TRY(info->inherited_blocks
            ? read_inherited_appearance(txn, world)
            : read_appearance(txn, world, block_table_create(info->builtin_count), 0, BLOCK_TYPES_MAX, -1));
    if (world_is_deleted(world)) return STATUS_OK;
    TRY(records_read_head(txn, world_key(world), &head));
    world_take_head(world, head);
    return STATUS_OK;
}

/* A world that has lost its heightmap gets an empty land, and `loss` says why it must not be served. */
static Status open_land(const WorldHome *home, const GeneratorSpec *spec, const World *base, Land **land, Failure *loss)
{
    if (base && !world_damage(base)) {
        *land = land_retain(world_land(base));
        return STATUS_OK;
    }
    const Status status = land_create(home->lands, home->database->store, spec, land);
    if (spec->kind != GENERATOR_HEIGHTMAP || (status != STATUS_NOT_FOUND && status != STATUS_DAMAGED)) return status;
    failure_capture(loss, FAIL(STATUS_DAMAGED, "%s; upload the same picture again, and restart", status_detail()));
    GeneratorSpec empty;
    generator_spec_init(&empty, GENERATOR_EMPTY, 0);
    return land_create(home->lands, home->database->store, &empty, land);
}

Status loader_enter_world(Registry *registry, int64_t key, Bytes value)
{
    WorldInfo info;
    Standing standing;
    TRY(records_read_world(value, &info, &standing));
    info.key = key;
    World *base = info.base_key ? registry_find_any(registry, info.parent_id) : NULL;
    if ((base ? world_key(base) : 0) != info.base_key)
        return FAIL(STATUS_DAMAGED, "the world that \"%s\" was forked from is missing", info.name);
    Land *land;
    Failure loss = {STATUS_OK, ""};
    TRY(open_land(registry_home(registry), &info.settings.generator, base, &land, &loss));

    World *world = world_create(registry_home(registry), &info, land, base);
    world_take_standing(world, standing);
    /* Damage to one world's own rows must not keep the others from being served, and it spoils a transaction. */
    if (WITH_READ(world_store(world), txn, read_own_rows(txn, world)) != STATUS_OK || failure_raise(&loss) != STATUS_OK)
        world_set_damage(world, status_detail());
    registry_enter(registry, world);
    world_release(world);
    land_release(land);
    return STATUS_OK;
}

/* Worlds come in order of their keys, so a base comes before its forks. */
static Status enter_each(Registry *registry, Txn *txn, void (*on_fault)(void *context), void *context)
{
    Status status = STATUS_OK;
    Cursor cursor = (on_fault ? cursor_open_trusting : cursor_open)(txn, TABLE_WORLDS, &(Key){0});
    for (bool more = cursor_first(&cursor); more && (on_fault || status == STATUS_OK); more = cursor_next(&cursor)) {
        Bytes value;
        status = cursor_value(&cursor, &value);
        if (status == STATUS_OK) status = loader_enter_world(registry, cursor_key_part(&cursor), value);
        if (status != STATUS_OK && on_fault) on_fault(context);
    }
    return cursor_close(&cursor, on_fault ? STATUS_OK : status);
}

Status loader_enter_all(Registry *registry, void (*on_fault)(void *context), void *context)
{
    return WITH_READ(registry_home(registry)->database->store, txn, enter_each(registry, txn, on_fault, context));
}
