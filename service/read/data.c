#include "service/read/data.h"

#include "service/read/versions.h"

#include <inttypes.h>

Key data_prefix(const World *world, ChunkPos pos)
{
    return KEY(world_key(world), pos.x, pos.z, pos.y);
}

static Key chain_of(const World *world, VoxelPos pos)
{
    const Key prefix = data_prefix(world, voxel_chunk(pos));
    return key_with(&prefix, voxel_cell_index(pos));
}

void data_put(Writes *writes, const World *world, VoxelPos pos, int64_t revision, Bytes json)
{
    const Key chain = chain_of(world, pos), key = key_with(&chain, revision);
    writes_put(writes, TABLE_DATA, &key, json);
}

Status data_read(const View *view, VoxelPos pos, int64_t revision, Bytes *json, int64_t *since)
{
    *json = (Bytes){0};
    for (*since = 0; revision > 0 && !*since;) {
        const World *owner = world_owner(view->world, revision);
        const Key chain = chain_of(owner, pos), key = key_with(&chain, revision);
        Cursor cursor = cursor_open(view->txn, TABLE_DATA, &chain);
        if (cursor_seek_back(&cursor, &key)) *since = cursor_key_part(&cursor);
        TRY(cursor_close(&cursor, *since ? cursor_value(&cursor, json) : STATUS_OK));
        revision = world_base_revision(owner);
    }
    return STATUS_OK;
}

Status data_compare(VoxelPos pos, const View *view, int64_t revision, const View *other, int64_t other_revision,
                    bool *is_same)
{
    Bytes one, another;
    int64_t since;
    TRY(checkpoint());
    TRY(data_read(view, pos, revision, &one, &since));
    TRY(data_read(other, pos, other_revision, &another, &since));
    *is_same = bytes_compare(one, another) == 0;
    return STATUS_OK;
}

Status data_exists(const View *view, bool *exists)
{
    *exists = false;
    for (const World *owner = view->world; owner && !*exists; owner = world_base(owner)) {
        const Key prefix = KEY(world_key(owner));
        Cursor cursor = cursor_open(view->txn, TABLE_DATA, &prefix);
        *exists = cursor_first(&cursor);
        TRY(cursor_close(&cursor, STATUS_OK));
    }
    return STATUS_OK;
}

typedef struct {
    const View *view;
    DataPage *page;
    size_t items_max, bytes_max;
    DataList *list;
} Listing;

static Status list_chunk(const Listing *listing, ChunkPos pos, const Chunk *marks)
{
    DataPage *page = listing->page;
    const bool resumes = page->has_after && chunk_pos_equal(voxel_chunk(page->after), pos);
    for (int cell = resumes ? voxel_cell_index(page->after) + 1 : 0;
         (cell = chunk_next_used(marks, cell)) < CHUNK_CELLS; cell++) {
        const VoxelPos voxel = cell_voxel(pos, cell);
        if (!box_contains(page->box, voxel)) continue;
        page->has_more = listing->list->count >= listing->items_max || listing->list->bytes >= listing->bytes_max;
        if (page->has_more) break;
        Bytes json;
        int64_t since;
        TRY(checkpoint());
        TRY(data_read(listing->view, voxel, listing->view->revision, &json, &since));
        if (!json.size)
            return FAIL(STATUS_DAMAGED,
                        "the data at [%" PRId64 ",%" PRId64 ",%" PRId64 "] in the world \"%s\" is missing", voxel.x,
                        voxel.y, voxel.z, world_info(listing->view->world)->name);
        data_list_add(listing->list, voxel, json, since);
        page->has_after = true;
        page->after = voxel;
    }
    return STATUS_OK;
}

/* In the order of the keys. */
static bool step_on(ChunkBox box, ChunkPos *pos)
{
    static const int axes[] = {1, 2, 0};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        const bool is_last = pos->axis[axes[i]] == box.max.axis[axes[i]];
        pos->axis[axes[i]] = is_last ? box.min.axis[axes[i]] : pos->axis[axes[i]] + 1;
        if (!is_last) return true;
    }
    return false;
}

Status data_list_page(const View *view, DataPage *page, size_t items_max, size_t bytes_max, DataList *list)
{
    const Listing listing = {view, page, items_max, bytes_max, list};
    const ChunkBox chunks = box_nodes(page->box, 0);
    ChunkPos pos = page->has_after ? voxel_chunk(page->after) : chunks.min;
    page->has_more = false;
    for (bool found = !box_is_empty(page->box); found && !page->has_more; found = step_on(chunks, &pos)) {
        const Chunk *marks;
        TRY(versions_find_chunk(view, CHANNEL_DATA, chunks, &pos, &found));
        if (!found) break;
        TRY(versions_load(view, CHANNEL_DATA, pos, view->revision, &marks));
        const Status status = list_chunk(&listing, pos, marks);
        chunk_release(marks);
        TRY(status);
    }
    return STATUS_OK;
}

Status data_list(const View *view, VoxelBox box, DataList *list)
{
    DataPage page = {.box = box};
    TRY(data_list_page(view, &page, SIZE_MAX, LIMIT_DATA_BYTES + 1, list));
    return limit_data("the box", list->bytes);
}
