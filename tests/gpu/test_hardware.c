/* Profiles and occupancy. Expected values are worked out by hand from the CUDA C++ Programming Guide. */
#include "evaluator/hardware/hardware.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>

static Hardware profile(const char *name) {
    Hardware hardware;
    Error error;
    if (!hardware_find(name, &hardware, &error)) fail_msg("%s", error.message);
    return hardware;
}

static int blocks(const char *gpu, int threads, int registers, size_t static_shared, size_t dynamic_shared) {
    Hardware hardware = profile(gpu);
    return hardware_blocks_per_sm(&hardware, &(BlockNeeds){threads, registers, static_shared, dynamic_shared});
}

static bool is_model(const char *card_name, const char *model) {
    Hardware card = {0};
    snprintf(card.name, sizeof card.name, "%s", card_name);
    return hardware_is_model(&card, model);
}

static bool compiles_for(const char *gpu, const char *expected) {
    Hardware hardware = profile(gpu);
    char name[8];
    hardware_architecture(&hardware, name);
    return string_equals(name, expected);
}

static bool near(double value, double expected) { return fabs(value - expected) <= 0.01 * expected; }

TEST(a_profile_is_found_in_any_case) {
    Hardware h100 = profile("h100");
    assert_string_equal(h100.name, "H100");
    assert_int_equal(h100.sms, 132);
    assert_int_equal(h100.shared_per_block_optin, 232448);
    assert_true(h100.l2_bytes == 52428800);
    assert_true(h100.dram_gbs == 3350);
}

TEST(an_unknown_name_lists_the_known_ones) {
    Hardware hardware;
    Error error;
    assert_false(hardware_find("V100", &hardware, &error));
    assert_contains(error.message, "\"V100\"");
    assert_contains(error.message, "RTX4090, RTX5090, T4");
}

/* An SM has 64 fp32 lanes at 7.5 and 8.0 and otherwise 128, each doing two operations a cycle. */
TEST(every_profile_agrees_with_its_architecture) {
    Hardware gpu;
    size_t count = 0;
    for (; hardware_at(count, &gpu); count++) {
        int capability = gpu.major * 10 + gpu.minor;
        int lanes = capability <= 80 ? 64 : 128;
        int fp64_lanes = gpu.minor == 0 && gpu.major <= 10 ? lanes / 2 : 2;
        double teracycles = gpu.sms * gpu.clock_mhz / 1e6;
        assert_true(near(gpu.fp32_tflops, 2 * lanes * teracycles));
        assert_true(fabs(gpu.fp64_tflops / (2 * fp64_lanes * teracycles) - 1) < 0.02);
        assert_true(gpu.fp16_tflops > gpu.fp32_tflops && gpu.dram_gbs > 0 && gpu.memory_bytes > gpu.l2_bytes);
        assert_int_equal(gpu.tf32_tflops > 0, capability >= 80);
        assert_int_equal(gpu.fp8_tflops > 0, capability >= 89);
        assert_int_equal(blocks(gpu.name, 32, 16, 0, 0), gpu.max_blocks_per_sm);
    }
    assert_int_equal(count, 11);
}

TEST(only_hopper_takes_a_specific_architecture) {
    assert_true(compiles_for("T4", "75"));
    assert_true(compiles_for("H200", "90a"));
    assert_true(compiles_for("B200", "100"));
    assert_true(compiles_for("RTX5090", "120"));
}

TEST(threads_limit_occupancy_in_whole_warps) {
    assert_int_equal(blocks("H100", 256, 32, 0, 0), 8);
    assert_int_equal(blocks("H100", 257, 16, 0, 0), 7); /* 64 warps / 9 */
    assert_int_equal(blocks("RTX4090", 1024, 32, 0, 0), 1);
    assert_int_equal(blocks("T4", 256, 32, 0, 0), 4);
    assert_int_equal(blocks("H100", 1025, 32, 0, 0), 0);
    assert_int_equal(blocks("H100", 0, 32, 0, 0), 0);
}

TEST(registers_are_allocated_in_eights) {
    assert_int_equal(blocks("A100", 256, 33, 0, 0), 6);  /* 4 * (16384 / 1280) = 48 warps */
    assert_int_equal(blocks("A100", 256, 128, 0, 0), 2); /* 16 warps */
    assert_int_equal(blocks("A100", 256, 129, 0, 0), 1); /* 12 warps */
    assert_int_equal(blocks("A100", 1024, 64, 0, 0), 1);
    assert_int_equal(blocks("A100", 1024, 65, 0, 0), 0);
}

TEST(the_driver_takes_shared_memory_from_each_block_since_ampere) {
    assert_int_equal(blocks("T4", 64, 32, 32 << 10, 0), 2);          /* 64 / 32 */
    assert_int_equal(blocks("RTX3090", 64, 32, 25 << 10, 0), 3);     /* 100 / 26 */
    assert_int_equal(blocks("H100", 64, 32, 16 << 10, 97 << 10), 2); /* 228 / 114 */
    assert_int_equal(blocks("H100", 64, 32, 16 << 10, 98 << 10), 1);
    assert_int_equal(blocks("H100", 64, 32, 0, 227 << 10), 1);
    assert_int_equal(blocks("H100", 64, 32, 1, 227 << 10), 0);
    assert_int_equal(blocks("H100", 64, 32, 0, (size_t)1 << 32), 0);
}

TEST(a_card_is_matched_by_whole_words) {
    assert_true(is_model("NVIDIA GeForce RTX 4090", "rtx4090"));
    assert_true(is_model("NVIDIA A100-SXM4-80GB", "A100"));
    assert_true(is_model("NVIDIA RTX A6000", "A6000"));
    assert_true(is_model("Tesla T4", "Tesla T4"));
    assert_false(is_model("NVIDIA L40S", "L4"));
    assert_false(is_model("NVIDIA GH200 480GB", "H200"));
    assert_false(is_model("NVIDIA RTX A1000", "A100"));
    assert_false(is_model("NVIDIA H100", "H100 PCIe"));
    assert_false(is_model("NVIDIA H100", ""));
}

/* The expected peaks are from each card's datasheet. */
TEST(peaks_are_scaled_to_cards_without_a_profile) {
    Hardware a10 = {.name = "NVIDIA A10", .major = 8, .minor = 6, .sms = 72, .clock_mhz = 1695, .dram_gbs = 600};
    hardware_derive_peaks(&a10);
    assert_true(near(a10.fp32_tflops, 31.2));
    assert_true(near(a10.fp16_tflops, 125));
    assert_true(a10.dram_gbs == 600 && a10.fp8_tflops == 0);

    Hardware ti = {.name = "NVIDIA GeForce RTX 3090 Ti", .major = 8, .minor = 6, .sms = 84, .clock_mhz = 1860};
    hardware_derive_peaks(&ti);
    assert_true(near(ti.fp32_tflops, 40));
    assert_true(near(ti.fp16_tflops, 80));
}

TEST(a_description_leaves_out_what_the_gpu_lacks) {
    Hardware t4 = profile("T4");
    Text text = {0};
    hardware_describe(&t4, &text);
    assert_contains(text_string(&text), "sm_75), 40 SMs");
    assert_contains(text_string(&text), "16 GiB at 320 GB/s");
    assert_null(strstr(text_string(&text), "tf32"));
    text_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_profile_is_found_in_any_case),
        cmocka_unit_test(an_unknown_name_lists_the_known_ones),
        cmocka_unit_test(every_profile_agrees_with_its_architecture),
        cmocka_unit_test(only_hopper_takes_a_specific_architecture),
        cmocka_unit_test(threads_limit_occupancy_in_whole_warps),
        cmocka_unit_test(registers_are_allocated_in_eights),
        cmocka_unit_test(the_driver_takes_shared_memory_from_each_block_since_ampere),
        cmocka_unit_test(a_card_is_matched_by_whole_words),
        cmocka_unit_test(peaks_are_scaled_to_cards_without_a_profile),
        cmocka_unit_test(a_description_leaves_out_what_the_gpu_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
