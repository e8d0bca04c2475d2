/* query_json.h: rays, sweeps, surfaces, heightmaps and meshes in JSON. Threads: any. */
#pragma once

#include "api/wire/field.h"
#include "service/read/heightmap.h"
#include "service/read/queries.h"
#include "service/voxel/mesh/quad.h"

/* A list of block types, as the bits 1 << Matter. Absent means solid. */
Status matter_mask_from_json(Field list, unsigned *mask);
Status ray_from_json(const Field *object, Ray *ray);
Status sweep_from_json(const Field *object, Sweep *sweep);

/* Each writes one item of a "hits" array. */
void ray_hit_to_json(Buffer *out, const RayHit *hit, const BlockTable *blocks);
void sweep_hit_to_json(Buffer *out, const SweepHit *hit, const BlockTable *blocks);

/* Each writes fields into an open object. */
void surface_put_fields(Buffer *out, const ChunkSurface *surface);
void heightmap_put_fields(Buffer *out, const Heightmap *map);
void mesh_put_fields(Buffer *out, const Mesh *mesh);
