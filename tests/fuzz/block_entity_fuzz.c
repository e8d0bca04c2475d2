/* Any JSON becomes valid NBT. Any NBT becomes valid JSON, which comes back from a file as it went in. */
#include "api/wire/nbt_json.h"
#include "service/base/memory.h"
#include "service/voxel/formats/minecraft/block_entity.h"

#include <assert.h>
#include <jansson.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Buffer file_of(Buffer *json)
{
    Buffer file = {0};
    buffer_put_u8(json, '\0');
    nbt_put_field(&file, NBT_COMPOUND, "");
    datum_to_nbt((const char *)json->data, &file);
    nbt_put_end(&file);
    return file;
}

/* Each trip may only tidy, so the second changes nothing. */
static void check_trips(Buffer *json)
{
    Buffer before = {0};
    for (int trip = 0; trip < 2; trip++) {
        before.size = 0;
        buffer_put(&before, json->data, json->size);
        Buffer file = file_of(json);
        Nbt root;
        const Status status = nbt_open(buffer_bytes(&file), &root);
        assert(status == STATUS_OK);
        block_entity_to_json(root, (Nbt){0}, SIZE_MAX, json);
        buffer_free(&file);
    }
    assert(bytes_compare(buffer_bytes(&before), buffer_bytes(json)) == 0);
    buffer_free(&before);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buffer json = {0};
    Nbt root;
    if (size > 240) return 0; /* it could be deeper than what is written */
    if (nbt_open((Bytes){data, size}, &root) == STATUS_OK && block_entity_to_json(root, (Nbt){0}, 4096, &json)) {
        json_t *parsed = json_loadb((const char *)json.data, json.size, 0, NULL);
        assert(parsed);
        json_decref(parsed);
        check_trips(&json);
    }
    json.size = 0;
    if (size > 0 && datum_tidy((Bytes){data, size}, &json)) check_trips(&json);
    buffer_free(&json);
    return 0;
}
