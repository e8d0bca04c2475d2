/* events.h: the change feed's messages, in JSON. docs/change-feed.md describes them. Private to this folder.
 * Threads: any. */
#pragma once

#include "api/cluster/stream.h"
#include "service/copies/change_feed.h"

/* One entry of the journal, on its way out. */
typedef struct {
    Service *service;
    Place place;
    JournalEntry entry;
    Change *changes;
} Outgoing;

/* One message, of at most `bytes_max`, for some of the changes from step `place.from` on. It sets `place.to`. */
Status events_write(Outgoing *outgoing, size_t bytes_max, MessageKind *kind, Buffer *out);
void events_write_reset(const Place *place, Buffer *out);
