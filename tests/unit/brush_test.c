#include "service/voxel/edit/brush.h"
#include "service/voxel/edit/outcome.h"
#include "tests/unit/sample_chunks.h"
#include "tests/unit/unit.h"

#include <math.h>

static Status load_air(void *context, ChunkPos pos, const Chunk **chunk)
{
    (void)context;
    (void)pos;
    *chunk = chunk_create_uniform(BLOCK_AIR);
    return STATUS_OK;
}

static Point random_point(Random *random, double around, double reach)
{
    Point point;
    for (int axis = 0; axis < 3; axis++) {
        /* Often flat along an axis, where the row solver has its special cases. */
        const double offset = random_between(random, 0, 3) ? random_real(random, -reach, reach) : 0;
        point.axis[axis] = around + (random_between(random, 0, 1) ? round(offset * 2) / 2 : offset);
    }
    return point;
}

/* How far a point lies outside the shape, taking its sweep in many small steps; negative inside. */
static double sampled_distance(const Shape *shape, VoxelPos pos, int steps)
{
    double least = INFINITY, length = sqrt(pow(shape->axis.x, 2) + pow(shape->axis.y, 2) + pow(shape->axis.z, 2));
    for (int step = 0; step <= steps; step++) {
        double squared = 0, along = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double offset =
                (double)pos.axis[axis] + 0.5 - shape->origin.axis[axis] - shape->sweep.axis[axis] * step / steps;
            squared += offset * offset;
            if (length > 0) along += offset * shape->axis.axis[axis] / length;
        }
        const double radial = sqrt(fmax(squared - along * along, 0)) - shape->radius;
        least = fmin(least, length > 0 ? fmax(radial, fmax(-along, along - length)) : radial);
    }
    return least;
}

static bool on_shell(const Shape *shape, VoxelPos pos)
{
    for (Face face = 0; face < FACE_COUNT; face++) {
        VoxelPos next = pos;
        next.axis[face / 2] += face & 1 ? -1 : 1;
        if (!shape_contains(shape, next)) return true;
    }
    return false;
}

static void assert_fill_matches(const Fill *fill)
{
    enum { STEPS = 40 };
    Draft draft = {.load = load_air};
    Volume volume;
    const VoxelBox box = box_grown(fill->shape.box, 2);
    assert_ok(brush_fill(&draft, fill, &(BlockFilter){0}, box_everywhere));
    assert_ok(brush_pick_up(&draft, box, box_everywhere, &volume));
    const Point sweep = fill->shape.sweep;
    const double doubt = (fabs(sweep.x) + fabs(sweep.y) + fabs(sweep.z)) / STEPS + 1e-6;
    const BlockId *cell = volume.cells;
    for (int64_t x = box.min.x; x <= box.max.x; x++)
        for (int64_t y = box.min.y; y <= box.max.y; y++)
            for (int64_t z = box.min.z; z <= box.max.z; z++, cell++) {
                const VoxelPos pos = {{x, y, z}};
                const bool inside = shape_contains(&fill->shape, pos);
                if (*cell != (inside && (!fill->hollow || on_shell(&fill->shape, pos)) ? fill->block : 0))
                    fail_msg("a voxel is wrong");
                const double distance = sampled_distance(&fill->shape, pos, doubt > 1e-6 ? STEPS : 1);
                if (inside ? distance > doubt : distance < -1e-6)
                    fail_msg("a voxel %g from the surface is misjudged", distance);
            }
    volume_free(&volume);
    draft_free(&draft);
}

TEST(round_shapes_fill_exactly_the_voxels_whose_centres_they_hold)
{
    static const double places[] = {0, 32, VOXEL_MAX - 100.0, VOXEL_MIN + 100.0};
    Random random = {1};
    for (int round = 0; round < 120; round++) {
        const Point from = random_point(&random, places[round % 4], 4),
                    sweep = random_point(&random, 0, round % 3 ? 5 : 0);
        Point to = random_point(&random, places[round % 4], 9);
        if (to.x == from.x && to.y == from.y && to.z == from.z) to.z += 3;
        const double radius = (double)random_between(&random, 0, 12) / 2;
        const Shape shape = round % 5 ? shape_cylinder(from, to, radius, sweep) : shape_sphere(from, radius, sweep);
        assert_fill_matches(&(Fill){shape, (BlockId)(round % 2 ? 1 : 700), round % 7 < 2});
    }
}

TEST(a_centre_on_the_surface_is_inside)
{
    const Shape ball = shape_sphere((Point){{0.5, 0.5, 0.5}}, 5, (Point){{0}});
    assert_true(shape_contains(&ball, (VoxelPos){{3, 4, 0}}));
    assert_false(shape_contains(&ball, (VoxelPos){{3, 4, 1}}));
    const Shape drum = shape_cylinder((Point){{0.5, 0.5, 0.1}}, (Point){{3.5, 0.5, 0.1}}, 0.3, (Point){{0, 0, 0.1}});
    assert_true(shape_contains(&drum, (VoxelPos){{0, 0, 0}}) && shape_contains(&drum, (VoxelPos){{3, 0, 0}}));
    assert_false(shape_contains(&drum, (VoxelPos){{4, 0, 0}}));
}

static Status count_voxels(void *context, const DraftChange *change)
{
    for (uint32_t i = 0; i < change->diff.count; i++)
        ((int *)context)[change->diff.runs[i].block] += change->diff.runs[i].length;
    return STATUS_OK;
}

/* The rod crosses more chunks than a draft keeps open, so the second stroke reopens them from their blobs. */
TEST(a_draft_keeps_what_it_had_to_pack_away)
{
    enum { LENGTH = 32 * 1500 };
    Draft draft = {.load = load_air};
    const Fill rod = {shape_box((VoxelBox){{{0, 0, 0}}, {{LENGTH - 1, 0, 1}}}), BLOCK_STONE, false};
    const Fill sheath = {shape_box((VoxelBox){{{0, 0, 1}}, {{LENGTH - 1, 1, 1}}}), BLOCK_DIRT, false};
    assert_ok(brush_fill(&draft, &rod, &(BlockFilter){0}, box_everywhere));
    assert_ok(brush_fill(&draft, &sheath, &(BlockFilter){true, (BlockId[]){BLOCK_STONE}, 1}, box_everywhere));
    int counts[BLOCK_BUILTIN_COUNT] = {0};
    assert_ok(draft_finish(&draft, count_voxels, counts));
    assert_int_equal(counts[BLOCK_STONE], LENGTH);
    assert_int_equal(counts[BLOCK_DIRT], LENGTH);
    draft_free(&draft);
}

static VoxelBox random_box(Random *random, int64_t reach, int64_t side_max)
{
    VoxelBox box;
    for (int axis = 0; axis < 3; axis++) {
        box.min.axis[axis] = random_between(random, -reach, reach);
        box.max.axis[axis] = box.min.axis[axis] + random_between(random, 0, side_max - 1);
    }
    return box;
}

static VoxelPos landing_of(VoxelPos pos, VoxelBox source, const Placement *placement)
{
    int64_t at[3], size[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = box_side(source, axis);
        at[axis] = (int)placement->mirror == MIRROR_X + axis ? source.max.axis[axis] - pos.axis[axis]
                                                             : pos.axis[axis] - source.min.axis[axis];
    }
    for (int turn = 0; turn < placement->quarter_turns; turn++) {
        const int64_t x = at[0], width = size[0];
        at[0] = at[2];
        at[2] = width - 1 - x;
        size[0] = size[2];
        size[2] = width;
    }
    return (VoxelPos){{placement->to.x + at[0], placement->to.y + at[1], placement->to.z + at[2]}};
}

TEST(a_clipped_copy_holds_just_the_voxels_that_land_in_bounds_and_lands_them_alike)
{
    Random random = {2};
    int cut = 0, missed = 0;
    for (int round = 0; round < 4000; round++) {
        const VoxelBox source = random_box(&random, 50, 7), bounds = random_box(&random, 2, 7);
        const Placement whole = {random_box(&random, 3, 1).min, (Mirror)(round % 4), round / 4 % 4, true};
        Placement clipped = whole;
        const VoxelBox part = placement_clip(&clipped, source, bounds);
        uint64_t landed = 0;
        for (int64_t x = source.min.x; x <= source.max.x; x++)
            for (int64_t y = source.min.y; y <= source.max.y; y++)
                for (int64_t z = source.min.z; z <= source.max.z; z++) {
                    const VoxelPos pos = {{x, y, z}}, landing = landing_of(pos, source, &whole);
                    assert_int_equal(box_contains(part, pos), box_contains(bounds, landing));
                    if (!box_contains(part, pos)) continue;
                    const VoxelPos again = landing_of(pos, part, &clipped);
                    assert_memory_equal(&again, &landing, sizeof landing);
                    landed++;
                }
        assert_int_equal(box_volume(part), landed);
        missed += landed == 0;
        cut += landed > 0 && landed < box_volume(source);
    }
    assert_true(cut > 500 && missed > 500);
}

static Status load_stone(void *context, ChunkPos pos, const Chunk **chunk)
{
    (void)context;
    (void)pos;
    *chunk = chunk_create_uniform(1);
    return STATUS_OK;
}

TEST(a_vast_paste_of_air_clears_a_small_world_and_looks_no_further)
{
    enum { SIDE = 1 << 24 };
    const Sparse cells = {.size = {SIDE, SIDE, SIDE}};
    const VoxelBox bounds = {{{-5, 3, 20}}, {{40, 50, 70}}};
    for (int turns = 0; turns < 4; turns++) {
        Draft draft = {.load = load_stone};
        const Placement placement = {.to = {{-1001, -77, -333}}, .quarter_turns = turns, .air = true};
        assert_ok(brush_paste_sparse(&draft, &cells, (BlockId[]){BLOCK_AIR}, &placement, bounds));
        Volume volume;
        assert_ok(brush_pick_up(&draft, box_grown(bounds, 1), box_everywhere, &volume));
        uint64_t cleared = 0;
        for (size_t i = 0; i < volume_cell_count(&volume); i++) cleared += volume.cells[i] == BLOCK_AIR;
        assert_int_equal(cleared, box_volume(bounds));
        volume_free(&volume);
        draft_free(&draft);
    }
}

typedef struct {
    const Chunk *under, *expected;
    int visits, without_runs;
} BlobPaste;

static Status load_under(void *context, ChunkPos pos, const Chunk **chunk)
{
    (void)pos;
    *chunk = chunk_retain(((BlobPaste *)context)->under);
    return STATUS_OK;
}

static void encode_outcome(OutcomeBuilder *builder, Buffer *bytes)
{
    Outcome outcome = outcome_finish(builder);
    outcome_encode_blocks(&outcome, bytes);
    outcome_free(&outcome);
}

/* Counts must tell all that the runs would. */
static void assert_counts_replace_runs(const DraftChange *change)
{
    const Diff diff = diff_between(change->before, change->after, 0, CHUNK_CELLS - 1);
    const Reach slow = diff_reach(diff, change->pos),
                quick = reach_from_uniform(change->before->uniform, change->after, change->pos);
    assert_int_equal(quick.neighbours, slow.neighbours);
    OutcomeBuilder by_runs = {0}, by_counts = {0};
    Buffer expected = {0}, actual = {0};
    outcome_add(&by_runs, change->pos, change->before, diff, slow.box);
    outcome_add_counts(&by_counts, change->pos, change->before->uniform, change->counts, quick.box);
    encode_outcome(&by_runs, &expected);
    encode_outcome(&by_counts, &actual);
    assert_int_equal(bytes_compare(buffer_bytes(&actual), buffer_bytes(&expected)), 0);
    buffer_free(&expected);
    buffer_free(&actual);
    free(diff.runs);
}

static Status check_pasted(void *context, const DraftChange *change)
{
    BlobPaste *paste = context;
    Chunk *stored = NULL;
    paste->visits++;
    paste->without_runs += change->diff.count == 0;
    assert_int_equal(chunk_hash(change->after), chunk_hash(paste->expected));
    if (change->blob.size) assert_ok(chunk_decode(change->blob, &stored));
    if (stored) assert_int_equal(chunk_hash(stored), chunk_hash(paste->expected));
    if (change->diff.count == 0) assert_counts_replace_runs(change);
    chunk_release(stored);
    return STATUS_OK;
}

/* Noise, or a few strokes in the air. */
static Chunk *random_values(Random *random, uint32_t count)
{
    if (random_between(random, 0, 1)) return sample_random_chunk(random, count, 33 * (int)random_between(random, 0, 3));
    Chunk *air = chunk_create_uniform(0), *values = chunk_copy(air);
    for (int stroke = 0; stroke < 3; stroke++)
        chunk_fill(&values, (int)random_between(random, 0, CHUNK_CELLS - 9), 9,
                   (BlockId)random_between(random, 0, count - 1));
    chunk_release(air);
    return chunk_seal(values);
}

TEST(a_blob_is_pasted_as_its_cells_would_be)
{
    static const uint32_t value_counts[] = {1, 2, 7, 200, 400};
    static BlockId ids[400], cells[CHUNK_CELLS];
    Random random = {5};
    int without_runs = 0;
    for (int round = 0; round < 120; round++) {
        const Placement placement = {.to = {{32, -64, 0}}, .air = round & 1};
        for (size_t i = 1; i < COUNT_OF(ids); i++)
            ids[i] = (BlockId)random_between(&random, round / 2 & 1, round % 7 ? 9 : 900);
        Chunk *values = random_values(&random, value_counts[round % 5]);
        BlobPaste paste = {.under = round % 3
                                        ? chunk_create_uniform(round % 3 == 1 ? 0 : (BlockId)(round % 4 ? 3 : 259))
                                        : sample_random_chunk(&random, 4, 90)};
        for (int i = 0; i < CHUNK_CELLS; i++) {
            const BlockId value = chunk_get(values, i);
            cells[i] = ids[value] || (!value && placement.air) ? ids[value] : chunk_get(paste.under, i);
        }
        paste.expected = chunk_from_ids(cells);

        Buffer blob = {0};
        Sparse sparse = {.size = {CHUNK_SIDE, CHUNK_SIDE, CHUNK_SIDE}};
        Draft draft = {.load = load_under, .context = &paste, .skips_runs = true};
        chunk_encode_quickly(values, &blob);
        assert_int_equal(sparse_put_blob(&sparse, (ChunkPos){0}, (Bytes){blob.data, blob.size - 1}), STATUS_DAMAGED);
        assert_ok(sparse_put_blob(&sparse, (ChunkPos){0}, buffer_bytes(&blob)));
        assert_ok(brush_paste_sparse(&draft, &sparse, ids, &placement, box_everywhere));
        assert_ok(draft_finish(&draft, check_pasted, &paste));
        assert_int_equal(paste.visits, chunk_hash(paste.under) != chunk_hash(paste.expected));
        without_runs += paste.without_runs;
        draft_free(&draft);
        sparse_free(&sparse);
        buffer_free(&blob);
        chunk_release(values);
        chunk_release(paste.under);
        chunk_release(paste.expected);
    }
    assert_true(without_runs > 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_shapes_fill_exactly_the_voxels_whose_centres_they_hold),
        cmocka_unit_test(a_centre_on_the_surface_is_inside),
        cmocka_unit_test(a_draft_keeps_what_it_had_to_pack_away),
        cmocka_unit_test(a_clipped_copy_holds_just_the_voxels_that_land_in_bounds_and_lands_them_alike),
        cmocka_unit_test(a_vast_paste_of_air_clears_a_small_world_and_looks_no_further),
        cmocka_unit_test(a_blob_is_pasted_as_its_cells_would_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
