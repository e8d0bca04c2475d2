/* A ray gathers colour from front to back. Each round finds the next surface of a bundle's rays, asks whether the sun
 * reaches it, and adds its colour. Glass lets the ray go on. A liquid mirrors part of it, and swallows the rest by how
 * far it goes before it comes to a dry cell. */
#include "service/voxel/picture/painter.h"

#include "service/base/checkpoint.h"
#include "service/voxel/picture/shading.h"

enum { TILE_SIDE = 32, ROUNDS_MAX = 12 };

/* In voxels: a liquid hides all that lies farther in. */
#define LIQUID_REACH 32.0f

struct Painter {
    const PictureSpec *spec;
    BundleAimer *aim;
    Tracer *trace;
    Shader shader;
};

/* The rays of one bundle on their way. */
typedef struct {
    Bundle bundle;
    bool is_mirrored;
    Vec colors[BUNDLE_RAYS];    /* so far, times their opacity */
    float through[BUNDLE_RAYS]; /* the share that is still to come */
    float before[BUNDLE_RAYS];  /* how far a mirrored ray had come */
    Spot spots[BUNDLE_RAYS];
} Paths;

static void follow(Painter *painter, Paths *paths, RaySet rays);

Painter *painter_create(const PictureSpec *spec, SceneryReader *reader)
{
    Painter *painter = memory_zeroed(1, sizeof *painter);
    painter->spec = spec;
    painter->aim = KERNEL_PICK(bundle_aim);
    painter->trace = KERNEL_PICK(trace);
    painter->shader.reader = reader;
    painter->shader.daylight = daylight_at(spec->hour);
    return painter;
}

void painter_destroy(Painter *painter)
{
    free(painter);
}

/* All but the bundle. */
static void begin(Paths *paths, bool is_mirrored)
{
    paths->is_mirrored = is_mirrored;
    memset(paths->colors, 0, sizeof paths->colors);
    memset(paths->before, 0, sizeof paths->before);
    for (int ray = 0; ray < BUNDLE_RAYS; ray++) paths->through[ray] = 1;
}

static void add_color(Paths *paths, RaySet ray, Vec color, float opacity)
{
    paths->colors[ray] += vec_with_alpha(color, 1) * (paths->through[ray] * opacity);
    paths->through[ray] *= 1 - opacity;
}

/* Enough to get clear of a surface, given how floats round that far along a ray. */
static float clearance(const Spot *spot)
{
    return 0.001f + 2e-6f * spot->hit.distance;
}

static Vec above(const Spot *spot)
{
    const Vec away = spot->is_cross ? TOWARDS_SUN : face_normal(spot->hit.face);
    return spot->point + away * clearance(spot);
}

/* Where the box cuts through a coarse cell, the face is the box's own. */
static Face box_face_near(const Scenery *scenery, Vec point, Vec direction)
{
    Face nearest = FACE_POS_Y;
    float least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const float gap = fabsf(point[axis] - (direction[axis] > 0 ? scenery->low : scenery->high)[axis]);
        if (direction[axis] == 0 || gap >= least) continue;
        least = gap;
        nearest = (Face)(2 * axis + (direction[axis] > 0));
    }
    return nearest;
}

/* False after a failure. */
static inline bool place_spot(Painter *painter, Paths *paths, RaySet ray, const Hit *hit)
{
    SceneryReader *reader = painter->shader.reader;
    Spot *spot = &paths->spots[ray];
    spot->hit = *hit;
    spot->looks = scenery_looks(reader, hit->block);
    if (!spot->looks) return false;
    spot->direction = bundle_direction(&paths->bundle, ray);
    spot->point = bundle_start(&paths->bundle, ray) + spot->direction * hit->distance;
    spot->away = paths->before[ray] + hit->distance;
    if (hit->is_inside && hit->distance > paths->bundle.near[ray] + 2 * clearance(spot))
        spot->hit.face = (uint8_t)box_face_near(reader->scenery, spot->point, spot->direction);
    spot_orient(spot, &reader->scenery->camera);
    return true;
}

/* Returns the rays that found one. */
static RaySet find_spots(Painter *painter, Paths *paths, RaySet rays)
{
    Hit hits[BUNDLE_RAYS];
    const RaySet found = painter->trace(painter->shader.reader, &paths->bundle, rays, SEEK_SURFACE, hits);
    FOR_EACH_RAY (ray, found)
        if (!place_spot(painter, paths, ray, &hits[ray])) return 0;
    return found;
}

/* Shadows are not missed in a mirror. */
static RaySet find_sunlit(Painter *painter, const Paths *paths, RaySet rays)
{
    if (!rays || paths->is_mirrored) return rays;
    Bundle sunward = {0};
    RaySet facing = 0;
    FOR_EACH_RAY (ray, rays) {
        const Spot *spot = &paths->spots[ray];
        if (vec_dot(spot->normal, TOWARDS_SUN) <= 0 || spot->looks->glows) continue;
        /* Far away, one step of a slope casts little shadow on the next. */
        const Vec lift = face_normal(FACE_POS_Y) * (0.5f * spot->farness * spot->hit.leaf->size / CHUNK_SIDE);
        bundle_set(&sunward, ray, above(spot) + lift, TOWARDS_SUN, ENDLESS);
        facing |= ONE_RAY(ray);
    }
    return facing & ~painter->trace(painter->shader.reader, &sunward, facing, SEEK_SHADE, NULL);
}

/* The top of a liquid mirrors more, the flatter it is seen. */
static void add_mirror_images(Painter *painter, Paths *paths, RaySet rays)
{
    Paths mirrored;
    begin(&mirrored, true);
    mirrored.bundle = paths->bundle;
    float shares[BUNDLE_RAYS];
    RaySet strong = 0;
    FOR_EACH_RAY (ray, rays) {
        const Spot *spot = &paths->spots[ray];
        const Vec normal = shade_ripple_normal(&painter->shader, spot);
        const float along = vec_dot(spot->direction, normal), flat = 1 - fabsf(along);
        Vec direction = spot->direction - normal * (2 * along);
        direction[1] = fabsf(direction[1]);
        shares[ray] = 0.04f + 0.6f * flat * flat * flat * flat;
        bundle_set(&mirrored.bundle, ray, above(spot), direction, CAMERA_REACH);
        mirrored.before[ray] = spot->away;
        if (painter->spec->camera.has_eye && !paths->is_mirrored)
            strong |= ONE_RAY(ray);
        else
            mirrored.colors[ray] = sky_color(&painter->shader.daylight, direction) * spot->sky;
    }
    follow(painter, &mirrored, strong);
    FOR_EACH_RAY (ray, rays) add_color(paths, ray, mirrored.colors[ray], shares[ray]);
}

/* How far a ray goes from its spot before it leaves the box, or else LIQUID_REACH. */
static float way_out(const Scenery *scenery, const Spot *spot)
{
    float length = LIQUID_REACH;
    for (int axis = 0; axis < 3; axis++) {
        const float side = (spot->direction[axis] > 0 ? scenery->high : scenery->low)[axis];
        if (spot->direction[axis] != 0) length = LESSER(length, (side - spot->point[axis]) / spot->direction[axis]);
    }
    return length;
}

/* Returns the rays that come out again. An opaque bed is shaded here, in the sunshine of the surface above it. */
static RaySet cross_liquid(Painter *painter, Paths *paths, RaySet rays, RaySet sunlit)
{
    const Scenery *scenery = painter->shader.reader->scenery;
    RaySet from_above = 0;
    Bundle inside = paths->bundle;
    FOR_EACH_RAY (ray, rays) {
        const Hit *hit = &paths->spots[ray].hit;
        inside.near[ray] = hit->distance;
        inside.far[ray] = hit->distance + LIQUID_REACH;
        from_above |= (RaySet)(hit->face == FACE_POS_Y && hit->distance > paths->bundle.near[ray]) << ray;
    }
    if (from_above) add_mirror_images(painter, paths, from_above);
    Hit ends[BUNDLE_RAYS];
    const RaySet ended = painter->trace(painter->shader.reader, &inside, rays, SEEK_DRY_CELL, ends);
    FOR_EACH_RAY (ray, rays) {
        Spot *spot = &paths->spots[ray];
        const float length = ended >> ray & 1 ? ends[ray].distance - spot->hit.distance : way_out(scenery, spot);
        const float depth = ramp(0, LIQUID_REACH, length), deep = ramp(0, 1, 1.3f * depth / (depth + 0.29f));
        const Vec body = spot->color * vec_mix((Vec){0.7f, 1.3f, 1.05f}, (Vec){0.35f, 0.68f, 0.78f}, deep);
        const float least = 0.6f * spot->color[3];
        add_color(paths, ray, shade_haze(&painter->shader, spot, body), 1 - (1 - least) * (1 - deep));
        const uint8_t kind = ended >> ray & 1 ? scenery->kinds[ends[ray].block] : KIND_GAS;
        paths->bundle.near[ray] = spot->hit.distance + GREATER(length - clearance(spot), 0);
        if (kind == KIND_OPAQUE && place_spot(painter, paths, ray, &ends[ray])) {
            shade(&painter->shader, spot, sunlit >> ray & 1);
            add_color(paths, ray, shade_haze(&painter->shader, spot, spot->color), 1);
        }
        if (paths->through[ray] == 0) rays &= ~ONE_RAY(ray);
    }
    return rays;
}

/* The day's sky is so smooth that each square of four rays shares one colour. Stars are not. */
static void add_sky(const Painter *painter, Paths *paths, RaySet rays)
{
    const Daylight *daylight = &painter->shader.daylight;
    while (rays) {
        const RaySet first = (RaySet)__builtin_ctzll(rays);
        const RaySet alike =
            daylight->night > 0 || paths->is_mirrored ? ONE_RAY(first) : rays & UINT64_C(15) << (first & ~3u);
        const Vec color = sky_color(daylight, bundle_direction(&paths->bundle, first));
        FOR_EACH_RAY (ray, alike) add_color(paths, ray, color, 1);
        rays &= ~alike;
    }
}

static void follow(Painter *painter, Paths *paths, RaySet rays)
{
    const Scenery *scenery = painter->shader.reader->scenery;
    for (int round = 1; rays; round++) {
        const RaySet found = find_spots(painter, paths, rays), sunlit = find_sunlit(painter, paths, found);
        if (scenery->camera.has_eye) add_sky(painter, paths, rays & ~found);
        RaySet wet = 0;
        rays = 0;
        FOR_EACH_RAY (ray, found) {
            Spot *spot = &paths->spots[ray];
            const uint8_t kind = scenery->kinds[spot->hit.block];
            const bool is_last = round == ROUNDS_MAX || kind == KIND_OPAQUE;
            shade(&painter->shader, spot, sunlit >> ray & 1);
            paths->bundle.within[ray] = spot->hit.block;
            if (kind == KIND_LIQUID && !is_last) {
                wet |= ONE_RAY(ray);
                continue;
            }
            add_color(paths, ray, shade_haze(&painter->shader, spot, spot->color), is_last ? 1 : spot->color[3]);
            if (paths->through[ray] == 0) continue;
            const float cell = spot->hit.leaf->lod && kind == KIND_SHAPED ? spot->hit.leaf->size / CHUNK_SIDE : 0;
            paths->bundle.near[ray] = spot->hit.distance + (kind == KIND_SHAPED ? cell + clearance(spot) : 0);
            rays |= ONE_RAY(ray);
        }
        if (wet) rays |= cross_liquid(painter, paths, wet, sunlit);
    }
}

static int tiles_down(const Camera *camera)
{
    return (camera->height + TILE_SIDE - 1) / TILE_SIDE;
}

int painter_tile_count(const PictureSpec *spec)
{
    return tiles_down(&spec->camera) * ((spec->camera.width + TILE_SIDE - 1) / TILE_SIDE);
}

/* `left` and `top` count pixels. */
static void paint_bundle(Painter *painter, int left, int top, Rgba *pixels)
{
    const Camera *camera = &painter->spec->camera;
    const int across = camera->rays_across;
    const float step = 1 / (float)across;
    for (int y = top; y < LESSER(top + BUNDLE_SIDE, camera->height); y++)
        __builtin_prefetch(&pixels[y * camera->width + left], 1);
    Paths paths;
    begin(&paths, false);
    painter->aim(&paths.bundle, camera, left * across, top * across, step);
    follow(painter, &paths, ALL_RAYS);

    for (int ray = 0, pixel = 0; ray < BUNDLE_RAYS; pixel++) {
        Vec sum = {0};
        for (const int end = ray + across * across; ray < end; ray++) sum += paths.colors[ray];
        const int x = left + ray_column((RaySet)pixel), y = top + ray_row((RaySet)pixel);
        const Vec color = vec_with_alpha(sum / GREATER(sum[3], 1e-6f), sum[3] * step * step);
        if (x < camera->width && y < camera->height) pixels[y * camera->width + x] = vec_to_rgba(color);
    }
}

/* Tiles are numbered upwards first. Those above each other see much the same columns of land, and the rays that hit a
 * column then come before those that pass over it, so the generator lays it out once. */
Status painter_paint_tile(Painter *painter, int tile, Rgba *pixels)
{
    const Camera *camera = &painter->spec->camera;
    const int side = BUNDLE_SIDE / camera->rays_across;
    const int left = tile / tiles_down(camera) * TILE_SIDE,
              top = (tiles_down(camera) - 1 - tile % tiles_down(camera)) * TILE_SIDE;
    for (int y = top; y < LESSER(top + TILE_SIDE, camera->height); y += side) {
        TRY(checkpoint());
        for (int x = left; x < LESSER(left + TILE_SIDE, camera->width); x += side) paint_bundle(painter, x, y, pixels);
        TRY(painter->shader.reader->status);
    }
    return STATUS_OK;
}
