/* change_feed.h: what the rows of a journal entry mean to an onlooker. Threads: any. */
#pragma once

#include "service/database/journal_entry.h"
#include "service/state/registry.h"
#include "service/values/commit.h"

/* In the order in which an onlooker must hear of them. */
typedef enum { CHANGE_WORLD, CHANGE_BLOCK, CHANGE_TEXTURE, CHANGE_COMMIT, CHANGE_KIND_COUNT } ChangeKind;

/* One row that an onlooker cares about. It borrows from the entry. */
typedef struct {
    ChangeKind kind;
    Bytes key;   /* after the world's part */
    Bytes value; /* none for a type that a new fork inherits */
    int64_t world_key;
    BlockId inherited_id;
} Change;

/* The same list every time, in order of kind. The caller frees it. */
size_t changes_in_entry(const JournalEntry *entry, Change **changes);

Status change_read_world(const Change *change, WorldInfo *info, Retention *retention, int64_t *oldest);
/* STATUS_NOT_FOUND for an inherited type whose world is gone by now. The type borrows its meta from the change, or from
 * `kept`, which the caller frees. */
Status change_read_block(Registry *registry, const Change *change, BlockId *id, BlockType *type, Buffer *kept);
void change_read_texture(const Change *change, char name[TEXTURE_NAME_MAX + 1]);
/* Its runs are read from the world, so it is truncated if they were pruned or deleted since. The caller releases it. */
Status change_read_commit(Registry *registry, const JournalEntry *entry, const Change *change, Commit **commit);
