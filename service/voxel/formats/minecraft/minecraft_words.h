/* minecraft_words.h: questions about the words and properties in a state's name. Lists are separated by spaces, and a
 * word also stands for its plural. Threads: plain values. */
#pragma once

#include "service/voxel/blocks/block_state.h"

typedef struct {
    BlockState state;
    char path[BLOCK_NAME_MAX + 1]; /* the family in lower case, without its namespace */
    bool is_vanilla;               /* not from a mod */
} Wording;

/* Takes any name. Malformed properties count as none. */
void wording_read(const char *name, Wording *block);
bool wording_is(const Wording *block, const char *paths);
bool wording_has(const Wording *block, const char *words);
bool wording_ends(const Wording *block, const char *words);
/* The property's value, or else the game's default, or else "". */
const char *wording_value(const Wording *block, const char *key);
/* Whether a condition such as "age=1 2" holds. NULL always does. */
bool wording_meets(const Wording *block, const char *condition);
