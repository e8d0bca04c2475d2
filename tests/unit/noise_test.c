#include "service/base/memory.h"
#include "service/voxel/terrain/frozen_v1/noise/noise.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <string.h>

static const int64_t places[] = {0, VOXEL_MIN, VOXEL_MAX - 4096, INT64_C(1) << 24, -(INT64_C(1) << 31)};

static Octave2 flat_octave(uint64_t seed, int32_t wavelength)
{
    return noise2_octave(&seed, wavelength << POINT_SHIFT, 16384, wavelength << POINT_SHIFT >> 2);
}

static Octave3 solid_octave(uint64_t seed, int32_t wavelength)
{
    return noise3_octave(&seed, wavelength << POINT_SHIFT, wavelength << POINT_SHIFT, 2048);
}

static Points scatter(Random *random, int64_t origin, int32_t reach)
{
    Points points = {.origin_x = origin, .origin_z = origin, .count = POINTS_MAX};
    for (int i = 0; i < POINTS_MAX; i++) {
        points.x[i] = (int32_t)random_between(random, -(reach << POINT_SHIFT), reach << POINT_SHIFT);
        points.z[i] = (int32_t)random_between(random, -(reach << POINT_SHIFT), reach << POINT_SHIFT);
    }
    return points;
}

static void sample(const Octave2 *octave, const Points *from, int dx, int dz, int32_t *values)
{
    Points points = *from;
    points.origin_x += dx;
    points.origin_z += dz;
    memset(values, 0, POINTS_MAX * sizeof *values);
    KERNEL_PICK(noise2_add)(octave, 1, &points, values);
}

typedef struct {
    SlopedMap sloped;
    Ripples ripples;
    int32_t plain[POINTS_MAX];
    int16_t block[CHUNK_CELLS];
} Outputs;

static void run_kernels(uint64_t seed, Sweep *sweep, Outputs *outputs)
{
    Random random = {seed};
    const int64_t place = places[seed % COUNT_OF(places)];
    const Points points = scatter(&random, place, POINT_REACH);
    const Octave2 octave = flat_octave(seed, 1 << seed % 16);
    memset(outputs, 0, sizeof *outputs);
    for (int i = 0; i < POINTS_MAX; i++) {
        outputs->ripples.across_x[i] = (int32_t)random_between(&random, -11000, 11000);
        outputs->ripples.across_z[i] = (int32_t)random_between(&random, -11000, 11000);
    }
    sample(&octave, &points, 0, 0, outputs->plain);
    KERNEL_PICK(noise2_add_sloped)(&octave, 1, &points, &outputs->sloped);
    KERNEL_PICK(noise2_ripples)(&octave, &points, &outputs->ripples);
    const Octave3 solid = solid_octave(seed, 1 + (int32_t)(seed * seed % 90));
    noise3_block(&solid, (VoxelPos){{place, place, place}}, sweep, outputs->block);
}

TEST(every_instruction_set_matches_plain_c)
{
    const SimdLevel best = simd_current();
    Sweep *sweep = memory_aligned(sizeof *sweep);
    Outputs *expected = memory_aligned(sizeof *expected), *actual = memory_aligned(sizeof *actual);
    for (uint64_t seed = 0; seed < 80; seed++)
        for (SimdLevel simd = SIMD_SCALAR; simd < SIMD_COUNT; simd++) {
            if (simd_select(simd) != STATUS_OK) continue;
            run_kernels(seed, sweep, simd == SIMD_SCALAR ? expected : actual);
            if (simd != SIMD_SCALAR) assert_true(memcmp(actual, expected, sizeof *actual) == 0);
            assert_memory_equal(expected->sloped.value, expected->plain, sizeof expected->plain);
        }
    assert_ok(simd_select(best));
    free(sweep);
    free(expected);
    free(actual);
}

TEST(a_point_has_one_value_from_any_origin)
{
    Random random = {1};
    for (int round = 0; round < 200; round++) {
        const Octave2 octave =
            flat_octave((uint64_t)round, (int32_t)random_between(&random, 1, 40000) >> round % 12 | 1);
        Points points = scatter(&random, places[round % COUNT_OF(places)], POINT_REACH / 2);
        int32_t expected[POINTS_MAX], actual[POINTS_MAX];
        sample(&octave, &points, 0, 0, expected);

        const int dx = (int)random_between(&random, -4096, 4096), dz = (int)random_between(&random, -4096, 4096);
        for (int i = 0; i < POINTS_MAX; i++) {
            points.x[i] -= dx * (1 << POINT_SHIFT);
            points.z[i] -= dz * (1 << POINT_SHIFT);
        }
        sample(&octave, &points, dx, dz, actual);
        assert_memory_equal(actual, expected, sizeof actual);
    }
}

TEST(flat_noise_is_as_strong_and_as_smooth_everywhere_and_in_every_direction)
{
    static const int steps[][2] = {{5, 0}, {0, 5}, {3, 4}, {4, -3}};
    Random random = {2};
    const Octave2 octave = flat_octave(7, 50);
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        double squares = 0, changes[COUNT_OF(steps)] = {0};
        for (int round = 0; round < 40; round++) {
            const Points points = scatter(&random, places[place], 4000);
            int32_t here[POINTS_MAX], there[POINTS_MAX];
            sample(&octave, &points, 0, 0, here);
            for (int i = 0; i < POINTS_MAX; i++) squares += (double)here[i] * here[i];
            for (size_t step = 0; step < COUNT_OF(steps); step++) {
                sample(&octave, &points, steps[step][0], steps[step][1], there);
                for (int i = 0; i < POINTS_MAX; i++) {
                    assert_in_range(abs(there[i] - here[i]), 0, 25000);
                    changes[step] += abs(there[i] - here[i]);
                }
            }
        }
        assert_in_range(lround(sqrt(squares / 40 / POINTS_MAX)), 13000, 17000);
        for (size_t step = 1; step < COUNT_OF(steps); step++)
            assert_in_range(lround(100 * changes[step] / changes[0]), 94, 106);
    }
}

TEST(slopes_match_differences)
{
    Random random = {3};
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        const Octave2 octave = flat_octave(place, 512);
        const Points points = scatter(&random, places[place], 4000);
        SlopedMap map = {0};
        KERNEL_PICK(noise2_add_sloped)(&octave, 1, &points, &map);
        for (int axis = 0; axis < 2; axis++) {
            int32_t before[POINTS_MAX], after[POINTS_MAX], steepest = 0;
            sample(&octave, &points, axis ? 0 : -4, axis ? -4 : 0, before);
            sample(&octave, &points, axis ? 0 : 4, axis ? 4 : 0, after);
            for (int i = 0; i < POINTS_MAX; i++) {
                const int32_t slope = axis ? map.z_slope[i] : map.x_slope[i];
                assert_in_range(abs(slope - (after[i] - before[i]) * 128 / 8), 0, 700);
                steepest = GREATER(steepest, slope);
            }
            assert_true(steepest > 15000);
        }
    }
}

TEST(ripples_change_across_their_direction_more_than_along_it)
{
    Random random = {4};
    const Octave2 octave = flat_octave(9, 100);
    Points points = scatter(&random, 0, 4000);
    Ripples ripples[3];
    /* In place, a step across, and a step along. */
    static const int steps[3][2] = {{0, 0}, {3, 4}, {-4, 3}};
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < POINTS_MAX; i++) {
            ripples[step].across_x[i] = RIPPLE_ONE * 3 / 5;
            ripples[step].across_z[i] = RIPPLE_ONE * 4 / 5;
        }
        points.origin_x = steps[step][0];
        points.origin_z = steps[step][1];
        KERNEL_PICK(noise2_ripples)(&octave, &points, &ripples[step]);
    }
    int64_t across = 0, along = 0, slopes_right = 0;
    for (int i = 0; i < POINTS_MAX; i++) {
        const int32_t rise = ripples[1].height[i] - ripples[0].height[i];
        across += abs(rise);
        along += abs(ripples[2].height[i] - ripples[0].height[i]);
        slopes_right += (rise > 0) == (ripples[0].slope[i] > 0);
    }
    assert_true(across > 2 * along);
    assert_true(slopes_right > POINTS_MAX * 3 / 4);
}

TEST(solid_noise_is_seamless_and_as_strong_everywhere)
{
    Sweep *sweep = memory_aligned(sizeof *sweep);
    int16_t *first = memory_aligned(CHUNK_CELLS * sizeof *first),
            *second = memory_aligned(CHUNK_CELLS * sizeof *second);
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        const Octave3 octave = solid_octave(place, 5);
        const int64_t at = places[place];
        noise3_block(&octave, (VoxelPos){{at, at, at}}, sweep, first);
        noise3_block(&octave, (VoxelPos){{at + 7, at + 11, at + 13}}, sweep, second);
        for (int x = 7; x < CHUNK_SIDE; x++)
            for (int y = 11; y < CHUNK_SIDE; y++)
                assert_memory_equal(first + cell_index(x, y, 13), second + cell_index(x - 7, y - 11, 0),
                                    (CHUNK_SIDE - 13) * sizeof *first);

        double squares = 0, changes[3] = {0};
        for (int x = 1; x < CHUNK_SIDE; x++)
            for (int y = 1; y < CHUNK_SIDE; y++)
                for (int z = 1; z < CHUNK_SIDE; z++) {
                    const int16_t *value = first + cell_index(x, y, z);
                    squares += *value * *value;
                    for (int axis = 0; axis < 3; axis++) changes[axis] += abs(*value - value[-(1 << 5 * axis)]);
                }
        const double count = 31 * 31 * 31;
        assert_in_range(lround(sqrt(squares / count)), 1750, 2300);
        /* Smooth, and alike along every axis. */
        assert_in_range(lround(changes[0] / count), 500, 800);
        for (int axis = 1; axis < 3; axis++) assert_in_range(lround(100 * changes[axis] / changes[0]), 85, 115);
    }
    free(sweep);
    free(first);
    free(second);
}

TEST(a_sparse_grid_samples_the_same_noise)
{
    Sweep *sweep = memory_aligned(sizeof *sweep);
    const Octave3 octave = solid_octave(5, 9);
    Grid3 grid = {.origin = {{-100, VOXEL_MIN, VOXEL_MAX - 300}}, .rows = 35};
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < grid.rows; i++) grid.offset[axis][i] = i * 8 + 4;
    Slice slice;
    KERNEL_PICK(noise3_begin)(sweep, &octave, &grid);
    KERNEL_PICK(noise3_write)(sweep, 20, grid.rows, slice.at);

    int16_t *block = memory_aligned(CHUNK_CELLS * sizeof *block);
    for (int y = 0; y < grid.rows; y++) {
        const int z = y % CHUNK_SIDE;
        const VoxelPos at = {
            {grid.origin.x + grid.offset[0][20], grid.origin.y + grid.offset[1][y], grid.origin.z + grid.offset[2][z]}};
        noise3_block(&octave, at, sweep, block);
        assert_int_equal(slice.at[y * CHUNK_SIDE + z], block[0]);
    }
    free(block);
    free(sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_matches_plain_c),
        cmocka_unit_test(a_point_has_one_value_from_any_origin),
        cmocka_unit_test(flat_noise_is_as_strong_and_as_smooth_everywhere_and_in_every_direction),
        cmocka_unit_test(slopes_match_differences),
        cmocka_unit_test(ripples_change_across_their_direction_more_than_along_it),
        cmocka_unit_test(solid_noise_is_seamless_and_as_strong_everywhere),
        cmocka_unit_test(a_sparse_grid_samples_the_same_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
