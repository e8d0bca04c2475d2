#include "service/voxel/formats/common/gzip.h"
#include "service/voxel/formats/minecraft/schem.h"
#include "tests/fuzz/import_target.h"

/* Unpacked, since gzip's checksum would turn nearly every mutation away at the door. */
static void write_file(const Volume *volume, const BlockTable *blocks, Export *export)
{
    Export packed = {0};
    if (export_schem(volume, blocks, &packed) != STATUS_OK) abort();
    if (gzip_unpack(buffer_bytes(&packed.file), INT32_MAX, &export->file) != STATUS_OK) abort();
    buffer_free(&packed.file);
}
