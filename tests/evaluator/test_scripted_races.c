/* Random scripts of loads, stores and barriers, judged by comparing every pair of their accesses. Each script is built
 * to have no race, and is then given a single access that has one. */
#include "common/random.h"
#include "tests/evaluator/watched.h"

enum { STEPS = 24, THREADS = 64, BLOCKS = 2, BYTES = 2048, SCRIPTS = 150, TRIES = 200 };
enum { READ_2, READ_4, READ_16, WRITE_2, WRITE_4, WRITE_16, SYNC_WARP, SYNC_BLOCK, ACTIONS };

typedef struct {
    int32_t action, offsets[BLOCKS * THREADS];
} ScriptStep;

static int width(int action) { return (const int[]){2, 4, 16}[action % 3]; }

static bool are_ordered(const ScriptStep *script, int first, int last, int a, int b) {
    for (int step = first + 1; step < last; step++)
        if ((script[step].action == SYNC_WARP && a / 32 == b / 32) ||
            (script[step].action == SYNC_BLOCK && a / THREADS == b / THREADS))
            return true;
    return a == b;
}

static bool would_race(const ScriptStep *script, bool shared, int step, int thread, int offset) {
    int action = script[step].action;
    for (int other = 0; other < STEPS; other++) {
        int other_action = script[other].action;
        if (other_action >= SYNC_WARP || (action < WRITE_2 && other_action < WRITE_2)) continue;
        for (int peer = 0; peer < BLOCKS * THREADS; peer++) {
            int at = script[other].offsets[peer];
            if (at < 0 || at >= offset + width(action) || offset >= at + width(other_action) ||
                (shared && peer / THREADS != thread / THREADS))
                continue;
            if (!are_ordered(script, other < step ? other : step, other < step ? step : other, thread, peer))
                return true;
        }
    }
    return false;
}

/* Warps go where kernels send them: along a row, down a column, or all to one place. */
static void write_script(ScriptStep *script, bool shared, Random *random) {
    memset(script, 0xff, STEPS * sizeof *script);
    for (int step = 0; step < STEPS; step++) script[step].action = (int)random_below(random, ACTIONS);
    for (int step = 0; step < STEPS; step++) {
        int bytes = width(script[step].action);
        for (int first = 0; script[step].action < SYNC_WARP && first < BLOCKS * THREADS; first += 32) {
            int start = (int)random_below(random, BYTES / 64) * 64,
                stride = (const int[]){0, 1, 1, 9}[random_below(random, 4)];
            int lanes = (const int[]){0, 0, 3, 16, 32, 32}[random_below(random, 6)];
            for (int thread = first; thread < first + lanes; thread++) {
                int offset = (start + (thread - first) * stride * bytes) % BYTES;
                if (!would_race(script, shared, step, thread, offset)) script[step].offsets[thread] = offset;
            }
        }
    }
}

static bool add_race(ScriptStep *script, bool shared, Random *random) {
    for (int try = 0; try < TRIES; try++) {
        int step = (int)random_below(random, STEPS), thread = (int)random_below(random, (uint64_t)BLOCKS * THREADS);
        int offset = (int)random_below(random, BYTES) & -width(script[step].action);
        if (script[step].action >= SYNC_WARP || script[step].offsets[thread] >= 0 ||
            !would_race(script, shared, step, thread, offset))
            continue;
        script[step].offsets[thread] = offset;
        return true;
    }
    return false;
}

static void judge_scripts(const char *kernel, bool shared) {
    ScriptStep *script = (ScriptStep *)rig.in;
    int raced = 0;
    for (int seed = 0; seed < SCRIPTS; seed++) {
        Random random = {(uint64_t)seed};
        write_script(script, shared, &random);
        if (!watched_launch(rig_describe(kernel, BLOCKS, THREADS))) fail_msg("script %d: %s", seed, rig.fault.message);
        if (!add_race(script, shared, &random)) continue;
        if (watched_launch(rig_describe(kernel, BLOCKS, THREADS))) fail_msg("the race in script %d is missed", seed);
        assert_string_equal(fault_kind_name(rig.fault.kind), "race");
        raced++;
    }
    assert_true(raced > SCRIPTS / 2);
}

TEST(just_the_races_in_shared_memory_are_found) { judge_scripts("in_shared", true); }
TEST(just_the_races_in_global_memory_are_found) { judge_scripts("in_global", false); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(just_the_races_in_shared_memory_are_found),
        cmocka_unit_test(just_the_races_in_global_memory_are_found),
    };
    rig_open("scripted.cu", "H100", false);
    return watched_run_tests(tests, COUNT_OF(tests), true);
}
