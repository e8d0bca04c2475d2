#include "service/voxel/formats/anvil/level.h"

#include "service/voxel/formats/common/scene.h"
#include "service/voxel/formats/minecraft/nbt.h"

static Status find_spawn(Bytes nbt, LevelSpawn *spawn)
{
    enum { SPAWN = 3, KEYS };
    enum { POS, DIMENSION };
    Nbt root, data, fields[KEYS], newer[2];
    TRY(nbt_open(nbt, &root));
    nbt_pick(root, (const char *[]){"Data"}, 1, &data);
    nbt_pick(data, (const char *[]){"SpawnX", "SpawnY", "SpawnZ", "spawn"}, KEYS, fields);
    nbt_pick(fields[SPAWN], (const char *[]){"pos", "dimension"}, 2, newer);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const Nbt value = nbt_array_count(newer[POS]) == 3 ? nbt_array_item(newer[POS], axis) : fields[axis];
        if (value.tag != NBT_INT) return FAIL(STATUS_INVALID, "it names no spawn");
        nbt_integer(value, &spawn->pos.axis[axis]);
    }
    const Bytes dimension = nbt_contents(newer[DIMENSION]);
    bytes_to_text(dimension.size ? dimension : bytes_of_text(OVERWORLD), spawn->dimension, sizeof spawn->dimension);
    return STATUS_OK;
}

Status level_read_spawn(Bytes file, LevelSpawn *spawn)
{
    Unpacker unpacker = {0};
    Buffer nbt = {0};
    const unsigned compression = file.size && file.data[0] == NBT_COMPOUND ? COMPRESSION_NONE : COMPRESSION_GZIP;
    Status status = unpacker_run(&unpacker, compression, file, COLUMN_BYTES_MAX, &nbt);
    if (status == STATUS_OK) status = find_spawn(buffer_bytes(&nbt), spawn);
    buffer_free(&nbt);
    unpacker_free(&unpacker);
    return status;
}

Status level_count_entities(Bytes nbt, uint64_t *count)
{
    Nbt root, entities;
    TRY(nbt_open(nbt, &root));
    nbt_pick(root, (const char *[]){"Entities"}, 1, &entities);
    *count += nbt_list_count(entities);
    return STATUS_OK;
}
