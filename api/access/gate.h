/* gate.h: who gets in.
 *
 * With a secret, callers show tokens. Without one the daemon is open, which is allowed on loopback only; it then
 * refuses foreign Host and Origin headers, because any web page can make a browser send requests to loopback.
 * Threads: any. */
#pragma once

#include "api/access/token.h"

/* The texts must outlive the gate. Lists are separated by commas, and each may be NULL. */
typedef struct {
    TokenRules tokens;
    bool public_read;
    const char *allowed_origins; /* for CORS; "*" is any */
    const char *allowed_hosts;   /* names besides loopback's that an open daemon answers to */
    int64_t requests_per_second; /* for each token's subject, except admins; 0 is no limit */
} GateOptions;

typedef struct Gate Gate;

Gate *gate_create(const GateOptions *options);
void gate_destroy(Gate *gate);
bool gate_is_open(const Gate *gate);

/* Either header may be NULL. */
Status gate_check_source(const Gate *gate, const char *host, const char *origin);
bool gate_shares_with(const Gate *gate, const char *origin);
bool gate_shares_with_any(const Gate *gate);

/* A reference to the grant of a caller with this token, or with none if it is NULL. Good tokens are remembered. */
Status gate_admit(const Gate *gate, const char *token, const Grant **grant);
/* Counts one request against the caller's rate. Callers without a token are told apart by their address. */
Status gate_charge(Gate *gate, const Grant *grant, uint64_t address_hash);
