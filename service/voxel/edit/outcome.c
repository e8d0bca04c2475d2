#include "service/voxel/edit/outcome.h"

void extent_add(Extent *extent, ChunkPos pos, Diff diff, VoxelBox diff_box)
{
    extent->box = extent->changed ? box_union(extent->box, diff_box) : diff_box;
    *ARRAY_PUSH(extent->chunks, extent->chunk_count) = pos;
    for (uint32_t i = 0; i < diff.count; i++) extent->changed += diff.runs[i].length;
}

void outcome_add(OutcomeBuilder *builder, ChunkPos pos, const Chunk *before, Diff diff, VoxelBox diff_box)
{
    const uint64_t changed_before = builder->outcome.blocks.changed;
    extent_add(&builder->outcome.blocks, pos, diff, diff_box);
    for (const Run *run = diff.runs; run < diff.runs + diff.count; run++) {
        tally_add(&builder->placed, run->block, run->length);
        if (before->layout != CHUNK_UNIFORM) tally_add_cells(&builder->removed, before, run->index, run->length);
    }
    if (before->layout == CHUNK_UNIFORM)
        tally_add(&builder->removed, before->uniform, builder->outcome.blocks.changed - changed_before);
}

void outcome_add_counts(OutcomeBuilder *builder, ChunkPos pos, BlockId former, BlockCounts now, VoxelBox box)
{
    extent_add(&builder->outcome.blocks, pos, (Diff){0}, box);
    for (const BlockCount *item = now.items; item < now.items + now.count; item++) {
        if (item->block == former) continue;
        builder->outcome.blocks.changed += item->count;
        tally_add(&builder->placed, item->block, item->count);
        tally_add(&builder->removed, former, item->count);
    }
}

Outcome outcome_finish(OutcomeBuilder *builder)
{
    Outcome outcome = builder->outcome;
    outcome.removed = tally_list(&builder->removed);
    outcome.placed = tally_list(&builder->placed);
    tally_free(&builder->removed);
    tally_free(&builder->placed);
    *builder = (OutcomeBuilder){0};
    return outcome;
}

Outcome outcome_copy(const Outcome *outcome)
{
    Outcome copy = *outcome;
    copy.removed.items = memory_copy(outcome->removed.items, outcome->removed.count * sizeof(BlockCount));
    copy.placed.items = memory_copy(outcome->placed.items, outcome->placed.count * sizeof(BlockCount));
    for (Extent *extent = copy.layers; extent != copy.layers + LAYER_COUNT; extent++)
        if (extent->chunks) extent->chunks = memory_copy(extent->chunks, extent->chunk_count * sizeof(ChunkPos));
    return copy;
}

void outcome_free(Outcome *outcome)
{
    free(outcome->removed.items);
    free(outcome->placed.items);
    free(outcome->blocks.chunks);
    free(outcome->data.chunks);
    *outcome = (Outcome){0};
}

VoxelBox outcome_box(const Outcome *outcome)
{
    const VoxelBox blocks = outcome->blocks.changed ? outcome->blocks.box : box_nowhere;
    return outcome->data.changed ? box_union(blocks, outcome->data.box) : blocks;
}

void outcome_list_chunks(const Outcome *outcome, VoxelBox within, PosMap *chunks)
{
    for (const Extent *extent = outcome->layers; extent != outcome->layers + LAYER_COUNT; extent++)
        for (uint32_t i = 0; i < extent->chunk_count; i++)
            if (box_overlaps(within, chunk_box(extent->chunks[i]))) pos_map_add(chunks, extent->chunks[i]);
}

static void put_counts(Buffer *bytes, BlockCounts counts)
{
    buffer_put_varint(bytes, counts.count);
    for (uint32_t i = 0; i < counts.count; i++) {
        buffer_put_varint(bytes, counts.items[i].block);
        buffer_put_varint(bytes, counts.items[i].count);
    }
}

static void put_place(Buffer *bytes, const Extent *extent)
{
    for (int axis = 0; axis < 3; axis++) {
        buffer_put_signed(bytes, extent->box.min.axis[axis]);
        buffer_put_varint(bytes, (uint64_t)box_side(extent->box, axis) - 1);
    }
    /* A box within one chunk names it already. */
    if (box_chunk_count(extent->box) == 1) return;
    buffer_put_varint(bytes, extent->chunk_count);
    ChunkPos previous = voxel_chunk(extent->box.min);
    for (uint32_t i = 0; i < extent->chunk_count; previous = extent->chunks[i++])
        for (int axis = 0; axis < 3; axis++)
            buffer_put_signed(bytes, (int64_t)extent->chunks[i].axis[axis] - previous.axis[axis]);
}

void outcome_encode_blocks(const Outcome *outcome, Buffer *bytes)
{
    buffer_put_varint(bytes, outcome->blocks.changed);
    if (outcome->blocks.changed == 0) return;
    put_counts(bytes, outcome->removed);
    put_counts(bytes, outcome->placed);
    put_place(bytes, &outcome->blocks);
}

void outcome_encode_data(const Outcome *outcome, Buffer *bytes)
{
    buffer_put_varint(bytes, outcome->data.changed);
    if (outcome->data.changed) put_place(bytes, &outcome->data);
}

static BlockCounts read_counts(Reader *reader)
{
    BlockCounts counts = {0};
    for (uint64_t left = reader_varint(reader); left && !reader->failed; left--) {
        BlockCount *item = ARRAY_PUSH(counts.items, counts.count);
        item->block = (BlockId)reader_varint(reader);
        item->count = reader_varint(reader);
    }
    return counts;
}

static void read_place(Reader *reader, Extent *extent)
{
    for (int axis = 0; axis < 3; axis++) {
        extent->box.min.axis[axis] = reader_signed(reader);
        extent->box.max.axis[axis] = (int64_t)((uint64_t)extent->box.min.axis[axis] + reader_varint(reader));
    }
    if (box_is_empty(extent->box) || !box_encloses(box_everywhere, extent->box)) reader->failed = true;
    if (reader->failed) return;

    ChunkPos pos = voxel_chunk(extent->box.min);
    if (box_chunk_count(extent->box) == 1) {
        *ARRAY_PUSH(extent->chunks, extent->chunk_count) = pos;
        return;
    }
    for (uint64_t left = reader_varint(reader); left && !reader->failed; left--) {
        for (int axis = 0; axis < 3; axis++)
            pos.axis[axis] = (int32_t)((uint32_t)pos.axis[axis] + (uint32_t)reader_signed(reader));
        *ARRAY_PUSH(extent->chunks, extent->chunk_count) = pos;
    }
}

Outcome outcome_decode_blocks(Reader *reader)
{
    Outcome outcome = {.blocks.changed = reader_varint(reader)};
    if (outcome.blocks.changed == 0) return outcome;
    outcome.removed = read_counts(reader);
    outcome.placed = read_counts(reader);
    read_place(reader, &outcome.blocks);
    return outcome;
}

void outcome_decode_data(Reader *reader, Outcome *outcome)
{
    outcome->data.changed = reader_varint(reader);
    if (outcome->data.changed) read_place(reader, &outcome->data);
}
