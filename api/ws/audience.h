/* audience.h: the subscribers of one world on one shard. The audience reads each commit once, and wakes only those whom
 * it may concern. Private to this folder. Threads: the shard's. */
#pragma once

#include "api/ws/far_changes.h"
#include "api/ws/poller.h"
#include "api/ws/sight.h"
#include "service/state/world.h"

typedef struct Audiences Audiences;
typedef struct Audience Audience;

/* What a subscriber waits for. It is all that the audience reads of one that stays asleep. */
typedef struct {
    VoxelBox reach;
    /* The revision that the subscriber has seen. The audience moves it past commits that lie out of reach, unless the
     * subscriber `hears_all`. */
    int64_t passed;
    bool hears_all;
    int64_t told, progress_due_us; /* it is woken from then on, if it has not been told all that it has passed */
    const Sight *sight;            /* or NULL */
} Watch;

/* Lives inside a subscriber. `{0}` is in no audience. */
typedef struct {
    Audience *audience;
    size_t number;
    Port *port;
} Seat;

/* The poller is woken when a world has news. */
Audiences *audiences_create(Poller *poller);
/* Once every seat has been left. */
void audiences_destroy(Audiences *audiences);
/* Deals with the worlds that have news. */
void audiences_hear(Audiences *audiences);
/* Ten times a second, for what goes by time. */
void audiences_tick(Audiences *audiences);

void audience_join(Audiences *audiences, World *world, Seat *seat, Port *port);
void audience_leave(Seat *seat);
/* It lasts until anyone joins or leaves. */
Watch *seat_watch(const Seat *seat);

/* How far it has read. Its subscribers go no further. */
int64_t audience_revision(const Audience *audience);
/* The world's, as read after that revision. */
uint64_t audience_appearance_serial(const Audience *audience);
/* They are kept from the first call on. The result lasts until audiences_hear(). */
const FarChanges *audience_far_changes(Audience *audience);
