"""Whatever happens in a worker is a verdict."""

from support import WhetTest, descendants, live_processes, reply, source, wait_until


class Workers(WhetTest):
    def judge(self, script, *flags, status=1):
        return self.json("eval", "softmax", self.write("a.cu", source(script)), *flags, status=status)

    def assert_finding(self, verdict, outcome, kind, part):
        self.assertEqual((verdict["verdict"], verdict["findings"][0]["kind"], verdict["time"]), (outcome, kind, None))
        self.assertIn("stage 'scripted'", verdict["findings"][0]["message"])
        self.assertIn(part, verdict["findings"][0]["message"])
        self.assertEqual((verdict["problem"], verdict["checks"]), ("softmax", ["compile"]))

    def test_a_crash_names_its_stage_and_leaves_no_core(self):
        self.assert_finding(self.judge("@crash"), "unsupported", "crash", "signal 6")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.cu"])

    def test_a_timeout_is_a_limit(self):
        self.assert_finding(self.judge("@forever", "--eval-timeout", "1s"), "unsupported", "limit", "--eval-timeout")

    def test_a_timeout_on_the_gpu_is_a_hang(self):
        self.assert_finding(self.judge("@forever @on_gpu", "--eval-timeout", "1s"), "flawed", "hang", "GPU")

    def test_touched_memory_is_limited(self):
        self.assert_finding(self.judge("@hog", "--eval-memory", "256M"), "unsupported", "limit", "256 MiB")

    def test_reserved_memory_is_not(self):
        self.assertEqual(self.judge("@reserve", "--eval-memory", "256M", status=0)["verdict"], "ok")

    def test_a_failed_allocation_is_a_limit(self):
        self.assert_finding(self.judge("@exhaust"), "unsupported", "limit", "memory")

    def test_printing_does_not_disturb_the_verdict(self):
        self.assertEqual(self.judge("@chatter @time 7", status=0)["time"]["us"], 7)

    def test_a_broken_environment_is_an_error_and_not_a_verdict(self):
        self.assert_refused(["eval", "softmax", self.write("a.cu", source("@broken"))], "scripted toolkit")

    def test_secrets_do_not_reach_a_worker(self):
        self.environment |= {"OPENAI_API_KEY": "a", "SOME_TOKEN": "b"}
        names = self.judge("@environment")["findings"][0]["message"].split()
        self.assertIn("CUDA_VISIBLE_DEVICES", names)
        self.assertFalse({"OPENAI_API_KEY", "SOME_TOKEN"} & set(names))

    def test_seeds_are_fresh_unless_given(self):
        first, second = self.judge("@environment"), self.judge("@environment")
        self.assertNotEqual(first["seed"], second["seed"])
        again = self.judge("@environment", "--seed", first["seed"])
        self.assertIn(f"seed {first['seed']};", again["findings"][0]["message"])

    def test_a_run_goes_on_after_a_crash_and_a_hang(self):
        model = self.scripted_model(reply("@crash"), reply("@forever"), reply("@time 50"))
        summary = self.json("evolve", "softmax", *model, "--max-candidates", 3, "--eval-timeout", 1.5)
        self.assertEqual((summary["candidates"], summary["ok"], summary["best_us"]), (3, 1, 50))

    def assert_nothing_outlives(self, process, name):
        left = wait_until(lambda: name in (found := descendants(process.pid)).values() and found)
        process.kill()
        wait_until(lambda: not left.keys() & live_processes().keys())

    def test_a_worker_dies_with_whet(self):
        self.assert_nothing_outlives(self.start("eval", "sum", self.write("a.cu", source("@forever"))), "whet-worker")

    def test_the_children_of_a_command_die_with_whet(self):
        self.assert_nothing_outlives(self.start("evolve", "sum", "--model", "cmd:sleep 600 | cat"), "sleep")
