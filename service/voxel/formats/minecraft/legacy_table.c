#include "service/voxel/formats/minecraft/legacy_table.h"

#define FLAG(key, mask) #key "={" #mask ":false|true}"
#define DRY "waterlogged=false"
#define DYES "white|orange|magenta|light_blue|yellow|lime|pink|gray|light_gray|cyan|purple|blue|brown|green|red|black"
#define DYE "{f:" DYES "}"
#define TREES "oak|spruce|birch|jungle|acacia|dark_oak"
#define FLOWERS "poppy|blue_orchid|allium|azure_bluet|red_tulip|orange_tulip|white_tulip|pink_tulip|oxeye_daisy"
#define TALL_PLANTS "sunflower|lilac|tall_grass|large_fern|rose_bush|peony"
#define SLOPES "north_south|east_west|ascending_east|ascending_west|ascending_north|ascending_south"
#define MASONRY "{7:smooth_stone|sandstone|petrified_oak|cobblestone|brick|stone_brick|nether_brick|quartz}"

#define AXIS "axis={c:y|x|z}"
#define ANY_WAY "facing={7:down|up|north|south|west|east}"
#define OFF_WALL "facing={7:north|north|north|south|west|east}"
#define COMPASS "facing={3:south|west|north|east}"
#define ON_SIDE "facing={7:north|east|west|south}"

/* A detail's first four bits are the sides that it joins: south, west, north and east. */
#define JOINS FLAG(east, 80) "," FLAG(north, 40) "," FLAG(south, 10)
#define JOINED "[" JOINS "," DRY "," FLAG(west, 20) "]"
#define SIX_SIDES "[" FLAG(down, 200) "," JOINS "," FLAG(up, 100) "," FLAG(west, 20) "]"
#define ARM(side, mask) #side "={" #mask ":none|{200:low|tall}}"
#define LEAD(side, mask) #side "={" #mask ":none|side|up}"
#define SNOWY "[" FLAG(snowy, 10) "]"

#define SLAB "_slab[type={8:bottom|top}," DRY "]"
#define DOUBLE_SLAB "_slab[type=double," DRY "]"
#define STAIRS                                                                                                    \
    "[facing={3:east|west|south|north},half={4:bottom|top},shape={70:straight|inner_left|inner_right|outer_left|" \
    "outer_right}," DRY "]"
#define HINGED "hinge={10:left|right}," FLAG(open, 4) "," FLAG(powered, 20)
#define DOOR "[facing={3:east|south|west|north},half={8:lower|upper}," HINGED "]"
#define TRAPDOOR "[facing={3:north|south|west|east},half={8:bottom|top}," FLAG(open, 4) ",powered=false," DRY "]"
#define GATE "[" COMPASS "," FLAG(in_wall, 10) "," FLAG(open, 4) "," FLAG(powered, 8) "]"
#define BUTTON "[face={7:ceiling|wall|wall|wall|wall|floor}," ON_SIDE "," FLAG(powered, 8) "]"
#define CHEST "*[" OFF_WALL ",type={30:single|left|right}," DRY "]"
#define LOG "{c:_log[axis=y]|_log[axis=x]|_log[axis=z]|_wood[axis=y]}"
/* The game works the true distance out again. At its default of 7 they would decay first. */
#define LEAVES "_leaves[distance=1," FLAG(persistent, 4) "]"
#define RAIL "[" FLAG(powered, 8) ",shape={7:" SLOPES "}]"
#define PISTON "*[" FLAG(extended, 8) "," ANY_WAY "]"
#define COMMAND "*[" FLAG(conditional, 8) "," ANY_WAY "]"
#define REPEATER "repeater[delay={c:1|2|3|4}," COMPASS "," FLAG(locked, 10) ",powered="
#define COMPARATOR "comparator[" COMPASS ",mode={4:compare|subtract}," FLAG(powered, 8) "]"
#define STEM "{70:*[age={7}]|" ATTACHED(south) "|" ATTACHED(west) "|" ATTACHED(north) "|" ATTACHED(east) "}"
#define ATTACHED(side) "attached_*[facing=" #side "]"
#define SHULKER(dye) ROLE_NONE, #dye "_shulker_box[" ANY_WAY "]"
#define GLAZED(dye) ROLE_CUBE, #dye "_glazed_terracotta[" COMPASS "]"
#define TORCH(standing, hung) "{7:" standing "|" hung(east) "|" hung(west) "|" hung(south) "|" hung(north) "}"
#define PLAIN_TORCH(side) "wall_torch[facing=" #side "]"
#define UNLIT_TORCH(side) "redstone_wall_torch[facing=" #side ",lit=false]"
#define LIT_TORCH(side) "redstone_wall_torch[facing=" #side ",lit=true]"
/* Metas 1 to 9 are a cap's parts, row by row from the north-west; 10 is a stem; 14 and 15 have skin all round. */
#define MUSHROOM "{f:*|*|*|*|*|*|*|*|*|*|mushroom_stem|*|*|*|*|mushroom_stem}" SIX_SIDES
#define HEAD(kind, word) "{6:" #kind "_" #word "[rotation={f0}]|" HUNG(kind, word) "|" HUNG(kind, word) "}"
#define HUNG(kind, word) #kind "_wall_" #word "[" OFF_WALL "]"
/* With no detail, a pot's meta names its plant, as it did before 1.7. */
#define POTTED                                                                                                     \
    "{f0:{f:oak_sapling|poppy|dandelion|oak_sapling|spruce_sapling|birch_sapling|jungle_sapling|red_mushroom|"     \
    "brown_mushroom|cactus|dead_bush|fern|acacia_sapling|dark_oak_sapling}|dandelion|red_mushroom|brown_mushroom|" \
    "cactus|dead_bush|fern|{f:" TREES "}_sapling|{f:" FLOWERS "}}"

const LegacyBlock legacy_blocks[LEGACY_IDS] = {
    [0] = {"air", ROLE_NONE, "*"},
    [1] = {"stone", ROLE_CUBE, "{7:*|granite|polished_granite|diorite|polished_diorite|andesite|polished_andesite}"},
    [2] = {"grass", ROLE_SOIL, "grass_block" SNOWY},
    [3] = {"dirt", ROLE_SOIL, "{3:*|coarse_dirt|podzol" SNOWY "}"},
    [4] = {"cobblestone", ROLE_CUBE, "*"},
    [5] = {"planks", ROLE_CUBE, "{7:" TREES "}_planks"},
    [6] = {"sapling", ROLE_NONE, "{7:" TREES "}_sapling[stage={8}]"},
    [7] = {"bedrock", ROLE_CUBE, "*"},
    [8] = {"flowing_water", ROLE_NONE, "water[level={f}]"},
    [9] = {"water", ROLE_NONE, "*[level={f}]"},
    [10] = {"flowing_lava", ROLE_NONE, "lava[level={f}]"},
    [11] = {"lava", ROLE_NONE, "*[level={f}]"},
    [12] = {"sand", ROLE_CUBE, "{1:*|red_sand}"},
    [13] = {"gravel", ROLE_CUBE, "*"},
    [14] = {"gold_ore", ROLE_CUBE, "*"},
    [15] = {"iron_ore", ROLE_CUBE, "*"},
    [16] = {"coal_ore", ROLE_CUBE, "*"},
    [17] = {"log", ROLE_CUBE, "{3:" TREES "}" LOG},
    [18] = {"leaves", ROLE_NONE, "{3:" TREES "}" LEAVES},
    [19] = {"sponge", ROLE_CUBE, "{1:*|wet_sponge}"},
    [20] = {"glass", ROLE_CUBE, "*"},
    [21] = {"lapis_ore", ROLE_CUBE, "*"},
    [22] = {"lapis_block", ROLE_CUBE, "*"},
    [23] = {"dispenser", ROLE_CUBE, "*[" ANY_WAY "," FLAG(triggered, 8) "]"},
    [24] = {"sandstone", ROLE_CUBE, "{3:|chiseled_|cut_}*"},
    [25] = {"noteblock", ROLE_NOTE,
            "note_block[instrument={f0:harp|bass|basedrum|snare|hat|bell|flute|chime|guitar|xylophone},note={1f00},"
            "powered=false]"},
    [26] = {"bed", ROLE_NONE, "{100:red|{f0:" DYES "}}_bed[" COMPASS "," FLAG(occupied, 4) ",part={8:foot|head}]"},
    [27] = {"golden_rail", ROLE_NONE, "powered_rail" RAIL},
    [28] = {"detector_rail", ROLE_NONE, "*" RAIL},
    [29] = {"sticky_piston", ROLE_CUBE, PISTON},
    [30] = {"web", ROLE_NONE, "cobweb"},
    [31] = {"tallgrass", ROLE_NONE, "{3:dead_bush|grass|fern}"},
    [32] = {"deadbush", ROLE_NONE, "dead_bush"},
    [33] = {"piston", ROLE_CUBE, PISTON},
    [34] = {"piston_head", ROLE_NONE, "*[" ANY_WAY ",short=false,type={8:normal|sticky}]"},
    [35] = {"wool", ROLE_CUBE, DYE "_wool"},
    [36] = {"piston_extension", ROLE_NONE, "moving_piston[" ANY_WAY ",type={8:normal|sticky}]"},
    [37] = {"yellow_flower", ROLE_NONE, "dandelion"},
    [38] = {"red_flower", ROLE_NONE, "{f:" FLOWERS "}"},
    [39] = {"brown_mushroom", ROLE_NONE, "*"},
    [40] = {"red_mushroom", ROLE_NONE, "*"},
    [41] = {"gold_block", ROLE_CUBE, "*"},
    [42] = {"iron_block", ROLE_CUBE, "*"},
    [43] =
        {"double_stone_slab", ROLE_CUBE,
         "{8:" MASONRY DOUBLE_SLAB
         "|{7:smooth_stone|smooth_sandstone|oak_planks|cobblestone|bricks|stone_bricks|nether_bricks|smooth_quartz}}"},
    [44] = {"stone_slab", ROLE_NONE, MASONRY SLAB},
    [45] = {"brick_block", ROLE_CUBE, "bricks"},
    [46] = {"tnt", ROLE_CUBE, "*[" FLAG(unstable, 1) "]"},
    [47] = {"bookshelf", ROLE_CUBE, "*"},
    [48] = {"mossy_cobblestone", ROLE_CUBE, "*"},
    [49] = {"obsidian", ROLE_CUBE, "*"},
    [50] = {"torch", ROLE_NONE, TORCH("*", PLAIN_TORCH)},
    [51] = {"fire", ROLE_FIRE, "*[age={f}," JOINS "," FLAG(up, 100) "," FLAG(west, 20) "]"},
    [52] = {"mob_spawner", ROLE_CUBE, "spawner"},
    [53] = {"oak_stairs", ROLE_STAIRS, "*" STAIRS},
    [54] = {"chest", ROLE_CHEST, CHEST},
    [55] = {"redstone_wire", ROLE_WIRE,
            "*[" LEAD(east, c00) "," LEAD(north, 300) ",power={f}," LEAD(south, 30) "," LEAD(west, c0) "]"},
    [56] = {"diamond_ore", ROLE_CUBE, "*"},
    [57] = {"diamond_block", ROLE_CUBE, "*"},
    [58] = {"crafting_table", ROLE_CUBE, "*"},
    [59] = {"wheat", ROLE_NONE, "*[age={7}]"},
    [60] = {"farmland", ROLE_NONE, "*[moisture={7}]"},
    [61] = {"furnace", ROLE_CUBE, "*[" OFF_WALL ",lit=false]"},
    [62] = {"lit_furnace", ROLE_CUBE, "furnace[" OFF_WALL ",lit=true]"},
    [63] = {"standing_sign", ROLE_NONE, "oak_sign[rotation={f}," DRY "]"},
    [64] = {"wooden_door", ROLE_DOOR, "oak_door" DOOR},
    [65] = {"ladder", ROLE_NONE, "*[" OFF_WALL "," DRY "]"},
    [66] = {"rail", ROLE_NONE, "*[shape={f:" SLOPES "|south_east|south_west|north_west|north_east}]"},
    [67] = {"stone_stairs", ROLE_STAIRS, "cobblestone_stairs" STAIRS},
    [68] = {"wall_sign", ROLE_NONE, "oak_wall_sign[" OFF_WALL "," DRY "]"},
    [69] = {"lever", ROLE_NONE,
            "*[face={7:ceiling|wall|wall|wall|wall|floor|floor|ceiling},facing={7:west|east|west|south|north|north|"
            "west|north}," FLAG(powered, 8) "]"},
    [70] = {"stone_pressure_plate", ROLE_NONE, "*[" FLAG(powered, 1) "]"},
    [71] = {"iron_door", ROLE_DOOR, "*" DOOR},
    [72] = {"wooden_pressure_plate", ROLE_NONE, "oak_pressure_plate[" FLAG(powered, 1) "]"},
    [73] = {"redstone_ore", ROLE_CUBE, "*[lit=false]"},
    [74] = {"lit_redstone_ore", ROLE_CUBE, "redstone_ore[lit=true]"},
    [75] = {"unlit_redstone_torch", ROLE_NONE, TORCH("redstone_torch[lit=false]", UNLIT_TORCH)},
    [76] = {"redstone_torch", ROLE_NONE, TORCH("*[lit=true]", LIT_TORCH)},
    [77] = {"stone_button", ROLE_NONE, "*" BUTTON},
    [78] = {"snow_layer", ROLE_NONE, "snow[layers={7:1|2|3|4|5|6|7|8}]"},
    [79] = {"ice", ROLE_CUBE, "*"},
    [80] = {"snow", ROLE_CUBE, "snow_block"},
    [81] = {"cactus", ROLE_NONE, "*[age={f}]"},
    [82] = {"clay", ROLE_CUBE, "*"},
    [83] = {"reeds", ROLE_NONE, "sugar_cane[age={f}]"},
    [84] = {"jukebox", ROLE_CUBE, "*[" FLAG(has_record, 1) "]"},
    [85] = {"fence", ROLE_FENCE, "oak_fence" JOINED},
    [86] = {"pumpkin", ROLE_NONE, "carved_pumpkin[" COMPASS "]"},
    [87] = {"netherrack", ROLE_CUBE, "*"},
    [88] = {"soul_sand", ROLE_CUBE, "*"},
    [89] = {"glowstone", ROLE_CUBE, "*"},
    [90] = {"portal", ROLE_NONE, "nether_portal[axis={2:x|z}]"},
    [91] = {"lit_pumpkin", ROLE_NONE, "jack_o_lantern[" COMPASS "]"},
    [92] = {"cake", ROLE_NONE, "*[bites={7:0|1|2|3|4|5|6}]"},
    [93] = {"unpowered_repeater", ROLE_REPEATER, REPEATER "false]"},
    [94] = {"powered_repeater", ROLE_REPEATER, REPEATER "true]"},
    [95] = {"stained_glass", ROLE_CUBE, DYE "_*"},
    [96] = {"trapdoor", ROLE_NONE, "oak_trapdoor" TRAPDOOR},
    [97] =
        {"monster_egg", ROLE_CUBE,
         "infested_{7:stone|cobblestone|stone_bricks|mossy_stone_bricks|cracked_stone_bricks|chiseled_stone_bricks}"},
    [98] = {"stonebrick", ROLE_CUBE, "{3:|mossy_|cracked_|chiseled_}stone_bricks"},
    [99] = {"brown_mushroom_block", ROLE_CUBE, MUSHROOM},
    [100] = {"red_mushroom_block", ROLE_CUBE, MUSHROOM},
    [101] = {"iron_bars", ROLE_PANE, "*" JOINED},
    [102] = {"glass_pane", ROLE_PANE, "*" JOINED},
    [103] = {"melon_block", ROLE_NONE, "melon"},
    [104] = {"pumpkin_stem", ROLE_STEM, STEM},
    [105] = {"melon_stem", ROLE_STEM, STEM},
    [106] = {"vine", ROLE_VINE,
             "*[" FLAG(east, 8) "," FLAG(north, 4) "," FLAG(south, 1) "," FLAG(up, 10) "," FLAG(west, 2) "]"},
    [107] = {"fence_gate", ROLE_GATE, "oak_fence_gate" GATE},
    [108] = {"brick_stairs", ROLE_STAIRS, "*" STAIRS},
    [109] = {"stone_brick_stairs", ROLE_STAIRS, "*" STAIRS},
    [110] = {"mycelium", ROLE_SOIL, "*" SNOWY},
    [111] = {"waterlily", ROLE_NONE, "lily_pad"},
    [112] = {"nether_brick", ROLE_CUBE, "nether_bricks"},
    [113] = {"nether_brick_fence", ROLE_FENCE, "*" JOINED},
    [114] = {"nether_brick_stairs", ROLE_STAIRS, "*" STAIRS},
    [115] = {"nether_wart", ROLE_NONE, "*[age={3}]"},
    [116] = {"enchanting_table", ROLE_NONE, "*"},
    [117] = {"brewing_stand", ROLE_NONE,
             "*[" FLAG(has_bottle_0, 1) "," FLAG(has_bottle_1, 2) "," FLAG(has_bottle_2, 4) "]"},
    [118] = {"cauldron", ROLE_NONE, "*[level={3}]"},
    [119] = {"end_portal", ROLE_NONE, "*"},
    [120] = {"end_portal_frame", ROLE_NONE, "*[" FLAG(eye, 4) "," COMPASS "]"},
    [121] = {"end_stone", ROLE_CUBE, "*"},
    [122] = {"dragon_egg", ROLE_NONE, "*"},
    [123] = {"redstone_lamp", ROLE_CUBE, "*[lit=false]"},
    [124] = {"lit_redstone_lamp", ROLE_CUBE, "redstone_lamp[lit=true]"},
    [125] = {"double_wooden_slab", ROLE_CUBE, "{7:" TREES "}" DOUBLE_SLAB},
    [126] = {"wooden_slab", ROLE_NONE, "{7:" TREES "}" SLAB},
    [127] = {"cocoa", ROLE_NONE, "*[age={c:0|1|2}," COMPASS "]"},
    [128] = {"sandstone_stairs", ROLE_STAIRS, "*" STAIRS},
    [129] = {"emerald_ore", ROLE_CUBE, "*"},
    [130] = {"ender_chest", ROLE_NONE, "*[" OFF_WALL "," DRY "]"},
    [131] = {"tripwire_hook", ROLE_NONE, "*[" FLAG(attached, 4) "," COMPASS "," FLAG(powered, 8) "]"},
    [132] = {"tripwire", ROLE_TRIPWIRE,
             "*[" FLAG(attached, 4) "," FLAG(disarmed, 8) "," FLAG(east, 80) "," FLAG(north, 40) "," FLAG(
                 powered, 1) "," FLAG(south, 10) "," FLAG(west, 20) "]"},
    [133] = {"emerald_block", ROLE_CUBE, "*"},
    [134] = {"spruce_stairs", ROLE_STAIRS, "*" STAIRS},
    [135] = {"birch_stairs", ROLE_STAIRS, "*" STAIRS},
    [136] = {"jungle_stairs", ROLE_STAIRS, "*" STAIRS},
    [137] = {"command_block", ROLE_CUBE, COMMAND},
    [138] = {"beacon", ROLE_CUBE, "*"},
    [139] = {"cobblestone_wall", ROLE_WALL,
             "{1:|mossy_}*[" ARM(east, 80) "," ARM(north, 40) "," ARM(south, 10) "," FLAG(up, 100) "," DRY "," ARM(
                 west, 20) "]"},
    [140] = {"flower_pot", ROLE_NONE, "{?ff:*|potted_" POTTED "}"},
    [141] = {"carrots", ROLE_NONE, "*[age={7}]"},
    [142] = {"potatoes", ROLE_NONE, "*[age={7}]"},
    [143] = {"wooden_button", ROLE_NONE, "oak_button" BUTTON},
    [144] = {"skull", ROLE_NONE,
             "{700:" HEAD(skeleton, skull) "|" HEAD(wither_skeleton, skull) "|" HEAD(zombie, head) "|" HEAD(
                 player, head) "|" HEAD(creeper, head) "|" HEAD(dragon, head) "}"},
    [145] = {"anvil", ROLE_NONE, "{c:|chipped_|damaged_}*[" COMPASS "]"},
    [146] = {"trapped_chest", ROLE_CHEST, CHEST},
    [147] = {"light_weighted_pressure_plate", ROLE_NONE, "*[power={f}]"},
    [148] = {"heavy_weighted_pressure_plate", ROLE_NONE, "*[power={f}]"},
    [149] = {"unpowered_comparator", ROLE_NONE, COMPARATOR},
    [150] = {"powered_comparator", ROLE_NONE, COMPARATOR},
    [151] = {"daylight_detector", ROLE_NONE, "*[inverted=false,power={f}]"},
    [152] = {"redstone_block", ROLE_CUBE, "*"},
    [153] = {"quartz_ore", ROLE_CUBE, "nether_quartz_ore"},
    [154] = {"hopper", ROLE_NONE, "*[enabled={8:true|false},facing={7:down|down|north|south|west|east}]"},
    [155] = {"quartz_block", ROLE_CUBE,
             "{7:*|chiseled_*|quartz_pillar[axis=y]|quartz_pillar[axis=x]|quartz_pillar[axis=z]}"},
    [156] = {"quartz_stairs", ROLE_STAIRS, "*" STAIRS},
    [157] = {"activator_rail", ROLE_NONE, "*" RAIL},
    [158] = {"dropper", ROLE_CUBE, "*[" ANY_WAY "," FLAG(triggered, 8) "]"},
    [159] = {"stained_hardened_clay", ROLE_CUBE, DYE "_terracotta"},
    [160] = {"stained_glass_pane", ROLE_PANE, DYE "_*" JOINED},
    [161] = {"leaves2", ROLE_NONE, "{1:acacia|dark_oak}" LEAVES},
    [162] = {"log2", ROLE_CUBE, "{1:acacia|dark_oak}" LOG},
    [163] = {"acacia_stairs", ROLE_STAIRS, "*" STAIRS},
    [164] = {"dark_oak_stairs", ROLE_STAIRS, "*" STAIRS},
    [165] = {"slime", ROLE_CUBE, "slime_block"},
    [166] = {"barrier", ROLE_NONE, "*"},
    [167] = {"iron_trapdoor", ROLE_NONE, "*" TRAPDOOR},
    [168] = {"prismarine", ROLE_CUBE, "{3:*|prismarine_bricks|dark_prismarine}"},
    [169] = {"sea_lantern", ROLE_CUBE, "*"},
    [170] = {"hay_block", ROLE_CUBE, "*[" AXIS "]"},
    [171] = {"carpet", ROLE_NONE, DYE "_*"},
    [172] = {"hardened_clay", ROLE_CUBE, "terracotta"},
    [173] = {"coal_block", ROLE_CUBE, "*"},
    [174] = {"packed_ice", ROLE_CUBE, "*"},
    [175] = {"double_plant", ROLE_TALL_PLANT, "{7:" TALL_PLANTS "}[half={8:lower|upper}]"},
    [176] = {"standing_banner", ROLE_NONE, "{f0:" DYES "}_banner[rotation={f}]"},
    [177] = {"wall_banner", ROLE_NONE, "{f0:" DYES "}_*[" OFF_WALL "]"},
    [178] = {"daylight_detector_inverted", ROLE_NONE, "daylight_detector[inverted=true,power={f}]"},
    [179] = {"red_sandstone", ROLE_CUBE, "{3:|chiseled_|cut_}*"},
    [180] = {"red_sandstone_stairs", ROLE_STAIRS, "*" STAIRS},
    [181] = {"double_stone_slab2", ROLE_CUBE, "{8:red_sandstone" DOUBLE_SLAB "|smooth_red_sandstone}"},
    [182] = {"stone_slab2", ROLE_NONE, "red_sandstone" SLAB},
    [183] = {"spruce_fence_gate", ROLE_GATE, "*" GATE},
    [184] = {"birch_fence_gate", ROLE_GATE, "*" GATE},
    [185] = {"jungle_fence_gate", ROLE_GATE, "*" GATE},
    [186] = {"dark_oak_fence_gate", ROLE_GATE, "*" GATE},
    [187] = {"acacia_fence_gate", ROLE_GATE, "*" GATE},
    [188] = {"spruce_fence", ROLE_FENCE, "*" JOINED},
    [189] = {"birch_fence", ROLE_FENCE, "*" JOINED},
    [190] = {"jungle_fence", ROLE_FENCE, "*" JOINED},
    [191] = {"dark_oak_fence", ROLE_FENCE, "*" JOINED},
    [192] = {"acacia_fence", ROLE_FENCE, "*" JOINED},
    [193] = {"spruce_door", ROLE_DOOR, "*" DOOR},
    [194] = {"birch_door", ROLE_DOOR, "*" DOOR},
    [195] = {"jungle_door", ROLE_DOOR, "*" DOOR},
    [196] = {"acacia_door", ROLE_DOOR, "*" DOOR},
    [197] = {"dark_oak_door", ROLE_DOOR, "*" DOOR},
    [198] = {"end_rod", ROLE_NONE, "*[" ANY_WAY "]"},
    [199] = {"chorus_plant", ROLE_CHORUS, "*" SIX_SIDES},
    [200] = {"chorus_flower", ROLE_NONE, "*[age={7:0|1|2|3|4|5}]"},
    [201] = {"purpur_block", ROLE_CUBE, "*"},
    [202] = {"purpur_pillar", ROLE_CUBE, "*[" AXIS "]"},
    [203] = {"purpur_stairs", ROLE_STAIRS, "*" STAIRS},
    [204] = {"purpur_double_slab", ROLE_CUBE, "purpur" DOUBLE_SLAB},
    [205] = {"purpur_slab", ROLE_NONE, "purpur" SLAB},
    [206] = {"end_bricks", ROLE_CUBE, "end_stone_bricks"},
    [207] = {"beetroots", ROLE_NONE, "*[age={3}]"},
    [208] = {"grass_path", ROLE_NONE, "*"},
    [209] = {"end_gateway", ROLE_NONE, "*"},
    [210] = {"repeating_command_block", ROLE_CUBE, COMMAND},
    [211] = {"chain_command_block", ROLE_CUBE, COMMAND},
    [212] = {"frosted_ice", ROLE_CUBE, "*[age={3}]"},
    [213] = {"magma", ROLE_CUBE, "magma_block"},
    [214] = {"nether_wart_block", ROLE_CUBE, "*"},
    [215] = {"red_nether_brick", ROLE_CUBE, "red_nether_bricks"},
    [216] = {"bone_block", ROLE_CUBE, "*[" AXIS "]"},
    [217] = {"structure_void", ROLE_NONE, "*"},
    [218] = {"observer", ROLE_CUBE, "*[" ANY_WAY "," FLAG(powered, 8) "]"},
    [219] = {"white_shulker_box", SHULKER(white)},
    [220] = {"orange_shulker_box", SHULKER(orange)},
    [221] = {"magenta_shulker_box", SHULKER(magenta)},
    [222] = {"light_blue_shulker_box", SHULKER(light_blue)},
    [223] = {"yellow_shulker_box", SHULKER(yellow)},
    [224] = {"lime_shulker_box", SHULKER(lime)},
    [225] = {"pink_shulker_box", SHULKER(pink)},
    [226] = {"gray_shulker_box", SHULKER(gray)},
    [227] = {"silver_shulker_box", SHULKER(light_gray)},
    [228] = {"cyan_shulker_box", SHULKER(cyan)},
    [229] = {"purple_shulker_box", SHULKER(purple)},
    [230] = {"blue_shulker_box", SHULKER(blue)},
    [231] = {"brown_shulker_box", SHULKER(brown)},
    [232] = {"green_shulker_box", SHULKER(green)},
    [233] = {"red_shulker_box", SHULKER(red)},
    [234] = {"black_shulker_box", SHULKER(black)},
    [235] = {"white_glazed_terracotta", GLAZED(white)},
    [236] = {"orange_glazed_terracotta", GLAZED(orange)},
    [237] = {"magenta_glazed_terracotta", GLAZED(magenta)},
    [238] = {"light_blue_glazed_terracotta", GLAZED(light_blue)},
    [239] = {"yellow_glazed_terracotta", GLAZED(yellow)},
    [240] = {"lime_glazed_terracotta", GLAZED(lime)},
    [241] = {"pink_glazed_terracotta", GLAZED(pink)},
    [242] = {"gray_glazed_terracotta", GLAZED(gray)},
    [243] = {"silver_glazed_terracotta", GLAZED(light_gray)},
    [244] = {"cyan_glazed_terracotta", GLAZED(cyan)},
    [245] = {"purple_glazed_terracotta", GLAZED(purple)},
    [246] = {"blue_glazed_terracotta", GLAZED(blue)},
    [247] = {"brown_glazed_terracotta", GLAZED(brown)},
    [248] = {"green_glazed_terracotta", GLAZED(green)},
    [249] = {"red_glazed_terracotta", GLAZED(red)},
    [250] = {"black_glazed_terracotta", GLAZED(black)},
    [251] = {"concrete", ROLE_CUBE, DYE "_*"},
    [252] = {"concrete_powder", ROLE_CUBE, DYE "_*"},
    [255] = {"structure_block", ROLE_CUBE, "*[mode={3:save|load|corner|data}]"},
};
