/* Meshing and encoding mixed chunks of the default terrain, with each instruction set.
 * With a file name, it instead writes those chunks there, for measuring other meshers on them: for each, 34³ block
 * ids of one byte, the chunk and one cell around it, x slowest and z fastest. */
#include "service/base/simd.h"
#include "service/voxel/codec/chunk_blob.h"
#include "service/voxel/codec/mesh_blob.h"
#include "tests/bench/bench.h"
#include "tests/unit/naive_mesher.h"
#include "tests/unit/sample_chunks.h"

#include <lz4.h>
#include <stdio.h>

enum { CHUNKS = 128, ROUNDS = 41 };

static MeshInput inputs[CHUNKS];
static Buffer chunk_blobs[CHUNKS];
static Mesh meshes[CHUNKS];
static Mesher *mesher;

typedef struct {
    SimdLevel simd;
    bool occlusion, skirts;
    size_t output; /* quads or bytes, in all */
} Setting;

static void mesh_naively(void *context)
{
    static Quad quads[NAIVE_QUADS_MAX];
    Setting *setting = context;
    setting->output = 0;
    for (int i = 0; i < CHUNKS; i++) {
        inputs[i].occlusion = setting->occlusion;
        setting->output += naive_mesh(&inputs[i], quads);
    }
}

static void mesh_greedily(void *context)
{
    Setting *setting = context;
    simd_select(setting->simd);
    setting->output = 0;
    for (int i = 0; i < CHUNKS; i++) {
        inputs[i].occlusion = setting->occlusion;
        inputs[i].skirts = setting->skirts;
        const Mesh mesh = mesher_build(mesher, &inputs[i], NULL);
        setting->output += mesh_quad_count(&mesh);
    }
}

static void compress_raw(void *context)
{
    static BlockId ids[CHUNK_CELLS];
    static char packed[LZ4_COMPRESSBOUND(sizeof ids)];
    Setting *setting = context;
    setting->output = 0;
    for (int i = 0; i < CHUNKS; i++) {
        chunk_read(inputs[i].chunks[NEIGHBOURHOOD_CENTRE], 0, CHUNK_CELLS, ids);
        setting->output += (size_t)LZ4_compress_default((const char *)ids, packed, sizeof ids, sizeof packed);
    }
}

static void encode_chunks(void *context)
{
    Setting *setting = context;
    simd_select(setting->simd);
    setting->output = 0;
    for (int i = 0; i < CHUNKS; i++) {
        chunk_blobs[i].size = 0;
        chunk_encode(inputs[i].chunks[NEIGHBOURHOOD_CENTRE], &chunk_blobs[i]);
        setting->output += chunk_blobs[i].size;
    }
}

static void decode_chunks(void *context)
{
    (void)context;
    for (int i = 0; i < CHUNKS; i++) {
        Chunk *chunk;
        if (chunk_decode(buffer_bytes(&chunk_blobs[i]), &chunk) != STATUS_OK) abort();
        chunk_release(chunk);
    }
}

static void encode_meshes(void *context)
{
    static Buffer blob;
    Setting *setting = context;
    setting->output = 0;
    for (int i = 0; i < CHUNKS; i++) {
        blob.size = 0;
        mesh_encode(&(MeshHeader){0}, &meshes[i], &blob);
        setting->output += blob.size;
    }
}

static void serve_meshes(void *context)
{
    static Buffer blob;
    (void)context;
    for (int i = 0; i < CHUNKS; i++) {
        Chunk *centre;
        if (chunk_decode(buffer_bytes(&chunk_blobs[i]), &centre) != STATUS_OK) abort();
        MeshInput input = inputs[i];
        input.chunks[NEIGHBOURHOOD_CENTRE] = centre;
        const Mesh mesh = mesher_build(mesher, &input, NULL);
        blob.size = 0;
        mesh_encode(&(MeshHeader){0}, &mesh, &blob);
        chunk_release(centre);
    }
}

/* After the first contender, adds one for each instruction set that this processor has. Returns how many there are. */
static int add_sets(Contender *contenders, Setting *settings, void (*run)(void *context))
{
    int count = 1;
    for (SimdLevel simd = 0; simd < SIMD_COUNT; simd++) {
        if (!simd_supported(simd)) continue;
        settings[count] = settings[0];
        settings[count].simd = simd;
        contenders[count] = (Contender){.name = simd_names[simd], .run = run, .context = &settings[count]};
        count++;
    }
    return count;
}

static void compare_meshers(const char *title, bool occlusion, bool skirts)
{
    Setting settings[SIMD_COUNT + 1] = {{.occlusion = occlusion, .skirts = skirts}};
    Contender contenders[SIMD_COUNT + 1] = {
        {.name = "naive, a quad for each face", .run = mesh_naively, .context = settings}};
    const int count = add_sets(contenders, settings, mesh_greedily);
    bench_compare(title, contenders, count, ROUNDS, CHUNKS);
    printf("  %zu quads a chunk, for %zu faces\n", settings[1].output / CHUNKS, settings[0].output / CHUNKS);
    bench_at_least("the best mesher against the naive one", contenders[count - 1].ratio, 10);
}

static void compare_encoders(void)
{
    Setting settings[SIMD_COUNT + 4] = {{0}};
    Contender contenders[SIMD_COUNT + 4] = {
        {.name = "the raw chunk through lz4", .run = compress_raw, .context = settings}};
    int count = add_sets(contenders, settings, encode_chunks);
    contenders[count++] = (Contender){.name = "decoding", .run = decode_chunks};
    contenders[count++] = (Contender){.name = "decoding, meshing and encoding", .run = serve_meshes};
    contenders[count] = (Contender){.name = "encoding its mesh", .run = encode_meshes, .context = &settings[count]};
    bench_compare("Encoding a mixed chunk", contenders, count + 1, ROUNDS, CHUNKS);
    printf("  a chunk blob has %zu bytes, the raw chunk through lz4 %zu, and a mesh blob %zu\n",
           settings[1].output / CHUNKS, settings[0].output / CHUNKS, settings[count].output / CHUNKS);
    bench_at_most("the blob's size against lz4 alone", (double)settings[1].output / (double)settings[0].output, 0.4);
}

static int write_chunks(const char *path)
{
    FILE *file = fopen(path, "wb");
    for (int i = 0; file && i < CHUNKS; i++)
        for (int cell = 0; cell < 34 * 34 * 34; cell++)
            fputc(neighbourhood_block(&inputs[i], cell / (34 * 34) - 1, cell / 34 % 34 - 1, cell % 34 - 1), file);
    if (file && fclose(file) == 0) return 0;
    perror(path);
    return 1;
}

int main(int count, char **words)
{
    sample_terrain(inputs, CHUNKS, block_table_create(BLOCK_BUILTIN_COUNT));
    if (count > 1) return write_chunks(words[1]);
    mesher = mesher_create();
    bench_use_thread_time();
    for (int i = 0; i < CHUNKS; i++) {
        meshes[i] = mesher_build(mesher, &inputs[i], NULL);
        meshes[i].quads = memory_copy(meshes[i].quads, mesh_quad_count(&meshes[i]) * sizeof(Quad));
    }
    compare_meshers("Meshing a mixed chunk, masks included", false, false);
    compare_meshers("The same with occlusion and skirts, as it is served", true, true);
    compare_encoders();
    return 0;
}
