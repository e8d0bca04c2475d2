#include "service/voxel/formats/common/census.h"

#include "service/voxel/grid/tally.h"

#include <assert.h>

static int most_used_first(const void *a, const void *b)
{
    const TypeUse *first = a, *second = b;
    if (first->voxels != second->voxels) return first->voxels > second->voxels ? -1 : 1;
    return first->id - second->id;
}

TypeUse *census_take(const Volume *volume, const BlockTable *blocks, uint32_t *count)
{
    Tally tally = {0};
    tally_add_ids(&tally, volume->cells, volume_cell_count(volume));
    TypeUse *uses = NULL;
    *count = 0;
    for (uint32_t id = 0; id < tally.size; id++) {
        if (tally.counts[id] == 0) continue;
        assert(id < blocks->count);
        *ARRAY_PUSH(uses, *count) = (TypeUse){(BlockId)id, blocks->types[id], tally.counts[id]};
    }
    tally_free(&tally);
    qsort(uses, *count, sizeof *uses, most_used_first);
    return uses;
}

static int channel_of(uint32_t color, int channel)
{
    return (int)(color >> 8 * channel & 0xff);
}

/* What brings a colour to full brightness, or a nearly black one less far. */
static float gain_of(uint32_t color)
{
    int brightest = GREATER(channel_of(color, 0), GREATER(channel_of(color, 1), channel_of(color, 2)));
    return 255.0F / (float)GREATER(brightest, 64);
}

/* Colours are compared as they are and again at full brightness, so that bright red is nearer dark red than orange. */
uint32_t looks_distance(const BlockType *a, const BlockType *b)
{
    static const float weights[] = {2, 4, 3}; /* of blue, green and red to the eye */
    float gain_a = gain_of(a->color), gain_b = gain_of(b->color);
    float distance = (a->opacity < 1) == (b->opacity < 1) ? 0 : 1 << 21;
    for (int channel = 0; channel < 3; channel++) {
        float first = (float)channel_of(a->color, channel), second = (float)channel_of(b->color, channel);
        float plain = first - second, bright = first * gain_a - second * gain_b;
        distance += weights[channel] * (plain * plain + bright * bright);
    }
    return (uint32_t)distance;
}
