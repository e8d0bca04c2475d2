/* peer.h: one WebSocket, and what the hub's files share. Private to this folder.
 *
 * A peer belongs to the hub's thread. Work that must leave it, such as an edit or a reading of the log, goes as an
 * Errand, which keeps the peer allocated and comes back through the hub's inbox. */
#pragma once

#include "api/cluster/follower.h"
#include "api/wire/edit_json.h"
#include "api/ws/diffs.h"
#include "api/ws/hub.h"
#include "service/runtime/thread.h"
#include "service/world/history.h"

typedef struct Peer Peer;
typedef struct ForwardedEdit ForwardedEdit;

enum { CLOSE_TRY_LATER = 1013 };

typedef struct Errand {
    Peer *peer;
    void (*come_back)(struct Errand *errand); /* on the hub's thread, also if the socket has closed; frees the errand */
    struct Errand *next;
    Task task;
} Errand;

/* Whoever makes the edit writes `answer`, and returns the errand. */
typedef struct {
    Errand errand;
    char *id;
    int64_t text_bytes;
    Buffer answer;
} WaitingEdit;

typedef struct {
    bool active;
    char *id; /* JSON, or NULL */
    Interest interest;
    int64_t until;
} Subscription;

struct Peer {
    Hub *hub;
    struct lws *socket; /* NULL before the handshake and after the close */
    Peer *previous, *next;
    int holds; /* the socket's, and one for each errand */
    World *world;
    const Grant *grant;
    char *token; /* on a follower, for the edits that it forwards */
    uint64_t address_hash;

    Buffer incoming;
    size_t incoming_bytes; /* of this message, also past what is kept */
    int edits_waiting;
    ForwardedEdit *first_forwarded, *last_forwarded;
    size_t held_bytes; /* of the text of messages that are arriving, or are edits that wait */
    bool is_occupied;  /* with a message that is being parsed, or that waits for a revision */
    bool input_paused;

    /* Answers go first; a subscription's messages are made only when the socket can take one. */
    Message **answers;
    size_t first_answer, answer_count, answer_bytes;
    Message *sending;
    size_t sent_bytes;
    bool binary;
    int close_code; /* to send once the answers are out; 0 to stay */
    bool close_sent;
    int64_t waiting_since_us, closing_since_us;

    Subscription subscription;
    Subscription successor; /* takes over once `subscription` has been served up to `handover` */
    int64_t handover;
    Progress progress;
    int64_t next_progress_us;
    uint64_t appearance_serial;
    bool owes_blocks, watching, has_caught_up, has_stalled;
    unsigned generation; /* rises when the subscription changes, which voids a reading of the log */
    bool replaying;
    CommitList replayed;
    size_t replayed_used;
};

struct Hub {
    Service *service;
    Gate *gate;
    Cluster *cluster;
    Follower *follower; /* NULL unless it follows */
    int max_sockets;
    struct lws_context *context;
    struct lws_vhost *vhost;
    pthread_t thread;
    Peer peers; /* the ring of those with a socket */
    Peer *adopting;
    DiffMemo memo;
    size_t held_bytes; /* of all peers */
    Ticker *ticker;
    int64_t next_shedding_us;

    _Atomic int sockets, errands;
    _Atomic bool woken, tick_due, has_news, stopping;
    pthread_mutex_t lock; /* guards the rest */
    Errand *first_back, *last_back;
    HubStats stats;
};

/* hub.c */
void hub_begin_errand(Peer *peer, Errand *errand, void (*come_back)(Errand *errand));
/* From any thread. */
void hub_return_errand(Errand *errand);

/* peer.c */
void peer_release(Peer *peer);
/* Finishes a message that message_begin() started, and queues it. */
void peer_answer(Peer *peer, Buffer *text);
void peer_answer_error(Peer *peer, const char *id, Status status);
/* With an error first, unless `status` is STATUS_OK. */
void peer_close(Peer *peer, int close_code, Status status);
/* Closes a peer whose token has expired or whose world is gone, and says whether it stays. */
bool peer_check(Peer *peer);
/* Asks to be called when the socket can take a message. */
void peer_wake(Peer *peer);
/* Counts text in, or if negative out of, `held_bytes`. */
void peer_hold(Peer *peer, int64_t bytes);
/* Stops or resumes reading, by how much the peer has outstanding. */
void peer_pace_input(Peer *peer);
/* Returns false to close the connection. */
bool peer_write(Peer *peer);
void peer_read(Peer *peer, Bytes piece);

/* stalls.c: bounds the memory of clients that do not read. It looks at most ten times a second, and closes no socket
 * before the hub's next turn. */
void stalls_shed(Hub *hub);

/* requests.c: takes over the text of one whole message from the client. */
void requests_take(Peer *peer, Buffer text);

/* forwarded_edits.c: takes over `body`. `key` may be NULL. */
void forwarded_edits_add(Peer *peer, WaitingEdit *waiting, Buffer body, const char *key);

/* subscription.c. On a follower that lacks the revision to resume from, starting only sets `*awaited` to it, unless
 * that is set already, and so `wait` is over. */
Status subscription_start(Peer *peer, const Field *message, const char *id, int64_t *awaited, const Wait *wait);
void subscription_end(Peer *peer);
/* Drops the commits that it has read from the log and not yet sent; it reads them again when it can go on. */
void subscription_forget_replay(Peer *peer);
bool subscription_has_news(const Peer *peer, int64_t now_us);
/* A reference, or NULL if there is nothing to send now. */
Message *subscription_next(Peer *peer);
