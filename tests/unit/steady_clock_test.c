#include "service/manage/steady_clock.h"
#include "tests/unit/unit.h"

static const int64_t start_ms = 1700000000000, second_ms = 1000, hour_ms = 3600000, year_ms = 31536000000;

static SteadyClock started(void)
{
    return (SteadyClock){.believed_ms = start_ms};
}

TEST(it_follows_steps_of_up_to_an_hour_either_way)
{
    const int64_t steps_ms[] = {0, 5, hour_ms, -hour_ms, -5};
    SteadyClock clock = started();
    int64_t now_ms = start_ms, elapsed_ms = 0;
    for (size_t i = 0; i < COUNT_OF(steps_ms); i++) {
        now_ms += second_ms + steps_ms[i];
        assert_int_equal(steady_clock_read(&clock, now_ms, elapsed_ms += second_ms), now_ms);
    }
}

TEST(it_makes_up_for_a_leap_at_an_eighth_of_the_time_that_passes)
{
    SteadyClock clock = started();
    const int64_t leap_ms = 3 * hour_ms;
    for (int64_t hours = 1; hours <= 20; hours++) {
        const int64_t elapsed_ms = hours * hour_ms, made_up_ms = hours <= 16 ? elapsed_ms / 8 : leap_ms;
        assert_int_equal(steady_clock_read(&clock, start_ms + elapsed_ms + leap_ms, elapsed_ms),
                         start_ms + elapsed_ms + made_up_ms);
    }
}

TEST(it_is_right_again_as_soon_as_a_leap_is_taken_back)
{
    SteadyClock clock = started();
    assert_true(steady_clock_read(&clock, start_ms + year_ms, hour_ms) < start_ms + 2 * hour_ms);
    assert_int_equal(steady_clock_read(&clock, start_ms + 2 * hour_ms, 2 * hour_ms), start_ms + 2 * hour_ms);
}

TEST(it_is_never_ahead_of_a_clock_that_fell_back_and_takes_its_return_for_no_leap)
{
    SteadyClock clock = started();
    assert_int_equal(steady_clock_read(&clock, start_ms - year_ms, hour_ms), start_ms - year_ms);
    assert_int_equal(steady_clock_read(&clock, start_ms + 5 * hour_ms, 5 * hour_ms), start_ms + 5 * hour_ms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_steps_of_up_to_an_hour_either_way),
        cmocka_unit_test(it_makes_up_for_a_leap_at_an_eighth_of_the_time_that_passes),
        cmocka_unit_test(it_is_right_again_as_soon_as_a_leap_is_taken_back),
        cmocka_unit_test(it_is_never_ahead_of_a_clock_that_fell_back_and_takes_its_return_for_no_leap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
