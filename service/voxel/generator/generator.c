/* What all kinds of generator share: checking a spec, applying its palette and veins, and keeping to the bounds. */
#include "service/voxel/generator/generator.h"

#include "service/voxel/terrain/frozen_v1/heightmap.h"
#include "service/voxel/terrain/frozen_v1/palette.h"
#include "service/voxel/terrain/frozen_v1/scratch.h"
#include "service/voxel/terrain/frozen_v1/veins.h"

#include <inttypes.h>
#include <string.h>

struct Generator {
    const KindOfGenerator *kind;
    void *self;
    VoxelBox bounds; /* for a heightmap, only as far as its picture reaches */
    uint32_t layer_count;
    GeneratorLayer layers[GENERATOR_LAYERS_MAX];
    BlockId palette[BLOCK_BUILTIN_COUNT];
    Veins veins;
    bool has_own_blocks;
    bool makes_holes; /* the palette or a vein puts air in a block's place */
    int stratum_count;
    Stratum strata[BLOCK_BUILTIN_COUNT];
};

const char *const generator_names[GENERATOR_COUNT] = {"terrain", "density", "layers", "empty", "heightmap"};

static const KindOfGenerator *const kinds[GENERATOR_COUNT] = {&terrain_kind, &density_kind, &layers_kind, &layers_kind,
                                                              &heightmap_kind};

const GeneratorParam *generator_params(GeneratorKind kind, int *count)
{
    *count = kinds[kind]->param_count;
    return kinds[kind]->params;
}

bool generator_takes_own_blocks(GeneratorKind kind)
{
    return kinds[kind]->strata != NULL;
}

void generator_spec_init(GeneratorSpec *spec, GeneratorKind kind, int64_t seed)
{
    memset(spec, 0, sizeof *spec);
    spec->kind = kind;
    spec->version = GENERATOR_VERSION;
    spec->seed = seed;
    spec->bounds = box_everywhere;
    for (int block = 0; block < BLOCK_BUILTIN_COUNT; block++) spec->palette[block] = (BlockId)block;

    int count;
    const GeneratorParam *params = generator_params(kind, &count);
    for (int i = 0; i < count; i++) spec->params[i] = params[i].standard;
    if (kind != GENERATOR_LAYERS) return;

    static const GeneratorLayer meadow[] = {{BLOCK_STONE, -4}, {BLOCK_DIRT, -1}, {BLOCK_GRASS, 0}};
    spec->layer_count = COUNT_OF(meadow);
    memcpy(spec->layers, meadow, sizeof meadow);
}

static Status check_params(const GeneratorSpec *spec)
{
    int count;
    const GeneratorParam *params = generator_params(spec->kind, &count);
    for (int i = 0; i < count; i++) {
        double value = spec->params[i];
        if (!(value >= params[i].least && value <= params[i].most))
            return FAIL(STATUS_INVALID, "params.%s must be from %.10g to %.10g, not %.10g", params[i].name,
                        params[i].least, params[i].most, value);
        if (params[i].whole && value != (double)(int64_t)value)
            return FAIL(STATUS_INVALID, "params.%s must be a whole number, not %.10g", params[i].name, value);
    }
    return STATUS_OK;
}

static Status check_layers(const GeneratorSpec *spec)
{
    if (spec->layer_count > GENERATOR_LAYERS_MAX)
        return FAIL(STATUS_INVALID, "params.layers may have at most %d layers, not %" PRIu32, GENERATOR_LAYERS_MAX,
                    spec->layer_count);
    for (uint32_t i = 0; i < spec->layer_count; i++) {
        int64_t below = spec->layers[i].below;
        if (below < VOXEL_MIN || below > VOXEL_MAX + 1)
            return FAIL(STATUS_INVALID,
                        "params.layers[%" PRIu32 "].below must be from %" PRId64 " to %" PRId64 ", not %" PRId64, i,
                        VOXEL_MIN, VOXEL_MAX + 1, below);
        if (i > 0 && below <= spec->layers[i - 1].below)
            return FAIL(STATUS_INVALID,
                        "params.layers[%" PRIu32 "].below must be above the %" PRId64 " of the layer before, not "
                        "%" PRId64 "; list the layers from the bottom up",
                        i, spec->layers[i - 1].below, below);
    }
    return STATUS_OK;
}

static Status check_own_blocks(const GeneratorSpec *spec)
{
    if (spec_has_own_blocks(spec) && !generator_takes_own_blocks(spec->kind))
        return FAIL(STATUS_INVALID, "the %s generator takes no palette and no veins", generator_names[spec->kind]);
    if (spec->palette[BLOCK_AIR] != BLOCK_AIR) return FAIL(STATUS_INVALID, "params.palette cannot replace air");
    if (spec->vein_count > GENERATOR_VEINS_MAX)
        return FAIL(STATUS_INVALID, "params.veins may have at most %d veins", GENERATOR_VEINS_MAX);
    for (uint32_t i = 0; i < spec->vein_count; i++) {
        const GeneratorVein *vein = &spec->veins[i];
        if (vein->in == BLOCK_AIR)
            return FAIL(STATUS_INVALID, "params.veins[%" PRIu32 "].in must be a block of the land, and not air", i);
        if (!(vein->amount > 0 && vein->amount <= GENERATOR_VEIN_AMOUNT_MAX))
            return FAIL(STATUS_INVALID, "params.veins[%" PRIu32 "].amount must be above 0 and at most %d, not %.10g", i,
                        GENERATOR_VEIN_AMOUNT_MAX, vein->amount);
    }
    return STATUS_OK;
}

static Status check_heightmap(const GeneratorSpec *spec)
{
    if (!spec->elevation) return FAIL(STATUS_INVALID, "params.heightmap is required");
    if (spec->params[HEIGHTMAP_HIGH] < spec->params[HEIGHTMAP_LOW])
        return FAIL(STATUS_INVALID, "params.high must be at least the %.10g of params.low, not %.10g",
                    spec->params[HEIGHTMAP_LOW], spec->params[HEIGHTMAP_HIGH]);
    if (box_is_empty(heightmap_extent(spec)))
        return FAIL(STATUS_INVALID,
                    "bounds must reach the heightmap, which starts at x = z = 0 and is %.10g by %.10g voxels",
                    spec->elevation->width * spec->params[HEIGHTMAP_SCALE],
                    spec->elevation->height * spec->params[HEIGHTMAP_SCALE]);
    return STATUS_OK;
}

static bool makes_holes(const GeneratorSpec *spec)
{
    bool found = false;
    for (int block = BLOCK_AIR + 1; block < BLOCK_BUILTIN_COUNT; block++) found |= spec->palette[block] == BLOCK_AIR;
    for (uint32_t i = 0; i < spec->vein_count; i++) found |= spec->veins[i].block == BLOCK_AIR;
    return found;
}

Status generator_create(const GeneratorSpec *spec, Generator **generator)
{
    if ((unsigned)spec->kind >= GENERATOR_COUNT)
        return FAIL(STATUS_INVALID, "generator must be terrain, density, layers, empty or heightmap");
    if (spec->version != GENERATOR_VERSION)
        return FAIL(STATUS_INVALID, "generator_version %" PRIu32 " is unknown to this release, which has version %d",
                    spec->version, GENERATOR_VERSION);
    if (box_is_empty(spec->bounds) || !box_encloses(box_everywhere, spec->bounds))
        return FAIL(STATUS_INVALID, "bounds must hold a voxel, and lie from %" PRId64 " to %" PRId64, VOXEL_MIN,
                    VOXEL_MAX);
    TRY(check_params(spec));
    if (spec->kind == GENERATOR_LAYERS) TRY(check_layers(spec));
    if (spec->kind == GENERATOR_HEIGHTMAP) TRY(check_heightmap(spec));
    TRY(check_own_blocks(spec));

    const KindOfGenerator *kind = kinds[spec->kind];
    Generator *made = *generator = memory_alloc(sizeof *made);
    *made = (Generator){kind,
                        kind->create(spec),
                        kind == &heightmap_kind ? heightmap_extent(spec) : spec->bounds,
                        .layer_count = spec->kind == GENERATOR_LAYERS ? spec->layer_count : 0,
                        .has_own_blocks = spec_has_own_blocks(spec),
                        .makes_holes = makes_holes(spec)};
    memcpy(made->layers, spec->layers, sizeof spec->layers);
    memcpy(made->palette, spec->palette, sizeof spec->palette);
    veins_init(&made->veins, spec);
    if (kind->strata) made->stratum_count = kind->strata(spec, made->strata);
    return STATUS_OK;
}

void generator_destroy(Generator *generator)
{
    if (generator) free(generator->self);
    free(generator);
}

GeneratorScratch *generator_scratch_create(void)
{
    return memory_aligned(sizeof(GeneratorScratch));
}

void generator_scratch_destroy(GeneratorScratch *scratch)
{
    if (!scratch) return;
    for (int x = 0; x < COLUMN_CACHE_SIDE; x++)
        for (int z = 0; z < COLUMN_CACHE_SIDE; z++) free(scratch->columns[x][z]);
    free(scratch);
}

static Chunk *cut_to(Chunk *chunk, ChunkBox kept)
{
    if (chunk->layout == CHUNK_UNIFORM) {
        Chunk *uniform = chunk;
        chunk = chunk_copy(uniform);
        chunk_release(uniform);
    }
    for (int x = 0; x < CHUNK_SIDE; x++)
        for (int y = 0; y < CHUNK_SIDE; y++) {
            bool row_kept = x >= kept.min.x && x <= kept.max.x && y >= kept.min.y && y <= kept.max.y;
            int before = row_kept ? kept.min.z : CHUNK_SIDE, after = row_kept ? CHUNK_SIDE - 1 - kept.max.z : 0;
            if (before) chunk_fill(&chunk, cell_index(x, y, 0), before, BLOCK_AIR);
            if (after) chunk_fill(&chunk, cell_index(x, y, CHUNK_SIDE - after), after, BLOCK_AIR);
        }
    return chunk;
}

static Chunk *sample_node(const Generator *generator, GeneratorScratch *scratch, NodePos node)
{
    const VoxelBox whole = node_box(node), inside = box_intersection(whole, generator->bounds);
    if (box_is_empty(inside)) return chunk_create_uniform(BLOCK_AIR);

    Chunk *chunk = generator->kind->generate(generator->self, scratch, node);
    if (generator->has_own_blocks) {
        KERNEL_PICK(palette_apply)(generator->palette, &chunk);
        veins_apply(&generator->veins, &generator->bounds, node, &chunk);
    }
    if (!chunk_is_all(chunk, BLOCK_AIR) && !box_encloses(inside, whole))
        chunk = cut_to(chunk, kind_cells_inside(&generator->bounds, node));
    return chunk_seal(chunk);
}

/* Whether the world is no larger than a node of this level, and the level's samples miss all that it may hold. */
static bool is_missed(const Generator *generator, GeneratorScratch *scratch, int lod)
{
    if (lod == 0) return false;
    for (int axis = 0; axis < 3; axis++)
        if (box_side(generator->bounds, axis) > CHUNK_SIDE << lod) return false;

    const ChunkBox nodes = box_nodes(generator->bounds, lod);
    FOR_EACH_CHUNK (pos, nodes) {
        Chunk *chunk = sample_node(generator, scratch, (NodePos){lod, pos});
        const bool is_air = chunk_is_all(chunk, BLOCK_AIR);
        chunk_release(chunk);
        if (!is_air) return false;
    }
    return true;
}

/* Gives each cell the highest block that the next finer level has in it. */
static Chunk *gather_children(const Generator *generator, GeneratorScratch *scratch, NodePos node, Chunk *air)
{
    Chunk *chunk = chunk_copy(air);
    chunk_release(air);
    for (int i = 0; i < 8; i++) {
        const NodePos child = node_child(node, i);
        Chunk *finer = generator_generate(generator, scratch, child);
        if (!chunk_is_all(finer, BLOCK_AIR)) {
            const ChunkBox cells = kind_cells_inside(&generator->bounds, child);
            FOR_EACH_CHUNK (cell, cells) {
                BlockId block = chunk_get(finer, cell_index(cell.x, cell.y, cell.z));
                int index =
                    cell_index((i >> 2) * 16 + cell.x / 2, (i >> 1 & 1) * 16 + cell.y / 2, (i & 1) * 16 + cell.z / 2);
                if (block != BLOCK_AIR) chunk_fill(&chunk, index, 1, block);
            }
        }
        chunk_release(finer);
    }
    return chunk_seal(chunk);
}

Chunk *generator_generate(const Generator *generator, GeneratorScratch *scratch, NodePos node)
{
    Chunk *chunk = sample_node(generator, scratch, node);
    if (chunk_is_all(chunk, BLOCK_AIR) && box_overlaps(node_box(node), generator->bounds) &&
        is_missed(generator, scratch, node.lod))
        return gather_children(generator, scratch, node, chunk);
    return chunk;
}

bool generator_may_have_surface(const Generator *generator, GeneratorScratch *scratch, NodePos node)
{
    return box_overlaps(node_box(node), generator->bounds) &&
           generator->kind->may_have_surface(generator->self, scratch, node);
}

/* From this node up to the top of the bounds. */
static bool holds_anything(const Generator *generator, GeneratorScratch *scratch, NodePos node)
{
    bool found = false;
    for (; !found && node_box(node).min.y <= generator->bounds.max.y; node.pos.y++) {
        Chunk *chunk = generator_generate(generator, scratch, node);
        found = !chunk_is_all(chunk, BLOCK_AIR);
        chunk_release(chunk);
    }
    return found;
}

bool generator_top_range(const Generator *generator, GeneratorScratch *scratch, int lod, int32_t x, int32_t z,
                         int64_t *lowest, int64_t *highest)
{
    const int64_t floor = generator->bounds.min.y, ceiling = generator->bounds.max.y;
    const NodePos column = {lod, {{x, (int32_t)(floor >> (CHUNK_SHIFT + lod)), z}}};
    if (!box_overlaps(node_box(column), generator->bounds)) return false;

    if (is_missed(generator, scratch, lod)) {
        *lowest = floor;
        *highest = ceiling;
        return holds_anything(generator, scratch, column);
    }
    int64_t low_cell, high_cell;
    if (!generator->kind->top_cells(generator->self, scratch, column, &low_cell, &high_cell)) return false;
    if (high_cell < floor >> lod) return false;
    *lowest =
        generator->makes_holes ? floor : clamped(cell_start(LESSER(low_cell, ceiling >> lod), lod), floor, ceiling);
    *highest = LESSER(cell_start(high_cell + 1, lod) - 1, ceiling);
    return true;
}

/* Where the feet come to rest, if the palette or a vein has taken away what they stood on. */
static int64_t fall(const Generator *generator, GeneratorScratch *scratch, VoxelPos feet)
{
    enum { FALL_MAX = 4096 };
    for (VoxelPos under = {{feet.x, feet.y - 1, feet.z}};
         under.y >= GREATER(generator->bounds.min.y, feet.y - FALL_MAX);) {
        Chunk *chunk = generator_generate(generator, scratch, (NodePos){0, voxel_chunk(under)});
        int y = (int)(under.y & (CHUNK_SIDE - 1));
        const int x = (int)(under.x & (CHUNK_SIDE - 1)), z = (int)(under.z & (CHUNK_SIDE - 1));
        for (; y >= 0 && chunk_get(chunk, cell_index(x, y, z)) == BLOCK_AIR; y--) under.y--;
        chunk_release(chunk);
        if (y >= 0) return under.y + 1;
    }
    return feet.y;
}

VoxelPos generator_spawn(const Generator *generator, GeneratorScratch *scratch)
{
    VoxelPos spawn = generator->kind->spawn(generator->self, scratch);
    spawn.y = clamped(spawn.y, generator->bounds.min.y, LESSER(generator->bounds.max.y + 1, VOXEL_MAX));
    if (generator->makes_holes) spawn.y = fall(generator, scratch, spawn);
    return spawn;
}

VoxelBox generator_extent(const Generator *generator)
{
    return generator->bounds;
}

int generator_strata(const Generator *generator, Stratum *strata)
{
    memcpy(strata, generator->strata, sizeof generator->strata);
    return generator->stratum_count;
}

int64_t generator_alike_down_to(const Generator *generator, int64_t y)
{
    if (generator->layer_count == 0 || y > generator->bounds.max.y) return y;
    int64_t bottom = generator->bounds.min.y;
    for (uint32_t i = 0; i < generator->layer_count && generator->layers[i].below <= y; i++)
        bottom = GREATER(bottom, generator->layers[i].below);
    return bottom;
}
