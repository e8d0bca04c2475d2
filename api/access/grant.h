/* grant.h: what a caller may do, alike on HTTP and on sockets. Threads: any; a grant is immutable. */
#pragma once

#include "service/service.h"
#include "service/write/edit.h"

/* Each includes those before it. */
typedef enum { SCOPE_NONE, SCOPE_READ, SCOPE_WRITE, SCOPE_ADMIN, SCOPE_COUNT } Scope;

extern const char *const scope_names[SCOPE_COUNT];

/* A shared object: release it with shared_release(). */
typedef struct {
    Shared shared;
    bool from_token;
    char subject[LIMIT_LABEL_BYTES + 1];
    Scope scope;
    int64_t expires_ms;
    VoxelBox region;
    uint64_t max_voxels;
    bool all_worlds;
    size_t world_count;
    char worlds[][LIMIT_WORLD_NAME_BYTES + 1]; /* names or ids */
} Grant;

/* Unlimited within its scope, with room to list worlds. */
Grant *grant_create(Scope scope, size_t world_count);

/* STATUS_UNAUTHORIZED if it has expired or is no token's, else STATUS_FORBIDDEN. */
Status grant_require(const Grant *grant, Scope scope);
/* Refuses one that public reading alone gave. */
Status grant_require_token(const Grant *grant);
/* `action` is as in "a backup". */
Status grant_require_all_worlds(const Grant *grant, const char *action);
Status grant_require_name(const Grant *grant, const char *name);
Status grant_require_world(const Grant *grant, const World *world);
/* As registry_find(). A world that the grant does not cover is refused alike whether it exists or not. */
Status grant_find_world(const Grant *grant, Service *service, const char *name_or_id, World **world);

/* Makes the edit the token's own, within its limits, and checks the worlds that it copies from. */
Status grant_apply_to_edit(const Grant *grant, Service *service, Edit *edit);
