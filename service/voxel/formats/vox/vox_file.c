/* A .vox file is a version and one MAIN chunk, whose children come in any order. A chunk is four letters, the size of
 * its content, the size of its children, and then both. Unknown ones are skipped. */
#include "service/voxel/formats/vox/vox_file.h"

#include "service/voxel/formats/common/scene.h"

#include <math.h>

enum {
    PARTS_MAX = 1 << 19, /* models, nodes and hidden layers together */
    OLD_MATERIAL_GLASS = 2,
    GLASS_PERCENT_LEAST = 15,
    GLASS_PERCENT_MOST = 90,
};

static const VoxTransform identity = {{0, 1, 2}, {1, 1, 1}, {0, 0, 0}};

/* A cube of six levels a channel without black, then ramps of red, green, blue and grey in the levels between. */
static uint32_t default_color(unsigned index)
{
    static const uint32_t ramp_levels[] = {0xee, 0xdd, 0xbb, 0xaa, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11};
    static const uint32_t ramp_channels[] = {0x010000, 0x000100, 0x000001, 0x010101};
    if (index >= 216) return ramp_levels[(index - 216) % 10] * ramp_channels[(index - 216) / 10];
    unsigned step = 216 - index;
    return 0x33 * (step / 36 << 16 | step / 6 % 6 << 8 | step % 6);
}

static Bytes read_sized(Reader *reader, size_t item_size)
{
    size_t size = reader_u32(reader) * item_size;
    const uint8_t *data = reader_take(reader, size);
    return (Bytes){data, data ? size : 0};
}

/* Reads a dictionary, and gives the values of `count` keys; nothing for those that it lacks. */
static void read_dictionary(Reader *reader, const char *const *keys, int count, Bytes *values)
{
    for (int i = 0; i < count; i++) values[i] = (Bytes){0};
    for (uint32_t left = reader_u32(reader); left > 0 && !reader->failed; left--) {
        Bytes key = read_sized(reader, 1), value = read_sized(reader, 1);
        for (int i = 0; i < count; i++)
            if (bytes_spell(key, keys[i])) values[i] = value;
    }
}

static bool read_hidden(Reader *reader)
{
    Bytes hidden;
    read_dictionary(reader, (const char *[]){"_hidden"}, 1, &hidden);
    return bytes_spell(hidden, "1") || bytes_spell(hidden, "true");
}

/* Leaves the numbers alone if the value is absent. False unless it starts with `count` that an i32 could hold. */
static bool parse_numbers(Bytes value, double *numbers, int count)
{
    char text[128], *at = text;
    if (value.size == 0) return true;
    if (!bytes_to_text(value, text, sizeof text)) return false;
    for (int i = 0; i < count; i++) {
        char *end;
        double number = strtod(at, &end);
        if (end == at || !(fabs(number) <= 0x1p31)) return false;
        numbers[i] = number;
        at = end;
    }
    return true;
}

/* A rotation is one byte: the column of the first and second rows' entries in two bits each, then three signs. */
static bool parse_transform(Bytes rotation, Bytes translation, VoxTransform *transform)
{
    double code = 4, shift[3] = {0};
    if (!parse_numbers(rotation, &code, 1) || !parse_numbers(translation, shift, 3)) return false;
    unsigned bits = (unsigned)(int64_t)code, first = bits & 3, second = bits >> 2 & 3;
    if (first == 3 || second == 3 || first == second) return false;
    *transform = (VoxTransform){.source = {(int8_t)first, (int8_t)second, (int8_t)(3 - first - second)}};
    for (int axis = 0; axis < 3; axis++) {
        transform->sign[axis] = bits >> (4 + axis) & 1 ? -1 : 1;
        transform->shift[axis] = (int64_t)floor(shift[axis]);
    }
    return true;
}

/* Transforms and shapes both hold keyframes, in any order. */
static Status read_keyframes(Reader *reader, VoxFile *file, VoxNode *node)
{
    enum { FRAME, ROTATION, TRANSLATION, KEYS };
    double earliest = INFINITY;
    uint32_t count = reader_u32(reader);
    if (count > 1) file->animated = true;
    if (count == 0 && node->kind == VOX_SHAPE) node->kind = VOX_GROUP;
    for (; count > 0 && !reader->failed; count--) {
        uint32_t model = node->kind == VOX_SHAPE ? reader_u32(reader) : 0;
        Bytes values[KEYS];
        read_dictionary(reader, (const char *[]){"_f", "_r", "_t"}, KEYS, values);
        double frame = 0;
        parse_numbers(values[FRAME], &frame, 1);
        if (frame >= earliest) continue;
        earliest = frame;
        node->model = model;
        if (node->kind == VOX_TRANSFORM && !parse_transform(values[ROTATION], values[TRANSLATION], &node->transform))
            return FAIL(STATUS_INVALID, "the .vox file is damaged: node %d has no valid rotation or translation",
                        node->id);
    }
    return STATUS_OK;
}

static Status read_node(Reader *reader, VoxFile *file, VoxNodeKind kind)
{
    VoxNode *node = ARRAY_PUSH(file->nodes, file->node_count);
    *node = (VoxNode){.id = (int32_t)reader_u32(reader), .kind = kind, .layer = -1, .transform = identity};
    node->hidden = read_hidden(reader);
    if (kind == VOX_GROUP) {
        node->children = read_sized(reader, sizeof(int32_t));
        return STATUS_OK;
    }
    if (kind == VOX_TRANSFORM) {
        node->children = (Bytes){reader_take(reader, sizeof(int32_t)), sizeof(int32_t)};
        reader_u32(reader); /* reserved */
        node->layer = (int32_t)reader_u32(reader);
    }
    return read_keyframes(reader, file, node);
}

static void read_size(Reader *reader, VoxFile *file)
{
    VoxModel *model = ARRAY_PUSH(file->models, file->model_count);
    *model = (VoxModel){.occupied = box_nowhere};
    reader_copy(reader, model->size, sizeof model->size);
}

static Status read_voxels(Reader *reader, VoxFile *file)
{
    VoxModel *model = file->model_count ? &file->models[file->model_count - 1] : NULL;
    if (!model || model->voxels)
        return FAIL(STATUS_INVALID, "the .vox file is damaged: an XYZI chunk has no SIZE chunk before it");
    if (model->size[0] < 0 || model->size[1] < 0 || model->size[2] < 0)
        return FAIL(STATUS_INVALID, "the .vox file is damaged: model %u has a negative size", file->model_count - 1);
    Bytes voxels = read_sized(reader, 4);
    model->voxels = voxels.data;
    model->count = (uint32_t)(voxels.size / 4);

    VoxelBox box = {{{VOX_MODEL_SIDE, VOX_MODEL_SIDE, VOX_MODEL_SIDE}}, {{-1, -1, -1}}};
    for (size_t at = 0; at < voxels.size; at += 4) {
        const uint8_t *voxel = voxels.data + at;
        if (!vox_model_holds(model, voxel)) {
            file->stray_voxels += voxel[3] != 0;
            file->colorless_voxels += voxel[3] == 0;
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            box.min.axis[axis] = LESSER(box.min.axis[axis], voxel[axis]);
            box.max.axis[axis] = GREATER(box.max.axis[axis], voxel[axis]);
        }
    }
    model->occupied = box;
    return STATUS_OK;
}

/* The first colour is that of index 1. MagicaVoxel ignores the fourth byte, and other writers leave anything in it. */
static void read_palette(Reader *reader, VoxFile *file)
{
    for (int index = 1; index < VOX_COLORS && reader_left(reader) > 0; index++)
        file->materials[index].color = __builtin_bswap32(reader_u32(reader)) >> 8;
}

/* Without refraction to show it, clear glass would vanish, and barely clear glass would not read as glass. */
static int glass_percent(double transparency)
{
    return (int)lround(fmin(fmax(100 * (1 - transparency), GLASS_PERCENT_LEAST), GLASS_PERCENT_MOST));
}

static void read_material(Reader *reader, VoxFile *file)
{
    enum { TYPE, WEIGHT, ALPHA, TRANSPARENCY, NOTE, KEYS };
    uint32_t index = reader_u32(reader);
    Bytes values[KEYS];
    read_dictionary(reader, (const char *[]){"_type", "_weight", "_alpha", "_trans", VOX_NOTE_KEY}, KEYS, values);
    if (index >= VOX_COLORS) return;

    /* The key that holds the transparency has changed twice. */
    bool glass = bytes_spell(values[TYPE], "_glass") || bytes_spell(values[TYPE], "_media");
    double transparency = glass ? 0.5 : 0;
    for (int key = glass ? WEIGHT : ALPHA; key <= TRANSPARENCY; key++) parse_numbers(values[key], &transparency, 1);
    if (glass || (bytes_spell(values[TYPE], "_blend") && transparency > 0))
        file->materials[index].opacity_percent = glass_percent(transparency);
    file->materials[index].note = values[NOTE];
}

static void read_old_material(Reader *reader, VoxFile *file)
{
    uint32_t index = reader_u32(reader), type = reader_u32(reader);
    float weight;
    reader_copy(reader, &weight, sizeof weight);
    if (index < VOX_COLORS && type == OLD_MATERIAL_GLASS)
        file->materials[index].opacity_percent = glass_percent(weight);
}

static void read_layer(Reader *reader, VoxFile *file)
{
    int32_t id = (int32_t)reader_u32(reader);
    if (read_hidden(reader) && id >= 0) *ARRAY_PUSH(file->hidden_layers, file->hidden_layer_count) = id;
}

static Status read_chunk(Bytes id, Reader *content, VoxFile *file)
{
    if (bytes_spell(id, "XYZI")) return read_voxels(content, file);
    if (bytes_spell(id, "nTRN")) return read_node(content, file, VOX_TRANSFORM);
    if (bytes_spell(id, "nGRP")) return read_node(content, file, VOX_GROUP);
    if (bytes_spell(id, "nSHP")) return read_node(content, file, VOX_SHAPE);
    if (bytes_spell(id, "TDCZ"))
        return FAIL(STATUS_INVALID, "this is a Teardown .vox file, whose models are compressed in TDCZ chunks; send "
                                    "the original that MagicaVoxel saved");
    if (bytes_spell(id, "SIZE")) read_size(content, file);
    if (bytes_spell(id, "RGBA")) read_palette(content, file);
    if (bytes_spell(id, "MATL")) read_material(content, file);
    if (bytes_spell(id, "MATT")) read_old_material(content, file);
    if (bytes_spell(id, "LAYR")) read_layer(content, file);
    return STATUS_OK;
}

typedef struct {
    Bytes id, content, children;
} VoxChunk;

static Status next_chunk(Reader *reader, VoxChunk *chunk)
{
    chunk->id = (Bytes){reader_take(reader, 4), 4};
    chunk->content.size = reader_u32(reader);
    chunk->children.size = reader_u32(reader);
    chunk->content.data = reader_take(reader, chunk->content.size);
    chunk->children.data = reader_take(reader, chunk->children.size);
    if (reader->failed) return FAIL(STATUS_INVALID, "the .vox file is cut off: a chunk runs past its end");
    return STATUS_OK;
}

static Status read_chunks(Reader *reader, VoxFile *file)
{
    while (reader_left(reader) > 0) {
        VoxChunk chunk;
        TRY(next_chunk(reader, &chunk));
        Reader content = reader_over(chunk.content);
        TRY(read_chunk(chunk.id, &content, file));
        if (content.failed)
            return FAIL(STATUS_INVALID, "the .vox file is damaged: a %.4s chunk is shorter than it claims",
                        (const char *)chunk.id.data);
        if (file->model_count + file->node_count + file->hidden_layer_count > PARTS_MAX)
            return FAIL(STATUS_TOO_LARGE, "the .vox file has over %d models, nodes and layers; split it", PARTS_MAX);
    }
    return STATUS_OK;
}

/* Also orders nodes, which start with their id. */
static int compare_ids(const void *a, const void *b)
{
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

static Status check_and_sort(VoxFile *file)
{
    if (file->model_count == 0) return FAIL(STATUS_INVALID, "the .vox file holds no model: it has no SIZE chunk");
    for (uint32_t i = 0; i < file->model_count; i++)
        if (!file->models[i].voxels)
            return FAIL(STATUS_INVALID, "the .vox file is damaged: model %u has no XYZI chunk", i);
    if (file->hidden_layers) qsort(file->hidden_layers, file->hidden_layer_count, sizeof(int32_t), compare_ids);
    if (file->nodes) qsort(file->nodes, file->node_count, sizeof(VoxNode), compare_ids);
    for (uint32_t i = 1; i < file->node_count; i++)
        if (file->nodes[i].id == file->nodes[i - 1].id)
            return FAIL(STATUS_INVALID, "the .vox file is damaged: two nodes have the id %d", file->nodes[i].id);
    return STATUS_OK;
}

Status vox_file_parse(Bytes bytes, VoxFile *file)
{
    *file = (VoxFile){0};
    for (unsigned index = 1; index < VOX_COLORS; index++)
        file->materials[index] = (VoxMaterial){.color = default_color(index), .opacity_percent = 100};

    Reader reader = reader_over(bytes);
    reader_take(&reader, 4);
    file->version = reader_u32(&reader);
    VoxChunk root;
    TRY(next_chunk(&reader, &root));
    if (!bytes_spell(root.id, "MAIN")) return FAIL(STATUS_INVALID, "the .vox file is damaged: it has no MAIN chunk");
    /* Some writers never fill in the size of MAIN's children. */
    if (root.children.size > 0) reader = reader_over(root.children);
    TRY(read_chunks(&reader, file));
    return check_and_sort(file);
}

void vox_file_free(VoxFile *file)
{
    free(file->models);
    free(file->nodes);
    free(file->hidden_layers);
}

VoxNode *vox_file_node(const VoxFile *file, int32_t id)
{
    return file->nodes ? bsearch(&id, file->nodes, file->node_count, sizeof(VoxNode), compare_ids) : NULL;
}

bool vox_file_hides_layer(const VoxFile *file, int32_t layer)
{
    return file->hidden_layers &&
           bsearch(&layer, file->hidden_layers, file->hidden_layer_count, sizeof layer, compare_ids);
}
