#include "service/write/zones.h"

#include "service/database/named_rows.h"

static const NamedRows zone_rows = {TABLE_ZONES, "zone", LIMIT_ZONES};

/* The box, then the name and the writers, each ended by a zero. */
static Status read_zone(Bytes value, Zone *zone)
{
    Reader reader = reader_over(value);
    reader_copy(&reader, &zone->box, sizeof zone->box);
    if (!reader_left(&reader) || value.data[value.size - 1] || !box_encloses(box_everywhere, zone->box))
        return FAIL(STATUS_DAMAGED, "the stored record of a zone is malformed");
    zone->name = (const char *)reader.at;
    reader_take(&reader, strlen(zone->name) + 1);
    zone->writers = reader_rest(&reader);
    return STATUS_OK;
}

Status zones_find(const View *view, const char *name, Zone *zone)
{
    Bytes value;
    TRY(named_find(&zone_rows, view->txn, world_key(view->world), name, &value));
    return read_zone(value, zone);
}

Status zones_list(const View *view, const char *after, size_t limit, Zone **zones, size_t *count)
{
    Bytes *values = NULL;
    Status status = named_list(&zone_rows, view->txn, world_key(view->world), after, limit, &values, count);
    *zones = memory_alloc(*count * sizeof **zones);
    for (size_t i = 0; i < *count && status == STATUS_OK; i++) status = read_zone(values[i], &(*zones)[i]);
    free(values);
    return status;
}

Status zones_put(const View *view, const Zone *zone)
{
    Buffer value = {0};
    Writes writes = {0};
    buffer_put(&value, &zone->box, sizeof zone->box);
    buffer_put(&value, zone->name, strlen(zone->name) + 1);
    buffer_put(&value, zone->writers.data, zone->writers.size);
    const Status status =
        named_put(&zone_rows, view->txn, world_key(view->world), zone->name, buffer_bytes(&value), &writes);
    buffer_free(&value);
    world_keep_zones(view->world, NULL);
    return world_write(view->world, &writes, status);
}

Status zones_delete(const View *view, const char *name)
{
    Writes writes = {0};
    world_keep_zones(view->world, NULL);
    return world_write(view->world, &writes,
                       named_delete(&zone_rows, view->txn, world_key(view->world), name, &writes));
}

Status zones_in_force(const View *view, const ZoneSet **set)
{
    if ((*set = world_kept_zones(view->world))) return STATUS_OK;
    Zone *zones = NULL;
    size_t count = 0;
    const Status status = zones_list(view, NULL, SIZE_MAX, &zones, &count);
    if (status == STATUS_OK) world_keep_zones(view->world, *set = zone_set_create(zones, count));
    free(zones);
    return status;
}
