/* comparison.h: two worlds side by side, with their block types matched by name. Threads: the views'. */
#pragma once

#include "service/read/changes.h"
#include "service/state/registry.h"

typedef struct {
    const View *own, *other;
    bool is_related;   /* one is a fork of the other, or both of a third */
    int64_t common;    /* then the last revision that they share */
    BlockTable *grown; /* if the other has types that the own world lacks: its own, and then those */
    BlockId *ids;      /* by the other's id; 0 until it is looked up */
} Comparison;

/* It borrows the views. */
Comparison comparison_begin(Registry *registry, const View *own, const View *other);
void comparison_end(Comparison *comparison);

/* It names every id that has been read so far. */
const BlockTable *comparison_blocks(const Comparison *comparison);
/* A chunk of either view, in those ids, at a revision that is kept or pinned. */
Status comparison_read(Comparison *comparison, const View *view, ChunkPos pos, int64_t revision,
                       BlockId cells[CHUNK_CELLS]);

/* As changes_visit(), from the other world to the own. Unrelated worlds need a box within the limit of chunks. */
Status comparison_visit_changes(Comparison *comparison, VoxelBox box, const ChangeVisitor *visitor);
