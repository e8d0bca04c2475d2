/* transfer.h: sends a save to a world, part by part. Each thread reads, packs and sends parts of its own, while the
 * caller's draws the progress. Threads: the main one. */
#pragma once

#include "api/saves/parts.h"
#include "api/saves/save.h"
#include "service/voxel/formats/anvil/packer.h"

typedef struct {
    const Save *save;
    VoxelBox box;    /* in the save */
    VoxelPos offset; /* from the save into the world */
    Bytes target;    /* the path and query of an import, but for `at` and `meta` */
    HeldParts held;
    int thread_count;
} TransferPlan;

typedef struct {
    uint64_t counts[COUNT_KINDS];
    uint64_t held_columns; /* in parts that were not read, as the world has them */
    uint64_t bad_regions, occupied, changed, changed_data, commits, added_types;
    int64_t first_revision, last_revision; /* of its commits, if it made any */
    bool is_clipped;                       /* by the world's bounds */
    uint64_t middle_weight;                /* 0 if there is no `middle` */
    VoxelPos middle;                       /* x and z of a spot in the save that has much land round it */
} TransferTotals;

/* Bad columns are named on stderr, and are no failure. The totals are of what was done, also after one. */
Status transfer_run(const Remote *remote, const TransferPlan *plan, TransferTotals *totals);
