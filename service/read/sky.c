#include "service/read/sky.h"

#include "service/generated/scratch.h"
#include "service/read/edited_nodes.h"
#include "service/read/nodes.h"
#include "service/read/versions.h"
#include "service/values/cache_keys.h"

typedef struct {
    const View *view;
    int32_t x, z;
} Column;

typedef struct {
    Shared shared;
    int64_t revision;
} LastChange;

/* Moves down to the next chunk with edits, or below the range. */
static Status next_edited(const Column *column, int64_t *y)
{
    bool found = false;
    int32_t found_y = 0;
    if (*y >= INT32_MIN)
        TRY(edited_nodes_highest(column->view, (NodePos){0, {{column->x, (int32_t)*y, column->z}}}, &found, &found_y));
    *y = found ? found_y : INT64_MIN;
    return checkpoint();
}

static Status find_last_change(void *context, const void **object)
{
    const Column *column = context;
    int64_t revision = 0;
    for (int64_t y = INT32_MAX;; y--) {
        Stamp stamp;
        TRY(next_edited(column, &y));
        if (y < INT32_MIN) break;
        const ChunkPos pos = {{column->x, (int32_t)y, column->z}};
        TRY(versions_stamp(column->view, CHANNEL_VOXELS, pos, column->view->revision, &stamp));
        revision = GREATER(revision, stamp.revision);
    }
    LastChange *last = shared_create(sizeof *last);
    last->revision = revision;
    *object = last;
    return STATUS_OK;
}

/* Past the edge of a heightmap the sky stays open, and no depth of land can change that. */
static bool is_open_over_land(const Skyline *skyline, const Land *land, ChunkPos pos)
{
    const VoxelBox part = box_intersection(chunk_box(pos), generator_extent(land->generator));
    for (int64_t x = part.min.x; x <= part.max.x; x++)
        for (int64_t z = part.min.z; z <= part.max.z; z++)
            if (skyline->lowest[(x & 31) * CHUNK_SIDE + (z & 31)] == INT64_MIN) return true;
    return false;
}

/* `*above` is the chunk read before, for the caller to release. */
static Status scan(const Column *column, Skyline *skyline, const Chunk **above)
{
    const View *view = column->view;
    const Land *land = world_land(view->world);
    int64_t lowest, highest;
    const bool has_land =
        generator_top_range(land->generator, scratch_generator(), 0, column->x, column->z, &lowest, &highest);
    const int64_t land_bottom = world_bounds(view->world).min.y >> CHUNK_SHIFT;
    int64_t land_y = has_land ? highest >> CHUNK_SHIFT : INT64_MIN; /* the next chunk of land that may give shade */
    for (int64_t last_y = INT64_C(1) << 31; skyline->open_count > 0;) {
        int64_t y = last_y - 1;
        TRY(next_edited(column, &y));
        const bool is_edited = y >= land_y || land_y < land_bottom;
        if (!is_edited) y = land_y;
        if (y < INT32_MIN) break;
        const NodePos node = {0, {{column->x, (int32_t)y, column->z}}};
        const Chunk *chunk;
        TRY(nodes_read(view, node, &chunk));
        if (!skyline_passes(view->blocks, chunk))
            skyline_add(skyline, view->blocks, chunk, y == last_y - 1 ? *above : NULL, (int32_t)y);
        chunk_release(*above);
        *above = chunk;
        last_y = y;
        if (y != land_y) continue;
        /* What got through this land gets through more of the same, which may have no end. */
        const int64_t alike = generator_alike_down_to(land->generator, chunk_box(node.pos).max.y);
        land_y = is_edited ? y - 1 : LESSER(y - 1, alike >> CHUNK_SHIFT);
        if (!is_open_over_land(skyline, land, node.pos)) land_y = INT64_MIN;
    }
    return STATUS_OK;
}

static Status make_skyline(void *context, const void **object)
{
    const Column *column = context;
    const VoxelBox bounds = world_bounds(column->view->world);
    const ChunkPos floor = {{column->x, (int32_t)(bounds.min.y >> CHUNK_SHIFT), column->z}};
    const VoxelBox inside = box_intersection(chunk_box(floor), bounds);
    Skyline *skyline = skyline_create(box_is_empty(inside) ? 0 : (int)(box_side(inside, 0) * box_side(inside, 2)));
    const Chunk *above = NULL;
    const Status status = scan(column, skyline, &above);
    chunk_release(above);
    if (status == STATUS_OK)
        *object = skyline;
    else
        shared_release(skyline);
    return status;
}

static Status get_or_make(const Column *column, CachedKind kind, int64_t revision, CacheMaker *make,
                          const void **object)
{
    World *world = column->view->world;
    const CacheKey key =
        cache_key(kind, world_key(world_owner(world, revision)), revision, 0, (ChunkPos){{column->x, 0, column->z}});
    return cache_get_or_make(world_cache(world), &key, make, (void *)column, object);
}

Status sky_read(const View *view, int32_t x, int32_t z, const Skyline **skyline)
{
    const Column column = {view, x, z};
    const void *object = NULL;
    TRY(get_or_make(&column, CACHED_COLUMN_CHANGE, view->revision, find_last_change, &object));
    const int64_t revision = ((const LastChange *)object)->revision;
    shared_release(object);
    TRY(get_or_make(&column, CACHED_SKYLINE, revision, make_skyline, &object));
    *skyline = object;
    return STATUS_OK;
}
