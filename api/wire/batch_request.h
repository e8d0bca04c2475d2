/* batch_request.h: what `POST ~/batch` is asked for, from JSON or from the node list of docs/formats.md.
 * Threads: any. */
#pragma once

#include "api/wire/field.h"
#include "service/base/bytes.h"
#include "service/values/limits.h"

#define NODES_MEDIA_TYPE "application/vnd.voxeld.nodes"

/* As they are sent. An entry is of one of the first three. */
typedef enum { BATCH_OF_CHUNKS, BATCH_OF_MESHES, BATCH_OF_LIGHT, BATCH_MIXED } BatchKind;

typedef struct {
    BatchKind kind;
    NodePos node;
    uint64_t etag; /* that the caller holds; 0 for none */
} BatchEntry;

typedef struct {
    BatchKind kind;
    bool occlusion;
    int64_t revision; /* or REVISION_NEWEST */
    size_t count;
    BatchEntry entries[LIMIT_BATCH_NODES];
} BatchRequest;

Status batch_request_from_json(const Field *body, BatchRequest *batch);
Status batch_request_from_blob(Bytes blob, BatchRequest *batch);
