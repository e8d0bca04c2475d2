/* commit_json.h: receipts, commits and their changes in JSON. Each writes fields into an open object. Threads: any. */
#pragma once

#include "service/write/edit.h"

/* A list of chunks or a commit that takes more than this is cut, and says so. */
enum { TRUNCATE_FROM_BYTES = 1 << 20 };

/* "changed", "removed" and "placed". */
void outcome_put_counts(Buffer *out, const Outcome *outcome, const BlockTable *blocks);
void counts_to_json(Buffer *out, const char *key, BlockCounts counts, const BlockTable *blocks);

void receipt_put_fields(Buffer *out, const Receipt *receipt, const World *world);
/* Adds "conflict" to an error, if it is a failed expectation. `receipt` may be NULL. */
void receipt_put_conflict(Buffer *out, Status status, const Receipt *receipt);

/* "time", "actor", "tick", "label" and "meta". */
void commit_put_note(Buffer *out, const Commit *commit);

/* Opens an item of a diff's "commits", and writes all of it but the changes. */
void commit_open_for_diff(Buffer *out, const Commit *commit, int64_t previous);

/* One item of a "chunks" array. */
void chunk_change_to_json(Buffer *out, ChunkPos pos, Diff diff, bool with_runs);

/* Gathers the meshes that changes make stale at some levels. Starts with `lods` set and the rest zero. */
typedef struct {
    unsigned lods;
    PosMap nodes[LOD_COUNT];
} StaleSet;

void stale_add(StaleSet *stale, const Reach *reach);
/* As "stale". */
void stale_to_json(Buffer *out, StaleSet *stale);
void stale_free(StaleSet *stale);

/* Takes back what was written from `size` on, and says that the commit changed `box` in too many ways to list. */
void commit_put_truncated(Buffer *out, size_t size, VoxelBox box);
