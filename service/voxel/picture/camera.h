/* camera.h: what a picture looks at, and from where. Threads: plain values. */
#pragma once

#include "service/voxel/grid/coords.h"
#include "service/voxel/picture/vec.h"

enum { CAMERA_REACH = 9600 }; /* how far an eye sees, in voxels */

/* Where a box is seen from. */
typedef enum { SIDE_ISO, SIDE_TOP, SIDE_NORTH, SIDE_EAST, SIDE_SOUTH, SIDE_WEST, SIDE_COUNT } CameraSide;

extern const char *const camera_side_names[SIDE_COUNT];

typedef struct {
    int width, height;
    int rays_across; /* a pixel is the mean of a square of rays with this side: 1 as made, or 2 or 4 */
    bool has_eye;    /* else its rays are parallel */
    VoxelBox box;    /* it sees nothing outside this */
    /* Floats count from this voxel, so they are as exact at the end of the world as at its middle. */
    VoxelPos base;
    Vec start, forward; /* of the ray through the middle */
    Vec right, down;    /* one pixel's step: in the direction from an eye, or else in the start */
    float pixel;        /* the length of that step */
} Camera;

/* A width or height of 0 follows from the other and the box's proportions. */
Camera camera_for_box(VoxelBox box, CameraSide side, int width, int height);
/* The viewer's camera. At yaw 0 it looks along -z, and at 90 along -x. */
Camera camera_at(Point eye, double yaw_degrees, double pitch_degrees, int width, int height);

static inline int64_t camera_ray_count(const Camera *camera)
{
    return (int64_t)camera->width * camera->height * camera->rays_across * camera->rays_across;
}

/* In voxels: how wide a pixel is that far along a ray. */
static inline float camera_pixel_at(const Camera *camera, float distance)
{
    return camera->has_eye ? camera->pixel * distance : camera->pixel;
}
