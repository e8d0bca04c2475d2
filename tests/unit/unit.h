/* unit.h: cmocka, and what most unit tests share. */
#pragma once

#include "service/base/status.h"
#include "tests/unit/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Defines a test that needs no fixture. Name it as a claim. */
#define TEST(claim) static void claim(__attribute__((unused)) void **state)

#define assert_ok(call)                                                      \
    do {                                                                     \
        if ((call) != STATUS_OK) fail_msg("%s: %s", #call, status_detail()); \
    } while (0)
