"""Parts of a room that are laid out one by one: the zones of a large room, and stalls that the model already has."""

import math
from dataclasses import replace

import numpy as np
import shapely

from ..rooms.frame import ring_of
from ..rooms.room import Obstacle, Opening, Room
from .geometry import segments_of
from .groups import STANDING

AISLE = 0.5  # kept free on each side of a cut


def zones_of(room: Room, most_area: float) -> list[Room]:
    """A grid over a room in its own frame. Each cut is an open side of both its zones, with an aisle along it."""
    x0, y0, x1, y1 = room.shape.bounds
    rows = math.ceil((y1 - y0) / (1.15 * most_area**0.5))
    columns = math.ceil((x1 - x0) * (y1 - y0) / rows / most_area)
    xs, ys = np.linspace(x0, x1, columns + 1).round(3), np.linspace(y0, y1, rows + 1).round(3)
    cells = shapely.box(xs[:-1, None], ys[:-1], xs[1:, None], ys[1:]).ravel()
    parts = shapely.get_parts(shapely.intersection(cells, room.shape))
    return [_zone(room, shapely.geometry.polygon.orient(part.simplify(0.001))) for part in parts if part.area > 6]


def stalls_of(room: Room) -> list[Room]:
    """Small pockets that partitions close off, each with its door where floor is kept clear across its edge."""
    shapes = [(o, shapely.Polygon(o.polygon).buffer(0)) for o in room.obstacles]
    ways = [shape for o, shape in shapes if o.kind == "keep clear"]
    partitions = [shape for o, shape in shapes if o.kind != "keep clear" and o.bottom < STANDING and o.top > 1.2]
    floor = (room.shape - shapely.union_all(partitions)).buffer(-0.1, join_style="mitre")
    stalls = []
    for pocket in sorted(shapely.get_parts(floor), key=lambda part: -part.area)[1:]:
        shape = shapely.geometry.polygon.orient(pocket.buffer(0.1, join_style="mitre").simplify(0.001))
        edges = shapely.linestrings(segments_of(shape))
        door = max((edge & way for edge in edges for way in ways), key=lambda line: line.length, default=None)
        if 0.7 < shape.area < 5 and door and door.length > 0.4 and door.geom_type == "LineString":
            stalls.append(replace(_part(room, shape), doors=(Opening(door.coords[0], door.coords[-1]),)))
    return stalls


def _zone(room: Room, shape: shapely.Polygon) -> Room:
    part, walls = _part(room, shape), room.shape.boundary.buffer(0.01)
    edges = shapely.get_parts(shapely.difference(shapely.linestrings(segments_of(shape)), walls))
    cuts = [edge for edge in edges if edge.length > 0.05]
    aisles = (Obstacle("keep clear", ring_of(cut.buffer(AISLE, cap_style="flat").exterior)) for cut in cuts)
    open_sides = (Opening(cut.coords[0], cut.coords[-1]) for cut in cuts)
    return replace(part, open_sides=(*part.open_sides, *open_sides), obstacles=(*part.obstacles, *aisles))


def _part(room: Room, shape: shapely.Polygon) -> Room:
    def near(openings: tuple[Opening, ...]) -> tuple[Opening, ...]:
        return tuple(o for o in openings if shapely.LineString([o.a, o.b]).intersection(reach).length > 0.25)

    reach = shape.buffer(0.15)
    return replace(
        room,
        polygon=ring_of(shape.exterior),
        holes=tuple(map(ring_of, shape.interiors)),
        doors=near(room.doors),
        windows=near(room.windows),
        open_sides=near(room.open_sides),
        wet_walls=near(room.wet_walls),
        obstacles=tuple(o for o in room.obstacles if reach.intersects(shapely.MultiPoint(o.polygon).convex_hull)),
        entities=tuple(e for e in room.entities if reach.intersects(e.footprint)),
    )
