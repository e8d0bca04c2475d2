#include "service/read/merge_bases.h"

#include "service/database/merge_records.h"

enum { OWN, OTHER };

typedef struct {
    const View *giver, *taker;
    int64_t common;
    VoxelBox box;
    MergeBase *bases;
    size_t count;
} Search;

/* The giver may have branched off before the revision that was merged, and then shares only what came before. */
static Status add_merges(Search *search, const World *taker, int64_t taker_revision, const World *giver,
                         int64_t giver_revision)
{
    MergeRecord *records = NULL;
    size_t count = 0;
    const Status status =
        merge_records_list(search->taker->txn, world_key(taker), taker_revision, world_key(giver), &records, &count);
    for (size_t i = 0; i < count; i++) {
        const int64_t revision = LESSER(records[i].source_revision, giver_revision);
        if (revision > search->common && box_overlaps(records[i].box, search->box))
            *ARRAY_PUSH(search->bases, search->count) =
                (MergeBase){search->giver, revision, records[i].revision, records[i].box,
                            giver == search->giver->world ? BASE_OF_THE_WORLD : BASE_OF_AN_ANCESTOR};
    }
    free(records);
    return status;
}

static int compare_newest_first(const void *first, const void *second)
{
    const MergeBase *a = first, *b = second;
    if (a->revision != b->revision) return a->revision < b->revision ? 1 : -1;
    return (a->merged_at > b->merged_at) - (a->merged_at < b->merged_at);
}

static Status search_ancestors(Search *search)
{
    *ARRAY_PUSH(search->bases, search->count) =
        (MergeBase){search->giver, search->common, search->common, search->box, BASE_AT_PARTING};
    int64_t taker_revision = search->taker->revision;
    for (const World *taker = search->taker->world; taker; taker = world_base(taker)) {
        int64_t giver_revision = search->giver->revision;
        for (const World *giver = search->giver->world; giver && giver_revision > search->common;
             giver = world_base(giver)) {
            TRY(add_merges(search, taker, taker_revision, giver, giver_revision));
            giver_revision = LESSER(giver_revision, world_base_revision(giver));
        }
        taker_revision = LESSER(taker_revision, world_base_revision(taker));
    }
    qsort(search->bases, search->count, sizeof *search->bases, compare_newest_first);
    search->count = 1;
    while (!box_encloses(search->bases[search->count - 1].box, search->box)) search->count++;
    return STATUS_OK;
}

Status merge_bases_find(const Comparison *comparison, VoxelBox box, MergeBases *bases)
{
    const View *views[2] = {[OWN] = comparison->own, [OTHER] = comparison->other};
    *bases = (MergeBases){0};
    for (int side = OWN; side <= OTHER; side++) {
        Search search = {views[side], views[!side], comparison->common, .box = box};
        const Status status = search_ancestors(&search);
        bases->items[side] = search.bases;
        bases->counts[side] = search.count;
        TRY(status);
    }
    return STATUS_OK;
}

void merge_bases_free(MergeBases *bases)
{
    free(bases->items[OWN]);
    free(bases->items[OTHER]);
}

const MergeBase *merge_bases_at(const MergeBases *bases, VoxelPos pos)
{
    const MergeBase *own = bases->items[OWN], *other = bases->items[OTHER];
    while (!box_contains(own->box, pos)) own++;
    while (!box_contains(other->box, pos)) other++;
    /* The later merge took a revision that already held the earlier one. */
    const bool own_is_later = own->revision >= other->merged_at, other_is_later = other->revision >= own->merged_at;
    return (own_is_later == other_is_later ? own->kind > other->kind : own_is_later) ? own : other;
}

int64_t merge_bases_oldest_of_other(const MergeBases *bases)
{
    return bases->items[OTHER][bases->counts[OTHER] - 1].revision;
}
