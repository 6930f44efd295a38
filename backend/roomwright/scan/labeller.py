"""The labeller: what each cell lies on, which gives the four-colour code, and which voxels belong together."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from . import reaches
from .sparse import UNet
from .vocabulary import GROUP_OF, Surface
from .voxels import GEOMETRY, Grid, Voxels

TRAITS = 12


class Labels(NamedTuple):
    surfaces: Tensor  # (cells, surfaces): logits
    marks: Tensor  # (voxels, 3 + TRAITS + 2): its object's centre, traits, how tight the object is, and a bias
    shapes: Tensor  # (voxels, width): what it made of the geometry

    @property
    def groups(self) -> Tensor:
        return self.surfaces.new_tensor(GROUP_OF, dtype=torch.long)[self.surfaces.argmax(1)]

    def in_things(self, fine: Grid) -> Tensor:
        """Which cells of a masked voxel are the object's, and not the wall's or the floor's beside it."""
        chance = 1 - self.surfaces.softmax(1)[:, Surface.FLOOR : Surface.WALL + 1].sum(1, keepdim=True)
        return chance[:, 0] >= 0.4 * fine.packed(chance).amax(1)[fine.parent]


class Labeller(nn.Module):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.unet = UNet(GEOMETRY + reaches.OF_SHAPE, widths, down=(1, 1, 2, 2, 2), up=(0, 1, 2, 1))
        self.head = nn.Sequential(nn.Linear(widths[0], 2 * widths[0]), nn.ReLU())
        self.surfaces, self.marks = nn.Linear(2 * widths[0], 8 * len(Surface)), nn.Linear(2 * widths[0], 3 + TRAITS + 2)

    def forward(self, voxels: Voxels) -> Labels:
        inputs = torch.cat([voxels.geometry, reaches.of_shape(voxels)], 1)
        shapes, grid = self.unet(inputs, voxels.grids), voxels.grids[0]
        hidden = self.head(shapes)
        marks = self.marks(hidden).float()
        return Labels(
            grid.unpacked(self.surfaces(hidden)).float(),
            torch.cat([marks[:, :3] + grid.centres, marks[:, 3:]], 1),
            shapes,
        )


def kinship(seeds: Tensor, marks: Tensor) -> Tensor:
    """Logits that voxels (..., n, marks) lie on the same object as each of the seeds (..., q, marks): (..., q, n)."""
    with torch.autocast(marks.device.type, enabled=False):
        apart, unlike = (_squared(seeds[..., part], marks[..., part]) for part in (slice(3), slice(3, -2)))
        return 4 + marks[..., None, :, -1] - apart * (seeds[..., -2, None] + 2).clamp(max=6).exp() - unlike


def _squared(a: Tensor, b: Tensor) -> Tensor:
    if a.shape[-1] == 3:  # a matrix product would lose centimetres on a GPU
        return sum((a[..., :, None, axis] - b[..., None, :, axis]).square() for axis in range(3))  # type: ignore[return-value]
    return a.square().sum(-1)[..., None] + b.square().sum(-1)[..., None, :] - 2 * a @ b.mT
