#include "service/voxel/formats/minecraft/legacy.h"

#include "service/voxel/formats/common/scene.h"
#include "service/voxel/formats/minecraft/legacy_table.h"

#include <stdio.h>

enum {
    ID_DIRT = 3,
    ID_NOTE_BLOCK = 25,
    ID_BED = 26,
    ID_SNOW_LAYER = 78,
    ID_SNOW = 80,
    ID_PUMPKIN = 86,
    ID_BROWN_CAP = 99,
    ID_RED_CAP = 100,
    ID_MELON = 103,
    ID_PUMPKIN_STEM = 104,
    ID_NETHER_FENCE = 113,
    ID_END_STONE = 121,
    ID_HOOK = 131,
    ID_POT = 140,
    ID_SKULL = 144,
    ID_BANNER = 176,
    ID_WALL_BANNER = 177,
    ID_CHORUS_FLOWER = 200,
    ID_OBSERVER = 218,
};

/* Clockwise, as most metas count them. */
typedef enum { SOUTH, WEST, NORTH, EAST, UP, DOWN } Side;
enum { META = 15, UPPER = 8, ALONG_Z = 1 << SOUTH | 1 << NORTH, ALONG_X = 1 << WEST | 1 << EAST };

#define IS_ANY(cell, ...) is_any(cell, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

typedef struct {
    const LegacyCells *cells;
    VoxelPos pos;
    LegacyCell cell;
} Place;

static int id_of(LegacyCell cell)
{
    return cell >> 4;
}

static bool is_any(LegacyCell cell, const uint8_t *ids, size_t count)
{
    return id_of(cell) < LEGACY_IDS && memchr(ids, id_of(cell), count);
}

static LegacyRole role_of(LegacyCell cell)
{
    return id_of(cell) < LEGACY_IDS ? legacy_blocks[id_of(cell)].role : ROLE_CUBE;
}

static bool is_cube(LegacyCell cell)
{
    return role_of(cell) >= ROLE_CUBE && role_of(cell) <= ROLE_NOTE;
}

static Side turned(Side side, int quarters)
{
    return (side + quarters) % 4;
}

static Place step(const Place *from, Side side)
{
    static const int steps[][3] = {{0, 0, 1}, {-1, 0, 0}, {0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {0, -1, 0}};
    Place to = *from;
    for (int axis = 0; axis < 3; axis++) to.pos.axis[axis] += steps[side][axis];
    to.cell = to.cells->cell_at(to.cells->context, to.pos);
    return to;
}

static LegacyCell beside(const Place *place, Side side)
{
    return step(place, side).cell;
}

static Side stairs_facing(LegacyCell cell)
{
    return (const Side[]){EAST, WEST, SOUTH, NORTH}[cell & 3];
}

/* For the blocks whose metas 2 to 5 are north, south, west and east. */
static Side wall_facing(LegacyCell cell)
{
    return (const Side[]){NORTH, NORTH, NORTH, SOUTH, WEST, EAST, NORTH, NORTH}[cell & 7];
}

static bool continues_stairs(LegacyCell cell, LegacyCell other, Side facing)
{
    return role_of(other) == ROLE_STAIRS && (other & 4) == (cell & 4) && stairs_facing(other) == facing;
}

/* Stairs that cross its high end make an outer corner, and its low end an inner one, unless it is part of a row. */
static unsigned stairs_shape(const Place *place)
{
    const Side facing = stairs_facing(place->cell);
    for (int is_outer = 1; is_outer >= 0; is_outer--)
        for (int is_right = 0; is_right < 2; is_right++) {
            const Side across = turned(facing, is_right ? 1 : 3);
            if (continues_stairs(place->cell, beside(place, turned(facing, is_outer ? 0 : 2)), across) &&
                !continues_stairs(place->cell, beside(place, turned(across, is_outer ? 2 : 0)), facing))
                return 1 + 2 * is_outer + is_right;
        }
    return 0;
}

static bool joins(LegacyCell cell, LegacyCell other, Side side)
{
    const LegacyRole role = role_of(cell), theirs = role_of(other);
    if (role == ROLE_TRIPWIRE) return theirs == role || (id_of(other) == ID_HOOK && (other & 3) == turned(side, 2));
    if (role == ROLE_CHORUS)
        return theirs == role || id_of(other) == ID_CHORUS_FLOWER || (side == DOWN && id_of(other) == ID_END_STONE);
    if (role == ROLE_FIRE) return is_cube(other);
    if (theirs == ROLE_STAIRS) return stairs_facing(other) == turned(side, 2);
    if (theirs == ROLE_GATE) return role != ROLE_PANE && (other & 1) != (side & 1);
    if (theirs == ROLE_FENCE)
        return role == theirs && (id_of(cell) == ID_NETHER_FENCE) == (id_of(other) == ID_NETHER_FENCE);
    return is_cube(other) || (role != ROLE_FENCE && (theirs == ROLE_PANE || theirs == ROLE_WALL));
}

static unsigned joined_sides(const Place *place, Side last)
{
    unsigned sides = 0;
    for (Side side = SOUTH; side <= last; side++) sides |= joins(place->cell, beside(place, side), side) << side;
    return sides;
}

static bool is_straight(unsigned sides)
{
    return sides == ALONG_X || sides == ALONG_Z;
}

/* Its sides, whether it has a post, and whether it is tall. */
static unsigned wall_detail(const Place *place)
{
    const Place above = step(place, UP);
    const LegacyRole role = role_of(above.cell);
    const unsigned sides = joined_sides(place, EAST);
    const bool is_covered = is_cube(above.cell) || role == ROLE_STAIRS || role == ROLE_WALL || role == ROLE_PANE;
    const bool bears = role == ROLE_WALL ? !is_straight(joined_sides(&above, EAST)) : above.cell && !is_covered;
    return sides | (!is_straight(sides) || bears) << 4 | (sides && is_covered) << 5;
}

static bool takes_wire(LegacyCell other, Side side)
{
    if (role_of(other) == ROLE_REPEATER) return (other & 1) == (side & 1);
    if (id_of(other) == ID_OBSERVER) return (other & 7) >= 2 && wall_facing(other) == side;
    /* Wire, and all that gives power. */
    return IS_ANY(other, 28, 55, 69, 70, 72, 75, 76, 77, 131, 143, 146, 147, 148, 149, 150, 151, 152, 178);
}

/* Glass, ice, glowstone, pistons and a few other cubes do not. */
static bool cuts_wire(LegacyCell cell)
{
    return is_cube(cell) && !IS_ANY(cell, 20, 29, 33, 46, 79, 89, 95, 138, 152, 169, 218);
}

/* Two bits a side: none, flat, or climbing. A wire with nothing across it runs right through its voxel. */
static unsigned wire_detail(const Place *place)
{
    unsigned sides = 0, climbs = 0, detail = 0;
    for (Side side = SOUTH; side <= EAST; side++) {
        const Place next = step(place, side);
        const bool rises = !cuts_wire(beside(place, UP)) && role_of(beside(&next, UP)) == ROLE_WIRE;
        const bool falls = !cuts_wire(next.cell) && role_of(beside(&next, DOWN)) == ROLE_WIRE;
        sides |= (rises || falls || takes_wire(next.cell, side)) << side;
        climbs |= (rises && is_cube(next.cell)) << side;
    }
    sides |= (sides & ALONG_X ? 0 : ALONG_Z) | (sides & ALONG_Z ? 0 : ALONG_X);
    for (Side side = SOUTH; side <= EAST; side++) detail |= ((sides >> side & 1) + (climbs >> side & 1)) << 2 * side;
    return detail;
}

/* A powered repeater or comparator that feeds its side locks it. */
static bool is_locked(const Place *place)
{
    for (int quarters = 1; quarters < 4; quarters += 2) {
        const Side side = turned(place->cell & 3, quarters);
        const LegacyCell other = beside(place, side);
        if ((IS_ANY(other, 94) || (IS_ANY(other, 149, 150) && other & 8)) && (other & 3) == side) return true;
    }
    return false;
}

/* By what the block below is made of, in the order of the table's pattern. */
static unsigned instrument(LegacyCell below)
{
    static const uint8_t own[] = {41, 82, 174, 35, 216};
    for (unsigned i = 0; i < COUNT_OF(own); i++)
        if (id_of(below) == own[i]) return 5 + i;
    if (IS_ANY(below, 20, 95, 102, 138, 160, 169)) return 4;
    if (IS_ANY(below, 12, 13, 88, 252)) return 3;
    if (IS_ANY(below, 5, 17, 25, 47, 53, 54, 58, 84, 85, 99, 100, 125, 126, 134, 135, 136, 146, 162, 163, 164))
        return 1;
    const bool is_soft_or_metal =
        IS_ANY(below, 2, 3, 19, 22, 29, 33, 42, 46, 57, 79, 80, 89, 97, 110, 123, 124, 133, 152, 165, 170, 212, 214);
    return (is_cube(below) && !is_soft_or_metal) || role_of(below) == ROLE_STAIRS || IS_ANY(below, 44) ? 2 : 0;
}

static unsigned detail_of(const Place *place)
{
    const LegacyCell cell = place->cell;
    switch (role_of(cell)) {
    case ROLE_SOIL:
        return (id_of(cell) != ID_DIRT || (cell & 3) == 2) && IS_ANY(beside(place, UP), ID_SNOW_LAYER, ID_SNOW);
    case ROLE_NOTE: return instrument(beside(place, DOWN));
    case ROLE_STAIRS: return stairs_shape(place);
    case ROLE_FENCE:
    case ROLE_PANE:
    case ROLE_TRIPWIRE: return joined_sides(place, EAST);
    case ROLE_FIRE: return is_cube(beside(place, DOWN)) ? 0 : joined_sides(place, UP);
    case ROLE_CHORUS: return joined_sides(place, DOWN);
    case ROLE_WALL: return wall_detail(place);
    case ROLE_GATE:
        return role_of(beside(place, turned(cell & 3, 1))) == ROLE_WALL ||
               role_of(beside(place, turned(cell & 3, 3))) == ROLE_WALL;
    case ROLE_CHEST:
        if (beside(place, turned(wall_facing(cell), 1)) == cell) return 1;
        return beside(place, turned(wall_facing(cell), 3)) == cell ? 2 : 0;
    case ROLE_WIRE: return wire_detail(place);
    case ROLE_REPEATER: return is_locked(place);
    case ROLE_STEM:
        for (Side side = SOUTH; side <= EAST && (cell & 7) == 7; side++)
            if (id_of(beside(place, side)) == (id_of(cell) == ID_PUMPKIN_STEM ? ID_PUMPKIN : ID_MELON)) return 1 + side;
        return 0;
    case ROLE_VINE: return is_cube(beside(place, UP));
    default: return 0;
    }
}

/* The lower half has the kind, or a door's facing and whether it is open. A door's upper half has its hinge and power.
 */
static LegacyKey key_of_half(const Place *place)
{
    const LegacyCell cell = place->cell;
    LegacyCell other = beside(place, cell & UPPER ? DOWN : UP);
    if (id_of(other) != id_of(cell) || (other & UPPER) == (cell & UPPER)) other = 0;
    const LegacyCell lower = cell & UPPER ? other : cell, upper = cell & UPPER ? cell : other;
    return (cell & ~7U) | (lower & 7) | (role_of(cell) == ROLE_DOOR ? upper & 3U : 0) << 16;
}

bool legacy_needs_neighbours(LegacyCell cell)
{
    return role_of(cell) > ROLE_CUBE;
}

LegacyKey legacy_key(LegacyCell cell, const LegacyCells *cells, VoxelPos pos)
{
    const Place place = {cells, pos, cell};
    if (role_of(cell) == ROLE_DOOR || role_of(cell) == ROLE_TALL_PLANT) return key_of_half(&place);
    return cell | detail_of(&place) << 16;
}

int legacy_id(Bytes name)
{
    const size_t prefix = bytes_start_with(name, MINECRAFT_PREFIX) ? strlen(MINECRAFT_PREFIX) : 0;
    for (int id = 0; id < LEGACY_IDS && name.size > prefix; id++)
        if (legacy_blocks[id].name &&
            bytes_spell((Bytes){name.data + prefix, name.size - prefix}, legacy_blocks[id].name))
            return id;
    return -1;
}

static unsigned field_bits(Nbt entity, const char *name, unsigned mask, unsigned otherwise)
{
    Nbt field;
    int64_t value;
    nbt_pick(entity, &name, 1, &field);
    return nbt_integer(field, &value) ? (unsigned)value & mask : otherwise;
}

/* The plant's place in the table's pattern becomes the detail, and its own meta the pot's. */
static LegacyKey key_of_pot(LegacyKey key, Nbt entity)
{
    static const uint8_t plants[] = {37, 40, 39, 81, 32, 31, 6, 38};
    Nbt item;
    nbt_pick(entity, (const char *[]){"Item"}, 1, &item);
    if (item.tag == NBT_END) return key;
    const int id = item.tag == NBT_STRING ? legacy_id(nbt_contents(item)) : (int)field_bits(entity, "Item", 0xfff, 0);
    for (unsigned i = 0; i < COUNT_OF(plants); i++)
        if (id == plants[i]) return ID_POT << 4 | field_bits(entity, "Data", META, 0) | (i + 1) << 16;
    return ID_POT << 4;
}

LegacyKey legacy_key_with_entity(LegacyKey key, Nbt entity)
{
    const LegacyCell cell = (LegacyCell)key;
    switch (id_of(cell)) {
    case ID_NOTE_BLOCK: return (key & 0xfffff) | LESSER(field_bits(entity, "note", 31, 0), 24U) << 20;
    case ID_BED: return cell | (16 | field_bits(entity, "color", 15, 14)) << 16;
    case ID_BANNER:
    case ID_WALL_BANNER: return cell | (15 - field_bits(entity, "Base", 15, 15)) << 16;
    case ID_SKULL: return cell | field_bits(entity, "Rot", 15, 0) << 16 | field_bits(entity, "SkullType", 7, 0) << 20;
    case ID_POT: return key_of_pot(key, entity);
    default: return key;
    }
}

/* The sides of a giant mushroom that have skin. */
static unsigned skin_of(unsigned meta)
{
    if (meta >= 14) return (1 << (DOWN + 1)) - 1;
    if (meta == 10) return ALONG_X | ALONG_Z;
    if (meta == 0 || meta > 9) return 0;
    return 1U << UP | (meta <= 3) << NORTH | (meta >= 7) << SOUTH | (meta % 3 == 1) << WEST | (meta % 3 == 0) << EAST;
}

/* The next "|" or "}" that is not within deeper braces. */
static const char *end_of_choice(const char *pattern)
{
    for (int depth = 0; depth > 0 || (*pattern != '|' && *pattern != '}'); pattern++)
        depth += (*pattern == '{') - (*pattern == '}');
    return pattern;
}

static void spell(const char *pattern, const char *old_name, unsigned bits, Buffer *out)
{
    for (; *pattern && *pattern != '|' && *pattern != '}'; pattern++) {
        if (*pattern == '*') {
            buffer_put_text(out, old_name);
        } else if (*pattern != '{') {
            buffer_put_u8(out, (uint8_t)*pattern);
        } else {
            char *first;
            const bool is_question = pattern[1] == '?';
            const unsigned mask = (unsigned)strtoul(pattern + 1 + is_question, &first, 16);
            const unsigned number = is_question ? (bits & mask) != 0 : (bits & mask) >> __builtin_ctz(mask);
            const char *chosen = first;
            pattern = first;
            for (unsigned i = 0; *pattern != '}'; pattern = end_of_choice(pattern + 1))
                if (i++ == number) chosen = pattern;
            if (*first == '}')
                buffer_put_decimal(out, number);
            else
                spell(chosen + 1, old_name, bits, out);
        }
    }
}

bool legacy_state(LegacyKey key, char name[BLOCK_NAME_MAX + 1])
{
    const int id = id_of((LegacyCell)key);
    const unsigned meta = key & META, detail = id == ID_BROWN_CAP || id == ID_RED_CAP ? skin_of(meta) : key >> 16;
    if (id >= LEGACY_IDS || !legacy_blocks[id].name) {
        snprintf(name, BLOCK_NAME_MAX + 1, "legacy:%d[meta=%u]", id, meta);
        return false;
    }
    Buffer state = {0};
    buffer_put_text(&state, MINECRAFT_PREFIX);
    spell(legacy_blocks[id].pattern, legacy_blocks[id].name, meta | detail << 4, &state);
    bytes_to_text(buffer_bytes(&state), name, BLOCK_NAME_MAX + 1);
    buffer_free(&state);
    return true;
}
