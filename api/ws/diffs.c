#include "api/ws/diffs.h"

#include "api/wire/commit_json.h"
#include "api/wire/json_out.h"
#include "service/voxel/light/relighting.h"

/* A delivery costs about the same whatever its size, so waiting commits share a message, up to about this size. */
enum { MESSAGE_BYTES_ENOUGH = 60 << 10 };
/* A commit in more chunks than this has one box of light for them all. */
enum { LIGHT_BOXES_MAX = 64 };

static VoxelBox mesh_reach(const Interest *interest)
{
    return interest->lods ? box_grown_by_cells(interest->box, 31 - __builtin_clz(interest->lods), 1) : interest->box;
}

VoxelBox interest_reach(const Interest *interest)
{
    return interest->with_light ? box_union(mesh_reach(interest), relighting_causes(interest->box))
                                : mesh_reach(interest);
}

/* Data changes no mesh and no light, so it concerns only the box itself. */
static bool is_of_interest(const Commit *commit, const Interest *interest, VoxelBox reach)
{
    if (outcome_is_empty(&commit->outcome)) return true;
    if (commit->outcome.data.changed && commit_touches(commit, interest->box)) return true;
    if (!commit->outcome.blocks.changed || !box_overlaps(reach, commit->outcome.blocks.box)) return false;
    for (uint32_t i = 0; i < commit->change_count; i++)
        if (change_touches(&commit->changes[i], reach)) return true;
    return commit->truncated;
}

/* Gives up, leaving the text unfinished, once it has passed `size_max`. */
static bool put_changes(Buffer *out, const Interest *interest, const Commit *commit, size_t size_max)
{
    const VoxelBox reach = mesh_reach(interest);
    const bool with_runs = commit->outcome.blocks.changed <= interest->runs_up_to;
    StaleSet stale = {.lods = interest->lods};
    out_open(out, "chunks", '[');
    for (const ChunkChange *change = commit->changes;
         change != commit->changes + commit->change_count && out->size <= size_max; change++) {
        if (!change_touches(change, reach)) continue;
        stale_add(&stale, &change->reach);
        const bool whole = box_encloses(interest->box, change->reach.box);
        const Diff diff = whole ? change->diff : diff_clip(change->diff, change->pos, interest->box);
        if (diff.count) chunk_change_to_json(out, change->pos, diff, with_runs);
        if (!whole) free(diff.runs);
    }
    out_close(out, ']');
    data_to_json(out, &commit->data, interest->box);
    stale_to_json(out, &stale);
    stale_free(&stale);
    return out->size <= size_max;
}

static void put_light(Buffer *out, const Interest *interest, const BlockTable *blocks, const Commit *commit)
{
    const Relighting relighting = relighting_after(blocks, commit->outcome.removed, commit->outcome.placed);
    const bool as_one =
        (commit->truncated && commit->outcome.blocks.changed) || commit->outcome.blocks.chunk_count > LIGHT_BOXES_MAX;
    out_open(out, "light", '[');
    for (uint32_t i = 0; i < (as_one ? 1 : commit->change_count); i++) {
        const VoxelBox changed = as_one ? commit->outcome.blocks.box : commit->changes[i].reach.box;
        const VoxelBox lit = box_intersection(relighting_box(relighting, changed), interest->box);
        if (box_is_empty(lit)) continue;
        out_open(out, NULL, '{');
        out_box_fields(out, lit);
        out_close(out, '}');
    }
    out_close(out, ']');
}

/* Leaves its object open. */
static void put_commit(Buffer *out, const Interest *interest, const BlockTable *blocks, const Commit *commit,
                       int64_t previous)
{
    const size_t size_max = out->size + TRUNCATE_FROM_BYTES;
    commit_open_for_diff(out, commit, previous);
    const size_t before_changes = out->size;
    if ((commit->truncated && box_overlaps(outcome_box(&commit->outcome), mesh_reach(interest))) ||
        !put_changes(out, interest, commit, size_max)) {
        const VoxelBox changed = outcome_box(&commit->outcome);
        const VoxelBox shown = box_overlaps(changed, interest->box) ? interest->box : mesh_reach(interest);
        commit_put_truncated(out, before_changes, box_intersection(changed, shown));
    }
    if (interest->with_light) put_light(out, interest, blocks, commit);
}

Message *diffs_build(const Interest *interest, const BlockTable *blocks, const FarChanges *far,
                     const Commit *const *commits, size_t count, Progress *progress)
{
    const VoxelBox reach = interest_reach(interest);
    Buffer text = {0};
    for (size_t i = 0; i < count && text.size < MESSAGE_BYTES_ENOUGH; i++) {
        progress->seen = commits[i]->revision;
        if (!is_of_interest(commits[i], interest, reach)) continue;
        if (!text.size) {
            text = message_begin("diff", NULL);
            out_open(&text, "commits", '[');
        }
        put_commit(&text, interest, blocks, commits[i], progress->told);
        if (far) far_changes_to_json(&text, far, interest->box, progress->told, progress->seen);
        out_close(&text, '}');
        progress->told = progress->seen;
    }
    if (!text.size) return NULL;
    out_close(&text, ']');
    return message_finish(&text, interest->binary);
}

Message *diff_memo_find(const DiffMemo *memo, const World *world, const Interest *interest, int64_t until,
                        Progress *progress)
{
    for (int i = 0; i < DIFF_MEMO_SIZE; i++) {
        const DiffMemoEntry *entry = &memo->entries[i];
        if (!entry->message || entry->before.seen != progress->seen || entry->before.told != progress->told ||
            entry->after.seen > until || memcmp(&entry->interest, interest, sizeof *interest) != 0 ||
            strcmp(entry->world_id, world_info(world)->id) != 0)
            continue;
        *progress = entry->after;
        shared_retain(entry->message);
        return entry->message;
    }
    return NULL;
}

void diff_memo_keep(DiffMemo *memo, const World *world, const Interest *interest, Progress before, Progress after,
                    Message *message)
{
    DiffMemoEntry *entry = &memo->entries[memo->next++ % DIFF_MEMO_SIZE];
    shared_retain(message);
    shared_release(entry->message);
    *entry = (DiffMemoEntry){.interest = *interest, .before = before, .after = after, .message = message};
    memcpy(entry->world_id, world_info(world)->id, sizeof entry->world_id);
}

void diff_memo_clear(DiffMemo *memo)
{
    for (int i = 0; i < DIFF_MEMO_SIZE; i++) {
        shared_release(memo->entries[i].message);
        memo->entries[i].message = NULL;
    }
}
