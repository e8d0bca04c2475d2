/* peer.h: one WebSocket as a connection: whole messages in, an outbox, the pace of both, and its close.
 * Private to this folder. Threads: the shard's. Others may read the fields; only peer.c changes them. */
#pragma once

#include "api/access/gate.h"
#include "api/cluster/cluster.h"
#include "api/ws/errands.h"
#include "api/ws/message.h"
#include "api/ws/poller.h"

enum { CLOSE_TRY_LATER = 1013 };

/* What all peers share, on every shard. */
typedef struct {
    Service *service;
    Gate *gate;
    Cluster *cluster;
    Follower *follower; /* NULL unless it follows */
    _Atomic int sockets, edits_waiting;
    _Atomic size_t held_bytes;
} PeerHome;

typedef struct Peer {
    PeerHome *home;
    Errands *errands;
    World *world;
    uint64_t address_hash;
    const Grant *grant;
    char *token; /* on a follower, for the edits that it forwards */
    Port port;
    int holds; /* the socket's, and one for each errand */

    Buffer incoming;
    size_t incoming_bytes; /* of this message, also past what is kept */
    int edits_waiting;
    size_t held_bytes; /* of the text of messages that are arriving, or are edits that wait */
    bool is_occupied;  /* with a message that is being parsed, or that waits for a revision */

    Buffer answers;      /* one after another, each behind its size and whether it is binary */
    size_t first_answer; /* where that begins */
    Message *sending;
    size_t sent_bytes; /* of that, or else of the first answer */
    bool binary;
    int close_code; /* to send once the answers are out; 0 to stay */
    bool close_sent, owes_ping, awaits_pong;
    _Atomic bool has_left; /* for work on other threads */
    int64_t last_pong_us, closing_since_us;
} Peer;

/* Takes its own references. */
void peer_init(Peer *peer, PeerHome *home, Errands *errands, World *world, uint64_t address_hash);
void peer_set_grant(Peer *peer, const Grant *grant, const char *token);
/* The socket counts as a hold, unless this fails. */
bool peer_open(Peer *peer, Poller *poller, struct lws *socket);
void peer_note_closed(Peer *peer);
/* The errand holds the peer. */
void peer_begin_errand(Peer *peer, Errand *errand, void (*come_back)(Errand *errand));
/* Drops a hold. With the last it frees what the peer owns, and returns true. */
bool peer_release(Peer *peer);

/* Takes a piece of a message. If that ends one, it returns true, and the caller takes over `text`, whose bytes are
 * counted as held. */
bool peer_read(Peer *peer, Bytes piece, Buffer *text);
/* Each of these stops or resumes reading, by how much the peer has outstanding. Negative numbers count out. */
void peer_count_waiting(Peer *peer, int edits, int64_t text_bytes);
void peer_set_occupied(Peer *peer, bool is_occupied);

void peer_set_binary(Peer *peer, bool binary);
/* Finishes a message that message_begin() started, and queues it. */
void peer_answer(Peer *peer, Buffer *text);
void peer_answer_error(Peer *peer, const char *id, Status status);
/* Asks to be called when the socket can take a message. */
void peer_wake(Peer *peer);
/* Answers go first. Other messages are made only when the socket can take one: `make` gives a reference, or NULL.
 * Many go in one write. Returns false to close the connection. */
bool peer_write(Peer *peer, Message *(*make)(void *context), void *context);

/* With an error first, unless `status` is STATUS_OK. */
void peer_close(Peer *peer, int close_code, Status status);
/* Closes a peer whose token has expired or whose world is gone, and says whether it stays. */
bool peer_check(Peer *peer);
/* Pings it now and then, and drops the connection if it does not answer, or has been closing for too long. */
void peer_keep_time(Peer *peer, int64_t now_us);
void peer_note_pong(Peer *peer);
/* Drops it now, in the middle of a message. The client comes back with `since`, and so loses nothing. */
void peer_cut_off(Peer *peer);
