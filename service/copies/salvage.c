/* It works on a copy of the rows that can be read, in three rounds, and opens the copy anew for each:
 *   1. rows: what a world needs in order to load at all is put back or stood in for, and all covers go;
 *   2. history: each world is cut back to its last sound revision;
 *   3. covers: they are worked out again from the voxels. */
#include "service/copies/salvage.h"

#include "service/copies/covers.h"
#include "service/copies/incoming.h"
#include "service/copies/salvage_history.h"
#include "service/copies/salvage_rows.h"

static Status in_transaction(Salvage *salvage, Status (*work)(Salvage *salvage))
{
    TRY(txn_begin_write(salvage->offline.database.store, &salvage->view.txn));
    return txn_commit(salvage->view.txn, work(salvage));
}

static Status cut_back_world(Salvage *salvage)
{
    return in_transaction(salvage, salvage_cut_back);
}

static Status rebuild_covers(Salvage *salvage)
{
    return covers_rebuild(salvage->world);
}

static Status reopen(Salvage *salvage)
{
    offline_close(&salvage->offline);
    return database_open_file(&salvage->offline.database, salvage->directory, INCOMING_FILE);
}

static Status for_each_world(Salvage *salvage, Status (*work)(Salvage *salvage))
{
    TRY(reopen(salvage));
    TRY(offline_load(&salvage->offline, NULL, NULL));
    WorldList all = registry_list_by_key(salvage->offline.registry);
    Status status = STATUS_OK;
    for (size_t i = 0; i < all.count && status == STATUS_OK; i++) {
        salvage->world = all.items[i];
        status = work(salvage);
    }
    world_list_release(&all);
    return status;
}

static Status make_sound_copy(Salvage *salvage, Verification *verification)
{
    Directory *directory = salvage->directory;
    if (directory_has(directory, DAMAGED_FILE))
        return FAIL(STATUS_NAME_TAKEN, "%s is there from an earlier salvage; move it away or delete it",
                    directory_path(directory, DAMAGED_FILE).text);
    directory_remove(directory, INCOMING_FILE);
    TRY(copy_sound_rows(directory_path(directory, WORLDS_FILE).text, directory_path(directory, INCOMING_FILE).text,
                        &salvage->gaps, &salvage->gap_count));
    TRY(reopen(salvage));
    Lineage lineage;
    TRY(lineage_read(salvage->offline.database.store, &lineage));
    if (lineage.role == ROLE_FOLLOWER)
        return FAIL(STATUS_INVALID, "this is a follower's directory; delete its " WORLDS_FILE
                                    ", and it fetches a new copy from the primary");
    TRY(in_transaction(salvage, salvage_mend_rows));
    salvage->cuts = memory_zeroed((size_t)salvage->next_key, sizeof *salvage->cuts);
    TRY(for_each_world(salvage, cut_back_world));
    if (registry_count(salvage->offline.registry) == 0)
        return FAIL(STATUS_DAMAGED, "no world can be read; restore a backup");
    TRY(for_each_world(salvage, rebuild_covers));
    if (salvage->gap_count && salvage->gaps[0].after.key.size == 0)
        TELL(salvage, "The file's header was damaged, so its very last write may be lost.");

    offline_close(&salvage->offline);
    TRY(verify_file(&salvage->offline, directory, INCOMING_FILE, verification));
    TRY(incoming_begin_epoch(salvage->offline.registry, lineage));
    return directory_link(directory, WORLDS_FILE, DAMAGED_FILE);
}

Status salvage_directory(const char *data_path, void (*on_loss)(const char *sentence), bool *was_sound,
                         Verification *verification)
{
    Salvage salvage = {.on_loss = on_loss};
    TRY(directory_open(data_path, false, &salvage.directory));
    Status status = verify_file(&salvage.offline, salvage.directory, WORLDS_FILE, &(Verification){0});
    offline_close(&salvage.offline);
    *was_sound = status == STATUS_OK;
    if (status == STATUS_DAMAGED) {
        status = make_sound_copy(&salvage, verification);
        offline_close(&salvage.offline);
        status = incoming_put_in_place(salvage.directory, WORLDS_FILE, status);
        if (status != STATUS_OK) status_explain("nothing was changed: %s", status_detail());
    }
    writes_free(&salvage.writes);
    free(salvage.gaps);
    free(salvage.cuts);
    directory_close(salvage.directory);
    return status;
}
