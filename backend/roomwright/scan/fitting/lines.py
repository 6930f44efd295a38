"""Wall faces as lines in plan, and the labelled cells that they are fitted to."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..nearby import Nearby
from ..scene import Element

STEP = 0.1  # along a wall
SOLID = 400  # cells to a metre of a wall that was well seen
BEFORE = 0.9  # how far before a face something may stand and still bear on it
KNEE = 0.6  # what is lower hides no wall


@dataclass(frozen=True)
class Evidence:
    """Cells that were labelled as wall or opening, and cells that may hide a wall."""

    points: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 2): where the network takes the wall there to face
    solid: np.ndarray  # (n,): wall, and not an opening, whose frame and leaf stand off the face
    cover: np.ndarray  # (m, 3)

    @cached_property
    def nearby(self) -> Nearby:
        return Nearby(self.points)

    @cached_property
    def _cover(self) -> Nearby:
        return Nearby(self.cover[self.cover[:, 2] > KNEE])

    def around(self, places: ArrayLike, reach: float) -> "Cells":
        rows = self.nearby.around(places, reach)
        return Cells(self.points.take(rows, axis=0), self.normals.take(rows, axis=0), self.solid[rows])

    def hides(self, line: "Line", start: float, end: float) -> bool:
        """Whether something stands before nearly all of a stretch."""
        along, out = line.locate(self._cover.points[self._cover.around(line.between(start, end), BEFORE)])
        before = (along > start) & (along < end) & (out > -0.05) & (out < 0.8)
        return len(np.unique(along[before] // STEP)) * STEP > 0.7 * (end - start)

    def steps_out(self, line: "Line", start: float, end: float) -> bool:
        """Whether another face stands before a stretch, as a chimney breast does."""
        cells = self.around(line.between(start, end), BEFORE)
        along, out = line.locate(cells.points)
        before = (along > start) & (along < end) & (out > 0.1) & (out < BEFORE)
        return int((before & cells.solid & cells.agree_with(line)).sum()) > SOLID * (end - start)


@dataclass(frozen=True)
class Cells:
    """Those of the evidence's that lie round one place."""

    points: np.ndarray
    normals: np.ndarray
    solid: np.ndarray

    def agree_with(self, line: "Line") -> np.ndarray:
        """Which of them look roughly the way that the line does."""
        return self.normals @ line.normal > 0.5


@dataclass(eq=False)
class Line:
    """A face: the points p with normal . p = offset, from `start` to `end` along it."""

    facing: float
    offset: float = 0.0
    start: float = 0.0
    end: float = 0.0

    @property
    def axes(self) -> np.ndarray:
        """(2, 2): takes points to their distance along it, and along its normal."""
        cos, sin = math.cos(self.facing), math.sin(self.facing)
        return np.array([[sin, cos], [-cos, sin]])

    @property
    def normal(self) -> np.ndarray:
        return self.axes[:, 1]

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def ends(self) -> np.ndarray:
        return self.between(self.start, self.end)

    def between(self, start: float, end: float) -> np.ndarray:
        """(2, 2): two of its points, in plan."""
        return np.array([[start, self.offset], [end, self.offset]]) @ self.axes.T

    def face(self, height: float) -> Element:
        a, b = self.ends
        return Element.between("wall", a, b, 0, height)

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        along, out = (points[..., :2] @ self.axes).T
        return along, out - self.offset


def squared(facing: float, within: float) -> float:
    """On the nearest axis, if it is within so many degrees of it.

    >>> squared(0.02, 2), squared(0.2, 2)
    (0.0, 0.2)
    """
    nearest = round(facing / (math.pi / 2)) * math.pi / 2
    return nearest if abs(nearest - facing) < math.radians(within) else facing
