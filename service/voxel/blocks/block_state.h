/* block_state.h: a name of the form "family[key=value,...]", taken apart. Keys and values are Minecraft's, in lower
 * case. North is -z and east is +x. Threads: plain values. */
#pragma once

#include "service/base/status.h"
#include "service/voxel/blocks/outline.h"

enum { BLOCK_NAME_MAX = 255, STATE_WORD_MAX = 31, STATE_PROPERTIES_MAX = 24 };

#define MINECRAFT_PREFIX "minecraft:"

typedef struct {
    char key[STATE_WORD_MAX + 1], value[STATE_WORD_MAX + 1];
} Property;

typedef struct {
    char family[BLOCK_NAME_MAX + 1];
    Property properties[STATE_PROPERTIES_MAX]; /* in the order of the name */
    int count;
} BlockState;

/* A name with no bracket is a family alone. The family is filled in even if the rest is malformed. */
Status block_state_parse(const char *name, BlockState *state);
/* False if the name would be too long. */
bool block_state_spell(const BlockState *state, char name[BLOCK_NAME_MAX + 1]);
/* NULL if the state does not spell it out. */
const char *block_state_get(const BlockState *state, const char *key);
/* A new key goes last, if there is room. */
void block_state_set(BlockState *state, const char *key, const char *value);
/* Turns the properties that are spelt out, and adds a side that one of those turns into. */
void block_state_turn(BlockState *state, Turning turn);

/* Whether a name or family is in Minecraft's namespace. */
bool name_is_minecraft(const char *name);
/* What the game takes for a property that is left out, or NULL if we do not know. */
const char *minecraft_default(const char *family, const char *key);
/* The turn that takes north to this direction; none for up, down or any other word. */
Turning turn_from_north(const char *direction);
