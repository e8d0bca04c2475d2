/* The viewer, the API reference and the API description, from the files built into the binary. */
#include "api/routes/subjects.h"

#include "api/http/embedded.h"
#include "api/http/headers.h"

#define ZLIB_CONST
#include <zlib.h>

/* The pages evaluate nothing themselves, but tools that drive a browser do, and fail without 'unsafe-eval'. */
#define CONTENT_POLICY                                                                                   \
    "default-src 'self'; script-src 'self' 'unsafe-eval'; img-src 'self' data: blob:; style-src 'self' " \
    "'unsafe-inline'; "                                                                                  \
    "connect-src 'self' ws: wss:; object-src 'none'; base-uri 'none'"

static const char *content_type_of(const char *name)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".yaml", "application/yaml"},
                                           {".svg", "image/svg+xml"},
                                           {".png", "image/png"},
                                           {".txt", "text/plain; charset=utf-8"}};
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < COUNT_OF(types); i++)
        if (strcmp(ending, types[i][0]) == 0) return types[i][1];
    return OCTET_STREAM;
}

static Status unpack(const EmbeddedFile *file, Buffer *out)
{
    z_stream stream = {.next_in = file->gzipped.data,
                       .avail_in = (uInt)file->gzipped.size,
                       .next_out = buffer_reserve(out, file->size),
                       .avail_out = (uInt)file->size};
    const bool whole = inflateInit2(&stream, MAX_WBITS + 16) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    out->size = stream.total_out;
    return whole ? STATUS_OK : FAIL(STATUS_INTERNAL, "the built-in file %s cannot be unpacked", file->name);
}

static Status reply_file(Request *request, const char *name)
{
    const EmbeddedFile *file = embedded_files;
    while (file->name && strcmp(file->name, name) != 0) file++;
    if (!file->name) return FAIL(STATUS_NOT_FOUND, "there is nothing at /%.200s; /docs lists the routes", name);

    const bool gzipped = headers_prefer_gzip(request);
    Buffer *out = reply_bytes(request, content_type_of(name));
    request->reply.has_etag = true;
    request->reply.etag = file->hash + gzipped;
    reply_header(request, "Vary", "Accept-Encoding");
    reply_header(request, "Content-Security-Policy", CONTENT_POLICY);
    if (!gzipped) return unpack(file, out);
    reply_header(request, "Content-Encoding", "gzip");
    request->reply.constant = file->gzipped;
    return STATUS_OK;
}

static Status get_viewer(Request *request)
{
    return reply_file(request, "index.html");
}

/* Under "/docs/" the page's relative links would lead nowhere. */
static Status get_docs(Request *request)
{
    if (strcmp(request->url, "/docs") == 0) return reply_file(request, "docs.html");
    request->reply.status = 308;
    reply_header(request, "Location", "../docs");
    return STATUS_OK;
}

static Status get_description(Request *request)
{
    return reply_file(request, "openapi.yaml");
}

static Status get_file(Request *request)
{
    return reply_file(request, json_string_value(required(&request->path, "file").value));
}

const Route page_routes[] = {
    {"GET", "/", SCOPE_NONE, LANE_READ, get_viewer, .ignores_query = true},
    {"GET", "/docs", SCOPE_NONE, LANE_READ, get_docs, .ignores_query = true},
    {"GET", "/openapi.yaml", SCOPE_NONE, LANE_READ, get_description, .ignores_query = true},
    {"GET", "/{file}", SCOPE_NONE, LANE_READ, get_file, .ignores_query = true},
    {0},
};
