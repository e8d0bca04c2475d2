#include "service/voxel/edit/draft.h"

#include "service/base/checkpoint.h"

enum { SEALED_FROM_CELLS = CHUNK_CELLS / 2, OPEN_MAX = 512, OPENINGS_MAX = 1 << 18 };

struct DraftSlot {
    ChunkPos pos;
    int first, last; /* the indices that may have been written */
    const Chunk *before;
    Chunk *cells; /* NULL, like `before`, while the slot is closed */
    CountedBlob blob;
};

static void release_cells(DraftSlot *slot)
{
    chunk_release(slot->before);
    chunk_release(slot->cells);
    slot->before = slot->cells = NULL;
}

void draft_free(Draft *draft)
{
    if (!draft->slots && !draft->lent) return;
    for (uint32_t i = 0; i < draft->positions.count; i++) {
        release_cells(&draft->slots[i]);
        counted_blob_free(&draft->slots[i].blob);
    }
    pos_map_free(&draft->positions);
    free(draft->slots);
    free(draft->open);
    chunk_release(draft->lent);
    *draft = (Draft){0};
}

static void close_slot(DraftSlot *slot)
{
    slot->cells = chunk_seal(slot->cells);
    chunk_encode(slot->cells, &slot->blob.bytes);
    slot->blob.bytes.data = memory_resize(slot->blob.bytes.data, slot->blob.bytes.size);
    slot->blob.bytes.capacity = slot->blob.bytes.size;
    release_cells(slot);
}

static Status load_unwritten(Draft *draft, ChunkPos pos)
{
    if (draft->lent && chunk_pos_equal(draft->lent_pos, pos)) return STATUS_OK;
    chunk_release(draft->lent);
    draft->lent = NULL;
    draft->lent_pos = pos;
    return draft->load(draft->context, pos, &draft->lent);
}

static Status open_slot(Draft *draft, uint32_t number)
{
    DraftSlot *slot = &draft->slots[number];
    if (slot->cells) return STATUS_OK;
    if (draft->opened == OPENINGS_MAX)
        return FAIL(STATUS_TOO_LARGE,
                    "the edit goes back and forth between far-apart chunks more than %d times; put ops on the same "
                    "place together, or split it",
                    OPENINGS_MAX);
    if (slot->blob.bytes.size) {
        Chunk *sealed;
        TRY(chunk_decode(counted_blob_join(&slot->blob), &sealed));
        slot->cells = chunk_copy(sealed);
        chunk_release(sealed);
        counted_blob_free(&slot->blob);
    } else {
        TRY(load_unwritten(draft, slot->pos));
        slot->before = chunk_retain(draft->lent);
        slot->cells = draft->take_spare ? draft->take_spare(draft->context, slot->pos) : NULL;
        if (!slot->cells) slot->cells = chunk_copy(slot->before);
    }

    /* Until the ring is full, none is closed again. */
    if (draft->opened == OPEN_MAX) {
        draft->open = memory_alloc(OPEN_MAX * sizeof *draft->open);
        for (uint32_t i = 0, count = 0; count < OPEN_MAX; i++)
            if (draft->slots[i].cells && i != number) draft->open[count++] = i;
    }
    if (draft->open) {
        close_slot(&draft->slots[draft->open[draft->opened % OPEN_MAX]]);
        draft->open[draft->opened % OPEN_MAX] = number;
    }
    draft->opened++;
    return STATUS_OK;
}

Status draft_read(Draft *draft, ChunkPos pos, const Chunk **chunk)
{
    int number = pos_map_find(&draft->positions, pos);
    TRY(number < 0 ? load_unwritten(draft, pos) : open_slot(draft, (uint32_t)number));
    *chunk = number < 0 ? draft->lent : draft->slots[number].cells;
    return STATUS_OK;
}

Status draft_write(Draft *draft, ChunkPos pos, int first, int last, Chunk ***chunk)
{
    uint32_t count = draft->positions.count, number = pos_map_add(&draft->positions, pos);
    if (number == count) *ARRAY_PUSH(draft->slots, count) = (DraftSlot){.pos = pos, .first = first, .last = last};
    TRY(open_slot(draft, number));
    DraftSlot *slot = &draft->slots[number];
    slot->first = LESSER(slot->first, first);
    slot->last = GREATER(slot->last, last);
    *chunk = &slot->cells;
    return STATUS_OK;
}

void draft_put_blob(Draft *draft, ChunkPos pos, CountedBlob blob)
{
    uint32_t count = pos_map_add(&draft->positions, pos);
    *ARRAY_PUSH(draft->slots, count) = (DraftSlot){.pos = pos, .last = CHUNK_CELLS - 1, .blob = blob};
}

Status draft_read_before(Draft *draft, ChunkPos pos, const Chunk **chunk)
{
    TRY(load_unwritten(draft, pos));
    *chunk = draft->lent;
    return STATUS_OK;
}

Status draft_read_voxel(Draft *draft, VoxelPos pos, BlockId *value)
{
    const Chunk *chunk;
    TRY(draft_read(draft, voxel_chunk(pos), &chunk));
    *value = chunk_get(chunk, voxel_cell_index(pos));
    return STATUS_OK;
}

Status draft_write_voxel(Draft *draft, VoxelPos pos, BlockId value)
{
    Chunk **chunk;
    const int cell = voxel_cell_index(pos);
    TRY(draft_write(draft, voxel_chunk(pos), cell, cell, &chunk));
    chunk_fill(chunk, cell, 1, value);
    return STATUS_OK;
}

static Status visit_slot(const Draft *draft, const DraftSlot *slot, const Chunk *before, DraftVisitor *visit,
                         void *context)
{
    DraftChange change = {slot->pos, before, slot->cells, {0}, buffer_bytes(&slot->blob.bytes), slot->blob.counts};
    if (draft->skips_runs && change.counts.count && before->layout == CHUNK_UNIFORM &&
        change.after->layout != CHUNK_UNIFORM)
        return visit(context, &change);
    change.diff = diff_between(before, slot->cells, slot->first, slot->last);
    const Status status = change.diff.count ? visit(context, &change) : STATUS_OK;
    free(change.diff.runs);
    return status;
}

Status draft_preview(Draft *draft, DraftVisitor *visit, void *context)
{
    for (uint32_t i = 0; i < draft->positions.count; i++) {
        const Chunk *before = NULL;
        TRY(checkpoint());
        TRY(open_slot(draft, i));
        if (!draft->slots[i].before) TRY(draft_read_before(draft, draft->slots[i].pos, &before));
        TRY(visit_slot(draft, &draft->slots[i], before ? before : draft->slots[i].before, visit, context));
    }
    return STATUS_OK;
}

static Status finish_slot(Draft *draft, DraftSlot *slot, DraftVisitor *visit, void *context)
{
    TRY(checkpoint());
    if (slot->cells && slot->last - slot->first >= SEALED_FROM_CELLS) slot->cells = chunk_seal(slot->cells);
    if (!slot->cells) TRY(chunk_decode(counted_blob_join(&slot->blob), &slot->cells));
    if (!slot->before) TRY(draft->load(draft->context, slot->pos, &slot->before));

    const Status status = visit_slot(draft, slot, slot->before, visit, context);
    release_cells(slot);
    counted_blob_free(&slot->blob);
    return status;
}

static int compare_slots(const void *a, const void *b)
{
    return chunk_pos_compare(((const DraftSlot *)a)->pos, ((const DraftSlot *)b)->pos);
}

Status draft_finish(Draft *draft, DraftVisitor *visit, void *context)
{
    if (draft->positions.count > 1) qsort(draft->slots, draft->positions.count, sizeof *draft->slots, compare_slots);
    for (uint32_t i = 0; i < draft->positions.count; i++) TRY(finish_slot(draft, &draft->slots[i], visit, context));
    return STATUS_OK;
}
