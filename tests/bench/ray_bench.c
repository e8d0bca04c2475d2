/* Rays of 64 voxels over the default terrain, half of which hit, beside a walk that looks at every voxel.
 * With a file name, it instead writes the first of its two sets of rays there, as a ray blob. */
#include "service/voxel/generator/generator.h"
#include "service/voxel/query/ray.h"
#include "tests/bench/bench.h"
#include "tests/unit/random.h"

#include <math.h>
#include <stdio.h>

enum { LAND_CHUNKS = 24, RAY_LENGTH = 64, RAY_COUNT = 32768, ROUNDS = 31, SOLIDS = 1 << MATTER_SOLID };

/* A cube of chunks around the spawn. */
typedef struct {
    VoxelSource source;
    ChunkPos first;
    Chunk *chunks[LAND_CHUNKS][LAND_CHUNKS][LAND_CHUNKS];
} Land;

typedef struct {
    const VoxelSource *source;
    const Ray *rays;
    RayHit *hits;
} Batch;

static void must(Status status)
{
    if (status == STATUS_OK) return;
    fprintf(stderr, "%s\n", status_detail());
    exit(1);
}

static Chunk **land_slot(Land *land, ChunkPos pos)
{
    return &land->chunks[pos.x - land->first.x][pos.y - land->first.y][pos.z - land->first.z];
}

static Status chunk_at(void *context, ChunkPos pos, const Chunk **chunk)
{
    *chunk = *land_slot(context, pos);
    return STATUS_OK;
}

static Land *land_create(void)
{
    GeneratorSpec spec;
    generator_spec_init(&spec, GENERATOR_TERRAIN, 1);
    Generator *generator;
    must(generator_create(&spec, &generator));
    GeneratorScratch *scratch = generator_scratch_create();

    Land *land = memory_zeroed(1, sizeof *land);
    ChunkPos centre = voxel_chunk(generator_spawn(generator, scratch));
    ChunkBox box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = centre.axis[axis] - LAND_CHUNKS / 2;
        box.max.axis[axis] = box.min.axis[axis] + LAND_CHUNKS - 1;
    }
    land->first = box.min;
    land->source = (VoxelSource){chunk_at, land, block_table_create(BLOCK_BUILTIN_COUNT),
                                 box_union(chunk_box(box.min), chunk_box(box.max)), NULL};
    FOR_EACH_CHUNK (pos, box) *land_slot(land, pos) = generator_generate(generator, scratch, (NodePos){0, pos});
    generator_scratch_destroy(scratch);
    generator_destroy(generator);
    return land;
}

static void land_destroy(Land *land)
{
    ChunkBox box = box_nodes(land->source.bounds, 0);
    FOR_EACH_CHUNK (pos, box) chunk_release(*land_slot(land, pos));
    block_table_release(land->source.blocks);
    free(land);
}

/* In any direction, from 2 to 32 voxels above the ground or the trees, in a square of `spread` voxels a side. */
static Ray random_ray(const VoxelSource *source, int64_t spread, Random *random)
{
    VoxelBox across = box_grown(source->bounds, (spread - box_side(source->bounds, 0)) / 2);
    VoxelBox inner = box_grown(source->bounds, -2 * (int64_t)RAY_LENGTH);
    RayHit ground = {0};
    while (!ground.hit || ground.distance == 0) {
        Point top = {{random_real(random, (double)across.min.x, (double)across.max.x), (double)inner.max.y,
                      random_real(random, (double)across.min.z, (double)across.max.z)}};
        must(ray_cast(source, (Ray){top, {{0, -1, 0}}, (double)box_side(inner, 1)}, SOLIDS, &ground));
    }
    ground.point.y += random_real(random, 2, 32);
    double rise = random_real(random, -1, 1), bearing = random_real(random, 0, 2 * M_PI), run = sqrt(1 - rise * rise);
    return (Ray){ground.point, {{run * cos(bearing), rise, run * sin(bearing)}}, RAY_LENGTH};
}

/* A toss of a coin says whether each is to hit. */
static void choose_rays(const VoxelSource *source, int64_t spread, Ray *rays)
{
    Random random = {1};
    for (int i = 0; i < RAY_COUNT; i++) {
        bool should_hit = random_next(&random) % 2;
        RayHit hit;
        do {
            rays[i] = random_ray(source, spread, &random);
            must(ray_cast(source, rays[i], SOLIDS, &hit));
        } while (hit.hit != should_hit);
    }
}

/* The textbook traversal, for a direction of length 1. It knows no small blocks, and finds only the voxel. */
static RayHit walk_every_voxel(const VoxelSource *source, const Ray *ray)
{
    VoxelPos voxel;
    int step[3];
    double next[3], stride[3];
    for (int axis = 0; axis < 3; axis++) {
        double origin = ray->origin.axis[axis], direction = ray->direction.axis[axis];
        voxel.axis[axis] = (int64_t)floor(origin);
        step[axis] = direction < 0 ? -1 : 1;
        stride[axis] = 1 / fabs(direction);
        next[axis] = fabs(floor(origin) + (direction >= 0) - origin) * stride[axis];
    }
    const Chunk *chunk;
    ChunkPos held = voxel_chunk(voxel);
    must(source->chunk_at(source->context, held, &chunk));
    for (;;) {
        BlockId block = chunk_get(chunk, voxel_cell_index(voxel));
        if (block != BLOCK_AIR && source->blocks->types[block]->matter == MATTER_SOLID)
            return (RayHit){.hit = true, .voxel = voxel};
        int axis = next[1] < next[0];
        if (next[2] < next[axis]) axis = 2;
        if (next[axis] > ray->max_distance) return (RayHit){0};
        voxel.axis[axis] += step[axis];
        next[axis] += stride[axis];
        if (voxel.axis[axis] >> CHUNK_SHIFT == held.axis[axis]) continue;
        held = voxel_chunk(voxel);
        must(source->chunk_at(source->context, held, &chunk));
    }
}

static void run_plain_walk(void *context)
{
    Batch *batch = context;
    for (int i = 0; i < RAY_COUNT; i++) batch->hits[i] = walk_every_voxel(batch->source, &batch->rays[i]);
}

static void read_rays(void *context, size_t first, size_t count, Ray *rays)
{
    memcpy(rays, ((Batch *)context)->rays + first, count * sizeof *rays);
}

static void take_hits(void *context, const RayHit *hits, size_t count)
{
    Batch *rest = context;
    memcpy(rest->hits, hits, count * sizeof *hits);
    rest->hits += count;
}

static void run_ray_cast(void *context)
{
    Batch batch = *(Batch *)context;
    must(ray_cast_all(batch.source, (RayList){RAY_COUNT, read_rays, take_hits, &batch}, SOLIDS));
}

/* False if the two do not find the same voxels. */
static bool compare(const VoxelSource *source, int64_t spread, const char *title)
{
    static Ray rays[RAY_COUNT];
    static RayHit plain_hits[RAY_COUNT], our_hits[RAY_COUNT];
    choose_rays(source, spread, rays);

    Batch plain = {source, rays, plain_hits}, ours = {source, rays, our_hits};
    Contender contenders[] = {{.name = "a plain walk, voxel by voxel", .run = run_plain_walk, .context = &plain},
                              {.name = "ray_cast_all", .run = run_ray_cast, .context = &ours}};
    bench_compare(title, contenders, COUNT_OF(contenders), ROUNDS, RAY_COUNT);

    int hits = 0, disagreements = 0;
    for (int i = 0; i < RAY_COUNT; i++) {
        hits += our_hits[i].hit;
        disagreements += our_hits[i].hit != plain_hits[i].hit ||
                         !box_contains((VoxelBox){plain_hits[i].voxel, plain_hits[i].voxel}, our_hits[i].voxel);
    }
    printf("  %.1f%% of the rays hit; the two disagree on %d\n", 100.0 * hits / RAY_COUNT, disagreements);
    bench_at_least("millions of rays a second", RAY_COUNT / contenders[1].seconds / 1e6, 2);
    return disagreements == 0;
}

static int write_rays(const VoxelSource *source, const char *path)
{
    static struct {
        uint32_t version, count;
        Ray rays[RAY_COUNT];
    } blob;
    blob.version = 1;
    blob.count = RAY_COUNT;
    choose_rays(source, 64, blob.rays);
    FILE *file = fopen(path, "wb");
    if (file && fwrite(&blob, sizeof blob, 1, file) == 1 && fclose(file) == 0) return 0;
    perror(path);
    return 1;
}

int main(int count, char **words)
{
    Land *land = land_create();
    if (count > 1) return write_rays(&land->source, words[1]);
    /* The chunks of the first fit in a processor's cache; the second waits mostly for memory. */
    bool agree = compare(&land->source, 64, "A ray of 64 voxels, from within 64 by 64 voxels of the default terrain");
    agree &= compare(&land->source, 512, "The same, scattered over 512 by 512 voxels");
    land_destroy(land);
    return !agree;
}
