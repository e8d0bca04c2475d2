/* minecraft_shapes.h: the space that a Minecraft state fills. Threads: any. */
#pragma once

#include "service/voxel/blocks/block_shape.h"
#include "service/voxel/formats/minecraft/minecraft_words.h"

typedef struct {
    BlockShape shape;
    Outline outline; /* empty for a plain cube */
    bool collides;
} Form;

Form minecraft_form(const Wording *block);
