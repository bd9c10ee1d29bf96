import torch
from torch import nn

M = 8192
N = 8192


class Model(nn.Module):
    """Transposes a matrix: out[n][m] = x[m][n]."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x.t().contiguous()


def get_inputs():
    return [torch.randn(M, N)]


def get_init_inputs():
    return []
