#include "service/write/sequencer.h"

#include "service/runtime/clock.h"
#include "service/runtime/metrics.h"
#include "service/write/apply.h"

#include <pthread.h>
#include <search.h>

/* With this many edits, a round keeps its staging for the next, and begins before the last is durable. */
enum { BUSY_FROM_EDITS = 8 };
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

/* The turns that wait for one world, and its rounds. It exists, with a reference to the world, while it has either, or
 * someone has the turn. */
typedef struct {
    World *world;
    Sequencer *sequencer;
    Turn *first, *last;
    size_t waiting, waiting_alone; /* the second leaves out those of batches */
    Task task;
    bool is_taken; /* by a round that is being applied, or by a task */

    /* In their order: each round is published, then answered, then freed. */
    struct Round *oldest, *unanswered, *unpublished, *newest;
    bool is_finishing;
    int freeing;      /* threads that are freeing some */
    Staging *staging; /* that the last round left to the next */
    bool follows;     /* that round builds on the newest, which was not yet published */
    Failure failure;  /* of a round that others build on */
    WriteSeries series;
} Queue;

struct Sequencer {
    Registry *registry;
    EditPools pools;
    _Atomic size_t waiting, waiting_bytes;
    pthread_mutex_t lock; /* guards the queues, and their rounds' links and `is_written` */
    pthread_cond_t emptied;
    void *queues;    /* a tree of tsearch(3), by world */
    Staging *parked; /* of the last busy world whose queue ran empty */
};

/* A round on its way to the disk and back. */
typedef struct Round {
    Queue *queue;
    struct Round *next;
    PendingCommits pending;
    bool did_follow, is_written;
    Turn *first, *last;
    WriteJob job;
    Task task;
} Round;

static void start_round(Task *task);
static void finish_rounds(Task *task);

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

/* The caller holds the lock. A world has one staging at most, in its queue or parked. */
static Staging *take_staging(Queue *queue)
{
    Sequencer *sequencer = queue->sequencer;
    Staging **kept =
        sequencer->parked && sequencer->parked->world == queue->world ? &sequencer->parked : &queue->staging;
    Staging *staging = *kept;
    *kept = NULL;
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

/* A revert, a merge and a guard read what is stored, and so wait until nothing is pending, as does an edit that needs a
 * slower pool. */
static bool builds_on_pending(const Sequencer *sequencer, const Turn *turn)
{
    return !turn->task && turn->pool == sequencer->pools.quick && !turn->edit->revert && !turn->edit->merge &&
           !turn->edit->guard;
}

static void count_waiting(Queue *queue, const Turn *turn, int step)
{
    queue->waiting += (size_t)step;
    queue->sequencer->waiting += (size_t)step;
    if (!turn->edit || !turn->edit->is_admitted) queue->waiting_alone += (size_t)step;
}

/* The caller holds the lock. */
static Turn *take_first(Queue *queue)
{
    Turn *turn = queue->first;
    queue->first = turn->next;
    count_waiting(queue, turn, -1);
    turn->next = NULL;
    return turn;
}

static Turn *take_another(Queue *queue)
{
    pthread_mutex_lock(&queue->sequencer->lock);
    Turn *turn = queue->first && builds_on_pending(queue->sequencer, queue->first) ? take_first(queue) : NULL;
    pthread_mutex_unlock(&queue->sequencer->lock);
    return turn;
}

static void put_back(Queue *queue, Turn *turn)
{
    pthread_mutex_lock(&queue->sequencer->lock);
    if (!queue->first) queue->last = turn;
    turn->next = queue->first;
    queue->first = turn;
    count_waiting(queue, turn, 1);
    pthread_mutex_unlock(&queue->sequencer->lock);
}

static bool may_begin(const Queue *queue)
{
    if (!queue->first || queue->is_taken) return false;
    if (queue->first->task) return !queue->unanswered;
    return !queue->unpublished ||
           (queue->staging && queue->failure.status == STATUS_OK && queue->waiting >= BUSY_FROM_EDITS &&
            builds_on_pending(queue->sequencer, queue->first) && pending_may_be_followed(&queue->newest->pending));
}

/* A round that is being applied may read those before it. */
static Round *take_answered(Queue *queue)
{
    Round *answered = NULL;
    while (!queue->is_taken && queue->oldest != queue->unanswered) {
        Round *round = queue->oldest;
        queue->oldest = round->next;
        if (round->next) round->next->pending.earlier = NULL;
        round->next = answered;
        answered = round;
    }
    return answered;
}

static void free_rounds(Round *round)
{
    for (Round *next; round; round = next) {
        next = round->next;
        pending_free(&round->pending);
        free(round);
    }
}

/* Under the lock, which it lets go of. */
static void start_work_and_unlock(Queue *queue)
{
    const EditPools pools = queue->sequencer->pools;
    Round *written =
        queue->unpublished && queue->unpublished->is_written && !queue->is_finishing ? queue->unpublished : NULL;
    Turn *turn = may_begin(queue) ? queue->first : NULL;
    if (written) queue->is_finishing = true;
    if (turn) {
        queue->is_taken = true;
        queue->follows = queue->unpublished;
        if (turn->task) take_first(queue);
    }
    pthread_mutex_unlock(&queue->sequencer->lock);

    if (written)
        pool_submit(written->pending.reach_count > QUICK_CHUNKS_MAX ? pools.slow : pools.quick, &written->task,
                    finish_rounds);
    if (turn && turn->task) {
        pool_submit(turn->pool, turn->task, turn->task->run);
        free(turn);
    } else if (turn) {
        pool_submit(turn->pool, &queue->task, start_round);
    }
}

/* After any change to a queue, under the lock. If nothing is left, the queue ends. */
static void advance_and_unlock(Queue *queue)
{
    Sequencer *sequencer = queue->sequencer;
    for (Round *answered; (answered = take_answered(queue)); queue->freeing--) {
        queue->freeing++;
        start_work_and_unlock(queue);
        free_rounds(answered);
        pthread_mutex_lock(&sequencer->lock);
    }
    if (queue->first || queue->is_taken || queue->oldest || queue->freeing) {
        start_work_and_unlock(queue);
        return;
    }
    tdelete(queue, &sequencer->queues, compare_queues);
    world_release(queue->world);
    free(queue);
    if (!sequencer->queues) pthread_cond_signal(&sequencer->emptied);
    pthread_mutex_unlock(&sequencer->lock);
}

/* False if `alone_max` turns that are in no batch are waiting already. */
static bool append(Sequencer *sequencer, World *world, Turn *turn, size_t alone_max)
{
    pthread_mutex_lock(&sequencer->lock);
    Queue *queue = find_queue(sequencer, world);
    if (!queue) {
        queue = memory_copy(&(Queue){world_retain(world), .sequencer = sequencer, .task.owner = world_key(world)},
                            sizeof *queue);
        if (!tsearch(queue, &sequencer->queues, compare_queues)) abort();
    }
    const bool fits = queue->waiting_alone < alone_max;
    if (fits) {
        *(queue->first ? &queue->last->next : &queue->first) = turn;
        queue->last = turn;
        count_waiting(queue, turn, 1);
    }
    advance_and_unlock(queue);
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
    queue->is_taken = false;
    advance_and_unlock(queue);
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

/* With the last round that is pending, the staging ends or waits for the next. */
static void publish_round(Round *round)
{
    Queue *queue = round->queue;
    Sequencer *sequencer = queue->sequencer;
    pthread_mutex_lock(&sequencer->lock);
    if (round->job.failure.status == STATUS_OK && round->pending.writes.entries.size == 0)
        round->job.failure = queue->failure;
    const bool is_durable = round->job.failure.status == STATUS_OK, is_last = !round->next && !queue->is_taken;
    const bool edit_follows = queue->first && !queue->first->task;
    if (!is_durable) queue->failure = round->job.failure;
    Staging *staging = is_last ? take_staging(queue) : NULL;
    pthread_mutex_unlock(&sequencer->lock);

    if (staging && (round->pending.commit_count >= BUSY_FROM_EDITS || round->did_follow)) staging->was_busy = true;
    if (staging &&
        !(is_durable && (edit_follows || staging->was_busy) && staging_room(staging) >= STAGED_CHUNKS_MAX / 8)) {
        staging_end(staging, is_durable);
        staging = NULL;
    }
    if (is_durable) pending_publish(&round->pending);
    if (staging && !edit_follows) park(sequencer, staging);

    pthread_mutex_lock(&sequencer->lock);
    if (staging && edit_follows) queue->staging = staging;
    if (is_last) queue->failure.status = queue->series.failure.status = STATUS_OK;
    queue->unpublished = round->next;
    advance_and_unlock(queue);
}

/* The next round is applied meanwhile. Small rounds that shared a flush are finished in one go. */
static void finish_rounds(Task *task)
{
    Round *round = CONTAINER_OF(task, Round, task);
    Queue *queue = round->queue;
    for (size_t commits = 0;;) {
        publish_round(round);
        for (Turn *turn = round->first, *next; turn; turn = next) {
            next = turn->next;
            answer(turn, &round->job.failure);
        }
        commits += round->pending.commit_count + 1;
        pthread_mutex_lock(&queue->sequencer->lock);
        round = queue->unanswered = round->next;
        if (!round || !round->is_written || commits + round->pending.reach_count > QUICK_CHUNKS_MAX) break;
        pthread_mutex_unlock(&queue->sequencer->lock);
    }
    queue->is_finishing = false;
    advance_and_unlock(queue);
}

static void after_writing(WriteJob *job)
{
    Round *round = CONTAINER_OF(job, Round, job);
    pthread_mutex_lock(&round->queue->sequencer->lock);
    round->is_written = true;
    advance_and_unlock(round->queue);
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
    Sequencer *sequencer = queue->sequencer;
    const int64_t started_us = clock_elapsed_us();
    Round *round = memory_zeroed(1, sizeof *round);
    PendingCommits *pending = &round->pending;
    pthread_mutex_lock(&sequencer->lock);
    Turn *turn = take_first(queue);
    Staging *staging = take_staging(queue);
    const PendingCommits *earlier = queue->follows ? &queue->newest->pending : NULL;
    pthread_mutex_unlock(&sequencer->lock);

    round->queue = queue;
    round->task.owner = task->owner;
    round->did_follow = earlier;
    pending_open(pending, queue->world, staging, earlier);
    while (turn && apply_turn(round, turn) && takes_more(round, started_us)) turn = take_another(queue);
    staging = pending_close(pending);
    metrics_stage(STAGE_APPLY, started_us);

    round->job = (WriteJob){.writes = &pending->writes,
                            .note.world = world_info(queue->world),
                            .done = after_writing,
                            .series = &queue->series,
                            .failure = pending->failure};
    round->is_written = pending->failure.status != STATUS_OK || pending->writes.entries.size == 0;
    pthread_mutex_lock(&sequencer->lock);
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = round;
    queue->newest = round;
    if (!queue->unanswered) queue->unanswered = round;
    if (!queue->unpublished) queue->unpublished = round;
    if (!round->is_written) writer_submit(world_database(queue->world)->writer, &round->job);
    queue->staging = staging;
    queue->is_taken = false;
    advance_and_unlock(queue);
}
