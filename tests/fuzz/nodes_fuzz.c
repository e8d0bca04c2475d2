/* A node list is refused, or each of its nodes lies within the range of coordinates. */
#include "api/wire/batch_request.h"
#include "tests/fuzz/target.h"

static void try_input(Bytes input)
{
    static BatchRequest batch;
    if (!ACCEPTED(batch_request_from_blob(input, &batch))) return;
    for (const BatchEntry *entry = batch.entries; entry != batch.entries + batch.count; entry++) {
        assert(entry->kind != BATCH_MIXED && (entry->kind != BATCH_OF_LIGHT || entry->node.lod == 0));
        assert(entry->node.lod <= LOD_MAX && box_encloses(box_everywhere, node_box(entry->node)));
    }
}

static void write_sample(unsigned choice, Buffer *sample)
{
    const int32_t entries[][6] = {{BATCH_OF_MESHES | (int32_t)(choice % 8) << 16, -3, 0, 70, 5, 6}, {BATCH_OF_LIGHT}};
    buffer_put_u32(sample, 1);
    buffer_put_u32(sample, COUNT_OF(entries));
    buffer_put_u64(sample, choice % 9);
    buffer_put(sample, entries, sizeof entries);
}
