/* verify.h: reads a whole store, to find what is damaged. Private to this folder. Threads: one, with no writer. */
#pragma once

#include "service/world/backup.h"
#include "service/world/state.h"

/* Needs only the service's store. */
Status verify_checksums(Service *service, Verification *verification);
/* Needs its worlds loaded. */
Status verify_worlds(Service *service, Verification *verification);
