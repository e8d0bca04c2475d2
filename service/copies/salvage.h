/* salvage.h: makes a sound file of worlds out of a damaged one, while no daemon has the directory. Threads: one. */
#pragma once

#include "service/copies/verify.h"

#define DAMAGED_FILE "damaged.mdb"

/* Keeps every sound world, and each damaged one up to its last sound revision, and tells `on_loss` of the rest. The
 * result is verified before it replaces the old file, which stays as DAMAGED_FILE. Its worlds get new ids, as from a
 * restore. If there is no damage, nothing changes, and `was_sound` is set. */
Status salvage_directory(const char *data_path, void (*on_loss)(const char *sentence), bool *was_sound,
                         Verification *verification);
