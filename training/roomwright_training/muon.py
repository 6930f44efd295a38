"""Muon (Jordan et al., 2024) in single precision: torch's own works in bfloat16, which many CPUs only emulate."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

MOMENTUM, DECAY = 0.95, 0.05


def orthogonalised(matrix: Tensor) -> Tensor:
    """With every singular value near 1, by Newton-Schulz steps.

    >>> values = torch.linalg.svdvals(orthogonalised(torch.tensor([[9.0, 0], [0, 0.5], [0, 0]])))
    >>> bool((values - 1).abs().max() < 0.35)
    True
    """
    if len(matrix) > len(matrix.T):
        return orthogonalised(matrix.T).T
    x = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in (w for w in group["params"] if w.grad is not None):
            mean = self.state[weight].setdefault("mean", torch.zeros_like(weight)).lerp_(weight.grad, 1 - MOMENTUM)
            rate = group["lr"] * 0.2 * max(weight.shape) ** 0.5  # steps as large as AdamW's
            weight.mul_(1 - group["lr"] * DECAY).sub_(orthogonalised(weight.grad.lerp(mean, MOMENTUM)), alpha=rate)
