/* A structure lists its cells one by one, and leaves the others alone. */
#include "service/voxel/formats/schematics/build.h"

enum { SIZE, PALETTE, PALETTES, BLOCKS, ENTITIES, DATA_VERSION, FIELD_COUNT };

static Status read_blocks(Build *build, Nbt blocks, VoxelBox box, const BlockId *indices, uint32_t index_count)
{
    enum { POS, STATE, ENTITY, KEYS };
    Reader items = {0};
    for (uint32_t left = nbt_list_count(blocks); left > 0; left--) {
        Nbt block[KEYS];
        VoxelPos pos;
        int64_t state;
        nbt_pick(nbt_next_item(blocks, &items), (const char *[]){"pos", "state", "nbt"}, KEYS, block);
        if (!build_read_pos(block[POS], &pos) || !box_contains(box, pos))
            return FAIL(STATUS_INVALID, "the structure is damaged: a block has no pos within its size");
        if (!nbt_integer(block[STATE], &state) || state < 0 || state >= index_count)
            return FAIL(STATUS_INVALID, "the structure is damaged: a block has no state among the %u of its palette",
                        index_count);
        TRY(canvas_paint(build->canvas, pos, indices[state]));
        if (block[ENTITY].tag == NBT_COMPOUND) TRY(build_put_entity(build, pos, block[ENTITY], (Nbt){0}));
    }
    return STATUS_OK;
}

Status structure_read(Nbt root, Canvas *canvas)
{
    Nbt fields[FIELD_COUNT];
    VoxelPos size;
    nbt_pick(root, (const char *[]){"size", "palette", "palettes", "blocks", "entities", "DataVersion"}, FIELD_COUNT,
             fields);
    if (!build_read_pos(fields[SIZE], &size) || size.x < 0 || size.y < 0 || size.z < 0)
        return FAIL(STATUS_INVALID, "the structure has no valid size");
    TRY(canvas_begin(canvas, size.axis, CANVAS_GAPS));

    /* The game picks one of several at random, as for the woods of a shipwreck. */
    const uint32_t palettes = nbt_list_count(fields[PALETTES]);
    if (palettes > 0) fields[PALETTE] = nbt_next_item(fields[PALETTES], &(Reader){0});
    if (palettes > 1)
        import_leave_out(canvas->import, "%u %s left out; the first was used.", palettes - 1,
                         plural(palettes - 1, "other palette was", "other palettes were"));

    Build build = build_begin(canvas, "nbt", fields[DATA_VERSION]);
    build.entities = nbt_list_count(fields[ENTITIES]);
    BlockId *indices;
    uint32_t count;
    Status status = build_add_palette(&build, fields[PALETTE], &indices, &count);
    if (status == STATUS_OK) status = read_blocks(&build, fields[BLOCKS], box_of_size(size.axis), indices, count);
    free(indices);
    return build_end(&build, status);
}
