/* mesh_blob.h: a mesh as it is sent. docs/formats.md has the layout. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"
#include "service/voxel/mesh/quad.h"

typedef struct {
    uint8_t lod;
    bool occlusion;
    uint8_t children, seen, solid;
} MeshHeader;

void mesh_encode(const MeshHeader *header, const Mesh *mesh, Buffer *blob);
/* On success the caller passes `mesh` to mesh_free(). Anything but one whole, valid blob is STATUS_DAMAGED. */
Status mesh_decode(Bytes blob, MeshHeader *header, Mesh *mesh);
void mesh_free(Mesh *mesh);
