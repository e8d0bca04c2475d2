#include "service/voxel/edit/outcome.h"

void outcome_add(OutcomeBuilder *builder, ChunkPos pos, const Chunk *before, Diff diff, VoxelBox diff_box)
{
    Outcome *outcome = &builder->outcome;
    outcome->box = outcome->changed ? box_union(outcome->box, diff_box) : diff_box;
    *ARRAY_PUSH(outcome->chunks, outcome->chunk_count) = pos;
    for (const Run *run = diff.runs; run < diff.runs + diff.count; run++) {
        outcome->changed += run->length;
        tally_add(&builder->placed, run->block, run->length);
        tally_add_cells(&builder->removed, before, run->index, run->length);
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
    copy.chunks = memory_copy(outcome->chunks, outcome->chunk_count * sizeof(ChunkPos));
    return copy;
}

void outcome_free(Outcome *outcome)
{
    free(outcome->removed.items);
    free(outcome->placed.items);
    free(outcome->chunks);
    *outcome = (Outcome){0};
}

static void put_counts(Buffer *bytes, BlockCounts counts)
{
    buffer_put_varint(bytes, counts.count);
    for (uint32_t i = 0; i < counts.count; i++) {
        buffer_put_varint(bytes, counts.items[i].block);
        buffer_put_varint(bytes, counts.items[i].count);
    }
}

void outcome_encode(const Outcome *outcome, Buffer *bytes)
{
    buffer_put_varint(bytes, outcome->changed);
    if (outcome->changed == 0) return;
    put_counts(bytes, outcome->removed);
    put_counts(bytes, outcome->placed);
    for (int axis = 0; axis < 3; axis++) {
        buffer_put_signed(bytes, outcome->box.min.axis[axis]);
        buffer_put_varint(bytes, (uint64_t)box_side(outcome->box, axis) - 1);
    }
    /* A box within one chunk names it already. */
    if (box_chunk_count(outcome->box) == 1) return;
    buffer_put_varint(bytes, outcome->chunk_count);
    ChunkPos previous = voxel_chunk(outcome->box.min);
    for (uint32_t i = 0; i < outcome->chunk_count; previous = outcome->chunks[i++])
        for (int axis = 0; axis < 3; axis++)
            buffer_put_signed(bytes, (int64_t)outcome->chunks[i].axis[axis] - previous.axis[axis]);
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

Outcome outcome_decode(Reader *reader)
{
    Outcome outcome = {.changed = reader_varint(reader)};
    if (outcome.changed == 0) return outcome;
    outcome.removed = read_counts(reader);
    outcome.placed = read_counts(reader);
    for (int axis = 0; axis < 3; axis++) {
        outcome.box.min.axis[axis] = reader_signed(reader);
        outcome.box.max.axis[axis] = (int64_t)((uint64_t)outcome.box.min.axis[axis] + reader_varint(reader));
    }
    if (box_is_empty(outcome.box) || !box_encloses(box_everywhere, outcome.box)) reader->failed = true;
    if (reader->failed) return outcome;

    ChunkPos pos = voxel_chunk(outcome.box.min);
    if (box_chunk_count(outcome.box) == 1) {
        *ARRAY_PUSH(outcome.chunks, outcome.chunk_count) = pos;
        return outcome;
    }
    for (uint64_t left = reader_varint(reader); left && !reader->failed; left--) {
        for (int axis = 0; axis < 3; axis++)
            pos.axis[axis] = (int32_t)((uint32_t)pos.axis[axis] + (uint32_t)reader_signed(reader));
        *ARRAY_PUSH(outcome.chunks, outcome.chunk_count) = pos;
    }
    return outcome;
}
