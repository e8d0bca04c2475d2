/* Hands a WebSocket upgrade to libwebsockets, on the same port.
 *
 * libmicrohttpd's own upgrade does not work here, as both libraries would write the 101. So the socket is copied and
 * given to the hub with a rebuilt handshake, and libmicrohttpd is told to drop its own. libwebsockets accepts any
 * version, closes in silence on other faults, and breaks on long headers, so the handshake is checked here, and
 * nothing else of the request is passed on. */
#include "api/routes/subjects.h"

#include "api/http/admission.h"
#include "service/base/text.h"

static Status check_handshake(const Request *request, const char *key, const char *protocols)
{
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (strcmp(request->method, "GET") != 0 ||
        !text_list_has(request_header(request, "Upgrade"), "websocket", SLASH_COUNTS) ||
        !text_list_has(request_header(request, "Connection"), "upgrade", SLASH_COUNTS))
        return FAIL(STATUS_INVALID,
                    "this route is a WebSocket; connect with a WebSocket client, which sends \"Upgrade: websocket\"");
    if (!text_list_has(request_header(request, "Sec-WebSocket-Version"), "13", SLASH_COUNTS))
        return FAIL(STATUS_INVALID, "Sec-WebSocket-Version must be 13");
    if (!key || strspn(key, base64) != 22 || strcmp(key + 22, "==") != 0)
        return FAIL(STATUS_INVALID, "Sec-WebSocket-Key must be 16 bytes in base64");
    if (protocols && !text_list_has(protocols, HUB_PROTOCOL, SLASH_COUNTS))
        return FAIL(STATUS_INVALID, "Sec-WebSocket-Protocol must include " HUB_PROTOCOL ", or be left out");
    return STATUS_OK;
}

static Status upgrade(Request *request)
{
    const char *key = request_header(request, "Sec-WebSocket-Key"),
               *protocols = request_header(request, "Sec-WebSocket-Protocol");
    TRY(check_handshake(request, key, protocols));
    if (request->site->traffic->stopping) return FAIL(STATUS_BUSY, "the server is stopping; try again shortly");
    char room[TOKEN_BYTES];
    const Arrival arrival = {request_socket(request),
                             key,
                             protocols != NULL,
                             request->world,
                             request->grant,
                             admission_address_hash(request),
                             admission_token(request, room)};
    TRY(hub_adopt(request->site->hub, &arrival));
    request->left_the_server = true;
    request->reply.status = 101;
    return STATUS_OK;
}

const Route live_routes[] = {
    {"GET", WORLD_PATH "/live", SCOPE_READ, .handle_quickly = upgrade},
    {0},
};
