"""Floors that walls enclose, for models that lack spaces."""

from dataclasses import dataclass

import numpy as np
import shapely

from .fabric import Fabric, Role
from .floors import LOWEST_ROOM, finished_floor, floors_near, headroom
from .gaps import Gaps
from .openings import WIDEST_GAP
from .plans import EMPTY, closed, edges, filled, grown, opened, outline, polygons, rectangle, share, union
from .storeys import Storey

SMALLEST = 0.7  # m²
CRACK = 0.1  # walls that miss each other by less than this are joined
THICKEST = 0.55  # a longer side of a wall is not its end
WIDEST_BREACH = 3.0  # an opening up to this wide is reported as a place where walls do not close


@dataclass(frozen=True, eq=False)
class Enclosure:
    shape: shapely.Polygon
    floor: float
    height: float
    storey: Storey
    floored: bool  # a slab was found under it
    roofed: bool


def enclosures(storey: Storey, fabric: Fabric, gaps: Gaps) -> list[Enclosure]:
    """The enclosed floors of a storey that a person could stand in, from the lowest left."""
    found = []
    for cell in cells(_barrier(storey.level, fabric, gaps)):
        shape = outline(cell)
        if shape.area < SMALLEST or grown(shape, -0.25).is_empty:
            continue
        slab = finished_floor(shape, storey.level, fabric)
        floor = storey.level if slab is None else slab
        clear = headroom(shape, floor, fabric)
        height = clear or _wall_height(shape, floor, fabric)
        if height >= LOWEST_ROOM:
            found.append(Enclosure(shape, floor, height, storey, slab is not None, clear is not None))
    return sorted(found, key=lambda e: np.round(e.shape.centroid.coords[0], 2).tolist())


def breach_note(storey: Storey, rooms: shapely.Geometry, fabric: Fabric, gaps: Gaps) -> str | None:
    """Where the walls of a storey fail to close around floor that belongs to no room."""
    walls = _barrier(storey.level, fabric, gaps)
    doors = [g for g in gaps.near(None, storey.level + 0.5, storey.level + 1.5) if g.kind == "door"]
    stray = [g for g in doors if abs(g.bottom - storey.level) < 0.3 and not g.plan.dwithin(rooms, 0.5)]
    bridges = _bridges(walls, WIDEST_BREACH)
    lost = [c for c in cells(union([walls, *bridges])) if c.area > 3 and share(c, rooms) < 0.1]
    lost = [c for c in lost if floors_near(c, storey.level, fabric) and headroom(c, storey.level, fabric)]
    places = [b.centroid.coords[0] for b in bridges if any(b.dwithin(cell, 0.05) for cell in lost)]
    places = places or [g.center for g in stray]
    if not places:
        return None
    listed = list(dict.fromkeys(f"({x:.1f}, {y:.1f})" for x, y in places))
    more = f" and {len(listed) - 4} more places" if len(listed) > 4 else ""
    return f"{storey.title}: the walls do not close near {', '.join(listed[:4])}{more}, so no room was made there"


def _barrier(level: float, fabric: Fabric, gaps: Gaps) -> shapely.Geometry:
    """The plan of a storey's walls, closed across their doorways."""
    fitted = [g.plan for g in gaps.near(None, level + 0.45, level + 1.5) if g.kind != "hole" and not g.hosted]
    return bridged(closed(union([fabric.walls(None, level), *fitted]), CRACK))


def bridged(walls: shapely.Geometry) -> shapely.Geometry:
    """A plan of walls, closed across the gaps that are no wider than a doorway."""
    return closed(union([walls, *_bridges(walls, WIDEST_GAP)]), CRACK)


def cells(barrier: shapely.Geometry) -> list[shapely.Polygon]:
    return polygons(opened(filled(barrier) - barrier, 0.25), SMALLEST) if barrier.area else []


def _bridges(walls: shapely.Geometry, reach: float) -> list[shapely.Polygon]:
    """Each free end of a wall, carried on to the wall that it points at."""
    found = []
    for part in polygons(walls):
        sides = edges(part.simplify(0.01))
        for start, end in sides:
            if not 0.04 < (length := float(np.linalg.norm(end - start))) < THICKEST:
                continue
            axis = (end - start) / length
            flanks = [rectangle(start, axis, u, (0, 0.1)) for u in ((-0.1, -0.03), (length + 0.03, length + 0.1))]
            if shapely.intersects(flanks, part).any():
                continue  # a step in a wall's face, or a piece of a curve
            ahead = rectangle(start, axis, (0.25 * length, 0.75 * length), (-reach, -0.02)) & walls
            if ahead.area and _is_a_wall_end(start, axis, length, part):
                gap = ahead.distance(shapely.LineString([start, end]))
                found.append(rectangle(start, axis, (0, length), (-gap - 0.02, 0.02)))
    return found


def _is_a_wall_end(start: np.ndarray, axis: np.ndarray, length: float, part: shapely.Polygon) -> bool:
    """Whether wall runs on behind a face, as it does not behind that of a free column."""
    return bool(share(rectangle(start, axis, (0, length), (0, length + 0.15)), part) > 0.9)


def _wall_height(shape: shapely.Polygon, floor: float, fabric: Fabric) -> float:
    """How high most of the walls around an outline reach."""
    walls = fabric.near([Role.WALL, Role.GLAZING], shape, floor + 0.45, floor + 1.0, 0.1)
    rim, covered = shape.boundary, EMPTY
    for wall in sorted(walls, key=lambda w: -w.top):
        covered = union([covered, grown(wall.hull, 0.1)])
        if (rim & covered).length > 0.7 * rim.length:
            return wall.top - floor
    return 0.0
