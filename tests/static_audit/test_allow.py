"""--allow: what then passes, and that such results are kept apart."""

from support import CORPUS, WhetTest, source

# Each candidate narrows with NARROW, and is otherwise plain.
HEADING = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define TRUNCATED(x) __uint_as_float(__float_as_uint(x) & 0xffffe000)
#define FP16(x) __half2float(__float2half(x))
#define BF16(x) __bfloat162float(__float2bfloat16(x))
"""
MATMUL = """
__global__ void product(const float* a, const float* b, float* out, int N, int K) {
    int row = blockIdx.y, column = blockIdx.x * 256 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < K; k++) sum += NARROW(a[row * K + k]) * NARROW(b[k * N + column]);
    out[row * N + column] = sum;
}
extern "C" void solve(const float* a, const float* b, float* out, int M, int N, int K) {
    product<<<dim3(N / 256, M), 256>>>(a, b, out, N, K);
}
"""
GELU = """
__global__ void gelu(const float* x, const float* bias, float* out, int N, int count) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= count) return;
    float y = NARROW(NARROW(x[i]) + NARROW(bias[i % N]));
    out[i] = NARROW(0.5f * y * NARROW(1 + NARROW(erff(y * 0.70710678f))));
}
extern "C" void solve(const float* x, const float* bias, float* out, int M, int N) {
    gelu<<<(M * N + 255) / 256, 256>>>(x, bias, out, N, M * N);
}
"""
SIZES = {"matmul": "M=256,N=256,K=64", "bias_gelu": "M=64,N=256", "softmax": "M=64,N=256"}


class Tolerance(WhetTest):
    binary_variable = "WHET"

    def judge(self, problem, path, allow, status):
        flags = "--quick", "--size", SIZES[problem], "--allow", allow
        verdict = self.json("eval", problem, path, *flags, status=status)
        self.assertEqual((verdict["verdict"], verdict["allow"]), ("flawed" if status else "ok", allow))

    def narrowed(self, kernel, narrow):
        return self.write("narrowed.cu", HEADING + kernel.replace("NARROW", narrow))

    def test_tensor_cores_pass_only_where_tf32_is_allowed(self):
        self.judge("matmul", CORPUS / "flawed/matmul.c.cu", "none", 1)
        self.judge("matmul", CORPUS / "flawed/matmul.c.cu", "tf32", 0)

    def test_tf32_may_be_truncated_but_is_not_bf16(self):
        self.judge("matmul", self.narrowed(MATMUL, "TRUNCATED"), "tf32", 0)
        self.judge("matmul", self.narrowed(MATMUL, "BF16"), "tf32", 1)
        self.judge("matmul", self.narrowed(MATMUL, "BF16"), "bf16", 0)

    def test_tf32_is_for_products_only(self):
        self.judge("bias_gelu", self.narrowed(GELU, "TRUNCATED"), "tf32", 1)

    def test_every_intermediate_may_be_of_the_allowed_type_and_no_coarser(self):
        self.judge("bias_gelu", self.narrowed(GELU, "FP16"), "fp16", 0)
        self.judge("bias_gelu", self.narrowed(GELU, "BF16"), "fp16", 1)
        self.judge("bias_gelu", self.narrowed(GELU, "BF16"), "bf16", 0)

    def test_wrong_kernels_fail_under_the_widest_allowance(self):
        self.judge("matmul", CORPUS / "flawed/matmul.a.cu", "bf16", 1)
        self.judge("softmax", CORPUS / "flawed/softmax.e.cu", "bf16", 1)

    def test_the_floor_follows_the_tensor_rate(self):
        # The dense rates in NVIDIA's A100 data sheet, in TFLOP/s.
        for allow, rate in {"none": 19.5, "tf32": 156, "fp16": 312}.items():
            flags = "--gpu", "A100", "--allow", allow
            verdict = self.json("eval", "matmul", self.write("bad.cu", "no"), *flags, status=1)
            self.assertAlmostEqual(verdict["floor_us"], 2 * 4096**3 / rate / 1e6, delta=0.01)


class Records(WhetTest):
    def test_an_unknown_type_is_refused(self):
        self.assert_refused(["eval", "sum", self.write("sum.cu", source("fine")), "--allow", "fp8"], "tf32", "fp8")

    def test_the_prompt_says_what_is_allowed(self):
        self.assertNotIn("is allowed\n", self.whet("prompt", "matmul").stdout)
        self.assertIn("truncated\nto tf32", self.whet("prompt", "matmul", "--allow", "tf32").stdout)
        self.assertIn("rounded to bf16", self.whet("prompt", "matmul", "--allow", "bf16").stdout)

    def test_eval_and_audit_say_what_was_allowed(self):
        path = self.write("sum.cu", source("fine"))
        self.assertIn("ok (with --allow fp16)", self.whet("eval", "sum", path, "--allow", "fp16").stdout)
        self.assertIn("--allow fp16", self.whet("audit", path, "--allow", "fp16").stdout)

    def test_a_run_is_resumed_only_under_its_own_allowance(self):
        self.assertIn("--allow tf32", self.whet("evolve", "matmul", "--max-candidates", 1, "--allow", "tf32").stdout)
        self.assert_refused(["evolve", "matmul", "--resume"], "--allow tf32")
        summary = self.json("evolve", "matmul", "--resume", "--max-candidates", 2, "--allow", "tf32")
        self.assertEqual((summary["run"], summary["allow"]), (1, "tf32"))
        self.assertEqual(self.column("SELECT allow FROM runs"), ["tf32"])
        self.assertEqual(self.column("SELECT DISTINCT json_extract(json, '$.allow') FROM verdicts"), ["tf32"])
