#include "service/voxel/grid/pos_map.h"

#include "service/base/memory.h"

static uint32_t *slot_for(const PosMap *map, ChunkPos pos)
{
    uint64_t hash = (uint32_t)pos.x * 0x9e3779b97f4a7c15 + (uint32_t)pos.y * 0xc2b2ae3d27d4eb4f +
                    (uint32_t)pos.z * UINT64_C(0x165667b19e3779f9);
    for (uint32_t at = (uint32_t)((hash ^ hash >> 29) * 0xbf58476d1ce4e5b9 >> 32);; at++) {
        uint32_t *slot = &map->slots[at & (map->slot_count - 1)];
        if (*slot == 0 || chunk_pos_equal(map->positions[*slot - 1], pos)) return slot;
    }
}

static void rebuild_slots(PosMap *map, uint32_t slot_count)
{
    free(map->slots);
    map->slot_count = slot_count;
    map->slots = memory_zeroed(slot_count, sizeof *map->slots);
    for (uint32_t i = 0; i < map->count; i++) *slot_for(map, map->positions[i]) = i + 1;
}

void pos_map_free(PosMap *map)
{
    free(map->positions);
    free(map->slots);
    *map = (PosMap){0};
}

int pos_map_find(const PosMap *map, ChunkPos pos)
{
    return map->count ? (int)*slot_for(map, pos) - 1 : -1;
}

uint32_t pos_map_add(PosMap *map, ChunkPos pos)
{
    if (map->count * 2 == map->slot_count) {
        uint32_t slot_count = map->count ? map->slot_count * 2 : 16;
        map->positions = memory_resize(map->positions, slot_count / 2 * sizeof *map->positions);
        rebuild_slots(map, slot_count);
    }
    uint32_t *slot = slot_for(map, pos);
    if (*slot == 0) {
        map->positions[map->count++] = pos;
        *slot = map->count;
    }
    return *slot - 1;
}

static int compare_positions(const void *a, const void *b)
{
    return chunk_pos_compare(*(const ChunkPos *)a, *(const ChunkPos *)b);
}

void pos_map_sort(PosMap *map)
{
    if (map->count < 2) return;
    qsort(map->positions, map->count, sizeof *map->positions, compare_positions);
    rebuild_slots(map, map->slot_count);
}
