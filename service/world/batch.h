/* batch.h: commits that are applied but not yet durable. Private to this folder.
 *
 * A batch lies over a view of the newest durable revision, so each edit in it sees those before, and no reader sees
 * any. It becomes durable whole or fails whole, which also fails every refusal that was judged against it.
 * Threads: whoever has the world's turn. */
#pragma once

#include "service/world/edit.h"
#include "service/world/versions.h"

/* A chunk that the batch has changed. */
typedef struct {
    Stamp durable, stamp;
    const Chunk *chunk; /* NULL if the batch had no room for it, and then it takes no more edits */
} Staged;

/* An idempotency key that the batch has answered, and where its record lies in the writes. */
typedef struct {
    Hash128 key;
    size_t offset, size;
} StagedAnswer;

typedef struct {
    World *world;
    View view;
    Head head;
    const BlockTable *blocks;
    int64_t appearance_revision; /* of the last commit that added types, or -1 */
    bool copies;                 /* from another world */
    Writes writes;
    Failure failure;

    struct {
        PosMap positions;
        Staged *items;
    } layers[LAYER_COUNT];
    size_t held_chunks;
    PosMap marked[LOD_COUNT], stale[LOD_COUNT];
    const Commit **commits;
    size_t commit_count;
    StagedAnswer *answers;
    size_t answer_count;
} Batch;

/* The batch starts zeroed. A failure to open is left in `failure`. */
void batch_open(Batch *batch, World *world);
bool batch_has_room(const Batch *batch);
/* After the last edit: completes the writes, and lets go of the view. */
void batch_close(Batch *batch);
/* Once the writes are durable: caches, then subscribers. */
void batch_publish(Batch *batch);
void batch_free(Batch *batch);

/* Sets up a draft over one layer of the batch. `source` must outlive the draft. */
typedef struct {
    Batch *batch;
    Layer layer;
} DraftSource;
Draft batch_draft(Batch *batch, Layer layer, DraftSource *source);

/* Finishes a draft of voxels, and gives its outcome. Unless that is no change and the note has no meta, it becomes the
 * next commit, which takes the note's texts. A failure here fails the batch. */
Status batch_commit(Batch *batch, Draft *voxels, CommitNote *note, Outcome *outcome);
/* Call it before reading another world. */
void batch_begin_copying(Batch *batch);
/* Takes on a table that the last commit added types to. */
void batch_add_blocks(Batch *batch, const BlockTable *blocks);
