#include "api/access/grant.h"

#include "service/base/text.h"
#include "service/runtime/clock.h"

const char *const scope_names[SCOPE_COUNT] = {"none", "read", "write", "admin"};

Grant *grant_create(Scope scope, size_t world_count)
{
    Grant *grant = shared_create(sizeof *grant + world_count * sizeof grant->worlds[0]);
    grant->from_token = false;
    grant->subject[0] = '\0';
    grant->scope = scope;
    grant->expires_ms = INT64_MAX;
    grant->region = box_everywhere;
    grant->max_voxels = UINT64_MAX;
    grant->all_worlds = true;
    grant->world_count = world_count;
    return grant;
}

Status grant_require(const Grant *grant, Scope scope)
{
    if (grant->from_token && clock_now_ms() >= grant->expires_ms)
        return FAIL(STATUS_UNAUTHORIZED, "the token has expired; get a new one");
    if (grant->scope >= scope) return STATUS_OK;
    if (!grant->from_token)
        return FAIL(STATUS_UNAUTHORIZED,
                    "this needs a token with the scope %s: send it as \"Authorization: Bearer TOKEN\"; `voxeld token` "
                    "makes one",
                    scope_names[scope]);
    return FAIL(STATUS_FORBIDDEN, "this needs the scope %s, and the token has %s", scope_names[scope],
                scope_names[grant->scope]);
}

Status grant_require_token(const Grant *grant)
{
    if (grant->from_token || grant->scope == SCOPE_ADMIN) return STATUS_OK;
    return FAIL(STATUS_UNAUTHORIZED,
                "this is not public: send a token as \"Authorization: Bearer TOKEN\"; `voxeld token` makes one");
}

Status grant_require_all_worlds(const Grant *grant, const char *action)
{
    if (grant->all_worlds) return STATUS_OK;
    return FAIL(STATUS_FORBIDDEN, "%s covers every world, so it needs a token without the claim worlds", action);
}

static bool includes_world(const Grant *grant, const char *name_or_id)
{
    for (size_t i = 0; i < grant->world_count; i++)
        if (text_equal_caseless(grant->worlds[i], name_or_id)) return true;
    return grant->all_worlds;
}

Status grant_require_name(const Grant *grant, const char *name)
{
    return includes_world(grant, name) ? STATUS_OK
                                       : FAIL(STATUS_FORBIDDEN, "the token's worlds do not include \"%.100s\"", name);
}

Status grant_require_world(const Grant *grant, const World *world)
{
    return includes_world(grant, world_info(world)->id) ? STATUS_OK
                                                        : grant_require_name(grant, world_info(world)->name);
}

Status grant_find_world(const Grant *grant, Service *service, const char *name_or_id, World **world)
{
    Status status = registry_find(service_registry(service), name_or_id, world);
    if (status == STATUS_OK && grant_require_world(grant, *world) == STATUS_OK) return STATUS_OK;
    world_release(*world);
    *world = NULL;
    TRY(grant_require_name(grant, name_or_id));
    return status;
}

static void replace_text(char **text, const char *with)
{
    free(*text);
    *text = memory_copy_text(with);
}

/* The edit goes on with the world's id, so that what it reads later is the world that was checked. A source that is
 * missing fails later too, unless the edit is a retry whose answer is stored. */
static Status check_source(const Grant *grant, Service *service, CopySource *source)
{
    World *world;
    Status status = grant_find_world(grant, service, source->world, &world);
    if (status == STATUS_OK) replace_text(&source->world, world_info(world)->id);
    world_release(world);
    return status == STATUS_WORLD_NOT_FOUND ? STATUS_OK : status;
}

/* An edit that obeys zones already is one that says "as". */
static Status name_actor(const Grant *grant, Edit *edit)
{
    const bool is_another = edit->note.actor && strcmp(edit->note.actor, grant->subject) != 0;
    if (edit->obeys_zones && grant->scope != SCOPE_ADMIN)
        return FAIL(STATUS_FORBIDDEN, "as needs the scope admin, and the token has %s", scope_names[grant->scope]);
    if (is_another && !edit->obeys_zones)
        notes_add(&edit->notes, "The actor is the token's, \"%s\", and not \"%s\".%s", grant->subject, edit->note.actor,
                  grant->scope == SCOPE_ADMIN ? " To write for another, use as." : "");
    replace_text(edit->obeys_zones ? &edit->note.by : &edit->note.actor, grant->subject);
    edit->obeys_zones |= grant->scope != SCOPE_ADMIN;
    return STATUS_OK;
}

Status grant_apply_to_edit(const Grant *grant, Service *service, Edit *edit)
{
    TRY(grant_require(grant, SCOPE_WRITE));
    if (!grant->from_token) return STATUS_OK;
    TRY(name_actor(grant, edit));
    edit->allowed_region = grant->region;
    edit->allowed_voxels = grant->max_voxels;
    edit->may_add_blocks = grant->scope == SCOPE_ADMIN;
    for (size_t i = 0; i < edit->op_count; i++)
        if (edit->ops[i].kind == OP_COPY && edit->ops[i].source.world)
            TRY(check_source(grant, service, &edit->ops[i].source));
    if (edit->merge) TRY(check_source(grant, service, &edit->merge->source));

    if (!edit->revert || grant->scope == SCOPE_ADMIN) return STATUS_OK;
    char **actor = &edit->revert->select.actor;
    if (*actor && strcmp(*actor, grant->subject) != 0)
        return FAIL(STATUS_FORBIDDEN,
                    "reverting the commits of \"%s\" needs the scope admin; write allows only your own", *actor);
    replace_text(actor, grant->subject);
    return STATUS_OK;
}
