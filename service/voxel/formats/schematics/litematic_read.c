/* Litematica's files hold regions, each with a palette of its own. A region's indices run x fastest, then z, then y,
 * from its least corner. They have at least two bits, and span the longs that hold them. */
#include "service/base/checkpoint.h"
#include "service/voxel/formats/schematics/build.h"

enum { POSITION, SIZE, PALETTE, STATES, BLOCK_ENTITIES, ENTITIES, BLOCK_TICKS, FLUID_TICKS, FIELD_COUNT };
enum { CELLS_PER_CHECKPOINT = 1 << 16 };

typedef struct {
    Nbt fields[FIELD_COUNT];
    VoxelBox box;
} Region;

/* A negative size runs down from the position. */
static Status open_region(Nbt compound, Region *region)
{
    static const char *const names[] = {"Position",     "Size",     "BlockStatePalette", "BlockStates",
                                        "TileEntities", "Entities", "PendingBlockTicks", "PendingFluidTicks"};
    VoxelPos position, size;
    nbt_pick(compound, names, FIELD_COUNT, region->fields);
    if (!build_read_pos(region->fields[POSITION], &position) || !build_read_pos(region->fields[SIZE], &size))
        return FAIL(STATUS_INVALID, "the .litematic file is damaged: a region has no Position or no Size");
    for (int axis = 0; axis < 3; axis++) {
        region->box.min.axis[axis] = position.axis[axis] + LESSER(size.axis[axis] + 1, 0);
        region->box.max.axis[axis] = position.axis[axis] + GREATER(size.axis[axis] - 1, size.axis[axis] ? 0 : -1);
    }
    return checkpoint();
}

static uint32_t index_at(const uint8_t *longs, uint64_t first_bit, unsigned bits)
{
    uint64_t low, high = 0;
    const unsigned shift = first_bit % 64;
    memcpy(&low, longs + first_bit / 64 * sizeof low, sizeof low);
    if (shift + bits > 64) memcpy(&high, longs + (first_bit / 64 + 1) * sizeof high, sizeof high);
    const uint64_t both = __builtin_bswap64(low) >> shift | (high ? __builtin_bswap64(high) << (64 - shift) : 0);
    return (uint32_t)both & ((1U << bits) - 1);
}

static Status paint_region(Canvas *canvas, Nbt states, VoxelBox box, const BlockId *indices, uint32_t count)
{
    unsigned bits = 2;
    while (1U << bits < count) bits++;
    if (states.tag != NBT_LONG_ARRAY || box_volume(box) > (uint64_t)nbt_array_count(states) * 64 / bits)
        return FAIL(STATUS_INVALID, "the .litematic file is damaged: a region has fewer BlockStates than its Size");
    const uint8_t *longs = nbt_array_item(states, 0).payload.data;
    uint64_t cell = 0;
    for (int64_t y = box.min.y; y <= box.max.y; y++)
        for (int64_t z = box.min.z; z <= box.max.z; z++)
            for (int64_t x = box.min.x; x <= box.max.x; x++) {
                const uint32_t index = index_at(longs, cell++ * bits, bits);
                if (index >= count)
                    return FAIL(STATUS_INVALID, "the .litematic file uses state %u, which its region's palette lacks",
                                index);
                TRY(canvas_paint(canvas, (VoxelPos){{x, y, z}}, indices[index]));
                if (cell % CELLS_PER_CHECKPOINT == 0) TRY(checkpoint());
            }
    return STATUS_OK;
}

/* The first version kept each one's own fields under TileNBT. */
static Status read_block_entities(Build *build, Nbt list, VoxelPos corner)
{
    Reader items = {0};
    for (uint32_t left = nbt_list_count(list); left > 0; left--) {
        Nbt entity = nbt_next_item(list, &items), inner;
        VoxelPos pos;
        build_read_pos(entity, &pos);
        for (int axis = 0; axis < 3; axis++) pos.axis[axis] += corner.axis[axis];
        nbt_pick(entity, (const char *[]){"TileNBT"}, 1, &inner);
        TRY(build_put_entity(build, pos, inner.tag == NBT_COMPOUND ? inner : entity, (Nbt){0}));
    }
    return STATUS_OK;
}

static Status read_region(Build *build, Nbt compound, VoxelPos origin)
{
    Region region;
    TRY(open_region(compound, &region));
    const Nbt *fields = region.fields;
    build->entities += nbt_list_count(fields[ENTITIES]);
    build->ticks += nbt_list_count(fields[BLOCK_TICKS]) + nbt_list_count(fields[FLUID_TICKS]);
    if (box_is_empty(region.box)) return STATUS_OK;
    for (int axis = 0; axis < 3; axis++) {
        region.box.min.axis[axis] -= origin.axis[axis];
        region.box.max.axis[axis] -= origin.axis[axis];
    }
    BlockId *indices;
    uint32_t count;
    Status status = build_add_palette(build, fields[PALETTE], &indices, &count);
    if (status == STATUS_OK) status = paint_region(build->canvas, fields[STATES], region.box, indices, count);
    free(indices);
    return status == STATUS_OK ? read_block_entities(build, fields[BLOCK_ENTITIES], region.box.min) : status;
}

Status litematic_read(Nbt root, Canvas *canvas)
{
    enum { REGIONS, DATA_VERSION, KEYS };
    Nbt fields[KEYS], compound;
    Bytes name;
    nbt_pick(root, (const char *[]){"Regions", "MinecraftDataVersion"}, KEYS, fields);

    VoxelBox box = box_nowhere;
    for (Reader regions = reader_over(fields[REGIONS].payload); nbt_next_field(&regions, &name, &compound);) {
        Region region;
        TRY(open_region(compound, &region));
        if (!box_is_empty(region.box)) box = box_union(box, region.box);
    }
    int64_t size[3] = {0};
    for (int axis = 0; axis < 3 && !box_is_empty(box); axis++) size[axis] = box_side(box, axis);
    TRY(canvas_begin(canvas, size, CANVAS_GAPS));

    Build build = build_begin(canvas, "litematic", fields[DATA_VERSION]);
    Status status = STATUS_OK;
    for (Reader regions = reader_over(fields[REGIONS].payload);
         status == STATUS_OK && nbt_next_field(&regions, &name, &compound);)
        status = read_region(&build, compound, box.min);
    return build_end(&build, status);
}
