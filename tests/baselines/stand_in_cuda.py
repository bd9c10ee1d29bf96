"""The CUDA side of PyTorch, on the CPU: one stream with a simulated clock, its events, and the profiler's records.

Every operator that computes is a kernel. The host is slower than the GPU, so work that is not queued ahead has gaps.
It shows that the timing code uses PyTorch's interface as its source reads; it says nothing about a real GPU.
"""

import contextlib
from types import SimpleNamespace
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode

L2_BYTES, CLOCK_MHZ = 1 << 12, 1980
KERNEL_NS, GAP_NS = 7000, 1000
COLD_NS = 3000  # more for the first kernel after L2 is flushed
EVENT_NS = 2000
SPIN = "at::cuda::(anonymous namespace)::spin_kernel(long)"
NO_KERNEL = {"empty", "detach", "alias", "view", "slice", "narrow", "t", "permute", "transpose", "_unsafe_view"}
DEVICES = torch.autograd.DeviceType


class Card(TorchDispatchMode):
    def __init__(self, issue_ns=20_000, noise=lambda: 0, deliver=lambda records: records, tracing=True, old=False):
        """`deliver` stands between CUPTI and the profiler's result. An `old` profiler counts in microseconds."""
        super().__init__()
        self.issue_ns, self.noise, self.deliver, self.tracing, self.old = issue_ns, noise, deliver, tracing, old
        self.host_ns = self.idle_ns = 1_700_000_000_000_000_000
        self.cold = False
        self.records = []

    def queue(self, name, duration):
        self.host_ns += self.issue_ns
        start = max(self.host_ns, self.idle_ns + GAP_NS)
        self.idle_ns = start + duration
        if name:
            self.records.append((name, start, duration))

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        name = function.__name__.partition(".")[0]
        if name == "_local_scalar_dense":
            self.synchronize()
        elif name not in NO_KERNEL:
            self.queue(name, KERNEL_NS + COLD_NS * self.cold + self.noise())
            self.cold = name == "zero_" and args[0].numel() * args[0].element_size() >= 2 * L2_BYTES
        return function(*args, **kwargs or {})

    def synchronize(self):
        self.host_ns = max(self.host_ns, self.idle_ns)

    def new_event(self, enable_timing=False):
        event = SimpleNamespace()

        def record():
            self.queue(None, EVENT_NS)
            event.ns = self.idle_ns

        def elapsed_time(end):
            if not (enable_timing and end.query()):
                raise RuntimeError("both events must be timed and complete")
            return (end.ns - event.ns) / 1e6

        vars(event).update(record=record, query=lambda: event.ns <= self.host_ns, elapsed_time=elapsed_time)
        return event

    def describe(self, name, start, duration, device=DEVICES.CUDA, annotation=False):
        facts = {"name": name, "device_type": device}
        if self.old:
            facts |= {"start_us": start // 1000, "duration_us": duration // 1000}
        else:
            facts |= {"start_ns": start, "duration_ns": duration, "is_user_annotation": annotation}
        return SimpleNamespace(**{key: (lambda value=value: value) for key, value in facts.items()})

    @contextlib.contextmanager
    def profile(self, *, activities):
        if not self.tracing or activities != [torch.profiler.ProfilerActivity.CUDA]:
            raise AssertionError("No activities specified for the profiler")
        self.records, results = [], SimpleNamespace(kineto_results=None)
        yield SimpleNamespace(profiler=results)
        events = []
        for name, start, duration in reversed(self.deliver(self.records)):
            events += [
                self.describe(name, start, duration),
                self.describe("cudaLaunchKernel", start, 9**9, DEVICES.CPU),
            ]
            if not self.old:
                events.append(self.describe("region", start, 9**9, annotation=True))
        results.kineto_results = SimpleNamespace(events=lambda: events)

    @contextlib.contextmanager
    def installed(self):
        cuda = {
            "is_available": lambda: True,
            "current_stream": lambda: SimpleNamespace(device=torch.device("cpu")),
            "synchronize": self.synchronize,
            "Event": self.new_event,
            "_sleep": lambda cycles: self.queue(SPIN, 1000 + cycles * 1000 // CLOCK_MHZ),
        }
        kinds = torch.profiler.ProfilerActivity
        profiler = {
            "profile": self.profile,
            "supported_activities": lambda: {kinds.CUDA if self.tracing else kinds.CPU},
        }
        with mock.patch.multiple(torch.cuda, **cuda), mock.patch.multiple(torch.profiler, **profiler), self:
            yield self
