/* Prints hashes of all that the kernels make with one instruction set, to compare with another machine's. It needs no
 * library but libc, so that it can be cross-compiled. */
#include "service/base/hash.h"
#include "service/base/text.h"
#include "service/voxel/codec/runs.h"
#include "service/voxel/query/ray.h"
#include "tests/unit/sample_chunks.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t hash_land(GeneratorKind kind, bool has_own_blocks)
{
    GeneratorSpec spec;
    Generator *generator;
    generator_spec_init(&spec, kind, 7);
    spec.elevation = sample_elevation();
    if (has_own_blocks) sample_own_blocks(&spec, BLOCK_BUILTIN_COUNT);
    if (generator_create(&spec, &generator) != STATUS_OK) abort();
    GeneratorScratch *scratch = generator_scratch_create();
    uint64_t hash = 0;
    for (int lod = 0; lod < LOD_COUNT; lod++)
        for (int end = -1; end <= 1; end++) {
            const int32_t middle = end * ((INT32_MAX >> lod) - 1);
            const ChunkBox box = {{{middle - 1, lod ? -1 : -3, middle}}, {{middle + 1, lod ? 0 : 2, middle + 1}}};
            FOR_EACH_CHUNK (pos, box) {
                Chunk *chunk = generator_generate(generator, scratch, (NodePos){lod, pos});
                hash = hash_bytes(&hash, sizeof hash, chunk_hash(chunk));
                chunk_release(chunk);
            }
        }
    generator_scratch_destroy(scratch);
    generator_destroy(generator);
    return hash;
}

static Status neighbour_at(void *context, ChunkPos pos, const Chunk **chunk)
{
    *chunk = ((MeshInput *)context)->chunks[neighbourhood_index(pos.x, pos.y, pos.z)];
    return STATUS_OK;
}

static void make_rays(void *context, size_t first, size_t count, Ray *rays)
{
    (void)context;
    Random random = {first + 1};
    for (Ray *ray = rays; ray != rays + count; ray++) {
        for (int axis = 0; axis < 3; axis++) ray->origin.axis[axis] = random_real(&random, -40, 72);
        for (int axis = 0; axis < 3; axis++) ray->direction.axis[axis] = random_real(&random, -1, 1);
        ray->max_distance = 64;
    }
}

static void hash_hits(void *context, const RayHit *hits, size_t count)
{
    uint64_t *hash = context;
    for (const RayHit *hit = hits; hit != hits + count; hit++) {
        *hash = hash_bytes(&hit->voxel, sizeof hit->voxel, *hash + hit->block);
        *hash = hash_bytes(hit->normal, sizeof hit->normal, *hash);
        *hash = hash_bytes(&hit->point, sizeof hit->point, *hash);
        *hash = hash_bytes(&hit->distance, sizeof hit->distance, *hash);
    }
}

static void print_neighbourhood_hashes(void)
{
    static uint16_t ends[RUN_ENDS_ROOM];
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    while (blocks->count < 300) {
        BlockType type = block_type_named("");
        snprintf(type.name, sizeof type.name, "type_%u", blocks->count);
        type.opacity = blocks->count % 3 ? 1 : 0.5;
        type.size[1] = blocks->count % 7 ? 1 : 0.5;
        block_table_add(blocks, &type, NULL);
    }
    MeshInput inputs[24];
    Random random = {1};
    sample_terrain(inputs, COUNT_OF(inputs), blocks);
    Mesher *mesher = mesher_create();
    uint64_t meshes = 0, runs = 0, rays = 0;
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        for (int n = 0; i % 4 == 0 && n < NEIGHBOURHOOD_SIZE; n++) {
            chunk_release(inputs[i].chunks[n]);
            inputs[i].chunks[n] = sample_random_chunk(&random, 20 + 14 * i, 70);
        }
        inputs[i].occlusion = i % 3;
        const Mesh mesh = mesher_build(mesher, &inputs[i], NULL);
        const Chunk *centre = inputs[i].chunks[NEIGHBOURHOOD_CENTRE];
        meshes = hash_bytes(mesh.quads, mesh_quad_count(&mesh) * sizeof(Quad), meshes);
        if (centre->layout == CHUNK_NARROW)
            runs = hash_bytes(ends, sizeof *ends * (size_t)KERNEL_PICK(find_run_ends)(centre->cells, ends), runs);
        const VoxelSource source = {neighbour_at, &inputs[i], blocks, {{{-32, -32, -32}}, {{63, 63, 63}}}, NULL};
        if (KERNEL_PICK(ray_walk)(&source, &(RayList){1000, make_rays, hash_hits, &rays}, 1 << MATTER_SOLID) !=
            STATUS_OK)
            abort();
        sample_release(&inputs[i]);
    }
    printf("meshes %016" PRIx64 "\nruns %016" PRIx64 "\nrays %016" PRIx64 "\n", meshes, runs, rays);
    mesher_destroy(mesher);
    block_table_release(blocks);
}

int main(int count, char **words)
{
    SimdLevel level = 0;
    while (level < SIMD_COUNT && !(count == 2 && text_equal_caseless(words[1], simd_names[level]))) level++;
    if (level == SIMD_COUNT || simd_select(level) != STATUS_OK) {
        fputs("usage: kernel_hashes SET, with a set that this processor has\n", stderr);
        return 2;
    }
    for (GeneratorKind kind = 0; kind < GENERATOR_COUNT; kind++)
        for (int own = 0; own <= generator_takes_own_blocks(kind); own++)
            printf("%s%s %016" PRIx64 "\n", generator_names[kind], own ? " with own blocks" : "", hash_land(kind, own));
    print_neighbourhood_hashes();
    return 0;
}
