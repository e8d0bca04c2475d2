/* A ray blob is refused, or each of its rays can be cast, and a hit lies on its voxel and within its reach. */
#include "api/wire/ray_blob.h"
#include "tests/fuzz/target.h"

/* Every chunk is the same: air, with a stone here and there. */
static Status chunk_at(void *context, ChunkPos pos, const Chunk **chunk)
{
    (void)pos;
    *chunk = context;
    return STATUS_OK;
}

static const VoxelSource *scattered_stones(void)
{
    static VoxelSource source;
    if (source.context) return &source;
    static BlockId ids[CHUNK_CELLS];
    for (int i = 0; i < CHUNK_CELLS; i += 331) ids[i] = BLOCK_STONE;
    source =
        (VoxelSource){chunk_at, chunk_from_ids(ids), block_table_create(BLOCK_BUILTIN_COUNT), box_everywhere, NULL};
    return &source;
}

static void try_input(Bytes input)
{
    size_t count;
    if (!ACCEPTED(ray_blob_check(input, &count))) return;
    for (size_t i = 0; i < count; i++) {
        Ray ray;
        ray_blob_read(input, i, 1, &ray);
        RayHit hit;
        const Status status = ray_cast(scattered_stones(), ray, 1 << MATTER_SOLID, &hit);
        assert(status == STATUS_OK && hit.distance >= 0 && hit.distance <= ray.max_distance);
        assert(!hit.hit || voxel_cell_index(hit.voxel) % 331 == 0);
        for (int axis = 0; axis < 3; axis++) {
            const double inset = hit.point.axis[axis] - (double)hit.voxel.axis[axis];
            assert(inset >= 0 && inset <= 1);
        }
    }
}

static void write_sample(unsigned choice, Buffer *sample)
{
    const double rays[][7] = {{0.5, choice % 40, -3, 1, -1, 0.25, 300}, {-7, 2.5, 9, choice % 90, 0, -64, -1}};
    buffer_put_u32(sample, 1);
    buffer_put_u32(sample, COUNT_OF(rays));
    buffer_put(sample, rays, sizeof rays);
}
