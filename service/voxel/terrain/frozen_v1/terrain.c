#include "service/voxel/terrain/frozen_v1/terrain_parts.h"

#include "service/voxel/terrain/frozen_v1/landscape_home.h"
#include "service/voxel/terrain/frozen_v1/scratch.h"

#include <string.h>

enum {
    PARAM_SEA_LEVEL,
    PARAM_HEIGHT_RANGE,
    PARAM_SCALE,
    PARAM_CAVES,
    PARAM_ORES,
    PARAM_FORESTS,
    PARAM_OCEANS,
    PARAM_COUNT
};

static const GeneratorParam params[PARAM_COUNT] = {
    [PARAM_SEA_LEVEL] = {"sea_level", -1e9, 1e9, 0, true},
    [PARAM_HEIGHT_RANGE] = {"height_range", 8, 2000, STANDARD_HEIGHT_RANGE, true},
    [PARAM_SCALE] = {"scale", 0.125, 8, 1, false},
    [PARAM_CAVES] = {"caves", 0, 4, 1, false},
    [PARAM_ORES] = {"ores", 0, 4, 1, false},
    [PARAM_FORESTS] = {"forests", 0, 4, 1, false},
    [PARAM_OCEANS] = {"oceans", 0, 4, 1, false},
};

/* In voxels: across, and upright. Squashed fields give tunnels that can be walked. */
static const int32_t rock_wavelengths[ROCK_FIELD_COUNT][2] = {
    [ROCK_TUNNEL_A] = {71, 43}, [ROCK_TUNNEL_B] = {59, 47}, [ROCK_CAVERN] = {97, 41},
    [ROCK_ROUGH] = {17, 13},    [ROCK_ORE] = {9, 7},
};

/* Cells from the base: nothing changes with depth any more, and 16 bits still hold it. */
enum { DEEPEST_ROW = -20000, PROBE_SIDE = 8 };

static void *terrain_create(const GeneratorSpec *spec)
{
    _Static_assert(sizeof(TerrainSettings) == sizeof(VoxelBox) + 2 * sizeof(int64_t) + 6 * sizeof(int32_t), "padding");
    Terrain *terrain = memory_alloc(sizeof *terrain);
    terrain->has_own_blocks = spec_has_own_blocks(spec);
    terrain->settings.bounds = spec->bounds;
    terrain->settings.sea_level = (int64_t)spec->params[PARAM_SEA_LEVEL];
    terrain->settings.landscape = (LandscapeSettings){
        .seed = spec->seed,
        .height_range = (int32_t)spec->params[PARAM_HEIGHT_RANGE],
        .scale = quantised(spec->params[PARAM_SCALE]),
        .oceans = quantised(spec->params[PARAM_OCEANS]),
        .caves = quantised(spec->params[PARAM_CAVES]),
        .ores = quantised(spec->params[PARAM_ORES]),
        .forests = quantised(spec->params[PARAM_FORESTS]),
    };
    landscape_init(&terrain->landscape, &terrain->settings.landscape);
    landscape_choose_home(&terrain->landscape);
    woodland_init(&terrain->woodland, spec->seed);

    uint64_t series = noise_mix((uint64_t)spec->seed ^ 0x726f636b);
    for (RockField name = 0; name < ROCK_FIELD_COUNT; name++)
        terrain->rock[name] = noise3_octave(&series, rock_wavelengths[name][0] << POINT_SHIFT,
                                            rock_wavelengths[name][1] << POINT_SHIFT, ROCK_SPREAD);
    return terrain;
}

const Column *terrain_column(const Terrain *terrain, GeneratorScratch *scratch, NodePos node)
{
    const unsigned stagger = 3 * (unsigned)node.lod;
    Column **slot = &scratch->columns[((unsigned)node.pos.x + stagger) % COLUMN_CACHE_SIDE]
                                     [((unsigned)node.pos.z + stagger) % COLUMN_CACHE_SIDE];
    if (!*slot) *slot = memory_aligned(sizeof **slot);

    Column *column = *slot;
    node.pos.y = 0;
    if (column->node.lod == node.lod && chunk_pos_equal(column->node.pos, node.pos) &&
        memcmp(&column->settings, &terrain->settings, sizeof column->settings) == 0)
        return column;

    column->settings = terrain->settings;
    column->node = node;
    KERNEL_PICK(column_lay_ground)(terrain, column);
    if (node.lod <= TREE_LOD_MAX && terrain->settings.landscape.forests)
        KERNEL_PICK(column_plant_trees)(terrain, column);
    return column;
}

/* No voxel at or above this is ever filled, at this level or a finer one. */
static int64_t sky_from(const Terrain *terrain, int lod)
{
    return terrain->settings.sea_level + terrain->settings.landscape.height_range + TREE_HEIGHT_MAX + (2 << lod);
}

static Chunk *terrain_generate(const void *self, GeneratorScratch *scratch, NodePos node)
{
    const Terrain *terrain = self;
    const int64_t first_cell = (int64_t)node.pos.y * CHUNK_SIDE;
    if (cell_start(first_cell, node.lod) >= sky_from(terrain, node.lod)) return chunk_create_uniform(BLOCK_AIR);

    const Column *column = terrain_column(terrain, scratch, node);
    const int bottom = (int)GREATER(first_cell - column->base, DEEPEST_ROW), top = bottom + CHUNK_SIDE;
    if (bottom >= column->summit) return chunk_create_uniform(BLOCK_AIR);
    if (node.lod > CAVE_LOD_MAX && top <= column->least_rock_top) return chunk_create_uniform(BLOCK_STONE);

    Chunk *chunk = chunk_create(CHUNK_NARROW);
    KERNEL_PICK(terrain_fill)(terrain, column, node, bottom, scratch, chunk->cells);
    if (top > column->least_top) KERNEL_PICK(column_draw_trees)(terrain, column, bottom, chunk->cells);
    return chunk;
}

/* Bounds on the ground under a node, in voxels, from a few samples and an allowance for what lies between them.
 * The allowance is not proven: it is about twice the most that a search of hundreds of millions of points needed. */
static void probe_ground(const Terrain *terrain, NodePos node, int64_t *lowest, int64_t *highest)
{
    const VoxelPos corner = node_box(node).min;
    const int32_t spacing = (CHUNK_SIDE << node.lod) / PROBE_SIDE;
    Points points;
    landscape_points(&terrain->landscape, corner.x, corner.z, &points);
    for (int x = 0; x < PROBE_SIDE; x++)
        for (int z = 0; z < PROBE_SIDE; z++) points_add(&points, x * spacing + spacing / 2, z * spacing + spacing / 2);
    int32_t heights[PROBE_SIDE * PROBE_SIDE], least = INT32_MAX, greatest = INT32_MIN;
    KERNEL_PICK(landscape_heights)(&terrain->landscape, &points, heights);
    for (int i = 0; i < points.count; i++) {
        least = LESSER(least, heights[i]);
        greatest = GREATER(greatest, heights[i]);
    }

    const LandscapeSettings *settings = &terrain->settings.landscape;
    const int64_t standard_allowance = 32 + 4 * (spacing + TREE_REACH) * 256 / settings->scale;
    const int64_t allowance =
        1 + standard_allowance * terrain->landscape.stretch / 1024 + height_voxels(GREATER(greatest, 0)) * 3 / 4;
    *lowest = terrain->settings.sea_level +
              GREATER(height_voxels(least) - allowance, height_voxels(terrain->landscape.lowest));
    *highest = terrain->settings.sea_level + LESSER(height_voxels(greatest) + allowance, settings->height_range);
}

static bool terrain_may_have_surface(const void *self, GeneratorScratch *scratch, NodePos node)
{
    (void)scratch;
    const Terrain *terrain = self;
    const TerrainSettings *settings = &terrain->settings;
    const VoxelBox box = node_box(node);
    const int64_t rounding = 2 << node.lod;
    const bool rock_has_faces =
        settings->landscape.caves || terrain->has_own_blocks || reaches_bounds(&settings->bounds, box);
    if (box.min.y >= sky_from(terrain, node.lod)) return false;
    if (box.min.y <= settings->sea_level + rounding && rock_has_faces) return true;

    int64_t lowest, highest;
    probe_ground(terrain, node, &lowest, &highest);
    if (box.min.y >= GREATER(highest + TREE_HEIGHT_MAX, settings->sea_level) + rounding) return false;
    return rock_has_faces || box.max.y >= lowest - rounding;
}

static bool terrain_top_cells(const void *self, GeneratorScratch *scratch, NodePos node, int64_t *lowest,
                              int64_t *highest)
{
    const Terrain *terrain = self;
    const Column *column = terrain_column(terrain, scratch, node);
    *lowest = column->base + GREATER(column->least_top, column->water_top) - 1;
    *highest = column->base + column->summit - 1;
    if (node.lod > CAVE_LOD_MAX || !terrain->settings.landscape.caves) return true;

    /* Where a cave may be open, to the sky or to the top of the bounds, only the cells can tell how deep it goes. */
    bool may_be_open = terrain->settings.bounds.max.y >> node.lod < *highest;
    for (int i = 0; i < CHUNK_AREA; i++) may_be_open |= column->cave_top[i] >= column->top[i];
    if (!may_be_open) return true;

    TopCells tops;
    kind_find_tops(&terrain_kind, self, scratch, &terrain->settings.bounds, node, *highest, &tops);
    *lowest = tops.lowest;
    *highest = tops.highest;
    return tops.highest != NO_TOP;
}

static int terrain_strata(const GeneratorSpec *spec, Stratum *strata)
{
    enum { MARGIN = 8, GOLD_DEPTH = 32 }; /* the margin holds soil, beaches and rounding */
    const int64_t sea = (int64_t)spec->params[PARAM_SEA_LEVEL], range = (int64_t)spec->params[PARAM_HEIGHT_RANGE];
    const int64_t peak = sea + range + 1, bed = sea - range / 8 - MARGIN, shore = sea - MARGIN;
    const int64_t ore_top = spec->params[PARAM_ORES] > 0 ? peak : VOXEL_MIN,
                  tree_top = spec->params[PARAM_FORESTS] > 0 ? peak + TREE_HEIGHT_MAX : VOXEL_MIN,
                  water_top = spec->params[PARAM_OCEANS] > 0 ? sea : VOXEL_MIN;
    const Stratum all[] = {
        {BLOCK_STONE, VOXEL_MIN, peak},
        {BLOCK_DIRT, shore, peak},
        {BLOCK_GRASS, shore, peak},
        {BLOCK_DRY_GRASS, shore, peak},
        {BLOCK_SAND, bed, sea + MARGIN},
        {BLOCK_GRAVEL, bed, water_top},
        {BLOCK_SNOW, bed, peak},
        {BLOCK_WATER, bed, water_top},
        {BLOCK_COAL_ORE, VOXEL_MIN, ore_top},
        {BLOCK_IRON_ORE, VOXEL_MIN, ore_top},
        {BLOCK_GOLD_ORE, VOXEL_MIN, LESSER(ore_top, sea - GOLD_DEPTH)},
        {BLOCK_WOOD, shore, tree_top},
        {BLOCK_LEAVES, shore, tree_top},
        {BLOCK_BIRCH_WOOD, shore, tree_top},
        {BLOCK_BIRCH_LEAVES, shore, tree_top},
        {BLOCK_PINE_WOOD, shore, tree_top},
        {BLOCK_PINE_LEAVES, shore, tree_top},
        {BLOCK_AUTUMN_LEAVES, shore, tree_top},
    };
    memcpy(strata, all, sizeof all);
    return COUNT_OF(all);
}

const KindOfGenerator terrain_kind = {
    .params = params,
    .param_count = PARAM_COUNT,
    .create = terrain_create,
    .generate = terrain_generate,
    .may_have_surface = terrain_may_have_surface,
    .top_cells = terrain_top_cells,
    .spawn = terrain_spawn,
    .strata = terrain_strata,
};
