#include "evaluator/emulator/lanes/lanes.h"

#include "common/text.h"

#include <stdlib.h>

extern const LanePath LANES_OF_avx512, LANES_OF_avx2, LANES_OF_portable;

#ifdef __x86_64__
#include <cpuid.h>
#include <stdatomic.h>

/* Not every compiler's __builtin_cpu_supports knows F16C. The answer is kept, as a virtual machine traps on cpuid. */
static bool has_f16c(void) {
    static atomic_uint features;
    unsigned eax, ebx, ecx, edx;
    if (!features && __get_cpuid(1, &eax, &ebx, &ecx, &edx)) features = ecx;
    return features & bit_F16C;
}
#endif

const LanePath *lanes_available(size_t index) {
    const LanePath *paths[4] = {0};
    size_t count = 0;
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                __builtin_cpu_supports("popcnt") && has_f16c();
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        paths[count++] = &LANES_OF_avx512;
    if (avx2) paths[count++] = &LANES_OF_avx2;
#endif
    paths[count++] = &LANES_OF_portable;
    return index < count ? paths[index] : NULL;
}

const LanePath *lanes_choose(Error *error) {
    const char *wanted = getenv("WHET_VECTORS");
    const LanePath *path;
    for (size_t i = 0; (path = lanes_available(i)); i++)
        if (!wanted || !*wanted || string_equals(wanted, path->name)) return path;
    error_write(error, "WHET_VECTORS is '%s', which this CPU does not run; unset it, or set it to %s", wanted,
                lanes_available(0)->name);
    return NULL;
}
