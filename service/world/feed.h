/* feed.h: a world's newest commits, kept in memory while anyone watches it.
 *
 * All subscribers read the one ring, each from a revision of its own, so a slow one costs no memory and delays no
 * commit. One that the ring has left behind reads the log instead (history.h).
 * Threads: any. */
#pragma once

#include "service/world/commit.h"
#include "service/world/service.h"
#include "service/world/world.h"

/* `wake` is called, on any thread, when a watched world has new commits, a new appearance, or is deleted. It must be
 * brief. Once this returns, the former listener is not called again. NULL removes it. */
void feed_listen(Service *service, void (*wake)(void *context), void *context);

void feed_watch(World *world);
void feed_unwatch(World *world);

/* References to up to `room` consecutive commits after a revision. 0 if the ring does not have the next one. */
size_t feed_read(World *world, int64_t after, const Commit **commits, size_t room);

/* For this folder. Appending takes its own reference. */
void feed_append(World *world, const Commit *commit);
void feed_announce(World *world);
