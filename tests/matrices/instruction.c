#include "tests/matrices/instruction.h"

#include "common/file.h"
#include "common/memory.h"
#include "evaluator/emulator/emulator.h"
#include "evaluator/emulator/lanes/lanes.h"
#include "tests/hardware/mirror.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

State machine;
Fault fault;
Matrices matrices;

static void append_moves(Text *text, const char *ptx, bool loading) {
    for (const char *at = strchr(ptx, '%'); at; at = strchr(at + 1, '%')) {
        if (at[1] != 'r' && at[1] != 'w') continue;
        int bits = at[1] == 'w' ? 64 : 32;
        long number = strtol(at + 2, NULL, 10), offset = number * (long)sizeof machine.registers[0];
        if (loading)
            text_printf(text, "ld.global.b%d %%%c%ld, [%%mine+%ld];\n", bits, at[1], number, offset);
        else
            text_printf(text, "st.global.b%d [%%mine+%ld], %%%c%ld;\n", bits, offset, at[1], number);
    }
}

static char *write_module(const char *ptx) {
    Error error;
    char *frame = file_read_text(TESTS_FOLDER "/matrices/instruction.ptx", 1 << 16, &error);
    assert_non_null(frame);
    Text text = {0};
    text_append_bytes(&text, frame, (size_t)(strstr(frame, "$LOADS") - frame));
    append_moves(&text, ptx, true);
    text_append(&text, ptx);
    append_moves(&text, ptx, false);
    text_append(&text, strstr(frame, "$STORES") + strlen("$STORES"));
    free(frame);
    return text_take(&text);
}

bool instruction_try(const char *ptx, uint32_t threads, uint32_t shared_bytes) {
    char *text = write_module(ptx);
    PtxModule *module = ptx_parse(text, "", &fault);
    free(text);
    Device *device = module ? emulator_open(module, &(EmulatorOptions){.threads = 1}, &fault) : NULL;
    if (!device) {
        fail_msg("%s: %s", ptx, fault.message);
        return false;
    }
    if (string_equals(getenv("WHET_VECTORS"), lanes_available(0)->name)) mirror_attach(device, module);
    Allocation allocation = {.buffer = BUFFER_FIRST_FREE, .bytes = sizeof machine, .role = ROLE_OUTPUT};
    assert_true(device->operations->allocate(device, &allocation, &fault));
    emulator_borrow(device, allocation.buffer, (char *)&machine);
    uint64_t parameters[] = {address_make(allocation.buffer, 0), shared_bytes};
    Launch launch = {.kernel = ptx_find_function(module, "one"),
                     .grid = {1, 1, 1},
                     .block = {threads, 1, 1},
                     .dynamic_shared = shared_bytes,
                     .parameters = (const uint8_t *)parameters,
                     .parameter_bytes = sizeof parameters,
                     .resident_blocks = 1};
    bool ran = device->operations->launch(device, &launch, &fault);
    device->operations->close(device);
    ptx_free(module);
    return ran;
}

void instruction_run(const char *ptx, uint32_t threads, uint32_t shared_bytes) {
    if (!instruction_try(ptx, threads, shared_bytes)) fail_msg("%.200s: %s", ptx, fault.message);
}

void append_registers(Text *text, int first, int count, bool wide) {
    for (int i = 0; i < count; i++) text_printf(text, "%s%%%c%d", i ? ", " : "{", wide ? 'w' : 'r', first + i);
    text_append(text, "}");
}

int run_on_every_path(const struct CMUnitTest *tests, size_t count) {
    int failures = 0;
    const LanePath *path;
    for (size_t i = 0; (path = lanes_available(i)); i++) {
        setenv("WHET_VECTORS", path->name, 1);
        failures += _cmocka_run_group_tests(path->name, tests, count, NULL, NULL);
    }
    return failures;
}

const Type *type_named(const char *name) {
    static const Type TYPES[] = {{"f16", 16, 5}, {"bf16", 16, 8}, {"tf32", 32, 8}, {"f32", 32, 8}, {"f64", 64, 11},
                                 {"e4m3", 8, 4}, {"e5m2", 8, 5},  {"s32", 32, 0},  {"s8", 8, 0},   {"u8", 8, 0},
                                 {"s4", 4, 0},   {"u4", 4, 0},    {"b1", 1, 0}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (string_starts_with(name, TYPES[i].name)) return &TYPES[i];
    return NULL;
}

static uint64_t low_bits(int count) { return UINT64_MAX >> (64 - count); }

double type_decode(const Type *type, uint64_t bits) {
    bool negative = bits >> (type->bits - 1) & 1;
    if (!type->exponent_bits) return (double)bits - (negative && type->name[0] == 's' ? ldexp(1, type->bits) : 0);
    int places = type->bits - 1 - type->exponent_bits, top = (1 << type->exponent_bits) - 1;
    int exponent = (int)(bits >> places) & top;
    uint64_t fraction = bits & low_bits(places);
    double magnitude =
        ldexp((exponent ? 1 : 0) + ldexp((double)fraction, -places), (exponent ? exponent : 1) - top / 2);
    /* An e4m3 has no infinity, and one NaN. */
    if (exponent == top && (type->exponent_bits != 4 || fraction == 7)) magnitude = fraction ? NAN : INFINITY;
    return negative ? -magnitude : magnitude;
}

uint64_t type_encode(const Type *type, double value) {
    if (!type->exponent_bits || value == 0) return (uint64_t)(int64_t)value & low_bits(type->bits);
    int places = type->bits - 1 - type->exponent_bits, exponent;
    uint64_t fraction = (uint64_t)ldexp(2 * frexp(fabs(value), &exponent) - 1, places);
    uint64_t biased = (uint64_t)(exponent + (1 << (type->exponent_bits - 1)) - 2);
    return (uint64_t)(value < 0) << (type->bits - 1) | biased << places | fraction;
}

uint32_t draw_below(uint32_t limit) {
    static uint64_t seed;
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(seed >> 33) % limit;
}

double type_draw(const Type *type) {
    if (type->exponent_bits) return ((double)draw_below(15) - 7) / 4;
    return type->bits == 32 ? (double)draw_below(1 << 30) - (1 << 29) : type_decode(type, draw_below(1U << type->bits));
}

static int per_register(const Type *type) { return type->bits == 64 ? 1 : 32 / type->bits; }

void element_set(const Type *type, int first, int thread, int index, double value) {
    uint64_t *word = &machine.registers[first + index / per_register(type)][thread];
    int shift = index % per_register(type) * type->bits;
    *word = (*word & ~(low_bits(type->bits) << shift)) | type_encode(type, value) << shift;
}

double element_get(const Type *type, int first, int thread, int index) {
    uint64_t word = machine.registers[first + index / per_register(type)][thread];
    return type_decode(type, word >> index % per_register(type) * type->bits & low_bits(type->bits));
}

int element_registers(const Type *type, int elements) { return elements / per_register(type); }

Place place_in_a(const Type *type, int rows, int lane, int index) {
    int run = per_register(type), reg = index / run, lower = rows == 16 && reg % 2;
    return (Place){lane / 4 + 8 * lower, lane % 4 * run + index % run + 4 * run * (rows == 16 ? reg / 2 : reg)};
}

Place place_in_b(const Type *type, int lane, int index) {
    Place turned = place_in_a(type, 8, lane, index);
    return (Place){turned.column, turned.row};
}

Place place_in_sum(int rows, int lane, int index) { return place_in_a(type_named("f16"), rows, lane, index); }

void matrices_draw(int m, int n, int k, const char *types) {
    Matrices *all = &matrices;
    const Type **each[] = {&all->d_type, &all->a_type, &all->b_type, &all->c_type};
    for (size_t i = 0; i < 4; i++) {
        *each[i] = type_named(types) ? type_named(types) : all->d_type;
        types += strcspn(types, ".");
        types += *types == '.';
    }
    all->m = m;
    all->n = n;
    all->k = k;
    for (int row = 0; row < m; row++) {
        for (int i = 0; i < k; i++) all->kept[row][i] = all->a[row][i] = type_draw(all->a_type);
        for (int column = 0; column < n; column++) all->c[row][column] = type_draw(all->c_type);
    }
    for (int i = 0; i < k; i++)
        for (int column = 0; column < n; column++) all->b[i][column] = type_draw(all->b_type);
}

/* PTX ISA, section 9.7.14.6.2. Each chunk of a row has 4 bits. A lane has 4 chunks of two rows for elements of 16 bits
 * and more, and otherwise 8 chunks of one. */
static void put_indices(int row, int chunk, int chunks, int selector, uint64_t indices) {
    bool two_rows = matrices.a_type->bits >= 16;
    int lower = row / 8 % 2, lanes = chunks / 4;
    int lane = selector * lanes + (two_rows ? chunk / 4 : chunk / 8 * 2 + lower);
    int shift = two_rows ? chunk % 4 * 4 + 16 * lower : chunk % 8 * 4;
    uint64_t *word = &machine.registers[FIRST_OTHER][row / 16 * 32 + row % 8 * 4 + lane];
    *word = (*word & ~(15ULL << shift)) | indices << shift;
}

void matrices_make_sparse(int selector) {
    static const int PAIRS[][2] = {{0, 1}, {2, 3}, {0, 2}, {0, 3}, {1, 2}, {1, 3}};
    int bits = matrices.a_type->bits, width = bits == 32 ? 2 : bits == 4 ? 8 : 4;
    for (int row = 0; row < matrices.m; row++) {
        double *kept = matrices.kept[row];
        for (int chunk = 0; chunk < matrices.k / width; chunk++) {
            const int *pair = PAIRS[draw_below(bits == 32 ? 2 : 6)];
            put_indices(row, chunk, matrices.k / width, selector, (uint64_t)(pair[0] | pair[1] << 2));
            for (int i = 0; i < width; i++) {
                double *value = &matrices.a[row][chunk * width + i];
                if (4 * i / width == pair[0] || 4 * i / width == pair[1])
                    *kept++ = *value;
                else
                    *value = 0;
            }
        }
    }
}

double matrices_product(Place place) {
    double sum = 0;
    for (int k = 0; k < matrices.k; k++) sum += matrices.a[place.row][k] * matrices.b[k][place.column];
    return sum;
}
