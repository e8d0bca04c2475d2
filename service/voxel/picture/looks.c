#include "service/voxel/picture/looks.h"

Looks *looks_create(const BlockType *type, const Mipmap *const textures[FACE_COUNT])
{
    const Rgba rgba = {(uint8_t)(type->color >> 16), (uint8_t)(type->color >> 8), (uint8_t)type->color};
    Looks looks = {type, .color = vec_with_alpha(vec_from_rgba(rgba), (float)type->opacity), .glows = type->light > 0,
                   .is_plant = type->shape == BLOCK_SHAPE_PLANT};
    float least = INFINITY;
    for (Face face = 0; face < FACE_COUNT; face++) {
        looks.textures[face] = textures[face];
        const Vec mean = looks_color(&looks, face, vec_all(0), 1), apart = mean - looks.color;
        if (vec_dot(apart, apart) >= least) continue;
        least = vec_dot(apart, apart);
        looks.far_color = mean;
    }
    return memory_copy(&looks, sizeof looks);
}

void looks_destroy(Looks *looks)
{
    for (Face face = 0; looks && face < FACE_COUNT; face++) shared_release(looks->textures[face]);
    free(looks);
}

static bool is_hole(const Looks *looks, Face face, Vec point)
{
    const Mipmap *texture = looks->textures[face];
    if (!looks->type->cutout || !texture || !texture->has_alpha) return false;
    return looks_texel(texture, face, point, 0)[3] < 128;
}

static bool meet_cross(const Looks *looks, Vec start, Vec direction, float near, float *distance)
{
    const float meetings[] = {(start[2] - start[0]) / (direction[0] - direction[2]),
                              (1 - start[0] - start[2]) / (direction[0] + direction[2])};
    bool meets = false;
    for (size_t i = 0; i < COUNT_OF(meetings); i++) {
        if (!(meetings[i] >= near && meetings[i] < *distance)) continue;
        const Vec point = start + direction * meetings[i];
        if (point[0] <= 0 || point[0] >= 1 || point[1] <= 0 || point[1] >= 1) continue;
        if (is_hole(looks, FACE_POS_Z, point)) continue;
        *distance = meetings[i];
        meets = true;
    }
    return meets;
}

bool looks_meet(const Looks *looks, Vec start, Vec direction, float near, float *distance, Face *face)
{
    *face = FACE_POS_Z;
    if (looks->is_plant) return meet_cross(looks, start, direction, near, distance);
    const Vec inverse = 1 / vec_with_alpha(direction, 1);
    bool meets = false;
    Point min, max;
    for (uint32_t i = 0; block_type_box(looks->type, i, &min, &max); i++) {
        const Vec low = ((Vec){(float)min.x, (float)min.y, (float)min.z} - start) * inverse;
        const Vec high = ((Vec){(float)max.x, (float)max.y, (float)max.z} - start) * inverse;
        float enters = -INFINITY, leaves = INFINITY;
        Face entered = 0;
        for (int axis = 0; axis < 3; axis++) {
            const float first = LESSER(low[axis], high[axis]), last = GREATER(low[axis], high[axis]);
            if (first > enters) entered = (Face)(2 * axis + (direction[axis] > 0));
            enters = GREATER(enters, first);
            leaves = LESSER(leaves, last);
        }
        if (enters >= leaves || enters < near || enters >= *distance) continue;
        if (is_hole(looks, entered, start + direction * enters)) continue;
        *distance = enters;
        *face = entered;
        meets = true;
    }
    return meets;
}
