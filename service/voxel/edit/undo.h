/* undo.h: works out, for one chunk, what reverting some of its commits should write.
 *
 * Conflicts are judged by value: a voxel is someone else's when it no longer holds what the selected commits left
 * there. So undoing one's own edits one after another, newest first, never conflicts with the undos before.
 * Threads: one at a time. */
#pragma once

#include "service/voxel/edit/diff.h"

typedef struct {
    bool force;
    int first, last; /* the range of indices noted */
    bool noted[CHUNK_CELLS];
    BlockId target[CHUNK_CELLS]; /* what to restore */
    BlockId left[CHUNK_CELLS];   /* what the last selected commit left */
} Undo;

void undo_begin(Undo *undo, bool force);
/* Takes note of a selected commit. Call it for each, oldest first. */
void undo_note(Undo *undo, const Chunk *before, Diff diff);
/* The runs to write over the chunk as it is now. Adds the voxels left to others to `skipped`. */
Diff undo_finish(Undo *undo, const Chunk *now, uint64_t *skipped);
