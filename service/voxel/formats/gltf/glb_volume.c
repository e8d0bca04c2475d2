#include "service/voxel/formats/gltf/glb_volume.h"

#include "service/base/checkpoint.h"
#include "service/voxel/mesh/mesher.h"

#include <string.h>

typedef struct {
    const GlbVolume *volume;
    Mesher *mesher;
    MeshInput input;
    const Chunk *air;
    BlockId scratch[CHUNK_CELLS];
} Window;

/* The volume's cells in the node that lies one step from `centre`. */
static const Chunk *cut_chunk(Window *window, ChunkPos centre, int dx, int dy, int dz)
{
    const GlbVolume *volume = window->volume;
    NodePos node;
    if (!node_neighbour((NodePos){volume->lod, centre}, dx, dy, dz, &node)) return chunk_retain(window->air);
    VoxelBox part = box_intersection(volume->box, chunk_box(node.pos));
    if (box_is_empty(part)) return chunk_retain(window->air);

    VoxelPos least = volume->box.min;
    memset(window->scratch, 0, sizeof window->scratch);
    for (int64_t x = part.min.x; x <= part.max.x; x++)
        for (int64_t y = part.min.y; y <= part.max.y; y++)
            memcpy(window->scratch + voxel_cell_index((VoxelPos){{x, y, part.min.z}}),
                   volume->cells->cells + volume_index(volume->cells, x - least.x, y - least.y, part.min.z - least.z),
                   (size_t)box_side(part, 2) * sizeof(BlockId));
    return chunk_from_ids(window->scratch);
}

/* After one step along z, two thirds of the neighbourhood are still good. */
static void move_window(Window *window, ChunkPos centre, bool stepped_along_z)
{
    for (int dx = -1; dx <= 1; dx++)
        for (int dy = -1; dy <= 1; dy++)
            for (int dz = -1; dz <= 1; dz++) {
                const Chunk **slot = &window->input.chunks[neighbourhood_index(dx, dy, dz)];
                chunk_release(*slot);
                *slot = stepped_along_z && dz < 1
                            ? chunk_retain(window->input.chunks[neighbourhood_index(dx, dy, dz + 1)])
                            : cut_chunk(window, centre, dx, dy, dz);
            }
}

static Status add_nodes(Glb *glb, Window *window)
{
    ChunkBox nodes = box_nodes(window->volume->box, 0);
    FOR_EACH_CHUNK (pos, nodes) {
        TRY(checkpoint());
        move_window(window, pos, pos.z > nodes.min.z);
        Mesh mesh = mesher_build(window->mesher, &window->input, NULL);
        TRY(glb_add_mesh(glb, (NodePos){window->volume->lod, pos}, &mesh));
    }
    return STATUS_OK;
}

Status glb_add_volume(Glb *glb, const GlbVolume *volume)
{
    Window *window = memory_zeroed(1, sizeof *window);
    window->volume = volume;
    window->mesher = mesher_create();
    window->input = (MeshInput){.blocks = volume->blocks, .occlusion = true};
    window->air = chunk_create_uniform(BLOCK_AIR);

    Status status = add_nodes(glb, window);
    for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++) chunk_release(window->input.chunks[i]);
    chunk_release(window->air);
    mesher_destroy(window->mesher);
    free(window);
    return status;
}
