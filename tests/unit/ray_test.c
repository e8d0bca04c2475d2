#include "service/base/simd.h"
#include "service/voxel/query/ray.h"
#include "tests/unit/query_world.h"

#include <float.h>
#include <string.h>

static RayHit cast_for(QueryWorld *world, Ray ray, unsigned matter_mask)
{
    RayHit hit;
    assert_ok(ray_cast(&world->source, ray, matter_mask, &hit));
    return hit;
}

static RayHit cast(QueryWorld *world, Point origin, Point direction, double max_distance)
{
    return cast_for(world, (Ray){origin, direction, max_distance}, SOLIDS);
}

static double length_of(Point vector)
{
    return sqrt(vector.x * vector.x + vector.y * vector.y + vector.z * vector.z);
}

/* Clips the ray to one box. To settle ties, x is crossed a moment late, y two moments and z three. */
static bool clip_to_block(const QueryWorld *world, Ray ray, const PlacedBlock *block, double *enter, RayHit *hit)
{
    double leave = INFINITY, time = 0;
    int entered = -1;
    *enter = 0;
    for (int axis = 0; axis < 3; axis++) {
        double origin = ray.origin.axis[axis] - (double)world->corner.axis[axis], speed = ray.direction.axis[axis];
        double low = block->min.axis[axis], high = block->max.axis[axis], delay = (axis + 1) * 1e-11;
        double near = ((speed < 0 ? high : low) - origin) / speed, far = ((speed < 0 ? low : high) - origin) / speed;
        if (origin < low || origin >= high) {
            if (origin < low ? speed <= 0 : speed >= 0) return false;
            if (near + delay > *enter) *enter = near + delay, time = near, entered = axis;
        }
        if (speed != 0) leave = LESSER(leave, far + delay);
    }
    if (*enter >= leave) return false;
    *hit = (RayHit){true, block->voxel, block->block, .distance = time * length_of(ray.direction)};
    if (entered >= 0) hit->normal[entered] = ray.direction.axis[entered] < 0 ? 1 : -1;
    return hit->distance <= ray.max_distance;
}

static RayHit cast_at_every_block(const QueryWorld *world, Ray ray, unsigned matter_mask)
{
    RayHit nearest = {0}, hit;
    double earliest = INFINITY, enter;
    for (const PlacedBlock *block = world->placed; block < world->placed + world->placed_count; block++)
        if (clip_to_block(world, ray, block, &enter, &hit) && enter < earliest &&
            query_world_matches(world, block->block, matter_mask))
            earliest = enter, nearest = hit;
    return nearest;
}

static void assert_same_face(RayHit actual, RayHit expected)
{
    assert_int_equal(actual.hit, expected.hit);
    assert_triple(actual.voxel.axis, expected.voxel.x, expected.voxel.y, expected.voxel.z);
    assert_int_equal(actual.block, expected.block);
    assert_triple(actual.normal, expected.normal[0], expected.normal[1], expected.normal[2]);
}

/* On a grid of 1 / `steps`, where edges and corners are met exactly and often; or anywhere, if that is 0. */
static Ray random_ray(const QueryWorld *world, Random *random, int steps)
{
    Ray ray = {query_world_point(world, random, 3, steps), .max_distance = random_real(random, 0, 120)};
    while (length_of(ray.direction) == 0)
        for (int axis = 0; axis < 3; axis++)
            ray.direction.axis[axis] = steps ? (double)random_between(random, -3, 3) : random_real(random, -1, 1);
    /* Backing away makes it cross empty space, or the bounds, before it comes to the blocks. */
    double back = (double)random_between(random, 0, 20);
    for (int axis = 0; axis < 3; axis++) {
        double at = ray.origin.axis[axis] - back * ray.direction.axis[axis];
        ray.origin.axis[axis] = LESSER(GREATER(at, (double)VOXEL_MIN), (double)VOXEL_MAX);
    }
    return ray;
}

TEST(random_rays_agree_with_brute_force_near_zero_and_at_the_ends_of_the_range)
{
    Random random = {1};
    int hits = 0, rays = 0;
    for (int number = 0; number < 6; number++) {
        QueryWorld *world = query_world_random(&random, number);
        for (int i = 0; i < 1500; i++, rays++) {
            const SimdLevel simd = (SimdLevel)(i / 12 % SIMD_COUNT);
            if (simd_supported(simd)) assert_ok(simd_select(simd));
            Ray ray = random_ray(world, &random, (int[]){0, 1, 2, 8}[i % 4]);
            unsigned mask = i % 3 ? SOLIDS : (unsigned)random_between(&random, 0, 7);
            RayHit hit = cast_for(world, ray, mask), expected = cast_at_every_block(world, ray, mask);
            assert_same_face(hit, expected);
            assert_near(hit.distance, expected.distance, 1e-11);
            if (!hit.hit) continue;
            hits++;
            for (int axis = 0; axis < 3; axis++)
                assert_near(hit.point.axis[axis] - ray.origin.axis[axis],
                            hit.distance * ray.direction.axis[axis] / length_of(ray.direction),
                            number % 3 ? 0x1p-16 : 1e-11);
            ray.max_distance = hit.distance;
            assert_same_face(cast_for(world, ray, mask), hit);
        }
        query_world_destroy(world);
    }
    assert_in_range(hits, rays / 4, rays * 3 / 4);
}

typedef struct {
    const Ray *rays;
    RayHit *hits;
} Volley;

static void read_rays(void *context, size_t first, size_t count, Ray *rays)
{
    memcpy(rays, ((Volley *)context)->rays + first, count * sizeof *rays);
}

static void take_hits(void *context, const RayHit *hits, size_t count)
{
    Volley *volley = context;
    memcpy(volley->hits, hits, count * sizeof *hits);
    volley->hits += count;
}

static void cast_all(QueryWorld *world, const Ray *rays, size_t count, RayHit *hits)
{
    Volley volley = {rays, hits};
    assert_ok(ray_cast_all(&world->source, (RayList){count, read_rays, take_hits, &volley}, SOLIDS));
    assert_ptr_equal(volley.hits, hits + count);
}

/* Few rays get little room for chunks, so one ousts a chunk that another is still in, and the source has freed. */
TEST(rays_cast_together_agree_with_brute_force_in_their_order)
{
    enum { MOST = 300 };
    Random random = {4};
    QueryWorld *world = query_world_random(&random, 3);
    world->lends_copies = true;
    const size_t counts[] = {0, 2, 2, 2, 3, 3, 4, 4, 4, 7, 63, 64, 65, MOST};
    for (size_t round = 0; round < 2 * COUNT_OF(counts); round++) {
        const SimdLevel simd = (SimdLevel)(round % SIMD_COUNT);
        if (simd_supported(simd)) assert_ok(simd_select(simd));
        const size_t count = counts[round / 2];
        Ray rays[MOST];
        RayHit hits[MOST];
        for (size_t i = 0; i < count; i++) rays[i] = random_ray(world, &random, (int)i % 3);
        cast_all(world, rays, count, hits);
        for (size_t i = 0; i < count; i++) {
            const RayHit expected = cast_at_every_block(world, rays[i], SOLIDS);
            assert_same_face(hits[i], expected);
            assert_near(hits[i].distance, expected.distance, 1e-11);
        }
    }
    query_world_destroy(world);
}

/* Smoke in every brick stops all skipping. Tenths bring crossings within a rounding error of each other. */
TEST(skipping_empty_space_changes_no_bit_of_the_result)
{
    enum { COUNT = 40000 };
    static Ray rays[COUNT];
    static RayHit skipping[COUNT], stepping[COUNT];
    Random random = {2};
    for (int number = 0; number < 3; number++) {
        Random twin = random;
        QueryWorld *clear = query_world_random(&random, number), *smoky = query_world_random(&twin, number);
        for (int x = 0; x < WORLD_SIDE; x += 4)
            for (int y = 0; y < WORLD_SIDE; y += 4)
                for (int z = 0; z < WORLD_SIDE; z += 4)
                    if (smoky->cells[x][y][z] == BLOCK_AIR) smoky->cells[x][y][z] = BLOCK_SMOKE;
        for (int i = 0; i < COUNT; i++) {
            rays[i] = random_ray(clear, &random, i % 2 ? 10 : 1);
            double scale = (double)random_between(&random, 1, 1000) / 10;
            for (int axis = 0; axis < 3; axis++) rays[i].direction.axis[axis] *= scale;
        }
        cast_all(clear, rays, COUNT, skipping);
        cast_all(smoky, rays, COUNT, stepping);
        for (int i = 0; i < COUNT; i++) {
            assert_same_face(skipping[i], stepping[i]);
            assert_exactly(skipping[i].distance, stepping[i].distance);
        }
        query_world_destroy(clear);
        query_world_destroy(smoky);
    }
}

TEST(rays_along_an_axis_are_exact_for_any_length_of_direction_and_either_zero)
{
    QueryWorld *world = query_world_at_zero();
    const double lengths[] = {1, 0.1, 49, 1e-200, DBL_TRUE_MIN, 1e200, DBL_MAX};
    for (Face face = 0; face < FACE_COUNT; face++) {
        int axis = (int)face / 2, sign = face % 2 ? -1 : 1;
        VoxelPos target = {{0, 0, 0}};
        target.axis[axis] = 20 * sign;
        query_world_set(world, target.x, target.y, target.z, BLOCK_STONE);
        for (size_t i = 0; i < 2 * COUNT_OF(lengths); i++) {
            double zero = i % 2 ? -0.0 : 0.0;
            Point origin = {{zero, zero, zero}}, direction = origin;
            origin.axis[axis] = 0.5;
            direction.axis[axis] = sign * lengths[i / 2];
            RayHit expected = {true, target, .block = BLOCK_STONE}, hit = cast(world, origin, direction, 19.5);
            expected.normal[axis] = -sign;
            assert_same_face(hit, expected);
            assert_exactly(hit.distance, 19.5);
            assert_exactly(hit.point.axis[axis], 0.5 + 19.5 * sign);
            assert_false(cast(world, origin, direction, nextafter(19.5, 0)).hit);
        }
    }
    query_world_destroy(world);
}

TEST(huge_and_denormal_directions_point_the_same_way)
{
    QueryWorld *world = query_world_at_zero();
    query_world_set(world, 6, -8, 0, BLOCK_STONE);
    for (int exponent = -1074; exponent <= 1021; exponent++) {
        RayHit hit = cast(world, (Point){{0, 0.5, 0.5}}, (Point){{ldexp(3, exponent), ldexp(-4, exponent), 0}}, 10);
        assert_triple(hit.point.axis, 6, -7.5, 0.5);
        assert_exactly(hit.distance, 10);
    }
    /* However slightly it sinks, a ray that starts on a floor goes into it. */
    RayHit hit = cast(world, (Point){{6.5, -7, 0.5}}, (Point){{DBL_MAX, -DBL_TRUE_MIN, 0}}, 10);
    assert_triple(hit.normal, 0, 1, 0);
    query_world_destroy(world);
}

TEST(a_zero_direction_is_invalid)
{
    QueryWorld *world = query_world_at_zero();
    RayHit hit;
    assert_int_equal(ray_cast(&world->source, (Ray){{{0, 0, 0}}, {{0, -0.0, 0}}, 5}, SOLIDS, &hit), STATUS_INVALID);
    assert_non_null(strstr(status_detail(), "direction"));
    query_world_destroy(world);
}

TEST(a_ray_from_minus_a_half_starts_inside_voxel_minus_one)
{
    QueryWorld *world = query_world_at_zero();
    query_world_set(world, -1, 0, 0, BLOCK_STONE);
    RayHit hit = cast(world, (Point){{-0.5, 0.5, 0.5}}, (Point){{1, 0, 0}}, 10);
    assert_same_face(hit, (RayHit){true, {{-1, 0, 0}}, .block = BLOCK_STONE});
    assert_exactly(hit.distance, 0);
    assert_triple(hit.point.axis, -0.5, 0.5, 0.5);
    assert_true(cast(world, (Point){{-DBL_TRUE_MIN, 0.5, 0.5}}, (Point){{1, 0, 0}}, 10).hit);

    assert_false(cast(world, (Point){{-0.0, 0.5, 0.5}}, (Point){{1, 0, 0}}, 10).hit);
    hit = cast(world, (Point){{0, 0.5, 0.5}}, (Point){{-1, 0, 0}}, 10);
    assert_triple(hit.normal, 1, 0, 0);
    assert_true(hit.distance == 0 && !signbit(hit.distance));
    query_world_destroy(world);
}

/* The shell's blocks share only edges, and rays between lattice points meet those edges and their ends exactly. */
TEST(no_ray_escapes_a_diagonal_shell_and_each_comes_from_the_cell_its_normal_names)
{
    enum { RADIUS = 17 };
    QueryWorld *world = query_world_at_zero();
    for (int x = -RADIUS; x <= RADIUS; x++)
        for (int y = abs(x) - RADIUS; y <= RADIUS - abs(x); y++) {
            query_world_set(world, x, y, RADIUS - abs(x) - abs(y), BLOCK_STONE);
            query_world_set(world, x, y, abs(x) + abs(y) - RADIUS, BLOCK_STONE);
        }
    for (int i = 0; i < 9 * 9 * 9 * 8; i++) {
        int way = i / 8, x = way / 81 - 4, y = way / 9 % 9 - 4, z = way % 9 - 4;
        if (!x && !y && !z) continue;
        RayHit hit = cast(world, (Point){{(i & 1) * 0.5, (i & 2) * 0.25, (i & 4) * 0.125}}, (Point){{x, y, z}}, 100);
        assert_true(hit.hit);
        int64_t steps_from_centre = 0;
        for (int axis = 0; axis < 3; axis++) steps_from_centre += llabs(hit.voxel.axis[axis] + hit.normal[axis]);
        assert_int_equal(steps_from_centre, RADIUS - 1);
    }
    query_world_destroy(world);
}

TEST(a_segment_that_ends_on_a_corner_ends_there)
{
    QueryWorld *world = query_world_create((VoxelPos){{352, 96, -32}});
    Ray segment =
        ray_between((Point){{386.7112215521066, 137.40911926818373, 7.0554159455922285}}, (Point){{416, 142, 0}});
    assert_false(cast_for(world, segment, SOLIDS).hit);
    query_world_fill(world, (VoxelBox){{{417, 130, -9}}, {{420, 150, 9}}}, BLOCK_STONE);
    assert_false(cast_for(world, segment, SOLIDS).hit);

    query_world_set(world, 416, 142, -1, BLOCK_STONE);
    RayHit hit = cast_for(world, segment, SOLIDS);
    assert_triple(hit.point.axis, 416, 142, 0);
    assert_exactly(hit.distance, segment.max_distance);
    query_world_destroy(world);
}

TEST(a_segment_includes_both_its_ends)
{
    QueryWorld *world = query_world_at_zero();
    query_world_fill(world, (VoxelBox){{{-9, 4, -9}}, {{9, 4, 9}}}, BLOCK_SLAB);
    Random random = {3};
    for (int i = 0; i < 2000; i++) {
        Point from = {{random_real(&random, -30, 30), random_real(&random, 5, 60), random_real(&random, -30, 30)}};
        Point to = {{random_real(&random, -9, 9), 4.5, random_real(&random, -9, 9)}};
        assert_exactly(cast_for(world, ray_between(from, to), SOLIDS).point.y, 4.5);
        to.y += 1e-9;
        assert_false(cast_for(world, ray_between(from, to), SOLIDS).hit);
    }
    Point inside = {{0, 4, 0}}, on_top = {{0, 4.5, 0}};
    assert_true(cast_for(world, ray_between(inside, inside), SOLIDS).hit);
    assert_false(cast_for(world, ray_between(on_top, on_top), SOLIDS).hit);
    query_world_destroy(world);
}

TEST(a_small_block_is_hit_on_its_own_box_as_exactly_far_away_as_at_zero)
{
    const int64_t places[] = {0, VOXEL_MIN, VOXEL_MAX + 1 - WORLD_SIDE};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        int64_t at = places[i] + 5;
        double base = (double)at;
        QueryWorld *world = query_world_create((VoxelPos){{places[i], places[i], places[i]}});
        query_world_set(world, at, at, at, BLOCK_STOOL);
        RayHit hit = cast(world, (Point){{base - 2, base + 0.0625, base + 0.5}}, (Point){{1, 0, 0}}, 9);
        assert_triple(hit.normal, -1, 0, 0);
        assert_near(hit.distance, 2.35, 1e-15);
        assert_false(cast(world, (Point){{base - 2, base + 0.125, base + 0.5}}, (Point){{1, 0, 0}}, 9).hit);

        hit = cast(world, (Point){{base + 0.5, base + 0.75, base + 0.5}}, (Point){{0, -1, 0}}, 9);
        assert_triple(hit.normal, 0, 1, 0);
        assert_near(hit.distance, 0.65, 1e-15);
        assert_false(cast(world, hit.point, (Point){{0, 1, 0}}, 9).hit);
        query_world_destroy(world);
    }
}

TEST(a_chunk_of_one_block_stops_only_rays_that_ask_for_its_matter)
{
    QueryWorld *world = query_world_at_zero();
    query_world_fill(world, chunk_box((ChunkPos){{0, 0, 0}}), BLOCK_WATER);
    query_world_set(world, 3, -1, 3, BLOCK_SAND);
    Ray down = {{{3.5, 50, 3.5}}, {{0, -1, 0}}, 100};
    assert_int_equal(cast_for(world, down, SOLIDS).voxel.y, -1);
    assert_int_equal(cast_for(world, down, SOLIDS | LIQUIDS).voxel.y, 31);
    assert_false(cast_for(world, down, GASES).hit);
    query_world_destroy(world);
}

TEST(each_chunk_on_the_way_is_asked_for_once_and_its_failure_is_the_result)
{
    QueryWorld *world = query_world_at_zero();
    world->lends_copies = true;
    query_world_fill(world, (VoxelBox){{{-32, 0, 0}}, {{63, 0, 0}}}, BLOCK_WATER);
    Ray ray = {{{-31.5, 0.5, 0.5}}, {{1, 0, 0}}, 16383};
    assert_false(cast_for(world, ray, SOLIDS).hit);
    assert_int_equal(world->chunk_calls, 512);

    RayHit hit;
    world->fail_at = world->chunk_calls + 2;
    assert_int_equal(ray_cast(&world->source, ray, SOLIDS, &hit), STATUS_DAMAGED);
    query_world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rays_agree_with_brute_force_near_zero_and_at_the_ends_of_the_range),
        cmocka_unit_test(rays_cast_together_agree_with_brute_force_in_their_order),
        cmocka_unit_test(skipping_empty_space_changes_no_bit_of_the_result),
        cmocka_unit_test(rays_along_an_axis_are_exact_for_any_length_of_direction_and_either_zero),
        cmocka_unit_test(huge_and_denormal_directions_point_the_same_way),
        cmocka_unit_test(a_zero_direction_is_invalid),
        cmocka_unit_test(a_ray_from_minus_a_half_starts_inside_voxel_minus_one),
        cmocka_unit_test(no_ray_escapes_a_diagonal_shell_and_each_comes_from_the_cell_its_normal_names),
        cmocka_unit_test(a_segment_that_ends_on_a_corner_ends_there),
        cmocka_unit_test(a_segment_includes_both_its_ends),
        cmocka_unit_test(a_small_block_is_hit_on_its_own_box_as_exactly_far_away_as_at_zero),
        cmocka_unit_test(a_chunk_of_one_block_stops_only_rays_that_ask_for_its_matter),
        cmocka_unit_test(each_chunk_on_the_way_is_asked_for_once_and_its_failure_is_the_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
