#include "api/wire/world_json.h"

#include "api/wire/block_json.h"
#include "api/wire/json_out.h"
#include "api/wire/params_json.h"
#include "service/read/queries.h"
#include "service/voxel/families/naming.h"

#include <math.h>

#define VOXEL_SIZE_MIN 1e-6
#define VOXEL_SIZE_MAX 1e6
#define POSITION_MAX 1e15
#define AGE_SECONDS_MAX 1e12

Status retention_from_json(Field field, Retention *retention)
{
    double seconds = 0;
    *retention = (Retention){0};
    TRY(field_object(&field, NAMES("max_revisions", "max_age_seconds")));
    TRY(field_integer(optional(&field, "max_revisions"), 1, INTEGER_MAX, &retention->max_revisions));
    TRY(field_number(optional(&field, "max_age_seconds"), 0.001, AGE_SECONDS_MAX, &seconds));
    retention->max_age_ms = llround(seconds * 1000);
    return STATUS_OK;
}

static Status read_blocks(Field list, BlockTable *blocks)
{
    size_t count;
    TRY(field_list(&list, BLOCK_TYPES_MAX - BLOCK_BUILTIN_COUNT, &count));
    for (size_t i = 0; i < count; i++) {
        const Field item = field_item(&list, i);
        BlockType type;
        char *meta = NULL;
        const Status read = block_from_json(&item, &type, &meta);
        const bool is_added = read == STATUS_OK && block_check_family(blocks, &type) == STATUS_OK &&
                              block_table_add(blocks, &type, NULL) == STATUS_OK;
        free(meta);
        TRY(read);
        if (!is_added) return FIELD_FAIL(STATUS_INVALID, &item, "cannot be added: %s", status_detail());
    }
    return STATUS_OK;
}

Status world_plan_from_json(const Field *object, WorldPlan **created)
{
    *created = NULL;
    TRY(field_object(object, NAMES("name", "generator", "seed", "params", "bounds", "voxel_size", "position", "blocks",
                                   "retention")));
    const char *name = "";
    int kind = GENERATOR_TERRAIN;
    uint32_t random_seed;
    entropy_fill(&random_seed, sizeof random_seed);
    int64_t seed = random_seed >> 1;
    TRY(field_text(required(object, "name"), LIMIT_WORLD_NAME_BYTES, &name));
    TRY(field_keyword(optional(object, "generator"), generator_names, GENERATOR_COUNT, &kind));
    TRY(field_integer(optional(object, "seed"), -INTEGER_MAX, INTEGER_MAX, &seed));

    WorldPlan *plan = *created = world_plan_create(name, (GeneratorKind)kind, seed);
    WorldSettings *settings = &plan->settings;
    const Field bounds = optional(object, "bounds");
    settings->bounded = bounds.value != NULL;
    TRY(field_object(&bounds, NAMES("min", "max")));
    TRY(field_box(&bounds, settings->bounded, &settings->generator.bounds));
    TRY(field_number(optional(object, "voxel_size"), VOXEL_SIZE_MIN, VOXEL_SIZE_MAX, &settings->voxel_size));
    TRY(field_triple(optional(object, "position"), -POSITION_MAX, POSITION_MAX, settings->position.axis));
    TRY(retention_from_json(optional(object, "retention"), &plan->retention));
    TRY(read_blocks(optional(object, "blocks"), plan->blocks));
    return params_from_json(optional(object, "params"), plan->blocks, &settings->generator);
}

static void put_settings(Buffer *out, const WorldSettings *settings, const BlockTable *blocks)
{
    out_text(out, "generator", generator_names[settings->generator.kind]);
    out_integer(out, "generator_version", settings->generator.version);
    out_integer(out, "seed", settings->generator.seed);
    params_put(out, &settings->generator, blocks);
    if (settings->bounded) {
        out_open(out, "bounds", '{');
        out_box_fields(out, settings->generator.bounds);
        out_close(out, '}');
    } else {
        out_raw(out, "bounds", NULL);
    }
    out_number(out, "voxel_size", settings->voxel_size);
    out_numbers(out, "position", settings->position.axis);
}

static void put_limit(Buffer *out, const char *key, double limit)
{
    if (limit > 0)
        out_number(out, key, limit);
    else
        out_raw(out, key, NULL);
}

void world_put_retention(Buffer *out, Retention retention)
{
    out_open(out, "retention", '{');
    put_limit(out, "max_revisions", (double)retention.max_revisions);
    put_limit(out, "max_age_seconds", (double)retention.max_age_ms / 1000);
    out_close(out, '}');
}

void world_put_parent(Buffer *out, const WorldInfo *info)
{
    if (info->fork_depth == 0) {
        out_raw(out, "parent", NULL);
        return;
    }
    out_open(out, "parent", '{');
    out_text(out, "id", info->parent_id);
    out_text(out, "name", info->parent_name);
    out_integer(out, "revision", info->parent_revision);
    out_close(out, '}');
}

static void put_world(Buffer *out, const WorldInfo *info, View *view, Standing standing, int64_t edited)
{
    const VoxelPos spawn = standing.spawn.is_chosen ? standing.spawn.pos : query_spawn(view);
    const int64_t generated = (int64_t)land_stored_chunks(world_land(view->world));

    out_open(out, NULL, '{');
    out_text(out, "id", info->id);
    out_text(out, "name", info->name);
    put_settings(out, &info->settings, view->blocks);
    world_put_retention(out, standing.retention);
    out_time(out, "created", info->created_ms);
    out_integer(out, "revision", view->revision);
    out_integer(out, "oldest_revision", LESSER(standing.oldest, view->revision));
    world_put_parent(out, info);
    out_integers(out, "spawn", spawn.axis, 3);
    out_integer(out, "stored_chunks", generated + edited);
    out_integer(out, "generated_chunks", generated);
    out_integer(out, "edited_chunks", edited);
    out_close(out, '}');
}

Status world_to_json(Buffer *out, World *world)
{
    View view;
    TRY(view_open(world, REVISION_NEWEST, &view));
    Standing standing = world_standing(world);
    standing.oldest = world_oldest_revision(world);
    put_world(out, world_info(world), &view, standing, (int64_t)world_head(world).edited_chunks);
    view_close(&view);
    return STATUS_OK;
}

Status world_new_fork_to_json(Buffer *out, World *parent, const WorldInfo *info, Standing standing)
{
    View view;
    TRY(view_open(parent, info->parent_revision, &view));
    put_world(out, info, &view, standing, 0);
    view_close(&view);
    return STATUS_OK;
}
