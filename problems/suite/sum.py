import torch
from torch import nn

N = 67108864


class Model(nn.Module):
    """The sum of a vector, in out[0]."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.sum(x, dim=0, keepdim=True)


def get_inputs():
    return [torch.randn(N)]


def get_init_inputs():
    return []
