#include "service/read/edited_nodes.h"

static Key column_key(const World *world, NodePos node)
{
    return KEY(world_key(world), node.lod, node.pos.x, node.pos.z);
}

Status edited_nodes_since(const View *view, NodePos node, int64_t *since)
{
    *since = 0;
    for (int64_t revision = view->revision; revision > 0 && !*since;) {
        const World *owner = world_owner(view->world, revision);
        const Key column = column_key(owner, node), key = key_with(&column, node.pos.y);
        TRY(txn_get_number(view->txn, TABLE_EDITED_NODES, &key, since));
        if (*since > revision) *since = 0;
        revision = world_base_revision(owner);
    }
    return STATUS_OK;
}

Status edited_nodes_has(const View *view, NodePos node, bool *marked)
{
    int64_t since;
    const Status status = edited_nodes_since(view, node, &since);
    *marked = since != 0;
    return status;
}

Status edited_nodes_highest(const View *view, NodePos from, bool *found, int32_t *y)
{
    *found = false;
    for (const World *world = view->world; world; world = world_base(world)) {
        const Key column = column_key(world, from), key = key_with(&column, from.pos.y);
        Cursor cursor = cursor_open(view->txn, TABLE_EDITED_NODES, &column);
        if (cursor_seek_back(&cursor, &key) && (!*found || cursor_key_part(&cursor) > *y)) {
            *y = (int32_t)cursor_key_part(&cursor);
            *found = true;
        }
        TRY(cursor_close(&cursor, STATUS_OK));
    }
    return STATUS_OK;
}

Status edited_nodes_mark(const View *view, ChunkPos pos, int64_t revision, PosMap known[LOD_COUNT], Writes *writes)
{
    for (NodePos node = {0, pos}; node.lod < LOD_COUNT; node.lod++) {
        const uint32_t count = known[node.lod].count;
        if (pos_map_add(&known[node.lod], node.pos) < count) break;
        bool marked;
        TRY(edited_nodes_has(view, node, &marked));
        if (marked) break;
        const Key column = column_key(view->world, node), key = key_with(&column, node.pos.y);
        writes_put_number(writes, TABLE_EDITED_NODES, &key, (uint64_t)revision);
        for (int axis = 0; axis < 3; axis++) node.pos.axis[axis] >>= 1;
    }
    return STATUS_OK;
}
