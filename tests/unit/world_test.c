/* What only shows from inside the service. Its behaviour as users see it is in tests/contract. */
#include "service/read/blobs.h"
#include "service/read/nodes.h"
#include "service/runtime/metrics.h"
#include "service/runtime/thread.h"
#include "service/voxel/codec/chunk_blob.h"
#include "service/voxel/codec/mesh_blob.h"
#include "tests/unit/sample_chunks.h"
#include "tests/unit/sample_service.h"
#include "tests/unit/unit.h"

#include <unistd.h>

static SampleService sample;

static int set_up(void **state)
{
    (void)state;
    sample = sample_service_open();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    sample_service_close(&sample);
    return 0;
}

static const Blob *blob_of(World *world, int64_t revision, BlobKind kind, NodePos node)
{
    View view;
    const Blob *blob;
    must(view_open(world, revision, &view));
    must(blob_read(&view, kind, node, &blob));
    view_close(&view);
    return blob;
}

static uint64_t meshes_built_for(World *world, ChunkBox box)
{
    const uint64_t before = metrics_counter(COUNTER_MESHES_BUILT);
    FOR_EACH_CHUNK (pos, box) shared_release(blob_of(world, REVISION_NEWEST, BLOB_MESH, (NodePos){0, pos}));
    return metrics_counter(COUNTER_MESHES_BUILT) - before;
}

TEST(an_edit_rebuilds_only_the_meshes_that_it_can_change)
{
    static const struct {
        VoxelPos pos;
        uint64_t rebuilt;
    } edits[] = {
        {{{5, -300, 5}}, 1}, {{{31, -300, 5}}, 2}, {{{31, -300, 0}}, 4}, {{{31, -289, 31}}, 8}, {{{500, -300, 5}}, 0}};
    World *world = sample_world(&sample, "flat", GENERATOR_LAYERS);
    const ChunkBox around = {{{-1, -11, -1}}, {{1, -9, 1}}};
    assert_int_equal(meshes_built_for(world, around), 27);
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        assert_int_equal(sample_submit(world, sample_set_edit(edits[i].pos, BLOCK_AIR)), 1);
        assert_int_equal(meshes_built_for(world, around), edits[i].rebuilt);
    }
    world_release(world);
}

/* The service leaves out the neighbours that cannot matter. Here the mesher is given all of them. */
TEST(served_meshes_equal_those_of_whole_neighbourhoods)
{
    World *world = sample_find(&sample, "main");
    Mesher *mesher = mesher_create();
    View view;
    must(view_open(world, REVISION_NEWEST, &view));
    const ChunkBox box = {{{-3, -2, -3}}, {{2, 1, 2}}};
    for (int lod = 0; lod <= 2; lod += 2)
        FOR_EACH_CHUNK (pos, box) {
            MeshInput input = {.blocks = view.blocks, .occlusion = true, .skirts = true};
            for (int i = 0; i < NEIGHBOURHOOD_SIZE; i++)
                must(nodes_read(&view, (NodePos){lod, {{pos.x + i / 9 - 1, pos.y + i / 3 % 3 - 1, pos.z + i % 3 - 1}}},
                                &input.chunks[i]));
            const Mesh whole = mesher_build(mesher, &input, NULL);
            const Blob *blob = blob_of(world, REVISION_NEWEST, BLOB_MESH, (NodePos){lod, pos});
            MeshHeader header;
            Mesh served;
            assert_ok(mesh_decode(blob_bytes(blob), &header, &served));
            assert_memory_equal(served.counts, whole.counts, sizeof whole.counts);
            assert_true(memcmp(served.quads, whole.quads, mesh_quad_count(&whole) * sizeof(Quad)) == 0);
            mesh_free(&served);
            shared_release(blob);
            sample_release(&input);
        }
    view_close(&view);
    mesher_destroy(mesher);
    world_release(world);
}

/* Revision R sets cell R - 1 of chunk (0,0,0), so a chunk tells which revision it is of. */
static Edit *next_cell(void *context, int number)
{
    (void)context;
    return sample_set_edit((VoxelPos){{number >> 10, number >> 5 & 31, number & 31}}, BLOCK_STONE);
}

static int64_t revision_shown(const Blob *blob)
{
    Chunk *chunk;
    must(chunk_decode(blob_bytes(blob), &chunk));
    int filled = 0;
    while (chunk_get(chunk, filled) == BLOCK_STONE) filled++;
    chunk_release(chunk);
    shared_release(blob);
    return filled;
}

enum { RACED_COMMITS = 700 };

static void *read_until_done(void *context)
{
    World *world = context;
    for (int64_t revision = 0; revision < RACED_COMMITS;) {
        revision = world_revision(world);
        if (revision_shown(blob_of(world, revision, BLOB_CHUNK, (NodePos){0})) != revision) return world;
    }
    return NULL;
}

TEST(a_blob_built_during_commits_is_never_served_for_another_revision)
{
    World *world = sample_world(&sample, "raced", GENERATOR_EMPTY);
    pthread_t readers[3];
    for (size_t i = 0; i < COUNT_OF(readers); i++) readers[i] = thread_start("reader", read_until_done, world);
    sample_submit_many(world, RACED_COMMITS, 2, next_cell, NULL);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        void *stale;
        pthread_join(readers[i], &stale);
        assert_null(stale);
    }
    world_release(world);

    /* From the disk alone, across several whole chunks and their chains of diffs. */
    sample_service_reopen(&sample);
    world = sample_find(&sample, "raced");
    for (int64_t revision = RACED_COMMITS; revision >= 0; revision--)
        assert_int_equal(revision_shown(blob_of(world, revision, BLOB_CHUNK, (NodePos){0})), revision);
    world_release(world);
}

static void count_answer(void *context, Status status, const Receipt *receipt)
{
    (void)receipt;
    must(status);
    ++*(_Atomic int *)context;
}

TEST(waiting_edits_share_their_flushes_and_none_shows_before_it_is_durable)
{
    enum { EDITS = 200 };
    World *world = sample_world(&sample, "grouped", GENERATOR_EMPTY);
    _Atomic int answered = 0;
    sample_take_turn(world);
    for (int i = 0; i < EDITS; i++)
        assert_ok(sequencer_submit(service_sequencer(sample.service), world, next_cell(NULL, i), count_answer,
                                   (void *)&answered));

    /* Holding the database's one write transaction keeps the writer from committing. */
    Txn *txn;
    assert_ok(txn_begin_write(sample_store(&sample), &txn));
    const uint64_t flushes = metrics_counter(COUNTER_DISK_COMMITS), applying_us = metrics_stage_total_us(STAGE_APPLY);
    sample_end_turn(world);
    /* That time is added once the first round is applied. */
    while (metrics_stage_total_us(STAGE_APPLY) == applying_us) usleep(1000);
    assert_int_equal(answered, 0);
    assert_int_equal(revision_shown(blob_of(world, REVISION_NEWEST, BLOB_CHUNK, (NodePos){0})), 0);
    txn_end(txn);

    sample_take_turn(world);
    sample_end_turn(world);
    assert_int_equal(answered, EDITS);
    assert_int_equal(world_revision(world), EDITS);
    assert_in_range(metrics_counter(COUNTER_DISK_COMMITS) - flushes, 1, EDITS / 4);
    world_release(world);
}

/* A stored chunk that differs from the one which was edited stands for a generator that has drifted. */
TEST(edits_on_land_that_has_changed_are_an_error)
{
    const ChunkPos pos = {{70, 70, 70}};
    World *world = sample_world(&sample, "drifting", GENERATOR_TERRAIN);
    sample_submit(world, sample_set_edit(chunk_box(pos).min, BLOCK_STONE));
    const Key key = generated_key(world_land(world)->id, pos.axis);
    world_release(world);
    sample_service_reopen(&sample);

    Writes writes = {0};
    writes_put(&writes, TABLE_GENERATED, &key, (Bytes){(const uint8_t[]){1, 0, BLOCK_SAND, 0}, 4});
    assert_ok(generated_add(sample_generated(&sample), &writes));
    writes_free(&writes);
    View view;
    BlockId block;
    world = sample_find(&sample, "drifting");
    assert_ok(view_open(world, REVISION_NEWEST, &view));
    assert_int_equal(nodes_read_voxel(&view, chunk_box(pos).min, &block), STATUS_DAMAGED);
    assert_non_null(strstr(status_detail(), "(70, 70, 70)"));
    view_close(&view);
    world_release(world);
}

TEST(a_world_with_an_unreadable_record_fails_alone_and_can_be_deleted)
{
    World *world = sample_world(&sample, "broken", GENERATOR_EMPTY);
    const Key key = KEY(world_key(world), BLOCK_BUILTIN_COUNT);
    Txn *txn;
    assert_ok(txn_begin_write(sample_store(&sample), &txn));
    assert_ok(txn_commit(txn, txn_put(txn, TABLE_BLOCKS, key_bytes(&key), (Bytes){(const uint8_t *)"junk", 4})));
    world_release(world);
    sample_service_reopen(&sample);

    View view;
    world = sample_find(&sample, "broken");
    assert_int_equal(view_open(world, REVISION_NEWEST, &view), STATUS_DAMAGED);
    assert_non_null(strstr(status_detail(), "broken"));
    assert_ok(catalog_delete(service_catalog(sample.service), world));
    world_release(world);
}

static uint64_t rows_in(Table table)
{
    Txn *txn;
    must(txn_begin_read(sample_store(&sample), &txn));
    const uint64_t rows = txn_table_entries(txn, table);
    txn_end(txn);
    return rows;
}

static void await_rows(Table table, uint64_t most)
{
    for (int tries = 0; tries < 6000 && rows_in(table) > most; tries++) usleep(10000);
    assert_in_range(rows_in(table), 0, most);
}

TEST(space_comes_back_once_nothing_needs_it)
{
    enum { COMMITS = 2000, FORKED_AT = 600, CHAIN = 256, COVER_ROWS = 200 };
    const uint64_t log_before = rows_in(TABLE_LOG), versions_before = rows_in(TABLE_VERSIONS),
                   marks_before = rows_in(TABLE_EDITED_NODES);
    World *parent = sample_world(&sample, "parent", GENERATOR_EMPTY), *middle, *leaf;
    sample_submit_many(parent, COMMITS, 64, next_cell, NULL);
    assert_ok(catalog_fork(service_catalog(sample.service), parent, "middle", COMMITS / 2, &middle));
    assert_ok(catalog_fork(service_catalog(sample.service), middle, "leaf", FORKED_AT, &leaf));

    assert_ok(catalog_change(service_catalog(sample.service), parent, (Retention){.max_revisions = 10}, (Spawn){0}));
    await_rows(TABLE_LOG, log_before + 10 + 2);
    await_rows(TABLE_VERSIONS, versions_before + 3 * CHAIN + COVER_ROWS);
    assert_int_equal(revision_shown(blob_of(middle, REVISION_NEWEST, BLOB_CHUNK, (NodePos){0})), COMMITS / 2);

    assert_ok(catalog_delete(service_catalog(sample.service), parent));
    assert_ok(catalog_delete(service_catalog(sample.service), middle));
    await_rows(TABLE_LOG, log_before + 1);
    await_rows(TABLE_VERSIONS, versions_before + CHAIN + COVER_ROWS);
    assert_int_equal(world_oldest_revision(leaf), FORKED_AT);
    assert_int_equal(revision_shown(blob_of(leaf, REVISION_NEWEST, BLOB_CHUNK, (NodePos){0})), FORKED_AT);

    assert_ok(catalog_delete(service_catalog(sample.service), leaf));
    await_rows(TABLE_VERSIONS, versions_before);
    await_rows(TABLE_LOG, log_before);
    await_rows(TABLE_EDITED_NODES, marks_before);
    world_release(parent);
    world_release(middle);
    world_release(leaf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_rebuilds_only_the_meshes_that_it_can_change),
        cmocka_unit_test(served_meshes_equal_those_of_whole_neighbourhoods),
        cmocka_unit_test(a_blob_built_during_commits_is_never_served_for_another_revision),
        cmocka_unit_test(waiting_edits_share_their_flushes_and_none_shows_before_it_is_durable),
        cmocka_unit_test(edits_on_land_that_has_changed_are_an_error),
        cmocka_unit_test(a_world_with_an_unreadable_record_fails_alone_and_can_be_deleted),
        cmocka_unit_test(space_comes_back_once_nothing_needs_it),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
