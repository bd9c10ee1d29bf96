/* cmocka, with the headers that it needs first, and a few assertions of our own. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(string, part)                                                                                  \
    do {                                                                                                               \
        const char *string_ = (string);                                                                                \
        if (!string_ || !strstr(string_, part)) fail_msg("\"%s\" is not in \"%s\"", part, string_ ? string_ : "");     \
    } while (0)
