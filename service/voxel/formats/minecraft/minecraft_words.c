#include "service/voxel/formats/minecraft/minecraft_words.h"

#include "service/base/text.h"

#include <stdio.h>
#include <string.h>

void wording_read(const char *name, Wording *block)
{
    if (block_state_parse(name, &block->state) != STATUS_OK) block->state.count = 0;
    const char *colon = strchr(block->state.family, ':');
    text_copy_lower(block->path, sizeof block->path, colon ? colon + 1 : block->state.family);
    block->is_vanilla = !colon || name_is_minecraft(name);
}

bool wording_is(const Wording *block, const char *paths)
{
    return text_list_has(paths, block->path, SLASH_COUNTS);
}

static bool find_word(const char *path, const char *words, bool at_end)
{
    for (size_t length; (length = strcspn(words, " ")) > 0; words += length + (words[length] == ' '))
        for (const char *at = path; at; at = strchr(at, '_')) {
            at += *at == '_';
            if (*at != *words || strncmp(at, words, length) != 0) continue;
            const char after = at[length + (at[length] == 's')];
            if (after == '\0' || (after == '_' && !at_end)) return true;
        }
    return false;
}

bool wording_has(const Wording *block, const char *words)
{
    return find_word(block->path, words, false);
}

bool wording_ends(const Wording *block, const char *words)
{
    return find_word(block->path, words, true);
}

const char *wording_value(const Wording *block, const char *key)
{
    const char *value = block_state_get(&block->state, key);
    if (!value) value = minecraft_default(block->state.family, key);
    return value ? value : "";
}

bool wording_meets(const Wording *block, const char *condition)
{
    if (!condition) return true;
    const char *values = strchr(condition, '=') + 1;
    char key[STATE_WORD_MAX + 1];
    snprintf(key, sizeof key, "%.*s", (int)(values - 1 - condition), condition);
    const char *value = wording_value(block, key);
    return *value && text_list_has(values, value, SLASH_COUNTS);
}
