/* backlog.h: stores new chunks behind the requests that made them. They can always be made again, so a backlog that is
 * full, or a write that fails, just drops them. Threads: any. */
#pragma once

#include "storage/generated_store.h"

typedef struct Backlog Backlog;

Backlog *backlog_start(GeneratedStore *store);
/* Stores what is waiting. NULL is ignored. */
void backlog_stop(Backlog *backlog);
/* Copies the put of one chunk. */
void backlog_add(Backlog *backlog, const Writes *chunk);
