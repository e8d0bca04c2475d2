/* glb.h: gathers meshes into one binary glTF 2.0 file, in metres. See docs/files.md.
 *
 * Vertices are measured from `origin`, and the file's one node stands where that is in the world, so 32-bit floats
 * lose nothing however far out it lies.
 * Threads: one at a time for each Glb. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/blocks/block_table.h"
#include "service/voxel/mesh/quad.h"

/* Appends the PNG of that name. False if there is none, and the face then shows its block's colour. */
typedef bool GlbTextureLoader(void *context, const char *name, Buffer *png);

/* What these point to must outlive the Glb. */
typedef struct {
    const char *name;
    const BlockTable *blocks;
    VoxelPos origin;
    double voxel_size; /* in metres */
    Point position;    /* of voxel (0,0,0), in metres */
    GlbTextureLoader *load_texture;
    void *context;
    size_t bytes_max; /* below 4 GiB */
} GlbOptions;

typedef struct Glb Glb;

Glb *glb_create(const GlbOptions *options);
void glb_free(Glb *glb);

/* Copies a node's surface, without its skirts. Fails as soon as the file is sure to exceed `bytes_max`. */
Status glb_add_mesh(Glb *glb, NodePos node, const Mesh *mesh);
/* Appends the file, which is valid even with no quad in it. Fails, appending nothing, if it exceeds `bytes_max`. */
Status glb_write(const Glb *glb, Buffer *out);
