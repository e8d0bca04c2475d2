/* world_json.h: worlds in JSON. Threads: any. */
#pragma once

#include "api/wire/field.h"
#include "service/base/bytes.h"
#include "service/manage/catalog.h"

/* The caller frees the plan, also on failure; it may then be NULL. */
Status world_plan_from_json(const Field *object, WorldPlan **created);
/* Absent or null keeps everything. */
Status retention_from_json(Field field, Retention *retention);

/* It looks at the land under the spawn point, so it does not belong on a network thread. */
Status world_to_json(Buffer *out, World *world);
/* The same for a fork that is about to be stored. */
Status world_new_fork_to_json(Buffer *out, World *parent, const WorldInfo *info, Standing standing);
/* Into an open object, as "retention" and "parent". */
void world_put_retention(Buffer *out, Retention retention);
void world_put_parent(Buffer *out, const WorldInfo *info);
