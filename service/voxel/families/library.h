/* library.h: ready-made block types, named "voxeld:...". A world gains one when an edit first names it.
 * Threads: any. */
#pragma once

#include "service/voxel/blocks/block_type.h"

size_t library_count(void);
/* In its default state, with no guid. */
BlockType library_type(size_t index);
/* By the name of its family, in any letter case. */
bool library_find(const char *family, BlockType *type);
