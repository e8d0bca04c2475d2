/* edit_types.h: the block types that one edit writes: finding them, turning them, and adding those that the world
 * lacks. Private to this folder. Threads: whoever has the world's turn. */
#pragma once

#include "service/write/pending.h"

/* Set the first two, and zero the rest. */
typedef struct {
    PendingCommits *pending;
    bool for_admin;
    BlockTable *grown; /* the pending block types and those that the edit adds, if it adds any */
    Writes textures;   /* of the types that it brings from another world */
    char first_unturned[BLOCK_NAME_MAX + 1];
    bool has_more_unturned;
} EditTypes;

void edit_types_free(EditTypes *types);
const BlockTable *edit_types_table(const EditTypes *types);

/* The type of that name or state, added if need be. `source` is the world that has its textures, or NULL. */
Status edit_types_bring(EditTypes *types, const BlockType *type, const View *source, BlockId *id);
Status edit_types_find(EditTypes *types, const char *name, BlockId *id);
/* Gives this world's id for each value that is used, turned as the placement says, for the caller to free. The values
 * are the ids of `source`, or else the entries of the paste's palette, and past its end this world's ids. */
Status edit_types_translate(EditTypes *types, const Tally *used, const Paste *paste, const View *source,
                            const Placement *placement, BlockId **ids);
/* Adds a sentence if something could not be turned. */
void edit_types_note(const EditTypes *types, Buffer *notes);
