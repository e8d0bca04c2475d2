#include "service/manage/jobs.h"

#include "service/base/text.h"

#include <inttypes.h>
#include <pthread.h>

enum {
    REMEMBERED_MAX = 256,
    RUNNING_MAX = 16,
    STEP_CHUNKS = 2048,    /* a worker stores this many with one flush */
    LEAST_CHUNK_BYTES = 24 /* what even a uniform chunk takes in the store */
};

const char *const job_state_names[JOB_STATE_COUNT] = {"running", "done", "cancelled", "failed"};

/* Guarded by the lock of Jobs, except what never changes. */
typedef struct {
    JobReport report;
    World *world; /* until the last worker leaves */
    ChunkBox box;
    GeneratedArea area;
    uint64_t claimed;
    int workers;
    _Atomic bool stopped;
} Job;

struct Jobs {
    GeneratedStore *store;
    uint64_t cap_bytes;
    Pool *pool;
    int workers;
    pthread_mutex_t lock;
    Job *items[REMEMBERED_MAX]; /* oldest first */
    size_t count;
};

/* Does one step and then queues itself again, so that jobs take turns. */
typedef struct {
    Task task;
    Jobs *jobs;
    Job *job;
} Worker;

Jobs *jobs_create(GeneratedStore *store, uint64_t cap_bytes, Pool *pool, int workers)
{
    Jobs *jobs = memory_alloc(sizeof *jobs);
    *jobs = (Jobs){store, cap_bytes, pool, workers, .lock = PTHREAD_MUTEX_INITIALIZER};
    return jobs;
}

static void end_job(Job *job, JobState state)
{
    if (job->report.state == JOB_RUNNING) job->report.state = state;
    job->stopped = true;
}

void jobs_cancel_all(Jobs *jobs)
{
    if (!jobs) return;
    pthread_mutex_lock(&jobs->lock);
    for (size_t i = 0; i < jobs->count; i++) end_job(jobs->items[i], JOB_CANCELLED);
    pthread_mutex_unlock(&jobs->lock);
}

void jobs_destroy(Jobs *jobs)
{
    for (size_t i = 0; jobs && i < jobs->count; i++) free(jobs->items[i]);
    free(jobs);
}

/* Column by column, which is the order of the store's keys, and lets the generator reuse its heights. */
static ChunkPos chunk_at(ChunkBox box, uint64_t number)
{
    const uint64_t height = (uint64_t)((int64_t)box.max.y - box.min.y + 1),
                   depth = (uint64_t)((int64_t)box.max.z - box.min.z + 1);
    return (ChunkPos){{(int32_t)(box.min.x + (int64_t)(number / height / depth)),
                       (int32_t)(box.min.y + (int64_t)(number % height)),
                       (int32_t)(box.min.z + (int64_t)(number / height % depth))}};
}

static Status find_missing(Jobs *jobs, const Job *job, uint64_t first, uint64_t count, bool *missing)
{
    const Land *land = world_land(job->world);
    Txn *txn;
    TRY(generated_begin_read(jobs->store, &txn));
    for (uint64_t i = 0; i < count; i++) {
        const ChunkPos pos = chunk_at(job->box, first + i);
        const Key key = generated_key(land->id, pos.axis);
        Bytes stored;
        missing[i] = box_overlaps(land->bounds, chunk_box(pos)) &&
                     (txn_get(txn, TABLE_GENERATED, &key, &stored) != STATUS_OK || !stored.data);
    }
    generated_end_read(jobs->store, txn);
    return STATUS_OK;
}

static Status run_step(Jobs *jobs, const Job *job, uint64_t first, uint64_t count)
{
    const Land *land = world_land(job->world);
    bool missing[STEP_CHUNKS];
    TRY(world_check_alive(job->world));
    TRY(find_missing(jobs, job, first, count, missing));

    Writes writes = {0};
    for (uint64_t i = 0; i < count && !job->stopped; i++)
        if (missing[i]) land_generate_for_store(land, chunk_at(job->box, first + i), &writes);
    Status status = writes.entries.size && !job->stopped ? generated_add(jobs->store, &writes) : STATUS_OK;
    writes_free(&writes);
    return status;
}

/* Steps shrink towards the end, so that the workers finish together. */
static uint64_t step_size(const Job *job)
{
    const uint64_t left = job->report.total - job->claimed, share = left / (uint64_t)job->workers;
    return LESSER(left, LESSER(GREATER(share, (uint64_t)STEP_CHUNKS / 8), (uint64_t)STEP_CHUNKS));
}

static void work(Task *task)
{
    Worker *worker = CONTAINER_OF(task, Worker, task);
    Jobs *jobs = worker->jobs;
    Job *job = worker->job;
    JobReport *report = &job->report;

    pthread_mutex_lock(&jobs->lock);
    const uint64_t first = job->claimed, count = job->stopped ? 0 : step_size(job);
    job->claimed += count;
    if (count == 0 && --job->workers == 0) {
        generated_unprotect(jobs->store, &job->area);
        world_release(job->world);
    }
    pthread_mutex_unlock(&jobs->lock);
    if (count == 0) {
        free(worker);
        return;
    }

    Status status = run_step(jobs, job, first, count);
    pthread_mutex_lock(&jobs->lock);
    if (!job->stopped && status != STATUS_OK) {
        failure_capture(&report->failure, status);
        end_job(job, JOB_FAILED);
    }
    if (!job->stopped) report->done += count;
    if (report->done == report->total) end_job(job, JOB_DONE);
    pthread_mutex_unlock(&jobs->lock);
    pool_submit(jobs->pool, task, work);
}

static Status make_room(Jobs *jobs)
{
    size_t running = 0, oldest_ended = jobs->count;
    for (size_t i = jobs->count; i-- > 0;) {
        running += jobs->items[i]->report.state == JOB_RUNNING;
        if (jobs->items[i]->workers == 0) oldest_ended = i;
    }
    if (running >= RUNNING_MAX || oldest_ended == REMEMBERED_MAX)
        return FAIL(STATUS_BUSY, "%d jobs are already running; wait for one, or cancel it", RUNNING_MAX);
    if (jobs->count < REMEMBERED_MAX) return STATUS_OK;
    free(jobs->items[oldest_ended]);
    memmove((void *)&jobs->items[oldest_ended], (void *)&jobs->items[oldest_ended + 1],
            (--jobs->count - oldest_ended) * sizeof(Job *));
    return STATUS_OK;
}

static Job *start_job(Jobs *jobs, World *world, VoxelBox box)
{
    Job *job = memory_zeroed(1, sizeof *job);
    uuid_create(job->report.id);
    memcpy(job->report.world_id, world_info(world)->id, sizeof job->report.world_id);
    memcpy(job->report.world_name, world_info(world)->name, sizeof job->report.world_name);
    job->report.total = box_chunk_count(box);
    job->world = world_retain(world);
    job->box = box_nodes(box, 0);
    job->area.land = world_land(world)->id;
    memcpy(job->area.min, job->box.min.axis, sizeof job->area.min);
    memcpy(job->area.max, job->box.max.axis, sizeof job->area.max);
    generated_protect(jobs->store, &job->area);
    job->workers = jobs->workers;
    for (int i = 0; i < job->workers; i++) {
        Worker *worker = memory_alloc(sizeof *worker);
        *worker = (Worker){.jobs = jobs, .job = job};
        pool_submit(jobs->pool, &worker->task, work);
    }
    return job;
}

Status jobs_pregenerate(Jobs *jobs, World *world, VoxelBox box, JobReport *report)
{
    const uint64_t cap_bytes = jobs->cap_bytes;
    if (box_chunk_count(box) > cap_bytes / LEAST_CHUNK_BYTES)
        return FAIL(STATUS_TOO_LARGE,
                    "the box has %" PRIu64 " chunks, which cannot fit under the cap of %" PRIu64
                    " MiB on generated chunks; take a smaller box or raise --generated-mb",
                    box_chunk_count(box), cap_bytes >> 20);
    pthread_mutex_lock(&jobs->lock);
    Status status = make_room(jobs);
    if (status == STATUS_OK) *report = (jobs->items[jobs->count++] = start_job(jobs, world, box))->report;
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

static Status look_up(Jobs *jobs, const char *id, bool cancels, JobReport *report)
{
    Job *job = NULL;
    pthread_mutex_lock(&jobs->lock);
    for (size_t i = 0; i < jobs->count; i++)
        if (text_equal_caseless(jobs->items[i]->report.id, id)) job = jobs->items[i];
    if (job && cancels) end_job(job, JOB_CANCELLED);
    if (job) *report = job->report;
    pthread_mutex_unlock(&jobs->lock);
    return job ? STATUS_OK
               : FAIL(STATUS_NOT_FOUND, "there is no job with the id \"%.100s\"; jobs are forgotten at a restart", id);
}

Status jobs_report(Jobs *jobs, const char *id, JobReport *report)
{
    return look_up(jobs, id, false, report);
}

Status jobs_cancel(Jobs *jobs, const char *id, JobReport *report)
{
    return look_up(jobs, id, true, report);
}
