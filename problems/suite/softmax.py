import torch
from torch import nn

M = 8192
N = 4096


class Model(nn.Module):
    """Softmax over each row."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.softmax(x, dim=1)


def get_inputs():
    return [torch.randn(M, N)]


def get_init_inputs():
    return []
