/* What history costs: on disk, for reading an old revision, for forking, and for a far node over many edits. */
#include "service/read/blobs.h"
#include "service/read/nodes.h"
#include "tests/bench/bench.h"
#include "tests/unit/random.h"
#include "tests/unit/sample_service.h"

#include <stdio.h>

enum { MANY = 100000, FEW = 1000, WINDOW = 64, READS = 200, ROUNDS = 21 };

typedef struct {
    int chunks; /* a power of ten, spread over the surface and below it */
    Random random;
    BlockId *placed; /* by chunk and cell, for up to FEW chunks: what the benchmark last put there */
} Spread;

/* Always a change: the block is none that terrain has, and differs from the last one put there. */
static Edit *keyed_edit(void *context, int number)
{
    static const BlockId blocks[] = {BLOCK_PLANKS, BLOCK_GLASS};
    Spread *spread = context;
    const int chunk = spread->chunks == MANY ? number : (int)random_between(&spread->random, 0, spread->chunks - 1);
    const int cell = (int)random_between(&spread->random, 0, CHUNK_CELLS - 1), side = spread->chunks == MANY ? 100 : 10;
    BlockId unused = 0, *last = spread->placed ? &spread->placed[(size_t)chunk * CHUNK_CELLS + cell] : &unused;
    *last = *last ? blocks[*last == blocks[0]] : blocks[random_next(&spread->random) & 1];
    const VoxelPos pos = {{chunk % side * 32 + (cell >> 10), -chunk / side / side * 32 + (cell >> 5 & 31),
                           chunk / side % side * 32 + (cell & 31)}};

    Edit *edit = sample_set_edit(pos, *last);
    char key[UUID_BYTES];
    uuid_create(key);
    edit_set_key(edit, "", key, random_next(&spread->random));
    return edit;
}

static void commit_spread(World *world, int commits, int chunks)
{
    Spread spread = {chunks, {1}, chunks <= FEW ? memory_zeroed((size_t)chunks * CHUNK_CELLS, sizeof(BlockId)) : NULL};
    if (sample_submit_many(world, commits, WINDOW, keyed_edit, &spread) != (uint64_t)commits) abort();
    free(spread.placed);
}

/* Returns the service with the commits in its world `main`. */
static SampleService measure_growth(const char *claim, int chunks)
{
    SampleService sample = sample_service_open();
    World *world = sample_find(&sample, "main");
    const uint64_t before = service_stats(sample.service).database_file_bytes;
    commit_spread(world, MANY, chunks);
    const double each = (double)(service_stats(sample.service).database_file_bytes - before) / MANY;
    if (chunks == MANY)
        printf("        %s: %.2f\n", claim, each);
    else
        bench_at_most(claim, each, 400);
    world_release(world);
    return sample;
}

static void reopen_without_cache(SampleService *sample)
{
    sample->options.cache_bytes = 0;
    sample_service_reopen(sample);
}

typedef struct {
    World *world;
    NodePos node;
    BlobKind kind;
    bool any_revision;
    Random random;
} Reading;

static void read_cold(void *context)
{
    Reading *reading = context;
    for (int i = 0; i < (reading->any_revision ? READS : 1); i++) {
        View view;
        const Blob *blob;
        const int64_t newest = world_revision(reading->world);
        must(view_open(reading->world, reading->any_revision ? random_between(&reading->random, 1, newest) : newest,
                       &view));
        if (reading->any_revision) {
            const Chunk *chunk;
            must(nodes_read(&view, reading->node, &chunk));
            chunk_release(chunk);
        } else {
            must(blob_read(&view, reading->kind, reading->node, &blob));
            shared_release(blob);
        }
        view_close(&view);
    }
}

static void compare_cold_reads(World *few, World *many)
{
    Contender contenders[] = {
        {.name = "1,000 commits", .run = read_cold, .context = &(Reading){few, .any_revision = true}},
        {.name = "100,000 commits", .run = read_cold, .context = &(Reading){many, .any_revision = true}}};
    bench_compare("Loading one chunk at a random revision, with no cache", contenders, COUNT_OF(contenders), ROUNDS,
                  READS);
    bench_at_most("time with 100,000 commits against 1,000", 1 / contenders[1].ratio, 2);
}

static void edit_once(void *context)
{
    static int number;
    sample_submit(context, sample_set_edit((VoxelPos){{5, 5, 5}}, number++ % 2 ? BLOCK_SAND : BLOCK_SNOW));
}

static void fork_once(void *context)
{
    static int number;
    char name[32];
    World *fork;
    snprintf(name, sizeof name, "fork-%d", number++);
    World *parent = sample_find(context, "main");
    must(catalog_fork(service_catalog(((SampleService *)context)->service), parent, name, MANY / 2, &fork));
    world_release(parent);
    world_release(fork);
}

static void compare_forking(SampleService *sample, World *world)
{
    Contender contenders[] = {{.name = "one small edit", .run = edit_once, .context = world},
                              {.name = "a fork", .run = fork_once, .context = sample}};
    bench_compare("In a world of 100,000 commits, until durable", contenders, COUNT_OF(contenders), 201, 1);
    bench_at_most("a fork's time against an edit's", 1 / contenders[1].ratio, 2);
}

/* A block of 20³ in each of the same 100,000 chunks, which is enough to show at every level. */
static Edit *brick_row(void *context, int number)
{
    (void)context;
    Edit *edit = edit_create();
    for (int chunk = number * FEW; chunk < (number + 1) * FEW; chunk++) {
        const VoxelPos corner = {{chunk % 100 * 32, -chunk / 10000 * 32, chunk / 100 % 100 * 32}};
        const VoxelBox box = {corner, {{corner.x + 19, corner.y + 19, corner.z + 19}}};
        edit_add_op(edit, OP_FILL)->fill = (Fill){shape_box(box), BLOCK_PLANKS, false};
    }
    return edit;
}

static void compare_far_nodes(SampleService *sample)
{
    World *edited = sample_find(sample, "main");
    sample_submit_many(edited, MANY / FEW, 2, brick_row, NULL);
    world_release(edited);
    reopen_without_cache(sample);
    edited = sample_find(sample, "main");
    World *untouched = sample_world(sample, "untouched", GENERATOR_TERRAIN);
    const NodePos node = {LOD_MAX, {{0, -1, 0}}};
    Contender contenders[] = {
        {.name = "as generated", .run = read_cold, .context = &(Reading){untouched, node, BLOB_MESH, false, {0}}},
        {.name = "over 100,000 edited chunks",
         .run = read_cold,
         .context = &(Reading){edited, node, BLOB_MESH, false, {0}}}};
    bench_compare("A level-7 mesh with its neighbours, with no cache", contenders, COUNT_OF(contenders), ROUNDS, 1);
    world_release(untouched);
    world_release(edited);
}

int main(void)
{
    puts("\nBytes that the worlds' file grows for each of 100,000 single-voxel commits with idempotency keys");
    SampleService one = measure_growth("in one chunk", 1), thousand = measure_growth("over 1,000 chunks", FEW);
    sample_service_close(&thousand);
    SampleService each = measure_growth("one commit a chunk", MANY);

    World *few = sample_world(&one, "few", GENERATOR_TERRAIN), *many = sample_find(&one, "main");
    commit_spread(few, FEW, 1);
    compare_forking(&one, many);
    world_release(few);
    world_release(many);
    reopen_without_cache(&one);
    few = sample_find(&one, "few");
    many = sample_find(&one, "main");
    compare_cold_reads(few, many);
    world_release(few);
    world_release(many);
    sample_service_close(&one);

    compare_far_nodes(&each);
    sample_service_close(&each);
    return 0;
}
