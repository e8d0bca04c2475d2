/* commit.h: one entry of a world's log. Threads: immutable once it is shared, then any. */
#pragma once

#include "service/voxel/edit/outcome.h"
#include "service/voxel/grid/datum.h"

enum { TICK_NONE = -1 };

/* Stored by number. */
typedef enum { COMMIT_EDIT, COMMIT_REVERT, COMMIT_MERGE } CommitKind;

/* What the sender says of a commit. Each text may be NULL; `meta` is JSON. */
typedef struct {
    char *actor, *label, *meta;
    int64_t tick;
    CommitKind kind;
    char *by; /* the admin who wrote as the actor */
} CommitNote;

typedef struct {
    ChunkPos pos;
    Diff diff;
    Reach reach;
} ChunkChange;

/* More than this is over 1 MiB as JSON, which no subscriber is sent, so it is not kept in memory. */
enum { COMMIT_RUNS_MAX = 1 << 17, COMMIT_DATA_BYTES_MAX = 1 << 20 };

typedef struct {
    _Atomic uint32_t references;
    int64_t revision, time_ms;
    CommitNote note;
    Outcome outcome;

    /* Filled in for subscribers only. `truncated` says that there was too much, and there are no changes or data. */
    ChunkChange *changes;
    uint32_t change_count;
    size_t run_count;
    DataList data;
    bool truncated;
} Commit;

void commit_note_free(CommitNote *note);

/* With one reference, and no tick. */
Commit *commit_create(int64_t revision);
const Commit *commit_retain(const Commit *commit);
/* NULL is ignored. */
void commit_release(const Commit *commit);

/* Each makes a copy, or truncates the commit. */
void commit_add_change(Commit *commit, ChunkPos pos, Diff diff, const Reach *reach);
void commit_add_datum(Commit *commit, VoxelPos pos, Bytes json);
/* Whether it changed a block or data in the box. If it is truncated: whether it may have. */
bool commit_touches(const Commit *commit, VoxelBox box);
bool change_touches(const ChunkChange *change, VoxelBox box);
/* Roughly the memory that it holds. */
size_t commit_bytes(const Commit *commit);

/* The log record, which leaves out the changes: those are in the chunks' versions. */
void commit_encode(const Commit *commit, Buffer *bytes);
Status commit_decode(Bytes bytes, int64_t revision, Commit **decoded);
