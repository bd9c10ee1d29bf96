"""Counters from the stand-in's Range Profiler and from the emulator. Expected counts follow from the kernels."""

import os
import time
import unittest

from support import WhetTest

SIZE = "--size", "M=64,N=64"
ELEMENTS = 64 * 64
HAS_PROFILER = os.environ["RANGE_PROFILER"] == "ON"

# Each warp of `tiled` reads a column of 32 floats from one bank, which takes 31 passes too many. Each warp of `naive`
# reads 128 bytes in a row, and writes a float to each of 32 rows.
KERNELS = """
__global__ void unused(int) {}
__global__ void naive(const float* x, float* out, int M, int N) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < M * N; i += gridDim.x * blockDim.x)
        out[i % N * M + i / N] = x[i];
}
__global__ void tiled(const float* x, float* out, int M, int N) {
    __shared__ float tile[32][32];
    int m = blockIdx.y * 32, n = blockIdx.x * 32, row = threadIdx.y, column = threadIdx.x;
    if (m + row < M && n + column < N) tile[row][column] = x[(m + row) * N + n + column];
    __syncthreads();
    if (n + row < N && m + column < M) out[(n + row) * M + m + column] = tile[column][row];
}
"""
NAIVE = "naive<<<4, 256>>>(x, out, M, N);"
TILED = "tiled<<<dim3((N + 31) / 32, (M + 31) / 32), dim3(32, 32)>>>(x, out, M, N);"


def transpose(launcher, kernels=""):
    return f'{KERNELS}{kernels}extern "C" void solve(const float* x, float* out, int M, int N) {{ {launcher} }}\n'


def counters_of(verdict):
    return {kernel["name"]: kernel.get("counters") for kernel in verdict["kernels"]}


class CountersTest(WhetTest):
    binary_variable = "WHET"

    def setUp(self):
        super().setUp()
        del self.environment["CUDA_VISIBLE_DEVICES"]
        self.environment |= {"LD_LIBRARY_PATH": os.environ["STAND_IN"], "XDG_CACHE_HOME": os.environ["CACHE"]}

    def judge(self, code, *flags):
        return self.json("eval", "transpose", self.write("kernel.cu", code), *SIZE, "--threads", 1, *flags)

    def assert_counts(self, verdict, source):
        counters = counters_of(verdict)
        self.assertIsNone(counters["unused"])
        keys = "source", "dram_bytes", "sectors_per_load", "sectors_per_store", "bank_conflicts"
        self.assertEqual([counters["tiled"][key] for key in keys], [source, 8 * ELEMENTS, 4, 4, 31 * ELEMENTS // 32])
        self.assertEqual([counters["naive"][key] for key in (keys[0], *keys[2:])], [source, 4, 32, 0])
        return counters


class Emulated(CountersTest):
    def test_the_emulator_gives_what_it_can_know(self):
        verdict = self.judge(transpose(TILED + NAIVE), "--device", "emulator", "--quick")
        counters = self.assert_counts(verdict, "emulated")
        self.assertNotIn("stalls", counters["tiled"])
        self.assertNotIn("counters_note", verdict)
        # Each block has an SM of 2048 threads to itself. Every read misses, and as many writes hit.
        self.assertEqual([counters[name]["occupancy_percent"] for name in ("tiled", "naive")], [50, 12.5])
        self.assertEqual((counters["tiled"]["l2_hit_percent"], counters["tiled"]["tensor_percent"]), (50, 0))

    def test_a_ratio_of_nothing_is_left_out(self):
        counters = counters_of(self.judge(transpose(NAIVE + "unused<<<1, 1>>>(0);"), "--quick"))["unused"]
        self.assertEqual(
            set(counters), {"source", "dram_bytes", "bank_conflicts", "occupancy_percent", "tensor_percent"}
        )

    @unittest.skipIf(HAS_PROFILER, "the toolkit has the Range Profiler")
    def test_an_old_toolkit_is_named(self):
        self.assertIn("CUDA 12.6 Update 2", self.judge(transpose(NAIVE))["counters_note"])


@unittest.skipUnless(HAS_PROFILER, "the toolkit has no Range Profiler")
class Measured(CountersTest):
    def test_each_kernel_gets_its_own_in_the_full_tier(self):
        verdict = self.judge(transpose(TILED + NAIVE))
        counters = self.assert_counts(verdict, "measured")
        self.assertEqual((counters["naive"]["l2_hit_percent"], counters["naive"]["occupancy_percent"]), (61, 42))
        self.assertEqual(counters["naive"]["stalls"], {"long_scoreboard": 9, "barrier": 2})
        self.assertNotIn("counters_note", verdict)

    def test_of_many_launches_the_largest_is_counted(self):
        narrow = "for (int i = 0; i < 70; i++) naive<<<1, 1>>>(x, out, 1, 1);"
        words = self.whet("eval", "transpose", self.write("k.cu", transpose(narrow + NAIVE + narrow)), *SIZE).stdout
        self.assertRegex(
            words,
            r"kernel naive: .*\n  counters \(measured\): .* 4 sectors a load, 32 sectors a store, "
            r".* 9.0 for global or local loads, 2.0 for barriers\n",
        )

    def test_clusters_and_cooperative_launches_are_counted(self):
        kernel = """__global__ void __cluster_dims__(2) pairs(const float* x, float* out, int M, int N) {
            for (int i = blockIdx.x * 32 + threadIdx.x; i < M * N; i += 64) out[i] = x[i % M * N + i / M];
        }"""
        launcher = """pairs<<<2, 32>>>(x, out, M, N);
            void* arguments[] = {&x, &out, &M, &N};
            cudaLaunchCooperativeKernel((void*)naive, dim3(4), dim3(256), arguments, 0, 0);"""
        counters = counters_of(self.judge(transpose(launcher, kernel)))
        found = [(counters[name]["source"], counters[name]["sectors_per_load"]) for name in ("pairs", "naive")]
        self.assertEqual(found, [("measured", 32), ("measured", 4)])

    def test_each_pass_is_a_whole_new_call(self):
        """`tick` would fault if it ran twice with one number, as in a replay of the kernel or of the plan."""
        kernel = "__device__ int ticks; __global__ void tick(int call) { if (ticks++ != call) __trap(); }"
        verdict = self.judge(transpose("static int calls; tick<<<1, 1>>>(calls++);" + NAIVE, kernel))
        self.assertEqual(counters_of(verdict)["tick"]["source"], "measured")

    def test_launches_that_change_between_calls_are_not_mixed(self):
        verdict = self.judge(transpose("static int calls; naive<<<4 + calls++ % 2, 256>>>(x, out, M, N);"))
        self.assertIn("differ from call to call", verdict["counters_note"])
        self.assertEqual(counters_of(verdict)["naive"]["source"], "emulated")

    def test_no_failure_changes_the_verdict(self):
        code, flags = transpose(TILED + NAIVE), ("--seed", 1)
        self.environment["WHET_COUNTERS"] = "0"
        started = time.monotonic()
        expected = self.judge(code, *flags)
        patience = "--eval-timeout", f"{5 + 3 * round(time.monotonic() - started)}s"
        self.assert_counts(expected, "emulated")
        del self.environment["WHET_COUNTERS"]
        for fault, note in {
            "denied_counters": "NVreg_RestrictProfilingToAdminUsers=0",
            "no_profiler_library": "libnvperf_host.so",
            "future_chip": "newer toolkit",
            "busy_counters": "another program",
            "endless_passes": "more passes",
            "dropped_ranges": "1 ranges dropped; 1 of 2 stored",
            "counted_kernel_faults": "CUDA_ERROR_ILLEGAL_ADDRESS",
            "profiler_crashes": "crashed in stage 'counters'",
            "profiler_hangs": "WHET_COUNTERS=0",
        }.items():
            with self.subTest(fault):
                self.environment["CUDA_STAND_IN"] = fault
                verdict = self.judge(code, *flags, *(patience if fault == "profiler_hangs" else ()))
                self.assertIn(note, verdict.pop("counters_note"))
                self.assertEqual(verdict, expected)

    def test_doctor_and_eval_say_how_to_allow_them(self):
        self.assertTrue(self.json("doctor")["checks"]["counters"]["found"])
        self.environment["CUDA_STAND_IN"] = "denied_counters"
        self.assertRegex(self.whet("doctor").stdout, "counters +absent .*--cap-add SYS_ADMIN")
        words = self.whet("eval", "transpose", self.write("kernel.cu", transpose(NAIVE)), *SIZE).stdout
        self.assertRegex(words, r"(?s)counters \(emulated\).*no counters from the GPU: .*--cap-add SYS_ADMIN")
