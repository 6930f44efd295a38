"""A scan that has been read and levelled, ready to be predicted and clicked."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..files import AnyPath
from ..networks import scan_model
from .cloud import Cloud, Photograph
from .fitting.alike import with_series
from .level import Hints, level
from .network import ScanModel
from .scene import KINDS, Element, Kind, Level, Scene
from .storey import Storey
from .views import point_at

BELOW, ABOVE = 0.25, 2.0  # how far points are read under the lowest floor and over the highest ceiling
SLAB = 0.1  # and under each other floor
FARTHEST_CLICK = 0.5
KEPT = 4  # storeys whose labels stay in memory for the next click


@dataclass(frozen=True, eq=False)
class _Layer:
    level: Level
    rows: np.ndarray  # of its points


class Scan:
    """All that goes in and comes out is in metres with Z up, at the cloud's own origin and heading.

    `frame.result` takes a point there from the file's coordinates.
    """

    def __init__(self, cloud: Cloud, hints: Hints | None = None, weights: AnyPath | None = None) -> None:
        self.model, self.levelled = scan_model(weights), level(cloud, hints or Hints())
        self.frame, self.found, self.colours = self.levelled.frame, self.levelled.found, self.levelled.colours
        self._storey = lru_cache(KEPT)(partial(_storey_of, self.model, self.levelled.points))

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
    def _layers(self) -> list[_Layer]:
        points, levels = self.levelled.points, self.levelled.levels
        cuts = [levels[0].floor - BELOW, *(each.floor - SLAB for each in levels[1:]), levels[-1].ceiling + ABOVE]
        layers = [
            _Layer(each, np.flatnonzero((points[:, 2] >= low) & (points[:, 2] < high)))
            for each, (low, high) in zip(levels, pairwise(cuts), strict=True)
        ]
        return [layer for layer in layers if len(layer.rows)]

    @cached_property
    def groups(self) -> np.ndarray:
        """(M,): each point's place in the four-colour code, as in `vocabulary.Group`."""
        groups = np.zeros(len(self.levelled.points), np.uint8)
        for layer in self._layers:
            storey = self._storey(layer)
            groups[layer.rows] = storey.labels.groups.byte().numpy()[storey.cell_of]
        return groups

    def predict(self) -> Scene:
        storeys = [self.in_result(self._storey(layer).predict(), layer.level.floor) for layer in self._layers]
        return with_series(Scene.of_storeys(storeys))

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
        (x, y, _), reach = click.tolist(), FARTHEST_CLICK
        near = np.flatnonzero(np.abs(points[:, 0] - x) < reach)
        near = near[np.abs(points[near, 1] - y) < reach]
        distances = np.linalg.norm(points[near] - click, axis=1)
        if not (distances < reach).any():
            raise InputError(f"the cloud has no point within {reach} m of the click")
        if sam:
            from .sam import sam_mask

            viewpoint = None if eye is None else self.frame.from_result(np.asarray(eye, float))
            return sam_mask(points, self.colours, click, sam, viewpoint, self._photographs(photograph), grow)
        mask, nearest = np.zeros(len(points), bool), near[distances.argmin()]
        for layer in (layer for layer in self._layers if nearest in layer.rows):
            storey = self._storey(layer)
            mask[layer.rows] = storey.mask(click - (0, 0, layer.level.floor), grow)[storey.cell_of]
        return mask

    def steer(self, mask: np.ndarray, kind: Kind | None = None, intensity: float = 1.0) -> Element | None:
        """The element that the masked points belong to. Unless `kind` says what it is, their labels do."""
        if kind not in (None, *KINDS[1:]):
            raise InputError(f"a clicked object is furniture, a door or a window, not {kind}")
        if not 0 <= intensity <= 1:
            raise InputError(f"the intensity must be from 0 to 1, not {intensity}")
        layer = max(self._layers, key=lambda layer: np.count_nonzero(mask[layer.rows]))
        storey = self._storey(layer)
        cells = np.zeros(len(storey.voxels.cells), bool)
        cells[storey.cell_of[mask[layer.rows]]] = True
        element = storey.steer(cells, kind, intensity) if cells.any() else None
        return element and self.in_result(Scene((element,)), layer.level.floor).elements[0]


def _storey_of(model: ScanModel, points: np.ndarray, layer: _Layer) -> Storey:
    own = points.take(layer.rows, axis=0)
    own[:, 2] -= layer.level.floor
    return Storey(model, own, layer.level.ceiling - layer.level.floor)
