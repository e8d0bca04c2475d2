#include "service/values/commit.h"

#include <inttypes.h>

void commit_note_free(CommitNote *note)
{
    free(note->actor);
    free(note->label);
    free(note->meta);
    *note = (CommitNote){.tick = TICK_NONE};
}

Commit *commit_create(int64_t revision)
{
    Commit *commit = memory_alloc(sizeof *commit);
    *commit = (Commit){.references = 1, .revision = revision, .note.tick = TICK_NONE};
    return commit;
}

const Commit *commit_retain(const Commit *commit)
{
    atomic_fetch_add_explicit(&((Commit *)commit)->references, 1, memory_order_relaxed);
    return commit;
}

static void drop_changes(Commit *commit)
{
    for (uint32_t i = 0; i < commit->change_count; i++) free(commit->changes[i].diff.runs);
    free(commit->changes);
    commit->changes = NULL;
    commit->change_count = 0;
    commit->run_count = 0;
}

void commit_release(const Commit *commit)
{
    Commit *owned = (Commit *)commit;
    if (!owned || atomic_fetch_sub(&owned->references, 1) != 1) return;
    drop_changes(owned);
    commit_note_free(&owned->note);
    outcome_free(&owned->outcome);
    free(owned);
}

void commit_add_change(Commit *commit, ChunkPos pos, Diff diff, const Reach *reach)
{
    if (commit->truncated || commit->run_count + diff.count > COMMIT_RUNS_MAX) {
        drop_changes(commit);
        commit->truncated = true;
        return;
    }
    commit->run_count += diff.count;
    diff.runs = memory_copy(diff.runs, diff.count * sizeof *diff.runs);
    *ARRAY_PUSH(commit->changes, commit->change_count) = (ChunkChange){pos, diff, *reach};
}

size_t commit_bytes(const Commit *commit)
{
    const CommitNote *note = &commit->note;
    return sizeof *commit + commit->run_count * sizeof(Run) + commit->change_count * sizeof(ChunkChange) +
           commit->outcome.chunk_count * sizeof(ChunkPos) +
           (commit->outcome.removed.count + commit->outcome.placed.count) * sizeof(BlockCount) +
           (note->actor ? strlen(note->actor) : 0) + (note->label ? strlen(note->label) : 0) +
           (note->meta ? strlen(note->meta) : 0);
}

void commit_encode(const Commit *commit, Buffer *bytes)
{
    buffer_put_varint(bytes, (uint64_t)commit->time_ms);
    buffer_put_varint(bytes, (uint64_t)(commit->note.tick + 1));
    buffer_put_string(bytes, commit->note.actor);
    buffer_put_string(bytes, commit->note.label);
    buffer_put_string(bytes, commit->note.meta);
    outcome_encode(&commit->outcome, bytes);
    /* An older reader loses nothing by passing it over, so it needs no newer format. */
    if (commit->note.kind != COMMIT_EDIT) buffer_put_varint(bytes, commit->note.kind);
}

Status commit_decode(Bytes bytes, int64_t revision, Commit **decoded)
{
    Reader reader = reader_over(bytes);
    Commit *commit = commit_create(revision);
    commit->time_ms = (int64_t)reader_varint(&reader);
    commit->note.tick = (int64_t)(reader_varint(&reader) - 1);
    commit->note.actor = reader_string(&reader);
    commit->note.label = reader_string(&reader);
    commit->note.meta = reader_string(&reader);
    commit->outcome = outcome_decode(&reader);
    if (reader_left(&reader)) commit->note.kind = (CommitKind)reader_varint(&reader);
    *decoded = reader.failed ? NULL : commit;
    if (*decoded) return STATUS_OK;
    commit_release(commit);
    return FAIL(STATUS_DAMAGED, "the log record of revision %" PRId64 " is missing or malformed", revision);
}
