#include "api/cluster/follower_state.h"

#include "api/cluster/follower.h"
#include "service/runtime/clock.h"

/* Every wait is looked at after each write, so past this many a request does not wait. */
enum { WAITS_MAX = 4096 };

static bool is_met(const Wait *wait, int64_t sequence)
{
    if (wait->world) return world_revision(wait->world) >= wait->number || world_is_deleted(wait->world);
    return !wait->round && sequence >= wait->number;
}

void waits_review(void *argument)
{
    Follower *follower = argument;
    Wait *over = NULL;
    pthread_mutex_lock(&follower->wait_lock);
    const int64_t now_us = clock_elapsed_us(), sequence = follower_sequence(follower);
    for (Wait **link = &follower->waits, *wait; (wait = *link);) {
        if (now_us < wait->until_us && !is_met(wait, sequence)) {
            link = &wait->next;
            continue;
        }
        *link = wait->next;
        wait->next = over;
        over = wait;
        follower->wait_count--;
    }
    pthread_mutex_unlock(&follower->wait_lock);
    for (Wait *next; over; over = next) {
        next = over->next;
        over->done(over);
    }
}

void waits_end_round(Follower *follower, uint64_t round, int64_t sequence)
{
    pthread_mutex_lock(&follower->wait_lock);
    for (Wait *wait = follower->waits; wait; wait = wait->next) {
        if (!wait->round || wait->round > round) continue;
        wait->round = 0;
        wait->number = sequence;
    }
    pthread_mutex_unlock(&follower->wait_lock);
    waits_review(follower);
}

/* It is checked under the lock, so the write that meets it cannot slip by before it is listed. */
static void begin(Follower *follower, Wait *wait, Wait wanted)
{
    *wait = wanted;
    wait->until_us = clock_elapsed_us() + WAIT_US;
    pthread_mutex_lock(&follower->wait_lock);
    const bool is_over = is_met(wait, follower_sequence(follower));
    const bool waits = !is_over && follower->wait_count < WAITS_MAX;
    wait->was_refused = !is_over && !waits;
    if (waits) {
        wait->next = follower->waits;
        follower->waits = wait;
        follower->wait_count++;
    }
    pthread_mutex_unlock(&follower->wait_lock);
    if (!waits) wanted.done(wait);
}

void follower_await_revision(Follower *follower, Wait *wait, const World *world, int64_t revision,
                             void (*done)(Wait *wait))
{
    begin(follower, wait, (Wait){.world = world, .number = revision, .done = done});
}

/* All who ask during one round share the next. If that is over before the wait is listed, the one woken here serves. */
void follower_await_primary(Follower *follower, Wait *wait, void (*done)(Wait *wait))
{
    begin(follower, wait, (Wait){.round = follower->rounds + 1, .done = done});
    ticker_wake(follower->tracker);
}

void follower_await_sequence(Follower *follower, Wait *wait, int64_t sequence, void (*done)(Wait *wait))
{
    begin(follower, wait, (Wait){.number = sequence, .done = done});
}
