#include "tests/unit/sample_service.h"

#include "service/runtime/latch.h"
#include "tests/unit/scratch_folder.h"

#include <semaphore.h>
#include <stdio.h>

void must(Status status)
{
    if (status == STATUS_OK) return;
    fprintf(stderr, "unexpected failure: %s\n", status_detail());
    abort();
}

/* So that an edit needs only its world. */
static Service *open_services[8];

static void swap_service(const Service *old, Service *now)
{
    size_t place = 0;
    while (place < COUNT_OF(open_services) && open_services[place] != old) place++;
    if (place < COUNT_OF(open_services)) open_services[place] = now;
}

static Service *service_of(const World *world)
{
    for (size_t i = 0; i < COUNT_OF(open_services); i++)
        if (open_services[i] && registry_home(service_registry(open_services[i]))->database == world_database(world))
            return open_services[i];
    abort();
}

SampleService sample_service_open(void)
{
    SampleService sample = {scratch_folder_create(), service_options(), NULL};
    sample.options.data_path = sample.path;
    must(service_open(&sample.options, &sample.service));
    swap_service(NULL, sample.service);
    return sample;
}

void sample_service_reopen(SampleService *sample)
{
    swap_service(sample->service, NULL);
    service_close(sample->service);
    must(service_open(&sample->options, &sample->service));
    swap_service(NULL, sample->service);
}

void sample_service_close(SampleService *sample)
{
    swap_service(sample->service, NULL);
    service_close(sample->service);
    scratch_folder_remove(sample->path);
}

Store *sample_store(const SampleService *sample)
{
    return registry_home(service_registry(sample->service))->database->store;
}

GeneratedStore *sample_generated(const SampleService *sample)
{
    return lands_store(registry_home(service_registry(sample->service))->lands);
}

World *sample_world(const SampleService *sample, const char *name, GeneratorKind kind)
{
    WorldPlan *plan = world_plan_create(name, kind, 1);
    World *world;
    must(catalog_create(service_catalog(sample->service), plan, &world));
    world_plan_free(plan);
    return world;
}

World *sample_find(const SampleService *sample, const char *name)
{
    World *world;
    must(registry_find(service_registry(sample->service), name, &world));
    return world;
}

typedef struct {
    Task task;
    Latch granted;
} TurnRequest;

static void grant(Task *task)
{
    latch_open(&CONTAINER_OF(task, TurnRequest, task)->granted);
}

void sample_take_turn(World *world)
{
    Service *service = service_of(world);
    TurnRequest request = {.granted = LATCH_CLOSED};
    sequencer_await_turn(service_sequencer(service), world, service_pool(service, LANE_ADMIN), &request.task, grant);
    latch_wait(&request.granted);
}

void sample_end_turn(World *world)
{
    sequencer_end_turn(service_sequencer(service_of(world)), world);
}

Edit *sample_fill_edit(Shape shape, BlockId block)
{
    Edit *edit = edit_create();
    edit_add_op(edit, OP_FILL)->fill = (Fill){shape, block, false};
    return edit;
}

Edit *sample_set_edit(VoxelPos pos, BlockId block)
{
    return sample_fill_edit(shape_box((VoxelBox){pos, pos}), block);
}

typedef struct {
    sem_t room;
    _Atomic uint64_t changed;
} Window;

static void on_answer(void *context, Status status, const Receipt *receipt)
{
    Window *window = context;
    must(status);
    window->changed += receipt->outcome.blocks.changed;
    sem_post(&window->room);
}

uint64_t sample_submit_many(World *world, int count, int size, Edit *(*make)(void *context, int number), void *context)
{
    Window window = {.changed = 0};
    sem_init(&window.room, 0, (unsigned)size);
    for (int number = 0; number < count + size; number++) {
        while (sem_wait(&window.room) != 0) continue;
        if (number < count)
            must(sequencer_submit(service_sequencer(service_of(world)), world, make(context, number), on_answer,
                                  &window));
    }
    sem_destroy(&window.room);
    return window.changed;
}

static Edit *hand_over(void *context, int number)
{
    (void)number;
    return context;
}

uint64_t sample_submit(World *world, Edit *edit)
{
    return sample_submit_many(world, 1, 1, hand_over, edit);
}
