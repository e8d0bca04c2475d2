/* history.h: readings of a world's log, up to a view's revision. Threads: the view's. */
#pragma once

#include "service/read/view.h"
#include "service/values/commit.h"

enum { REVISION_OLDEST = -1 };

typedef struct {
    int64_t after;       /* exclusive; may be REVISION_OLDEST */
    int64_t until;       /* inclusive; past the view's revision it means that one */
    char *actor, *label; /* NULL for any */
    bool boxed;          /* only commits that changed a voxel in `box` */
    VoxelBox box;
} CommitFilter;

/* The caller releases them with commit_list_free(), also after a failure. */
typedef struct {
    const Commit **items;
    size_t count;
    int64_t reached; /* the last revision that was looked at */
} CommitList;

/* Every kept commit. */
CommitFilter commit_filter_all(void);
void commit_filter_free(CommitFilter *filter);
void commit_list_free(CommitList *list);

/* Fails if it is pruned. Otherwise the view goes on keeping it. */
Status history_check_kept(const View *view, int64_t revision);
/* Turns `after` and `until` into revisions. Fails if commits after `after` have been pruned. */
Status history_resolve(const View *view, CommitFilter *filter);
/* One commit, without its changes. The caller releases it. */
Status history_commit(const View *view, int64_t revision, Commit **commit);
/* Adds its changes in the chunks that touch `box`. `stale` is NULL, or gets the nodes that they change, at each level.
 */
Status history_load_changes(const View *view, Commit *commit, VoxelBox box, PosMap *stale);
Status history_matches(const View *view, const CommitFilter *filter, const Commit *commit, bool *matches);

/* Up to `limit` commits of a resolved filter, oldest first. It may stop early, as its work is bounded. */
Status history_list(const View *view, const CommitFilter *filter, size_t limit, CommitList *list);
/* The commits that follow `after`, with their changes in the chunks that touch `box`: about a megabyte of them. */
Status history_replay(const View *view, int64_t after, int64_t until, VoxelBox box, CommitList *list);

/* The revision in force at a time; for a tick, the last commit with the greatest tick at or below it. */
Status history_revision_at_time(const View *view, int64_t time_ms, int64_t *revision);
Status history_revision_at_tick(const View *view, int64_t tick, int64_t *revision);

/* Some revision past `after` that changed a voxel in the box, or 0. The box's chunks are within the limit. */
Status history_first_change(const View *view, VoxelBox box, int64_t after, int64_t *revision);
