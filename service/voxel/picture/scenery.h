/* scenery.h: the land that one picture shows, as an octree whose leaves are nodes of any level.
 *
 * A node is read when a ray first comes to it, so what is hidden or out of frame costs nothing. Its level depends only
 * on the camera, so all rays meet the same land, in whatever order they are traced.
 * Threads: any number share a Scenery, each through a SceneryReader of its own. Two that want the same thing at once
 * both ask for it, and the slower drops its own. */
#pragma once

#include "service/voxel/blocks/block_table.h"
#include "service/voxel/picture/camera.h"
#include "service/voxel/picture/looks.h"

/* All that it gives is a reference, which the scenery releases. */
typedef struct {
    void *context;
    Status (*cells)(void *context, NodePos node, const Chunk **cells);
    /* False only if the node is air; and `with_finer`, all those in it too. */
    Status (*may_be_filled)(void *context, NodePos node, bool with_finer, bool *may);
    Status (*light)(void *context, ChunkPos pos, const Chunk **light);
    /* NULL if there is none of that name. */
    Status (*texture)(void *context, const char *name, const Mipmap **texture);
} ScenerySource;

/* How a block meets a ray. */
enum { KIND_GAS = 1, KIND_OPAQUE = 2, KIND_GLASS = 4, KIND_LIQUID = 8, KIND_SHAPED = 16 };

/* What a ray may be stopped by: all but gas, or all but liquid. */
typedef enum { MEDIUM_AIR, MEDIUM_LIQUID, MEDIUM_COUNT } Medium;

typedef struct SceneryNode {
    Vec corner; /* from the camera's base */
    float size;
    int lod; /* above LOD_MAX near the root */
    VoxelPos least;
    struct SceneryNode *parent;
    const Chunk *cells; /* NULL if it is split */
    /* Bit 4x + 2y + z for each child that the camera's box touches; and the same less those found to be air. */
    uint8_t within;
    _Atomic uint8_t filled;
    _Atomic(struct SceneryNode *) children[8];
    _Atomic(const Chunk *) light;
    _Atomic(uint8_t *) occupancy[MEDIUM_COUNT]; /* see tracer.kernel.c */
} SceneryNode;

typedef struct {
    Camera camera;
    VoxelBox box;   /* the camera's, within the world's bounds */
    Vec low, high;  /* its extent, from the camera's base */
    int lod;        /* the finest level */
    float nearness; /* with an eye, a node is split when it is nearer than this many times its size */
    bool has_light; /* else all is as if under the open sky */
    const BlockTable *blocks;
    uint8_t *kinds; /* by id; at least 256 entries */
    _Atomic(Looks *) *looks;
    SceneryNode *root;
    _Atomic size_t bytes;
    size_t bytes_max;
} Scenery;

/* After a failure, `status` keeps it, and all that is not yet read seems to be missing. */
typedef struct {
    Scenery *scenery;
    ScenerySource source;
    Status status;
} SceneryReader;

/* Borrows `blocks`. Reading fails with STATUS_TOO_LARGE once it holds more than `bytes_max`. */
Scenery *scenery_create(const Camera *camera, VoxelBox bounds, const BlockTable *blocks, size_t bytes_max);
void scenery_destroy(Scenery *scenery);

/* For the three at the end of this file, which give NULL only after a failure. */
SceneryNode *scenery_read_child(SceneryReader *reader, SceneryNode *node, int child);
const Looks *scenery_read_looks(SceneryReader *reader, BlockId block);
const Chunk *scenery_read_light(SceneryReader *reader, SceneryNode *leaf);

/* The leaf that holds a voxel, and the cell there, sought from any node near it. NULL outside the box. */
SceneryNode *scenery_find(SceneryReader *reader, SceneryNode *node, VoxelPos voxel, int *index);

static inline SceneryNode *scenery_child(SceneryReader *reader, SceneryNode *node, int child)
{
    SceneryNode *known = node->children[child];
    return known ? known : scenery_read_child(reader, node, child);
}

static inline const Looks *scenery_looks(SceneryReader *reader, BlockId block)
{
    const Looks *known = reader->scenery->looks[block];
    return known ? known : scenery_read_looks(reader, block);
}

/* Of a leaf at level 0. */
static inline const Chunk *scenery_light(SceneryReader *reader, SceneryNode *leaf)
{
    const Chunk *known = leaf->light;
    return known ? known : scenery_read_light(reader, leaf);
}
