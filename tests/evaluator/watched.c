#include "tests/evaluator/watched.h"

#include "evaluator/audit/shadow/shadow.h"

typedef struct {
    const char *name;
    bool checked, restless;
} Mode;

static const Mode MODES[] = {{"unchecked", false, false}, {"checked", true, false}, {"restless", true, true}};
static const Mode *mode;

int watched_run_tests(const struct CMUnitTest *tests, size_t count, bool checked_only) {
    int failures = 0;
    for (mode = MODES; mode < MODES + COUNT_OF(MODES); mode++) {
        emulator_options(rig.device)->restless = mode->restless;
        if (mode->checked || !checked_only) failures += _cmocka_run_group_tests(mode->name, tests, count, NULL, NULL);
    }
    rig_close(NULL);
    return failures;
}

static Shadow *watch(void) {
    memset(rig.out, 0, RIG_BYTES);
    return mode->checked ? shadow_attach(rig.device, true) : NULL;
}

static bool conclude(Shadow *shadow, bool ran) {
    bool found = shadow && shadow_findings(shadow)->count;
    if (ran && found) rig.fault = shadow_findings(shadow)->faults[0];
    shadow_detach(shadow, rig.device);
    return ran && !found;
}

bool watched_launch(Launch launch) {
    Shadow *shadow = watch();
    return conclude(shadow, rig_launch(launch));
}

bool watched_call(const void *parameters, size_t bytes) {
    Shadow *shadow = watch();
    plan_free(&rig.plan);
    return conclude(shadow, launcher_record(rig.launcher, parameters, bytes, &rig.plan, &rig.fault) &&
                                plan_allocate(&rig.plan, rig.device, &rig.fault) &&
                                plan_replay(&rig.plan, rig.device, &rig.fault));
}

bool watched_run(const char *kernel, uint32_t blocks, uint32_t threads) {
    Launch launch = rig_describe(kernel, blocks, threads);
    if (blocks > 1) memcpy(launch.cluster, launch.grid, sizeof launch.cluster);
    return watched_launch(launch);
}
