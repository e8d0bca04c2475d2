#include "service/manage/appearance.h"

#include "service/database/block_records.h"
#include "service/database/textures.h"
#include "service/voxel/families/naming.h"
#include "service/voxel/textures/image.h"

static BlockTable *copy_blocks(World *world)
{
    const BlockTable *now = world_blocks(world);
    BlockTable *copy = block_table_copy(now, now->count);
    block_table_release(now);
    return copy;
}

/* It frees the writes. */
static Status store_block(World *world, const BlockTable *table, BlockId id, Writes *writes)
{
    records_put_blocks(writes, world_info(world), table, id, id + 1u);
    TRY(writer_write(world_database(world)->writer, writes, (WriteNote){.world = world_info(world)}));
    world_set_appearance(world, table, world_revision(world));
    return STATUS_OK;
}

Status appearance_add_block(World *world, const BlockType *type, BlockWitness *witness, void *context)
{
    TRY(world_resolve_revision(world, &(int64_t){REVISION_NEWEST}));
    BlockTable *table = copy_blocks(world);
    BlockType added = *type;
    added.added_at = added.changed_at = world_revision(world);
    if (!added.guid[0]) uuid_create(added.guid);
    BlockId id = 0;
    Status status = block_check_family(table, &added);
    if (status == STATUS_OK) status = block_table_add(table, &added, &id);
    if (status == STATUS_OK) {
        Writes writes = {0};
        witness(context, id, table->types[id], &writes);
        status = store_block(world, table, id, &writes);
    }
    block_table_release(table);
    return status;
}

static Status replace_block(World *world, BlockTable *table, BlockId id, const BlockType *changed)
{
    const World *heir = world_first_fork(world);
    while (heir && world_info(heir)->inherited_blocks <= id) heir = world_next_fork(heir);
    Writes writes = {0};
    if (heir)
        TRY(WITH_READ(
            world_store(world), txn,
            records_keep_former_block(txn, &writes, world_key(world), id, table->types[id], world_key(heir))));
    block_table_replace(table, id, changed);
    return store_block(world, table, id, &writes);
}

/* The change lock keeps a fork from inheriting the type half way. */
Status appearance_change_block(Registry *registry, World *world, BlockId id, BlockChange *change, void *context)
{
    TRY(world_resolve_revision(world, &(int64_t){REVISION_NEWEST}));
    BlockTable *table = copy_blocks(world);
    BlockType changed = *table->types[id];
    changed.changed_at = world_revision(world);
    Status status = change(context, &changed);
    registry_begin_change(registry);
    if (status == STATUS_OK) status = replace_block(world, table, id, &changed);
    registry_end_change(registry);
    block_table_release(table);
    return status;
}

static Status store_texture(World *world, const char *name, Bytes png)
{
    TRY(world_check_alive(world));
    Txn *txn;
    Bytes old = {0};
    size_t count = 0;
    TRY(txn_begin_read(world_store(world), &txn));
    /* A damaged texture can be replaced like any other. */
    const bool replaces = textures_get(txn, world_key(world), name, &old) != STATUS_OK || old.data;
    Status status = replaces ? STATUS_OK : textures_count(txn, world_key(world), &count);
    txn_end(txn);
    TRY(status);
    if (count >= LIMIT_TEXTURES)
        return FAIL(STATUS_TOO_LARGE, "a world holds at most %d textures; replace one", LIMIT_TEXTURES);

    Writes writes = {0};
    textures_put(&writes, world_key(world), name, png, world_revision(world));
    TRY(writer_write(world_database(world)->writer, &writes, (WriteNote){.world = world_info(world)}));
    if (replaces) pictures_note_orphans(world_database(world)->pictures);
    world_set_appearance(world, NULL, world_revision(world));
    return STATUS_OK;
}

Status appearance_put_texture(Registry *registry, World *world, const char *name, Bytes png)
{
    TRY(textures_check_name(name));
    TRY(image_check_png(png, LIMIT_TEXTURE_SIDE));
    registry_begin_change(registry);
    Status status = store_texture(world, name, png);
    registry_end_change(registry);
    return status;
}
