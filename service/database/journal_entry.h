/* journal_entry.h: one entry of the journal: the rows that one write put and deleted. docs/storage.md has the layout.
 * Threads: any. */
#pragma once

#include "service/values/world_info.h"
#include "storage/writes.h"

/* Each entry holds the hash of the one before, so this stands for a whole history. */
typedef struct {
    int64_t sequence;
    uint64_t hash;
} JournalPosition;

/* What happened to the world itself. These numbers are stored and sent. */
typedef enum { WORLD_UNCHANGED, WORLD_CREATED, WORLD_CHANGED, WORLD_DELETED, WORLD_EVENT_COUNT } WorldEvent;

/* It borrows the bytes that it was parsed from. */
typedef struct {
    uint64_t previous_hash;
    WorldEvent event;
    char world_id[UUID_BYTES]; /* empty for upkeep that concerns no one world */
    char world_name[LIMIT_WORLD_NAME_BYTES + 1];
    Bytes writes;
} JournalEntry;

/* `world` may be NULL. */
void journal_entry_encode(uint64_t previous_hash, const WorldInfo *world, WorldEvent event, Bytes writes,
                          Buffer *bytes);
Status journal_entry_parse(Bytes bytes, JournalEntry *entry);
JournalPosition journal_entry_position(int64_t sequence, Bytes bytes);
