"""The floors of a storey's rooms: what its walls enclose, and what was scanned where they do not close."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from ..enclosures import CRACK, SMALLEST, bridged, cells
from ..plans import (
    boxes,
    closed,
    edges,
    filled,
    frame,
    grown,
    main_axis,
    opened,
    outline,
    polygons,
    rectangle,
    share,
    union,
)
from .walls import Wall

GRID = 1e-5
SMALLEST_OPEN = 2.0  # m²; less is a glimpse through a door
NEW_ROW = 1.0  # between the middles of two rooms
ROUGH = 0.45  # how far a scanned floor's outline may stray from the walls


def floors_of(
    footprints: dict[Wall, shapely.Polygon], seen: shapely.Geometry, furniture: Sequence[shapely.Point]
) -> tuple[list[shapely.Polygon], list[shapely.Polygon]]:
    """The rooms, in reading order, and the slabs under them."""
    # Turned walls touch along edges that floating point cannot tell apart.
    solid, seen = shapely.set_precision([union(footprints.values()), seen], GRID)
    barrier = union([bridged(closed(solid, CRACK)), solid])  # closing may blunt a sharp corner
    fronts = shapely.MultiPoint([face.center[:2] + 0.2 * face.normal for wall in footprints for face in wall.faces])
    rooms = [cell for cell in cells(barrier) if share(cell, seen) > (0.1 if cell.intersects(fronts) else 0.6)]
    shut = union([filled(barrier), *rooms])
    for part in polygons(opened(seen - shut, 2 * ROUGH), SMALLEST_OPEN):
        # What shows through a window has no wall looking at it, and nothing standing on it.
        if not footprints or part.dwithin(fronts, 0.3) or shapely.intersects(part, furniture).any():
            rooms += polygons(_squared(part, list(footprints), shut), SMALLEST_OPEN)
            shut = union([shut, *rooms])
    rooms = [room for room in map(outline, rooms) if room.area >= SMALLEST and grown(room, -0.25).area]
    built = closed(union([filled(barrier), *rooms]), 2 * CRACK)
    slabs = [part.simplify(0.002) for part in polygons(built) if shapely.intersects(part, rooms).any()]
    return _in_reading_order(rooms, max(footprints, key=lambda wall: wall.length, default=None)), slabs


def _in_reading_order(rooms: list[shapely.Polygon], longest: Wall | None) -> list[shapely.Polygon]:
    """Row by row, on the plan turned square to its longest wall."""
    turn = math.remainder(math.atan2(longest.axis[1], longest.axis[0]), math.pi / 2) if longest else 0.0
    x, y = frame(np.array([math.cos(turn), math.sin(turn)])) @ shapely.get_coordinates(shapely.centroid(rooms)).T
    downwards, rows = np.argsort(-y), np.zeros(len(rooms))
    rows[downwards[1:]] = np.cumsum(-np.diff(y[downwards]) > NEW_ROW)
    return [rooms[index] for index in np.lexsort((x, rows))]


def _squared(part: shapely.Polygon, walls: list[Wall], shut: shapely.Geometry) -> shapely.Geometry:
    """A rough floor with straight sides: in line with walls or square to their ends, where it has any nearby."""
    near = [wall for wall in walls if wall.plan.dwithin(part, ROUGH)]
    axis = max(near, key=lambda wall: wall.length).axis if near else main_axis(part)
    local = shapely.transform(part, lambda xy: xy @ frame(axis).T)
    lines = [(wall.at(0, _side_towards(wall, part)), wall.axis) for wall in near]
    ends = [(wall.at(u, 0), frame(wall.axis)[1]) for wall in near for u in wall.span]
    for point, way in [*ends, *((at @ frame(axis), frame(axis)[along]) for at, along in _straight_sides(local))]:
        if not any(abs(way @ known) > 0.97 and abs((point - on) @ frame(known)[1]) < ROUGH for on, known in lines):
            lines.append((point, way))
    around = shapely.transform(grown(local.envelope, 2 * ROUGH), lambda uv: uv @ frame(axis))
    far = around.length + max((wall.length for wall in near), default=0)
    cuts = shapely.intersection(shapely.linestrings([[p - far * way, p + far * way] for p, way in lines]), around)
    net = shapely.union_all([*cuts, around.boundary], grid_size=GRID)
    return _tiled(part, shapely.get_parts(shapely.polygonize([net])), shut & around)


def _side_towards(wall: Wall, part: shapely.Polygon) -> float:
    """0 or its thickness."""
    scanned = rectangle(wall.origin, wall.axis, wall.span, (-0.001, 0.001))
    return wall.thickness * (wall.plan.distance(part) < scanned.distance(part) - 0.01)


def _straight_sides(area: shapely.Polygon) -> Iterator[tuple[np.ndarray, int]]:
    """A point and an axis for each long side that runs along one, and then for the boxes that cover the area."""
    for edge in sorted(edges(area.simplify(0.15)), key=lambda edge: -np.ptp(edge, axis=0).max()):
        if (size := np.ptp(edge, axis=0)).max() > 0.9 + 5 * size.min():
            yield edge.mean(0), int(size.argmax())
    yield from ((corner, axis) for box in boxes(area, 3) for corner in box for axis in (0, 1))


def _tiled(part: shapely.Polygon, grid: np.ndarray, shut: shapely.Geometry) -> shapely.Geometry:
    """The cells of a grid that a rough floor mostly covers, without what is shut already."""
    tiles = [tile for cell in grid for tile in polygons(cell - shut)]
    reached, rim = closed(union([part, shut]), 2 * ROUGH), grown(shut, 0.01)
    # A corner between two walls belongs to the room even if the scanner never saw into it.
    floor = (t for t in tiles if share(t, reached) > (0.1 if (t.boundary & rim).length > 0.45 * t.length else 0.5))
    kept = closed(union(floor), 0.002) - shut
    return union(piece for piece in polygons(opened(kept, 0.3)) if share(piece, part) > 0.3)


def outlines_of(area: shapely.Polygon) -> list[np.ndarray]:
    """Its rings, none of them closed."""
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(shapely.geometry.polygon.orient(area))]
