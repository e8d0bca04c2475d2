#include "service/voxel/blocks/block_state.h"

#include "service/base/memory.h"
#include "service/base/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *const directions[FACE_COUNT] = {"east", "west", "up", "down", "south", "north"};

/* Reads a word, and the blanks around it. */
static bool take_word(const char **at, char word[STATE_WORD_MAX + 1])
{
    *at += strspn(*at, " ");
    const size_t length = strcspn(*at, " =,[]");
    if (length == 0 || length > STATE_WORD_MAX) return false;
    text_copy_lower(word, length + 1, *at);
    *at += length + strspn(*at + length, " ");
    return true;
}

Status block_state_parse(const char *name, BlockState *state)
{
    const char *at = name + strcspn(name, "[");
    snprintf(state->family, sizeof state->family, "%.*s", (int)(at - name), name);
    state->count = 0;
    if (strlen(name) > BLOCK_NAME_MAX) return FAIL(STATUS_INVALID, "a name has at most %d bytes", BLOCK_NAME_MAX);
    if (!*at || strcmp(at, "[]") == 0) return STATUS_OK;
    do {
        Property property;
        at++;
        if (!take_word(&at, property.key) || *at++ != '=' || !take_word(&at, property.value)) break;
        if (block_state_get(state, property.key)) return FAIL(STATUS_INVALID, "it gives %s twice", property.key);
        state->properties[state->count++] = property;
        if (strcmp(at, "]") == 0) return STATUS_OK;
    } while (*at == ',' && state->count < STATE_PROPERTIES_MAX);
    return FAIL(STATUS_INVALID, "a state is written family[key=value,key=value]");
}

bool block_state_spell(const BlockState *state, char name[BLOCK_NAME_MAX + 1])
{
    int length = snprintf(name, BLOCK_NAME_MAX + 1, "%s", state->family);
    for (int i = 0; i < state->count && length <= BLOCK_NAME_MAX; i++)
        length += snprintf(name + length, (size_t)(BLOCK_NAME_MAX + 1 - length), "%c%s=%s%s", i ? ',' : '[',
                           state->properties[i].key, state->properties[i].value, i + 1 == state->count ? "]" : "");
    return length <= BLOCK_NAME_MAX;
}

static int find_key(const BlockState *state, const char *key)
{
    int at = 0;
    while (at < state->count && strcmp(state->properties[at].key, key) != 0) at++;
    return at;
}

const char *block_state_get(const BlockState *state, const char *key)
{
    const int at = find_key(state, key);
    return at < state->count ? state->properties[at].value : NULL;
}

void block_state_set(BlockState *state, const char *key, const char *value)
{
    const int at = find_key(state, key);
    if (at == STATE_PROPERTIES_MAX) return;
    if (at == state->count) text_copy(state->properties[state->count++].key, STATE_WORD_MAX + 1, key);
    text_copy(state->properties[at].value, STATE_WORD_MAX + 1, value);
}

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && text_equal_caseless(text + strlen(text) - strlen(ending), ending);
}

static const char *turned_word(const char *word, Turning turn)
{
    static const char *const opposites[] = {"left", "right", "top", "bottom", "upper", "lower", "floor", "ceiling"};
    for (Face face = 0; face < FACE_COUNT; face++)
        if (strcmp(word, directions[face]) == 0) return directions[face_turned(face, turn)];
    for (size_t i = 0; i < COUNT_OF(opposites) && turn.mirror != MIRROR_NONE; i++)
        if (strcmp(word, opposites[i]) == 0 && (i >= 2) == (turn.mirror == MIRROR_Y)) return opposites[i ^ 1];
    return word;
}

/* A value is one word or two, as in "inner_left" or "south_east". */
static void turn_words(Property *property, Turning turn)
{
    char words[STATE_WORD_MAX + 1], *rest = words;
    text_copy(words, sizeof words, property->value);
    const char *first = turned_word(strsep(&rest, "_"), turn), *second = rest ? turned_word(rest, turn) : NULL;
    /* A rail names its two ends in this order. */
    static const char ends[] = "north south east west";
    const bool swaps = second && strstr(ends, second) && strstr(ends, first) &&
                       strstr(ends, second) < strstr(ends, first) && strcmp(property->key, "shape") == 0;
    snprintf(property->value, sizeof property->value, "%s%s%s", swaps ? second : first, second ? "_" : "",
             swaps    ? first
             : second ? second
                      : "");
}

/* Sixteenths of a circle, from south by way of west. */
static void turn_rotation(Property *property, Turning turn)
{
    char *end;
    long rotation = strtol(property->value, &end, 10);
    if (*end || rotation < 0 || rotation > 15) return;
    if (turn.mirror == MIRROR_X) rotation = 16 - rotation;
    if (turn.mirror == MIRROR_Z) rotation = 24 - rotation;
    snprintf(property->value, sizeof property->value, "%ld", (rotation + 16 - 4L * turn.quarter_turns) % 16);
}

static void turn_sides(BlockState *state, Turning turn)
{
    const BlockState source = *state;
    /* A wall's "up" is its post. */
    const bool has_ceiling = block_state_get(state, "up") && block_state_get(state, "down");
    for (int moves = 0; moves < 2; moves++)
        for (Face face = 0; face < FACE_COUNT; face++) {
            const char *value = block_state_get(&source, directions[face]);
            if (!value || (face / 2 == 1 && !has_ceiling)) continue;
            const char *unjoined = text_list_has("true false", value, SLASH_COUNTS) ? "false" : "none";
            const char *left = name_is_minecraft(state->family) ? minecraft_default(state->family, "north") : unjoined;
            const char *to = directions[face_turned(face, turn)];
            if (!moves)
                block_state_set(state, directions[face], left);
            else if (block_state_get(state, to) || strcmp(value, left) != 0)
                block_state_set(state, to, value);
        }
}

void block_state_turn(BlockState *state, Turning turn)
{
    for (Property *property = state->properties; property != state->properties + state->count; property++) {
        if (text_list_has("facing shape half type hinge face attachment orientation vertical_direction", property->key,
                          SLASH_COUNTS))
            turn_words(property, turn);
        else if (strcmp(property->key, "rotation") == 0)
            turn_rotation(property, turn);
        else if (strcmp(property->key, "axis") == 0 && turn.quarter_turns % 2 &&
                 text_list_has("x z", property->value, SLASH_COUNTS))
            property->value[0] ^= 'x' ^ 'z';
    }
    turn_sides(state, turn);
}

bool name_is_minecraft(const char *name)
{
    return strncasecmp(name, MINECRAFT_PREFIX, strlen(MINECRAFT_PREFIX)) == 0;
}

const char *minecraft_default(const char *family, const char *key)
{
    static const struct {
        const char *ending, *keys, *value;
    } defaults[] = {
        {"wall_torch", "facing", "north"},
        {"torch", "facing", "up"},
        {"_rod", "facing", "up"},
        {"shulker_box", "facing", "up"},
        {"_bud", "facing", "up"},
        {"_cluster", "facing", "up"},
        {"hopper", "facing", "down"},
        {"", "facing", "north"},
        {"stairs", "half", "bottom"},
        {"trapdoor", "half", "bottom"},
        {"", "half", "lower"},
        {"slab", "type", "bottom"},
        {"chest", "type", "single"},
        {"stairs", "shape", "straight"},
        {"rail", "shape", "north_south"},
        {"_wall", "north east south west", "none"},
        {"_wall", "up", "true"},
        {"redstone_wire", "north east south west", "none"},
        {"mushroom_block", "north east south west up down", "true"},
        {"mushroom_stem", "north east south west up down", "true"},
        {"portal", "axis", "x"},
        {"", "axis", "y"},
        {"campfire", "lit", "true"},
        {"torch", "lit", "true"},
        {":light", "level", "15"},
        {"", "north east south west up down open powered waterlogged snowy persistent hanging in_wall occupied lit",
         "false"},
        {"", "rotation level age power stage moisture", "0"},
        {"", "layers", "1"},
        {"leaves", "distance", "7"},
        {"", "hinge", "left"},
        {"", "face", "wall"},
        {"", "part", "foot"},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (ends_with(family, defaults[i].ending) && text_list_has(defaults[i].keys, key, SLASH_COUNTS))
            return defaults[i].value;
    return NULL;
}

Turning turn_from_north(const char *direction)
{
    for (Turning turn = {MIRROR_NONE, 1}; turn.quarter_turns < 4; turn.quarter_turns++)
        if (strcmp(directions[face_turned(FACE_NEG_Z, turn)], direction) == 0) return turn;
    return (Turning){0};
}
