/* jobs.h: pregeneration, which runs in the background and yields to requests. Jobs do not outlive the process.
 * Threads: any. */
#pragma once

#include "service/runtime/pool.h"
#include "service/state/world.h"

typedef struct Jobs Jobs;

typedef enum { JOB_RUNNING, JOB_DONE, JOB_CANCELLED, JOB_FAILED, JOB_STATE_COUNT } JobState;

extern const char *const job_state_names[JOB_STATE_COUNT];

typedef struct {
    char id[UUID_BYTES];
    char world_id[UUID_BYTES];
    char world_name[LIMIT_WORLD_NAME_BYTES + 1];
    JobState state;
    uint64_t done, total; /* chunks; one is done once it is durable, or was stored already */
    Failure failure;
} JobReport;

Status jobs_pregenerate(Jobs *jobs, World *world, VoxelBox box, JobReport *report);
/* The newest few hundred jobs are remembered. */
Status jobs_report(Jobs *jobs, const char *id, JobReport *report);
/* Leaves a job that has ended as it is. What it has stored stays. */
Status jobs_cancel(Jobs *jobs, const char *id, JobReport *report);

/* Each job has `workers` tasks on the pool. `cap_bytes` is that of the generated store. */
Jobs *jobs_create(GeneratedStore *store, uint64_t cap_bytes, Pool *pool, int workers);
/* Both ignore NULL. Destroy the jobs after their pool. */
void jobs_cancel_all(Jobs *jobs);
void jobs_destroy(Jobs *jobs);
