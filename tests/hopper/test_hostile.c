/* Operands, mbarriers and tensor maps that no compiler checks. Any verdict will do, but whet must live to give it. */
#include "tests/hopper/hopper.h"

#include "common/random.h"

enum { SCRIPTS = 1000, INSTRUCTIONS = 25, MAP_BYTES = 128 };

/* As in hostile.cu. */
typedef struct {
    int32_t instruction, lanes, numbers[4];
} Move;
typedef struct {
    Move moves[3];
    int32_t map_byte, map_value;
} Script;

static int32_t draw_number(Random *random) {
    switch (random_below(random, 24)) {
    case 0: return (int32_t)random_next(random);
    case 1: return (int32_t)(1U << random_below(random, 32));
    case 2: return (int32_t)(~0U << random_below(random, 32));
    case 3: return (int32_t)(~0U >> random_below(random, 32));
    case 4: return 16 * (int32_t)random_below(random, 600);
    default: return 0;
    }
}

static Script draw_script(Random *random) {
    static const int32_t LANES_IN_USE[] = {1, 1, 1, 32, 33, 128, 128};
    Script script = {.map_byte = (int32_t)random_below(random, MAP_BYTES)};
    script.map_value = (int32_t)random_below(random, random_below(random, 2) ? 8 : 256);
    for (Move *move = script.moves; move < script.moves + COUNT_OF(script.moves); move++) {
        move->instruction = (int32_t)random_below(random, INSTRUCTIONS);
        move->lanes = LANES_IN_USE[random_below(random, COUNT_OF(LANES_IN_USE))];
        for (size_t i = 0; i < COUNT_OF(move->numbers); i++) move->numbers[i] = draw_number(random);
    }
    return script;
}

TEST(every_script_runs_or_gets_a_finding) {
    static Random random = {1};
    int ran = 0;
    for (int i = 0; i < SCRIPTS; i++) {
        struct {
            Address in, out;
            Script script;
        } parameters = {rig.tensors[0], rig.tensors[1], draw_script(&random)};
        rig.fault = (Fault){0};
        if (watched_call(&parameters, sizeof parameters))
            ran++;
        else if (rig.fault.kind == FAULT_CRASH || !rig.fault.line)
            fail_msg("script %d ends in %s: %s", i, fault_kind_name(rig.fault.kind), rig.fault.message);
    }
    assert_in_range(ran, SCRIPTS / 50, SCRIPTS - SCRIPTS / 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_script_runs_or_gets_a_finding),
    };
    hopper_open("hostile.cu");
    return watched_run_tests(tests, COUNT_OF(tests), false);
}
