#include "service/voxel/edit/undo.h"

void undo_begin(Undo *undo, bool force)
{
    undo->force = force;
    undo->first = CHUNK_CELLS;
    undo->last = -1;
    memset(undo->noted, 0, sizeof undo->noted);
}

void undo_note(Undo *undo, const Chunk *before, Diff diff)
{
    for (uint32_t i = 0; i < diff.count; i++) {
        const Run run = diff.runs[i];
        undo->first = LESSER(undo->first, run.index);
        undo->last = GREATER(undo->last, run.index + run.length - 1);
        for (int index = run.index; index < run.index + run.length; index++) {
            BlockId was = chunk_get(before, index);
            /* Another's change between two selected ones is as far back as a revert without force may go. */
            if (!undo->noted[index] || (!undo->force && was != undo->left[index])) undo->target[index] = was;
            undo->noted[index] = true;
            undo->left[index] = run.block;
        }
    }
}

Diff undo_finish(Undo *undo, const Chunk *now, uint64_t *skipped)
{
    Chunk *restored = chunk_copy(now);
    for (int index = undo->first; index <= undo->last; index++) {
        BlockId current = chunk_get(now, index);
        if (!undo->noted[index] || current == undo->target[index]) continue;
        if (undo->force || current == undo->left[index])
            chunk_fill(&restored, index, 1, undo->target[index]);
        else
            ++*skipped;
    }
    Diff diff = diff_between(now, restored, undo->first, undo->last);
    chunk_release(restored);
    return diff;
}
