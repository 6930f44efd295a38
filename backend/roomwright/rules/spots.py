"""Many possible places for one piece, and what surrounds each."""

from functools import cached_property

import numpy as np

from ..rooms.catalogue import Item
from ..rooms.room import Entity, Size
from .floor import Floor
from .geometry import FAR, cast, distances, edges_of
from .groups import claim_of

LEFT, RIGHT, AHEAD, BEHIND = [0, 2], [1, 3], [4, 5, 6], 7  # rays
_INSET = 0.02  # rays start inside the piece, so that they meet what it touches
_HEADINGS = np.array([(-1, 0), (1, 0), (-1, 0), (1, 0), (0, -1), (0, -1), (0, -1), (0, 1)], float)


class Spots:
    """Row i is the piece in size `sizes[which[i]]`. Sides are those of its body, seats included."""

    def __init__(
        self, floor: Floor, item: Item, sizes: list[Size], which: np.ndarray, center: np.ndarray, facing: np.ndarray
    ) -> None:
        self.floor, self.site, self.item, self.center = floor, floor.site, item, center
        self.width, self.depth, self.height = np.array(sizes)[which].T
        self.x0, self.x1, self.y0, self.y1 = np.array([claim_of(item, size).body for size in sizes])[which].T
        self.front = np.stack([np.cos(facing), np.sin(facing)], 1)
        self.axes = np.stack([self.front[:, ::-1] * (-1, 1), -self.front], 1)  # (n, 2, 2): own X and Y

    @staticmethod
    def of(floor: Floor, item: Item, entity: Entity) -> "Spots":
        return Spots(floor, item, [entity.size], np.zeros(1, int), np.array([entity.center]), np.array([entity.facing]))

    def own(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Points (m, 2) in each spot's own frame: x and y, (n, m)."""
        local = (points[None] - self.center[:, None]) @ self.axes.transpose(0, 2, 1)
        return local[..., 0], local[..., 1]

    @cached_property
    def _rays(self) -> tuple[np.ndarray, np.ndarray]:
        left, right, front, back = self.x0 + _INSET, self.x1 - _INSET, self.y0 + _INSET, self.y1 - _INSET
        deep, shallow = np.maximum(back - 0.13, 0), np.minimum(front + 0.13, 0)
        x = np.array([left, right, left, right, 0 * left, 0.8 * left, 0.8 * right, 0 * left])
        y = np.array([deep, deep, shallow, shallow, front, front, front, back])
        return self.center[:, None] + np.array([x, y]).T @ self.axes, _HEADINGS @ self.axes

    def reach(self, segments: np.ndarray) -> np.ndarray:
        """How far each ray runs to the first of the segments, (n, 8)."""
        return cast(*self._rays, segments).min(-1, initial=FAR) - _INSET

    @cached_property
    def _hits(self) -> np.ndarray:
        return cast(*self._rays, self.floor.surroundings) - _INSET

    @cached_property
    def to_walls(self) -> np.ndarray:
        return self._hits[..., : len(self.site.sides)].min(-1)

    @cached_property
    def to_anything(self) -> np.ndarray:
        return self._hits.min(-1)

    @cached_property
    def to_runs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each ray's distance to the kitchen runs that stand parallel to the spot, and to those that stand across."""
        runs = (*self.floor.runs, *self.floor.units)
        reach = cast(*self._rays, edges_of(np.array([run.corners for run in runs]).reshape(-1, 4, 2))) - _INSET
        facing = np.repeat([run.facing for run in runs], 4)
        parallel = np.abs(self.front @ np.array([np.cos(facing), np.sin(facing)]))[:, None] > 0.99
        return reach.min(-1, initial=FAR, where=parallel), reach.min(-1, initial=FAR, where=~parallel)

    @cached_property
    def blank(self) -> np.ndarray:
        """Which rays end on a wall with nothing in it or before it?"""
        return self.reach(self.site.no_backing) > self.to_walls + 0.15

    @cached_property
    def gaps(self) -> np.ndarray:
        """Free floor to the left, right, front and back, (4, n)."""
        free = self.to_anything
        return np.array([free[:, LEFT].min(1), free[:, RIGHT].min(1), free[:, AHEAD].min(1), free[:, BEHIND]])

    @cached_property
    def to_windows(self) -> np.ndarray:
        return distances(self.center, self.site.windows)

    @cached_property
    def windows(self) -> tuple[np.ndarray, np.ndarray]:
        """The windows' ends in each spot's own frame: x and y, (n, windows, 2)."""
        x, y = self.own(self.site.windows.reshape(-1, 2))
        return x.reshape(len(x), -1, 2), y.reshape(len(y), -1, 2)

    @cached_property
    def glazed(self) -> np.ndarray:
        """The length of each window that is right behind each spot."""
        x, y = self.windows
        shared = np.minimum(x.max(2), self.x1[:, None]) - np.maximum(x.min(2), self.x0[:, None])
        return shared.clip(0) * (np.abs(y - self.y1[:, None, None]).max(2) < 0.45)

    @cached_property
    def backing(self) -> np.ndarray:
        """The same from 0 to 1, where a pane's width counts in full."""
        return (self.glazed / 0.6).clip(0, 1)
