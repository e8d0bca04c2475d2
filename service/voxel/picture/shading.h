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

enum { FACETS_KEPT = 1024 };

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
} Spot;

static inline Vec face_normal(Face face)
{
    static const Vec normals[FACE_COUNT] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    return normals[face];
}

/* Whether a shadow would make a difference. */
bool spot_faces_sun(const Spot *spot);

typedef struct {
    Vec color; /* with the surface's opacity */
    float sky; /* how much of the sky's light comes there */
} Shaded;

Shaded shade(Shader *shader, const Spot *spot, bool is_sunlit);
/* The colour as it looks through the air between the spot and the camera. */
Vec shade_haze(const Shader *shader, const Spot *spot, Shaded shaded);
/* Of the rippled top of a liquid. */
Vec shade_ripple_normal(const Shader *shader, const Spot *spot);
