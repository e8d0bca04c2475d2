/* edit.h: a write to a world, and its answer.
 *
 * An edit is one commit or nothing. It is durable before anyone hears of it, and a refusal, a no-op or a dry run is
 * likewise answered only once the state that it read is durable.
 * Threads: an Edit is for one at a time. */
#pragma once

#include "service/base/hash.h"
#include "service/read/history.h"
#include "service/values/commit.h"
#include "service/voxel/edit/brush.h"
#include "service/voxel/grid/datum.h"

typedef enum { OP_SET, OP_DATA, OP_FILL, OP_COPY, OP_PASTE } OpKind;

/* With no world and REVISION_NEWEST, the source is the world as the ops before have left it. */
typedef struct {
    VoxelBox box;
    char *world; /* a name or an id; NULL for the edit's own */
    int64_t revision;
} CopySource;

/* A type that a paste uses. The world's type of that name is taken, and if it has none this one is added. */
typedef struct {
    const BlockType *type; /* NULL for the world's own type `id` */
    BlockId id;
} PaletteEntry;

typedef struct {
    Sparse cells;
    DataList data;      /* at the cells' own positions */
    bool replaces_data; /* a voxel that it writes has its data, or none. Else data goes as it does under a fill. */
    /* What the cells stand for; cell 0 is always air. Without one, they are the world's own ids. */
    PaletteEntry *palette;
    uint32_t palette_count;
    BlockType *types; /* where the palette's types may be kept, to be freed with it */
} Paste;

/* Owns all that it points to. */
typedef struct {
    OpKind kind;
    BlockFilter only;
    char **only_patterns; /* more that `only` takes: whole families, and states by another spelling or yet to come */
    uint32_t only_pattern_count;
    char *state; /* or NULL. Such a state, in place of the fill's block. */
    bool sets_data;
    char *data; /* JSON, or NULL to remove it */
    union {
        Fill fill; /* OP_FILL; and OP_SET and OP_DATA, a box of one voxel that must lie within the bounds */
        struct {
            Placement placement;
            union {
                CopySource source; /* OP_COPY */
                Paste paste;       /* OP_PASTE */
            };
        };
    };
} Op;

typedef struct {
    VoxelPos pos;
    BlockId block;
    char *pattern; /* or NULL. In place of the block, as for `only`. */
    bool takes_any_block, checks_data;
    int64_t data_revision; /* 0 for none */
} Expectation;

typedef struct {
    CommitFilter select;
    bool force;
} Revert;

typedef enum { CONFLICTS_FAIL, CONFLICTS_OURS, CONFLICTS_THEIRS } ConflictPolicy;

typedef struct {
    CopySource source;
    ConflictPolicy policy;
} Merge;

typedef Status EditGuard(void *context);

/* Owns all that it points to. */
typedef struct {
    CommitNote note;
    bool dry_run;
    bool is_admitted;              /* see sequencer_check_room() */
    const _Atomic bool *abandoned; /* or NULL; once it is set, a dry run is cancelled. Borrowed until it is answered. */

    Expectation *expectations;
    size_t expectation_count;
    VoxelBox unchanged_box; /* empty if there is no such expectation */
    int64_t unchanged_since;
    /* The sender's own last check, or NULL. It runs in the edit's turn, when the newest revision is the one that the
     * edit will follow, and may only read. A replay skips it. The context is borrowed until the edit is answered. */
    EditGuard *guard;
    void *guard_context;

    Op *ops;
    size_t op_count;
    bool lists_ops;    /* so errors name them by number */
    Revert *revert;    /* in place of ops */
    Merge *merge;      /* likewise */
    Buffer notes;      /* for its receipt */
    bool needs_change; /* its meta alone makes no commit */
    bool tells_target; /* the receipt gives the box of its one op */

    /* What the sender's token allows. */
    VoxelBox allowed_region;
    uint64_t allowed_voxels;
    bool may_add_blocks; /* of new families */
    bool obeys_zones;    /* as its actor */

    bool has_key;
    Hash128 key;          /* of the idempotency key and whose it is */
    uint64_t fingerprint; /* of the request that carried it */
} Edit;

typedef enum {
    CONFLICT_NONE,
    CONFLICT_BLOCK,
    CONFLICT_DATA,
    CONFLICT_BOX,
    CONFLICT_REGION,
    CONFLICT_ZONE
} ConflictKind;

/* Why an expectation failed, or where the edit may not write. */
typedef struct {
    ConflictKind kind;
    int64_t revision; /* that changed the box, or that set the voxel's data */
    VoxelPos pos;
    BlockId found;
    char name[BLOCK_NAME_MAX + 1]; /* of the block that was expected, or of the zone */
    bool has_op;
    size_t op;
} Conflict;

typedef struct {
    int64_t revision;
    Outcome outcome;
    int64_t skipped; /* by a revert; else -1 */
    uint32_t first_added_block, added_block_count;
    Buffer notes; /* sentences on what matched nothing, or was done otherwise than asked; each ends with a zero */
    bool has_target;
    VoxelBox target;
    bool is_merge;
    int64_t conflicts;
    Buffer conflicting; /* the first of them: three signed coordinates, base, ours and theirs as strings, and whether
                           the data differs */
    bool dry_run, replayed;
    const BlockTable *blocks; /* names every id here */
    Conflict conflict;
} Receipt;

void notes_add(Buffer *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Leaves it zeroed. */
void receipt_clear(Receipt *receipt);

/* With no ops, and allowed everything. */
Edit *edit_create(void);
/* NULL is ignored. */
void edit_free(Edit *edit);
/* A zeroed op at the end. The pointer lasts until the next is added. */
Op *edit_add_op(Edit *edit, OpKind kind);
void edit_set_key(Edit *edit, const char *subject, const char *key, uint64_t fingerprint);

/* Whether it is a paste that leaves alone all that lies between its chunks. */
bool op_is_sparse(const Op *op);
/* Where an op writes, whatever the bounds. */
VoxelBox op_target(const Op *op);

/* The limits that are quick to check, and how much the sender's token allows. It gives the voxels that are visited. */
Status edit_check_limits(const Edit *edit, VoxelBox bounds, uint64_t *visited);
Status edit_check_region(const Edit *edit, VoxelBox bounds, Conflict *conflict);
/* Explains a conflict with a zone or the region, and returns STATUS_FORBIDDEN. */
Status edit_refuse(const Edit *edit, const Conflict *conflict);
/* The limit on the chunks of all ops together. Counting them can take a while, so it is not for network threads. */
Status edit_check_chunks(const Edit *edit, VoxelBox bounds);
