/* scratch.h: the calling thread's own working space, freed when the thread ends. Threads: any. */
#pragma once

#include "service/voxel/generator/generator.h"
#include "service/voxel/light/light.h"
#include "service/voxel/mesh/mesher.h"

GeneratorScratch *scratch_generator(void);
Mesher *scratch_mesher(void);
Lighter *scratch_lighter(void);
