"""How good a spot is for a piece: its likes, its relations to other pieces, and what every piece avoids."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely

from ..rooms.catalogue import item_of
from ..rooms.room import Entity
from .draft import ESSENTIAL
from .floor import CLOSE_BY, IN_LINE, LEAN
from .geometry import distances, edges_of
from .likes import LIKES, between
from .spots import BEHIND, Spots


class Others:
    """The pieces of one family, seen from each spot; arrays are (spots, pieces)."""

    def __init__(self, s: Spots, pieces: list[Entity]) -> None:
        self.s, self.pieces = s, pieces
        self.x, self.y = s.own(np.array([e.center for e in pieces]))
        sizes = np.array([e.size for e in pieces])
        self.width, self.depth = sizes[:, 0], sizes[:, 1]
        facing = np.array([e.facing for e in pieces])
        self.alike = s.front @ np.array([np.cos(facing), np.sin(facing)])  # 1 where both look the same way

    def distance(self) -> np.ndarray:
        """To the nearest piece's long axis, which for a square one is its centre."""
        spines = [[e.at(side * max(e.size[0] - e.size[1], 0) / 2, 0) for side in (-1, 1)] for e in self.pieces]
        return distances(self.s.center, np.array(spines)).min(1)

    def near(self, numbers: list[float]) -> np.ndarray:
        low, high, weight = numbers
        return weight * (2 * between(self.distance(), low, high, 0.2 + high) - 1)

    def away(self, numbers: list[float]) -> np.ndarray:
        least, weight = numbers
        return -weight * (2 - 2 * self.distance() / least).clip(0, 1)

    def faces(self, numbers: list[float]) -> np.ndarray:
        low, high, weight = numbers
        family = item_of(self.pieces[0].category).family
        # People at a desk look past its back; those at a table look any way.
        met = {"table": True, "desk": self.alike > 0.8}.get(family, self.alike < -0.8)
        gap = self.s.y0[:, None] - self.y - np.where(np.abs(self.alike) > 0.7, self.depth / 2, self.width / 2)
        return weight * (met * between(gap, low, high, 1.5) * between(self.x, 0, 0, 2.0)).max(1)

    def backs_on(self, numbers: list[float]) -> np.ndarray:
        low, high, weight = numbers
        gap = self.y - self.depth / 2 - self.s.y1[:, None]
        return weight * ((self.alike > 0.99) * between(gap, low, high, 0.4) * between(self.x, 0, 0, 2.0)).max(1)

    def beside(self, weight: float) -> np.ndarray:
        level = (self.alike > 0.99) & (np.abs(self.y + self.depth / 2 - self.s.y1[:, None]) <= LEAN)
        return weight * (level * between(np.abs(self.x) - self.width / 2 - self.s.x1[:, None], 0, 0.45, 0.6)).max(1)

    def lines_up(self, weight: float) -> np.ndarray:
        return weight * ((np.abs(self.alike) > 0.99) & (np.minimum(np.abs(self.x), np.abs(self.y)) < 0.05)).max(1)


def _covers(s: Spots, x: np.ndarray, y: np.ndarray, fade: float) -> np.ndarray:
    """For points of each spot's own frame: 1 under the piece, falling to 0 over `fade` beside it."""
    apart = np.maximum(np.abs(x) - s.x1[:, None], np.maximum(s.y0[:, None] - y, y - s.y1[:, None]))
    return (1 - apart / fade).clip(0, 1)


def _in_the_way(s: Spots) -> np.ndarray:
    points, weights = s.site.traffic
    cost = _covers(s, *s.own(points), 0.45) @ weights
    return cost + 0.35 * _covers(s, *s.own(s.site.doorsteps), 0.02).sum(1) if s.site.small else cost


def _in_the_view(s: Spots) -> np.ndarray | float:
    """How far a piece reaches into the floor between a sofa and what it looks at."""
    if s.item.family in ("sofa", "tv stand") or not (sofas := s.floor.family("sofa")):
        return 0.0
    (width, depth, _), at = sofas[0].size, sofas[0].at
    view = [at(side * (width / 2 - 0.25), -depth / 2 - ahead) for side in (-1, 0, 1) for ahead in (0.4, 1.0, 1.6)]
    return _covers(s, *s.own(np.array(view)), 0.25).max(1)


def _askew(s: Spots) -> np.ndarray:
    """What stands free keeps square to the room's longest wall."""
    walls = s.site.walls
    square = np.abs(s.axes @ walls.along[walls.length.argmax()]).max(1) > 0.999
    return ~square * LIKES["adrift"](s)


def _strays(s: Spots) -> np.ndarray | float:
    """Appliances that complete an existing kitchen stand in line with it, or else close by, or not at all."""
    if not s.item.fitted or s.floor.runs or not s.floor.units:
        return 0.0
    units = shapely.geometrycollections([e.footprint for e in s.floor.units])
    fitted = (e for e in s.floor.entities if item_of(e.category).fitted and units.dwithin(e.footprint, IN_LINE))
    gap = distances(s.center, edges_of(np.array([e.corners for e in (*s.floor.units, *fitted)]))).min(1) - s.x1
    apart = ESSENTIAL / 3 * (gap > IN_LINE) * (s.item.fitted == "in run")
    return np.where(gap > CLOSE_BY, 2 * ESSENTIAL, apart + 5 * gap.clip(0, 0.4))


def liking(s: Spots) -> np.ndarray:
    """One score a spot, in points."""
    behind = s.to_walls[:, BEHIND]
    score = -4 * behind * (behind <= LEAN) - _strays(s)
    if s.item.z < 0.5:
        score -= _in_the_way(s) + 4 * _in_the_view(s) + 1.5 * _askew(s)
    if not s.item.fitted and not s.item.casework:
        above_sill = ((s.item.z + s.height)[:, None] - s.site.sills).clip(0, 0.6)
        score -= 3 * (s.backing * above_sill).sum(1)
    for name, weight in s.item.likes.items():
        score += weight * LIKES[name](s)
    for relation, family, numbers in s.item.relations:
        if pieces := s.floor.family(family):
            judge: Callable[[Any], np.ndarray] = getattr(Others(s, pieces), relation)
            score += judge(numbers)
    return score
