#include "service/voxel/formats/gltf/glb.h"
#include "service/voxel/textures/builtin_textures.h"
#include "service/voxel/textures/image.h"
#include "tests/unit/unit.h"

#include <jansson.h>
#include <math.h>

enum { SLAB = BLOCK_BUILTIN_COUNT };

typedef struct {
    Buffer bytes;
    json_t *json;
    const uint8_t *binary;
} File;

static bool load_builtin(__attribute__((unused)) void *context, const char *name, Buffer *png)
{
    return builtin_texture_png(name, png);
}

static Status write_mesh(GlbOptions options, NodePos node, const Mesh *mesh, Buffer *out)
{
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    BlockType slab = block_type_named("a \"slab\" \\");
    slab.size[0] = slab.size[1] = 0.5;
    slab.color = 0xff8000;
    strcpy(slab.textures[FACE_POS_X], "not_uploaded");
    assert_ok(block_table_add(blocks, &slab, NULL));
    options.name = "test";
    options.blocks = blocks;
    options.load_texture = load_builtin;

    Glb *glb = glb_create(&options);
    Status status = glb_add_mesh(glb, node, mesh);
    if (status == STATUS_OK) status = glb_write(glb, out);
    glb_free(glb);
    block_table_release(blocks);
    return status;
}

static const GlbOptions plain = {.voxel_size = 1, .bytes_max = 1 << 20};

static File open_file(GlbOptions options, NodePos node, const Mesh *mesh)
{
    File file = {0};
    assert_ok(write_mesh(options, node, mesh, &file.bytes));
    uint32_t header[5];
    memcpy(header, file.bytes.data, sizeof header);
    assert_memory_equal(header, "glTF\2\0\0", 8);
    assert_int_equal(header[2], file.bytes.size);
    file.json = json_loadb((const char *)file.bytes.data + 20, header[3], 0, NULL);
    assert_non_null(file.json);
    if (file.bytes.size > 20 + header[3]) file.binary = file.bytes.data + 28 + header[3];
    return file;
}

static void close_file(File *file)
{
    json_decref(file->json);
    buffer_free(&file->bytes);
}

static json_t *item(const json_t *object, const char *list, json_int_t index)
{
    return json_array_get(json_object_get(object, list), (size_t)index);
}

static json_int_t integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static Bytes view_of(const File *file, const json_t *user)
{
    const json_t *view = item(file->json, "bufferViews", integer(user, "bufferView"));
    return (Bytes){file->binary + integer(view, "byteOffset"), (size_t)integer(view, "byteLength")};
}

/* An attribute of the first primitive, or its indices for NULL. */
static const void *array_of(const File *file, const char *attribute)
{
    const json_t *primitive = item(item(file->json, "meshes", 0), "primitives", 0);
    json_int_t accessor =
        attribute ? integer(json_object_get(primitive, "attributes"), attribute) : integer(primitive, "indices");
    return view_of(file, item(file->json, "accessors", accessor)).data;
}

/* By the divergence theorem: right only if the six faces close, and all face outwards. */
static double enclosed_volume(const File *file)
{
    const float *positions = array_of(file, "POSITION");
    const uint32_t *indices = array_of(file, NULL);
    double volume = 0;
    for (int i = 0; i < 36; i += 3) {
        const float *a = positions + 3 * indices[i], *b = positions + 3 * indices[i + 1],
                    *c = positions + 3 * indices[i + 2];
        for (int axis = 0; axis < 3; axis++)
            volume += a[axis] *
                      ((double)b[(axis + 1) % 3] * c[(axis + 2) % 3] - (double)b[(axis + 2) % 3] * c[(axis + 1) % 3]);
    }
    return volume / 6;
}

/* The cell at (1,2,3), each face with another occlusion. */
static Mesh cube(Quad *quads, BlockId block)
{
    for (Face face = 0; face < FACE_COUNT; face++)
        quads[face] = quad_make((uint32_t)cell_index(1, 2, 3), 1, 1, face, block, 3U << 2 * (face % 4));
    return (Mesh){quads, {FACE_COUNT}};
}

TEST(a_cell_far_out_is_a_closed_cube_of_the_right_size_in_metres)
{
    Quad quads[FACE_COUNT];
    Mesh mesh = cube(quads, BLOCK_STONE);
    NodePos node = {2, {{(1 << 29) - 1, -1, 0}}};
    GlbOptions options = {
        .origin = node_box(node).min, .voxel_size = 0.1, .position = {{0, 5, 0}}, .bytes_max = 1 << 20};
    File file = open_file(options, node, &mesh);
    assert_true(fabs(enclosed_volume(&file) - 0.4 * 0.4 * 0.4) < 1e-6);

    const json_t *accessor = item(file.json, "accessors", 0), *root = item(file.json, "nodes", 0);
    const double corner[3] = {(0x1p36 - 128 + 4) * 0.1, 5 + (-128 + 8) * 0.1, 1.2};
    for (int axis = 0; axis < 3; axis++) {
        double translation = json_number_value(item(root, "translation", axis));
        assert_true(fabs(translation + json_number_value(item(accessor, "min", axis)) - corner[axis]) < 1e-5);
        assert_true(fabs(translation + json_number_value(item(accessor, "max", axis)) - corner[axis] - 0.4) < 1e-5);
    }
    const uint8_t *colors = array_of(&file, "COLOR_0");
    assert_true(colors[0] < 128 && colors[4] == 255);
    assert_ok(image_check_png(view_of(&file, item(file.json, "images", 0)), 1024));
    close_file(&file);
}

TEST(a_small_block_is_shrunk_and_shows_its_colour)
{
    Quad quads[FACE_COUNT];
    Mesh mesh = cube(quads, SLAB);
    File file = open_file(plain, (NodePos){0}, &mesh);
    assert_true(fabs(enclosed_volume(&file) - 0.25) < 1e-6);
    const json_t *material = item(file.json, "materials", 0);
    assert_string_equal(json_string_value(json_object_get(material, "name")), "a \"slab\" \\");
    double green = json_number_value(item(json_object_get(material, "pbrMetallicRoughness"), "baseColorFactor", 1));
    assert_true(fabs(green - 0.2159) < 1e-4);
    assert_null(json_object_get(file.json, "images"));
    close_file(&file);
}

TEST(side_textures_stand_upright_and_repeat_once_a_cell)
{
    for (Face face = 0; face < FACE_COUNT; face++) {
        if (face / 2 == 1) continue;
        Quad quad = quad_make(0, 5, 3, face, BLOCK_GRASS, 0);
        File file = open_file(plain, (NodePos){0}, &(Mesh){&quad, {1}});
        const float *uvs = array_of(&file, "TEXCOORD_0");
        assert_true(fabsf(uvs[2] - uvs[0]) == 5 && uvs[5] - uvs[1] == -3);
        assert_string_equal(json_string_value(json_object_get(item(file.json, "images", 0), "name")), "grass_side");
        close_file(&file);
    }
}

TEST(see_through_blocks_blend_and_skirts_are_left_out)
{
    Quad quads[] = {quad_make(0, 1, 1, FACE_POS_Y, BLOCK_WATER, 0), quad_make(0, 1, 1, FACE_NEG_X, BLOCK_STONE, 0)};
    File file = open_file(plain, (NodePos){0}, &(Mesh){quads, {[RANGE_SEE_THROUGH] = 1, [RANGE_FIRST_SKIRT] = 1}});
    assert_int_equal(json_array_size(json_object_get(file.json, "materials")), 1);
    assert_string_equal(json_string_value(json_object_get(item(file.json, "materials", 0), "alphaMode")), "BLEND");
    close_file(&file);
}

TEST(an_empty_file_has_no_empty_lists)
{
    File file = open_file(plain, (NodePos){0}, &(Mesh){0});
    assert_null(file.binary);
    assert_null(json_object_get(file.json, "meshes"));
    assert_null(json_object_get(item(file.json, "nodes", 0), "mesh"));
    close_file(&file);
}

TEST(the_size_limit_is_exact)
{
    Quad quads[FACE_COUNT];
    Mesh mesh = cube(quads, BLOCK_GRASS);
    GlbOptions options = plain;
    Buffer out = {0};
    assert_ok(write_mesh(options, (NodePos){0}, &mesh, &out));
    options.bytes_max = out.size;
    out.size = 0;
    assert_ok(write_mesh(options, (NodePos){0}, &mesh, &out));
    options.bytes_max--;
    out.size = 0;
    assert_int_equal(write_mesh(options, (NodePos){0}, &mesh, &out), STATUS_TOO_LARGE);
    assert_int_equal(out.size, 0);
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cell_far_out_is_a_closed_cube_of_the_right_size_in_metres),
        cmocka_unit_test(a_small_block_is_shrunk_and_shows_its_colour),
        cmocka_unit_test(side_textures_stand_upright_and_repeat_once_a_cell),
        cmocka_unit_test(see_through_blocks_blend_and_skirts_are_left_out),
        cmocka_unit_test(an_empty_file_has_no_empty_lists),
        cmocka_unit_test(the_size_limit_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
