/* One vector path (path.h), and how it moves values between registers and memory. */
#include "evaluator/emulator/lanes/path.h"
#include "evaluator/emulator/lanes/scalar.h"

#include <stdalign.h>

typedef uint32_t __attribute__((may_alias)) Held_u32;
typedef uint64_t __attribute__((may_alias)) Held_u64;

enum { GROUP = 8 };
typedef uint32_t __attribute__((vector_size(4 * GROUP), aligned(4), may_alias)) Group;

/* Compilers do not find the instructions that collect sign bits. */
static inline Mask mask_of(const uint32_t *predicate) {
    Mask mask = 0;
#if defined(__AVX512DQ__)
    for (int i = 0; i < LANES; i += 16) mask |= (Mask)_mm512_movepi32_mask(_mm512_loadu_si512(predicate + i)) << i;
#elif defined(__AVX2__)
    for (int i = 0; i < LANES; i += 8) mask |= (Mask)_mm256_movemask_ps(_mm256_loadu_ps((float *)predicate + i)) << i;
#else
    EACH_LANE(lane) mask |= predicate[lane] >> 31 << lane;
#endif
    return mask;
}

/* Each lane's bit of a mask, for each 32-bit word of a narrow register and of a wide one. */
#define EIGHT_BITS(from, repeat)                                                                                       \
    repeat(from), repeat((from) + 1), repeat((from) + 2), repeat((from) + 3), repeat((from) + 4), repeat((from) + 5),  \
        repeat((from) + 6), repeat((from) + 7)
#define ALL_BITS(repeat) EIGHT_BITS(0, repeat), EIGHT_BITS(8, repeat), EIGHT_BITS(16, repeat), EIGHT_BITS(24, repeat)
#define ONCE(lane) 1U << (lane)
#define TWICE(lane) ONCE(lane), ONCE(lane)
static const uint32_t NARROW_BITS[LANES] = {ALL_BITS(ONCE)}, WIDE_BITS[2 * LANES] = {ALL_BITS(TWICE)};

SCALAR void blend(Held_u32 *to, const Held_u32 *from, const uint32_t *bits, size_t words, Mask mask) {
#pragma omp simd
    for (size_t i = 0; i < words; i++) to[i] = bits_select((int)(bits[i] & mask), from[i], to[i]);
}

SCALAR void run_keeping(LaneFunction *function, const Reg *regs, const Banks *banks, Mask idle, const uint32_t *bits,
                        size_t words) {
    Held_u32 *result = reg_data(banks, regs[0]);
    alignas(REGISTER_ALIGNMENT) uint32_t kept[2 * LANES];
    /* A plain copy would be done in 16-byte pieces, which the wider loads below could not take from the store buffer.
     */
    for (size_t i = 0; i < words; i += GROUP) *(Group *)(kept + i) = *(Group *)(result + i);
    function(regs, banks);
    blend(result, kept, bits, words, idle);
}

static void run_masked(LaneFunction *function, const Reg *regs, const Banks *banks, Mask mask) {
    if (reg_is_wide(regs[0]))
        run_keeping(function, regs, banks, ~mask, WIDE_BITS, (size_t)2 * LANES);
    else
        run_keeping(function, regs, banks, ~mask, NARROW_BITS, LANES);
}

static Mask locate(const void *addresses, bool wide, const Window *window, uint32_t *offsets) {
    alignas(REGISTER_ALIGNMENT) uint32_t inside[LANES];
    uint64_t origin = window->origin;
    uint32_t low = window->low, span = window->span, stray = window->alignment - 1;
    if (wide) {
        uint32_t high = window->truncate ? 0 : UINT32_MAX;
        VECTOR_LOOP(lane) {
            uint64_t distance = ((const Held_u64 *)addresses)[lane] - origin;
            uint32_t offset = offsets[lane] = (uint32_t)distance;
            inside[lane] =
                -(uint32_t)((offset - low <= span) & !(((uint32_t)(distance >> 32) & high) | (offset & stray)));
        }
    } else {
        VECTOR_LOOP(lane) {
            uint32_t offset = offsets[lane] = ((const Held_u32 *)addresses)[lane] - (uint32_t)origin;
            inside[lane] = -(uint32_t)((offset - low <= span) & !(offset & stray));
        }
    }
    return mask_of(inside);
}

/* Kernels mostly give a group of lanes one address, or consecutive ones; either needs only one load. */
SCALAR bool has_stride(const uint32_t *offsets, uint32_t stride) {
    if (offsets[GROUP - 1] - offsets[0] != stride * (GROUP - 1)) return false;
#ifdef __AVX2__
    __m256i steps = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32((int)stride));
    __m256i wanted = _mm256_add_epi32(steps, _mm256_set1_epi32((int)offsets[0]));
    __m256i different = _mm256_xor_si256(wanted, _mm256_loadu_si256((const __m256i *)offsets));
    return _mm256_testz_si256(different, different);
#else
    uint32_t different = 0;
    for (uint32_t i = 0; i < GROUP; i++) different |= offsets[i] ^ (offsets[0] + i * stride);
    return !different;
#endif
}

#define WORD(lane) (*(const Held_u32 *)(from + at[lane]))

static void gather(uint32_t *const *words, size_t count, const char *base, const uint32_t *offsets) {
    for (size_t first = 0; first < LANES; first += GROUP) {
        const uint32_t *at = offsets + first;
        bool uniform = has_stride(at, 0);
        if (count == 1 && !uniform && has_stride(at, 4)) {
            *(Group *)(words[0] + first) = *(const Group *)(base + at[0]);
            continue;
        }
        for (size_t word = 0; word < count; word++) {
            const char *from = base + 4 * word;
            Group *to = (Group *)(words[word] + first);
            if (uniform)
                *to = (Group){0} + WORD(0);
            else
                *to = (Group){WORD(0), WORD(1), WORD(2), WORD(3), WORD(4), WORD(5), WORD(6), WORD(7)};
        }
    }
}

static void scatter(uint32_t *const *words, size_t count, char *base, const uint32_t *offsets) {
    for (size_t first = 0; first < LANES; first += GROUP) {
        if (count == 1 && has_stride(offsets + first, 4)) {
            *(Group *)(base + offsets[first]) = *(const Group *)(words[0] + first);
            continue;
        }
        for (size_t word = 0; word < count; word++)
            for (size_t lane = first; lane < first + GROUP; lane++)
                ((Held_u32 *)(base + offsets[lane]))[word] = words[word][lane];
    }
}

#define DEFINE_PATH(name) DEFINE_NAMED_PATH(name)
#define DEFINE_NAMED_PATH(name)                                                                                        \
    const LanePath LANES_##name = {#name,  PATH_NAMED(ROWS), &PATH_NAMED(MATRICES), mask_of, run_masked, locate,       \
                                   gather, scatter}
DEFINE_PATH(LANES_PATH);
