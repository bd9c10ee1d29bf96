#include "tests/arithmetic/samples.h"

#include "common/memory.h"
#include "common/random.h"

#include <math.h>
#include <string.h>

enum { EDGES = 32, CASES = 2 * EDGES * EDGES };

static uint64_t integer_edge(int bits, size_t index) {
    static const uint64_t SMALL[] = {0,      1,        2,          3,          7,
                                     8,      15,       16,         24,         31,
                                     32,     33,       63,         64,         127,
                                     128,    255,      0x104,      0x7fff,     0x8000,
                                     0xffff, 0x800000, 0x7fffffff, 0xffffffff, 0x807f00ff80017fff};
    uint64_t top = 1ULL << (bits - 1),
             large[EDGES - COUNT_OF(SMALL)] = {top - 1, top, top + 1, -129ULL, -7ULL, -2ULL, -1ULL};
    return (index < COUNT_OF(SMALL) ? SMALL[index] : large[index - COUNT_OF(SMALL)]) & low_mask(bits);
}

static uint64_t nearest(const Format *format, double value) {
    return exact_to_bits(exact_from_double(value), format, NEAREST_EVEN, true);
}

static uint64_t float_edge(const Format *format, size_t index) {
    uint64_t normal = 1ULL << format->fraction_bits, one = nearest(format, 1), largest = format_largest(format);
    uint64_t sizes[EDGES / 2] = {0,
                                 1,
                                 normal - 1,
                                 normal,
                                 nearest(format, 0.5),
                                 one - 1,
                                 one,
                                 one + 1,
                                 nearest(format, 1.5),
                                 nearest(format, 2.5),
                                 nearest(format, 0x1p31),
                                 nearest(format, 0x1p63),
                                 largest,
                                 largest + 1,
                                 largest + 2,
                                 format_sign(format) - 1};
    return (sizes[index / 2] | (index % 2 ? format_sign(format) : 0)) & low_mask(format_bits(format));
}

/* Random digits or ones down to some place, and from there a tie, or just above or below one. */
static uint64_t random_digits(Random *random, int bits) {
    static const int PLACES[] = {2, 3, 7, 10, 23};
    uint64_t digits = random_below(random, 8) ? random_next(random) : UINT64_MAX;
    int kept = random_below(random, 2) ? PLACES[random_below(random, COUNT_OF(PLACES))] : (int)random_below(random, 64);
    if (kept < bits && random_below(random, 4)) {
        uint64_t half = 1ULL << (bits - kept - 1), tails[] = {0, half, half, half - 1, half + 1};
        digits = (digits & ~(2 * half - 1)) + tails[random_below(random, COUNT_OF(tails))];
    }
    return digits & low_mask(bits);
}

static uint64_t random_float(Random *random, const Format *format) {
    static const int LIMITS[] = {-1022, -149, -133, -126, -63, -24, -14, -9, 8, 15, 23, 31, 63, 127, 1023};
    int fields = 1 << format->exponent_bits, field = fields / 2 - 1;
    switch (random_below(random, 4)) {
    case 0: field = (int)random_below(random, (uint64_t)fields); break;
    case 1: field += LIMITS[random_below(random, COUNT_OF(LIMITS))] + (int)random_below(random, 5) - 2; break;
    default: field += (int)random_below(random, 13) - 6;
    }
    if (field < 0 || field >= fields) field = random_below(random, 2) ? 0 : fields - 2;
    return (random_next(random) & format_sign(format)) | (uint64_t)field << format->fraction_bits |
           random_digits(random, format->fraction_bits);
}

static uint64_t random_integer(Random *random, int bits) {
    uint64_t value = random_next(random);
    switch (random_below(random, 4)) {
    case 0: return value;
    case 1: return value % 70;
    case 2:
        for (int i = 0; i < 8; i++) value = value << 8 | (uint8_t) "\0\1\x7f\x80\xfe\xff"[random_below(random, 6)];
        return value;
    default: {
        int length = (int)(value % (uint64_t)bits);
        uint64_t size = length ? 1ULL << length | random_digits(random, length) : 1;
        return value >> 63 ? -size : size;
    }
    }
}

/* An `edge` past the last asks for a random value. The upper element of a pair has other edges than the lower. */
static uint64_t sample(Random *random, const Type *type, size_t edge) {
    uint64_t value = 0;
    for (int start = 0; start < type->bits; start += type->element_bits) {
        size_t index = (edge + (size_t)start / 8 * 3) % EDGES;
        uint64_t element =
            edge < EDGES   ? (type->format ? float_edge(type->format, index) : integer_edge(type->element_bits, index))
            : type->format ? random_float(random, type->format)
                           : random_integer(random, type->element_bits);
        value |= (element & low_mask(type->element_bits)) << start;
    }
    return value;
}

/* How many of the first inputs take every combination of edges. Rounding twice shows only in a few triples. */
static size_t crossed_inputs(const Form *form) { return form->input_count == 1 ? 1 : form_is(form, "fma") ? 3 : 2; }

size_t samples_fill(const Form *form, uint64_t seed, Inputs *cases) {
    if (form->input_count == 1 && form->inputs[0].format && form->inputs[0].bits <= 16) {
        for (size_t n = 0; n < MAX_CASES; n++) memcpy(cases[n], (Inputs){n}, sizeof *cases);
        return MAX_CASES;
    }
    Random random = {seed};
    for (const char *at = form->text; *at; at++) random.state = random_next(&random) + (uint8_t)*at;
    size_t crossed = crossed_inputs(form), combinations = 1;
    for (size_t i = 0; i < crossed; i++) combinations *= EDGES;
    size_t count = combinations < CASES ? CASES : combinations + CASES;
    for (size_t n = 0; n < count; n++) {
        memset(cases[n], 0, sizeof *cases);
        for (size_t i = 0, digits = n; i < form->input_count; i++, digits /= EDGES) {
            size_t edge = n >= combinations ? random_below(&random, (uint64_t)8 * EDGES)
                          : i < crossed     ? digits % EDGES
                                            : random_below(&random, EDGES);
            cases[n][i] = sample(&random, &form->inputs[i], edge);
        }
    }
    return count;
}
