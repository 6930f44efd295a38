"""A room's own frame, in which moved and turned copies of it are equal."""

import math
from dataclasses import dataclass, replace

import numpy as np
import shapely

from .room import Entity, Opening, Point, Ring, Room

_NUDGE = 1.37e-5  # keeps lengths such as 1.2345 off the edge between two roundings


def _mm(value: float) -> float:
    return round(value + _NUDGE, 3)


@dataclass(frozen=True)
class Frame:
    origin: Point
    angle: float

    def point(self, p: Point) -> Point:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        x, y = p[0] - self.origin[0], p[1] - self.origin[1]
        return _mm(x * cos + y * sin), _mm(y * cos - x * sin)

    def ring(self, ring: Ring) -> Ring:
        points = [self.point(p) for p in ring]
        first = points.index((0, 0) if (0, 0) in points else min(points))
        return tuple(points[first:] + points[:first])

    def openings(self, openings: tuple[Opening, ...]) -> tuple[Opening, ...]:
        moved = (replace(o, a=self.point(o.a), b=self.point(o.b)) for o in openings)
        return tuple(sorted((o for o in moved if o.width), key=lambda o: sorted((o.a, o.b))))

    def entity(self, entity: Entity) -> Entity:
        facing = round((entity.facing - self.angle + _NUDGE) % math.tau, 4)
        return replace(entity, center=self.point(entity.center), facing=facing, guid=None, label="")

    def room(self, room: Room) -> Room:
        """The room's geometry and type in this frame, without what only names it."""
        obstacles = (replace(o, polygon=self.ring(o.polygon)) for o in room.obstacles)
        return Room(
            id="",
            polygon=self.ring(room.polygon),
            holes=tuple(sorted(map(self.ring, room.holes))),
            doors=self.openings(room.doors),
            windows=self.openings(room.windows),
            open_sides=self.openings(room.open_sides),
            wet_walls=self.openings(room.wet_walls),
            obstacles=tuple(sorted(obstacles, key=lambda o: (o.polygon, o.bottom))),
            entities=tuple(sorted(map(self.entity, room.entities), key=lambda e: (e.center, e.z, e.category))),
            room_type=room.room_type,
            height=_mm(room.height),
        )

    def to_world(self, entity: Entity) -> Entity:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        x, y = entity.center
        center = (self.origin[0] + x * cos - y * sin, self.origin[1] + x * sin + y * cos)
        return replace(entity, center=center, facing=math.remainder(entity.facing + self.angle, math.tau))


def own_frame(room: Room) -> Frame:
    """X runs along the longest wall. Where several are as long, the room's look from each breaks the tie."""
    starts = np.array(room.polygon)
    steps = np.roll(starts, -1, 0) - starts
    lengths = np.hypot(*steps.T)
    longest = np.flatnonzero(lengths > lengths.max() - 0.0103)
    frames = [Frame(room.polygon[i], math.atan2(steps[i, 1], steps[i, 0])) for i in longest]
    kinds = (room.doors, room.windows, room.open_sides, room.wet_walls)
    marks = [[p for o in kind for p in (o.a, o.b)] for kind in kinds]
    marks += [[e.center for e in room.entities], [p for o in room.obstacles for p in o.polygon], list(room.polygon)]
    for points in (np.array(some) @ (1, 1j) for some in marks if some and len(frames) > 1):
        frames = _least_looking(frames, points)
    return frames[0]


def _least_looking(frames: list[Frame], points: np.ndarray) -> list[Frame]:
    """Those in which the points, as complex numbers, sort first."""
    least, kept = [math.inf], list[Frame]()
    for frame in frames:
        seen = (points - complex(*frame.origin)) * np.exp(-1j * frame.angle) + complex(_NUDGE, _NUDGE)
        look = np.sort(seen.round(3)).view(float).tolist()
        if look < least:
            least, kept = look, []
        if look == least:
            kept.append(frame)
    return kept


def ring_of(ring: shapely.LinearRing) -> Ring:
    return tuple(map(tuple, shapely.get_coordinates(ring)[:-1].tolist()))


def mirrored(room: Room) -> Room:
    def point(p: Point) -> Point:
        return -p[0], p[1]

    def ring(points: Ring) -> Ring:
        return tuple(map(point, reversed(points)))

    def openings(some: tuple[Opening, ...]) -> tuple[Opening, ...]:
        return tuple(replace(o, a=point(o.a), b=point(o.b)) for o in some)

    def entity(e: Entity) -> Entity:
        cutouts = tuple((-x, y, width, depth) for x, y, width, depth in e.cutouts)
        return replace(e, center=point(e.center), facing=math.pi - e.facing, cutouts=cutouts)

    return replace(
        room,
        polygon=ring(room.polygon),
        holes=tuple(map(ring, room.holes)),
        doors=openings(room.doors),
        windows=openings(room.windows),
        open_sides=openings(room.open_sides),
        wet_walls=openings(room.wet_walls),
        obstacles=tuple(replace(o, polygon=ring(o.polygon)) for o in room.obstacles),
        entities=tuple(map(entity, room.entities)),
    )
