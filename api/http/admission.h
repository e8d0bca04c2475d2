/* admission.h: all that is decided from a request's head alone. Threads: the request's. */
#pragma once

#include "api/http/request.h"

enum { TOKEN_BYTES = TOKEN_BYTES_MAX + 1 };

/* It sets the reply if there is nothing more to do. */
void admission_check(Request *request);
/* The rest of that, once a request that `awaits_world` has waited. */
void admission_resume(Request *request);
/* NULL if it has none, or the daemon needs none. */
const char *admission_token(const Request *request, char room[TOKEN_BYTES]);
size_t admission_body_limit(const Request *request);
Status admission_refuse_body(const Request *request);
uint64_t admission_address_hash(const Request *request);
