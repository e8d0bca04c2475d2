#include "service/voxel/formats/vox/vox.h"
#include "tests/fuzz/import_target.h"

static void write_file(const Volume *volume, const BlockTable *blocks, Export *export)
{
    export_vox(volume, blocks, export);
}
