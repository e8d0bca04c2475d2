#include "service/voxel/families/library.h"

#include "service/base/memory.h"
#include "service/base/text.h"

typedef struct {
    const char *name;
    BlockShape shape;
    uint32_t color;
    const char *side;
    const char *end; /* the texture above and below; NULL if like the side */
    double opacity;  /* 0 for opaque */
    bool cutout;
    uint8_t light;
    uint8_t boxes[2][6]; /* in sixteenths, for what has no shape and is no cube */
} Entry;

#define ENTRY(path, shape_name, rgb, ...)                                                              \
    {                                                                                                  \
        .name = "voxeld:" path, .shape = BLOCK_SHAPE_##shape_name, .color = (rgb), .side = __VA_ARGS__ \
    }

/* An export names each by its counterpart in minecraft_states.c. */
static const Entry entries[] = {
    ENTRY("torch", TORCH, 0xffb83c, "torch", .end = "flame", .light = 14),
    ENTRY("lantern", NONE, 0xffb83c, "lantern", .end = "metal.45464a", .light = 15,
          .boxes = {{5, 0, 5, 11, 7, 11}, {6, 7, 6, 10, 9, 10}}),
    ENTRY("hanging_lantern", NONE, 0xffb83c, "lantern", .end = "metal.45464a", .light = 15,
          .boxes = {{5, 1, 5, 11, 8, 11}, {7, 8, 7, 9, 16, 9}}),
    ENTRY("lamp", NONE, 0xf5c563, "glow", .light = 15),

    ENTRY("plank_stairs", STAIRS, 0xb58a54, "planks"),
    ENTRY("plank_slab", SLAB, 0xb58a54, "planks"),
    ENTRY("stone_stairs", STAIRS, 0x85868a, "stone"),
    ENTRY("stone_slab", SLAB, 0x85868a, "stone"),
    ENTRY("cobble_stairs", STAIRS, 0x77777a, "cobble"),
    ENTRY("cobble_slab", SLAB, 0x77777a, "cobble"),
    ENTRY("brick_stairs", STAIRS, 0x985a4a, "bricks"),
    ENTRY("brick_slab", SLAB, 0x985a4a, "bricks"),
    ENTRY("stone_brick_stairs", STAIRS, 0x85868a, "stone_bricks"),
    ENTRY("stone_brick_slab", SLAB, 0x85868a, "stone_bricks"),
    ENTRY("roof_stairs", STAIRS, 0x8a3a2c, "tiles.8a3a2c"),
    ENTRY("roof_slab", SLAB, 0x8a3a2c, "tiles.8a3a2c"),

    ENTRY("fence", FENCE, 0xb58a54, "planks"),
    ENTRY("gate", GATE, 0xb58a54, "planks"),
    ENTRY("wall", WALL, 0x77777a, "cobble"),
    ENTRY("brick_wall", WALL, 0x985a4a, "bricks"),
    ENTRY("door", DOOR, 0xa87e4a, "door"),
    ENTRY("trapdoor", TRAPDOOR, 0xa87e4a, "trapdoor", .cutout = true),
    ENTRY("ladder", LADDER, 0x97723e, "ladder", .cutout = true),
    ENTRY("pane", PANE, 0xcfe8f0, "glass", .opacity = 0.3),
    ENTRY("bars", PANE, 0x8c8e93, "bars", .cutout = true),

    ENTRY("bricks", NONE, 0x985a4a, "bricks"),
    ENTRY("stone_bricks", NONE, 0x85868a, "stone_bricks"),
    ENTRY("cobble", NONE, 0x77777a, "cobble"),
    ENTRY("tiles", NONE, 0xb9b4a8, "tiles"),
    ENTRY("plaster", NONE, 0xe2ddd0, "plaster"),
    ENTRY("wool", NONE, 0xe4e8e8, "wool"),
    ENTRY("log", PILLAR, 0x6b4e2e, "wood", .end = "wood_end"),
    ENTRY("beam", PILLAR, 0xb58a54, "grain", .end = "grain_end"),
    ENTRY("hay", PILLAR, 0xcbab3c, "straw", .end = "grain.cbab3c"),
    ENTRY("bookshelf", NONE, 0x8a6644, "bookshelf", .end = "planks"),
    ENTRY("crate", NONE, 0x97723e, "crate"),
    ENTRY("carpet", NONE, 0x9b2622, "wool.9b2622", .boxes = {{0, 0, 0, 16, 1, 16}}),
    ENTRY("snow_layer", LAYER, 0xf1f5fa, "snow"),

    ENTRY("red_flower", PLANT, 0xc22f2a, "flower"),
    ENTRY("yellow_flower", PLANT, 0xf0d434, "flower.f0d434"),
    ENTRY("blue_flower", PLANT, 0x4a7ee0, "flower_spike.4a7ee0"),
    ENTRY("daisy", PLANT, 0xf2f2ea, "daisy"),
    ENTRY("tulip", PLANT, 0xe8701a, "tulip"),
    ENTRY("tall_grass", PLANT, 0x6aa442, "tall_grass"),
    ENTRY("fern", PLANT, 0x4d8a3a, "fern"),
    ENTRY("sapling", PLANT, 0x4d8a30, "sapling"),
    ENTRY("wheat", PLANT, 0xcbab3c, "crop"),
    ENTRY("mushroom", PLANT, 0xc22f2a, "mushroom"),
};

size_t library_count(void)
{
    return COUNT_OF(entries);
}

BlockType library_type(size_t index)
{
    const Entry *entry = &entries[index];
    BlockType type = block_type_named(entry->name);
    type.color = entry->color;
    type.cutout = entry->cutout;
    type.light = entry->light;
    if (entry->opacity > 0) type.opacity = entry->opacity;
    for (Face face = 0; face < FACE_COUNT; face++)
        text_copy(type.textures[face], sizeof type.textures[face],
                  face / 2 == 1 && entry->end ? entry->end : entry->side);
    Outline outline = {0};
    for (size_t i = 0; i < COUNT_OF(entry->boxes); i++) {
        const uint8_t *box = entry->boxes[i];
        if (box[3] > 0) outline_add(&outline, box[0], box[1], box[2], box[3], box[4], box[5]);
    }
    block_type_set_outline(&type, &outline);
    block_type_set_shape(&type, entry->shape);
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
