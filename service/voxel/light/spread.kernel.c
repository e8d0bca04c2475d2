/* Spreads light a level at a time, from the brightest down, over whole rows at once. After the round for a level, `lit`
 * has the cells with at least that much. It only grows, so bit b of a cell's level flips in each round that 2^b
 * divides. Dimmer light reaches less far, so each round takes in one cell less on every side. */
#include "service/voxel/light/lighter_state.h"
#include "service/voxel/rows/rows.h"

enum { ROW_LANES = WORD_LANES > 2 ? WORD_LANES / 2 : 1, SKY_PLANE = 4 };

typedef uint64_t Rows __attribute__((vector_size(ROW_LANES * sizeof(uint64_t))));

INLINE Rows rows_at(const WindowMask *mask, int row)
{
    Rows rows;
    memcpy(&rows, &mask->rows[row], sizeof rows);
    return rows;
}

INLINE Rows no_wall(const Lighter *lighter, int axis, int row, bool has_walls)
{
    return ~(has_walls ? rows_at(&lighter->walls[axis], row) : (Rows){0});
}

INLINE void step_out(const Lighter *lighter, const WindowMask *restrict lit, WindowMask *restrict next, int margin,
                     bool has_walls)
{
    for (int x = margin; x < WINDOW_SIDE - margin; x++)
        for (int row = window_row(x, margin) & -ROW_LANES; row < window_row(x, WINDOW_SIDE - margin);
             row += ROW_LANES) {
            const Rows here = rows_at(lit, row), along_z = no_wall(lighter, 2, row, has_walls);
            const Rows reached = (here & along_z) << 1 | (here >> 1 & along_z) |
                                 (rows_at(lit, row - 1) & no_wall(lighter, 1, row - 1, has_walls)) |
                                 (rows_at(lit, row + 1) & no_wall(lighter, 1, row, has_walls)) |
                                 (rows_at(lit, row - SLICE_ROWS) & no_wall(lighter, 0, row - SLICE_ROWS, has_walls)) |
                                 (rows_at(lit, row + SLICE_ROWS) & no_wall(lighter, 0, row, has_walls));
            const Rows grown = here | (reached & rows_at(&lighter->open, row));
            memcpy(&next->rows[row], &grown, sizeof grown);
        }
}

INLINE void flip_bits(const WindowMask *restrict lit, uint32_t (*restrict planes)[CHUNK_AREA], int level)
{
    for (int bit = 0; bit <= __builtin_ctz((unsigned)level); bit++)
        for (int x = 0; x < CHUNK_SIDE; x++)
            for (int y = 0; y < CHUNK_SIDE; y++)
                planes[bit][x * CHUNK_SIDE + y] ^=
                    (uint32_t)(lit->rows[window_row(x + LIGHT_REACH, y + LIGHT_REACH)] >> LIGHT_REACH);
}

/* `lit[0]` has the cells that start at the `brightest` level, or none. `sources` may be NULL. */
static void flood(Lighter *lighter, int brightest, const WindowCells *sources, uint32_t (*planes)[CHUNK_AREA])
{
    for (int level = brightest; level > 0; level--) {
        WindowMask *lit = &lighter->lit[(brightest - level) % 2], *before = &lighter->lit[lit == lighter->lit];
        if (level < brightest && lighter->has_walls) step_out(lighter, before, lit, LIGHT_MAX - level, true);
        if (level < brightest && !lighter->has_walls) step_out(lighter, before, lit, LIGHT_MAX - level, false);
        for (uint32_t i = 0; sources && i < sources[level].count; i++)
            lit->rows[sources[level].cells[i] / 64] |= UINT64_C(1) << sources[level].cells[i] % 64;
        flip_bits(lit, planes, level);
    }
}

/* False if the sky reaches no cell. */
static bool let_sky_fall(Lighter *lighter, const LightInput *input)
{
    uint64_t any = 0;
    for (int x = 0; x < WINDOW_SIDE; x++) {
        uint64_t falling = input->under_sky[x];
        for (int row = window_row(x, WINDOW_SIDE - 1); row >= window_row(x, 0); row--) {
            falling &= lighter->clear.rows[row] & ~(lighter->has_walls ? lighter->walls[1].rows[row] : 0);
            any |= lighter->lit[0].rows[row] = falling & lighter->open.rows[row];
        }
    }
    return any != 0;
}

/* Each of eight bits becomes the lowest of a byte. */
INLINE uint64_t bits_to_bytes(uint8_t bits)
{
    return ((bits * EVERY_BYTE & UINT64_C(0x8040201008040201)) + 0x7f * EVERY_BYTE) >> 7 & EVERY_BYTE;
}

static void gather_cells(const Lighter *lighter, int first_plane, uint8_t cells[CHUNK_CELLS])
{
    for (int row = 0; row < CHUNK_AREA; row++) {
        uint64_t bytes[4] = {0};
        for (int plane = first_plane; plane < 8; plane++) {
            const uint32_t bits = lighter->planes[plane][row];
            for (int part = 0; bits && part < 4; part++)
                bytes[part] |= bits_to_bytes((uint8_t)(bits >> 8 * part)) << plane;
        }
        memcpy(cells + row * CHUNK_SIDE, bytes, sizeof bytes);
    }
}

void KERNEL(light_spread)(Lighter *lighter, const LightInput *input, uint8_t cells[CHUNK_CELLS])
{
    memset(lighter->planes, 0, sizeof lighter->planes);
    if (let_sky_fall(lighter, input)) flood(lighter, LIGHT_MAX, NULL, lighter->planes + SKY_PLANE);
    int brightest = LIGHT_MAX;
    while (brightest > 0 && lighter->sources[brightest].count == 0) brightest--;
    if (brightest > 0) {
        memset(&lighter->lit[0], 0, sizeof lighter->lit[0]);
        flood(lighter, brightest, lighter->sources, lighter->planes);
    }
    gather_cells(lighter, brightest > 0 ? 0 : SKY_PLANE, cells);
}
