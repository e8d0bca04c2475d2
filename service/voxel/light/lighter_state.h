/* lighter_state.h: what light.c shares with its kernel. Private to this folder. Threads: as for a Lighter. */
#pragma once

#include "service/base/simd.h"
#include "service/voxel/light/light_input.h"

/* Rows start a little way into their slice, so that whole vectors can pass over either end. */
enum { SLICE_ROWS = 64, FIRST_ROW = 2, WINDOW_ROWS = WINDOW_SIDE * SLICE_ROWS };

/* A bit for each cell of the window: bit z of the word at window_row(). */
typedef struct {
    _Alignas(64) uint64_t rows[WINDOW_ROWS];
} WindowMask;

static inline int window_row(int x, int y)
{
    return x * SLICE_ROWS + FIRST_ROW + y;
}

/* Each is a row times 64, plus z. */
typedef struct {
    uint32_t *cells;
    uint32_t count;
} WindowCells;

typedef struct Lighter {
    WindowMask open, clear, special; /* by the LIGHT_ traits */
    WindowMask walls[3];             /* light cannot cross between this cell and the next along that axis */
    bool has_walls;
    WindowCells sources[LIGHT_MAX + 1]; /* by level */
    WindowMask lit[2];
    uint32_t planes[8][CHUNK_AREA]; /* the answer, a bit of each cell at a time */
} Lighter;

/* Fills in the three masks of traits. */
typedef void LightMasks(Lighter *lighter, const LightInput *input);
KERNEL_DECLARE(LightMasks, light_masks);
/* From those, the walls and the sources. */
typedef void LightSpread(Lighter *lighter, const LightInput *input, uint8_t cells[CHUNK_CELLS]);
KERNEL_DECLARE(LightSpread, light_spread);
