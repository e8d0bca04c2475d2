/* rebuild.h: works out afresh how every edit looks from afar, at every revision. The daemon must be stopped.
 * Threads: one. */
#pragma once

#include "service/base/status.h"

/* It changes all or nothing. Worlds get new ids, as blobs that were served as immutable change. */
Status rebuild_directory(const char *data_path);
