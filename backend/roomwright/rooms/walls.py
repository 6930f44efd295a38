"""The straight stretches of a room's outline, to which pieces are referred."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from .room import Opening, Room

SHORTEST = 0.3
MOST = 40
_CURVE = math.cos(math.radians(30))  # walls that turn by less are chords of one curve
_BEND = 0.035  # a jog or a curve within this of a straight line is one wall


@dataclass(frozen=True, eq=False)
class Walls:
    """One row a wall, counter-clockwise, so that the room lies on each wall's left."""

    start: np.ndarray  # (W, 2)
    along: np.ndarray  # (W, 2), unit
    length: np.ndarray  # (W,)
    open: np.ndarray  # (W,), nothing to lean on
    corner: np.ndarray  # (W, 2): does a solid wall turn into the room at the start, at the end?
    curved: np.ndarray  # (W,): is it one chord of a hollow curve, before which a wider piece may stand?

    def __len__(self) -> int:
        return len(self.length)

    @cached_property
    def inward(self) -> np.ndarray:
        return self.along[:, ::-1] * (-1, 1)

    @cached_property
    def angle(self) -> np.ndarray:
        """Where a piece with its back to each wall looks."""
        return np.arctan2(self.inward[:, 1], self.inward[:, 0])

    @cached_property
    def middle(self) -> np.ndarray:
        return self.start + self.along * self.length[:, None] / 2

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's distance along and before each wall: two arrays (W, n)."""
        offsets = points[None] - self.start[:, None]
        return (offsets * self.along[:, None]).sum(-1), (offsets * self.inward[:, None]).sum(-1)


def walls_of(room: Room) -> Walls:
    """The outline's walls, split where they open. Of a many-sided room, the longest `MOST` are kept."""
    shape = shapely.geometry.polygon.orient(room.shape)
    rows = [row for ring in (shape.exterior, *shape.interiors) for row in _ring_walls(ring, room.open_sides)]
    longest = sorted(range(len(rows)), key=lambda i: -rows[i][2])[:MOST]
    kept = [rows[i] for i in sorted(longest) if rows[i][2] >= SHORTEST or i == longest[0]]
    return Walls(*map(np.array, zip(*kept, strict=True)))


def _ring_walls(ring: shapely.LinearRing, open_sides: tuple[Opening, ...]) -> list[tuple]:
    exact = shapely.get_coordinates(ring)
    corners = shapely.get_coordinates(shapely.LineString(exact).simplify(_BEND))
    steps = np.diff(corners, axis=0)
    lengths = np.hypot(*steps.T)
    alongs = steps / np.maximum(lengths, 1e-9)[:, None]
    following = np.roll(alongs, -1, 0)
    turns_in = alongs[:, 0] * following[:, 1] - alongs[:, 1] * following[:, 0] > 0.02
    curves = turns_in & ((alongs * following).sum(1) > _CURVE)
    rows = []
    for i, (start, along, length) in enumerate(zip(corners, alongs, lengths, strict=False)):
        inward = np.array([-along[1], along[0]])
        u, v = (exact - start) @ along, (exact - start) @ inward
        bulge = v[(u > -1e-6) & (u < length + 1e-6) & (np.abs(v) <= _BEND)].max(initial=0.0)
        for low, high, is_open in _stretches(start, along, length, open_sides):
            corner = (low == 0 and turns_in[i - 1], high == length and turns_in[i])
            curved = all(corner) and curves[i - 1] and curves[i]
            rows.append((start + low * along + bulge * inward, along, high - low, is_open, corner, curved))
    return rows


def _stretches(start: np.ndarray, along: np.ndarray, length: float, open_sides: tuple[Opening, ...]) -> list[tuple]:
    gaps = []
    for side in open_sides:
        ends = np.array([side.a, side.b]) - start
        if np.abs(ends @ (-along[1], along[0])).max() < 0.12:
            low, high = np.clip(np.sort(ends @ along), 0, length)
            if high - low > 0.2:
                gaps.append((0.0 if low < 0.05 else low, length if high > length - 0.05 else high))
    stretches, done = [], 0.0
    for low, high in sorted(gaps):
        stretches += [(done, low, False), (max(low, done), high, True)]
        done = max(done, high)
    return [s for s in (*stretches, (done, length, False)) if s[1] > s[0]]


def inward_of(opening: Opening, room: Room) -> np.ndarray:
    """The unit normal of an opening that points into the room."""
    a, b = np.array(opening.a), np.array(opening.b)
    normal = np.array([a[1] - b[1], b[0] - a[0]]) / math.dist(a, b)
    ahead, behind = shapely.distance(room.shape, shapely.points([(a + b) / 2 + s * normal for s in (0.15, -0.15)]))
    return normal if ahead <= behind else -normal
