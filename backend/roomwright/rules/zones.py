"""Parts of a room that are laid out one by one: the zones of a large room, and stalls that the model already has."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from shapely.geometry.polygon import orient

from ..rooms.frame import ring_of
from ..rooms.room import Entity, Obstacle, Opening, Room
from ..rooms.standards import rules
from .geometry import segments_of
from .groups import STANDING
from .site import Site, segments

LEAST_AISLE = 1.0  # kept free along a cut
NARROWEST_BAY, WIDEST_BAY = 4.5, 10.0  # between rows of columns, for a bay to be one zone
LEAST_ZONE = 6.0  # m2
STALL_AREAS = (0.7, 5.0)
NEIGHBOURING = 1.5  # a piece so near a zone may need some of its floor
_OPENINGS = ("doors", "windows", "open_sides", "wet_walls")


class Parts:
    """Cuts parts out of one room, each with what lies in it."""

    def __init__(self, site: Site, pieces: Sequence[Entity]) -> None:
        self.site, self.room = site, replace(site.room, entities=tuple(pieces))
        self.aisle = max(LEAST_AISLE, rules().path + 0.1)
        self._walls = site.shape.boundary.buffer(0.01)
        lines = {name: shapely.linestrings(segments(getattr(self.room, name))) for name in _OPENINGS}
        self._trees = {name: shapely.STRtree(some) for name, some in lines.items()}
        self._trees["obstacles"] = shapely.STRtree([obstacle.shape for obstacle in self.room.obstacles])
        self._trees["entities"] = shapely.STRtree([piece.footprint for piece in self.room.entities])
        self._swings = shapely.STRtree([shapely.multipoints(z.reshape(-1, 2)).convex_hull for z in site.door_zones])

    def part(self, shape: shapely.Polygon, beyond: float = 0.15) -> Room:
        """With the pieces that come as near as `beyond`."""
        reach = shape.buffer(0.15)
        found: dict[str, Any] = {}
        for name, tree in self._trees.items():
            rows = np.sort(tree.query(shape, "dwithin", beyond if name == "entities" else 0.15))
            if name in _OPENINGS:
                rows = rows[shapely.length(shapely.intersection(tree.geometries[rows], reach)) > 0.25]
            found[name] = tuple(getattr(self.room, name)[row] for row in rows)
        return replace(self.room, polygon=ring_of(shape.exterior), holes=tuple(map(ring_of, shape.interiors)), **found)

    def zones(self, cell: shapely.Polygon) -> list[Room]:
        """What the room has within a cell. Each cut is an open side, with half an aisle along it."""
        pieces = shapely.get_parts(cell & self.site.shape)
        return [self._zone(orient(piece.simplify(0.001))) for piece in pieces if piece.area > LEAST_ZONE]

    def _zone(self, shape: shapely.Polygon) -> Room:
        part = self.part(shape, NEIGHBOURING)
        edges = shapely.get_parts(shapely.difference(shapely.linestrings(segments_of(shape)), self._walls))
        cuts = [edge for edge in edges if edge.length > 0.05]
        clear = [cut.buffer(self.aisle / 2, cap_style="flat") for cut in cuts]
        doors = sorted(self._swings.query(shape, "intersects"))
        clear += [self._swings.geometries[i] for i in doors if self.room.doors[i] not in part.doors]
        return replace(
            part,
            open_sides=(*part.open_sides, *(Opening(cut.coords[0], cut.coords[-1]) for cut in cuts)),
            obstacles=(*part.obstacles, *(Obstacle("keep clear", ring_of(area.exterior)) for area in clear)),
        )


def zones_of(site: Site, pieces: Sequence[Entity], most_area: float) -> list[Room]:
    """A grid over a room in its own frame. Aisles run beside rows of columns, so that like bays get like layouts."""
    parts, (x0, y0, x1, y1) = Parts(site, pieces), site.shape.bounds
    posts = [o.shape for o in site.room.obstacles if o.kind == "column"] + list(site.shape.interiors)
    beside = shapely.bounds(np.array(posts, object))[:, 2:] + parts.aisle / 2
    ys = _cuts(y0, y1, beside[:, 1], 1.15 * most_area**0.5)
    xs = _cuts(x0, x1, beside[:, 0], most_area / np.diff(ys).max())
    cells = shapely.box(xs[:-1, None], ys[:-1], xs[1:, None], ys[1:]).ravel()
    return [zone for cell in cells[shapely.intersects(site.shape, cells)] for zone in parts.zones(cell)]


def _cuts(low: float, high: float, columns: np.ndarray, most: float) -> np.ndarray:
    """From `low` to `high`: at each row of columns, and between those in equal steps of at most so much.

    >>> _cuts(0, 26, np.array([7.0, 7.0, 9.0]), 8).tolist()
    [0.0, 7.0, 13.33, 19.66, 26.0]
    """
    lines, counts = np.unique(columns.round(2), return_counts=True)
    rows = [low]
    for line in lines[counts > 1].tolist():
        if rows[-1] + NARROWEST_BAY <= line <= high - NARROWEST_BAY:
            rows.append(line)
    cuts = []
    for start, end in pairwise([*rows, high]):
        count = 1 if len(rows) > 1 and end - start <= WIDEST_BAY else math.ceil((end - start) / most)
        cuts += [start + i * round((end - start) / count, 2) for i in range(count)]
    return np.round([*cuts, high], 3)


def stalls_of(room: Room) -> list[Room]:
    """Small pockets that partitions close off, each with its door where floor is kept clear across its edge."""
    ways = [o.shape for o in room.obstacles if o.kind == "keep clear"]
    partitions = [o.shape for o in room.obstacles if o.kind != "keep clear" and o.bottom < STANDING and o.top > 1.2]
    if not ways or not partitions:
        return []
    floor = (room.shape - shapely.union_all(partitions)).buffer(-0.1, join_style="mitre")
    parts, stalls = Parts(Site(room), room.entities), []
    for pocket in sorted(shapely.get_parts(floor), key=lambda part: -part.area)[1:]:
        shape = orient(pocket.buffer(0.1, join_style="mitre").simplify(0.001))
        crossings = shapely.intersection(shapely.linestrings(segments_of(shape))[:, None], ways).ravel()
        door = crossings[shapely.length(crossings).argmax()]
        if STALL_AREAS[0] < shape.area < STALL_AREAS[1] and door.length > 0.4 and door.geom_type == "LineString":
            stalls.append(replace(parts.part(shape), doors=(Opening(door.coords[0], door.coords[-1]),)))
    return stalls
