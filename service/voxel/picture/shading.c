/* Light adds up as the square of a colour, so a surface's colour is scaled by the root of all that falls on it. */
#include "service/voxel/picture/shading.h"

#define SUNLIGHT ((Vec){1.04f, 0.9f, 0.66f})
#define SKYLIGHT ((Vec){0.44f, 0.49f, 0.6f})
#define GROUNDLIGHT ((Vec){0.37f, 0.35f, 0.32f})
#define EMBERLIGHT ((Vec){1.7f, 0.75f, 0.22f})
#define FLAMELIGHT ((Vec){2.1f, 1.25f, 0.5f})
#define LEAST_LIGHT ((Vec){0.005f, 0.006f, 0.009f})
#define EYE_LIGHT ((Vec){0.07f, 0.07f, 0.08f})
#define IN_THE_OPEN ((Vec){1, 1, 0}) /* as a Facet's corner */
/* A box is cut open, so even its caves get this much of the sky. */
#define LEAST_SKY_IN_BOX 0.4f

typedef struct {
    bool is_opaque;
    Vec light; /* 1, sky and block; zeros where light does not spread */
} Neighbour;

/* The leaf that has a cell which is counted from another's corner; NULL outside the box. */
static inline SceneryNode *leaf_at(SceneryReader *reader, SceneryNode *leaf, VecInts cell, int *index)
{
    const Scenery *scenery = reader->scenery;
    const float size = leaf->size / CHUNK_SIDE;
    const Vec corner = leaf->corner + __builtin_convertvector(cell, Vec) * size;
    const VecInts outside = (corner + size <= scenery->low) | (corner >= scenery->high);
    if (outside[0] | outside[1] | outside[2]) return NULL;
    *index = cell_index(cell[0], cell[1], cell[2]);
    if (!((cell[0] | cell[1] | cell[2]) & ~31)) return leaf;
    VoxelPos voxel;
    for (int axis = 0; axis < 3; axis++)
        voxel.axis[axis] = GREATER(leaf->least.axis[axis] + cell[axis] * (int64_t)size, scenery->box.min.axis[axis]);
    return scenery_find(reader, leaf, voxel, index);
}

static inline Neighbour neighbour_at(SceneryReader *reader, SceneryNode *from, VecInts cell)
{
    const Scenery *scenery = reader->scenery;
    int index;
    SceneryNode *leaf = leaf_at(reader, from, cell, &index);
    if (!leaf) return (Neighbour){false, IN_THE_OPEN};
    const BlockId block = chunk_get(leaf->cells, index);
    const bool is_opaque = scenery->kinds[block] == KIND_OPAQUE;
    if (leaf->lod > 0 || !scenery->has_light) return (Neighbour){is_opaque, IN_THE_OPEN};
    if (is_opaque && !scenery->blocks->light_traits[block]) return (Neighbour){true, {0}};
    const Chunk *light = scenery_light(reader, leaf);
    const int levels = light ? chunk_get(light, index) : 0;
    /* A liquid already hides its bed by depth. */
    const int sky = scenery->kinds[block] == KIND_LIQUID && levels >> 4 ? LIGHT_MAX : levels >> 4;
    return (Neighbour){is_opaque, (Vec){LIGHT_MAX, (float)sky, (float)(levels & 15)} * (1.0f / LIGHT_MAX)};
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
static void light_corners(SceneryReader *reader, const Hit *hit, VecInts front, Vec corners[4])
{
    static const VecInts steps[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Neighbour around[3][3];
    for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++)
            around[v][u] = neighbour_at(
                reader, hit->leaf, front + steps[u_axis(hit->face)] * (u - 1) + steps[v_axis(hit->face)] * (v - 1));
    for (int corner = 0; corner < 4; corner++) {
        const int u = 2 * (corner & 1), v = corner & 2;
        const int sides = around[1][u].is_opaque + around[v][1].is_opaque;
        Vec sum = around[1][1].light + around[1][u].light + around[v][1].light;
        if (sides < 2) sum += around[v][u].light;
        corners[corner] = sum / GREATER(sum[0], 1);
        corners[corner][0] = 1 - 0.2f * (float)(sides == 2 ? 3 : sides + around[v][u].is_opaque);
    }
}

/* A rim of light marks a ledge, which from above would have no other sign. */
static void light_rim(SceneryReader *reader, const Hit *hit, Vec corners[4])
{
    static const struct {
        VecInts step;
        int corners[2];
    } sides[] = {{{0, 0, -1}, {0, 2}}, {{0, 0, 1}, {1, 3}}, {{-1, 0, 0}, {0, 1}}, {{1, 0, 0}, {2, 3}}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        int index;
        const SceneryNode *leaf = leaf_at(reader, hit->leaf, cell_of(hit->index) + sides[i].step, &index);
        if (!leaf || reader->scenery->kinds[chunk_get(leaf->cells, index)] != KIND_GAS) continue;
        for (int j = 0; j < 2; j++) corners[sides[i].corners[j]] += (Vec){0.13f};
    }
}

/* Against monotony, textured cells get a tone each, and their greenery gets patches. */
static Vec tint_of(const Spot *spot)
{
    const VecInts cell = cell_of(spot->hit.index);
    const SceneryNode *leaf = spot->hit.leaf;
    if (!spot->looks->textures[spot->hit.face]) return vec_all(1);
    uint32_t place[3];
    for (int axis = 0; axis < 3; axis++) place[axis] = (uint32_t)(leaf->least.axis[axis] + (cell[axis] << leaf->lod));
    const Vec color = spot->looks->far_color;
    const float greenery = ramp(0, 1, color[1] - GREATER(color[0], color[2]));
    const Vec tone =
        1 + (Vec){1, 1, 1} * ((speckle(place[0], place[1], place[2]) - 0.5f) * (0.045f + 0.25f * greenery));
    if (greenery == 0) return tone;
    const float x = (float)(place[0] % (64 * NOISE_PERIOD)) / 64, z = (float)(place[2] % (64 * NOISE_PERIOD)) / 64;
    return tone + (Vec){1.5f, 0.25f, 0.2f} * (greenery * (0.6f - mottle(x, z)));
}

static const Facet *facet_of(Shader *shader, const Spot *spot, Vec share)
{
    const Hit *hit = &spot->hit;
    /* A part of a shape that does not lie on its voxel's side has the light of that voxel, as has what the eye is in.
     */
    const uint8_t kind = shader->reader->scenery->kinds[hit->block];
    const bool is_inner =
        hit->distance == 0 || (kind == KIND_SHAPED && hit->leaf->lod == 0 &&
                               (spot->is_cross || fabsf(share[hit->face / 2] - (float)(~hit->face & 1)) > 0.02f));
    const uint32_t key = (uint32_t)hit->index << 4 | (uint32_t)is_inner << 3 | hit->face;
    Facet *facet =
        &shader->facets[(key + (uint32_t)(uintptr_t)hit->leaf) * 0x9e3779b1 / (UINT32_MAX / FACETS_KEPT + 1)];
    if (facet->leaf == hit->leaf && facet->key == key) return facet;
    facet->leaf = hit->leaf;
    facet->key = key;
    facet->tint = tint_of(spot);
    const VecInts cell = cell_of(hit->index);
    light_corners(shader->reader, hit,
                  is_inner ? cell : cell + __builtin_convertvector(face_normal(hit->face), VecInts), facet->corners);
    if (hit->face == FACE_POS_Y && kind == KIND_OPAQUE) light_rim(shader->reader, hit, facet->corners);
    return facet;
}

static Vec color_of(const Camera *camera, const Spot *spot, Vec in_cell)
{
    const Face face = spot->hit.face;
    const float pixel = camera_pixel_at(camera, spot->away), slant = fabsf(spot->direction[face / 2]);
    if (spot->hit.leaf->lod > 2 || (face / 2 != 1 && pixel >= 0.4f)) return spot->looks->far_color;
    const Vec color = looks_color(spot->looks, face, in_cell, pixel / (0.25f + 0.75f * slant));
    /* Or else far hills would be striped with soil. */
    return face / 2 == 1 ? color : vec_mix(color, spot->looks->far_color, ramp(0.1f, 0.4f, pixel));
}

static Vec light_at(const Shader *shader, const Spot *spot, Vec levels, bool is_sunlit)
{
    const Daylight *daylight = &shader->daylight;
    const Vec normal = spot->normal;
    const float sky = spot->sky, open = levels[0], skyward = 0.55f + 0.45f * normal[1] + 0.15f * fabsf(normal[2]);
    Vec light = vec_mix(GROUNDLIGHT, SKYLIGHT, skyward) * daylight->ambient * sky;
    const float unlit = 1 - sky * daylight->ambient[1];
    if (unlit > 0) {
        const float flame = ramp(0.07f, 1, levels[2]);
        const float near = shader->reader->scenery->camera.has_eye ? ramp(16, 0, spot->away) : 0;
        const Vec lamps = vec_mix(EMBERLIGHT, FLAMELIGHT, flame) * (flame * flame * (0.25f + 0.75f * flame));
        light += (lamps + EYE_LIGHT * (near * near) + LEAST_LIGHT) * ((0.6f + 0.4f * skyward) * unlit);
    }
    const float sunshine = is_sunlit ? ramp(0, 1, vec_dot(normal, TOWARDS_SUN)) * ramp(0.6f, 0.9f, levels[1]) : 0;
    return (light * open + SUNLIGHT * daylight->sun * sunshine) * open;
}

void shade(Shader *shader, Spot *spot, bool is_sunlit)
{
    const Camera *camera = &shader->reader->scenery->camera;
    const Hit *hit = &spot->hit;
    const Vec in_cell = spot->point - cell_corner(hit->leaf, hit->index);
    const Vec share = vec_saturated(in_cell * (CHUNK_SIDE / hit->leaf->size));
    /* Far land is taken to be in the open, and to stand on more of itself. */
    Vec levels = IN_THE_OPEN, tint;
    levels[0] -= 0.22f * (1 - share[1]) * (float)(hit->face != FACE_POS_Y);
    if (spot->farness < 1) {
        const Facet *facet = facet_of(shader, spot, share);
        const float u = share[u_axis(hit->face)], v = share[v_axis(hit->face)];
        Vec near = vec_mix(vec_mix(facet->corners[0], facet->corners[1], u),
                           vec_mix(facet->corners[2], facet->corners[3], u), v);
        if (spot->is_cross) near[0] = levels[0];
        levels = vec_mix(near, levels, spot->farness);
        tint = facet->tint;
    } else {
        tint = tint_of(spot);
    }
    const float sky = ramp(0.07f, 0.93f, levels[1]);
    spot->sky = camera->has_eye ? sky * sky : GREATER(sky * sky, LEAST_SKY_IN_BOX);
    const Vec light = spot->looks->glows ? vec_all(1.08f) : vec_sqrt(light_at(shader, spot, levels, is_sunlit));
    spot->color = color_of(camera, spot, in_cell) * tint * vec_with_alpha(light, 1);
}

/* Far land turns blue, then pale, and at last into the sky behind it. */
Vec shade_haze(const Shader *shader, const Spot *spot, Vec color)
{
    if (!shader->reader->scenery->camera.has_eye) return color;
    float haze = spot->away / (spot->away + 4200);
    Vec air = (Vec){0.56f, 0.72f, 0.88f} * shader->daylight.horizon;
    if (haze > 0.1f) {
        haze += (1 - haze) * ramp(0.8f * CAMERA_REACH, CAMERA_REACH, spot->away);
        air = vec_mix(air, sky_glow(&shader->daylight, spot->direction), ramp(0.1f, 1, haze));
    }
    return vec_mix(color, air * spot->sky, haze);
}

Vec shade_ripple_normal(const Shader *shader, const Spot *spot)
{
    const Camera *camera = &shader->reader->scenery->camera;
    const float x = (float)(camera->base.x & (4 * NOISE_PERIOD - 1)) + spot->point[0];
    const float z = (float)(camera->base.z & (4 * NOISE_PERIOD - 1)) + spot->point[2];
    const float steepness = 0.1f / (1 + 12 * camera_pixel_at(camera, spot->away));
    return vec_unit((Vec){(mottle(x, z / 2) - 0.5f) * steepness, 1, (mottle(z, x / 2) - 0.5f) * steepness});
}
