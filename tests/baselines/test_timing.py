"""How a PyTorch baseline is timed, on the stand-in card, whose every duration is known."""

import itertools
import random
import unittest
from unittest import mock

import torch
from pytorch.baseline import timing
from pytorch.baseline.subject import Slot, Subject
from stand_in_cuda import CLOCK_MHZ, COLD_NS, EVENT_NS, GAP_NS, KERNEL_NS, L2_BYTES, SPIN, Card

CPU = torch.device("cpu")
THREE_KERNELS_US = (COLD_NS + 3 * KERNEL_NS + 2 * GAP_NS) / 1000


def three_kernels(x):
    return [x.exp().neg().abs()]


def measure(function=three_kernels, parameters=(), **card):
    with Card(**card).installed():
        subject = Subject(function, [Slot([5, 3], torch.float32, CPU)], list(parameters), CPU)
        return timing.measure(subject, L2_BYTES, CLOCK_MHZ)


class Timing(unittest.TestCase):
    def assert_exact(self, result):
        self.assertEqual([result[key] for key in ("low_us", "us", "high_us")], [THREE_KERNELS_US] * 3)
        self.assertEqual((result["timer"], result["held"]), ("cupti", True))

    def test_the_time_is_first_start_to_last_end_with_cold_l2_and_no_launch_latency(self):
        self.assert_exact(measure())
        self.assert_exact(measure(old=True))

    def test_the_hold_grows_to_cover_a_slow_host(self):
        self.assert_exact(measure(issue_ns=3_000_000))

    def test_a_subject_that_waits_for_the_gpu_is_marked(self):
        result = measure(lambda x: [x * x.sum().item()])
        self.assertFalse(result["held"])

    def test_every_run_has_new_data_at_other_aligned_addresses(self):
        weight, seen = torch.nn.Parameter(torch.ones(3), requires_grad=False), []

        def watch(x):
            seen.append([(each.data_ptr(), each.flatten().tolist()) for each in (x, weight)])
            return [x + weight]

        measure(watch, [(weight, Slot([3], torch.float32, CPU))])
        for history in zip(*seen, strict=True):
            addresses, values = zip(*history, strict=True)
            self.assertGreater(len(set(addresses)), len(seen) / 2)
            self.assertEqual(len({address % 256 for address in addresses}), 1)
            self.assertEqual(len(set(map(tuple, values))), len(seen))

    def test_runs_with_a_dropped_record_do_not_count(self):
        for dropped in range(9):
            with self.subTest(dropped):
                self.assert_exact(measure(deliver=lambda records, at=dropped: records[:at] + records[at + 1 :]))
        self.assert_exact(measure(deliver=lambda records: records[:7] + records[11:]))

    def test_events_take_over_when_records_are_lacking(self):
        for card in {"tracing": False}, {"deliver": lambda records: []}, {"deliver": lambda records: records[-30:]}:
            result = measure(**card)
            self.assertEqual(result["timer"], "events")
            self.assertAlmostEqual(result["us"], THREE_KERNELS_US + (2 * GAP_NS + EVENT_NS) / 1000)

    def test_no_work_is_no_time(self):
        with self.assertRaisesRegex(ValueError, "no work"):
            measure(lambda x: [x])

    def test_noise_takes_more_runs_until_the_interval_is_tight_or_time_is_up(self):
        draws = random.Random(1)
        with mock.patch("time.monotonic", lambda: 0):
            result = measure(noise=lambda: draws.randrange(1000))
        self.assertGreater(result["runs"], timing.BATCH_RUNS)
        self.assertLessEqual(result["high_us"] - result["low_us"], 0.01 * result["us"])
        with mock.patch("time.monotonic", itertools.count(0, 2).__next__):
            result = measure(noise=lambda: draws.randrange(100_000))
        self.assertEqual(result["runs"], 2 * timing.BATCH_RUNS)
        self.assertGreater(result["high_us"] - result["low_us"], 0.01 * result["us"])

    def test_the_interval_has_the_ranks_of_the_sign_test(self):
        for count, rank in {6: 1, 8: 1, 9: 2, 12: 3, 17: 5, 20: 6, 30: 10, 50: 18, 100: 40}.items():
            self.assertEqual(timing.interval(list(range(count, 0, -1))), (rank, count + 1 - rank))

    def test_work_that_overlaps_ends_with_the_record_that_ends_last(self):
        run = [
            (0, 10**6, SPIN),
            (10**6, 1_009_000, "a"),
            (1_001_000, 1_002_000, "Memset"),
            (1_010_000, 1_011_000, SPIN),
        ]
        traces = timing.split_runs([timing.Record(*each) for each in run]) * 6
        self.assertEqual(timing.choose_times([timing.Run(0, False)] * 6, traces), ([9.0] * 6, 2))
