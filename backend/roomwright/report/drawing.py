"""A floor plan as lines, symbols and words, for any back end to paint. Metres, Y up."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely
from shapely.ops import polylabel

from ..rooms.catalogue import catalogue
from ..rooms.room import Entity, Opening, Room, Size
from ..shapes import materials, shape_of
from ..shapes.outlines import rect

WALL = 0.18  # rooms do not know their walls, so these are drawn at one thickness
WIDEST_WALL = 0.6  # a gap between two rooms is filled as wall up to this width
INK, GREY, PAPER = "#2f3439", "#8d9297", "#ffffff"


@dataclass(frozen=True)
class Pen:
    fill: str | None = None
    stroke: str | None = None
    width: float = 0.7  # on the page, in pixels
    dashed: bool = False


FLOOR = Pen("#faf8f3")
WALLS = Pen("#3d4349")
THIN = Pen(stroke=GREY)
DASHED = Pen(stroke=GREY, dashed=True)
LEAF = Pen(stroke=INK, width=1.2)
GLAZING = Pen("#e3f1f7", "#5b8ba3")
OBSTACLES = {"column": WALLS, "stair": Pen("#e8e5de", GREY), "other": Pen("#b9bcbf", GREY), "void": Pen(PAPER, GREY)}


@dataclass(frozen=True, eq=False)
class Mark:
    paths: Sequence[np.ndarray]  # each (n, 2); a closed one repeats its first point, and holes run clockwise
    pen: Pen


@dataclass(frozen=True)
class Symbol:
    """What pieces that look alike in plan have in common."""

    category: str
    size: Size
    cutouts: tuple[tuple[float, float, float, float], ...]
    ours: bool

    @classmethod
    def of(cls, entity: Entity) -> "Symbol":
        w, d, h = (max(0.005, round(side, 3)) for side in entity.size)
        return cls(entity.category, (w, d, h), entity.cutouts, entity.ours)


@dataclass(frozen=True)
class Stamp:
    symbol: Symbol
    at: np.ndarray
    angle: float


@dataclass(frozen=True)
class Label:
    lines: tuple[str, str]
    at: np.ndarray
    width: float  # of the room there


@dataclass(frozen=True)
class Drawing:
    """Painted in the order of its fields."""

    marks: list[Mark]
    stamps: list[Stamp]
    labels: list[Label]
    bounds: tuple[float, float, float, float]


def draw_rooms(rooms: Sequence[Room], labels: bool = True) -> Drawing:
    """Rooms that share their coordinates, turned square to the page. Those with no outline are left out."""
    rooms = [room for room in rooms if len(room.polygon) > 2]
    if not rooms:
        return Drawing([], [], [], (0, 0, 1, 1))
    angle, origin = main_direction(rooms), np.array(rooms[0].polygon[0])
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])

    def to_page(points: np.ndarray) -> np.ndarray:
        return (points - origin) @ turn

    marks = [Mark([to_page(path) for path in mark.paths], mark.pen) for mark in _fabric(rooms) if mark.paths]
    pieces = sorted((entity for room in rooms for entity in room.entities), key=_level)
    stamps = [Stamp(Symbol.of(e), to_page(np.array(e.center)), e.facing + math.pi / 2 - angle) for e in pieces]
    words = []
    for room in rooms if labels else ():
        floor, free = shapely.transform([_floor(room), _free_floor(room)], to_page)
        words.append(_label(room, floor, free))
    extent = np.vstack([to_page(np.array(room.polygon)) for room in rooms] + [p for m in marks for p in m.paths])
    (x0, y0), (x1, y1) = extent.min(0), extent.max(0)
    return Drawing(marks, stamps, words, (x0, y0, x1, y1))


def main_direction(rooms: Sequence[Room]) -> float:
    """The angle, within 45 degrees of X, to which most of the walls run parallel or square."""
    edges = np.vstack([np.diff([*room.polygon, room.polygon[0]], axis=0) for room in rooms])
    angles = (np.arctan2(edges[:, 1], edges[:, 0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    lengths, degrees = np.linalg.norm(edges, axis=1), np.round(np.degrees(angles)).astype(int) % 90
    return float(angles[np.argmax(lengths * (degrees == np.bincount(degrees, lengths).argmax()))])


def type_caption(room: Room) -> str:
    if not room.room_type:
        return "no type"
    return room.room_type + (" (guess)" if room.type_source == "guess" else "")


@lru_cache(maxsize=2048)
def symbol_marks(symbol: Symbol) -> tuple[Mark, ...]:
    """A piece in its own frame: tinted by material if it is ours, else grey."""
    ink = INK if symbol.ours else GREY
    if symbol.category not in catalogue():
        x, y = symbol.size[0] / 2, symbol.size[1] / 2
        return (Mark([rect(-x, -y, x, y)[[0, 1, 2, 3, 0]]], Pen(stroke=ink)),)
    return tuple(
        Mark([s.points], Pen(s.fill and (_tint(s.fill) if symbol.ours else "#e4e5e6"), ink, 0.6, s.dashed))
        for s in shape_of(symbol.category, symbol.size, symbol.cutouts).symbol
    )


def _tint(material: str) -> str:
    return "#" + bytes(round(255 * (0.55 + 0.45 * channel)) for channel in materials()[material].rgb).hex()


def _level(entity: Entity) -> float:
    if entity.category not in catalogue():
        return entity.top
    symbol = Symbol.of(entity)
    return entity.z + shape_of(symbol.category, symbol.size, symbol.cutouts).level


def _floor(room: Room) -> shapely.Geometry:
    return room.shape if room.shape.is_valid else room.shape.buffer(0)


def _free_floor(room: Room) -> shapely.Geometry:
    taken = [entity.footprint for entity in room.entities if entity.size[2] > 0.03]
    taken += [shapely.LineString([d.a, d.b]).buffer(0.8 * d.width, cap_style="flat") for d in room.doors]
    free = _floor(room) - shapely.union_all(shapely.make_valid(taken)) if taken else _floor(room)
    return free if free.area > 0.3 else _floor(room)


def _label(room: Room, floor: shapely.Geometry, free: shapely.Geometry) -> Label:
    lines = room.title, f"{type_caption(room)}, {room.area:.1f} m²"
    if not free.area:
        return Label(lines, np.zeros(2), 0)
    squeeze = np.array([0.4, 1])  # words are wider than they are tall
    largest = max(shapely.get_parts(shapely.transform(free, lambda xy: xy * squeeze)), key=lambda part: part.area)
    x, y = shapely.get_coordinates(polylabel(largest, 0.03))[0] / squeeze
    return Label(lines, np.array([x, y]), 2 * shapely.LineString([(x, y), (x + 1e-3, y)]).distance(_sides(floor, y)))


def _sides(floor: shapely.Geometry, y: float) -> shapely.Geometry:
    """Where a level line crosses the outline."""
    x0, _, x1, _ = floor.bounds
    return shapely.boundary(floor) & shapely.LineString([(x0 - 1, y), (x1 + 1, y)])


def _fabric(rooms: Sequence[Room]) -> Iterator[Mark]:
    floors = shapely.union_all([_floor(room) for room in rooms])
    mass = floors.buffer(WIDEST_WALL / 2, join_style="mitre").buffer(WALL - WIDEST_WALL / 2, join_style="mitre")
    walls = mass - floors

    def through_wall(room: Room, opening: Opening) -> shapely.Geometry:
        a, b, out = np.array(opening.a), np.array(opening.b), -_inward(room, opening)
        return shapely.Polygon([a - 0.03 * out, b - 0.03 * out, b + 0.28 * out, a + 0.28 * out])

    gaps = shapely.union_all([through_wall(r, o) for r in rooms for o in (*r.doors, *r.open_sides) if o.width])
    panes = shapely.union_all([through_wall(r, o) for r in rooms for o in r.windows if o.width])
    yield Mark(_rings(mass), FLOOR)
    yield Mark(_rings(walls - gaps - panes if walls.area else walls), WALLS)
    yield Mark(_rings(walls & panes), GLAZING)
    yield Mark([np.array([o.a, o.b]) - WALL / 2 * _inward(r, o) for r in rooms for o in r.windows if o.width], GLAZING)
    yield Mark([np.array([side.a, side.b]) for room in rooms for side in room.open_sides], DASHED)
    for room in rooms:
        for obstacle in room.obstacles:
            ring = np.array([*obstacle.polygon, *obstacle.polygon[:1]]).reshape(-1, 2)
            if obstacle.kind != "ceiling" or obstacle.bottom < 2:
                yield Mark([ring], OBSTACLES.get(obstacle.kind, DASHED) if obstacle.bottom < 1.5 else DASHED)
    yield from door_marks(rooms)


def door_marks(rooms: Sequence[Room]) -> Iterator[Mark]:
    doors = [(room, door) for room in rooms for door in room.doors if door.width]
    inward = shapely.multipoints([np.add(d.a, d.b) / 2 for _, d in doors if d.swing == "in"] or np.empty((0, 2)))
    leaves, thin = [], []
    for room, door in doors:
        a, b, normal = np.array(door.a), np.array(door.b), _inward(room, door)
        if door.swing == "out":
            if inward.dwithin(shapely.Point((a + b) / 2), WIDEST_WALL):
                continue  # the room it opens into draws it
            a, b, normal = a - WALL * normal, b - WALL * normal, -normal
        elif door.swing != "in":
            thin.append(np.array([a, b]))
            continue
        hinged = {"b": [(b, a)], "both": [(a, (a + b) / 2), (b, (a + b) / 2)]}.get(door.hinge or "a", [(a, b)])
        for hinge, latch in hinged:
            turns, opened = np.linspace(0, np.pi / 2, 10)[:, None], normal * math.dist(hinge, latch)
            thin.append(hinge + np.cos(turns) * (latch - hinge) + np.sin(turns) * opened)
            leaves.append(np.array([hinge, hinge + opened]))
    yield Mark(thin, THIN)
    yield Mark(leaves, LEAF)


def _inward(room: Room, opening: Opening) -> np.ndarray:
    (ax, ay), (bx, by) = opening.a, opening.b
    normal = np.array([ay - by, bx - ax]) / opening.width
    probes = shapely.points(np.array([ax + bx, ay + by]) / 2 + np.outer([0.1, -0.1], normal))
    left, right = shapely.distance(room.shape, probes)
    return normal if left <= right else -normal


def _rings(area: shapely.Geometry) -> list[np.ndarray]:
    parts = [shapely.geometry.polygon.orient(part) for part in shapely.get_parts(area) if part.area > 1e-4]
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(parts)] if parts else []
