/* zone_set.h: boxes that say who may write in them, and which of them decides at a place.
 * Threads: any, as a set is immutable. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/memory.h"
#include "service/voxel/edit/diff.h"

/* It borrows its texts. */
typedef struct {
    const char *name;
    VoxelBox box;
    Bytes writers; /* each ends with a zero */
} Zone;

/* A shared object: release it with shared_release(). */
typedef struct ZoneSet ZoneSet;

/* It copies them. Of two zones of one size, the earlier decides. */
ZoneSet *zone_set_create(const Zone *zones, size_t count);
bool zone_set_is_empty(const ZoneSet *set);
/* A zone that refuses the actor one of the changed voxels, which it puts in `pos`; or NULL. */
const Zone *zone_set_find_refusal(const ZoneSet *set, const char *actor, ChunkPos chunk, Diff diff, VoxelPos *pos);
