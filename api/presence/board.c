#include "api/presence/board.h"

#include "service/runtime/clock.h"

#include <pthread.h>
#include <search.h>

enum { BOARD_BYTES_MAX = 128 << 20, REPEAT_US = 1000000, LIFETIME_US = 3500000 };

typedef struct Entry {
    uint64_t source;
    const Troupe *troupe;
    bool is_own;
    int64_t due_us; /* to be told of again if it is own, and else to leave */
    struct Entry *next;
} Entry;

struct Room {
    char world_id[UUID_BYTES];
    Room *next;
    int watchers;
    Entry *first;
    void *entries; /* the same, as a tree of tsearch(3) */
    bool has_changed;
    const Scene *scene; /* NULL until someone looks */
    _Atomic uint64_t serial;
};

struct Board {
    bool is_relayed;
    pthread_mutex_t lock; /* guards the rest, and the rooms */
    Room *first;
    void *rooms; /* the same, as a tree */
    size_t bytes;
};

Board *board_create(bool is_relayed)
{
    return memory_copy(&(Board){is_relayed, .lock = PTHREAD_MUTEX_INITIALIZER}, sizeof(Board));
}

static int compare_rooms(const void *a, const void *b)
{
    return strcmp(a, b);
}

static int compare_entries(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static Room *room_of(Board *board, const char *world_id)
{
    Room *const *found = tfind(world_id, &board->rooms, compare_rooms);
    if (found) return *found;
    Room *room = memory_copy(&(Room){.next = board->first, .serial = 1}, sizeof *room);
    memcpy(room->world_id, world_id, UUID_BYTES);
    if (!tsearch(room, &board->rooms, compare_rooms)) abort();
    return board->first = room;
}

static Entry *entry_of(Room *room, uint64_t source)
{
    Entry *const *found = tfind(&source, &room->entries, compare_entries);
    if (found) return *found;
    Entry *entry = memory_copy(&(Entry){source, .next = room->first}, sizeof *entry);
    if (!tsearch(entry, &room->entries, compare_entries)) abort();
    return room->first = entry;
}

static size_t bytes_of(const Troupe *troupe)
{
    return troupe ? troupe->shared.bytes : 0;
}

static bool put(Board *board, const Troupe *troupe, bool is_own)
{
    pthread_mutex_lock(&board->lock);
    Room *room = room_of(board, troupe->world_id);
    Entry *entry = entry_of(room, troupe->source);
    const size_t former = bytes_of(entry->troupe), size = bytes_of(troupe);
    const bool fits = size <= former || board->bytes - former + size <= BOARD_BYTES_MAX;
    /* The broker hands a daemon its own messages too. */
    if (fits && (is_own || !entry->is_own)) {
        const Troupe *replaced = entry->troupe;
        const bool is_new = former != size || memcmp(&replaced->source, &troupe->source, size - sizeof(Shared)) != 0;
        room->has_changed |= is_new;
        board->bytes += size - former;
        if (is_new || !is_own) entry->due_us = is_own ? 0 : clock_elapsed_us() + LIFETIME_US;
        entry->is_own = is_own;
        entry->troupe = troupe;
        troupe = replaced;
    }
    pthread_mutex_unlock(&board->lock);
    shared_release(troupe);
    return fits;
}

Status board_show(Board *board, const Troupe *troupe)
{
    if (put(board, troupe, true)) return STATUS_OK;
    return FAIL(STATUS_BUSY, "the server holds its limit of %d MiB of movers; try again shortly",
                BOARD_BYTES_MAX >> 20);
}

void board_hear(Board *board, const Troupe *troupe)
{
    put(board, troupe, false);
}

void board_collect(Board *board, const Troupe ***troupes, size_t *count)
{
    const int64_t now_us = clock_elapsed_us();
    pthread_mutex_lock(&board->lock);
    for (Room *room = board->first; room; room = room->next)
        for (Entry *entry = room->first; entry; entry = entry->next) {
            if (!entry->is_own || entry->due_us > now_us) continue;
            shared_retain(*ARRAY_PUSH(*troupes, *count) = entry->troupe);
            entry->due_us = now_us + REPEAT_US;
        }
    pthread_mutex_unlock(&board->lock);
}

/* An own one that has been told of as empty stays a little, until its last echo from the broker has come. */
static bool has_left(const Board *board, const Entry *entry, int64_t now_us)
{
    if (!entry->troupe || now_us == INT64_MAX) return true;
    if (!entry->is_own) return now_us >= entry->due_us;
    return entry->troupe->count == 0 &&
           (!board->is_relayed || (entry->due_us && now_us >= entry->due_us - REPEAT_US / 2));
}

static void tidy_room(Board *board, Room *room, int64_t now_us)
{
    for (Entry **link = &room->first, *entry; (entry = *link);) {
        if (!has_left(board, entry, now_us)) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        room->has_changed |= entry->troupe && entry->troupe->count;
        board->bytes -= bytes_of(entry->troupe);
        tdelete(entry, &room->entries, compare_entries);
        shared_release(entry->troupe);
        free(entry);
    }
    if (!room->has_changed && room->watchers) return;
    scene_release(room->scene);
    room->scene = NULL;
    room->has_changed = false;
    room->serial++;
}

static void tidy(Board *board, int64_t now_us)
{
    pthread_mutex_lock(&board->lock);
    for (Room **link = &board->first, *room; (room = *link);) {
        tidy_room(board, room, now_us);
        if (room->first || room->watchers) {
            link = &room->next;
            continue;
        }
        *link = room->next;
        tdelete(room, &board->rooms, compare_rooms);
        free(room);
    }
    pthread_mutex_unlock(&board->lock);
}

void board_tick(Board *board)
{
    tidy(board, clock_elapsed_us());
}

void board_destroy(Board *board)
{
    tidy(board, INT64_MAX);
    free(board);
}

Room *board_enter(Board *board, const char *world_id)
{
    pthread_mutex_lock(&board->lock);
    Room *room = room_of(board, world_id);
    room->watchers++;
    pthread_mutex_unlock(&board->lock);
    return room;
}

void board_leave(Board *board, Room *room)
{
    pthread_mutex_lock(&board->lock);
    room->watchers--;
    pthread_mutex_unlock(&board->lock);
}

uint64_t room_serial(const Room *room)
{
    return room->serial;
}

const Scene *board_look(Board *board, Room *room, uint64_t *serial)
{
    pthread_mutex_lock(&board->lock);
    const Troupe **troupes = NULL;
    size_t count = 0;
    for (const Entry *entry = room->scene ? NULL : room->first; entry; entry = entry->next)
        if (entry->troupe) *ARRAY_PUSH(troupes, count) = entry->troupe;
    if (!room->scene) room->scene = scene_create(troupes, count);
    const Scene *scene = scene_retain(room->scene);
    *serial = room->serial;
    pthread_mutex_unlock(&board->lock);
    free((void *)troupes);
    return scene;
}
