/* A picture of the default terrain at 1280 by 720, beside Embree with the same land as quads. Both run on one thread,
 * and are timed by the processor time of the whole process. */
#include "service/read/nodes.h"
#include "service/read/picture.h"
#include "service/voxel/mesh/mesher.h"
#include "service/voxel/picture/shading.h"
#include "tests/bench/bench.h"
#include "tests/unit/sample_service.h"

#include <stdio.h>
#include <time.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define INTERSECT(scene, query) rtcIntersect1(scene, query, NULL)
#define OCCLUDED(scene, ray) rtcOccluded1(scene, ray, NULL)
#else
#include <embree3/rtcore.h>
#define CONTEXT (&(struct RTCIntersectContext){.instID = {RTC_INVALID_GEOMETRY_ID}})
#define INTERSECT(scene, query) rtcIntersect1(scene, CONTEXT, query)
#define OCCLUDED(scene, ray) rtcOccluded1(scene, CONTEXT, ray)
#endif

enum { WIDTH = 1280, HEIGHT = 720, TILE = 32, ROUNDS = 5 };

typedef struct {
    PictureSpec spec;
    SceneryReader reader;
    Buffer corners, indices; /* of the quads, as Embree takes them */
    size_t quad_count, node_count;
    RTCDevice device;
    RTCScene scene;
    float *our_distances, *their_distances; /* by pixel; CAMERA_REACH for the sky */
} Race;

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void add_quad(Race *race, const SceneryNode *leaf, Quad quad)
{
    const Face face = quad_face(quad);
    for (int corner = 0; corner < 4; corner++) {
        Vec point = {0};
        for (int axis = 0; axis < 3; axis++) {
            const bool is_far = axis == face_u_axis(face)   ? (corner ^ corner >> 1) & 1
                                : axis == face_v_axis(face) ? corner >> 1
                                                            : face % 2 == 0;
            point[axis] = (float)(quad_position(quad, axis) + is_far * quad_size(quad, axis));
        }
        point = leaf->corner + point * (leaf->size / CHUNK_SIDE);
        buffer_put(&race->corners, &point, sizeof point);
        buffer_put_u32(&race->indices, (uint32_t)(4 * race->quad_count) + (uint32_t)corner);
    }
    race->quad_count++;
}

/* Embree gets only the nodes that a ray of ours came to, with their faces merged, and does not pay for either. */
static void add_meshes(Race *race, const View *view, Mesher *mesher, const SceneryNode *node)
{
    for (int i = 0; i < 8; i++)
        if (node->children[i]) add_meshes(race, view, mesher, node->children[i]);
    if (!node->occupancy[MEDIUM_AIR] || chunk_is_all(node->cells, BLOCK_AIR)) return;
    const NodePos pos = {node->lod, box_nodes((VoxelBox){node->least, node->least}, node->lod).min};
    MeshInput input = {.blocks = view->blocks};
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) {
        NodePos beside = pos;
        if (abs(i / 9 - 1) + abs(i / 3 % 3 - 1) + abs(i % 3 - 1) == 1)
            node_neighbour(pos, i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1, &beside);
        must(nodes_read(view, beside, &input.chunks[i]));
    }
    const Mesh mesh = mesher_build(mesher, &input, NULL);
    for (uint32_t i = 0; i < mesh_surface_count(&mesh); i++) add_quad(race, node, mesh.quads[i]);
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) chunk_release(input.chunks[i]);
    race->node_count++;
}

static void build_with_embree(Race *race)
{
    if (race->scene) rtcReleaseScene(race->scene);
    race->scene = rtcNewScene(race->device);
    RTCGeometry geometry = rtcNewGeometry(race->device, RTC_GEOMETRY_TYPE_QUAD);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, race->corners.data, 0,
                               sizeof(Vec), 4 * race->quad_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4, race->indices.data, 0,
                               4 * sizeof(uint32_t), race->quad_count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(race->scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(race->scene);
}

static struct RTCRay embree_ray(Vec start, Vec direction)
{
    return (struct RTCRay){start[0], start[1],     start[2],          0, direction[0], direction[1], direction[2],
                           0,        CAMERA_REACH, .mask = UINT32_MAX};
}

static void trace_bundle_with_embree(Race *race, int left, int top, bool with_shadows)
{
    Bundle bundle;
    KERNEL_PICK(bundle_aim)(&bundle, &race->spec.camera, left, top, 1);
    FOR_EACH_RAY (ray, ALL_RAYS) {
        const Vec start = bundle_start(&bundle, ray), direction = bundle_direction(&bundle, ray);
        struct RTCRayHit query = {embree_ray(start, direction), {.geomID = RTC_INVALID_GEOMETRY_ID}};
        INTERSECT(race->scene, &query);
        race->their_distances[(top + ray_row(ray)) * WIDTH + left + ray_column(ray)] = query.ray.tfar;
        if (!with_shadows || query.hit.geomID == RTC_INVALID_GEOMETRY_ID) continue;
        Vec normal = vec_unit((Vec){query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z});
        if (vec_dot(normal, direction) > 0) normal = -normal;
        if (vec_dot(normal, TOWARDS_SUN) <= 0) continue;
        struct RTCRay sunward = embree_ray(start + direction * query.ray.tfar + normal * 0.02f, TOWARDS_SUN);
        OCCLUDED(race->scene, &sunward);
    }
}

static void trace_bundle(Race *race, int left, int top)
{
    Bundle bundle;
    Hit hits[BUNDLE_RAYS];
    KERNEL_PICK(bundle_aim)(&bundle, &race->spec.camera, left, top, 1);
    const RaySet found = KERNEL_PICK(trace)(&race->reader, &bundle, ALL_RAYS, SEEK_SURFACE, hits);
    FOR_EACH_RAY (ray, ALL_RAYS)
        race->our_distances[(top + ray_row(ray)) * WIDTH + left + ray_column(ray)] =
            found >> ray & 1 ? hits[ray].distance : CAMERA_REACH;
}

typedef enum { OURS, EMBREE, EMBREE_WITH_SHADOWS } Tracing;

/* Both take the pixels in the same order: in tiles, and those in bundles. */
static void trace_all(Race *race, Tracing tracing)
{
    for (int left = 0; left < WIDTH; left += TILE)
        for (int top = 0; top < HEIGHT; top += TILE)
            for (int y = top; y < LESSER(top + TILE, HEIGHT); y += BUNDLE_SIDE)
                for (int x = left; x < left + TILE; x += BUNDLE_SIDE)
                    if (tracing == OURS)
                        trace_bundle(race, x, y);
                    else
                        trace_bundle_with_embree(race, x, y, tracing == EMBREE_WITH_SHADOWS);
}

static void run_ours(void *race)
{
    trace_all(race, OURS);
}

static void run_embree(void *race)
{
    trace_all(race, EMBREE);
}

/* In a new data directory, so it generates and lights the land, and paints the textures. Then once more. */
static void time_pictures(const PictureSpec *spec, double *first, double *second)
{
    SampleService sample = sample_service_open();
    World *world = sample_find(&sample, "main");
    for (int i = 0; i < 2; i++) {
        const double started = processor_seconds();
        View view;
        Buffer png = {0};
        must(view_open(world, REVISION_NEWEST, &view));
        must(picture_png(&view, spec, NULL, &png));
        view_close(&view);
        buffer_free(&png);
        *(i ? second : first) = processor_seconds() - started;
    }
    world_release(world);
    sample_service_close(&sample);
}

static void compare_first_pictures(Race *race)
{
    enum { FIRST, SECOND, BUILD, TRACE, RATIO, FIGURES };
    double figures[FIGURES][ROUNDS], medians[FIGURES];
    for (int round = 0; round < ROUNDS; round++) {
        time_pictures(&race->spec, &figures[FIRST][round], &figures[SECOND][round]);
        const double started = processor_seconds();
        build_with_embree(race);
        figures[BUILD][round] = processor_seconds() - started;
        trace_all(race, EMBREE_WITH_SHADOWS);
        figures[TRACE][round] = processor_seconds() - started - figures[BUILD][round];
        figures[RATIO][round] = figures[FIRST][round] / (figures[BUILD][round] + figures[TRACE][round]);
    }
    for (int i = 0; i < FIGURES; i++) medians[i] = bench_median(figures[i], ROUNDS);
    printf("\nA picture of %zu nodes, which are %zu quads for Embree\n", race->node_count, race->quad_count);
    printf("  Embree builds in %.0f ms, and traces primary and shadow rays in %.0f ms\n", 1e3 * medians[BUILD],
           1e3 * medians[TRACE]);
    printf("  a first PNG takes %.0f ms, and a second %.0f ms\n", 1e3 * medians[FIRST], 1e3 * medians[SECOND]);
    bench_at_most("a first picture's processor time, against Embree's", medians[RATIO], 1);
}

/* False if the two do not see the same land. They differ where levels meet, as the quads leave cracks there. */
static bool compare_primary_rays(Race *race)
{
    Contender contenders[] = {{.name = "Embree's single rays", .run = run_embree, .context = race},
                              {.name = "ours", .run = run_ours, .context = race}};
    bench_use_thread_time();
    bench_compare("A primary ray", contenders, COUNT_OF(contenders), ROUNDS, WIDTH * HEIGHT);
    int alike = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        alike += fabsf(race->our_distances[i] - race->their_distances[i]) <= 1e-3f * race->our_distances[i];
    printf("  %.1f and %.1f million rays a second; %.2f%% end at the same place\n",
           WIDTH * HEIGHT / contenders[0].seconds / 1e6, WIDTH * HEIGHT / contenders[1].seconds / 1e6,
           100.0 * alike / (WIDTH * HEIGHT));
    bench_at_least("primary rays, against Embree's", contenders[1].ratio, 0.6);
    return alike > WIDTH * HEIGHT * 0.99;
}

static void gather_scene(Race *race, const View *view)
{
    race->reader = (SceneryReader){scenery_create(&race->spec.camera, box_everywhere, view->blocks, SIZE_MAX),
                                   picture_source(view), STATUS_OK};
    Painter *painter = painter_create(&race->spec, &race->reader);
    Rgba *pixels = memory_alloc(sizeof *pixels * WIDTH * HEIGHT);
    for (int tile = 0; tile < painter_tile_count(&race->spec); tile++) must(painter_paint_tile(painter, tile, pixels));
    free(pixels);
    painter_destroy(painter);
    Mesher *mesher = mesher_create();
    add_meshes(race, view, mesher, race->reader.scenery->root);
    mesher_destroy(mesher);
}

int main(void)
{
    static float distances[2][WIDTH * HEIGHT];
    Race race = {.spec = {camera_at((Point){{66.3, 31.2, -22.4}}, 20, 2, WIDTH, HEIGHT), NOON},
                 .device = rtcNewDevice("threads=1"),
                 .our_distances = distances[0],
                 .their_distances = distances[1]};
    SampleService sample = sample_service_open();
    World *world = sample_find(&sample, "main");
    View view;
    must(view_open(world, REVISION_NEWEST, &view));
    gather_scene(&race, &view);
    compare_first_pictures(&race);
    const bool agree = compare_primary_rays(&race);

    rtcReleaseScene(race.scene);
    rtcReleaseDevice(race.device);
    buffer_free(&race.corners);
    buffer_free(&race.indices);
    scenery_destroy(race.reader.scenery);
    view_close(&view);
    world_release(world);
    sample_service_close(&sample);
    return !agree;
}
