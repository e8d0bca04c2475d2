/* Writes Sponge version 2, which every WorldEdit 7 reads. */
#include "service/voxel/formats/common/census.h"
#include "service/voxel/formats/common/gzip.h"
#include "service/voxel/formats/common/type_note.h"
#include "service/voxel/formats/minecraft/minecraft.h"
#include "service/voxel/formats/minecraft/nbt.h"
#include "service/voxel/formats/minecraft/schem.h"
#include "service/voxel/formats/minecraft/schem_notes.h"

#include <inttypes.h>
#include <stdio.h>

/* The data version is Minecraft 1.16.5's: later releases upgrade older states, and none downgrades newer ones. */
enum { VERSION = 2, DATA_VERSION = 2586, SIDE_MAX = 65535 };

typedef struct {
    TypeUse *uses; /* a type's place here is its index in the notes */
    uint32_t type_count;
    const char **states;
    uint32_t state_count;
    uint16_t *type_of, *state_of; /* by block id */
    StandIns *stand_ins;
} Palette;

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
static void number_states(Claim *claims, Palette *palette)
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

static void choose_palette(const Volume *volume, const BlockTable *blocks, Palette *palette, Export *export)
{
    *palette = (Palette){
        .type_of = memory_zeroed(blocks->count, sizeof(uint16_t)),
        .state_of = memory_zeroed(blocks->count, sizeof(uint16_t)),
        .stand_ins = minecraft_stand_ins(),
    };
    palette->uses = census_take(volume, blocks, &palette->type_count);
    Claim *claims = memory_alloc(palette->type_count * sizeof *claims);
    uint32_t foreign = 0;
    for (uint32_t i = 0; i < palette->type_count; i++) {
        const TypeUse *use = &palette->uses[i];
        const char *own = minecraft_own_state(use->id, use->type);
        claims[i] = (Claim){own ? own : minecraft_nearest_state(palette->stand_ins, use->type), i};
        foreign += !own;
    }
    number_states(claims, palette);
    free(claims);
    if (foreign > 0)
        snprintf(export->note, sizeof export->note,
                 "Minecraft lacks %u of the block types, which became the blocks that look nearest.", foreign);
}

static void free_palette(Palette *palette)
{
    free(palette->uses);
    free((void *)palette->states);
    free(palette->type_of);
    free(palette->state_of);
    minecraft_stand_ins_free(palette->stand_ins);
}

/* Appends a byte array of one varint a voxel, and returns the check of its contents. */
static uint64_t put_voxels(Buffer *out, const char *name, const Volume *volume, const uint16_t *number_of)
{
    Buffer data = {0};
    buffer_reserve(&data, volume_cell_count(volume));
    for (int64_t y = 0; y < volume->size[1]; y++)
        for (int64_t z = 0; z < volume->size[2]; z++)
            for (int64_t x = 0; x < volume->size[0]; x++) {
                uint16_t number = number_of[volume->cells[volume_index(volume, x, y, z)]];
                if (number < 0x80)
                    buffer_put_u8(&data, (uint8_t)number);
                else
                    buffer_put_varint(&data, number);
            }
    nbt_put_byte_array(out, name, buffer_bytes(&data));
    uint64_t check = schem_check(buffer_bytes(&data), -1);
    buffer_free(&data);
    return check;
}

/* Returns the check of its entries. */
static uint64_t put_palette(Buffer *out, const Palette *palette)
{
    uint64_t check = 0;
    nbt_put_integer(out, NBT_INT, "PaletteMax", palette->state_count);
    nbt_put_field(out, NBT_COMPOUND, "Palette");
    for (uint32_t id = 0; id < palette->state_count; id++) {
        const char *state = palette->states[id];
        nbt_put_integer(out, NBT_INT, state, id);
        check += schem_check((Bytes){(const uint8_t *)state, strlen(state)}, id);
    }
    nbt_put_end(out);
    return check;
}

/* Notes are byte arrays because NBT's strings are not quite UTF-8. */
static void put_notes(Buffer *out, const Volume *volume, const Palette *palette, uint64_t check)
{
    nbt_put_field(out, NBT_COMPOUND, SCHEM_NOTES_KEY);
    nbt_put_list(out, "Types", NBT_BYTE_ARRAY, palette->type_count);
    Buffer note = {0};
    for (uint32_t i = 0; i < palette->type_count; i++) {
        note.size = 0;
        type_note_put(&note, palette->uses[i].type);
        nbt_put_byte_array_payload(out, buffer_bytes(&note));
    }
    buffer_free(&note);
    if (palette->state_count < palette->type_count) put_voxels(out, "Data", volume, palette->type_of);
    nbt_put_integer(out, NBT_LONG, "Check", (int64_t)check);
    nbt_put_end(out);
}

Status export_schem(const Volume *volume, const BlockTable *blocks, Export *export)
{
    static const char *const sides[] = {"Width", "Height", "Length"};
    static const char *const paste_offsets[] = {"WEOffsetX", "WEOffsetY", "WEOffsetZ"};
    for (int axis = 0; axis < 3; axis++)
        if (volume->size[axis] > SIDE_MAX)
            return FAIL(STATUS_TOO_LARGE,
                        "the box is %" PRId64 " voxels along %c, and a .schem file holds at most %d; ask for less",
                        volume->size[axis], 'x' + axis, SIDE_MAX);

    Palette palette;
    choose_palette(volume, blocks, &palette, export);
    Buffer nbt = {0};
    nbt_put_field(&nbt, NBT_COMPOUND, "Schematic");
    nbt_put_integer(&nbt, NBT_INT, "Version", VERSION);
    nbt_put_integer(&nbt, NBT_INT, "DataVersion", DATA_VERSION);
    for (int axis = 0; axis < 3; axis++) nbt_put_integer(&nbt, NBT_SHORT, sides[axis], volume->size[axis]);
    nbt_put_int_array(&nbt, "Offset", (int32_t[3]){0}, 3);
    uint64_t check = put_palette(&nbt, &palette);
    check += put_voxels(&nbt, "BlockData", volume, palette.state_of);
    nbt_put_list(&nbt, "BlockEntities", NBT_COMPOUND, 0);

    nbt_put_field(&nbt, NBT_COMPOUND, "Metadata");
    for (int axis = 0; axis < 3; axis++) nbt_put_integer(&nbt, NBT_INT, paste_offsets[axis], 0);
    put_notes(&nbt, volume, &palette, check);
    nbt_put_end(&nbt);
    nbt_put_end(&nbt);

    const Status status = gzip_pack(buffer_bytes(&nbt), &export->file);
    buffer_free(&nbt);
    free_palette(&palette);
    return status;
}
