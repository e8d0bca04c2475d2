#include "service/world/sequencer.h"

#include "service/runtime/clock.h"
#include "service/runtime/latch.h"
#include "service/runtime/metrics.h"
#include "service/world/apply.h"
#include "service/world/writer.h"

/* Past this a batch takes no more edits, so that its first is not kept waiting by an endless queue. */
enum { BATCH_TIME_MAX_US = 10000 };
/* An import of a few kilobytes can unpack to 256 MiB, so waiting edits are bounded by their size too. */
enum { WAITING_BYTES_MAX = 512 << 20, SMALL_EDIT_BYTES = 16 << 10 };

struct Turn {
    Turn *next;
    Latch *granted; /* for sequencer_take_turn(); else it is an edit */
    Edit *edit;
    size_t large_bytes;
    EditDone *done;
    void *context;
    Receipt receipt;
    Failure *failure;
};

/* A batch on its way to the disk and back. */
typedef struct {
    World *world;
    Batch batch;
    Turn *first, *last;
    WriteJob job;
    Task task;
} Round;

static void start_round(Task *task);

/* The caller holds the world's lock. A busy world holds a reference to itself. */
static void append(World *world, Turn *turn)
{
    *(world->first_turn ? &world->last_turn->next : &world->first_turn) = turn;
    world->last_turn = turn;
    world->waiting_turns++;
    world->service->waiting_edits++;
    if (world->busy) return;
    world->busy = true;
    world->service->busy_worlds++;
    pool_submit(world->service->pools[LANE_EDIT], &world_retain(world)->task, start_round);
}

static size_t bytes_if_large(const Edit *edit)
{
    size_t bytes = edit->op_count * sizeof *edit->ops + edit->expectation_count * sizeof *edit->expectations;
    for (size_t i = 0; i < edit->op_count; i++) {
        bytes += edit->ops[i].only.count * sizeof(BlockId);
        if (edit->ops[i].kind == OP_PASTE) bytes += volume_cell_count(&edit->ops[i].paste.volume) * sizeof(BlockId);
    }
    return bytes > SMALL_EDIT_BYTES ? bytes : 0;
}

Status sequencer_enqueue(World *world, Edit *edit, EditDone *done, void *context)
{
    Turn *turn = memory_alloc(sizeof *turn);
    const size_t bytes = bytes_if_large(edit);
    *turn = (Turn){.edit = edit, .large_bytes = bytes, .done = done, .context = context};
    const bool has_memory =
        !bytes || atomic_fetch_add(&world->service->waiting_edit_bytes, bytes) + bytes <= WAITING_BYTES_MAX;
    pthread_mutex_lock(&world->lock);
    const bool fits = has_memory && world->waiting_turns < LIMIT_WAITING_EDITS;
    if (fits) append(world, turn);
    pthread_mutex_unlock(&world->lock);
    if (fits) return STATUS_OK;
    world->service->waiting_edit_bytes -= bytes;
    free(turn);
    if (!has_memory)
        return FAIL(STATUS_BUSY, "%d MiB of large edits are already waiting; try again shortly",
                    WAITING_BYTES_MAX >> 20);
    return FAIL(STATUS_BUSY, "%d edits are already waiting for this world; try again shortly", LIMIT_WAITING_EDITS);
}

void sequencer_take_turn(World *world)
{
    Latch granted = LATCH_CLOSED;
    Turn turn = {.granted = &granted};
    pthread_mutex_lock(&world->lock);
    append(world, &turn);
    pthread_mutex_unlock(&world->lock);
    latch_wait(&granted);
}

void sequencer_end_turn(World *world)
{
    Service *service = world->service;
    pthread_mutex_lock(&world->lock);
    const bool more = world->busy = world->first_turn != NULL;
    if (more) pool_submit(service->pools[LANE_EDIT], &world->task, start_round);
    pthread_mutex_unlock(&world->lock);
    if (more) return;
    world_release(world);
    service->busy_worlds--;
}

/* A revert reads the log, which holds nothing of a batch that is not yet written, so it only ever starts one. */
static Turn *take_next(World *world, bool starts_batch)
{
    pthread_mutex_lock(&world->lock);
    Turn *turn = world->first_turn;
    if (turn && !starts_batch && (turn->granted || turn->edit->revert)) turn = NULL;
    if (turn) {
        world->first_turn = turn->next;
        world->waiting_turns--;
        world->service->waiting_edits--;
        turn->next = NULL;
    }
    pthread_mutex_unlock(&world->lock);
    return turn;
}

static void answer(Turn *turn, const Failure *batch_failure)
{
    const Failure *failure = batch_failure->status != STATUS_OK ? batch_failure : turn->failure;
    turn->done(turn->context, failure ? failure_raise(failure) : STATUS_OK, &turn->receipt);
    outcome_free(&turn->receipt.outcome);
    block_table_release(turn->receipt.blocks);
    free(turn->failure);
    free(turn);
}

static void finish_round(Task *task)
{
    Round *round = CONTAINER_OF(task, Round, task);
    World *world = round->world;
    if (round->job.failure.status == STATUS_OK) batch_publish(&round->batch);
    for (Turn *turn = round->first, *next; turn; turn = next) {
        next = turn->next;
        answer(turn, &round->job.failure);
    }
    batch_free(&round->batch);
    free(round);
    sequencer_end_turn(world);
}

static void after_writing(WriteJob *job)
{
    Round *round = CONTAINER_OF(job, Round, job);
    pool_submit(round->world->service->pools[LANE_EDIT], &round->task, finish_round);
}

static void apply_turn(Round *round, Turn *turn)
{
    *(round->first ? &round->last->next : &round->first) = turn;
    round->last = turn;
    Status status =
        round->batch.failure.status == STATUS_OK ? apply_edit(&round->batch, turn->edit, &turn->receipt) : STATUS_OK;
    if (status != STATUS_OK) {
        turn->failure = memory_alloc(sizeof *turn->failure);
        failure_capture(turn->failure, status);
    }
    edit_free(turn->edit);
    turn->edit = NULL;
    round->world->service->waiting_edit_bytes -= turn->large_bytes;
}

static void start_round(Task *task)
{
    World *world = CONTAINER_OF(task, World, task);
    Turn *turn = take_next(world, true);
    if (turn->granted) {
        latch_open(turn->granted);
        return;
    }

    const int64_t started_us = clock_elapsed_us();
    Round *round = memory_zeroed(1, sizeof *round);
    round->world = world;
    batch_open(&round->batch, world);
    do {
        apply_turn(round, turn);
    } while (batch_has_room(&round->batch) && clock_elapsed_us() - started_us < BATCH_TIME_MAX_US &&
             (turn = take_next(world, false)));
    batch_close(&round->batch);
    metrics_stage(STAGE_APPLY, started_us);

    round->job = (WriteJob){
        .writes = &round->batch.writes, .note.world = world, .done = after_writing, .failure = round->batch.failure};
    if (round->job.failure.status == STATUS_OK && round->batch.writes.entries.size)
        writer_submit(world->service->writer, &round->job);
    else
        finish_round(&round->task);
}
