#include "service/copies/rebuild.h"

#include "service/copies/covers.h"
#include "service/copies/incoming.h"
#include "service/copies/offline.h"
#include "storage/copy.h"

static Status make_copy(Directory *directory, Offline *offline, Lineage *lineage)
{
    TRY(database_open_file(&offline->database, directory, WORLDS_FILE));
    TRY(lineage_read(offline->database.store, lineage));
    if (lineage->role == ROLE_FOLLOWER)
        return FAIL(STATUS_INVALID,
                    "this is a follower's directory; rebuild the primary's, and the follower fetches a new copy");
    TRY(incoming_check_room(directory, offline->database.store));
    directory_remove(directory, INCOMING_FILE);
    TRY(copy_store(offline->database.store, directory_path(directory, INCOMING_FILE).text));
    offline_close(offline);
    return database_open_file(&offline->database, directory, INCOMING_FILE);
}

static Status drop_covers(Txn *txn)
{
    const Key counter = KEY(META_NEXT_WORLD);
    int64_t next_key = FIRST_WORLD_KEY;
    TRY(txn_get_number(txn, TABLE_META, &counter, &next_key));
    return covers_drop_all(txn, next_key);
}

static Status rebuild(Directory *directory, Offline *offline)
{
    Lineage lineage;
    Txn *txn;
    TRY(make_copy(directory, offline, &lineage));
    TRY(txn_begin_write(offline->database.store, &txn));
    TRY(txn_commit(txn, drop_covers(txn)));
    TRY(offline_load(offline, NULL, NULL));
    WorldList all = registry_list_by_key(offline->registry);
    Status status = STATUS_OK;
    for (size_t i = 0; i < all.count && status == STATUS_OK; i++)
        status = world_damage(all.items[i]) ? FAIL(STATUS_DAMAGED, "%s; run voxeld salvage", world_damage(all.items[i]))
                                            : covers_rebuild(all.items[i]);
    world_list_release(&all);
    return status == STATUS_OK ? incoming_begin_epoch(offline->registry, lineage) : status;
}

Status rebuild_directory(const char *data_path)
{
    Directory *directory;
    Offline offline = {0};
    TRY(directory_open(data_path, false, &directory));
    Status status = rebuild(directory, &offline);
    offline_close(&offline);
    status = incoming_put_in_place(directory, WORLDS_FILE, status);
    directory_close(directory);
    return status;
}
