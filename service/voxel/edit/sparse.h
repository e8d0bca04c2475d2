/* sparse.h: a box of cells in which only the chunks that hold something take room. Its least corner is (0,0,0).
 * Threads: one at a time. */
#pragma once

#include "service/voxel/codec/chunk_blob.h"
#include "service/voxel/grid/pos_map.h"
#include "service/voxel/grid/volume.h"

/* Set `size` and `background`, and zero the rest. Its owner calls sparse_free(). */
typedef struct {
    int64_t size[3];
    BlockId background; /* of each cell that no chunk holds: 0 for air, or a value that stands for no block at all */
    PosMap positions;
    Chunk **chunks;     /* sealed or not; their cells past `size` are background. NULL while only a blob is known. */
    CountedBlob *blobs; /* one for each chunk, or NULL for none */
    Buffer file;        /* that they may borrow from */
} Sparse;

void sparse_free(Sparse *sparse);

/* The chunk at a place, for chunk_fill(), until the next is added. A new one is all background, and takes 36 KB, so
 * check `positions.count` against a limit. */
Chunk **sparse_write(Sparse *sparse, ChunkPos pos);
/* Takes a chunk, in place of any that is there. */
void sparse_put(Sparse *sparse, ChunkPos pos, Chunk *chunk);
/* Borrows a chunk blob for a place that has none, or refuses it as chunk_decode() would. It takes far less room than
 * cells, and can be pasted without making any. A Sparse that has blobs takes nothing else. */
Status sparse_put_blob(Sparse *sparse, ChunkPos pos, Bytes blob);
/* Chunk number `number`, for chunk_release(). */
const Chunk *sparse_chunk(const Sparse *sparse, uint32_t number);
/* A blob that it looks into is kept as cells too, for the next call. */
BlockId sparse_get(const Sparse *sparse, VoxelPos pos);

/* With 0 as its background. */
Sparse sparse_from_volume(const Volume *volume);
/* Counts each value that it holds at least once, and those in blobs exactly. */
void sparse_note_values(const Sparse *sparse, Tally *tally);
size_t sparse_bytes(const Sparse *sparse);
/* The part of the box that chunk number `number` holds. */
VoxelBox sparse_part(const Sparse *sparse, uint32_t number);
