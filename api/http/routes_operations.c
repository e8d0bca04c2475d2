#include "api/http/server_state.h"

static Status get_health(Request *request)
{
    buffer_put_text(reply_json(request, 200), "{\"status\":\"ok\"}");
    return STATUS_OK;
}

/* It passes through the read lane, so a server whose queue is full, or that is stopping, answers 503. */
static Status get_readiness(Request *request)
{
    return get_health(request);
}

const Route operation_routes[] = {
    {"GET", "/healthz", SCOPE_NONE, .handle_quickly = get_health},
    {"GET", "/readyz", SCOPE_NONE, LANE_READ, get_readiness, .body = BODY_NONE},
    {0},
};
