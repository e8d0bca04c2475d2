/* measure.h: covers, from a chunk's voxels or from the covers of the level below. Threads: any. */
#pragma once

#include "service/voxel/coarse/cover.h"

/* At a level from 1 to 3, of the cells that touch the box between two voxels of the chunk, given by their indices.
 * They come in the order of x, then y, then z. */
void cover_measure(const EditedChunk *chunk, int lod, int first, int last, Cover *covers);
Cover cover_merge(const Cover children[8]);
