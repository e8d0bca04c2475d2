#include "service/voxel/formats/common/gzip.h"
#include "service/voxel/formats/schematics/schematics.h"
#include "tests/fuzz/import_target.h"

/* Unpacked, since gzip's checksum would turn nearly every mutation away at the door. */
static void write_file(const Volume *volume, const BlockTable *blocks, Export *export)
{
    Export packed = {0};
    SchemData data = {.to_nbt = datum_to_nbt};
    data_list_add(&data.list, (VoxelPos){0}, bytes_of_text("{\"a\":[true,null]}"), 0);
    if (export_schem(volume, blocks, &data, &packed) != STATUS_OK) abort();
    if (gzip_unpack(buffer_bytes(&packed.file), INT32_MAX, &export->file) != STATUS_OK) abort();
    buffer_free(&packed.file);
    data_list_free(&data.list);
}
