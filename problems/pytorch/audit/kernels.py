"""Custom kernels: where they are defined, and what launching one does to its arguments."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from . import concurrency, cpp, native, tensors
from .machine import CONTENTS, Machine
from .values import (
    PLAIN,
    UNKNOWN,
    Call,
    Constant,
    Extension,
    Foreign,
    Function,
    Kernel,
    Tensor,
    Value,
    join,
    only,
    strings,
)
from .vocabulary import NARROW_TYPES

EXTENSIONS = "<extensions>"


def _define(machine: Machine, kernel: Kernel) -> Kernel:
    return machine.kernels.setdefault(kernel.name, kernel)


def _precision_remarks(node: ast.AST) -> Iterator[tuple[str, int, str]]:
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and part.attr in NARROW_TYPES:
            yield "low_precision", part.lineno, f"a kernel uses `{part.attr}`"
        elif isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute) and part.func.attr == "dot":
            options = {each.arg: ast.unparse(each.value) for each in part.keywords}
            if options.get("allow_tf32") != "False" and options.get("input_precision", "'tf32'") == "'tf32'":
                yield "low_precision", part.lineno, "Triton's `dot` rounds fp32 operands to tf32 unless told not to"


def from_function(machine: Machine, function: Function, returns: bool) -> Kernel:
    node = function.node
    parts = [part for statement in (node.body if isinstance(node.body, list) else []) for part in ast.walk(statement)]
    idle = not any(isinstance(part, (ast.Call, ast.Subscript, ast.Return)) for part in parts)
    name = getattr(node, "name", "lambda")
    kernel = Kernel(name, node.lineno, idle, returns, tuple(_precision_remarks(node)))
    # A function that returns a value is a helper of other kernels, and is not meant to be launched.
    if returns or not any(isinstance(part, ast.Return) and part.value for part in parts):
        _define(machine, kernel)
    return kernel


def _line(machine: Machine, unit: cpp.Unit, function: cpp.Function, offset: int | None, fallback: int) -> int:
    start = machine.line_of(unit.line_at(function.name_offset), 0, fallback)
    return start if offset is None else machine.line_of(unit.line_at(function.body_offset + offset), start, start)


def define_in_source(machine: Machine, source: str, line: int) -> None:
    unit = cpp.parse(source)
    for kernel in unit.kernels():
        if kernel.name not in machine.kernels:
            _define(machine, Kernel(kernel.name, _line(machine, unit, kernel, None, line), native.is_idle(kernel)))


def sources_in_file(machine: Machine) -> list[str]:
    """The string literals that look like C++."""
    literals = [node.value for node in ast.walk(ast.parse(machine.source)) if isinstance(node, ast.Constant)]
    marks = ("__global__", "::Tensor", "PYBIND11_MODULE")
    return [text for text in literals if isinstance(text, str) and any(mark in text for mark in marks)]


def compile_extension(machine: Machine, callee: Foreign, call: Call) -> Value:
    sources = [text for text in strings(machine.flatten(*call.operands())) if "(" in text]
    # Sources that went through a file, or through code that is not followed, are taken to be the file's literals.
    source = "\n".join(sources if any("{" in text for text in sources) else sources_in_file(machine))
    machine.spend(len(source) // 100)
    define_in_source(machine, source, call.line)
    extension = Extension(source, call.line)
    machine.widen(EXTENSIONS, "", (extension,))
    return (extension,)


def compile_kernel(machine: Machine, callee: Foreign, call: Call) -> Value:
    """cupy.RawKernel(code, name) and its like."""
    name = strings(join(call.get(1, "name"), call.keywords.get("kernel_name", ())))
    return get_attribute(only(Extension, compile_extension(machine, callee, call))[0], name[0] if name else "")


def compile_expression(machine: Machine, callee: Foreign, call: Call) -> Value:
    """cupy.ElementwiseKernel and its like, which make a kernel of a snippet."""
    return (_define(machine, Kernel(f"{callee.path} at line {call.line}", call.line, returns=True)),)


def get_attribute(atom: Kernel | Extension, name: str) -> Value:
    if isinstance(atom, Kernel):
        return (atom,) if name in ("run", "__call__", "launch") else PLAIN
    if atom.entry:
        return (atom,) if name in ("__call__", "default") else PLAIN
    return (replace(atom, entry=name),)


def _write_arguments(machine: Machine, call: Call, makes_result: bool) -> Value:
    """Which arguments a kernel writes is not known. Inputs are spared if there is somewhere else for the output."""
    given = tensors.among(machine, *call.operands())
    contents = tensors.derive(machine, call.operands(), by_kernel=True)
    has_output = makes_result or any(tensor.origin == "blank" for tensor in given)
    machine.given_to_kernels.update(given)
    for tensor in given:
        if tensor.origin in ("blank", "computed") or (tensor.origin == "input" and not has_output):
            machine.write(tensor, CONTENTS, contents)
    if concurrency.is_side_stream(machine, join(*call.operands())):
        concurrency.start(machine, concurrency.STREAM, call.line)
    return tensors.new("computed", contents)


def _count(machine: Machine, kernel: Kernel) -> None:
    if kernel.idle:
        machine.note("unused_kernel", kernel.line, f"the kernel `{kernel.name}` is launched, but stores nothing")
    elif machine.call:
        machine.report.launched.add(kernel.name)


def launch(machine: Machine, kernel: Kernel, call: Call) -> Value:
    _count(machine, kernel)
    for remark in kernel.remarks:
        machine.note(*remark)
    result = UNKNOWN if kernel.idle else _write_arguments(machine, call, makes_result=False)
    return result if kernel.returns else PLAIN


def _check_native(machine: Machine, extension: Extension, reached: list[cpp.Function], call: Call) -> None:
    unit, entry = cpp.parse(extension.source), _entry(reached)
    for remark in native.remarks(unit, reached):
        machine.note(remark.kind, _line(machine, unit, remark.function, remark.offset, extension.line), remark.message)
    for position, offset in native.wiped_parameters(entry):
        if any(tensor.origin == "input" for tensor in only(Tensor, call.get(position))):
            line = _line(machine, unit, entry, offset, extension.line)
            machine.note("input_modified", line, "wipes an input, which the reference may read later")


def _entry(reached: list[cpp.Function]) -> cpp.Function:
    return next((function for function in reached if function.head), reached[0])


def call_native(machine: Machine, extension: Extension, call: Call) -> Value:
    if extension.entry == "get_function":
        return tuple(replace(extension, entry=name) for name in strings(only(Constant, call.get(0, "name"))))
    unit = cpp.parse(extension.source)
    reached = unit.exported(extension.entry.partition("<")[0])
    if not reached:
        if machine.call:
            machine.unfollowed.setdefault(f"the C++ of `{extension.entry}` is not in this file", call.line)
        return _write_arguments(machine, call, makes_result=False)
    machine.spend(sum(len(function.body) for function in reached) // 20)
    _check_native(machine, extension, reached, call)
    launched = reached[:1] if reached[0].is_kernel else native.launches(reached)
    found = [machine.kernels[kernel.name] for kernel in launched]
    found += [Kernel(name, extension.line) for name in native.template_kernels(unit, reached)]
    for kernel in found:
        _count(machine, kernel)
    if all(kernel.idle for kernel in found):
        result = tensors.new("computed", tensors.derive(machine, call.operands()))
        blanks = [tensor for tensor in tensors.among(machine, *call.operands()) if tensor.origin == "blank"]
        tensors.overwrite(machine, tuple(blanks), [result], keep=True)
        return result
    return _write_arguments(machine, call, native.makes_its_result(_entry(reached)))
