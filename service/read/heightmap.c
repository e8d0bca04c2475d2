#include "service/read/heightmap.h"

#include "service/generated/scratch.h"
#include "service/read/edited_nodes.h"
#include "service/read/nodes.h"
#include "service/voxel/query/tops.h"
#include "service/voxel/textures/image.h"

#include <inttypes.h>

/* A map gives up on a column after this many nodes, as in a sea without a floor. */
enum { MAP_NODES_MAX = 256 };

typedef struct {
    const View *view;
    int lod;
    const bool *ignored;
    uint64_t visited, visited_max; /* nodes */
} Scan;

/* Moves down to the next node that may hold something: one with edits, or one that the land reaches. */
static Status skip_sky(const Scan *scan, int64_t land_top, int32_t x, int32_t z, int64_t *y)
{
    if (*y <= land_top) return STATUS_OK;
    bool marked;
    int32_t marked_y = 0;
    TRY(edited_nodes_highest(scan->view, (NodePos){scan->lod, {{x, (int32_t)*y, z}}}, &marked, &marked_y));
    *y = marked && marked_y > land_top ? marked_y : land_top;
    return STATUS_OK;
}

static bool has_every_top(const Tops *tops, VoxelBox cells)
{
    for (int64_t x = cells.min.x; x <= cells.max.x; x++)
        for (int64_t z = cells.min.z; z <= cells.max.z; z++)
            if (tops->blocks[(x & 31) * CHUNK_SIDE + (z & 31)] == BLOCK_AIR) return false;
    return true;
}

/* `cells` is in the level's cells, and lies within one column of nodes. */
static Status scan_column(Scan *scan, VoxelBox cells, Tops *tops)
{
    memset(tops, 0, sizeof *tops);
    if (box_is_empty(cells)) return STATUS_OK;
    const ChunkBox nodes = box_nodes(cells, 0);
    int64_t lowest, highest;
    const Generator *generator = world_land(scan->view->world)->generator;
    const VoxelBox on_land = box_intersection(cells, box_in_cells(generator_extent(generator), scan->lod));
    const bool has_land =
        generator_top_range(generator, scratch_generator(), scan->lod, nodes.min.x, nodes.min.z, &lowest, &highest);
    int64_t land_top = has_land ? highest >> (CHUNK_SHIFT + scan->lod) : INT64_MIN + 1;

    for (int64_t y = nodes.max.y; y >= nodes.min.y && tops->found < box_side(cells, 0) * box_side(cells, 2); y--) {
        /* Past the edge of a heightmap, only edits can hold a top. */
        if (has_every_top(tops, on_land)) land_top = INT64_MIN + 1;
        TRY(skip_sky(scan, land_top, nodes.min.x, nodes.min.z, &y));
        if (y < nodes.min.y || ++scan->visited > scan->visited_max) break;
        const ChunkPos pos = {{nodes.min.x, (int32_t)y, nodes.min.z}};
        const Chunk *node;
        TRY(nodes_read(scan->view, (NodePos){scan->lod, pos}, &node));
        tops_scan(tops, node, box_intersection(cells, chunk_box(pos)), scan->ignored);
        chunk_release(node);
    }
    return STATUS_OK;
}

static VoxelBox column_of(int64_t x, int64_t z)
{
    return (VoxelBox){{{x * CHUNK_SIDE, VOXEL_MIN, z * CHUNK_SIDE}},
                      {{x * CHUNK_SIDE + 31, VOXEL_MAX, z * CHUNK_SIDE + 31}}};
}

Status heightmap_read(const View *view, VoxelBox box, bool *ignored, Heightmap *map)
{
    *map = (Heightmap){box_side(box, 0), box_side(box, 2), NULL, NULL};
    VoxelBox floor = box;
    floor.max.y = floor.min.y;
    if (box_volume(floor) > LIMIT_HEIGHTMAP_COLUMNS)
        return FAIL(STATUS_TOO_LARGE,
                    "the heightmap is %" PRId64 " by %" PRId64
                    " columns, and the limit is %d in all; take a smaller box",
                    map->size_x, map->size_z, LIMIT_HEIGHTMAP_COLUMNS);
    const VoxelBox inside = box_intersection(box, world_bounds(view->world));
    TRY(limit_chunks("the heightmap", GREATER(box_chunk_count(floor), box_chunk_count(inside))));
    map->heights = memory_zeroed(box_volume(floor), sizeof *map->heights);
    map->blocks = memory_zeroed(box_volume(floor), sizeof *map->blocks);

    BlockId light;
    if (block_table_find_family(view->blocks, MINECRAFT_PREFIX "light", &light))
        for (uint32_t id = light; id < view->blocks->count; id++)
            ignored[id] |= view->blocks->types[id]->family_hash == view->blocks->types[light]->family_hash;
    Scan scan = {view, 0, ignored, 0, LIMIT_CHUNKS};
    const ChunkBox columns = box_nodes(floor, 0);
    FOR_EACH_CHUNK (pos, columns) {
        const VoxelBox cells = box_intersection(inside, column_of(pos.x, pos.z));
        Tops tops;
        TRY(scan_column(&scan, cells, &tops));
        for (int64_t x = cells.min.x; tops.found && x <= cells.max.x; x++)
            for (int64_t z = cells.min.z; z <= cells.max.z; z++) {
                const int64_t column = (x & 31) * CHUNK_SIDE + (z & 31),
                              at = (x - box.min.x) * map->size_z + z - box.min.z;
                map->heights[at] = tops.heights[column];
                map->blocks[at] = tops.blocks[column];
            }
    }
    return STATUS_OK;
}

void heightmap_free(Heightmap *map)
{
    free(map->heights);
    free(map->blocks);
    *map = (Heightmap){0};
}

static Status scan_for_map(const View *view, int lod, VoxelBox cells, const bool *ignored, Tops *tops)
{
    const VoxelBox bounds = box_in_cells(world_bounds(view->world), lod);
    return scan_column(&(Scan){view, lod, ignored, 0, MAP_NODES_MAX}, box_intersection(cells, bounds), tops);
}

static Status scan_map_columns(const View *view, int lod, VoxelBox column, const bool *invisible,
                               const bool *see_through, MapColumns *columns)
{
    /* Of each neighbour, only the row that touches it. */
    VoxelBox west = column, north = column;
    west.min.x = west.max.x = column.min.x - 1;
    north.min.z = north.max.z = column.min.z - 1;
    TRY(scan_for_map(view, lod, column, invisible, &columns->surface));
    TRY(scan_for_map(view, lod, column, see_through, &columns->ground));
    TRY(scan_for_map(view, lod, west, see_through, &columns->west));
    return scan_for_map(view, lod, north, see_through, &columns->north);
}

Status map_tile_png(const View *view, int lod, int32_t x, int32_t z, int nodes, Buffer *png)
{
    const BlockTable *blocks = view->blocks;
    bool *invisible = memory_zeroed(blocks->count, 2 * sizeof(bool)), *see_through = invisible + blocks->count;
    for (uint32_t id = 0; id < blocks->count; id++) {
        invisible[id] = blocks->types[id]->matter == MATTER_GAS;
        see_through[id] = invisible[id] || tops_share_hidden(blocks->types[id]) < 1;
    }
    const uint32_t side = (uint32_t)nodes * CHUNK_SIDE;
    uint8_t(*pixels)[4] = memory_alloc(sizeof *pixels * side * side), part[CHUNK_SIDE][CHUNK_SIDE][4];
    MapColumns *columns = memory_alloc(sizeof *columns);
    Status status = STATUS_OK;
    for (int i = 0; i < nodes * nodes; i++) {
        const int across = i % nodes, down = i / nodes;
        status = scan_map_columns(view, lod, column_of(x + across, z + down), invisible, see_through, columns);
        if (status != STATUS_OK) break;
        tops_paint_map(columns, blocks, lod, (uint8_t *)part);
        for (int row = 0; row < CHUNK_SIDE; row++)
            memcpy(pixels[(down * CHUNK_SIDE + row) * side + across * CHUNK_SIDE], part[row], sizeof part[row]);
    }
    if (status == STATUS_OK) image_encode_png((const uint8_t *)pixels, side, side, png);
    free(columns);
    free(pixels);
    free(invisible);
    return status;
}
