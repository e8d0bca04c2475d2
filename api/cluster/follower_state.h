/* follower_state.h: the inside of a Follower. Private to this folder.
 *
 * The consumer applies the stream. The tracker asks the primary how far it is, and fetches a copy when the stream will
 * not do. Either goes on without the other, so a follower drains the stream of a primary that has died. */
#pragma once

#include "api/cluster/lag.h"
#include "api/cluster/stream.h"
#include "api/cluster/trouble.h"
#include "api/cluster/uplink.h"
#include "api/cluster/wait.h"
#include "service/runtime/thread.h"

enum { WAIT_US = 2000000 };

struct Follower {
    const ClusterOptions *options;
    Service *service;
    Lineage lineage;
    Uplink *uplink;
    Lag lag;
    _Atomic int64_t in_touch_us; /* when it last heard from the primary or the broker */
    _Atomic bool stopping;

    pthread_mutex_t change_lock; /* held to write to the service, and to retire */
    _Atomic bool retired;        /* it has asked to be reopened, and changes nothing more */
    _Atomic bool promoting;      /* it forwards no write, which the old primary would make and lose */

    int64_t claimed_epoch; /* in its own last try at promotion */
    bool has_fenced;

    pthread_t consumer;
    Trouble stream_trouble;
    _Atomic bool needs_copy;      /* the stream does not lead on from what it has */
    _Atomic bool has_diverged;    /* and that is not for lack of entries, so it may have some that nobody else does */
    _Atomic int64_t latest_epoch; /* that it has heard of */

    Ticker *tracker;
    Trouble primary_trouble;
    const Address *_Atomic primary; /* where writes go; it stays while that daemon is merely down */
    _Atomic int64_t primary_epoch;
    _Atomic bool is_astray;  /* the daemon that it should follow lacks what it has */
    _Atomic uint64_t rounds; /* that the tracker has begun */
    size_t candidate;        /* the tracker's own, like the next */
    struct {
        int64_t epoch, retry_us;
    } failed_copy;

    Ticker *wait_timer;
    pthread_mutex_t wait_lock;
    Wait *waits;
    size_t wait_count;
};

/* follower.c */
Follower *follower_start(const ClusterOptions *options, Service *service);
void follower_stop(Follower *follower);
Status follower_settle(Follower *follower, bool *settled);
void follower_report(Follower *follower, ClusterReport *report);
/* Of the last entry that it has applied. */
int64_t follower_sequence(const Follower *follower);
LagReading follower_read_lag(Follower *follower);
/* That a primary of this epoch has come this far. */
void follower_hear(Follower *follower, int64_t epoch, int64_t sequence);
/* The caller holds change_lock. */
void follower_retire(Follower *follower);
/* Whether what it has is from another past than the primary's, or too old for the stream. */
bool follower_must_start_over(const Follower *follower);

/* STATUS_BUSY if it must, or has been behind for longer than that. */
Status follower_check_lag(Follower *follower, int64_t allowed_us);

/* consumer.c: the thread. */
void *consumer_run(void *argument);

/* tracker.c: one round. */
void tracker_run(void *argument);

/* waits.c: ends the waits that are over. */
void waits_review(void *argument);
/* `sequence` is the primary's in that round, or 0 if it did not say. */
void waits_end_round(Follower *follower, uint64_t round, int64_t sequence);

/* promotion.c */
Status promotion_run(Follower *follower, bool force, ClusterReport *report);
