/* naive_light.h: light by a plain flood from voxel to voxel. It defines what the kernels must give. */
#pragma once

#include "service/voxel/light/light.h"

void naive_light(const LightInput *input, uint8_t cells[CHUNK_CELLS]);
