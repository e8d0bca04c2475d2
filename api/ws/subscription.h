/* subscription.h: what one peer has asked to hear of, and how far it has come. Private to this folder.
 * Threads: the shard's. */
#pragma once

#include "api/cluster/follower.h"
#include "api/wire/field.h"
#include "api/ws/audience.h"
#include "api/ws/block_lists.h"
#include "api/ws/diffs.h"
#include "api/ws/peer.h"

typedef struct Subscriber Subscriber;

/* What the subscribers of one shard share. */
typedef struct {
    Audiences *audiences;
    DiffMemo memo;
    BlockLists block_lists;
} SubscriberHome;

/* Both are borrowed. */
Subscriber *subscriber_create(Peer *peer, SubscriberHome *home);
/* Once no errand of the peer is out. */
void subscriber_destroy(Subscriber *subscriber);

/* On a follower that lacks the revision to resume from, starting only sets `*awaited` to it, unless that is set
 * already, and so `wait` is over. */
Status subscription_start(Subscriber *subscriber, const Field *message, const char *id, int64_t *awaited,
                          const Wait *wait);
void subscription_end(Subscriber *subscriber);

/* If not, its audience wakes the peer when there is any. */
bool subscription_has_news(const Subscriber *subscriber);
/* A reference, or NULL if there is nothing to send now. */
Message *subscription_next(Subscriber *subscriber);
/* The revisions that it is behind, or -1 without a subscription. */
int64_t subscription_lag(const Subscriber *subscriber);

/* Its socket has taken nothing for a while. */
void subscription_note_stall(Subscriber *subscriber);
/* Drops the commits that it has read from the log and not yet sent; it reads them again when it can go on. */
void subscription_shed(Subscriber *subscriber);
