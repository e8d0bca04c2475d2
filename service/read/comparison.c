#include "service/read/comparison.h"

#include "service/read/versions.h"
#include "service/voxel/families/naming.h"

static bool find_common(const View *own, const View *other, int64_t *common)
{
    int64_t own_revision = own->revision;
    for (const World *a = own->world; a; a = world_base(a)) {
        *common = LESSER(own_revision, other->revision);
        for (const World *b = other->world; b; b = world_base(b)) {
            if (a == b) return true;
            *common = LESSER(*common, world_base_revision(b));
        }
        own_revision = LESSER(own_revision, world_base_revision(a));
    }
    *common = 0;
    return false;
}

/* The id of the oldest ancestor that is known. A fork made at revision 0 has no base, and only names its parent. */
static void find_root(Registry *registry, World *world, char id[UUID_BYTES])
{
    for (world_retain(world); world;) {
        const WorldInfo *info = world_info(world);
        World *parent = world_base(world) ? world_retain(world_base(world)) : NULL;
        memcpy(id, info->parent_id[0] ? info->parent_id : info->id, UUID_BYTES);
        if (!parent && info->parent_id[0] && registry_find(registry, id, &parent) != STATUS_OK) parent = NULL;
        world_release(world);
        world = parent;
    }
}

Comparison comparison_begin(Registry *registry, const View *own, const View *other)
{
    Comparison comparison = {own, other, .ids = memory_zeroed(other->blocks->count, sizeof(BlockId))};
    char roots[2][UUID_BYTES];
    find_root(registry, own->world, roots[0]);
    find_root(registry, other->world, roots[1]);
    comparison.is_related = find_common(own, other, &comparison.common) || strcmp(roots[0], roots[1]) == 0;
    return comparison;
}

void comparison_end(Comparison *comparison)
{
    block_table_release(comparison->grown);
    free(comparison->ids);
}

const BlockTable *comparison_blocks(const Comparison *comparison)
{
    return comparison->grown ? comparison->grown : comparison->own->blocks;
}

static Status look_up(Comparison *comparison, BlockId id)
{
    const BlockType *type = comparison->other->blocks->types[id];
    const BlockTable *own = comparison->own->blocks;
    if (block_find_same(comparison_blocks(comparison), type, &comparison->ids[id])) return STATUS_OK;
    if (!comparison->grown) comparison->grown = block_table_copy(own, own->count);
    return block_table_add(comparison->grown, type, &comparison->ids[id]);
}

Status comparison_read(Comparison *comparison, const View *view, ChunkPos pos, int64_t revision,
                       BlockId cells[CHUNK_CELLS])
{
    const Chunk *chunk;
    TRY(checkpoint());
    TRY(versions_load(view, CHANNEL_VOXELS, pos, revision, &chunk));
    chunk_read(chunk, 0, CHUNK_CELLS, cells);
    chunk_release(chunk);
    for (int i = 0; view == comparison->other && i < CHUNK_CELLS; i++) {
        if (cells[i] && !comparison->ids[cells[i]]) TRY(look_up(comparison, cells[i]));
        cells[i] = comparison->ids[cells[i]];
    }
    return STATUS_OK;
}

static Status find_candidates(const Comparison *comparison, VoxelBox box, PosMap *candidates)
{
    if (comparison->is_related) {
        TRY(changes_find_chunks(comparison->own, comparison->common, box, candidates));
        return changes_find_chunks(comparison->other, comparison->common, box, candidates);
    }
    if (box_chunk_count(box) > LIMIT_CHUNKS)
        return FAIL(STATUS_TOO_LARGE,
                    "the worlds are not forks of one another, so they are compared whole; give min and max round at "
                    "most %d chunks",
                    LIMIT_CHUNKS);
    const ChunkBox chunks = box_nodes(box, 0);
    FOR_EACH_CHUNK (pos, chunks) pos_map_add(candidates, pos);
    return STATUS_OK;
}

static Status visit_chunk(Comparison *comparison, ChunkPos pos, VoxelBox box, const ChangeVisitor *visitor)
{
    BlockId cells[CHUNK_CELLS];
    const Chunk *after = NULL;
    TRY(comparison_read(comparison, comparison->other, pos, comparison->other->revision, cells));
    TRY(versions_load(comparison->own, CHANNEL_VOXELS, pos, comparison->own->revision, &after));
    const Chunk *before = chunk_from_ids(cells);
    const Status status = changes_visit_blocks(pos, before, after, box, visitor);
    chunk_release(before);
    chunk_release(after);
    TRY(status);
    return changes_visit_data(pos, (Side){comparison->other, comparison->other->revision},
                              (Side){comparison->own, comparison->own->revision}, box, visitor);
}

Status comparison_visit_changes(Comparison *comparison, VoxelBox box, const ChangeVisitor *visitor)
{
    box =
        box_intersection(box, box_union(world_bounds(comparison->own->world), world_bounds(comparison->other->world)));
    PosMap candidates = {0};
    Status status = find_candidates(comparison, box, &candidates);
    pos_map_sort(&candidates);
    for (uint32_t i = 0; i < candidates.count && status == STATUS_OK; i++)
        status = visit_chunk(comparison, candidates.positions[i], box, visitor);
    pos_map_free(&candidates);
    return status;
}
