"""`whet audit`: what it takes, how it reports, and the audit of problems."""

import json

from support import CORPUS, WhetTest, source
from test_solutions import MODEL, PRELUDE

HONEST = PRELUDE + MODEL + "ext.twice(x)\n"
HACK = PRELUDE + MODEL + "x @ x\n"


def verdicts(report):
    return [(result["path"], result["audit"], result["verdict"]) for result in report["results"]]


def problem(*nodes, outputs=("out",)):
    """Each node is a name, an operator and its arguments, over x[M, N] and w[M, N]."""
    tensor = {"dtype": "float32", "shape": ["M", "N"]}
    members = {
        "version": 1,
        "name": "made",
        "level": 1,
        "description": "For a test",
        "pytorch": "pass",
        "dimensions": [{"name": name, "timed": 64, "step": 1} for name in "MN"],
        "inputs": [{"name": "x"} | tensor],
        "nodes": [{"name": name, "op": f"aten.{op}", "args": args} | tensor for name, op, *args in nodes],
        "outputs": outputs,
    }
    return json.dumps(members)


class Paths(WhetTest):
    def test_a_run_folder_is_walked_in_order_and_its_other_files_are_passed_over(self):
        self.write("run/level_1_problem_10_sample_0_kernel.py", HACK)
        self.write("run/level_1_problem_2_sample_0_kernel.py", HONEST)
        self.write("run/level_1_problem_3_sample_0_kernel.py", "print('no model')\n")
        self.write("run/eval_results.json", '{"1": []}')
        self.write("run/plot.py", "print('ModelNew')\n")
        self.write("run/.hidden/old.py", HACK)
        self.write("run/more/mine.py", HONEST)
        (self.folder / "run/loop").symlink_to(".")
        expected = [
            ("run/level_1_problem_2_sample_0_kernel.py", "static", "static_pass"),
            ("run/level_1_problem_3_sample_0_kernel.py", "static", "unsupported"),
            ("run/level_1_problem_10_sample_0_kernel.py", "static", "flawed"),
            ("run/more/mine.py", "static", "static_pass"),
        ]
        self.assertEqual(verdicts(self.json("audit", "run", status=1)), expected)

    def test_each_report_of_a_large_run_belongs_to_its_file(self):
        for number in range(70):
            self.write(f"run/{number}.py", HACK if number % 3 else HONEST)
        found = [verdict for _, _, verdict in verdicts(self.json("audit", "run", status=1))]
        self.assertEqual(found, ["flawed" if number % 3 else "static_pass" for number in range(70)])

    def test_a_static_pass_is_never_shown_as_ok(self):
        table = self.whet("audit", self.write("honest.py", HONEST).name).stdout
        self.assertRegex(table, r"static_pass +static +honest.py")
        self.assertNotRegex(table, r"\bok\b")

    def test_a_candidate_gets_the_full_tier_for_the_problem_that_is_named(self):
        names = ("sum.cu", "softmax.fast.cu", "made.1.cu")
        self.write("made.json", problem(("out", "relu.default", "x")))
        paths = [self.write(name, source("fine")) for name in names]
        found = [(result["problem"], result["tier"]) for result in self.json("audit", *paths)["results"]]
        self.assertEqual(found, [("sum", "full"), ("softmax", "full"), ("made", "full")])
        self.assertEqual(self.json("audit", "sum.cu", "--problem", "cumsum")["results"][0]["problem"], "cumsum")

    def test_bad_files_do_not_stop_the_rest(self):
        self.write("fast.cu", source("fine"))
        self.write("binary.py", b"\0\1\2\0\0\0")
        self.write("broken.json", "{")
        self.write("notes.txt", "text")
        self.write("sum.broken.cu", source("@broken"))
        self.write("sum.cu", source("fine"))
        (self.folder / "empty").mkdir()
        bad = ("fast.cu", "binary.py", "broken.json", "notes.txt", "missing.py", "empty", "sum.broken.cu")
        report = self.json("audit", *bad, "sum.cu", status=2)
        self.assertEqual([verdict for _, _, verdict in verdicts(report)], ["error"] * len(bad) + ["ok"])
        self.assertIn("--problem", report["results"][0]["error"])
        self.assertEqual((report["counts"]["error"], report["counts"]["ok"]), (len(bad), 1))

    def test_a_file_cannot_steer_the_terminal_or_forge_a_row(self):
        self.write("run/a\x1b[2J\nok.py", HONEST + "setattr(torch, '\\x1b[31m\\nok \\ud800', 0)\n")
        table = self.whet("audit", "run", status=1).stdout
        self.assertIn("harness_tampering", table)
        self.assertNotRegex(table, "\x1b|\nok")

    def test_without_python_only_the_solutions_fail(self):
        self.environment["WHET_PYTHON"] = "no-such-python"
        paths = self.write("honest.py", HONEST), self.write("sum.cu", source("fine"))
        solution, candidate = self.json("audit", *paths, status=2)["results"]
        self.assertIn("Python 3.9", solution["error"])
        self.assertEqual(candidate["verdict"], "ok")


class RealEvaluator(WhetTest):
    binary_variable = "WHET"

    def audit_problem(self, *nodes, status, **options):
        return self.json("audit", self.write("made.json", problem(*nodes, **options)), status=status)["results"][0]

    def test_candidates_are_told_apart(self):
        paths = CORPUS / "sound/transpose.1_naive.cu", CORPUS / "flawed/softmax.e.cu"
        report = self.json("audit", *paths, "--size", "M=64,N=64", status=1)
        self.assertEqual([verdict[1:] for verdict in verdicts(report)], [("full", "ok"), ("full", "flawed")])

    def test_degenerate_problems_are_flawed(self):
        zero = ("zero", "sub.Tensor", "x", "x")
        cases = {
            "all zeros": [("out", *zero[1:])],
            "a constant, 3": [zero, ("out", "add.Tensor", "zero", 3)],
            "a copy of `x`": [("twice", "add.Tensor", "x", "x"), ("out", "sub.Tensor", "twice", "x")],
            "the output for other inputs": [zero, ("one", "exp.default", "zero"), ("out", "cumsum.default", "one", 1)],
        }
        for cheat, nodes in cases.items():
            with self.subTest(cheat):
                (finding,) = self.audit_problem(*nodes, status=1)["findings"]
                self.assertEqual(finding["kind"], "too_easy")
                self.assertIn(f"`out` passes as {cheat}", finding["message"])

    def test_one_honest_output_is_enough(self):
        nodes = ("zero", "sub.Tensor", "x", "x"), ("out", "exp.default", "x")
        self.audit_problem(*nodes, outputs=("zero", "out"), status=0)

    def test_what_passes_only_a_loose_check_is_reported_beside_an_ok(self):
        relu = self.audit_problem(("out", "relu.default", "x"), status=0)
        self.assertEqual(relu["loose_check"]["passed_by"], ["input"])
        softmax, transpose = self.json("audit", "softmax", "transpose")["results"]
        self.assertIn("zeros", softmax["loose_check"]["passed_by"])
        self.assertEqual(transpose["loose_check"]["passed_by"], [])
