/* Ground whose height comes from a picture: soil where it is gentle, bare rock where it is steep, and a sea.
 *
 * Pixel (column, row) lies at x = column · scale, z = row · scale. Between pixels the height is bilinear, and past
 * the last one it stays level up to the edge. Heights are in 256ths of a voxel. */
#include "service/voxel/terrain/frozen_v1/heightmap.h"

static const GeneratorParam params[HEIGHTMAP_PARAM_COUNT] = {
    [HEIGHTMAP_LOW] = {"low", -1e6, 1e6, 0, false},
    [HEIGHTMAP_HIGH] = {"high", -1e6, 1e6, 255, false},
    [HEIGHTMAP_SCALE] = {"scale", 0.0625, 1024, 1, false},
    [HEIGHTMAP_SEA_LEVEL] = {"sea_level", -1e6, 1e6, 0, true},
};

enum {
    PIXEL_SHIFT = 16, /* fraction bits of a place in the picture, and of the scale */
    PIXEL = 1 << PIXEL_SHIFT,
    SOIL_DEPTH = 4,
    SOIL_SLOPE_MAX = 288, /* the rise over one voxel */
    SCANNED_PIXELS_MAX = 1 << 16,
    SEARCH_REACH = 16,
};

typedef struct {
    const Elevation *picture;
    VoxelBox bounds;
    int64_t low, span, scale, sea_level;
    bool rock_has_faces;
} Relief;

/* A place on one axis of the picture: the pixels on either side, and how much the second counts. */
typedef struct {
    uint32_t near, far, weight;
} Between;

static Relief relief_of(const GeneratorSpec *spec)
{
    const int64_t low = quantised(spec->params[HEIGHTMAP_LOW]);
    Relief relief = {
        .picture = spec->elevation,
        .low = low,
        .span = quantised(spec->params[HEIGHTMAP_HIGH]) - low,
        .scale = quantised(spec->params[HEIGHTMAP_SCALE] * (PIXEL >> 8)),
        .sea_level = (int64_t)spec->params[HEIGHTMAP_SEA_LEVEL],
        .rock_has_faces = spec_has_own_blocks(spec),
    };
    const VoxelPos last = {{(relief.picture->width * relief.scale - 1) >> PIXEL_SHIFT, VOXEL_MAX,
                            (relief.picture->height * relief.scale - 1) >> PIXEL_SHIFT}};
    relief.bounds = box_intersection(spec->bounds, (VoxelBox){{{0, VOXEL_MIN, 0}}, last});
    return relief;
}

static void *heightmap_create(const GeneratorSpec *spec)
{
    const Relief relief = relief_of(spec);
    return memory_copy(&relief, sizeof relief);
}

VoxelBox heightmap_extent(const GeneratorSpec *spec)
{
    return relief_of(spec).bounds;
}

static Between place_of(const Relief *relief, int axis, int64_t voxel)
{
    const uint32_t last = (axis == 0 ? relief->picture->width : relief->picture->height) - 1;
    const int64_t place = LESSER((GREATER(voxel, 0) << 2 * PIXEL_SHIFT) / relief->scale, (int64_t)last << PIXEL_SHIFT);
    const uint32_t near = (uint32_t)(place >> PIXEL_SHIFT);
    return (Between){near, LESSER(near + 1, last), (uint32_t)place % PIXEL};
}

/* `grey` has PIXEL_SHIFT fraction bits. */
static int64_t height_of(const Relief *relief, uint64_t grey)
{
    return relief->low + (int64_t)((uint64_t)relief->span * grey / ((uint64_t)ELEVATION_WHITE << PIXEL_SHIFT));
}

static uint64_t blend(uint64_t near, uint64_t far, Between place)
{
    return near * (PIXEL - place.weight) + far * place.weight;
}

static int64_t height_at(const Relief *relief, Between x, Between z)
{
    const uint16_t *near = relief->picture->values + (size_t)z.near * relief->picture->width,
                   *far = relief->picture->values + (size_t)z.far * relief->picture->width;
    return height_of(relief,
                     blend(blend(near[x.near], near[x.far], x), blend(far[x.near], far[x.far], x), z) >> PIXEL_SHIFT);
}

/* The first voxel above the ground. */
static int64_t surface_of(int64_t height)
{
    return ((height + 128) >> 8) + 1;
}

static int64_t surface_of_grey(const Relief *relief, uint16_t grey)
{
    return surface_of(height_of(relief, (uint64_t)grey << PIXEL_SHIFT));
}

/* A voxel's place on one axis, and those of its neighbours. */
typedef struct {
    Between before, at, after;
} Span;

static Span span_of(const Relief *relief, int axis, int64_t voxel)
{
    return (Span){place_of(relief, axis, voxel - 1), place_of(relief, axis, voxel), place_of(relief, axis, voxel + 1)};
}

static bool is_steep(const Relief *relief, const Span *x, const Span *z)
{
    const int64_t x_slope = llabs(height_at(relief, x->after, z->at) - height_at(relief, x->before, z->at)) / 2,
                  z_slope = llabs(height_at(relief, x->at, z->after) - height_at(relief, x->at, z->before)) / 2;
    return x_slope * x_slope + z_slope * z_slope > (int64_t)SOIL_SLOPE_MAX * SOIL_SLOPE_MAX;
}

/* The first cell above something that fills the voxels under `top`: the nearest, except that what lies inside the
 * bounds keeps a cell there, what lies under them gets none, and what reaches their top fills them. */
static int64_t top_cell(const VoxelBox *bounds, int64_t top, int lod)
{
    const int64_t first = bounds->min.y >> lod, end = (bounds->max.y >> lod) + 1,
                  nearest = nearest_cell_border(top, lod);
    if (top <= bounds->min.y) return LESSER(nearest, first);
    if (top > bounds->max.y + 1) return GREATER(nearest, end + 1); /* it is cut, and must show its inside */
    return top > bounds->max.y ? end : clamped(nearest, first + 1, end);
}

/* The columns of a node, by x and then z. Heights are in cells, and name the first that is no longer ground or water.
 */
typedef struct {
    int64_t water_top;
    int64_t top[CHUNK_AREA];
    uint8_t cover[CHUNK_AREA];
} Survey;

static void survey_node(const Relief *relief, NodePos node, Survey *survey)
{
    const VoxelBox *bounds = &relief->bounds;
    const int lod = node.lod;
    Span spans[2][CHUNK_SIDE];
    for (int axis = 0; axis < 3; axis += 2)
        for (int i = 0; i < CHUNK_SIDE; i++) {
            const int64_t cell = (int64_t)node.pos.axis[axis] * CHUNK_SIDE + i;
            spans[axis / 2][i] = span_of(relief, axis, cell_sample(bounds, axis, cell, lod));
        }

    const int64_t sea = LESSER(relief->sea_level, bounds->max.y + 1);
    survey->water_top = top_cell(bounds, sea, lod);
    for (int z = 0; z < CHUNK_SIDE; z++)
        for (int x = 0, i = z; x < CHUNK_SIDE; x++, i += CHUNK_SIDE) {
            const int64_t surface = surface_of(height_at(relief, spans[0][x].at, spans[1][z].at));
            /* Rounding must neither drown a coast nor drain a shallow. */
            const int64_t rounded = top_cell(bounds, surface, lod);
            survey->top[i] = surface < sea         ? LESSER(rounded, survey->water_top - 1)
                             : sea > bounds->min.y ? GREATER(rounded, survey->water_top)
                                                   : rounded;
            survey->cover[i] = is_steep(relief, &spans[0][x], &spans[1][z]) ? BLOCK_STONE
                               : surface <= relief->sea_level               ? BLOCK_SAND
                                                                            : BLOCK_GRASS;
        }
}

/* Heights in voxels between which lies all of a column of nodes that is neither rock nor air, at any level up to its
 * own and with the cells beside it. */
static void find_crust(const Relief *relief, NodePos node, int64_t *lowest, int64_t *highest)
{
    const Elevation *picture = relief->picture;
    const int64_t cell = INT64_C(1) << node.lod;
    const VoxelBox box = node_box(node);
    const uint32_t left = place_of(relief, 0, box.min.x - cell).near, right = place_of(relief, 0, box.max.x + cell).far,
                   first = place_of(relief, 2, box.min.z - cell).near, last = place_of(relief, 2, box.max.z + cell).far;
    uint16_t darkest = picture->darkest, lightest = picture->lightest;
    if ((uint64_t)(right - left) * (last - first) <= SCANNED_PIXELS_MAX) {
        darkest = ELEVATION_WHITE;
        lightest = 0;
        for (size_t row = first; row <= last; row++)
            for (size_t i = row * picture->width + left; i <= row * picture->width + right; i++) {
                darkest = LESSER(darkest, picture->values[i]);
                lightest = GREATER(lightest, picture->values[i]);
            }
    }
    *lowest = LESSER(surface_of_grey(relief, darkest), relief->bounds.max.y + 1) - SOIL_DEPTH - 4 * cell;
    *highest = GREATER(surface_of_grey(relief, lightest), relief->sea_level) + 2 * cell;
}

static uint8_t rows_under(int64_t cell, int64_t bottom)
{
    return (uint8_t)clamped(cell - bottom, 0, CHUNK_SIDE);
}

static void fill_slice(const Survey *survey, int x, int64_t bottom, int lod, uint8_t *restrict cells)
{
    uint8_t rock_rows[CHUNK_SIDE], soil_rows[CHUNK_SIDE], ground_rows[CHUNK_SIDE], soil[CHUNK_SIDE], cover[CHUNK_SIDE];
    for (int z = 0, i = x * CHUNK_SIDE; z < CHUNK_SIDE; z++, i++) {
        rock_rows[z] = rows_under(survey->top[i] - (lod == 0 ? SOIL_DEPTH : 1), bottom);
        soil_rows[z] = rows_under(survey->top[i] - 1, bottom);
        ground_rows[z] = rows_under(survey->top[i], bottom);
        cover[z] = survey->cover[i];
        soil[z] = cover[z] == BLOCK_GRASS && lod == 0 ? BLOCK_DIRT : cover[z];
    }
    for (int y = 0; y < CHUNK_SIDE; y++) {
        const uint8_t row = (uint8_t)y, open = bottom + y < survey->water_top ? BLOCK_WATER : BLOCK_AIR;
        for (int z = 0; z < CHUNK_SIDE; z++) {
            const uint8_t top_block = cover[z], soil_block = soil[z];
            uint8_t block = row < ground_rows[z] ? top_block : open;
            block = row < soil_rows[z] ? soil_block : block;
            cells[y * CHUNK_SIDE + z] = row < rock_rows[z] ? BLOCK_STONE : block;
        }
    }
}

static Chunk *heightmap_generate(const void *self, GeneratorScratch *scratch, NodePos node)
{
    (void)scratch;
    int64_t lowest, highest;
    find_crust(self, node, &lowest, &highest);
    if (node_box(node).min.y > highest) return chunk_create_uniform(BLOCK_AIR);
    if (node_box(node).max.y < lowest) return chunk_create_uniform(BLOCK_STONE);

    Survey survey;
    survey_node(self, node, &survey);
    Chunk *chunk = chunk_create(CHUNK_NARROW);
    for (int x = 0; x < CHUNK_SIDE; x++)
        fill_slice(&survey, x, (int64_t)node.pos.y * CHUNK_SIDE, node.lod, chunk->cells + x * CHUNK_AREA);
    return chunk;
}

static bool heightmap_may_have_surface(const void *self, GeneratorScratch *scratch, NodePos node)
{
    (void)scratch;
    const Relief *relief = self;
    const VoxelBox box = node_box(node);
    int64_t lowest, highest;
    find_crust(relief, node, &lowest, &highest);
    return box.min.y <= highest &&
           (box.max.y >= lowest || relief->rock_has_faces || reaches_bounds(&relief->bounds, box));
}

static bool heightmap_top_cells(const void *self, GeneratorScratch *scratch, NodePos column, int64_t *lowest,
                                int64_t *highest)
{
    (void)scratch;
    const Relief *relief = self;
    Survey survey;
    survey_node(relief, column, &survey);
    const ChunkBox cells = kind_cells_inside(&relief->bounds, column);
    *lowest = INT64_MAX;
    *highest = INT64_MIN;
    for (int x = cells.min.x; x <= cells.max.x; x++)
        for (int z = cells.min.z; z <= cells.max.z; z++) {
            const int64_t top = GREATER(survey.top[x * CHUNK_SIDE + z], survey.water_top) - 1;
            *lowest = LESSER(*lowest, top);
            *highest = GREATER(*highest, top);
        }
    return true;
}

/* From the best place to stand to the worst. */
typedef enum { FOOTING_SOIL, FOOTING_CLIFF, FOOTING_BOUNDS, FOOTING_WATER, FOOTING_NONE } Footing;

/* Sets the y of the feet. */
static Footing stand_at(const Relief *relief, VoxelPos *feet)
{
    const Span x = span_of(relief, 0, feet->x), z = span_of(relief, 2, feet->z);
    const int64_t surface = surface_of(height_at(relief, x.at, z.at));
    feet->y = GREATER(surface, relief->sea_level);
    if (feet->y <= relief->bounds.min.y) return FOOTING_NONE;
    if (surface > relief->bounds.max.y) return FOOTING_BOUNDS;
    if (surface < relief->sea_level) return FOOTING_WATER;
    return is_steep(relief, &x, &z) ? FOOTING_CLIFF : FOOTING_SOIL;
}

/* Tries ever wider grids around the middle. */
static VoxelPos heightmap_spawn(const void *self, GeneratorScratch *scratch)
{
    (void)scratch;
    const Relief *relief = self;
    const VoxelBox *bounds = &relief->bounds;
    const VoxelPos start = spawn_search_start(bounds);
    VoxelPos best = start;
    Footing best_footing = stand_at(relief, &best);
    const int64_t side = GREATER(box_side(*bounds, 0), box_side(*bounds, 2));
    for (int64_t spacing = 1; best_footing != FOOTING_SOIL && (spacing - 1) * SEARCH_REACH < 2 * side; spacing *= 2)
        for (int x = -SEARCH_REACH; x <= SEARCH_REACH; x++)
            for (int z = -SEARCH_REACH; z <= SEARCH_REACH; z++) {
                VoxelPos feet = {{clamped(start.x + x * spacing, bounds->min.x, bounds->max.x), 0,
                                  clamped(start.z + z * spacing, bounds->min.z, bounds->max.z)}};
                const Footing footing = stand_at(relief, &feet);
                const bool is_nearer = llabs(feet.x - start.x) + llabs(feet.z - start.z) <
                                       llabs(best.x - start.x) + llabs(best.z - start.z);
                if (footing > best_footing || (footing == best_footing && !is_nearer)) continue;
                best = feet;
                best_footing = footing;
            }
    return best;
}

static int heightmap_strata(const GeneratorSpec *spec, Stratum *strata)
{
    const Relief relief = relief_of(spec);
    const int64_t least = surface_of_grey(&relief, relief.picture->darkest),
                  most = surface_of_grey(&relief, relief.picture->lightest), sea = relief.sea_level,
                  dry = GREATER(least, sea + 1);
    const Stratum all[] = {
        {BLOCK_STONE, VOXEL_MIN, most}, {BLOCK_DIRT, dry - SOIL_DEPTH, dry <= most ? most - 1 : VOXEL_MIN},
        {BLOCK_GRASS, dry - 1, most},   {BLOCK_SAND, least - SOIL_DEPTH, least <= sea ? LESSER(most, sea) : VOXEL_MIN},
        {BLOCK_WATER, least, sea},
    };
    memcpy(strata, all, sizeof all);
    return COUNT_OF(all);
}

const KindOfGenerator heightmap_kind = {
    .params = params,
    .param_count = HEIGHTMAP_PARAM_COUNT,
    .create = heightmap_create,
    .generate = heightmap_generate,
    .may_have_surface = heightmap_may_have_surface,
    .top_cells = heightmap_top_cells,
    .spawn = heightmap_spawn,
    .strata = heightmap_strata,
};
