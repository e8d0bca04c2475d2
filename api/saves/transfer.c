#include "api/saves/transfer.h"

#include "api/command/interrupt.h"
#include "api/command/target.h"
#include "api/saves/column_reader.h"
#include "service/base/hash.h"
#include "service/runtime/thread.h"
#include "service/values/limits.h"

#include <inttypes.h>

enum {
    PARTS_IN_REGION = 4,
    PART_COLUMNS = PART_SIDE / SECTION_SIDE,
    PART_STACKS = PART_SIDE / CHUNK_SIDE,
    CALL_SECONDS = 600,
    REDRAW_MS = 100,
    /* Raise this when the same bytes come to mean other blocks, so that no world counts as holding them. */
    READING_VERSION = 1,
};

typedef struct {
    const TransferPlan *plan;
    /* A world commits one pack at a time. More on their way would take its memory, and make its other writers wait. */
    pthread_mutex_t sending;
    pthread_mutex_t lock; /* over the rest, and stderr */
    pthread_cond_t has_ended;
    uint64_t next_part, done_bytes;
    int running;
    Failure failure;
    Progress progress;
    TransferTotals *totals;
} Transfer;

typedef struct {
    Transfer *transfer;
    pthread_t thread;
    Remote *remote;
    ColumnReader *reader;
    Packer *packer;
    Buffer pack; /* the last that was taken, until it is known whether it ends its part */
    VoxelPos corner;
    Buffer target, entities;
} Worker;

static Status read_column(void *context, ColumnPos pos, Buffer *nbt)
{
    return column_reader_read(((Worker *)context)->reader, pos, false, nbt);
}

/* `column` is NULL where the whole region is bad. */
static void complain(Transfer *transfer, ColumnPos region, const ColumnPos *column)
{
    Buffer path = {0};
    save_put_region_path(transfer->plan->save, region, false, &path);
    pthread_mutex_lock(&transfer->lock);
    progress_end(&transfer->progress);
    if (column)
        terminal_line(stderr, "Skipped chunk %d,%d of %s, at x %" PRId64 ", z %" PRId64 ": %s", column->x, column->z,
                      (const char *)path.data, (int64_t)column->x * SECTION_SIDE, (int64_t)column->z * SECTION_SIDE,
                      status_detail());
    else
        terminal_line(stderr, "Skipped %s: %s", (const char *)path.data, status_detail());
    transfer->totals->bad_regions += !column;
    pthread_mutex_unlock(&transfer->lock);
    buffer_free(&path);
}

static void complain_of_column(void *context, ColumnPos pos)
{
    complain(((Worker *)context)->transfer, (ColumnPos){pos.x >> 5, pos.z >> 5}, &pos);
}

static Status add_receipt(Transfer *transfer, const json_t *receipt)
{
    json_int_t revision, changed, occupied, changed_data = 0;
    json_t *added, *left_out;
    if (json_unpack((json_t *)receipt, "{sI sI sI s?I so so}", "revision", &revision, "changed", &changed, "occupied",
                    &occupied, "data_changed", &changed_data, "added_blocks", &added, "left_out", &left_out) != 0)
        return FAIL(STATUS_INVALID, "the reply is not the receipt of an import; check --url");
    pthread_mutex_lock(&transfer->lock);
    TransferTotals *totals = transfer->totals;
    totals->occupied += (uint64_t)occupied;
    totals->changed += (uint64_t)changed;
    totals->changed_data += (uint64_t)changed_data;
    totals->added_types += json_array_size(added);
    totals->is_clipped |= json_array_size(left_out) > 0;
    if (changed || changed_data) {
        totals->first_revision = totals->commits++ ? LESSER(totals->first_revision, revision) : revision;
        totals->last_revision = GREATER(totals->last_revision, revision);
    }
    pthread_mutex_unlock(&transfer->lock);
    return STATUS_OK;
}

static Status check_going_on(Transfer *transfer)
{
    if (interrupt_count()) return FAIL(STATUS_INTERNAL, "interrupted");
    pthread_mutex_lock(&transfer->lock);
    const Status status = failure_raise(&transfer->failure);
    pthread_mutex_unlock(&transfer->lock);
    return status;
}

/* `mark` may be NULL. */
static Status send_pack(Worker *worker, const char *mark)
{
    Transfer *transfer = worker->transfer;
    const TransferPlan *plan = transfer->plan;
    const VoxelPos at = worker->corner;
    if (worker->pack.size == 0) return STATUS_OK;
    worker->target.size = 0;
    buffer_put(&worker->target, plan->target.data, plan->target.size);
    buffer_printf(&worker->target, "&at=%" PRId64 ",%" PRId64 ",%" PRId64, at.x + plan->offset.x, at.y + plan->offset.y,
                  at.z + plan->offset.z);
    target_add_parameter(&worker->target, "meta", mark);

    pthread_mutex_lock(&transfer->sending);
    Status status = check_going_on(transfer);
    if (status == STATUS_OK)
        status = remote_call_patiently(worker->remote, &(Call){.method = "POST",
                                                               .target = buffer_bytes(&worker->target),
                                                               .body = buffer_bytes(&worker->pack),
                                                               .content_type = "application/octet-stream",
                                                               .timeout_seconds = CALL_SECONDS});
    pthread_mutex_unlock(&transfer->sending);
    worker->pack.size = 0;
    return status == STATUS_OK ? add_receipt(transfer, remote_json(worker->remote)) : status;
}

static Status take_pack(Worker *worker)
{
    if (packer_is_empty(worker->packer)) return STATUS_OK;
    TRY(send_pack(worker, NULL));
    worker->corner = packer_take(worker->packer, &worker->pack);
    return STATUS_OK;
}

static bool find_column(const TransferPlan *plan, PartPos part, int number, ColumnPos *pos)
{
    *pos = (ColumnPos){part.x * PART_COLUMNS + number % PART_COLUMNS, part.z * PART_COLUMNS + number / PART_COLUMNS};
    return column_is_in_box(*pos, plan->box);
}

/* Gives how many columns it has. */
static uint64_t hash_part(Worker *worker, PartPos part, uint64_t *hash)
{
    const TransferPlan *plan = worker->transfer->plan;
    const VoxelBox box = box_intersection(plan->box, part_box(part));
    *hash = hash_bytes(&plan->offset, sizeof plan->offset, hash_bytes(&box, sizeof box, READING_VERSION));
    uint64_t count = 0;
    ColumnPos pos;
    for (int i = 0; i < PART_COLUMNS * PART_COLUMNS; i++)
        count += find_column(plan, part, i, &pos) && column_reader_hash(worker->reader, pos, hash);
    return count;
}

/* They are only counted, so a file of them that is bad loses nothing more. */
static void count_entities(Worker *worker, PartPos part, uint64_t *count)
{
    ColumnPos pos;
    for (int i = 0; i < PART_COLUMNS * PART_COLUMNS; i++)
        if (find_column(worker->transfer->plan, part, i, &pos) &&
            column_reader_read(worker->reader, pos, true, &worker->entities) == STATUS_OK)
            level_count_entities(buffer_bytes(&worker->entities), count);
}

/* A part with a bad column gets no mark, so that each run names it. */
static Status send_part(Worker *worker, PartPos part, TransferTotals *found)
{
    uint64_t hash, *counts = found->counts;
    const uint64_t column_count = hash_part(worker, part, &hash);
    if (held_parts_has(&worker->transfer->plan->held, part, hash)) found->held_columns = column_count;
    if (column_count == found->held_columns) return STATUS_OK;

    ChunkPos whole[PART_STACKS * PART_STACKS];
    for (int i = 0; i < PART_STACKS * PART_STACKS; i++) {
        if (packer_is_full(worker->packer)) TRY(take_pack(worker));
        const ChunkPos pos = {{part.x * PART_STACKS + i / PART_STACKS, 0, part.z * PART_STACKS + i % PART_STACKS}};
        const uint64_t before = counts[COUNT_COLUMNS];
        packer_add_stack(worker->packer, pos, counts);
        if (counts[COUNT_COLUMNS] == before + 4) whole[found->middle_weight++] = pos;
    }
    if (found->middle_weight) found->middle = cell_voxel(whole[found->middle_weight / 2], cell_index(16, 0, 16));
    count_entities(worker, part, &counts[COUNT_ENTITIES]);
    TRY(take_pack(worker));
    char mark[PART_MARK_BYTES];
    part_spell_mark(part, hash, mark);
    return send_pack(worker, counts[COUNT_BAD] ? NULL : mark);
}

static PartPos part_of(const SaveRegion *region, int quarter)
{
    return (PartPos){2 * region->pos.x + quarter / 2, 2 * region->pos.z + quarter % 2};
}

static bool is_wanted(const TransferPlan *plan, const SaveRegion *region, int quarter)
{
    return box_overlaps(plan->box, part_box(part_of(region, quarter)));
}

static Status do_part(Worker *worker, uint64_t number)
{
    Transfer *transfer = worker->transfer;
    const SaveRegion *region = &transfer->plan->save->regions[number / PARTS_IN_REGION];
    const int quarter = (int)(number % PARTS_IN_REGION);
    if (!is_wanted(transfer->plan, region, quarter)) return STATUS_OK;
    TRY(check_going_on(transfer));
    bool is_first = true;
    for (int earlier = 0; earlier < quarter; earlier++) is_first &= !is_wanted(transfer->plan, region, earlier);
    if (column_reader_check(worker->reader, region->pos) != STATUS_OK && is_first)
        complain(transfer, region->pos, NULL);

    TransferTotals found = {0}, *totals = transfer->totals;
    TRY(send_part(worker, part_of(region, quarter), &found));
    pthread_mutex_lock(&transfer->lock);
    for (int kind = 0; kind < COUNT_KINDS; kind++) totals->counts[kind] += found.counts[kind];
    totals->held_columns += found.held_columns;
    if (found.middle_weight > totals->middle_weight) {
        totals->middle_weight = found.middle_weight;
        totals->middle = found.middle;
    }
    transfer->done_bytes += region->size / PARTS_IN_REGION;
    pthread_mutex_unlock(&transfer->lock);
    return STATUS_OK;
}

/* A zip's region is unpacked whole, so one thread takes all of its parts. */
static Status do_parts(Worker *worker)
{
    Transfer *transfer = worker->transfer;
    const Save *save = transfer->plan->save;
    const uint64_t step = save->is_zip ? PARTS_IN_REGION : 1;
    for (;;) {
        pthread_mutex_lock(&transfer->lock);
        const uint64_t first = transfer->next_part;
        transfer->next_part += step;
        pthread_mutex_unlock(&transfer->lock);
        if (first >= (uint64_t)save->region_count * PARTS_IN_REGION) return STATUS_OK;
        for (uint64_t number = first; number < first + step; number++) TRY(do_part(worker, number));
    }
}

static void *work(void *context)
{
    Worker *worker = context;
    Transfer *transfer = worker->transfer;
    Status status = column_reader_open(transfer->plan->save, &worker->reader);
    if (status == STATUS_OK) {
        const ColumnSource source = {read_column, complain_of_column, worker};
        worker->packer = packer_create(source, transfer->plan->box, LIMIT_DATUM_BYTES);
        status = do_parts(worker);
        packer_free(worker->packer);
        column_reader_close(worker->reader);
    }
    buffer_free(&worker->pack);
    buffer_free(&worker->target);
    buffer_free(&worker->entities);

    pthread_mutex_lock(&transfer->lock);
    if (transfer->failure.status == STATUS_OK) failure_capture(&transfer->failure, status);
    transfer->running--;
    pthread_cond_signal(&transfer->has_ended);
    pthread_mutex_unlock(&transfer->lock);
    return NULL;
}

static void watch(Transfer *transfer)
{
    const Save *save = transfer->plan->save;
    uint64_t total_bytes = 0;
    for (const SaveRegion *region = save->regions; region < save->regions + save->region_count; region++)
        for (int quarter = 0; quarter < PARTS_IN_REGION; quarter++)
            if (is_wanted(transfer->plan, region, quarter)) total_bytes += region->size / PARTS_IN_REGION;
    pthread_mutex_lock(&transfer->lock);
    while (transfer->running) {
        progress_show(&transfer->progress, transfer->done_bytes, total_bytes);
        const struct timespec deadline = condition_deadline(REDRAW_MS);
        condition_wait(&transfer->has_ended, &transfer->lock, &deadline);
    }
    progress_end(&transfer->progress);
    pthread_mutex_unlock(&transfer->lock);
}

Status transfer_run(const Remote *remote, const TransferPlan *plan, TransferTotals *totals)
{
    const int count = (int)LESSER((uint64_t)plan->thread_count, (uint64_t)plan->save->region_count * PARTS_IN_REGION);
    Transfer transfer = {.plan = plan,
                         .sending = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_ended = PTHREAD_COND_INITIALIZER,
                         .running = count,
                         .progress = {.label = "Importing"},
                         .totals = totals};
    Worker *workers = memory_zeroed((size_t)count, sizeof *workers);
    for (Worker *worker = workers; worker < workers + count; worker++) {
        *worker = (Worker){.transfer = &transfer, .remote = remote_copy(remote)};
        worker->thread = thread_start("import", work, worker);
    }
    watch(&transfer);
    for (Worker *worker = workers; worker < workers + count; worker++) {
        pthread_join(worker->thread, NULL);
        remote_free(worker->remote);
    }
    free(workers);
    return failure_raise(&transfer.failure);
}
