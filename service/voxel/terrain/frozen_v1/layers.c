/* Flat layers, which also serve `empty` by having none.
 *
 * Layers that touch form a slab. At a coarse level a slab's ends move to the nearest cell border, but it keeps at
 * least one cell, and its top cell shows its top layer however thin that is. */
#include "service/voxel/blocks/block_type.h"
#include "service/voxel/terrain/frozen_v1/kind.h"

#include <string.h>

/* The voxels from `from` up to, not including, `to`. */
typedef struct {
    BlockId block;
    int64_t from, to;
} Layer;

typedef struct {
    VoxelBox bounds;
    int count;
    Layer layers[]; /* from the bottom up, cut to the bounds, without those of air */
} Layers;

typedef struct {
    int first, last;  /* layers */
    int64_t from, to; /* cells */
} Slab;

static void *layers_create(const GeneratorSpec *spec)
{
    uint32_t count = spec->kind == GENERATOR_EMPTY ? 0 : spec->layer_count;
    Layers *stack = memory_zeroed(1, sizeof *stack + count * sizeof(Layer));
    stack->bounds = spec->bounds;
    int64_t from = spec->bounds.min.y;
    for (uint32_t i = 0; i < count; i++) {
        int64_t to = clamped(spec->layers[i].below, from, spec->bounds.max.y + 1);
        if (to > from && spec->layers[i].block != BLOCK_AIR)
            stack->layers[stack->count++] = (Layer){spec->layers[i].block, from, to};
        from = to;
    }
    return stack;
}

static Slab slab_from(const Layers *stack, int first, int lod)
{
    Slab slab = {.first = first, .last = first};
    while (slab.last + 1 < stack->count && stack->layers[slab.last + 1].from == stack->layers[slab.last].to)
        slab.last++;

    int64_t from = stack->layers[first].from, to = stack->layers[slab.last].to;
    slab.from = from == stack->bounds.min.y ? from >> lod : nearest_cell_border(from, lod);
    slab.to = to > stack->bounds.max.y ? ((to - 1) >> lod) + 1 : nearest_cell_border(to, lod);
    if (slab.to <= slab.from) {
        slab.from = (to - 1) >> lod;
        slab.to = slab.from + 1;
    }
    return slab;
}

static Chunk *chunk_of_rows(const BlockId rows[CHUNK_SIDE])
{
    if (memcmp(rows, rows + 1, (CHUNK_SIDE - 1) * sizeof *rows) == 0) return chunk_create_uniform(rows[0]);

    BlockId greatest = 0;
    for (int y = 0; y < CHUNK_SIDE; y++) greatest = GREATER(greatest, rows[y]);
    Chunk *chunk = chunk_create(greatest > UINT8_MAX ? CHUNK_WIDE : CHUNK_NARROW);
    for (int y = 0; y < CHUNK_SIDE; y++) chunk_fill(&chunk, cell_index(0, y, 0), CHUNK_SIDE, rows[y]);
    size_t slice_bytes = CHUNK_AREA * (chunk->layout == CHUNK_WIDE ? sizeof(BlockId) : 1);
    for (int x = 1; x < CHUNK_SIDE; x++) memcpy(chunk->cells + x * slice_bytes, chunk->cells, slice_bytes);
    return chunk;
}

static Chunk *layers_generate(const void *self, GeneratorScratch *scratch, NodePos node)
{
    (void)scratch;
    const Layers *stack = self;
    const int64_t bottom = (int64_t)node.pos.y * CHUNK_SIDE;
    BlockId rows[CHUNK_SIDE] = {0};
    for (int next = 0; next < stack->count;) {
        Slab slab = slab_from(stack, next, node.lod);
        int layer = slab.first;
        for (int64_t cell = GREATER(slab.from, bottom); cell < LESSER(slab.to, bottom + CHUNK_SIDE); cell++) {
            int64_t y = cell_sample(&stack->bounds, 1, cell, node.lod);
            while (layer < slab.last && (stack->layers[layer].to <= y || cell == slab.to - 1)) layer++;
            rows[cell - bottom] = stack->layers[layer].block;
        }
        next = slab.last + 1;
    }
    return chunk_of_rows(rows);
}

static bool layers_may_have_surface(const void *self, GeneratorScratch *scratch, NodePos node)
{
    (void)scratch;
    const Layers *stack = self;
    const VoxelBox box = node_box(node);
    /* A coarse level moves a border by less than a cell, and faces depend on the next cell too. */
    const int64_t margin = INT64_C(2) << node.lod, from = box.min.y - margin, to = box.max.y + 1 + margin;
    for (int i = 0; i < stack->count; i++) {
        const Layer *layer = &stack->layers[i];
        if (layer->to <= from || layer->from >= to) continue;
        /* A world's own block may be smaller than its voxel, and so have faces even among its like. */
        if (layer->block >= BLOCK_BUILTIN_COUNT) return true;
        return layer->from > from || layer->to < to || reaches_bounds(&stack->bounds, box);
    }
    return false;
}

static bool layers_top_cells(const void *self, GeneratorScratch *scratch, NodePos column, int64_t *lowest,
                             int64_t *highest)
{
    (void)scratch;
    const Layers *stack = self;
    *lowest = INT64_MIN;
    for (int next = 0; next < stack->count;) {
        Slab slab = slab_from(stack, next, column.lod);
        *lowest = GREATER(*lowest, slab.to - 1);
        next = slab.last + 1;
    }
    *highest = *lowest;
    return stack->count > 0;
}

static VoxelPos layers_spawn(const void *self, GeneratorScratch *scratch)
{
    (void)scratch;
    const Layers *stack = self;
    VoxelPos spawn = spawn_search_start(&stack->bounds);
    if (stack->count > 0) spawn.y = stack->layers[stack->count - 1].to;
    return spawn;
}

const KindOfGenerator layers_kind = {
    .create = layers_create,
    .generate = layers_generate,
    .may_have_surface = layers_may_have_surface,
    .top_cells = layers_top_cells,
    .spawn = layers_spawn,
};
