/* sample_service.h: a real service in a scratch folder, for tests and benchmarks. Anything that fails aborts. */
#pragma once

#include "service/service.h"

typedef struct {
    char *path;
    ServiceOptions options;
    Service *service;
} SampleService;

void must(Status status);

SampleService sample_service_open(void);
/* The caller holds no world. */
void sample_service_reopen(SampleService *sample);
void sample_service_close(SampleService *sample);

Store *sample_store(const SampleService *sample);
GeneratedStore *sample_generated(const SampleService *sample);

/* Both return a reference. */
World *sample_world(const SampleService *sample, const char *name, GeneratorKind kind);
World *sample_find(const SampleService *sample, const char *name);

/* Waits for the world's turn, and has it until it is ended. */
void sample_take_turn(World *world);
void sample_end_turn(World *world);

Edit *sample_fill_edit(Shape shape, BlockId block);
Edit *sample_set_edit(VoxelPos pos, BlockId block);

/* Submits `count` edits with up to `size` of them unanswered, waits for all, and returns the voxels changed. */
uint64_t sample_submit_many(World *world, int count, int size, Edit *(*make)(void *context, int number), void *context);
uint64_t sample_submit(World *world, Edit *edit);
