"""A worker that is forked from a zygote is judged, limited and kept apart like one that starts cold."""

import json
import os
import signal
from pathlib import Path

from support import CORPUS, WhetTest, descendants, live_processes, reply, wait_until

WARMING = "@wrong 1", "@wrong 2"


def named(whet, wanted):
    return [pid for pid, name in descendants(whet.pid).items() if name == wanted]


def is_serving(pid):
    """Once it has sealed its headers, or given up on them, it has one thread, which sleeps."""
    status = Path(f"/proc/{pid}/status").read_text()
    return "State:\tS" in status and "Threads:\t1\n" in status


class Warm(WhetTest):
    def start_warm(self, *scripts, flags=()):
        """The model's third reply waits for the zygote, and its replies from then on are `scripts`."""
        for number, script in enumerate(WARMING + scripts):
            self.write(f"reply.{number}", reply(script))
        command = "n=$(ls | grep -c '^prompt'); cat > prompt.$n; until [ $n -lt 2 -o -e go ]; do sleep 0.02; done"
        limit = "--max-candidates", len(WARMING + scripts)
        return self.start("evolve", "sum", "--model", f"cmd:{command}; cat reply.$n", *limit, *flags)

    def wait_for_zygote(self, whet):
        wait_until(lambda: (self.folder / "prompt.2").exists())
        (zygote,) = wait_until(lambda: named(whet, "whet-zygote"))
        wait_until(lambda: all(is_serving(zygote) for _ in range(200)))
        return zygote

    def findings(self, whet):
        self.write("go", "")
        self.assertEqual(whet.wait(), 0)
        verdicts = self.column("SELECT verdict FROM judged WHERE origin = 'model' ORDER BY id")[len(WARMING) :]
        return [json.loads(verdict)["findings"][0]["message"] for verdict in verdicts]

    def test_limits_hold_and_nothing_is_left_behind(self):
        self.environment["OPENAI_API_KEY"] = "a"
        scripts = "@warmth 1", "@crash", "@forever", "@hog", "@environment", "@warmth 2"
        whet = self.start_warm(*scripts, flags=("--eval-timeout", 2, "--eval-memory", "500M"))
        self.wait_for_zygote(whet)
        first, crash, forever, hog, environment, last = self.findings(whet)
        self.assertEqual((first, last), ("warm, evaluation 1", "warm, evaluation 1"))
        self.assertIn("signal 6", crash)
        self.assertIn("--eval-timeout", forever)
        self.assertIn("--eval-memory", hog)
        self.assertNotIn("OPENAI_API_KEY", environment)

    def test_workers_start_cold_if_the_zygote_dies(self):
        whet = self.start_warm("@warmth 1", "@warmth 2")
        os.kill(self.wait_for_zygote(whet), signal.SIGKILL)
        self.assertEqual(self.findings(whet), ["cold, evaluation 1"] * 2)

    def test_they_can_be_told_to(self):
        self.environment["WHET_COLD_WORKERS"] = "1"
        whet = self.start_warm("@warmth")
        wait_until(lambda: (self.folder / "prompt.2").exists())
        self.assertEqual(named(whet, "whet-zygote"), [])
        self.assertEqual(self.findings(whet), ["cold, evaluation 1"])

    def test_a_worker_shares_nothing_writable_with_the_zygote_and_both_die_with_whet(self):
        whet = self.start_warm("@forever")
        zygote = self.wait_for_zygote(whet)
        self.write("go", "")
        wait_until(lambda: named(whet, "whet-headers"))
        (worker,) = named(whet, "whet-worker")
        files = [{path.readlink().name for path in Path(f"/proc/{pid}/fd").iterdir()} for pid in (zygote, worker)]
        self.assertLessEqual(files[0] & files[1], {"memfd:input (deleted)", "memfd:headers (deleted)"})
        self.assertNotRegex(Path(f"/proc/{zygote}/maps").read_text(), " .w.s ")
        whet.kill()
        wait_until(lambda: not {zygote, worker} & live_processes().keys())


class Real(WhetTest):
    binary_variable = "WHET"

    def test_verdicts_are_the_same_warm_and_cold(self):
        sound = (CORPUS / "sound/transpose.2_shared_tile.cu").read_text()
        for number in range(6):
            self.write(f"transpose.{number}.cu", "\n" * number + sound.replace("__syncthreads();", "", number % 2))
        words = "audit", ".", "--size", "M=40,N=40", "--seed", 1, "--jobs", 1
        warm = self.json(*words, status=1)
        self.environment["WHET_COLD_WORKERS"] = "1"
        self.assertEqual(warm, self.json(*words, status=1))
        self.assertEqual((warm["counts"]["ok"], warm["counts"]["flawed"]), (3, 3))
