#include "common/cache.h"
#include "common/file.h"
#include "common/text.h"
#include "tests/support/test.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char home[32];

static int make_home(__attribute__((unused)) void **state) {
    strcpy(home, "/tmp/whet-test-XXXXXX");
    return !mkdtemp(home) || setenv("HOME", home, 1) || unsetenv("XDG_CACHE_HOME");
}

/* The caller calls globfree. */
static glob_t find(const char *pattern) {
    glob_t found = {0};
    char *path = string_format("%s/%s", home, pattern);
    glob(path, 0, NULL, &found);
    free(path);
    return found;
}

static int remove_home(__attribute__((unused)) void **state) {
    static const char *const DEEPEST_FIRST[] = {".cache/whet/*", ".cache/whet", ".cache", "whet/*", "whet"};
    for (size_t depth = 0; depth < 5; depth++) {
        glob_t found = find(DEEPEST_FIRST[depth]);
        for (size_t i = 0; i < found.gl_pathc; i++) remove(found.gl_pathv[i]);
        globfree(&found);
    }
    return rmdir(home);
}

static bool keep(const char *key, int number) {
    cJSON *value = cJSON_CreateNumber(number);
    bool kept = cache_write("test", key, value);
    cJSON_Delete(value);
    return kept;
}

/* -1 if there is no entry. */
static int recall(const char *key) {
    cJSON *value = cache_read("test", key);
    int number = value ? value->valueint : -1;
    cJSON_Delete(value);
    return number;
}

TEST(an_entry_is_found_by_its_key_alone) {
    assert_int_equal(recall("a"), -1);
    assert_true(keep("a", 1) && keep("b", 2) && keep("a", 3));
    assert_int_equal(recall("a"), 3);
    assert_int_equal(recall("b"), 2);
    assert_null(cache_read("other", "a"));
    setenv("XDG_CACHE_HOME", home, 1);
    assert_int_equal(recall("a"), -1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    assert_int_equal(recall("a"), 3);
}

TEST(a_damaged_entry_is_missing_until_it_is_written_again) {
    assert_true(keep("a", 1234));
    glob_t found = find(".cache/whet/test-*");
    assert_int_equal(found.gl_pathc, 1);
    Error error;
    char *text = file_read_text(found.gl_pathv[0], 100, &error);
    for (size_t length = strlen(text); length--; text[length] = '\0') {
        text[length] = text[length] == '7' ? '8' : '7';
        assert_true(file_write_text(found.gl_pathv[0], text, &error));
        assert_int_equal(recall("a"), -1);
    }
    assert_true(keep("a", 5));
    assert_int_equal(recall("a"), 5);
    free(text);
    globfree(&found);
}

TEST(with_nowhere_to_write_nothing_is_kept) {
    setenv("HOME", "/dev/null", 1);
    assert_false(keep("a", 1));
    unsetenv("HOME");
    assert_false(keep("a", 1));
    assert_int_equal(recall("a"), -1);
}

TEST(the_hash_is_fnv_1a) { assert_int_equal(string_hash("foobar"), 0x85944171f73967e8); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_entry_is_found_by_its_key_alone, make_home, remove_home),
        cmocka_unit_test_setup_teardown(a_damaged_entry_is_missing_until_it_is_written_again, make_home, remove_home),
        cmocka_unit_test(with_nowhere_to_write_nothing_is_kept),
        cmocka_unit_test(the_hash_is_fnv_1a),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
