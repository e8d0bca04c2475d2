/* headers.h: a request's header fields, as RFC 9110 has them. Threads: as for the request. */
#pragma once

#include "api/http/request.h"

/* What a request's head and trailer may take of the memory that libmicrohttpd has for a connection. */
enum { HEADERS_BYTES_MAX = 24 << 10 };

/* First of all. Joins each list that came on several lines, so that request_header() gives it whole. After a failure
 * the connection must be closed. */
Status headers_read(Request *request);
/* The check of their size again, as a chunked body may end in more. */
Status headers_check_size(const Request *request);

/* Whether gzip is welcome, and no less so than plain bytes. */
bool headers_prefer_gzip(const Request *request);
/* Refuses a body that is compressed. */
Status headers_check_encoding(const Request *request);
