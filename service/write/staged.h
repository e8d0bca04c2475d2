/* staged.h: the chunks of one channel as a world's latest commits have left them. Private to this folder.
 *
 * Copying and sealing a chunk costs far more than changing a voxel. So a chunk that is changed again and again has two
 * copies, which take turns as the draft's, and is sealed once, when the world's edits pause. Threads: whoever has the
 * world's turn. */
#pragma once

#include "service/read/versions.h"

typedef struct {
    Stamp cached, found, stamp; /* as it was loaded, as the round found it, and as it is */
    const Chunk *chunk; /* NULL if there was no room for it, or it came as a blob, as those of a large edit do */
    Chunk *spare;       /* or NULL; it has the same cells */
    Reach reach;        /* of the round's changes */
    uint32_t marked;    /* the neighbours that are known to be marked as edited */
    EditedChunk land;   /* what is generated there, once covers have needed it */
} Staged;

typedef struct {
    const View *view;
    Channel channel;
    size_t *room; /* how many more changed chunks may be held */
    PosMap positions;
    Staged *items;
    uint32_t held_count;
    bool has_gaps;     /* some changed chunk is NULL */
    uint32_t *changed; /* the numbers of those that the round has changed */
    uint32_t changed_count;
} StagedChannel;

/* What outlasts a round, for as long as the world is busy. */
typedef struct {
    World *world;
    StagedChannel channels[CHANNEL_COUNT];
    size_t room_for_chunks;
    PosMap marked[LOD_COUNT];
    bool was_busy; /* then one small round is a lull, and does not end it */
} Staging;

enum { STAGED_CHUNKS_MAX = 512 };

Staging *staging_create(World *world);
/* For changed chunks. With none, no more edits can be taken. */
size_t staging_room(const Staging *staging);
void staging_begin_round(Staging *staging, const View *view);
/* If all that it has `is_durable`, that goes to the cache. NULL is ignored. */
void staging_end(Staging *staging, bool is_durable);

/* Over what is staged, and else over the view. */
Draft staged_draft(StagedChannel *channel);
/* Stores a draft's change as a version. `taken` is lent until the next call. */
Status staged_take(StagedChannel *channel, const DraftChange *change, int64_t revision, Writes *writes, Staged **taken);
