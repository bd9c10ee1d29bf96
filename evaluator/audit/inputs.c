#include "evaluator/audit/inputs.h"

#include "common/text.h"

#include <math.h>

typedef struct {
    size_t index, row;
    uint64_t row_bits; /* random, and the same along a row */
    uint64_t bits;     /* random */
} Draw;

static inline float unit(uint64_t bits) { return (float)(bits & 0xffffff) * 0x1p-24f; }

/* The sum of two uniform numbers: in (-2, 2), with a standard deviation of 0.8. */
static inline float bell(uint64_t bits) { return 2 * (unit(bits) + unit(bits >> 24)) - 2 + 0x1p-24f; }

static inline float draw_value(Distribution distribution, const Draw *draw) {
    float value = bell(draw->bits), along = (float)(draw->index % draw->row) / (float)draw->row;
    switch (distribution) {
    case INPUTS_SIGNED: return 2 * value;
    case INPUTS_POSITIVE: return unit(draw->bits);
    case INPUTS_LARGE: return 64 * value;
    case INPUTS_SMALL: return 1e-3f * value;
    case INPUTS_NEGATIVE: return -128 * (draw->row_bits & 1 ? 0.85f + 0.15f * unit(draw->bits) : unit(draw->bits));
    case INPUTS_SPIKES: return draw->bits >> 58 ? (float)(draw->bits >> 57 & 1) * 0.01f * value : 50 * value;
    case INPUTS_MIXED_ROWS: return ldexpf(value, (int)(draw->row_bits % 16) - 10);
    case INPUTS_PEAKS: return draw->index % draw->row == draw->row_bits % draw->row ? 110 + value : value;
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

void inputs_fill(void *data, const Dtype *dtype, size_t count, size_t row, Distribution distribution, double limit,
                 Random *random) {
    float scale = (float)fmin(1, limit / DISTRIBUTIONS[distribution].largest);
    bool is_float = string_equals(dtype->name, "float32"), is_bool = string_equals(dtype->name, "bool");
    Random local = *random;
    if (is_float && distribution == INPUTS_SIGNED) { /* the one that is drawn at the timed size */
        for (size_t i = 0; i < count; i++) ((float *)data)[i] = scale * 2 * bell(random_next(&local));
        count = 0;
    }
    for (Draw draw = {.row = row}; draw.index < count; draw.index++) {
        if (draw.index % row == 0) draw.row_bits = random_next(&local);
        draw.bits = random_next(&local);
        dtype->store(data, draw.index, is_bool ? (double)(draw.bits & 1) : scale * draw_value(distribution, &draw));
    }
    *random = local;
}
