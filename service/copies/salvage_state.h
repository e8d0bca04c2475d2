/* salvage_state.h: what the rounds of a salvage share. Private to this folder. Threads: one. */
#pragma once

#include "service/copies/offline.h"
#include "service/read/versions.h"
#include "storage/copy.h"

typedef struct {
    Directory *directory;
    Offline offline;
    void (*on_loss)(const char *sentence);
    Gap *gaps;
    size_t gap_count;
    int64_t *cuts; /* by world key: the last sound revision */
    int64_t next_key;

    /* For one world at a time, in one write transaction. */
    World *world;
    View view;
    Writes writes;
    Channel channel;
    int lost_values;
    uint32_t block_end; /* above every id that its voxels and its log are known to use */
} Salvage;

#define TELL(salvage, ...) (status_explain(__VA_ARGS__), (salvage)->on_loss(status_detail()))

/* Applies `writes`, and empties it. */
Status salvage_flush(Salvage *salvage);
/* Deletes the rows under a prefix whose keys, after it, have a number above `above` in that place. */
Status salvage_drop(Salvage *salvage, Table table, Key prefix, int place, int64_t above);
/* Gives the world a row for each type up to, not including, the id `end`. */
Status salvage_fill_block_gaps(Salvage *salvage, const WorldInfo *info, int64_t end);
/* Whether a gap in the table lies where that world's rows would. */
bool salvage_may_have_lost(const Salvage *salvage, Table table, int64_t key);
