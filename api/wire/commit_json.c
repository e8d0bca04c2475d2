#include "api/wire/commit_json.h"

#include "api/wire/json_out.h"
#include "api/wire/problem.h"

#include <stdio.h>

void counts_to_json(Buffer *out, const char *key, BlockCounts counts, const BlockTable *blocks)
{
    out_open(out, key, '{');
    for (uint32_t i = 0; i < counts.count; i++)
        out_integer(out, blocks->types[counts.items[i].block]->name, (int64_t)counts.items[i].count);
    out_close(out, '}');
}

/* Rounded to 14 digits, so that 17 voxels of 0.1 m are 0.017 and not 0.017000000000000005. */
void volumes_to_json(Buffer *out, const char *key, BlockCounts counts, const BlockTable *blocks, double side)
{
    out_open(out, key, '{');
    for (uint32_t i = 0; i < counts.count; i++) {
        const BlockType *type = blocks->types[counts.items[i].block];
        char text[32];
        snprintf(text, sizeof text, "%.14g", (double)counts.items[i].count * side * side * side);
        out_raw(out, type->name, text);
    }
    out_close(out, '}');
}

bool has_volumes(const World *world)
{
    return world_info(world)->settings.bounded || world_info(world)->settings.voxel_size != 1;
}

void outcome_put_counts(Buffer *out, const Outcome *outcome, const BlockTable *blocks, const World *world)
{
    out_integer(out, "changed", (int64_t)outcome->blocks.changed);
    counts_to_json(out, "removed", outcome->removed, blocks);
    counts_to_json(out, "placed", outcome->placed, blocks);
    if (outcome->data.changed) out_integer(out, "data_changed", (int64_t)outcome->data.changed);
    if (!has_volumes(world)) return;
    out_open(out, "cubic_metres", '{');
    volumes_to_json(out, "removed", outcome->removed, blocks, world_info(world)->settings.voxel_size);
    volumes_to_json(out, "placed", outcome->placed, blocks, world_info(world)->settings.voxel_size);
    out_close(out, '}');
}

static void put_conflicting(Buffer *out, const Receipt *receipt)
{
    static const char *const sides[] = {"base", "ours", "theirs"};
    out_integer(out, "conflicts", receipt->conflicts);
    out_open(out, "conflicting", '[');
    for (Reader reader = reader_over(buffer_bytes(&receipt->conflicting)); reader_left(&reader) && !reader.failed;) {
        VoxelPos pos;
        for (int axis = 0; axis < 3; axis++) pos.axis[axis] = reader_signed(&reader);
        out_open(out, NULL, '{');
        out_integers(out, "pos", pos.axis, 3);
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            char name[BLOCK_NAME_MAX + 1] = "";
            reader_string_into(&reader, name, sizeof name);
            out_text(out, sides[side], name);
        }
        if (reader_u8(&reader)) out_bool(out, "data_differs", true);
        out_close(out, '}');
    }
    out_close(out, ']');
}

void receipt_put_fields(Buffer *out, const Receipt *receipt, const World *world, size_t chunk_bytes_max)
{
    const Outcome *outcome = &receipt->outcome;
    out_integer(out, "revision", receipt->revision);
    outcome_put_counts(out, outcome, receipt->blocks, world);

    out_open(out, "chunks", '[');
    uint32_t listed = 0;
    for (const size_t start = out->size;
         listed < outcome->blocks.chunk_count && out->size - start + 64 < chunk_bytes_max; listed++)
        OUT_INTEGERS(out, NULL, outcome->blocks.chunks[listed].x, outcome->blocks.chunks[listed].y,
                     outcome->blocks.chunks[listed].z);
    out_close(out, ']');
    if (listed < outcome->blocks.chunk_count) {
        out_bool(out, "truncated", true);
        out_box_fields(out, outcome->blocks.box);
    } else if (receipt->has_target) {
        out_box_fields(out, receipt->target);
    }

    if (receipt->added_block_count) {
        out_open(out, "added_blocks", '[');
        for (uint32_t i = 0; i < receipt->added_block_count; i++)
            out_text(out, NULL, receipt->blocks->types[receipt->first_added_block + i]->name);
        out_close(out, ']');
    }
    if (receipt->notes.size) {
        const char *notes = (const char *)receipt->notes.data;
        out_open(out, "notes", '[');
        for (size_t at = 0; at < receipt->notes.size; at += strlen(notes + at) + 1) out_text(out, NULL, notes + at);
        out_close(out, ']');
    }
    if (receipt->is_merge) put_conflicting(out, receipt);
    if (receipt->dry_run) out_bool(out, "dry_run", true);
    if (receipt->skipped >= 0) out_integer(out, "skipped", receipt->skipped);
}

void receipt_put_conflict(Buffer *out, Status status, const Receipt *receipt)
{
    if (status == STATUS_MERGE_CONFLICT && receipt) put_conflicting(out, receipt);
    if (!receipt || receipt->conflict.kind == CONFLICT_NONE ||
        (status != STATUS_EXPECTATION_FAILED && status != STATUS_FORBIDDEN))
        return;
    const Conflict *conflict = &receipt->conflict;
    out_open(out, "conflict", '{');
    if (conflict->kind == CONFLICT_ZONE) out_text(out, "zone", conflict->name);
    if (conflict->kind == CONFLICT_BOX)
        out_integer(out, "revision", conflict->revision);
    else
        out_integers(out, "pos", conflict->pos.axis, 3);
    if (conflict->kind == CONFLICT_BLOCK || conflict->kind == CONFLICT_DATA)
        out_text(out, "block", receipt->blocks->types[conflict->found]->name);
    if (conflict->kind == CONFLICT_BLOCK) out_text(out, "expected", conflict->name);
    if (conflict->kind == CONFLICT_DATA) out_integer(out, "data_revision", conflict->revision);
    if (conflict->has_op) out_integer(out, "op", (int64_t)conflict->op);
    out_close(out, '}');
}

void refusal_to_json(Buffer *out, Status status, const Receipt *receipt)
{
    out_open(out, NULL, '{');
    out_text(out, "title", problem_of(status).title);
    problem_put_fields(out, status);
    receipt_put_conflict(out, status, receipt);
    out_close(out, '}');
}

void commit_put_note(Buffer *out, const Commit *commit)
{
    out_time(out, "time", commit->time_ms);
    out_text(out, "actor", commit->note.actor);
    if (commit->note.by) out_text(out, "by", commit->note.by);
    if (commit->note.tick == TICK_NONE)
        out_raw(out, "tick", NULL);
    else
        out_integer(out, "tick", commit->note.tick);
    out_text(out, "label", commit->note.label);
    out_raw(out, "meta", commit->note.meta);
    if (commit->note.kind == COMMIT_REVERT) out_text(out, "kind", "revert");
    if (commit->note.kind == COMMIT_MERGE) out_text(out, "kind", "merge");
}

void commit_open_for_diff(Buffer *out, const Commit *commit, int64_t previous)
{
    out_open(out, NULL, '{');
    out_integer(out, "revision", commit->revision);
    out_integer(out, "previous", previous);
    commit_put_note(out, commit);
    out_integer(out, "changed", (int64_t)commit->outcome.blocks.changed);
}

void chunk_change_to_json(Buffer *out, ChunkPos pos, Diff diff, bool with_runs)
{
    out_open(out, NULL, '{');
    OUT_INTEGERS(out, "chunk", pos.x, pos.y, pos.z);
    if (with_runs) {
        out_open(out, "runs", '[');
        for (uint32_t i = 0; i < diff.count; i++)
            OUT_INTEGERS(out, NULL, diff.runs[i].index, diff.runs[i].length, diff.runs[i].block);
        out_close(out, ']');
    }
    out_close(out, '}');
}

void data_to_json(Buffer *out, const DataList *data, VoxelBox box)
{
    bool has_any = false;
    for (const Datum *datum = data->items; datum != data->items + data->count; datum++) {
        if (!box_contains(box, datum->pos)) continue;
        if (!has_any) out_open(out, "data", '[');
        has_any = true;
        out_open(out, NULL, '{');
        out_integers(out, "pos", datum->pos.axis, 3);
        out_raw(out, "data", datum->json);
        out_close(out, '}');
    }
    if (has_any) out_close(out, ']');
}

void stale_add(StaleSet *stale, const Reach *reach)
{
    for (int lod = 0; lod < LOD_COUNT; lod++)
        if (stale->lods >> lod & 1) reach_add_stale(reach, lod, &stale->nodes[lod]);
}

void stale_to_json(Buffer *out, StaleSet *stale)
{
    out_open(out, "stale", '[');
    for (int lod = 0; lod < LOD_COUNT; lod++) {
        PosMap *nodes = &stale->nodes[lod];
        pos_map_sort(nodes);
        for (uint32_t i = 0; i < nodes->count; i++)
            OUT_INTEGERS(out, NULL, lod, nodes->positions[i].x, nodes->positions[i].y, nodes->positions[i].z);
    }
    out_close(out, ']');
}

void stale_free(StaleSet *stale)
{
    for (int lod = 0; lod < LOD_COUNT; lod++) pos_map_free(&stale->nodes[lod]);
}

void commit_put_truncated(Buffer *out, size_t size, VoxelBox box)
{
    out->size = size;
    out_bool(out, "truncated", true);
    out_box_fields(out, box);
}
