/* appearance.h: adding and changing a world's block types and textures. None of this makes a revision.
 * Threads: whoever has the world's turn, as edits add types too. The changes wait for the disk. */
#pragma once

#include "service/base/bytes.h"
#include "service/state/registry.h"

/* Sees the type just before it is stored, and may add rows to the same transaction. */
typedef void BlockWitness(void *context, BlockId id, const BlockType *type, Writes *writes);
/* A type without a guid gets one. */
Status appearance_add_block(World *world, const BlockType *type, BlockWitness *witness, void *context);

/* `change` gets a copy of the type as it is now, and may alter its colour, textures, speed and meta. */
typedef Status BlockChange(void *context, BlockType *type);
Status appearance_change_block(Registry *registry, World *world, BlockId id, BlockChange *change, void *context);

Status appearance_put_texture(Registry *registry, World *world, const char *name, Bytes png);
