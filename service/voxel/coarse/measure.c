#include "service/voxel/coarse/measure.h"

#include "service/voxel/coarse/count.h"

void cover_measure(const EditedChunk *chunk, int lod, int first, int last, Cover *covers)
{
    KERNEL_PICK(measure_covers)(chunk, lod, first, last, covers);
}

/* The lower child is seen where the upper one is dug through, or is generated air. */
static void count_pair(Count *count, Cover upper, Cover lower)
{
    const bool is_opened = upper.seen && upper.block == BLOCK_AIR;
    const uint32_t through = is_opened ? LESSER(upper.seen, lower.seen) : 0;
    vote(&count->tops[upper.is_covered], lower.block, through);
    vote(&count->tops[upper.is_covered], upper.block, upper.seen - through);
    if (!lower.is_covered && !upper.is_covered && lower.seen > upper.seen)
        vote(&count->tops[0], lower.block, lower.seen - upper.seen);
}

Cover cover_merge(const Cover children[8])
{
    Count count = {0};
    BlockId built_block = BLOCK_AIR;
    for (int i = 0, most_built = 0; i < 8; i++) {
        count.built += children[i].built;
        count.dug += children[i].dug;
        if (i & 2) count_pair(&count, children[i], children[i - 2]);
        if (children[i].built <= most_built || children[i].block == BLOCK_AIR) continue;
        most_built = children[i].built;
        built_block = children[i].block;
    }
    Cover cover = cover_of(&count, 8 * COVER_WHOLE, 4 * COVER_WHOLE);
    if (cover_lacks_block(cover)) cover.block = built_block;
    return cover;
}
