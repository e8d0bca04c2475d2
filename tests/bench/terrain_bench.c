/* Generation of the default terrain, and its raw noise, on one thread. */
#include "service/voxel/generator/generator.h"
#include "service/voxel/terrain/frozen_v1/noise/noise.h"
#include "tests/bench/bench.h"

#include <stdio.h>

enum {
    ROUNDS = 11,
    /* Columns lie far apart, on all kinds of land, and are too many for the scratch to keep from round to round. */
    COLUMNS = 256,
    COLUMN_SPACING = 37,
    STACK = 8,
    NOISE_BLOCKS = 1024,
};

typedef struct {
    const Generator *generator;
    GeneratorScratch *scratch;
    SimdLevel simd;
    int count;
    NodePos nodes[COLUMNS * STACK];
} Work;

static void generate_all(void *context)
{
    const Work *work = context;
    if (simd_select(work->simd) != STATUS_OK) abort();
    for (int i = 0; i < work->count; i++)
        chunk_release(generator_generate(work->generator, work->scratch, work->nodes[i]));
}

/* An odd spacing keeps neighbours in the list from sharing work, and spreads them over the column cache. */
static NodePos column_at(int index, int lod)
{
    return (NodePos){lod, {{(index / 16 - 8) * COLUMN_SPACING, 0, (index % 16 - 8) * COLUMN_SPACING}}};
}

static void list_stacks(Work *work, bool mixed_only)
{
    work->count = 0;
    for (int i = 0; i < COLUMNS * STACK; i++) {
        NodePos node = column_at(i / STACK, 0);
        node.pos.y = i % STACK - STACK / 2;
        Chunk *chunk = generator_generate(work->generator, work->scratch, node);
        if (!mixed_only || chunk->layout != CHUNK_UNIFORM) work->nodes[work->count++] = node;
        chunk_release(chunk);
    }
}

/* One node of each column, where its lowest top lies, so each pays for the column's work in full. */
static void list_surface(Work *work, int lod)
{
    for (work->count = 0; work->count < COLUMNS; work->count++) {
        NodePos node = column_at(work->count, lod);
        int64_t lowest, highest;
        if (!generator_top_range(work->generator, work->scratch, lod, node.pos.x, node.pos.z, &lowest, &highest))
            abort();
        node.pos.y = (int32_t)(lowest >> (CHUNK_SHIFT + lod));
        work->nodes[work->count] = node;
    }
}

/* Runs `run` on a copy of the work for each instruction set. Returns the last, which is the best. */
static Contender compare_sets(const char *title, const Work *work, void (*run)(void *context), double items)
{
    Work *copies = memory_zeroed(SIMD_COUNT, sizeof *copies);
    Contender contenders[SIMD_COUNT];
    int count = 0;
    for (SimdLevel simd = 0; simd < SIMD_COUNT; simd++) {
        if (!simd_supported(simd)) continue;
        copies[count] = *work;
        copies[count].simd = simd;
        contenders[count] = (Contender){.name = simd_names[simd], .run = run, .context = &copies[count]};
        count++;
    }
    bench_compare(title, contenders, count, ROUNDS, items);
    if (run != generate_all)
        for (int i = 0; i < count; i++)
            printf("  %s: %.0f million samples a second\n", contenders[i].name,
                   items * CHUNK_CELLS / contenders[i].seconds / 1e6);
    free(copies);
    return contenders[count - 1];
}

static void compare_levels(const Work *work)
{
    static const char *const names[LOD_COUNT] = {"level 0", "level 1", "level 2", "level 3",
                                                 "level 4", "level 5", "level 6", "level 7"};
    Work *levels = memory_zeroed(LOD_COUNT, sizeof *levels);
    Contender contenders[LOD_COUNT];
    for (int lod = 0; lod < LOD_COUNT; lod++) {
        levels[lod] = *work;
        list_surface(&levels[lod], lod);
        contenders[lod] = (Contender){.name = names[lod], .run = generate_all, .context = &levels[lod]};
    }
    bench_compare("A node at the surface, with nothing cached", contenders, LOD_COUNT, ROUNDS, COLUMNS);
    double dearest = 0;
    for (int lod = 1; lod < LOD_COUNT; lod++) dearest = GREATER(dearest, 1 / contenders[lod].ratio);
    bench_at_most("the dearest coarse level, in level-0 chunks", dearest, 4);
    free(levels);
}

/* The veins have no limits in height, so each works on all the rock. */
static void compare_own_land(const Work *work)
{
    enum { RED_SAND = BLOCK_BUILTIN_COUNT, BASALT, CLAY, SPICE, COPPER, SALT };
    GeneratorSpec spec;
    generator_spec_init(&spec, GENERATOR_TERRAIN, 1);
    spec.palette[BLOCK_GRASS] = spec.palette[BLOCK_DRY_GRASS] = RED_SAND;
    spec.palette[BLOCK_DIRT] = CLAY;
    spec.palette[BLOCK_STONE] = BASALT;
    for (int ore = SPICE; ore <= SALT; ore++)
        spec.veins[spec.vein_count++] = (GeneratorVein){(BlockId)ore, BASALT, VOXEL_MIN, VOXEL_MAX + 1, 1};
    Generator *generator;
    if (generator_create(&spec, &generator) != STATUS_OK) abort();
    Work *own = memory_copy(work, sizeof *work);
    own->generator = generator;
    Contender contenders[] = {{.name = "the default", .run = generate_all, .context = (void *)work},
                              {.name = "a palette and 3 veins", .run = generate_all, .context = own}};
    bench_compare("The same chunks with a palette of 4 blocks and 3 veins", contenders, COUNT_OF(contenders), ROUNDS,
                  work->count);
    bench_at_least("land with a palette and three veins against the default", contenders[1].ratio, 0.7);
    free(own);
    generator_destroy(generator);
}

static void sample_noise(void *context)
{
    const Work *work = context;
    if (simd_select(work->simd) != STATUS_OK) abort();
    uint64_t series = 1;
    const Octave3 octave = noise3_octave(&series, 32 << POINT_SHIFT, 32 << POINT_SHIFT, 2048);
    Sweep *sweep = memory_aligned(sizeof *sweep);
    int16_t *samples = memory_aligned(CHUNK_CELLS * sizeof *samples);
    for (int64_t i = 0; i < NOISE_BLOCKS; i++)
        noise3_block(&octave, (VoxelPos){{i * CHUNK_SIDE, 0, 0}}, sweep, samples);
    free(samples);
    free(sweep);
}

int main(void)
{
    GeneratorSpec spec;
    Generator *generator;
    generator_spec_init(&spec, GENERATOR_TERRAIN, 1);
    if (generator_create(&spec, &generator) != STATUS_OK) abort();
    Work work = {.generator = generator, .scratch = generator_scratch_create(), .simd = simd_current()};

    list_stacks(&work, false);
    Contender best =
        compare_sets("Generating a chunk of the default terrain, y = -128 to 127", &work, generate_all, work.count);
    bench_at_least("the best vector generator against plain C", best.ratio, 3);
    printf("  %s: %.0f million voxels a second\n", best.name, work.count / best.seconds * CHUNK_CELLS / 1e6);

    compare_own_land(&work);

    list_stacks(&work, true);
    compare_sets("The mixed chunks among those, alone", &work, generate_all, work.count);
    compare_levels(&work);
    compare_sets("3D noise: one octave of wavelength 32 over 32 x 32 x 32 samples", &work, sample_noise, NOISE_BLOCKS);

    generator_scratch_destroy(work.scratch);
    generator_destroy(generator);
    return 0;
}
