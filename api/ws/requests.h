/* requests.h: the messages that a client sends. A large one is parsed on another thread, while the socket's input
 * waits, so that it holds up no other client and its own messages keep their order. So does one that a follower cannot
 * act on yet. Private to this folder. Threads: the shard's. */
#pragma once

#include "api/ws/forwarded_edits.h"
#include "api/ws/subscription.h"

/* All that belongs to one WebSocket. */
typedef struct {
    Peer peer;
    Subscriber *subscriber;
    ForwardedEdits forwarded;
    uint64_t source; /* of its movers; 0 until it has shown any */
} Client;

/* Takes over the text of one whole message. */
void requests_take(Client *client, Buffer text);

/* Its movers leave. */
void requests_withdraw(Client *client);
