/* looks.h: how a block type is drawn: its colours and textures, and where a ray meets its shape.
 * Threads: any, once it is made. */
#pragma once

#include "service/voxel/blocks/block_type.h"
#include "service/voxel/picture/mipmap.h"

typedef struct {
    const BlockType *type;
    const Mipmap *textures[FACE_COUNT]; /* a reference each, or NULL */
    Vec color;                          /* with its opacity */
    Vec far_color;                      /* of the face most like `color`: the top of grass, but the side of a log */
    bool glows, is_plant;
} Looks;

/* Takes the references to the textures, and borrows the type. */
Looks *looks_create(const BlockType *type, const Mipmap *const textures[FACE_COUNT]);
/* NULL is ignored. */
void looks_destroy(Looks *looks);

/* Both take a point counted in voxels from a corner of the block, or of its coarse cell. `blur` is in voxels too. */
static inline Rgba looks_texel(const Mipmap *texture, Face face, Vec point, float blur)
{
    static const struct {
        int u, v;
        float u_sign, v_sign;
    } axes[FACE_COUNT] = {{2, 1, -1, -1}, {2, 1, 1, -1}, {0, 2, 1, 1}, {0, 2, 1, 1}, {0, 1, 1, -1}, {0, 1, -1, -1}};
    return mipmap_at(texture, point[axes[face].u] * axes[face].u_sign, point[axes[face].v] * axes[face].v_sign, blur);
}

static inline Vec looks_color(const Looks *looks, Face face, Vec point, float blur)
{
    const Mipmap *texture = looks->textures[face];
    if (!texture) return looks->color;
    const Vec color = vec_from_rgba(looks_texel(texture, face, point, blur));
    const bool has_own_alpha = texture->has_alpha && looks->color[3] < 1 && !looks->type->cutout;
    return has_own_alpha ? color : vec_with_alpha(color, looks->color[3]);
}

/* Where a ray, which starts at `start` from the voxel's least corner, first meets the block between `near` and
 * `*distance`. It passes through the clear pixels of a block that is cut out. A plant is two crossed planes, which
 * count as the face +z. */
bool looks_meet(const Looks *looks, Vec start, Vec direction, float near, float *distance, Face *face);
