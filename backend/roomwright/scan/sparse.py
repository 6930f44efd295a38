"""A U-Net over occupied voxels only, in plain torch."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .voxels import SLOTS, TAPS, Grid

CHUNK = 512  # voxels whose neighbours fit a CPU's cache


def _chunks(rows: Tensor) -> tuple[Tensor, ...]:
    return (rows,) if rows.is_cuda else rows.split(CHUNK)


def _gathered(x: Tensor, neighbours: Tensor) -> Iterator[Tensor]:
    """Chunks of (n, taps C)."""
    rows = F.pad(x, (0, 0, 0, 1))
    return (rows.index_select(0, some.flatten()).view(len(some), -1) for some in _chunks(neighbours))


class _Convolve(torch.autograd.Function):
    """Neighbourhood is mutual, so the backward pass is one more gather, and nothing gathered is stored."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, neighbours: Tensor) -> Tensor:
        context.save_for_backward(x, weight, neighbours)
        return torch.cat([around @ weight for around in _gathered(x, neighbours)])

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        x, weight, neighbours = context.saved_tensors
        width, inputs, weights = x.shape[1], [], x.new_zeros(())
        mirrored = weight.view(-1, width, weight.shape[1]).flip(0).mT.reshape(-1, width)
        for own, around in zip(_chunks(x), _gathered(gradients[0], neighbours), strict=True):
            inputs.append(around @ mirrored)
            weights = own.T @ around + weights
        return (
            torch.cat(inputs),
            weights.view(width, neighbours.shape[1], -1).flip(1).transpose(0, 1).reshape_as(weight),
            None,
        )


def convolve(x: Tensor, weight: Tensor, grid: Grid) -> Tensor:
    """(n, C), (taps C, D) -> (n, D)."""
    return _Convolve.apply(x, weight.to(x.dtype), grid.neighbours)


def projection(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width, bias=False), nn.BatchNorm1d(width))


class Block(nn.Module):
    def __init__(self, width: int, taps: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(taps * width, width) / (taps * width) ** 0.5)
        self.mix = nn.Sequential(nn.BatchNorm1d(width), nn.ReLU(inplace=True), nn.Linear(width, width, bias=False))

    def forward(self, x: Tensor, grid: Grid) -> Tensor:
        return x + self.mix(convolve(x, self.weight, grid))


class UNet(nn.Module):
    """`down` and `up` count the blocks at each level, finest first; it comes back up as far as `up` reaches."""

    def __init__(self, inputs: int, widths: Sequence[int], down: Sequence[int], up: Sequence[int]) -> None:
        super().__init__()
        self.stem = nn.Sequential(projection(inputs, 2 * widths[0]), nn.ReLU(), projection(2 * widths[0], widths[0]))
        levels = range(len(widths) - 1)
        self.pools = nn.ModuleList(projection(SLOTS[i + 1] * widths[i], widths[i + 1]) for i in levels)
        self.down = nn.ModuleList(map(_stage, widths, TAPS, down))
        rising = levels[-len(up) :]
        self.spreads = nn.ModuleList(nn.Linear(widths[i + 1], SLOTS[i + 1] * widths[i], bias=False) for i in rising)
        self.up = nn.ModuleList(_stage(widths[i], TAPS[i], count) for i, count in zip(rising, up, strict=True))
        self.norm = nn.BatchNorm1d(widths[rising[0]])

    def forward(self, x: Tensor, grids: Sequence[Grid]) -> Tensor:
        x, skips = self.stem(x), []
        for level, grid in enumerate(grids):
            x = self.pools[level - 1](grid.packed(x)) if level else x
            for block in self.down[level].children():
                x = block(x, grid)
            skips.append(x)
        for step in range(-1, -len(self.up) - 1, -1):
            x = skips[step - 1] + grids[step].unpacked(self.spreads[step](x))
            for block in self.up[step].children():
                x = block(x, grids[step - 1])
        return self.norm(x)


def _stage(width: int, taps: int, count: int) -> nn.Module:
    return nn.ModuleList(Block(width, taps) for _ in range(count))
