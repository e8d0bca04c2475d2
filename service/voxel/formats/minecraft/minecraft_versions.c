/* When the game gained its blocks, and what it has renamed. It upgrades the states in an older file, but reads a name
 * that the file's own version lacked as air. */
#include "service/base/memory.h"
#include "service/base/text.h"
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/formats/minecraft/minecraft_words.h"

#include <string.h>

/* By any word of the name, or by the whole of it. The first row that fits wins. */
static const struct {
    uint32_t version;
    const char *words, *paths, *property;
} arrivals[] = {
    {4786, "golden_dandelion", "", NULL},
    {4554, "shelf iron_chain copper_torch copper_wall_torch copper_bars copper_chain copper_lantern copper_chest golem",
     "", NULL},
    {4554, "exposed_lightning weathered_lightning oxidized_lightning waxed_lightning", "", NULL},
    {4435, "dried_ghast", "", NULL},
    {4325, "dry_grass cactus_flower test wildflowers leaf_litter firefly creaking", "bush", NULL},
    {4189, "pale resin eyeblossom", "", NULL},
    {3953, "tuff_slab tuff_stairs tuff_wall tuff_brick polished_tuff chiseled_tuff", "", NULL},
    {3953, "chiseled_copper copper_door copper_trapdoor grate bulb crafter trial vault heavy_core", "", NULL},
    {3698, "short_grass", "", NULL},
    {3578, "skull head", "", "powered"},
    {3578, "barrier", "", "waterlogged"},
    {3463, "cherry suspicious torchflower petals decorated pitcher sniffer calibrated piglin hanging_sign", "", NULL},
    {3463, "mosaic chiseled_bookshelf bamboo_planks bamboo_block bamboo_sign bamboo_wall bamboo_pressure", "", NULL},
    {3463, "bamboo_trapdoor bamboo_button bamboo_stairs bamboo_slab bamboo_fence bamboo_door", "", NULL},
    {3105, "mangrove mud froglight frogspawn reinforced sculk_vein catalyst shrieker", "sculk", NULL},
    {3105, "leaves", "", "waterlogged"},
    {2724, "deepslate copper amethyst candle azalea dripstone dripleaf moss tuff calcite lichen raw sculk", "", NULL},
    {2724, "tinted powder_snow water_cauldron lava_cauldron dirt_path lightning cave_vines spore hanging_roots rooted",
     "light smooth_basalt", NULL},
    {2724, "rail", "", "waterlogged"},
};

static const struct {
    uint32_t version;
    const char *from, *to;
} renames[] = {
    {1802, "sign", "oak_sign"},        {1802, "wall_sign", "oak_wall_sign"}, {1802, "stone_slab", "smooth_stone_slab"},
    {2680, "grass_path", "dirt_path"}, {3692, "grass", "short_grass"},       {4541, "chain", "iron_chain"},
};

enum { WALLS_CHANGED = 2503, CAULDRONS_SPLIT = 2679 };

uint32_t minecraft_least_version(const char *name)
{
    Wording block;
    wording_read(name, &block);
    for (size_t i = 0; i < COUNT_OF(arrivals); i++)
        if ((wording_has(&block, arrivals[i].words) || wording_is(&block, arrivals[i].paths)) &&
            (!arrivals[i].property || block_state_get(&block.state, arrivals[i].property)))
            return arrivals[i].version;
    return DATA_VERSION_USUAL;
}

static void rename_family(BlockState *state, const char *path)
{
    text_copy(state->family + strlen(MINECRAFT_PREFIX), sizeof state->family - strlen(MINECRAFT_PREFIX), path);
}

void minecraft_upgrade(const char *name, uint32_t from, uint32_t to, char upgraded[BLOCK_NAME_MAX + 1])
{
    Wording block;
    BlockState *state = &block.state;
    wording_read(name, &block);
    bool changed = false;
    for (size_t i = 0; i < COUNT_OF(renames); i++) {
        /* Only this one's old name was given to another block. */
        const bool is_old = !wording_is(&block, "stone_slab") || (from > 0 && from < renames[i].version);
        if (!wording_is(&block, renames[i].from) || !is_old || to < renames[i].version) continue;
        rename_family(state, renames[i].to);
        changed = true;
    }
    if (to >= CAULDRONS_SPLIT && wording_is(&block, "cauldron") && state->count > 0) {
        if (wording_meets(&block, "level=0"))
            state->count = 0;
        else
            rename_family(state, "water_cauldron");
        changed = true;
    }
    for (int i = 0; i < state->count && to >= WALLS_CHANGED && wording_ends(&block, "wall"); i++) {
        Property *side = &state->properties[i];
        if (!text_list_has("north east south west", side->key, SLASH_COUNTS) ||
            !text_list_has("true false", side->value, SLASH_COUNTS))
            continue;
        text_copy(side->value, sizeof side->value, side->value[0] == 't' ? "low" : "none");
        changed = true;
    }
    if (!changed || !name_is_minecraft(name) || !block_state_spell(state, upgraded))
        text_copy(upgraded, BLOCK_NAME_MAX + 1, name);
}

void minecraft_entity_id(const char *name, char id[BLOCK_NAME_MAX + 1])
{
    static const char *const shared[][2] = {
        {"hanging_sign", "hanging_sign"},
        {"sign", "sign"},
        {"bed", "bed"},
        {"banner", "banner"},
        {"skull head", "skull"},
        {"shulker_box", "shulker_box"},
        {"trial_spawner", "trial_spawner"},
        {"spawner", "mob_spawner"},
        {"campfire", "campfire"},
        {"command_block", "command_block"},
        {"bee_nest", "beehive"},
        {"copper_chest", "chest"},
        {"shelf", "shelf"},
        {"suspicious_sand suspicious_gravel", "brushable_block"},
    };
    Wording block;
    wording_read(name, &block);
    size_t i = 0;
    while (i < COUNT_OF(shared) && !wording_ends(&block, shared[i][0])) i++;
    if (i < COUNT_OF(shared) && name_is_minecraft(name)) rename_family(&block.state, shared[i][1]);
    text_copy(id, BLOCK_NAME_MAX + 1, block.state.family);
}
