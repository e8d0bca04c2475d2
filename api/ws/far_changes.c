/* Each second has one box for each chunk that changed. When those are too many, it has one for each cube of twice the
 * side, and so on. */
#include "api/ws/far_changes.h"

#include "api/wire/json_out.h"
#include "service/base/memory.h"

enum { SECONDS_KEPT = 4, PATCHES_MAX = 256 };

typedef struct {
    VoxelBox box;
    int64_t first, last; /* revisions */
} Patch;

typedef struct {
    int64_t after, until; /* revisions */
    int shift;            /* from chunks to its cubes */
    PosMap cubes;
    Patch *patches; /* in step with them */
} Second;

struct FarChanges {
    Second seconds[SECONDS_KEPT]; /* the newest last */
};

FarChanges *far_changes_create(int64_t revision)
{
    FarChanges *far = memory_alloc(sizeof *far);
    for (int i = 0; i < SECONDS_KEPT; i++) far->seconds[i] = (Second){.after = revision, .until = revision};
    return far;
}

static void free_second(Second *second)
{
    pos_map_free(&second->cubes);
    free(second->patches);
}

void far_changes_destroy(FarChanges *far)
{
    for (int i = 0; far && i < SECONDS_KEPT; i++) free_second(&far->seconds[i]);
    free(far);
}

static void merge_patch(Second *second, Patch patch)
{
    const ChunkPos chunk = voxel_chunk(patch.box.min);
    const ChunkPos cube = {.x = chunk.x >> second->shift, .y = chunk.y >> second->shift, .z = chunk.z >> second->shift};
    uint32_t count = second->cubes.count;
    const uint32_t number = pos_map_add(&second->cubes, cube);
    if (number == count) *ARRAY_PUSH(second->patches, count) = patch;
    Patch *kept = &second->patches[number];
    *kept = (Patch){box_union(kept->box, patch.box), LESSER(kept->first, patch.first), GREATER(kept->last, patch.last)};
}

static void add_patch(Second *second, Patch patch)
{
    merge_patch(second, patch);
    while (second->cubes.count > PATCHES_MAX) {
        Second coarser = {second->after, second->until, .shift = second->shift + 1};
        for (uint32_t i = 0; i < second->cubes.count; i++) merge_patch(&coarser, second->patches[i]);
        free_second(second);
        *second = coarser;
    }
}

void far_changes_add(FarChanges *far, const Commit *commit)
{
    Second *second = &far->seconds[SECONDS_KEPT - 1];
    const int64_t revision = second->until = commit->revision;
    if (commit->truncated && commit->outcome.blocks.changed)
        add_patch(second, (Patch){commit->outcome.blocks.box, revision, revision});
    for (uint32_t i = 0; i < commit->change_count; i++)
        add_patch(second, (Patch){commit->changes[i].reach.box, revision, revision});
}

void far_changes_age(FarChanges *far)
{
    const int64_t revision = far->seconds[SECONDS_KEPT - 1].until;
    free_second(&far->seconds[0]);
    memmove(far->seconds, far->seconds + 1, (SECONDS_KEPT - 1) * sizeof(Second));
    far->seconds[SECONDS_KEPT - 1] = (Second){.after = revision, .until = revision};
}

void far_changes_to_json(Buffer *out, const FarChanges *far, VoxelBox near, int64_t after, int64_t until)
{
    if (after < far->seconds[0].after) {
        out_raw(out, "far", NULL);
        return;
    }
    out_open(out, "far", '[');
    for (const Second *second = far->seconds; second != far->seconds + SECONDS_KEPT; second++)
        for (uint32_t i = 0; second->until > after && i < second->cubes.count; i++) {
            const Patch *patch = &second->patches[i];
            if (patch->last <= after || patch->first > until || box_encloses(near, patch->box)) continue;
            const VoxelPos min = patch->box.min, max = patch->box.max;
            OUT_INTEGERS(out, NULL, min.x, min.y, min.z, max.x, max.y, max.z);
        }
    out_close(out, ']');
}
