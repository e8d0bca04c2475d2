/* The zones lie in an array that is a balanced tree: the middle one of a stretch holds what is true of all of it. */
#include "service/voxel/edit/zone_set.h"

typedef struct {
    VoxelBox around;
    uint32_t least_rank;
    uint32_t rank; /* its own place by size */
    Zone zone;
} Entry;

/* A box, cut to 32 bits, that meets all that the exact one does. */
typedef struct {
    int32_t min[3], max[3];
} Rough;

/* What a search reads of an entry. Entries themselves are twice as large, and a search waits mostly for memory. */
typedef struct {
    Rough around, own;
    uint32_t least_rank;
} Signpost;

static Rough rough_of(VoxelBox box)
{
    Rough rough;
    for (int axis = 0; axis < 3; axis++) {
        rough.min[axis] = (int32_t)GREATER(LESSER(box.min.axis[axis], INT32_MAX), INT32_MIN);
        rough.max[axis] = (int32_t)GREATER(LESSER(box.max.axis[axis], INT32_MAX), INT32_MIN);
    }
    return rough;
}

struct ZoneSet {
    Shared shared;
    size_t count;
    Signpost *signposts;
    Entry entries[]; /* and then the signposts, and the texts */
};

static unsigned __int128 exact_volume(VoxelBox box)
{
    return (unsigned __int128)box_side(box, 0) * (uint64_t)box_side(box, 1) * (uint64_t)box_side(box, 2);
}

static int compare_sizes(const void *a, const void *b)
{
    const Entry *left = a, *right = b;
    const unsigned __int128 left_volume = exact_volume(left->zone.box), right_volume = exact_volume(right->zone.box);
    if (left_volume != right_volume) return left_volume < right_volume ? -1 : 1;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

static int64_t middle_of(const Entry *entry, int axis)
{
    return (entry->zone.box.min.axis[axis] + entry->zone.box.max.axis[axis]) / 2;
}

static int compare_along(const void *a, const void *b, void *axis)
{
    const int64_t left = middle_of(a, *(int *)axis), right = middle_of(b, *(int *)axis);
    return (left > right) - (left < right);
}

static void arrange(Entry *entries, size_t count)
{
    if (count == 0) return;
    VoxelBox around = box_nowhere, middles = box_nowhere;
    uint32_t least_rank = UINT32_MAX;
    for (const Entry *entry = entries; entry != entries + count; entry++) {
        const VoxelPos middle = {{middle_of(entry, 0), middle_of(entry, 1), middle_of(entry, 2)}};
        middles = box_union(middles, (VoxelBox){middle, middle});
        around = box_union(around, entry->zone.box);
        least_rank = LESSER(least_rank, entry->rank);
    }
    int widest = box_side(middles, 1) > box_side(middles, 0);
    if (box_side(middles, 2) > box_side(middles, widest)) widest = 2;
    qsort_r(entries, count, sizeof *entries, compare_along, &widest);
    entries[count / 2].around = around;
    entries[count / 2].least_rank = least_rank;
    arrange(entries, count / 2);
    arrange(entries + count / 2 + 1, count - count / 2 - 1);
}

ZoneSet *zone_set_create(const Zone *zones, size_t count)
{
    size_t text_bytes = 0;
    for (size_t i = 0; i < count; i++) text_bytes += strlen(zones[i].name) + 1 + zones[i].writers.size;
    ZoneSet *set = shared_create(sizeof *set + count * (sizeof(Entry) + sizeof(Signpost)) + text_bytes);
    set->count = count;
    set->signposts = (Signpost *)(set->entries + count);
    char *text = (char *)(set->signposts + count);
    for (size_t i = 0; i < count; i++) {
        const Bytes writers = zones[i].writers;
        char *after_name = stpcpy(text, zones[i].name) + 1;
        set->entries[i] =
            (Entry){.rank = (uint32_t)i, .zone = {text, zones[i].box, {(uint8_t *)after_name, writers.size}}};
        text = writers.size ? mempcpy(after_name, writers.data, writers.size) : after_name;
    }
    qsort(set->entries, count, sizeof(Entry), compare_sizes);
    for (size_t i = 0; i < count; i++) set->entries[i].rank = (uint32_t)i;
    arrange(set->entries, count);
    for (size_t i = 0; i < count; i++)
        set->signposts[i] = (Signpost){rough_of(set->entries[i].around), rough_of(set->entries[i].zone.box),
                                       set->entries[i].least_rank};
    return set;
}

bool zone_set_is_empty(const ZoneSet *set)
{
    return set->count == 0;
}

static inline bool meet(const Rough *a, const Rough *b)
{
    return (a->min[0] <= b->max[0]) & (b->min[0] <= a->max[0]) & (a->min[2] <= b->max[2]) & (b->min[2] <= a->max[2]) &
           (a->min[1] <= b->max[1]) & (b->min[1] <= a->max[1]);
}

/* Of those that overlap the box. */
static const Entry *find_smallest(const ZoneSet *set, VoxelBox box)
{
    struct {
        size_t first, count;
    } stretches[64];
    stretches[0].first = 0;
    stretches[0].count = set->count;
    const Rough rough = rough_of(box);
    const Entry *best = NULL;
    for (int waiting = set->count > 0; waiting > 0;) {
        const size_t first = stretches[--waiting].first, count = stretches[waiting].count, middle = first + count / 2;
        const Signpost *post = &set->signposts[middle];
        const Entry *entry = &set->entries[middle];
        if (!meet(&post->around, &rough) || (best && best->rank <= post->least_rank)) continue;
        if (meet(&post->own, &rough) && (!best || entry->rank < best->rank) && box_overlaps(entry->zone.box, box))
            best = entry;
        for (int side = 0; side < 2; side++) {
            stretches[waiting].first = side ? middle + 1 : first;
            stretches[waiting].count = side ? count - count / 2 - 1 : count / 2;
            __builtin_prefetch(&set->signposts[stretches[waiting].first + stretches[waiting].count / 2]);
            waiting += stretches[waiting].count > 0;
        }
    }
    return best;
}

static bool lists(const Zone *zone, const char *actor)
{
    const char *writers = (const char *)zone->writers.data;
    for (size_t at = 0; at < zone->writers.size; at += strlen(writers + at) + 1)
        if (strcmp(writers + at, actor) == 0) return true;
    return false;
}

/* The smallest zone along a row decides its own part, and leaves the two ends to others. */
static const Zone *check_row(const ZoneSet *set, const char *actor, VoxelBox row, VoxelPos *pos)
{
    for (const Entry *entry; !box_is_empty(row) && (entry = find_smallest(set, row));) {
        VoxelBox before = row;
        before.max.z = entry->zone.box.min.z - 1;
        const Zone *refusing = check_row(set, actor, before, pos);
        if (refusing) return refusing;
        *pos = box_intersection(row, entry->zone.box).min;
        if (!lists(&entry->zone, actor)) return &entry->zone;
        row.min.z = entry->zone.box.max.z + 1;
    }
    return NULL;
}

const Zone *zone_set_find_refusal(const ZoneSet *set, const char *actor, ChunkPos chunk, Diff diff, VoxelPos *pos)
{
    const VoxelBox box = diff_reach(diff, chunk).box;
    const Entry *smallest = find_smallest(set, box);
    if (!smallest || (box_encloses(smallest->zone.box, box) && lists(&smallest->zone, actor))) return NULL;
    for (const Run *run = diff.runs; run != diff.runs + diff.count; run++)
        for (int first = run->index, last; first < run->index + run->length; first = last + 1) {
            last = LESSER(first | (CHUNK_SIDE - 1), run->index + run->length - 1);
            const Zone *refusing =
                check_row(set, actor, (VoxelBox){cell_voxel(chunk, first), cell_voxel(chunk, last)}, pos);
            if (refusing) return refusing;
        }
    return NULL;
}
