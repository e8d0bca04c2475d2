#include "api/ws/block_lists.h"

#include "api/wire/block_json.h"
#include "api/wire/json_out.h"

enum { IDLE_TICKS_MAX = 10 };

/* Tables share the types that have not changed. */
static Message *encode(const BlockTable *known, const BlockTable *now, bool binary)
{
    Buffer text = message_begin(known ? "blocks_changed" : "blocks", NULL);
    out_open(&text, "blocks", '[');
    for (uint32_t id = 0; id < now->count; id++)
        if (!known || id >= known->count || known->types[id] != now->types[id])
            block_to_json(&text, (BlockId)id, now->types[id]);
    out_close(&text, ']');
    return message_finish(&text, binary);
}

Message *block_lists_message(BlockLists *lists, const BlockTable *known, const BlockTable *now, bool binary)
{
    BlockList *list = NULL;
    for (size_t i = 0; i < lists->count && !list; i++)
        if (lists->items[i].known == known && lists->items[i].now == now && lists->items[i].message->binary == binary)
            list = &lists->items[i];
    if (!list) {
        list = ARRAY_PUSH(lists->items, lists->count);
        *list = (BlockList){known ? block_table_retain(known) : NULL, block_table_retain(now),
                            encode(known, now, binary), 0};
    }
    list->idle_ticks = 0;
    shared_retain(list->message);
    return list->message;
}

void block_lists_age(BlockLists *lists, bool of_all)
{
    for (size_t i = lists->count; i-- > 0;) {
        BlockList *list = &lists->items[i];
        if (!of_all && ++list->idle_ticks <= IDLE_TICKS_MAX) continue;
        block_table_release(list->known);
        block_table_release(list->now);
        shared_release(list->message);
        *list = lists->items[--lists->count];
    }
    if (lists->count) return;
    free(lists->items);
    lists->items = NULL;
}
