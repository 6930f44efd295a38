"""The three frames of a scan.

The file's has any unit and any axis up. The result's keeps the file's origin and heading, in metres with Z up. The
working frame is the result's, turned to the walls and moved to the origin.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from .scene import Point3

# For each axis that may be up, the file's directions that become X, Y and Z.
SWAPS = {
    "z": np.eye(3),
    "y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]),
    "-z": np.diag([1.0, -1, -1]),
    "-y": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-x": np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]]),
}


def nearest_axis(direction: np.ndarray) -> str:
    return max(SWAPS, key=lambda name: SWAPS[name][2] @ direction)


@dataclass(frozen=True, eq=False)
class Frame:
    up: np.ndarray  # (3,), a unit vector in the file's frame
    unit: float  # metres to one of the file's
    middle: np.ndarray  # (3,), in the file's frame: the tilt is taken out about it
    turn: float = 0.0  # with `shift`, from the working frame to the result's
    shift: Point3 = (0.0, 0.0, 0.0)

    @property
    def axis(self) -> str:
        return nearest_axis(self.up)

    @property
    def tilt(self) -> float:
        """In radians, from `axis`."""
        return float(np.arccos(min(SWAPS[self.axis][2] @ self.up, 1)))

    @property
    def upright(self) -> np.ndarray:
        """(3, 3), from the file's directions to the result's."""
        swap = SWAPS[self.axis]
        return Rotation.align_vectors([0, 0, 1], swap @ self.up)[0].as_matrix() @ swap

    @property
    def axes(self) -> np.ndarray:
        """(3, 3), from the file's directions to the working frame's."""
        return self._turning.T @ self.upright

    @property
    def _turning(self) -> np.ndarray:
        return Rotation.from_euler("z", self.turn).as_matrix()

    def result(self, points: np.ndarray) -> np.ndarray:
        """From the file's coordinates."""
        return ((points - self.middle) @ self.upright.T + SWAPS[self.axis] @ self.middle) * self.unit

    def working(self, points: np.ndarray) -> np.ndarray:
        """From the file's coordinates."""
        return self.from_result(self.result(points))

    def from_working(self, points: np.ndarray) -> np.ndarray:
        """To the result's frame."""
        return points @ self._turning.T + self.shift

    def from_result(self, points: np.ndarray) -> np.ndarray:
        """To the working frame."""
        return (points - np.array(self.shift)) @ self._turning
