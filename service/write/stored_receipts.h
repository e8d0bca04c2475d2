/* stored_receipts.h: the receipts of edits that carried an idempotency key.
 * A receipt is stored in the same transaction as its commit, so a retry can never apply an edit twice.
 * Threads: whoever has the world's turn. */
#pragma once

#include "service/write/pending.h"

/* Sets `receipt->replayed`, and fills it, if the edit's key was answered before. Fails if that was another request. */
Status stored_receipts_recall(const PendingCommits *pending, const Edit *edit, Receipt *receipt);
void stored_receipts_record(PendingCommits *pending, const Edit *edit, const Receipt *receipt);

/* For upkeep, from any thread: whether a stored receipt is over a day old. */
bool stored_receipts_expired(Bytes value, int64_t now_ms);
