/* address.h: where another daemon is, and how libcurl is pointed at it. Threads: any. */
#pragma once

#include "service/base/bytes.h"
#include "service/base/status.h"

#include <curl/curl.h>

enum { ADDRESS_BYTES = 1024 };

typedef struct {
    char url[ADDRESS_BYTES]; /* with a scheme, and no slash at the end */
    bool is_local;
    const char *ca_path; /* borrowed; NULL for the system's certificates */
} Address;

/* `flag` names the setting in an error. */
Status address_parse(const char *flag, const char *text, const char *ca_path, Address *address);
/* Sets the method, the URL and what else every call needs. `target` is the path and query, from "/". */
void address_aim(const Address *address, CURL *curl, const char *method, Bytes target);
/* The body must outlast the call. */
void address_set_body(CURL *curl, Bytes body);
/* `start` is the line up to its value, as in "Content-Type: ". Nothing is added if `value` is NULL. */
void address_add_header(struct curl_slist **headers, const char *start, const char *value);
/* Of the last reply, until the next call; NULL if it had none. */
const char *address_reply_header(CURL *curl, const char *name);
