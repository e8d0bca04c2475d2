#include "service/world/appearance.h"

#include "service/voxel/textures/builtin_textures.h"
#include "service/voxel/textures/image.h"
#include "service/world/records.h"
#include "service/world/sequencer.h"
#include "service/world/texture_rows.h"
#include "service/world/writer.h"

#include <ctype.h>

/* Edits add types too, so a change to the table takes the world's turn. */
static BlockTable *begin_table_change(World *world)
{
    sequencer_take_turn(world);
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
        records_put_blocks(&writes, world, table, id, id + 1u);
        status = writer_write(world->service->writer, &writes, (WriteNote){.world = world});
    }
    if (status == STATUS_OK) world_set_appearance(world, table, world->revision);
    block_table_release(table);
    sequencer_end_turn(world);
    return status;
}

Status appearance_add_block(World *world, const BlockType *type, BlockId *id)
{
    BlockTable *table = begin_table_change(world);
    BlockType added = *type;
    added.added_at = added.changed_at = world->revision;
    if (!added.guid[0]) uuid_create(added.guid);
    *id = 0;
    Status status = block_table_add(table, &added, id);
    return end_table_change(world, table, *id, status);
}

Status appearance_change_block(World *world, BlockId id, BlockChange *change, void *context)
{
    BlockTable *table = begin_table_change(world);
    BlockType changed = *table->types[id];
    changed.changed_at = world->revision;
    Status status = change(context, &changed);
    block_table_replace(table, id, &changed);
    return end_table_change(world, table, id, status);
}

Status appearance_check_texture_name(const char *name)
{
    const size_t length = strlen(name);
    bool valid = length <= TEXTURE_NAME_MAX && strspn(name, ".") < length;
    for (size_t i = 0; valid && i < length; i++) valid = isalnum((uint8_t)name[i]) || strchr("_.-", name[i]);
    if (valid) return STATUS_OK;
    return FAIL(STATUS_INVALID,
                "a texture's name must be 1 to %d ASCII letters, digits, dots, dashes or underscores, not \"%.100s\"",
                TEXTURE_NAME_MAX, name);
}

static Status store_texture(World *world, const char *name, Bytes png)
{
    TRY(world_check_alive(world));
    Txn *txn;
    Bytes old = {0};
    size_t count = 0;
    TRY(txn_begin_read(world->service->store, &txn));
    /* A damaged texture can be replaced like any other. */
    const bool replaces = texture_rows_get(txn, world, name, &old) != STATUS_OK || old.data;
    Status status = replaces ? STATUS_OK : texture_rows_count(txn, world, &count);
    txn_end(txn);
    TRY(status);
    if (count >= LIMIT_TEXTURES)
        return FAIL(STATUS_TOO_LARGE, "a world holds at most %d textures; replace one", LIMIT_TEXTURES);

    Writes writes = {0};
    texture_rows_put(&writes, world, name, png, world->revision);
    TRY(writer_write(world->service->writer, &writes, (WriteNote){.world = world}));
    world->service->pictures_orphaned |= replaces;
    world_set_appearance(world, NULL, world->revision);
    return STATUS_OK;
}

Status appearance_put_texture(World *world, const char *name, Bytes png)
{
    TRY(appearance_check_texture_name(name));
    TRY(image_check_png(png, LIMIT_TEXTURE_SIDE));
    pthread_mutex_lock(&world->service->change_lock);
    Status status = store_texture(world, name, png);
    pthread_mutex_unlock(&world->service->change_lock);
    return status;
}

Status appearance_get_texture(World *world, const char *name, Buffer *png)
{
    TRY(appearance_check_texture_name(name));
    Txn *txn;
    Bytes stored = {0};
    TRY(txn_begin_read(world->service->store, &txn));
    Status status = texture_rows_get(txn, world, name, &stored);
    buffer_put(png, stored.data, stored.size);
    txn_end(txn);
    if (status != STATUS_OK || stored.data) return status;

    char lower[TEXTURE_NAME_MAX + 1] = "";
    for (size_t i = 0; name[i]; i++) lower[i] = (char)tolower((uint8_t)name[i]);
    if (builtin_texture_png(lower, png)) return STATUS_OK;
    return FAIL(STATUS_NOT_FOUND, "this world has no texture named \"%s\"; upload it with PUT", name);
}
