/* forwarding.h: on a follower, a write is passed to the primary, and its reply is passed back once the write has
 * arrived here too. Threads: any. */
#pragma once

#include "api/http/request.h"

/* In place of the handler. It ends in request_finish_part(). */
void forwarding_begin(Request *request);
