/* troupe.h: the movers that one socket shows at one moment. Threads: any, as a troupe is immutable. */
#pragma once

#include "api/wire/field.h"
#include "service/runtime/entropy.h"

enum { TROUPE_MOVERS_MAX = 4096, TROUPE_BYTES_MAX = 768 << 10, MOVER_KEY_BYTES_MAX = 64, MOVER_STATE_BYTES_MAX = 1024 };

typedef struct {
    uint64_t id;
    uint64_t hash; /* of its text */
    VoxelPos voxel;
    uint32_t offset, size; /* of its text, from the Mover itself: the JSON that subscribers are sent */
} Mover;

/* A shared object: release it with shared_release(). */
typedef struct {
    Shared shared;
    uint64_t source; /* stands for the socket, on every daemon */
    char world_id[UUID_BYTES];
    uint32_t count;
    Mover movers[]; /* by rising id, and then their texts */
} Troupe;

static inline Bytes mover_text(const Mover *mover)
{
    return (Bytes){(const uint8_t *)mover + mover->offset, mover->size};
}

Troupe *troupe_create_empty(const char *world_id, uint64_t source);
/* From a list of movers. `actor` may be NULL. */
Status troupe_from_json(Field list, const char *world_id, uint64_t source, const char *actor, Troupe **troupe);

/* Between daemons, troupes go one after another as they lie in memory. */
void troupe_encode(const Troupe *troupe, Buffer *bytes);
/* NULL at the end, or if what comes is malformed. */
Troupe *troupe_decode(Reader *reader);
