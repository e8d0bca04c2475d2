/* outcome.h: the net change of a commit, or between two revisions. Threads: one at a time. */
#pragma once

#include "service/voxel/edit/diff.h"
#include "service/voxel/grid/tally.h"

/* `{0}` is no change; its owner calls outcome_free(). */
typedef struct {
    uint64_t changed;
    BlockCounts removed, placed;
    VoxelBox box; /* of the changed voxels, if there are any */
    ChunkPos *chunks;
    uint32_t chunk_count;
} Outcome;

/* Starts as `{0}`. outcome_finish() releases what it holds. */
typedef struct {
    Outcome outcome;
    Tally removed, placed;
} OutcomeBuilder;

/* Adds a chunk's diff, which is not empty. Chunks are added in order. */
void outcome_add(OutcomeBuilder *builder, ChunkPos pos, const Chunk *before, Diff diff, VoxelBox diff_box);
Outcome outcome_finish(OutcomeBuilder *builder);
Outcome outcome_copy(const Outcome *outcome);
void outcome_free(Outcome *outcome);

void outcome_encode(const Outcome *outcome, Buffer *bytes);
/* Check the reader afterwards. The result is to be freed either way. */
Outcome outcome_decode(Reader *reader);
