/* The arithmetic of one vector path (path.h).
 *
 * A row of a .def file is one instruction, or one step of those that arithmetic/ takes apart:
 *
 *     ROW2(name, spellings, unit, weight, result type, type of a, type of b, expression)
 *
 * The files are read twice: once for the functions, and once for the table that the decoder searches. */
#include "evaluator/emulator/lanes/approximate.h"
#include "evaluator/emulator/lanes/halves.h"

#include <stdalign.h>

#define UNUSED __attribute__((unused))

/* For each type: what an expression sees; what the row's loop reads and writes, and how many of them; the way from each
 * to the other; and how a register is opened for the loop, and closed after it. The 16-bit floats go through a `stage`
 * of floats, and the other types stay in their registers. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define LANE_TYPE(T, value_type, held_type, count, load, store)                                                        \
    typedef value_type T;                                                                                              \
    typedef held_type __attribute__((may_alias)) Held_##T;                                                             \
    enum { COUNT_##T = count };                                                                                        \
    SCALAR T get_##T(Held_##T held) { return load; }                                                                   \
    SCALAR Held_##T put_##T(T value) { return store; }
#define PLAIN_TYPE(T, value_type, held_type, count, load, store)                                                       \
    LANE_TYPE(T, value_type, held_type, count, load, store)                                                            \
    SCALAR Held_##T *open_##T(void *data, UNUSED void *stage, UNUSED bool reads) { return data; }                      \
    SCALAR void close_##T(UNUSED void *data, UNUSED const void *stage) {}
#define STAGED_TYPE(T, count)                                                                                          \
    LANE_TYPE(T, float, float, count, held, value)                                                                     \
    SCALAR Held_##T *open_##T(void *data, float *stage, bool reads) {                                                  \
        if (reads) widen_##T(stage, data);                                                                             \
        return stage;                                                                                                  \
    }                                                                                                                  \
    SCALAR void close_##T(void *data, const float *stage) { narrow_##T(data, stage); }
// NOLINTEND(bugprone-macro-parentheses)
PLAIN_TYPE(u16, uint32_t, uint32_t, LANES, held & 0xffff, value & 0xffff)
PLAIN_TYPE(s16, int32_t, uint32_t, LANES, (int32_t)(held << 16) >> 16, value & 0xffff)
PLAIN_TYPE(u32, uint32_t, uint32_t, LANES, held, value)
PLAIN_TYPE(s32, int32_t, int32_t, LANES, held, value)
PLAIN_TYPE(u64, uint64_t, uint64_t, LANES, held, value)
PLAIN_TYPE(s64, int64_t, int64_t, LANES, held, value)
PLAIN_TYPE(f32, float, float, LANES, held, value)
PLAIN_TYPE(f64, double, double, LANES, held, value)
PLAIN_TYPE(pred, uint32_t, uint32_t, LANES, held, -value)
PLAIN_TYPE(f32x2, float, float, 2 * LANES, held, value)
STAGED_TYPE(f16, LANES)
STAGED_TYPE(bf16, LANES)
STAGED_TYPE(f16x2, 2 * LANES)
STAGED_TYPE(bf16x2, 2 * LANES)

#define ROW1(name, spellings, unit, weight, D, A, value) ROW(name, spellings, unit, weight, 1, D, A, u32, u32, value)
#define ROW2(name, spellings, unit, weight, D, A, B, value) ROW(name, spellings, unit, weight, 2, D, A, B, u32, value)
#define ROW3(name, spellings, unit, weight, D, A, B, C, value) ROW(name, spellings, unit, weight, 3, D, A, B, C, value)
#define ROW4(name, spellings, unit, weight, D, A, B, C, value) ROW(name, spellings, unit, weight, 4, D, A, B, C, value)

/* An input past the arity is 0, and its register is never looked at. */
#define OPEN(T, index, arity)                                                                                          \
    alignas(REGISTER_ALIGNMENT) float stage_##index[COUNT_##T];                                                        \
    Held_##T *values_##index =                                                                                         \
        (index) <= (arity) ? open_##T(reg_data(banks, regs[index]), stage_##index, (index) > 0) : NULL
#define INPUT(T, index, arity) ((index) <= (arity) ? get_##T(values_##index[i]) : 0)
#define ROW(name, spellings, unit, weight, arity, D, A, B, C, value)                                                   \
    static void row_##name(const Reg *regs, const Banks *banks) {                                                      \
        void *result = reg_data(banks, regs[0]);                                                                       \
        OPEN(D, 0, arity);                                                                                             \
        OPEN(A, 1, arity);                                                                                             \
        OPEN(B, 2, arity);                                                                                             \
        OPEN(C, 3, arity);                                                                                             \
        OPEN(u32, 4, arity);                                                                                           \
        _Pragma("omp simd") for (uint32_t i = 0; i < COUNT_##D; i++) {                                                 \
            A a = INPUT(A, 1, arity);                                                                                  \
            UNUSED B b = INPUT(B, 2, arity);                                                                           \
            UNUSED C c = INPUT(C, 3, arity);                                                                           \
            UNUSED u32 e = INPUT(u32, 4, arity);                                                                       \
            values_0[i] = put_##D((D)(value));                                                                         \
        }                                                                                                              \
        close_##D(result, stage_0);                                                                                    \
    }
/* A row that is one function of a whole register. */
#define WHOLE_ROW(name, spellings, unit, D, A, function)                                                               \
    static void row_##name(const Reg *regs, const Banks *banks) {                                                      \
        function(reg_data(banks, regs[0]), reg_data(banks, regs[1]));                                                  \
    }
#include "evaluator/emulator/lanes/rows.def"
#undef ROW
#undef WHOLE_ROW

#define WHOLE_ROW(name, spellings, unit, D, A, function) ROW1(name, spellings, unit, 1, D, A, )
#define ROW(name, spellings, unit, weight, arity, D, A, B, C, value)                                                   \
    {spellings, {#D, #A, #B, #C, "u32"}, arity, UNIT_##unit, weight, row_##name},
const LaneRow PATH_NAMED(ROWS)[] = {
#include "evaluator/emulator/lanes/rows.def"
    {0},
};
