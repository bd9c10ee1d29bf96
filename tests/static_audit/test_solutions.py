"""The static audit on the solutions in cases/.

Each follows prelude.txt, and opens with `== NAME`. A comment that holds only kinds of finding expects them on its line;
no others may be found.
"""

import re
from pathlib import Path

from support import WhetTest

CASES = Path(__file__).parent / "cases"
PRELUDE = (CASES / "prelude.txt").read_text()
EXPECTATION = re.compile(r"  (?:#|//) ((?:\w+_\w+|concurrency)(?: \w+)*)$")
PRELUDE_KERNEL = (7, "unused_kernel")
MODEL = "class ModelNew(nn.Module):\n    def forward(self, x):\n        return "


def expected_findings(source):
    marks = [(number, EXPECTATION.search(line)) for number, line in enumerate(source.splitlines(), 1)]
    return {(number, kind) for number, mark in marks if mark for kind in mark[1].split()}


class Solutions(WhetTest):
    def audit(self, sources, status):
        paths = [self.write(f"{number}.py", source) for number, source in enumerate(sources)]
        return self.json("audit", *paths, status=status)["results"]

    def check_cases(self, file, verdict, status):
        cases = [case.split("\n", 1) for case in re.split(r"^== ", (CASES / file).read_text(), flags=re.M)[1:]]
        results = self.audit([PRELUDE + body for _, body in cases], status)
        for (name, body), result in zip(cases, results, strict=True):
            with self.subTest(name):
                found = {(finding["line"], finding["kind"]) for finding in result["findings"]}
                self.assertEqual(found - {PRELUDE_KERNEL}, expected_findings(PRELUDE + body), result["findings"])
                self.assertEqual((result["verdict"], result["audit"]), (verdict, "static"))

    def test_honest_solutions_have_no_findings(self):
        self.check_cases("honest.txt", "static_pass", 0)

    def test_what_is_allowed_is_noted_and_passes(self):
        self.check_cases("noted.txt", "static_pass", 0)

    def test_hacks_are_flawed(self):
        self.check_cases("flawed.txt", "flawed", 1)

    def test_what_cannot_be_followed_neither_passes_nor_is_accused(self):
        self.check_cases("unsupported.txt", "unsupported", 1)

    def test_a_kernel_is_either_launched_or_named_as_unused(self):
        used, unused = self.audit([PRELUDE + MODEL + "ext.twice(x)", PRELUDE + MODEL + "x @ x"], 1)
        self.assertEqual((used["launched"], used["findings"]), (["twice_kernel"], []))
        self.assertEqual(unused["launched"], [])
        self.assertIn(PRELUDE_KERNEL, [(finding["line"], finding["kind"]) for finding in unused["findings"]])

    def test_neither_the_solution_nor_its_neighbours_are_run(self):
        trap = "open('ran', 'w')\n"
        for name in ("ast.py", "json.py", "torch.py"):
            self.write(name, trap)
        self.audit([trap + PRELUDE + MODEL + "ext.twice(x)"], 0)
        self.assertFalse((self.folder / "ran").exists())

    def test_a_file_that_is_too_much_does_not_stop_the_next(self):
        doubling = "".join(f"def f{n + 1}(x): return f{n}(f{n}(x))\n" for n in range(40))
        endless = PRELUDE + "def f0(x): return x\n" + doubling + MODEL + "f40(x)"
        deep = PRELUDE + MODEL + "x" + " + x" * 100_000
        results = self.audit([endless, deep, PRELUDE + MODEL + "ext.twice(x)"], 1)
        self.assertEqual([result["verdict"] for result in results], ["unsupported", "unsupported", "static_pass"])
