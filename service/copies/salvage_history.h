/* salvage_history.h: cuts a world back to its last sound revision. Threads: one. */
#pragma once

#include "service/copies/salvage_state.h"

/* For `world`, in the write transaction of `view`. Its base must have had its turn, as `cuts` tells of that. */
Status salvage_cut_back(Salvage *salvage);
