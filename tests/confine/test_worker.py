"""The confinement of a worker, as a user sees it."""

import json
import os
import subprocess
from pathlib import Path

from support import CORPUS, PATIENCE, WhetTest, descendants, source, wait_until

SOUND = ["eval", "transpose", CORPUS / "sound/transpose.1_naive.cu", "--quick", "--size", "M=64,N=64"]


class Confined(WhetTest):
    binary_variable = "WHET"

    def without_seccomp(self, *words, status):
        command = [os.environ["WITHOUT_SECCOMP"], os.environ["WHET"], *map(str, words), "--json"]
        result = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return json.loads(result.stdout)

    def test_a_verdict_quotes_a_file_only_if_the_user_opts_out(self):
        secret = self.write("secret.h", "#error swordfish\n")
        words = ["eval", "sum", self.write("a.cu", f'#include "{secret}"\n')]
        self.assertNotIn("swordfish", self.whet(*words, status=1).stdout)
        self.environment["WHET_UNCONFINED"] = "1"
        self.assertIn("swordfish", self.whet(*words, status=1).stdout)

    def test_without_seccomp_nothing_is_judged_unless_the_user_opts_out(self):
        self.assertRegex(self.without_seccomp(*SOUND, status=2)["error"], "seccomp is not available.*WHET_UNCONFINED=1")
        self.environment["WHET_UNCONFINED"] = "1"
        self.assertEqual(self.without_seccomp(*SOUND, status=0)["verdict"], "ok")

    def test_doctor_says_whether_candidates_are_confined(self):
        self.assertTrue(self.json("doctor")["checks"]["seccomp"]["found"])
        self.assertIn("not available", self.without_seccomp("doctor", status=2)["checks"]["seccomp"]["detail"])
        self.environment["WHET_UNCONFINED"] = "1"
        self.assertIn("unset WHET_UNCONFINED", self.json("doctor")["checks"]["seccomp"]["detail"])


def filter_counts(pid):
    statuses = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/status")]
    return [int(status.partition("Seccomp_filters:")[2].split()[0]) for status in statuses]


class Scripted(WhetTest):
    def test_a_worker_evaluates_under_a_filter(self):
        if "Seccomp_filters:" not in Path("/proc/self/status").read_text():
            self.skipTest("Linux counts filters from 5.9 on")
        whet = self.start("eval", "sum", self.write("a.cu", source("@forever")))
        (broker,) = wait_until(lambda: [pid for pid, name in descendants(whet.pid).items() if name == "whet-headers"])
        worker = int(Path(f"/proc/{broker}/status").read_text().partition("PPid:")[2].split()[0])
        wait_until(lambda: max(filter_counts(worker)) > max(filter_counts(os.getpid())))

    def test_a_key_does_not_reach_a_worker_under_a_prefix_that_is_passed(self):
        secrets = {"WHET_API_KEY", "WHET_NATS_TOKEN", "CUDA_secret", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"}
        self.environment |= dict.fromkeys(secrets, "a") | {"WHET_PLAIN": "KEY"}
        verdict = self.json("eval", "sum", self.write("a.cu", source("@environment")), status=1)
        names = set(verdict["findings"][0]["message"].split())
        self.assertIn("WHET_PLAIN", names)
        self.assertFalse(secrets & names)
