import torch
from torch import nn

M = 4096
N = 4096
K = 4096


class Model(nn.Module):
    """The matrix product of a[M,K] and b[K,N] in full fp32, without tf32."""

    def forward(self, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        return a @ b


def get_inputs():
    return [torch.randn(M, K), torch.randn(K, N)]


def get_init_inputs():
    return []
