#include "service/base/simd.h"
#include "service/voxel/codec/chunk_blob.h"
#include "service/voxel/codec/mesh_blob.h"
#include "service/voxel/edit/outcome.h"
#include "tests/unit/sample_chunks.h"
#include "tests/unit/unit.h"

static void assert_same_cells(const Chunk *a, const Chunk *b)
{
    for (int i = 0; i < CHUNK_CELLS; i++)
        if (chunk_get(a, i) != chunk_get(b, i)) fail_msg("cell %d is %u, not %u", i, chunk_get(a, i), chunk_get(b, i));
    assert_int_equal(a->layout, b->layout);
}

/* Returns the encoding byte. Takes the chunk. */
static uint8_t assert_round_trip(Chunk *chunk)
{
    Buffer plain = {0};
    assert_ok(simd_select(SIMD_SCALAR));
    chunk_encode(chunk, &plain);
    for (SimdLevel level = SIMD_SCALAR + 1; level < SIMD_COUNT; level++) {
        if (simd_select(level) != STATUS_OK) continue;
        Buffer vector = {0};
        chunk_encode(chunk, &vector);
        assert_int_equal(vector.size, plain.size);
        assert_memory_equal(vector.data, plain.data, plain.size);
        buffer_free(&vector);
    }
    Chunk *decoded;
    assert_ok(chunk_decode(buffer_bytes(&plain), &decoded));
    assert_same_cells(decoded, chunk);
    const uint8_t encoding = plain.data[1];
    chunk_release(decoded);
    chunk_release(chunk);
    buffer_free(&plain);
    return encoding;
}

TEST(chunks_survive_every_encoding)
{
    static const uint32_t type_counts[] = {1, 2, 3, 4, 5, 16, 17, 256, 257, 1000, 65536};
    Random random = {1};
    bool used[256] = {0};
    for (size_t i = 0; i < COUNT_OF(type_counts); i++)
        for (int run_percent = 0; run_percent <= 99; run_percent += 33)
            used[assert_round_trip(sample_random_chunk(&random, type_counts[i], run_percent))] = true;
    for (int index = 0; index < CHUNK_CELLS; index += index < 70 || index > CHUNK_CELLS - 140 ? 1 : 67) {
        Chunk *air = chunk_create_uniform(BLOCK_AIR), *chunk = chunk_copy(air);
        chunk_fill(&chunk, index, 1, BLOCK_STONE);
        used[assert_round_trip(chunk)] = true;
        chunk_release(air);
    }
    Chunk *stripes = chunk_create(CHUNK_NARROW);
    for (int i = 0; i < CHUNK_CELLS; i++) stripes->cells[i] = (uint8_t)(i % 3);
    used[assert_round_trip(stripes)] = true;
    assert_true(used[0] && used[1] && used[2] && used[128 + 1] && used[128 + 2]);
}

/* Written by hand from docs/formats.md. Stored worlds hold these bytes, so they must always mean the same. */
TEST(version_1_bytes_keep_their_meaning)
{
    static const uint8_t uniform[] = {1, 0, 0x2c, 0x01};
    static const uint8_t runs[] = {1, 1, 2, 0, 0xac, 0x02, 3, 0, 1, 0, 4, 1, 0xf8, 0xff, 0x01};
    Chunk *chunk;
    assert_ok(chunk_decode((Bytes){uniform, sizeof uniform}, &chunk));
    assert_true(chunk_is_all(chunk, 300));
    chunk_release(chunk);

    assert_ok(chunk_decode((Bytes){runs, sizeof runs}, &chunk));
    for (int i = 0; i < CHUNK_CELLS; i++) assert_int_equal(chunk_get(chunk, i), i == 5 || i == 6 ? 300 : 0);
    Buffer blob = {0};
    chunk_encode(chunk, &blob);
    assert_int_equal(blob.size, sizeof runs);
    assert_memory_equal(blob.data, runs, sizeof runs);
    buffer_free(&blob);
    chunk_release(chunk);
}

/* Each cut is copied, so that AddressSanitizer sees a read past its end. */
static void assert_every_cut_is_refused(Bytes whole, Status (*decode)(Bytes bytes))
{
    assert_ok(decode(whole));
    for (size_t size = 0; size < whole.size; size += 1 + whole.size / 2000) {
        uint8_t *cut = memory_copy(whole.data, size);
        assert_int_equal(decode((Bytes){cut, size}), STATUS_DAMAGED);
        free(cut);
    }
}

static Status decode_chunk(Bytes bytes)
{
    Chunk *chunk = NULL;
    Status status = chunk_decode(bytes, &chunk);
    chunk_release(chunk);
    return status;
}

static Status decode_mesh(Bytes bytes)
{
    MeshHeader header;
    Mesh mesh;
    TRY(mesh_decode(bytes, &header, &mesh));
    mesh_free(&mesh);
    return STATUS_OK;
}

TEST(cut_off_chunk_blobs_are_refused)
{
    Random random = {2};
    for (int round = 0; round < 4; round++) {
        Chunk *chunk = sample_random_chunk(&random, round == 0 ? 1 : round * round * 40, round == 1 ? 0 : 99);
        Buffer blob = {0};
        chunk_encode(chunk, &blob);
        assert_every_cut_is_refused(buffer_bytes(&blob), decode_chunk);
        buffer_free(&blob);
        chunk_release(chunk);
    }
}

TEST(meshes_survive_and_cut_off_ones_are_refused)
{
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    Mesher *mesher = mesher_create();
    MeshInput inputs[6];
    sample_terrain(inputs, COUNT_OF(inputs), blocks);
    bool used[2] = {0};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Mesh mesh = mesher_build(mesher, &inputs[i], NULL), decoded;
        if (i == 0) mesh = (Mesh){mesh.quads, {1, 2}};
        const MeshHeader header = {3, true, 0xf1, 0x31, 0x0e};
        MeshHeader decoded_header;
        Buffer blob = {0};
        mesh_encode(&header, &mesh, &blob);
        used[blob.data[1]] = true;
        assert_ok(mesh_decode(buffer_bytes(&blob), &decoded_header, &decoded));
        assert_memory_equal(&decoded_header, &header, sizeof header);
        assert_memory_equal(decoded.counts, mesh.counts, sizeof mesh.counts);
        assert_memory_equal(decoded.quads, mesh.quads, mesh_quad_count(&mesh) * sizeof(Quad));
        assert_every_cut_is_refused(buffer_bytes(&blob), decode_mesh);
        mesh_free(&decoded);
        buffer_free(&blob);
        sample_release(&inputs[i]);
    }
    assert_true(used[0] && used[1]);
    mesher_destroy(mesher);
    block_table_release(blocks);
}

static Chunk *scribbled_on(Random *random, const Chunk *chunk, uint32_t type_count)
{
    Chunk *copy = chunk_copy(chunk);
    for (int64_t strokes = random_between(random, 1, 6); strokes; strokes--) {
        int index = 0;
        for (int axis = 0; axis < 3; axis++) index = index * 32 + (int)random_between(random, 0, 1) * 31;
        if (random_between(random, 0, 1))
            index ^= (int)random_between(random, 0, 31) << 5 * random_between(random, 0, 2);
        const int longest = random_between(random, 0, 3) ? 2 : 1500, length = (int)random_between(random, 1, longest);
        chunk_fill(&copy, index, LESSER(length, CHUNK_CELLS - index),
                   (BlockId)random_between(random, 0, type_count - 1));
    }
    return chunk_seal(copy);
}

TEST(a_diff_is_exactly_the_changed_cells_and_reaches_exactly_their_neighbours)
{
    Random random = {3};
    const ChunkPos pos = {{-1, 0, 5}};
    for (int round = 0; round < 200; round++) {
        const uint32_t type_count = round % 4 ? 3 : 400;
        Chunk *before = sample_random_chunk(&random, round % 3 ? type_count : 1, 90),
              *after = scribbled_on(&random, before, type_count);
        Diff diff = diff_between(before, after, 0, CHUNK_CELLS - 1);

        Reach expected = {box_nowhere, 0};
        uint64_t differing = 0, in_runs = 0;
        for (int i = 0; i < CHUNK_CELLS; i++) {
            if (chunk_get(before, i) == chunk_get(after, i)) continue;
            const int cell[3] = {i >> 10, i >> 5 & 31, i & 31};
            const VoxelPos voxel = {{cell[0] - 32, cell[1], cell[2] + 160}};
            differing++;
            expected.box = box_union(expected.box, (VoxelBox){voxel, voxel});
            for (int n = 0; n < 27; n++)
                expected.neighbours |=
                    1u << neighbourhood_index((cell[0] + n / 9 - 1) >> 5, (cell[1] + n / 3 % 3 - 1) >> 5,
                                              (cell[2] + n % 3 - 1) >> 5);
        }
        for (uint32_t i = 0; i < diff.count; i++) in_runs += diff.runs[i].length;
        const Reach reach = diff_reach(diff, pos);
        assert_int_equal(in_runs, differing);
        assert_int_equal(reach.neighbours, expected.neighbours);
        assert_memory_equal(&reach.box, &expected.box, sizeof reach.box);

        Buffer bytes = {0};
        Chunk *replayed = chunk_copy(before);
        diff_encode(diff, &bytes);
        assert_ok(diff_apply_encoded(buffer_bytes(&bytes), &replayed));
        assert_same_cells(replayed = chunk_seal(replayed), after);
        buffer_free(&bytes);
        free(diff.runs);
        chunk_release(replayed);
        chunk_release(before);
        chunk_release(after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_survive_every_encoding),
        cmocka_unit_test(version_1_bytes_keep_their_meaning),
        cmocka_unit_test(cut_off_chunk_blobs_are_refused),
        cmocka_unit_test(meshes_survive_and_cut_off_ones_are_refused),
        cmocka_unit_test(a_diff_is_exactly_the_changed_cells_and_reaches_exactly_their_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
