"""A scan that has been read and levelled, ready to be predicted and clicked."""

from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike

from ..errors import InputError
from ..files import AnyPath
from ..networks import scan_model
from .cloud import Cloud, Photograph
from .level import Hints, level
from .scene import KINDS, Element, Kind, Level, Scene
from .storey import Storey
from .views import point_at

BELOW, ABOVE = 0.25, 2.0  # how far a storey's points reach under its floor and over its ceiling
FARTHEST_CLICK = 0.5
WIDEST = 1500.0  # metres from the middle, as far as voxels are numbered


class Scan:
    """All that goes in and comes out is in metres with Z up, at the cloud's own origin and heading.

    `frame.result` takes a point there from the file's coordinates.
    """

    def __init__(self, cloud: Cloud, hints: Hints | None = None, weights: AnyPath | None = None) -> None:
        self.model, self.levelled = scan_model(weights), level(cloud, hints or Hints())
        self.frame, self.found, self.colours = self.levelled.frame, self.levelled.found, self.levelled.colours

    def in_result(self, scene: Scene, floor: float = 0.0) -> Scene:
        """From the working frame, where the scene's zero is at `floor`."""
        x, y, z = self.frame.shift
        return scene.moved(self.frame.turn, (x, y, z + floor))

    @cached_property
    def points(self) -> np.ndarray:
        """(M, 3), at most one in every 2 cm."""
        return self.frame.from_working(self.levelled.points)

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.in_result(Scene(levels=self.levelled.levels)).levels

    @cached_property
    def storeys(self) -> list[tuple[Storey, np.ndarray, float]]:
        """Each with the indices of its points, and its floor in the working frame."""
        points, levels, found = self.levelled.points, self.levelled.levels, []
        cuts = [levels[0].floor - BELOW, *(each.floor - 0.1 for each in levels[1:]), levels[-1].ceiling + ABOVE]
        near = (np.abs(points[:, 0]) < WIDEST) & (np.abs(points[:, 1]) < WIDEST)
        for each, low, high in zip(levels, cuts, cuts[1:], strict=False):
            if len(rows := np.flatnonzero((points[:, 2] >= low) & (points[:, 2] < high) & near)):
                own = points[rows] - np.array([0, 0, each.floor], np.float32)
                found.append((Storey(self.model, own, each.ceiling - each.floor), rows, each.floor))
        return found

    @cached_property
    def groups(self) -> np.ndarray:
        """(M,): each point's place in the four-colour code, as in `vocabulary.Group`."""
        groups = np.zeros(len(self.levelled.points), np.uint8)
        for storey, rows, _ in self.storeys:
            groups[rows] = storey.labels.groups.numpy()[storey.cell_of]
        return groups

    def predict(self) -> Scene:
        with torch.no_grad():
            scenes = [self.in_result(storey.predict(), floor) for storey, _, floor in self.storeys]
        return Scene(tuple(e for s in scenes for e in s.elements), tuple(each for s in scenes for each in s.levels))

    def _photographs(self, name: str | None) -> list[Photograph]:
        found = [each for each in self.levelled.photographs if name is None or each.depth.stem == Path(name).stem]
        if name is not None and not found:
            raise InputError(f"the scan has no RGB-D frame called {name}")
        return found

    def seen_at(self, photograph: str, column: float, row: float) -> np.ndarray:
        """The point that a pixel of an RGB-D frame's depth picture shows."""
        return self.frame.from_working(point_at(self._photographs(photograph)[0], round(column), round(row)))

    def mask(
        self,
        point: ArrayLike,
        grow: float = 0.0,
        sam: str | None = None,
        eye: ArrayLike | None = None,
        photograph: str | None = None,
    ) -> np.ndarray:
        """(M,): the points of the object at `point`. `grow` runs from -1, which trims it, to 1.

        With `sam`, the name of a SAM model, the mask comes from the `photograph` that was clicked, else from
        the one that shows the point best, else from a view from `eye`.
        """
        if not -1 <= grow <= 1:
            raise InputError(f"a mask is grown by -1 to 1, not by {grow}")
        points, click = self.levelled.points, self.frame.from_result(np.asarray(point, float))
        slab = np.flatnonzero(np.abs(points[:, 0] - click[0]) < FARTHEST_CLICK)
        distances = np.linalg.norm(points[slab] - click, axis=1)
        if not (distances < FARTHEST_CLICK).any():
            raise InputError(f"the cloud has no point within {FARTHEST_CLICK} m of the click")
        if sam:
            from .sam import sam_mask

            viewpoint = None if eye is None else self.frame.from_result(np.asarray(eye, float))
            return sam_mask(points, self.colours, click, sam, viewpoint, self._photographs(photograph))
        mask, nearest = np.zeros(len(points), bool), slab[distances.argmin()]
        for storey, rows, floor in self.storeys:
            if nearest in rows:
                mask[rows] = storey.mask(click - (0, 0, floor), grow)[storey.cell_of]
        return mask

    def steer(self, mask: np.ndarray, kind: Kind | None = None, intensity: float = 1.0) -> Element | None:
        """The element that the masked points belong to. Unless `kind` says what it is, their labels do."""
        if kind not in (None, *KINDS[1:]):
            raise InputError(f"a clicked object is furniture, a door or a window, not {kind}")
        if not 0 <= intensity <= 1:
            raise InputError(f"the intensity must be from 0 to 1, not {intensity}")
        storey, rows, floor = max(self.storeys, key=lambda found: np.count_nonzero(mask[found[1]]))
        cells = np.zeros(len(storey.voxels.cells), bool)
        cells[storey.cell_of[mask[rows]]] = True
        with torch.no_grad():
            element = storey.steer(cells, kind, intensity) if cells.any() else None
        return element and self.in_result(Scene((element,)), floor).elements[0]
