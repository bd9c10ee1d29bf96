"""Times a subject as whet times a candidate (docs/gpu.md).

A run is: new data at new addresses, a flush of L2, a kernel that spins while the host queues the work, the work, and a
kernel that spins for no time. The two spins mark out the run among CUPTI's records, which torch.profiler collects.
"""

from __future__ import annotations

import math
import statistics
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from .subject import Subject

PRECISION = 0.005
SECONDS = 3.0
WARM_UP_RUNS, BATCH_RUNS = 3, 16
FEWEST_RUNS = 6  # with fewer, not even the least and the greatest make a 95% interval
SHORTEST_HOLD_US, LONGEST_HOLD_US = 1000, 64000
LEAD_IN_US = 20000  # the profiler drops records that its skewed GPU clock puts before its own start
SPIN_KERNEL = "spin_kernel"  # aten/src/ATen/cuda/Sleep.cu


class Record(NamedTuple):
    start_ns: int
    end_ns: int
    name: str


class Run(NamedTuple):
    event_us: float
    late: bool  # the hold ended before all the work was queued


def interval(times: list[float]) -> tuple[float, float]:
    """For the median, at 95% or more: the number of times below the true median is binomial (n, 1/2)."""
    ordered, count = sorted(times), len(times)
    outside, ways = 0, 1
    while 40 * (ways + math.comb(count, outside + 1)) <= 2**count:
        outside += 1
        ways += math.comb(count, outside)
    return ordered[outside], ordered[-1 - outside]


def is_tight(times: list[float]) -> bool:
    (low, high), median = interval(times), statistics.median(times)
    return max(median - low, high - median) <= PRECISION * median


def read_record(event: Any) -> Record:
    if hasattr(event, "start_ns"):
        return Record(event.start_ns(), event.start_ns() + event.duration_ns(), event.name())
    return Record(event.start_us() * 1000, (event.start_us() + event.duration_us()) * 1000, event.name())


def read_records(profile: Any) -> list[Record]:
    """Kernels, copies and memsets. An annotation is drawn on the GPU's timeline too, and is no work."""
    return [
        read_record(event)
        for event in profile.profiler.kineto_results.events()
        if event.device_type() == torch.autograd.DeviceType.CUDA
        and not (hasattr(event, "is_user_annotation") and event.is_user_annotation())
    ]


def split_runs(records: list[Record]) -> list[list[Record]]:
    """The profiler drops records without a word, so a run counts only if both of its spins are there."""
    runs = []
    work: list[Record] | None = None
    for record in sorted(records):
        if SPIN_KERNEL not in record.name:
            if work is not None:
                work.append(record)
        elif record.end_ns - record.start_ns > SHORTEST_HOLD_US * 1000 / 4:
            work = []
        elif work is not None:
            runs.append(work)
            work = None
    return runs


@dataclass
class Bench:
    subject: Subject
    evictor: torch.Tensor
    clock_mhz: float
    hold_us: int = SHORTEST_HOLD_US
    results: object = None  # kept through the next run, so that the allocator gives that one other addresses

    def run(self) -> Run:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        arguments = self.subject.draw()
        self.evictor.zero_()
        torch.cuda._sleep(int(self.hold_us * self.clock_mhz))
        start.record()
        self.results = self.subject.function(*arguments)
        end.record()
        late = start.query()
        torch.cuda._sleep(0)
        torch.cuda.synchronize()
        return Run(start.elapsed_time(end) * 1000, late)

    def run_traced(self, count: int) -> tuple[list[Run], list[list[Record]]]:
        if torch.profiler.ProfilerActivity.CUDA not in torch.profiler.supported_activities():
            return [self.run() for _ in range(count)], []
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            torch.cuda._sleep(int(LEAD_IN_US * self.clock_mhz))
            runs = [self.run() for _ in range(count)]
        return runs, split_runs(read_records(profile))

    def run_held(self, count: int) -> tuple[list[Run], list[list[Record]]]:
        """Lengthens the hold until it covers the host's work. None does if the subject waits for the GPU."""
        while True:
            runs, traces = self.run_traced(count)
            if not any(run.late for run in runs) or self.hold_us >= LONGEST_HOLD_US:
                return runs, traces
            self.hold_us *= 4


def choose_times(runs: list[Run], traces: list[list[Record]]) -> tuple[list[float], int | None]:
    """Gives the records in each run too, or None if the times are those of events."""
    usual = statistics.mode(map(len, traces)) if traces else 0
    whole = [trace for trace in traces if len(trace) == usual]
    if len(whole) < max(FEWEST_RUNS, len(runs) / 2):
        return [run.event_us for run in runs], None
    if usual == 0:
        raise ValueError("PyTorch gives the GPU no work for this problem")
    return [(max(record.end_ns for record in trace) - trace[0].start_ns) / 1000 for trace in whole], usual


def measure(subject: Subject, l2_bytes: int, clock_mhz: float) -> dict[str, Any]:
    # Twice the size of L2, since its replacement policy is not strictly least-recently-used.
    bench = Bench(subject, torch.empty(2 * l2_bytes, dtype=torch.uint8, device=subject.device), clock_mhz)
    for _ in range(WARM_UP_RUNS):
        bench.run()
    bench.run_held(WARM_UP_RUNS)
    runs: list[Run] = []
    traces: list[list[Record]] = []
    deadline = time.monotonic() + SECONDS
    while True:
        more_runs, more_traces = bench.run_held(BATCH_RUNS)
        runs += more_runs
        traces += more_traces
        times, records = choose_times(runs, traces)
        if is_tight(times) or time.monotonic() > deadline:
            break
    low, high = interval(times)
    return {
        "us": statistics.median(times),
        "low_us": low,
        "high_us": high,
        "runs": len(times),
        "timer": "cupti" if records else "events",
        "held": sum(run.late for run in runs) < len(runs) / 2,
    }
