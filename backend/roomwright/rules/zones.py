"""A large room cut into zones of the size that the model knows."""

import math
from dataclasses import replace

import numpy as np
import shapely

from ..rooms.frame import ring_of
from ..rooms.room import Obstacle, Opening, Room
from .geometry import segments_of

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


def _zone(room: Room, shape: shapely.Polygon) -> Room:
    def near(openings: tuple[Opening, ...]) -> tuple[Opening, ...]:
        return tuple(o for o in openings if shapely.LineString([o.a, o.b]).intersection(reach).length > 0.25)

    reach, walls = shape.buffer(0.15), room.shape.boundary.buffer(0.01)
    edges = shapely.get_parts(shapely.difference(shapely.linestrings(segments_of(shape)), walls))
    cuts = [edge for edge in edges if edge.length > 0.05]
    aisles = [Obstacle("keep clear", ring_of(cut.buffer(AISLE, cap_style="flat").exterior)) for cut in cuts]
    return replace(
        room,
        polygon=ring_of(shape.exterior),
        holes=tuple(map(ring_of, shape.interiors)),
        doors=near(room.doors),
        windows=near(room.windows),
        open_sides=(*near(room.open_sides), *(Opening(cut.coords[0], cut.coords[-1]) for cut in cuts)),
        obstacles=(*(o for o in room.obstacles if reach.intersects(shapely.Polygon(o.polygon).envelope)), *aisles),
        entities=tuple(e for e in room.entities if reach.intersects(e.footprint)),
    )
