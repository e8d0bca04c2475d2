#include "service/manage/appearance.h"

#include "service/voxel/textures/image.h"
#include "service/database/records.h"
#include "service/database/textures.h"


static BlockTable *begin_table_change(World *world)
{
    const BlockTable *now = world_blocks(world);
    BlockTable *copy = block_table_copy(now, now->count);
    block_table_release(now);
    return copy;
}

static Status end_table_change(World *world, BlockTable *table, BlockId id, Status status)
{
    if (status == STATUS_OK) status = world_resolve_revision(world, &(int64_t){REVISION_NEWEST});
    if (status == STATUS_OK) {
        Writes writes = {0};
        records_put_blocks(&writes, world_info(world), table, id, id + 1u);
        status = writer_write(world_database(world)->writer, &writes, (WriteNote){.world = world_info(world)});
    }
    if (status == STATUS_OK) world_set_appearance(world, table, world_revision(world));
    block_table_release(table);
    return status;
}

Status appearance_add_block(World *world, const BlockType *type, BlockId *id)
{
    BlockTable *table = begin_table_change(world);
    BlockType added = *type;
    added.added_at = added.changed_at = world_revision(world);
    if (!added.guid[0]) uuid_create(added.guid);
    *id = 0;
    Status status = block_table_add(table, &added, id);
    return end_table_change(world, table, *id, status);
}

Status appearance_change_block(World *world, BlockId id, BlockChange *change, void *context)
{
    BlockTable *table = begin_table_change(world);
    BlockType changed = *table->types[id];
    changed.changed_at = world_revision(world);
    Status status = change(context, &changed);
    block_table_replace(table, id, &changed);
    return end_table_change(world, table, id, status);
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

