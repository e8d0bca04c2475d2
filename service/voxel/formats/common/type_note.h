/* type_note.h: a block type as one line of text. Exports tuck these where other tools ignore them, so that an import
 * finds the same types again, or can add them to another world.
 *
 *   1 solid 85868a 1 1 1 1 1 stone,stone,stone,stone,stone,stone stone
 *   version, type, colour, opacity, speed, size x y z, the six faces' textures, and the name to the end
 *
 * A type that needs more starts with 2, then its shape or "-", collides, cutout and wet as 0 or 1, its light, its
 * filter, its data version, and the number of its boxes, each with six numbers in the outline's units. The rest is the
 * same. Meta is left out.
 *
 * Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/voxel/blocks/block_type.h"

void type_note_put(Buffer *out, const BlockType *type);
/* False if it is no note, or describes a type that a world could not hold. */
bool type_note_read(Bytes note, BlockType *type);
