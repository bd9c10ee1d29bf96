/* Runs a few lines of PTX on registers and shared memory that a test has filled, and has the number formats and
 * fragment layouts of the PTX ISA for the test to do that with. */
#pragma once

#include "common/text.h"
#include "evaluator/fault.h"
#include "tests/support/test.h"

enum { SHARED_BYTES = 65536, REGISTERS = 160, THREADS = 128 };

/* Where tests keep each operand, as %rN or as the 64-bit %wN. D comes last, since it can be 128 long. */
enum { FIRST_A = 0, FIRST_B = 8, FIRST_C = 16, FIRST_OTHER = 24, FIRST_D = 32 };

typedef struct {
    uint8_t shared[SHARED_BYTES];
    uint64_t registers[REGISTERS][THREADS];
} State;

/* Before and after a run. */
extern State machine;
extern Fault fault;

/* Each of %rN and %wN that the text names is loaded before it and stored after. */
bool instruction_try(const char *ptx, uint32_t threads, uint32_t shared_bytes);
void instruction_run(const char *ptx, uint32_t threads, uint32_t shared_bytes);

/* Appends "{%r8, %r9}". */
void append_registers(Text *text, int first, int count, bool wide);

/* Runs the tests on each vector path that this CPU has. */
int run_on_every_path(const struct CMUnitTest *tests, size_t count);

typedef struct {
    const char *name;
    int bits;
    int exponent_bits; /* 0 for an integer */
} Type;

/* The type that a text starts with, or NULL. */
const Type *type_named(const char *name);
double type_decode(const Type *type, uint64_t bits);
/* The value must be one that the type has. */
uint64_t type_encode(const Type *type, double value);
/* Any value of a narrow integer; otherwise one so small and round that no sum of products is rounded. */
double type_draw(const Type *type);
uint32_t draw_below(uint32_t limit);

/* A thread's elements, from the low bits of its first register on. */
void element_set(const Type *type, int first, int thread, int index, double value);
double element_get(const Type *type, int first, int thread, int index);
/* How many registers hold that many elements. */
int element_registers(const Type *type, int elements);

typedef struct {
    int row, column;
} Place;

/* Which element of A, B or a sum a lane has at an index (PTX ISA, section 9.7.14.5). `rows` is M. */
Place place_in_a(const Type *type, int rows, int lane, int index);
Place place_in_b(const Type *type, int lane, int index);
Place place_in_sum(int rows, int lane, int index);

enum { MAX_M = 64, MAX_N = 256, MAX_K = 256 };

typedef struct {
    int m, n, k;
    const Type *d_type, *a_type, *b_type, *c_type;
    double a[MAX_M][MAX_K], b[MAX_K][MAX_N], c[MAX_M][MAX_N];
    double kept[MAX_M][MAX_K]; /* A without the zeros that a sparse form leaves out */
} Matrices;

extern Matrices matrices;

/* `types` is as in an opcode: "f32.f16.f16.f32". C is like D if it goes unnamed. */
void matrices_draw(int m, int n, int k, const char *types);
/* Zeroes half of A, and puts the indices of the rest in the register FIRST_OTHER of the lanes that `selector` names. */
void matrices_make_sparse(int selector);
/* An element of A B. */
double matrices_product(Place place);
