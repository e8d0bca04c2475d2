/* checksum.h: LMDB does not notice damage, so each value is stored behind a checksum of itself, its key and its table.
 * Private to this folder. Threads: any. */
#pragma once

#include "service/base/status.h"
#include "storage/key.h"
#include "storage/schema.h"

enum { CHECKSUM_BYTES = 4 };

uint32_t checksum_of(Table table, Bytes key, Bytes value);
/* Gives what follows the checksum, or STATUS_DAMAGED. */
Status checksum_check(Table table, Bytes key, Bytes stored, Bytes *value);
