import torch
from torch import nn

B = 4
H = 16
S = 2048


class Model(nn.Module):
    """Causal attention over [B,H,S,64], with scores scaled by 1/8."""

    def forward(self, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        scores = q @ k.transpose(-2, -1) / 8
        future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).triu(1)
        return torch.softmax(scores.masked_fill(future, float("-inf")), dim=-1) @ v


def get_inputs():
    return [torch.randn(B, H, S, 64) for _ in range(3)]


def get_init_inputs():
    return []
