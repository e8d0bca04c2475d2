/* landscape_home.h: where on the map the origin lies. Threads: any. */
#pragma once

#include "service/voxel/terrain/frozen_v1/landscape.h"

/* Straight after landscape_init(): shifts the maps so that the origin has a fine view towards -z. */
void landscape_choose_home(Landscape *landscape);
