#include "service/voxel/generator/own_blocks.h"

#include "service/base/bytes.h"

#include <inttypes.h>

enum { OPEN_ROCK_PERCENT_MAX = 50, STRATA_MAX = BLOCK_BUILTIN_COUNT + GENERATOR_VEINS_MAX };

/* What the land holds so far: first by the palette, and then with each vein. */
typedef struct {
    const GeneratorSpec *spec;
    const BlockTable *blocks;
    int count;
    Stratum strata[STRATA_MAX];
    bool is_rock[STRATA_MAX]; /* it is, or lies in, the stone that has no bottom */
    double open_rock_percent;
} Contents;

static const char *name_of(const Contents *contents, BlockId block)
{
    return contents->blocks->types[block]->name;
}

static bool is_opaque_cube(const Contents *contents, BlockId block)
{
    return contents->blocks->traits[block] == TRAIT_OPAQUE && !(contents->blocks->light_traits[block] & LIGHT_OPEN);
}

static Status refuse_key(const Contents *contents, BlockId key)
{
    Buffer names = {0};
    for (int i = 0; i < contents->count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", name_of(contents, contents->strata[i].block));
    status_explain("params.palette replaces %s, which the %s generator never makes; it makes %.*s",
                   name_of(contents, key), generator_names[contents->spec->kind], (int)names.size,
                   (const char *)names.data);
    buffer_free(&names);
    return STATUS_INVALID;
}

static Status apply_palette(Contents *contents)
{
    const BlockId *palette = contents->spec->palette;
    bool is_made[BLOCK_BUILTIN_COUNT] = {0};
    for (int i = 0; i < contents->count; i++) is_made[contents->strata[i].block] = true;
    for (int key = 0; key < BLOCK_BUILTIN_COUNT; key++)
        if (palette[key] != key && !is_made[key]) return refuse_key(contents, (BlockId)key);
    if (!is_opaque_cube(contents, palette[BLOCK_STONE]))
        return FAIL(STATUS_INVALID,
                    "params.palette.stone must be a full, opaque block, as the rock has no bottom, and %s is not",
                    name_of(contents, palette[BLOCK_STONE]));
    for (int i = 0; i < contents->count; i++) {
        contents->is_rock[i] = contents->strata[i].from == VOXEL_MIN;
        contents->strata[i].block = palette[contents->strata[i].block];
    }
    return STATUS_OK;
}

#define MATCHES_NOTHING "params.veins[%" PRIu32 "] can match nothing: "

static Status apply_vein(Contents *contents, uint32_t index)
{
    const GeneratorSpec *spec = contents->spec;
    const GeneratorVein *vein = &spec->veins[index];
    const char *in = name_of(contents, vein->in);
    if (vein->block == vein->in)
        return FAIL(STATUS_INVALID, "params.veins[%" PRIu32 "] puts %s in place of itself; change block or in", index,
                    in);
    if (vein->above >= vein->below)
        return FAIL(STATUS_INVALID,
                    MATCHES_NOTHING "no y is at least %" PRId64 " and under %" PRId64
                                    "; above is its lower end, and below its upper",
                    index, vein->above, vein->below);

    Stratum host = {vein->in, VOXEL_MAX + 1, VOXEL_MIN};
    bool overlaps = false, is_rock = false;
    for (int i = 0; i < contents->count; i++) {
        const int64_t from = GREATER(contents->strata[i].from, spec->bounds.min.y),
                      to = LESSER(contents->strata[i].to, spec->bounds.max.y + 1);
        if (contents->strata[i].block != vein->in || from >= to) continue;
        host = (Stratum){vein->in, LESSER(host.from, from), GREATER(host.to, to)};
        overlaps |= from < vein->below && to > vein->above;
        is_rock |= contents->is_rock[i];
    }
    if (host.from >= host.to && vein->in < BLOCK_BUILTIN_COUNT && spec->palette[vein->in] != vein->in)
        return FAIL(STATUS_INVALID, MATCHES_NOTHING "the palette turns all %s into %s, and veins come after it", index,
                    in, name_of(contents, spec->palette[vein->in]));
    if (host.from >= host.to) return FAIL(STATUS_INVALID, MATCHES_NOTHING "this land has no %s", index, in);
    if (!overlaps && host.from == VOXEL_MIN)
        return FAIL(STATUS_INVALID, MATCHES_NOTHING "this land has %s only under y = %" PRId64, index, in, host.to);
    if (!overlaps)
        return FAIL(STATUS_INVALID, MATCHES_NOTHING "this land has %s only from y = %" PRId64 " to %" PRId64, index, in,
                    host.from, host.to - 1);

    if (is_rock && !is_opaque_cube(contents, vein->block)) contents->open_rock_percent += vein->amount;
    if (contents->open_rock_percent > OPEN_ROCK_PERCENT_MAX)
        return FAIL(STATUS_INVALID,
                    "params.veins[%" PRIu32 "].amount is too high: in the rock, veins of blocks that are not full and "
                    "opaque may add up to %d",
                    index, OPEN_ROCK_PERCENT_MAX);
    contents->is_rock[contents->count] = is_rock;
    contents->strata[contents->count++] =
        (Stratum){vein->block, GREATER(host.from, vein->above), LESSER(host.to, vein->below)};
    return STATUS_OK;
}

Status own_blocks_check(const Generator *generator, const GeneratorSpec *spec, const BlockTable *blocks)
{
    if (!spec_has_own_blocks(spec)) return STATUS_OK;
    Contents contents = {.spec = spec, .blocks = blocks};
    contents.count = generator_strata(generator, contents.strata);
    TRY(apply_palette(&contents));
    for (uint32_t i = 0; i < spec->vein_count; i++) TRY(apply_vein(&contents, i));
    return STATUS_OK;
}
