import torch
from torch import nn

M = 8192
N = 4096


class Model(nn.Module):
    """Layer normalisation of each row, with a weight, a bias and eps 1e-5."""

    def __init__(self, features: int):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(features))
        self.bias = nn.Parameter(torch.randn(features))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return nn.functional.layer_norm(x, self.weight.shape, self.weight, self.bias, eps=1e-5)


def get_inputs():
    return [torch.randn(M, N)]


def get_init_inputs():
    return [N]
