/* entry.h: one entry of the journal: the rows that one write put and deleted, and what they mean to an onlooker.
 * docs/storage.md has the layout. Threads: any. */
#pragma once

#include "service/world/commit.h"
#include "service/world/journal.h"
#include "service/world/world.h"

/* What happened to the world itself. These numbers are stored and sent. */
typedef enum { WORLD_UNCHANGED, WORLD_CREATED, WORLD_CHANGED, WORLD_DELETED, WORLD_EVENT_COUNT } WorldEvent;

/* It borrows the bytes that it was parsed from. */
typedef struct {
    uint64_t previous_hash;
    WorldEvent event;
    char world_id[UUID_BYTES]; /* empty for upkeep that concerns no one world */
    char world_name[LIMIT_WORLD_NAME_BYTES + 1];
    Bytes writes;
} Entry;

/* `world` may be NULL. */
void entry_encode(uint64_t previous_hash, const WorldInfo *world, WorldEvent event, Bytes writes, Buffer *bytes);
Status entry_parse(Bytes bytes, Entry *entry);
Position entry_position(int64_t sequence, Bytes bytes);

/* In the order in which an onlooker must hear of them. */
typedef enum { CHANGE_WORLD, CHANGE_BLOCK, CHANGE_TEXTURE, CHANGE_COMMIT, CHANGE_KIND_COUNT } ChangeKind;

/* One row that an onlooker cares about. It borrows from the entry. */
typedef struct {
    ChangeKind kind;
    Bytes key; /* after the world's part */
    Bytes value;
} Change;

/* The same list every time, in order of kind. The caller frees it. */
size_t entry_changes(const Entry *entry, Change **changes);

Status change_read_world(const Change *change, WorldInfo *info, Retention *retention, int64_t *oldest);
Status change_read_block(const Change *change, BlockId *id, BlockType *type);
void change_read_texture(const Change *change, char name[TEXTURE_NAME_MAX + 1]);
/* Its runs are read from the world, so it is truncated if they were pruned or deleted since. The caller releases it. */
Status change_read_commit(Service *service, const Entry *entry, const Change *change, Commit **commit);
