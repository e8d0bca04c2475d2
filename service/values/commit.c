#include "service/values/commit.h"

#include <inttypes.h>

void commit_note_free(CommitNote *note)
{
    free(note->actor);
    free(note->label);
    free(note->meta);
    free(note->by);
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
    data_list_free(&commit->data);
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

void commit_add_datum(Commit *commit, VoxelPos pos, Bytes json)
{
    commit->truncated |= commit->data.bytes + json.size > COMMIT_DATA_BYTES_MAX;
    if (commit->truncated)
        drop_changes(commit);
    else
        data_list_add(&commit->data, pos, json, commit->revision);
}

bool change_touches(const ChunkChange *change, VoxelBox box)
{
    return box_encloses(box, change->reach.box) ||
           (box_overlaps(box, change->reach.box) && diff_touches(change->diff, change->pos, box));
}

bool commit_touches(const Commit *commit, VoxelBox box)
{
    if (!box_overlaps(box, outcome_box(&commit->outcome))) return false;
    for (uint32_t i = 0; i < commit->change_count; i++)
        if (change_touches(&commit->changes[i], box)) return true;
    for (size_t i = 0; i < commit->data.count; i++)
        if (box_contains(box, commit->data.items[i].pos)) return true;
    return commit->truncated;
}

size_t commit_bytes(const Commit *commit)
{
    const CommitNote *note = &commit->note;
    return sizeof *commit + commit->run_count * sizeof(Run) + commit->change_count * sizeof(ChunkChange) +
           (commit->outcome.blocks.chunk_count + commit->outcome.data.chunk_count) * sizeof(ChunkPos) +
           commit->data.bytes + (commit->outcome.removed.count + commit->outcome.placed.count) * sizeof(BlockCount) +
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
    outcome_encode_blocks(&commit->outcome, bytes);
    /* An older reader can pass these over. Data raises the format by its own rows. */
    if (commit->note.kind == COMMIT_EDIT && !commit->note.by && !commit->outcome.data.changed) return;
    buffer_put_varint(bytes, commit->note.kind);
    buffer_put_string(bytes, commit->note.by);
    outcome_encode_data(&commit->outcome, bytes);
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
    commit->outcome = outcome_decode_blocks(&reader);
    if (reader_left(&reader)) commit->note.kind = (CommitKind)reader_varint(&reader);
    if (reader_left(&reader)) {
        commit->note.by = reader_string(&reader);
        outcome_decode_data(&reader, &commit->outcome);
    }
    *decoded = reader.failed ? NULL : commit;
    if (*decoded) return STATUS_OK;
    commit_release(commit);
    return FAIL(STATUS_DAMAGED, "the log record of revision %" PRId64 " is missing or malformed", revision);
}
