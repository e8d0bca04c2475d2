#include "service/write/publish.h"

#include "service/read/blobs.h"
#include "service/runtime/metrics.h"

void publish_commits(World *world, Head head, const PosMap *stale, const Commit *const *commits, size_t count)
{
    world_announce_revision(world, head.revision);
    for (int lod = 0; lod < LOD_COUNT; lod++) blobs_expire(world, lod, &stale[lod], world_revision(world));
    for (size_t i = 0; i < count; i++) {
        recent_append(world_recent_commits(world), commits[i]);
        metrics_count(COUNTER_VOXELS_CHANGED, commits[i]->outcome.blocks.changed);
    }
    metrics_count(COUNTER_COMMITS, count);
    world_take_head(world, head);
    recent_announce(world_recent_commits(world));
}
