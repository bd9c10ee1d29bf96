"""What is timed: a problem's module or graph at one size and precision, with tensors that can be redrawn and moved."""

from __future__ import annotations

import ast
import math
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import torch

from . import graph
from .graph import Json

ALIGNMENT = 256
PLACES = 4096
DEVIATION = 1.6  # that of the inputs on which candidates are timed
NARROW_TYPES = {"fp16": torch.float16, "bf16": torch.bfloat16}


class Slot:
    """Room for a tensor at any of many aligned addresses."""

    def __init__(self, shape: list[int], dtype: torch.dtype, device: torch.device) -> None:
        self.shape = shape
        self.step = ALIGNMENT // torch.empty(0, dtype=dtype).element_size()
        self.room = torch.empty(math.prod(shape) + PLACES * self.step, dtype=dtype, device=device)

    def draw(self) -> torch.Tensor:
        # `data` is not a view, so torch.compile does not specialise on the room behind it.
        tensor = self.room.narrow(0, random.randrange(PLACES) * self.step, math.prod(self.shape)).view(self.shape).data
        return tensor.normal_(0, DEVIATION) if tensor.is_floating_point() else tensor.random_(2)


@dataclass
class Subject:
    function: Callable[..., list[torch.Tensor]]
    arguments: list[Slot]
    parameters: list[tuple[torch.Tensor, Slot]]
    device: torch.device

    def draw(self) -> list[torch.Tensor]:
        """Gives the arguments for one call, and changes the parameters too."""
        for parameter, slot in self.parameters:
            parameter.data = slot.draw()
        return [slot.draw() for slot in self.arguments]


def load_module(source: str, sizes: dict[str, int]) -> torch.nn.Module:
    """A dimension is a global of the same name. It is replaced where it is assigned, so that others follow from it."""
    tree = ast.parse(source, "problem.py")
    for statement in tree.body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign)):
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            if isinstance(target, ast.Name) and target.id in sizes:
                statement.value = ast.copy_location(ast.Constant(sizes[target.id]), statement)
    module = sys.modules["whet_problem"] = ModuleType("whet_problem")  # torch.compile imports it by name
    exec(compile(tree, "problem.py", "exec", dont_inherit=True), vars(module))
    if not hasattr(module, "Model"):
        raise ValueError("the problem's PyTorch source defines no class Model")
    return module.Model(*getattr(module, "get_init_inputs", list)()).eval()


def set_precision(precision: str) -> None:
    """By default cuDNN uses TF32, and cuBLAS may add up 16-bit products in 16 bits. No candidate may do either."""
    matmul = torch.backends.cuda.matmul
    matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = precision != "none"
    matmul.allow_fp16_reduced_precision_reduction = False
    if hasattr(torch._C, "_set_cublas_allow_bf16_reduced_precision_reduction"):
        matmul.allow_bf16_reduced_precision_reduction = False


def as_solve(model: torch.nn.Module, types: list[torch.dtype], device: torch.device, precision: str) -> Any:
    """Like a candidate, a baseline must leave contiguous outputs of the problem's types."""
    narrow, device_type = NARROW_TYPES.get(precision), device.type

    def solve(*arguments: torch.Tensor) -> list[torch.Tensor]:
        if narrow is None:
            results = model(*arguments)
        else:
            with torch.autocast(device_type, dtype=narrow):
                results = model(*arguments)
        results = results if isinstance(results, (tuple, list)) else [results]
        return [result.to(dtype).contiguous() for result, dtype in zip(results, types)]

    return solve


def check_sizes(what: str, found: list[int], expected: list[int]) -> None:
    if found != expected:
        raise ValueError(
            f"the module's {what} have {found} elements, and the problem's {expected}; "
            "make each dimension a global of the same name"
        )


def prepare(request: Json, device: torch.device) -> Subject:
    """Calls it once, which compiles it."""
    problem, sizes = request["problem"], request["sizes"]

    def count(tensor: Json) -> int:
        return math.prod(graph.extents(tensor["shape"], sizes))

    if request["compile"] and not hasattr(torch, "compile"):
        raise RuntimeError(f"PyTorch {torch.__version__} has no torch.compile; install version 2 or later")
    set_precision(request["precision"])
    given, weights = problem.get("inputs", []), problem.get("weights", [])
    if request["form"] == "module":
        model = load_module(problem["pytorch"], sizes).to(device)
        held = [each.numel() for each in model.state_dict().values() if each.is_floating_point()]
        check_sizes("weights", sorted(held), sorted(count(each) for each in weights if each["dtype"] != "bool"))
    else:
        model, given = graph.build(problem, sizes, device), given + weights
    nodes = {node["name"]: node for node in problem["nodes"]}
    outputs = [nodes[name] for name in problem["outputs"]]
    solve = as_solve(model, [getattr(torch, each["dtype"]) for each in outputs], device, request["precision"])
    subject = Subject(
        torch.compile(solve, dynamic=False) if request["compile"] else solve,
        [Slot(graph.extents(each["shape"], sizes), getattr(torch, each["dtype"]), device) for each in given],
        [(each, Slot(list(each.shape), each.dtype, device)) for each in model.parameters()],
        device,
    )
    check_sizes("outputs", [each.numel() for each in subject.function(*subject.draw())], list(map(count, outputs)))
    return subject
