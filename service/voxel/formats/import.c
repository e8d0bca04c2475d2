#include "service/voxel/formats/import.h"

#include "service/voxel/formats/common/gzip.h"
#include "service/voxel/formats/npy/npy.h"
#include "service/voxel/formats/pack/pack.h"
#include "service/voxel/formats/schematics/schematics.h"
#include "service/voxel/formats/vox/vox.h"

#define WHAT_TO_SEND                                                                                      \
    "send a MagicaVoxel .vox, a NumPy .npy, or a Minecraft .schem, .litematic, .schematic or .nbt file. " \
    "A Minecraft save or region needs the command voxeld import"

static const char vox_magic[] = "VOX ", npy_magic[] = "\x93NUMPY", gzip_magic[] = "\x1f\x8b";

/* What people send by mistake. */
static const struct {
    const char *magic, *name;
} strangers[] = {
    {"PK\x03\x04", "a zip archive, such as a NumPy .npz"},
    {"glTF", "a .glb mesh, which holds no voxels"},
    {"\x89PNG", "a PNG picture"},
    {"#binvox", "a .binvox file"},
    {"Kvxl", "a Slab6 .kv6 file"},
    {"{", "JSON"},
    {"--", "a multipart form, where the file's own bytes are expected (curl --data-binary @file)"},
};

/* It has no magic: three sides, a byte a voxel, then 256 colours. */
static bool is_slab6(Bytes file)
{
    Reader reader = reader_over(file);
    uint64_t cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t side = reader_u32(&reader);
        if (side == 0 || side > 65536) return false;
        cells *= side;
    }
    return reader_left(&reader) == cells + 256 * 3;
}

/* Bedrock's NBT is little-endian, and a structure starts with this field. */
static bool is_bedrock_structure(Bytes file)
{
    static const char start[] = "\x0a\0\0\x03\x0e\0format_version";
    return file.size >= sizeof start - 1 && memcmp(file.data, start, sizeof start - 1) == 0;
}

static bool ends_within(Bytes file, const char *magic)
{
    return file.size < strlen(magic) && memcmp(file.data, magic, file.size) == 0;
}

static Status read_nbt(Bytes file, Canvas *canvas)
{
    enum { REGIONS, BLOCKS, LISTED_BLOCKS, SCHEMATIC, KEYS };
    Nbt root, fields[KEYS];
    TRY(nbt_open(file, &root));
    nbt_pick(root, (const char *[]){"Regions", "Blocks", "blocks", "Schematic"}, KEYS, fields);
    if (fields[REGIONS].tag == NBT_COMPOUND) return litematic_read(root, canvas);
    if (fields[BLOCKS].tag == NBT_BYTE_ARRAY) return mcedit_read(root, canvas);
    if (fields[LISTED_BLOCKS].tag == NBT_LIST) return structure_read(root, canvas);
    return schem_read(fields[SCHEMATIC].tag == NBT_COMPOUND ? fields[SCHEMATIC] : root, canvas);
}

static Status read_unpacked(Bytes file, Canvas *canvas)
{
    if (file.size == 0) return FAIL(STATUS_INVALID, "the file is empty; " WHAT_TO_SEND);
    if (bytes_start_with(file, vox_magic)) return vox_read(file, canvas);
    if (bytes_start_with(file, npy_magic)) return npy_read(file, canvas);
    if (bytes_start_with(file, PACK_MAGIC)) return pack_read(file, canvas);
    if (is_slab6(file))
        return FAIL(STATUS_INVALID, "this is a Slab6 .vox file, which shares only its extension with MagicaVoxel's; "
                                    "open it in MagicaVoxel and save it again");
    if (is_bedrock_structure(file))
        return FAIL(STATUS_INVALID, "this is a Minecraft Bedrock .mcstructure file; convert it to a Sponge .schem");
    if (file.data[0] == NBT_COMPOUND) return read_nbt(file, canvas);

    if (ends_within(file, vox_magic) || ends_within(file, npy_magic) || ends_within(file, gzip_magic))
        return FAIL(STATUS_INVALID, "the file is cut off within its first bytes; send all of it");
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        if (bytes_start_with(file, strangers[i].magic))
            return FAIL(STATUS_INVALID, "this is %s; " WHAT_TO_SEND, strangers[i].name);
    return FAIL(STATUS_INVALID, "the file is in no known format; " WHAT_TO_SEND);
}

Status import_read(Bytes file, ImportLimits limits, ImportOptions options, Import *import)
{
    *import = (Import){0};
    *ARRAY_PUSH(import->palette, import->palette_count) = (ImportBlock){.id = BLOCK_AIR};

    Buffer unpacked = {0};
    Status status = STATUS_OK;
    if (bytes_start_with(file, gzip_magic)) {
        status = gzip_unpack(file, limits.unpacked_bytes, &unpacked);
        file = buffer_bytes(&unpacked);
    }
    Canvas canvas = {.import = import, .limits = limits, .options = options};
    if (status == STATUS_OK) status = read_unpacked(file, &canvas);
    buffer_free(&unpacked);
    if (status == STATUS_OK) status = canvas_finish(&canvas);
    if (status != STATUS_OK) import_free(import);
    return status;
}
