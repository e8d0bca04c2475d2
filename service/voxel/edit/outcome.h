/* outcome.h: the net change of a commit, or between two revisions. Threads: one at a time. */
#pragma once

#include "service/voxel/edit/diff.h"
#include "service/voxel/grid/tally.h"

/* A voxel is a block and its data. Whatever asks where or when a world changed looks at both. */
typedef enum { LAYER_BLOCKS, LAYER_DATA, LAYER_COUNT } Layer;

/* The voxels at which one layer changed. */
typedef struct {
    uint64_t changed;
    VoxelBox box; /* if there are any */
    ChunkPos *chunks;
    uint32_t chunk_count;
} Extent;

/* `{0}` is no change; its owner calls outcome_free(). */
typedef struct {
    union {
        struct {
            Extent blocks, data;
        };
        Extent layers[LAYER_COUNT];
    };
    BlockCounts removed, placed;
} Outcome;

/* Starts as `{0}`. outcome_finish() releases what it holds. */
typedef struct {
    Outcome outcome;
    Tally removed, placed;
} OutcomeBuilder;

/* Both add a chunk's diff, which is not empty. Chunks are added in order. */
void extent_add(Extent *extent, ChunkPos pos, Diff diff, VoxelBox diff_box);
void outcome_add(OutcomeBuilder *builder, ChunkPos pos, const Chunk *before, Diff diff, VoxelBox diff_box);
/* The same for a chunk that was all one block. */
void outcome_add_counts(OutcomeBuilder *builder, ChunkPos pos, BlockId former, BlockCounts now, VoxelBox box);
Outcome outcome_finish(OutcomeBuilder *builder);
Outcome outcome_copy(const Outcome *outcome);
void outcome_free(Outcome *outcome);

static inline bool outcome_is_empty(const Outcome *outcome)
{
    return outcome->blocks.changed == 0 && outcome->data.changed == 0;
}

/* Of both layers. */
VoxelBox outcome_box(const Outcome *outcome);
void outcome_list_chunks(const Outcome *outcome, VoxelBox within, PosMap *chunks);

/* The data's extent is stored apart, as format 1 has none. Check the reader after decoding; the result is to be freed
 * either way. */
void outcome_encode_blocks(const Outcome *outcome, Buffer *bytes);
void outcome_encode_data(const Outcome *outcome, Buffer *bytes);
Outcome outcome_decode_blocks(Reader *reader);
void outcome_decode_data(Reader *reader, Outcome *outcome);
