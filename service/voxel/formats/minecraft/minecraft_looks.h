/* minecraft_looks.h: the colour and textures of a Minecraft state. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_type.h"
#include "service/voxel/formats/minecraft/minecraft_words.h"

/* Sets `color`, `opacity`, `cutout` and the textures, which are those of the block standing upright. */
void minecraft_give_looks(const Wording *block, bool is_plant, BlockType *type);
