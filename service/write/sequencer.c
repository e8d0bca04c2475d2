#include "service/write/sequencer.h"

#include "service/runtime/clock.h"
#include "service/runtime/metrics.h"
#include "service/write/apply.h"

#include <pthread.h>
#include <search.h>

enum { BUSY_FROM_COMMITS = 8 };
/* Past this a round takes no more edits, so that its first is not kept waiting by an endless queue, nor, with the
 * second, are other worlds. */
enum { ROUND_TIME_MAX_US = 40000, CONTESTED_ROUND_TIME_MAX_US = 1000 };
/* An edit that is sure to take long begins in a slower pool, as some of its steps pass no checkpoint. */
enum { QUICK_VOXELS_MAX = 1 << 18, SLOW_VOXELS_MAX = 1 << 24, QUICK_CHUNKS_MAX = 256 };
/* An import of a few kilobytes can unpack to 256 MiB, so waiting edits are bounded by their size too. */
enum { BATCHES_WAITING_MAX = 8, WAITING_BYTES_MAX = 512 << 20, SMALL_EDIT_BYTES = 16 << 10 };

typedef struct Turn {
    struct Turn *next;
    Pool *pool;
    Task *task; /* of sequencer_await_turn(); else it is an edit */
    Edit *edit;
    size_t large_bytes;
    EditDone *done;
    void *context;
    Receipt receipt;
    Failure *failure;
} Turn;

/* The turns that wait for one world. It exists, and holds a reference to the world, while someone has the turn. */
typedef struct {
    World *world;
    Sequencer *sequencer;
    Turn *first, *last;
    size_t waiting;
    Task task;
    Staging *staging;        /* that the last round left to the next */
    bool is_answering;       /* a round that has passed the turn on is still answering its senders */
    struct Round *to_answer; /* the one after it, if that is done too. It keeps the turn. */
} Queue;

struct Sequencer {
    Registry *registry;
    EditPools pools;
    _Atomic size_t waiting, waiting_bytes;
    pthread_mutex_t lock; /* guards the queues */
    pthread_cond_t emptied;
    void *queues;    /* a tree of tsearch(3), by world */
    Staging *parked; /* of the last busy world whose queue ran empty */
};

/* A round on its way to the disk and back. */
typedef struct Round {
    Queue *queue;
    PendingCommits pending;
    bool was_slow;
    Turn *first, *last;
    WriteJob job;
    Task task;
} Round;

static void start_round(Task *task);

Sequencer *sequencer_create(Registry *registry, EditPools pools)
{
    Sequencer *sequencer = memory_alloc(sizeof *sequencer);
    *sequencer = (Sequencer){registry, pools, .lock = PTHREAD_MUTEX_INITIALIZER, .emptied = PTHREAD_COND_INITIALIZER};
    return sequencer;
}

static void park(Sequencer *sequencer, Staging *staging)
{
    pthread_mutex_lock(&sequencer->lock);
    Staging *former = sequencer->parked;
    sequencer->parked = staging;
    pthread_mutex_unlock(&sequencer->lock);
    staging_end(former, true);
}

static Staging *take_staging(Queue *queue)
{
    Sequencer *sequencer = queue->sequencer;
    pthread_mutex_lock(&sequencer->lock);
    Staging **kept =
        sequencer->parked && sequencer->parked->world == queue->world ? &sequencer->parked : &queue->staging;
    Staging *staging = *kept;
    *kept = NULL;
    pthread_mutex_unlock(&sequencer->lock);
    return staging;
}

void sequencer_tidy(Sequencer *sequencer)
{
    park(sequencer, NULL);
}

void sequencer_destroy(Sequencer *sequencer)
{
    if (!sequencer) return;
    pthread_mutex_lock(&sequencer->lock);
    while (sequencer->queues) pthread_cond_wait(&sequencer->emptied, &sequencer->lock);
    pthread_mutex_unlock(&sequencer->lock);
    sequencer_tidy(sequencer);
    free(sequencer);
}

size_t sequencer_waiting(Sequencer *sequencer)
{
    return sequencer->waiting;
}

static int compare_queues(const void *a, const void *b)
{
    const int64_t left = world_key(((const Queue *)a)->world), right = world_key(((const Queue *)b)->world);
    return (left > right) - (left < right);
}

/* The caller holds the lock. NULL if nobody has the world's turn. */
static Queue *find_queue(const Sequencer *sequencer, World *world)
{
    Queue *const *found = tfind(&(Queue){.world = world}, &sequencer->queues, compare_queues);
    return found ? *found : NULL;
}

/* A revert, a merge and a guard read what is stored, and so nothing that is pending. They only ever start a round, as
 * does an edit that needs a slower pool. */
static Turn *take_next(Queue *queue, bool starts_round)
{
    Sequencer *sequencer = queue->sequencer;
    pthread_mutex_lock(&sequencer->lock);
    Turn *turn = queue->first;
    if (turn && !starts_round &&
        (turn->task || turn->pool != sequencer->pools.quick || turn->edit->revert || turn->edit->merge ||
         turn->edit->guard))
        turn = NULL;
    if (turn) {
        queue->first = turn->next;
        queue->waiting--;
        sequencer->waiting--;
        turn->next = NULL;
    }
    pthread_mutex_unlock(&sequencer->lock);
    return turn;
}

static void put_back(Queue *queue, Turn *turn)
{
    pthread_mutex_lock(&queue->sequencer->lock);
    if (!queue->first) queue->last = turn;
    turn->next = queue->first;
    queue->first = turn;
    queue->waiting++;
    queue->sequencer->waiting++;
    pthread_mutex_unlock(&queue->sequencer->lock);
}

/* To the first that waits. Only the holder of the turn takes any out, so that one stays the first. */
static void pass_turn(Queue *queue)
{
    Turn *turn = queue->first;
    if (!turn->task) {
        pool_submit(turn->pool, &queue->task, start_round);
        return;
    }
    take_next(queue, true);
    pool_submit(turn->pool, turn->task, turn->task->run);
    free(turn);
}

/* False if `waiting_max` turns are waiting already. */
static bool append(Sequencer *sequencer, World *world, Turn *turn, size_t waiting_max)
{
    pthread_mutex_lock(&sequencer->lock);
    Queue *queue = find_queue(sequencer, world);
    const bool is_new = !queue, fits = is_new || queue->waiting < waiting_max;
    if (is_new) {
        queue = memory_copy(&(Queue){world_retain(world), .sequencer = sequencer, .task.owner = world_key(world)},
                            sizeof *queue);
        if (!tsearch(queue, &sequencer->queues, compare_queues)) abort();
    }
    if (fits) {
        *(queue->first ? &queue->last->next : &queue->first) = turn;
        queue->last = turn;
        queue->waiting++;
        sequencer->waiting++;
    }
    pthread_mutex_unlock(&sequencer->lock);
    if (is_new) pass_turn(queue);
    return fits;
}

static size_t bytes_if_large(const Edit *edit)
{
    size_t bytes = edit->op_count * sizeof *edit->ops + edit->expectation_count * sizeof *edit->expectations;
    for (size_t i = 0; i < edit->op_count; i++) {
        bytes += edit->ops[i].only.count * sizeof(BlockId) + bytes_of_text(edit->ops[i].data).size;
        if (edit->ops[i].kind == OP_PASTE)
            bytes += sparse_bytes(&edit->ops[i].paste.cells) + edit->ops[i].paste.data.bytes;
    }
    return bytes > SMALL_EDIT_BYTES ? bytes : 0;
}

static Status refuse_as_full(void)
{
    return FAIL(STATUS_BUSY, "%d edits are already waiting for this world; try again shortly", LIMIT_WAITING_EDITS);
}

Status sequencer_check_room(Sequencer *sequencer, World *world)
{
    pthread_mutex_lock(&sequencer->lock);
    const Queue *queue = find_queue(sequencer, world);
    const bool is_full = queue && queue->waiting >= LIMIT_WAITING_EDITS + LIMIT_BATCH_EDITS * BATCHES_WAITING_MAX;
    pthread_mutex_unlock(&sequencer->lock);
    return is_full ? refuse_as_full() : STATUS_OK;
}

static Status enqueue(Sequencer *sequencer, World *world, Turn *turn)
{
    uint64_t voxels;
    TRY(edit_check_limits(turn->edit, world_bounds(world), &voxels));
    turn->pool = voxels > SLOW_VOXELS_MAX    ? sequencer->pools.bulk
                 : voxels > QUICK_VOXELS_MAX ? sequencer->pools.slow
                                             : sequencer->pools.quick;
    const size_t bytes = turn->large_bytes = bytes_if_large(turn->edit);
    const bool has_memory = !bytes || atomic_fetch_add(&sequencer->waiting_bytes, bytes) + bytes <= WAITING_BYTES_MAX;
    if (has_memory && append(sequencer, world, turn, turn->edit->is_admitted ? SIZE_MAX : LIMIT_WAITING_EDITS))
        return STATUS_OK;
    sequencer->waiting_bytes -= bytes;
    if (!has_memory)
        return FAIL(STATUS_BUSY, "%d MiB of large edits are already waiting; try again shortly",
                    WAITING_BYTES_MAX >> 20);
    return refuse_as_full();
}

Status sequencer_submit(Sequencer *sequencer, World *world, Edit *edit, EditDone *done, void *context)
{
    Turn *turn = memory_copy(&(Turn){.edit = edit, .done = done, .context = context}, sizeof *turn);
    const Status status = enqueue(sequencer, world, turn);
    if (status == STATUS_OK) return STATUS_OK;
    edit_free(edit);
    free(turn);
    return status;
}

void sequencer_await_turn(Sequencer *sequencer, World *world, Pool *pool, Task *task, void (*run)(Task *task))
{
    task->run = run;
    append(sequencer, world, memory_copy(&(Turn){.pool = pool, .task = task}, sizeof(Turn)), SIZE_MAX);
}

void sequencer_end_turn(Sequencer *sequencer, World *world)
{
    pthread_mutex_lock(&sequencer->lock);
    Queue *queue = find_queue(sequencer, world);
    const bool has_more = queue->first;
    if (!has_more) {
        tdelete(queue, &sequencer->queues, compare_queues);
        world_release(world);
        free(queue);
        if (!sequencer->queues) pthread_cond_signal(&sequencer->emptied);
    }
    pthread_mutex_unlock(&sequencer->lock);
    if (has_more) pass_turn(queue);
}

static void answer(Turn *turn, const Failure *pending_failure)
{
    const Failure *failure = pending_failure->status != STATUS_OK ? pending_failure : turn->failure;
    turn->done(turn->context, failure ? failure_raise(failure) : STATUS_OK, &turn->receipt);
    receipt_clear(&turn->receipt);
    edit_free(turn->edit);
    free(turn->failure);
    free(turn);
}

/* The next round is applied meanwhile, and answered afterwards. Gives that one if it is done by then. */
static Round *answer_round(Round *round, bool passes_early)
{
    Queue *queue = round->queue;
    Sequencer *sequencer = queue->sequencer;
    if (passes_early) pass_turn(queue);
    for (Turn *turn = round->first, *next; turn; turn = next) {
        next = turn->next;
        answer(turn, &round->job.failure);
    }
    pending_free(&round->pending);
    free(round);
    pthread_mutex_lock(&sequencer->lock);
    Round *next = queue->to_answer;
    queue->to_answer = NULL;
    queue->is_answering = false;
    pthread_mutex_unlock(&sequencer->lock);
    if (!passes_early) sequencer_end_turn(sequencer, queue->world);
    return next;
}

static void answer_in_order(Task *task)
{
    Round *round = CONTAINER_OF(task, Round, task);
    Queue *queue = round->queue;
    Sequencer *sequencer = queue->sequencer;
    pthread_mutex_lock(&sequencer->lock);
    const bool must_wait = queue->is_answering, passes_early = queue->first && !queue->first->task;
    if (must_wait) queue->to_answer = round;
    queue->is_answering = true;
    pthread_mutex_unlock(&sequencer->lock);
    Round *next = must_wait ? NULL : answer_round(round, passes_early);
    if (next) pool_submit(sequencer->pools.quick, &next->task, answer_in_order);
}

static void finish_round(Task *task)
{
    Round *round = CONTAINER_OF(task, Round, task);
    Queue *queue = round->queue;
    pthread_mutex_lock(&queue->sequencer->lock);
    const bool edit_follows = queue->first && !queue->first->task;
    pthread_mutex_unlock(&queue->sequencer->lock);
    const bool is_busy = edit_follows || round->pending.commit_count >= BUSY_FROM_COMMITS;
    Staging *kept = round->job.failure.status == STATUS_OK ? pending_publish(&round->pending, is_busy) : NULL;
    if (edit_follows) queue->staging = kept;
    if (kept && !edit_follows) park(queue->sequencer, kept);
    answer_in_order(task);
}

static void after_writing(WriteJob *job)
{
    Round *round = CONTAINER_OF(job, Round, job);
    const EditPools *pools = &round->queue->sequencer->pools;
    pool_submit(round->was_slow ? pools->slow : pools->quick, &round->task, finish_round);
}

/* False if it was displaced, and is back in the queue. */
static bool apply_turn(Round *round, Turn *turn)
{
    Sequencer *sequencer = round->queue->sequencer;
    task_begin_work(turn->edit->dry_run ? turn->edit->abandoned : NULL);
    const Status status = round->pending.failure.status == STATUS_OK
                              ? apply_edit(sequencer->registry, &round->pending, turn->edit, &turn->receipt)
                              : STATUS_OK;
    if (status == STATUS_DISPLACED) {
        receipt_clear(&turn->receipt);
        turn->pool = task_slower_pool();
        put_back(round->queue, turn);
        return false;
    }
    if (status != STATUS_OK) {
        turn->failure = memory_alloc(sizeof *turn->failure);
        failure_capture(turn->failure, status);
    }
    *(round->first ? &round->last->next : &round->first) = turn;
    round->last = turn;
    /* A small one is freed with its answer, outside the turn. */
    if (!turn->large_bytes) return true;
    edit_free(turn->edit);
    turn->edit = NULL;
    sequencer->waiting_bytes -= turn->large_bytes;
    return true;
}

static bool takes_more(const Round *round, int64_t started_us)
{
    const bool is_contested = pool_waiting(round->queue->sequencer->pools.quick) > 0;
    return pending_has_room(&round->pending) &&
           clock_elapsed_us() - started_us < (is_contested ? CONTESTED_ROUND_TIME_MAX_US : ROUND_TIME_MAX_US);
}

static void start_round(Task *task)
{
    Queue *queue = CONTAINER_OF(task, Queue, task);
    World *world = queue->world;
    Turn *turn = take_next(queue, true);
    const int64_t started_us = clock_elapsed_us();
    Round *round = memory_zeroed(1, sizeof *round);
    round->queue = queue;
    round->task.owner = task->owner;
    pending_open(&round->pending, world, take_staging(queue));
    while (turn && apply_turn(round, turn) && takes_more(round, started_us)) turn = take_next(queue, false);
    pending_close(&round->pending);
    round->was_slow = pending_chunk_count(&round->pending) > QUICK_CHUNKS_MAX;
    metrics_stage(STAGE_APPLY, started_us);

    round->job = (WriteJob){.writes = &round->pending.writes,
                            .note.world = world_info(world),
                            .done = after_writing,
                            .failure = round->pending.failure};
    if (round->job.failure.status == STATUS_OK && round->pending.writes.entries.size)
        writer_submit(world_database(world)->writer, &round->job);
    else
        finish_round(&round->task);
}
