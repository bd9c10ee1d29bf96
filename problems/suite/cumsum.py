import torch
from torch import nn

N = 16777216


class Model(nn.Module):
    """The inclusive prefix sums of a vector."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.cumsum(x, dim=0)


def get_inputs():
    return [torch.randn(N)]


def get_init_inputs():
    return []
