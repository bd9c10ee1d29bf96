"""scripts/gpu-check, against the stand-in driver."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from support import PATIENCE, WhetTest, live_processes, wait_until

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/gpu-check"


class GpuCheck(WhetTest):
    binary_variable = "WHET"

    def setUp(self):
        super().setUp()
        del self.environment["CUDA_VISIBLE_DEVICES"]
        self.environment["LD_LIBRARY_PATH"] = os.environ["STAND_IN"]
        self.environment["WHET_PYTHON"] = sys.executable
        self.build = Path(os.environ["WHET"]).parent

    def start(self, *arguments):
        command = [SCRIPT, "--smoke", "--built", self.build, "--out", self.folder, *arguments]
        self.process = subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.terminate)

    def finish(self, status):
        """Gives each section's result."""
        self.assertEqual(self.process.wait(5 * PATIENCE), status)
        self.report = json.loads((self.folder / "report.json").read_text())
        self.text = (self.folder / "report.md").read_text()
        return {name: section["result"] for name, section in self.report["sections"].items()}

    def check(self, *arguments, status):
        self.start(*arguments)
        return self.finish(status)

    def replace_tools(self, whet="", **scripts):
        """A build of shell scripts. That for whet goes on to the real one."""
        self.build = self.folder / "build"
        (self.build / "tests/hardware").mkdir(parents=True)
        paths = {self.build / "tests/hardware" / name: script for name, script in scripts.items()}
        paths[self.build / "whet"] = f'{whet}\nexec "{os.environ["WHET"]}" "$@"'
        for path, script in paths.items():
            path.write_text(f"#!/bin/sh\n{script}\n")
            path.chmod(0o755)

    def test_every_section_runs_and_the_report_names_the_stand_in(self):
        """PyTorch cannot use the stand-in."""
        results = self.check(status=1)
        self.assertNotEqual(results.pop("baselines"), "passed")
        self.assertNotEqual(results.pop("counters"), "passed")
        self.assertEqual(set(results.values()), {"passed"})
        self.assertIn("made with the stand-in driver", self.text)
        self.assertRegex(self.text, r"\| transpose.3_padded \| M=64,N=64 \|.*\| 100.00% \| 100.00% \| 0 \|")
        self.assertRegex(self.text, r"\| hopper.bulk \| [1-9]")

    def test_a_gpu_that_computes_other_values_fails_each_comparison(self):
        self.environment["CUDA_STAND_IN"] = "other_arithmetic"
        results = self.check("outputs", "forms", "kernels", status=1)
        self.assertEqual(results, {"machine": "passed", "outputs": "failed", "forms": "failed", "kernels": "failed"})
        self.assertRegex(self.text, r"Failed:\*\* sum.3_shuffle_grid_stride: .*wrong_values")
        self.assertRegex(self.text, r"Failed:\*\* `.*`, in \d+ cases: .* on the GPU")
        self.assertRegex(self.text, r"Failed:\*\* hopper.bulk: ")

    def test_a_card_that_slows_down_is_not_repeatable(self):
        self.replace_tools(whet=f'[ "$1" != eval ] || mkdir {self.folder}/once || export CUDA_STAND_IN=slow')
        self.assertEqual(self.check("repeatability", status=1), {"machine": "passed", "repeatability": "failed"})
        self.assertIn("its times spread over", self.text)

    def test_with_no_seccomp_it_goes_on_and_says_so(self):
        self.replace_tools(whet=f'exec "{os.environ["WITHOUT_SECCOMP"]}" "{os.environ["WHET"]}" "$@"')
        self.assertEqual(self.check("corpus", status=0), {"machine": "passed", "corpus": "passed"})
        self.assertIn("Confinement: off", self.text)

    def test_with_no_gpu_nothing_passes(self):
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.assertEqual(self.check("corpus", status=2), {"machine": "failed", "corpus": "not run"})

    def test_a_crash_or_a_hang_costs_one_section_and_a_kill_loses_nothing(self):
        self.replace_tools(compare_outputs="kill -KILL $$", compare_forms=f"echo $$ >{self.folder}/pid; exec sleep 600")
        self.start("outputs", "forms", "corpus")
        pid = self.folder / "pid"
        hung = int(wait_until(lambda: pid.exists() and pid.read_text()))
        self.assertIn("it died of signal 9", (self.folder / "report.md").read_text())
        self.process.send_signal(signal.SIGTERM)
        results = self.finish(1)
        self.assertEqual(
            results, {"machine": "passed", "outputs": "failed", "forms": "incomplete", "corpus": "not run"}
        )
        self.assertNotIn(hung, live_processes())

    def test_sections_that_never_end_share_the_time(self):
        checks = {
            name: {"found": True, "detail": "X, compute capability 9.0"} for name in ("toolkit", "gpu", "evaluator")
        }
        doctor = f"""[ "$1" = doctor ] || exec sleep 600; echo '{json.dumps({"checks": checks})}'; exit"""
        self.replace_tools(whet=doctor, compare_outputs="exec sleep 600")
        started = time.monotonic()
        results = self.check("outputs", "corpus", "--seconds", "3", status=1)
        self.assertEqual(results, {"machine": "passed", "outputs": "incomplete", "corpus": "incomplete"})
        self.assertLess(time.monotonic() - started, 20)
