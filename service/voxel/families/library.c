#include "service/voxel/families/library.h"

#include "service/base/text.h"

static const struct {
    const char *name, *texture;
    BlockShape shape;
    uint32_t color;
} entries[] = {
    {"voxeld:plank_stairs", "planks", BLOCK_SHAPE_STAIRS, 0xb58a54},
    {"voxeld:plank_slab", "planks", BLOCK_SHAPE_SLAB, 0xb58a54},
};

size_t library_count(void)
{
    return COUNT_OF(entries);
}

BlockType library_type(size_t index)
{
    BlockType type = block_type_named(entries[index].name);
    type.color = entries[index].color;
    for (Face face = 0; face < FACE_COUNT; face++)
        text_copy(type.textures[face], sizeof type.textures[face], entries[index].texture);
    block_type_set_shape(&type, entries[index].shape);
    return type;
}

bool library_find(const char *family, BlockType *type)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (!text_equal_caseless(entries[i].name, family)) continue;
        *type = library_type(i);
        return true;
    }
    return false;
}
