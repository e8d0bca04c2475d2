/* heightmap.h: the generator that follows a picture. Threads: as generator.h. */
#pragma once

#include "service/voxel/terrain/frozen_v1/kind.h"

enum { HEIGHTMAP_LOW, HEIGHTMAP_HIGH, HEIGHTMAP_SCALE, HEIGHTMAP_SEA_LEVEL, HEIGHTMAP_PARAM_COUNT };

/* It borrows the spec's elevation. */
extern const KindOfGenerator heightmap_kind;

/* The part of the spec's bounds that the picture covers, which may be empty. The kind treats it as its bounds. */
VoxelBox heightmap_extent(const GeneratorSpec *spec);
