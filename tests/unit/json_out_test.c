#include "api/wire/json_out.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *written(double value)
{
    static uint8_t room[64];
    Buffer out = {room, 0, sizeof room};
    out_number(&out, NULL, value);
    room[out.size] = '\0';
    return (const char *)room;
}

TEST(numbers_read_back_exactly)
{
    Random random = {1};
    for (int round = 0; round < 300000; round++) {
        const double power = pow(round % 2 ? 10 : 2, (double)random_between(&random, -20, 50));
        const double value =
            round % 5 ? random_real(&random, -1, 1) * power : nextafter(power, round % 3 ? 0 : INFINITY);
        char *end;
        if (strtod(written(value), &end) != value || *end) fail_msg("%.17g was written as %s", value, written(value));
    }
}

TEST(short_decimals_stay_as_they_were_typed)
{
    Random random = {2};
    for (int round = 0; round < 100000; round++) {
        char typed[32];
        snprintf(typed, sizeof typed, "%d.%0*d%d", (int)random_between(&random, -99999, 99999) >> round % 20, round % 3,
                 (int)random_between(&random, 0, 9), (int)random_between(&random, 1, 9));
        assert_string_equal(written(strtod(typed, NULL)), typed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_read_back_exactly),
                                       cmocka_unit_test(short_decimals_stay_as_they_were_typed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
