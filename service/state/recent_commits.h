/* recent_commits.h: a world's newest commits, kept in memory while anyone watches it.
 *
 * All subscribers read the one ring, each from a revision of its own, so a slow one costs no memory and delays no
 * commit. One that the ring has left behind reads the log instead.
 * Threads: any. */
#pragma once

#include "service/values/commit.h"

typedef struct RecentCommits RecentCommits;

/* Lives inside whoever watches. `wake` is called, on any thread and under a lock, when the world has new commits, a new
 * appearance, or is deleted. It must be brief. */
typedef struct CommitWatcher {
    void (*wake)(struct CommitWatcher *watcher);
    struct CommitWatcher *next;
} CommitWatcher;

/* Release it with free(), once nobody watches. */
RecentCommits *recent_create(void);
void recent_watch(RecentCommits *recent, CommitWatcher *watcher);
/* Once this returns, the watcher is not woken again. */
void recent_unwatch(RecentCommits *recent, const CommitWatcher *watcher);

/* References to up to `room` consecutive commits after a revision. 0 if the ring does not have the next one. */
size_t recent_read(RecentCommits *recent, int64_t after, const Commit **commits, size_t room);
/* Takes its own reference. */
void recent_append(RecentCommits *recent, const Commit *commit);
/* Wakes those who watch. */
void recent_announce(RecentCommits *recent);
