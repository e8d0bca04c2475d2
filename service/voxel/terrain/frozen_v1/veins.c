/* A vein is a scatter of pockets, so it costs by its amount and not by the voxel.
 *
 * Space is divided into sites, each as large as a pocket's box. A site's hash says how many pockets have their corner
 * in it, where, and of which shape. Pockets overlap, so to cover a share s their volumes must add up to −ln(1 − s). */
#include "service/voxel/terrain/frozen_v1/veins.h"

#include "service/voxel/terrain/frozen_v1/kind.h"
#include "service/voxel/terrain/frozen_v1/noise/fraction.h"

enum {
    POCKET_LOD_MAX = 1, /* a coarser cell is larger than a pocket, and shows what most of it holds */
    REACH_MAX = (CHUNK_SIDE << POCKET_LOD_MAX) + 2 * POCKET_SIDE,
    NO_CELL = -CHUNK_CELLS,
    AMOUNT_OF_ALL = 100 * 256,
};

/* The track of a cube of 2³ voxels that wanders one way on each axis, and turns back at the sides of the box. */
static PocketShape draw_shape(uint64_t *series)
{
    PocketShape shape;
    bool is_taken[POCKET_SIDE][POCKET_SIDE][POCKET_SIDE] = {0};
    int place[3], heading[3];
    for (int axis = 0; axis < 3; axis++) {
        heading[axis] = noise_draw(series) & 1 ? 1 : -1;
        place[axis] = heading[axis] > 0 ? 0 : POCKET_SIDE - 2;
    }
    for (int voxels = 0; voxels < POCKET_VOXELS;) {
        for (int corner = 0; corner < 8 && voxels < POCKET_VOXELS; corner++) {
            uint8_t *voxel = shape.voxels[voxels];
            for (int axis = 0; axis < 3; axis++) voxel[axis] = (uint8_t)(place[axis] + (corner >> axis & 1));
            voxels += !is_taken[voxel[0]][voxel[1]][voxel[2]];
            is_taken[voxel[0]][voxel[1]][voxel[2]] = true;
        }
        const int axis = (int)(noise_draw(series) % 3), next = place[axis] + heading[axis];
        if (next < 0 || next > POCKET_SIDE - 2) heading[axis] = -heading[axis];
        place[axis] += heading[axis];
    }
    return shape;
}

/* `amount` is at most half of all. */
static uint64_t pockets_per_site(int32_t amount)
{
    const uint64_t share = ((uint64_t)amount << 32) / AMOUNT_OF_ALL;
    uint64_t logarithm = 0;
    for (uint64_t power = share, n = 1; power; power = power * share >> 32, n++) logarithm += power / n;
    return (logarithm << 3 * POCKET_SHIFT) / POCKET_VOXELS;
}

void veins_init(Veins *veins, const GeneratorSpec *spec)
{
    uint64_t shapes = 0, keys = noise_mix((uint64_t)spec->seed ^ 0x7665696e);
    veins->count = spec->vein_count;
    for (int i = 0; veins->count && i < POCKET_SHAPES; i++) veins->shapes[i] = draw_shape(&shapes);
    for (uint32_t i = 0; i < veins->count; i++) {
        const int32_t amount = quantised(spec->veins[i].amount), rest = AMOUNT_OF_ALL - amount;
        veins->items[i] =
            (Vein){spec->veins[i], noise_draw(&keys), pockets_per_site(LESSER(amount, rest)), amount > rest};
    }
}

/* Sets those cells of `chunk` to `block` that hold `in` in `source`, which has the same layout and may be the same. */
typedef struct {
    const Chunk *source;
    Chunk *chunk;
    BlockId in, block;
} Swap;

static inline void swap_cell(Swap swap, bool is_wide, int index)
{
    if (is_wide) {
        BlockId *cell = &chunk_wide_cells(swap.chunk)[index];
        *cell = (BlockId)either(chunk_wide_cells(swap.source)[index] == swap.in, swap.block, *cell);
    } else {
        uint8_t *cell = &swap.chunk->cells[index];
        *cell = (uint8_t)either(swap.source->cells[index] == swap.in, swap.block, *cell);
    }
}

/* For each axis, from POCKET_SIDE voxels before a node: what a voxel adds to the index of the cell that it stands for.
 * The sum is negative if it stands for none. */
typedef struct {
    int32_t parts[3][REACH_MAX];
} CellIndex;

static void index_cells(const Grid3 *grid, int first_row, int end_row, CellIndex *index)
{
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < REACH_MAX; i++) index->parts[axis][i] = NO_CELL;
    for (int i = 0; i < CHUNK_SIDE; i++) {
        index->parts[0][POCKET_SIDE + grid->offset[0][i]] = cell_index(i, 0, 0);
        if (i >= first_row && i < end_row) index->parts[1][POCKET_SIDE + grid->offset[1][i]] = cell_index(0, i, 0);
        index->parts[2][POCKET_SIDE + grid->offset[2][i]] = cell_index(0, 0, i);
    }
}

static void swap_pocket(Swap swap, const CellIndex *index, const PocketShape *shape, int x, int y, int z)
{
    const bool is_wide = swap.chunk->layout == CHUNK_WIDE;
    for (int i = 0; i < POCKET_VOXELS; i++) {
        const uint8_t *voxel = shape->voxels[i];
        const int cell = index->parts[0][x + voxel[0]] + index->parts[1][y + voxel[1]] + index->parts[2][z + voxel[2]];
        if (cell >= 0) swap_cell(swap, is_wide, cell);
    }
}

static void swap_pockets(Swap swap, const CellIndex *index, const Veins *veins, const Vein *vein, NodePos node)
{
    const VoxelPos origin = node_box(node).min;
    const int side = CHUNK_SIDE << node.lod, last = POCKET_SIDE - 1;
    for (int x = 0; x <= side; x += POCKET_SIDE) {
        const uint64_t plane = noise_mix(vein->key + (uint64_t)(origin.x + x));
        for (int y = 0; y <= side; y += POCKET_SIDE) {
            const uint64_t line = noise_mix(plane + (uint64_t)(origin.y + y));
            for (int z = 0; z <= side; z += POCKET_SIDE) {
                uint64_t series = noise_mix(line + (uint64_t)(origin.z + z));
                for (uint64_t left = (vein->pockets_per_site + (series >> 32)) >> 32; left > 0; left--) {
                    const int bits = (int)(noise_draw(&series) >> 40);
                    swap_pocket(swap, index, &veins->shapes[(bits >> 9) % POCKET_SHAPES], x + (bits & last),
                                y + (bits >> 3 & last), z + (bits >> 6 & last));
                }
            }
        }
    }
}

static void swap_rows(Swap swap, int first_row, int end_row)
{
    const bool is_wide = swap.chunk->layout == CHUNK_WIDE;
    for (int x = 0; x < CHUNK_SIDE; x++)
        for (int i = first_row * CHUNK_SIDE; i < end_row * CHUNK_SIDE; i++)
            swap_cell(swap, is_wide, x * CHUNK_AREA + i);
}

static void apply_vein(const Veins *veins, const Vein *vein, const Grid3 *grid, NodePos node, Chunk **chunk)
{
    const GeneratorVein *spec = &vein->spec;
    const bool has_pockets = node.lod <= POCKET_LOD_MAX && vein->pockets_per_site;
    int first_row = 0, end_row = CHUNK_SIDE;
    while (first_row < end_row && grid->origin.y + grid->offset[1][first_row] < spec->above) first_row++;
    while (first_row < end_row && grid->origin.y + grid->offset[1][end_row - 1] >= spec->below) end_row--;
    if (first_row == end_row || (!has_pockets && !vein->is_most)) return;
    if ((*chunk)->layout == CHUNK_UNIFORM) {
        Chunk *uniform = *chunk;
        if (uniform->uniform != spec->in) return;
        *chunk = chunk_copy(uniform);
        chunk_release(uniform);
    }
    chunk_make_room(chunk, spec->block);

    Chunk *before = vein->is_most ? chunk_copy(*chunk) : NULL;
    const Swap placing = {*chunk, *chunk, spec->in, spec->block}, restoring = {before, *chunk, spec->in, spec->in};
    if (vein->is_most) swap_rows(placing, first_row, end_row);
    if (has_pockets) {
        CellIndex index;
        index_cells(grid, first_row, end_row, &index);
        swap_pockets(vein->is_most ? restoring : placing, &index, veins, vein, node);
    }
    chunk_release(before);
}

void veins_apply(const Veins *veins, const VoxelBox *bounds, NodePos node, Chunk **chunk)
{
    if (veins->count == 0 || chunk_is_all(*chunk, BLOCK_AIR)) return;
    Grid3 grid;
    kind_sample_grid(bounds, node, CHUNK_SIDE, &grid);
    for (uint32_t i = 0; i < veins->count; i++) apply_vein(veins, &veins->items[i], &grid, node, chunk);
}
