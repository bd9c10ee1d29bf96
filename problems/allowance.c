#include "problems/allowance.h"

#include "common/memory.h"
#include "common/text.h"

/* Tensor cores truncate fp32 to tf32, which costs a whole unit in the last of its 10 places. The 16-bit types permit
 * that too, since neither is more precise. */
static const struct {
    const char *name;
    Narrowing narrowing;
} ALLOWANCES[] = {
    [ALLOW_NONE] = {"none", {0, 0, 0}},
    [ALLOW_TF32] = {"tf32", {0, 0, 0x1p-10}},
    [ALLOW_FP16] = {"fp16", {0x1p-11, 0x1p-25, 0x1p-10}},
    [ALLOW_BF16] = {"bf16", {0x1p-8, 0, 0x1p-8}},
};

const char *allowance_name(Allowance allowance) { return ALLOWANCES[allowance].name; }

bool allowance_parse(const char *name, Allowance *allowance, Error *error) {
    for (size_t i = 0; i < COUNT_OF(ALLOWANCES); i++) {
        if (!string_equals(name, ALLOWANCES[i].name)) continue;
        *allowance = (Allowance)i;
        return true;
    }
    return error_set(error, "--allow takes tf32, fp16, bf16 or none, not '%s'", name);
}

Narrowing allowance_narrowing(Allowance allowance) { return ALLOWANCES[allowance].narrowing; }
