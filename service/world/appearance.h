/* appearance.h: adding and changing a world's block types and textures. None of this makes a revision.
 * Threads: any. The changes wait for the disk and for the world's edits, so they belong on LANE_ADMIN. */
#pragma once

#include "service/base/bytes.h"
#include "service/world/world.h"

/* A type without a guid gets one. */
Status appearance_add_block(World *world, const BlockType *type, BlockId *id);

/* `change` gets a copy of the type as it is now, and may alter its colour, textures and speed. */
typedef Status BlockChange(void *context, BlockType *type);
Status appearance_change_block(World *world, BlockId id, BlockChange *change, void *context);

Status appearance_check_texture_name(const char *name);
Status appearance_put_texture(World *world, const char *name, Bytes png);
/* Appends the world's own texture of that name, or else the built-in one. */
Status appearance_get_texture(World *world, const char *name, Buffer *png);
