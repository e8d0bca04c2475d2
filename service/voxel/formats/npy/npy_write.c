#include "service/voxel/formats/npy/npy.h"

enum { PREFIX_BYTES = 10, DATA_ALIGNMENT = 64 };

void npy_put_header(Buffer *out, const char *descr, const int64_t *shape, int dimensions)
{
    Buffer text = {0};
    buffer_printf(&text, "{'descr': '%s', 'fortran_order': False, 'shape': (", descr);
    for (int axis = 0; axis < dimensions; axis++) {
        if (axis > 0) buffer_put_text(&text, ", ");
        buffer_put_decimal(&text, shape[axis]);
    }
    buffer_put_text(&text, dimensions == 1 ? ",), }" : "), }");
    while ((PREFIX_BYTES + text.size + 1) % DATA_ALIGNMENT) buffer_put_u8(&text, ' ');
    buffer_put_u8(&text, '\n');

    buffer_put(out, "\x93NUMPY\x01\x00", 8);
    buffer_put_u16(out, (uint16_t)text.size);
    buffer_put(out, text.data, text.size);
    buffer_free(&text);
}

void export_npy(const Volume *volume, Export *export)
{
    npy_put_header(&export->file, "<u2", volume->size, 3);
    buffer_put(&export->file, volume->cells, volume_cell_count(volume) * sizeof(BlockId));
}
