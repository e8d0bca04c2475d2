/* The kernels' tests leave out any instruction set that this processor lacks. A skip here says so. */
#include "service/base/simd.h"
#include "tests/unit/unit.h"

static void assert_selects(SimdLevel level)
{
    if (!simd_supported(level)) {
        assert_int_equal(simd_select(level), STATUS_INVALID);
        skip();
    }
    assert_ok(simd_select(level));
    assert_int_equal(simd_current(), level);
}

#if defined(__x86_64__)
TEST(the_avx2_kernels_run_here)
{
    assert_selects(SIMD_AVX2);
}

TEST(the_avx512_kernels_run_here)
{
    assert_selects(SIMD_AVX512);
}
#endif

TEST(the_plain_kernels_run_anywhere)
{
    assert_true(simd_supported(SIMD_SCALAR));
    assert_selects(SIMD_SCALAR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#if defined(__x86_64__)
        cmocka_unit_test(the_avx2_kernels_run_here),
        cmocka_unit_test(the_avx512_kernels_run_here),
#endif
        cmocka_unit_test(the_plain_kernels_run_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
