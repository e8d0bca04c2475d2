#include "service/voxel/query/surface.h"

#include "service/voxel/grid/volume.h"

#include <string.h>

/* A chunk and the layer of voxels around it, as far as they are within the bounds. */
typedef struct {
    VoxelBox box;
    Volume volume;
} Surroundings;

static Status take_neighbours(const VoxelSource *source, ChunkPos pos, Surroundings *around)
{
    for (Face face = 0; face < FACE_COUNT; face++) {
        int step[3] = {0};
        step[face / 2] = face % 2 ? -1 : 1;
        NodePos beside;
        if (!node_neighbour((NodePos){0, pos}, step[0], step[1], step[2], &beside)) continue;
        if (!box_overlaps(node_box(beside), around->box)) continue;

        const Chunk *chunk;
        TRY(source->chunk_at(source->context, beside.pos, &chunk));
        volume_take_chunk(&around->volume, around->box, beside.pos, chunk);
    }
    return STATUS_OK;
}

static uint8_t traits_of(const BlockTable *blocks, BlockId block)
{
    return block < blocks->count ? blocks->traits[block] : 0;
}

/* The faces of a voxel that lie on the outside of the bounds. */
static unsigned outer_faces(const VoxelBox *bounds, VoxelPos voxel)
{
    unsigned faces = 0;
    for (int axis = 0; axis < 3; axis++) {
        faces |= (unsigned)(voxel.axis[axis] == bounds->max.axis[axis]) << 2 * axis;
        faces |= (unsigned)(voxel.axis[axis] == bounds->min.axis[axis]) << (2 * axis + 1);
    }
    return faces;
}

/* `cell` points into the volume, which has a neighbour for it on every side but the outer ones. */
static unsigned open_faces(const BlockTable *blocks, const Volume *volume, const BlockId *cell, unsigned outer)
{
    const int64_t row = volume->size[2], slice = volume->size[1] * row;
    const int64_t offsets[FACE_COUNT] = {slice, -slice, row, -row, 1, -1};
    const bool small = traits_of(blocks, *cell) & TRAIT_SMALL;
    unsigned open = outer;
    for (Face face = 0; face < FACE_COUNT; face++) {
        if (outer >> face & 1) continue;
        BlockId neighbour = cell[offsets[face]];
        uint8_t traits = traits_of(blocks, neighbour);
        bool hides = (traits & TRAIT_OPAQUE) || ((traits & TRAIT_SEE_THROUGH) && neighbour == *cell);
        if (!hides || (small && !block_type_reaches(blocks->types[*cell], face))) open |= 1u << face;
    }
    return open;
}

static void classify_voxel(const VoxelSource *source, const Surroundings *around, VoxelPos voxel, ChunkSurface *surface)
{
    VoxelPos corner = around->box.min;
    const BlockId *cell = around->volume.cells +
                          volume_index(&around->volume, voxel.x - corner.x, voxel.y - corner.y, voxel.z - corner.z);
    if (traits_of(source->blocks, *cell) == 0) return;

    unsigned outer = outer_faces(&source->bounds, voxel);
    unsigned open = open_faces(source->blocks, &around->volume, cell, outer);
    VoxelState state = outer ? VOXEL_BOUNDARY : open ? VOXEL_SURFACE : VOXEL_INTERIOR;
    surface->counts[VOXEL_EMPTY]--;
    surface->counts[state]++;
    if (open)
        surface->voxels[surface->voxel_count++] =
            (SurfaceVoxel){(uint16_t)voxel_cell_index(voxel), *cell, (uint8_t)open, (uint8_t)state};
}

Status surface_find(const VoxelSource *source, ChunkPos pos, ChunkSurface *surface)
{
    memset(surface->counts, 0, sizeof surface->counts);
    surface->counts[VOXEL_EMPTY] = CHUNK_CELLS;
    surface->voxel_count = 0;

    VoxelBox inside = box_intersection(chunk_box(pos), source->bounds);
    if (box_is_empty(inside)) return STATUS_OK;
    const Chunk *chunk;
    TRY(source->chunk_at(source->context, pos, &chunk));
    if (chunk_is_all(chunk, BLOCK_AIR)) return STATUS_OK;

    Surroundings around = {.box = box_intersection(box_grown(inside, 1), source->bounds)};
    around.volume = volume_for_box(around.box);
    volume_take_chunk(&around.volume, around.box, pos, chunk);
    Status status = take_neighbours(source, pos, &around);
    if (status == STATUS_OK)
        for (int64_t x = inside.min.x; x <= inside.max.x; x++)
            for (int64_t y = inside.min.y; y <= inside.max.y; y++)
                for (int64_t z = inside.min.z; z <= inside.max.z; z++)
                    classify_voxel(source, &around, (VoxelPos){{x, y, z}}, surface);
    volume_free(&around.volume);
    return status;
}
