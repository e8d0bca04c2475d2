/* inquiry.h: what a daemon asks of another on its own behalf, with a token that it signs itself. Private to this
 * folder. STATUS_INVALID means that the settings are wrong, and that waiting will not help. Threads: any but the
 * uplink's; they wait for the answer. */
#pragma once

#include "api/cluster/options.h"
#include "api/cluster/uplink.h"

typedef struct {
    Part part;
    Lineage lineage; /* without its role */
    JournalPosition position;
    bool has_tokens;
} Answer;

/* It takes two seconds at most. */
Status inquiry_ask(Uplink *uplink, const TokenRules *tokens, const Address *address, Answer *answer);

/* Writes the daemon's backup to `file`. Once a second it calls `goes_on`, and gives up if that says no. */
Status inquiry_fetch_backup(Uplink *uplink, const TokenRules *tokens, const Address *address, int file,
                            bool (*goes_on)(void *context), void *context);
