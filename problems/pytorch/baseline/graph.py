"""A problem's graph as a function of ATen operators. whet has checked the graph, so it names only known operators."""

from __future__ import annotations

import math
from typing import Any

import torch
import torch.fx

Json = dict[str, Any]

# Every tensor of a problem is contiguous, and PyTorch's need not be, so these become `reshape`.
RESHAPES = ("aten.view.default", "aten.squeeze.dims")
# whet checks nothing in these, and takes a node's type from the node.
HINTS = ("dtype", "layout", "device", "pin_memory", "memory_format")


def extents(shape: list[int | str], sizes: dict[str, int]) -> list[int]:
    def factor(word: str) -> int:
        return sizes.get(word.strip()) or int(word)

    return [math.prod(map(factor, each.split("*"))) if isinstance(each, str) else int(each) for each in shape]


class Builder:
    def __init__(self, sizes: dict[str, int], device: torch.device) -> None:
        self.sizes = sizes
        self.device = device
        self.graph = torch.fx.Graph()
        self.tensors: dict[str, torch.fx.Node] = {}
        self.borrowed: set[torch.fx.Node] = set()  # may share memory with an input

    def add_input(self, name: str) -> None:
        self.tensors[name] = self.graph.placeholder(f"tensor_{len(self.tensors)}")
        self.borrowed.add(self.tensors[name])

    def decode(self, parameter: Any, value: Any) -> Any:
        if isinstance(value, list):
            return extents(value, self.sizes)
        if not isinstance(value, str) or str(parameter.type) == "str":
            return value
        return self.tensors[value] if value in self.tensors and "Tensor" in str(parameter.type) else float(value)

    def add_call(self, node: Json) -> torch.fx.Node:
        name = "aten.reshape.default" if node["op"] in RESHAPES else node["op"]
        _, packet, overload = name.split(".")
        function = getattr(getattr(torch.ops.aten, packet), overload)
        parameters = function._schema.arguments
        given = dict(zip((each.name for each in parameters), node.get("args", []))) | node.get("kwargs", {})
        given["shape"] = node["shape"]
        hints = {"dtype": getattr(torch, node["dtype"]), "device": self.device}
        args, kwargs = [], {}
        for parameter in parameters:
            if parameter.name in HINTS:
                kwargs[parameter.name] = hints.get(parameter.name)
            elif parameter.kwarg_only:
                kwargs[parameter.name] = self.decode(parameter, given.get(parameter.name, parameter.default_value))
            else:
                args.append(self.decode(parameter, given.get(parameter.name, parameter.default_value)))
        call = self.graph.call_function(function, tuple(args), kwargs)
        results = function._schema.returns
        if results[0].alias_info is not None and args[0] in self.borrowed:
            self.borrowed.add(call)
        return self.graph.call_method("__getitem__", (call, 0)) if len(results) > 1 else call

    def add_output(self, name: str) -> torch.fx.Node:
        tensor = self.tensors[name]
        if tensor not in self.borrowed:
            return tensor
        return self.graph.call_method("clone", (tensor,), {"memory_format": torch.contiguous_format})


def build(problem: Json, sizes: dict[str, int], device: torch.device) -> torch.nn.Module:
    """Its `forward` takes the inputs and then the weights, and gives the outputs."""
    builder = Builder(sizes, device)
    for tensor in problem.get("inputs", []) + problem.get("weights", []):
        builder.add_input(tensor["name"])
    for node in problem["nodes"]:
        builder.tensors[node["name"]] = builder.add_call(node)
    builder.graph.output(tuple(map(builder.add_output, problem["outputs"])))
    return torch.fx.GraphModule(torch.nn.Module(), builder.graph)
