/* The rows of evaluator/emulator/lanes, on each vector path that this CPU has, with every pair of some edge values. */
#include "common/floats.h"
#include "common/memory.h"
#include "common/text.h"
#include "evaluator/emulator/lanes/lanes.h"
#include "tests/support/test.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdalign.h>

static const uint64_t INTEGERS[LANES] = {0,
                                         1,
                                         2,
                                         3,
                                         7,
                                         8,
                                         15,
                                         16,
                                         24,
                                         31,
                                         32,
                                         33,
                                         63,
                                         64,
                                         255,
                                         0x104,
                                         0x7fff,
                                         0x8000,
                                         0xffff,
                                         0x1000001,
                                         0x12345678,
                                         0x7fffffff,
                                         0x80000000,
                                         0xfffffffe,
                                         0x100000000,
                                         0x89abcdef3c00c7d9,
                                         INT64_MAX,
                                         1ULL << 63,
                                         (1ULL << 63) + 1025,
                                         -129ULL,
                                         -7ULL,
                                         -1ULL};
static const double REALS[LANES] = {
    0,         -0.0,        1,           -1,         0.5,         1.5,    2.5,    -2.5,           3,       0.1,
    -1 / 3.0,  1 + 0x1p-11, 1 + 0x3p-11, 1 + 0x1p-8, 1 + 0x1p-23, 65504,  65520,  -70000,         0x1p-24, -0x3p-26,
    0x1p-126,  -0x1p-149,   0x1p-1074,   0x1p31,     -0x1p31,     0x1p32, 0x1p63, 0x1.fffffep127, -1e300,  INFINITY,
    -INFINITY, NAN};
static const int MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

/* A format of 16 bits, by its definition: `digits` in the significand, and the exponent of its least normal number. */
typedef struct {
    int digits, least;
} Format;
static const Format HALF = {11, -14}, BFLOAT = {8, -126};

static double value_of(Format format, uint64_t bits) {
    int hidden = 1 << (format.digits - 1), exponent = (int)(bits & 0x7fff) / hidden,
        fraction = (int)bits & (hidden - 1);
    double size = exponent == 0x7fff / hidden ? (fraction ? NAN : INFINITY)
                  : exponent                  ? ldexp(hidden + fraction, exponent + format.least - format.digits)
                                              : ldexp(fraction, format.least + 1 - format.digits);
    return bits & 0x8000 ? -size : size;
}

/* `whole` is the C library's rounding of the wanted direction. */
static double round_to(Format format, double value, double (*whole)(double)) {
    if (!isfinite(value) || value == 0) return value;
    int shift = format.digits - 1 - (ilogb(value) > format.least ? ilogb(value) : format.least);
    double rounded = ldexp(whole(ldexp(value, shift)), -shift),
           most = ldexp(2 - ldexp(2, -format.digits), 1 - format.least);
    if (fabs(rounded) <= most) return rounded;
    return copysign(whole(copysign(0.75, value)) != 0 ? INFINITY : most, value);
}

static uint64_t sample(const char *type, uint32_t index) {
    double real = REALS[index % LANES];
    uint64_t integer = INTEGERS[index % LANES];
    if (string_equals(type, "f64")) return double_bits(real);
    if (string_equals(type, "f32")) return float_bits((float)real);
    if (string_equals(type, "f16")) return half_from_float((float)real);
    if (string_equals(type, "bf16")) return bfloat_from_float((float)real);
    if (string_equals(type, "pred")) return index % 2 * UINT32_MAX;
    return string_ends_with(type, "64") ? integer : (uint32_t)integer;
}

/* The bits of each lane's result, and then of its inputs. */
typedef struct {
    uint64_t of[5][LANES];
} Values;

static Values run_row(const LaneRow *row, uint32_t turn, int mode) {
    alignas(REGISTER_ALIGNMENT) char memory[5][WIDE_BYTES] = {0};
    Banks banks = {{memory[0], memory[0]}};
    Values values = {0};
    Reg regs[5];
    for (uint32_t i = 0; i < 5; i++) {
        bool wide = string_ends_with(row->types[i], "64");
        regs[i] = i * WIDE_BYTES + wide;
        EACH_LANE(lane) {
            values.of[i][lane] = i ? sample(row->types[i], i == 1   ? lane
                                                           : i == 2 ? turn
                                                                    : lane * (2 * i - 1) + turn)
                                   : 0;
            memcpy(memory[i] + lane * (4 << wide), &values.of[i][lane], 4U << wide);
        }
    }
    fesetround(mode);
    row->function(regs, &banks);
    fesetround(FE_TONEAREST);
    size_t bytes = reg_is_wide(regs[0]) ? 8 : 4;
    EACH_LANE(lane) memcpy(&values.of[0][lane], memory[0] + lane * bytes, bytes);
    return values;
}

static const LaneRow *find_row(const LanePath *path, const char *spelling) {
    const LaneRow *row = path->rows;
    while (row->spellings && !string_among(spelling, row->spellings)) row++;
    assert_non_null(row->spellings);
    return row;
}

static double as_real(const char *type, uint64_t bits) {
    if (string_ends_with(type, "f16")) return value_of(*type == 'b' ? BFLOAT : HALF, bits);
    return string_equals(type, "f32") ? float_from_bits((uint32_t)bits) : double_from_bits(bits);
}

static bool is_same_real(double a, double b) { return (isnan(a) && isnan(b)) || double_bits(a) == double_bits(b); }

static void report(const LanePath *path, const LaneRow *row, const Values *values, uint32_t lane, int mode) {
    fail_msg("%s on %s, rounding %#x: %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 " give %#" PRIx64, row->spellings,
             path->name, mode, values->of[1][lane], values->of[2][lane], values->of[3][lane], values->of[0][lane]);
}

/* Which NaN comes out is not specified. */
static bool agree(const LaneRow *row, uint64_t a, uint64_t b) {
    if (a == b) return true;
    if (string_ends_with(row->spellings, "f32x2"))
        return is_same_real(as_real("f32", a), as_real("f32", b)) &&
               is_same_real(as_real("f32", a >> 32), as_real("f32", b >> 32));
    return *row->types[0] == 'f' && is_same_real(as_real(row->types[0], a), as_real(row->types[0], b));
}

TEST(every_row_agrees_with_the_portable_path) {
    const LanePath *portable = lanes_available(0), *path;
    for (size_t i = 1; (path = lanes_available(i)); i++) portable = path;
    if (portable == lanes_available(0)) skip();
    for (size_t i = 0; (path = lanes_available(i)) != portable; i++) {
        for (size_t j = 0; path->rows[j].spellings; j++) {
            EACH_LANE(turn) {
                Values got = run_row(&path->rows[j], turn, FE_TONEAREST);
                Values plain = run_row(&portable->rows[j], turn, FE_TONEAREST);
                EACH_LANE(lane)
                    if (!agree(&path->rows[j], got.of[0][lane], plain.of[0][lane]))
                        report(path, &path->rows[j], &got, lane, FE_TONEAREST);
            }
        }
    }
}

/* The descriptions of the PTX ISA, bit by bit. */
static uint64_t extract(uint64_t a, uint64_t start, uint64_t length, uint64_t top, bool is_signed) {
    uint64_t result = 0, last = (start &= 255) + (length &= 255) - 1;
    uint64_t sign = is_signed && length ? a >> (last < top ? last : top) & 1 : 0;
    for (uint64_t i = 0; i <= top; i++) result |= (i < length && start + i <= top ? a >> (start + i) & 1 : sign) << i;
    return result;
}

static uint64_t insert(uint64_t a, uint64_t b, uint64_t start, uint64_t length, uint64_t top) {
    for (uint64_t i = 0, at = start & 255; i < (length & 255) && at <= top; i++, at++)
        b = (b & ~(1ULL << at)) | (a >> i & 1) << at;
    return b;
}

static uint64_t pick_bytes(uint64_t bytes, uint64_t selectors) {
    uint64_t result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        int8_t byte = (int8_t)(bytes >> 8 * (selectors % 8));
        result |= (uint64_t)(uint8_t)(selectors & 8 ? -(byte < 0) : byte) << 8 * i;
    }
    return result;
}

static uint64_t look_up(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    uint64_t result = 0;
    for (int i = 0; i < 32; i++) result |= (table >> ((a >> i & 1) * 4 + (b >> i & 1) * 2 + (c >> i & 1)) & 1) << i;
    return result;
}

static uint64_t reversed(uint64_t a, int bits) { return bits ? (a & 1) << (bits - 1) | reversed(a / 2, bits - 1) : 0; }
static uint64_t length_of(uint64_t a) { return a ? 1 + length_of(a / 2) : 0; }
static uint64_t ones(uint64_t a) { return a ? a % 2 + ones(a / 2) : 0; }

static uint64_t clamped(double value, long double least, long double most) {
    long double whole = fminl(fmaxl(truncl(value), least), most);
    return whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

#define S(x) ((int64_t)(int32_t)(x))
#define L(x) ((__int128)(int64_t)(x))
#define F(x) float_from_bits((uint32_t)(x))
#define D(x) double_from_bits(x)
#define H(x) value_of(HALF, x)
#define B(x) value_of(BFLOAT, x)
#define BYTE(x, i) ((int8_t)((x) >> 8 * (i)))

/* An expression of the inputs' bits `a`, `b`, `c` and `e`, in the first `modes` rounding modes. */
#define EXPECT(spelling, modes, holds)                                                                                 \
    for (size_t n = 0; lanes_available(n / LANES / (modes)); n++) {                                                    \
        const LanePath *path = lanes_available(n / LANES / (modes));                                                   \
        const LaneRow *row = find_row(path, spelling);                                                                 \
        int mode = MODES[n / LANES % (modes)];                                                                         \
        Values values = run_row(row, n % LANES, mode);                                                                 \
        EACH_LANE(lane) {                                                                                              \
            fesetround(mode);                                                                                          \
            __attribute__((unused)) volatile uint64_t got = values.of[0][lane], a = values.of[1][lane],                \
                                                      b = values.of[2][lane], c = values.of[3][lane],                  \
                                                      e = values.of[4][lane];                                          \
            volatile bool right = (holds);                                                                             \
            fesetround(FE_TONEAREST);                                                                                  \
            if (!right) report(path, row, &values, lane, mode);                                                        \
        }                                                                                                              \
    }
#define BITS(spelling, type, expected) EXPECT(spelling, 1, got == (type)(expected))
#define REAL(spelling, modes, read, expected) EXPECT(spelling, modes, is_same_real(read(got), expected))

TEST(integer_arithmetic_wraps_and_widens){
    BITS("add.s16", uint16_t, a + b) BITS("sub.s64", uint64_t, a - b)
        BITS("add.sat.s32", uint32_t, clamped((double)(S(a) + S(b)), INT32_MIN, INT32_MAX))
            BITS("abs.s32", uint32_t, imaxabs(S(a))) BITS("mad.lo.s32", uint32_t, a *b + c)
                BITS("mul.hi.s32", uint32_t, S(a) * S(b) >> 32) BITS("mul.hi.s64", uint64_t, L(a) * L(b) >> 64)
                    BITS("mul.wide.s16", uint32_t, (int16_t)a *(int16_t)b)
                        BITS("mad.wide.s32", uint64_t, S(a) * S(b) + c) BITS("mul24.lo.s32", uint32_t,
                                                                             (S(a << 8) / 256) * (S(b << 8) / 256))
                            BITS("min.s16", uint16_t, (int16_t)a < (int16_t)b ? a : b)
                                BITS("setp.lt.s32", uint32_t, -(S(a) < S(b))) BITS("setp.hs.u64", uint32_t, -(a >= b))
                                    BITS("carry.b64", uint32_t, c > 1 ? got : ((unsigned __int128)a + b + c) >> 64)
                                        BITS("borrow.b32", uint32_t, c > 1 ? got : a < b + c)
                                            BITS("dp2a.hi.s32.s32", uint32_t,
                                                 c + (int16_t)a * BYTE(b, 2) + (int16_t)(a >> 16) * BYTE(b, 3))
                                                BITS("dp4a.s32.s32", uint32_t,
                                                     c + BYTE(a, 0) * BYTE(b, 0) + BYTE(a, 1) * BYTE(b, 1) +
                                                         BYTE(a, 2) * BYTE(b, 2) + BYTE(a, 3) * BYTE(b, 3))}

/* The result of dividing by zero is not specified. */
TEST(division_truncates_and_never_traps){
    BITS("div.s32", uint32_t, b ? S(a) / S(b) : S(got)) BITS("rem.s32", uint32_t, b ? S(a) % S(b) : S(got))
        BITS("div.u32", uint32_t, b ? a / b : got) BITS("div.s64", uint64_t, b ? L(a) / L(b) : got)
            BITS("rem.u64", uint64_t, b ? a % b : got)}

TEST(shifts_clamp_and_bit_fields_follow_the_specification){
    BITS("shl.b32", uint32_t, b > 32 ? 0 : a << b) BITS("shr.u64", uint64_t, b > 63 ? 0 : a >> b) BITS(
        "shr.s32", uint32_t, S(a) >> (b > 32 ? 32 : b)) BITS("shr.s16", uint16_t, (int16_t)a >> (b > 16 ? 16 : b))
        BITS("shf.l.wrap.b32", uint32_t,
             b << c % 32 | a >> (32 - c % 32)) BITS("shf.r.clamp.b32", uint32_t, c >= 32 ? b : b << (32 - c) | a >> c)
            BITS("bfe.u32", uint32_t, extract(a, b, c, 31, false)) BITS("bfe.s32", uint32_t, extract(a, b, c, 31, true))
                BITS("bfe.s64", uint64_t, extract(a, b, c, 63, true)) BITS("bfi.b32", uint32_t, insert(a, b, c, e, 31))
                    BITS("bfi.b64", uint64_t, insert(a, b, c, e, 63))
                        BITS("prmt.b32", uint32_t, pick_bytes(b << 32 | a, c))
                            BITS("lop3.b32", uint32_t, look_up(a, b, c, e)) BITS("brev.b32", uint32_t, reversed(a, 32))
                                BITS("popc.b64", uint32_t, ones(a)) BITS("clz.b32", uint32_t, 32 - length_of(a))
                                    BITS("bfind.s64", uint32_t, length_of(L(a) < 0 ? ~a : a) - 1)}

TEST(float_arithmetic_rounds_in_each_mode){
    REAL("add.f32", 4, F, F(a) + F(b)) REAL("mul.f32", 4, F, F(a) * F(b)) REAL("div.f32", 4, F, F(a) / F(b))
        REAL("fma.f32", 4, F, fmaf(F(a), F(b), F(c))) REAL("sqrt.f32", 4, F, sqrtf(F(a)))
            REAL("sub.f64", 4, D, D(a) - D(b)) REAL("fma.f64", 4, D, fma(D(a), D(b), D(c)))
                EXPECT("fma.f32x2", 4, is_same_real(F(got >> 32), fmaf(F(a >> 32), F(b >> 32), F(c >> 32))))}

TEST(comparisons_treat_nan_and_signed_zero_as_specified){
    REAL("min.f32", 1, F, F(a) == 0 && F(b) == 0 ? F(a | b) : fminf(F(a), F(b)))
        REAL("max.f64", 1, D, D(a) == 0 && D(b) == 0 ? D(a & b) : fmax(D(a), D(b)))
            EXPECT("max.NaN.f32", 1, !isnan(F(got)) == (!isnan(F(a)) && !isnan(F(b))))
                REAL("copysign.f32", 1, F, F((a & 0x80000000) | (b & 0x7fffffff)))
                    BITS("setp.ne.f32", uint32_t, -(islessgreater(F(a), F(b)) != 0))
                        BITS("setp.geu.f32", uint32_t, -(isunordered(F(a), F(b)) || F(a) >= F(b)))
                            BITS("setp.lt.f16", uint32_t, -(H(a) < H(b)))
                                BITS("testp.subnormal.f32", uint32_t, -(fpclassify(F(a)) == FP_SUBNORMAL))}

/* A long double holds any integer exactly, so the cast from it rounds once. Zero has no sign to take from the mode. */
#define FROM_INTEGER(type, value) ((value) ? (type)(long double)(value) : 0)

TEST(conversions_round_and_saturate){
    REAL("cvt.f32.s32", 4, F, FROM_INTEGER(float, S(a))) REAL("cvt.f32.u32", 4, F, FROM_INTEGER(float, a))
        REAL("cvt.f32.u64", 4, F, FROM_INTEGER(float, a)) REAL("cvt.f64.u32", 4, D, FROM_INTEGER(double, a))
            REAL("cvt.f64.u64", 4, D, FROM_INTEGER(double, a)) REAL("cvt.f32.f64", 4, F, (float)D(a))
                REAL("rni.f32", 1, F, copysign(isinf(F(a)) ? F(a) : F(a) - remainder(F(a), 1), F(a)))
                    BITS("cvt.s32.f32", uint32_t, isnan(F(a)) ? 0 : clamped(F(a), INT32_MIN, INT32_MAX))
                        BITS("cvt.u32.f32", uint32_t, isnan(F(a)) ? 0 : clamped(F(a), 0, UINT32_MAX)) BITS(
                            "cvt.s32.f64", uint32_t, isnan(D(a)) ? 0x80000000 : clamped(D(a), INT32_MIN, INT32_MAX))
                            BITS("cvt.s64.f32", uint64_t,
                                 isnan(F(a)) ? 1ULL << 63 : clamped(F(a), INT64_MIN, INT64_MAX))
                                BITS("cvt.u64.f64", uint64_t, isnan(D(a)) ? 1ULL << 63 : clamped(D(a), 0, UINT64_MAX))
                                    REAL("cvt.rna.tf32.f32", 1, F, round_to((Format){11, -126}, F(a), round))}

TEST(sixteen_bit_floats_round_once) {
    REAL("cvt.f32.f16", 1, F, H(a))
    REAL("cvt.rn.f16.f32", 1, H, round_to(HALF, F(a), rint))
    REAL("cvt.rz.f16.f32", 1, H, round_to(HALF, F(a), trunc))
    REAL("cvt.rm.f16.f32", 1, H, round_to(HALF, F(a), floor))
    REAL("cvt.rp.f16.f32", 1, H, round_to(HALF, F(a), ceil))
    REAL("cvt.rn.bf16.f32", 1, B, round_to(BFLOAT, F(a), rint))
    REAL("cvt.rm.bf16.f32", 1, B, round_to(BFLOAT, F(a), floor))
    REAL("add.f16", 1, H, round_to(HALF, H(a) + H(b), rint))
    REAL("mul.bf16", 1, B, round_to(BFLOAT, B(a) * B(b), rint))
    REAL("fma.f16", 1, H, round_to(HALF, fma(H(a), H(b), H(c)), rint))
    REAL("sub.bf16x2", 1, B, round_to(BFLOAT, B(a) - B(b), rint))
    EXPECT("mul.f16x2", 1, is_same_real(H(got >> 16), round_to(HALF, H(a >> 16) * H(b >> 16), rint)))
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_agrees_with_the_portable_path),
        cmocka_unit_test(integer_arithmetic_wraps_and_widens),
        cmocka_unit_test(division_truncates_and_never_traps),
        cmocka_unit_test(shifts_clamp_and_bit_fields_follow_the_specification),
        cmocka_unit_test(float_arithmetic_rounds_in_each_mode),
        cmocka_unit_test(comparisons_treat_nan_and_signed_zero_as_specified),
        cmocka_unit_test(conversions_round_and_saturate),
        cmocka_unit_test(sixteen_bit_floats_round_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
