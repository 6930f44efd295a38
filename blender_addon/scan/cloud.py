"""A loaded cloud, and finding its points under the mouse. This imports NumPy, so it is itself imported late."""

from base64 import b64decode
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ..bundled import Record

MOST_MASKS = 32


@dataclass(eq=False)
class Cloud:
    source: Record  # from which the worker can load it again
    points: np.ndarray  # (N, 3) float32, about the scan's middle
    colours: np.ndarray  # (N, 3) uint8
    spacing: float  # about how far the points are apart
    code: np.ndarray | None = None
    masks: dict[str, np.ndarray] = field(default_factory=dict)  # indices, by the click
    batches: dict[str, Any] = field(default_factory=dict)  # on the GPU

    @classmethod
    def of(cls, source: Record, loaded: Record) -> "Cloud":
        return cls(source, _rows(loaded["points"], np.float32), _rows(loaded["colours"], np.uint8), loaded["spacing"])

    def take_code(self, encoded: str) -> None:
        self.code = _rows(encoded, np.uint8)

    def take_mask(self, click: str, encoded: str) -> None:
        self.masks[click] = np.flatnonzero(np.unpackbits(np.frombuffer(b64decode(encoded), np.uint8)))
        for old in list(self.masks)[:-MOST_MASKS]:
            del self.masks[old]

    def point_along(
        self, start: Vector, direction: Vector, widening: float, matrix: Matrix, slab: tuple[float, float]
    ) -> Vector | None:
        """The first point between two heights that a ray meets. `matrix` takes the points to Blender's frame.

        The ray is as wide as the points are apart, and gains `widening` with each metre. It widens if it meets none.
        """
        inverse = matrix.inverted()
        points = self.points[(self.points[:, 2] >= slab[0]) & (self.points[:, 2] <= slab[1])]
        way = np.array((inverse.to_3x3() @ direction).normalized())
        offsets = points - np.array(inverse @ start)
        depth = offsets @ way
        aside = np.sqrt(np.maximum(np.einsum("ij,ij->i", offsets, offsets) - depth**2, 0))
        for slack in (1, 2, 5):
            if len(hits := np.flatnonzero((depth > 0) & (aside < slack * np.maximum(self.spacing, widening * depth)))):
                front = hits[depth[hits] < depth[hits].min() + 4 * self.spacing]
                return matrix @ Vector(points[front[aside[front].argmin()]])
        return None


def _rows(encoded: str, dtype: type) -> np.ndarray:
    return np.frombuffer(b64decode(encoded), dtype).reshape(-1, 3)
