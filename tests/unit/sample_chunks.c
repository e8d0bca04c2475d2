#include "tests/unit/sample_chunks.h"

Chunk *sample_random_chunk(Random *random, uint32_t type_count, int run_percent)
{
    Chunk *chunk = chunk_create(CHUNK_WIDE);
    BlockId *cells = chunk_wide_cells(chunk);
    for (int i = 0; i < CHUNK_CELLS; i++) {
        static const int strides[] = {1, CHUNK_SIDE, CHUNK_AREA};
        int earlier = i - strides[random_between(random, 0, 2)];
        bool repeats = earlier >= 0 && random_between(random, 0, 99) < run_percent;
        cells[i] = repeats ? cells[earlier] : (BlockId)random_between(random, 0, type_count - 1);
    }
    return chunk_seal(chunk);
}

Generator *sample_generator(void)
{
    GeneratorSpec spec;
    Generator *generator;
    generator_spec_init(&spec, GENERATOR_TERRAIN, 1);
    if (generator_create(&spec, &generator) != STATUS_OK) abort();
    return generator;
}

const Elevation *sample_elevation(void)
{
    static Elevation *hills;
    if (hills) return hills;
    hills = elevation_create(200, 150);
    Random random = {11};
    for (int row = 0; row < 150; row++)
        for (int column = 0; column < 200; column++) {
            const int ridge = abs(column % 90 - 45) * abs(row % 70 - 35);
            hills->values[row * 200 + column] =
                (uint16_t)(ridge * (8 + column / 6) + (ridge ? random_between(&random, 0, 200) : 0));
        }
    elevation_seal(hills);
    return hills;
}

void sample_own_blocks(GeneratorSpec *spec, BlockId first_id)
{
    spec->palette[BLOCK_GRASS] = BLOCK_DIRT;
    spec->palette[BLOCK_DIRT] = BLOCK_GRASS;
    spec->palette[BLOCK_STONE] = first_id;
    spec->palette[BLOCK_WATER] = BLOCK_AIR;
    if (spec->kind == GENERATOR_TERRAIN) spec->palette[BLOCK_PINE_LEAVES] = BLOCK_SNOW;
    const GeneratorVein veins[] = {
        {first_id + 1, first_id, VOXEL_MIN, VOXEL_MAX + 1, 1},
        {first_id + 2, first_id, -41, -7, 70.3},
        {BLOCK_AIR, first_id + 2, VOXEL_MIN, -20, 12},
        {BLOCK_GRAVEL, BLOCK_DIRT, 30, VOXEL_MAX + 1, 100},
    };
    spec->vein_count = COUNT_OF(veins);
    memcpy(spec->veins, veins, sizeof veins);
}

void sample_terrain(MeshInput *inputs, int count, const BlockTable *blocks)
{
    Generator *generator = sample_generator();
    GeneratorScratch *scratch = generator_scratch_create();
    Random random = {7};
    for (int found = 0; found < count;) {
        NodePos node = {0,
                        {{(int32_t)random_between(&random, -200, 200), (int32_t)random_between(&random, -4, 3),
                          (int32_t)random_between(&random, -200, 200)}}};
        Chunk *centre = generator_generate(generator, scratch, node);
        bool mixed = centre->layout != CHUNK_UNIFORM;
        chunk_release(centre);
        if (!mixed) continue;

        inputs[found] = (MeshInput){.blocks = blocks, .occlusion = true, .skirts = true};
        for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) {
            NodePos neighbour;
            node_neighbour(node, i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1, &neighbour);
            inputs[found].chunks[i] = generator_generate(generator, scratch, neighbour);
        }
        found++;
    }
    generator_scratch_destroy(scratch);
    generator_destroy(generator);
}

void sample_release(MeshInput *input)
{
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) chunk_release(input->chunks[i]);
}
