#include "api/routes/subjects.h"

#include "api/http/creation.h"
#include "api/http/preconditions.h"
#include "api/wire/json_out.h"
#include "api/wire/world_json.h"

enum { PAGE_STANDARD = 100, PAGE_MAX = 1000, ETAG_COUNT_BITS = 0xffffff };

/* Takes the reference. */
static Status reply_new_world(Request *request, World *world)
{
    reply_header(request, "Location", WORLDS_PATH "/%s", world_info(world)->id);
    Status status = world_to_json(reply_json(request, 201), world);
    world_release(world);
    return status;
}

static Status create_world(Request *request)
{
    WorldPlan *plan;
    World *world = NULL;
    Status status = world_plan_from_json(&request->json, &plan);
    if (status == STATUS_OK) status = grant_require_name(request->grant, plan->name);
    if (status == STATUS_OK) status = preconditions_check(request);
    if (status == STATUS_OK) status = catalog_create(service_catalog(request->service), plan, &world);
    world_plan_free(plan);
    return status == STATUS_OK ? reply_new_world(request, world) : status;
}

static Status add_heightmap(Request *request)
{
    const Elevation *elevation;
    TRY(preconditions_check(request));
    TRY(catalog_add_heightmap(service_catalog(request->service), buffer_bytes(&request->body), &elevation));
    Buffer *out = reply_json(request, 201);
    out_open(out, NULL, '{');
    out_text(out, "id", elevation_name(elevation->id).text);
    out_integer(out, "width", elevation->width);
    out_integer(out, "height", elevation->height);
    out_number(out, "darkest", (double)elevation->darkest / ELEVATION_WHITE);
    out_number(out, "lightest", (double)elevation->lightest / ELEVATION_WHITE);
    out_close(out, '}');
    shared_release(elevation);
    return STATUS_OK;
}

static Status answer_new_fork(void *context, const WorldInfo *info, Standing standing, Writes *writes)
{
    const Creation *creation = context;
    Buffer json = {0};
    const Status status = world_new_fork_to_json(&json, creation->request->world, info, standing);
    if (status == STATUS_OK) creation_answer(creation, info->id, buffer_bytes(&json), writes);
    buffer_free(&json);
    return status;
}

static Status fork_world(Request *request)
{
    const char *name = "";
    int64_t revision = REVISION_NEWEST;
    World *fork;
    Creation creation;
    TRY(field_object(&request->json, NAMES("name", "rev")));
    TRY(field_text(required(&request->json, "name"), LIMIT_WORLD_NAME_BYTES, &name));
    TRY(field_revision(optional(&request->json, "rev"), &revision));
    TRY(grant_require_name(request->grant, name));
    TRY(creation_begin(request, &creation));
    if (creation.replayed) return STATUS_OK;
    TRY(preconditions_check(request));
    TRY(catalog_fork_witnessed(service_catalog(request->service), request->world, name, revision,
                               creation.has_key ? answer_new_fork : NULL, &creation, &fork));
    if (!creation.has_key) return reply_new_world(request, fork);
    world_release(fork);
    return STATUS_OK;
}

static Status list_worlds(Request *request)
{
    const char *after = "";
    int64_t room = PAGE_STANDARD;
    TRY(field_text(optional(&request->query, "after"), LIMIT_WORLD_NAME_BYTES, &after));
    TRY(field_integer(optional(&request->query, "limit"), 1, PAGE_MAX, &room));

    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_open(out, "worlds", '[');
    char last_listed[LIMIT_WORLD_NAME_BYTES + 1] = "";
    World *world = registry_next(service_registry(request->service), after);
    while (world) {
        if (grant_require_world(request->grant, world) == STATUS_OK) {
            if (room-- == 0) break;
            memcpy(last_listed, world_info(world)->name, sizeof last_listed);
            Status status = world_to_json(out, world);
            if (status != STATUS_OK && status != STATUS_WORLD_NOT_FOUND && status != STATUS_DAMAGED) {
                world_release(world);
                return status;
            }
        }
        World *next = registry_next(service_registry(request->service), world_info(world)->name);
        world_release(world);
        world = next;
    }
    out_close(out, ']');
    out_text(out, "next", world ? last_listed : NULL);
    out_close(out, '}');
    world_release(world);
    return STATUS_OK;
}

/* The counts of stored chunks, which end the JSON, move with mere reads and differ on a follower. They must change the
 * ETag, but not fail a write's If-Match, so they have only its last bits. */
static Status get_world(Request *request)
{
    static const char counts[] = ",\"stored_chunks\":";
    Reply *reply = &request->reply;
    const Buffer *json = reply_json(request, 200);
    TRY(world_to_json(&reply->body, request->world));
    const size_t shared_size = (size_t)((uint8_t *)memmem(json->data, json->size, counts, strlen(counts)) - json->data);
    reply->has_etag = true;
    reply->etag_local_bits = ETAG_COUNT_BITS;
    reply->etag = (hash_bytes(json->data, shared_size, 0) & ~reply->etag_local_bits) |
                  (hash_bytes(json->data, json->size, 0) & reply->etag_local_bits);
    return STATUS_OK;
}

/* Pruning and deleting reach every voxel. */
static Status require_whole_world(const Request *request)
{
    if (box_encloses(request->grant->region, world_bounds(request->world))) return STATUS_OK;
    return FAIL(STATUS_FORBIDDEN, "this affects the whole world, and the token is limited to a region");
}

static Status change_world(Request *request)
{
    Standing standing = world_standing(request->world);
    const Field spawn = optional(&request->json, "spawn");
    TRY(require_whole_world(request));
    TRY(field_object(&request->json, NAMES("retention", "spawn")));
    if (json_object_get(request->json.value, "retention"))
        TRY(retention_from_json(optional(&request->json, "retention"), &standing.retention));
    if (json_object_get(request->json.value, "spawn")) standing.spawn = (Spawn){.is_chosen = spawn.value != NULL};
    TRY(field_voxel(spawn, &standing.spawn.pos));
    if (spawn.value && !box_contains(box_grown(world_bounds(request->world), 1), standing.spawn.pos))
        return FIELD_FAIL(STATUS_INVALID, &spawn,
                          "lies outside the world's bounds; positions count voxels, not metres");
    TRY(preconditions_check(request));
    if (json_object_size(request->json.value))
        TRY(catalog_change(service_catalog(request->service), request->world, standing.retention, standing.spawn));
    return world_to_json(reply_json(request, 200), request->world);
}

static Status delete_world(Request *request)
{
    TRY(require_whole_world(request));
    TRY(preconditions_check(request));
    TRY(catalog_delete(service_catalog(request->service), request->world));
    request->reply.status = 204;
    return STATUS_OK;
}

const Route world_routes[] = {
    {"GET", WORLDS_PATH, SCOPE_READ, LANE_READ, list_worlds, .parameters = NAMES("after", "limit")},
    {"POST", WORLDS_PATH, SCOPE_ADMIN, LANE_ADMIN, create_world, .body = BODY_JSON},
    {"POST", "/v1/heightmaps", SCOPE_ADMIN, LANE_ADMIN, add_heightmap, .body = BODY_FILE},
    {"GET", WORLD_PATH, SCOPE_READ, LANE_READ, get_world, .body = BODY_NONE},
    {"PATCH", WORLD_PATH, SCOPE_ADMIN, LANE_ADMIN, change_world, .body = BODY_JSON, .takes_turn = true},
    {"DELETE", WORLD_PATH, SCOPE_ADMIN, LANE_ADMIN, delete_world, .takes_turn = true},
    {"POST", WORLD_PATH "/forks", SCOPE_ADMIN, LANE_ADMIN, fork_world, .body = BODY_JSON, .takes_turn_with_key = true},
    {0},
};
