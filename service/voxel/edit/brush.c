#include "service/voxel/edit/brush.h"

#include "service/base/checkpoint.h"

/* Remembers its last answer, because neighbouring cells are mostly alike. */
typedef struct {
    const BlockFilter *filter;
    int32_t last_block;
    bool last_allowed;
} Sieve;

static inline bool sieve_allows(Sieve *sieve, BlockId block)
{
    if (block == sieve->last_block) return sieve->last_allowed;
    uint32_t low = 0, high = sieve->filter->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (sieve->filter->blocks[middle] < block)
            low = middle + 1;
        else
            high = middle;
    }
    sieve->last_block = block;
    return sieve->last_allowed = low < sieve->filter->count && sieve->filter->blocks[low] == block;
}

static inline void write_cells(Chunk **chunk, int index, int count, BlockId block, Sieve *sieve)
{
    if (!sieve->filter->active) {
        chunk_fill(chunk, index, count, block);
        return;
    }
    for (int end = index + count; index < end; index++) {
        int start = index;
        while (index < end && sieve_allows(sieve, chunk_get(*chunk, index))) index++;
        if (index > start) chunk_fill(chunk, start, index - start, block);
    }
}

static Status open_part(Draft *draft, VoxelBox part, Chunk ***chunk)
{
    return draft_write(draft, voxel_chunk(part.min), voxel_cell_index(part.min), voxel_cell_index(part.max), chunk);
}

/* Shapes are convex, so the corners settle it. */
static bool shape_encloses(const Shape *shape, VoxelBox box)
{
    for (int corner = 0; corner < 8; corner++) {
        VoxelPos pos = {{corner & 4 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                         corner & 1 ? box.max.z : box.min.z}};
        if (!shape_contains(shape, pos)) return false;
    }
    return true;
}

static Span span_overlap(Span a, Span b)
{
    return (Span){GREATER(a.first, b.first), LESSER(a.last, b.last)};
}

typedef struct {
    Draft *draft;
    VoxelBox part;
    BlockId block;
    Sieve sieve;
    Chunk **chunk; /* opened by the first write, so that a chunk which the shape misses is never loaded */
} RowWriter;

static inline Status write_span(RowWriter *writer, int64_t x, int64_t y, Span span)
{
    span = span_overlap(span, (Span){writer->part.min.z, writer->part.max.z});
    if (span.first > span.last) return STATUS_OK;
    if (!writer->chunk) TRY(open_part(writer->draft, writer->part, &writer->chunk));
    write_cells(writer->chunk, voxel_cell_index((VoxelPos){{x, y, span.first}}), (int)(span.last - span.first + 1),
                writer->block, &writer->sieve);
    return STATUS_OK;
}

static Status fill_solid(RowWriter *writer, const Shape *shape)
{
    const VoxelBox part = writer->part;
    const Span row = {part.min.z, part.max.z};
    const bool enclosed = shape->kind == SHAPE_BOX || shape_encloses(shape, part);
    if (enclosed && box_volume(part) == CHUNK_CELLS) {
        TRY(open_part(writer->draft, part, &writer->chunk));
        write_cells(writer->chunk, 0, CHUNK_CELLS, writer->block, &writer->sieve);
        return STATUS_OK;
    }
    for (int64_t x = part.min.x; x <= part.max.x; x++)
        for (int64_t y = part.min.y; y <= part.max.y; y++)
            TRY(write_span(writer, x, y, enclosed ? row : shape_row(shape, x, y, row)));
    return STATUS_OK;
}

static Status fill_shell(RowWriter *writer, const Shape *shape)
{
    const VoxelBox part = writer->part;
    const int size_x = (int)box_side(part, 0), size_y = (int)box_side(part, 1);
    Span rows[CHUNK_SIDE + 2][CHUNK_SIDE + 2];
    for (int x = 0; x < size_x + 2; x++)
        for (int y = 0; y < size_y + 2; y++)
            rows[x][y] =
                shape_row(shape, part.min.x + x - 1, part.min.y + y - 1, (Span){part.min.z - 1, part.max.z + 1});

    for (int x = 1; x <= size_x; x++)
        for (int y = 1; y <= size_y; y++) {
            Span row = rows[x][y], inside = {row.first + 1, row.last - 1};
            inside = span_overlap(inside, span_overlap(rows[x - 1][y], rows[x + 1][y]));
            inside = span_overlap(inside, span_overlap(rows[x][y - 1], rows[x][y + 1]));
            if (inside.first > inside.last) inside = (Span){row.last + 1, row.last};
            TRY(write_span(writer, part.min.x + x - 1, part.min.y + y - 1, (Span){row.first, inside.first - 1}));
            TRY(write_span(writer, part.min.x + x - 1, part.min.y + y - 1, (Span){inside.last + 1, row.last}));
        }
    return STATUS_OK;
}

static int compare_blocks(const void *a, const void *b)
{
    return *(const BlockId *)a - *(const BlockId *)b;
}

void block_filter_sort(BlockFilter *filter)
{
    if (filter->count) qsort(filter->blocks, filter->count, sizeof(BlockId), compare_blocks);
}

Status brush_fill(Draft *draft, const Fill *fill, const BlockFilter *only, VoxelBox bounds)
{
    const VoxelBox box = box_intersection(fill->shape.box, bounds);
    const ChunkBox chunks = box_nodes(box, 0);
    FOR_EACH_CHUNK (pos, chunks) {
        TRY(checkpoint());
        RowWriter writer = {draft, box_intersection(box, chunk_box(pos)), fill->block, {only, -1, false}, NULL};
        TRY(fill->hollow ? fill_shell(&writer, &fill->shape) : fill_solid(&writer, &fill->shape));
    }
    return STATUS_OK;
}

VoxelBox placement_box(const Placement *placement, const int64_t size[3])
{
    const bool swapped = placement->quarter_turns & 1;
    const VoxelPos to = placement->to;
    return (VoxelBox){to, {{to.x + size[swapped ? 2 : 0] - 1, to.y + size[1] - 1, to.z + size[swapped ? 0 : 2] - 1}}};
}

VoxelBox placement_clip(Placement *placement, VoxelBox source, VoxelBox bounds)
{
    const VoxelBox whole = placement_box(placement,
                                         (int64_t[]){box_side(source, 0), box_side(source, 1), box_side(source, 2)}),
                   kept = box_intersection(whole, bounds);
    if (box_is_empty(kept)) return box_nowhere;
    placement->to = kept.min;
    /* What is cut off at each end of each axis, turned back and then mirrored back. */
    struct {
        int64_t low, high;
    } cuts[3];
    for (int axis = 0; axis < 3; axis++) {
        cuts[axis].low = kept.min.axis[axis] - whole.min.axis[axis];
        cuts[axis].high = whole.max.axis[axis] - kept.max.axis[axis];
    }
    for (int turn = 0; turn < placement->quarter_turns; turn++) {
        const int64_t low = cuts[2].high, high = cuts[2].low;
        cuts[2] = cuts[0];
        cuts[0].low = low;
        cuts[0].high = high;
    }
    for (int axis = 0; axis < 3; axis++) {
        const bool is_mirrored = (int)placement->mirror == MIRROR_X + axis;
        source.min.axis[axis] += is_mirrored ? cuts[axis].high : cuts[axis].low;
        source.max.axis[axis] -= is_mirrored ? cuts[axis].low : cuts[axis].high;
    }
    return source;
}

/* The cell that lands on the result's least corner, and the steps in the volume for a step on each of its axes. */
typedef struct {
    int64_t first, steps[3];
} Walk;

static void reverse(Walk *walk, int axis, int64_t size)
{
    walk->first += (size - 1) * walk->steps[axis];
    walk->steps[axis] = -walk->steps[axis];
}

static Walk walk_for(const Volume *volume, const Placement *placement)
{
    Walk walk = {0, {volume->size[1] * volume->size[2], volume->size[2], 1}};
    if (placement->mirror != MIRROR_NONE)
        reverse(&walk, (int)placement->mirror - MIRROR_X, volume->size[placement->mirror - MIRROR_X]);
    for (int turn = 0; turn < placement->quarter_turns; turn++) {
        walk = (Walk){walk.first, {walk.steps[2], walk.steps[1], walk.steps[0]}};
        reverse(&walk, 2, volume->size[turn & 1 ? 2 : 0]);
    }
    return walk;
}

static Status paste_part(RowWriter *writer, const BlockId *cells, const BlockId *ids, Walk walk,
                         const Placement *placement)
{
    const VoxelBox part = writer->part;
    for (int64_t x = part.min.x; x <= part.max.x; x++)
        for (int64_t y = part.min.y; y <= part.max.y; y++) {
            int64_t at = walk.first + (x - placement->to.x) * walk.steps[0] + (y - placement->to.y) * walk.steps[1] +
                         (part.min.z - placement->to.z) * walk.steps[2];
            for (int64_t z = part.min.z; z <= part.max.z;) {
                const int64_t start = z;
                const BlockId cell = cells[at];
                writer->block = ids ? ids[cell] : cell;
                for (; z <= part.max.z && cells[at] == cell; at += walk.steps[2]) z++;
                if (writer->block || (placement->air && !cell)) TRY(write_span(writer, x, y, (Span){start, z - 1}));
            }
        }
    return STATUS_OK;
}

Status brush_paste(Draft *draft, const Volume *volume, const BlockId *ids, const Placement *placement,
                   const BlockFilter *only, VoxelBox bounds)
{
    const VoxelBox box = box_intersection(placement_box(placement, volume->size), bounds);
    const ChunkBox chunks = box_nodes(box, 0);
    const Walk walk = walk_for(volume, placement);
    FOR_EACH_CHUNK (pos, chunks) {
        TRY(checkpoint());
        RowWriter writer = {draft, box_intersection(box, chunk_box(pos)), 0, {only, -1, false}, NULL};
        TRY(paste_part(&writer, volume->cells, ids, walk, placement));
    }
    return STATUS_OK;
}

Status brush_pick_up(Draft *draft, VoxelBox box, VoxelBox bounds, Volume *volume)
{
    *volume = volume_for_box(box);
    const ChunkBox chunks = box_nodes(box_intersection(box, bounds), 0);
    FOR_EACH_CHUNK (pos, chunks) {
        const Chunk *chunk;
        TRY(checkpoint());
        TRY(draft_read(draft, pos, &chunk));
        volume_take_chunk(volume, box, pos, chunk);
    }
    return STATUS_OK;
}
