#include "service/write/pending.h"

#include "service/database/block_records.h"
#include "service/database/records.h"
#include "service/read/data.h"
#include "service/read/edited_nodes.h"
#include "service/read/nodes.h"
#include "service/runtime/clock.h"
#include "service/write/publish.h"

enum { HELD_CHUNKS_MAX = 512, WRITES_BYTES_MAX = 4 << 20, COMMITS_MAX = 8192 };

void pending_open(PendingCommits *pending, World *world)
{
    pending->world = world;
    pending->appearance_revision = -1;
    pending->head = world_head(world);
    pending->room_for_chunks = HELD_CHUNKS_MAX;
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        pending->channels[channel] = (StagedChannel){&pending->view, channel, .room = &pending->room_for_chunks};
    Status status = view_open(world, REVISION_NEWEST, &pending->view);
    if (status == STATUS_OK) status = data_exists(&pending->view, &pending->may_have_data);
    failure_capture(&pending->failure, status);
    if (pending->view.blocks) pending->blocks = block_table_retain(pending->view.blocks);
}

bool pending_has_room(const PendingCommits *pending)
{
    if (pending->failure.status != STATUS_OK || pending->room_for_chunks == 0) return false;
    /* Later edits check expect_unchanged against the runs, which a truncated commit lacks. */
    if (pending->commit_count && pending->commits[pending->commit_count - 1]->truncated) return false;
    return pending->writes.entries.size < WRITES_BYTES_MAX &&
           pending->commit_count + pending->receipt_keys.count < COMMITS_MAX;
}

size_t pending_chunk_count(const PendingCommits *pending)
{
    return HELD_CHUNKS_MAX - pending->room_for_chunks;
}

void pending_close(PendingCommits *pending)
{
    if (pending->commit_count) records_put_head(&pending->writes, world_key(pending->world), pending->head);
    if (pending->channels[channel_of_shares(COVER_STORED_FROM_LOD)].changed_count)
        writes_need_format(&pending->writes, FORMAT_FAR_VIEW);
    view_close(&pending->view);
}

void pending_publish(PendingCommits *pending)
{
    World *world = pending->world;
    if (pending->commit_count == 0) return;
    if (pending->appearance_revision >= 0) world_set_appearance(world, pending->blocks, pending->appearance_revision);

    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) staged_cache(&pending->channels[channel], world);
    const StagedChannel *voxels = &pending->channels[CHANNEL_VOXELS];
    PosMap stale[LOD_COUNT] = {{0}};
    for (const Staged *staged = voxels->items; staged != voxels->items + voxels->positions.count; staged++)
        for (int lod = 0; lod < LOD_COUNT && staged->reach.neighbours; lod++)
            reach_add_stale(&staged->reach, lod, &stale[lod]);
    publish_commits(world, pending->head, stale, pending->commits, pending->commit_count);
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&stale[lod]);
}

void pending_free(PendingCommits *pending)
{
    if (pending->copies) pictures_release(world_database(pending->world)->pictures);
    if (pending->merged_from) world_release_history(pending->merged_from, &pending->merged);
    world_release(pending->merged_from);
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) staged_free(&pending->channels[channel]);
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&pending->marked[lod]);
    for (size_t i = 0; i < pending->commit_count; i++) commit_release(pending->commits[i]);
    free((void *)pending->commits);
    pos_map_free(&pending->receipt_keys);
    free(pending->receipts);
    data_set_free(&pending->data);
    writes_free(&pending->writes);
    block_table_release(pending->blocks);
}

static Status load_datum(void *context, VoxelPos pos, Bytes *json, int64_t *revision)
{
    const PendingCommits *pending = context;
    const Datum *staged = data_set_find(&pending->data, pos);
    if (!staged) return data_read(&pending->view, pos, pending->view.revision, json, revision);
    *json = bytes_of_text(staged->json);
    *revision = staged->revision;
    return STATUS_OK;
}

void drafts_begin(Drafts *drafts, PendingCommits *pending)
{
    drafts->blocks = staged_draft(&pending->channels[CHANNEL_VOXELS]);
    drafts->data = (DataDraft){staged_draft(&pending->channels[CHANNEL_DATA]), load_datum, pending,
                               .may_have_any = pending->may_have_data};
}

void drafts_free(Drafts *drafts)
{
    draft_free(&drafts->blocks);
    data_draft_free(&drafts->data);
}

Status drafts_write_datum(Drafts *drafts, VoxelPos pos, Bytes json)
{
    TRY(data_draft_write(&drafts->data, pos, json));
    TRY(limit_data("the edit", drafts->data.written_bytes));
    return checkpoint();
}

/* One commit on its way to join the others. */
typedef struct {
    PendingCommits *pending;
    Commit *commit;
    OutcomeBuilder outcome;
    Pyramid pyramid;
    Channel channel;
    const DataSet *written;
    const BlockTable *blocks;
} Staging;

static Status stage_version(void *context, const DraftChange *change)
{
    const Staging *staging = context;
    PendingCommits *pending = staging->pending;
    return staged_take(&pending->channels[staging->channel], change, staging->commit->revision, &pending->writes,
                       &(Staged *){0});
}

/* Those that no earlier change to this chunk in the round has reached. */
static Status mark_neighbours(const Staging *staging, const Staged *staged, Reach reach)
{
    PendingCommits *pending = staging->pending;
    reach.neighbours &= ~staged->reach.neighbours;
    if (!reach.neighbours) return STATUS_OK;
    PosMap chunks = {0};
    Status status = STATUS_OK;
    reach_add_stale(&reach, 0, &chunks);
    for (uint32_t i = 0; i < chunks.count && status == STATUS_OK; i++)
        status = edited_nodes_mark(&pending->view, chunks.positions[i], staging->commit->revision, pending->marked,
                                   &pending->writes);
    pos_map_free(&chunks);
    return status;
}

static Status stage_voxels(void *context, const DraftChange *change)
{
    Staging *staging = context;
    PendingCommits *pending = staging->pending;
    const Reach reach = diff_reach(change->diff, change->pos);
    Staged *staged;
    outcome_add(&staging->outcome, change->pos, change->before, change->diff, reach.box);
    commit_add_change(staging->commit, change->pos, change->diff, &reach);
    TRY(staged_take(&pending->channels[CHANNEL_VOXELS], change, staging->commit->revision, &pending->writes, &staged));
    pending->head.edited_chunks += !staged->reach.neighbours && staged->durable.owner != world_key(pending->world);
    TRY(mark_neighbours(staging, staged, reach));
    staged->reach = (Reach){box_union(staged->reach.box, reach.box), staged->reach.neighbours | reach.neighbours};

    staged->land.edited = change->after;
    staged->land.blocks = staging->blocks;
    Status status = nodes_load_generated(pending->world, reach.box, &staged->land);
    if (status == STATUS_OK) status = pyramid_add_chunk(&staging->pyramid, reach.box, &staged->land);
    if (staged->chunk) return status;
    nodes_release_generated(&staged->land);
    staged->land = (EditedChunk){0};
    return status;
}

static Status stage_data(void *context, const DraftChange *change)
{
    Staging *staging = context;
    PendingCommits *pending = staging->pending;
    const int64_t revision = staging->commit->revision;
    extent_add(&staging->outcome.outcome.data, change->pos, change->diff, diff_reach(change->diff, change->pos).box);
    pending->may_have_data = true;
    for (const Run *run = change->diff.runs; run != change->diff.runs + change->diff.count; run++)
        for (int cell = run->index; cell < run->index + run->length; cell++) {
            const VoxelPos pos = cell_voxel(change->pos, cell);
            const Bytes json = bytes_of_text(data_set_find(staging->written, pos)->json);
            data_put(&pending->writes, pending->world, pos, revision, json);
            data_set_put(&pending->data, pos, json, revision);
            commit_add_datum(staging->commit, pos, json);
        }
    return stage_version(staging, change);
}

static Status stage_channels(Staging *staging, Drafts *drafts)
{
    Draft covers[CHANNEL_DATA];
    for (Channel channel = CHANNEL_FIRST_COVER; channel < CHANNEL_DATA; channel++)
        covers[channel] = staged_draft(&staging->pending->channels[channel]);
    staging->pyramid.drafts = covers;

    Status status = draft_finish(&drafts->blocks, stage_voxels, staging);
    if (status == STATUS_OK) status = pyramid_raise(&staging->pyramid);
    for (staging->channel = CHANNEL_FIRST_COVER; staging->channel < CHANNEL_DATA; staging->channel++) {
        if (status == STATUS_OK) status = draft_finish(&covers[staging->channel], stage_version, staging);
        draft_free(&covers[staging->channel]);
    }
    pyramid_free(&staging->pyramid);
    return status == STATUS_OK ? draft_finish(&drafts->data.marks, stage_data, staging) : status;
}

static void append_to_log(PendingCommits *pending, Commit *commit)
{
    const int64_t now_ms = clock_now_ms();
    pending->head.revision = commit->revision;
    pending->head.time_ms = commit->time_ms = GREATER(now_ms, pending->head.time_ms);
    *ARRAY_PUSH(pending->commits, pending->commit_count) = commit;

    Buffer *record = &pending->writes.scratch;
    record->size = 0;
    commit_encode(commit, record);
    const Key key = KEY(world_key(pending->world), commit->revision);
    writes_put(&pending->writes, TABLE_LOG, &key, buffer_bytes(record));
    if (commit->note.tick == TICK_NONE) return;
    const Key tick = KEY(world_key(pending->world), commit->note.tick, commit->revision);
    writes_put(&pending->writes, TABLE_TICKS, &tick, (Bytes){0});
}

Status pending_commit(PendingCommits *pending, Drafts *drafts, const BlockTable *blocks, CommitNote *note, bool always,
                      Outcome *outcome)
{
    task_stay();
    Staging staging = {.pending = pending,
                       .commit = commit_create(pending->head.revision + 1),
                       .channel = CHANNEL_VOXELS,
                       .written = &drafts->data.written,
                       .blocks = blocks};
    Status status = stage_channels(&staging, drafts);
    *outcome = outcome_finish(&staging.outcome);
    if (status != STATUS_OK) failure_capture(&pending->failure, status);
    if (status != STATUS_OK || (outcome_is_empty(outcome) && !always)) {
        commit_release(staging.commit);
        return status;
    }
    staging.commit->outcome = outcome_copy(outcome);
    staging.commit->note = *note;
    *note = (CommitNote){.tick = TICK_NONE};
    append_to_log(pending, staging.commit);
    return STATUS_OK;
}

void pending_begin_copying(PendingCommits *pending)
{
    if (!pending->copies) pictures_hold(world_database(pending->world)->pictures);
    pending->copies = true;
}

void pending_hold_history(PendingCommits *pending, World *world, int64_t revision)
{
    pending->merged_from = world_retain(world);
    pending->merged.revision = revision;
    world_hold_history(world, &pending->merged);
}

void pending_add_blocks(PendingCommits *pending, const BlockTable *blocks)
{
    records_put_blocks(&pending->writes, world_info(pending->world), blocks, pending->blocks->count, blocks->count);
    block_table_release(pending->blocks);
    pending->blocks = block_table_retain(blocks);
    pending->appearance_revision = pending->head.revision;
}
