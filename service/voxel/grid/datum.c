#include "service/voxel/grid/datum.h"

#include "service/base/memory.h"

#include <search.h>

static Datum datum_of(VoxelPos pos, Bytes json, int64_t revision)
{
    return (Datum){pos, json.size ? memcpy(memory_zeroed(json.size + 1, 1), json.data, json.size) : NULL, revision};
}

void data_list_add(DataList *list, VoxelPos pos, Bytes json, int64_t revision)
{
    *ARRAY_PUSH(list->items, list->count) = datum_of(pos, json, revision);
    list->bytes += sizeof(Datum) + json.size;
}

void data_list_free(DataList *list)
{
    for (size_t i = 0; i < list->count; i++) free(list->items[i].json);
    free(list->items);
    *list = (DataList){0};
}

static int compare_places(const void *a, const void *b)
{
    return memcmp(((const Datum *)a)->pos.axis, ((const Datum *)b)->pos.axis, sizeof(VoxelPos));
}

void data_set_put(DataSet *set, VoxelPos pos, Bytes json, int64_t revision)
{
    const Datum datum = datum_of(pos, json, revision);
    Datum **found = tsearch(&datum, &set->tree, compare_places);
    if (!found) abort();
    if (*found == &datum) *found = memory_zeroed(1, sizeof datum);
    free((*found)->json);
    **found = datum;
}

const Datum *data_set_find(const DataSet *set, VoxelPos pos)
{
    Datum *const *found = tfind(&(Datum){.pos = pos}, &set->tree, compare_places);
    return found ? *found : NULL;
}

static void free_datum(void *datum)
{
    free(((Datum *)datum)->json);
    free(datum);
}

void data_set_free(DataSet *set)
{
    tdestroy(set->tree, free_datum);
    set->tree = NULL;
}
