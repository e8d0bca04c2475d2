#include "service/voxel/grid/datum.h"

#include "service/base/memory.h"

void data_list_add(DataList *list, VoxelPos pos, Bytes json, int64_t revision)
{
    char *text = json.size ? memcpy(memory_zeroed(json.size + 1, 1), json.data, json.size) : NULL;
    *ARRAY_PUSH(list->items, list->count) = (Datum){pos, text, revision};
    list->bytes += sizeof(Datum) + json.size;
}

void data_list_free(DataList *list)
{
    for (size_t i = 0; i < list->count; i++) free(list->items[i].json);
    free(list->items);
    *list = (DataList){0};
}
