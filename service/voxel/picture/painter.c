/* A ray gathers colour from front to back. Each round finds the next surface of a bundle's rays, asks whether the sun
 * reaches it, and adds its colour. Glass lets the ray go on. A liquid mirrors part of it, and swallows the rest by how
 * far it goes before it comes to a dry cell. */
#include "service/voxel/picture/painter.h"

#include "service/base/checkpoint.h"
#include "service/voxel/picture/shading.h"

enum { TILE_SIDE = 32, ROUNDS_MAX = 12 };

/* In voxels: a liquid hides all that lies farther in. */
#define LIQUID_REACH 48.0f
#define ENDLESS 1e9f

struct Painter {
    const PictureSpec *spec;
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
    Shaded shaded[BUNDLE_RAYS];
} Paths;

static void follow(Painter *painter, Paths *paths, RaySet rays);

Painter *painter_create(const PictureSpec *spec, SceneryReader *reader)
{
    Painter *painter = memory_zeroed(1, sizeof *painter);
    painter->spec = spec;
    painter->trace = KERNEL_PICK(trace);
    painter->shader.reader = reader;
    painter->shader.daylight = daylight_at(spec->hour);
    return painter;
}

void painter_destroy(Painter *painter)
{
    free(painter);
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
    const Vec away = spot->looks->is_plant && spot->hit.leaf->lod == 0 ? TOWARDS_SUN : face_normal(spot->hit.face);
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

/* Returns the rays that found one. */
static RaySet find_spots(Painter *painter, Paths *paths, RaySet rays)
{
    SceneryReader *reader = painter->shader.reader;
    Hit hits[BUNDLE_RAYS];
    RaySet found = painter->trace(reader, &paths->bundle, rays, SEEK_SURFACE, hits);
    FOR_EACH_RAY (ray, found) {
        const Vec direction = bundle_direction(&paths->bundle, ray);
        Spot *spot = &paths->spots[ray];
        *spot = (Spot){hits[ray], scenery_looks(reader, hits[ray].block),
                       bundle_start(&paths->bundle, ray) + direction * hits[ray].distance, direction,
                       paths->before[ray] + hits[ray].distance};
        if (!spot->looks) found &= ~(1u << ray);
        if (spot->hit.is_inside && spot->hit.distance > paths->bundle.near[ray])
            spot->hit.face = (uint8_t)box_face_near(reader->scenery, spot->point, direction);
    }
    return found;
}

static RaySet find_sunlit(Painter *painter, const Paths *paths, RaySet rays)
{
    Bundle sunward = {0};
    RaySet facing = 0;
    FOR_EACH_RAY (ray, rays) {
        if (!spot_faces_sun(&paths->spots[ray])) continue;
        bundle_set(&sunward, ray, above(&paths->spots[ray]), TOWARDS_SUN, ENDLESS);
        facing |= 1u << ray;
    }
    return facing & ~painter->trace(painter->shader.reader, &sunward, facing, SEEK_SHADE, NULL);
}

/* The top of a liquid mirrors more, the flatter it is seen. */
static void add_mirror_images(Painter *painter, Paths *paths, RaySet rays)
{
    Paths mirrored = {.is_mirrored = true};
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
        mirrored.through[ray] = 1;
        mirrored.before[ray] = spot->away;
        if (painter->spec->camera.has_eye && !paths->is_mirrored)
            strong |= 1u << ray;
        else
            mirrored.colors[ray] = sky_color(&painter->shader.daylight, direction) * paths->shaded[ray].sky;
    }
    follow(painter, &mirrored, strong);
    FOR_EACH_RAY (ray, rays) add_color(paths, ray, mirrored.colors[ray], shares[ray]);
}

/* Returns the rays that come out again. */
static RaySet cross_liquid(Painter *painter, Paths *paths, RaySet rays)
{
    const Scenery *scenery = painter->shader.reader->scenery;
    RaySet from_above = 0;
    Bundle inside = paths->bundle;
    FOR_EACH_RAY (ray, rays) {
        const Hit *hit = &paths->spots[ray].hit;
        inside.near[ray] = hit->distance;
        inside.far[ray] = hit->distance + LIQUID_REACH;
        from_above |= (RaySet)(hit->face == FACE_POS_Y && !hit->is_inside) << ray;
    }
    if (from_above) add_mirror_images(painter, paths, from_above);
    Hit ends[BUNDLE_RAYS];
    const RaySet ended = painter->trace(painter->shader.reader, &inside, rays, SEEK_DRY_CELL, ends);
    FOR_EACH_RAY (ray, rays) {
        const Spot *spot = &paths->spots[ray];
        const float length = ended >> ray & 1 ? ends[ray].distance - spot->hit.distance : LIQUID_REACH;
        const float depth = ramp(0, LIQUID_REACH, length), deep = 1.2f * depth / (depth + 0.2f);
        Shaded body = paths->shaded[ray];
        body.color *= vec_mix((Vec){0.7f, 1.3f, 1.05f, 1}, (Vec){0.35f, 0.68f, 0.78f, 1}, deep);
        const float least = spot->hit.is_inside ? 0.3f : 0.6f * body.color[3];
        add_color(paths, ray, shade_haze(&painter->shader, spot, body), least + (1 - least) * ramp(0, 1, deep));
        const bool ends_in_air = ended >> ray & 1 && scenery->kinds[ends[ray].block] == KIND_GAS;
        paths->bundle.near[ray] = spot->hit.distance + GREATER(length - (ends_in_air ? 0 : clearance(spot)), 0);
    }
    return ended & rays;
}

static void follow(Painter *painter, Paths *paths, RaySet rays)
{
    const Scenery *scenery = painter->shader.reader->scenery;
    for (int round = 1; rays; round++) {
        const RaySet found = find_spots(painter, paths, rays), sunlit = find_sunlit(painter, paths, found);
        if (scenery->camera.has_eye)
            FOR_EACH_RAY (ray, rays & ~found)
                add_color(paths, ray, sky_color(&painter->shader.daylight, bundle_direction(&paths->bundle, ray)), 1);
        RaySet wet = 0;
        rays = 0;
        FOR_EACH_RAY (ray, found) {
            const Spot *spot = &paths->spots[ray];
            const uint8_t kind = scenery->kinds[spot->hit.block];
            const bool is_last = round == ROUNDS_MAX || kind == KIND_OPAQUE;
            const Shaded shaded = paths->shaded[ray] = shade(&painter->shader, spot, sunlit >> ray & 1);
            paths->bundle.within[ray] = spot->hit.block;
            if (kind == KIND_LIQUID && !is_last) {
                wet |= 1u << ray;
                continue;
            }
            add_color(paths, ray, shade_haze(&painter->shader, spot, shaded), is_last ? 1 : shaded.color[3]);
            if (paths->through[ray] == 0) continue;
            const float cell = spot->hit.leaf->lod && kind == KIND_SHAPED ? spot->hit.leaf->size / CHUNK_SIDE : 0;
            paths->bundle.near[ray] = spot->hit.distance + (kind == KIND_SHAPED ? cell + clearance(spot) : 0);
            rays |= 1u << ray;
        }
        if (wet) rays |= cross_liquid(painter, paths, wet);
    }
}

static int tiles_across(const Camera *camera)
{
    return (camera->width + TILE_SIDE - 1) / TILE_SIDE;
}

int painter_tile_count(const PictureSpec *spec)
{
    return tiles_across(&spec->camera) * ((spec->camera.height + TILE_SIDE - 1) / TILE_SIDE);
}

/* `left` and `top` count rays, not pixels. */
static void paint_bundle(Painter *painter, int left, int top, Rgba *pixels)
{
    const Camera *camera = &painter->spec->camera;
    const int across = painter->spec->rays_across;
    const float step = 1 / (float)across;
    Paths paths;
    paths.is_mirrored = false;
    for (RaySet ray = 0; ray < BUNDLE_RAYS; ray++) {
        const int x = left + (int)ray % BUNDLE_WIDTH, y = top + (int)ray / BUNDLE_WIDTH;
        Vec start, direction;
        camera_ray(camera, ((float)x + 0.5f) * step, ((float)y + 0.5f) * step, &start, &direction);
        bundle_set(&paths.bundle, ray, start, direction, camera->has_eye ? CAMERA_REACH : ENDLESS);
        paths.colors[ray] = vec_all(0);
        paths.through[ray] = 1;
        paths.before[ray] = 0;
    }
    follow(painter, &paths, ALL_RAYS);

    for (int y = 0, row = top / across; y < BUNDLE_HEIGHT && row < camera->height; y += across, row++)
        for (int x = 0, column = left / across; x < BUNDLE_WIDTH && column < camera->width; x += across, column++) {
            Vec sum = {0};
            for (int down = y; down < y + across; down++)
                for (int right = x; right < x + across; right++) sum += paths.colors[down * BUNDLE_WIDTH + right];
            const Vec color = vec_with_alpha(sum / GREATER(sum[3], 1e-6f), sum[3] * step * step);
            pixels[(size_t)row * (size_t)camera->width + (size_t)column] = vec_to_rgba(color);
        }
}

Status painter_paint_tile(Painter *painter, int tile, Rgba *pixels)
{
    const Camera *camera = &painter->spec->camera;
    const int across = painter->spec->rays_across;
    const int left = tile % tiles_across(camera) * TILE_SIDE, top = tile / tiles_across(camera) * TILE_SIDE;
    const int right = LESSER(left + TILE_SIDE, camera->width), bottom = LESSER(top + TILE_SIDE, camera->height);
    for (int y = top * across; y < bottom * across; y += BUNDLE_HEIGHT) {
        TRY(checkpoint());
        for (int x = left * across; x < right * across; x += BUNDLE_WIDTH) paint_bundle(painter, x, y, pixels);
        TRY(painter->shader.reader->status);
    }
    return STATUS_OK;
}
