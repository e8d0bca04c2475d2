/* publisher.h: the thread that copies a primary's journal into its stream. Private to this folder.
 *
 * It only reads what is already durable, so no edit waits for it or fails with it.
 * Threads: start and stop from one; the rest from any. */
#pragma once

#include "api/cluster/broker.h"

typedef struct Publisher Publisher;

Publisher *publisher_start(const ClusterOptions *options, Service *service);
/* If the broker answers, it first has a moment to finish. */
void publisher_stop(Publisher *publisher);

/* Whether it has yet learnt that it may publish, that it may not, or that the broker does not answer. */
bool publisher_has_tried(Publisher *publisher);
/* STATUS_NOT_PRIMARY from when it has left the stream to a live primary until the daemon is restarted. */
Status publisher_check_standing(const Publisher *publisher);
void publisher_report(Publisher *publisher, ClusterReport *report);
