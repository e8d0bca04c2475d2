#include "service/voxel/blocks/outline.h"

#include <assert.h>
#include <string.h>

static uint16_t from_sixteenths(double sixteenths)
{
    return (uint16_t)(sixteenths * OUTLINE_UNIT / 16);
}

void outline_add(Outline *outline, double x0, double y0, double z0, double x1, double y1, double z1)
{
    assert(outline->count < OUTLINE_BOXES_MAX);
    outline->boxes[outline->count++] = (Cuboid){{from_sixteenths(x0), from_sixteenths(y0), from_sixteenths(z0)},
                                                {from_sixteenths(x1), from_sixteenths(y1), from_sixteenths(z1)}};
}

static void mirror(Cuboid *box, int axis)
{
    const uint16_t min = box->min[axis];
    box->min[axis] = OUTLINE_UNIT - box->max[axis];
    box->max[axis] = OUTLINE_UNIT - min;
}

void outline_turn(Outline *outline, Turning turn)
{
    for (Cuboid *box = outline->boxes; box != outline->boxes + outline->count; box++) {
        if (turn.mirror != MIRROR_NONE) mirror(box, (int)turn.mirror - MIRROR_X);
        for (int i = 0; i < turn.quarter_turns; i++) {
            *box = (Cuboid){{box->min[2], box->min[1], box->min[0]}, {box->max[2], box->max[1], box->max[0]}};
            mirror(box, 2);
        }
    }
}

static bool has_all(const Outline *outline, const Outline *wanted)
{
    for (uint32_t i = 0; i < wanted->count; i++) {
        uint32_t at = 0;
        while (at < outline->count && memcmp(&outline->boxes[at], &wanted->boxes[i], sizeof(Cuboid)) != 0) at++;
        if (at == outline->count) return false;
    }
    return true;
}

bool outline_equal(const Outline *a, const Outline *b)
{
    return has_all(a, b) && has_all(b, a);
}

bool cuboid_is_valid(Cuboid box)
{
    for (int axis = 0; axis < 3; axis++)
        if (box.min[axis] >= box.max[axis] || box.max[axis] > OUTLINE_UNIT) return false;
    return true;
}

bool cuboid_is_whole(Cuboid box)
{
    return memcmp(&box, &(Cuboid){.max = {OUTLINE_UNIT, OUTLINE_UNIT, OUTLINE_UNIT}}, sizeof box) == 0;
}

void cuboid_extent(Cuboid box, Point *min, Point *max)
{
    for (int axis = 0; axis < 3; axis++) {
        min->axis[axis] = (double)box.min[axis] / OUTLINE_UNIT;
        max->axis[axis] = (double)box.max[axis] / OUTLINE_UNIT;
    }
}

Face face_turned(Face face, Turning turn)
{
    static const Face after_a_quarter[FACE_COUNT] = {FACE_NEG_Z, FACE_POS_Z, FACE_POS_Y,
                                                     FACE_NEG_Y, FACE_POS_X, FACE_NEG_X};
    if ((int)turn.mirror - MIRROR_X == (int)face / 2) face ^= 1;
    for (int i = 0; i < turn.quarter_turns; i++) face = after_a_quarter[face];
    return face;
}
