/* Each shape is drawn in sixteenths of a voxel, facing north, and then turned. */
#include "service/voxel/blocks/block_shape.h"

#include "service/base/bytes.h"
#include "service/base/hash.h"
#include "service/base/memory.h"
#include "service/base/text.h"

const char *const block_shape_names[BLOCK_SHAPE_COUNT] = {"",      "slab",  "stairs",   "fence", "wall",
                                                          "pane",  "door",  "trapdoor", "gate",  "ladder",
                                                          "torch", "plant", "layer",    "pillar"};

#define VALUES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const flags[] = {"false", "true", NULL}, *const heights[] = {"none", "low", "tall", NULL},
                         *const compass[] = {"north", "east", "south", "west", NULL},
                         *const halves[] = {"bottom", "top", NULL};

static const KnownProperty known[BLOCK_SHAPE_COUNT][7] = {
    [BLOCK_SHAPE_SLAB] = {{"type", VALUES("bottom", "top", "double")}, {"waterlogged", flags}},
    [BLOCK_SHAPE_STAIRS] = {{"facing", compass},
                            {"half", halves},
                            {"shape", VALUES("straight", "inner_left", "inner_right", "outer_left", "outer_right")},
                            {"waterlogged", flags}},
    [BLOCK_SHAPE_FENCE] =
        {{"east", flags}, {"north", flags}, {"south", flags}, {"waterlogged", flags}, {"west", flags}},
    [BLOCK_SHAPE_WALL] = {{"east", heights},
                          {"north", heights},
                          {"south", heights},
                          {"up", VALUES("true", "false")},
                          {"waterlogged", flags},
                          {"west", heights}},
    [BLOCK_SHAPE_PANE] = {{"east", flags}, {"north", flags}, {"south", flags}, {"waterlogged", flags}, {"west", flags}},
    [BLOCK_SHAPE_DOOR] = {{"facing", compass},
                          {"half", VALUES("lower", "upper")},
                          {"hinge", VALUES("left", "right")},
                          {"open", flags},
                          {"powered", flags}},
    [BLOCK_SHAPE_TRAPDOOR] =
        {{"facing", compass}, {"half", halves}, {"open", flags}, {"powered", flags}, {"waterlogged", flags}},
    [BLOCK_SHAPE_GATE] = {{"facing", compass}, {"in_wall", flags}, {"open", flags}, {"powered", flags}},
    [BLOCK_SHAPE_LADDER] = {{"facing", compass}, {"waterlogged", flags}},
    [BLOCK_SHAPE_TORCH] = {{"facing", VALUES("up", "north", "east", "south", "west")}},
    [BLOCK_SHAPE_LAYER] = {{"layers", VALUES("1", "2", "3", "4", "5", "6", "7", "8")}},
    [BLOCK_SHAPE_PILLAR] = {{"axis", VALUES("y", "x", "z")}},
};

const KnownProperty *block_shape_properties(BlockShape shape)
{
    return known[shape];
}

static const KnownProperty *find_known(BlockShape shape, const char *key)
{
    for (const KnownProperty *property = known[shape]; property->key; property++)
        if (strcmp(property->key, key) == 0) return property;
    return NULL;
}

const char *block_shape_default(BlockShape shape, const char *family, const char *key)
{
    if (name_is_minecraft(family)) return minecraft_default(family, key);
    const KnownProperty *property = find_known(shape, key);
    return property ? property->values[0] : NULL;
}

const char *block_shape_value(BlockShape shape, const BlockState *state, const char *key)
{
    const char *value = block_state_get(state, key);
    if (!value) value = block_shape_default(shape, state->family, key);
    return value ? value : "";
}

static Status check_property(BlockShape shape, const Property *given, bool takes_others)
{
    const KnownProperty *property = find_known(shape, given->key);
    if (!property && takes_others) return STATUS_OK;
    for (const char *const *value = property ? property->values : VALUES(NULL); *value; value++)
        if (strcmp(*value, given->value) == 0) return STATUS_OK;

    Buffer good = {0};
    for (int i = 0; property ? property->values[i] : known[shape][i].key; i++)
        buffer_printf(&good, "%s%s", i ? ", " : "", property ? property->values[i] : known[shape][i].key);
    buffer_put_text(&good, good.size ? "" : "none");
    const Status status =
        property ? FAIL(STATUS_INVALID, "%s cannot be %s; its values are %.*s", given->key, given->value,
                        (int)good.size, good.data)
                 : FAIL(STATUS_INVALID, "there is no property %s; it has %.*s", given->key, (int)good.size, good.data);
    buffer_free(&good);
    return status;
}

Status block_shape_check(BlockShape shape, const BlockState *state, bool takes_others)
{
    for (int i = 0; i < state->count; i++) TRY(check_property(shape, &state->properties[i], takes_others));
    return STATUS_OK;
}

typedef struct {
    BlockShape shape;
    const BlockState *state;
    Outline outline;
} Drawing;

/* Whether the property has one of these values. */
static bool is(const Drawing *drawing, const char *key, const char *values)
{
    return text_list_has(values, block_shape_value(drawing->shape, drawing->state, key), SLASH_COUNTS);
}

static void draw_stairs(Drawing *drawing)
{
    Outline *outline = &drawing->outline;
    const bool is_outer = is(drawing, "shape", "outer_left outer_right");
    outline_add(outline, 0, 0, 0, 16, 8, 16);
    outline_add(outline, 0, 8, 0, is_outer ? 8 : 16, 16, 8);
    if (is(drawing, "shape", "inner_left inner_right")) outline_add(outline, 0, 8, 8, 8, 16, 16);
    if (is(drawing, "shape", "inner_right outer_right")) outline_turn(outline, (Turning){MIRROR_X, 0});
}

/* A post, and an arm towards each side that it joins. */
static void draw_joined(Drawing *drawing)
{
    Outline *outline = &drawing->outline;
    const bool is_wall = drawing->shape == BLOCK_SHAPE_WALL, has_post = !is_wall || !is(drawing, "up", "false");
    const double post = is_wall ? 4 : drawing->shape == BLOCK_SHAPE_FENCE ? 6 : 7;
    /* Each turn brings the next side to the north. */
    for (const char *const *side = compass; *side; side++) {
        const bool joins = is(drawing, *side, "true low tall");
        if (joins && is_wall) outline_add(outline, 5, 0, 0, 11, is(drawing, *side, "tall") ? 16 : 14, 11);
        if (joins && drawing->shape == BLOCK_SHAPE_PANE) outline_add(outline, 7, 0, 0, 9, 16, post);
        for (int y = 6; joins && drawing->shape == BLOCK_SHAPE_FENCE && y <= 12; y += 6)
            outline_add(outline, 7, y, 0, 9, y + 3, post);
        outline_turn(outline, (Turning){MIRROR_NONE, 1});
    }
    if (has_post || outline->count == 0) outline_add(outline, post, 0, post, 16 - post, 16, 16 - post);
}

static void draw_gate(Drawing *drawing)
{
    Outline *outline = &drawing->outline;
    const double foot = is(drawing, "in_wall", "true") ? 2 : 5;
    const bool is_open = is(drawing, "open", "true");
    for (int leaf = 0; leaf < 2; leaf++) {
        outline_add(outline, 0, foot, 7, 2, foot + 11, 9);
        for (int y = 1; y <= 7; y += 6)
            if (is_open)
                outline_add(outline, 0, foot + y, 1, 2, foot + y + 3, 7);
            else
                outline_add(outline, 2, foot + y, 7, 8, foot + y + 3, 9);
        if (is_open)
            outline_add(outline, 0, foot + 4, 1, 2, foot + 7, 3);
        else
            outline_add(outline, 6, foot + 4, 7, 8, foot + 7, 9);
        outline_turn(outline, (Turning){MIRROR_X, 0});
    }
}

static void draw(Drawing *drawing)
{
    Outline *outline = &drawing->outline;
    const bool is_open = is(drawing, "open", "true");
    const char layers = *block_shape_value(drawing->shape, drawing->state, "layers");
    switch (drawing->shape) {
    case BLOCK_SHAPE_SLAB: outline_add(outline, 0, 0, 0, 16, is(drawing, "type", "double") ? 16 : 8, 16); break;
    case BLOCK_SHAPE_STAIRS: draw_stairs(drawing); break;
    case BLOCK_SHAPE_FENCE:
    case BLOCK_SHAPE_WALL:
    case BLOCK_SHAPE_PANE: draw_joined(drawing); break;
    case BLOCK_SHAPE_DOOR:
        outline_add(outline, 0, 0, is_open ? 0 : 13, is_open ? 3 : 16, 16, 16);
        if (is(drawing, "hinge", "right")) outline_turn(outline, (Turning){MIRROR_X, 0});
        break;
    case BLOCK_SHAPE_TRAPDOOR: outline_add(outline, 0, 0, is_open ? 13 : 0, 16, is_open ? 16 : 3, 16); break;
    case BLOCK_SHAPE_GATE: draw_gate(drawing); break;
    case BLOCK_SHAPE_LADDER: outline_add(outline, 0, 0, 13, 16, 16, 16); break;
    case BLOCK_SHAPE_TORCH:
        if (is(drawing, "facing", "north east south west"))
            outline_add(outline, 7, 2, 14, 9, 12, 16);
        else
            outline_add(outline, 7, 0, 7, 9, 10, 9);
        break;
    case BLOCK_SHAPE_PLANT: outline_add(outline, 2, 0, 2, 14, 13, 14); break;
    case BLOCK_SHAPE_LAYER:
        outline_add(outline, 0, 0, 0, 16, layers > '1' && layers <= '8' ? 2 * (layers - '0') : 2, 16);
        break;
    case BLOCK_SHAPE_PILLAR: outline_add(outline, 0, 0, 0, 16, 16, 16); break;
    default: break;
    }
}

Outline block_shape_outline(BlockShape shape, const BlockState *state)
{
    Drawing drawing = {.shape = shape, .state = state};
    draw(&drawing);
    Turning turn = turn_from_north(find_known(shape, "facing") ? block_shape_value(shape, state, "facing") : "");
    const char *flipping_key = shape == BLOCK_SHAPE_SLAB ? "type" : "half";
    if (find_known(shape, flipping_key) && is(&drawing, flipping_key, "top")) turn.mirror = MIRROR_Y;
    outline_turn(&drawing.outline, turn);
    return drawing.outline;
}

/* A sum, so that the order does not matter. */
uint64_t block_shape_state_hash(BlockShape shape, const BlockState *state)
{
    const uint64_t family = text_hash_caseless(state->family);
    uint64_t sum = family;
    for (const Property *given = state->properties; given != state->properties + state->count; given++) {
        const char *standard = block_shape_default(shape, state->family, given->key);
        if (standard && strcmp(standard, given->value) == 0) continue;
        sum += hash_bytes(given->value, strlen(given->value), hash_bytes(given->key, strlen(given->key), family));
    }
    return sum ? sum : 1;
}
