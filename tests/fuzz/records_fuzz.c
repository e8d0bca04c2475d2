/* Stored values that pass their checksum and are wrong all the same, as in a backup from elsewhere. The input's first
 * byte picks a table, and values follow, each behind its length. They are read in a transaction that is then dropped.
 */
#include "service/database/block_records.h"
#include "service/database/records.h"
#include "service/database/textures.h"
#include "service/service.h"
#include "service/write/stored_receipts.h"
#include "tests/fuzz/target.h"
#include "tests/unit/scratch_folder.h"

static char *folder;
static Service *service;
static World *world;

static void close_service(void)
{
    world_release(world);
    service_close(service);
    scratch_folder_remove(folder);
}

static void open_service(void)
{
    if (service) return;
    ServiceOptions options = service_options();
    options.data_path = folder = scratch_folder_create();
    options.cache_bytes = 0;
    WorldPlan *plan = world_plan_create("sample", GENERATOR_LAYERS, 1);
    if (service_open(&options, &service) != STATUS_OK ||
        catalog_create(service_catalog(service), plan, &world) != STATUS_OK)
        abort();
    world_plan_free(plan);
    atexit(close_service);
}

static const ChunkPos origin = {{0, 0, 0}};

static Key key_for(Table table, int64_t number)
{
    Key key = KEY(world_key(world));
    if (table == TABLE_VERSIONS) key = versions_prefix(world, CHANNEL_VOXELS, origin);
    if (table == TABLE_VERSIONS) key_add(&key, number + 1);
    if (table == TABLE_BLOCKS) key_add(&key, BLOCK_BUILTIN_COUNT - 1 + number);
    if (table == TABLE_RECEIPTS) key_add_bytes(&key, (const uint8_t[12]){0}, 12);
    if (table == TABLE_TEXTURES) key_add_bytes(&key, "t", 1);
    return key;
}

static void read_world(const View *view)
{
    WorldInfo read;
    const Key key = KEY(world_key(world));
    Bytes value;
    Generator *generator = NULL;
    if (ACCEPTED(txn_get(view->txn, TABLE_WORLDS, &key, &value)) &&
        ACCEPTED(records_read_world(value, &read, &(Standing){0})) &&
        ACCEPTED(generator_create(&read.settings.generator, &generator)))
        generator_destroy(generator);
}

static void read_head(const View *view)
{
    ACCEPTED(records_read_head(view->txn, world_key(world), &(Head){0}));
}

static void read_blocks(const View *view)
{
    BlockTable *blocks = block_table_create(BLOCK_BUILTIN_COUNT);
    ACCEPTED(records_read_blocks(view->txn, world_key(world), 0, BLOCK_TYPES_MAX, blocks, &(int64_t){0}));
    block_table_release(blocks);
}

static void read_versions(const View *view)
{
    const Chunk *chunk = NULL;
    Diff diff;
    if (ACCEPTED(versions_load(view, CHANNEL_VOXELS, origin, view->revision, &chunk))) chunk_release(chunk);
    if (ACCEPTED(versions_diff(view, CHANNEL_VOXELS, origin, view->revision, &diff))) free(diff.runs);
}

static void read_answer(const View *view)
{
    Receipt receipt = {0};
    ACCEPTED(stored_receipts_recall(&(PendingCommits){.world = world, .view = *view}, &(Edit){0}, &receipt));
    receipt_clear(&receipt);
}

static void read_texture(const View *view)
{
    ACCEPTED(textures_get(view->txn, world_key(world), "t", &(Bytes){0}));
}

static const struct {
    Table table;
    void (*read)(const View *view);
} readers[] = {{TABLE_WORLDS, read_world},      {TABLE_HEADS, read_head},      {TABLE_BLOCKS, read_blocks},
               {TABLE_VERSIONS, read_versions}, {TABLE_RECEIPTS, read_answer}, {TABLE_TEXTURES, read_texture}};

static void try_input(Bytes input)
{
    open_service();
    Reader reader = reader_over(input);
    const size_t which = reader_u8(&reader) % COUNT_OF(readers);
    View view = {.world = world};
    if (txn_begin_write(world_store(world), &view.txn) != STATUS_OK) abort();
    do {
        const size_t wanted = reader_u8(&reader), size = LESSER(wanted, reader_left(&reader));
        const Key key = key_for(readers[which].table, view.revision++);
        const Bytes value = {reader_take(&reader, size), size};
        if (txn_put(view.txn, readers[which].table, key_bytes(&key), value) != STATUS_OK) abort();
    } while (reader_left(&reader));
    readers[which].read(&view);
    txn_end(view.txn);
}

static void put_versions(Writes *writes, unsigned choice)
{
    Chunk *air = chunk_create_uniform(BLOCK_AIR), *after = chunk_copy(air);
    const DraftChange diff = {origin, air, after, {(Run[]){{9, 2, BLOCK_SAND}}, 1}},
                      whole = {origin, air, air, diff.diff};
    Stamp stamp = {0};
    for (int revision = 1; revision <= 3; revision++)
        versions_put(writes, world, CHANNEL_VOXELS, revision, choice >> revision & 1 ? &diff : &whole, &stamp);
    chunk_release(air);
    chunk_release(after);
}

static void write_sample(unsigned choice, Buffer *sample)
{
    open_service();
    PendingCommits pending = {.world = world};
    const WorldInfo no_builtins = {0};
    records_put_world(&pending.writes, world_info(world), (Standing){0});
    records_put_head(&pending.writes, world_key(world), (Head){1, 2, 3});
    const BlockTable *blocks = world_blocks(world);
    records_put_blocks(&pending.writes, &no_builtins, blocks, BLOCK_BUILTIN_COUNT - 2, BLOCK_BUILTIN_COUNT);
    block_table_release(blocks);
    put_versions(&pending.writes, choice / COUNT_OF(readers));
    stored_receipts_record(&pending, &(Edit){0}, &(Receipt){.revision = 1, .added_block_count = 2});
    textures_put(&pending.writes, world_key(world), "t", (Bytes){(const uint8_t *)"png", 3}, 1);

    buffer_put_u8(sample, (uint8_t)(choice % COUNT_OF(readers)));
    Reader reader = reader_over(buffer_bytes(&pending.writes.entries));
    for (Write write; writes_next(&reader, &write);) {
        if (write.table != readers[choice % COUNT_OF(readers)].table) continue;
        buffer_put_u8(sample, (uint8_t)write.value.size);
        buffer_put(sample, write.value.data, write.value.size);
    }
    pending_free(&pending);
}
