/* file_length.h: tells a cut-off LMDB file from a sound one. Private to this folder.
 * Threads: one in the process at a time, as it may handle SIGBUS while it runs. */
#pragma once

#include "service/base/status.h"

#include <lmdb.h>
#include <stdint.h>

/* STATUS_DAMAGED if a page that is in use lies past the file's `size` bytes. */
Status file_length_check(MDB_env *environment, uint64_t size);
