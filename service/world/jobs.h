/* jobs.h: pregeneration, which runs in the background and yields to requests. Jobs do not outlive the process.
 * Threads: any. */
#pragma once

#include "service/world/service.h"
#include "service/world/world.h"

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

Status jobs_pregenerate(Service *service, World *world, VoxelBox box, JobReport *report);
/* The newest few hundred jobs are remembered. */
Status jobs_report(Service *service, const char *id, JobReport *report);
/* Leaves a job that has ended as it is. What it has stored stays. */
Status jobs_cancel(Service *service, const char *id, JobReport *report);

/* For service.c. Destroy them after their pool. NULL is ignored. */
struct Jobs *jobs_create(void);
void jobs_cancel_all(struct Jobs *jobs);
void jobs_destroy(struct Jobs *jobs);
