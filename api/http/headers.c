#include "api/http/headers.h"

#include "service/base/text.h"

#include <microhttpd.h>
#include <strings.h>

#define BLANKS " \t"

/* libmicrohttpd's own record of each line, cookie and parameter. */
enum { RECORD_BYTES = 64 };

/* Those that are read anywhere. */
static const char *const list_names[] = {"Accept-Encoding", "Connection",    "Content-Encoding",
                                         "If-Match",        "If-None-Match", "Sec-WebSocket-Protocol",
                                         "Upgrade"};

/* Cookies are copied to be parsed, and an Origin may be sent back. */
static enum MHD_Result add_cost(void *context, enum MHD_ValueKind kind, const char *name, size_t name_size,
                                const char *value, size_t value_size)
{
    (void)value;
    const bool is_outside_head = kind == MHD_COOKIE_KIND || kind == MHD_FOOTER_KIND ||
                                 (name_size == strlen("Origin") && text_equal_caseless(name, "Origin"));
    *(size_t *)context += RECORD_BYTES + (is_outside_head ? name_size + value_size : 0);
    return MHD_YES;
}

Status headers_check_size(const Request *request)
{
    size_t bytes = MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    MHD_get_connection_values_n(request->connection,
                                MHD_HEADER_KIND | MHD_COOKIE_KIND | MHD_GET_ARGUMENT_KIND | MHD_FOOTER_KIND, add_cost,
                                &bytes);
    if (bytes <= HEADERS_BYTES_MAX) return STATUS_OK;
    return FAIL(STATUS_HEADERS_TOO_LARGE,
                "the URL and headers count as %zu bytes, and the limit is %d; send fewer, or drop some cookies", bytes,
                HEADERS_BYTES_MAX);
}

typedef struct {
    Request *request;
    Status status;
} Reading;

static void join(Request *request, const char *name, const char *value)
{
    Buffer text = {0};
    buffer_printf(&text, "%s, %s", request_header(request, name), value);
    if (!request->joined_headers) request->joined_headers = json_object();
    json_object_set_new(request->joined_headers, name, json_stringn_nocheck((const char *)text.data, text.size));
    buffer_free(&text);
}

static enum MHD_Result read_line(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    Reading *reading = context;
    const uint64_t known = reading->request->header_lengths;
    reading->request->header_lengths |= UINT64_C(1) << strlen(name) % 64;
    if (reading->request->header_lengths != known) return MHD_YES;
    const char *first = MHD_lookup_connection_value(reading->request->connection, kind, name);
    if (value == first) return MHD_YES;
    if (reading->status != STATUS_OK) return MHD_YES;
    for (size_t i = 0; i < COUNT_OF(list_names); i++)
        if (text_equal_caseless(name, list_names[i])) join(reading->request, list_names[i], value);
    /* A proxy might go by the other one. */
    if ((text_equal_caseless(name, "Host") || text_equal_caseless(name, "Content-Length")) && strcmp(value, first) != 0)
        reading->status = FAIL(STATUS_INVALID, "the header %s has two different values; send one", name);
    return MHD_YES;
}

Status headers_read(Request *request)
{
    Reading reading = {request, headers_check_size(request)};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, read_line, &reading);
    return reading.status;
}

/* The first item at or after `at` in a list of codings; NULL if there is none. */
static const char *skip_to_item(const char *at)
{
    if (at) at += strspn(at, "," BLANKS);
    return at && *at ? at : NULL;
}

static const char *next_item(const char *item)
{
    return skip_to_item(strchr(item, ','));
}

static bool is_coding(const char *item, const char *coding)
{
    return strcspn(item, ",;" BLANKS) == strlen(coding) && strncasecmp(item, coding, strlen(coding)) == 0;
}

static double weight_of(const char *list, const char *coding, double if_absent)
{
    for (const char *item = skip_to_item(list); item; item = next_item(item)) {
        if (!is_coding(item, coding)) continue;
        const char *parameter = item + strlen(coding) + strspn(item + strlen(coding), ";" BLANKS);
        return strncasecmp(parameter, "q=", 2) == 0 ? strtod(parameter + 2, NULL) : 1;
    }
    return if_absent;
}

bool headers_prefer_gzip(const Request *request)
{
    const char *list = request_header(request, "Accept-Encoding");
    const double others = weight_of(list, "*", 0), gzip = weight_of(list, "gzip", weight_of(list, "x-gzip", others));
    return gzip > 0 && gzip >= weight_of(list, "identity", others);
}

Status headers_check_encoding(const Request *request)
{
    const char *list = request_header(request, "Content-Encoding");
    for (const char *item = skip_to_item(list); item; item = next_item(item))
        if (!is_coding(item, "identity"))
            return FAIL(STATUS_INVALID, "the Content-Encoding \"%.40s\" is not supported; send the body as it is",
                        list);
    return STATUS_OK;
}
