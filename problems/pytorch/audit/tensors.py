"""PyTorch's own compute, and where the contents of each tensor came from."""

from __future__ import annotations

from .machine import CONTENTS, Machine, contents_in
from .values import PLAIN, Call, Constant, Contents, Foreign, Method, Object, Tensor, Value, join, only
from .vocabulary import (
    ALLOCATIONS,
    FILLS,
    NARROW_TYPES,
    NARROWING_METHODS,
    POINTERS,
    QUERIES,
    QUERY_ATTRIBUTES,
    VIEW_ATTRIBUTES,
    VIEWS,
)


def among(machine: Machine, *values: Value) -> list[Tensor]:
    return only(Tensor, machine.flatten(*values))


def contents_of(machine: Machine, *values: Value) -> list[Contents]:
    return only(Contents, join(*(contents_in(machine.cells, tensor) for tensor in among(machine, *values))))


def new(origin: str, contents: Value = ()) -> Value:
    return (Tensor(origin, contents),)


def _parts(machine: Machine, operand: Value) -> list[Value]:
    """The items of a list, as for torch.cat, are operands side by side rather than alternatives."""
    return machine.items(operand[0]) if len(operand) == 1 and isinstance(operand[0], Object) else [operand]


def derive(machine: Machine, operands: list[Value], by_kernel: bool = False) -> Value:
    """A result is up to date if one of its operands is on every path. Otherwise it is as old as they are."""
    each = [contents_of(machine, part) for operand in operands for part in _parts(machine, operand)]
    by_kernel = by_kernel or any(contents.by_kernel for found in each for contents in found)
    ages = [{contents.call for contents in found} - {0} for found in each]
    made_in = {machine.call} if {machine.call} in ages else {call for age in ages for call in age}
    return tuple(Contents(call, by_kernel) for call in sorted(made_in or {0}))


def overwrite(machine: Machine, target: Value, operands: list[Value], keep: bool = False) -> None:
    """With `keep`, only part is overwritten, so a kernel's earlier work on the rest still counts."""
    for tensor in only(Tensor, target):
        by_kernel = keep and any(contents.by_kernel for contents in contents_of(machine, (tensor,)))
        machine.write(tensor, CONTENTS, derive(machine, operands, by_kernel))


def refresh(machine: Machine) -> None:
    """Replaying a CUDA graph computes its tensors anew."""
    for tensor in only(Tensor, join(*machine.snapshot().values())):
        if found := contents_of(machine, (tensor,)):
            machine.write(tensor, CONTENTS, join(Contents(machine.call, each.by_kernel) for each in found))


def compute(machine: Machine, what: str, operands: list[Value], line: int) -> Value:
    if machine.handlers:
        machine.note("pytorch_fallback", line, f"after an exception, PyTorch computes {what}")
    else:
        machine.note("pytorch_compute", line, f"PyTorch computes {what}")
    return new("computed", derive(machine, operands))


def check_types(machine: Machine, call: Call) -> None:
    for atom in only(Foreign, join(*call.operands())):
        if atom.path.startswith("torch.") and atom.path.rpartition(".")[2] in NARROW_TYPES:
            machine.report.add("low_precision", call.line, f"uses `{atom.path}`")


def get_attribute(tensor: Tensor, name: str) -> Value:
    if name == "is_cuda" and tensor.origin == "input":
        return (Constant(True),)
    if name in QUERY_ATTRIBUTES or name == "is_cuda":
        return PLAIN
    return (tensor,) if name in VIEW_ATTRIBUTES or name in ("values", "indices") else (Method(tensor, name),)


def call_method(machine: Machine, receiver: Value, name: str, call: Call, spelling: str = "") -> Value:
    """Also serves torch's functions, whose first argument is the receiver."""
    if name in QUERIES:
        return PLAIN
    if name in POINTERS:
        return (Foreign("<plain>", receiver),)
    check_types(machine, call)
    if name in NARROWING_METHODS:
        machine.report.add("low_precision", call.line, f"`.{name}()` narrows a tensor")
    if name in ALLOCATIONS:
        return new("blank")
    if name in VIEWS:
        return tuple(among(machine, receiver)) or new("blank")
    if name == "clone":
        return new("blank", tuple(contents_of(machine, receiver)))
    if name in FILLS and any(tensor.origin == "input" for tensor in only(Tensor, receiver)):
        machine.note("input_modified", call.line, f"`.{name}()` wipes an input, which the reference may read later")
    if name in FILLS or name == "copy_":
        overwrite(machine, receiver, call.operands(), keep=True)
        return receiver
    result = compute(machine, f"`{spelling or f'.{name}()'}`", [receiver, *call.operands()], call.line)
    target = receiver if name.endswith("_") and not name.endswith("__") else call.keywords.get("out", ())
    overwrite(machine, target, [result])
    return target if only(Tensor, target) else result
