/* Writes version 150: one model for each occupied tile of 256³, a scene graph that lays them side by side, the palette
 * and a material for each colour. Our (x, y, z) becomes the file's (x, -z, y). */
#include "service/voxel/formats/common/census.h"
#include "service/voxel/formats/common/type_note.h"
#include "service/voxel/formats/vox/vox.h"
#include "service/voxel/formats/vox/vox_file.h"

#include <inttypes.h>
#include <stdio.h>

enum { VERSION = 150, CHUNK_HEADER_BYTES = 12 };

typedef struct {
    const BlockType *types[VOX_COLORS]; /* by colour index, from 1 */
    uint32_t count;
    uint8_t *index_of; /* by block id */
} Palette;

/* A model's place, in the file's axes. */
typedef struct {
    int64_t corner[3], size[3];
} Tile;

/* Each colour goes to the type that is worst served so far: by its distance to its nearest colour, times its voxels.
 * So common types keep their own, and a rare one that looks like no other does too. */
static void choose_palette(const Volume *volume, const BlockTable *blocks, Palette *palette, Export *export)
{
    uint32_t count, merged = 0;
    TypeUse *uses = census_take(volume, blocks, &count);
    uint32_t *error = memory_alloc(count * sizeof *error); /* 0 once it has a colour of its own */
    for (uint32_t i = 0; i < count; i++) error[i] = uses[i].id == BLOCK_AIR ? 0 : UINT32_MAX;
    *palette = (Palette){.index_of = memory_zeroed(blocks->count, 1)};

    while (palette->count < VOX_COLORS - 1) {
        uint32_t worst = 0;
        for (uint32_t i = 1; i < count; i++)
            if (error[i] * uses[i].voxels > error[worst] * uses[worst].voxels) worst = i;
        if (error[worst] == 0) break;
        palette->types[++palette->count] = uses[worst].type;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t distance = i == worst ? 0 : 1 + looks_distance(uses[i].type, uses[worst].type);
            if (distance >= error[i]) continue;
            error[i] = distance;
            palette->index_of[uses[i].id] = (uint8_t)palette->count;
        }
    }
    for (uint32_t i = 0; i < count; i++) merged += error[i] > 0;
    if (merged > 0)
        snprintf(export->note, sizeof export->note,
                 "A .vox file holds 255 colours, so %u of the %u block types took the nearest colour.", merged,
                 merged + palette->count);
    free(error);
    free(uses);
}

static void patch_u32(Buffer *out, size_t offset, size_t value)
{
    memcpy(out->data + offset, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

/* Returns where the chunk starts, for end_chunk(). */
static size_t begin_chunk(Buffer *out, const char *id)
{
    buffer_put_text(out, id);
    buffer_put_u64(out, 0);
    return out->size - CHUNK_HEADER_BYTES;
}

static void end_chunk(Buffer *out, size_t start)
{
    patch_u32(out, start + 4, out->size - start - CHUNK_HEADER_BYTES);
}

static void put_string(Buffer *out, const char *text)
{
    buffer_put_u32(out, (uint32_t)strlen(text));
    buffer_put_text(out, text);
}

/* Returns how many voxels it holds. */
static size_t put_model(Buffer *out, const Volume *volume, const Palette *palette, const Tile *tile)
{
    size_t chunk = begin_chunk(out, "SIZE");
    for (int axis = 0; axis < 3; axis++) buffer_put_u32(out, (uint32_t)tile->size[axis]);
    end_chunk(out, chunk);

    chunk = begin_chunk(out, "XYZI");
    buffer_put_u32(out, 0);
    size_t first = out->size;
    for (uint32_t x = 0; x < tile->size[0]; x++)
        for (uint32_t z = 0; z < tile->size[2]; z++) {
            const BlockId *row = volume->cells + volume_index(volume, tile->corner[0] + x, tile->corner[2] + z,
                                                              volume->size[2] - 1 - tile->corner[1]);
            for (uint32_t y = 0; y < tile->size[1]; y++) {
                uint32_t color = palette->index_of[*(row - y)];
                if (color) buffer_put_u32(out, x | y << 8 | z << 16 | color << 24);
            }
        }
    size_t count = (out->size - first) / 4;
    patch_u32(out, first - 4, count);
    end_chunk(out, chunk);
    return count;
}

/* Gives the tiles that were written, for the caller to free. The first and last stay even if empty, to mark the box. */
static Tile *put_models(Buffer *out, const Volume *volume, const Palette *palette, uint32_t *count)
{
    const int64_t size[3] = {volume->size[0], volume->size[2], volume->size[1]};
    Tile *tiles = NULL;
    *count = 0;
    for (int64_t x = 0; x < size[0]; x += VOX_MODEL_SIDE)
        for (int64_t y = 0; y < size[1]; y += VOX_MODEL_SIDE)
            for (int64_t z = 0; z < size[2]; z += VOX_MODEL_SIDE) {
                Tile tile = {.corner = {x, y, z}};
                for (int axis = 0; axis < 3; axis++)
                    tile.size[axis] = LESSER(size[axis] - tile.corner[axis], VOX_MODEL_SIDE);
                size_t before = out->size;
                const bool is_last = GREATER(size[0] - x, GREATER(size[1] - y, size[2] - z)) <= VOX_MODEL_SIDE;
                if (put_model(out, volume, palette, &tile) > 0 || *count == 0 || is_last)
                    *ARRAY_PUSH(tiles, *count) = tile;
                else
                    out->size = before;
            }
    return tiles;
}

static size_t begin_node(Buffer *out, const char *kind, uint32_t id)
{
    size_t chunk = begin_chunk(out, kind);
    buffer_put_u32(out, id);
    buffer_put_u32(out, 0); /* no attributes */
    return chunk;
}

/* Its child is the node with the next id. Only the root has no translation, and no layer. */
static void put_transform(Buffer *out, uint32_t id, const char *translation)
{
    size_t chunk = begin_node(out, "nTRN", id);
    buffer_put_u32(out, id + 1);
    buffer_put_u32(out, UINT32_MAX); /* reserved */
    buffer_put_u32(out, translation ? 0 : UINT32_MAX);
    buffer_put_u32(out, 1); /* frames */
    buffer_put_u32(out, translation ? 1 : 0);
    if (translation) {
        put_string(out, "_t");
        put_string(out, translation);
    }
    end_chunk(out, chunk);
}

/* The scene stands on the editor's ground, about its centre. A translation says where a model's own centre goes. */
static void put_graph(Buffer *out, const Volume *volume, const Tile *tiles, uint32_t count)
{
    put_transform(out, 0, NULL);
    size_t chunk = begin_node(out, "nGRP", 1);
    buffer_put_u32(out, count);
    for (uint32_t i = 0; i < count; i++) buffer_put_u32(out, 2 + 2 * i);
    end_chunk(out, chunk);

    for (uint32_t i = 0; i < count; i++) {
        const int64_t *corner = tiles[i].corner, *size = tiles[i].size;
        char translation[72];
        snprintf(translation, sizeof translation, "%" PRId64 " %" PRId64 " %" PRId64,
                 corner[0] + size[0] / 2 - volume->size[0] / 2, corner[1] + size[1] / 2 - volume->size[2] / 2,
                 corner[2] + size[2] / 2);
        put_transform(out, 2 + 2 * i, translation);
        chunk = begin_node(out, "nSHP", 3 + 2 * i);
        buffer_put_u32(out, 1); /* models */
        buffer_put_u32(out, i);
        buffer_put_u32(out, 0); /* no attributes */
        end_chunk(out, chunk);
    }
    chunk = begin_node(out, "LAYR", 0);
    buffer_put_u32(out, UINT32_MAX); /* reserved */
    end_chunk(out, chunk);
}

static void put_material(Buffer *out, uint32_t index, const BlockType *type)
{
    char transparency[16];
    snprintf(transparency, sizeof transparency, "%.3f", 1 - type->opacity);
    const char *diffuse[] = {"_type", "_diffuse"};
    const char *glass[] = {"_type", "_glass", "_alpha", transparency, "_trans", transparency, "_ior", "0.3"};
    size_t strings = type->opacity < 1 ? COUNT_OF(glass) : COUNT_OF(diffuse);

    size_t chunk = begin_chunk(out, "MATL");
    buffer_put_u32(out, index);
    buffer_put_u32(out, (uint32_t)strings / 2 + 1);
    for (size_t i = 0; i < strings; i++) put_string(out, type->opacity < 1 ? glass[i] : diffuse[i]);
    put_string(out, VOX_NOTE_KEY);
    buffer_put_u32(out, 0);
    size_t note = out->size;
    type_note_put(out, type);
    patch_u32(out, note - 4, out->size - note);
    end_chunk(out, chunk);
}

static void put_palette(Buffer *out, const Palette *palette)
{
    size_t chunk = begin_chunk(out, "RGBA");
    for (uint32_t index = 1; index <= VOX_COLORS; index++)
        buffer_put_u32(out,
                       __builtin_bswap32((index <= palette->count ? palette->types[index]->color : 0) << 8 | 0xff));
    end_chunk(out, chunk);
    for (uint32_t index = 1; index <= palette->count; index++) put_material(out, index, palette->types[index]);
}

void export_vox(const Volume *volume, const BlockTable *blocks, Export *export)
{
    Buffer *out = &export->file;
    Palette palette;
    choose_palette(volume, blocks, &palette, export);

    buffer_put_text(out, "VOX ");
    buffer_put_u32(out, VERSION);
    size_t root = begin_chunk(out, "MAIN");
    uint32_t tile_count;
    Tile *tiles = put_models(out, volume, &palette, &tile_count);
    put_graph(out, volume, tiles, tile_count);
    put_palette(out, &palette);
    patch_u32(out, root + 8, out->size - root - CHUNK_HEADER_BYTES);
    free(tiles);
    free(palette.index_of);
}
