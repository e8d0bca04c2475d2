/* Nothing is queued for a client that does not read, but it holds the message that it is in the middle of, and a
 * page of the log if it is replaying. Where boxes differ, none of that is shared, and each can be a megabyte. */
#include "api/ws/peer.h"

#include "service/runtime/clock.h"

#include <libwebsockets.h>

enum { PAUSE_US = 100000, STUCK_US = 1000000, STUCK_BYTES_MAX = 128 << 20, SMALL_SHARE_BYTES = 16 << 10 };

/* No close frame can follow half a message. The client comes back with `since`, and so loses nothing. */
static void cut_off(Peer *peer)
{
    shutdown(lws_get_socket_fd(peer->socket), SHUT_RDWR);
    shared_release(peer->sending);
    peer->sending = NULL;
    peer->sent_bytes = 0;
    peer_close(peer, LWS_CLOSE_STATUS_GOINGAWAY, STATUS_OK);
}

void stalls_shed(Hub *hub)
{
    const int64_t now_us = clock_elapsed_us();
    if (now_us < hub->next_shedding_us) return;
    hub->next_shedding_us = now_us + PAUSE_US;

    size_t stuck_bytes = 0;
    for (Peer *peer = hub->peers.next; peer != &hub->peers; peer = peer->next) {
        if (!peer->waiting_since_us || now_us - peer->waiting_since_us < STUCK_US) continue;
        if (peer->replayed.count) subscription_forget_replay(peer);
        const size_t share = peer->sending ? peer->sending->shared.bytes / peer->sending->shared.references : 0;
        if (share > SMALL_SHARE_BYTES && stuck_bytes + share > STUCK_BYTES_MAX)
            cut_off(peer);
        else
            stuck_bytes += share;
    }
}
