/* One primitive and one material for each block type and texture, so that a modeller can select by block. Quads are
 * kept as they come and become vertices only at the end, straight into the file. */
#include "service/voxel/formats/gltf/glb.h"

#include "service/voxel/formats/gltf/glb_geometry.h"
#include "service/voxel/formats/gltf/glb_image.h"

#include <math.h>

/* Constants of the glTF specification. */
enum {
    GL_UNSIGNED_BYTE = 5121,
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT = 5126,
    GL_NEAREST = 9728,
    GL_LINEAR_MIPMAP_LINEAR = 9987,
    GL_ARRAY_BUFFER = 34962,
    GL_ELEMENT_ARRAY_BUFFER = 34963,
    GLB_HEADER_BYTES = 12,
    GLB_CHUNK_HEADER_BYTES = 8,
};

enum { NO_IMAGE = -1 };

/* The arrays of a primitive. One with no texture stops short of the last. */
enum { STREAM_POSITION, STREAM_INDEX, STREAM_NORMAL, STREAM_COLOR, STREAM_UV, STREAM_COUNT };

#define GEOMETRY_FIELD(field) offsetof(QuadGeometry, field), sizeof((QuadGeometry *)0)->field

static const struct {
    const char *attribute, *type;
    int component, items_per_quad;
    size_t offset, bytes_per_quad;
} streams[STREAM_COUNT] = {
    [STREAM_POSITION] = {"POSITION", "VEC3", GL_FLOAT, 4, GEOMETRY_FIELD(positions)},
    [STREAM_INDEX] = {NULL, "SCALAR", GL_UNSIGNED_INT, 6, GEOMETRY_FIELD(indices)},
    [STREAM_NORMAL] = {"NORMAL", "VEC3", GL_FLOAT, 4, GEOMETRY_FIELD(normals)},
    [STREAM_COLOR] = {"COLOR_0", "VEC4", GL_UNSIGNED_BYTE, 4, GEOMETRY_FIELD(colors)},
    [STREAM_UV] = {"TEXCOORD_0", "VEC2", GL_FLOAT, 4, GEOMETRY_FIELD(uvs)},
};

typedef struct {
    Quad quad;
    NodePos node;
    uint32_t piece;
} PlacedQuad;

typedef struct {
    const BlockType *type;
    int image;
    PlacedQuad *quads;
    uint32_t quad_count;
    float min[3], max[3];
} Primitive;

struct Glb {
    GlbOptions options;
    Primitive *primitives;
    GlbImage *images;
    uint32_t primitive_count, image_count;
    uint32_t (*primitive_of)[FACE_COUNT]; /* by block id and face: index + 1, or 0 */
    size_t binary_bytes;
};

Glb *glb_create(const GlbOptions *options)
{
    Glb *glb = memory_zeroed(1, sizeof *glb);
    glb->options = *options;
    glb->primitive_of = memory_zeroed(options->blocks->count, sizeof *glb->primitive_of);
    return glb;
}

void glb_free(Glb *glb)
{
    for (uint32_t i = 0; i < glb->primitive_count; i++) free(glb->primitives[i].quads);
    for (uint32_t i = 0; i < glb->image_count; i++) buffer_free(&glb->images[i].png);
    free(glb->primitives);
    free(glb->images);
    free(glb->primitive_of);
    free(glb);
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static int stream_count(const Primitive *primitive)
{
    return primitive->image == NO_IMAGE ? STREAM_UV : STREAM_COUNT;
}

static int find_image(Glb *glb, const char *name)
{
    if (!name[0]) return NO_IMAGE;
    for (uint32_t i = 0; i < glb->image_count; i++)
        if (strcmp(glb->images[i].name, name) == 0) return (int)i;

    Buffer png = {0};
    int index = NO_IMAGE;
    if (glb->options.load_texture(glb->options.context, name, &png)) {
        GlbImage image = glb_image_from_png(name, buffer_bytes(&png));
        index = (int)glb->image_count;
        *ARRAY_PUSH(glb->images, glb->image_count) = image;
        glb->binary_bytes += padded(image.png.size);
    }
    buffer_free(&png);
    return index;
}

static Primitive *find_primitive(Glb *glb, BlockId block, Face face)
{
    uint32_t *slots = glb->primitive_of[block];
    if (slots[face]) return &glb->primitives[slots[face] - 1];

    const BlockType *type = glb->options.blocks->types[block];
    int image = find_image(glb, type->textures[face]);
    for (Face other = 0; other < FACE_COUNT; other++)
        if (slots[other] && glb->primitives[slots[other] - 1].image == image) slots[face] = slots[other];
    if (!slots[face]) {
        *ARRAY_PUSH(glb->primitives, glb->primitive_count) =
            (Primitive){type, image, .min = {INFINITY, INFINITY, INFINITY}, .max = {-INFINITY, -INFINITY, -INFINITY}};
        slots[face] = glb->primitive_count;
    }
    return &glb->primitives[slots[face] - 1];
}

static void expand(const Glb *glb, const BlockType *type, PlacedQuad placed, QuadGeometry *geometry)
{
    VoxelPos corner = node_box(placed.node).min;
    for (int axis = 0; axis < 3; axis++) corner.axis[axis] -= glb->options.origin.axis[axis];
    quad_geometry(placed.quad, type, placed.piece, placed.node.lod, corner, glb->options.voxel_size, geometry);
}

static Status check_size(const Glb *glb, size_t bytes)
{
    if (bytes <= glb->options.bytes_max) return STATUS_OK;
    return FAIL(STATUS_TOO_LARGE,
                "the .glb file would be over the limit of %zu bytes; ask for a smaller box or a higher lod",
                glb->options.bytes_max);
}

static void add_piece(Glb *glb, const BlockType *type, PlacedQuad placed)
{
    const Face face = type->shape == BLOCK_SHAPE_PLANT ? FACE_POS_X : quad_face(placed.quad);
    Primitive *primitive = find_primitive(glb, quad_block(placed.quad), face);
    *ARRAY_PUSH(primitive->quads, primitive->quad_count) = placed;

    QuadGeometry geometry;
    expand(glb, type, placed, &geometry);
    for (int corner = 0; corner < 4; corner++)
        for (int axis = 0; axis < 3; axis++) {
            primitive->min[axis] = LESSER(primitive->min[axis], geometry.positions[corner][axis]);
            primitive->max[axis] = GREATER(primitive->max[axis], geometry.positions[corner][axis]);
        }
    for (int stream = 0; stream < stream_count(primitive); stream++)
        glb->binary_bytes += streams[stream].bytes_per_quad;
}

Status glb_add_mesh(Glb *glb, NodePos node, const Mesh *mesh)
{
    for (const Quad *quad = mesh->quads; quad != mesh->quads + mesh_surface_count(mesh); quad++) {
        const BlockType *type = glb->options.blocks->types[quad_block(*quad)];
        for (uint32_t piece = 0; piece < quad_piece_count(*quad, type); piece++)
            add_piece(glb, type, (PlacedQuad){*quad, node, piece});
        TRY(check_size(glb, glb->binary_bytes));
    }
    return STATUS_OK;
}

/* Names are printable, so only two characters need care. */
static void put_name(Buffer *json, const char *name)
{
    buffer_put_text(json, "\"name\":\"");
    for (; *name; name++) {
        if (*name == '"' || *name == '\\') buffer_put_u8(json, '\\');
        buffer_put_u8(json, (uint8_t)*name);
    }
    buffer_put_u8(json, '"');
}

/* Every item is written with a comma after it; this replaces the last one. */
static void close_list(Buffer *json, const char *ending)
{
    json->size--;
    buffer_put_text(json, ending);
}

static double linear_light(uint32_t channel)
{
    double value = (channel & 0xff) / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static void put_materials(Buffer *json, const Glb *glb)
{
    buffer_put_text(json, ",\"materials\":[");
    for (uint32_t i = 0; i < glb->primitive_count; i++) {
        const Primitive *primitive = &glb->primitives[i];
        const BlockType *type = primitive->type;
        uint32_t color = primitive->image == NO_IMAGE ? type->color : 0xffffff;
        bool own_alpha = primitive->image != NO_IMAGE && glb->images[primitive->image].translucent;
        buffer_put_u8(json, '{');
        put_name(json, type->name);
        if (type->opacity < 1)
            buffer_put_text(json, ",\"alphaMode\":\"BLEND\",\"doubleSided\":true");
        else if (type->cutout)
            buffer_put_text(json, ",\"alphaMode\":\"MASK\",\"doubleSided\":true");
        buffer_printf(json, ",\"pbrMetallicRoughness\":{\"baseColorFactor\":[%.6g,%.6g,%.6g,%.6g]",
                      linear_light(color >> 16), linear_light(color >> 8), linear_light(color),
                      own_alpha ? 1 : type->opacity);
        if (primitive->image != NO_IMAGE) buffer_printf(json, ",\"baseColorTexture\":{\"index\":%d}", primitive->image);
        buffer_printf(json, ",\"metallicFactor\":0,\"roughnessFactor\":%g}},", type->opacity < 1 ? 0.3 : 1);
    }
    close_list(json, "]");
}

/* Each stream has an accessor and a buffer view, with the same index. Returns how many there are. */
static uint32_t put_mesh(Buffer *json, const Glb *glb)
{
    uint32_t accessor = 0;
    buffer_put_text(json, ",\"meshes\":[{\"primitives\":[");
    for (uint32_t i = 0; i < glb->primitive_count; i++) {
        buffer_printf(json, "{\"material\":%u,\"indices\":%u,\"attributes\":{", i, accessor + STREAM_INDEX);
        for (int stream = 0; stream < stream_count(&glb->primitives[i]); stream++, accessor++)
            if (streams[stream].attribute) buffer_printf(json, "\"%s\":%u,", streams[stream].attribute, accessor);
        close_list(json, "}},");
    }
    close_list(json, "]}]");
    return accessor;
}

static void put_accessors(Buffer *json, const Glb *glb)
{
    uint32_t view = 0;
    buffer_put_text(json, ",\"accessors\":[");
    for (uint32_t i = 0; i < glb->primitive_count; i++) {
        const Primitive *primitive = &glb->primitives[i];
        const float *min = primitive->min, *max = primitive->max;
        for (int stream = 0; stream < stream_count(primitive); stream++) {
            buffer_printf(json, "{\"bufferView\":%u,\"type\":\"%s\",\"componentType\":%d,\"count\":%u", view++,
                          streams[stream].type, streams[stream].component,
                          primitive->quad_count * (uint32_t)streams[stream].items_per_quad);
            if (stream == STREAM_COLOR) buffer_put_text(json, ",\"normalized\":true");
            if (stream == STREAM_POSITION)
                buffer_printf(json, ",\"min\":[%.17g,%.17g,%.17g],\"max\":[%.17g,%.17g,%.17g]", min[0], min[1], min[2],
                              max[0], max[1], max[2]);
            buffer_put_text(json, "},");
        }
    }
    close_list(json, "]");
}

static void put_views(Buffer *json, const Glb *glb)
{
    size_t offset = 0;
    buffer_printf(json, ",\"buffers\":[{\"byteLength\":%zu}],\"bufferViews\":[", glb->binary_bytes);
    for (uint32_t i = 0; i < glb->primitive_count; i++)
        for (int stream = 0; stream < stream_count(&glb->primitives[i]); stream++) {
            size_t size = glb->primitives[i].quad_count * streams[stream].bytes_per_quad;
            buffer_printf(json, "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"target\":%d},", offset, size,
                          stream == STREAM_INDEX ? GL_ELEMENT_ARRAY_BUFFER : GL_ARRAY_BUFFER);
            offset += size;
        }
    for (uint32_t i = 0; i < glb->image_count; i++) {
        buffer_printf(json, "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu},", offset, glb->images[i].png.size);
        offset += padded(glb->images[i].png.size);
    }
    close_list(json, "]");
}

static void put_textures(Buffer *json, const Glb *glb, uint32_t first_view)
{
    buffer_printf(json, ",\"samplers\":[{\"magFilter\":%d,\"minFilter\":%d}],\"textures\":[", GL_NEAREST,
                  GL_LINEAR_MIPMAP_LINEAR);
    for (uint32_t i = 0; i < glb->image_count; i++) buffer_printf(json, "{\"sampler\":0,\"source\":%u},", i);
    close_list(json, "],\"images\":[");
    for (uint32_t i = 0; i < glb->image_count; i++) {
        buffer_printf(json, "{\"bufferView\":%u,\"mimeType\":\"image/png\",", first_view + i);
        put_name(json, glb->images[i].name);
        buffer_put_text(json, "},");
    }
    close_list(json, "]");
}

/* glTF forbids empty lists, so each is left out if it would be one. */
static void put_json(Buffer *json, const Glb *glb)
{
    const GlbOptions *options = &glb->options;
    buffer_put_text(json, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"voxeld\"},\"scene\":0,"
                          "\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{");
    put_name(json, options->name);
    buffer_put_text(json, ",\"translation\":[");
    for (int axis = 0; axis < 3; axis++)
        buffer_printf(json, "%.17g,",
                      options->position.axis[axis] + (double)options->origin.axis[axis] * options->voxel_size);
    close_list(json, glb->primitive_count > 0 ? "],\"mesh\":0}]" : "]}]");
    if (glb->primitive_count > 0) {
        put_materials(json, glb);
        uint32_t accessors = put_mesh(json, glb);
        put_accessors(json, glb);
        put_views(json, glb);
        if (glb->image_count > 0) put_textures(json, glb, accessors);
    }
    buffer_put_u8(json, '}');
    while (json->size % 4) buffer_put_u8(json, ' ');
}

static void put_vertices(Buffer *out, const Glb *glb, const Primitive *primitive)
{
    size_t starts[STREAM_COUNT], size = 0;
    for (int stream = 0; stream < stream_count(primitive); stream++) {
        starts[stream] = size;
        size += primitive->quad_count * streams[stream].bytes_per_quad;
    }
    uint8_t *room = buffer_reserve(out, size);
    out->size += size;
    for (uint32_t i = 0; i < primitive->quad_count; i++) {
        QuadGeometry geometry;
        expand(glb, primitive->type, primitive->quads[i], &geometry);
        for (size_t index = 0; index < COUNT_OF(geometry.indices); index++) geometry.indices[index] += 4 * i;
        for (int stream = 0; stream < stream_count(primitive); stream++)
            memcpy(room + starts[stream] + i * streams[stream].bytes_per_quad,
                   (const uint8_t *)&geometry + streams[stream].offset, streams[stream].bytes_per_quad);
    }
}

static void put_binary(Buffer *out, const Glb *glb)
{
    buffer_put_u32(out, (uint32_t)glb->binary_bytes);
    buffer_put(out, "BIN", 4);
    for (uint32_t i = 0; i < glb->primitive_count; i++) put_vertices(out, glb, &glb->primitives[i]);
    for (uint32_t i = 0; i < glb->image_count; i++) {
        const Buffer *png = &glb->images[i].png;
        buffer_put(out, png->data, png->size);
        buffer_put(out, "\0\0", padded(png->size) - png->size);
    }
}

Status glb_write(const Glb *glb, Buffer *out)
{
    Buffer json = {0};
    put_json(&json, glb);
    size_t size = GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES + json.size;
    if (glb->binary_bytes > 0) size += GLB_CHUNK_HEADER_BYTES + glb->binary_bytes;
    Status status = check_size(glb, size);
    if (status == STATUS_OK) {
        buffer_reserve(out, size);
        buffer_put_text(out, "glTF");
        buffer_put_u32(out, 2);
        buffer_put_u32(out, (uint32_t)size);
        buffer_put_u32(out, (uint32_t)json.size);
        buffer_put_text(out, "JSON");
        buffer_put(out, json.data, json.size);
        if (glb->binary_bytes > 0) put_binary(out, glb);
    }
    buffer_free(&json);
    return status;
}
