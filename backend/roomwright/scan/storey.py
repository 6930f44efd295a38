"""The model at work on one storey: labelling it, writing its script, and being steered. The floor is at zero."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from . import decode
from .fitting.pieces import refitted
from .fitting.scene import Labelled, fitted_scene
from .fitting.sense import named, standing
from .labeller import Labels, kinship
from .nearby import Nearby
from .network import ScanModel
from .parser import SECTIONS
from .scene import Element, Kind, Scene
from .vocabulary import COLOUR_OF, SECTION_GROUPS, Surface
from .voxels import Voxels

CONTEXT = 1.2  # metres round a mask that the encoder is shown
FEWEST = 50  # voxels: a smaller mask is grown, as no piece is so small
MISS = 0.1  # how much farther than the nearest cell the clicked object may lie
LARGEST = 5.0  # a mask's reach from its click
EAGERNESS = 1.5  # a click is the user's word that something is there


class Storey:
    def __init__(self, model: ScanModel, points: np.ndarray, height: float) -> None:
        self.model, self.height, self.voxels = model, height, Voxels.of(torch.from_numpy(points))
        self.cell_of = self.voxels.cells.parent.numpy()

    @cached_property
    def labels(self) -> Labels:
        return self.model.labeller(self.voxels)

    @cached_property
    def nearby(self) -> Nearby:
        """Of the cells."""
        return Nearby(self.voxels.middles.numpy())

    @cached_property
    def _things(self) -> Tensor:
        return self.labels.in_things(self.voxels.grids[0])

    @torch.no_grad()
    def predict(self, groups: Tensor | None = None) -> Scene:
        """`groups` are each cell's, in place of the labeller's."""
        code = torch.tensor(COLOUR_OF).float()[self.labels.groups if groups is None else groups]
        tokens = self.model.parser.encode(self.voxels, code, self.labels.shapes)
        written = list(decode.write(self.model.parser, self.voxels, tokens))
        (fine, grid), surfaces = self.voxels.grids[:2], self.labels.surfaces.numpy().argmax(1)
        voxel, section = fine.parent.numpy(), np.where(surfaces == Surface.WALL, decode.WALLS, decode.OPENINGS)
        fronts = torch.nn.functional.normalize(tokens.fields[..., -2:], dim=-1).numpy()
        fronts = fronts[grid.parent.numpy()[voxel], section]
        centres = self.labels.marks.numpy()[voxel, :3]
        return fitted_scene(written, Labelled(self.voxels.middles.numpy(), surfaces, fronts, centres), self.height)

    def mask(self, point: np.ndarray, grow: float) -> np.ndarray:
        """The cells of the object at `point`. A near miss, on the wall or floor beside it, still finds it."""
        cells = torch.from_numpy(self.nearby.around(point, LARGEST))
        distances = (self.voxels.middles[cells] - torch.from_numpy(point).float()).norm(dim=1)
        near = (distances < distances.min() + MISS).nonzero()[:, 0]
        chances = self.labels.surfaces[cells[near]].softmax(1)[:, Surface.DOOR :].sum(1)
        voxels, voxel_of = self.voxels.grids[0].parent[cells].unique(return_inverse=True)
        seed, marks = voxel_of[near[(distances[near] - MISS * chances).argmin()]], self.labels.marks[voxels]
        logits = kinship(marks[seed, None], marks)[0]
        kin = logits >= logits.topk(min(FEWEST, len(logits))).values[-1].clamp(-4, 0) - 4 * grow
        kin[seed] = True
        mask = np.zeros(len(self.voxels.cells), bool)
        mask[cells] = kin[voxel_of] & self._things[cells] & (distances < LARGEST)
        return mask

    @torch.no_grad()
    def steer(self, mask: np.ndarray, kind: Kind | None, intensity: float) -> Element | None:
        """The masked cells keep their colour and all others go black; the decoder writes one element, or none."""
        masked, middles = torch.from_numpy(mask), self.voxels.middles
        opening = kind != "furniture" if kind else self._is_opening(masked)
        section = decode.OPENINGS if opening else decode.FURNITURE
        shown = torch.from_numpy(self.nearby.around(middles[masked].numpy(), CONTEXT))
        voxels = Voxels.of(middles[shown])
        lit = voxels.cells.mean(masked[shown, None])
        rows = torch.searchsorted(self.voxels.grids[0].keys, voxels.grids[0].keys)
        shapes = self.labels.shapes[rows.clamp(max=len(self.labels.shapes) - 1)]
        code = lit * intensity * torch.tensor(COLOUR_OF[SECTION_GROUPS[section]])
        tokens = self.model.parser.encode(voxels, code, shapes)
        allowed = (voxels.grids[1].mean(voxels.grids[0].mean(lit)) > 0) & (torch.arange(SECTIONS) == section)
        written = next(decode.write(self.model.parser, voxels, tokens, allowed, EAGERNESS), None)
        if not written:
            return None
        element = replace(written.element, kind=kind or written.element.kind)
        return standing(element if opening else named(refitted(element, middles[masked].numpy())))

    def _is_opening(self, masked: Tensor) -> bool:
        votes = self.labels.surfaces[masked].softmax(1).sum(0)
        return bool(votes[Surface.DOOR] + votes[Surface.WINDOW] > votes[Surface.FURNITURE] + votes[Surface.OTHER])
