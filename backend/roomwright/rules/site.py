"""What never changes while a room is furnished: its fabric, and the floor that doors and windows keep free."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import shapely

from ..rooms.room import Entity, Obstacle, Opening, Room
from ..rooms.standards import rules
from ..rooms.walls import inward_of, walls_of
from .blockers import Blockers, Layer, Row
from .geometry import FAR, cast, quads_of, segments_of
from .groups import OVERHEAD, STANDING

SMALL_ROOM = 6.0  # m2; below this, doors and paths get the least that works
WINDOW_DEPTH, USUAL_SILL = 0.35, 0.9
PASSAGE, PASSAGE_DEPTH = 1.0, 0.6  # kept free in the middle of an open side
DOOR_HEAD, LONGEST_LEAF = 2.2, 1.2
KERB = 0.15  # fabric that is lower hinders nobody
BELOW = -1.0  # the bottom of what even a rug must avoid


class Site:
    def __init__(self, room: Room, cramped: bool = False) -> None:
        self.room, self.shape, self.walls, self.area = room, room.shape, walls_of(room), room.area
        self.small = cramped or self.area < SMALL_ROOM
        shapely.prepare(self.shape)
        self.outline = segments_of(self.shape)
        self.obstacles = [(o, o.shape) for o in room.obstacles if not o.shape.is_empty]
        passages = [_passage(side) for side in room.open_sides if side.width > 0.6]
        self.entrances = [*room.doors, *passages]
        self._inward = {o: inward_of(o, room) for o in (*self.entrances, *room.windows)}
        self._walkable: dict[float, tuple[shapely.Geometry, np.ndarray]] = {}
        self.door_zones = [np.array(list(self._door_zones(door))) for door in room.doors]
        ways = [*self.door_zones, *(self.before(side, PASSAGE_DEPTH, -0.07)[None] for side in passages)]
        self.blockers = Blockers.of(
            [
                (self.outline[:, [0, 1, 1, 0]], BELOW, FAR, Layer.FABRIC),
                *(_blocker(obstacle) for obstacle, _ in self.obstacles),
                *((zones, BELOW, DOOR_HEAD, Layer.CLEAR) for zones in ways),
                *map(self._window_zone, room.windows, self.sills),
            ]
        )

    def before(self, opening: Opening, depth: float, margin: float = 0.0) -> np.ndarray:
        """The floor in front of an opening, (4, 2)."""
        a, b = np.array(opening.a), np.array(opening.b)
        out, along = depth * self._inward[opening], margin * (b - a) / opening.width
        return np.array([a - along, b + along, b + along + out, a - along + out])

    def _window_zone(self, window: Opening, sill: float) -> Row:
        return self.before(window, WINDOW_DEPTH)[None], max(sill + 0.3, 1.25), FAR, Layer.WINDOW

    def _door_zones(self, door: Opening) -> Iterator[np.ndarray]:
        """The floor before it, beside its latch, and under its leaves."""
        depth, margin = (rules().least_door, -0.07) if self.small else (rules().door, 0.05)
        yield self.before(door, depth, margin)
        a, b, far_b, far_a = self.before(door, depth)
        if rules().latch:
            step = rules().latch * (b - a) / door.width
            sides = {"b": (a - step, a, far_a, far_a - step), "a": (b, b + step, far_b + step, far_b)}
            yield from (np.array(side) for hinge, side in sides.items() if door.hinge in (hinge, None))
        if door.swing == "in":
            middle = (a + b) / 2
            leaves = {"a": [(a, b)], "b": [(b, a)], "both": [(a, middle), (b, middle)], None: [(a, b), (b, a)]}
            for pivot, tip in leaves[door.hinge]:
                opened = self._inward[door] * min(float(np.linalg.norm(tip - pivot)), LONGEST_LEAF)
                yield np.array([pivot, tip, pivot + 0.76 * (tip - pivot + opened), pivot + opened])  # around the arc

    def walkable(self, half: float) -> tuple[shapely.Geometry, np.ndarray]:
        """Where the middle of a person who is twice so wide can be in the empty room, and the floor in each door."""
        if half not in self._walkable:
            low = [shape for obstacle, shape in self.obstacles if _bars_walking(obstacle)]
            upright = self.shape - shapely.union_all(low) if low else self.shape
            zones = [self.before(door, max(half + 0.1, 0.55), -0.09) for door in self.entrances]
            self._walkable[half] = upright.buffer(-half, quad_segs=4), shapely.polygons(np.reshape(zones, (-1, 4, 2)))
        return self._walkable[half]

    def obstacles_at(self, place: shapely.Geometry) -> list[Obstacle]:
        return [self.obstacles[i][0] for i in self._obstacle_tree.query(place, "intersects")]

    def holds(self, piece: Entity) -> bool:
        """Is its middle in the room, and in no obstacle? Edges alone miss a piece that lies wholly inside one."""
        if piece.top > self.room.height or not shapely.contains_xy(self.shape, *piece.center):
            return False
        around = self.obstacles_at(shapely.Point(piece.center)) if self.obstacles else ()
        return not any(o.on_floor or (o.bottom < piece.top and o.top > piece.z) for o in around)

    @cached_property
    def _obstacle_tree(self) -> shapely.STRtree:
        return shapely.STRtree([shape for _, shape in self.obstacles])

    @cached_property
    def sills(self) -> np.ndarray:
        return np.array([USUAL_SILL if w.sill is None else w.sill for w in self.room.windows])

    @cached_property
    def doors(self) -> np.ndarray:
        return segments(self.entrances)

    @cached_property
    def windows(self) -> np.ndarray:
        return segments(self.room.windows)

    @cached_property
    def wet_walls(self) -> np.ndarray:
        return segments(self.room.wet_walls)

    @cached_property
    def doorsteps(self) -> np.ndarray:
        """Points (n, 2) over the floor before each door that a small room may furnish, but had better not."""
        across, out = (a.reshape(-1, 1) for a in np.meshgrid(np.linspace(0.04, 0.96, 5), (0.4, 0.72, 0.96)))
        zones = [self.before(door, rules().door) for door in self.room.doors if self.small]
        return np.array([a + across * (b - a) + out * (d - a) for a, b, _, d in zones]).reshape(-1, 2)

    @cached_property
    def sides(self) -> np.ndarray:
        """Edges at which a piece's surroundings end: the outline, and what stands on the floor."""
        standing = (shape for o, shape in self.obstacles if o.bottom < OVERHEAD and o.kind != "keep clear")
        return np.concatenate([self.outline, *map(segments_of, standing)])

    @cached_property
    def no_backing(self) -> np.ndarray:
        """Edges against which no screen or board can stand: openings, and floor that is kept clear or low."""
        openings = segments([*self.room.doors, *self.room.windows, *self.room.open_sides])
        taken = (shape for o, shape in self.obstacles if _within(o, 1.3) and o.kind != "column")
        return np.concatenate([openings, *map(segments_of, taken)])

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
        """Points (n, 2) on the way in and between the first few doors, and the cost of standing on each."""
        inside = np.array([self.before(door, 1.0)[2:].mean(0) for door in self.entrances]).reshape(-1, 2)
        ways = [(a, b) for i, a in enumerate(inside[:6]) for b in inside[:i]]
        steps = [np.linspace(a, b, 6)[1:-1] for a, b in ways]
        points = np.concatenate([(inside + self.doors.mean(1)) / 2, inside, *steps])
        weights = np.full(len(points), 1.6 / max(len(inside), 2))
        weights[: 2 * len(inside)] = 0.8
        return points, weights


def segments(openings: Sequence[Opening]) -> np.ndarray:
    """Their ends, (n, 2, 2)."""
    return np.array([(o.a, o.b) for o in openings], float).reshape(-1, 2, 2)


def _within(obstacle: Obstacle, height: float) -> bool:
    """Is it in the way of something so high?"""
    return obstacle.bottom < height and obstacle.top > KERB


def _bars_walking(obstacle: Obstacle) -> bool:
    return obstacle.kind == "void" or (obstacle.kind != "keep clear" and _within(obstacle, STANDING))


def _blocker(obstacle: Obstacle) -> Row:
    bottom, top = (BELOW, FAR) if obstacle.on_floor else (obstacle.bottom, obstacle.top)
    return quads_of(obstacle.shape), bottom, top, Layer.CLEAR if obstacle.kind == "keep clear" else Layer.FABRIC


def _passage(side: Opening) -> Opening:
    if side.width < 1.6 * PASSAGE:
        return side
    a, b = np.array(side.a), np.array(side.b)
    half = (b - a) / side.width * PASSAGE / 2
    return Opening(tuple((a + b) / 2 - half), tuple((a + b) / 2 + half), swing="none")
