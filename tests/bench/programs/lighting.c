/* Lighting mixed chunks of the default terrain, for light_bench.mjs: with each instruction set and, given
 * the word `plain`, with the plain flood first. That takes seconds, so it runs once. */
#include "service/base/simd.h"
#include "service/voxel/codec/chunk_blob.h"
#include "service/voxel/light/skyline.h"
#include "tests/bench/bench.h"
#include "tests/unit/naive_light.h"
#include "tests/unit/sample_chunks.h"

#include <stdio.h>

enum { CHUNKS = 128, ROUNDS = 5 };

typedef struct {
    LightInput input;
    const Skyline *skylines[9];
    int64_t window_top;
    Buffer blob;
} Sample;

typedef struct {
    Sample *samples;
    SimdLevel simd;
} Setting;

static Generator *generator;
static GeneratorScratch *scratch;
static const BlockTable *blocks;
static Lighter *lighter;

static const Skyline *make_skyline(int32_t x, int32_t z)
{
    int64_t lowest, highest;
    if (!generator_top_range(generator, scratch, 0, x, z, &lowest, &highest)) abort();
    Skyline *skyline = skyline_create(CHUNK_AREA);
    Chunk *above = NULL;
    for (int32_t y = (int32_t)(highest >> CHUNK_SHIFT); skyline->open_count > 0; y--) {
        Chunk *chunk = generator_generate(generator, scratch, (NodePos){0, {{x, y, z}}});
        skyline_add(skyline, blocks, chunk, above, y);
        chunk_release(above);
        above = chunk;
    }
    chunk_release(above);
    return skyline;
}

/* False if the chunk is not mixed, or should have the sky in it and has not. */
static bool take_sample(ChunkPos pos, bool needs_sky, Sample *sample)
{
    Chunk *centre = generator_generate(generator, scratch, (NodePos){0, pos});
    const bool is_mixed = centre->layout != CHUNK_UNIFORM;
    chunk_release(centre);
    if (!is_mixed) return false;
    const int64_t top = (int64_t)pos.y * CHUNK_SIDE + CHUNK_SIDE - 1;
    const Skyline *own = make_skyline(pos.x, pos.z);
    bool has_sky = false;
    for (int column = 0; column < CHUNK_AREA; column++) has_sky |= own->lowest[column] <= top;
    shared_release(own);
    if (needs_sky && !has_sky) return false;

    *sample = (Sample){.input.blocks = blocks, .window_top = top + LIGHT_REACH};
    for (int i = 0; i < 9; i++) sample->skylines[i] = make_skyline(pos.x + i / 3 - 1, pos.z + i % 3 - 1);
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) {
        NodePos node;
        node_neighbour((NodePos){0, pos}, i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1, &node);
        sample->input.chunks[i] = generator_generate(generator, scratch, node);
    }
    return true;
}

static void encode(Chunk *light, Buffer *blob)
{
    blob->size = 0;
    chunk_encode(light, blob);
    chunk_release(light);
}

static double flood_plainly(Sample *samples)
{
    const double start = bench_now_seconds();
    for (Sample *sample = samples; sample != samples + CHUNKS; sample++) {
        Chunk *light = chunk_create(CHUNK_NARROW);
        skyline_mask(sample->skylines, sample->window_top, sample->input.under_sky);
        naive_light(&sample->input, light->cells);
        encode(chunk_seal(light), &sample->blob);
    }
    return bench_now_seconds() - start;
}

/* Each blob must equal that of the plain flood, if that ran. */
static void run_kernels(void *context)
{
    static Buffer blob;
    const Setting *setting = context;
    simd_select(setting->simd);
    for (Sample *sample = setting->samples; sample != setting->samples + CHUNKS; sample++) {
        skyline_mask(sample->skylines, sample->window_top, sample->input.under_sky);
        encode(lighter_build(lighter, &sample->input), &blob);
        if (!sample->blob.size) continue;
        if (blob.size != sample->blob.size || memcmp(blob.data, sample->blob.data, blob.size) != 0) abort();
    }
}

static void compare(const char *title, bool needs_sky, bool with_plain, Sample *samples)
{
    Random random = {7};
    for (int found = 0; found < CHUNKS;) {
        ChunkPos pos;
        pos.x = (int32_t)random_between(&random, -200, 200);
        pos.y = (int32_t)random_between(&random, -4, 3);
        pos.z = (int32_t)random_between(&random, -200, 200);
        found += take_sample(pos, needs_sky, &samples[found]);
    }
    const double plain_seconds = with_plain ? flood_plainly(samples) : 0;
    Setting settings[SIMD_COUNT];
    Contender contenders[SIMD_COUNT];
    int count = 0;
    for (SimdLevel simd = 0; simd < SIMD_COUNT; simd++) {
        if (!simd_supported(simd)) continue;
        settings[count] = (Setting){samples, simd};
        contenders[count] = (Contender){.name = simd_names[simd], .run = run_kernels, .context = &settings[count]};
        count++;
    }
    bench_compare(title, contenders, count, ROUNDS, CHUNKS);
    if (with_plain) printf("  plain %.2f us\n", plain_seconds * 1e6 / CHUNKS);
}

int main(int count, char **words)
{
    const bool with_plain = count > 1 && strcmp(words[1], "plain") == 0;
    static Sample mixed[CHUNKS], sunlit[CHUNKS];
    generator = sample_generator();
    scratch = generator_scratch_create();
    blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    lighter = lighter_create();
    compare("mixed chunks", false, with_plain, mixed);
    compare("mixed chunks that the sky reaches", true, with_plain, sunlit);
    return 0;
}
