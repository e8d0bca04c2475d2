/* datum.h: the data on one voxel. Threads: plain values. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/grid/coords.h"

typedef struct {
    VoxelPos pos;
    char *json;       /* compact; NULL for none */
    int64_t revision; /* that gave it this value, where that is known */
} Datum;

/* `{0}` is an empty one. It owns its texts, and its owner calls data_list_free(). */
typedef struct {
    Datum *items;
    size_t count;
    size_t bytes; /* of the items and their texts */
} DataList;

/* Copies the text. No bytes mean none. */
void data_list_add(DataList *list, VoxelPos pos, Bytes json, int64_t revision);
void data_list_free(DataList *list);

/* The same by position, with data_set_free(). */
typedef struct {
    void *tree; /* of tsearch(3) */
} DataSet;

/* In place of any that it has at that position. */
void data_set_put(DataSet *set, VoxelPos pos, Bytes json, int64_t revision);
/* NULL if it has none. */
const Datum *data_set_find(const DataSet *set, VoxelPos pos);
void data_set_free(DataSet *set);
