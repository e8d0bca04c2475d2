#include "service/voxel/picture/camera.h"

const char *const camera_side_names[SIDE_COUNT] = {"iso", "top", "north", "east", "south", "west"};

/* As in the viewer's lens: the tangent of half the view across the shorter side, and the most that it is upright. */
#define SHORT_SIDE_SLOPE 0.62
#define UPRIGHT_SLOPE_MAX 0.95

/* Exactly 0 at right angles, so that rays along an axis stay in their column. */
static float sine(double degrees)
{
    return fmod(degrees, 180) == 0 ? 0 : (float)sin(degrees * (M_PI / 180));
}

static Camera turned(double yaw, double pitch)
{
    const float sin_yaw = sine(yaw), cos_yaw = sine(yaw + 90), sin_pitch = sine(pitch), cos_pitch = sine(pitch + 90);
    return (Camera){.forward = {-sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch},
                    .right = {cos_yaw, 0, -sin_yaw},
                    .down = {-sin_yaw * sin_pitch, -cos_pitch, -cos_yaw * sin_pitch}};
}

static Camera framed(Camera camera, int width, int height, double pixel)
{
    camera.width = width;
    camera.height = height;
    camera.rays_across = 1;
    camera.pixel = (float)pixel;
    camera.right *= camera.pixel;
    camera.down *= camera.pixel;
    return camera;
}

static float extent_along(Vec size, Vec direction)
{
    return vec_dot(size, (Vec){fabsf(direction[0]), fabsf(direction[1]), fabsf(direction[2])});
}

static int whole_pixels(double pixels)
{
    return (int)fmin(fmax(round(pixels), 1), INT32_MAX);
}

Camera camera_for_box(VoxelBox box, CameraSide side, int width, int height)
{
    static const double angles[SIDE_COUNT][2] = {{-45, -30}, {0, -90}, {180, 0}, {90, 0}, {0, 0}, {-90, 0}};
    Camera camera = turned(angles[side][0], angles[side][1]);
    const Vec size = {(float)box_side(box, 0), (float)box_side(box, 1), (float)box_side(box, 2)};
    const double across = extent_along(size, camera.right), upright = extent_along(size, camera.down);
    if (!width) width = whole_pixels(height * across / upright);
    if (!height) height = whole_pixels(width * upright / across);
    camera.box = box;
    camera.base = box.min;
    camera.start = 0.5f * size - camera.forward * (0.5f * extent_along(size, camera.forward) + 1);
    camera = framed(camera, width, height, fmax(across / width, upright / height));
    /* Or else whole columns of rays might run exactly through the voxels' edges. */
    if (side == SIDE_ISO) camera.start += camera.right * 0.0137f + camera.down * 0.0291f;
    return camera;
}

Camera camera_at(Point eye, double yaw_degrees, double pitch_degrees, int width, int height)
{
    Camera camera = turned(yaw_degrees, pitch_degrees);
    camera.has_eye = true;
    for (int axis = 0; axis < 3; axis++) {
        camera.base.axis[axis] = (int64_t)fmin(floor(eye.axis[axis]), (double)VOXEL_MAX);
        camera.start[axis] = (float)(eye.axis[axis] - (double)camera.base.axis[axis]);
    }
    camera.box = box_grown((VoxelBox){camera.base, camera.base}, CAMERA_REACH);
    const double slope = fmin(SHORT_SIDE_SLOPE / fmin((double)width / height, 1), UPRIGHT_SLOPE_MAX);
    return framed(camera, width, height, 2 * slope / height);
}
