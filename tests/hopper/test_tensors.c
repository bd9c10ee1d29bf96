#include "tests/hopper/hopper.h"

#include "common/random.h"

#include <math.h>

/* As in tensors.cu. */
enum { TENSOR_LOAD, TENSOR_MULTICAST, TENSOR_STORE, TENSOR_ADD };
enum { IN_PARAMETER, IN_CONSTANT, IN_GLOBAL, IN_NARROW_PARAMETER };
typedef struct {
    int action, home, type, rank, swizzle, fill;
    int sizes[5], strides[4], box[5], steps[5], corner[5];
    int shared_offset, bytes;
} Copy;
enum { TILE_BYTES = 8192 };

/* As in cuda.h. */
enum { U8 = 0, U16 = 1, U32 = 2, U64 = 4, F32 = 7 };
enum { SWIZZLE_32 = 1, SWIZZLE_64, SWIZZLE_128 };
static const int ELEMENT_BYTES[] = {[U8] = 1, [U16] = 2, [U32] = 4, [U64] = 8, [F32] = 4};

static int step_of(const Copy *copy, int axis) { return copy->steps[axis] ? copy->steps[axis] : 1; }
static int extent_of(const Copy *copy, int axis) { return (copy->box[axis] - 1) / step_of(copy, axis) + 1; }

/* Where the tensor holds the box's element `number`, or -1 if that is outside. */
static int global_offset(const Copy *copy, int number) {
    int offset = 0;
    for (int axis = 0; axis < copy->rank; axis++) {
        int index = copy->corner[axis] + number % extent_of(copy, axis) * step_of(copy, axis);
        if (index < 0 || index >= copy->sizes[axis]) return -1;
        offset += index * (axis ? copy->strides[axis - 1] : ELEMENT_BYTES[copy->type]);
        number /= extent_of(copy, axis);
    }
    return offset;
}

/* The number of a 16-byte chunk in its 128-byte line is XORed with that of the line, modulo 2, 4 or 8. Lines count from
 * the start of shared memory, not from that of the tile. */
static int tile_offset(const Copy *copy, int number) {
    int address = copy->shared_offset + number * ELEMENT_BYTES[copy->type], line = address / 128;
    return (address ^ line % (1 << copy->swizzle) * 16) - copy->shared_offset;
}

static bool run(Copy *copy) {
    copy->bytes = ELEMENT_BYTES[copy->type];
    for (int axis = 0; axis < copy->rank; axis++) copy->bytes *= extent_of(copy, axis);
    Random random = {1};
    for (int i = 0; i < RIG_WORDS; i++) rig.in->words[i] = (uint32_t)random_next(&random);
    struct __attribute__((packed)) {
        Address in, out;
        Copy copy;
    } parameters = {rig.tensors[0], rig.tensors[1], *copy};
    return watched_call(&parameters, sizeof parameters);
}

static void check_load(Copy copy) {
    assert_ran(run(&copy));
    int size = ELEMENT_BYTES[copy.type];
    for (int block = 0; block <= (copy.action == TENSOR_MULTICAST); block++)
        for (int i = 0; i < copy.bytes / size; i++) {
            int from = global_offset(&copy, i), to = block * TILE_BYTES + tile_offset(&copy, i);
            const void *expected = from < 0 ? (void *)&(uint64_t){0} : (char *)rig.in + from;
            bool right = from < 0 && copy.fill ? isnan(rig.out->floats[to / 4])
                                               : memcmp((char *)rig.out + to, expected, size) == 0;
            if (!right) fail_msg("element %d of a box of rank %d is wrong in block %d", i, copy.rank, block);
        }
}

static void check_store(Copy copy) {
    assert_ran(run(&copy));
    RigTensor expected = {0};
    int size = ELEMENT_BYTES[copy.type];
    for (int i = 0; i < copy.bytes / size; i++) {
        int from = tile_offset(&copy, i), to = global_offset(&copy, i);
        if (to >= 0) memcpy((char *)&expected + to, (char *)rig.in + from, size);
    }
    assert_out(0, RIG_WORDS, expected.words[i] * (copy.action == TENSOR_ADD ? 2 : 1));
}

static void check_both_ways(Copy copy) {
    check_load(copy);
    copy.action = TENSOR_STORE;
    check_store(copy);
}

/* Each row has padding, so a box that passes an edge is still inside the buffer. */
static Copy of_rank(int rank) {
    return (Copy){.type = U32,
                  .rank = rank,
                  .sizes = {20, 5, 4, 3, 4},
                  .strides = {96, 576, 2880, 11520},
                  .box = {8, 3, 2, 2, 2},
                  .corner = {4, 1, 2, 1, 1}};
}

TEST(boxes_of_each_rank_are_copied) {
    for (int rank = 1; rank <= 5; rank++) check_both_ways(of_rank(rank));
}

TEST(elements_of_each_width_are_copied) {
    for (const int *type = (int[]){U8, U16, U64, -1}; *type >= 0; type++)
        check_both_ways(
            (Copy){.type = *type, .rank = 2, .sizes = {48, 9}, .strides = {400}, .box = {32, 4}, .corner = {32, 3}});
}

TEST(a_load_fills_what_is_outside_and_a_store_skips_it) {
    for (int axis = 0; axis < 5; axis++) {
        Copy copy = of_rank(5);
        copy.corner[axis] = copy.sizes[axis] - (axis ? 1 : 4);
        check_both_ways(copy);
        copy.corner[axis] = 1000;
        check_both_ways(copy);
        copy.corner[axis] = axis ? -1 : -4;
        check_load(copy);
    }
    check_load((Copy){.type = U16, .rank = 2, .sizes = {11, 3}, .strides = {32}, .box = {32, 8}});
    check_load((Copy){.type = F32, .rank = 2, .fill = 1, .sizes = {6, 3}, .strides = {32}, .box = {8, 4}});
}

TEST(each_swizzle_permutes_the_chunks) {
    for (int swizzle = SWIZZLE_32; swizzle <= SWIZZLE_128; swizzle++) {
        Copy copy = {.type = U16,
                     .rank = 3,
                     .swizzle = swizzle,
                     .sizes = {200, 14, 3},
                     .strides = {400, 6400},
                     .box = {8 << swizzle, 12, 2},
                     .corner = {24, 5, 1}};
        check_both_ways(copy);
        copy.shared_offset = 3 * 128;
        check_both_ways(copy);
    }
}

TEST(element_strides_skip_rows) {
    check_both_ways((Copy){.type = U32,
                           .rank = 3,
                           .sizes = {8, 12, 9},
                           .strides = {32, 384},
                           .box = {4, 7, 6},
                           .steps = {1, 2, 3},
                           .corner = {4, 7, 1}});
}

TEST(a_multicast_reaches_each_block) {
    for (int rank = 1; rank <= 5; rank++) {
        Copy copy = of_rank(rank);
        copy.action = TENSOR_MULTICAST;
        copy.swizzle = SWIZZLE_32;
        copy.box[0] = 8;
        check_load(copy);
    }
}

TEST(a_reduction_adds_to_the_tensor) {
    for (int rank = 1; rank <= 5; rank++) {
        Copy copy = of_rank(rank);
        copy.action = TENSOR_ADD;
        copy.corner[0] = 16;
        check_store(copy);
    }
}

TEST(a_map_can_be_in_each_state_space) {
    for (int home = IN_CONSTANT; home <= IN_NARROW_PARAMETER; home++) {
        Copy copy = of_rank(2);
        copy.home = home;
        check_both_ways(copy);
    }
}

static void assert_out_of_bounds(Copy copy, const char *part) {
    for (copy.action = TENSOR_LOAD; copy.action <= TENSOR_STORE; copy.action += TENSOR_STORE) {
        assert_false(run(&copy));
        assert_contains(rig.fault.message, part);
        assert_string_equal(fault_kind_name(rig.fault.kind), "out_of_bounds");
    }
}

TEST(a_box_stays_in_its_buffer_and_its_tile) {
    Copy copy = {.type = U32, .rank = 2, .sizes = {32, 513}, .strides = {128}, .box = {32, 8}, .corner = {0, 504}};
    check_both_ways(copy);
    copy.corner[1]++;
    assert_out_of_bounds(copy, "");
    copy.corner[1] = 0;
    copy.shared_offset = TILE_BYTES - 7 * 128;
    assert_out_of_bounds(copy, "`tile`");
    copy.shared_offset = 64;
    assert_out_of_bounds(copy, "128");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_of_each_rank_are_copied),
        cmocka_unit_test(elements_of_each_width_are_copied),
        cmocka_unit_test(a_load_fills_what_is_outside_and_a_store_skips_it),
        cmocka_unit_test(each_swizzle_permutes_the_chunks),
        cmocka_unit_test(element_strides_skip_rows),
        cmocka_unit_test(a_multicast_reaches_each_block),
        cmocka_unit_test(a_reduction_adds_to_the_tensor),
        cmocka_unit_test(a_map_can_be_in_each_state_space),
        cmocka_unit_test(a_box_stays_in_its_buffer_and_its_tile),
    };
    hopper_open("tensors.cu");
    return watched_run_tests(tests, COUNT_OF(tests), false);
}
