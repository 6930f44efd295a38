"""Points by their place in plan, so that work on one element does not grow with the building."""

import numpy as np
from numpy.typing import ArrayLike

from .cells import PLACES, keys_of

CELL = 0.5


class Nearby:
    """
    >>> Nearby(np.array([[0.2, 0, 5], [9, 0, 0], [-0.6, 0.9, 0]])).around((0, 0), 1)
    array([0, 2])
    """

    def __init__(self, points: np.ndarray) -> None:
        keys = keys_of(points[:, :2], CELL)
        self.points, self._order = points, np.argsort(keys)
        self._keys = keys[self._order]

    def around(self, places: ArrayLike, reach: float) -> np.ndarray:
        """The rising rows of the points in the box that holds one or more places, widened by `reach`."""
        plan = np.atleast_2d(places)[:, :2]
        low, high = plan.min(axis=0) - reach, plan.max(axis=0) + reach
        (west, south), (east, north) = np.floor(np.array([low, high]) / CELL).astype(np.int64)
        strips = np.arange(west, east + 1) * PLACES
        starts, ends = np.searchsorted(self._keys, [strips + south, strips + north + 1])
        rows = np.sort(np.concatenate([self._order[start:end] for start, end in zip(starts, ends, strict=True)]))
        x, y = self.points.take(rows, axis=0).T[:2]
        return rows[(x > low[0]) & (x < high[0]) & (y > low[1]) & (y < high[1])]
