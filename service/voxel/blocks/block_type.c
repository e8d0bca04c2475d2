#include "service/voxel/blocks/block_type.h"

#include "service/base/memory.h"
#include "service/base/text.h"

#include <assert.h>
#include <stdio.h>

const char *const matter_names[MATTER_COUNT] = {"solid", "liquid", "gas"};
const char *const light_filter_names[FILTER_COUNT] = {"", "opaque", "dim", "clear"};

typedef struct {
    const char *name;
    uint32_t color;
    Matter matter;
    double opacity, speed;
    const char *top, *side, *bottom;
} Builtin;

#define PLAIN(name, color)                                \
    {                                                     \
        name, color, MATTER_SOLID, 1, 1, name, name, name \
    }
#define CAPPED(name, color, top, side, bottom)             \
    {                                                      \
        name, color, MATTER_SOLID, 1, 1, top, side, bottom \
    }

static const Builtin builtins[BLOCK_BUILTIN_COUNT] = {
    [BLOCK_AIR] = {"air", 0xffffff, MATTER_GAS, 0, 1, "", "", ""},
    [BLOCK_STONE] = PLAIN("stone", 0x85868a),
    [BLOCK_DIRT] = PLAIN("dirt", 0x7d5a3c),
    [BLOCK_GRASS] = CAPPED("grass", 0x6aa442, "grass_top", "grass_side", "dirt"),
    [BLOCK_SAND] = {"sand", 0xdccc96, MATTER_SOLID, 1, 0.9, "sand", "sand", "sand"},
    [BLOCK_SNOW] = {"snow", 0xf1f5fa, MATTER_SOLID, 1, 0.8, "snow", "snow", "snow"},
    [BLOCK_WATER] = {"water", 0x2f74b5, MATTER_LIQUID, 0.65, 0.5, "water", "water", "water"},
    [BLOCK_WOOD] = CAPPED("wood", 0x6b4e2e, "wood_end", "wood", "wood_end"),
    [BLOCK_LEAVES] = PLAIN("leaves", 0x3f7d2f),
    [BLOCK_PLANKS] = PLAIN("planks", 0xb58a54),
    [BLOCK_GLASS] = {"glass", 0xcfe8f0, MATTER_SOLID, 0.3, 1, "glass", "glass", "glass"},
    [BLOCK_COAL_ORE] = PLAIN("coal_ore", 0x3c3d41),
    [BLOCK_IRON_ORE] = PLAIN("iron_ore", 0xa48672),
    [BLOCK_GOLD_ORE] = PLAIN("gold_ore", 0xc2a64e),
    [BLOCK_GRAVEL] = PLAIN("gravel", 0x8d8780),
    [BLOCK_DRY_GRASS] = CAPPED("dry_grass", 0x9aab4e, "dry_grass_top", "dry_grass_side", "dirt"),
    [BLOCK_BIRCH_WOOD] = CAPPED("birch_wood", 0xd9d6c8, "wood_end", "birch_wood", "wood_end"),
    [BLOCK_BIRCH_LEAVES] = PLAIN("birch_leaves", 0x76a33d),
    [BLOCK_PINE_WOOD] = CAPPED("pine_wood", 0x4d3622, "wood_end", "pine_wood", "wood_end"),
    [BLOCK_PINE_LEAVES] = PLAIN("pine_leaves", 0x2a5a3a),
    [BLOCK_AUTUMN_LEAVES] = PLAIN("autumn_leaves", 0xc9832f),
};

BlockType block_type_named(const char *name)
{
    BlockType type = {.color = 0x9a9a9a,
                      .size = {1, 1, 1},
                      .opacity = 1,
                      .speed = 1,
                      .added_at = -1,
                      .changed_at = -1,
                      .collides = true};
    text_copy(type.name, sizeof type.name, name);
    return type;
}

BlockType block_type_builtin(BlockId id)
{
    assert(id < BLOCK_BUILTIN_COUNT);
    const Builtin *builtin = &builtins[id];
    BlockType type = block_type_named(builtin->name);
    snprintf(type.guid, sizeof type.guid, "766f7865-6c64-4000-8000-%012x", id);
    type.color = builtin->color;
    type.matter = builtin->matter;
    type.opacity = builtin->opacity;
    type.speed = builtin->speed;
    for (Face face = 0; face < FACE_COUNT; face++) {
        const char *texture = face == FACE_POS_Y ? builtin->top : face == FACE_NEG_Y ? builtin->bottom : builtin->side;
        text_copy(type.textures[face], sizeof type.textures[face], texture);
    }
    return type;
}

uint8_t block_type_traits(const BlockType *type)
{
    if (type->matter == MATTER_GAS) return 0;
    if (type->size[0] < 1 || type->size[1] < 1 || type->size[2] < 1 || type->cutout) return TRAIT_SMALL;
    if (type->outline.count > 1 || (type->outline.count && !cuboid_is_whole(type->outline.boxes[0])))
        return TRAIT_SMALL;
    return type->opacity < 1 ? TRAIT_SEE_THROUGH : TRAIT_OPAQUE;
}

LightFilter block_type_filter(const BlockType *type)
{
    if (type->light_filter != FILTER_USUAL) return type->light_filter;
    if (type->matter == MATTER_LIQUID) return FILTER_DIM;
    if (block_type_traits(type) == TRAIT_OPAQUE) return FILTER_OPAQUE;
    return type->is_wet ? FILTER_DIM : FILTER_CLEAR;
}

bool block_type_is_extended(const BlockType *type)
{
    return type->outline.count || !type->collides || type->cutout || type->is_wet || type->light ||
           type->light_filter || type->data_version || type->meta;
}

void block_type_set_outline(BlockType *type, const Outline *outline)
{
    type->outline = *outline;
    for (int axis = 0; axis < 3 && outline->count; axis++) {
        int size = 0;
        for (const Cuboid *box = outline->boxes; box != outline->boxes + outline->count; box++) {
            const int reach = GREATER(2 * box->max[axis] - OUTLINE_UNIT, OUTLINE_UNIT - 2 * box->min[axis]);
            size = GREATER(size, axis == 1 ? box->max[axis] : reach);
        }
        type->size[axis] = (double)size / OUTLINE_UNIT;
    }
}

/* Lays a pillar's textures along its axis; done twice, it stands them up again. */
static void tip_textures(BlockType *type, const BlockState *state)
{
    const char axis = *block_shape_value(type->shape, state, "axis");
    if (type->shape != BLOCK_SHAPE_PILLAR || (axis != 'x' && axis != 'z')) return;
    char ends[2][TEXTURE_NAME_MAX + 1];
    const Face side = axis == 'x' ? FACE_POS_X : FACE_POS_Z;
    memcpy(ends, &type->textures[FACE_POS_Y], sizeof ends);
    memcpy(&type->textures[FACE_POS_Y], &type->textures[side], sizeof ends);
    memcpy(&type->textures[side], ends, sizeof ends);
}

static BlockState state_of(const BlockType *type)
{
    BlockState state;
    if (block_state_parse(type->name, &state) != STATUS_OK) state.count = 0;
    return state;
}

static void follow_state(BlockType *type)
{
    const BlockState state = state_of(type);
    const Outline outline = block_shape_outline(type->shape, &state);
    const char *waterlogged = block_shape_value(type->shape, &state, "waterlogged");
    block_type_set_outline(type, &outline);
    tip_textures(type, &state);
    if (*waterlogged && type->shape != BLOCK_SHAPE_PLANT) type->is_wet = strcmp(waterlogged, "true") == 0;
}

void block_type_set_shape(BlockType *type, BlockShape shape)
{
    type->shape = shape;
    if (shape == BLOCK_SHAPE_PLANT) type->cutout = true;
    if (shape == BLOCK_SHAPE_PLANT || shape == BLOCK_SHAPE_TORCH) type->collides = false;
    if (shape != BLOCK_SHAPE_NONE) follow_state(type);
}

BlockType block_type_in_state(const BlockType *type, const char *name)
{
    const BlockState state = state_of(type);
    BlockType other = *type;
    tip_textures(&other, &state);
    text_copy(other.name, sizeof other.name, name);
    other.guid[0] = '\0';
    follow_state(&other);
    return other;
}

bool block_type_reaches(const BlockType *type, Face face)
{
    if (type->hull) return type->hull->flush >> face & 1;
    return face == FACE_NEG_Y || type->size[face / 2] >= 1;
}

bool block_type_box(const BlockType *type, uint32_t index, Point *min, Point *max)
{
    if (index < type->outline.count) {
        cuboid_extent(type->outline.boxes[index], min, max);
        return true;
    }
    if (index > 0) return false;
    *min = (Point){{(1 - type->size[0]) / 2, 0, (1 - type->size[2]) / 2}};
    *max = (Point){{(1 + type->size[0]) / 2, type->size[1], (1 + type->size[2]) / 2}};
    return true;
}
