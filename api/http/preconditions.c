#include "api/http/preconditions.h"

#include "service/base/text.h"

enum { ETAG_DIGITS = 16 };

/* What a GET of the URL gives. */
typedef struct {
    bool exists, has_etag;
    uint64_t etag, ignored_bits;
} Representation;

static bool is_etag_of(const Representation *current, const char *digits, size_t length)
{
    return current->has_etag && length == ETAG_DIGITS && strspn(digits, "0123456789abcdef") == ETAG_DIGITS &&
           ((strtoull(digits, NULL, 16) ^ current->etag) & ~current->ignored_bits) == 0;
}

/* Tags are found by their quotes, as one may hold a comma. */
static bool list_matches(const char *list, const Representation *current, bool takes_weak)
{
    if (!strchr(list, '"')) return current->exists && text_list_has(list, "*", SLASH_COUNTS);
    for (const char *open = list, *close; (open = strchr(open, '"')) && (close = strchr(open + 1, '"'));
         open = close + 1) {
        const bool is_weak = open > list && open[-1] == '/';
        if ((takes_weak || !is_weak) && is_etag_of(current, open + 1, (size_t)(close - open - 1))) return true;
    }
    return false;
}

static Status check_if_match(const Request *request, const Representation *current)
{
    const char *list = request_header(request, "If-Match");
    if (!list || list_matches(list, current, false)) return STATUS_OK;
    if (!current->has_etag)
        return FAIL(STATUS_PRECONDITION_FAILED, "If-Match cannot hold, as a GET of this URL gives no ETag");
    return FAIL(STATUS_PRECONDITION_FAILED,
                "If-Match does not have the ETag that a GET of this URL gives now; read it again, and send it with its "
                "quotes and without W/");
}

static bool fails_if_none_match(const Request *request, const Representation *current)
{
    const char *list = request_header(request, "If-None-Match");
    /* A list always exists, so clients that POST to one with * mean "unless the new thing exists", which holds. */
    if (!list || (!strchr(list, '"') && strcmp(request->route->method, "POST") == 0)) return false;
    return list_matches(list, current, true);
}

static const Route *find_get(const Request *request)
{
    const RouteTable table = request->site->table;
    for (const Route *route = table.routes; route != table.routes + table.count; route++)
        if (strcmp(route->method, "GET") == 0 && strcmp(route->pattern, request->route->pattern) == 0) return route;
    return NULL;
}

/* The request's own thread may be finishing with it meanwhile, so only what stays as it is to the end is read. */
static Status read_current(const Request *request, Representation *current)
{
    Request get = {.service = request->service,
                   .grant = request->grant,
                   .world = request->world,
                   .path = request->path,
                   .query = request->query,
                   .reply.revision = -1,
                   .site = request->site,
                   .route = find_get(request)};
    const Status status = get.route ? get.route->handle(&get) : STATUS_NOT_FOUND;
    *current = (Representation){0};
    if (status == STATUS_OK) {
        reply_finish(&get);
        *current = (Representation){true, get.reply.has_etag, get.reply.etag, get.reply.etag_local_bits};
    }
    view_close(&get.view);
    reply_free(&get.reply);
    return status == STATUS_NOT_FOUND ? STATUS_OK : status;
}

static bool has_any(const Request *request)
{
    return request_header(request, "If-Match") || request_header(request, "If-None-Match");
}

Status preconditions_check(const Request *request)
{
    if (!has_any(request)) return STATUS_OK;
    Representation current;
    TRY(read_current(request, &current));
    TRY(check_if_match(request, &current));
    if (!fails_if_none_match(request, &current)) return STATUS_OK;
    return FAIL(STATUS_PRECONDITION_FAILED, "If-None-Match rules out what a GET of this URL gives now");
}

static Status guard_edit(void *request)
{
    return preconditions_check(request);
}

EditGuard *preconditions_edit_guard(const Request *request)
{
    return has_any(request) ? guard_edit : NULL;
}

void preconditions_apply_to_read(Request *request)
{
    Reply *reply = &request->reply;
    const Representation current = {strcmp(request->route->method, "GET") == 0, reply->has_etag, reply->etag, 0};
    const Status status = check_if_match(request, current.exists ? &current : &(Representation){0});
    if (status != STATUS_OK)
        reply_problem(request, status, NULL);
    else if (current.exists && current.has_etag && fails_if_none_match(request, &current))
        reply->status = 304;
}
