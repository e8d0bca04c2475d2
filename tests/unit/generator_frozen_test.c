/* Worlds store only their differences from the generated land, so these hashes must never change. A change to the
 * land is a new GENERATOR_VERSION, with hashes of its own beside these. */
#include "service/base/hash.h"
#include "service/base/simd.h"
#include "tests/unit/sample_chunks.h"
#include "tests/unit/terrain_patch.h"
#include "tests/unit/unit.h"

#include <inttypes.h>
#include <pthread.h>

enum { NODES_MAX = 160, THREADS_MAX = 8 };

static const uint64_t frozen[GENERATOR_COUNT] = {
    [GENERATOR_TERRAIN] = 0x72aabfd63e81f3fd,   [GENERATOR_DENSITY] = 0x780bb65f5a8e9f6f,
    [GENERATOR_LAYERS] = 0x2a39572d43c2e31e,    [GENERATOR_EMPTY] = 0x1e0c2ff32487c2b6,
    [GENERATOR_HEIGHTMAP] = 0xa7f302d38ee601bf,
};

static const uint64_t frozen_with_own_blocks[GENERATOR_COUNT] = {
    [GENERATOR_TERRAIN] = 0xe03592db54a52af4,
    [GENERATOR_HEIGHTMAP] = 0x5b86e1f0524c1dfb,
};

static const uint64_t frozen_at_extreme_scales = 0x070f487d63b417fc;

typedef struct {
    Generator *generators[2]; /* the standard one, and one with bounds and no standard parameter */
    int count;
    struct {
        int generator;
        NodePos node;
    } items[NODES_MAX];
    int order[NODES_MAX];
    uint64_t hashes[NODES_MAX];
    atomic_int next;
} Job;

static void add(Job *job, int generator, int lod, int32_t x, int32_t y, int32_t z)
{
    assert_true(job->count < NODES_MAX);
    job->items[job->count].generator = generator;
    job->items[job->count++].node = (NodePos){lod, {{x, y, z}}};
}

static void list_nodes(Job *job)
{
    /* The meadow at the origin, the shore, a forest and a mountain. */
    static const int32_t columns[][2] = {{0, 0}, {4, -8}, {7, -14}, {8, -28}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        for (int y = -2; y < (i == 3 ? 14 : 3); y++) add(job, 0, 0, columns[i][0], y, columns[i][1]);
    for (int y = -1; y < 4; y++) {
        add(job, 0, 0, INT32_MIN, y, INT32_MIN);
        add(job, 0, 0, INT32_MAX, y, INT32_MAX);
        add(job, 1, 0, -1, y, 0);
    }
    add(job, 0, 0, INT32_MIN, INT32_MIN, INT32_MAX);
    add(job, 0, 0, INT32_MAX, INT32_MAX, INT32_MIN);
    for (int lod = 1; lod <= LOD_MAX; lod++)
        for (int y = -1; y < 1; y++) {
            add(job, 0, lod, 7 >> lod, y, -14 >> lod);
            add(job, 0, lod, INT32_MIN >> lod, y, INT32_MAX >> lod);
            add(job, 1, lod, -1, y, 0);
        }
}

/* The others lie mostly outside the picture. */
static void list_heightmap_nodes(Job *job)
{
    for (int lod = 0; lod <= LOD_MAX; lod++)
        for (int y = -2; y < (lod < 3 ? 3 : 1); y++) {
            add(job, 0, lod, 6 >> lod, y, 2 >> lod);
            add(job, 1, lod, 3 >> lod, y, 1 >> lod);
            add(job, 1, lod, 8 >> lod, y, 6 >> lod);
        }
}

static void create_generators(GeneratorKind kind, bool has_own_blocks, Job *job)
{
    GeneratorSpec spec = standard_spec(kind, 1);
    if (has_own_blocks) sample_own_blocks(&spec, BLOCK_BUILTIN_COUNT);
    assert_ok(generator_create(&spec, &job->generators[0]));

    spec = with_bounds(standard_spec(kind, -77), (VoxelBox){{{-3001, -45, 5}}, {{-3, 333, 2222}}});
    int count;
    const GeneratorParam *params = generator_params(kind, &count);
    for (int i = 0; i < count; i++) spec.params[i] = params[i].standard + (params[i].whole ? 21 : 0.3);
    if (kind == GENERATOR_HEIGHTMAP) {
        spec = with_param(with_param(spec, "low", -30.3), "high", 140);
        spec.bounds.max.x = 2222;
    }
    if (has_own_blocks) sample_own_blocks(&spec, 1000);
    spec.layers[0] = (GeneratorLayer){1000, -9};
    assert_ok(generator_create(&spec, &job->generators[1]));
}

static void *work(void *context)
{
    Job *job = context;
    GeneratorScratch *scratch = generator_scratch_create();
    for (int turn; (turn = atomic_fetch_add(&job->next, 1)) < job->count;) {
        const int i = job->order[turn];
        Chunk *chunk = generator_generate(job->generators[job->items[i].generator], scratch, job->items[i].node);
        job->hashes[i] = chunk_hash(chunk);
        chunk_release(chunk);
    }
    generator_scratch_destroy(scratch);
    return NULL;
}

/* In list order if there is no `shuffle`. */
static uint64_t hash_of_nodes(Job *job, int thread_count, Random *shuffle)
{
    for (int i = 0; i < job->count; i++) {
        int other = shuffle ? (int)random_between(shuffle, 0, i) : i;
        job->order[i] = job->order[other];
        job->order[other] = i;
        job->hashes[i] = 0;
    }
    atomic_store(&job->next, 0);
    pthread_t threads[THREADS_MAX];
    for (int i = 0; i < thread_count; i++) assert_int_equal(pthread_create(&threads[i], NULL, work, job), 0);
    for (int i = 0; i < thread_count; i++) pthread_join(threads[i], NULL);
    return hash_bytes(job->hashes, (size_t)job->count * sizeof *job->hashes, 0);
}

static void check_frozen(GeneratorKind kind, bool has_own_blocks)
{
    const uint64_t expected = (has_own_blocks ? frozen_with_own_blocks : frozen)[kind];
    Random random = {kind};
    for (SimdLevel simd = 0; simd < SIMD_COUNT; simd++) {
        if (simd_select(simd) != STATUS_OK) continue;
        Job job = {0};
        create_generators(kind, has_own_blocks, &job);
        (kind == GENERATOR_HEIGHTMAP ? list_heightmap_nodes : list_nodes)(&job);
        const uint64_t alone = hash_of_nodes(&job, 1, NULL), together = hash_of_nodes(&job, THREADS_MAX, &random);
        generator_destroy(job.generators[0]);
        generator_destroy(job.generators[1]);
        if (alone != expected || together != expected)
            fail_msg("%s with %s gives 0x%016" PRIx64 " in order, and 0x%016" PRIx64 " shuffled on 8 threads",
                     generator_names[kind], simd_names[simd], alone, together);
    }
}

TEST(terrain_is_frozen)
{
    check_frozen(GENERATOR_TERRAIN, false);
}

TEST(density_is_frozen)
{
    check_frozen(GENERATOR_DENSITY, false);
}

TEST(layers_is_frozen)
{
    check_frozen(GENERATOR_LAYERS, false);
}

TEST(empty_is_frozen)
{
    check_frozen(GENERATOR_EMPTY, false);
}

TEST(heightmap_is_frozen)
{
    check_frozen(GENERATOR_HEIGHTMAP, false);
}

/* At the one, a voxel passes over pixels. At the other, a pixel spans chunks. */
TEST(heightmap_at_its_least_and_greatest_scale_is_frozen)
{
    Job job = {0};
    for (int i = 0; i < 2; i++) {
        const GeneratorSpec spec = with_param(standard_spec(GENERATOR_HEIGHTMAP, 1), "scale", i ? 1024 : 1.0 / 16);
        assert_ok(generator_create(&spec, &job.generators[i]));
    }
    for (int lod = 0; lod <= LOD_MAX; lod++)
        for (int y = 0; y <= 4 >> lod; y++) {
            add(&job, 0, lod, 0, y, 0);
            add(&job, 1, lod, 3210 >> lod, y, 1500 >> lod);
        }
    assert_int_equal(hash_of_nodes(&job, 1, NULL), frozen_at_extreme_scales);
    for (int i = 0; i < 2; i++) generator_destroy(job.generators[i]);
}

TEST(a_palette_and_veins_in_terrain_are_frozen)
{
    check_frozen(GENERATOR_TERRAIN, true);
}

TEST(a_palette_and_veins_in_a_heightmap_are_frozen)
{
    check_frozen(GENERATOR_HEIGHTMAP, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terrain_is_frozen),
        cmocka_unit_test(density_is_frozen),
        cmocka_unit_test(layers_is_frozen),
        cmocka_unit_test(empty_is_frozen),
        cmocka_unit_test(heightmap_is_frozen),
        cmocka_unit_test(heightmap_at_its_least_and_greatest_scale_is_frozen),
        cmocka_unit_test(a_palette_and_veins_in_terrain_are_frozen),
        cmocka_unit_test(a_palette_and_veins_in_a_heightmap_are_frozen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
