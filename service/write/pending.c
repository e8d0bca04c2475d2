#include "service/write/pending.h"

#include "service/database/block_records.h"
#include "service/database/records.h"
#include "service/read/data.h"
#include "service/read/edited_nodes.h"
#include "service/read/nodes.h"
#include "service/runtime/clock.h"
#include "service/write/publish.h"

enum { WRITES_BYTES_MAX = 4 << 20, COMMITS_MAX = 8192, ROUNDS_MAX = 16 };

void pending_open(PendingCommits *pending, World *world, Staging *staging, const PendingCommits *earlier)
{
    pending->world = world;
    pending->earlier = earlier;
    pending->appearance_revision = -1;
    pending->head = earlier ? earlier->head : world_head(world);
    pending->staging = staging ? staging : staging_create(world);
    staging_begin_round(pending->staging, &pending->view);
    pending->may_have_data = earlier && earlier->may_have_data;
    Status status = view_open(world, REVISION_NEWEST, &pending->view);
    if (status == STATUS_OK && !earlier) status = data_exists(&pending->view, &pending->may_have_data);
    failure_capture(&pending->failure, status);
    if (pending->view.blocks) pending->blocks = block_table_retain(earlier ? earlier->blocks : pending->view.blocks);
}

/* Later edits check expect_unchanged against the runs, which a truncated commit lacks. */
static bool can_be_built_on(const PendingCommits *pending)
{
    return pending->failure.status == STATUS_OK && staging_room(pending->staging) > 0 &&
           !(pending->commit_count && pending->commits[pending->commit_count - 1]->truncated);
}

static size_t edit_count(const PendingCommits *pending)
{
    return pending->commit_count + pending->receipt_keys.count;
}

bool pending_has_room(const PendingCommits *pending)
{
    return can_be_built_on(pending) && pending->writes.entries.size < WRITES_BYTES_MAX &&
           edit_count(pending) < COMMITS_MAX;
}

Staging *pending_close(PendingCommits *pending)
{
    Staging *staging = pending->staging;
    const StagedChannel *voxels = &staging->channels[CHANNEL_VOXELS];
    if (pending->commit_count) records_put_head(&pending->writes, world_key(pending->world), pending->head);
    if (staging->channels[channel_of_shares(COVER_STORED_FROM_LOD)].changed_count)
        writes_need_format(&pending->writes, FORMAT_FAR_VIEW);
    view_close(&pending->view);
    pending->reach_count = voxels->changed_count;
    pending->reaches = memory_alloc(voxels->changed_count * sizeof *pending->reaches);
    for (uint32_t i = 0; i < voxels->changed_count; i++) pending->reaches[i] = voxels->items[voxels->changed[i]].reach;
    pending->can_be_built_on = can_be_built_on(pending);
    pending->staging = NULL;
    return staging;
}

bool pending_may_be_followed(const PendingCommits *pending)
{
    size_t rounds = 0, bytes = 0, edits = 0;
    for (const PendingCommits *round = pending; round; round = round->earlier, rounds++) {
        bytes += round->writes.entries.size;
        edits += edit_count(round);
    }
    return pending->can_be_built_on && rounds < ROUNDS_MAX && bytes < WRITES_BYTES_MAX && edits <= COMMITS_MAX;
}

void pending_publish(const PendingCommits *pending)
{
    PosMap stale[LOD_COUNT] = {{0}};
    for (uint32_t i = 0; i < pending->reach_count; i++)
        for (int lod = 0; lod < LOD_COUNT; lod++) reach_add_stale(&pending->reaches[i], lod, &stale[lod]);
    if (pending->appearance_revision >= 0)
        world_set_appearance(pending->world, pending->blocks, pending->appearance_revision);
    if (pending->commit_count)
        publish_commits(pending->world, pending->head, stale, pending->commits, pending->commit_count);
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&stale[lod]);
}

void pending_free(PendingCommits *pending)
{
    if (pending->copies) pictures_release(world_database(pending->world)->pictures);
    if (pending->merged_from) world_release_history(pending->merged_from, &pending->merged);
    world_release(pending->merged_from);
    free(pending->reaches);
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
    const Datum *staged = NULL;
    for (const PendingCommits *round = pending; round && !staged; round = round->earlier)
        staged = data_set_find(&round->data, pos);
    if (!staged) return data_read(&pending->view, pos, pending->view.revision, json, revision);
    *json = bytes_of_text(staged->json);
    *revision = staged->revision;
    return STATUS_OK;
}

void drafts_begin(Drafts *drafts, PendingCommits *pending)
{
    drafts->blocks = staged_draft(&pending->staging->channels[CHANNEL_VOXELS]);
    drafts->data = (DataDraft){staged_draft(&pending->staging->channels[CHANNEL_DATA]), load_datum, pending,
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
    Drafts *drafts;
    const BlockTable *blocks;
} Committing;

static Status stage_version(void *context, const DraftChange *change)
{
    const Committing *committing = context;
    PendingCommits *pending = committing->pending;
    return staged_take(&pending->staging->channels[committing->channel], change, committing->commit->revision,
                       &pending->writes, &(Staged *){0});
}

/* Those that no earlier change to this chunk has reached. */
static Status mark_neighbours(const Committing *committing, Staged *staged, Reach reach)
{
    PendingCommits *pending = committing->pending;
    reach.neighbours &= ~staged->marked;
    staged->marked |= reach.neighbours;
    for (ChunkPos pos; reach_next_neighbour(&reach, &pos);)
        TRY(edited_nodes_mark(&pending->view, pos, committing->commit->revision, pending->staging->marked,
                              &pending->writes));
    return STATUS_OK;
}

/* Adds it to the outcome and the commit, which keeps no more runs once it is truncated. */
static Reach record_change(Committing *committing, const DraftChange *change)
{
    if (!change_has_runs(change)) {
        const Reach reach = reach_from_uniform(change->before->uniform, change->after, change->pos);
        outcome_add_counts(&committing->outcome, change->pos, change->before->uniform, change->counts, reach.box);
        return reach;
    }
    const Reach reach = diff_reach(change->diff, change->pos);
    outcome_add(&committing->outcome, change->pos, change->before, change->diff, reach.box);
    commit_add_change(committing->commit, change->pos, change->diff, &reach);
    committing->drafts->blocks.skips_runs = committing->commit->truncated;
    return reach;
}

static Status stage_voxels(void *context, const DraftChange *change)
{
    Committing *committing = context;
    PendingCommits *pending = committing->pending;
    const Reach reach = record_change(committing, change);
    Staged *staged;
    TRY(staged_take(&pending->staging->channels[CHANNEL_VOXELS], change, committing->commit->revision, &pending->writes,
                    &staged));
    pending->head.edited_chunks += !staged->reach.neighbours && staged->found.owner != world_key(pending->world);
    TRY(mark_neighbours(committing, staged, reach));
    staged->reach = (Reach){box_union(staged->reach.box, reach.box), staged->reach.neighbours | reach.neighbours};

    staged->land.edited = change->after;
    staged->land.blocks = committing->blocks;
    Status status = nodes_load_generated(pending->world, reach.box, &staged->land);
    if (status == STATUS_OK) status = pyramid_add_chunk(&committing->pyramid, reach.box, &staged->land);
    if (staged->chunk) return status;
    nodes_release_generated(&staged->land);
    staged->land = (EditedChunk){0};
    return status;
}

static Status stage_data(void *context, const DraftChange *change)
{
    Committing *committing = context;
    PendingCommits *pending = committing->pending;
    const int64_t revision = committing->commit->revision;
    extent_add(&committing->outcome.outcome.data, change->pos, change->diff, diff_reach(change->diff, change->pos).box);
    pending->may_have_data = true;
    for (const Run *run = change->diff.runs; run != change->diff.runs + change->diff.count; run++)
        for (int cell = run->index; cell < run->index + run->length; cell++) {
            const VoxelPos pos = cell_voxel(change->pos, cell);
            const Bytes json = bytes_of_text(data_set_find(&committing->drafts->data.written, pos)->json);
            data_put(&pending->writes, pending->world, pos, revision, json);
            data_set_put(&pending->data, pos, json, revision);
            commit_add_datum(committing->commit, pos, json);
        }
    return stage_version(committing, change);
}

static Status stage_channels(Committing *committing)
{
    Drafts *drafts = committing->drafts;
    Draft covers[CHANNEL_DATA];
    for (Channel channel = CHANNEL_FIRST_COVER; channel < CHANNEL_DATA; channel++)
        covers[channel] = staged_draft(&committing->pending->staging->channels[channel]);
    committing->pyramid.drafts = covers;

    Status status = draft_finish(&drafts->blocks, stage_voxels, committing);
    if (status == STATUS_OK) status = pyramid_raise(&committing->pyramid);
    for (committing->channel = CHANNEL_FIRST_COVER; committing->channel < CHANNEL_DATA; committing->channel++) {
        if (status == STATUS_OK) status = draft_finish(&covers[committing->channel], stage_version, committing);
        draft_free(&covers[committing->channel]);
    }
    pyramid_free(&committing->pyramid);
    return status == STATUS_OK ? draft_finish(&drafts->data.marks, stage_data, committing) : status;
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
    Committing committing = {.pending = pending,
                             .commit = commit_create(pending->head.revision + 1),
                             .channel = CHANNEL_VOXELS,
                             .drafts = drafts,
                             .blocks = blocks};
    Status status = stage_channels(&committing);
    *outcome = outcome_finish(&committing.outcome);
    if (status != STATUS_OK) failure_capture(&pending->failure, status);
    if (status != STATUS_OK || (outcome_is_empty(outcome) && !always)) {
        commit_release(committing.commit);
        return status;
    }
    committing.commit->outcome = outcome_copy(outcome);
    committing.commit->note = *note;
    *note = (CommitNote){.tick = TICK_NONE};
    append_to_log(pending, committing.commit);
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
