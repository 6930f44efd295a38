"""The model at work on one storey: labelling it, writing its script, and being steered. The floor is at zero."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from . import decode
from .fit import fitted_openings, outlines_of, settled, standing
from .labeller import Labels, kinship
from .lines import Evidence
from .network import ScanModel
from .parser import SECTIONS, Tokens
from .pieces import confirmed, fitted_pieces, refitted
from .scene import Element, Kind, Level, Scene
from .sense import immured, named, untangled
from .vocabulary import COLOUR_OF, SECTION_GROUPS, Surface
from .voxels import Voxels
from .walls import fitted_walls

CONTEXT = 1.2  # metres round a mask that the encoder is shown
FEWEST = 50  # voxels: a smaller mask is grown, as no piece is so small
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
    def _surfaces(self) -> np.ndarray:
        return self.labels.surfaces.argmax(1).numpy()

    @cached_property
    def _things(self) -> Tensor:
        return self.labels.in_things(self.voxels.grids[0])

    def predict(self, groups: Tensor | None = None) -> Scene:
        """`groups` are each cell's, in place of the labeller's."""
        code = torch.tensor(COLOUR_OF).float()[self.labels.groups if groups is None else groups]
        tokens = self.model.parser.encode(self.voxels, code, self.labels.shapes)
        written = list(decode.write(self.model.parser, self.voxels, tokens))
        middles, surfaces = self.voxels.middles.numpy(), self._surfaces
        lines = [(w.element, w.at[:2].numpy()) for w in written if w.element.kind == "wall"]
        evidence = self._evidence(tokens)
        walls = fitted_walls(lines, evidence, self.height)
        openings = fitted_openings(
            [w.element for w in written if w.element.kind in ("door", "window")], walls, evidence
        )
        on = surfaces == Surface.FURNITURE
        centres = self.labels.marks.numpy()[self.voxels.grids[0].parent.numpy()[on], :3]
        doubtful, sure = ([w.element for w in written if w.element.category and w.sure == s] for s in (False, True))
        fitted = fitted_pieces(confirmed(doubtful, sure, middles[on]), middles[on], centres)
        pieces = [settled(piece, walls) for piece in fitted if not immured(piece, walls)]
        seen = outlines_of(middles[np.isin(surfaces, (Surface.FLOOR, Surface.CEILING, Surface.FURNITURE))])
        return Scene((*walls, *openings, *untangled(pieces)), (Level(0.0, self.height, seen),))

    def _evidence(self, tokens: Tokens) -> Evidence:
        (fine, grid), middles, surfaces = self.voxels.grids[:2], self.voxels.middles.numpy(), self._surfaces
        on = (surfaces >= Surface.WALL) & (surfaces <= Surface.WINDOW)
        solid = surfaces[on] == Surface.WALL
        fronts = torch.nn.functional.normalize(tokens.fields[..., -2:], dim=-1).numpy()
        normals = fronts[grid.parent[fine.parent].numpy()[on], np.where(solid, decode.WALLS, decode.OPENINGS)]
        return Evidence(middles[on], normals, solid, middles[np.isin(surfaces, (Surface.OTHER, Surface.FURNITURE))])

    def mask(self, point: np.ndarray, grow: float) -> np.ndarray:
        """The cells of the object at `point`. A near miss, on the wall or floor beside it, still finds it."""
        fine, marks = self.voxels.grids[0], self.labels.marks
        distances = (self.voxels.middles - torch.from_numpy(point).float()).norm(dim=1)
        near = (distances < distances.min() + 0.1).nonzero()[:, 0]
        chances = self.labels.surfaces[near].softmax(1)[:, Surface.DOOR :].sum(1)
        seed = fine.parent[near[(distances[near] - 0.1 * chances).argmin()]]
        logits = kinship(marks[seed, None], marks)[0]
        kin = logits >= logits.topk(min(FEWEST, len(logits))).values[-1].clamp(-4, 0) - 4 * grow
        kin[seed] = True
        return (kin[fine.parent] & self._things & (distances < LARGEST)).numpy()

    def steer(self, mask: np.ndarray, kind: Kind | None, intensity: float) -> Element | None:
        """The masked cells keep their colour and all others go black; the decoder writes one element, or none."""
        masked, middles = torch.from_numpy(mask), self.voxels.middles
        if kind is None:
            votes = self.labels.surfaces[masked].softmax(1).sum(0)
            opening = bool(
                votes[Surface.DOOR] + votes[Surface.WINDOW] > votes[Surface.FURNITURE] + votes[Surface.OTHER]
            )
        else:
            opening = kind != "furniture"
        section = decode.OPENINGS if opening else decode.FURNITURE
        low, high = middles[masked, :2].aminmax(dim=0)
        shown = ((middles[:, :2] > low - CONTEXT) & (middles[:, :2] < high + CONTEXT)).all(1)
        voxels = Voxels.of(middles[shown])
        lit = voxels.cells.mean(masked[shown, None])
        shapes = self.labels.shapes[
            torch.searchsorted(self.voxels.grids[0].keys, voxels.grids[0].keys).clamp(max=len(self.labels.shapes) - 1)
        ]
        code = lit * intensity * torch.tensor(COLOUR_OF[SECTION_GROUPS[section]])
        tokens = self.model.parser.encode(voxels, code, shapes)
        allowed = (voxels.grids[1].mean(voxels.grids[0].mean(lit)) > 0) & (torch.arange(SECTIONS) == section)
        written = next(decode.write(self.model.parser, voxels, tokens, allowed, EAGERNESS), None)
        if not written:
            return None
        element = replace(written.element, kind=kind or written.element.kind)
        return standing(element if opening else named(refitted(element, middles[masked].numpy())))
