/* uplink.h: a follower's HTTP calls to other daemons, all on one thread of libcurl, over connections that are kept.
 * Threads: any. */
#pragma once

#include "api/remote/address.h"

/* Each that is on its way has a connection. */
enum { EXCHANGES_MAX = 512 };

typedef struct Uplink Uplink;

typedef struct Exchange {
    CURL *curl;
    struct curl_slist *headers;    /* add to these before sending */
    int file;                      /* if it is not -1, it takes the body of a 200 */
    bool is_own;                   /* the daemon's, and so never refused for the sake of its callers' */
    _Atomic bool is_cancelled;     /* set it at any time to give up */
    const _Atomic bool *abandoned; /* or NULL; the same, but only once a body has gone out whole */
    Buffer reply;
    long http_status;
    /* STATUS_NO_PRIMARY if the request did not go out, and STATUS_UNCONFIRMED if it did but no whole reply came. */
    Failure failure;

    const Address *address;
    int attempts;
    void (*done)(struct Exchange *exchange);
    struct Exchange *next;
} Exchange;

Uplink *uplink_start(void);
/* Whatever has not ended a few seconds from now fails, and so does all that comes later. */
void uplink_wind_down(Uplink *uplink);
/* The same at once. */
void uplink_cut(Uplink *uplink);
/* No exchange may still be sent. */
void uplink_stop(Uplink *uplink);

/* `body` may be NULL; it and the address must outlast the exchange. It is given up after `patience_seconds` in which no
 * byte moved. */
void exchange_begin(Exchange *exchange, const Address *address, const char *method, Bytes target, const Bytes *body,
                    int patience_seconds);
/* Safe on `{0}`. */
void exchange_free(Exchange *exchange);

/* `done` is called exactly once, on the uplink's thread or from inside this call, and must be brief. */
void uplink_send(Uplink *uplink, Exchange *exchange, void (*done)(Exchange *exchange));
