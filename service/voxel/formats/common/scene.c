#include "service/voxel/formats/common/scene.h"

#include "service/base/text.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void import_free(Import *import)
{
    sparse_free(&import->cells);
    data_list_free(&import->data);
    for (uint32_t i = 0; i < import->palette_count; i++) free(import->palette[i].type);
    for (uint32_t i = 0; i < import->left_out_count; i++) free(import->left_out[i]);
    free(import->palette);
    free(import->left_out);
    *import = (Import){0};
}

Status import_check_size(const int64_t size[3], ImportLimits limits)
{
    if (box_volume(box_of_size(size)) <= limits.voxels) return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE,
                "the file spans %" PRId64 " by %" PRId64 " by %" PRId64 " voxels, over the limit of %" PRIu64
                " in one import; split it",
                size[0], size[1], size[2], limits.voxels);
}

static BlockId add_entry(Import *import, ImportBlock block)
{
    assert(import->palette_count < BLOCK_TYPES_MAX);
    *ARRAY_PUSH(import->palette, import->palette_count) = block;
    return (BlockId)(import->palette_count - 1);
}

BlockId import_add_type(Import *import, const BlockType *type)
{
    if (text_equal_caseless(type->name, "air")) return 0;
    return add_entry(import, (ImportBlock){.type = memory_copy(type, sizeof *type)});
}

BlockId import_add_id(Import *import, BlockId id)
{
    return id == BLOCK_AIR ? 0 : add_entry(import, (ImportBlock){.id = id});
}

void import_leave_out(Import *import, const char *format, ...)
{
    char sentence[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    *ARRAY_PUSH(import->left_out, import->left_out_count) = memory_copy_text(sentence);
}
