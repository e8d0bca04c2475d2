#include "api/ws/audience.h"

#include "service/runtime/clock.h"

#include <pthread.h>
#include <search.h>

enum { COMMITS_A_STEP = 256, SECOND_US = 1000000 };

struct Audience {
    World *world;
    Audiences *all;
    CommitWatcher watcher;
    LIST_ENTRY(Audience) place;
    bool has_news; /* this and the next are under the lock of all */
    TAILQ_ENTRY(Audience) place_in_news;

    int64_t revision;
    uint64_t appearance_serial;
    FarChanges *far; /* or NULL */
    int64_t next_aging_us;
    Watch *watches; /* side by side, as each commit goes through them */
    Seat **seats;   /* in step with them */
    size_t count;
};

struct Audiences {
    Poller *poller;
    LIST_HEAD(, Audience) list;
    void *tree; /* the same, for tsearch(3) */
    pthread_mutex_t lock;
    TAILQ_HEAD(, Audience) with_news;
    _Atomic size_t news_count;
};

Audiences *audiences_create(Poller *poller)
{
    Audiences *all = memory_copy(&(Audiences){poller, .lock = PTHREAD_MUTEX_INITIALIZER}, sizeof *all);
    TAILQ_INIT(&all->with_news);
    return all;
}

void audiences_destroy(Audiences *audiences)
{
    pthread_mutex_destroy(&audiences->lock);
    free(audiences);
}

static void set_news(Audience *audience, bool has_news)
{
    Audiences *all = audience->all;
    pthread_mutex_lock(&all->lock);
    if (has_news && !audience->has_news) {
        TAILQ_INSERT_TAIL(&all->with_news, audience, place_in_news);
        all->news_count++;
    } else if (!has_news && audience->has_news) {
        TAILQ_REMOVE(&all->with_news, audience, place_in_news);
        all->news_count--;
    }
    audience->has_news = has_news;
    pthread_mutex_unlock(&all->lock);
}

static void announce(CommitWatcher *watcher)
{
    Audience *audience = CONTAINER_OF(watcher, Audience, watcher);
    set_news(audience, true);
    poller_wake(audience->all->poller);
}

static int compare_worlds(const void *a, const void *b)
{
    const uintptr_t left = (uintptr_t) * (World *const *)a, right = (uintptr_t) * (World *const *)b;
    return (left > right) - (left < right);
}

static Audience *audience_of(Audiences *all, World *world)
{
    Audience *const *found = tfind((const void *)&world, &all->tree, compare_worlds);
    if (found) return *found;
    Audience *audience = memory_copy(&(Audience){world, all, .watcher.wake = announce}, sizeof *audience);
    if (!tsearch(audience, &all->tree, compare_worlds)) abort();
    LIST_INSERT_HEAD(&all->list, audience, place);
    recent_watch(world_recent_commits(world), &audience->watcher);
    audience->revision = world_revision(world);
    audience->appearance_serial = world_appearance(world).serial;
    return audience;
}

void audience_join(Audiences *audiences, World *world, Seat *seat, Port *port)
{
    Audience *audience = audience_of(audiences, world);
    *seat = (Seat){audience, audience->count, port};
    audience->seats = (Seat **)memory_grow((void *)audience->seats, audience->count, sizeof(Seat *));
    audience->seats[audience->count] = seat;
    *ARRAY_PUSH(audience->watches, audience->count) = (Watch){0};
}

void audience_leave(Seat *seat)
{
    Audience *audience = seat->audience;
    if (!audience) return;
    const size_t number = seat->number, last = --audience->count;
    audience->watches[number] = audience->watches[last];
    audience->seats[number] = audience->seats[last];
    audience->seats[number]->number = number;
    *seat = (Seat){0};
    if (audience->count) return;

    recent_unwatch(world_recent_commits(audience->world), &audience->watcher);
    set_news(audience, false);
    LIST_REMOVE(audience, place);
    tdelete(audience, &audience->all->tree, compare_worlds);
    far_changes_destroy(audience->far);
    free(audience->watches);
    free((void *)audience->seats);
    free(audience);
}

Watch *seat_watch(const Seat *seat)
{
    return &seat->audience->watches[seat->number];
}

int64_t audience_revision(const Audience *audience)
{
    return audience->revision;
}

uint64_t audience_appearance_serial(const Audience *audience)
{
    return audience->appearance_serial;
}

const FarChanges *audience_far_changes(Audience *audience)
{
    if (!audience->far) audience->far = far_changes_create(audience->revision);
    return audience->far;
}

static void wake_all(const Audience *audience)
{
    for (size_t i = 0; i < audience->count; i++) port_ask_for_turn(audience->seats[i]->port);
}

static bool is_owed_progress(const Watch *watch, int64_t now_us)
{
    return watch->told < watch->passed && now_us >= watch->progress_due_us;
}

static bool any_overlaps(const VoxelBox *boxes, size_t count, VoxelBox reach)
{
    for (size_t i = 0; i < count; i++)
        if (box_overlaps(boxes[i], reach)) return true;
    return false;
}

/* False if memory no longer has the next commit. */
static bool step_towards(Audience *audience, int64_t newest, int64_t now_us)
{
    const Commit *commits[COMMITS_A_STEP];
    VoxelBox boxes[COMMITS_A_STEP], around_all = box_nowhere;
    const int64_t from = audience->revision;
    const size_t count = recent_read(world_recent_commits(audience->world), from, commits,
                                     (size_t)LESSER(newest - from, (int64_t)COMMITS_A_STEP));
    for (size_t i = 0; i < count; i++) {
        boxes[i] = outcome_is_empty(&commits[i]->outcome) ? box_everywhere : outcome_box(&commits[i]->outcome);
        around_all = box_union(around_all, boxes[i]);
        if (audience->far) far_changes_add(audience->far, commits[i]);
        commit_release(commits[i]);
    }
    audience->revision += (int64_t)count;
    for (size_t i = 0; i < audience->count; i++) {
        Watch *watch = &audience->watches[i];
        const bool passes = watch->passed == from && !watch->hears_all &&
                            !(box_overlaps(around_all, watch->reach) && any_overlaps(boxes, count, watch->reach));
        if (passes) watch->passed = audience->revision;
        if (!passes || is_owed_progress(watch, now_us)) port_ask_for_turn(audience->seats[i]->port);
    }
    return count > 0;
}

static void hear(Audience *audience)
{
    const int64_t newest = world_revision(audience->world), now_us = clock_elapsed_us();
    const uint64_t serial = world_appearance(audience->world).serial;
    while (audience->revision < newest && step_towards(audience, newest, now_us)) continue;
    const bool has_missed = audience->revision < newest;
    if (has_missed || serial != audience->appearance_serial || world_is_deleted(audience->world)) wake_all(audience);
    audience->appearance_serial = serial;
    audience->revision = newest;
    if (!has_missed || !audience->far) return;
    far_changes_destroy(audience->far);
    audience->far = far_changes_create(newest);
}

void audiences_hear(Audiences *audiences)
{
    for (size_t left = audiences->news_count; left > 0; left--) {
        pthread_mutex_lock(&audiences->lock);
        Audience *audience = TAILQ_FIRST(&audiences->with_news);
        pthread_mutex_unlock(&audiences->lock);
        set_news(audience, false);
        hear(audience);
    }
}

void audiences_tick(Audiences *audiences)
{
    const int64_t now_us = clock_elapsed_us();
    for (Audience *audience = LIST_FIRST(&audiences->list); audience; audience = LIST_NEXT(audience, place)) {
        if (audience->far && now_us >= audience->next_aging_us) {
            far_changes_age(audience->far);
            audience->next_aging_us = now_us + SECOND_US;
        }
        for (size_t i = 0; i < audience->count; i++) {
            const Watch *watch = &audience->watches[i];
            if (is_owed_progress(watch, now_us) || (watch->sight && sight_has_news(watch->sight)))
                port_ask_for_turn(audience->seats[i]->port);
        }
    }
}
