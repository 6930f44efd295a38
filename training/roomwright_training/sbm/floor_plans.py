"""Rooms' tokens seen on a grid over their bounding boxes."""

import math

import torch
from torch import Tensor

from roomwright.sbm.tokens import KINDS


def grid(cells: int, device: torch.device) -> Tensor:
    """The middles (cells², 2) of a square from -1 to 1."""
    line = torch.linspace(-1, 1, 2 * cells + 1, device=device)[1::2]
    return torch.cartesian_prod(line, line)


def extent_of(kind: Tensor, corners: Tensor) -> Tensor:
    """Half of each room's width and depth, (B, 2)."""
    return (corners * (kind == KINDS.index("wall"))[..., None, None]).abs().amax((1, 2)).clamp(min=0.1)


def floor_mask(kind: Tensor, corners: Tensor, points: Tensor) -> Tensor:
    """(B, points): 1 where the walls wind around a point."""
    (ax, ay), (bx, by) = ((corners[:, :, i, None] - points).unbind(-1) for i in (0, 1))
    winding = (torch.atan2(ax * by - ay * bx, ax * bx + ay * by) * (kind == KINDS.index("wall"))[..., None]).sum(1)
    return (winding.abs() > math.pi).float()
