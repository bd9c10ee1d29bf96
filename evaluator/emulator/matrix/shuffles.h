/* The steps of vectors.c that compilers do not find in plain C, for each vector width. */
#pragma once

#include "common/floats.h"
#include "evaluator/emulator/lanes/path.h"
#include "evaluator/emulator/matrix/product.h"

#if defined(__AVX512BW__)
enum { WIDTH = 16 };
#elif defined(__AVX2__)
enum { WIDTH = 8 };
#else
enum { WIDTH = 4 };
#endif
enum { TILE_VECTORS = LANES / WIDTH, VECTOR_LINES = WIDTH / 4 };

typedef float __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias)) Floats;
typedef uint32_t __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias)) Words;
typedef int32_t __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias)) Integers;

#define STEP static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

/* Each path defines these.
 *
 * REPEAT_PART     gives all four lanes of a line the value of one of them
 * repeat_line     gives every line the same four floats
 * multiply_add    fused or not: the product of two elements is exact in fp32
 * split_halves    converts the low and the high fp16 of each word
 * narrow          rounds to an fp16 in the low half of each word
 * load_lines      fills a vector from the lines at some offsets
 * turn_words      moves part t of line 2u + i to word 8t + 4i + u, so that each four words suit a register of D
 * transpose       a tile of 16-bit elements, in place */

#ifdef __AVX2__
STEP __m128i load_line(const char *line) { return _mm_loadu_si128((const __m128i *)line); }

/* F16C keeps a NaN's sign and payload, and a GPU gives 0x7fff. */
STEP Floats plain_nans(Floats values) {
    Words is_nan = (Words)((Integers)((Words)values & INT32_MAX) > 0x7f800000);
    return (Floats)(((Words)values & ~is_nan) | is_nan >> 1);
}
#endif

#if defined(__AVX512BW__)

#define REPEAT_PART(values, part) ((Floats)_mm512_permute_ps(values, (part)*0x55))
STEP Floats repeat_line(const float *line) { return _mm512_broadcast_f32x4(_mm_loadu_ps(line)); }
STEP Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }

typedef uint16_t __attribute__((vector_size(64))) Halves;
#define STRIDED_4(first, step) (first), (first) + (step), (first) + 2 * (step), (first) + 3 * (step)
#define STRIDED_8(first, step) STRIDED_4(first, step), STRIDED_4((first) + 4 * (step), step)

STEP void split_halves(Words pairs, Floats *low, Floats *high) {
    Halves order = {STRIDED_8(0, 2), STRIDED_8(16, 2), STRIDED_8(1, 2), STRIDED_8(17, 2)};
    __m512i sorted = _mm512_permutexvar_epi16((__m512i)order, (__m512i)pairs);
    *low = _mm512_cvtph_ps(_mm512_castsi512_si256(sorted));
    *high = _mm512_cvtph_ps(_mm512_extracti64x4_epi64(sorted, 1));
}

STEP Words narrow(Floats values) {
    return (Words)_mm512_cvtepu16_epi32(_mm512_maskz_cvtps_ph(0xffff, plain_nans(values), _MM_FROUND_TO_NEAREST_INT));
}

STEP Words load_lines(const char *base, const uint32_t *offsets) {
    __m512i lines = _mm512_castsi128_si512(load_line(base + offsets[0]));
    lines = _mm512_inserti32x4(lines, load_line(base + offsets[1]), 1);
    lines = _mm512_inserti32x4(lines, load_line(base + offsets[2]), 2);
    return (Words)_mm512_inserti32x4(lines, load_line(base + offsets[3]), 3);
}

STEP void turn_words(Words *to, const Words *from) {
    Words order = {STRIDED_4(0, 8), STRIDED_4(4, 8), STRIDED_4(1, 8), STRIDED_4(5, 8)};
    to[0] = (Words)_mm512_permutex2var_epi32((__m512i)from[0], (__m512i)order, (__m512i)from[1]);
    to[1] = (Words)_mm512_permutex2var_epi32((__m512i)from[0], (__m512i)(order + 2), (__m512i)from[1]);
}

STEP void transpose(Words *tile) {
    Halves order = {STRIDED_8(0, 8), STRIDED_8(1, 8), STRIDED_8(2, 8), STRIDED_8(3, 8)};
    __m512i top = (__m512i)tile[0], bottom = (__m512i)tile[1];
    tile[0] = (Words)_mm512_permutex2var_epi16(top, (__m512i)order, bottom);
    tile[1] = (Words)_mm512_permutex2var_epi16(top, (__m512i)(order + 4), bottom);
}

#elif defined(__AVX2__)

#define REPEAT_PART(values, part) ((Floats)_mm256_shuffle_epi32((__m256i)(values), (part)*0x55))
STEP Floats repeat_line(const float *line) { return _mm256_broadcast_ps((const __m128 *)line); }
STEP Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }

/* The low half of each word, and then the high. */
STEP __m256i sort_halves(Words pairs) {
    __m256i order = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    return _mm256_permute4x64_epi64(_mm256_shuffle_epi8((__m256i)pairs, order), _MM_SHUFFLE(3, 1, 2, 0));
}

STEP void split_halves(Words pairs, Floats *low, Floats *high) {
    __m256i sorted = sort_halves(pairs);
    *low = _mm256_cvtph_ps(_mm256_castsi256_si128(sorted));
    *high = _mm256_cvtph_ps(_mm256_extracti128_si256(sorted, 1));
}

STEP Words narrow(Floats values) {
    return (Words)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(plain_nans(values), _MM_FROUND_TO_NEAREST_INT));
}

STEP Words load_lines(const char *base, const uint32_t *offsets) {
    return (Words)_mm256_set_m128i(load_line(base + offsets[1]), load_line(base + offsets[0]));
}

STEP void turn_words(Words *to, const Words *from) {
    __m256i first = _mm256_unpacklo_epi32((__m256i)from[0], (__m256i)from[1]);
    __m256i second = _mm256_unpacklo_epi32((__m256i)from[2], (__m256i)from[3]);
    __m256i third = _mm256_unpackhi_epi32((__m256i)from[0], (__m256i)from[1]);
    __m256i fourth = _mm256_unpackhi_epi32((__m256i)from[2], (__m256i)from[3]);
    to[0] = (Words)_mm256_unpacklo_epi64(first, second);
    to[1] = (Words)_mm256_unpackhi_epi64(first, second);
    to[2] = (Words)_mm256_unpacklo_epi64(third, fourth);
    to[3] = (Words)_mm256_unpackhi_epi64(third, fourth);
}

/* Vector t of the turned tile has columns 2t and 2t + 1: the even rows in one half, and the odd rows in the other. */
STEP void transpose(Words *tile) {
    Words turned[TILE_VECTORS];
    turn_words(turned, tile);
    __m256i pairs = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
    UNROLLED for (size_t i = 0; i < TILE_VECTORS; i++) tile[i] =
        (Words)_mm256_shuffle_epi8(sort_halves(turned[i]), pairs);
}

#else

#define REPEAT_PART(values, part) ((Floats){(values)[part], (values)[part], (values)[part], (values)[part]})
STEP Floats repeat_line(const float *line) { return *(const Floats *)line; }
STEP Floats multiply_add(Floats a, Floats b, Floats c) { return a * b + c; }

STEP void split_halves(Words pairs, Floats *low, Floats *high) {
    uint32_t words[WIDTH];
    float values[2][WIDTH];
    memcpy(words, &pairs, sizeof words);
#pragma omp simd
    for (size_t i = 0; i < WIDTH; i++) {
        values[0][i] = float_from_half(words[i]);
        values[1][i] = float_from_half(words[i] >> 16);
    }
    *low = repeat_line(values[0]);
    *high = repeat_line(values[1]);
}

STEP Words narrow(Floats values) {
    return (Words){half_from_float(values[0]), half_from_float(values[1]), half_from_float(values[2]),
                   half_from_float(values[3])};
}

STEP Words load_lines(const char *base, const uint32_t *offsets) { return *(const Words *)(base + offsets[0]); }

STEP void turn_words(Words *to, const Words *from) {
    UNROLLED for (size_t i = 0; i < TILE_VECTORS; i++) to[i] =
        (Words){from[i % 2][i / 2], from[2 + i % 2][i / 2], from[4 + i % 2][i / 2], from[6 + i % 2][i / 2]};
}

STEP void transpose(Words *tile) {
    uint16_t from[TILE_LINES][TILE_LINES], to[TILE_LINES][TILE_LINES];
    memcpy(from, tile, sizeof from);
    for (size_t row = 0; row < TILE_LINES; row++)
        for (size_t column = 0; column < TILE_LINES; column++) to[column][row] = from[row][column];
    memcpy(tile, to, sizeof to);
}

#endif

STEP Words join_halves(Floats low, Floats high) { return narrow(low) | narrow(high) << 16; }
