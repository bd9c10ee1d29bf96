"""Runs whet's generated CUDA on PyTorch tensors, through the run_reference program."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import torch

# How many standard deviations of the oracle's error an honest result may be off by.
DEVIATIONS = 8

# Scale, and whether values take both signs.
DISTRIBUTIONS = [(1.0, True), (1e-3, False), (1e2, True), (1e2, False)]


def run_program(*arguments):
    done = subprocess.run([os.environ["RUN_REFERENCE"], *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise AssertionError(f"run_reference {' '.join(arguments)}: {done.stderr}")
    return done.stdout


def draw(shape, scale=1.0, signed=True):
    return (torch.randn(shape) if signed else torch.rand(shape)) * scale


def run(kind, problem, sizes, inputs, outputs):
    """`outputs` gives the shape and dtype of each output by name."""
    with tempfile.TemporaryDirectory() as folder:
        for name, tensor in inputs.items():
            Path(folder, name).write_bytes(tensor.detach().reshape(-1).view(torch.uint8).numpy().tobytes())
        run_program(str(problem), ",".join(f"{name}={size}" for name, size in sizes.items()), folder, kind)
        return {
            name: torch.frombuffer(bytearray(Path(folder, name).read_bytes()), dtype=dtype).reshape(shape)
            for name, (shape, dtype) in outputs.items()
        }


@dataclass
class Expected:
    value: torch.Tensor
    deviation: torch.Tensor

    def errors(self, result):
        """The error of each element as a share of what is allowed, which includes rounding to the result's type."""
        allowed = DEVIATIONS * self.deviation
        if result.is_floating_point():
            limits = torch.finfo(result.dtype)
            allowed = allowed + limits.eps / 2 * self.value.abs() + limits.tiny * limits.eps
        error = (result.double() - self.value).abs() / allowed
        return torch.where(result.double() == self.value, torch.zeros_like(error), error).nan_to_num(nan=torch.inf)

    def assert_accepts(self, result):
        worst = self.errors(result).max().item()
        if not worst <= 1:
            raise AssertionError(f"an element is off by {worst:.3g} times what the oracle allows")

    def assert_is(self, exact):
        """The oracle agrees with a float64 result, but for the rounding of constants such as 1/sqrt(2) to fp32."""
        if not self.deviation.isfinite().all():
            raise AssertionError("a variance is not finite")
        finite = exact.double().nan_to_num(posinf=0, neginf=0)
        torch.testing.assert_close(self.value, exact.double(), rtol=1e-7, atol=1e-7 * finite.abs().max().item() + 1e-12)
        self.assert_accepts(exact)


def run_oracle(problem, sizes, inputs, shapes):
    outputs = {name: ((*shape, 2), torch.float64) for name, shape in shapes.items()}
    pairs = run("oracle", problem, sizes, inputs, outputs)
    return {name: Expected(pair[..., 0], pair[..., 1].sqrt()) for name, pair in pairs.items()}
