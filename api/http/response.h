/* response.h: a reply on its way to the client. Threads: the request's. */
#pragma once

#include "api/http/request.h"

/* Sealing ends the work on a reply: it gets its ETag, and may become a 304 or a 412. */
void response_seal(Request *request);
uint64_t response_size(const Reply *reply);
bool response_queue(Request *request);
/* Writes the reply to the socket, past libmicrohttpd, which can only send one after the whole body has come. */
void response_send_raw(Request *request, int socket);
void response_count(Request *request);
