#include "api/routes/subjects.h"

#include "api/http/preconditions.h"
#include "api/wire/json_out.h"
#include "service/write/zones.h"

enum { PAGE_MAX = 10000 };

static const char *zone_name(const Request *request)
{
    return json_string_value(required(&request->path, "name").value);
}

static void put_zone(Buffer *out, const Zone *zone)
{
    const char *writers = (const char *)zone->writers.data;
    out_open(out, NULL, '{');
    out_text(out, "name", zone->name);
    out_box_fields(out, zone->box);
    out_open(out, "writers", '[');
    for (size_t at = 0; at < zone->writers.size; at += strlen(writers + at) + 1) out_text(out, NULL, writers + at);
    buffer_put_text(out, "]}");
}

static Status list_zones(Request *request)
{
    const char *after = NULL;
    int64_t limit = PAGE_MAX;
    Zone *zones = NULL;
    size_t count = 0;
    TRY(field_text(optional(&request->query, "after"), LIMIT_NAME_BYTES, &after));
    TRY(field_integer(optional(&request->query, "limit"), 1, PAGE_MAX, &limit));
    TRY(view_open(request->world, REVISION_NEWEST, &request->view));
    const Status status = zones_list(&request->view, after, (size_t)limit + 1, &zones, &count);
    Buffer *out = reply_json(request, 200);
    out_open(out, NULL, '{');
    out_open(out, "zones", '[');
    for (size_t i = 0; i < LESSER(count, (size_t)limit) && status == STATUS_OK; i++) put_zone(out, &zones[i]);
    out_close(out, ']');
    out_text(out, "next", status == STATUS_OK && count > (size_t)limit ? zones[limit - 1].name : NULL);
    out_close(out, '}');
    free(zones);
    return status;
}

static Status get_zone(Request *request)
{
    Zone zone;
    TRY(view_open(request->world, REVISION_NEWEST, &request->view));
    TRY(zones_find(&request->view, zone_name(request), &zone));
    put_zone(reply_json(request, 200), &zone);
    return STATUS_OK;
}

static Status read_writers(Field list, Buffer *writers)
{
    size_t count;
    TRY(field_list(&list, LIMIT_ZONE_WRITERS_BYTES, &count));
    for (size_t i = 0; i < count; i++) {
        const char *writer = "";
        TRY(field_text(field_item(&list, i), LIMIT_LABEL_BYTES, &writer));
        buffer_put(writers, writer, strlen(writer) + 1);
    }
    if (writers->size <= LIMIT_ZONE_WRITERS_BYTES) return STATUS_OK;
    return FIELD_FAIL(STATUS_TOO_LARGE, &list, "has %zu bytes of names, and the limit is %d; list fewer", writers->size,
                      LIMIT_ZONE_WRITERS_BYTES);
}

static Status check_region(const Request *request, const Zone *zone)
{
    if (box_encloses(request->grant->region, zone->box)) return STATUS_OK;
    return FAIL(STATUS_FORBIDDEN, "the zone \"%.64s\" reaches outside the token's region", zone->name);
}

static Status begin_change(Request *request)
{
    Zone former;
    TRY(preconditions_check(request));
    TRY(view_open(request->world, REVISION_NEWEST, &request->view));
    const Status status = zones_find(&request->view, zone_name(request), &former);
    return status == STATUS_OK ? check_region(request, &former) : status == STATUS_NOT_FOUND ? STATUS_OK : status;
}

static Status set_zone(Request *request)
{
    Zone zone = {.name = zone_name(request)};
    Buffer writers = {0};
    TRY(field_object(&request->json, NAMES("min", "max", "writers")));
    TRY(field_box(&request->json, true, &zone.box));
    TRY(check_region(request, &zone));
    Status status = read_writers(required(&request->json, "writers"), &writers);
    zone.writers = buffer_bytes(&writers);
    if (status == STATUS_OK) status = begin_change(request);
    if (status == STATUS_OK) status = zones_put(&request->view, &zone);
    if (status == STATUS_OK) put_zone(reply_json(request, 200), &zone);
    buffer_free(&writers);
    return status;
}

static Status delete_zone(Request *request)
{
    TRY(begin_change(request));
    TRY(zones_delete(&request->view, zone_name(request)));
    request->reply.status = 204;
    return STATUS_OK;
}

const Route zone_routes[] = {
    {"GET", WORLD_PATH "/zones", SCOPE_READ, LANE_READ, list_zones, .parameters = NAMES("after", "limit")},
    {"GET", WORLD_PATH "/zones/{name}", SCOPE_READ, LANE_READ, get_zone, .body = BODY_NONE},
    {"PUT", WORLD_PATH "/zones/{name}", SCOPE_ADMIN, LANE_ADMIN, set_zone, .body = BODY_JSON, .takes_turn = true},
    {"DELETE", WORLD_PATH "/zones/{name}", SCOPE_ADMIN, LANE_ADMIN, delete_zone, .takes_turn = true},
    {0},
};
