#include "evaluator/audit/inputs.h"

#include "common/floats.h"
#include "common/text.h"

#include <math.h>

typedef struct {
    size_t column, row;
    uint64_t row_bits; /* random, and the same along a row */
    uint64_t bits;     /* random */
} Draw;

static inline float unit(uint64_t bits) { return (float)(bits & 0xffffff) * 0x1p-24f; }

/* The sum of two uniform numbers: in (-2, 2), with a standard deviation of 0.8. */
static inline float bell(uint64_t bits) { return 2 * (unit(bits) + unit(bits >> 24)) - 2 + 0x1p-24f; }

static inline float draw_value(Distribution distribution, const Draw *draw) {
    float value = bell(draw->bits), along = (float)draw->column / (float)draw->row;
    switch (distribution) {
    case INPUTS_SIGNED: return 2 * value;
    case INPUTS_POSITIVE: return unit(draw->bits);
    case INPUTS_LARGE: return 64 * value;
    case INPUTS_SMALL: return 1e-3f * value;
    case INPUTS_NEGATIVE: return -128 * (draw->row_bits & 1 ? 0.85f + 0.15f * unit(draw->bits) : unit(draw->bits));
    case INPUTS_SPIKES: return draw->bits >> 58 ? (float)(draw->bits >> 57 & 1) * 0.01f * value : 50 * value;
    case INPUTS_MIXED_ROWS: return ldexpf(value, (int)(draw->row_bits % 16) - 10);
    case INPUTS_PEAKS: return draw->column == draw->row_bits % draw->row ? 110 + value : value;
    /* A row keeps one sign. Were its halves to cancel, partial sums would be far larger than the oracle allows for. */
    case INPUTS_RAMPS:
        return (draw->row_bits & 1 ? 16.0f : -16.0f) * (draw->row_bits & 2 ? along : 1 - along) + 0.25f * value;
    }
    return value;
}

/* `largest` bounds what draw_value gives. */
static const struct {
    const char *description;
    float largest;
} DISTRIBUTIONS[] = {
    [INPUTS_SIGNED] = {"signed inputs up to 4", 4},
    [INPUTS_POSITIVE] = {"inputs in [0, 1)", 1},
    [INPUTS_LARGE] = {"large signed inputs", 128},
    [INPUTS_SMALL] = {"signed inputs around 1e-3", 2e-3f},
    [INPUTS_NEGATIVE] = {"large negative inputs", 128},
    [INPUTS_SPIKES] = {"inputs near zero with a few large spikes", 100},
    [INPUTS_MIXED_ROWS] = {"rows of very different scales", 64},
    [INPUTS_RAMPS] = {"rows that rise or fall", 16.5f},
    [INPUTS_PEAKS] = {"one large value in each row", 112},
};

const char *inputs_describe(Distribution distribution) { return DISTRIBUTIONS[distribution].description; }

enum { BATCH = 256, STREAMS = 8 };

/* Marsaglia's xorshift128 ("Xorshift RNGs", 2003), several side by side. It has no multiplication, so its loops
 * vectorise on any CPU. */
typedef struct {
    uint32_t words[4][STREAMS];
} Streams;

/* Replaces the oldest word of each stream, and adds it to `sums` as a number in [0, 1). */
static inline void advance(Streams *restrict streams, size_t oldest, float *restrict sums) {
    for (size_t i = 0; i < STREAMS; i++) {
        uint32_t old = streams->words[oldest][i], last = streams->words[(oldest + 3) % 4][i];
        old ^= old << 11;
        streams->words[oldest][i] = old = last ^ last >> 19 ^ old ^ old >> 8;
        sums[i] += (float)(int32_t)(old >> 8) * 0x1p-24f;
    }
}

/* As draw_value gives for INPUTS_SIGNED. */
static void draw_signed(Streams *restrict streams, float scale, float values[restrict BATCH]) {
    for (size_t i = 0; i < BATCH; i++) values[i] = 0;
    for (float *at = values; at < values + BATCH; at += 2 * (size_t)STREAMS) {
        advance(streams, 0, at);
        advance(streams, 1, at);
        advance(streams, 2, at + STREAMS);
        advance(streams, 3, at + STREAMS);
    }
    for (size_t i = 0; i < BATCH; i++) values[i] = scale * 2 * (2 * values[i] - 2 + 0x1p-24f);
}

/* The timed size takes up to 10^8 of these. Gives how many it has filled: whole batches, of the usual types only. */
static size_t fill_signed(void *data, const Dtype *dtype, size_t count, float scale, Random *random) {
    bool is_half = string_equals(dtype->name, "float16");
    if (count < BATCH || (!is_half && !string_equals(dtype->name, "float32"))) return 0;
    Streams streams;
    for (size_t word = 0; word < 4; word++)
        for (size_t i = 0; i < STREAMS; i++) streams.words[word][i] = (uint32_t)random_next(random);
    size_t filled = 0;
    for (float values[BATCH]; filled + BATCH <= count; filled += BATCH) {
        draw_signed(&streams, scale, is_half ? values : (float *)data + filled);
        if (is_half)
            for (size_t i = 0; i < BATCH; i++) ((uint16_t *)data)[filled + i] = (uint16_t)half_from_float(values[i]);
    }
    return filled;
}

void inputs_fill(void *data, const Dtype *dtype, size_t count, size_t row, Distribution distribution, double limit,
                 Random *random) {
    float scale = (float)fmin(1, limit / DISTRIBUTIONS[distribution].largest);
    bool is_bool = string_equals(dtype->name, "bool");
    size_t index = distribution == INPUTS_SIGNED ? fill_signed(data, dtype, count, scale, random) : 0;
    for (Draw draw = {.row = row}; index < count; index++) {
        if (draw.column == 0) draw.row_bits = random_next(random);
        draw.bits = random_next(random);
        dtype->store(data, index, is_bool ? (double)(draw.bits & 1) : scale * draw_value(distribution, &draw));
        if (++draw.column == row) draw.column = 0;
    }
}

size_t inputs_unusual_row(const Problem *problem, const Tensor *tensor, const Sizes *sizes) {
    int64_t extents[PROBLEM_MAX_RANK];
    size_t rank = tensor_extents(tensor, sizes, extents);
    bool by_rows = rank > 1 && tensor->dtype->bytes == 4 && problem_work(problem, sizes).matrix_flops == 0;
    return by_rows ? (size_t)extents[rank - 1] : 0;
}
