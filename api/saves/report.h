/* report.h: says what the import of a save did. Threads: the main one. */
#pragma once

#include "api/saves/transfer.h"

typedef struct {
    const Save *save;
    TransferTotals totals;
    int64_t revision_before;
    bool is_dry, has_created, has_spawn;
    VoxelPos spawn;
} SaveReport;

void report_print(const SaveReport *report, bool as_json);
