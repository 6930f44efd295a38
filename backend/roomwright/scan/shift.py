"""The semantic shift module, which puts back into the tokens what pooling took from the code."""

import torch
from torch import Tensor, nn

from .sparse import Block, projection
from .voxels import GEOMETRY, TAPS, Voxels

GROUPS, ROUTER = 3, 16


class SemanticShift(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.deltas = nn.ModuleList(
            nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width // GROUPS))
            for _ in range(GROUPS)
        )
        self.shape, self.context = projection(8 * GEOMETRY, ROUTER), Block(ROUTER, TAPS[1])
        self.router = nn.Sequential(nn.ReLU(), nn.Linear(ROUTER, GROUPS))

    def forward(self, tokens: Tensor, code: Tensor, voxels: Voxels, scenes: int) -> tuple[Tensor, Tensor]:
        """Tokens (n, width) and their mean code (n, 3) -> the shifted tokens, and the routing (n, 3)."""
        grid = voxels.grids[1]
        routing = self.router(self.context(self.shape(grid.packed(voxels.geometry)), grid)).float().sigmoid()
        member = (grid.scene == torch.arange(scenes, device=code.device)[:, None]).float()  # (scenes, n)
        weights = member[:, None] * code.T
        prototypes = (weights / (weights.sum(-1, keepdim=True) + 1)) @ tokens  # (scenes, 3, width)
        deltas = torch.cat([delta(prototypes[:, group]) for group, delta in enumerate(self.deltas)], 1)
        shift = (member.T @ deltas).unflatten(1, (GROUPS, -1)) * routing[..., None]  # a block of channels each
        return tokens + shift.flatten(1), routing
