#include "tests/unit/terrain_patch.h"

#include "tests/unit/sample_chunks.h"

#include <string.h>

enum { KEPT_NODES = 4099 };

struct Patch {
    Generator *generator;
    GeneratorScratch *scratch;
    struct {
        NodePos node;
        Chunk *chunk;
    } kept[KEPT_NODES];
};

GeneratorSpec standard_spec(GeneratorKind kind, int64_t seed)
{
    GeneratorSpec spec;
    generator_spec_init(&spec, kind, seed);
    if (kind == GENERATOR_HEIGHTMAP) spec.elevation = sample_elevation();
    return spec;
}

GeneratorSpec with_param(GeneratorSpec spec, const char *name, double value)
{
    int count;
    const GeneratorParam *params = generator_params(spec.kind, &count);
    for (int i = 0; i < count; i++) {
        if (strcmp(params[i].name, name) != 0) continue;
        spec.params[i] = value;
        return spec;
    }
    abort();
}

GeneratorSpec with_bounds(GeneratorSpec spec, VoxelBox bounds)
{
    spec.bounds = bounds;
    return spec;
}

Patch *patch_open(GeneratorSpec spec)
{
    Patch *patch = memory_zeroed(1, sizeof *patch);
    if (generator_create(&spec, &patch->generator) != STATUS_OK) abort();
    patch->scratch = generator_scratch_create();
    return patch;
}

void patch_close(Patch *patch)
{
    for (int i = 0; i < KEPT_NODES; i++) chunk_release(patch->kept[i].chunk);
    generator_scratch_destroy(patch->scratch);
    generator_destroy(patch->generator);
    free(patch);
}

const Generator *patch_generator(const Patch *patch)
{
    return patch->generator;
}

GeneratorScratch *patch_scratch(const Patch *patch)
{
    return patch->scratch;
}

const Chunk *patch_node(Patch *patch, NodePos node)
{
    uint32_t slot = ((uint32_t)node.pos.x * 601 + (uint32_t)node.pos.z * 37 + (uint32_t)node.pos.y +
                     (uint32_t)node.lod * 1777 + 0x40000000) %
                    KEPT_NODES;
    if (!patch->kept[slot].chunk || patch->kept[slot].node.lod != node.lod ||
        !chunk_pos_equal(patch->kept[slot].node.pos, node.pos)) {
        chunk_release(patch->kept[slot].chunk);
        patch->kept[slot].node = node;
        patch->kept[slot].chunk = generator_generate(patch->generator, patch->scratch, node);
    }
    return patch->kept[slot].chunk;
}

BlockId patch_cell(Patch *patch, int lod, int64_t x, int64_t y, int64_t z)
{
    const VoxelPos cell = {{x, y, z}};
    for (int axis = 0; axis < 3; axis++)
        if (cell.axis[axis] < VOXEL_MIN >> lod || cell.axis[axis] > VOXEL_MAX >> lod) return BLOCK_AIR;
    return chunk_get(patch_node(patch, (NodePos){lod, voxel_chunk(cell)}), voxel_cell_index(cell));
}

int64_t patch_top(Patch *patch, int lod, int64_t x, int64_t z, int64_t from, int64_t to)
{
    for (VoxelPos cell = {{x, from, z}}; cell.y >= to;) {
        const Chunk *chunk = patch_node(patch, (NodePos){lod, voxel_chunk(cell)});
        const int64_t bottom = GREATER(cell.y & ~(int64_t)(CHUNK_SIDE - 1), to);
        if (chunk_is_all(chunk, BLOCK_AIR)) cell.y = bottom - 1;
        for (; cell.y >= bottom; cell.y--)
            if (chunk_get(chunk, voxel_cell_index(cell)) != BLOCK_AIR) return cell.y;
    }
    return to - 1;
}

void patch_count(Patch *patch, int lod, ChunkBox nodes, int64_t *counts)
{
    FOR_EACH_CHUNK (pos, nodes) {
        const Chunk *chunk = patch_node(patch, (NodePos){lod, pos});
        if (chunk->layout == CHUNK_UNIFORM)
            counts[chunk->uniform] += CHUNK_CELLS;
        else
            for (int i = 0; i < CHUNK_CELLS; i++) counts[chunk->cells[i]]++;
    }
}

bool is_leaves(BlockId block)
{
    return block == BLOCK_LEAVES || block == BLOCK_BIRCH_LEAVES || block == BLOCK_PINE_LEAVES ||
           block == BLOCK_AUTUMN_LEAVES;
}

bool is_wood(BlockId block)
{
    return block == BLOCK_WOOD || block == BLOCK_BIRCH_WOOD || block == BLOCK_PINE_WOOD;
}

bool is_ore(BlockId block)
{
    return block == BLOCK_COAL_ORE || block == BLOCK_IRON_ORE || block == BLOCK_GOLD_ORE;
}
