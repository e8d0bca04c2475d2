/* Turns the landscape into cells, for the 32 × 32 columns of a node. */
#include "service/voxel/terrain/terrain.h"

#include <string.h>

enum {
    RIM_SIDE = CHUNK_SIDE + 2, /* with one more column on every side */
    RIM_AREA = RIM_SIDE * RIM_SIDE,
    HEIGHT_BATCH = 240, /* five batches cover the rim evenly */
    STRIP_ROWS = POINTS_MAX / CHUNK_SIDE,
    CAVE_ROOF = 4,
    FAR = 1 << 14, /* voxels from the sea: past all land, and within 16 bits */
};

/* The voxels that stand for the columns, from the middle of the node, and the ground's height there. */
typedef struct {
    int64_t middle[2];
    int32_t offsets[2][RIM_SIDE];
    int32_t heights[RIM_AREA + POINTS_STEP];
} Survey;

/* The level's view of the sea and of the bounds. Voxels count from the sea, and cells from the column's base. */
typedef struct {
    int lod;
    int32_t phase;          /* how far above the base's first voxel the sea lies */
    int32_t floor, ceiling; /* the least voxel inside the bounds, and the least above them */
} Frame;

static void survey_heights(const Terrain *terrain, NodePos node, Survey *survey)
{
    for (int i = 0, axis = 0; i < 2; i++, axis += 2) {
        const int64_t first = (int64_t)node.pos.axis[axis] * CHUNK_SIDE;
        survey->middle[i] = cell_start(first + CHUNK_SIDE / 2, node.lod);
        for (int cell = 0; cell < RIM_SIDE; cell++)
            survey->offsets[i][cell] =
                (int32_t)(cell_sample(&terrain->settings.bounds, axis, first + cell - 1, node.lod) -
                          survey->middle[i]) *
                (1 << POINT_SHIFT);
    }
    int32_t all_x[RIM_AREA], all_z[RIM_AREA];
    for (int x = 0; x < RIM_SIDE; x++)
        for (int z = 0; z < RIM_SIDE; z++) {
            all_x[x * RIM_SIDE + z] = survey->offsets[0][x];
            all_z[x * RIM_SIDE + z] = survey->offsets[1][z];
        }

    Points points;
    landscape_points(&terrain->landscape, survey->middle[0], survey->middle[1], &points);
    for (int done = 0; done < RIM_AREA; done += HEIGHT_BATCH) {
        points.count = LESSER(HEIGHT_BATCH, RIM_AREA - done);
        memcpy(points.x, all_x + done, (size_t)points.count * sizeof *all_x);
        memcpy(points.z, all_z + done, (size_t)points.count * sizeof *all_z);
        KERNEL(landscape_heights)(&terrain->landscape, &points, survey->heights + done);
    }
}

static inline int32_t cell_of(Frame frame, int32_t voxel)
{
    return (voxel + frame.phase) >> frame.lod;
}

static inline int32_t border_near(Frame frame, int32_t voxel)
{
    return cell_of(frame, voxel + (1 << frame.lod >> 1));
}

/* The first cell above something that fills the voxels under `top`. What lies inside the bounds keeps a cell there,
 * and what lies outside gets none. */
static inline int32_t top_cell(Frame frame, int32_t top)
{
    const int32_t first = cell_of(frame, frame.floor), last = cell_of(frame, frame.ceiling - 1);
    int32_t cell = border_near(frame, top);
    cell = top > frame.floor ? GREATER(cell, first + 1) : LESSER(cell, first);
    return top > frame.ceiling ? GREATER(cell, last + 1) : top == frame.ceiling ? last + 1 : LESSER(cell, last + 1);
}

static void lay_row(const Terrain *terrain, Frame frame, const int32_t *restrict heights,
                    const Climate *restrict climate, int x, Column *restrict column)
{
    const int lod = frame.lod, water_top = column->water_top;
    const int32_t least_dry_top = frame.floor < 0 && frame.ceiling >= 0 ? water_top : -FAR;
    const int32_t has_canopy = lod > TREE_LOD_MAX, has_caves = lod <= CAVE_LOD_MAX;
    const int first = x * CHUNK_SIDE, first_in_strip = x % STRIP_ROWS * CHUNK_SIDE;

    for (int z = 0; z < CHUNK_SIDE; z++) {
        const int32_t height = heights[z], next_x = heights[z + RIM_SIDE], next_z = heights[z + 1];
        const Ground ground =
            ground_at(&terrain->landscape, climate, first_in_strip + z, height, next_x - height, next_z - height, lod);
        const int32_t voxels = height_voxels(height);

        int32_t cover = ground_cover(ground);
        const int32_t grassy = (cover == BLOCK_GRASS) | (cover == BLOCK_DRY_GRASS);
        int32_t soil = grassy ? BLOCK_DIRT : cover;
        const int32_t soil_depth = ground.steepness > STEEPNESS(0.8) ? 2 : 4;

        /* Far forests are a layer of leaves on the ground. */
        const int32_t wooded = has_canopy & (ground_tree_share(&terrain->landscape, ground, cover) > UNITS(0.4)) &
                               (voxels + CANOPY_HEIGHT <= frame.ceiling) & (voxels > frame.floor);
        cover = wooded ? tree_leaves(ground_tree_kind(ground, 0)) : cover;
        soil = wooded ? cover : soil;

        /* Rounding must neither drown a coast nor drain a shallow. */
        int32_t top = top_cell(frame, voxels + (wooded ? CANOPY_HEIGHT : 0));
        const int32_t wet = (voxels < 0) & (voxels < frame.ceiling);
        top = wet ? LESSER(top, water_top - 1) : voxels >= 0 ? GREATER(top, least_dry_top) : top;

        /* A cave stays under all four neighbours, one of which may hold the sea. */
        const int32_t lowest =
            LESSER(LESSER(LESSER(next_x, next_z), LESSER(heights[z - RIM_SIDE], heights[z - 1])), height);
        const int32_t roof_under = LESSER(cell_of(frame, height_voxels(lowest) - CAVE_ROOF), top - 1);
        const int32_t opens = has_caves & ground_may_open(ground) & (lowest > HEIGHT(1));
        const int32_t opening = LESSER((ground.cave_mouths - UNITS(0.9)) >> 8, 2 * CAVE_TAPER) >> lod;

        column->top[first + z] = (int16_t)top;
        column->rock_top[first + z] = (int16_t)(top - GREATER(soil_depth >> lod, 1));
        column->cave_top[first + z] = (int16_t)(roof_under + (opens ? opening : 0));
        column->cover[first + z] = (int16_t)cover;
        column->soil[first + z] = (int16_t)soil;
    }
}

static void find_extremes(const int16_t *values, int *least, int *greatest)
{
    int16_t low = INT16_MAX, high = INT16_MIN;
    for (int i = 0; i < CHUNK_AREA; i++) {
        low = LESSER(low, values[i]);
        high = GREATER(high, values[i]);
    }
    *least = low;
    *greatest = high;
}

void KERNEL(column_lay_ground)(const Terrain *terrain, Column *column)
{
    const TerrainSettings *settings = &terrain->settings;
    const int lod = column->node.lod;
    column->base = settings->sea_level >> lod;
    const Frame frame = {
        .lod = lod,
        .phase = (int32_t)(settings->sea_level - cell_start(column->base, lod)),
        .floor = (int32_t)clamped(settings->bounds.min.y - settings->sea_level, -FAR - 1, FAR),
        .ceiling = (int32_t)clamped(settings->bounds.max.y + 1 - settings->sea_level, -FAR, FAR + 1),
    };
    column->water_top = top_cell(frame, LESSER(frame.ceiling, 0));

    Survey survey;
    survey_heights(terrain, column->node, &survey);

    Points points;
    landscape_points(&terrain->landscape, survey.middle[0], survey.middle[1], &points);
    points.count = POINTS_MAX;
    for (int strip = 0; strip < CHUNK_SIDE; strip += STRIP_ROWS) {
        for (int x = 0; x < STRIP_ROWS; x++)
            for (int z = 0; z < CHUNK_SIDE; z++) {
                points.x[x * CHUNK_SIDE + z] = survey.offsets[0][strip + x + 1];
                points.z[x * CHUNK_SIDE + z] = survey.offsets[1][z + 1];
            }
        Climate climate;
        KERNEL(landscape_climate)(&terrain->landscape, &points, lod, &climate);
        for (int x = strip; x < strip + STRIP_ROWS; x++)
            lay_row(terrain, frame, survey.heights + (x + 1) * RIM_SIDE + 1, &climate, x, column);
    }

    find_extremes(column->top, &column->least_top, &column->greatest_top);
    find_extremes(column->rock_top, &column->least_rock_top, &column->greatest_rock_top);
    find_extremes(column->cave_top, &column->least_cave_top, &column->greatest_cave_top);
    column->summit = GREATER(column->greatest_top, column->water_top);
    column->tree_count = 0;
}
