/* A mesh blob is refused, or gives quads that survive a round trip. */
#include "service/voxel/codec/mesh_blob.h"
#include "tests/fuzz/target.h"

static void try_input(Bytes input)
{
    MeshHeader header;
    Mesh first, second;
    if (!ACCEPTED(mesh_decode(input, &header, &first))) return;
    Buffer blob = {0};
    mesh_encode(&header, &first, &blob);
    const Status status = mesh_decode(buffer_bytes(&blob), &header, &second);
    assert(status == STATUS_OK && memcmp(first.counts, second.counts, sizeof first.counts) == 0);
    assert(memcmp(first.quads, second.quads, mesh_quad_count(&first) * sizeof(Quad)) == 0);
    mesh_free(&first);
    mesh_free(&second);
    buffer_free(&blob);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    Quad quads[128];
    for (uint32_t i = 0; i < COUNT_OF(quads); i++) quads[i] = quad_make(i * 33, 1, 2, (Face)(i % FACE_COUNT), 1, 0);
    mesh_encode(&(MeshHeader){.occlusion = true}, &(Mesh){quads, {choice % 100, 2, 1}}, sample);
}
