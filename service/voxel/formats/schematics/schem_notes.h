/* schem_notes.h: what the reader and the writer of Sponge schematics agree on. For this folder only.
 *
 * Several of a world's types can share one Minecraft state, so an export adds a compound to its Metadata:
 *
 *   voxeld
 *     Types   a list of byte arrays, each a type note
 *     Data    varints like the block data, but indices into Types; absent where the two would be the same
 *     Check   schem_check() of the block data and palette, so that all this is ignored once another tool changes them
 *     Json    a byte array for each block entity: its datum's text if the NBT alone would not give that back, or empty
 *     JsonCheck  schem_check() of the list of block entities, with an id of -1
 */
#pragma once

#include "service/base/bytes.h"
#include "service/base/hash.h"

#define SCHEM_NOTES_KEY "voxeld"

/* The check is the sum of this over the palette's entries, and over the block data with an id of -1. */
static inline uint64_t schem_check(Bytes bytes, int64_t id)
{
    return hash_bytes(bytes.data, bytes.size, (uint64_t)id);
}
