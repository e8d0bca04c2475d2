/* runs.h: a narrow chunk's runs of equal cells. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/simd.h"
#include "service/voxel/grid/chunk.h"

enum { RUN_ENDS_ROOM = CHUNK_CELLS + 64 };

/* Writes the index of each run's last cell, and returns how many there are. */
typedef int RunEndFinder(const uint8_t *cells, uint16_t ends[RUN_ENDS_ROOM]);
KERNEL_DECLARE(RunEndFinder, find_run_ends);

/* Fills a writable chunk with `count` runs, which take their ids from `palette` by `indices`, and their lengths minus 1
 * from the varints of `lengths`. False unless they fill it exactly. */
typedef bool RunFiller(Chunk *chunk, const uint8_t *palette, const uint8_t *indices, size_t count, Reader *lengths);
KERNEL_DECLARE(RunFiller, fill_runs);
