/* publish.h: shows durable commits to readers. Threads: whoever has the world's turn, or a follower's replayer. */
#pragma once

#include "service/state/world.h"

/* First to the cache, then to subscribers. `stale` has the nodes that the commits change, at each level. */
void publish_commits(World *world, Head head, const PosMap *stale, const Commit *const *commits, size_t count);
