/* blobs.h: chunks and meshes as the bytes that are sent, cached across the revisions that share them.
 * Threads: any; blob_cached() is quick enough for a network thread. */
#pragma once

#include "service/base/bytes.h"
#include "service/read/view.h"
#include "service/voxel/grid/pos_map.h"
#include "service/voxel/mesh/mesher.h"

typedef enum { BLOB_CHUNK, BLOB_MESH, BLOB_MESH_UNSHADED, BLOB_KIND_COUNT } BlobKind;

/* A shared object: release it with shared_release(). */
typedef struct {
    Shared shared;
    uint64_t etag;
    size_t size;
    uint8_t bytes[];
} Blob;

static inline Bytes blob_bytes(const Blob *blob)
{
    return (Bytes){blob->bytes, blob->size};
}

/* With a copy of the bytes. */
const Blob *blob_create(Bytes bytes);

/* NULL on a miss. `revision` has been through world_resolve_revision(). */
const Blob *blob_cached(World *world, int64_t revision, BlobKind kind, NodePos node);
Status blob_read(const View *view, BlobKind kind, NodePos node, const Blob **blob);

/* Once new revisions are announced: these nodes' blobs hold only up to `last_revision`. */
void blobs_expire(const World *world, int lod, const PosMap *nodes, int64_t last_revision);
