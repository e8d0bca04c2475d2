#include "service/voxel/formats/common/canvas.h"

#include "service/base/checkpoint.h"

#include <inttypes.h>

Status canvas_begin(Canvas *canvas, const int64_t size[3], CanvasKind kind)
{
    Sparse *cells = &canvas->import->cells;
    const VoxelBox box = box_of_size(size);
    if (!box_is_empty(box) && !box_encloses(box_everywhere, box))
        return FAIL(STATUS_TOO_LARGE, "the file spans over %" PRId64 " voxels on a side; split it", VOXEL_MAX + 1);
    if (!box_is_empty(box)) memcpy(cells->size, size, sizeof cells->size);
    canvas->occupied = box_nowhere;
    const bool is_small = kind == CANVAS_WHOLE && box_volume(box) <= canvas->limits.voxels;
    canvas->chunks_max = is_small ? canvas->limits.chunks : canvas->limits.scattered_chunks;
    if (kind == CANVAS_GAPS && canvas->options.writes_air) {
        const BlockType gap = block_type_named(MINECRAFT_PREFIX "structure_void");
        cells->background = import_add_type(canvas->import, &gap);
    }
    return STATUS_OK;
}

static Status switch_chunk(Canvas *canvas, ChunkPos pos)
{
    Sparse *cells = &canvas->import->cells;
    const uint32_t count = cells->positions.count;
    canvas->last_pos = pos;
    canvas->last_chunk = sparse_write(cells, canvas->last_pos);
    if (cells->positions.count <= canvas->chunks_max) return cells->positions.count > count ? checkpoint() : STATUS_OK;
    return FAIL(STATUS_TOO_LARGE,
                "the file holds voxels in over %" PRIu64 " chunks, the limit for one import; split it",
                canvas->chunks_max);
}

/* Points `last_chunk` at the one that holds a position. */
static inline Status reach(Canvas *canvas, VoxelPos pos)
{
    const bool is_there = canvas->last_chunk && chunk_pos_equal(canvas->last_pos, voxel_chunk(pos));
    return is_there ? STATUS_OK : switch_chunk(canvas, voxel_chunk(pos));
}

Status canvas_paint(Canvas *canvas, VoxelPos pos, BlockId index)
{
    const BlockId background = canvas->import->cells.background;
    if (index == background) return STATUS_OK;
    TRY(reach(canvas, pos));
    Chunk *chunk = *canvas->last_chunk;
    const int cell = voxel_cell_index(pos);
    const BlockId before = chunk_get(chunk, cell);
    const bool was_empty = before == 0 || before == background;
    if (!index && !was_empty) return STATUS_OK;
    if (chunk->layout == CHUNK_NARROW && index <= UINT8_MAX)
        chunk->cells[cell] = (uint8_t)index;
    else
        chunk_fill(canvas->last_chunk, cell, 1, index);
    if (!index || !was_empty) return STATUS_OK;
    canvas->import->occupied++;
    if (!box_contains(canvas->occupied, pos)) canvas->occupied = box_union(canvas->occupied, (VoxelBox){pos, pos});
    return STATUS_OK;
}

bool canvas_has_block(const Canvas *canvas, VoxelPos pos)
{
    const Sparse *cells = &canvas->import->cells;
    const BlockId index = box_contains(canvas->occupied, pos) ? sparse_get(cells, pos) : 0;
    return index != 0 && index != cells->background;
}

static VoxelPos within(VoxelBox box, VoxelPos pos)
{
    return (VoxelPos){{pos.x - box.min.x, pos.y - box.min.y, pos.z - box.min.z}};
}

/* Copies what a chunk has of the occupied box, run by run along z. */
static Status move_chunk(Canvas *canvas, ChunkPos pos, const Chunk *chunk)
{
    const VoxelBox part = box_intersection(canvas->occupied, chunk_box(pos));
    for (int64_t x = part.min.x; x <= part.max.x; x++)
        for (int64_t y = part.min.y; y <= part.max.y; y++)
            for (int64_t z = part.min.z, length; z <= part.max.z; z += length) {
                const VoxelPos from = {{x, y, z}}, to = within(canvas->occupied, from);
                const int cell = voxel_cell_index(from);
                const int64_t most = LESSER(part.max.z + 1 - z, CHUNK_SIDE - to.z % CHUNK_SIDE);
                const BlockId index = chunk_get(chunk, cell);
                for (length = 1; length < most && chunk_get(chunk, cell + (int)length) == index;) length++;
                if (index == canvas->import->cells.background) continue;
                TRY(reach(canvas, to));
                chunk_fill(canvas->last_chunk, voxel_cell_index(to), (int)length, index);
            }
    return STATUS_OK;
}

/* Each chunk is let go once it is moved, so memory does not double. */
static Status trim(Canvas *canvas)
{
    Import *import = canvas->import;
    const VoxelBox box = canvas->occupied;
    Sparse old = import->cells;
    for (int axis = 0; axis < 3; axis++) import->cells.size[axis] = import->occupied ? box_side(box, axis) : 0;
    if (box_encloses(box, box_of_size(old.size)) || (!old.background && box_contains(box, (VoxelPos){0})))
        return STATUS_OK;

    import->cells.positions = (PosMap){0};
    import->cells.chunks = NULL;
    canvas->last_chunk = NULL;
    Status status = STATUS_OK;
    for (uint32_t i = 0; i < old.positions.count && status == STATUS_OK; i++) {
        status = move_chunk(canvas, old.positions.positions[i], old.chunks[i]);
        chunk_release(old.chunks[i]);
        old.chunks[i] = NULL;
    }
    sparse_free(&old);
    for (size_t i = 0; i < import->data.count; i++) import->data.items[i].pos = within(box, import->data.items[i].pos);
    return status;
}

Status canvas_finish(Canvas *canvas)
{
    Sparse *cells = &canvas->import->cells;
    if (!canvas->options.keeps_box) TRY(trim(canvas));
    for (uint32_t i = 0; i < cells->positions.count; i++)
        if (cells->chunks[i] && !cells->chunks[i]->sealed) cells->chunks[i] = chunk_seal(cells->chunks[i]);
    return STATUS_OK;
}
