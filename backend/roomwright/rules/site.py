"""What never changes while a room is furnished: its fabric, and the floor that doors and windows keep free."""

from enum import IntFlag
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from ..rooms.room import Opening, Room
from ..rooms.standards import rules
from ..rooms.walls import inward_of, walls_of
from .geometry import cast, quads_of, segments_of
from .groups import STANDING

SMALL_ROOM = 6.0  # m2; below this, doors and paths get the least that works
WINDOW_DEPTH, USUAL_SILL = 0.35, 0.9
PASSAGE, PASSAGE_DEPTH = 1.0, 0.6  # kept free in the middle of an open side


class Layer(IntFlag):
    FABRIC = 1
    SOLID = 2  # furniture
    RUN = 4  # a kitchen run, into which appliances are set
    CLEAR = 8  # floor that must stay free
    AISLE = 16  # the floor before a run, which the next leg of the run may take
    WINDOW = 32


class Blockers(NamedTuple):
    quads: np.ndarray  # (N, 4, 2)
    bottom: np.ndarray  # (N,)
    top: np.ndarray
    layer: np.ndarray

    @staticmethod
    def of(rows: list[tuple[np.ndarray, float, float, Layer]]) -> "Blockers":
        quads, bottom, top, layer = zip(*rows, strict=True)
        counts = [len(q) for q in quads]
        return Blockers(np.concatenate(quads), *(np.array(column).repeat(counts) for column in (bottom, top, layer)))

    def plus(self, more: "Blockers") -> "Blockers":
        return Blockers(*(np.concatenate(pair) for pair in zip(self, more, strict=True)))


class Site:
    def __init__(self, room: Room, cramped: bool = False) -> None:
        self.room, self.walls, self.area = room, walls_of(room), room.area
        self.small = cramped or self.area < SMALL_ROOM
        shapely.prepare(room.shape)
        self.entrances = [*room.doors, *(_passage(side) for side in room.open_sides if side.width > 0.6)]
        self.obstacles = [(o, shapely.Polygon(o.polygon).buffer(0)) for o in room.obstacles]
        self.obstacles = [(o, shape) for o, shape in self.obstacles if not shape.is_empty]
        self.outline = segments_of(room.shape)

        rows = [(self.outline[:, [0, 1, 1, 0]], -1.0, 99.0, Layer.FABRIC)]
        for obstacle, shape in self.obstacles:
            layer = Layer.CLEAR if obstacle.kind == "keep clear" else Layer.FABRIC
            on_floor = obstacle.kind in ("keep clear", "void")
            rows.append(
                (quads_of(shape), -1.0 if on_floor else obstacle.bottom, 99.0 if on_floor else obstacle.top, layer)
            )
        rows += [(self._door_zone(door), -1.0, 2.2, Layer.CLEAR) for door in self.entrances]
        for window, sill in zip(room.windows, self.sills, strict=True):
            rows.append((self.before(window, WINDOW_DEPTH)[None], max(sill + 0.3, 1.25), 99.0, Layer.WINDOW))
        self.blockers = Blockers.of(rows)

    def before(self, opening: Opening, depth: float, margin: float = 0.0) -> np.ndarray:
        """The floor in front of an opening, (4, 2)."""
        a, b = np.array(opening.a), np.array(opening.b)
        inward, along = inward_of(opening, self.room), (b - a) / opening.width
        a, b = a - margin * along, b + margin * along
        return np.array([a, b, b + depth * inward, a + depth * inward])

    def _door_zone(self, door: Opening) -> np.ndarray:
        roomy = not self.small and door in self.room.doors
        depth = rules().door if roomy else rules().least_door if door in self.room.doors else PASSAGE_DEPTH
        zones = [self.before(door, depth, 0.05 if roomy else -0.07)]
        if (latch := rules().latch) and door in self.room.doors and door.hinge != "both":
            a, b, c, d = self.before(door, depth)
            step = latch * (b - a) / door.width
            sides = {"b": np.array([a - step, a, d, d - step]), "a": np.array([b, b + step, c + step, c])}
            zones += [side for hinge, side in sides.items() if door.hinge in (hinge, None)]
        if door.swing == "in":
            a, b, inward = np.array(door.a), np.array(door.b), inward_of(door, self.room)
            middle = (a + b) / 2
            leaves = {"a": [(a, b)], "b": [(b, a)], "both": [(a, middle), (b, middle)], None: [(a, b), (b, a)]}
            for hinge, tip in leaves[door.hinge]:
                opened = inward * min(float(np.linalg.norm(tip - hinge)), 1.2)
                zones.append(np.array([hinge, tip, hinge + 0.76 * (tip - hinge + opened), hinge + opened]))
        return np.array(zones)

    @cached_property
    def sills(self) -> np.ndarray:
        return np.array([USUAL_SILL if w.sill is None else w.sill for w in self.room.windows])

    @cached_property
    def doors(self) -> np.ndarray:
        return _segments(self.entrances)

    @cached_property
    def windows(self) -> np.ndarray:
        return _segments(self.room.windows)

    @cached_property
    def wet_walls(self) -> np.ndarray:
        return _segments(self.room.wet_walls)

    @cached_property
    def doorsteps(self) -> np.ndarray:
        """Points (n, 2) over the floor before each door that a small room may furnish, but had better not."""
        across, out = (a.reshape(-1, 1) for a in np.meshgrid(np.linspace(0.04, 0.96, 5), (0.4, 0.72, 0.96)))
        zones = [self.before(door, rules().door) for door in self.room.doors if self.small]
        return np.array([a + across * (b - a) + out * (d - a) for a, b, _, d in zones]).reshape(-1, 2)

    @cached_property
    def openings(self) -> np.ndarray:
        """Every stretch of the outline that is no blank wall."""
        return _segments([*self.room.doors, *self.room.windows, *self.room.open_sides])

    @cached_property
    def sides(self) -> np.ndarray:
        """Edges at which a piece's surroundings end: the outline, and what stands on the floor."""
        return np.concatenate(
            [
                self.outline,
                *(segments_of(shape) for o, shape in self.obstacles if o.bottom < 1.0 and o.kind != "keep clear"),
            ]
        )

    @cached_property
    def no_backing(self) -> np.ndarray:
        """Edges against which no screen or board can stand: openings, and floor that is kept clear or low."""
        taken = (shape for o, shape in self.obstacles if o.bottom < 1.3 and o.top > 0.15 and o.kind != "column")
        return np.concatenate([self.openings, *map(segments_of, taken)])

    @cached_property
    def depths(self) -> np.ndarray:
        """How deep the room is before the middle of each wall."""
        return cast(self.walls.middle + 0.01 * self.walls.inward, self.walls.inward, self.outline).min(1) + 0.01

    @cached_property
    def farthest(self) -> np.ndarray:
        """How far the room reaches before any part of each wall."""
        return self.walls.locate(self.outline[:, 0])[1].max(1)

    @cached_property
    def traffic(self) -> tuple[np.ndarray, np.ndarray]:
        """Points (n, 2) on the way in and from door to door, and the cost of standing on each."""
        inside = np.array([self.before(door, 1.0)[2:].mean(0) for door in self.entrances]).reshape(-1, 2)
        ways = [(a, b) for i, a in enumerate(inside[:6]) for b in inside[:i]]
        steps = [np.linspace(a, b, 6)[1:-1] for a, b in ways]
        points = np.concatenate([(inside + self.doors.mean(1)) / 2, inside, *steps])
        weights = np.full(len(points), 1.6 / max(len(inside), 2))
        weights[: 2 * len(inside)] = 0.8
        return points, weights

    @cached_property
    def standing_room(self) -> shapely.Geometry:
        """The floor on which one can stand upright."""
        taken = [
            shape
            for o, shape in self.obstacles
            if o.kind == "void" or (o.kind != "keep clear" and o.bottom < STANDING and o.top > 0.15)
        ]
        return self.room.shape - shapely.union_all(taken) if taken else self.room.shape

    def holds(self, x: float, y: float, bottom: float, top: float) -> bool:
        """Is the point in the room, and in no obstacle? Edges alone miss a piece that lies wholly inside one."""
        return bool(shapely.contains_xy(self.room.shape, x, y)) and not any(
            (o.kind in ("keep clear", "void") or (o.bottom < top and o.top > bottom))
            and shapely.contains_xy(shape, x, y)
            for o, shape in self.obstacles
        )


def _segments(openings: list[Opening] | tuple[Opening, ...]) -> np.ndarray:
    return np.array([(o.a, o.b) for o in openings], float).reshape(-1, 2, 2)


def _passage(side: Opening) -> Opening:
    if side.width < 1.6 * PASSAGE:
        return side
    a, b = np.array(side.a), np.array(side.b)
    half = (b - a) / side.width * PASSAGE / 2
    return Opening(tuple((a + b) / 2 - half), tuple((a + b) / 2 + half), swing="none")
