#include "api/wire/block_names.h"

#include "service/values/limits.h"
#include "service/voxel/families/naming.h"

static Status read_name(Field field, const BlockTable *blocks, bool takes_family, BlockId *id, char **copy)
{
    const char *name = json_string_value(field.value);
    *copy = NULL;
    if (!name) return field_block(field, blocks, id);
    if (block_table_find(blocks, name, id)) return STATUS_OK;
    const Status status =
        takes_family ? blocks_matching(blocks, name, NULL, NULL) : block_named(blocks, name, true, &(NamedBlock){0});
    if (status == STATUS_NOT_FOUND) return field_block(field, blocks, id);
    if (status == STATUS_OK) {
        *copy = memory_copy_text(name);
        return STATUS_OK;
    }
    Failure cause;
    failure_capture(&cause, status);
    return FIELD_FAIL(status, &field, "is \"%.255s\", but %s", name, cause.detail);
}

Status block_state_from_json(Field field, const BlockTable *blocks, BlockId *id, char **state)
{
    return read_name(field, blocks, false, id, state);
}

Status block_pattern_from_json(Field field, const BlockTable *blocks, BlockId *id, char **pattern)
{
    return read_name(field, blocks, true, id, pattern);
}

Status block_check_pattern_count(const Field *list, uint32_t count)
{
    if (count <= LIMIT_PATTERNS) return STATUS_OK;
    return FIELD_FAIL(STATUS_TOO_LARGE, list, "has over %d families and states that are not spelt as in /blocks",
                      LIMIT_PATTERNS);
}

Status block_id_from_json(Field field, const BlockTable *blocks, BlockId *id)
{
    const char *name = json_string_value(field.value);
    NamedBlock named;
    if (!name || block_named(blocks, name, true, &named) != STATUS_OK || named.is_new)
        return field_block(field, blocks, id);
    *id = named.id;
    return STATUS_OK;
}

static Status mark_matches(const BlockTable *blocks, const char *pattern, bool *marks)
{
    BlockId *ids = NULL;
    uint32_t count = 0;
    const Status status = blocks_matching(blocks, pattern, &ids, &count);
    for (uint32_t i = 0; i < count; i++) marks[ids[i]] = true;
    free(ids);
    return status;
}

Status block_marks_from_json(Field list, const BlockTable *blocks, bool *marks)
{
    size_t count;
    TRY(field_list(&list, BLOCK_TYPES_MAX, &count));
    for (uint32_t i = 0, patterns = 0; i < count; i++) {
        BlockId id;
        char *pattern;
        TRY(block_pattern_from_json(field_item(&list, i), blocks, &id, &pattern));
        if (!pattern) {
            marks[id] = true;
            continue;
        }
        const Status status = mark_matches(blocks, pattern, marks);
        free(pattern);
        TRY(status);
        TRY(block_check_pattern_count(&list, ++patterns));
    }
    return STATUS_OK;
}
