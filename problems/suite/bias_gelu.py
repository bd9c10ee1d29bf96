import torch
from torch import nn

M = 8192
N = 4096


class Model(nn.Module):
    """Adds a bias to each row, then applies GELU in its exact (erf) form."""

    def __init__(self, features: int):
        super().__init__()
        self.bias = nn.Parameter(torch.randn(features))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return nn.functional.gelu(x + self.bias)


def get_inputs():
    return [torch.randn(M, N)]


def get_init_inputs():
    return [N]
