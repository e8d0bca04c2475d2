#include "service/world/batch.h"

#include "service/runtime/clock.h"
#include "service/world/land.h"
#include "service/world/marks.h"
#include "service/world/records.h"

enum { HELD_CHUNKS_MAX = 512, WRITES_BYTES_MAX = 4 << 20, COMMITS_MAX = 1024 };

void batch_open(Batch *batch, World *world)
{
    batch->world = world;
    batch->appearance_revision = -1;
    batch->head = (Head){world->revision, world->time_ms, world->edited_chunks};
    failure_capture(&batch->failure, view_open(world, REVISION_NEWEST, &batch->view));
    if (batch->view.blocks) batch->blocks = block_table_retain(batch->view.blocks);
}

bool batch_has_room(const Batch *batch)
{
    if (batch->failure.status != STATUS_OK || batch->held_chunks >= HELD_CHUNKS_MAX) return false;
    /* Later edits check expect_unchanged against the runs, which a truncated commit lacks. */
    if (batch->commit_count && batch->commits[batch->commit_count - 1]->truncated) return false;
    return batch->writes.entries.size < WRITES_BYTES_MAX && batch->commit_count + batch->answer_count < COMMITS_MAX;
}

void batch_close(Batch *batch)
{
    if (batch->commit_count) records_put_head(&batch->writes, batch->world, batch->head);
    view_close(&batch->view);
}

void batch_publish(Batch *batch)
{
    World *world = batch->world;
    if (batch->commit_count == 0) return;
    if (batch->appearance_revision >= 0) world_set_appearance(world, batch->blocks, batch->appearance_revision);

    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        for (uint32_t i = 0; i < batch->layers[layer].positions.count; i++) {
            const Staged *staged = &batch->layers[layer].items[i];
            versions_cache(world, layer, batch->layers[layer].positions.positions[i], staged->durable, staged->stamp,
                           staged->chunk);
        }
    world_advance(world, batch->head, batch->stale, batch->commits, batch->commit_count);
}

void batch_free(Batch *batch)
{
    if (batch->copies) batch->world->service->copying_batches--;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        for (uint32_t i = 0; i < batch->layers[layer].positions.count; i++)
            chunk_release(batch->layers[layer].items[i].chunk);
        pos_map_free(&batch->layers[layer].positions);
        free(batch->layers[layer].items);
    }
    for (int lod = 0; lod < LOD_COUNT; lod++) {
        pos_map_free(&batch->marked[lod]);
        pos_map_free(&batch->stale[lod]);
    }
    for (size_t i = 0; i < batch->commit_count; i++) commit_release(batch->commits[i]);
    free((void *)batch->commits);
    free(batch->answers);
    writes_free(&batch->writes);
    block_table_release(batch->blocks);
}

static Status load_chunk(void *context, ChunkPos pos, const Chunk **chunk)
{
    const DraftSource *source = context;
    const Batch *batch = source->batch;
    int number = pos_map_find(&batch->layers[source->layer].positions, pos);
    if (number < 0) return versions_load(&batch->view, source->layer, pos, batch->view.revision, chunk);
    *chunk = chunk_retain(batch->layers[source->layer].items[number].chunk);
    return STATUS_OK;
}

Draft batch_draft(Batch *batch, Layer layer, DraftSource *source)
{
    *source = (DraftSource){batch, layer};
    return (Draft){.load = load_chunk, .context = source};
}

/* One commit on its way into the batch. */
typedef struct {
    Batch *batch;
    Commit *commit;
    OutcomeBuilder outcome;
    Pyramid pyramid;
    Layer layer;
} Staging;

static Status stage_version(void *context, const DraftChange *change)
{
    const Staging *staging = context;
    Batch *batch = staging->batch;
    const Layer layer = staging->layer;
    PosMap *positions = &batch->layers[layer].positions;
    if (pos_map_find(positions, change->pos) < 0) {
        Stamp stamp;
        TRY(versions_stamp(&batch->view, layer, change->pos, batch->view.revision, &stamp));
        uint32_t count = pos_map_add(positions, change->pos);
        *ARRAY_PUSH(batch->layers[layer].items, count) = (Staged){stamp, stamp, NULL};
        batch->head.edited_chunks += layer == LAYER_VOXELS && stamp.owner != batch->world->key;
        batch->held_chunks++;
    }
    Staged *staged = &batch->layers[layer].items[pos_map_find(positions, change->pos)];
    versions_put(&batch->writes, batch->world, layer, staging->commit->revision, change, &staged->stamp);
    chunk_release(staged->chunk);
    staged->chunk = batch->held_chunks <= HELD_CHUNKS_MAX ? chunk_retain(change->after) : NULL;
    return STATUS_OK;
}

static Status mark_upwards(Batch *batch, ChunkPos pos, int64_t revision)
{
    for (NodePos node = {0, pos}; node.lod < LOD_COUNT; node.lod++) {
        const uint32_t known = batch->marked[node.lod].count;
        if (pos_map_add(&batch->marked[node.lod], node.pos) < known) break;
        bool marked;
        TRY(marks_has(&batch->view, node, &marked));
        if (marked) break;
        marks_put(&batch->writes, batch->world, node, revision);
        for (int axis = 0; axis < 3; axis++) node.pos.axis[axis] >>= 1;
    }
    return STATUS_OK;
}

static Status stage_voxels(void *context, const DraftChange *change)
{
    Staging *staging = context;
    Batch *batch = staging->batch;
    const Reach reach = diff_reach(change->diff, change->pos);
    outcome_add(&staging->outcome, change->pos, change->before, change->diff, reach.box);
    commit_add_change(staging->commit, change->pos, change->diff, &reach);
    TRY(stage_version(staging, change));

    const uint32_t stale_before = batch->stale[0].count;
    for (int lod = 0; lod < LOD_COUNT; lod++) reach_add_stale(&reach, lod, &batch->stale[lod]);
    for (uint32_t i = stale_before; i < batch->stale[0].count; i++)
        TRY(mark_upwards(batch, batch->stale[0].positions[i], staging->commit->revision));

    const Chunk *generated;
    TRY(land_node(batch->world->service, batch->world->land, (NodePos){0, change->pos}, &generated));
    Status status = pyramid_add_chunk(&staging->pyramid, reach.box, change->after, generated);
    chunk_release(generated);
    return status;
}

static Status stage_layers(Staging *staging, Draft *voxels)
{
    Draft covers[LAYER_COUNT];
    DraftSource sources[LAYER_COUNT];
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        covers[layer] = batch_draft(staging->batch, layer, &sources[layer]);
    staging->pyramid.drafts = covers;

    Status status = draft_finish(voxels, stage_voxels, staging);
    if (status == STATUS_OK) status = pyramid_raise(&staging->pyramid);
    for (staging->layer = LAYER_VOXELS + 1; staging->layer < LAYER_COUNT; staging->layer++) {
        if (status == STATUS_OK) status = draft_finish(&covers[staging->layer], stage_version, staging);
        draft_free(&covers[staging->layer]);
    }
    pyramid_free(&staging->pyramid);
    return status;
}

static void append_to_log(Batch *batch, Commit *commit)
{
    const int64_t now_ms = clock_now_ms();
    batch->head.revision = commit->revision;
    batch->head.time_ms = commit->time_ms = GREATER(now_ms, batch->head.time_ms);
    *ARRAY_PUSH(batch->commits, batch->commit_count) = commit;

    Buffer record = {0};
    commit_encode(commit, &record);
    const Key key = KEY(batch->world->key, commit->revision),
              tick = KEY(batch->world->key, commit->note.tick, commit->revision);
    writes_put(&batch->writes, TABLE_LOG, &key, buffer_bytes(&record));
    if (commit->note.tick != TICK_NONE) writes_put(&batch->writes, TABLE_TICKS, &tick, (Bytes){0});
    buffer_free(&record);
}

Status batch_commit(Batch *batch, Draft *voxels, CommitNote *note, Outcome *outcome)
{
    Staging staging = {.batch = batch, .commit = commit_create(batch->head.revision + 1), .layer = LAYER_VOXELS};
    Status status = stage_layers(&staging, voxels);
    *outcome = outcome_finish(&staging.outcome);
    if (status != STATUS_OK) failure_capture(&batch->failure, status);
    if (status != STATUS_OK || (outcome->changed == 0 && !note->meta)) {
        commit_release(staging.commit);
        return status;
    }
    staging.commit->outcome = outcome_copy(outcome);
    staging.commit->note = *note;
    *note = (CommitNote){.tick = TICK_NONE};
    append_to_log(batch, staging.commit);
    return STATUS_OK;
}

void batch_begin_copying(Batch *batch)
{
    if (!batch->copies) batch->world->service->copying_batches++;
    batch->copies = true;
}

void batch_add_blocks(Batch *batch, const BlockTable *blocks)
{
    records_put_blocks(&batch->writes, batch->world, blocks, batch->blocks->count, blocks->count);
    block_table_release(batch->blocks);
    batch->blocks = block_table_retain(blocks);
    batch->appearance_revision = batch->head.revision;
}
