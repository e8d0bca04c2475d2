/* import.h: a file as an edit. Threads: off the network threads. */
#pragma once

#include "service/voxel/formats/common/scene.h"
#include "service/write/edit.h"

/* What an import's receipt says of its file. `{0}` is empty; its owner calls import_report_free(). */
typedef struct {
    const char *format;
    int64_t size[3]; /* as placed */
    uint64_t occupied;
    char **left_out;
    uint32_t left_out_count;
} ImportReport;

/* Reads a file and adds the op that places it to `edit`. The world changes only once the edit is submitted. */
Status import_into_edit(const World *world, Bytes file, Placement placement, ImportOptions options, Edit *edit,
                        ImportReport *report);
void import_report_free(ImportReport *report);
