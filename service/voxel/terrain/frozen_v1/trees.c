#include "service/voxel/terrain/frozen_v1/trees.h"

#include <string.h>

enum { PLOT_SIDE = 1 << SITE_SHIFT, PLOT_MASK = SITE_PLOTS - 1 };

static bool has_room(const Woodland *woodland, int plot_x, int plot_z, int site)
{
    for (int dx = -1; dx <= 1; dx++)
        for (int dz = -1; dz <= 1; dz++) {
            int other = woodland->sites[(plot_x + dx) & PLOT_MASK][(plot_z + dz) & PLOT_MASK];
            int x = dx * PLOT_SIDE + other / PLOT_SIDE - site / PLOT_SIDE;
            int z = dz * PLOT_SIDE + other % PLOT_SIDE - site % PLOT_SIDE;
            if (other != NO_SITE && x * x + z * z < TREE_SPACING * TREE_SPACING) return false;
        }
    return true;
}

/* Throws darts at a square that wraps around, and keeps those that land clear of the others. */
static void scatter_sites(Woodland *woodland, uint64_t *series)
{
    memset(woodland->sites, NO_SITE, sizeof woodland->sites);
    for (int dart = 0; dart < SITE_PLOTS * SITE_PLOTS; dart++) {
        uint64_t bits = noise_draw(series);
        int plot_x = (int)(bits & PLOT_MASK), plot_z = (int)(bits >> 16 & PLOT_MASK), site = (int)(bits >> 60);
        if (has_room(woodland, plot_x, plot_z, site)) woodland->sites[plot_x][plot_z] = (uint8_t)site;
    }
}

static int draw_between(uint64_t *series, int least, int most)
{
    return least + (int)(noise_draw(series) % (uint64_t)(most - least + 1));
}

static void add_leaf(TreeShape *shape, int x, int y, int z)
{
    shape->leaves[x + TREE_REACH][y] |= (uint16_t)(1 << (z + TREE_REACH));
}

static bool has_leaf(const TreeShape *shape, int x, int y, int z)
{
    return abs(x) <= TREE_REACH && abs(z) <= TREE_REACH && y < TREE_HEIGHT_MAX &&
           shape->leaves[x + TREE_REACH][y] >> (z + TREE_REACH) & 1;
}

/* A level disc of leaves. The square of its radius is in hundredths. */
static void add_disc(TreeShape *shape, int centre_x, int y, int centre_z, int radius_squared)
{
    for (int x = -TREE_REACH; x <= TREE_REACH; x++)
        for (int z = -TREE_REACH; z <= TREE_REACH; z++)
            if (100 * ((x - centre_x) * (x - centre_x) + (z - centre_z) * (z - centre_z)) <= radius_squared)
                add_leaf(shape, x, y, z);
}

/* A rounded clump, blunter above and below than an ellipsoid. Radii are in tenths. */
static void add_clump(TreeShape *shape, int x, int y, int z, int radius, int y_radius)
{
    for (int dy = -y_radius / 10; dy <= y_radius / 10; dy++) {
        int out = 1000 * abs(dy) / y_radius;
        add_disc(shape, x, y + dy, z, radius * radius * (100 - out * out * out / 10000) / 100);
    }
}

/* A broad dome with a few boughs bulging from it. */
static void grow_oak(TreeShape *shape, int size, uint64_t *series)
{
    const int middle = 6 + size / 2;
    shape->trunk_height = (uint8_t)middle;
    add_clump(shape, 0, middle, 0, 28 + size * 3 / 2, 23 + size);
    for (int bough = 0; bough < 2 + size / 4; bough++) {
        int reach = size < 3 ? 1 : 2, x = draw_between(series, -reach, reach), z = draw_between(series, -reach, reach);
        add_clump(shape, x, middle + draw_between(series, -1, 2), z, 26, 14);
    }
}

static void grow_birch(TreeShape *shape, int size, uint64_t *series)
{
    const int middle = 7 + size / 2;
    shape->trunk_height = (uint8_t)(middle + 1);
    add_clump(shape, 0, middle, 0, 23 + size, 34 + size * 2);
    const int x = draw_between(series, -1, 1), z = draw_between(series, -1, 1);
    add_clump(shape, x, middle - 1, z, 24, 19);
}

static void grow_bush(TreeShape *shape, int size, uint64_t *series)
{
    shape->trunk_height = 1;
    add_disc(shape, 0, 0, 0, size < 4 ? 200 : 500);
    add_disc(shape, 0, 1, 0, size < 2 ? 0 : size < 6 ? 100 : 200);
    const int x = draw_between(series, -1, 1), z = draw_between(series, -1, 1);
    add_disc(shape, x, 0, z, 100);
}

/* A cone of whorls, each wider than the gap above it. */
static void grow_pine(TreeShape *shape, int size)
{
    const int height = 12 + size, skirt = 3 + size / 3;
    shape->trunk_height = (uint8_t)(height - 3);
    for (int y = skirt; y < height; y++) {
        int from_tip = height - 1 - y, radius = 5 + from_tip * (27 + size * 2) / (height - skirt);
        if (from_tip % 2 == 1 && from_tip > 1) radius = GREATER(radius - 10, 10);
        add_disc(shape, 0, y, 0, radius * radius);
    }
}

/* A cell has leaves if a quarter of it does, or at level 2 a sixth, which keeps the ground that crowns hide about the
 * same. The trunk's cell is centred on the trunk. */
static void shrink_shape(const TreeShape *fine, int lod, TreeShape *coarse)
{
    const int side = 1 << lod;
    uint8_t counts[TREE_WIDTH][TREE_HEIGHT_MAX][TREE_WIDTH] = {0};
    for (int x = -TREE_REACH; x <= TREE_REACH; x++)
        for (int y = fine->crown_from; y < fine->crown_to; y++)
            for (int z = -TREE_REACH; z <= TREE_REACH; z++)
                counts[((x + side / 2) >> lod) + TREE_REACH][y >> lod][((z + side / 2) >> lod) + TREE_REACH] +=
                    has_leaf(fine, x, y, z);

    const int reach = TREE_REACH >> lod;
    for (int x = -reach; x <= reach; x++)
        for (int y = 0; y < TREE_HEIGHT_MAX >> lod; y++)
            for (int z = -reach; z <= reach; z++)
                if (counts[x + TREE_REACH][y][z + TREE_REACH] * (2 + 2 * lod) >= side * side * side)
                    add_leaf(coarse, x, y, z);

    /* The trunk ends under the crown, which always has a cell above it. */
    coarse->trunk_height = (uint8_t)(fine->crown_from >> lod);
    for (int y = coarse->trunk_height; y < GREATER(fine->crown_to >> lod, coarse->trunk_height + 1); y++)
        add_leaf(coarse, 0, y, 0);
}

static void measure_crown(TreeShape *shape)
{
    shape->crown_from = TREE_HEIGHT_MAX;
    for (int x = 0; x < TREE_WIDTH; x++)
        for (int y = 0; y < TREE_HEIGHT_MAX; y++) {
            if (!shape->leaves[x][y]) continue;
            shape->crown_from = (uint8_t)LESSER(shape->crown_from, y);
            shape->crown_to = (uint8_t)GREATER(shape->crown_to, y + 1);
            shape->reach = (uint8_t)GREATER(shape->reach, abs(x - TREE_REACH));
        }
}

void woodland_init(Woodland *woodland, int64_t seed)
{
    memset(woodland, 0, sizeof *woodland);
    uint64_t series = noise_mix((uint64_t)seed ^ 0x7472656573);
    woodland->key = noise_draw(&series);
    scatter_sites(woodland, &series);

    for (TreeKind kind = 0; kind < TREE_KIND_COUNT; kind++)
        for (int size = 0; size < TREE_VARIANTS; size++) {
            TreeShape *shape = &woodland->shapes[0][kind][size];
            if (kind == TREE_PINE)
                grow_pine(shape, size);
            else if (kind == TREE_BUSH)
                grow_bush(shape, size, &series);
            else if (kind == TREE_BIRCH)
                grow_birch(shape, size, &series);
            else
                grow_oak(shape, size, &series);
            measure_crown(shape);
            for (int lod = 1; lod <= TREE_LOD_MAX; lod++) {
                shrink_shape(shape, lod, &woodland->shapes[lod][kind][size]);
                measure_crown(&woodland->shapes[lod][kind][size]);
            }
        }
}
