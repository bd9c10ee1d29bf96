/* One vector path. The build compiles this file once for each, with LANES_PATH as its name and the matching -m flags;
 * the loops are plain C, which the compiler vectorises.
 *
 * A row of integer.def or float.def is one instruction:
 *
 *     ROW2(name, spellings, unit, weight, result type, type of a, type of b, expression)
 *
 * Both files are read twice: once for the functions, and once for the table that the decoder searches. */
#include "evaluator/emulator/lanes/lanes.h"

#include "evaluator/emulator/lanes/scalar.h"

#include <stdalign.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

/* A result may share its register with an input, but only lane for lane. */
#define VECTOR_LOOP(lane) _Pragma("omp simd") EACH_LANE(lane)

/* For each type: what an expression sees, what a register holds, and the way from each to the other. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define LANE_TYPE(T, value_type, held_type, load, store)                                                               \
    typedef value_type T;                                                                                              \
    typedef held_type __attribute__((may_alias)) Held_##T;                                                             \
    SCALAR T get_##T(Held_##T held) { return load; }                                                                   \
    SCALAR Held_##T put_##T(T value) { return store; }
// NOLINTEND(bugprone-macro-parentheses)
LANE_TYPE(u16, uint32_t, uint32_t, held & 0xffff, value & 0xffff)
LANE_TYPE(s16, int32_t, uint32_t, (int16_t)held, (uint16_t)value)
LANE_TYPE(u32, uint32_t, uint32_t, held, value)
LANE_TYPE(s32, int32_t, int32_t, held, value)
LANE_TYPE(u64, uint64_t, uint64_t, held, value)
LANE_TYPE(s64, int64_t, int64_t, held, value)
LANE_TYPE(f32, float, float, held, value)
LANE_TYPE(f64, double, double, held, value)
LANE_TYPE(f16, float, uint32_t, float_from_half(held), half_from_float(value))
LANE_TYPE(bf16, float, uint32_t, float_from_bfloat(held), bfloat_from_float(value))
LANE_TYPE(pred, uint32_t, uint32_t, held, -value)

#define ROW1(name, spellings, unit, weight, D, A, value) ROW(name, spellings, unit, weight, 1, D, A, u32, u32, value)
#define ROW2(name, spellings, unit, weight, D, A, B, value) ROW(name, spellings, unit, weight, 2, D, A, B, u32, value)
#define ROW3(name, spellings, unit, weight, D, A, B, C, value) ROW(name, spellings, unit, weight, 3, D, A, B, C, value)
#define ROW4(name, spellings, unit, weight, D, A, B, C, value) ROW(name, spellings, unit, weight, 4, D, A, B, C, value)

/* An operation on floats, for each 16-bit type and its packed pair. */
#define HALF_ROWS(name, opcode, unit, arity, value)                                                                    \
    HALF_FUNCTION(name, value)                                                                                         \
    HALF_TYPE_ROWS(name, opcode, unit, arity, f16)                                                                     \
    HALF_TYPE_ROWS(name, opcode, unit, arity, bf16)
#define HALF_TYPE_ROWS(name, opcode, unit, arity, T)                                                                   \
    ROW(name##_##T, opcode "." #T, unit, 1, arity, T, T, T, T, half_##name(a, b, c))                                   \
    ROW(name##_##T##x2, opcode "." #T "x2", unit, 1, arity, u32, u32, u32, u32,                                        \
        HALF_AT(name, T, 0) | HALF_AT(name, T, 16) << 16)
#define HALF_AT(name, T, bit) put_##T(half_##name(get_##T(a >> (bit)), get_##T(b >> (bit)), get_##T(c >> (bit))))

/* Inputs past the arity repeat the first. Nothing uses them, so nothing loads them. */
#define INPUT(index, arity) reg_data(banks, regs[(index) <= (arity) ? (index) : 1])
#define UNUSED __attribute__((unused))
#define HALF_FUNCTION(name, value)                                                                                     \
    SCALAR float half_##name(float a, UNUSED float b, UNUSED float c) { return value; }
#define ROW(name, spellings, unit, weight, arity, D, A, B, C, value)                                                   \
    static void row_##name(const Reg *regs, const Banks *banks) {                                                      \
        Held_##D *result = reg_data(banks, regs[0]);                                                                   \
        const Held_##A *first = INPUT(1, arity);                                                                       \
        const Held_##B *second = INPUT(2, arity);                                                                      \
        const Held_##C *third = INPUT(3, arity);                                                                       \
        const Held_u32 *fourth = INPUT(4, arity);                                                                      \
        VECTOR_LOOP(lane) {                                                                                            \
            A a = get_##A(first[lane]);                                                                                \
            UNUSED B b = get_##B(second[lane]);                                                                        \
            UNUSED C c = get_##C(third[lane]);                                                                         \
            UNUSED u32 e = fourth[lane];                                                                               \
            result[lane] = put_##D((D)(value));                                                                        \
        }                                                                                                              \
    }
#include "evaluator/emulator/lanes/float.def"
#include "evaluator/emulator/lanes/integer.def"
#undef ROW
#undef HALF_FUNCTION

#define HALF_FUNCTION(name, value)
#define ROW(name, spellings, unit, weight, arity, D, A, B, C, value)                                                   \
    {spellings, {#D, #A, #B, #C, "u32"}, arity, UNIT_##unit, weight, row_##name},
static const LaneRow ROWS[] = {
#include "evaluator/emulator/lanes/float.def"
#include "evaluator/emulator/lanes/integer.def"
    {0},
};

enum { GROUP = 8 };
typedef uint32_t __attribute__((vector_size(4 * GROUP), aligned(4), may_alias)) Group;

/* Compilers do not find the instructions that collect sign bits. */
static inline Mask mask_of(const uint32_t *predicate) {
    Mask mask = 0;
#if defined(__AVX512DQ__)
    for (int i = 0; i < LANES; i += 16) mask |= (Mask)_mm512_movepi32_mask(_mm512_loadu_si512(predicate + i)) << i;
#elif defined(__AVX2__)
    for (int i = 0; i < LANES; i += 8) mask |= (Mask)_mm256_movemask_ps(_mm256_loadu_ps((float *)predicate + i)) << i;
#else
    EACH_LANE(lane) mask |= predicate[lane] >> 31 << lane;
#endif
    return mask;
}

/* Each lane's bit of a mask, for each 32-bit word of a narrow register and of a wide one. */
#define EIGHT_BITS(from, repeat)                                                                                       \
    repeat(from), repeat((from) + 1), repeat((from) + 2), repeat((from) + 3), repeat((from) + 4), repeat((from) + 5),  \
        repeat((from) + 6), repeat((from) + 7)
#define ALL_BITS(repeat) EIGHT_BITS(0, repeat), EIGHT_BITS(8, repeat), EIGHT_BITS(16, repeat), EIGHT_BITS(24, repeat)
#define ONCE(lane) 1U << (lane)
#define TWICE(lane) ONCE(lane), ONCE(lane)
static const uint32_t NARROW_BITS[LANES] = {ALL_BITS(ONCE)}, WIDE_BITS[2 * LANES] = {ALL_BITS(TWICE)};

SCALAR void blend(Held_u32 *to, const Held_u32 *from, const uint32_t *bits, size_t words, Mask mask) {
#pragma omp simd
    for (size_t i = 0; i < words; i++) to[i] = bits_select((int)(bits[i] & mask), from[i], to[i]);
}

SCALAR void run_keeping(LaneFunction *function, const Reg *regs, const Banks *banks, Mask idle, const uint32_t *bits,
                        size_t words) {
    Held_u32 *result = reg_data(banks, regs[0]);
    alignas(REGISTER_ALIGNMENT) uint32_t kept[2 * LANES];
    /* A plain copy would be done in 16-byte pieces, which the wider loads below could not take from the store buffer.
     */
    for (size_t i = 0; i < words; i += GROUP) *(Group *)(kept + i) = *(Group *)(result + i);
    function(regs, banks);
    blend(result, kept, bits, words, idle);
}

static void run_masked(LaneFunction *function, const Reg *regs, const Banks *banks, Mask mask) {
    if (reg_is_wide(regs[0]))
        run_keeping(function, regs, banks, ~mask, WIDE_BITS, (size_t)2 * LANES);
    else
        run_keeping(function, regs, banks, ~mask, NARROW_BITS, LANES);
}

static Mask locate(const void *addresses, bool wide, const Window *window, uint32_t *offsets) {
    alignas(REGISTER_ALIGNMENT) uint32_t inside[LANES];
    uint64_t origin = window->origin;
    uint32_t low = window->low, span = window->span, stray = window->alignment - 1;
    if (wide) {
        uint32_t high = window->truncate ? 0 : UINT32_MAX;
        VECTOR_LOOP(lane) {
            uint64_t distance = ((const Held_u64 *)addresses)[lane] - origin;
            uint32_t offset = offsets[lane] = (uint32_t)distance;
            inside[lane] =
                -(uint32_t)((offset - low <= span) & !(((uint32_t)(distance >> 32) & high) | (offset & stray)));
        }
    } else {
        VECTOR_LOOP(lane) {
            uint32_t offset = offsets[lane] = ((const Held_u32 *)addresses)[lane] - (uint32_t)origin;
            inside[lane] = -(uint32_t)((offset - low <= span) & !(offset & stray));
        }
    }
    return mask_of(inside);
}

/* Kernels mostly give a group of lanes one address, or consecutive ones; either needs only one load. */
SCALAR bool has_stride(const uint32_t *offsets, uint32_t stride) {
    if (offsets[GROUP - 1] - offsets[0] != stride * (GROUP - 1)) return false;
#ifdef __AVX2__
    __m256i steps = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32((int)stride));
    __m256i wanted = _mm256_add_epi32(steps, _mm256_set1_epi32((int)offsets[0]));
    __m256i different = _mm256_xor_si256(wanted, _mm256_loadu_si256((const __m256i *)offsets));
    return _mm256_testz_si256(different, different);
#else
    uint32_t different = 0;
    for (uint32_t i = 0; i < GROUP; i++) different |= offsets[i] ^ (offsets[0] + i * stride);
    return !different;
#endif
}

#define WORD(lane) (*(const Held_u32 *)(from + at[lane]))

static void gather(uint32_t *const *words, size_t count, const char *base, const uint32_t *offsets) {
    for (size_t first = 0; first < LANES; first += GROUP) {
        const uint32_t *at = offsets + first;
        bool uniform = has_stride(at, 0);
        if (count == 1 && !uniform && has_stride(at, 4)) {
            *(Group *)(words[0] + first) = *(const Group *)(base + at[0]);
            continue;
        }
        for (size_t word = 0; word < count; word++) {
            const char *from = base + 4 * word;
            Group *to = (Group *)(words[word] + first);
            if (uniform)
                *to = (Group){0} + WORD(0);
            else
                *to = (Group){WORD(0), WORD(1), WORD(2), WORD(3), WORD(4), WORD(5), WORD(6), WORD(7)};
        }
    }
}

static void scatter(uint32_t *const *words, size_t count, char *base, const uint32_t *offsets) {
    for (size_t first = 0; first < LANES; first += GROUP) {
        if (count == 1 && has_stride(offsets + first, 4)) {
            *(Group *)(base + offsets[first]) = *(const Group *)(words[0] + first);
            continue;
        }
        for (size_t word = 0; word < count; word++)
            for (size_t lane = first; lane < first + GROUP; lane++)
                ((Held_u32 *)(base + offsets[lane]))[word] = words[word][lane];
    }
}

static void multiply(float *c, const float *a, const float *b, size_t rows, size_t columns, size_t depth) {
    typedef float __attribute__((vector_size(4 * GROUP), aligned(4), may_alias)) Floats;
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column += GROUP) {
            Floats sum = {0};
            for (size_t k = 0; k < depth; k++) sum += a[row * depth + k] * *(const Floats *)(b + k * columns + column);
            *(Floats *)(c + row * columns + column) += sum;
        }
    }
}

#define DEFINE_PATH(name) DEFINE_NAMED_PATH(name)
#define DEFINE_NAMED_PATH(name)                                                                                        \
    const LanePath LANES_##name = {#name, ROWS, mask_of, run_masked, locate, gather, scatter, multiply}
DEFINE_PATH(LANES_PATH);
