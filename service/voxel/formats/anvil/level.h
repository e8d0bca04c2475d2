/* level.h: what a save says outside its land. Threads: any. */
#pragma once

#include "service/voxel/formats/anvil/region.h"
#include "service/voxel/grid/coords.h"

enum { DIMENSION_NAME_BYTES = 256 };
#define OVERWORLD "minecraft:overworld"

typedef struct {
    VoxelPos pos;
    char dimension[DIMENSION_NAME_BYTES];
} LevelSpawn;

/* From the file level.dat, as it is stored. */
Status level_read_spawn(Bytes file, LevelSpawn *spawn);
/* Of a column in a region of the folder `entities`. */
Status level_count_entities(Bytes nbt, uint64_t *count);
