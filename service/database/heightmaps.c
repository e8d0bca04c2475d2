#include "service/database/heightmaps.h"

#include "service/voxel/formats/heightmap_png.h"

static Key row_key(Hash128 id)
{
    return key_from_bytes((Bytes){(const uint8_t *)&id, sizeof id});
}

Status heightmaps_has(Txn *txn, Hash128 id, bool *found)
{
    const Key key = row_key(id);
    Bytes png = {0};
    const Status status = txn_get(txn, TABLE_HEIGHTMAPS, &key, &png);
    *found = status == STATUS_OK && png.data;
    return status;
}

Status heightmaps_add(Database *database, Bytes png, const Elevation **elevation)
{
    TRY(heightmap_png_read(png, LIMIT_HEIGHTMAP_SIDE, elevation));
    bool found = false;
    if (WITH_READ(database->store, txn, heightmaps_has(txn, (*elevation)->id, &found)) == STATUS_OK && found)
        return STATUS_OK;

    const Key key = row_key((*elevation)->id);
    Writes writes = {0};
    writes_put(&writes, TABLE_HEIGHTMAPS, &key, png);
    const Status status = writer_write(database->writer, &writes, (WriteNote){.kind = WRITE_ORDINARY});
    if (status == STATUS_OK) return STATUS_OK;
    shared_release(*elevation);
    *elevation = NULL;
    return status;
}

static Status copy_png(Txn *txn, Hash128 id, Buffer *png)
{
    const Key key = row_key(id);
    Bytes stored;
    TRY(txn_get(txn, TABLE_HEIGHTMAPS, &key, &stored));
    if (!stored.data) return FAIL(STATUS_NOT_FOUND, "there is no heightmap %s", elevation_name(id).text);
    buffer_put(png, stored.data, stored.size);
    return STATUS_OK;
}

/* Decoding may take seconds, and passes checkpoints, so it works on a copy. */
Status heightmaps_read(Store *store, Hash128 id, const Elevation **elevation)
{
    Buffer png = {0};
    *elevation = NULL;
    Status status = WITH_READ(store, txn, copy_png(txn, id, &png));
    if (status == STATUS_OK) status = heightmap_png_read(buffer_bytes(&png), LIMIT_HEIGHTMAP_SIDE, elevation);
    buffer_free(&png);
    if (status == STATUS_OK && memcmp(&(*elevation)->id, &id, sizeof id) == 0) return STATUS_OK;
    shared_release(*elevation);
    *elevation = NULL;
    if (status != STATUS_OK && status != STATUS_INVALID) return status;
    return FAIL(STATUS_DAMAGED, "the stored heightmap %s is not the one that was uploaded", elevation_name(id).text);
}
