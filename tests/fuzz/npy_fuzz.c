#include "service/voxel/formats/npy/npy.h"
#include "tests/fuzz/import_target.h"

static void write_file(const Volume *volume, __attribute__((unused)) const BlockTable *blocks, Export *export)
{
    export_npy(volume, export);
}
