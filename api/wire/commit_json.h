/* commit_json.h: receipts, commits and their changes in JSON. Each writes fields into an open object. Threads: any. */
#pragma once

#include "service/write/edit.h"

/* A list of chunks or a commit that takes more than this is cut, and says so. */
enum { TRUNCATE_FROM_BYTES = 1 << 20 };

/* "changed", "removed", "placed" and, where they apply, "data_changed" and "cubic_metres". */
void outcome_put_counts(Buffer *out, const Outcome *outcome, const BlockTable *blocks, const World *world);
void counts_to_json(Buffer *out, const char *key, BlockCounts counts, const BlockTable *blocks);
/* Whether the world's counts come in cubic metres too. */
bool has_volumes(const World *world);
void volumes_to_json(Buffer *out, const char *key, BlockCounts counts, const BlockTable *blocks, double side);

void receipt_put_fields(Buffer *out, const Receipt *receipt, const World *world, size_t chunk_bytes_max);
/* Adds "conflict" to an error, if it is a failed expectation or a refusal for a place. `receipt` may be NULL. */
void receipt_put_conflict(Buffer *out, Status status, const Receipt *receipt);
/* A whole problem, with that. */
void refusal_to_json(Buffer *out, Status status, const Receipt *receipt);

/* "time", "actor", "tick", "label", "meta" and, where it has them, "kind" and "by". */
void commit_put_note(Buffer *out, const Commit *commit);

/* Opens an item of a diff's "commits", and writes all of it but the changes. */
void commit_open_for_diff(Buffer *out, const Commit *commit, int64_t previous);

/* One item of a "chunks" array. */
void chunk_change_to_json(Buffer *out, ChunkPos pos, Diff diff, bool with_runs);

/* As "data", if any of it lies in the box. */
void data_to_json(Buffer *out, const DataList *data, VoxelBox box);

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
