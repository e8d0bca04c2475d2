#include "service/voxel/blocks/hull.h"

#include "service/base/memory.h"

enum { SQUARE = OUTLINE_UNIT / HULL_GRID };

typedef struct {
    const Outline *outline;
    uint32_t box;
    Face face;
    Buffer *out;
} Cutting;

/* Of two boxes with a face in the same place, the earlier keeps it. */
static bool hides(const Cutting *cutting, uint32_t other, Cuboid rectangle)
{
    const int normal = (int)cutting->face / 2;
    const Cuboid box = cutting->outline->boxes[other];
    for (int axis = 0; axis < 3; axis++)
        if (axis != normal && (box.min[axis] >= rectangle.max[axis] || box.max[axis] <= rectangle.min[axis]))
            return false;
    const uint16_t plane = rectangle.min[normal], same_way = cutting->face & 1 ? box.min[normal] : box.max[normal];
    return plane == same_way ? other < cutting->box : box.min[normal] <= plane && plane <= box.max[normal];
}

/* Puts what the boxes from `other` on leave of a rectangle. */
static void put_remains(const Cutting *cutting, uint32_t other, Cuboid rest)
{
    while (other < cutting->outline->count && !hides(cutting, other, rest)) other++;
    if (other == cutting->outline->count) {
        buffer_put(cutting->out, &rest, sizeof rest);
        return;
    }
    const Cuboid box = cutting->outline->boxes[other];
    for (int axis = 0; axis < 3; axis++) {
        if (axis == (int)cutting->face / 2) continue;
        Cuboid below = rest, above = rest;
        below.max[axis] = rest.min[axis] = GREATER(rest.min[axis], box.min[axis]);
        above.min[axis] = rest.max[axis] = LESSER(rest.max[axis], box.max[axis]);
        if (below.min[axis] < below.max[axis]) put_remains(cutting, other + 1, below);
        if (above.min[axis] < above.max[axis]) put_remains(cutting, other + 1, above);
    }
}

/* A `slack` of SQUARE - 1 takes the squares that it only touches too. */
static void mark_squares(uint16_t rows[HULL_GRID], Cuboid rectangle, Face face, int slack)
{
    const int u = ((int)face / 2 + 1) % 3, v = ((int)face / 2 + 2) % 3, inward = SQUARE - 1 - slack;
    for (int row = (rectangle.min[v] + inward) / SQUARE; row < (rectangle.max[v] + slack) / SQUARE; row++)
        for (int bit = (rectangle.min[u] + inward) / SQUARE; bit < (rectangle.max[u] + slack) / SQUARE; bit++)
            rows[row] |= (uint16_t)(1 << bit);
}

static void survey_side(Hull *hull, Face face)
{
    hull->flush |= (uint8_t)(1 << face);
    for (uint32_t i = hull->starts[face]; i < hull->starts[face + 1]; i++) {
        const Cuboid rectangle = hull->rectangles[i];
        if (rectangle.min[face / 2] == (face & 1 ? 0 : OUTLINE_UNIT)) {
            mark_squares(hull->filled[face], rectangle, face, 0);
            mark_squares(hull->touched[face], rectangle, face, SQUARE - 1);
        } else {
            hull->flush &= (uint8_t) ~(1 << face);
        }
    }
}

void hull_put(Buffer *out, const Outline *outline)
{
    const size_t start = out->size, first = start + offsetof(Hull, rectangles);
    uint32_t starts[FACE_COUNT + 1] = {0};
    memset(buffer_reserve(out, sizeof(Hull)), 0, sizeof(Hull));
    out->size = first;
    for (Face face = 0; face < FACE_COUNT; face++) {
        for (uint32_t box = 0; box < outline->count; box++) {
            Cuboid side = outline->boxes[box];
            side.min[face / 2] = side.max[face / 2] = face & 1 ? side.min[face / 2] : side.max[face / 2];
            put_remains(&(Cutting){outline, box, face, out}, 0, side);
        }
        starts[face + 1] = (uint32_t)((out->size - first) / sizeof(Cuboid));
    }
    Hull *hull = (void *)(out->data + start);
    memcpy(hull->starts, starts, sizeof starts);
    for (Face face = 0; face < FACE_COUNT; face++) survey_side(hull, face);
}

bool hull_fills_side(const Hull *hull, Face face)
{
    unsigned filled = UINT16_MAX;
    for (int row = 0; row < HULL_GRID; row++) filled &= hull->filled[face][row];
    return filled == UINT16_MAX;
}

bool hull_is_covered(const Hull *hull, Face face, const Hull *neighbour)
{
    unsigned bare = 0;
    for (int row = 0; row < HULL_GRID; row++) bare |= hull->touched[face][row] & ~neighbour->filled[face ^ 1][row];
    return bare == 0;
}
