/* shading.h: the colour of a surface where a ray has hit it. Threads: the reader's. */
#pragma once

#include "service/voxel/picture/sky.h"
#include "service/voxel/picture/tracer.h"

/* What all points of one face of a cell share. */
typedef struct {
    const SceneryNode *leaf;
    uint32_t key;
    Vec corners[4]; /* at u + 2v: how open it is, its sky light and its block light, each from 0 to 1 */
    Vec tint;
} Facet;

enum { FACETS_KEPT = 256 };

/* `facets` starts as zeros. */
typedef struct {
    SceneryReader *reader;
    Daylight daylight;
    Facet facets[FACETS_KEPT];
} Shader;

/* A hit with its place. */
typedef struct {
    Hit hit;
    const Looks *looks;
    Vec point, direction;
    float away; /* from the camera, by way of any mirror */

    /* spot_orient() works these out. */
    Vec normal;    /* as it is lit */
    float farness; /* from 0 to 1, where land is lit without looking at the cells round it */
    bool is_cross;

    /* And shade() these. */
    Vec color; /* with the surface's opacity */
    float sky; /* how much of the sky's light comes there */
} Spot;

static inline Vec face_normal(Face face)
{
    static const Vec normals[FACE_COUNT] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    return normals[face];
}

/* A plant is lit alike from all sides, a little less than level ground. Far away, the steps of a slope are lit a
 * little more like the slope that they stand for. */
static inline void spot_orient(Spot *spot, const Camera *camera)
{
    enum { FAR_FROM = 96, FAR_BEYOND = 160 };
    spot->is_cross = spot->looks->is_plant && spot->hit.leaf->lod == 0;
    spot->farness = camera->has_eye ? ramp(FAR_FROM, FAR_BEYOND, spot->away) : 0;
    spot->normal = spot->is_cross
                       ? (Vec){0, 0.7f, 0}
                       : vec_mix(face_normal(spot->hit.face), face_normal(FACE_POS_Y), 0.12f * spot->farness);
}

void shade(Shader *shader, Spot *spot, bool is_sunlit);
/* A colour at the spot, as it looks through the air between there and the camera. Its alpha means nothing. */
Vec shade_haze(const Shader *shader, const Spot *spot, Vec color);
/* Of the rippled top of a liquid. */
Vec shade_ripple_normal(const Shader *shader, const Spot *spot);
