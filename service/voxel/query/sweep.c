/* A sweep has two parts. The scan lists the cells that the box may pass through: first chunks, then bricks in those
 * that hold something, then voxels. It takes one axis after another, and each narrows the span of time in which the
 * next is searched, so it follows the swept shape and not its bounding box. The scan errs on the generous side, and
 * find_contact() then decides exactly, one block at a time.
 *
 * Time is the fraction of the move. It is rounded so as to agree with where the caller will put the box. */
#include "service/voxel/query/sweep.h"

#include "service/voxel/query/obstacle.h"

#include <math.h>

/* By how much the scan grows the box: well above the rounding of a position, which reaches 2^-17. */
static const double SCAN_MARGIN = 0x1p-10;

typedef struct {
    double time;
    int axis; /* NO_AXIS, with time 0, if the box starts inside the block */
} Contact;

typedef struct {
    double from, until;
} Span;

typedef struct {
    const VoxelSource *source;
    unsigned matter_mask;
    Sweep sweep;
    int lean[3];  /* on an axis where the box is flat and in a plane of the grid, its side of that plane: -1 or 1 */
    int order[3]; /* the axes, longest move first, so that the scan meets near blocks before far ones */
    const Chunk *chunk;
    uint64_t bricks;
    bool found;
    Contact first; /* time 1 until one is found */
    VoxelPos voxel;
    BlockId block;
} Scan;

static bool comes_before(Contact a, Contact b)
{
    return a.axis < b.axis ? a.time <= b.time : a.time < b.time;
}

/* A side that already touches the face pushes into it even with a move too small to change its position. */
static bool pushes_past(double start, double speed, double face)
{
    return speed > 0 && (start == face || start + speed > face);
}

/* When a side that moves up from `start` reaches `face`, rounded so that it is not yet past it. */
static double time_to_reach(double start, double speed, double face)
{
    double time = LESSER(fabs(face - start) / speed, 1);
    while (start + speed * time > face) time = nextafter(time, 0);
    return time;
}

/* The same, rounded so that it is no longer short of it. Infinite if it stays short. */
static double time_to_clear(double start, double speed, double face)
{
    if (speed == 0 || start + speed < face) return INFINITY;
    double time = LESSER(fabs(face - start) / speed, 1);
    while (start + speed * time < face) time = nextafter(time, 1);
    return time;
}

/* When the box overlaps the slab from `low` to `high` on one axis; from -1 if it starts so. False if it never does. */
static bool overlap_span(const Scan *scan, int axis, double low, double high, Span *span)
{
    double min = scan->sweep.min.axis[axis], max = scan->sweep.max.axis[axis], move = scan->sweep.move.axis[axis];
    bool below = scan->lean[axis] > 0 ? max < low : max <= low;
    bool above = scan->lean[axis] < 0 ? min > high : min >= high;
    if (below && !pushes_past(max, move, low)) return false;
    if (above && !pushes_past(-min, -move, -high)) return false;
    span->from = below ? time_to_reach(max, move, low) : above ? time_to_reach(-min, -move, -high) : -1;
    span->until = move < 0 ? time_to_clear(-max, -move, -low) : time_to_clear(min, move, high);
    return true;
}

/* The box meets a block on the last axis to overlap, unless it has left it on another by then. */
static bool find_contact(const Scan *scan, VoxelPos voxel, Point min, Point max, Contact *contact)
{
    Span spans[3];
    *contact = (Contact){0, NO_AXIS};
    for (int axis = 0; axis < 3; axis++) {
        double corner = (double)voxel.axis[axis];
        if (!overlap_span(scan, axis, corner + min.axis[axis], corner + max.axis[axis], &spans[axis])) return false;
        if (spans[axis].from >= contact->time) *contact = (Contact){spans[axis].from, axis};
    }
    if (contact->axis == NO_AXIS) return true;

    for (int axis = 0; axis < 3; axis++) {
        if (axis == contact->axis) continue;
        bool flat = scan->sweep.min.axis[axis] == scan->sweep.max.axis[axis];
        Contact parting = {spans[axis].until, axis};
        if (flat ? comes_before(parting, *contact) : parting.time <= nextafter(contact->time, 2)) return false;
    }
    return true;
}

static void visit_voxel(Scan *scan, VoxelPos voxel)
{
    const BlockTable *blocks = scan->source->blocks;
    BlockId block = chunk_get(scan->chunk, voxel_cell_index(voxel));
    if (!block_is_obstacle(blocks, block, scan->matter_mask)) return;
    if (!blocks->types[block]->collides || block_is_ignored(scan->source, block)) return;
    Point min, max;
    for (uint32_t box = 0; block_type_box(blocks->types[block], box, &min, &max); box++) {
        Contact contact;
        if (!find_contact(scan, voxel, min, max, &contact)) continue;
        /* Ties go to the lower axis. A box that is only met at its edge has the higher of two, and so gives way. */
        if (scan->found && !comes_before(contact, scan->first)) continue;
        scan->found = true;
        scan->first = contact;
        scan->voxel = voxel;
        scan->block = block;
    }
}

/* The part of `span`, up to the first contact so far, in which the box is near the voxels from `first` to `last`. */
static Span span_near(const Scan *scan, Span span, int axis, int64_t first, int64_t last)
{
    double move = scan->sweep.move.axis[axis];
    span.until = LESSER(span.until, scan->first.time);
    if (move == 0) return span;
    double at_first = ((double)first - scan->sweep.max.axis[axis] - SCAN_MARGIN) / move;
    double at_last = ((double)(last + 1) - scan->sweep.min.axis[axis] + SCAN_MARGIN) / move;
    span.from = GREATER(span.from, LESSER(at_first, at_last));
    span.until = LESSER(span.until, GREATER(at_first, at_last));
    return span;
}

static Status scan_cells(Scan *scan, VoxelBox region, Span span, int shift, int depth);

/* `cell` is what the box may reach of one chunk, brick or voxel, as `shift` says. */
static Status visit_cell(Scan *scan, VoxelBox cell, Span span, int shift)
{
    if (shift == CHUNK_SHIFT) {
        TRY(scan->source->chunk_at(scan->source->context, voxel_chunk(cell.min), &scan->chunk));
        scan->bricks = obstacle_bricks(scan->source->blocks, scan->chunk, scan->matter_mask);
        return scan->bricks ? scan_cells(scan, cell, span, BRICK_SHIFT, 0) : STATUS_OK;
    }
    if (shift == BRICK_SHIFT)
        return bricks_include(scan->bricks, cell.min) ? scan_cells(scan, cell, span, 0, 0) : STATUS_OK;
    visit_voxel(scan, cell.min);
    return STATUS_OK;
}

/* Cuts `region` into slices 2^shift voxels thick along axis number `depth`, and scans those that the box is near
 * during `span`, in the order in which it comes to them. */
static Status scan_cells(Scan *scan, VoxelBox region, Span span, int shift, int depth)
{
    if (depth == 3) return visit_cell(scan, region, span, shift);

    int axis = scan->order[depth];
    double move = scan->sweep.move.axis[axis];
    double lowest = scan->sweep.min.axis[axis] + move * (move < 0 ? span.until : span.from) - SCAN_MARGIN;
    double highest = scan->sweep.max.axis[axis] + move * (move < 0 ? span.from : span.until) + SCAN_MARGIN;
    int64_t first = GREATER((int64_t)floor(lowest), region.min.axis[axis]);
    int64_t last = LESSER((int64_t)floor(highest), region.max.axis[axis]);
    if (first > last) return STATUS_OK;

    int64_t side = INT64_C(1) << shift, count = (last >> shift) - (first >> shift) + 1;
    for (int64_t i = 0; i < count && !(scan->found && scan->first.axis == NO_AXIS); i++) {
        int64_t start = (move < 0 ? (last >> shift) - i : (first >> shift) + i) * side;
        region.min.axis[axis] = GREATER(start, first);
        region.max.axis[axis] = LESSER(start + side - 1, last);
        Span near = span_near(scan, span, axis, region.min.axis[axis], region.max.axis[axis]);
        if (near.from > scan->first.time) break;
        if (near.from <= near.until) TRY(scan_cells(scan, region, near, shift, depth + 1));
    }
    return STATUS_OK;
}

static Sweep with_corners_in_order(Sweep sweep)
{
    Sweep ordered = sweep;
    for (int axis = 0; axis < 3; axis++) {
        ordered.min.axis[axis] = LESSER(sweep.min.axis[axis], sweep.max.axis[axis]);
        ordered.max.axis[axis] = GREATER(sweep.min.axis[axis], sweep.max.axis[axis]);
    }
    return ordered;
}

/* A bit for each axis on which the box is flat and in a plane of the grid. */
static unsigned axes_on_seams(Sweep sweep)
{
    unsigned axes = 0;
    for (int axis = 0; axis < 3; axis++)
        if (sweep.min.axis[axis] == sweep.max.axis[axis] && sweep.min.axis[axis] == floor(sweep.min.axis[axis]))
            axes |= 1u << axis;
    return axes;
}

uint64_t sweep_cost(Sweep sweep)
{
    /* Every voxel that is visited lies wholly within the path of a box that is this much larger. */
    const double growth = 2 + 4 * SCAN_MARGIN;
    double x = fabs(sweep.max.x - sweep.min.x) + growth;
    double y = fabs(sweep.max.y - sweep.min.y) + growth;
    double z = fabs(sweep.max.z - sweep.min.z) + growth;
    double volume = x * y * z + fabs(sweep.move.x) * y * z + fabs(sweep.move.y) * x * z + fabs(sweep.move.z) * x * y;
    double cost = ceil(volume) * (1 << __builtin_popcount(axes_on_seams(sweep)));
    return cost < 0x1p64 ? (uint64_t)cost : UINT64_MAX;
}

static void order_by_move(Point move, int order[3])
{
    for (int axis = 0; axis < 3; axis++) {
        int place = axis;
        for (; place > 0 && fabs(move.axis[order[place - 1]]) < fabs(move.axis[axis]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

Status sweep_box(const VoxelSource *source, Sweep sweep, unsigned matter_mask, SweepHit *hit)
{
    *hit = (SweepHit){0};
    Scan blank = {.source = source, .matter_mask = matter_mask, .sweep = with_corners_in_order(sweep), .first.time = 1};
    order_by_move(sweep.move, blank.order);

    /* One scan for each way to lean; a box with thickness has only one. */
    const unsigned seams = axes_on_seams(sweep);
    Scan farthest = blank;
    for (unsigned downwards = 0; downwards <= seams; downwards++) {
        if (downwards & ~seams) continue;
        Scan scan = blank;
        for (int axis = 0; axis < 3; axis++)
            if (seams >> axis & 1) scan.lean[axis] = downwards >> axis & 1 ? -1 : 1;
        TRY(scan_cells(&scan, source->bounds, (Span){0, 1}, CHUNK_SHIFT, 0));
        if (!scan.found) return STATUS_OK;
        if (!farthest.found || comes_before(farthest.first, scan.first)) farthest = scan;
    }

    Contact contact = farthest.first;
    *hit = (SweepHit){.hit = true, .voxel = farthest.voxel, .block = farthest.block, .fraction = contact.time};
    hit->distance = contact.time * hypot(hypot(sweep.move.x, sweep.move.y), sweep.move.z);
    if (contact.axis != NO_AXIS) hit->normal[contact.axis] = sweep.move.axis[contact.axis] < 0 ? 1 : -1;
    return STATUS_OK;
}
