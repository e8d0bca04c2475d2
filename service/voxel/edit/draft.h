/* draft.h: the working copies of the chunks that one edit writes to.
 *
 * An edit may touch 65,536 chunks, which would be 2 GB of cells. So only the most recently opened ones are kept as
 * cells, and the others as blobs. Nothing outside changes until the caller acts on draft_finish().
 * Threads: one at a time. */
#pragma once

#include "service/voxel/codec/chunk_blob.h"
#include "service/voxel/edit/diff.h"

/* Gives the draft a reference to the chunk as it was before the edit: the same contents at every call. */
typedef Status DraftLoader(void *context, ChunkPos pos, const Chunk **chunk);

/* Hands over a writable copy of that chunk if one is at hand, which saves making it. Else NULL. */
typedef Chunk *DraftSpares(void *context, ChunkPos pos);

/* Everything in it is lent for one call, and the chunks may be retained. `after` is sealed unless little was written.
 */
typedef struct {
    ChunkPos pos;
    const Chunk *before, *after;
    Diff diff;          /* see `skips_runs` */
    Bytes blob;         /* of `after`, if one is at hand */
    BlockCounts counts; /* likewise */
} DraftChange;

static inline bool change_has_runs(const DraftChange *change)
{
    return change->diff.count > 0;
}

typedef Status DraftVisitor(void *context, const DraftChange *change);

typedef struct DraftSlot DraftSlot;

/* Set `load`, `context` and perhaps `take_spare`, and leave the rest zero. Its owner calls draft_free(). */
typedef struct {
    DraftLoader *load;
    void *context;
    DraftSpares *take_spare;
    bool skips_runs; /* then a uniform chunk that a counted blob replaces gets no diff: its counts say what changed */
    PosMap positions;
    DraftSlot *slots;
    uint32_t *open; /* slots that have cells, as a ring in the order they were opened */
    uint32_t opened;
    const Chunk *lent; /* the last unwritten chunk that was read */
    ChunkPos lent_pos;
} Draft;

void draft_free(Draft *draft);

/* The chunk as the edit has left it so far. It may be unsealed, and is lent until the next call. */
Status draft_read(Draft *draft, ChunkPos pos, const Chunk **chunk);
/* As it was before the edit, and lent likewise. */
Status draft_read_before(Draft *draft, ChunkPos pos, const Chunk **chunk);
Status draft_read_voxel(Draft *draft, VoxelPos pos, BlockId *value);
Status draft_write_voxel(Draft *draft, VoxelPos pos, BlockId value);
/* A writable chunk to pass to chunk_fill(), lent until the next call. Write only from index `first` to `last`. */
Status draft_write(Draft *draft, ChunkPos pos, int first, int last, Chunk ***chunk);
/* Takes a blob as the whole of a chunk that the edit has not written to. What it borrows must outlast the draft. */
void draft_put_blob(Draft *draft, ChunkPos pos, CountedBlob blob);

/* Visits each chunk that differs so far. */
Status draft_preview(Draft *draft, DraftVisitor *visit, void *context);
/* Visits each chunk that ends up different, in order of position. Only draft_free() may follow. */
Status draft_finish(Draft *draft, DraftVisitor *visit, void *context);
