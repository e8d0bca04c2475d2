/* recent_commits.h: a world's newest commits, kept in memory while anyone watches it.
 *
 * All subscribers read the one ring, each from a revision of its own, so a slow one costs no memory and delays no
 * commit. One that the ring has left behind reads the log instead.
 * Threads: any. */
#pragma once

#include "service/values/commit.h"

/* Hears of all worlds. */
typedef struct CommitListener CommitListener;
typedef struct RecentCommits RecentCommits;

/* Release it with free(). */
CommitListener *commit_listener_create(void);
/* `wake` is called, on any thread, when a watched world has new commits, a new appearance, or is deleted. It must be
 * brief. Once this returns, the former one is not called again. NULL removes it. */
void commit_listener_set(CommitListener *listener, void (*wake)(void *context), void *context);

/* Release it with free(), once nobody watches. */
RecentCommits *recent_create(CommitListener *listener);
void recent_watch(RecentCommits *recent);
void recent_unwatch(RecentCommits *recent);

/* References to up to `room` consecutive commits after a revision. 0 if the ring does not have the next one. */
size_t recent_read(RecentCommits *recent, int64_t after, const Commit **commits, size_t room);
/* Takes its own reference. */
void recent_append(RecentCommits *recent, const Commit *commit);
/* Wakes the listener, if anyone watches. */
void recent_announce(RecentCommits *recent);
