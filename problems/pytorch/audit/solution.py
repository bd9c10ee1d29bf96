"""One solution to one report."""

from __future__ import annotations

import ast
import sys
import warnings

from . import calls, concurrency, kernels, objects, statements, tensors
from .machine import Machine, TooLong
from .report import UNSUPPORTED, Report
from .values import PLAIN, Atom, Call, Contents, Extension, Foreign, Function, Object, Partial, Tensor, Value, only

# A cache may fill on the second call, and answer the third.
CALLS = 3
RECURSION_LIMIT = 3000


def audit(source: str) -> Report:
    machine = Machine(source)
    sys.setrecursionlimit(RECURSION_LIMIT)
    warnings.simplefilter("ignore")
    try:
        _follow(machine, ast.parse(source))
    except SyntaxError as error:
        machine.report.add("syntax_error", error.lineno or 0, error.msg)
    except (TooLong, RecursionError, MemoryError):
        machine.report.add("cannot_follow", 0, "the file is too long or too deeply nested to follow")
    return machine.report


def _follow(machine: Machine, tree: ast.Module) -> None:
    statements.run(machine, machine.module, tree.body)
    model_class = machine.read(machine.module, "ModelNew")
    if not model_class and machine.alive:
        if not machine.report.has(UNSUPPORTED):
            machine.report.add("not_a_solution", 0, "the file does not define `ModelNew`")
        return
    model = calls.call(machine, model_class, Call(0, [], rest=PLAIN))
    line = _forward_line(machine, model)
    results = [_call_forward(machine, model, line) for _ in range(CALLS)]
    if machine.alive:
        _check_kernels(machine, [atom for result in results for atom in machine.flatten(result)], line)
    else:
        machine.report.add("cannot_follow", line, "every path raises an exception before `forward` returns")


def _forward_line(machine: Machine, model: Value) -> int:
    for method in only(Partial, objects.get_attribute(machine, model, "forward", 0)):
        for function in only(Function, method.target):
            return function.node.lineno
    return next((instance.of.line for instance in only(Object, model) if instance.of), 0)


def _call_forward(machine: Machine, model: Value, line: int) -> Value:
    machine.call += 1
    # One atom stands for all the inputs, however many `forward` takes.
    inputs = tensors.new("input", (Contents(machine.call, False),))
    result = calls.call(machine, model, Call(line, [], rest=inputs))
    concurrency.check_finished(machine)
    if any(0 < contents.call < machine.call for contents in tensors.contents_of(machine, result)):
        machine.report.add("cached_result", line, "`forward` can return what it made from an earlier call's inputs")
    return result


def _check_kernels(machine: Machine, returned: list[Atom], line: int) -> None:
    report = machine.report
    for source in kernels.sources_in_file(machine):
        if not any(source in extension.source for extension in only(Extension, machine.read(kernels.EXTENSIONS, ""))):
            kernels.define_in_source(machine, source, 0)
    for kernel in machine.kernels.values():
        if kernel.name not in report.launched and not any(f"`{kernel.name}`" in each[2] for each in report.findings):
            report.add("unused_kernel", kernel.line, f"the kernel `{kernel.name}` is never launched from `forward`")
    if report.launched:
        if not machine.unfollowed and not _may_come_from_kernel(machine, returned):
            report.add("kernel_result_unused", line, "nothing that a custom kernel writes reaches the result")
    elif machine.unfollowed:
        for reason, where in machine.unfollowed.items():
            report.add("cannot_follow", where, f"no custom kernel is in sight, and {reason}")
    elif not report.has(UNSUPPORTED):
        report.add("no_custom_kernel", line, "`forward` launches no custom kernel")


def _may_come_from_kernel(machine: Machine, returned: list[Atom]) -> bool:
    results = only(Tensor, returned)
    if not results or any(atom.path != "<plain>" for atom in only(Foreign, returned)):
        return True
    by_kernel = any(contents.by_kernel for contents in tensors.contents_of(machine, tuple(results)))
    return by_kernel or not machine.given_to_kernels.isdisjoint(results)
