/* The names of the game's blocks, as patterns: "(a|b|)" stands for a, b or nothing. */
#include "service/base/memory.h"
#include "service/voxel/formats/minecraft/minecraft.h"

#include <string.h>

#define TREE "(oak|spruce|birch|jungle|acacia|dark_oak|pale_oak|cherry)"
#define FUNGUS "(crimson|warped)"
#define TIMBER "(" TREE "|" FUNGUS "|mangrove|bamboo)"
#define DYE "(white|orange|magenta|yellow|lime|pink|(light_|)(gray|blue)|cyan|purple|brown|green|red|black)"
#define AGED "(exposed|weathered|oxidized)_"
#define ANY_AGE "(waxed_|)(" AGED "|)"
#define STEPS "_(slab|stairs)"
#define STEPS_OR_WALL "_(slab|stairs|wall)"
#define POTTABLE                                                                                                    \
    "(" TREE "_sapling|mangrove_propagule|" FUNGUS "_(fungus|roots)|(red|brown)_mushroom|bamboo|cactus|fern|"       \
    "dead_bush|(golden_|)dandelion|poppy|blue_orchid|allium|azure_bluet|(red|orange|white|pink)_tulip|oxeye_daisy|" \
    "cornflower|lily_of_the_valley|wither_rose|torchflower|(open|closed)_eyeblossom)"

static const char *const patterns[] = {
    /* Timber. */
    TIMBER "_(planks|slab|stairs|fence(_gate|)|(trap|)door|button|pressure_plate|(wall_|)(hanging_|)sign|shelf)",
    "(stripped_|)((" TREE "|mangrove)_(log|wood)|" FUNGUS "_(stem|hyphae)|bamboo_block)",
    "(" TREE "|mangrove|(flowering_|)azalea)_leaves",
    "bamboo_mosaic(" STEPS "|)|petrified_oak_slab|(wall_|)sign",
    /* Dyed things. */
    DYE "_(wool|carpet|bed|concrete(_powder|)|glazed_terracotta|stained_glass(_pane|)|(wall_|)banner)",
    "(" DYE "_|)(terracotta|shulker_box|candle(_cake|))",
    /* Stone and masonry. */
    "(granite|diorite|andesite|(mossy_|)cobblestone|(red_|)sandstone|prismarine)(" STEPS_OR_WALL "|)",
    "((polished_|)(blackstone|tuff)|(cobbled|polished)_deepslate)(" STEPS_OR_WALL "|)",
    "(stone|polished_(granite|diorite|andesite)|smooth_((red_|)sandstone|quartz)|dark_prismarine)(" STEPS "|)",
    "(((mossy_|end_|)stone|(red_|)nether|mud|deepslate|polished_blackstone|tuff|resin)_|)brick(s|" STEPS_OR_WALL ")",
    "deepslate_tile(s|" STEPS_OR_WALL ")|prismarine_brick(s|" STEPS ")|(quartz|purpur)(_block|_pillar|" STEPS ")",
    "(smooth_stone|cut_(red_|)sandstone)(_slab|)|quartz_bricks|nether_brick_fence",
    "chiseled_((stone|nether|tuff|resin)_bricks|(red_|)sandstone|deepslate|polished_blackstone|quartz_block|tuff)",
    "cracked_((stone|nether|deepslate|polished_blackstone)_bricks|deepslate_tiles)",
    "infested_((cobble|)stone|deepslate|(mossy_|cracked_|chiseled_|)stone_bricks)",
    "(stone|polished_blackstone)_(button|pressure_plate)|(light|heavy)_weighted_pressure_plate",
    "(reinforced_|)deepslate|(polished_|smooth_|)basalt|(crying_|)obsidian|gilded_blackstone",
    "bedrock|calcite|netherrack|end_stone|pointed_dripstone|(tinted_|)glass|glass_pane",
    /* Ores and metals. */
    "(deepslate_|)(coal|copper|iron|gold|redstone|lapis|emerald|diamond)_ore|nether_(gold|quartz)_ore|ancient_debris",
    "(coal|(raw_|)(copper|iron|gold)|redstone|lapis|emerald|diamond|netherite|amethyst)_block",
    "(small|medium|large)_amethyst_bud|amethyst_cluster|budding_amethyst",
    ANY_AGE "(cut_copper(" STEPS "|)|chiseled_copper|lightning_rod)|(waxed_|)" AGED "copper|waxed_copper_block",
    ANY_AGE "copper_(bars|bulb|chain|chest|(trap|)door|golem_statue|grate|lantern)",
    "iron_(bars|(trap|)door)|(iron_|)chain",
    /* Ground, water and air. */
    "(coarse_|rooted_|)dirt|(dirt|grass)_path|farmland|podzol|mycelium|clay|(packed_|)mud|" FUNGUS "_nylium",
    "(suspicious_|)(sand|gravel)|red_sand|soul_(sand|soil)|(powder_|)snow|(packed_|blue_|frosted_|)ice",
    "(grass|snow|magma|bone|dripstone|hay|dried_kelp|slime|honey(comb|)|resin|(nether|warped)_wart)_block",
    "(cave_|void_|)air|water|lava|bubble_column|(wet_|)sponge|sculk(_catalyst|_shrieker|_vein|)",
    /* What grows. */
    "(potted_|)" POTTABLE "|(flowering_|)azalea|potted_(flowering_|)azalea_bush",
    "(short_|tall_|)grass|(short|tall)_dry_grass|large_fern|(tall_|)seagrass|(rose_|sweet_berry_|firefly_|)bush",
    "sunflower|lilac|peony|wildflowers|pink_petals|leaf_litter|spore_blossom|cactus_flower|lily_pad",
    "wheat|carrots|potatoes|beetroots|cocoa|sugar_cane|bamboo_sapling|(torchflower|pitcher)_crop|pitcher_plant",
    "(attached_|)(melon|pumpkin)_stem|melon|(carved_|)pumpkin|(red|brown)_mushroom_block|mushroom_stem",
    "(kelp|(cave|weeping|twisting)_vines)(_plant|)|vine|glow_lichen|(hanging|(muddy_|)mangrove)_roots",
    "(pale_|)moss_(block|carpet)|pale_hanging_moss|small_dripleaf|big_dripleaf(_stem|)",
    "nether_(wart|sprouts)|chorus_(plant|flower)|resin_clump|creaking_heart|sea_pickle",
    "(dead_|)(tube|brain|bubble|fire|horn)_coral(_block|(_wall|)_fan|)",
    /* What creatures leave. */
    "(wither_|)skeleton_(wall_|)skull|(zombie|player|creeper|dragon|piglin)_(wall_|)head",
    "(dragon|turtle|sniffer)_egg|frogspawn|cobweb|bee(hive|_nest)|dried_ghast",
    /* Lights. */
    "(soul_|redstone_|copper_|)(wall_|)torch|(soul_|sea_|jack_o_|)lantern|(soul_|)(camp|)fire",
    "glowstone|shroomlight|(ochre|verdant|pearlescent)_froglight|end_rod|beacon|conduit",
    /* Furniture and machines. */
    "(crafting|cartography|fletching|smithing|enchanting)_table|(trapped_|ender_|)chest|(chiseled_|)bookshelf",
    "(blast_|)furnace|smoker|(chipped_|damaged_|)anvil|(water_|lava_|powder_snow_|)cauldron|(flower|decorated)_pot",
    "barrel|bell|brewing_stand|cake|composter|(grind|lode)stone|jukebox|ladder|lectern|loom|scaffolding|stonecutter",
    "redstone_(wire|lamp)|repeater|comparator|lever|tripwire(_hook|)|daylight_detector|(calibrated_|)sculk_sensor",
    "(sticky_|moving_|)piston|piston_head|dispenser|dropper|hopper|observer|crafter|target|tnt|note_block",
    "(powered_|detector_|activator_|)rail|respawn_anchor|(trial_|)spawner|vault|heavy_core",
    /* Portals, and the tools of map makers. */
    "nether_portal|end_(portal(_frame|)|gateway)|barrier|light|jigsaw|structure_void",
    "((chain_|repeating_|)command|structure|test(_instance|))_block",
};

/* The next "|" or ")" that is not within deeper brackets, or the end. */
static const char *end_of_choice(const char *pattern)
{
    for (int depth = 0; *pattern && (depth > 0 || (*pattern != '|' && *pattern != ')')); pattern++)
        depth += (*pattern == '(') - (*pattern == ')');
    return pattern;
}

static bool any_choice_matches(const char *pattern, const char *text);

static bool rest_matches(const char *pattern, const char *text)
{
    for (; *pattern; pattern++) {
        if (*pattern == '(') return any_choice_matches(pattern + 1, text);
        while (*pattern == '|') pattern = end_of_choice(pattern + 1);
        if (*pattern == '\0') break;
        if (*pattern != ')' && *pattern != *text++) return false;
    }
    return *text == '\0';
}

static bool any_choice_matches(const char *pattern, const char *text)
{
    for (; !rest_matches(pattern, text); pattern++) {
        pattern = end_of_choice(pattern);
        if (*pattern != '|') return false;
    }
    return true;
}

bool minecraft_is_known(const char *family)
{
    const size_t prefix = strlen("minecraft:");
    if (strncmp(family, "minecraft:", prefix) != 0) return false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (any_choice_matches(patterns[i], family + prefix)) return true;
    return false;
}
