/* forwarded_edits.h: on a follower, a socket's edit goes to the primary as a POST. They go one at a time, so that they
 * keep their order, and each is answered once this follower has it. Private to this folder. Threads: the shard's. */
#pragma once

#include "api/ws/peer.h"

/* Whoever makes the edit writes `answer`, and returns the errand. */
typedef struct {
    Errand errand;
    char *id;
    int64_t text_bytes;
    Buffer answer;
} WaitingEdit;

/* One peer's. `{0}` is empty. */
typedef struct {
    struct ForwardedEdit *first, *last;
} ForwardedEdits;

/* Takes over `body`. `key` may be NULL. */
void forwarded_edits_add(ForwardedEdits *queue, WaitingEdit *waiting, Buffer body, const char *key);
