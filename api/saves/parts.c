#include "api/saves/parts.h"

#include "service/base/memory.h"

#include <inttypes.h>

#define MARK_START "save part "

/* A page of imports is about a megabyte. */
enum { PAGE_COMMITS = 50 };

void part_spell_mark(PartPos pos, uint64_t hash, char mark[PART_MARK_BYTES])
{
    snprintf(mark, PART_MARK_BYTES, MARK_START "%d,%d %016" PRIx64, pos.x, pos.z, hash);
}

static bool parse_mark(const char *mark, PartPos *pos, uint64_t *hash)
{
    char *rest, spelt[PART_MARK_BYTES];
    if (!mark || strncmp(mark, MARK_START, strlen(MARK_START)) != 0) return false;
    pos->x = (int32_t)strtol(mark + strlen(MARK_START), &rest, 10);
    pos->z = (int32_t)strtol(rest + (*rest == ','), &rest, 10);
    *hash = strtoull(rest, NULL, 16);
    part_spell_mark(*pos, *hash, spelt);
    return strcmp(mark, spelt) == 0;
}

VoxelBox part_box(PartPos pos)
{
    const int64_t x = (int64_t)pos.x * PART_SIDE, z = (int64_t)pos.z * PART_SIDE;
    return (VoxelBox){{{x, VOXEL_MIN, z}}, {{x + PART_SIDE - 1, VOXEL_MAX, z + PART_SIDE - 1}}};
}

static void forget_touched(HeldParts *held, VoxelBox box)
{
    box.min.y = box.max.y = 0;
    const ChunkBox parts = box_nodes(box, PART_SHIFT - CHUNK_SHIFT);
    if (box_volume(box_in_cells(box, PART_SHIFT)) <= held->places.count) {
        FOR_EACH_CHUNK (pos, parts) {
            const int number = pos_map_find(&held->places, pos);
            if (number >= 0) held->hashes[number] = 0;
        }
        return;
    }
    for (uint32_t i = 0; i < held->places.count; i++) {
        const ChunkPos place = held->places.positions[i];
        if (box_overlaps(box, part_box((PartPos){place.x, place.z}))) held->hashes[i] = 0;
    }
}

static Status follow_change(HeldParts *held, Field min, Field max, VoxelPos offset)
{
    VoxelBox box;
    if (!json_is_array(min.value) || !json_is_array(max.value)) return STATUS_OK;
    TRY(field_voxel(min, &box.min));
    TRY(field_voxel(max, &box.max));
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] -= offset.axis[axis];
        box.max.axis[axis] -= offset.axis[axis];
    }
    forget_touched(held, box);
    return STATUS_OK;
}

static Status follow_commit(HeldParts *held, json_t *json, VoxelPos offset)
{
    const Field commit = field_root(json, false);
    TRY(follow_change(held, optional(&commit, "min"), optional(&commit, "max"), offset));
    TRY(follow_change(held, optional(&commit, "data_min"), optional(&commit, "data_max"), offset));
    PartPos pos;
    uint64_t hash;
    if (!parse_mark(json_string_value(json_object_get(json, "meta")), &pos, &hash)) return STATUS_OK;
    uint32_t count = held->places.count;
    const uint32_t number = pos_map_add(&held->places, (ChunkPos){{pos.x, 0, pos.z}});
    *(number == count ? ARRAY_PUSH(held->hashes, count) : &held->hashes[number]) = hash;
    return STATUS_OK;
}

Status held_parts_read(Remote *remote, Bytes world, int64_t after, VoxelPos offset, HeldParts *held)
{
    Buffer target = {0};
    Status status = STATUS_OK;
    for (bool has_more = true; has_more && status == STATUS_OK;) {
        target.size = 0;
        buffer_put(&target, world.data, world.size);
        buffer_printf(&target, "/edits?after=%" PRId64 "&limit=%d", after, PAGE_COMMITS);
        status = remote_call_patiently(remote, &(Call){.method = "GET", .target = buffer_bytes(&target)});
        const json_t *commits = json_object_get(remote_json(remote), "commits");
        for (size_t i = 0; i < json_array_size(commits) && status == STATUS_OK; i++)
            status = follow_commit(held, json_array_get(commits, i), offset);
        const int64_t next = json_integer_value(json_object_get(remote_json(remote), "next"));
        has_more = next > after;
        after = next;
    }
    buffer_free(&target);
    return status;
}

bool held_parts_has(const HeldParts *held, PartPos pos, uint64_t hash)
{
    const int number = pos_map_find(&held->places, (ChunkPos){{pos.x, 0, pos.z}});
    return number >= 0 && hash && held->hashes[number] == hash;
}

void held_parts_free(HeldParts *held)
{
    pos_map_free(&held->places);
    free(held->hashes);
}
