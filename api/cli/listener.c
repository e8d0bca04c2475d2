#include "api/cli/listener.h"

#include "service/base/text.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BACKLOG = 4096, HOST_BYTES = 256, PORT_MAX = 65535 };

static Status resolve(const char *address, struct addrinfo **found)
{
    char host[HOST_BYTES] = "127.0.0.1";
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
    if (!*port || port[strspn(port, "0123456789")] || strtol(port, NULL, 10) > PORT_MAX)
        return FAIL(STATUS_INVALID,
                    "--listen must be HOST:PORT with a port up to %d, such as 127.0.0.1:8080, not \"%s\"", PORT_MAX,
                    address);
    if (colon) {
        const int bracketed = colon > address && *address == '[' && colon[-1] == ']';
        snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracketed, address + bracketed);
    }
    const char *name = !*host ? "0.0.0.0" : text_equal_caseless(host, "localhost") ? "127.0.0.1" : host;
    const int error =
        getaddrinfo(name, port, &(struct addrinfo){.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, found);
    return error ? FAIL(STATUS_INVALID, "cannot listen on \"%s\": %s", host, gai_strerror(error)) : STATUS_OK;
}

static void describe(Listener *listener)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[INET6_ADDRSTRLEN + 32] = "", port[8] = "";
    getsockname(listener->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(listener->address, sizeof listener->address, "[%s]:%s", host, port);
    listener->is_loopback = strncmp(host, "127.", 4) == 0 || strcmp(host, "::1") == 0;
    if (strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0) text_copy(host, sizeof host, "127.0.0.1");
    snprintf(listener->url, sizeof listener->url, strchr(host, ':') ? "http://[%s]:%s/" : "http://%s:%s/", host, port);
}

Status listener_open(const char *address, Listener *listener)
{
    struct addrinfo *found;
    TRY(resolve(address, &found));
    const int handle = listener->socket = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const bool listening = handle >= 0 && setsockopt(handle, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                           bind(handle, found->ai_addr, found->ai_addrlen) == 0 && listen(handle, BACKLOG) == 0;
    const int error = errno;
    freeaddrinfo(found);
    if (listening) {
        describe(listener);
        return STATUS_OK;
    }
    if (handle >= 0) close(handle);
    return FAIL(STATUS_INVALID, "cannot listen on %s: %s; choose another address with --listen", address,
                strerror(error));
}

Status listener_reopen(Listener *listener)
{
    const Listener closed = *listener;
    return listener_open(closed.address, listener);
}
