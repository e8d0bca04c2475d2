#include "service/voxel/terrain/frozen_v1/density.h"

#include "service/voxel/blocks/block_type.h"

enum { PARAM_THRESHOLD, PARAM_SCALE, PARAM_HEIGHT_RANGE, PARAM_COUNT };

static const GeneratorParam params[PARAM_COUNT] = {
    [PARAM_THRESHOLD] = {"threshold", -1, 1, 0, false},
    [PARAM_SCALE] = {"scale", 0.125, 8, 1, false},
    [PARAM_HEIGHT_RANGE] = {"height_range", 8, 2000, 256, true},
};

enum {
    SPREAD = 2000,      /* about the standard deviation of the octaves' sum */
    CAVERN_LOD_MAX = 1, /* coarser levels leave out the deep caverns, which nobody sees from afar */
};

static const struct {
    int32_t wavelength, y_wavelength, spread;
} waves[DENSITY_OCTAVES] = {{1100, 530, 550}, {290, 131, 950}, {113, 67, 1250},
                            {53, 31, 900},    {23, 17, 330},   {11, 11, 90}};

/* The threshold by height: in hundredths of the height range, and of SPREAD. It is level below the first point. */
static const struct {
    int32_t height, threshold;
} profile[] = {{-40, -105}, {-24, -135}, {0, 0}, {22, 150}, {36, 195}, {54, 125}, {66, 140}, {85, 280}, {100, 600}};

static void *density_create(const GeneratorSpec *spec)
{
    Density *density = memory_alloc(sizeof *density);
    density->bounds = spec->bounds;
    density->threshold = quantised(spec->params[PARAM_THRESHOLD]) * 2 * SPREAD / 256;
    density->height_range = (int32_t)spec->params[PARAM_HEIGHT_RANGE];
    const int32_t scale = quantised(spec->params[PARAM_SCALE]);
    uint64_t series = noise_mix((uint64_t)spec->seed ^ 0x64656e73697479);
    for (int i = 0; i < DENSITY_OCTAVES; i++)
        density->octaves[i] = noise3_octave(&series, waves[i].wavelength * scale >> (8 - POINT_SHIFT),
                                            waves[i].y_wavelength * scale >> (8 - POINT_SHIFT), waves[i].spread);
    return density;
}

static int64_t profile_y(const Density *density, size_t point)
{
    return profile[point].height * density->height_range;
}

/* Below this, the land is rock with caverns. */
static int64_t depths_from(const Density *density)
{
    return profile_y(density, 0) / 100;
}

static int16_t threshold_at(const Density *density, int64_t y, int lod)
{
    if (y >= density->height_range) return INT16_MAX;
    /* The depths feel the parameter less, so that there is always ground. */
    if (y < depths_from(density))
        return (int16_t)(lod > CAVERN_LOD_MAX ? INT16_MIN
                                              : profile[0].threshold * SPREAD / 100 + density->threshold / 2);

    size_t above = 1;
    while (profile_y(density, above) <= y * 100) above++;
    const int64_t along = y * 100 - profile_y(density, above - 1),
                  span = profile_y(density, above) - profile_y(density, above - 1);
    const int64_t from = profile[above - 1].threshold * SPREAD / 100 + density->threshold / (above == 1 ? 2 : 1);
    const int64_t to = profile[above].threshold * SPREAD / 100 + density->threshold;
    return (int16_t)(from + (to - from) * along / span);
}

static Chunk *density_generate(const void *self, GeneratorScratch *scratch, NodePos node)
{
    const Density *density = self;
    if (node_box(node).min.y >= density->height_range) return chunk_create_uniform(BLOCK_AIR);

    DensityPlan plan = {.soil_rows = GREATER((DENSITY_SOIL + 1) >> node.lod, 1)};
    plan.soil_rows = LESSER(plan.soil_rows, DENSITY_SOIL);
    kind_sample_grid(&density->bounds, node, CHUNK_SIDE + plan.soil_rows, &plan.grid);
    /* Octaves too fine for the level would only be speckle. */
    while (plan.octave_count < DENSITY_OCTAVES &&
           noise3_spans(&density->octaves[plan.octave_count], node.lod, node.lod ? 2 : 1))
        plan.octave_count++;

    for (int row = 0; row < plan.grid.rows; row++) {
        const int64_t y = plan.grid.origin.y + plan.grid.offset[1][row];
        plan.thresholds[row] = threshold_at(density, y, node.lod);
        if (row >= CHUNK_SIDE) continue;
        const bool sunlit = y + (1 << node.lod) > depths_from(density);
        plan.cover[row] = sunlit ? BLOCK_GRASS : BLOCK_STONE;
        plan.soil[row] = sunlit ? BLOCK_DIRT : BLOCK_STONE;
    }
    Chunk *chunk = chunk_create(CHUNK_NARROW);
    KERNEL_PICK(density_fill)(density, &plan, scratch, chunk->cells);
    return chunk;
}

static bool density_may_have_surface(const void *self, GeneratorScratch *scratch, NodePos node)
{
    (void)scratch;
    return node_box(node).min.y < ((const Density *)self)->height_range;
}

static bool density_top_cells(const void *self, GeneratorScratch *scratch, NodePos column, int64_t *lowest,
                              int64_t *highest)
{
    const Density *density = self;
    TopCells tops;
    kind_find_tops(&density_kind, self, scratch, &density->bounds, column, density->height_range >> column.lod, &tops);
    *lowest = tops.lowest;
    *highest = tops.highest;
    return tops.highest != NO_TOP;
}

/* Whether the four columns around this one end within a step of it, so that it is no spike or ledge. */
static bool is_level(const TopCells *tops, int i)
{
    const int x = i / CHUNK_SIDE, z = i % CHUNK_SIDE, steps[4] = {-CHUNK_SIDE, CHUNK_SIDE, -1, 1};
    if (x == 0 || z == 0 || x == CHUNK_SIDE - 1 || z == CHUNK_SIDE - 1) return false;
    for (int side = 0; side < 4; side++)
        if (tops->cell[i + steps[side]] < tops->cell[i] - 1 || tops->cell[i + steps[side]] > tops->cell[i] + 1)
            return false;
    return true;
}

/* The highest level ground under the open sky near the start, which has the best view. */
static VoxelPos density_spawn(const void *self, GeneratorScratch *scratch)
{
    const Density *density = self;
    VoxelPos best = spawn_search_start(&density->bounds);
    int64_t best_score = INT64_MIN;
    const ChunkBox near =
        box_nodes(box_intersection(box_grown((VoxelBox){best, best}, CHUNK_SIDE / 2), density->bounds), 0);
    for (int64_t x = near.min.x; x <= near.max.x; x++)
        for (int64_t z = near.min.z; z <= near.max.z; z++) {
            TopCells tops;
            kind_find_tops(&density_kind, self, scratch, &density->bounds, (NodePos){0, {{(int32_t)x, 0, (int32_t)z}}},
                           density->height_range, &tops);
            for (int i = 0; i < CHUNK_AREA; i++) {
                if (tops.cell[i] == NO_TOP) continue;
                const bool fine = tops.block[i] == BLOCK_GRASS && is_level(&tops, i);
                const int64_t score = tops.cell[i] + (fine ? INT64_C(1) << 40 : 0);
                if (score <= best_score) continue;
                best_score = score;
                best = (VoxelPos){{x * CHUNK_SIDE + i / CHUNK_SIDE, tops.cell[i] + 1, z * CHUNK_SIDE + i % CHUNK_SIDE}};
            }
        }
    return best;
}

const KindOfGenerator density_kind = {
    .params = params,
    .param_count = PARAM_COUNT,
    .create = density_create,
    .generate = density_generate,
    .may_have_surface = density_may_have_surface,
    .top_cells = density_top_cells,
    .spawn = density_spawn,
};
