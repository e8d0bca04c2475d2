/* The movers are sorted into strips of x, and along each by z, so a box takes one search for each strip in use. */
#include "api/presence/scene.h"

enum { STRIP_SHIFT = 6 };

typedef struct {
    int64_t strip, z;
    const Mover *mover;
} Entry;

struct Scene {
    _Atomic uint32_t references;
    const Troupe **troupes;
    size_t troupe_count, count;
    Entry entries[];
};

static int compare_entries(const void *a, const void *b)
{
    const Entry *left = a, *right = b;
    return left->strip != right->strip ? (left->strip > right->strip) - (left->strip < right->strip)
                                       : (left->z > right->z) - (left->z < right->z);
}

Scene *scene_create(const Troupe *const *troupes, size_t count)
{
    size_t movers = 0;
    for (size_t i = 0; i < count; i++) movers += troupes[i]->count;
    Scene *scene = memory_alloc(sizeof *scene + movers * sizeof(Entry));
    *scene = (Scene){1, memory_alloc(count * sizeof(const Troupe *)), count, 0};
    for (size_t i = 0; i < count; i++) {
        shared_retain(scene->troupes[i] = troupes[i]);
        for (const Mover *mover = troupes[i]->movers; mover != troupes[i]->movers + troupes[i]->count; mover++)
            scene->entries[scene->count++] = (Entry){mover->voxel.x >> STRIP_SHIFT, mover->voxel.z, mover};
    }
    qsort(scene->entries, scene->count, sizeof(Entry), compare_entries);
    return scene;
}

const Scene *scene_retain(const Scene *scene)
{
    ((Scene *)scene)->references++;
    return scene;
}

void scene_release(const Scene *scene)
{
    if (!scene || --((Scene *)scene)->references) return;
    for (size_t i = 0; i < scene->troupe_count; i++) shared_release(scene->troupes[i]);
    free((void *)scene->troupes);
    free((void *)scene);
}

static size_t first_from(const Scene *scene, size_t low, int64_t strip, int64_t z)
{
    for (size_t high = scene->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (compare_entries(&scene->entries[middle], &(Entry){strip, z, NULL}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t scene_find(const Scene *scene, VoxelBox box, const Mover **movers, size_t room)
{
    size_t found = 0;
    for (size_t at = first_from(scene, 0, box.min.x >> STRIP_SHIFT, box.min.z); at < scene->count && found < room;) {
        const Entry *entry = &scene->entries[at++];
        if (entry->strip > box.max.x >> STRIP_SHIFT) break;
        if (entry->z < box.min.z || entry->z > box.max.z)
            at = first_from(scene, at, entry->strip + (entry->z > box.max.z), box.min.z);
        else if (box_contains(box, entry->mover->voxel))
            movers[found++] = entry->mover;
    }
    return found;
}
