#include "service/voxel/edit/diff.h"

#include "service/voxel/codec/runs.h"

static void add_run(Diff *diff, int index, int length, BlockId block)
{
    Run *last = diff->count ? &diff->runs[diff->count - 1] : NULL;
    if (last && last->block == block && last->index + last->length == index)
        last->length = (uint16_t)(last->length + length);
    else
        *ARRAY_PUSH(diff->runs, diff->count) = (Run){(uint16_t)index, (uint16_t)length, block};
}

static bool fits_bytes(const Chunk *chunk)
{
    return chunk->layout == CHUNK_NARROW || (chunk->layout == CHUNK_UNIFORM && chunk->uniform <= UINT8_MAX);
}

/* The run that is being extended stays in registers until a different one begins. */
static void compare_bytes(Diff *diff, const Chunk *before, const Chunk *after, int first, int last)
{
    int start = 0, end = 0;
    uint8_t block = 0;
    for (int index = first & ~7; index <= last; index += 8) {
        uint64_t now = chunk_byte_cells(after, index, 8), differs = now ^ chunk_byte_cells(before, index, 8);
        if (differs == 0) continue;
        bool all_differ = ((differs - EVERY_BYTE) & ~differs & EVERY_BYTE << 7) == 0;
        if (all_differ && index == end && now == block * EVERY_BYTE) {
            end += 8;
            continue;
        }
        for (int at = index; differs; at++, differs >>= 8, now >>= 8) {
            if (!(uint8_t)differs) continue;
            if (at != end || (uint8_t)now != block) {
                if (end > start) add_run(diff, start, end - start, block);
                start = at;
                block = (uint8_t)now;
            }
            end = at + 1;
        }
    }
    if (end > start) add_run(diff, start, end - start, block);
}

/* As when a chunk is imported: its own runs, but for those of the former block. */
static Diff diff_from_uniform(BlockId former, const Chunk *after)
{
    uint16_t ends[RUN_ENDS_ROOM];
    const int count = KERNEL_PICK(find_run_ends)(after->cells, ends);
    Diff diff = {memory_alloc((size_t)count * sizeof(Run)), 0};
    for (int i = 0, start = 0; i < count; start = ends[i++] + 1) {
        diff.runs[diff.count] = (Run){(uint16_t)start, (uint16_t)(ends[i] + 1 - start), after->cells[start]};
        diff.count += after->cells[start] != former;
    }
    return diff;
}

Diff diff_between(const Chunk *before, const Chunk *after, int first, int last)
{
    Diff diff = {0};
    if (before->layout == CHUNK_UNIFORM && after->layout == CHUNK_UNIFORM) {
        if (before->uniform != after->uniform) add_run(&diff, first, last - first + 1, after->uniform);
        return diff;
    }
    if (before->layout == CHUNK_UNIFORM && after->layout == CHUNK_NARROW && last - first == CHUNK_CELLS - 1)
        return diff_from_uniform(before->uniform, after);
    if (fits_bytes(before) && fits_bytes(after)) {
        compare_bytes(&diff, before, after, first, last);
        return diff;
    }
    for (int index = first, old_end = first, new_end = first, end; index <= last; index = end) {
        if (old_end == index) old_end = chunk_run_end_before(before, index, last + 1);
        if (new_end == index) new_end = chunk_run_end_before(after, index, last + 1);
        end = LESSER(old_end, new_end);
        if (chunk_get(before, index) != chunk_get(after, index))
            add_run(&diff, index, end - index, chunk_get(after, index));
    }
    return diff;
}

void diff_apply(Diff diff, Chunk **chunk)
{
    for (uint32_t i = 0; i < diff.count; i++)
        chunk_fill(chunk, diff.runs[i].index, diff.runs[i].length, diff.runs[i].block);
}

Diff diff_clip(Diff diff, ChunkPos pos, VoxelBox box)
{
    Diff clipped = {0};
    box = box_intersection(box, chunk_box(pos));
    if (box_is_empty(box)) return clipped;
    const int least = voxel_cell_index(box.min), most = voxel_cell_index(box.max);
    for (uint32_t i = 0; i < diff.count; i++) {
        const int first = diff.runs[i].index, last = first + diff.runs[i].length - 1;
        for (int row = first >> 5; row <= last >> 5; row++) {
            if (row >> 5 < least >> 10 || row >> 5 > most >> 10) continue;
            if ((row & 31) < (least >> 5 & 31) || (row & 31) > (most >> 5 & 31)) continue;
            int from = GREATER(first, row * CHUNK_SIDE + (least & 31)),
                to = LESSER(last, row * CHUNK_SIDE + (most & 31));
            if (from <= to) add_run(&clipped, from, to - from + 1, diff.runs[i].block);
        }
    }
    return clipped;
}

void diff_encode(Diff diff, Buffer *bytes)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < diff.count; i++) {
        const Run *run = &diff.runs[i];
        buffer_put_varint(bytes, run->index - end);
        buffer_put_varint(bytes, run->length - 1u);
        buffer_put_varint(bytes, run->block);
        end = run->index + run->length;
    }
}

static size_t varint_size(uint32_t value)
{
    return 1u + (value >= 1 << 7) + (value >= 1 << 14);
}

size_t diff_encoded_size(Diff diff)
{
    size_t size = 0;
    for (uint32_t i = 0, end = 0; i < diff.count; end = diff.runs[i].index + diff.runs[i].length, i++)
        size += varint_size(diff.runs[i].index - end) + varint_size(diff.runs[i].length - 1u) +
                varint_size(diff.runs[i].block);
    return size;
}

/* Replaces a run with the one that follows it. */
static inline Status read_run(Reader *reader, Run *run)
{
    uint64_t gap = reader_varint(reader), extra = reader_varint(reader), block = reader_varint(reader);
    uint64_t index = run->index + run->length + gap;
    if (reader->failed || (gap | extra | block) > UINT16_MAX || index + extra >= CHUNK_CELLS)
        return FAIL(STATUS_DAMAGED, "a stored diff is cut short or malformed");
    *run = (Run){(uint16_t)index, (uint16_t)(extra + 1), (BlockId)block};
    return STATUS_OK;
}

Status diff_decode(Bytes bytes, Diff *diff)
{
    *diff = (Diff){0};
    Run run = {0};
    for (Reader reader = reader_over(bytes); reader_left(&reader);) {
        if (read_run(&reader, &run) != STATUS_OK) {
            free(diff->runs);
            *diff = (Diff){0};
            return STATUS_DAMAGED;
        }
        *ARRAY_PUSH(diff->runs, diff->count) = run;
    }
    return STATUS_OK;
}

Status diff_apply_encoded(Bytes bytes, Chunk **chunk)
{
    Run run = {0};
    for (Reader reader = reader_over(bytes); reader_left(&reader);) {
        TRY(read_run(&reader, &run));
        chunk_fill(chunk, run.index, run.length, run.block);
    }
    return STATUS_OK;
}

/* The changed z of all rows, by whether x and y are 0, inside or 31; and the changed places along each axis. */
typedef struct {
    uint32_t z_bits[3][3], used[3];
} Spread;

static int third_of(int coordinate)
{
    return (coordinate > 0) + (coordinate == CHUNK_SIDE - 1);
}

static Reach reach_of(const Spread *spread, ChunkPos pos)
{
    if (!spread->used[0]) return (Reach){box_nowhere, 0};
    Reach reach = {chunk_box(pos), 0};
    for (int axis = 0; axis < 3; axis++) {
        reach.box.min.axis[axis] += __builtin_ctz(spread->used[axis]);
        reach.box.max.axis[axis] -= __builtin_clz(spread->used[axis]);
    }
    for (int x = 0; x < 3; x++)
        for (int y = 0; y < 3; y++) {
            uint32_t bits = spread->z_bits[x][y], along_z = (bits & 1) | (bits ? 2 : 0) | (bits >> 31 << 2);
            reach.neighbours |=
                along_z << (9 * x + 3 * y) | along_z << (9 + 3 * y) | along_z << (9 * x + 3) | along_z << 12;
        }
    return reach;
}

Reach diff_reach(Diff diff, ChunkPos pos)
{
    Spread spread = {0};
    for (uint32_t i = 0; i < diff.count; i++) {
        const int first = diff.runs[i].index;
        while (i + 1 < diff.count && diff.runs[i + 1].index == diff.runs[i].index + diff.runs[i].length) i++;
        const int last = diff.runs[i].index + diff.runs[i].length - 1;
        for (int row = first >> 5; row <= last >> 5; row++) {
            uint32_t bits = UINT32_MAX;
            if (row == first >> 5) bits &= UINT32_MAX << (first & 31);
            if (row == last >> 5) bits &= UINT32_MAX >> (31 - (last & 31));
            const int x = row >> 5, y = row & 31;
            spread.z_bits[third_of(x)][third_of(y)] |= bits;
            spread.used[0] |= 1u << x;
            spread.used[1] |= 1u << y;
            spread.used[2] |= bits;
        }
    }
    return reach_of(&spread, pos);
}

/* The slabs of each third along x are laid over each other first, which the compiler does in vectors. */
Reach reach_from_uniform(BlockId former, const Chunk *after, ChunkPos pos)
{
    Spread spread = {0};
    uint8_t unlike[3][CHUNK_AREA] = {{0}};
    for (int x = 0; x < CHUNK_SIDE; x++) {
        uint8_t *restrict third = unlike[third_of(x)], any = 0;
        const uint8_t *restrict narrow = after->cells + x * CHUNK_AREA, is_wide = former > UINT8_MAX;
        const BlockId *restrict wide = chunk_wide_cells(after) + (after->layout == CHUNK_WIDE ? x * CHUNK_AREA : 0);
        for (int i = 0; i < CHUNK_AREA; i++) {
            const uint8_t differs =
                after->layout == CHUNK_WIDE ? wide[i] != former : (narrow[i] ^ (uint8_t)former) | is_wide;
            third[i] |= differs;
            any |= differs;
        }
        spread.used[0] |= (uint32_t)(any != 0) << x;
    }
    for (int x = 0; x < 3; x++)
        for (int y = 0; y < CHUNK_SIDE; y++) {
            const uint8_t *row = unlike[x] + y * CHUNK_SIDE;
            uint32_t bits = memchr(row, 0, CHUNK_SIDE) ? 0 : UINT32_MAX;
            for (int z = bits ? CHUNK_SIDE : 0; z < CHUNK_SIDE; z++) bits |= (uint32_t)(row[z] != 0) << z;
            spread.z_bits[x][third_of(y)] |= bits;
            spread.used[1] |= (uint32_t)(bits != 0) << y;
            spread.used[2] |= bits;
        }
    return reach_of(&spread, pos);
}

bool reach_next_neighbour(Reach *reach, ChunkPos *pos)
{
    while (reach->neighbours) {
        const int bit = __builtin_ctz(reach->neighbours);
        reach->neighbours &= reach->neighbours - 1;
        NodePos neighbour;
        if (!node_neighbour((NodePos){0, voxel_chunk(reach->box.min)}, bit / 9 - 1, bit / 3 % 3 - 1, bit % 3 - 1,
                            &neighbour))
            continue;
        *pos = neighbour.pos;
        return true;
    }
    return false;
}

void reach_add_stale(const Reach *reach, int lod, PosMap *nodes)
{
    if (lod > 0) {
        const ChunkBox near = box_nodes(box_grown_by_cells(reach->box, lod, 1), lod);
        FOR_EACH_CHUNK (pos, near) pos_map_add(nodes, pos);
        return;
    }
    ChunkPos pos;
    for (Reach left = *reach; reach_next_neighbour(&left, &pos);) pos_map_add(nodes, pos);
}

bool diff_touches(Diff diff, ChunkPos pos, VoxelBox box)
{
    Diff inside = diff_clip(diff, pos, box);
    free(inside.runs);
    return inside.count > 0;
}
