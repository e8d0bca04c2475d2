#include "service/voxel/light/relighting.h"

#include "service/voxel/light/light.h"

Relighting relighting_after(const BlockTable *blocks, BlockCounts removed, BlockCounts placed)
{
    unsigned of_any = 0, of_all = ~0u;
    bool has_shade = false;
    for (uint32_t i = 0; i < removed.count + placed.count; i++) {
        const BlockId block = (i < removed.count ? removed.items[i] : placed.items[i - removed.count]).block;
        of_any |= blocks->light_traits[block];
        of_all &= blocks->light_traits[block];
        has_shade |= blocks->types[block]->shade != NULL;
    }
    if (has_shade || (of_any & ~of_all & LIGHT_CLEAR)) return RELIGHT_BELOW;
    return of_any & (~of_all | LIGHT_SPECIAL) ? RELIGHT_AROUND : RELIGHT_NOTHING;
}

VoxelBox relighting_box(Relighting relighting, VoxelBox changed)
{
    if (relighting == RELIGHT_NOTHING) return box_nowhere;
    VoxelBox lit = box_grown(changed, LIGHT_REACH);
    if (relighting == RELIGHT_BELOW) lit.min.y = VOXEL_MIN;
    return lit;
}

VoxelBox relighting_causes(VoxelBox lit)
{
    VoxelBox causes = box_grown(lit, LIGHT_REACH);
    causes.max.y = VOXEL_MAX;
    return causes;
}
