"""Wall faces as lines in plan, and the labelled cells that they are fitted to."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

STEP = 0.1  # along a wall
SOLID = 400  # cells to a metre of a wall that was well seen


def near(points: np.ndarray, at: ArrayLike, reach: float) -> np.ndarray:
    """The rows of the points that lie in a square round `at`."""
    x, y = np.asarray(at, points.dtype)[:2]
    return np.flatnonzero((np.abs(points[:, 0] - x) < reach) & (np.abs(points[:, 1] - y) < reach))


@dataclass(frozen=True)
class Evidence:
    """Cells that were labelled as wall or opening, and cells that may hide a wall."""

    points: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 2): where the network takes the wall there to face
    solid: np.ndarray  # (n,): wall, and not an opening, whose frame and leaf stand off the face
    cover: np.ndarray  # (m, 3)

    def around(self, at: np.ndarray, reach: float) -> "Evidence":
        rows = near(self.points, at, reach)
        return Evidence(
            self.points[rows], self.normals[rows], self.solid[rows], self.cover[near(self.cover, at, reach)]
        )


@dataclass
class Line:
    """A face: the points p with normal . p = offset, from `start` to `end` along it."""

    facing: float
    offset: float
    start: float
    end: float

    @property
    def axes(self) -> np.ndarray:
        """(2, 2): takes points to their distance along it, and along its normal."""
        cos, sin = math.cos(self.facing), math.sin(self.facing)
        return np.array([[sin, cos], [-cos, sin]])

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        along, out = (points[..., :2] @ self.axes).T
        return along, out - self.offset

    def at(self, along: float) -> np.ndarray:
        return self.axes @ (along, self.offset)


def squared(facing: float, within: float) -> float:
    """On the nearest axis, if it is within so many degrees of it.

    >>> squared(0.02, 2), squared(0.2, 2)
    (0.0, 0.2)
    """
    nearest = round(facing / (math.pi / 2)) * math.pi / 2
    return nearest if abs(nearest - facing) < math.radians(within) else facing


def hidden(line: Line, start: float, end: float, evidence: Evidence) -> bool:
    """Whether something stands before nearly all of a stretch."""
    along, out = line.locate(evidence.cover)
    before = (along > start) & (along < end) & (out > -0.05) & (out < 0.8) & (evidence.cover[:, 2] > 0.6)
    return len(np.unique(along[before] // STEP)) * STEP > 0.7 * (end - start)


def steps_out(line: Line, start: float, end: float, evidence: Evidence) -> bool:
    """Whether another face stands before a stretch, as a chimney breast does."""
    along, out = line.locate(evidence.points)
    before = (along > start) & (along < end) & (out > 0.1) & (out < 0.9) & evidence.solid
    return int((before & (evidence.normals @ line.axes[:, 1] > 0.5)).sum()) > SOLID * (end - start)
