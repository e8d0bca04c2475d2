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

bool block_filter_allows(const BlockFilter *filter, BlockId block)
{
    return !filter->active || sieve_allows(&(Sieve){filter, -1, false}, block);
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
                if (paste_writes(cell, ids, placement)) TRY(write_span(writer, x, y, (Span){start, z - 1}));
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

/* For a chunk that lands exactly on one, unturned. */
static Status paste_chunk(Draft *draft, ChunkPos pos, const Chunk *values, const BlockId *ids,
                          const Placement *placement)
{
    const Chunk *now;
    Chunk **chunk;
    TRY(draft_read(draft, pos, &now));
    if (values->layout == CHUNK_UNIFORM && chunk_is_all(now, ids[values->uniform])) return STATUS_OK;
    TRY(draft_write(draft, pos, 0, CHUNK_CELLS - 1, &chunk));
    BlockId cells[CHUNK_CELLS], former[CHUNK_CELLS], all_bits = 0;
    chunk_read(values, 0, CHUNK_CELLS, cells);
    chunk_read(*chunk, 0, CHUNK_CELLS, former);
    BlockId mapped[CHUNK_CELLS];
    for (int i = 0; i < CHUNK_CELLS; i++) mapped[i] = ids[cells[i]];
    const BlockId keeps_at_air = placement->air ? 0 : UINT16_MAX;
    for (int i = 0; i < CHUNK_CELLS; i++)
        all_bits |= mapped[i] |= former[i] & (mapped[i] ? 0 : UINT16_MAX) & (cells[i] ? UINT16_MAX : keeps_at_air);
    chunk_make_room(chunk, all_bits);
    uint8_t *restrict bytes = (*chunk)->cells;
    if ((*chunk)->layout == CHUNK_WIDE)
        memcpy(bytes, mapped, sizeof mapped);
    else
        for (int i = 0; i < CHUNK_CELLS; i++) bytes[i] = (uint8_t)mapped[i];
    return STATUS_OK;
}

/* A sparse paste in progress. */
typedef struct {
    Draft *draft;
    const Sparse *cells;
    const BlockId *ids;
    const Placement *placement;
    VoxelBox bounds;
} Pasting;

/* What a blob's values become, over a chunk that is all `under`. */
typedef struct {
    const Pasting *pasting;
    BlockId greatest, under;
} Mapping;

static BlockId map_value(const void *context, BlockId value)
{
    const Mapping *mapping = context;
    const BlockId *ids = mapping->pasting->ids;
    return value <= mapping->greatest && paste_writes(value, ids, mapping->pasting->placement) ? ids[value]
                                                                                               : mapping->under;
}

/* For a blob that lands exactly on a chunk, unturned. Unless it lets a mixed chunk show through, it need only be
 * given another palette. */
static Status paste_blob(const Pasting *pasting, ChunkPos pos, const CountedBlob *blob, bool *is_done)
{
    const Chunk *under;
    if (pos_map_find(&pasting->draft->positions, pos) >= 0) return STATUS_OK;
    TRY(draft_read(pasting->draft, pos, &under));
    Mapping mapping = {pasting, 0, under->uniform};
    bool writes_all = true, changes = under->layout != CHUNK_UNIFORM;
    for (const BlockCount *item = blob->counts.items; item < blob->counts.items + blob->counts.count; item++) {
        mapping.greatest = GREATER(mapping.greatest, item->block);
        writes_all &= paste_writes(item->block, pasting->ids, pasting->placement);
        changes |= map_value(&mapping, item->block) != under->uniform;
    }
    *is_done = writes_all || under->layout == CHUNK_UNIFORM;
    if (*is_done && changes) draft_put_blob(pasting->draft, pos, counted_blob_map(blob, map_value, &mapping));
    return STATUS_OK;
}

static Status paste_volume(const Pasting *pasting, ChunkPos pos, const Chunk *values, VoxelBox part, VoxelPos to)
{
    Placement placement = *pasting->placement;
    placement.to = to;
    Volume volume = volume_for_box(part);
    volume_take_chunk(&volume, part, pos, values);
    const Status status =
        brush_paste(pasting->draft, &volume, pasting->ids, &placement, &(BlockFilter){0}, pasting->bounds);
    volume_free(&volume);
    return status;
}

/* `number` is that of the chunk at `pos`, or -1 for the background. */
static Status paste_piece(const Pasting *pasting, ChunkPos pos, int number)
{
    const Sparse *cells = pasting->cells;
    const Placement *whole = pasting->placement;
    const VoxelBox part = box_intersection(box_of_size(cells->size), chunk_box(pos)),
                   target = placement_part(whole, cells->size, part);
    if (!box_overlaps(target, pasting->bounds)) return STATUS_OK;
    TRY(checkpoint());
    const ChunkPos onto = voxel_chunk(target.min);
    const bool fits = whole->mirror == MIRROR_NONE && whole->quarter_turns == 0 &&
                      box_encloses(pasting->bounds, target) && box_encloses(target, chunk_box(onto));
    bool is_done = false;
    if (fits && number >= 0 && cells->blobs) TRY(paste_blob(pasting, onto, &cells->blobs[number], &is_done));
    if (is_done) return STATUS_OK;

    const Chunk *values = number < 0 ? chunk_create_uniform(cells->background) : sparse_chunk(cells, (uint32_t)number);
    const Status status = fits ? paste_chunk(pasting->draft, onto, values, pasting->ids, whole)
                               : paste_volume(pasting, pos, values, part, target.min);
    chunk_release(values);
    return status;
}

Status brush_paste_sparse(Draft *draft, const Sparse *cells, const BlockId *ids, const Placement *placement,
                          VoxelBox bounds)
{
    const Pasting pasting = {draft, cells, ids, placement, bounds};
    for (uint32_t i = 0; i < cells->positions.count; i++)
        TRY(paste_piece(&pasting, cells->positions.positions[i], (int)i));
    if (!paste_writes(cells->background, ids, placement)) return STATUS_OK;
    /* Only the part that lands within the bounds has been held to the limits. */
    Placement clipped = *placement;
    const ChunkBox chunks = box_nodes(placement_clip(&clipped, box_of_size(cells->size), bounds), 0);
    FOR_EACH_CHUNK (pos, chunks)
        if (pos_map_find(&cells->positions, pos) < 0) TRY(paste_piece(&pasting, pos, -1));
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
