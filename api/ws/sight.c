#include "api/ws/sight.h"

#include "api/wire/json_out.h"
#include "service/base/text.h"

enum { IN_SIGHT_MAX = 8192, MESSAGE_BYTES_ENOUGH = 896 << 10 };

/* No mover's hash is even. */
enum { HASH_TO_REPEAT = 2, HASH_UNTOLD = 0 };

typedef struct Known {
    uint64_t id, hash;
} Known;

void sight_begin(Sight *sight, const char *world_id, VoxelBox box)
{
    if (!sight->room) sight->room = board_enter(sight->board, world_id);
    for (size_t i = 0; i < sight->known_count; i++)
        if (sight->known[i].hash != HASH_UNTOLD) sight->known[i].hash = HASH_TO_REPEAT;
    sight->box = box;
    sight->serial = sight->sum = 0;
    sight->owes_first = true;
}

void sight_end(Sight *sight)
{
    if (sight->room) board_leave(sight->board, sight->room);
    free(sight->known);
    *sight = (Sight){.board = sight->board};
}

bool sight_has_news(const Sight *sight)
{
    return sight->room && sight->serial != room_serial(sight->room);
}

static int compare_movers(const void *a, const void *b)
{
    const uint64_t left = (*(const Mover *const *)a)->id, right = (*(const Mover *const *)b)->id;
    return (left > right) - (left < right);
}

/* Keeps what it knows of those that are still there, in step with them, and lists the others. */
static bool put_left(Sight *sight, const Mover *const *movers, size_t count, Buffer *text)
{
    Known *kept = memory_alloc(count * sizeof *kept);
    for (size_t i = 0; i < count; i++) kept[i] = (Known){movers[i]->id, HASH_UNTOLD};
    out_open(text, "left", '[');
    const size_t empty_size = text->size;
    for (size_t i = 0, at = 0; i < sight->known_count; i++) {
        const Known known = sight->known[i];
        char id[17] = "";
        while (at < count && kept[at].id < known.id) at++;
        if (at < count && kept[at].id == known.id) {
            kept[at].hash = known.hash;
        } else if (known.hash != HASH_UNTOLD) {
            text_put_hex(id, known.id);
            out_text(text, NULL, id);
        }
    }
    free(sight->known);
    sight->known = kept;
    sight->known_count = count;
    out_close(text, ']');
    return text->size > empty_size + 1;
}

/* Those that do not fit go first in the next message. */
static bool put_present(Sight *sight, const Mover *const *movers, size_t count, Buffer *text)
{
    size_t first = 0, told = 0;
    while (first < count && movers[first]->id < sight->resume_from) first++;
    out_open(text, "present", '[');
    for (size_t step = 0; step < count; step++) {
        const size_t i = (first + step) % count;
        if (sight->known[i].hash == movers[i]->hash) continue;
        if (text->size >= MESSAGE_BYTES_ENOUGH) {
            sight->resume_from = movers[i]->id;
            sight->serial = sight->sum = 0;
            break;
        }
        if (told++) buffer_put_u8(text, ',');
        buffer_put(text, mover_text(movers[i]).data, movers[i]->size);
        sight->known[i].hash = movers[i]->hash;
    }
    out_close(text, ']');
    return told > 0;
}

Message *sight_next(Sight *sight, bool binary)
{
    if (!sight_has_news(sight)) return NULL;
    const Mover *movers[IN_SIGHT_MAX];
    const Scene *scene = board_look(sight->board, sight->room, &sight->serial);
    const size_t count = scene_find(scene, sight->box, movers, IN_SIGHT_MAX);
    uint64_t sum = 1;
    for (size_t i = 0; i < count; i++) sum += movers[i]->hash;
    if (sum == sight->sum) {
        scene_release(scene);
        return NULL;
    }
    sight->sum = sum;
    qsort((void *)movers, count, sizeof(const Mover *), compare_movers);
    Buffer text = message_begin("presence", NULL);
    const bool any_left = put_left(sight, movers, count, &text), any_present = put_present(sight, movers, count, &text);
    scene_release(scene);
    Message *message = any_left || any_present || sight->owes_first ? message_finish(&text, binary) : NULL;
    sight->owes_first = false;
    buffer_free(&text);
    return message;
}
