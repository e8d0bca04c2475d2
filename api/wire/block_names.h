/* block_names.h: fields that name blocks, where a state or a family may stand too. Threads: any. */
#pragma once

#include "api/wire/field.h"

/* An id or a type's exact name gives `id`, and NULL. Any other good state gives its name, for the caller to free. */
Status block_state_from_json(Field field, const BlockTable *blocks, BlockId *id, char **state);
/* The same, and it also takes "family[*]". */
Status block_pattern_from_json(Field field, const BlockTable *blocks, BlockId *id, char **pattern);
Status block_check_pattern_count(const Field *list, uint32_t count);

/* A type that the world has, by any spelling. */
Status block_id_from_json(Field field, const BlockTable *blocks, BlockId *id);
/* Sets `marks[id]` for each type that a list matches. */
Status block_marks_from_json(Field list, const BlockTable *blocks, bool *marks);
