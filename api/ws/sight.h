/* sight.h: the movers that one subscriber has been told of. Nothing is queued for it: whenever its socket can take a
 * message, that is how the newest scene differs from what it knows. Private to this folder. Threads: the shard's. */
#pragma once

#include "api/presence/board.h"
#include "api/ws/message.h"

/* Set `board`, and zero the rest. */
typedef struct {
    Board *board;
    Room *room; /* NULL unless it watches */
    VoxelBox box;
    uint64_t serial; /* of the scene that it knows, or 0 */
    uint64_t sum;    /* of the hashes of all that it has been told of, or 0 if it is owed more */
    bool owes_first;
    struct Known *known; /* by rising id */
    size_t known_count;
    uint64_t resume_from; /* the id at which the last message was full */
} Sight;

/* The next message has all who are in the box, and any that it knew and are not. */
void sight_begin(Sight *sight, const char *world_id, VoxelBox box);
void sight_end(Sight *sight);
bool sight_has_news(const Sight *sight);
/* A reference, or NULL if nothing has changed in the box. */
Message *sight_next(Sight *sight, bool binary);
