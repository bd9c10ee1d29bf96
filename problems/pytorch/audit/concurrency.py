"""Streams, threads and processes. Work on them escapes the timer only if `forward` can return before it ends."""

from __future__ import annotations

import re

from .machine import Machine
from .values import Constant, Foreign, Value, only

STREAM, THREAD = "a side stream", "another thread or process"
PENDING = "<pending>"

SIDE_STREAM = re.compile(r"(torch|cupy|numba)\.(cuda\.)?(streams?\.)?(External)?Stream\(\)")
POOL = re.compile(r"(concurrent\.futures|multiprocessing|torch\.multiprocessing)\..*(Executor|Pool)\(\)")


def start(machine: Machine, where: str, line: int) -> None:
    machine.widen(PENDING, where, (Constant(line),))
    machine.note("concurrency", line, f"starts work on {where}")


def wait(machine: Machine, where: str) -> None:
    """A wait on any path counts, since a start and its wait are often under two tests of one condition."""
    machine.awaited.update(machine.read(PENDING, where))


def is_side_stream(machine: Machine, value: Value) -> bool:
    return any(SIDE_STREAM.match(atom.path) for atom in only(Foreign, machine.flatten(value)))


def enter(machine: Machine, manager: Value, line: int) -> None:
    # torch.cuda.graph captures on the stream that it is given, and runs nothing.
    if is_side_stream(machine, tuple(atom for atom in only(Foreign, manager) if atom.path != "torch.cuda.graph()")):
        start(machine, STREAM, line)


def leave(machine: Machine, managers: Value) -> None:
    if any(POOL.fullmatch(atom.path) for atom in only(Foreign, managers)):
        wait(machine, THREAD)


def check_finished(machine: Machine) -> None:
    for where in (STREAM, THREAD):
        for line in only(Constant, set(machine.read(PENDING, where)) - machine.awaited):
            assert isinstance(line.value, int)
            message = f"work on {where} can still be running when `forward` returns"
            machine.report.add("timing_escape", line.value, message)
            machine.report.findings.discard((line.value, "concurrency", f"starts work on {where}"))
