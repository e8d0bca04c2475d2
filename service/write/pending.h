/* pending.h: a world's commits that are applied but not yet durable. Private to this folder.
 *
 * They lie over a view of the newest durable revision, and over any earlier ones, so each edit sees those before it,
 * and no reader sees any. They become durable together or fail together, which also fails every refusal that was judged
 * against them. Threads: whoever has the world's turn; once they are closed, any may read them. */
#pragma once

#include "service/voxel/edit/data_draft.h"
#include "service/write/edit.h"
#include "service/write/staged.h"

/* Where the record of an idempotency key that has been answered lies in the writes. */
typedef struct {
    size_t offset, size;
} StagedReceipt;

typedef struct PendingCommits {
    World *world;
    const struct PendingCommits *earlier; /* or NULL. The view may have some of their commits already. */
    View view;
    Head head;
    const BlockTable *blocks;
    int64_t appearance_revision; /* of the last commit that added types, or -1 */
    bool copies;                 /* from another world */
    World *merged_from;          /* or NULL. Its revision is held until the pin on it is durable. */
    HistoryHold merged;
    Writes writes;
    Failure failure;

    Staging *staging;
    DataSet data;
    bool may_have_data;
    const Commit **commits;
    size_t commit_count;
    PosMap receipt_keys; /* their twelve bytes, as positions */
    StagedReceipt *receipts;

    /* Once it is closed. */
    Reach *reaches; /* one for each changed chunk */
    uint32_t reach_count;
    bool can_be_built_on;
} PendingCommits;

/* It starts zeroed, and takes the staging; that and `earlier` may be NULL. A failure to open is left in `failure`. */
void pending_open(PendingCommits *pending, World *world, Staging *staging, const PendingCommits *earlier);
bool pending_has_room(const PendingCommits *pending);
/* After the last edit: completes the writes, lets go of the view, and gives the staging back. */
Staging *pending_close(PendingCommits *pending);
/* Whether another may be opened over it before it is published. */
bool pending_may_be_followed(const PendingCommits *pending);
/* Once the writes are durable: tells caches, then subscribers. */
void pending_publish(const PendingCommits *pending);
void pending_free(PendingCommits *pending);

/* All that an edit has written so far, over the pending commits. */
typedef struct {
    Draft blocks;
    DataDraft data;
} Drafts;

void drafts_begin(Drafts *drafts, PendingCommits *pending);
void drafts_free(Drafts *drafts);
/* Writes a voxel's data, within the limit on all that one edit writes. No bytes remove it. */
Status drafts_write_datum(Drafts *drafts, VoxelPos pos, Bytes json);

static inline Draft *drafts_layer(Drafts *drafts, Layer layer)
{
    return layer == LAYER_BLOCKS ? &drafts->blocks : &drafts->data.marks;
}

/* Finishes the drafts, and gives their outcome. Unless that is no change and it need not `always`, it becomes the
 * next commit, which takes the note's texts. `blocks` has all its ids. A failure here fails them all. */
Status pending_commit(PendingCommits *pending, Drafts *drafts, const BlockTable *blocks, CommitNote *note, bool always,
                      Outcome *outcome);
/* Call it before reading another world. */
void pending_begin_copying(PendingCommits *pending);
/* At most once. */
void pending_hold_history(PendingCommits *pending, World *world, int64_t revision);
/* Takes on a table that the last commit added types to. */
void pending_add_blocks(PendingCommits *pending, const BlockTable *blocks);
