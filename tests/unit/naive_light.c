#include "tests/unit/naive_light.h"

enum { SIDE = WINDOW_SIDE, CELLS = SIDE * SIDE * SIDE };

static const int strides[3] = {SIDE * SIDE, SIDE, 1};

typedef struct {
    const BlockType *types[CELLS]; /* NULL where there is no voxel */
    uint8_t sky[CELLS], block[CELLS];
} Window;

/* Whether a block's side has the middle of one of its 16 by 16 squares. */
static bool covers(const BlockType *type, Face face, int square)
{
    if (block_type_traits(type) != TRAIT_SMALL || type->opacity < 1 || type->cutout || type->matter != MATTER_SOLID)
        return false;
    const int normal = (int)face / 2, u = (normal + 1) % 3, v = (normal + 2) % 3, row = square / 16;
    const double at_u = (square % 16 + 0.5) / 16, at_v = (row + 0.5) / 16;
    Point min, max;
    for (uint32_t box = 0; block_type_box(type, box, &min, &max); box++)
        if ((face & 1 ? min.axis[normal] == 0 : max.axis[normal] == 1) && min.axis[u] < at_u && at_u < max.axis[u] &&
            min.axis[v] < at_v && at_v < max.axis[v])
            return true;
    return false;
}

static bool can_cross(const BlockType *from, Face face, const BlockType *to)
{
    for (int square = 0; square < 256; square++)
        if (!covers(from, face, square) && !covers(to, face ^ 1, square)) return true;
    return false;
}

static void flood(const Window *window, uint8_t *levels)
{
    for (int level = LIGHT_MAX; level > 1; level--)
        for (int cell = 0; cell < CELLS; cell++)
            for (Face face = 0; levels[cell] == level && face < FACE_COUNT; face++) {
                if (cell / strides[face / 2] % SIDE == (face & 1 ? 0 : SIDE - 1)) continue;
                const int next = cell + (face & 1 ? -1 : 1) * strides[face / 2];
                const BlockType *type = window->types[next];
                if (levels[next] < level - 1 && type && block_type_filter(type) != FILTER_OPAQUE &&
                    can_cross(window->types[cell], face, type))
                    levels[next] = (uint8_t)(level - 1);
            }
}

static void fill_column(Window *window, const LightInput *input, int x, int z)
{
    bool is_under_sky = input->under_sky[x] >> z & 1;
    const BlockType *above = NULL;
    for (int y = SIDE - 1; y >= 0; y--) {
        const int at[3] = {x - LIGHT_REACH, y - LIGHT_REACH, z - LIGHT_REACH}, cell = (x * SIDE + y) * SIDE + z;
        const Chunk *chunk = input->chunks[neighbourhood_index(at[0] >> 5, at[1] >> 5, at[2] >> 5)];
        if (!chunk) continue;
        const BlockType *type = input->blocks->types[chunk_get(chunk, cell_index(at[0] & 31, at[1] & 31, at[2] & 31))];
        is_under_sky &= block_type_filter(type) == FILTER_CLEAR && (!above || can_cross(above, FACE_NEG_Y, type));
        window->types[cell] = above = type;
        window->sky[cell] = is_under_sky ? LIGHT_MAX : 0;
        window->block[cell] = type->light;
    }
}

void naive_light(const LightInput *input, uint8_t cells[CHUNK_CELLS])
{
    Window *window = memory_zeroed(1, sizeof *window);
    for (int x = 0; x < SIDE; x++)
        for (int z = 0; z < SIDE; z++) fill_column(window, input, x, z);
    flood(window, window->sky);
    flood(window, window->block);
    for (int i = 0; i < CHUNK_CELLS; i++) {
        const int cell =
            (((i >> 10) + LIGHT_REACH) * SIDE + (i >> 5 & 31) + LIGHT_REACH) * SIDE + (i & 31) + LIGHT_REACH;
        cells[i] = (uint8_t)(window->sky[cell] << 4 | window->block[cell]);
    }
    free(window);
}
