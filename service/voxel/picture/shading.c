/* Light adds up as the square of a colour, so a surface's colour is scaled by the root of all that falls on it. */
#include "service/voxel/picture/shading.h"

#define SUNLIGHT ((Vec){1.16f, 0.98f, 0.7f})
#define SKYLIGHT ((Vec){0.44f, 0.49f, 0.6f})
#define GROUNDLIGHT ((Vec){0.37f, 0.35f, 0.32f})
#define EMBERLIGHT ((Vec){1.7f, 0.75f, 0.22f})
#define FLAMELIGHT ((Vec){2.1f, 1.25f, 0.5f})
#define LEAST_LIGHT ((Vec){0.005f, 0.006f, 0.009f})
#define EYE_LIGHT ((Vec){0.07f, 0.07f, 0.08f})
/* A box is cut open, so even its caves get this much of the sky. */
#define LEAST_SKY_IN_BOX 0.4f

enum { LIT_WITHIN = 224 }; /* voxels from an eye */

typedef struct {
    bool is_opaque;
    Vec light; /* 1, sky and block; zeros where light does not spread */
} Neighbour;

static Neighbour neighbour_at(SceneryReader *reader, SceneryNode *leaf, VecInts cell, bool is_lit)
{
    const Scenery *scenery = reader->scenery;
    const Neighbour open_air = {false, {1, 1, 0}};
    const int64_t size = INT64_C(1) << leaf->lod;
    VoxelPos voxel = {{leaf->least.x + cell[0] * size, leaf->least.y + cell[1] * size, leaf->least.z + cell[2] * size}};
    for (int axis = 0; axis < 3; axis++) {
        if (voxel.axis[axis] + size <= scenery->box.min.axis[axis]) return open_air;
        if (voxel.axis[axis] > scenery->box.max.axis[axis]) return open_air;
        voxel.axis[axis] = GREATER(voxel.axis[axis], scenery->box.min.axis[axis]);
    }
    int index = cell_index(cell[0], cell[1], cell[2]);
    if ((cell[0] | cell[1] | cell[2]) & ~31 && !(leaf = scenery_find(reader, voxel, &index))) return open_air;

    const BlockId block = chunk_get(leaf->cells, index);
    const bool is_opaque = scenery->kinds[block] == KIND_OPAQUE;
    if (is_opaque && !scenery->blocks->light_traits[block]) return (Neighbour){true, {0}};
    const Chunk *light = is_lit && leaf->lod == 0 ? scenery_light(reader, leaf) : NULL;
    if (!light) return (Neighbour){is_opaque, open_air.light};
    const int levels = chunk_get(light, index);
    /* A liquid already hides its bed by depth. */
    const int sky = scenery->kinds[block] == KIND_LIQUID && levels >> 4 ? LIGHT_MAX : levels >> 4;
    return (Neighbour){is_opaque, {1, (float)sky / LIGHT_MAX, (float)(levels & 15) / LIGHT_MAX}};
}

static int u_axis(Face face)
{
    return face >= FACE_POS_Z ? 0 : 2;
}

static int v_axis(Face face)
{
    return face / 2 == 1 ? 0 : 1;
}

/* Each corner takes the mean light of the four cells that touch it in the layer at `front`. */
static void light_corners(SceneryReader *reader, const Hit *hit, VecInts front, bool is_lit, Vec corners[4])
{
    static const VecInts steps[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Neighbour around[3][3];
    for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++)
            around[v][u] = neighbour_at(
                reader, hit->leaf, front + steps[u_axis(hit->face)] * (u - 1) + steps[v_axis(hit->face)] * (v - 1), is_lit);
    for (int corner = 0; corner < 4; corner++) {
        const int u = 2 * (corner & 1), v = corner & 2;
        const int sides = around[1][u].is_opaque + around[v][1].is_opaque;
        Vec sum = around[1][1].light + around[1][u].light + around[v][1].light;
        if (sides < 2) sum += around[v][u].light;
        corners[corner] = sum / GREATER(sum[0], 1);
        corners[corner][0] = 1 - 0.2f * (float)(sides == 2 ? 3 : sides + around[v][u].is_opaque);
    }
}

/* Against monotony, textured cells get a tone each, and their greenery gets patches. */
static void vary(const Spot *spot, VecInts cell, Facet *facet)
{
    const SceneryNode *leaf = spot->hit.leaf;
    facet->tint = vec_all(1);
    if (!spot->looks->textures[spot->hit.face]) return;
    uint32_t place[3];
    for (int axis = 0; axis < 3; axis++) place[axis] = (uint32_t)(leaf->least.axis[axis] + (cell[axis] << leaf->lod));
    const Vec color = spot->looks->far_color;
    const float greenery = ramp(0, 1, color[1] - GREATER(color[0], color[2]));
    facet->tint += (Vec){1, 1, 1} * (speckle(place[0], place[1], place[2]) - 0.5f) * (0.045f + 0.25f * greenery);
    if (greenery == 0) return;
    const float x = (float)(place[0] % (64 * NOISE_PERIOD)) / 64, z = (float)(place[2] % (64 * NOISE_PERIOD)) / 64;
    facet->tint += (Vec){1.5f, 0.25f, 0.2f} * greenery * (0.6f - mottle(x, z));
}

/* `is_inner` is for a part of a shape that does not lie on its voxel's side. */
static const Facet *facet_of(Shader *shader, const Spot *spot, bool is_inner)
{
    const Hit *hit = &spot->hit;
    const uint32_t key = (uint32_t)hit->index << 4 | (uint32_t)is_inner << 3 | hit->face;
    Facet *facet = &shader->facets[(key + (uint32_t)(uintptr_t)hit->leaf) * 0x9e3779b1 / (UINT32_MAX / FACETS_KEPT + 1)];
    if (facet->leaf == hit->leaf && facet->key == key) return facet;
    facet->leaf = hit->leaf;
    facet->key = key;

    const Camera *camera = &shader->reader->scenery->camera;
    const VecInts cell = {hit->index >> 2 * CHUNK_SHIFT, hit->index >> CHUNK_SHIFT & 31, hit->index & 31};
    const VecInts front = is_inner ? cell : cell + __builtin_convertvector(face_normal(hit->face), VecInts);
    const Vec from_eye = cell_corner(hit->leaf, hit->index) - camera->start;
    const bool is_lit = !camera->has_eye || vec_dot(from_eye, from_eye) < LIT_WITHIN * LIT_WITHIN;
    light_corners(shader->reader, hit, front, is_lit && hit->leaf->lod == 0, facet->corners);
    vary(spot, cell, facet);
    return facet;
}

static bool is_cross(const Spot *spot)
{
    return spot->looks->is_plant && spot->hit.leaf->lod == 0;
}

/* A plant is lit alike from all sides, a little less than level ground. */
static Vec normal_of(const Spot *spot)
{
    return is_cross(spot) ? (Vec){0, 0.7f, 0} : face_normal(spot->hit.face);
}

bool spot_faces_sun(const Spot *spot)
{
    return vec_dot(normal_of(spot), TOWARDS_SUN) > 0 && !spot->looks->glows;
}

static Vec color_of(const Camera *camera, const Spot *spot, Vec in_cell)
{
    const Face face = spot->hit.face;
    const float pixel = camera_pixel_at(camera, spot->away), slant = fabsf(spot->direction[face / 2]);
    if (spot->hit.leaf->lod > 2) return spot->looks->far_color;
    const Vec color = looks_color(spot->looks, face, in_cell, pixel / (0.25f + 0.75f * slant));
    /* Or else far hills would be striped with soil. */
    return face / 2 == 1 ? color : vec_mix(color, spot->looks->far_color, ramp(0.1f, 0.4f, pixel));
}

static Vec light_at(const Shader *shader, const Spot *spot, Vec levels, float sky, bool is_sunlit)
{
    const Daylight *daylight = &shader->daylight;
    const Vec normal = normal_of(spot);
    const float open = levels[0], skyward = 0.55f + 0.45f * normal[1] + 0.15f * fabsf(normal[2]);
    Vec light = vec_mix(GROUNDLIGHT, SKYLIGHT, skyward) * daylight->ambient * sky;
    const float unlit = 1 - sky * daylight->ambient[1];
    if (unlit > 0) {
        const float flame = ramp(0.07f, 1, levels[2]);
        const float near = shader->reader->scenery->camera.has_eye ? ramp(16, 0, spot->away) : 0;
        const Vec lamps = vec_mix(EMBERLIGHT, FLAMELIGHT, flame) * (flame * flame * (0.25f + 0.75f * flame));
        light += (lamps + EYE_LIGHT * (near * near) + LEAST_LIGHT) * ((0.6f + 0.4f * skyward) * unlit);
    }
    const float sunshine = is_sunlit ? vec_dot(normal, TOWARDS_SUN) * ramp(0.6f, 0.9f, levels[1]) : 0;
    return (light * open + SUNLIGHT * daylight->sun * sunshine) * open;
}

Shaded shade(Shader *shader, const Spot *spot, bool is_sunlit)
{
    const Scenery *scenery = shader->reader->scenery;
    const Hit *hit = &spot->hit;
    const Vec in_cell = spot->point - cell_corner(hit->leaf, hit->index);
    const Vec share = vec_saturated(in_cell * (CHUNK_SIDE / hit->leaf->size));
    const bool is_inner = scenery->kinds[hit->block] == KIND_SHAPED && hit->leaf->lod == 0 &&
                          (is_cross(spot) || fabsf(share[hit->face / 2] - (float)(~hit->face & 1)) > 0.02f);
    const Facet *facet = facet_of(shader, spot, is_inner);
    const float u = share[u_axis(hit->face)], v = share[v_axis(hit->face)];
    Vec levels = vec_mix(vec_mix(facet->corners[0], facet->corners[1], u),
                         vec_mix(facet->corners[2], facet->corners[3], u), v);
    if (is_cross(spot)) levels[0] = 0.8f + 0.2f * v;

    float sky = ramp(0.07f, 0.93f, levels[1]);
    sky = scenery->camera.has_eye ? sky * sky : GREATER(sky * sky, LEAST_SKY_IN_BOX);
    const Vec color = color_of(&scenery->camera, spot, in_cell);
    const Vec light = spot->looks->glows ? vec_all(1.08f) : vec_sqrt(light_at(shader, spot, levels, sky, is_sunlit));
    return (Shaded){color * facet->tint * vec_with_alpha(light, 1), sky};
}

/* Far land turns blue, then pale, and at last into the sky behind it. */
Vec shade_haze(const Shader *shader, const Spot *spot, Shaded shaded)
{
    if (!shader->reader->scenery->camera.has_eye) return shaded.color;
    float haze = spot->away / (spot->away + 4200);
    haze += (1 - haze) * ramp(0.8f * CAMERA_REACH, CAMERA_REACH, spot->away);
    Vec air = (Vec){0.56f, 0.72f, 0.88f} * shader->daylight.horizon;
    if (haze > 0.03f) air = vec_mix(air, sky_glow(&shader->daylight, spot->direction), haze);
    return vec_with_alpha(vec_mix(shaded.color, air * shaded.sky, haze), shaded.color[3]);
}

Vec shade_ripple_normal(const Shader *shader, const Spot *spot)
{
    const Camera *camera = &shader->reader->scenery->camera;
    const float x = (float)(camera->base.x & (4 * NOISE_PERIOD - 1)) + spot->point[0];
    const float z = (float)(camera->base.z & (4 * NOISE_PERIOD - 1)) + spot->point[2];
    const float steepness = 0.1f / (1 + 12 * camera_pixel_at(camera, spot->away));
    return vec_unit((Vec){(mottle(x, z / 2) - 0.5f) * steepness, 1, (mottle(z, x / 2) - 0.5f) * steepness});
}
