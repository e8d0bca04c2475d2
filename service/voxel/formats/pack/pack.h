/* pack.h: many chunks of Minecraft states as one import. docs/formats.md has the layout.
 * Threads: any; a PackWriter belongs to one at a time. */
#pragma once

#include "service/voxel/formats/common/canvas.h"

#define PACK_MAGIC "VXPK"

/* A cell is air, or void, which leaves the world alone, or the number of a state. */
enum { PACK_AIR, PACK_VOID, PACK_FIRST_STATE, PACK_VALUES_MAX = 1 << 15 };
enum { PACK_VERSION = 1, PACK_SIDE_MAX = 1 << 20 };

/* `{0}` is an empty one; its owner calls pack_writer_free(). Positions are the caller's own. */
typedef struct {
    uint32_t state_count, chunk_count;
    VoxelBox box; /* of its chunks, if it has any */
    Buffer states, chunks;
    DataList data;
} PackWriter;

/* The new state's number. The name is no kind of air, and the caller keeps below PACK_VALUES_MAX. */
BlockId pack_add_state(PackWriter *pack, const char *name, int64_t data_version);
/* A sealed chunk, at a place that has none yet. */
void pack_add_chunk(PackWriter *pack, ChunkPos pos, const Chunk *chunk);
/* For a cell that holds a state. Of two at one place, the later is kept. */
void pack_add_data(PackWriter *pack, VoxelPos pos, Bytes json);
/* Appends a pack that has chunks, and gives its least corner. It ends at `last` if it would reach further; the cells
 * past that must be void. */
VoxelPos pack_write(PackWriter *pack, VoxelPos last, Buffer *file);
/* Empties it, and keeps its room. */
void pack_writer_clear(PackWriter *pack);
void pack_writer_free(PackWriter *pack);

Status pack_read(Bytes file, Canvas *canvas);
