#include "problems/dtype.h"

#include "common/floats.h"
#include "common/memory.h"
#include "common/text.h"

#include <float.h>
#include <math.h>

/* Rounding to odd keeps a second rounding, to 16 bits, from meeting a tie that `value` was not on (Boldo and
 * Melquiond, "Emulation of FMA and correctly rounded sums", 2008). */
static float round_to_odd(double value) {
    float nearest = (float)value;
    if (nearest == value || isnan(value)) return nearest;
    return float_from_bits((float_bits(nearest) - (fabsf(nearest) > fabs(value))) | 1);
}

static double load_float(const void *elements, size_t index) { return ((const float *)elements)[index]; }
static double load_half(const void *elements, size_t index) {
    return float_from_half(((const uint16_t *)elements)[index]);
}
static double load_bfloat(const void *elements, size_t index) {
    return float_from_bfloat(((const uint16_t *)elements)[index]);
}
static double load_bool(const void *elements, size_t index) { return ((const uint8_t *)elements)[index] != 0; }

static void store_float(void *elements, size_t index, double value) { ((float *)elements)[index] = (float)value; }
static void store_half(void *elements, size_t index, double value) {
    ((uint16_t *)elements)[index] = (uint16_t)half_from_float(round_to_odd(value));
}
static void store_bfloat(void *elements, size_t index, double value) {
    ((uint16_t *)elements)[index] = (uint16_t)bfloat_from_float(round_to_odd(value));
}
static void store_bool(void *elements, size_t index, double value) { ((uint8_t *)elements)[index] = value > 0.5; }

static const Dtype DTYPES[] = {
    {"float32", "float", 4, 0x1p-24, FLT_MIN, FLT_MAX, load_float, store_float, NULL, "float", "real"},
    {"float16", "half", 2, 0x1p-11, 0x1p-14, 65504, load_half, store_half, "cuda_fp16.h", "Half", "RoundedToHalf"},
    {"bfloat16", "__nv_bfloat16", 2, 0x1p-8, FLT_MIN, 0x1.fep127, load_bfloat, store_bfloat, "cuda_bf16.h", "Bfloat",
     "RoundedToBfloat"},
    {"bool", "bool", 1, 0, 1, 1, load_bool, store_bool, NULL, "bool", "bool"},
};

const Dtype *dtype_at(size_t index) { return index < COUNT_OF(DTYPES) ? &DTYPES[index] : NULL; }

const Dtype *dtype_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
        if (string_equals(DTYPES[i].name, name)) return &DTYPES[i];
    return NULL;
}
