/* parts.h: the parts of a save that a world already holds.
 *
 * A part is a quarter of a region. The commit that completes one has a mark as its `meta`: the part's place, and a hash
 * of the bytes that it was made from. While no later commit has touched that place, the same bytes need not be sent
 * again. So the world's own log is all the state that an import keeps, and a revert or an edit makes it do that part
 * anew. Threads: one until the log is read, then any. */
#pragma once

#include "api/command/remote.h"
#include "service/voxel/grid/pos_map.h"

enum { PART_SHIFT = 8, PART_SIDE = 1 << PART_SHIFT, PART_MARK_BYTES = 64 };

typedef struct {
    int32_t x, z;
} PartPos;

/* `{0}` is none; its owner calls held_parts_free(). */
typedef struct {
    PosMap places;
    uint64_t *hashes; /* 0 once the place has been touched */
} HeldParts;

void part_spell_mark(PartPos pos, uint64_t hash, char mark[PART_MARK_BYTES]);
/* In the save's coordinates, and of any height. */
VoxelBox part_box(PartPos pos);

/* Reads the commits that follow revision `after`. `world` is its path, and `offset` leads from the save into it. */
Status held_parts_read(Remote *remote, Bytes world, int64_t after, VoxelPos offset, HeldParts *held);
bool held_parts_has(const HeldParts *held, PartPos pos, uint64_t hash);
void held_parts_free(HeldParts *held);
