/* run_ends.h: where a narrow chunk's runs of equal cells end. Private to this folder. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/grid/coords.h"

enum { RUN_ENDS_ROOM = CHUNK_CELLS + 64 };

/* Writes the index of each run's last cell, and returns how many there are. */
typedef int RunEndFinder(const uint8_t *cells, uint16_t ends[RUN_ENDS_ROOM]);
KERNEL_DECLARE(RunEndFinder, find_run_ends);
