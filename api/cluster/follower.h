/* follower.h: what requests and sockets ask of a follower: to wait for what it does not have yet, and to take writes
 * to the primary. Threads: any. */
#pragma once

#include "api/cluster/uplink.h"
#include "api/cluster/wait.h"

/* On a forwarded write, the follower's lineage; and on its reply, the primary's epoch and sequence after it. */
#define FORWARDED_HEADER "Voxel-Forwarded"
#define POSITION_HEADER "Voxel-Position"

/* STATUS_BUSY until it has its first copy. */
Status follower_check_copy(const Follower *follower);

/* Each calls `done` exactly once, on any thread or from inside the call: when the follower has come that far, or after
 * two seconds. It must be brief. The caller keeps the world. */
void follower_await_revision(Follower *follower, Wait *wait, const World *world, int64_t revision,
                             void (*done)(Wait *wait));
/* Asks the primary how far it is now, and waits to be as far. */
void follower_await_primary(Follower *follower, Wait *wait, void (*done)(Wait *wait));
void follower_await_sequence(Follower *follower, Wait *wait, int64_t sequence, void (*done)(Wait *wait));

/* After a wait in vain: STATUS_BUSY if what was waited for may well exist all the same. */
Status follower_check_current(Follower *follower, const Wait *wait);

/* A write on its way to the primary. All of it is borrowed: the body until the exchange is done, the rest for the call.
 */
typedef struct {
    const char *method;
    Bytes target;
    const Bytes *body;
    const char *token, *idempotency_key, *request_id, *if_match, *if_none_match; /* each may be NULL */
    /* Lasts like the body. Once it is set and all is sent, the primary is shown a client that has left. */
    const _Atomic bool *abandoned;
} Forward;

/* As uplink_send(). The caller frees the exchange in any case. */
void follower_forward(Follower *follower, const Forward *forward, Exchange *exchange, void (*done)(Exchange *exchange));
/* Fails unless the reply is a daemon's own, in words that tell the writer whether the write may have been made. */
Status follower_check_forwarded(const Exchange *exchange);
/* The sequence at which this follower will show that write; 0 if there is none, or waiting is known to be no use. */
int64_t follower_sequence_after(Follower *follower, const Exchange *exchange);
