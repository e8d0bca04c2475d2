/* A block's last word says what it is: "mossy_stone_brick_slab" is a slab. Boxes are in sixteenths of a voxel, drawn
 * facing north and then turned. What has no property to turn it by is symmetric. */
#include "service/voxel/formats/minecraft/minecraft_shapes.h"

#include "service/base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    FIXED,
    FACING,   /* by `facing`, which may be up or down */
    MOUNTED,  /* by `face` and `facing`; drawn on a wall */
    AXIAL,    /* by `axis`; drawn along z */
    ROTATING, /* by `rotation`; the first box is a board, and the rest are symmetric */
    SIDED,    /* the first box on each side that is set, and the rest once */
    ROUND,    /* the first three boxes on all four sides, and the rest by `facing` */
    TRACK,    /* by `shape`, with boxes of its own */
} Placement;

enum { PASSABLE = false, SOLID = true, ROW_BOXES_MAX = 6 };

typedef struct {
    const char *words, *condition;
    bool collides;
    Placement placement;
    float boxes[ROW_BOXES_MAX][6];
    BlockShape shape;
} Row;

#define SHAPE(words, condition, collides, name)                 \
    {                                                           \
        words, condition, collides, .shape = BLOCK_SHAPE_##name \
    }
#define BOXES(words, condition, collides, placement, ...)                      \
    {                                                                          \
        words, condition, collides, placement, {__VA_ARGS__}, BLOCK_SHAPE_NONE \
    }

/* The first row that fits wins. */
static const Row rows[] = {
    /* Blocks whose last word would mislead. */
    SHAPE("sea_lantern jack_o_lantern mushroom_stem mangrove_roots chorus_flower", NULL, SOLID, NONE),
    SHAPE("powder_snow moving_piston", NULL, PASSABLE, NONE),
    SHAPE("crimson_stem warped_stem", NULL, SOLID, PILLAR),
    BOXES("piston_head", NULL, SOLID, FACING, {0, 0, 0, 16, 16, 4}, {6, 6, 4, 10, 10, 16}),
    BOXES("chorus_plant", NULL, SOLID, SIDED, {3, 3, 0, 13, 13, 3}, {3, 3, 3, 13, 13, 13}),

    SHAPE("slab", NULL, SOLID, SLAB),
    SHAPE("stairs", NULL, SOLID, STAIRS),
    SHAPE("fence", NULL, SOLID, FENCE),
    SHAPE("wall", NULL, SOLID, WALL),
    SHAPE("pane bars", NULL, SOLID, PANE),
    SHAPE("door", NULL, SOLID, DOOR),
    SHAPE("trapdoor", NULL, SOLID, TRAPDOOR),
    SHAPE("gate", "open=true", PASSABLE, GATE),
    SHAPE("gate", NULL, SOLID, GATE),
    SHAPE("ladder", NULL, SOLID, LADDER),
    SHAPE("torch", NULL, PASSABLE, TORCH),
    SHAPE("snow", "layers=1", PASSABLE, LAYER),
    SHAPE("snow", NULL, SOLID, LAYER),
    SHAPE("log wood hyphae pillar hay_block bone_block bamboo_block froglight", NULL, SOLID, PILLAR),

    /* Low and flat things. */
    BOXES("farmland path", NULL, SOLID, FIXED, {0, 0, 0, 16, 15, 16}),
    BOXES("portal_frame", NULL, SOLID, FIXED, {0, 0, 0, 16, 13, 16}),
    BOXES("enchanting_table", NULL, SOLID, FIXED, {0, 0, 0, 16, 12, 16}),
    BOXES("stonecutter", NULL, SOLID, FIXED, {0, 0, 0, 16, 9, 16}),
    BOXES("sensor shrieker", NULL, SOLID, FIXED, {0, 0, 0, 16, 8, 16}),
    BOXES("campfire", NULL, SOLID, FIXED, {0, 0, 0, 16, 7, 16}),
    BOXES("daylight_detector", NULL, SOLID, FIXED, {0, 0, 0, 16, 6, 16}),
    BOXES("repeater comparator", NULL, SOLID, FIXED, {0, 0, 0, 16, 2, 16}),
    BOXES("carpet", NULL, SOLID, FIXED, {0, 0, 0, 16, 1, 16}),
    BOXES("lily_pad", NULL, SOLID, FIXED, {1, 0, 1, 15, 1.5F, 15}),
    BOXES("plate", NULL, PASSABLE, FIXED, {1, 0, 1, 15, 1, 15}),
    BOXES("rail", NULL, PASSABLE, TRACK, {0}),
    BOXES("petals wildflowers litter frogspawn", NULL, PASSABLE, FIXED, {0, 0, 0, 16, 0.5F, 16}),
    BOXES("wire", NULL, PASSABLE, SIDED, {7, 0, 0, 9, 0.5F, 6}, {6, 0, 6, 10, 0.5F, 10}),
    BOXES("tripwire", NULL, PASSABLE, SIDED, {7.75F, 1, 0, 8.25F, 1.5F, 7.75F}, {7.75F, 1, 7.75F, 8.25F, 1.5F, 8.25F}),
    BOXES("end_portal", NULL, PASSABLE, FIXED, {0, 6, 0, 16, 12, 16}),
    SHAPE("gateway", NULL, PASSABLE, NONE),
    BOXES("portal", NULL, PASSABLE, AXIAL, {6, 0, 0, 10, 16, 16}),

    /* Furniture. */
    BOXES("chest", "type=left", SOLID, FACING, {1, 0, 1, 16, 14, 15}),
    BOXES("chest", "type=right", SOLID, FACING, {0, 0, 1, 15, 14, 15}),
    BOXES("chest", NULL, SOLID, FIXED, {1, 0, 1, 15, 14, 15}),
    BOXES("bed", "part=head", SOLID, FACING, {0, 3, 0, 16, 9, 16}, {0, 0, 0, 3, 3, 3}, {13, 0, 0, 16, 3, 3}),
    BOXES("bed", NULL, SOLID, FACING, {0, 3, 0, 16, 9, 16}, {0, 0, 13, 3, 3, 16}, {13, 0, 13, 16, 3, 16}),
    BOXES("shelf", NULL, SOLID, FACING, {0, 0, 13, 16, 16, 16}, {0, 0, 11, 16, 4, 13}, {0, 12, 11, 16, 16, 13}),
    BOXES("lectern", NULL, SOLID, FIXED, {0, 0, 0, 16, 2, 16}, {4, 2, 4, 12, 14, 12}),
    BOXES("brewing_stand", NULL, SOLID, FIXED, {1, 0, 1, 15, 2, 15}, {7, 2, 7, 9, 14, 9}),
    BOXES("anvil", NULL, SOLID, FACING, {2, 0, 2, 14, 4, 14}, {4, 4, 3, 12, 5, 13}, {6, 5, 4, 10, 10, 12},
          {3, 10, 0, 13, 16, 16}),
    BOXES("grindstone", NULL, SOLID, MOUNTED, {4, 2, 0, 12, 14, 12}, {2, 5, 3, 14, 11, 9}, {2, 6, 9, 4, 10, 16},
          {12, 6, 9, 14, 10, 16}),
    BOXES("composter", NULL, SOLID, ROUND, {0, 2, 0, 16, 16, 2}, {0}, {0}, {0, 0, 0, 16, 2, 16}),
    BOXES("scaffolding", NULL, SOLID, ROUND, {0, 0, 0, 2, 14, 2}, {0}, {0}, {0, 14, 0, 16, 16, 16}),
    BOXES("cauldron", NULL, SOLID, ROUND, {0, 4, 0, 16, 16, 2}, {0, 0, 0, 4, 3, 2}, {12, 0, 0, 16, 3, 2},
          {0, 3, 0, 16, 4, 16}),
    BOXES("hopper", "facing=down", SOLID, ROUND, {0, 11, 0, 16, 16, 2}, {0}, {0}, {0, 10, 0, 16, 11, 16},
          {4, 4, 4, 12, 10, 12}, {6, 0, 6, 10, 4, 10}),
    BOXES("hopper", NULL, SOLID, ROUND, {0, 11, 0, 16, 16, 2}, {0}, {0}, {0, 10, 0, 16, 11, 16}, {4, 4, 4, 12, 10, 12},
          {6, 4, 0, 10, 8, 4}),
    BOXES("bell", "attachment=ceiling", SOLID, FIXED, {4, 4, 4, 12, 6, 12}, {5, 6, 5, 11, 13, 11},
          {7, 13, 7, 9, 16, 9}),
    BOXES("bell", "attachment=single_wall", SOLID, FACING, {4, 4, 4, 12, 6, 12}, {5, 6, 5, 11, 13, 11},
          {7, 13, 0, 9, 15, 13}),
    BOXES("bell", "attachment=double_wall", SOLID, FACING, {4, 4, 4, 12, 6, 12}, {5, 6, 5, 11, 13, 11},
          {7, 13, 0, 9, 15, 16}),
    BOXES("bell", NULL, SOLID, FACING, {4, 4, 4, 12, 6, 12}, {5, 6, 5, 11, 13, 11}, {2, 13, 7, 14, 15, 9},
          {0, 0, 6, 2, 16, 10}, {14, 0, 6, 16, 16, 10}),
    BOXES("piston", "extended=true", SOLID, FACING, {0, 0, 4, 16, 16, 16}),

    /* Small things. */
    BOXES("lantern", "hanging=true", SOLID, FIXED, {5, 1, 5, 11, 8, 11}, {6, 8, 6, 10, 10, 10}),
    BOXES("lantern", NULL, SOLID, FIXED, {5, 0, 5, 11, 7, 11}, {6, 7, 6, 10, 9, 10}),
    BOXES("candle_cake", NULL, SOLID, FIXED, {1, 0, 1, 15, 8, 15}, {7, 8, 7, 9, 14, 9}),
    BOXES("cake", NULL, SOLID, FIXED, {1, 0, 1, 15, 8, 15}),
    BOXES("candle", "candles=2 3 4", SOLID, FIXED, {5, 0, 5, 7, 6, 7}, {9, 0, 5, 11, 6, 7}, {5, 0, 9, 7, 6, 11},
          {9, 0, 9, 11, 6, 11}),
    BOXES("candle", NULL, SOLID, FIXED, {7, 0, 7, 9, 6, 9}),
    BOXES("decorated_pot dragon_egg sniffer_egg", NULL, SOLID, FIXED, {1, 0, 1, 15, 16, 15}),
    BOXES("pot", NULL, SOLID, FIXED, {5, 0, 5, 11, 6, 11}),
    BOXES("egg", NULL, SOLID, FIXED, {3, 0, 3, 13, 7, 13}),
    BOXES("statue", NULL, SOLID, FIXED, {3, 0, 3, 13, 14, 13}),
    BOXES("ghast", NULL, SOLID, FIXED, {3, 0, 3, 13, 10, 13}),
    BOXES("conduit", NULL, SOLID, FIXED, {5, 5, 5, 11, 11, 11}),
    BOXES("wall_head wall_skull", NULL, SOLID, FACING, {4, 4, 8, 12, 12, 16}),
    BOXES("head skull heavy_core", NULL, SOLID, FIXED, {4, 0, 4, 12, 8, 12}),
    BOXES("chain", NULL, SOLID, AXIAL, {6.5F, 6.5F, 0, 9.5F, 9.5F, 16}),
    BOXES("rod", NULL, SOLID, FACING, {6, 6, 0, 10, 10, 16}),
    BOXES("button", NULL, PASSABLE, MOUNTED, {5, 6, 14, 11, 10, 16}),
    BOXES("lever", NULL, PASSABLE, MOUNTED, {5, 4, 13, 11, 12, 16}, {7, 7, 6, 9, 9, 13}),
    BOXES("hook", NULL, PASSABLE, FACING, {6, 1, 14, 10, 9, 16}, {7, 5, 9, 9, 7, 14}),

    /* Signs and banners. */
    BOXES("wall_hanging_sign", NULL, PASSABLE, FACING, {1, 0, 7, 15, 10, 9}, {0, 14, 6, 16, 16, 10},
          {3, 10, 7.5F, 4, 14, 8.5F}, {12, 10, 7.5F, 13, 14, 8.5F}),
    BOXES("hanging_sign", NULL, PASSABLE, ROTATING, {1, 0, 7, 15, 10, 9}, {7.5F, 10, 7.5F, 8.5F, 16, 8.5F}),
    BOXES("wall_sign", NULL, PASSABLE, FACING, {0, 4.5F, 14, 16, 12.5F, 16}),
    BOXES("sign", NULL, PASSABLE, ROTATING, {0, 8, 7, 16, 16, 9}, {7, 0, 7, 9, 8, 9}),
    BOXES("wall_banner", NULL, PASSABLE, FACING, {1, 0, 14, 15, 14, 16}),
    BOXES("banner", NULL, PASSABLE, ROTATING, {1, 2, 7, 15, 16, 9}, {7, 0, 7, 9, 2, 9}),

    /* What grows. */
    BOXES("cactus", NULL, SOLID, FIXED, {1, 0, 1, 15, 16, 15}),
    BOXES("bamboo", NULL, SOLID, FIXED, {6.5F, 0, 6.5F, 9.5F, 16, 9.5F}),
    BOXES("pointed_dripstone", "thickness=base middle", SOLID, FIXED, {3, 0, 3, 13, 16, 13}),
    BOXES("pointed_dripstone", NULL, SOLID, FIXED, {5, 0, 5, 11, 16, 11}),
    BOXES("azalea", NULL, SOLID, FIXED, {0, 8, 0, 16, 16, 16}, {6, 0, 6, 10, 8, 10}),
    BOXES("big_dripleaf", NULL, SOLID, FIXED, {0, 11, 0, 16, 15, 16}),
    BOXES("pickle", "pickles=2 3 4", SOLID, FIXED, {3, 0, 3, 13, 6, 13}),
    BOXES("pickle", NULL, SOLID, FIXED, {6, 0, 6, 10, 6, 10}),
    BOXES("cocoa", "age=2", SOLID, FACING, {4, 3, 1, 12, 12, 9}),
    BOXES("cocoa", "age=1", SOLID, FACING, {5, 5, 1, 11, 12, 7}),
    BOXES("cocoa", NULL, SOLID, FACING, {6, 7, 1, 10, 12, 5}),
    BOXES("cluster", NULL, SOLID, FACING, {3, 3, 9, 13, 13, 16}),
    BOXES("large_amethyst_bud", NULL, SOLID, FACING, {3, 3, 11, 13, 13, 16}),
    BOXES("medium_amethyst_bud", NULL, SOLID, FACING, {3, 3, 12, 13, 13, 16}),
    BOXES("bud", NULL, SOLID, FACING, {4, 4, 13, 12, 12, 16}),
    SHAPE("vines", NULL, PASSABLE, PLANT),
    BOXES("vine lichen vein clump", NULL, PASSABLE, SIDED, {0, 0, 0, 16, 16, 0.5F}),
    SHAPE("grass seagrass fern bush sapling propagule mushroom fungus root sprout wart stem plant crop cane kelp coral "
          "fan "
          "wheat carrot potatoes beetroot dripleaf hanging_moss flower blossom eyeblossom torchflower cornflower "
          "sunflower dandelion poppy tulip orchid allium bluet daisy valley rose lilac peony cobweb fire",
          NULL, PASSABLE, PLANT),
};

static const Row *find_row(const Wording *block)
{
    static const Row cube = SHAPE("", NULL, SOLID, NONE);
    static const Wording pot = {.path = "pot"};
    if (wording_has(block, "potted")) return find_row(&pot);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (wording_ends(block, rows[i].words) && wording_meets(block, rows[i].condition)) return &rows[i];
    /* Mods put their words in any order. */
    if (block->is_vanilla || wording_has(block, "block planks brick tile ore leaves")) return &cube;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (wording_has(block, rows[i].words) && wording_meets(block, rows[i].condition)) return &rows[i];
    return &cube;
}

/* The boxes from `first` up to `end`. */
static Outline drawn(const Row *row, int first, int end)
{
    Outline outline = {0};
    for (const float(*box)[6] = row->boxes + first; box != row->boxes + end; box++)
        if ((*box)[3] > 0) outline_add(&outline, (*box)[0], (*box)[1], (*box)[2], (*box)[3], (*box)[4], (*box)[5]);
    return outline;
}

/* Adds a part, with its north side brought round to `direction`. */
static void add_towards(Outline *outline, Outline part, const char *direction)
{
    const bool is_down = strcmp(direction, "down") == 0;
    if (is_down || strcmp(direction, "up") == 0) {
        for (Cuboid *box = part.boxes; box != part.boxes + part.count; box++)
            *box = (Cuboid){{box->min[0], box->min[2], box->min[1]}, {box->max[0], box->max[2], box->max[1]}};
        outline_turn(&part, (Turning){is_down ? MIRROR_NONE : MIRROR_Y, 0});
    }
    outline_turn(&part, turn_from_north(direction));
    for (uint32_t i = 0; i < part.count; i++) outline->boxes[outline->count++] = part.boxes[i];
}

static const char *const sides[] = {"north", "east", "south", "west", "up", "down"};

static void add_all_round(Outline *outline, Outline part)
{
    for (int side = 0; side < 4; side++) add_towards(outline, part, sides[side]);
}

/* A board snaps to the nearest quarter turn; halfway between two, it runs along the diagonal in steps. */
static void add_rotated(Outline *outline, const Row *row, long rotation)
{
    Outline board = rotation % 4 == 2 ? (Outline){0} : drawn(row, 0, 1);
    for (int step = 0; rotation % 4 == 2 && step < 9; step++)
        outline_add(&board, 3 + step, row->boxes[0][1], 3 + step, 5 + step, row->boxes[0][4], 5 + step);
    add_towards(outline, board, sides[(rotation + 1) / 4 % 4]);
    add_towards(outline, drawn(row, 1, ROW_BOXES_MAX), "north");
}

static void add_sides(Outline *outline, const Row *row, const Wording *block)
{
    *outline = drawn(row, 1, ROW_BOXES_MAX);
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        const char *value = wording_value(block, sides[side]);
        if (*value && strcmp(value, "false") != 0 && strcmp(value, "none") != 0)
            add_towards(outline, drawn(row, 0, 1), sides[side]);
    }
    if (outline->count == 0) add_all_round(outline, drawn(row, 0, 1));
}

/* Two rails on four sleepers, which climb northwards by `rise` at each of eight steps. */
static Outline straight_track(double rise)
{
    static const double sleepers[] = {13.5, 9, 5, 0.5};
    Outline track = {0};
    const int length = rise > 0 ? 2 : 16;
    for (int step = 0; step * length < 16; step++) {
        const double y = step * rise, z = 16 - step * length;
        outline_add(&track, 2.5, y, z - length, 4, y + 1 + rise / 2, z);
        outline_add(&track, 12, y, z - length, 13.5, y + 1 + rise / 2, z);
    }
    for (size_t i = 0; i < COUNT_OF(sleepers); i++) {
        const double y = rise * (14 - sleepers[i]) / 2;
        outline_add(&track, 1, y, sleepers[i], 15, y + 0.5, sleepers[i] + 2);
    }
    return track;
}

/* From north to east. */
static Outline bent_track(void)
{
    Outline track = {0};
    outline_add(&track, 2.5, 0, 0, 4, 1, 13.5);
    outline_add(&track, 2.5, 0, 12, 16, 1, 13.5);
    outline_add(&track, 12, 0, 0, 13.5, 1, 4);
    outline_add(&track, 12, 0, 2.5, 16, 1, 4);
    outline_add(&track, 1, 0, 0.5, 15, 0.5, 2.5);
    outline_add(&track, 13.5, 0, 1, 15.5, 0.5, 15);
    return track;
}

static void add_track(Outline *outline, const Wording *block)
{
    static const char *const bends[] = {"north_east", "south_east", "south_west", "north_west"};
    const char *shape = wording_value(block, "shape");
    const size_t prefix = strlen("ascending_");
    size_t bend = 0;
    while (bend < COUNT_OF(bends) && strcmp(shape, bends[bend]) != 0) bend++;
    if (bend < COUNT_OF(bends))
        add_towards(outline, bent_track(), sides[bend]);
    else if (strncmp(shape, "ascending_", prefix) == 0)
        add_towards(outline, straight_track(2), shape + prefix);
    else
        add_towards(outline, straight_track(0), strcmp(shape, "east_west") == 0 ? "east" : "north");
}

static Outline place(const Row *row, const Wording *block)
{
    Outline outline = {0};
    const Outline all = drawn(row, 0, ROW_BOXES_MAX);
    const char *facing = wording_value(block, "facing");
    switch (row->placement) {
    case FIXED: return all;
    case FACING: add_towards(&outline, all, facing); break;
    case MOUNTED:
        add_towards(&outline, all,
                    wording_meets(block, "face=floor")     ? "up"
                    : wording_meets(block, "face=ceiling") ? "down"
                                                           : "north");
        outline_turn(&outline, turn_from_north(facing));
        break;
    case AXIAL:
        add_towards(&outline, all,
                    wording_meets(block, "axis=x")   ? "east"
                    : wording_meets(block, "axis=z") ? "north"
                                                     : "up");
        break;
    case ROTATING: add_rotated(&outline, row, strtol(wording_value(block, "rotation"), NULL, 10) & 15); break;
    case SIDED: add_sides(&outline, row, block); break;
    case ROUND:
        add_all_round(&outline, drawn(row, 0, 3));
        add_towards(&outline, drawn(row, 3, ROW_BOXES_MAX), wording_meets(block, "facing=up down") ? "north" : facing);
        break;
    case TRACK: add_track(&outline, block); break;
    }
    return outline;
}

Form minecraft_form(const Wording *block)
{
    const Row *row = find_row(block);
    return (Form){row->shape, row->shape ? block_shape_outline(row->shape, &block->state) : place(row, block),
                  row->collides};
}
