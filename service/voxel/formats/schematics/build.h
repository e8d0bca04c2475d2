/* build.h: what the readers of Minecraft's files share: states, block entities, and counts of what is left out. For
 * this folder only. Threads: one at a time. */
#pragma once

#include "service/voxel/formats/schematics/schematics.h"

typedef struct {
    Canvas *canvas;
    int64_t data_version;     /* 0 if it is not known */
    uint64_t entities, ticks; /* that the reader has passed over */

    PosMap names; /* by their hashes */
    BlockId *indices;
    Buffer json;
    uint64_t homeless, oversized, excess; /* block entities */
} Build;

Build build_begin(Canvas *canvas, const char *format, Nbt data_version);
/* Says what was left out, and frees it. Passes `status` on. */
Status build_end(Build *build, Status status);

/* Each gives an index in the import's palette, which is the same for the same name. */
Status build_add_type(Build *build, const BlockType *type, BlockId *index);
/* "oak_log[axis=x]", with or without a namespace. */
Status build_add_state(Build *build, Bytes name, BlockId *index);
/* From a list of compounds, each with a name and properties. The caller frees `*indices`, also after a failure. */
Status build_add_palette(Build *build, Nbt list, BlockId **indices, uint32_t *count);

/* For a block that is already painted. `id` is as for block_entity_to_json(). */
Status build_put_entity(Build *build, VoxelPos pos, Nbt entity, Nbt id);
void build_put_json(Build *build, VoxelPos pos, Bytes json);

/* From three ints: an array, a list, or a compound's x, y and z. Anything else gives a place far outside any file. */
bool build_read_pos(Nbt value, VoxelPos *pos);
/* From Width, Height and Length, and within the limit on voxels. */
Status build_read_size(const Build *build, const Nbt sides[3], int64_t size[3]);
