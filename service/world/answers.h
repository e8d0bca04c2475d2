/* answers.h: the receipts of edits that carried an idempotency key. Private to this folder.
 * An answer is stored in the same transaction as its commit, so a retry can never apply an edit twice.
 * Threads: whoever has the world's turn. */
#pragma once

#include "service/world/batch.h"

/* Sets `receipt->replayed`, and fills it, if the edit's key was answered before. Fails if that was another request. */
Status answers_recall(const Batch *batch, const Edit *edit, Receipt *receipt);
void answers_record(Batch *batch, const Edit *edit, const Receipt *receipt);

/* For upkeep, from any thread: whether a stored answer is over a day old. */
bool answers_expired(Bytes value, int64_t now_ms);
