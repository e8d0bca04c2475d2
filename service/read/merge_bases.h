/* merge_bases.h: for each voxel, the last moment of either world that the other has taken in. Threads: the views'. */
#pragma once

#include "service/read/comparison.h"

typedef enum { BASE_AT_PARTING, BASE_OF_AN_ANCESTOR, BASE_OF_THE_WORLD } BaseKind;

/* Within the box, the other side has had this one's `revision` since its own `merged_at`. */
typedef struct {
    const View *view;
    int64_t revision, merged_at;
    VoxelBox box;
    BaseKind kind;
} MergeBase;

/* Those of the own world and those of the other, each newest first. The last of each covers the whole box. */
typedef struct {
    MergeBase *items[2];
    size_t counts[2];
} MergeBases;

/* Of related worlds. The caller frees them, also on failure. */
Status merge_bases_find(const Comparison *comparison, VoxelBox box, MergeBases *bases);
void merge_bases_free(MergeBases *bases);

const MergeBase *merge_bases_at(const MergeBases *bases, VoxelPos pos);
/* The other world differs from a voxel's base only in the chunks that it has changed since this revision. */
int64_t merge_bases_oldest_of_other(const MergeBases *bases);
