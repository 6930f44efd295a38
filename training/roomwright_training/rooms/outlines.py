"""Generated empty rooms, with what real ones have: notches, columns, skew and curved walls, open sides, slopes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.random import Generator

from roomwright.rooms.frame import ring_of
from roomwright.rooms.room import Obstacle, Opening, Room
from roomwright.rooms.walls import walls_of

# Type: its share of the rooms, least and greatest area, least width, mean extra doors, mean windows.
KINDS = {
    "main bedroom": (10, 7.5, 28, 2.4, 0.4, 1.3),
    "single bedroom": (7, 5, 18, 1.9, 0.15, 1.1),
    "living room": (10, 10, 70, 2.7, 0.8, 1.8),
    "dining room": (3, 7, 60, 2.4, 0.8, 1.3),
    "living dining": (6, 16, 55, 3.0, 0.8, 2.0),
    "kitchen": (11, 3.5, 26, 1.5, 0.5, 1.0),
    "open-plan living": (7, 20, 75, 3.2, 0.8, 2.4),
    "studio": (1.5, 15, 70, 3.0, 0.6, 1.5),
    "bathroom": (14, 1.5, 14, 1.0, 0.12, 0.6),
    "washroom": (1, 2, 7, 1.2, 0.7, 0.3),
    "toilet": (4, 1.0, 6, 0.85, 0.05, 0.4),
    "public toilet": (3, 4, 32, 1.6, 0.1, 0.5),
    "office": (9, 6, 62, 2.2, 0.3, 1.6),
    "study": (2.5, 5, 22, 2.0, 0.2, 1.1),
    "meeting room": (3, 8, 80, 2.5, 0.4, 1.8),
    "classroom": (2, 28, 100, 4.8, 0.4, 3.0),
    "break room": (2.5, 6, 65, 1.9, 0.4, 1.0),
    "waiting room": (1.5, 7, 60, 2.3, 1.2, 1.0),
    "laundry": (2, 2, 14, 1.2, 0.4, 0.5),
    "entrance hall": (2.5, 2.5, 45, 1.25, 1.8, 0.3),
    "dressing room": (1, 2.5, 12, 1.3, 0.3, 0.2),
    "storage": (1.5, 1.2, 25, 0.9, 0.15, 0.2),
}
_OFTEN_OPEN = {"living room", "dining room", "living dining", "kitchen", "open-plan living", "office", "entrance hall"}
_OFTEN_OPEN |= {"break room", "waiting room"}
_SILLS = {None: 0.1, 0.0: 0.12, 0.5: 0.08, 0.8: 0.2, 0.9: 0.25, 1.0: 0.15, 1.4: 0.1}  # with their shares


def random_type(rng: Generator) -> str:
    shares = np.array([kind[0] for kind in KINDS.values()])
    return str(rng.choice(list(KINDS), p=shares / shares.sum()))


def random_room(rng: Generator, room_type: str) -> Room:
    _, least, most, narrowest, doors, windows = KINDS[room_type]
    area = least * (most / least) ** rng.beta(1.4, 1.6)
    depth = max(narrowest, math.sqrt(area / (1 + rng.gamma(1.4, 0.33))))
    shape = _outline(rng, max(area / depth, depth), depth)
    room = Room("", ring_of(shape.exterior), room_type=room_type)
    cut = _Openings(rng, room)
    sides = tuple(cut.open_sides())
    room = replace(room, open_sides=sides, doors=tuple(cut.doors(doors, bool(sides))))
    room = replace(room, windows=tuple(cut.windows(windows)))
    return replace(room, obstacles=_obstacles(rng, room))


def _outline(rng: Generator, width: float, depth: float) -> shapely.Polygon:
    shape = shapely.box(0, 0, width, depth)
    corners = rng.permutation([(0, 0, 1, 1), (width, 0, -1, 1), (width, depth, -1, -1), (0, depth, 1, -1)])
    for x, y, sx, sy in corners[: rng.choice(4, p=(0.45, 0.35, 0.15, 0.05))]:
        a, b = rng.uniform(0.15, 0.5, 2) * (width, depth)
        kind = rng.choice(["notch", "duct", "lobby", "chamfer", "skew", "curve"], p=(0.3, 0.25, 0.2, 0.1, 0.1, 0.05))
        if kind == "duct":
            a, b = np.minimum(rng.uniform(0.12, 0.6, 2), (a, b))
        if kind == "lobby":
            shape |= shapely.box(
                x, y + sy * 0.1, x + sx * min(rng.uniform(1, 1.6), width), y - sy * rng.uniform(0.4, 1.6)
            )
        elif kind in ("chamfer", "skew"):
            a = width if kind == "skew" else a
            shape -= shapely.Polygon([(x, y), (x + sx * a, y), (x, y + sy * b)])
        else:
            cut = shapely.box(x, y, x + sx * a, y + sy * (a if kind == "curve" else b))
            shape -= cut - shapely.Point(x + sx * a, y + sy * a).buffer(a, quad_segs=6) if kind == "curve" else cut
    if width > 3 and rng.random() < 0.15:
        x, bay = rng.uniform(0.6, width - 2), rng.random() < 0.5
        bump = shapely.box(x, -rng.uniform(0.3, 0.8), x + rng.uniform(0.4, 1.8), rng.uniform(0.12, 0.45))
        shape = shape | bump if bay else shape - bump
    largest = max(shapely.get_parts(shapely.set_precision(shape, 0.001)), key=lambda part: part.area)
    return shapely.geometry.polygon.orient(shapely.Polygon(largest.exterior).simplify(0.003))


class _Openings:
    """Cuts them into a room's walls at random, so that none overlaps another."""

    def __init__(self, rng: Generator, room: Room) -> None:
        self.rng, self.room, self.walls = rng, room, walls_of(room)
        self.taken: list[tuple[int, float, float]] = []  # a wall, and a stretch of it

    def open_sides(self) -> Iterator[Opening]:
        rng, length = self.rng, self.walls.length
        long = rng.permutation(np.flatnonzero(length > 0.9))
        for wall in long[: rng.choice(4, p=(0.66, 0.23, 0.08, 0.03)) * (self.room.room_type in _OFTEN_OPEN)]:
            width = length[wall] - 0.061 if rng.random() < 0.6 else rng.uniform(0.8, length[wall] - 0.06)
            yield from self._cut(width, np.arange(len(length)) == wall, in_corner=0.8)

    def doors(self, extra: float, is_open: bool) -> Iterator[Opening]:
        rng, area = self.rng, self.room.area
        swings = (0.2, 0.3, 0.05, 0.45) if area < 4 else (0.45, 0.3, 0.05, 0.2)
        for _ in range(rng.poisson(extra) + (rng.random() < (0.4 if is_open else 0.98))):
            double = area > 12 and rng.random() < 0.15
            width = rng.uniform(*((1.2, 2.0) if double else (0.6, 0.85) if area < 6 else (0.72, 1.0)))
            swing = rng.choice(np.array(["in", "out", "none", None]), p=swings)
            hinge = None if swing in ("none", None) else "both" if double else str(rng.choice(["a", "b"]))
            yield from self._cut(width, np.ones(len(self.walls)), in_corner=0.6, swing=swing, hinge=hinge)

    def windows(self, mean: float) -> Iterator[Opening]:
        """Mostly in a few of the walls that have no door."""
        rng, inner = self.rng, np.isin(np.arange(len(self.walls)), [wall for wall, _, _ in self.taken])
        odds = np.where(inner, 0.12, 1.0) * rng.random(len(inner)) ** 2
        for _ in range(rng.binomial(6, mean / 6) if mean < 1 else 1 + rng.poisson(mean - 1) - (rng.random() < 0.1)):
            width = rng.uniform(0.5, 1.3) if self.room.area < 8 else min(0.6 + rng.gamma(2.2, 0.45), 5)
            sill = rng.choice(np.array(list(_SILLS)), p=list(_SILLS.values()))
            yield from self._cut(width, odds, in_corner=0.1, sill=sill)

    def _cut(self, width: float, odds: np.ndarray, in_corner: float, **details: Any) -> list[Opening]:
        """One, or none if five tries find no place. `odds` are each wall's."""
        rng, walls = self.rng, self.walls
        odds = odds * (walls.length >= width + 0.06)
        for _ in range(5 if odds.any() else 0):
            wall = int(rng.choice(len(walls), p=odds / odds.sum()))
            spare = walls.length[wall] - width
            margin = min(rng.uniform(0.03, 0.25), spare / 2)
            anywhere = spare / 2 if rng.random() < 0.4 else rng.uniform(0, spare)
            start = rng.choice([margin, spare - margin]) if rng.random() < in_corner else anywhere
            if not any(w == wall and start < b + 0.1 and start + width > a - 0.1 for w, a, b in self.taken):
                self.taken.append((wall, start, start + width))
                a, b = (tuple((walls.start[wall] + t * walls.along[wall]).tolist()) for t in (start, start + width))
                return [Opening(a, b, **details)]
        return []


def _obstacles(rng: Generator, room: Room) -> tuple[Obstacle, ...]:
    x0, y0, x1, y1 = room.shape.bounds
    found: list[tuple[Any, shapely.Geometry, float, float]] = []
    if room.area > 12 and rng.random() < 0.12:
        x, y, half = rng.uniform(x0, x1), rng.choice([y0, y1, rng.uniform(y0, y1)]), rng.uniform(0.12, 0.3)
        found.append(("column", shapely.box(x - half, y - half, x + half, y + half), 0.0, 10.0))
    if room.area > 22 and rng.random() < 0.08:
        x = rng.uniform(x0, x1 - 3.5)
        found.append(("stair", shapely.box(x, y1 - 1, x + 2.6, y1), 0.0, 10.0))
        found.append(("keep clear", shapely.box(x + 2.6, y1 - 1, x + 3.5, y1), 0.0, 10.0))
    if room.area > 6 and rng.random() < 0.08:
        knee, slope = rng.uniform(0.4, 1.5), rng.uniform(0.6, 1.1)
        for low in np.arange(knee, 2.2, 0.4).tolist():
            near, far = (low - knee) / slope, (low + 0.4 - knee) / slope
            band = shapely.box(x0, y0 + near, x1, y0 + far) if knee > 0.9 else shapely.box(x0 + near, y0, x0 + far, y1)
            found.append(("ceiling", band, low, 10.0))
    for line in (shapely.LineString([w.a, w.b]) for w in (room.windows if rng.random() < 0.08 else ())):
        found.append(("other", line.buffer(0.12, cap_style="flat"), 0.1, 0.7))  # a radiator, or boxed-in pipes
        if room.area > 8 and line.length < 1.8:
            found.append(("keep clear", line.buffer(0.42, cap_style="flat"), 0.0, 2.0))
    inside = ((kind, shape & room.shape, bottom, top) for kind, shape, bottom, top in found)
    return tuple(
        Obstacle(kind, ring_of(shape.exterior), bottom, top)
        for kind, shape, bottom, top in inside
        if shape.geom_type == "Polygon" and shape.area > 0.01
    )
