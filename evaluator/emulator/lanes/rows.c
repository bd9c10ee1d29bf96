/* The arithmetic of one vector path (path.h).
 *
 * A row of integer.def or float.def is one instruction:
 *
 *     ROW2(name, spellings, unit, weight, result type, type of a, type of b, expression)
 *
 * Both files are read twice: once for the functions, and once for the table that the decoder searches. */
#include "evaluator/emulator/lanes/path.h"
#include "evaluator/emulator/lanes/scalar.h"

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
const LaneRow PATH_NAMED(ROWS)[] = {
#include "evaluator/emulator/lanes/float.def"
#include "evaluator/emulator/lanes/integer.def"
    {0},
};
