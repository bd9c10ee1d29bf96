#include "common/memory.h"
#include "tests/matrices/instruction.h"

#include <stdlib.h>

enum { A_START = 0, B_START = 17408, A_DESCRIPTOR = FIRST_C, B_DESCRIPTOR = FIRST_C + 1, ACCUMULATE = FIRST_C + 2 };

/* How a matrix lies in shared memory. */
typedef struct {
    int swizzle; /* the bytes in a row of its pattern; 16 for none */
    bool transposed;
    int shift; /* the pattern starts this many times 128 bytes late */
    int skip;  /* the matrix starts this many bytes into each row */
} Storage;

typedef struct {
    int n, k;
    const char *types;
    Storage a, b; /* A is in registers if its swizzle is 0 */
    bool overwrites, negates_a, negates_b, sparse;
    int selector;
} Case;

/* Lays a matrix out in atoms of 8 rows, as the PTX ISA draws them (section 9.7.15.5.1.2), with gaps if it is small. A
 * row runs along K, or if transposed along M or N. Returns the descriptor. */
static uint64_t store_matrix(Storage storage, int start, const Type *type, int lines, int depth, bool is_b) {
    int rows = storage.transposed ? depth : lines, row_bits = (storage.transposed ? lines : depth) * type->bits;
    int width = storage.swizzle, atom = 8 * width, down = lines > 64 ? atom : 2 * atom, along = rows / 8 * down;
    start += 128 * storage.shift;
    for (int row = 0; row < rows; row++) {
        for (int bit = 0; bit < row_bits; bit += type->bits) {
            int line = storage.transposed ? bit / type->bits : row, k = storage.transposed ? row : bit / type->bits;
            int byte = storage.skip + bit / 8, piece = byte % width / 16 ^ row % 8 * width / 128;
            uint8_t *at =
                &machine
                     .shared[start + row / 8 * down + byte / width * along + row % 8 * width + piece * 16 + byte % 16];
            uint64_t bits = type_encode(type, is_b ? matrices.b[k][line] : matrices.kept[line][k]);
            if (type->bits == 1)
                *at = (uint8_t)((*at & ~(1 << bit % 8)) | bits << bit % 8);
            else
                memcpy(at, &bits, (size_t)type->bits / 8);
        }
    }
    bool swapped = storage.transposed && width == 16;
    uint64_t leading = (uint64_t)(swapped ? down : along), stride = (uint64_t)(swapped ? along : down);
    uint64_t mode = width == 128 ? 1 : width == 64 ? 2 : width == 32 ? 3 : 0;
    return (uint64_t)(start + storage.skip) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 |
           (uint64_t)storage.shift << 49 | mode << 62;
}

static Place place_in_group(Place in_warp, int thread) {
    return (Place){in_warp.row + thread / 32 * 16, in_warp.column};
}

static void prepare(const Case *test) {
    const Matrices *all = &matrices;
    matrices_draw(64, test->n, test->k, test->types);
    if (test->sparse) matrices_make_sparse(test->selector);
    int a_depth = test->k / (test->sparse ? 2 : 1);
    memset(machine.shared, 0xff, sizeof machine.shared);
    uint64_t a = test->a.swizzle ? store_matrix(test->a, A_START, all->a_type, 64, a_depth, false) : 0;
    uint64_t b = store_matrix(test->b, B_START, all->b_type, test->n, test->k, true);
    for (int thread = 0; thread < THREADS; thread++) {
        machine.registers[A_DESCRIPTOR][thread] = a;
        machine.registers[B_DESCRIPTOR][thread] = b;
        machine.registers[ACCUMULATE][thread] = !test->overwrites;
        for (int i = 0; i < a_depth / 2; i++) {
            Place at = place_in_group(place_in_a(all->a_type, 16, thread % 32, i), thread);
            element_set(all->a_type, FIRST_A, thread, i, all->kept[at.row][at.column]);
        }
        for (int i = 0; i < test->n / 2; i++) {
            Place at = place_in_group(place_in_sum(16, thread % 32, i), thread);
            element_set(all->d_type, FIRST_D, thread, i, all->c[at.row][at.column]);
        }
    }
}

static bool try_case(const Case *test, uint32_t threads, uint32_t shared_bytes) {
    Text text = {0};
    /* On a GPU a block's shared memory does not start at address 0. */
    text_printf(&text, "shr.u32 %%place, %%start, 4;\nmad.wide.u32 %%a, %%place, 1, %%w%d;\n", A_DESCRIPTOR);
    text_printf(&text, "mad.wide.u32 %%b, %%place, 1, %%w%d;\n", B_DESCRIPTOR);
    text_printf(&text, "setp.ne.b32 %%keep, %%r%d, 0;\nwgmma.fence.sync.aligned;\n", ACCUMULATE);
    text_printf(&text, "wgmma.mma_async%s.sync.aligned.m64n%dk%d.%s ", test->sparse ? ".sp" : "", test->n, test->k,
                test->types);
    append_registers(&text, FIRST_D, element_registers(matrices.d_type, test->n / 2), false);
    text_append(&text, ", ");
    if (test->a.swizzle)
        text_append(&text, "%a");
    else
        append_registers(&text, FIRST_A, 4, false);
    text_append(&text, ", %b");
    if (test->sparse) text_printf(&text, ", %%r%d, %d", FIRST_OTHER, test->selector);
    text_append(&text, ", %keep");
    if (matrices.a_type->exponent_bits)
        text_printf(&text, ", %d, %d", 1 - 2 * test->negates_a, 1 - 2 * test->negates_b);
    if (matrices.a_type->bits == 16 && test->a.swizzle) text_printf(&text, ", %d", test->a.transposed);
    if (matrices.a_type->bits == 16) text_printf(&text, ", %d", test->b.transposed);
    text_append(&text, ";\nwgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;\n");
    bool ran = instruction_try(text.data, threads, shared_bytes);
    text_free(&text);
    return ran;
}

static void assert_case(Case test) {
    prepare(&test);
    if (!try_case(&test, THREADS, SHARED_BYTES)) fail_msg("%s", fault.message);
    for (int thread = 0; thread < THREADS; thread++) {
        for (int i = 0; i < test.n / 2; i++) {
            Place at = place_in_group(place_in_sum(16, thread % 32, i), thread);
            double got = element_get(matrices.d_type, FIRST_D, thread, i);
            double sum = matrices_product(at) * (test.negates_a == test.negates_b ? 1 : -1) +
                         (test.overwrites ? 0 : matrices.c[at.row][at.column]);
            if (got != sum)
                fail_msg("n%dk%d.%s, swizzles %d and %d: [%d][%d] is %g, not %g", test.n, test.k, test.types,
                         test.a.swizzle, test.b.swizzle, at.row, at.column, got, sum);
        }
    }
}

#define SWIZZLED(bytes, ...)                                                                                           \
    { .swizzle = (bytes), __VA_ARGS__ }

TEST(wgmma_multiplies_every_type_from_registers_or_shared_memory) {
    static const struct {
        int k;
        const char *types;
    } FORMS[] = {{16, "f32.f16.f16"},   {16, "f16.f16.f16"},   {16, "f32.bf16.bf16"},       {8, "f32.tf32.tf32"},
                 {32, "f32.e4m3.e5m2"}, {32, "f16.e5m2.e4m3"}, {32, "s32.u8.s8.satfinite"}, {32, "s32.s8.s8"}};
    for (int a = 0; a <= 64; a += 64) {
        for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
            Case test = {24, FORMS[i].k, FORMS[i].types, SWIZZLED(a), .b = SWIZZLED(128)};
            assert_case(test);
            test.k *= 2;
            test.sparse = true;
            test.selector = a && FORMS[i].k <= 16;
            assert_case(test);
        }
        assert_case((Case){16, 256, "s32.b1.b1.and.popc", SWIZZLED(a), .b = SWIZZLED(16)});
    }
}

TEST(n_is_any_multiple_of_8) {
    for (int n = 8; n <= 256; n += n < 72 ? 8 : 184) assert_case((Case){n, 16, "f32.bf16.bf16", .b = SWIZZLED(128)});
}

TEST(each_swizzle_is_read_along_k_or_transposed) {
    for (int bytes = 16; bytes <= 128; bytes *= 2)
        for (int i = 0; i < 4; i++)
            assert_case((Case){136, 16, "f32.f16.f16", SWIZZLED(bytes, .transposed = i / 2),
                               .b = SWIZZLED(bytes, .transposed = i % 2)});
}

TEST(a_descriptor_may_start_within_a_swizzle_pattern) {
    for (int skip = 32; skip < 128; skip += 32)
        assert_case((Case){16, 16, "f32.f16.f16", SWIZZLED(64, .skip = skip % 64), .b = SWIZZLED(128, .skip = skip)});
    assert_case((Case){32, 16, "f32.f16.f16", .b = SWIZZLED(128, .transposed = true, .skip = 64)});
}

TEST(the_base_offset_says_where_a_pattern_starts) {
    for (int bytes = 32; bytes <= 128; bytes *= 2)
        assert_case((Case){16, 16, "f32.f16.f16", SWIZZLED(bytes, .shift = 3),
                           .b = SWIZZLED(bytes, .transposed = true, .shift = 5)});
}

TEST(the_scales_negate_a_factor_or_drop_the_old_sum) {
    for (int i = 0; i < 8; i++)
        assert_case((Case){8, 16, "f32.f16.f16", .b = SWIZZLED(32), .overwrites = i & 1, .negates_a = i & 2,
                           .negates_b = i & 4});
    assert_case((Case){8, 32, "f16.e4m3.e4m3", .b = SWIZZLED(32), .overwrites = true, .negates_b = true});
    assert_case((Case){8, 32, "s32.u8.u8", .b = SWIZZLED(32), .overwrites = true});
}

static void assert_refused(bool ran, const char *kind, const char *part) {
    assert_false(ran);
    assert_contains(fault.message, part);
    assert_string_equal(fault_kind_name(fault.kind), kind);
}

TEST(a_misused_wgmma_is_a_flaw) {
    Case test = {8, 16, "f32.f16.f16", SWIZZLED(32), .b = SWIZZLED(32)};
    uint32_t end = B_START + 8 * 32;
    prepare(&test);
    assert_true(try_case(&test, THREADS, end));
    assert_refused(try_case(&test, THREADS, end - 16), "out_of_bounds", "descriptor of B");
    assert_refused(try_case(&test, THREADS, 0), "out_of_bounds", "descriptor of A");
    assert_refused(try_case(&test, 96, end), "barrier_divergence", "whole warpgroup");
    assert_refused(try_case(&test, 127, end), "barrier_divergence", "whole warpgroup");
    machine.registers[B_DESCRIPTOR][63]--;
    assert_refused(try_case(&test, THREADS, end), "barrier_divergence", "different descriptors");
}

TEST(a_form_that_does_not_exist_is_unsupported) {
    static const char *const CASES[] = {
        "m64n8k32.f32.f16.f16 {%r0, %r1, %r2, %r3}, %w4, %w5, 1, 1, 1, 0, 0",
        "m64n264k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, %w4, %w5, 1, 1, 1, 0, 0",
        "m64n16k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, %w4, %w5, 1, 1, 1, 0, 0",
        "m64n8k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, {%r4, %r6}, %w5, 1, 1, 1, 0",
        "m64n8k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, %w4, %w5, 1, 2, 1, 0, 0",
        "m64n8k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, %w4, %w5, 1",
        "m64n8k8.f32.tf32.tf32 {%r0, %r1, %r2, %r3}, %w4, %w5, 1, 1, 1, 0, 1",
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *ptx = string_format("wgmma.mma_async.sync.aligned.%s;", CASES[i]);
        assert_refused(instruction_try(ptx, THREADS, SHARED_BYTES), "unsupported", "wgmma.mma_async");
        free(ptx);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wgmma_multiplies_every_type_from_registers_or_shared_memory),
        cmocka_unit_test(n_is_any_multiple_of_8),
        cmocka_unit_test(each_swizzle_is_read_along_k_or_transposed),
        cmocka_unit_test(a_descriptor_may_start_within_a_swizzle_pattern),
        cmocka_unit_test(the_base_offset_says_where_a_pattern_starts),
        cmocka_unit_test(the_scales_negate_a_factor_or_drop_the_old_sum),
        cmocka_unit_test(a_misused_wgmma_is_a_flaw),
        cmocka_unit_test(a_form_that_does_not_exist_is_unsupported),
    };
    return run_on_every_path(tests, COUNT_OF(tests));
}
