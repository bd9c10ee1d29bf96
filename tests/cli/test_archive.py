"""Nothing is lost: resuming, being killed, and files that are not ours to write."""

import os
import random
import resource
import time
import unittest

from support import WhetTest, reply, source, wait_until


class Resume(WhetTest):
    def test_limits_count_the_whole_run(self):
        model = self.scripted_model(*[reply(f"@time {us}") for us in (500, 400, 300)])
        first = self.json("evolve", "sum", *model, "--max-candidates", 2, "--strategy", "refine")
        same = self.json("evolve", "sum", *model, "--resume")
        more = self.json("evolve", "sum", *model, "--resume", "--max-candidates", 3)
        self.assertEqual([run["candidates"] for run in (first, same, more)], [2, 2, 3])
        self.assertEqual((more["run"], more["strategy"], more["best_us"], len(self.prompts())), (1, "refine", 300, 3))
        self.assertIn(source("@time 400"), self.prompts()[2])
        late = self.json("evolve", "sum", *model, "--resume", "--max-time", more["seconds"] * 0.9)
        self.assertEqual((late["stop"], len(self.prompts())), ("max_time", 3))

    def test_a_stored_reply_is_judged_and_not_asked_for_again(self):
        words = ["evolve", "sum", *self.scripted_model(reply("@slow @time 40")), "--max-candidates", 1]
        process = self.start(*words)
        wait_until(lambda: self.prompts() and self.rows("SELECT id FROM replies"))
        process.kill()
        process.wait()
        self.assertIsNone(self.json("show", 2)["verdict"])
        self.assertEqual((self.json(*words, "--resume")["best_us"], len(self.prompts())), (40, 1))

    def test_kills_at_random_moments_lose_nothing_and_repeat_nothing(self):
        words = ["evolve", "matmul", "--max-candidates", 40, "--resume"]
        chance, reported = random.Random(1), set()
        for _ in range(10):
            process = self.start(*words)
            time.sleep(chance.uniform(0, 0.12))
            process.kill()
            reported |= {line.split()[0] for line in process.communicate()[1].splitlines() if line.startswith("#")}
            if reported:
                self.assertLessEqual(reported, {f"#{id}" for id in self.column("SELECT candidate FROM verdicts")})
        summary = self.json(*words)
        self.assertEqual((summary["run"], summary["candidates"], summary["ok"]), (1, 40, 40))
        self.assertEqual(self.rows("SELECT count(*), count(DISTINCT source) FROM candidates"), [(42, 42)])
        self.assertEqual(self.column("SELECT count(*) FROM verdicts WHERE tier = 'quick'"), [42])

    def test_a_run_can_be_read_but_not_resumed_while_it_goes_on(self):
        model = self.scripted_model(reply("@time 40"))
        self.start("evolve", "sum", *model)
        wait_until(lambda: len(self.prompts()) == 2)
        self.assertEqual(self.whet("show").stdout, source("@time 40"))
        self.assert_refused(["evolve", "sum", *model, "--resume"], "run 1", "another process")
        self.assertEqual(self.json("evolve", "softmax", "--max-candidates", 1)["run"], 2)

    def test_runs_that_start_together_share_a_new_archive(self):
        processes = [self.start("evolve", "sum", "--max-candidates", 2) for _ in range(4)]
        for process in processes:
            stderr = process.communicate()[1]
            self.assertEqual(process.returncode, 0, stderr)
        self.assertEqual(self.column("SELECT count(*) FROM judged WHERE outcome = 'ok' GROUP BY run"), 4 * [4])

    def test_times_are_never_mixed(self):
        self.whet("evolve", "sum", "--max-candidates", 1, "--size", "N=1000")
        self.assert_refused(["evolve", "sum", "--resume"], "N=1000", "--size")
        self.assert_refused(["evolve", "sum", "--resume", "--size", "N=1000", "--gpu", "A100"], "H100", "--gpu")
        self.rows("UPDATE runs SET time_source = 'measured'")
        self.assert_refused(["evolve", "sum", "--resume", "--size", "N=1000"], "measured", "--device")

    def test_a_model_never_inherits_the_starting_kernel(self):
        self.whet("evolve", "sum", "--max-candidates", 1)
        self.assert_refused(["evolve", "sum", "--resume", *self.scripted_model()], "starting kernel")
        self.assertEqual(self.json("evolve", "sum", "--resume")["model"], "tuner")

    def test_a_stored_command_is_never_run_unasked(self):
        self.whet("evolve", "sum", *self.scripted_model(reply("@time 40")), "--max-candidates", 1)
        self.assert_refused(["evolve", "sum", "--resume", "--max-candidates", 2], "--model 'cmd:")
        self.assertEqual(len(self.prompts()), 1)


class Files(WhetTest):
    def assert_untouched(self, *parts, commands=(["evolve", "sum"], ["show"])):
        before = {path.name: path.read_bytes() for path in self.folder.iterdir()}
        for words in commands:
            self.assert_refused(words, "whet.db", *parts)
        self.assertEqual({path.name: path.read_bytes() for path in self.folder.iterdir()}, before)

    def make_archive(self):
        self.whet("evolve", "sum", "--max-candidates", 1)
        return self.folder / "whet.db"

    def test_a_text_file(self):
        self.write("whet.db", "my notes\n" * 100)
        self.assert_untouched("not a whet archive", "--db")

    def test_another_programs_database(self):
        self.rows("CREATE TABLE runs (distance)")
        self.assert_untouched("another program", "--db")

    def test_a_newer_archive(self):
        self.make_archive()
        self.rows("PRAGMA user_version = 99")
        self.assert_untouched("version 99", "upgrade whet")

    def test_a_damaged_archive(self):
        whole = self.make_archive().read_bytes()
        self.write("whet.db", whole[:8192] + b"\xff" * (len(whole) - 8192))
        self.assert_untouched("damaged")

    @unittest.skipIf(os.geteuid() == 0, "root may write to any file")
    def test_a_read_only_archive(self):
        self.make_archive().chmod(0o444)
        self.assert_untouched("writable", commands=[["evolve", "sum"]])
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o755)
        self.assertIn("solve", self.whet("show").stdout)

    def test_a_path_that_cannot_be_a_file(self):
        self.assert_refused(["evolve", "sum", "--db", "no/such/folder.db"], "no/such/folder.db", "write to")
        self.assert_refused(["evolve", "sum", "--db", "."], "write to")

    def test_running_out_of_room_stops_the_run_with_the_archive_whole(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

        words = ["evolve", "matmul", "--max-candidates", 20]
        self.assert_refused(words, "whet.db", "space", "--resume", preexec_fn=limit_files)
        self.assertEqual(self.json(*words, "--resume")["ok"], 20)
        self.assertEqual(self.column("SELECT count(*) FROM runs"), [1])
