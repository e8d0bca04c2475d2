#include "service/state/recent_commits.h"

#include <pthread.h>

enum { RING_BYTES_MAX = 4 << 20, FIRST_CAPACITY = 64 };

struct RecentCommits {
    pthread_mutex_t lock;
    const Commit **commits; /* a ring of consecutive revisions */
    size_t first, count, capacity, bytes;
    CommitWatcher *watchers;
};

RecentCommits *recent_create(void)
{
    return memory_copy(&(RecentCommits){.lock = PTHREAD_MUTEX_INITIALIZER}, sizeof(RecentCommits));
}

void recent_announce(RecentCommits *recent)
{
    pthread_mutex_lock(&recent->lock);
    for (CommitWatcher *watcher = recent->watchers; watcher; watcher = watcher->next) watcher->wake(watcher);
    pthread_mutex_unlock(&recent->lock);
}

static const Commit **slot_at(const RecentCommits *recent, size_t place)
{
    return &recent->commits[(recent->first + place) % recent->capacity];
}

static void drop_oldest(RecentCommits *recent)
{
    const Commit *commit = *slot_at(recent, 0);
    recent->bytes -= commit_bytes(commit);
    recent->first++;
    recent->count--;
    commit_release(commit);
}

void recent_watch(RecentCommits *recent, CommitWatcher *watcher)
{
    pthread_mutex_lock(&recent->lock);
    watcher->next = recent->watchers;
    recent->watchers = watcher;
    pthread_mutex_unlock(&recent->lock);
}

void recent_unwatch(RecentCommits *recent, const CommitWatcher *watcher)
{
    pthread_mutex_lock(&recent->lock);
    CommitWatcher **link = &recent->watchers;
    while (*link != watcher) link = &(*link)->next;
    *link = watcher->next;
    if (!recent->watchers) {
        while (recent->count) drop_oldest(recent);
        free((void *)recent->commits);
        recent->commits = NULL;
        recent->first = recent->capacity = 0;
    }
    pthread_mutex_unlock(&recent->lock);
}

static void grow(RecentCommits *recent)
{
    const size_t capacity = recent->capacity ? recent->capacity * 2 : FIRST_CAPACITY;
    const Commit **commits = memory_alloc(capacity * sizeof(Commit *));
    for (size_t i = 0; i < recent->count; i++) commits[i] = *slot_at(recent, i);
    free((void *)recent->commits);
    recent->commits = commits;
    recent->capacity = capacity;
    recent->first = 0;
}

void recent_append(RecentCommits *recent, const Commit *commit)
{
    pthread_mutex_lock(&recent->lock);
    if (recent->watchers) {
        recent->bytes += commit_bytes(commit);
        while (recent->count && recent->bytes > RING_BYTES_MAX) drop_oldest(recent);
        if (recent->count == recent->capacity) grow(recent);
        *slot_at(recent, recent->count++) = commit_retain(commit);
    }
    pthread_mutex_unlock(&recent->lock);
}

size_t recent_read(RecentCommits *recent, int64_t after, const Commit **commits, size_t room)
{
    size_t count = 0;
    pthread_mutex_lock(&recent->lock);
    const int64_t skipped = recent->count ? after + 1 - (*slot_at(recent, 0))->revision : -1;
    for (size_t place = (size_t)skipped; skipped >= 0 && place < recent->count && count < room; place++)
        commits[count++] = commit_retain(*slot_at(recent, place));
    pthread_mutex_unlock(&recent->lock);
    return count;
}
