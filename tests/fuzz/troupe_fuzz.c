/* Each troupe in a message from another daemon is refused, or lies within its bytes and is encoded as it came. */
#include "api/presence/scene.h"
#include "api/wire/json_in.h"
#include "tests/fuzz/target.h"

static void look_at(const Troupe *troupe)
{
    const Scene *scene = scene_create(&troupe, 1);
    const Mover **movers = (const Mover **)memory_alloc(troupe->count * sizeof(const Mover *));
    assert(strlen(troupe->world_id) < UUID_BYTES);
    assert(scene_find(scene, box_everywhere, movers, troupe->count) == troupe->count);
    for (uint32_t i = 0; i < troupe->count; i++) {
        const Bytes text = mover_text(movers[i]);
        assert(text.data + text.size <= (const uint8_t *)troupe + troupe->shared.bytes);
    }
    free((void *)movers);
    scene_release(scene);
}

static void try_input(Bytes input)
{
    Reader reader = reader_over(input);
    Buffer again = {0};
    for (const Troupe *troupe; (troupe = troupe_decode(&reader)); shared_release(troupe)) {
        look_at(troupe);
        troupe_encode(troupe, &again);
    }
    assert(again.size <= input.size && (again.size == 0 || memcmp(again.data, input.data, again.size) == 0));
    buffer_free(&again);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    static const char message[] =
        "{\"movers\":[{\"key\":\"a\",\"pos\":[1.5,5,0]},{\"key\":\"b\",\"pos\":[-99,0,7],\"state\":{\"yaw\":1}}]}";
    JsonDocument document = {0};
    if (json_parse(bytes_of_text(message), "the sample", &document) != STATUS_OK) abort();
    const Field root = field_root(document.root, false);
    for (unsigned source = 0; source <= choice % 3; source++) {
        Troupe *troupe;
        if (troupe_from_json(required(&root, "movers"), "world", source, "ana", &troupe) != STATUS_OK) abort();
        troupe_encode(troupe, sample);
        shared_release(troupe);
    }
    json_document_free(&document);
}
