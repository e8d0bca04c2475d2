/* Turns the landscape into cells, for the 32 × 32 columns of a node. */
#include "service/voxel/terrain/frozen_v1/terrain_parts.h"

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
        for (int cell = 0; cell < RIM_SIDE; cell++) {
            const int64_t voxel = cell_sample(&terrain->settings.bounds, axis, first + cell - 1, node.lod);
            survey->offsets[i][cell] = (int32_t)(voxel - survey->middle[i]) * (1 << POINT_SHIFT);
        }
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

INLINED int32_t cell_of(Frame frame, int32_t voxel)
{
    return (voxel + frame.phase) >> frame.lod;
}

/* The first cell above something that fills the voxels under `top`: the nearest, except that what lies inside the
 * bounds keeps a cell there, what lies under them gets none, and what reaches their top fills them. */
INLINED int32_t top_cell(Frame frame, int32_t top)
{
    const int32_t first = cell_of(frame, frame.floor), end = cell_of(frame, frame.ceiling - 1) + 1;
    const int32_t nearest = cell_of(frame, top + (1 << frame.lod >> 1));
    const int32_t cell = either(top > frame.floor, most_of(nearest, first + 1), least_of(nearest, first));
    /* What goes on above the bounds is cut, and must show its inside. */
    return either(top > frame.ceiling, most_of(cell, end + 1), either(top == frame.ceiling, end, least_of(cell, end)));
}

/* The columns of one x. `heights` lies inside the survey, and `climate` holds their strip. */
INLINED void lay_row(const Landscape *restrict landscape, Frame frame, bool has_canopy, const int32_t *restrict heights,
                     const Climate *restrict climate, int x, Column *restrict column)
{
    const int lod = frame.lod, water_top = column->water_top;
    const int32_t least_dry_top = frame.floor < 0 && frame.ceiling >= 0 ? water_top : -FAR;
    const int first = x * CHUNK_SIDE, first_in_strip = x % STRIP_ROWS * CHUNK_SIDE;

    for (int z = 0; z < CHUNK_SIDE; z++) {
        const int32_t height = heights[z], next_x = heights[z + RIM_SIDE], next_z = heights[z + 1];
        const int32_t lowest =
            least_of(least_of(least_of(next_x, next_z), least_of(heights[z - RIM_SIDE], heights[z - 1])), height);
        const Ground ground =
            ground_at(landscape, climate, first_in_strip + z, height, next_x - height, next_z - height, lod);
        const int32_t voxels = height_voxels(height);

        /* A far forest is a layer of leaves on the ground. Where a cell is as large as a tree, it is as uneven as
         * trees are, by a whim made of the ragged map's low bits. */
        int32_t cover = ground_cover(&ground), canopy = 0;
        if (has_canopy) {
            const int32_t whim = either(lod == TREE_LOD_MAX + 1, (ground.ragged * 1237 & (2 * UNIT - 1)) - UNIT, 0);
            const int32_t thickness = CANOPY_HEIGHT + (whim >> 12);
            const int32_t wooded = (ground_tree_share(landscape, &ground, cover) > UNITS(0.5) + (whim >> 2)) &
                                   (voxels > frame.floor) & (voxels + thickness <= frame.ceiling);
            cover = either(wooded, tree_leaves(ground_tree_kind(&ground, whim)), cover);
            canopy = either(wooded, thickness, 0);
        }

        /* Rounding must neither drown a coast nor drain a shallow. */
        int32_t top = top_cell(frame, voxels + canopy);
        top = either(voxels < least_of(frame.ceiling, 0), least_of(top, water_top - 1), top);
        top = either(voxels >= 0, most_of(top, least_dry_top), top);

        /* Snow, and any coarse cover, reaches down the open sides, which are most of what shows of a slope. */
        const int32_t open_side = (height - lowest + (HEIGHT(1) << lod) - 1) >> (HEIGHT_SHIFT + lod);
        const int32_t soil_cells = either(lod > 0, 1, either(ground.steepness > STEEPNESS(0.8), 2, 4));
        const int32_t rock_top = top - most_of(soil_cells, either((lod > 0) | (cover == BLOCK_SNOW), open_side, 0));

        /* A cave stays under all four neighbours, one of which may hold the sea, and opens only well above that. */
        const int32_t roof = least_of(cell_of(frame, height_voxels(lowest) - CAVE_ROOF), top - 1);
        const int32_t opening =
            within(least_of(ground_openness(&ground) >> 8, height_voxels(lowest) * 2 - 4), 0, 2 * CAVE_TAPER);

        column->top[first + z] = (int16_t)top;
        column->rock_top[first + z] = (int16_t)rock_top;
        column->cave_top[first + z] = (int16_t)(roof + (opening >> lod));
        column->cover[first + z] = (int16_t)cover;
        column->soil[first + z] = (int16_t)either(is_grassy(cover) & (lod == 0), BLOCK_DIRT, cover);
    }
}

static void find_extremes(Column *column)
{
    int16_t least_top = INT16_MAX, least_rock_top = INT16_MAX, least_cave_top = INT16_MAX;
    int16_t summit = (int16_t)column->water_top, greatest_cave_top = INT16_MIN;
    for (int i = 0; i < CHUNK_AREA; i++) {
        least_top = LESSER(least_top, column->top[i]);
        least_rock_top = LESSER(least_rock_top, column->rock_top[i]);
        least_cave_top = LESSER(least_cave_top, column->cave_top[i]);
        greatest_cave_top = GREATER(greatest_cave_top, column->cave_top[i]);
        summit = GREATER(summit, column->top[i]);
    }
    column->least_top = least_top;
    column->least_rock_top = least_rock_top;
    column->least_cave_top = least_cave_top;
    column->greatest_cave_top = greatest_cave_top;
    column->summit = summit;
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

    const Landscape *landscape = &terrain->landscape;
    const bool has_canopy = lod > TREE_LOD_MAX;
    const unsigned parts =
        CLIMATE_COVER | (has_canopy ? CLIMATE_FOREST : 0) | (lod <= CAVE_LOD_MAX ? CLIMATE_CAVES : 0);
    Points points;
    landscape_points(landscape, survey.middle[0], survey.middle[1], &points);
    points.count = POINTS_MAX;
    for (int strip = 0; strip < CHUNK_SIDE; strip += STRIP_ROWS) {
        for (int x = 0; x < STRIP_ROWS; x++)
            for (int z = 0; z < CHUNK_SIDE; z++) {
                points.x[x * CHUNK_SIDE + z] = survey.offsets[0][strip + x + 1];
                points.z[x * CHUNK_SIDE + z] = survey.offsets[1][z + 1];
            }
        Climate climate;
        KERNEL(landscape_climate)(landscape, &points, parts, has_canopy ? 3 << lod : 0, &climate);
        for (int x = strip; x < strip + STRIP_ROWS; x++) {
            const int32_t *heights = survey.heights + (x + 1) * RIM_SIDE + 1;
            if (has_canopy)
                lay_row(landscape, frame, true, heights, &climate, x, column);
            else
                lay_row(landscape, frame, false, heights, &climate, x, column);
        }
    }

    find_extremes(column);
    column->tree_count = 0;
}
