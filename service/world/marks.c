#include "service/world/marks.h"

static Key column_key(const World *world, NodePos node)
{
    return KEY(world->key, node.lod, node.pos.x, node.pos.z);
}

Status marks_has(const View *view, NodePos node, bool *marked)
{
    *marked = false;
    for (int64_t revision = view->revision; revision > 0 && !*marked;) {
        const World *owner = world_owner(view->world, revision);
        const Key column = column_key(owner, node), key = key_with(&column, node.pos.y);
        int64_t since = INT64_MAX;
        TRY(txn_get_number(view->txn, TABLE_MARKS, &key, &since));
        *marked = since <= revision;
        revision = owner->base_revision;
    }
    return STATUS_OK;
}

Status marks_highest(const View *view, NodePos from, bool *found, int32_t *y)
{
    *found = false;
    for (const World *world = view->world; world; world = world->base) {
        const Key column = column_key(world, from), key = key_with(&column, from.pos.y);
        Cursor cursor = cursor_open(view->txn, TABLE_MARKS, &column);
        if (cursor_seek_back(&cursor, &key) && (!*found || cursor_key_part(&cursor) > *y)) {
            *y = (int32_t)cursor_key_part(&cursor);
            *found = true;
        }
        TRY(cursor_close(&cursor, STATUS_OK));
    }
    return STATUS_OK;
}

void marks_put(Writes *writes, const World *world, NodePos node, int64_t revision)
{
    const Key column = column_key(world, node), key = key_with(&column, node.pos.y);
    writes_put_number(writes, TABLE_MARKS, &key, (uint64_t)revision);
}
