/* preconditions.h: If-Match and If-None-Match (RFC 9110, section 13). They are about what a GET of the request's own
 * URL gives. Nothing has a Last-Modified or ranges, so the other three are ignored. Threads: as for the request. */
#pragma once

#include "api/http/request.h"

/* For the handler of a write, once the request is known to be valid and allowed. It runs the route's GET. Nothing can
 * come between this and the write if the route takes the world's turn. */
Status preconditions_check(const Request *request);

/* The same for an edit, which is made after its handler has returned. NULL if there is nothing to check. */
EditGuard *preconditions_edit_guard(const Request *request);

/* For a read that has its reply and its ETag: makes that a 412 or a 304 where it should be. */
void preconditions_apply_to_read(Request *request);
