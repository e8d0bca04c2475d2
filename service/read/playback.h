/* playback.h: what some of a world's commits found at each voxel of a chunk, and what they left there.
 * Threads: the view's. */
#pragma once

#include "service/read/history.h"

/* What a voxel was at one moment. It is one word, so that a chunk's worth stays in the processor's cache. */
typedef struct {
    uint64_t block : 16;
    int64_t revision : 48; /* at which to read its data */
} Moment;

typedef struct {
    const View *view;
    int64_t after;
    Buffer chosen; /* a byte for each revision past `after` */
    VoxelBox box;
    /* Whether a voxel that another commit changed between two chosen ones counts from the later of them only. */
    bool stops_at_others;

    /* Of the last chunk that was played. The moments are set where it is touched: between `first` and `last`. */
    int first, last;
    bool is_touched[CHUNK_CELLS], has_had_data[CHUNK_CELLS];
    Moment found[CHUNK_CELLS], left[CHUNK_CELLS];
    BlockId now[CHUNK_CELLS];
} Playback;

/* Hears of each commit that is chosen. */
typedef Status ChoiceVisitor(void *context, const Commit *commit);

/* Chooses by a resolved filter's revisions, actor and label. `visit` may be NULL. Free it, also on failure. */
Status playback_create(const View *view, const CommitFilter *filter, ChoiceVisitor *visit, void *context,
                       Playback **created);
void playback_free(Playback *playback);
/* Plays the revisions from `first` to `last`, which take in all chosen ones that changed the chunk. */
Status playback_play(Playback *playback, ChunkPos pos, int64_t first, int64_t last);
