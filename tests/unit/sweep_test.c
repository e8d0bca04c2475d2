#include "service/voxel/query/sweep.h"
#include "tests/unit/query_world.h"

#include <float.h>

static SweepHit sweep_for(QueryWorld *world, Sweep sweep, unsigned matter_mask)
{
    SweepHit hit;
    assert_ok(sweep_box(&world->source, sweep, matter_mask, &hit));
    return hit;
}

static SweepHit push(QueryWorld *world, Sweep box, double x, double y, double z)
{
    box.move = (Point){{x, y, z}};
    return sweep_for(world, box, SOLIDS);
}

static Sweep box_at(Point min, double width, double height, double depth)
{
    return (Sweep){min, .max = {{min.x + width, min.y + height, min.z + depth}}};
}

/* The top of the floor is at y = 0. */
static QueryWorld *world_with_floor(void)
{
    QueryWorld *world = query_world_at_zero();
    query_world_fill(world, (VoxelBox){{{-20, -2, -20}}, {{20, -1, 20}}}, BLOCK_STONE);
    return world;
}

/* When the box first overlaps one block, negative if it starts so, and when it does on each axis alone. */
static double time_of_overlap(const QueryWorld *world, Sweep sweep, const PlacedBlock *block, double enters[3])
{
    double enter = -INFINITY, leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double corner = (double)world->corner.axis[axis], move = sweep.move.axis[axis];
        double least = block->min.axis[axis] - (sweep.max.axis[axis] - corner);
        double most = block->max.axis[axis] - (sweep.min.axis[axis] - corner);
        if (least >= GREATER(move, 0) || most <= LESSER(move, 0)) return INFINITY;
        enters[axis] = move == 0 ? -INFINITY : LESSER(least / move, most / move);
        enter = GREATER(enter, enters[axis]);
        if (move != 0) leave = LESSER(leave, GREATER(least / move, most / move));
    }
    return enter < leave ? enter : INFINITY;
}

static void assert_agrees_with_every_block(const QueryWorld *world, Sweep sweep, unsigned mask, SweepHit hit)
{
    double earliest = INFINITY, enters[3];
    const PlacedBlock *named = NULL;
    for (const PlacedBlock *block = world->placed; block < world->placed + world->placed_count; block++) {
        double time = time_of_overlap(world, sweep, block, enters);
        if (time == INFINITY || !query_world_matches(world, block->block, mask)) continue;
        earliest = LESSER(earliest, time);
        if (box_contains((VoxelBox){hit.voxel, hit.voxel}, block->voxel)) named = block;
    }
    assert_int_equal(hit.hit, earliest < 1);
    if (!hit.hit) return;

    assert_non_null(named);
    assert_int_equal(hit.block, named->block);
    assert_near(hit.fraction, GREATER(earliest, 0), 1e-12);
    assert_near(GREATER(time_of_overlap(world, sweep, named, enters), 0), hit.fraction, 1e-12);
    assert_near(hit.distance, hit.fraction * sqrt(pow(sweep.move.x, 2) + pow(sweep.move.y, 2) + pow(sweep.move.z, 2)),
                1e-12);
    assert_int_equal(abs(hit.normal[0]) + abs(hit.normal[1]) + abs(hit.normal[2]), earliest >= 0);
    for (int axis = 0; axis < 3; axis++) {
        if (hit.normal[axis] == 0) continue;
        assert_true(hit.normal[axis] * sweep.move.axis[axis] < 0);
        assert_near(enters[axis], earliest, 1e-12);
    }
}

/* On a grid of 1 / `steps`, where boxes touch blocks exactly and often; or anywhere, and maybe flat, if that is 0. */
static Sweep random_sweep(const QueryWorld *world, Random *random, int steps)
{
    Sweep sweep = {.min = query_world_point(world, random, 7, steps)};
    double size = random_next(random) % 8 ? 2 : 12, reach = random_next(random) % 4 ? 8 : 70;
    for (int axis = 0; axis < 3; axis++) {
        double side = random_real(random, 0, size), move = random_real(random, -reach, reach);
        bool may_be_flat = sweep.min.axis[axis] != floor(sweep.min.axis[axis]);
        if (steps) side = ceil(side * steps) / steps, move = round(move * steps) / steps;
        if (!steps && may_be_flat && random_next(random) % 3 == 0) side = 0;
        sweep.max.axis[axis] = sweep.min.axis[axis] + side;
        sweep.move.axis[axis] = random_next(random) % 4 ? move : -0.0;
    }
    return sweep;
}

TEST(random_sweeps_agree_with_brute_force_near_zero_and_at_the_ends_of_the_range)
{
    Random random = {1};
    int stopped = 0, unhindered = 0;
    for (int number = 0; number < 6; number++) {
        QueryWorld *world = query_world_random(&random, number);
        for (int i = 0; i < 1500; i++) {
            Sweep sweep = random_sweep(world, &random, (int[]){0, 1, 2, 8}[i % 4]);
            unsigned mask = i % 3 ? SOLIDS : (unsigned)random_between(&random, 0, 7);
            SweepHit hit = sweep_for(world, sweep, mask);
            assert_agrees_with_every_block(world, sweep, mask, hit);
            stopped += hit.fraction > 0;
            unhindered += !hit.hit;
        }
        query_world_destroy(world);
    }
    assert_true(stopped > 1000 && unhindered > 1000);
}

static Sweep moved_by(Sweep sweep, double fraction)
{
    for (int axis = 0; axis < 3; axis++) {
        sweep.min.axis[axis] += sweep.move.axis[axis] * fraction;
        sweep.max.axis[axis] += sweep.move.axis[axis] * fraction;
    }
    return sweep;
}

TEST(a_box_moved_by_the_fraction_never_ends_up_inside_a_block)
{
    Random random = {2};
    int stops = 0;
    for (int number = 0; number < 3; number++) {
        QueryWorld *world = query_world_random(&random, number);
        for (size_t i = 0; i < world->placed_count; i += 5) {
            VoxelPos voxel = world->placed[i].voxel;
            query_world_set(world, voxel.x, voxel.y, voxel.z, BLOCK_STOOL);
        }
        for (int i = 0; i < 3000; i++) {
            double size = i % 4 ? 0.6 : 0;
            Sweep box = box_at(query_world_point(world, &random, 2, 10), size, 3 * size, size);
            if (push(world, box, 0, 0, 0).hit) continue;
            for (int move = 0; move < 6; move++) {
                for (int axis = 0; axis < 3; axis++)
                    box.move.axis[axis] = (double)random_between(&random, -30, 30) / 10;
                SweepHit hit = sweep_for(world, box, SOLIDS);
                stops += hit.hit;
                box = moved_by(box, hit.hit ? hit.fraction : 1);
                assert_false(push(world, box, 0, 0, 0).hit);
            }
        }
        query_world_destroy(world);
    }
    assert_true(stops > 5000);
}

/* The box's trailing side clears the block just as its top comes level with it, at a fraction that no double holds. */
TEST(grazing_an_edge_is_no_collision_and_stopping_there_is_no_overlap)
{
    QueryWorld *world = query_world_at_zero();
    query_world_set(world, 0, 0, 0, BLOCK_STONE);
    query_world_fill(world, (VoxelBox){{{-1, -1, 2}}, {{3, 1, 2}}}, BLOCK_STONE);
    for (int speed = 2; speed < 300; speed++) {
        assert_false(push(world, box_at((Point){{0, -2, 0}}, 1, 1, 1), speed, speed, 0).hit);
        for (int steepness = 1; steepness < 20; steepness++) {
            Sweep box = box_at((Point){{0, -1 - steepness, 0}}, 1, 1, 1);
            box.move = (Point){{speed, speed * steepness, speed}};
            SweepHit hit = sweep_for(world, box, SOLIDS);
            assert_near(hit.fraction, 1.0 / speed, 1e-15);
            assert_false(push(world, moved_by(box, hit.fraction), 0, 0, 0).hit);
        }
    }
    query_world_destroy(world);
}

TEST(a_resting_box_slides_along_the_floor_and_cannot_be_pushed_into_it)
{
    QueryWorld *world = world_with_floor();
    Sweep box = box_at((Point){{0, 0, 0}}, 1, 2, 1);
    assert_false(push(world, box, 9, 0, -7).hit);
    assert_false(push(world, box, 9, -0.0, 0).hit);
    assert_false(push(world, box, 0, 3, 0).hit);
    assert_false(push(world, box, 0, 0, 0).hit);
    for (int i = 0; i < 18; i++) {
        int x = i % 3 - 1, z = i / 3 % 3 - 1;
        SweepHit hit = push(world, box, 5 * x, i < 9 ? -1 : -DBL_TRUE_MIN, 5 * z);
        assert_true(hit.hit && hit.fraction == 0 && !signbit(hit.fraction));
        assert_triple(hit.normal, 0, 1, 0);
        assert_triple(hit.voxel.axis, 0, -1, 0);
    }
    query_world_destroy(world);
}

TEST(a_move_may_end_touching_but_not_start_overlapping)
{
    QueryWorld *world = world_with_floor();
    query_world_set(world, 9, 0, 9, BLOCK_SLAB);
    assert_false(push(world, box_at((Point){{0, 3, 0}}, 1, 1, 1), 0, -3, 0).hit);
    assert_false(push(world, box_at((Point){{9, 0.7 + 0.5, 9}}, 1, 1, 1), 0, -0.7, 0).hit);

    SweepHit hit = push(world, box_at((Point){{9, 3, 9}}, 1, 1, 1), 0, -10, 0);
    assert_int_equal(hit.block, BLOCK_SLAB);
    assert_exactly(hit.fraction, 0.25);
    assert_exactly(hit.distance, 2.5);

    hit = push(world, box_at((Point){{9, 0.25, 9}}, 1, 1, 1), 0, 10, 0);
    assert_true(hit.hit && hit.fraction == 0);
    assert_triple(hit.normal, 0, 0, 0);
    query_world_destroy(world);
}

TEST(a_box_fits_a_gap_of_its_own_size_whichever_corner_comes_first)
{
    QueryWorld *world = world_with_floor();
    query_world_fill(world, (VoxelBox){{{3, -2, 3}}, {{4, -1, 3}}}, BLOCK_AIR);
    assert_false(push(world, box_at((Point){{3, 1, 3}}, 2, 1, 1), 0, -9, 0).hit);
    assert_false(push(world, box_at((Point){{5, 2, 4}}, -2, -1, -1), 0, -9, 0).hit);
    assert_true(push(world, box_at((Point){{5, 2, 4}}, -2.001, -1, -1), 0, -9, 0).hit);
    query_world_destroy(world);
}

TEST(points_and_flat_boxes_slide_on_faces_but_do_not_fall_through_seams)
{
    QueryWorld *world = world_with_floor();
    for (int shape = 0; shape < 8; shape++) {
        double width = shape & 1, height = shape >> 1 & 1, depth = shape >> 2;
        for (int way = 0; way < 9; way++) {
            int x = way % 3 - 1, z = way / 3 - 1;
            SweepHit hit = push(world, box_at((Point){{0, 2, 0}}, width, height, depth), 4 * x, -4, 4 * z);
            assert_exactly(hit.fraction, 0.5);
            assert_triple(hit.normal, 0, 1, 0);

            Sweep on_top = box_at((Point){{0, 0, 0}}, width, height, depth);
            Sweep beneath = box_at((Point){{0, -2 - height, 0}}, width, height, depth);
            assert_false(push(world, on_top, x, 0, z).hit || push(world, beneath, x, 0, z).hit);
            assert_false(push(world, on_top, x, 1, z).hit || push(world, beneath, x, -1, z).hit);
            assert_int_equal(push(world, on_top, x, -1, z).normal[1], 1);
            assert_int_equal(push(world, beneath, x, 1, z).normal[1], -1);
        }
        SweepHit buried = push(world, box_at((Point){{0, -1, 0}}, width, height, depth), 1, 0, 0);
        assert_true(buried.hit);
        assert_triple(buried.normal, 0, 0, 0);
    }
    query_world_destroy(world);
}

TEST(a_point_does_not_slip_between_blocks_that_share_an_edge)
{
    QueryWorld *world = query_world_at_zero();
    query_world_set(world, 1, 0, 0, BLOCK_STONE);
    query_world_set(world, 0, 1, 0, BLOCK_STONE);
    assert_exactly(push(world, box_at((Point){{0.5, 0.5, 0.5}}, 0, 0, 0), 2, 2, 0).fraction, 0.25);
    assert_exactly(push(world, box_at((Point){{1.5, 1.5, 0.5}}, 0, 0, 0), -2, -2, 0).fraction, 0.25);
    query_world_destroy(world);
}

TEST(a_long_diagonal_move_costs_its_path_and_stops_reading_at_a_contact)
{
    QueryWorld *world = query_world_at_zero();
    world->lends_copies = true;
    Sweep sweep = box_at((Point){{0.25, 8.25, 16.25}}, 1, 1, 1);
    sweep.move = (Point){{9000, 9000, 9000}};
    assert_in_range(sweep_cost(sweep), 9000 * 3, 9000 * 30);
    assert_false(sweep_for(world, sweep, SOLIDS).hit);
    assert_in_range(world->chunk_calls, 3 * 9000 / CHUNK_SIDE, 3 * 9000 / CHUNK_SIDE + 3);

    query_world_set(world, 40, 48, 56, BLOCK_STONE);
    world->chunk_calls = 0;
    assert_true(sweep_for(world, sweep, SOLIDS).hit);
    assert_int_equal(world->chunk_calls, 4);

    SweepHit hit;
    world->fail_at = world->chunk_calls + 2;
    assert_int_equal(sweep_box(&world->source, sweep, SOLIDS, &hit), STATUS_DAMAGED);
    query_world_destroy(world);
}

TEST(the_cost_covers_every_voxel_passed_and_does_not_wrap)
{
    assert_true(sweep_cost((Sweep){{{0.5, 0.5, 0.5}}, {{9.5, 9.5, 9.5}}, {{0, -100, 0}}}) >= 10 * 10 * 110);
    assert_true(sweep_cost(box_at((Point){{0, 0, 0}}, 0x1p22, 0x1p22, 0x1p22)) == UINT64_MAX);
    assert_true(sweep_cost(box_at((Point){{-0x1p36, 0, 0}}, 0x1p37, 0, 0)) >= UINT64_C(1) << 37);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_sweeps_agree_with_brute_force_near_zero_and_at_the_ends_of_the_range),
        cmocka_unit_test(a_box_moved_by_the_fraction_never_ends_up_inside_a_block),
        cmocka_unit_test(grazing_an_edge_is_no_collision_and_stopping_there_is_no_overlap),
        cmocka_unit_test(a_resting_box_slides_along_the_floor_and_cannot_be_pushed_into_it),
        cmocka_unit_test(a_move_may_end_touching_but_not_start_overlapping),
        cmocka_unit_test(a_box_fits_a_gap_of_its_own_size_whichever_corner_comes_first),
        cmocka_unit_test(points_and_flat_boxes_slide_on_faces_but_do_not_fall_through_seams),
        cmocka_unit_test(a_point_does_not_slip_between_blocks_that_share_an_edge),
        cmocka_unit_test(a_long_diagonal_move_costs_its_path_and_stops_reading_at_a_contact),
        cmocka_unit_test(the_cost_covers_every_voxel_passed_and_does_not_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
