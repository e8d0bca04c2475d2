/* Puts a state's type together from its form and looks, and says what it is made of and how it shines. */
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/formats/minecraft/minecraft_looks.h"
#include "service/voxel/formats/minecraft/minecraft_shapes.h"

#include <stdlib.h>

/* By last word. The first row that fits wins. */
static const struct {
    const char *words, *condition;
    uint8_t light;
} lights[] = {
    {"redstone_torch redstone_wall_torch", "lit=false", 0},
    {"redstone_torch redstone_wall_torch enchanting_table ender_chest lichen", NULL, 7},
    {"campfire", "lit=false", 0},
    {"soul_torch soul_wall_torch soul_lantern soul_fire soul_campfire crying_obsidian", NULL, 10},
    {"lava lava_cauldron fire campfire lantern glowstone shroomlight froglight beacon conduit end_portal end_gateway",
     NULL, 15},
    {"torch end_rod", NULL, 14},
    {"cave_vines cave_vines_plant", "berries=true", 14},
    {"oxidized_copper_bulb", "lit=true", 4},
    {"weathered_copper_bulb", "lit=true", 8},
    {"exposed_copper_bulb", "lit=true", 12},
    {"lamp bulb", "lit=true", 15},
    {"furnace smoker", "lit=true", 13},
    {"redstone_ore", "lit=true", 9},
    {"candle_cake", "lit=true", 3},
    {"nether_portal", NULL, 11},
    {"vault", "vault_state=active unlocking ejecting", 12},
    {"sculk_catalyst vault", NULL, 6},
    {"amethyst_cluster", NULL, 5},
    {"large_amethyst_bud", NULL, 4},
    {"magma_block", NULL, 3},
    {"medium_amethyst_bud firefly_bush", NULL, 2},
    {"small_amethyst_bud brewing_stand brown_mushroom dragon_egg end_portal_frame sculk_sensor", NULL, 1},
};

static int number(const Wording *block, const char *key, int least, int most)
{
    const long value = strtol(wording_value(block, key), NULL, 10);
    return value < least ? least : value > most ? most : (int)value;
}

static int block_light(const Wording *block, bool is_wet)
{
    if (wording_is(block, "light")) return number(block, "level", 0, LIGHT_MAX);
    if (wording_is(block, "sea_pickle")) return is_wet ? 3 + 3 * number(block, "pickles", 1, 4) : 0;
    if (wording_is(block, "respawn_anchor")) return number(block, "charges", 0, 4) * LIGHT_MAX / 4;
    if (wording_ends(block, "candle") && wording_meets(block, "lit=true")) return 3 * number(block, "candles", 1, 4);
    for (size_t i = 0; i < COUNT_OF(lights) && !wording_has(block, "potted"); i++)
        if (wording_ends(block, lights[i].words) && wording_meets(block, lights[i].condition)) return lights[i].light;
    return 0;
}

/* The game asks whether a block can be seen through, and we draw some of those as opaque cubes. */
static LightFilter block_filter(const Wording *block, const BlockType *type)
{
    if (wording_is(block, "tinted_glass soul_sand mud")) return FILTER_OPAQUE;
    if (wording_ends(block, "leaves spawner shulker_box") ||
        wording_is(block, "ice frosted_ice cobweb slime_block honey_block beacon vault mangrove_roots powder_snow "
                          "chorus_plant chorus_flower sculk_shrieker end_gateway test_instance_block"))
        return FILTER_DIM;
    if (wording_ends(block, "grate")) return type->is_wet ? FILTER_DIM : FILTER_CLEAR;
    return FILTER_USUAL;
}

static void give_matter(const Wording *block, BlockType *type)
{
    if (wording_is(block, "water bubble_column lava")) {
        BlockType water = block_type_builtin(BLOCK_WATER);
        type->matter = MATTER_LIQUID;
        type->speed = water.speed;
        type->opacity = wording_is(block, "lava") ? 1 : water.opacity;
    } else if (wording_is(block, "light structure_void moving_piston")) {
        type->matter = MATTER_GAS;
        type->opacity = 0;
    }
}

/* Only the game's own blocks get a shape, which makes a family: a mod's properties may mean anything. */
static void give_form(const Wording *block, Form form, BlockType *type)
{
    if (block->is_vanilla && form.shape) {
        block_type_set_shape(type, form.shape);
    } else if (form.shape == BLOCK_SHAPE_PLANT) {
        Outline cross = {0};
        outline_add(&cross, 0, 0, 7.875, 16, 16, 8.125);
        outline_add(&cross, 7.875, 0, 0, 8.125, 16, 16);
        block_type_set_outline(type, &cross);
    } else if (form.shape == BLOCK_SHAPE_PILLAR) {
        block_type_set_shape(type, form.shape); /* for its textures */
        type->shape = BLOCK_SHAPE_NONE;
    } else {
        block_type_set_outline(type, &form.outline);
    }
    type->collides = form.collides;
}

BlockType minecraft_block_type(const char *name, int64_t data_version)
{
    Wording block;
    wording_read(name, &block);
    if (block.is_vanilla && wording_is(&block, "air cave_air void_air")) return block_type_builtin(BLOCK_AIR);

    BlockType type = block_type_named(name);
    if (data_version >= DATA_VERSION_OF_STATES && data_version <= INT32_MAX) type.data_version = (uint32_t)data_version;
    const Form form = minecraft_form(&block);
    minecraft_give_looks(&block, form.shape == BLOCK_SHAPE_PLANT, &type);
    give_form(&block, form, &type);
    give_matter(&block, &type);
    type.is_wet = wording_is(&block, "water bubble_column kelp kelp_plant seagrass tall_seagrass") ||
                  wording_meets(&block, "waterlogged=true");
    type.light = (uint8_t)block_light(&block, type.is_wet);
    type.light_filter = block_filter(&block, &type);
    return type;
}
