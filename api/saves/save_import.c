#include "api/saves/save_import.h"

#include "api/command/target.h"
#include "api/saves/report.h"
#include "api/wire/json_out.h"
#include "service/base/text.h"
#include "service/runtime/thread.h"
#include "service/voxel/formats/common/scene.h"

#include <inttypes.h>

enum {
    THREADS_MAX = 1024,
    /* How far back the log is read for parts that the world has. An older part is merely sent again. */
    LOOK_BACK_COMMITS = 20000,
    LOOK_BACK_COMMITS_A_REGION = 8,
};

typedef struct {
    Remote *remote;
    const char *world_name;
    Buffer world; /* its path */
    int64_t oldest_revision;
    bool is_whole, as_json, has_tried_spawn;
    Failure spawn_refusal;
    TransferPlan plan;
    SaveReport report;
} SaveImport;

static Status read_flags(const Arguments *arguments, SaveImport *import)
{
    for (const char *const *name = NAMES("--rotate", "--mirror", "--idempotency-key"); *name; name++)
        if (flag_text(arguments, *name)) return FAIL(STATUS_INVALID, "%s is for files, and not for a save", *name);
    if (!text_is_printable(import->world_name)) return FAIL(STATUS_INVALID, "--world must be printable UTF-8 text");
    TransferPlan *plan = &import->plan;
    VoxelPos min = {{0}}, max = {{0}}, at;
    const bool has_box = flag_text(arguments, "--min") || flag_text(arguments, "--max");
    if (has_box) {
        TRY(field_voxel(required(&arguments->flags, "--min"), &min));
        TRY(field_voxel(required(&arguments->flags, "--max"), &max));
        plan->box = box_between(min, max);
        min = plan->box.min;
    }
    at = min;
    if (flag_text(arguments, "--at")) TRY(field_voxel(flag(arguments, "--at"), &at));
    for (int axis = 0; axis < 3; axis++) plan->offset.axis[axis] = at.axis[axis] - min.axis[axis];
    import->is_whole = !has_box && !flag_text(arguments, "--at");
    TRY(flag_count(arguments, "--threads", THREADS_MAX, &plan->thread_count));
    TRY(field_bool(flag(arguments, "--dry-run"), &import->report.is_dry));
    return field_bool(flag(arguments, "--json"), &import->as_json);
}

/* Takes the body. */
static Status send_json(Remote *remote, const char *method, Bytes target, Buffer *body)
{
    const Status status = remote_call_patiently(
        remote,
        &(Call){.method = method, .target = target, .body = buffer_bytes(body), .content_type = "application/json"});
    buffer_free(body);
    return status;
}

static bool reply_has_code(const Remote *remote, const char *code)
{
    const char *given = json_string_value(json_object_get(remote_json(remote), "code"));
    return given && strcmp(given, code) == 0;
}

static Status create_world(SaveImport *import)
{
    if (import->report.is_dry)
        return FAIL(STATUS_INVALID, "there is no world \"%s\" to compare with, and a dry run makes none",
                    import->world_name);
    Buffer body = {0};
    out_open(&body, NULL, '{');
    out_text(&body, "name", import->world_name);
    out_text(&body, "generator", "empty");
    out_close(&body, '}');
    TRY(send_json(import->remote, "POST", TARGET("/v1/worlds"), &body));
    import->report.has_created = true;
    return STATUS_OK;
}

static Status find_world(SaveImport *import)
{
    buffer_put_text(&import->world, "/v1/worlds");
    target_add_segment(&import->world, import->world_name);
    const Call get = {.method = "GET", .target = buffer_bytes(&import->world)};
    Status status = remote_call_patiently(import->remote, &get);
    if (status != STATUS_OK && reply_has_code(import->remote, "world_not_found")) status = create_world(import);
    TRY(status);
    json_int_t revision, oldest;
    if (json_unpack((json_t *)remote_json(import->remote), "{sI sI}", "revision", &revision, "oldest_revision",
                    &oldest))
        return FAIL(STATUS_INVALID, "the reply is not a world; check --url");
    import->report.revision_before = revision;
    import->oldest_revision = oldest;
    return STATUS_OK;
}

/* Pruning may overtake the reading, and then every part is sent. */
static Status find_held_parts(SaveImport *import)
{
    const int64_t revision = import->report.revision_before;
    const int64_t look_back = LOOK_BACK_COMMITS + (int64_t)import->plan.save->region_count * LOOK_BACK_COMMITS_A_REGION;
    if (revision == 0) return STATUS_OK;
    const Status status = held_parts_read(import->remote, buffer_bytes(&import->world),
                                          GREATER(import->oldest_revision, revision - look_back), import->plan.offset,
                                          &import->plan.held);
    if (status == STATUS_OK || !reply_has_code(import->remote, "pruned")) return status;
    held_parts_free(&import->plan.held);
    import->plan.held = (HeldParts){0};
    return STATUS_OK;
}

static VoxelPos in_world(const SaveImport *import, VoxelPos pos)
{
    for (int axis = 0; axis < 3; axis++) pos.axis[axis] += import->plan.offset.axis[axis];
    return pos;
}

/* The land matters more, so a spawn that is refused is only mentioned, once the land is in. */
static void set_spawn(SaveImport *import, VoxelPos spawn)
{
    Buffer body = {0};
    out_open(&body, NULL, '{');
    out_integers(&body, "spawn", spawn.axis, 3);
    out_close(&body, '}');
    import->has_tried_spawn = true;
    import->report.spawn = spawn;
    failure_capture(&import->spawn_refusal, send_json(import->remote, "PATCH", buffer_bytes(&import->world), &body));
    import->report.has_spawn = import->spawn_refusal.status == STATUS_OK;
}

static void take_saved_spawn(SaveImport *import)
{
    LevelSpawn spawn;
    const Status status = save_read_spawn(import->plan.save, &spawn);
    if (status != STATUS_OK && status != STATUS_NOT_FOUND)
        terminal_line(stderr, "The spawn was not read from level.dat: %s", status_detail());
    if (status == STATUS_OK && strcmp(spawn.dimension, import->plan.save->dimension) == 0 &&
        box_contains(import->plan.box, spawn.pos))
        set_spawn(import, in_world(import, spawn.pos));
}

static void spawn_on_land(SaveImport *import)
{
    enum { HEIGHT = SECTIONS_MAX / 2 * SECTION_SIDE };
    const VoxelPos middle = in_world(import, import->report.totals.middle);
    Buffer target = {0};
    buffer_put(&target, import->world.data, import->world.size);
    buffer_printf(&target, "/heightmap?min=%" PRId64 ",%" PRId64 ",%" PRId64 "&max=%" PRId64 ",%" PRId64 ",%" PRId64,
                  middle.x, middle.y - HEIGHT, middle.z, middle.x, middle.y + HEIGHT, middle.z);
    json_int_t top;
    if (remote_call_patiently(import->remote, &(Call){.method = "GET", .target = buffer_bytes(&target)}) == STATUS_OK &&
        json_unpack((json_t *)remote_json(import->remote), "{s[[I]]}", "heights", &top) == 0)
        set_spawn(import, (VoxelPos){{middle.x, top + 1, middle.z}});
    buffer_free(&target);
}

static Status transfer(SaveImport *import, const Arguments *arguments)
{
    Buffer target = {0};
    target_add_world(&target, arguments, "imports");
    target_add_parameter(&target, "air", "true");
    target_add_flags(&target, arguments, NAMES("dry_run", "actor", "tick", "label"));
    import->plan.target = buffer_bytes(&target);
    const Status status = transfer_run(import->remote, &import->plan, &import->report.totals);
    buffer_free(&target);
    if (status == STATUS_OK || import->report.is_dry || import->report.totals.commits == 0) return status;
    return FAIL(status, "%s. What was imported stays; run the same command again to carry on", status_detail());
}

static Status check_box(const TransferPlan *plan)
{
    const int64_t side = REGION_SIDE * SECTION_SIDE;
    for (const SaveRegion *region = plan->save->regions; region < plan->save->regions + plan->save->region_count;
         region++) {
        const int64_t x = region->pos.x * side, z = region->pos.z * side;
        if (box_overlaps(plan->box, (VoxelBox){{{x, VOXEL_MIN, z}}, {{x + side - 1, VOXEL_MAX, z + side - 1}}}))
            return STATUS_OK;
    }
    return FAIL(STATUS_INVALID,
                "no region of the save lies between --min and --max; give them in the game's block coordinates");
}

/* A piece of a save does not move the spawn of a world that is in use. */
static Status import_opened(SaveImport *import, const Arguments *arguments)
{
    SaveReport *report = &import->report;
    TRY(check_box(&import->plan));
    TRY(find_world(import));
    TRY(find_held_parts(import));
    const bool is_new = report->revision_before == 0;
    if (!report->is_dry && (is_new || import->is_whole)) take_saved_spawn(import);
    TRY(transfer(import, arguments));
    if (report->has_created && !import->has_tried_spawn && report->totals.middle_weight) spawn_on_land(import);
    if (import->spawn_refusal.status != STATUS_OK)
        terminal_line(stderr, "The spawn was not set: %s", import->spawn_refusal.detail);
    report_print(report, import->as_json);

    const uint64_t bad_columns = report->totals.counts[COUNT_BAD], bad_regions = report->totals.bad_regions;
    if (bad_regions)
        return FAIL(STATUS_INVALID, "skipped %" PRIu64 " bad region %s and %" PRIu64 " other bad %s", bad_regions,
                    plural(bad_regions, "file", "files"), bad_columns, plural(bad_columns, "chunk", "chunks"));
    if (!bad_columns) return STATUS_OK;
    return FAIL(STATUS_INVALID, "skipped %" PRIu64 " bad %s", bad_columns, plural(bad_columns, "chunk", "chunks"));
}

Status save_import(Remote *remote, const Arguments *arguments)
{
    Save save;
    SaveImport import = {.remote = remote,
                         .world_name = flag_text(arguments, "--world"),
                         .plan = {.save = &save, .box = box_everywhere, .thread_count = thread_usable_cores()},
                         .report.save = &save};
    TRY(read_flags(arguments, &import));
    Status status = save_open(arguments->operands[0], flag_text(arguments, "--dimension"), &save);
    if (status == STATUS_OK) status = import_opened(&import, arguments);
    save_close(&save);
    held_parts_free(&import.plan.held);
    buffer_free(&import.world);
    return status;
}
