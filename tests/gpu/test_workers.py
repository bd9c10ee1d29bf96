"""Several workers on the stand-in's cards, and rematches in a search. The stand-in aborts on a card's second context."""

import json
import os
import subprocess
import sys
import time

from support import WhetTest, fenced, wait_until

SIZE = "--size", "N=300"  # the reference then takes 3.7 us


def candidate(name="total", blocks=1, head=""):
    """On the stand-in a call takes 3 us and 0.1 us a block, and a kernel's name can ask for a mishap."""
    return f"""{head}
__global__ void {name}(const float* x, float* out, int N) {{
    if (blockIdx.x) return;
    float sum = 0;
    for (int i = threadIdx.x; i < N; i += 32) sum += x[i];
    for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x == 0) *out = sum;
}}
extern "C" void solve(const float* x, float* out, int N) {{ {name}<<<{blocks}, 32>>>(x, out, N); }}
"""


MISHAPS = """// @tune MODE 0 1 2 3 4 5 6
#ifndef MODE
#define MODE 0
#endif
#if MODE == 1
#define total stand_in_fault
#elif MODE == 2
#define total stand_in_hang
#elif MODE == 3
#define total stand_in_exhaust
#elif MODE == 4
#define total stand_in_crash
#elif MODE == 5
#define total stand_in_lucky
#endif
"""

# Another process on the first card, which does not take whet's lock.
TENANT = """import ctypes, sys
driver = ctypes.CDLL("libcuda.so.1")
assert driver.cuInit(0) == 0 and driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0) == 0
print(flush=True)
sys.stdin.read()
"""


class OnCards(WhetTest):
    binary_variable = "WHET"

    def setUp(self):
        super().setUp()
        del self.environment["CUDA_VISIBLE_DEVICES"]
        self.environment |= {
            "LD_LIBRARY_PATH": os.environ["STAND_IN"],
            "CUDA_STAND_IN_MACHINE": str(self.folder),
            "CUDA_STAND_IN_LOG": str(self.write("contexts", "")),
            "XDG_CACHE_HOME": str(self.folder),
            "WHET_COUNTERS": "0",
        }

    def contexts(self):
        """The card of each context so far."""
        return (self.folder / "contexts").read_text().split()

    def evolve(self, *flags):
        return self.json("evolve", "sum", *SIZE, "--seed", 1, "--baselines", "none", *flags)


class Cards(OnCards):
    def eval_words(self, name="total"):
        return "eval", "sum", self.write(f"{name}.cu", candidate(name)), *SIZE, "--quick"

    def hold_a_card(self):
        before = len(self.contexts())
        holder = self.start(*self.eval_words("stand_in_hang"), "--eval-timeout", "1h")
        wait_until(lambda: len(self.contexts()) > before)
        return holder

    def test_a_mishap_costs_one_candidate(self):
        self.environment["CUDA_STAND_IN"] = "three_cards"
        self.evolve(*self.scripted_model(fenced(candidate(head=MISHAPS))), "--max-candidates", 1)
        summary = self.evolve("--resume", "--model", "tuner", "--strategy", "refine", "--max-candidates", 7, "--jobs", 4, "--eval-timeout", "40s")
        self.assertEqual((summary["best_id"], summary["candidates"], summary["ok"]), (2, 7, 3))
        results = {}
        for source, text in self.rows("SELECT source, json FROM candidates c, verdicts WHERE candidate = c.id AND c.id > 2"):
            verdict = json.loads(text)
            result = verdict["findings"][0]["kind"] if verdict["findings"] else verdict["time"]["us"]
            results.setdefault(source.split("#define MODE ")[1][0], []).append(result)
        self.assertEqual(results, {"1": ["out_of_bounds"], "2": ["hang"], "3": ["limit"], "4": ["crash"], "5": [1.55, 1.55], "6": [3.1]})
        self.assertEqual(set(self.contexts()), {"0", "2"})
        self.assertEqual(self.column("SELECT DISTINCT parent FROM parents"), [2])

    def test_a_wait_counts_against_no_limit_and_a_lock_ends_with_its_holder(self):
        began = time.monotonic()
        self.whet(*self.eval_words())
        limit = max(3, 2 * (time.monotonic() - began))
        holder = self.hold_a_card()
        waiter = self.start(*self.eval_words(), "--eval-timeout", f"{limit:.0f}s")
        time.sleep(limit + 1)
        self.assertIsNone(waiter.poll())
        holder.kill()
        self.assertEqual(waiter.wait(), 0, waiter.stdout.read())

    def test_the_stages_before_timing_need_no_card(self):
        self.whet(*self.eval_words())
        self.hold_a_card()
        wrong = self.write("wrong.cu", candidate().replace("= sum;", "= sum + 1;"))
        self.assertEqual(self.json("eval", "sum", wrong, *SIZE, "--quick", status=1)["verdict"], "flawed")

    def test_a_free_card_of_the_same_model_is_taken(self):
        self.environment["CUDA_STAND_IN"] = "three_cards first_busy"
        self.whet(*self.eval_words())
        self.assertEqual(set(self.contexts()), {"2"})
        self.environment["CUDA_STAND_IN"] = "three_cards"
        self.hold_a_card()
        self.whet(*self.eval_words())
        self.assertEqual(self.contexts()[-2:], ["0", "2"])

    def test_only_visible_cards_are_used(self):
        self.environment["CUDA_STAND_IN"] = "three_cards"
        for visible, card, model in ("2,0", "2", "H100"), ("GPU-a1,0", "1", "H200"):
            self.environment["CUDA_VISIBLE_DEVICES"] = visible
            self.assertIn(model, self.json(*self.eval_words())["time"]["gpu"])
            self.assertEqual(self.contexts()[-1], card)
        self.environment["CUDA_VISIBLE_DEVICES"] = "-1,0"
        self.assert_refused((*self.eval_words(), "--device", "gpu"), "CUDA_VISIBLE_DEVICES")

    def test_the_stand_in_finds_two_contexts_on_a_card(self):
        self.whet(*self.eval_words())
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", TENANT], env=self.environment, **pipes) as tenant:
            if not tenant.stdout.readline():
                self.skipTest("Python cannot load this build's stand-in, as with a sanitizer")
            message = self.json(*self.eval_words(), status=1)["findings"][0]["message"]
        self.assertIn("two contexts on card 0", message)


class Rematches(OnCards):
    """The reference is #1."""

    def search(self, *candidates, flags=()):
        self.model = self.scripted_model(*map(fenced, candidates))
        return self.evolve(*self.model, "--max-candidates", len(candidates), *flags)

    def rematch(self, number):
        return self.json("show", number)["verdict"]["time"]["rematch"]

    def assert_best(self, summary, number):
        """In the summary, in the archive, and after a resume, which has nothing more to evaluate."""
        verdicts = self.column("SELECT id FROM verdicts")
        resumed = self.evolve(*self.model, "--resume")
        self.assertEqual((summary["best_id"], self.json("show")["id"], resumed["best_id"]), (number,) * 3)
        self.assertEqual(self.column("SELECT id FROM verdicts"), verdicts)

    def test_luck_does_not_displace_the_best_and_a_real_gain_does(self):
        self.environment["CUDA_STAND_IN"] = "noisy"
        summary = self.search(candidate(blocks=4), candidate("stand_in_lucky", 4), candidate(blocks=1))
        results = [(each["rival_id"], each["won"]) for each in map(self.rematch, (2, 3, 4))]
        self.assertEqual(results, [(1, True), (2, False), (2, True)])
        self.assertEqual(self.column("SELECT parent FROM parents WHERE candidate = 4 AND position = 0"), [2])
        self.assertEqual(self.column("SELECT id FROM judged ORDER BY time_us LIMIT 1"), [3])
        self.assert_best(summary, 4)

    def test_if_the_rival_fails_only_a_wide_gain_wins(self):
        summary = self.search(
            candidate("stand_in_fault_as_rival", 6), candidate("stand_in_hang_as_rival", 5), candidate("stand_in_hang_as_rival", 3), candidate(blocks=1), flags=("--eval-timeout", "20s")
        )
        results = [(each["rival_id"], each["won"], each["failure"]) for each in map(self.rematch, (3, 4, 5))]
        self.assertEqual([result[:2] for result in results], [(2, False), (2, True), (4, True)])
        self.assertIn("ILLEGAL_ADDRESS", results[0][2])
        self.assertIn("the best so far was still running", results[2][2])
        self.assert_best(summary, 5)

    def test_a_challenger_that_hangs_in_its_rematch_is_flawed(self):
        summary = self.search(candidate("stand_in_hang_beside_rival"), flags=("--eval-timeout", "20s"))
        self.assertEqual(self.json("show", 2)["verdict"]["findings"][0]["kind"], "hang")
        self.assert_best(summary, 1)

    def test_a_best_that_fails_again_alone_gives_way_to_the_one_that_it_kept_out(self):
        self.search(candidate("stand_in_fault_once_worn", 6))
        self.environment["CUDA_STAND_IN"] = "worn"
        self.write("reply.1", fenced(candidate(blocks=5)))
        summary = self.evolve(*self.model, "--resume", "--max-candidates", 2)
        self.assertEqual(self.column("SELECT outcome FROM judged"), ["ok", "flawed", "ok"])
        self.assertEqual(self.rematch(3)["rival_id"], 1)
        self.assert_best(summary, 3)
