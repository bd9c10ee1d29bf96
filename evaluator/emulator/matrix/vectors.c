/* The matrix arithmetic of one vector path (lanes/path.h), done in the registers' own layout.
 *
 * A register whose words hold several elements is widened to as many planes of 32 floats. The order along K does not
 * matter so long as A and B agree, so a plane of A meets just the same plane of B. Small integers take this way too:
 * no instruction sums enough of their products to leave the integers that a float holds. */
#include "evaluator/emulator/matrix/vectors.h"

#include "evaluator/emulator/matrix/shuffles.h"

#include <stdalign.h>

/* Four vectors of A against the even and the odd columns of a tile make 8 sums, enough to keep two FMA pipes full. */
enum { BAND = 4, MAX_PLANES = 8 * MAX_TILES_DEEP, COLUMN_VECTORS = MAX_TILES_DOWN * TILE_VECTORS };

STEP size_t count_planes(Element element) {
    return element == ELEMENT_TF32 ? 1 : element <= ELEMENT_BF16 ? 2 : element <= ELEMENT_U8 ? 4 : 8;
}

/* The high byte of each half. An e5m2 is the top of an fp16; an e4m3 moved one bit down is an fp16 2^8 times less. */
STEP void split_bytes(Element element, Words words, Floats *low, Floats *high) {
    if (element == ELEMENT_E5M2) {
        split_halves(words & 0xff00ff00, low, high);
        return;
    }
    Words magnitudes = words >> 1 & 0x3f803f80, nans = (magnitudes + 0x00800080) & 0x40004000;
    split_halves((words & 0x80008000) | magnitudes | nans, low, high);
    *low *= 256;
    *high *= 256;
}

STEP void widen(Element element, Words words, Floats *planes, size_t stride) {
    if (element == ELEMENT_F16) {
        split_halves(words, planes, planes + stride);
    } else if (element == ELEMENT_BF16) {
        planes[0] = (Floats)(words << 16);
        planes[stride] = (Floats)(words & 0xffff0000);
    } else if (element == ELEMENT_TF32) {
        /* Tensor cores ignore the low 13 bits. */
        planes[0] = (Floats)(words & ~0x1fffU);
    } else if (element <= ELEMENT_E5M2) {
        split_bytes(element, words, planes, planes + stride);
        split_bytes(element, words << 8, planes + 2 * stride, planes + 3 * stride);
    } else {
        uint32_t bits = element <= ELEMENT_U8 ? 8 : 4;
        bool is_signed = element == ELEMENT_S8 || element == ELEMENT_S4;
        for (size_t i = 0; i < count_planes(element); i++, words <<= bits) {
            Integers values = is_signed ? (Integers)words >> (32 - bits) : (Integers)(words >> (32 - bits));
            planes[i * stride] = __builtin_convertvector(values, Floats);
        }
    }
}

STEP Words add_integers(Words c, Floats sum, bool saturates) {
    Words addend = (Words) __builtin_convertvector(sum, Integers), total = c + addend;
    if (!saturates) return total;
    Words overflowed = (Words)((Integers)((total ^ c) & (total ^ addend)) >> 31);
    return (total & ~overflowed) | (((c >> 31) + INT32_MAX) & overflowed);
}

/* Finishes one vector of a tile of D, from the sums of its even and its odd columns. */
STEP void add_sums(const Product *form, const Operands *operands, size_t tile, size_t vector, Floats even, Floats odd) {
    Floats c[2] = {{0}, {0}};
    if (operands->c && form->c == ELEMENT_F16) {
        split_halves(((const Words *)operands->c[tile])[vector], &c[0], &c[1]);
    } else if (operands->c) {
        c[0] = ((const Floats *)operands->c[2 * tile])[vector];
        c[1] = ((const Floats *)operands->c[2 * tile + 1])[vector];
    }
    if (form->d == ELEMENT_F16) {
        ((Words *)operands->d[tile])[vector] = join_halves(c[0] + even, c[1] + odd);
        return;
    }
    Words *d_even = (Words *)operands->d[2 * tile] + vector, *d_odd = (Words *)operands->d[2 * tile + 1] + vector;
    bool whole = form->d == ELEMENT_S32;
    *d_even = whole ? add_integers((Words)c[0], even, form->saturates) : (Words)(c[0] + even);
    *d_odd = whole ? add_integers((Words)c[1], odd, form->saturates) : (Words)(c[1] + odd);
}

#define ADD_PART(part)                                                                                                 \
    do {                                                                                                               \
        Floats b_even = repeat_line(b + 8 * (size_t)(part)), b_odd = repeat_line(b + 8 * (size_t)(part) + 4);          \
        UNROLLED for (size_t i = 0; i < BAND; i++) {                                                                   \
            Floats repeated = REPEAT_PART(a[i], part);                                                                 \
            even[i] = multiply_add(repeated, b_even, even[i]);                                                         \
            odd[i] = multiply_add(repeated, b_odd, odd[i]);                                                            \
        }                                                                                                              \
    } while (0)

STEP void add_plane(const Floats *a, const float *b, Floats *even, Floats *odd) {
    ADD_PART(0);
    ADD_PART(1);
    ADD_PART(2);
    ADD_PART(3);
}

/* `planes` has a row of COLUMN_VECTORS for each plane: all of A's lines, and zeros to fill the last band. */
STEP void widen_a(const Product *form, const Operands *operands, Floats *planes) {
    size_t vectors = (size_t)form->down * TILE_VECTORS, per_tile = count_planes(form->a);
    for (size_t k = 0; k < form->deep; k++) {
        UNROLLED for (size_t i = 0; i < (vectors < BAND ? BAND : vectors); i++) {
            Words words = {0};
            if (i < vectors) words = ((const Words *)operands->a[k * form->down + i / TILE_VECTORS])[i % TILE_VECTORS];
            widen(form->a, words, planes + k * per_tile * COLUMN_VECTORS + i, COLUMN_VECTORS);
        }
    }
    for (size_t plane = 0; form->negated && plane < form->deep * per_tile; plane++)
        for (size_t i = 0; i < vectors; i++) planes[plane * COLUMN_VECTORS + i] *= -1;
}

STEP void widen_b(const Product *form, void *const *tiles, Floats *planes) {
    for (size_t k = 0; k < form->deep; k++) {
        Words turned[TILE_VECTORS];
        turn_words(turned, tiles[k]);
        UNROLLED for (size_t i = 0; i < TILE_VECTORS; i++)
            widen(form->b, turned[i], planes + k * count_planes(form->b) * TILE_VECTORS + i, TILE_VECTORS);
    }
}

STEP void multiply_as(Product form, Operands operands) {
    alignas(REGISTER_ALIGNMENT) Floats a[MAX_PLANES * COLUMN_VECTORS], b[MAX_PLANES * TILE_VECTORS];
    size_t planes = form.deep * count_planes(form.a), vectors = (size_t)form.down * TILE_VECTORS;
    widen_a(&form, &operands, a);
    for (size_t across = 0; across < form.across; across++) {
        widen_b(&form, operands.b + across * form.deep, b);
        for (size_t first = 0; first < vectors; first += BAND) {
            Floats even[BAND] = {{0}}, odd[BAND] = {{0}};
            _Pragma("GCC unroll 1") for (size_t plane = 0; plane < planes; plane++)
                add_plane(a + plane * COLUMN_VECTORS + first, (const float *)(b + plane * TILE_VECTORS), even, odd);
            UNROLLED for (size_t i = 0; i < BAND; i++) {
                size_t tile = across * form.down + (first + i) / TILE_VECTORS;
                if (first + i < vectors) add_sums(&form, &operands, tile, (first + i) % TILE_VECTORS, even[i], odd[i]);
            }
        }
    }
}

/* With these as constants, the compiler drops every choice from the loops. */
STEP Product usual_form(const Product *product, Element factors, Element sums) {
    return (Product){sums, factors, factors, sums, 2, product->across, 2, .negated = product->negated};
}

static void multiply(const Product *product, const Operands *operands) {
    bool usual = product->down == 2 && product->deep == 2 && product->c == product->d;
    if (usual && product->a == ELEMENT_F16 && product->d == ELEMENT_F32)
        multiply_as(usual_form(product, ELEMENT_F16, ELEMENT_F32), *operands);
    else if (usual && product->a == ELEMENT_BF16)
        multiply_as(usual_form(product, ELEMENT_BF16, ELEMENT_F32), *operands);
    else if (usual && product->a == ELEMENT_TF32)
        multiply_as(usual_form(product, ELEMENT_TF32, ELEMENT_F32), *operands);
    else
        multiply_as(*product, *operands);
}

static void load(void *const *tiles, size_t count, const char *base, const uint32_t *offsets, bool transposed) {
    for (size_t tile = 0; tile < count; tile++, offsets += TILE_LINES) {
        Words lines[TILE_VECTORS];
        UNROLLED for (size_t i = 0; i < TILE_VECTORS; i++) lines[i] = load_lines(base, offsets + i * VECTOR_LINES);
        if (transposed) transpose(lines);
        UNROLLED for (size_t i = 0; i < TILE_VECTORS; i++)((Words *)tiles[tile])[i] = lines[i];
    }
}

static void store(void *const *tiles, size_t count, char *base, const uint32_t *offsets, bool transposed) {
    for (size_t tile = 0; tile < count; tile++, offsets += TILE_LINES) {
        Words lines[TILE_VECTORS];
        UNROLLED for (size_t i = 0; i < TILE_VECTORS; i++) lines[i] = ((const Words *)tiles[tile])[i];
        if (transposed) transpose(lines);
        for (size_t i = 0; i < TILE_LINES; i++) memcpy(base + offsets[i], (char *)lines + i * LINE_BYTES, LINE_BYTES);
    }
}

const MatrixPath PATH_NAMED(MATRICES) = {multiply, load, store};
