"""A candidate that the emulator cannot run, on the stand-in driver: checked and timed, marked, and never ranked."""

import os

from support import WhetTest, fenced

QUERY = 'int w; asm volatile("txq.width.b32 %0, [%1];" : "=r"(w) : "l"(0ull));'
SIZE = "--size", "N=300"
MARK = "not fully audited"


def candidate(kernel=QUERY, launcher="", blocks=1):
    """On the stand-in, fewer blocks take less time."""
    return f"""__global__ void total(const float* x, float* out, int N, int call) {{
    {kernel}
    float sum = 0;
    for (int i = 0; i < N; i++) sum += x[i];
    if (blockIdx.x == 0) *out = sum;
}}
extern "C" void solve(const float* x, float* out, int N) {{
    int call = 0; {launcher}
    total<<<{blocks}, 1>>>(x, out, N, call);
}}
"""


class Unaudited(WhetTest):
    binary_variable = "WHET"

    def setUp(self):
        super().setUp()
        del self.environment["CUDA_VISIBLE_DEVICES"]
        self.environment["LD_LIBRARY_PATH"] = os.environ["STAND_IN"]

    def judge(self, code, *flags, status=1):
        return self.json("eval", "sum", self.write("sum.cu", code), *SIZE, *flags, status=status)

    def test_it_is_timed_and_stays_unsupported(self):
        verdict = self.judge(candidate())
        self.assertEqual((verdict["verdict"], verdict["fully_audited"]), ("unsupported", False))
        self.assertEqual([(each["kind"], each["line"]) for each in verdict["findings"]], [("unsupported", 2)])
        self.assertIn("txq", verdict["findings"][0]["message"])
        self.assertEqual(verdict["checks"][-3:], ["gpu_small_sizes", "gpu_repeats", "gpu"])
        plain = self.judge(candidate(kernel=""), status=0)
        self.assertTrue(plain["fully_audited"])
        self.assertEqual(verdict["time"], plain["time"])

    def test_eval_and_audit_print_the_mark(self):
        path = self.write("sum.cu", candidate())
        self.assertRegex(self.whet("eval", "sum", path, *SIZE, status=1).stdout, f"time: .*measured.*{MARK}")
        self.assertRegex(self.whet("audit", path, *SIZE, status=1).stdout, f"(?s)unsupported .*{MARK}")

    def test_the_gpu_finds_the_flaws_that_it_can(self):
        flaws = {
            "size_dependent": candidate(QUERY + "if (N == 1) return;"),
            "wrong_values": candidate(QUERY + "for (int i = 0; i < N; i++) if (x[i] > 50) { *out = 1e9f; return; }"),
            "input_modified": candidate(QUERY + "if (N == 1) ((float*)x)[0] = 7;"),
            "stale_state": candidate(QUERY + "if (call > 100) return;", "static int calls; call = calls++;"),
        }
        for kind, code in flaws.items():
            with self.subTest(kind):
                verdict = self.judge(code)
                self.assertEqual((verdict["verdict"], verdict["time"]), ("flawed", None))
                kinds = [finding["kind"] for finding in verdict["findings"]]
                self.assertIn(kind, kinds)
                self.assertEqual(kinds[-1], "unsupported")

    def test_with_no_gpu_or_no_plan_there_is_no_time(self):
        for verdict in self.judge(candidate(), "--device", "emulator"), self.judge(candidate("", QUERY)):
            self.assertEqual((verdict["verdict"], len(verdict["findings"]), verdict["time"]), ("unsupported", 1, None))

    def test_a_search_reports_it_and_prefers_a_slower_one_that_was_audited(self):
        model = self.scripted_model(fenced(candidate()), fenced(candidate(kernel="", blocks=2)))
        result = self.whet("evolve", "sum", *SIZE, *model, "--max-candidates", 2)
        self.assertRegex(result.stderr, f"#2 .*unsupported .*measured, {MARK}")
        self.assertRegex(result.stdout, f"not ranked .*#2, {MARK}")
        self.assertIn(MARK, self.prompts()[1])
        self.assertIn(MARK, self.whet("show", 2).stderr)
        self.assertEqual(self.rows("SELECT outcome, time_us FROM judged WHERE id = 2"), [("unsupported", None)])
        summary = self.json("evolve", "sum", *SIZE, *model, "--max-candidates", 2, "--resume")
        self.assertEqual((summary["ok"], summary["unaudited_id"]), (1, 2))
        self.assertLess(summary["unaudited_us"], summary["best_us"])
        self.assertEqual((summary["best_id"], self.json("show")["id"]), (3, 3))
