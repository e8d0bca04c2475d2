/* block_json.h: block types in JSON. Threads: any. */
#pragma once

#include "api/wire/field.h"
#include "service/base/bytes.h"

Status block_from_json(const Field *object, BlockType *type);
/* Only the fields that may change. On failure the type is half changed. */
Status block_change_from_json(const Field *object, BlockType *type);

void block_to_json(Buffer *out, BlockId id, const BlockType *type);
/* Into an open object, as "blocks". */
void block_list_to_json(Buffer *out, const BlockTable *blocks);
