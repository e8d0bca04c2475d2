#include "service/read/picture.h"

#include "service/base/hash.h"
#include "service/generated/scratch.h"
#include "service/read/edited_nodes.h"
#include "service/read/lighting.h"
#include "service/read/nodes.h"
#include "service/runtime/latch.h"
#include "service/values/cache_keys.h"
#include "service/voxel/picture/png_file.h"

#include <inttypes.h>

enum { TILES_FOR_A_HELPER = 32 };

/* The highest voxel of a column of nodes, as generated at their level. */
typedef struct {
    Shared shared;
    int64_t y;
} LandTop;

/* Most nodes that rays come to are sky. This tells for a whole column at the cost of generating one of them. */
static bool is_above_land(const Land *land, Cache *cache, NodePos node)
{
    const CacheKey key = cache_key(CACHED_LAND_TOP, land->id, 0, node.lod, (ChunkPos){{node.pos.x, 0, node.pos.z}});
    LandTop *top = (LandTop *)cache_get(cache, &key);
    if (!top) {
        int64_t lowest;
        top = shared_create(sizeof *top);
        if (!generator_top_range(land->generator, scratch_generator(), node.lod, node.pos.x, node.pos.z, &lowest,
                                 &top->y))
            top->y = INT64_MIN;
        cache_put(cache, &key, top);
    }
    const bool is_above = node_box(node).min.y > top->y;
    shared_release(top);
    return is_above;
}

/* Land with no surface is the same at all levels: sky, or else under ground or water. */
static Status may_be_filled(void *context, NodePos node, bool with_finer, bool *may)
{
    const View *view = context;
    const Land *land = world_land(view->world);
    TRY(checkpoint());
    TRY(edited_nodes_has(view, node, may));
    *may = *may || (with_finer && generator_may_have_surface(land->generator, scratch_generator(), node)) ||
           !is_above_land(land, world_cache(view->world), node);
    return STATUS_OK;
}

static Status read_cells(void *view, NodePos node, const Chunk **cells)
{
    return nodes_read(view, node, cells);
}

static Status read_light(void *view, ChunkPos pos, const Chunk **light)
{
    return lighting_read(view, pos, light);
}

static Status read_texture(void *context, const char *name, const Mipmap **texture)
{
    World *world = ((const View *)context)->world;
    const uint64_t owner = hash_bytes(name, strlen(name), (uint64_t)world_key(world));
    const CacheKey key =
        cache_key(CACHED_TEXTURE, (int64_t)owner, (int64_t)world_appearance(world).serial, 0, (ChunkPos){{0}});
    if ((*texture = cache_get(world_cache(world), &key))) return STATUS_OK;
    TRY(checkpoint());
    Buffer png = {0};
    const Status status = world_texture(world, name, &png);
    if (status == STATUS_OK) *texture = mipmap_from_png(buffer_bytes(&png));
    if (*texture) cache_put(world_cache(world), &key, *texture);
    buffer_free(&png);
    return status == STATUS_NOT_FOUND ? STATUS_OK : status;
}

ScenerySource picture_source(const View *view)
{
    return (ScenerySource){(void *)view, read_cells, may_be_filled, read_light, read_texture};
}

Status picture_check(const Camera *camera)
{
    if (camera->width > LIMIT_PICTURE_SIDE || camera->height > LIMIT_PICTURE_SIDE)
        return FAIL(STATUS_TOO_LARGE,
                    "the picture is %d by %d pixels, and the limit is %d a side; give a smaller width and height",
                    camera->width, camera->height, LIMIT_PICTURE_SIDE);
    if (camera_ray_count(camera) > LIMIT_PICTURE_RAYS)
        return FAIL(STATUS_TOO_LARGE,
                    "width times height times samples is %" PRId64 ", and the limit is %d; lower one of them",
                    camera_ray_count(camera), LIMIT_PICTURE_RAYS);
    for (int axis = 0; axis < 3; axis++)
        if (box_side(camera->box, axis) > LIMIT_PICTURE_BOX_SIDE)
            return FAIL(STATUS_TOO_LARGE,
                        "the box is %" PRId64 " voxels along %c, and the limit for a picture is %d; take a smaller box",
                        box_side(camera->box, axis), "xyz"[axis], LIMIT_PICTURE_BOX_SIDE);
    return STATUS_OK;
}

/* A shared object. A helper may get its slot long after the picture is done, so it uses what is borrowed only if it
 * could join: that is, raise `painters` from above 0. The last painter to leave opens the latch. */
typedef struct {
    Shared shared;
    _Atomic int painters, next_tile;
    _Atomic bool has_failed;
    Failure failure; /* the first */
    Latch finished;
    Pool *pool;
    World *world;
    int64_t revision;
    const PictureSpec *spec;
    Scenery *scenery;
    Rgba *pixels;
} Canvas;

typedef struct {
    Task task;
    Canvas *canvas;
} Helper;

static void paint_tiles(Canvas *canvas, const View *view, bool gives_way)
{
    SceneryReader reader = {canvas->scenery, picture_source(view), STATUS_OK};
    Painter *painter = painter_create(canvas->spec, &reader);
    while (!canvas->has_failed && !(gives_way && pool_waiting(canvas->pool))) {
        const int tile = canvas->next_tile++;
        if (tile >= painter_tile_count(canvas->spec)) break;
        const Status status = painter_paint_tile(painter, tile, canvas->pixels);
        if (status != STATUS_OK && !atomic_exchange(&canvas->has_failed, true))
            failure_capture(&canvas->failure, status);
    }
    painter_destroy(painter);
}

static void leave(Canvas *canvas)
{
    if (--canvas->painters == 0) latch_open(&canvas->finished);
}

static void help(Task *task)
{
    Helper *helper = CONTAINER_OF(task, Helper, task);
    Canvas *canvas = helper->canvas;
    int painters = canvas->painters;
    while (painters && !atomic_compare_exchange_weak(&canvas->painters, &painters, painters + 1)) continue;
    if (painters) {
        View view;
        task_begin_work(&canvas->has_failed);
        if (view_open(canvas->world, canvas->revision, &view) == STATUS_OK) paint_tiles(canvas, &view, true);
        view_close(&view);
        task_begin_work(NULL);
        leave(canvas);
    }
    shared_release(canvas);
    free(helper);
}

static void call_helpers(Canvas *canvas)
{
    const int count = LESSER(pool_free_slots(canvas->pool), painter_tile_count(canvas->spec) / TILES_FOR_A_HELPER);
    for (int i = 0; i < count; i++) {
        Helper *helper = memory_copy(&(Helper){{.owner = world_key(canvas->world)}, canvas}, sizeof *helper);
        shared_retain(canvas);
        pool_submit(canvas->pool, &helper->task, help);
    }
}

Status picture_png(const View *view, const PictureSpec *spec, Pool *pool, Buffer *png)
{
    const uint32_t width = (uint32_t)spec->camera.width, height = (uint32_t)spec->camera.height;
    Canvas *canvas = shared_create(sizeof *canvas);
    *canvas =
        (Canvas){canvas->shared,
                 .painters = 1,
                 .finished = LATCH_CLOSED,
                 .pool = pool,
                 .world = view->world,
                 .revision = view->revision,
                 .spec = spec,
                 .scenery = scenery_create(&spec->camera, world_bounds(view->world), view->blocks, LIMIT_PICTURE_BYTES),
                 .pixels = memory_alloc((size_t)width * height * sizeof(Rgba))};
    if (pool) call_helpers(canvas);
    paint_tiles(canvas, view, false);
    leave(canvas);
    latch_wait(&canvas->finished);
    scenery_destroy(canvas->scenery);
    const Status status = canvas->has_failed ? failure_raise(&canvas->failure) : STATUS_OK;
    if (status == STATUS_OK) png_file_put(png, canvas->pixels, width, height);
    free(canvas->pixels);
    shared_release(canvas);
    return status;
}
