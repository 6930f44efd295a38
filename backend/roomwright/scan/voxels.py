"""Points as 5 cm cells, the cells as voxels of 10 and 20 cm, and those as columns of 20, 40 and 80 cm.

Rooms are mostly plan, so the wide context is found there, at a tenth of the cost.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import torch
from torch import Tensor

CELL = 0.05
HEIGHTS = 14  # 20 cm voxels in a column, from just under the floor; higher ones share the last
SLOTS = (8, 8, HEIGHTS, 4, 4)  # how many smaller ones each grid's cubes or columns hold
TAPS = (27, 27, 9, 9, 9)  # and how many neighbours they have
GEOMETRY = 8 * 4 + 4  # numbers that describe a voxel

# A key packs the scene's number and x, y, z into 16 bits each, so that a neighbour's key is one addition away.
_SHIFTS, _MIDDLE = (32, 16, 0), 1 << 15
_BESIDE = [(x << 32) + (y << 16) for x, y in product((-1, 0, 1), repeat=2)]
_HALVED, _SCENE = 0x7FFF_7FFF_7FFF, -1 << 48


@dataclass(frozen=True)
class Grid:
    """The occupied cubes of one size, in the order of their keys, and so scene by scene."""

    keys: Tensor  # (n,)
    level: int  # 0 for cells
    parent: Tensor  # (finer,): for each point or smaller cube, the cube here that holds it
    slot: Tensor  # (finer,): the same, times `slots`, plus which of them it fills
    slots: int = 8
    flat: bool = False  # columns

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def scene(self) -> Tensor:
        return self.keys >> 48

    @cached_property
    def centres(self) -> Tensor:
        at = torch.stack([(self.keys >> shift) & 0xFFFF for shift in _SHIFTS], 1) - (_MIDDLE >> self.level)
        return (at + 0.5) * (CELL * 2**self.level)

    @cached_property
    def neighbours(self) -> Tensor:
        """(n, 27), or (n, 9) for columns, with n where there is none."""
        heights, found = (0,) if self.flat else (-1, 0, 1), []
        for step in _BESIDE:
            # Those over one another have keys in a row, so one search finds all three.
            rows = torch.searchsorted(self.keys, self.keys + (step + heights[0]), out_int32=True)
            for z in heights:
                there = self.keys.index_select(0, rows.clamp(max=len(self) - 1)) == self.keys + (step + z)
                found.append(rows.where(there, len(self)))
                rows = rows + there
        return torch.stack(found, 1)

    def coarser(self) -> "Grid":
        keys, parent = ((self.keys & _SCENE) | ((self.keys >> 1) & _HALVED)).unique(return_inverse=True)
        eighth = ((self.keys >> 30) & 4) | ((self.keys >> 15) & 2) | (self.keys & 1)
        slots = 4 if self.flat else 8
        return Grid(keys, self.level + 1, parent, parent * slots + (eighth >> self.flat), slots, self.flat)

    def columns(self) -> "Grid":
        ground = _MIDDLE >> self.level
        keys, parent = (self.keys & ~0xFFFF | ground).unique_consecutive(return_inverse=True)
        height = ((self.keys & 0xFFFF) - ground + 1).clamp(0, HEIGHTS - 1)
        return Grid(keys, self.level, parent, parent * HEIGHTS + height, HEIGHTS, flat=True)

    def packed(self, finer: Tensor) -> Tensor:
        """(finer, C) -> (n, slots C), with zeros for the empty slots."""
        return (
            finer.new_zeros(len(self) * self.slots, finer.shape[1]).index_add_(0, self.slot, finer).view(len(self), -1)
        )

    def unpacked(self, packed: Tensor) -> Tensor:
        """(n, slots C) -> (finer, C)."""
        return packed.reshape(len(self) * self.slots, -1).index_select(0, self.slot)

    def mean(self, finer: Tensor) -> Tensor:
        """(finer, C) -> (n, C)."""
        sums = finer.new_zeros(len(self), finer.shape[1], dtype=torch.float).index_add(0, self.parent, finer.float())
        return sums / self.parent.bincount()[:, None]


@dataclass(frozen=True)
class Voxels:
    cells: Grid
    grids: tuple[Grid, ...]  # from 10 cm up
    geometry: Tensor  # (voxels, GEOMETRY)
    middles: Tensor  # (cells, 3): the mean of each one's points

    @cached_property
    def plan(self) -> Grid:
        """Columns of 10 cm."""
        return self.grids[0].columns()

    @staticmethod
    def of(points: Tensor, scene: Tensor | int = 0) -> "Voxels":
        """`points` are in metres, with the floor at zero. How densely they lie plays no part.

        >>> voxels = Voxels.of(torch.tensor([[0.01, 0, 0], [0.02, 0, 0], [0.07, 0, 0], [-0.01, 0, 0]]))
        >>> len(voxels.cells), [len(grid) for grid in voxels.grids]
        (3, [2, 2, 2, 2, 2])
        """
        at = (points / CELL).floor().long() + _MIDDLE
        keys, parent = ((scene << 48) + (at[:, 0] << 32) + (at[:, 1] << 16) + at[:, 2]).unique(return_inverse=True)
        grids = [Grid(keys, 0, parent, parent)]
        for slots in SLOTS:
            grids.append(grids[-1].columns() if slots == HEIGHTS else grids[-1].coarser())
        cells, middles, z = grids[0], grids[0].mean(points), grids[1].centres[:, 2:]
        shape = torch.cat([torch.ones_like(middles[:, :1]), (middles - cells.centres) * (3 / CELL)], 1)
        height = torch.cat([z.clamp(max=3) / 2, (2 * z).sin(), (2 * z).cos(), (-5 * z.abs()).exp()], 1)
        return Voxels(cells, tuple(grids[1:]), torch.cat([grids[1].packed(shape), height], 1), middles)


def padded(rows: Tensor, scene: Tensor, scenes: int, fill: float = 0) -> Tensor:
    """Rows in the order of their scenes (n, ...) -> (scenes, most rows, ...)."""
    within = torch.arange(len(scene), device=scene.device) - torch.searchsorted(scene, scene)
    most = int(within.max()) + 1
    flat = rows.new_full((scenes * most, *rows.shape[1:]), fill).index_copy(0, scene * most + within, rows)
    return flat.unflatten(0, (scenes, most))
