#include "service/voxel/light/light.h"

#include "service/voxel/light/lighter_state.h"

Lighter *lighter_create(void)
{
    return memset(memory_aligned(sizeof(Lighter)), 0, sizeof(Lighter));
}

void lighter_destroy(Lighter *lighter)
{
    free(lighter);
}

bool light_is_walled(const BlockType *type, Face face, const BlockType *next)
{
    if (!type->shade && !next->shade) return false;
    for (int row = 0; row < HULL_GRID; row++) {
        const unsigned own = type->shade ? type->shade->filled[face][row] : 0;
        if ((own | (next->shade ? next->shade->filled[face ^ 1][row] : 0)) != UINT16_MAX) return false;
    }
    return true;
}

static const BlockType *type_at(const LightInput *input, const int cell[3])
{
    const int x = cell[0] - LIGHT_REACH, y = cell[1] - LIGHT_REACH, z = cell[2] - LIGHT_REACH;
    const Chunk *chunk = input->chunks[neighbourhood_index(x >> CHUNK_SHIFT, y >> CHUNK_SHIFT, z >> CHUNK_SHIFT)];
    return input->blocks->types[chunk ? chunk_get(chunk, cell_index(x & 31, y & 31, z & 31)) : BLOCK_AIR];
}

static void add_walls(Lighter *lighter, const LightInput *input, const BlockType *type, const int cell[3])
{
    if (!lighter->has_walls) memset(lighter->walls, 0, sizeof lighter->walls);
    lighter->has_walls = true;
    for (Face face = 0; face < FACE_COUNT; face++) {
        int next[3] = {cell[0], cell[1], cell[2]};
        next[face / 2] += face & 1 ? -1 : 1;
        if (next[face / 2] < 0 || next[face / 2] == WINDOW_SIDE || !light_is_walled(type, face, type_at(input, next)))
            continue;
        const int *lower = face & 1 ? next : cell;
        lighter->walls[face / 2].rows[window_row(lower[0], lower[1])] |= UINT64_C(1) << lower[2];
    }
}

static void find_sources_and_walls(Lighter *lighter, const LightInput *input)
{
    lighter->has_walls = false;
    for (int x = 0; x < WINDOW_SIDE; x++)
        for (int y = 0; y < WINDOW_SIDE; y++)
            for (uint64_t bits = lighter->special.rows[window_row(x, y)]; bits; bits &= bits - 1) {
                const int cell[3] = {x, y, __builtin_ctzll(bits)};
                const BlockType *type = type_at(input, cell);
                WindowCells *sources = &lighter->sources[type->light];
                if (type->light)
                    *ARRAY_PUSH(sources->cells, sources->count) = (uint32_t)(window_row(x, y) * 64 + cell[2]);
                if (type->shade) add_walls(lighter, input, type, cell);
            }
}

Chunk *lighter_build(Lighter *lighter, const LightInput *input)
{
    Chunk *light = chunk_create(CHUNK_NARROW);
    KERNEL_PICK(light_masks)(lighter, input);
    find_sources_and_walls(lighter, input);
    KERNEL_PICK(light_spread)(lighter, input, light->cells);
    for (int level = 1; level <= LIGHT_MAX; level++) free(lighter->sources[level].cells);
    memset(lighter->sources, 0, sizeof lighter->sources);
    return chunk_seal(light);
}
