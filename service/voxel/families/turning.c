#include "service/voxel/families/turning.h"

#include "service/base/text.h"
#include "service/voxel/blocks/block_table.h"

/* Defaults turn too, and are spelt out only where they become something else. */
static BlockState turn_state(BlockShape shape, const BlockState *source, Turning turning)
{
    BlockState full = *source, turned = *source;
    for (const KnownProperty *known = block_shape_properties(shape); known->key; known++)
        block_state_set(&full, known->key, block_shape_value(shape, source, known->key));
    block_state_turn(&full, turning);
    for (const Property *property = full.properties; property != full.properties + full.count; property++)
        if (strcmp(property->value, block_shape_value(shape, source, property->key)) != 0)
            block_state_set(&turned, property->key, property->value);
    return turned;
}

static void turn_body(const BlockType *type, Turning turning, BlockType *turned)
{
    Outline outline = type->outline;
    outline_turn(&outline, turning);
    turned->size[0] = type->size[turning.quarter_turns % 2 ? 2 : 0];
    turned->size[2] = type->size[turning.quarter_turns % 2 ? 0 : 2];
    block_type_set_outline(turned, &outline);
    for (Face face = 0; face < FACE_COUNT; face++)
        memcpy(turned->textures[face_turned(face, turning)], type->textures[face], sizeof type->textures[face]);
}

bool block_type_turn(const BlockType *type, Turning turning, BlockType *turned)
{
    BlockState source;
    char name[BLOCK_NAME_MAX + 1];
    const uint64_t state_hash = block_state_hash_of(type);
    if (!state_hash || block_state_parse(type->name, &source) != STATUS_OK) return false;
    const BlockState state = turn_state(type->shape, &source, turning);
    if (block_shape_state_hash(type->shape, &state) == state_hash || !block_state_spell(&state, name) ||
        block_shape_check(type->shape, &state, true) != STATUS_OK)
        return false;

    if (type->shape) {
        *turned = block_type_in_state(type, name);
        return true;
    }
    *turned = *type;
    text_copy(turned->name, sizeof turned->name, name);
    turned->guid[0] = '\0';
    turn_body(type, turning, turned);
    return true;
}

bool block_type_is_turned(const BlockType *type, Turning turning, const BlockType *result)
{
    BlockType ideal = *type;
    turn_body(type, turning, &ideal);
    if (type->outline.count || result->outline.count) return outline_equal(&ideal.outline, &result->outline);
    return ideal.size[0] == result->size[0] && ideal.size[2] == result->size[2] &&
           (turning.mirror != MIRROR_Y || type->size[1] >= 1);
}
