#include "service/world/feed.h"

#include "service/world/state.h"

enum { FEED_BYTES_MAX = 4 << 20, FIRST_CAPACITY = 64 };

void feed_listen(Service *service, void (*wake)(void *context), void *context)
{
    pthread_mutex_lock(&service->listener_lock);
    service->listener = wake;
    service->listener_context = context;
    pthread_mutex_unlock(&service->listener_lock);
}

void feed_announce(World *world)
{
    pthread_mutex_lock(&world->lock);
    const bool watched = world->feed.watchers > 0;
    pthread_mutex_unlock(&world->lock);
    if (!watched) return;

    Service *service = world->service;
    pthread_mutex_lock(&service->listener_lock);
    if (service->listener) service->listener(service->listener_context);
    pthread_mutex_unlock(&service->listener_lock);
}

static const Commit **slot_at(const Feed *feed, size_t place)
{
    return &feed->commits[(feed->first + place) % feed->capacity];
}

static void drop_oldest(Feed *feed)
{
    const Commit *commit = *slot_at(feed, 0);
    feed->bytes -= commit_bytes(commit);
    feed->first++;
    feed->count--;
    commit_release(commit);
}

void feed_watch(World *world)
{
    pthread_mutex_lock(&world->lock);
    world->feed.watchers++;
    pthread_mutex_unlock(&world->lock);
}

void feed_unwatch(World *world)
{
    Feed *feed = &world->feed;
    pthread_mutex_lock(&world->lock);
    if (--feed->watchers == 0) {
        while (feed->count) drop_oldest(feed);
        free((void *)feed->commits);
        *feed = (Feed){0};
    }
    pthread_mutex_unlock(&world->lock);
}

static void grow(Feed *feed)
{
    const size_t capacity = feed->capacity ? feed->capacity * 2 : FIRST_CAPACITY;
    const Commit **commits = memory_alloc(capacity * sizeof(Commit *));
    for (size_t i = 0; i < feed->count; i++) commits[i] = *slot_at(feed, i);
    free((void *)feed->commits);
    feed->commits = commits;
    feed->capacity = capacity;
    feed->first = 0;
}

void feed_append(World *world, const Commit *commit)
{
    Feed *feed = &world->feed;
    pthread_mutex_lock(&world->lock);
    if (feed->watchers > 0) {
        feed->bytes += commit_bytes(commit);
        while (feed->count && feed->bytes > FEED_BYTES_MAX) drop_oldest(feed);
        if (feed->count == feed->capacity) grow(feed);
        *slot_at(feed, feed->count++) = commit_retain(commit);
    }
    pthread_mutex_unlock(&world->lock);
}

size_t feed_read(World *world, int64_t after, const Commit **commits, size_t room)
{
    const Feed *feed = &world->feed;
    size_t count = 0;
    pthread_mutex_lock(&world->lock);
    const int64_t skipped = feed->count ? after + 1 - (*slot_at(feed, 0))->revision : -1;
    for (size_t place = (size_t)skipped; skipped >= 0 && place < feed->count && count < room; place++)
        commits[count++] = commit_retain(*slot_at(feed, place));
    pthread_mutex_unlock(&world->lock);
    return count;
}
