/* Fills a node of the terrain with rock, ores, soil and water, and carves its caves, one slice of x at a time.
 *
 * A tunnel runs where two fields are both near 0, which they are along curves. A cavern lies where a third is high,
 * and tunnels widen towards it. Coal is one tail of a fine field, and iron and gold share the other. */
#include "service/voxel/terrain/frozen_v1/noise/lanes.h"
#include "service/voxel/terrain/frozen_v1/scratch.h"

#include <string.h>

#define SPREADS(number) ((int)((number)*ROCK_SPREAD))

enum { NEVER = 30000 }; /* a threshold that no field reaches */

/* What the fields must pass, which depends on depth. */
typedef struct {
    Twins coal[CHUNK_SIDE], metal[CHUNK_SIDE], gold[CHUNK_SIDE], cavern[CHUNK_SIDE], tunnel_width[CHUNK_SIDE];
} Thresholds;

/* From `shallow` at one height to `deep` at a lower one, and level outside them. */
static inline int by_depth(int y, int shallow_y, int shallow, int deep_y, int deep)
{
    return shallow + (deep - shallow) * (shallow_y - LESSER(GREATER(y, deep_y), shallow_y)) / (shallow_y - deep_y);
}

static void set_thresholds(const LandscapeSettings *settings, int bottom, int lod, Thresholds *thresholds)
{
    const int ores = amount_shift(settings->ores, SPREADS(0.9)), caves = amount_shift(settings->caves, SPREADS(1));
    for (int row = 0; row < CHUNK_SIDE; row++) {
        const int y = (bottom + row) * (1 << lod);
        thresholds->coal[row] = twins_of(by_depth(y, 0, SPREADS(2.1), -256, SPREADS(2.6)) - ores);
        thresholds->metal[row] = twins_of(ores - by_depth(y, 64, SPREADS(2.65), -128, SPREADS(2.2)));
        thresholds->gold[row] = twins_of(y < -32 ? by_depth(y, -32, SPREADS(1.6), -288, SPREADS(0.45)) : NEVER);
        thresholds->cavern[row] = twins_of(by_depth(y, 32, SPREADS(2.6), -96, SPREADS(1.85)) - caves);
        thresholds->tunnel_width[row] = twins_of(by_depth(y, 0, SPREADS(0.28), -96, SPREADS(0.2)) + caves * 3 / 10);
    }
}

LANE_OP Shorts field(const Slice *fields, RockField name, int y, int z)
{
    return shorts_load(fields[name].at + y * CHUNK_SIDE + z);
}

LANE_OP Shorts rock_with_ores(const Slice *fields, const Thresholds *thresholds, int y, int z)
{
    const Shorts ore = field(fields, ROCK_ORE, y, z);
    Choice golden = shorts_less(shorts_all_twins(thresholds->gold[y]), field(fields, ROCK_ROUGH, y, z));
    Shorts metal = shorts_choose(golden, shorts_all(BLOCK_GOLD_ORE), shorts_all(BLOCK_IRON_ORE));
    Shorts block =
        shorts_choose(shorts_less(ore, shorts_all_twins(thresholds->metal[y])), metal, shorts_all(BLOCK_STONE));
    return shorts_choose(shorts_less(shorts_all_twins(thresholds->coal[y]), ore), shorts_all(BLOCK_COAL_ORE), block);
}

/* How far inside a cave each cell lies; negative in the rock. */
LANE_OP Shorts hollowness(const Slice *fields, const Thresholds *thresholds, int y, int z)
{
    const Shorts a = shorts_abs(field(fields, ROCK_TUNNEL_A, y, z)), b = shorts_abs(field(fields, ROCK_TUNNEL_B, y, z));
    const Shorts cavern = field(fields, ROCK_CAVERN, y, z);
    /* An octagon stands in for the circle. */
    const Shorts off_centre = shorts_add(shorts_max(a, b), shorts_scale(shorts_min(a, b), shorts_all(13000)));
    const Shorts width =
        shorts_add(shorts_all_twins(thresholds->tunnel_width[y]), shorts_scale(cavern, shorts_all(2000)));
    Shorts inside =
        shorts_max(shorts_sub(width, off_centre), shorts_sub(cavern, shorts_all_twins(thresholds->cavern[y])));
    return shorts_add(inside, shorts_scale(field(fields, ROCK_ROUGH, y, z), shorts_all(1500)));
}

typedef struct {
    const Column *column;
    const Slice *fields;
    Thresholds thresholds;
    int bottom;
    bool has_ores, has_caves;
} Filling;

/* Rows that lie under all soil and well under all cave ceilings. */
LANE_OP void fill_deep_rows(const Filling *filling, int rows, bool has_ores, bool has_caves, uint8_t *restrict cells)
{
    for (int y = 0; y < rows; y++)
        for (int z = 0; z < CHUNK_SIDE; z += SHORT_LANES) {
            Shorts block =
                has_ores ? rock_with_ores(filling->fields, &filling->thresholds, y, z) : shorts_all(BLOCK_STONE);
            if (has_caves) {
                Choice hollow = shorts_less(shorts_all(0), hollowness(filling->fields, &filling->thresholds, y, z));
                block = shorts_choose(hollow, shorts_all(BLOCK_AIR), block);
            }
            shorts_store_bytes(cells + y * CHUNK_SIDE + z, block);
        }
}

LANE_OP void fill_upper_rows(const Filling *filling, int x, int from, int to, bool has_ores, bool has_caves,
                             uint8_t *restrict cells)
{
    const Column *column = filling->column;
    const int lod = column->node.lod, taper = CAVE_TAPER >> lod;
    for (int y = from; y < to; y++) {
        const Shorts height = shorts_all(filling->bottom + y), above = shorts_all(filling->bottom + y + 1);
        const Shorts open = shorts_all(filling->bottom + y < column->water_top ? BLOCK_WATER : BLOCK_AIR);
        for (int z = 0, i = x * CHUNK_SIDE; z < CHUNK_SIDE; z += SHORT_LANES, i += SHORT_LANES) {
            const Shorts top = shorts_load(column->top + i), cave_top = shorts_load(column->cave_top + i);
            Shorts block = shorts_all(BLOCK_STONE);
            if (has_ores)
                block = shorts_choose(shorts_less(height, cave_top),
                                      rock_with_ores(filling->fields, &filling->thresholds, y, z), block);
            block = shorts_choose(shorts_less(height, shorts_load(column->rock_top + i)), block,
                                  shorts_load(column->soil + i));
            block = shorts_choose(shorts_less(above, top), block, shorts_load(column->cover + i));
            if (has_caves) {
                Shorts near = shorts_sub(shorts_all(filling->bottom + y + taper), cave_top);
                near = shorts_min(shorts_max(near, shorts_all(0)), shorts_all(taper));
                Shorts narrowing = shorts_mul(shorts_mul(near, near), shorts_all(10 << 2 * lod));
                narrowing = shorts_choose(shorts_less(height, cave_top), narrowing, shorts_all(NEVER));
                Choice hollow = shorts_less(narrowing, hollowness(filling->fields, &filling->thresholds, y, z));
                block = shorts_choose(hollow, shorts_all(BLOCK_AIR), block);
            }
            shorts_store_bytes(cells + y * CHUNK_SIDE + z, shorts_choose(shorts_less(height, top), block, open));
        }
    }
}

static int rows_under(const Filling *filling, int height)
{
    return LESSER(GREATER(height - filling->bottom, 0), CHUNK_SIDE);
}

static int greatest_in_row(const int16_t *row)
{
    int16_t greatest = INT16_MIN;
    for (int z = 0; z < CHUNK_SIDE; z++) greatest = GREATER(greatest, row[z]);
    return greatest;
}

static bool uses_field(const Filling *filling, RockField name)
{
    return name == ROCK_ROUGH ? filling->has_ores || filling->has_caves
           : name == ROCK_ORE ? filling->has_ores
                              : filling->has_caves;
}

static void fill_slice(const Filling *filling, GeneratorScratch *scratch, int x, uint8_t *cells)
{
    const Column *column = filling->column;
    const int ground_rows = rows_under(filling, greatest_in_row(column->top + x * CHUNK_SIDE));
    const int cave_rows = rows_under(filling, greatest_in_row(column->cave_top + x * CHUNK_SIDE));
    const int field_rows = filling->has_ores || filling->has_caves ? LESSER(cave_rows, ground_rows) : 0;
    const int deep_rows = rows_under(filling, LESSER(column->least_rock_top, column->least_cave_top - CAVE_TAPER));

    for (RockField name = 0; name < ROCK_FIELD_COUNT; name++)
        if (field_rows && uses_field(filling, name))
            KERNEL(noise3_write)(&scratch->sweeps[name], x, field_rows, scratch->slices[name].at);

    /* Constant flags give the usual case loops without tests in them. */
    if (filling->has_ores && filling->has_caves) {
        fill_deep_rows(filling, deep_rows, true, true, cells);
        fill_upper_rows(filling, x, deep_rows, field_rows, true, true, cells);
    } else {
        fill_deep_rows(filling, deep_rows, filling->has_ores, filling->has_caves, cells);
        fill_upper_rows(filling, x, deep_rows, field_rows, filling->has_ores, filling->has_caves, cells);
    }
    fill_upper_rows(filling, x, GREATER(deep_rows, field_rows), ground_rows, false, false, cells);

    const int water_rows = GREATER(rows_under(filling, column->water_top), ground_rows);
    memset(cells + ground_rows * CHUNK_SIDE, BLOCK_WATER, (size_t)(water_rows - ground_rows) * CHUNK_SIDE);
    memset(cells + water_rows * CHUNK_SIDE, BLOCK_AIR, (size_t)(CHUNK_SIDE - water_rows) * CHUNK_SIDE);
}

void KERNEL(terrain_fill)(const Terrain *terrain, const Column *column, NodePos node, int bottom,
                          GeneratorScratch *scratch, uint8_t *cells)
{
    const LandscapeSettings *settings = &terrain->settings.landscape;
    const bool has_fields = node.lod <= CAVE_LOD_MAX && bottom < column->greatest_cave_top;
    Filling filling = {
        .column = column,
        .fields = scratch->slices,
        .bottom = bottom,
        .has_ores = has_fields && settings->ores,
        .has_caves = has_fields && settings->caves,
    };
    if (has_fields) {
        Grid3 grid;
        kind_sample_grid(&terrain->settings.bounds, node, CHUNK_SIDE, &grid);
        set_thresholds(settings, bottom, node.lod, &filling.thresholds);
        for (RockField name = 0; name < ROCK_FIELD_COUNT; name++)
            if (uses_field(&filling, name)) KERNEL(noise3_begin)(&scratch->sweeps[name], &terrain->rock[name], &grid);
    }
    for (int x = 0; x < CHUNK_SIDE; x++) fill_slice(&filling, scratch, x, cells + x * CHUNK_AREA);
}
