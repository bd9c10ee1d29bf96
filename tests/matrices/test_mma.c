#include "common/memory.h"
#include "tests/matrices/instruction.h"

#include <math.h>
#include <stdlib.h>

enum { DENSE = -1 };

static void fill_fragments(bool sparse) {
    const Matrices *all = &matrices;
    for (int lane = 0; lane < 32; lane++) {
        for (int i = 0; i < all->m * all->k / (sparse ? 64 : 32); i++) {
            Place at = place_in_a(all->a_type, all->m, lane, i);
            element_set(all->a_type, FIRST_A, lane, i, (sparse ? all->kept : all->a)[at.row][at.column]);
        }
        for (int i = 0; i < all->k / 4; i++) {
            Place at = place_in_b(all->b_type, lane, i);
            element_set(all->b_type, FIRST_B, lane, i, all->b[at.row][at.column]);
        }
        for (int i = 0; i < all->m / 4; i++) {
            Place at = place_in_sum(all->m, lane, i);
            element_set(all->c_type, FIRST_C, lane, i, all->c[at.row][at.column]);
        }
    }
}

/* `elements` are those that a lane has of D, A, B and C. */
static void run_form(const char *opcode, const int *elements, int selector) {
    static const int FIRSTS[] = {FIRST_D, FIRST_A, FIRST_B, FIRST_C};
    const Type *types[] = {matrices.d_type, matrices.a_type, matrices.b_type, matrices.c_type};
    Text text = {0};
    text_append(&text, opcode);
    for (size_t i = 0; i < 4; i++) {
        text_append(&text, i ? ", " : " ");
        append_registers(&text, FIRSTS[i], element_registers(types[i], elements[i]), types[i]->bits == 64);
    }
    if (selector != DENSE) text_printf(&text, ", %%r%d, %d", FIRST_OTHER, selector);
    text_append(&text, ";\n");
    instruction_run(text.data, 32, 0);
    text_free(&text);
}

/* On the registers as they are. */
static void run_mma(const char *types, int selector) {
    int m = matrices.m, k = matrices.k;
    char *opcode = string_format("mma%s.sync.aligned.m%dn8k%d.row.col.%s",
                                 selector == DENSE ? "" : ".sp::ordered_metadata", m, k, types);
    run_form(opcode, (int[]){m / 4, m * k / (selector == DENSE ? 32 : 64), k / 4, m / 4}, selector);
    free(opcode);
}

static double differing_bits(Place at) {
    double count = 0;
    for (int k = 0; k < matrices.k; k++) count += matrices.a[at.row][k] != matrices.b[k][at.column];
    return count;
}

static void assert_sums(const char *types) {
    for (int lane = 0; lane < 32; lane++) {
        for (int i = 0; i < matrices.m / 4; i++) {
            Place at = place_in_sum(matrices.m, lane, i);
            double got = element_get(matrices.d_type, FIRST_D, lane, i);
            double sum = (strstr(types, "xor") ? differing_bits : matrices_product)(at) + matrices.c[at.row][at.column];
            if (strstr(types, "satfinite")) sum = fmax(INT32_MIN, fmin(INT32_MAX, sum));
            if (!matrices.d_type->exponent_bits) sum = (int32_t)(uint32_t)(int64_t)sum;
            if (got != sum)
                fail_msg("m%dn8k%d.%s: [%d][%d] is %g, not %g", matrices.m, matrices.k, types, at.row, at.column, got,
                         sum);
        }
    }
}

static void assert_mma(int m, int k, const char *types, int selector) {
    matrices_draw(m, 8, k, types);
    if (selector != DENSE) matrices_make_sparse(selector);
    fill_fragments(selector != DENSE);
    run_mma(types, selector);
    assert_sums(types);
}

/* Each has the K of a form with one register of B, and another with twice that. */
static const struct {
    const char *types;
    int k;
    bool has_8_rows, has_sparse;
} FORMS[] = {
    {"f32.f16.f16.f32", 8, false, true},
    {"f16.f16.f16.f16", 8, false, true},
    {"f32.bf16.bf16.f32", 8, false, true},
    {"f32.tf32.tf32.f32", 4, false, true},
    {"f32.e4m3.e4m3.f32", 16, false, false},
    {"f32.e4m3.e5m2.f32", 16, false, false},
    {"f16.e5m2.e4m3.f16", 16, false, false},
    {"s32.s8.s8.s32", 16, true, true},
    {"s32.s8.u8.s32", 16, true, true},
    {"s32.u8.u8.s32.satfinite", 16, true, true},
    {"s32.s4.s4.s32", 32, true, true},
    {"s32.u4.s4.s32", 32, true, true},
    {"s32.b1.b1.s32.and.popc", 128, true, false},
    {"s32.b1.b1.s32.xor.popc", 128, true, false},
    {"f64.f64.f64.f64", 4, true, false},
};

TEST(mma_multiplies_in_every_dense_shape_and_type) {
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (FORMS[i].has_8_rows) assert_mma(8, FORMS[i].k, FORMS[i].types, DENSE);
        assert_mma(16, FORMS[i].k, FORMS[i].types, DENSE);
        assert_mma(16, 2 * FORMS[i].k, FORMS[i].types, DENSE);
    }
    assert_mma(16, 16, "f64.f64.f64.f64", DENSE);
}

TEST(a_sparse_a_takes_its_indices_from_the_selected_lanes) {
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        int selectors = !FORMS[i].has_sparse ? 0 : FORMS[i].k <= 8 ? 4 : 2;
        for (int selector = 0; selector < selectors; selector++) {
            assert_mma(16, 2 * FORMS[i].k, FORMS[i].types, selector);
            assert_mma(16, 4 * FORMS[i].k, FORMS[i].types, selector / 2);
        }
    }
    assert_mma(16, 64, "f32.e5m2.e4m3.f32", 0);
}

TEST(integer_sums_wrap_unless_they_saturate) {
    static const char *const TYPES[] = {"s32.s8.s8.s32", "s32.s8.s8.s32.satfinite", "s32.s4.u4.s32.satfinite"};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        matrices_draw(16, 8, 32, TYPES[i]);
        for (int j = 0; j < 128; j++) matrices.c[j / 8][j % 8] = j % 3 ? INT32_MAX - j : INT32_MIN + j;
        fill_fragments(false);
        run_mma(TYPES[i], DENSE);
        assert_sums(TYPES[i]);
    }
}

/* Row r of A starts with patterns[r] and is otherwise 0, B starts with a 1, and C is 0. */
static void multiply_by_one(const char *types, int k, const uint32_t *patterns) {
    matrices_draw(16, 8, k, types);
    memset(machine.registers, 0, FIRST_D * sizeof machine.registers[0]);
    for (size_t row = 0; row < 16; row++) machine.registers[FIRST_A + row / 8][row % 8 * 4] = patterns[row];
    element_set(matrices.b_type, FIRST_B, 0, 0, 1);
    run_mma(types, DENSE);
}

static void assert_widened(const char *types, int k, uint32_t first, uint32_t step, uint32_t ignored) {
    uint32_t patterns[16];
    for (uint32_t row = 0; row < 16; row++) patterns[row] = first + row * step;
    multiply_by_one(types, k, patterns);
    for (int row = 0; row < 16; row++) {
        double got = element_get(matrices.d_type, FIRST_D, row % 8 * 4, row / 8 * 2);
        double value = type_decode(matrices.a_type, patterns[row] & ~ignored);
        if (isnan(value) ? !isnan(got) : got != value)
            fail_msg("%s: %#x is %g, not %g", types, patterns[row], got, value);
    }
}

TEST(subnormals_infinities_and_nans_keep_their_values) {
    for (uint32_t first = 0; first < 256; first += 16) {
        assert_widened("f32.e4m3.e4m3.f32", 32, first, 1, 0);
        assert_widened("f16.e5m2.e5m2.f16", 32, first, 1, 0);
    }
    for (uint32_t sign = 0; sign <= 0x8000; sign += 0x8000) {
        assert_widened("f32.f16.f16.f32", 16, sign, 0x4f, 0);
        assert_widened("f32.f16.f16.f32", 16, sign + 0x7bf8, 1, 0);
        assert_widened("f32.bf16.bf16.f32", 16, sign + 0x7f78, 1, 0);
    }
}

TEST(tf32_ignores_the_low_13_bits) { assert_widened("f32.tf32.tf32.f32", 8, 0x3f800000, 0xfff, 0x1fff); }

TEST(an_fp16_sum_is_rounded_to_even_and_has_one_nan) {
    multiply_by_one("f16.f16.f16.f16", 16, (const uint32_t[16]){0x3c00, 0x3c00, 0x7bff, 0xfe01});
    /* 1 + 2048, 1 + 2050, and 65504 + 16. */
    machine.registers[FIRST_C][0] = 0x6800;
    machine.registers[FIRST_C][4] = 0x6801;
    machine.registers[FIRST_C][8] = 0x4c00;
    run_mma("f16.f16.f16.f16", DENSE);
    static const uint32_t SUMS[] = {0x6800, 0x6802, 0x7c00, 0x7fff};
    for (size_t row = 0; row < 4; row++) assert_int_equal(machine.registers[FIRST_D][4 * row] & 0xffff, SUMS[row]);
}

TEST(doubles_round_as_the_modifier_says) {
    static const struct {
        const char *types;
        double sums[2];
    } CASES[] = {{"f64.f64.f64.f64.rn", {1, 1}},
                 {"f64.f64.f64.f64.rz", {1, 1 - 0x1p-53}},
                 {"f64.f64.f64.f64.rm", {1, 1 - 0x1p-53}},
                 {"f64.f64.f64.f64.rp", {1 + 0x1p-52, 1}}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        matrices_draw(8, 8, 4, CASES[i].types);
        for (int k = 0; k < 4; k++) matrices.a[0][k] = k ? 0 : 0x1p-60;
        matrices.c[0][0] = matrices.c[0][1] = matrices.b[0][0] = 1;
        matrices.b[0][1] = -1;
        fill_fragments(false);
        run_mma(CASES[i].types, DENSE);
        for (int j = 0; j < 2; j++) assert_true(element_get(matrices.d_type, FIRST_D, 0, j) == CASES[i].sums[j]);
    }
}

/* PTX ISA, section 9.7.14.5.1. The four products take their rows of A and C, and columns of B, 8 further on each. */
static Place place_in_quad_sum(const Type *type, int lane, int i) {
    int first = lane % 16 / 4 * 8, high = lane < 16 ? 0 : 4;
    if (type->bits == 16) return (Place){first + lane % 4 + high, first + i};
    return (Place){first + (lane & 1) + (i & 2) + high, first + (i & 4) + (lane & 2) + (i & 1)};
}

static void assert_quad_pairs(bool a_by_rows, bool b_by_rows, const char *types) {
    const Matrices *all = &matrices;
    matrices_draw(32, 32, 4, types);
    for (int lane = 0; lane < 32; lane++) {
        int first = lane % 16 / 4 * 8 + (lane < 16 ? 0 : 4), own = lane % 4;
        for (int i = 0; i < 4; i++) {
            element_set(all->a_type, FIRST_A, lane, i, a_by_rows ? all->a[first + own][i] : all->a[first + i][own]);
            element_set(all->b_type, FIRST_B, lane, i, b_by_rows ? all->b[own][first + i] : all->b[i][first + own]);
        }
        for (int i = 0; i < 8; i++) {
            Place at = place_in_quad_sum(all->c_type, lane, i);
            element_set(all->c_type, FIRST_C, lane, i, all->c[at.row][at.column]);
        }
    }
    char *opcode =
        string_format("mma.sync.aligned.m8n8k4.%s.%s.%s", a_by_rows ? "row" : "col", b_by_rows ? "row" : "col", types);
    run_form(opcode, (int[]){8, 4, 4, 8}, DENSE);
    for (int i = 0; i < 256; i++) {
        Place at = place_in_quad_sum(all->d_type, i / 8, i % 8);
        if (element_get(all->d_type, FIRST_D, i / 8, i % 8) != matrices_product(at) + all->c[at.row][at.column])
            fail_msg("%s: element %d of lane %d is wrong", opcode, i % 8, i / 8);
    }
    free(opcode);
}

TEST(m8n8k4_of_fp16_is_four_products) {
    for (int layouts = 0; layouts < 4; layouts++) {
        assert_quad_pairs(layouts / 2, layouts % 2, "f16.f16.f16.f16");
        assert_quad_pairs(layouts / 2, layouts % 2, "f32.f16.f16.f16");
        assert_quad_pairs(layouts / 2, layouts % 2, "f32.f16.f16.f32");
    }
}

TEST(a_result_may_overwrite_any_input) {
    matrices_draw(16, 8, 8, "f32.f16.f16.f32");
    fill_fragments(false);
    instruction_run("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%r19, %r8, %r1, %r16}, {%r0, %r1}, {%r8}, "
                    "{%r16, %r17, %r18, %r19};",
                    32, 0);
    static const size_t RESULTS[] = {19, 8, 1, 16};
    for (size_t i = 0; i < 4; i++)
        memcpy(machine.registers[FIRST_D + i], machine.registers[RESULTS[i]], sizeof machine.registers[0]);
    assert_sums("f32.f16.f16.f32");
}

TEST(movmatrix_transposes_a_register) {
    const Type *type = type_named("f16");
    for (int i = 0; i < 64; i++) element_set(type, 0, i / 2, i % 2, i);
    instruction_run("movmatrix.sync.aligned.m8n8.trans.b16 %r0, %r0;", 32, 0);
    for (int i = 0; i < 64; i++) assert_int_equal(element_get(type, 0, i / 2, i % 2), i % 8 * 8 + i / 8);
}

#define SUMS "{%r0, %r1, %r2, %r3}"

TEST(a_form_that_does_not_exist_is_unsupported) {
    static const char *const CASES[] = {
        "mma.sync.aligned.m16n8k64.row.col.f32.f16.f16.f32 " SUMS ", " SUMS ", {%r4, %r5}, " SUMS ";",
        "mma.sync.aligned.m4294967312n8k16.row.col.f32.f16.f16.f32 " SUMS ", " SUMS ", {%r4, %r5}, " SUMS ";",
        "mma.sync.aligned.m16n8k16.col.col.f32.f16.f16.f32 " SUMS ", " SUMS ", {%r4, %r5}, " SUMS ";",
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.s8.f32 " SUMS ", " SUMS ", {%r4, %r5}, " SUMS ";",
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 " SUMS ", " SUMS ", {%r4}, " SUMS ";",
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 " SUMS ", " SUMS ";",
        "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e2m1.f32 " SUMS ", " SUMS ", {%r4, %r5}, " SUMS ";",
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%r0, %r1}, {%r2}, {%r3}, {%r0, %r1};",
        "mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 " SUMS ", " SUMS ", " SUMS ", " SUMS ", %r4, 2;",
        "mma.sp.sync.aligned.m8n8k4.row.col.f16.f16.f16.f16 " SUMS ", {%r4, %r5}, {%r4, %r5}, " SUMS ", %r4, 0;",
        "wmma.load.a.sync.aligned.col.m8n8k32.s4 {%r0}, [%w1];",
        "wmma.load.a.sync.aligned.row.m256n256k256.f16 " SUMS ", [%w4];",
        "wmma.store.a.sync.aligned.row.m16n16k16.bf16 [%w4], " SUMS ";",
        "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%r0, %r1}, [%r2];",
        "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r1}, [%r2];",
        "movmatrix.sync.aligned.m8n8.x1.b16 %r0, [%r1];",
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        if (instruction_try(CASES[i], 32, 0)) fail_msg("%s runs", CASES[i]);
        assert_string_equal(fault_kind_name(fault.kind), "unsupported");
        char *opcode = string_format("`%.*s`", (int)strcspn(CASES[i], " "), CASES[i]);
        assert_contains(fault.message, opcode);
        free(opcode);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mma_multiplies_in_every_dense_shape_and_type),
        cmocka_unit_test(a_sparse_a_takes_its_indices_from_the_selected_lanes),
        cmocka_unit_test(integer_sums_wrap_unless_they_saturate),
        cmocka_unit_test(subnormals_infinities_and_nans_keep_their_values),
        cmocka_unit_test(tf32_ignores_the_low_13_bits),
        cmocka_unit_test(an_fp16_sum_is_rounded_to_even_and_has_one_nan),
        cmocka_unit_test(doubles_round_as_the_modifier_says),
        cmocka_unit_test(m8n8k4_of_fp16_is_four_products),
        cmocka_unit_test(a_result_may_overwrite_any_input),
        cmocka_unit_test(movmatrix_transposes_a_register),
        cmocka_unit_test(a_form_that_does_not_exist_is_unsupported),
    };
    return run_on_every_path(tests, COUNT_OF(tests));
}
