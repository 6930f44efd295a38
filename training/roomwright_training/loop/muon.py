"""Muon (Jordan et al., 2024) in single precision: torch's own works in bfloat16, which many CPUs only emulate."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

MOMENTUM, DECAY = 0.95, 0.05


def orthogonalised(matrices: Tensor) -> Tensor:
    """A stack of matrices with every singular value near 1, by Newton-Schulz steps.

    >>> values = torch.linalg.svdvals(orthogonalised(torch.tensor([[[9.0, 0], [0, 0.5], [0, 0]]])))
    >>> bool((values - 1).abs().max() < 0.35)
    True
    """
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    """Matrices of one shape are stepped as one stack."""

    def __init__(self, matrices: Sequence[Tensor]) -> None:
        shapes = dict.fromkeys(matrix.shape for matrix in matrices)
        super().__init__([{"params": [m for m in matrices if m.shape == shape]} for shape in shapes], {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights = group["params"]
            slopes = torch.stack([torch.zeros_like(w) if w.grad is None else w.grad for w in weights])
            mean = self.state[weights[0]].setdefault("mean", torch.zeros_like(slopes)).lerp_(slopes, 1 - MOMENTUM)
            rate = group["lr"] * 0.2 * max(weights[0].shape) ** 0.5  # steps as large as AdamW's
            for weight, change in zip(weights, orthogonalised(slopes.lerp(mean, MOMENTUM)), strict=True):
                weight.mul_(1 - group["lr"] * DECAY).sub_(change, alpha=rate)
