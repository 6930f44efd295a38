"""A simulated room's floor, ceiling, walls, doors and windows, and what is fixed to them."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely
from numpy.random import Generator

from roomwright.rooms.room import Opening, Room
from roomwright.scan.scene import Element
from roomwright.scan.vocabulary import Surface

from .flats import Doorway, Doorways
from .soup import Soup, block, pane, placed, sheet, slab
from .world import GLASS, World

SHORTEST_WALL = 0.22

Hole = tuple[float, float, float, float]  # from and to along its wall, bottom and top


@dataclass(frozen=True)
class Face:
    """A wall's own frame: X along it from its start, Y into the room."""

    world: World
    start: np.ndarray
    along: np.ndarray

    def add(self, soup: Soup, surface: int = Surface.OTHER, element: int = -1) -> None:
        self.world.add(placed(soup, math.atan2(*self.along[::-1]), (*self.start, 0)), surface, element)

    def name(self, kind: str, x0: float, x1: float, z0: float, z1: float) -> int:
        a, b = self.start + np.outer((x0, x1), self.along)
        return self.world.name(Element.between(kind, a, b, z0, z1))  # type: ignore[arg-type]

    def span(self, opening: Opening, length: float) -> tuple[float, float] | None:
        ends = np.array([opening.a, opening.b]) - self.start
        x0, x1 = np.sort(ends @ self.along).clip(0, length)
        return (x0, x1) if np.abs(ends @ (-self.along[1], self.along[0])).max() < 0.1 and x1 - x0 > 0.3 else None


def _prism(shape: shapely.Geometry, bottom: float, top: float) -> Soup:
    ring = shapely.get_coordinates(shape)
    sides = sheet(np.stack([np.column_stack([ring, np.full(len(ring), z)]) for z in (bottom, top)]))
    return np.concatenate([sides, slab(shape, bottom), slab(shape, top)])


def _border(x0: float, x1: float, y: tuple[float, float], z0: float, z1: float, width: float) -> Soup:
    """A frame round the outside of a rectangle; round the inside, for a negative width."""
    bars = [block((x0 - width, x0), y, (z0, z1)), block((x1, x1 + width), y, (z0, z1))]
    bars.append(block((x0 - max(width, 0), x1 + max(width, 0)), y, (z1, z1 + width)))
    return np.concatenate([*bars, block((x0, x1), y, (z0 - width, z0))] if z0 > 0.05 else bars)


def _door(rng: Generator, face: Face, x0: float, x1: float, way: Doorway) -> None:
    door = face.name("door", x0, x1, 0, way.height)
    casing = -way.depth, rng.uniform(0.002, 0.028)
    face.add(_border(x0, x1, casing, 0, way.height, rng.uniform(0.04, 0.11)), Surface.DOOR, door)
    face.add(block((x0, x1), (-way.depth, 0), (-0.01, 0)), Surface.FLOOR)
    if way.recess is not None:
        face.add(pane(x0, x1, -way.recess, 0, way.height), Surface.DOOR, door)
        handle = rng.choice([x0 + 0.05, x1 - 0.18])
        face.add(block((handle, handle + 0.13), (-way.recess, 0.06 - way.recess), (1, 1.04)), Surface.DOOR, door)
    elif rng.random() < 0.8:
        angle = rng.choice([rng.uniform(1.4, 1.75), rng.uniform(0.4, 3.0)]) * (1 if way.swings_here else -1)
        hinge, angle = (x0, angle) if rng.random() < 0.5 else (x1, math.pi - angle)
        leaf = block((0, min(x1 - x0, 1)), (-0.02, 0.02), (0.01, way.height))
        if way.swings_here:
            face.add(placed(leaf, angle, (hinge, 0.03, 0)))


def _curtain(rng: Generator, x0: float, x1: float, y: float, z0: float, z1: float) -> Soup:
    x = np.linspace(x0, x1, max(3, round((x1 - x0) / 0.04)))
    folds = y + rng.uniform(0.01, 0.06) * np.sin(np.cumsum(rng.uniform(0.3, 1.8, len(x))))
    return sheet(np.stack([np.column_stack([x, folds, np.full(len(x), z)]) for z in (z0, z1)]))


def _window(rng: Generator, face: Face, x0: float, x1: float, z0: float, z1: float, ceiling: float) -> None:
    depth, window = rng.choice([rng.uniform(0.03, 0.15), rng.uniform(0.1, 0.4)]), face.name("window", x0, x1, z0, z1)
    parts = [_border(x0, x1, (-depth, rng.choice([0.002, 0.02])), z0, z1, rng.uniform(0.03, 0.09))]
    frame = -depth, 0.03 - depth
    parts.append(_border(x0, x1, frame, z0, z1, -rng.uniform(0.03, 0.1)))
    for x in np.linspace(x0, x1, max(1, round((x1 - x0) / rng.uniform(0.5, 1.5))) + 1)[1:-1]:
        parts.append(block((x - 0.04, x + 0.04), frame, (z0, z1)))
    if rng.random() < 0.35:
        z = z0 + rng.uniform(0.3, 0.8) * (z1 - z0)
        parts.append(block((x0, x1), frame, (z - 0.03, z + 0.03)))
    if z0 > 0.3 and rng.random() < 0.6:
        parts.append(block((x0 - 0.04, x1 + 0.04), (-depth, rng.uniform(0.02, 0.12)), (z0 - 0.035, z0)))
    if rng.random() < 0.35:  # a blind
        parts.append(pane(x0, x1, rng.uniform(0.04 - depth, 0.04), rng.choice([z0, rng.uniform(z0, z1)]), z1))
    face.add(np.concatenate(parts), Surface.WINDOW, window)
    face.add(pane(x0, x1, -depth, z0, z1), Surface.WINDOW if rng.random() < 0.3 else GLASS, window)
    if rng.random() < 0.35:
        y, top, hem = rng.uniform(0.08, 0.22), min(ceiling, z1 + rng.uniform(0.1, 0.6)), rng.choice([0.03, z0 - 0.1])
        drawn = (x1 - x0) * (0.5 if rng.random() < 0.2 else rng.uniform(0, 0.3))
        face.add(_curtain(rng, x0 - rng.uniform(0.1, 0.4), x0 + drawn, y, hem, top))
        face.add(_curtain(rng, x1 - drawn, x1 + rng.uniform(0.1, 0.4), y, hem, top))
    if z0 > 0.6 and rng.random() < 0.35:
        face.add(block((x0 + 0.1, x1 - 0.1), (0.03, rng.uniform(0.08, 0.2)), (0.12, z0 - rng.uniform(0.08, 0.25))))


def _wall(rng: Generator, face: Face, x0: float, x1: float, holes: list[Hole], height: float, skirting: float) -> None:
    wall = face.name("wall", x0, x1, 0, height) if x1 - x0 > SHORTEST_WALL else -1
    inside = [hole for hole in holes if x0 < (hole[0] + hole[1]) / 2 < x1]
    edges = [x0, *(x for hole in inside for x in hole[:2]), x1]
    parts = [pane(a, b, 0, *z) for a, b, z0, z1 in inside for z in ((0, z0), (z1, height))]
    for a, b in zip(edges[::2], edges[1::2], strict=True):
        parts += [pane(a, b, 0, 0, height), block((a, b), (0, 0.015), (0, skirting))]
        for _ in range(rng.poisson(0.22 * (b - a)) if b - a > 0.7 else 0):  # pictures, boards, switches, mirrors
            width, z = rng.uniform(0.15, min(b - a, 1.6)), rng.uniform(0.9, 1.7)
            x, top = rng.uniform(a, b - width), min(height - 0.1, z + rng.uniform(0.15, 0.9))
            picture = block((x, x + width), (0, rng.uniform(0.005, 0.035)), (z, top))
            face.add(picture, GLASS if rng.random() < 0.07 else Surface.WALL, wall)
    face.add(np.concatenate(parts), Surface.WALL, wall)
    if x1 - x0 > 1.5 and rng.random() < 0.1:  # a bulkhead
        face.add(block((x0, x1), (0, rng.uniform(0.15, 0.7)), (max(2.15, height - 0.45), height)), Surface.CEILING)
    if x1 - x0 > 1.5 and rng.random() < 0.05:  # a pipe
        x = rng.uniform(x0, x1)
        face.add(block((x, x + 0.08), (0.02, 0.1), (0, height)))


def _ceiling(rng: Generator, world: World, room: Room) -> None:
    world.add(slab(room.shape.buffer(0.05, join_style="mitre"), room.height), Surface.CEILING)
    x0, y0, x1, y1 = room.shape.bounds
    for x in np.arange(x0 + 1, x1, rng.uniform(0.8, 4)) if rng.random() < 0.12 else ():
        for beam in shapely.get_parts(shapely.box(x, y0, x + 0.2, y1) & room.shape):
            if beam.area > 0.05:
                world.add(_prism(beam, room.height - 0.2, room.height), Surface.CEILING)
    if rng.random() < 0.1:
        knee, pitch = rng.uniform(1.0, 2.1), rng.uniform(0.4, 1.1)
        for strip in shapely.get_parts(shapely.box(x0, y0, x1, y0 + (room.height - knee) / pitch) & room.shape):
            if strip.area > 0.05:
                slope = slab(strip, knee)
                slope[..., 2] += (slope[..., 1] - y0) * pitch
                world.add(slope, Surface.CEILING)


def _openings(rng: Generator, face: Face, length: float, room: Room, doorways: Doorways, head: float) -> list[Hole]:
    """Builds those that lie in the face, and returns the holes for them in order."""
    holes = list[Hole]()
    for opening in (*room.doors, *room.windows):
        span = face.span(opening, length)
        if span is None or any(a < span[1] and span[0] < b for a, b, _, _ in holes):
            continue
        if way := doorways.get(opening):
            _door(rng, face, *span, replace(way, height=min(way.height, room.height - 0.05)))
            holes.append((*span, 0, way.height))
        else:
            sill = max(0.06, (0.9 if opening.sill is None else opening.sill) + rng.uniform(-0.15, 0.15))
            _window(rng, face, *span, sill, head, room.height)
            holes.append((*span, sill, head))
    return sorted(holes)


def _floor(rng: Generator, world: World, room: Room) -> None:
    beyond = [
        shapely.LineString([side.a, side.b]).buffer(rng.uniform(0.05, 1.5), cap_style="flat")
        for side in room.open_sides
    ]
    world.add(slab(shapely.union_all([room.shape, *beyond]), 0), Surface.FLOOR)


def _obstacles(rng: Generator, world: World, room: Room) -> None:
    for obstacle in room.obstacles:
        shape = shapely.Polygon(obstacle.polygon)
        if obstacle.kind == "column":
            world.add(_prism(shape, 0, room.height))
        elif obstacle.kind == "stair":
            x0, y0, x1, y1 = shape.bounds
            for step, (a, b) in enumerate(pairwise(np.linspace(x0, x1, 12))):
                world.add(block((a, b), (y0, y1), (0.19 * step * (room.height > 2.6), 0.19 * step + 0.19)))
    for side in room.open_sides:
        if rng.random() < 0.25:  # a parapet
            line = shapely.LineString([side.a, side.b])
            world.add(_prism(line.buffer(0.05, cap_style="flat"), 0, rng.uniform(0.85, 1.2)))


def build_shell(rng: Generator, world: World, room: Room, doorways: Doorways) -> None:
    for build in (_floor, _ceiling, _obstacles):
        build(rng, world, room)
    skirting, head = rng.uniform(0, 0.14), min(room.height - 0.08, rng.uniform(1.95, max(2.3, room.height - 0.2)))
    shape = shapely.geometry.polygon.orient(room.shape.simplify(0.02))
    for ring in (shape.exterior, *shape.interiors):
        for start, end in pairwise(shapely.get_coordinates(ring)):
            length = math.dist(start, end)
            face = Face(world, start, (end - start) / length)
            holes = _openings(rng, face, length, room, doorways, head)
            gaps = sorted(span for side in room.open_sides if (span := face.span(side, length)))
            edges = [0, *(x for gap in gaps for x in gap), length]
            for a, b in zip(edges[::2], edges[1::2], strict=True):
                if b - a > 0.01:
                    _wall(rng, face, a, b, holes, room.height, skirting)
