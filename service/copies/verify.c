#include "service/copies/verify.h"

#include "service/copies/covers.h"
#include "service/read/data.h"
#include "service/read/history.h"
#include "service/read/versions.h"

#include <inttypes.h>

static void note(Verification *verification, Status status)
{
    if (status == STATUS_OK) return;
    verification->faults++;
    if (verification->on_fault) verification->on_fault(status_detail());
}

static Status verdict(const Verification *verification)
{
    if (verification->faults == 0) return STATUS_OK;
    return FAIL(STATUS_DAMAGED, "the data is damaged in %" PRIu64 " place%s; run voxeld salvage, or restore a backup",
                verification->faults, verification->faults == 1 ? "" : "s");
}

static Status count_value(void *context, Table table, Bytes key, Bytes value)
{
    (void)table;
    (void)key;
    (void)value;
    ((Verification *)context)->values++;
    return STATUS_OK;
}

static void note_damage(void *verification)
{
    note(verification, STATUS_DAMAGED);
}

static Status note_fault(void *verification, FaultKind kind)
{
    (void)kind;
    note_damage(verification);
    return STATUS_OK;
}

static Status check_values(const View *view, ChunkPos pos, int64_t revision, Diff marks)
{
    for (const Run *run = marks.runs; run != marks.runs + marks.count; run++)
        for (int cell = run->index; cell < run->index + run->length; cell++) {
            Bytes json;
            int64_t since;
            TRY(data_read(view, cell_voxel(pos, cell), revision, &json, &since));
            if (since != revision || !json.size != !run->block)
                return FAIL(STATUS_DAMAGED, "data that revision %" PRId64 " of the world \"%s\" wrote is missing",
                            revision, world_info(view->world)->name);
        }
    return STATUS_OK;
}

/* The log and the versions are written together, and each tells how many voxels a commit changed. */
static Status check_changes(const View *view, const Commit *commit, Layer layer)
{
    const Extent *extent = &commit->outcome.layers[layer];
    uint64_t changed = 0;
    for (uint32_t i = 0; i < extent->chunk_count; i++) {
        Diff diff;
        TRY(versions_diff(view, channel_of_layer(layer), extent->chunks[i], commit->revision, &diff));
        for (uint32_t k = 0; k < diff.count; k++) changed += diff.runs[k].length;
        const Status status =
            layer == LAYER_DATA ? check_values(view, extent->chunks[i], commit->revision, diff) : STATUS_OK;
        free(diff.runs);
        TRY(status);
    }
    if (changed == extent->changed) return STATUS_OK;
    return FAIL(STATUS_DAMAGED,
                "revision %" PRId64 " of the world \"%s\" should change %" PRIu64
                " voxels, and its chunks change %" PRIu64,
                commit->revision, world_info(view->world)->name, extent->changed, changed);
}

Status verify_commit(const View *view, int64_t revision)
{
    Commit *commit;
    TRY(history_commit(view, revision, &commit));
    Status status = STATUS_OK;
    for (Layer layer = 0; layer < LAYER_COUNT && status == STATUS_OK; layer++)
        status = check_changes(view, commit, layer);
    commit_release(commit);
    return status;
}

/* A fork's commits up to its base are its base's, and are checked there unless that is deleted. */
static void check_log(const View *view, Verification *verification)
{
    const World *world = view->world;
    const int64_t oldest = world_oldest_revision(world),
                  inherited =
                      world_base(world) && !world_is_deleted(world_base(world)) ? world_base_revision(world) : 0;
    /* A head can be made to claim any number, so the first fault ends it. */
    Status status = STATUS_OK;
    for (int64_t revision = GREATER(oldest, inherited) + 1; revision <= view->revision && status == STATUS_OK;
         revision++) {
        note(verification, status = verify_commit(view, revision));
        verification->commits++;
    }
}

static Status check_chunk(const View *view, ChunkPos pos, int64_t revision)
{
    const Chunk *chunk = NULL;
    Status status = versions_load(view, CHANNEL_VOXELS, pos, revision, &chunk);
    chunk_release(chunk);
    return status;
}

/* Every chunk that the world or an ancestor has edited, at both ends of what is kept, and the covers over them. */
static void check_chunks(const View *view, Verification *verification)
{
    const uint64_t faults = verification->faults;
    PosMap chunks = {0};
    note(verification, covers_list_chunks(view, &chunks));
    for (uint32_t i = 0; i < chunks.count; i++, verification->chunks++) {
        const Status status = check_chunk(view, chunks.positions[i], world_oldest_revision(view->world));
        note(verification, status == STATUS_OK ? check_chunk(view, chunks.positions[i], view->revision) : status);
    }
    if (verification->faults == faults) note(verification, covers_check(view, &chunks));
    pos_map_free(&chunks);
}

/* Pruning leaves data whose commits are gone. */
static Status check_data(const View *view)
{
    Status status = STATUS_OK;
    for (DataPage page = {.box = box_everywhere, .has_more = true}; page.has_more && status == STATUS_OK;) {
        DataList list = {0};
        status = data_list_page(view, &page, SIZE_MAX, LIMIT_DATUM_BYTES, &list);
        data_list_free(&list);
    }
    return status;
}

static void check_world(World *world, Verification *verification)
{
    View view;
    const Status status = view_open(world, REVISION_NEWEST, &view);
    note(verification, status);
    if (status == STATUS_OK) check_log(&view, verification);
    if (status == STATUS_OK) check_chunks(&view, verification);
    if (status == STATUS_OK) note(verification, check_data(&view));
    view_close(&view);
    verification->worlds++;
}

Status verify_file(Offline *offline, Directory *directory, const char *name, Verification *verification)
{
    const Status opened = database_open_file(&offline->database, directory, name);
    if (opened == STATUS_DAMAGED) status_explain("%s; run voxeld salvage, or restore a backup", status_detail());
    TRY(opened);
    note(verification,
         store_walk(offline->database.store, &(PageWalk){count_value, note_fault, .context = verification}));
    note(verification, offline_load(offline, note_damage, verification));
    WorldList all = registry_list_by_key(offline->registry);
    for (size_t i = 0; i < all.count; i++)
        if (!world_is_deleted(all.items[i])) check_world(all.items[i], verification);
    world_list_release(&all);
    return verdict(verification);
}

Status verify_directory(const char *data_path, Verification *verification)
{
    Directory *directory;
    Offline offline = {0};
    TRY(directory_open(data_path, false, &directory));
    const Status status = verify_file(&offline, directory, WORLDS_FILE, verification);
    offline_close(&offline);
    directory_close(directory);
    return status;
}
