/* diffs.h: turns commits into the "diff" messages of one subscription. Threads: the shard's. */
#pragma once

#include "api/ws/far_changes.h"
#include "api/ws/message.h"
#include "service/state/world.h"
#include "service/values/commit.h"

/* What decides a subscriber's messages. It is compared as bytes, and has no padding. */
typedef struct {
    VoxelBox box;
    uint64_t runs_up_to; /* a commit that changes more voxels comes without its runs */
    uint32_t lods;
    uint8_t with_light, with_far;
    uint16_t binary;
} Interest;

/* How far a subscriber has come. Commits outside its box move `seen` on, but not `told`. */
typedef struct {
    int64_t seen, told;
} Progress;

/* The box, and as far around it as a change can reach into its meshes or its light. */
VoxelBox interest_reach(const Interest *interest);

/* A message of some of the first commits, which follow `progress->seen`, or NULL if none of them is of interest.
 * `blocks` has all their ids, and `far` is NULL unless it is wanted. Either way it moves `progress` past those that it
 * has dealt with. */
Message *diffs_build(const Interest *interest, const BlockTable *blocks, const FarChanges *far,
                     const Commit *const *commits, size_t count, Progress *progress);

/* Subscribers with the same interest mostly stand at the same revision, and can be sent the very same message. */
enum { DIFF_MEMO_SIZE = 16 };

typedef struct {
    char world_id[UUID_BYTES];
    Interest interest;
    Progress before, after;
    Message *message;
} DiffMemoEntry;

typedef struct {
    DiffMemoEntry entries[DIFF_MEMO_SIZE];
    unsigned next;
} DiffMemo;

/* A reference to a message that goes no further than `until`, or NULL. A hit moves `progress` on. */
Message *diff_memo_find(const DiffMemo *memo, const World *world, const Interest *interest, int64_t until,
                        Progress *progress);
void diff_memo_keep(DiffMemo *memo, const World *world, const Interest *interest, Progress before, Progress after,
                    Message *message);
void diff_memo_clear(DiffMemo *memo);
