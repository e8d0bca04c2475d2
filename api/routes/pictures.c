#include "api/routes/subjects.h"

#include "service/read/picture.h"
#include "service/voxel/picture/sky.h"

enum { USUAL_WIDTH = 1280, USUAL_HEIGHT = 720, QUICK_RAYS = 1 << 17, SIZE_READ_MAX = 1 << 24 };

static Status read_look(Field look, double *yaw, double *pitch)
{
    size_t count;
    if (!look.value) return STATUS_OK;
    if (field_list(&look, 2, &count) != STATUS_OK || count != 2)
        return FIELD_FAIL(STATUS_INVALID, &look, "must be two numbers, yaw,pitch, in degrees");
    TRY(field_number(field_item(&look, 0), -1e6, 1e6, yaw));
    return field_number(field_item(&look, 1), -90, 90, pitch);
}

static Status read_eye_camera(const Field *query, int64_t width, int64_t height, Camera *camera)
{
    for (const char *const *name = NAMES("min", "max", "view"); *name; name++)
        if (optional(query, *name).value)
            return FAIL(STATUS_INVALID, "%s is for a picture of a box; leave it out, or else at and look", *name);
    Point eye;
    double yaw = 0, pitch = 0;
    TRY(field_point(required(query, "at"), &eye));
    TRY(read_look(optional(query, "look"), &yaw, &pitch));
    if (!width) width = GREATER(height * USUAL_WIDTH / USUAL_HEIGHT, 1);
    if (!height) height = GREATER(width * USUAL_HEIGHT / USUAL_WIDTH, 1);
    *camera = camera_at(eye, yaw, pitch, (int)width, (int)height);
    return STATUS_OK;
}

static Status read_camera(const Field *query, Camera *camera)
{
    int64_t width = 0, height = 0;
    TRY(field_integer(optional(query, "width"), 1, SIZE_READ_MAX, &width));
    TRY(field_integer(optional(query, "height"), 1, SIZE_READ_MAX, &height));
    if (!width && !height) width = USUAL_WIDTH, height = USUAL_HEIGHT;
    if (optional(query, "at").value || optional(query, "look").value)
        return read_eye_camera(query, width, height, camera);
    if (!optional(query, "min").value && !optional(query, "max").value)
        return FAIL(STATUS_INVALID, "say what to show: a box with min and max, or a camera with at and look");
    VoxelBox box;
    int side = SIDE_ISO;
    TRY(field_box(query, true, &box));
    TRY(field_keyword(optional(query, "view"), camera_side_names, SIDE_COUNT, &side));
    *camera = camera_for_box(box, (CameraSide)side, (int)width, (int)height);
    return STATUS_OK;
}

static Status read_spec(const Field *query, PictureSpec *spec)
{
    static const char *const samples[] = {"1", "4", "16"};
    int doublings = 0;
    spec->hour = NOON;
    TRY(read_camera(query, &spec->camera));
    TRY(field_number(optional(query, "hour"), 0, HOURS, &spec->hour));
    TRY(field_keyword(optional(query, "samples"), samples, COUNT_OF(samples), &doublings));
    spec->camera.rays_across = 1 << doublings;
    return picture_check(&spec->camera);
}

static Status route_by_rays(Request *request)
{
    PictureSpec spec;
    TRY(read_spec(&request->query, &spec));
    if (camera_ray_count(&spec.camera) > QUICK_RAYS) request->lane = LANE_BULK;
    return STATUS_OK;
}

static Status get_picture(Request *request)
{
    PictureSpec spec;
    TRY(read_spec(&request->query, &spec));
    TRY(request_view(request, &request->query));
    reply_must_revalidate(request);
    Pool *helpers = request->lane == LANE_BULK ? service_pool(request->service, LANE_BULK) : NULL;
    return picture_png(&request->view, &spec, helpers, reply_bytes(request, "image/png"));
}

const Route picture_routes[] = {
    {"GET", WORLD_PATH "/picture.png", SCOPE_READ, LANE_LONG_READ, get_picture,
     .parameters = NAMES("min", "max", "view", "at", "look", "width", "height", "samples", "hour", "rev"),
     .handle_quickly = route_by_rays},
    {0},
};
