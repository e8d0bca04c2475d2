#include "service/read/queries.h"

#include "service/base/hash.h"
#include "service/read/nodes.h"
#include "service/voxel/grid/pos_map.h"
#include "service/voxel/query/obstacle.h"

enum { CHECK_EVERY = 16 };
enum { SLAB_VOXELS = 1 << 23, HELD_CHUNKS_MAX = 1024, SPAWN_REACH = 256, SPAWN_STEP = 4, SPAWN_RINGS = 8 };

Status query_region(const View *view, VoxelBox box, Volume *volume)
{
    *volume = (Volume){0};
    TRY(limit_box("the region", box, LIMIT_REGION_VOXELS));
    return nodes_read_volume(view, box, 0, volume);
}

Status query_summary(const View *view, VoxelBox box, Tally *counts, uint64_t *hash)
{
    TRY(limit_box("the summary", box, LIMIT_VOXELS_VISITED));
    /* The hash runs in raw order, x slowest, so the box is read in slabs of x that never cross a chunk's border. */
    const int64_t fitting = SLAB_VOXELS / (box_side(box, 1) * box_side(box, 2)), thickness = GREATER(fitting, 1);
    HashStream *stream = hash_stream_open();
    Status status = STATUS_OK;
    for (VoxelBox slab = box; slab.min.x <= box.max.x && status == STATUS_OK; slab.min.x = slab.max.x + 1) {
        slab.max.x = LESSER(box.max.x, LESSER(slab.min.x | (CHUNK_SIDE - 1), slab.min.x + thickness - 1));
        Volume volume;
        status = nodes_read_volume(view, slab, 0, &volume);
        tally_add_ids(counts, volume.cells, volume_cell_count(&volume));
        hash_stream_add(stream, volume.cells, volume_cell_count(&volume) * sizeof *volume.cells);
        volume_free(&volume);
    }
    *hash = hash_stream_close(stream);
    return status;
}

/* Keeps the chunks that one request has read, because its rays mostly cross the same few. Uniform ones cost nothing;
 * when there are too many others, all of those are let go. */
typedef struct {
    const View *view;
    VoxelSource source;
    PosMap positions;
    const Chunk **chunks;
    size_t held, asked;
    bool sifts; /* a chunk with none of the obstacles counts as air */
    IdSet obstacles;
} Reading;

static void let_go(Reading *reading, bool of_all)
{
    for (uint32_t i = 0; i < reading->positions.count; i++) {
        if (!reading->chunks[i] || (!of_all && reading->chunks[i]->layout == CHUNK_UNIFORM)) continue;
        chunk_release(reading->chunks[i]);
        reading->chunks[i] = NULL;
    }
    reading->held = 0;
}

static Status chunk_at(void *context, ChunkPos pos, const Chunk **chunk)
{
    Reading *reading = context;
    if (++reading->asked % CHECK_EVERY == 0) TRY(checkpoint());
    uint32_t count = reading->positions.count, number = pos_map_add(&reading->positions, pos);
    if (number == count) *ARRAY_PUSH(reading->chunks, count) = NULL;
    if (!reading->chunks[number]) {
        TRY(limit_chunks("the request", count));
        if (reading->held == HELD_CHUNKS_MAX) let_go(reading, false);
        TRY(nodes_read(reading->view, (NodePos){0, pos}, &reading->chunks[number]));
        if (reading->sifts && !chunk_may_hold(reading->chunks[number], &reading->obstacles)) {
            chunk_release(reading->chunks[number]);
            reading->chunks[number] = land_air(world_land(reading->view->world));
        }
        reading->held += reading->chunks[number]->layout != CHUNK_UNIFORM;
    }
    *chunk = reading->chunks[number];
    return STATUS_OK;
}

static void begin_reading(Reading *reading, const View *view)
{
    *reading = (Reading){.view = view, .source = {chunk_at, reading, view->blocks, world_bounds(view->world), NULL}};
}

/* Nearly every chunk that is not empty holds something solid, so that is not worth asking. */
static void begin_probing(Reading *reading, const View *view, Obstacles obstacles)
{
    begin_reading(reading, view);
    reading->source.ignored = obstacles.ignored;
    reading->sifts = obstacles.ignored || !(obstacles.matter_mask >> MATTER_SOLID & 1);
    for (uint32_t id = 0; reading->sifts && id < view->blocks->count; id++)
        if (block_is_obstacle(view->blocks, (BlockId)id, obstacles.matter_mask) &&
            !block_is_ignored(&reading->source, (BlockId)id))
            id_set_add(&reading->obstacles, (BlockId)id);
}

static Status end_reading(Reading *reading, Status status)
{
    let_go(reading, true);
    pos_map_free(&reading->positions);
    free((void *)reading->chunks);
    return status;
}

Status query_rays(const View *view, RayList rays, Obstacles obstacles)
{
    Reading reading;
    begin_probing(&reading, view, obstacles);
    return end_reading(&reading, ray_cast_all(&reading.source, rays, obstacles.matter_mask));
}

Status query_sweeps(const View *view, const Sweep *sweeps, size_t count, Obstacles obstacles, SweepHit *hits)
{
    uint64_t cost = 0;
    for (size_t i = 0; i < count; i++)
        if (__builtin_add_overflow(cost, sweep_cost(sweeps[i]), &cost)) cost = UINT64_MAX;
    TRY(limit_voxels("the request", cost, LIMIT_VOXELS_VISITED));

    Reading reading;
    begin_probing(&reading, view, obstacles);
    Status status = STATUS_OK;
    for (size_t i = 0; i < count && status == STATUS_OK; i++)
        status = sweep_box(&reading.source, sweeps[i], obstacles.matter_mask, &hits[i]);
    return end_reading(&reading, status);
}

Status query_surface(const View *view, ChunkPos pos, ChunkSurface *surface)
{
    Reading reading;
    begin_reading(&reading, view);
    return end_reading(&reading, surface_find(&reading.source, pos, surface));
}

static Status matter_at(Reading *reading, VoxelPos pos, Matter *matter)
{
    const Chunk *chunk = NULL;
    if (box_contains(reading->source.bounds, pos)) TRY(chunk_at(reading, voxel_chunk(pos), &chunk));
    const BlockType *type = reading->source.blocks->types[chunk ? chunk_get(chunk, voxel_cell_index(pos)) : BLOCK_AIR];
    *matter = type->collides || type->matter != MATTER_SOLID ? type->matter : MATTER_GAS;
    return STATUS_OK;
}

/* Climbs out of whatever is at `feet`, then falls, and tells whether that ends on something solid. */
static Status settle(Reading *reading, VoxelPos *feet, bool *safe)
{
    const int64_t start = feet->y;
    Matter matter = MATTER_GAS;
    int clear = 0;
    for (; clear < 2 && feet->y - start < SPAWN_REACH; feet->y++) {
        TRY(matter_at(reading, *feet, &matter));
        clear = matter == MATTER_GAS ? clear + 1 : 0;
    }
    while (clear == 2 && matter == MATTER_GAS && start - feet->y < SPAWN_REACH) {
        feet->y--;
        TRY(matter_at(reading, *feet, &matter));
    }
    feet->y++;
    *safe = clear == 2 && matter == MATTER_SOLID && box_contains(box_everywhere, *feet);
    return STATUS_OK;
}

static Status search_spawn(Reading *reading, VoxelPos *spawn)
{
    for (int ring = 0; ring <= SPAWN_RINGS; ring++)
        for (int way = 0; way < 9; way++) {
            if ((ring == 0) != (way == 4)) continue;
            const int64_t reach = (int64_t)ring * ring * SPAWN_STEP;
            VoxelPos feet = {{spawn->x + (way / 3 - 1) * reach, spawn->y, spawn->z + (way % 3 - 1) * reach}};
            bool safe;
            TRY(settle(reading, &feet, &safe));
            if (!safe) continue;
            *spawn = feet;
            return STATUS_OK;
        }
    return STATUS_OK;
}

VoxelPos query_spawn(const View *view)
{
    VoxelPos spawn = world_info(view->world)->spawn;
    Reading reading;
    begin_reading(&reading, view);
    end_reading(&reading, view->revision ? search_spawn(&reading, &spawn) : STATUS_OK);
    return spawn;
}
