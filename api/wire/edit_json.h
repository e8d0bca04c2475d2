/* edit_json.h: edits in JSON. Each reader adds to an Edit, which the caller frees, also on failure. Threads: any. */
#pragma once

#include "api/wire/field.h"
#include "service/write/edit.h"

/* The fields that edit_note_from_json() reads, for a list of known names. */
#define NOTE_FIELDS "actor", "as", "tick", "label", "meta", "dry_run"
#define EDIT_FIELDS NOTE_FIELDS, "ops", "expect", "expect_unchanged"

/* None of these checks the outermost object for unknown fields: its callers have their own to add. */
Status edit_note_from_json(const Field *object, Edit *edit);
Status edit_from_json(const Field *object, const BlockTable *blocks, Edit *edit);
Status revert_from_json(const Field *object, Edit *edit);
Status merge_from_json(const Field *object, Edit *edit);

/* "data", where null means something. */
Status op_data_from_json(const Field *object, Op *op);
/* "rotate", "mirror" and "air", leaving alone what is absent. */
Status placement_from_json(const Field *object, Placement *placement);
/* "after", "until", "actor", "min" and "max". The caller frees the actor. */
Status commit_filter_from_json(const Field *object, CommitFilter *filter);

/* "idempotency_key", of an edit in a message or a batch. */
Status edit_key_from_json(const Field *object, const char **key);
/* Such an edit as the body of a request of its own, without the fields that a retry may change. */
void edit_put_alone(Buffer *body, const Field *object);

/* Under a world's own path. Such an edit counts as a POST there, which is how a follower sends it on. */
#define EDITS_PATH "/edits"
/* Tells a retry from another request with the same idempotency key. `path` is the part after the world. */
uint64_t edit_fingerprint(const char *method, const char *path, Bytes arguments, Bytes body);
