/* block_lists.h: the messages that tell of block types, each encoded once however many subscribers it goes to.
 * Private to this folder. Threads: the shard's. */
#pragma once

#include "api/ws/message.h"
#include "service/voxel/blocks/block_table.h"

typedef struct {
    const BlockTable *known, *now;
    Message *message;
    int idle_ticks;
} BlockList;

/* `{0}` is empty. */
typedef struct {
    BlockList *items;
    size_t count;
} BlockLists;

/* A reference to "blocks" with all the types; or, given those that are `known`, to "blocks_changed" with the others. */
Message *block_lists_message(BlockLists *lists, const BlockTable *known, const BlockTable *now, bool binary);
/* On each tick: lets go of those that nobody has wanted for a while, or of all. */
void block_lists_age(BlockLists *lists, bool of_all);
