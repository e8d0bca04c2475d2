#include "service/voxel/formats/schematics/schem_palette.h"

#include "service/voxel/formats/common/scene.h"
#include "service/voxel/formats/minecraft/minecraft.h"

enum { NAMED_BYTES_MAX = 320 };

typedef struct {
    const char *state;
    uint32_t type;
} Claim;

static int compare_claims(const void *a, const void *b)
{
    const Claim *first = a, *second = b;
    int order = strcmp(first->state, second->state);
    return order ? order : (int)first->type - (int)second->type;
}

/* Numbers the distinct states in the order of their first types, so the two numberings agree if none is shared. */
static void number_states(Claim *claims, SchemPalette *palette)
{
    qsort(claims, palette->type_count, sizeof *claims, compare_claims);
    const Claim **first_claim = memory_alloc(palette->type_count * sizeof *first_claim);
    for (uint32_t i = 0, first = 0; i < palette->type_count; i++) {
        if (strcmp(claims[i].state, claims[first].state) != 0) first = i;
        first_claim[claims[i].type] = &claims[first];
    }
    for (uint32_t type = 0; type < palette->type_count; type++) {
        const Claim *first = first_claim[type];
        BlockId id = palette->uses[type].id;
        palette->type_of[id] = (uint16_t)type;
        if (first->type == type) {
            palette->state_of[id] = (uint16_t)palette->state_count;
            *ARRAY_PUSH(palette->states, palette->state_count) = first->state;
        } else {
            palette->state_of[id] = palette->state_of[palette->uses[first->type].id];
        }
    }
    free((void *)first_claim);
}

/* A type with no version of its own needs one that has its state. Air is in all of them. */
static uint32_t choose_version(const SchemPalette *palette, const char **states, Buffer *note)
{
    uint32_t oldest = UINT32_MAX, newest = 0;
    for (uint32_t i = 0; i < palette->type_count; i++) {
        const BlockType *type = palette->uses[i].type;
        const uint32_t own = states[i] == type->name ? type->data_version : 0;
        if (own) oldest = LESSER(oldest, own);
        if (palette->uses[i].id != BLOCK_AIR) newest = GREATER(newest, own ? own : minecraft_least_version(states[i]));
    }
    if (oldest < newest)
        buffer_printf(note,
                      " The file has data version %u, but some blocks came from version %u. Renamed blocks were "
                      "updated; block entities were not, so the game may drop their text or items.",
                      newest, oldest);
    return newest ? newest : DATA_VERSION_USUAL;
}

/* Names the most used first, as far as there is room. */
static void note_strangers(const SchemPalette *palette, const char **states, Buffer *note)
{
    Buffer named = {0};
    uint32_t replaced = 0, unnamed = 0, modded = 0;
    const char *first_modded = NULL;
    for (uint32_t i = 0; i < palette->type_count; i++) {
        const char *name = palette->uses[i].type->name;
        if (!name_is_minecraft(states[i]) && modded++ == 0) first_modded = name;
        if (states[i] == name || palette->uses[i].id < BLOCK_BUILTIN_COUNT) continue;
        if (named.size < NAMED_BYTES_MAX)
            buffer_printf(&named, "%s%.80s became %.*s", replaced ? ", " : "", name,
                          (int)strcspn(palette->names[i], "["), palette->names[i]);
        else
            unnamed++;
        replaced++;
    }
    if (unnamed) buffer_printf(&named, ", and %u more", unnamed);
    if (replaced)
        buffer_printf(note, " Minecraft lacks %u of the block types, so the nearest in looks stand in: %.*s.", replaced,
                      (int)named.size, (const char *)named.data);
    if (modded)
        buffer_printf(note, " %u %s a mod, such as %.60s.", modded, plural(modded, "state needs", "states need"),
                      first_modded);
    buffer_free(&named);
}

SchemPalette schem_palette_choose(const Volume *volume, const BlockTable *blocks, Buffer *note)
{
    SchemPalette palette = {.type_of = memory_zeroed(blocks->count, sizeof(uint16_t)),
                            .state_of = memory_zeroed(blocks->count, sizeof(uint16_t))};
    palette.uses = census_take(volume, blocks, &palette.type_count);
    palette.names = memory_alloc(palette.type_count * sizeof *palette.names);
    StandIns *stand_ins = minecraft_stand_ins();
    const char **states = memory_alloc(palette.type_count * sizeof *states);
    for (uint32_t i = 0; i < palette.type_count; i++) {
        const char *own = minecraft_own_state(palette.uses[i].id, palette.uses[i].type);
        states[i] = own ? own : minecraft_nearest_state(stand_ins, palette.uses[i].type);
    }
    palette.data_version = choose_version(&palette, states, note);

    Claim *claims = memory_alloc(palette.type_count * sizeof *claims);
    for (uint32_t i = 0; i < palette.type_count; i++) {
        minecraft_upgrade(states[i], palette.uses[i].type->data_version, palette.data_version, palette.names[i]);
        claims[i] = (Claim){palette.names[i], i};
    }
    number_states(claims, &palette);
    note_strangers(&palette, states, note);
    free(claims);
    free((void *)states);
    minecraft_stand_ins_free(stand_ins);
    return palette;
}

void schem_palette_free(SchemPalette *palette)
{
    free(palette->uses);
    free(palette->names);
    free((void *)palette->states);
    free(palette->type_of);
    free(palette->state_of);
}
