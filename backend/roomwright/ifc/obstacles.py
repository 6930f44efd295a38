"""The fabric inside a room's outline that furniture must keep out of."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
import shapely

from ..rooms.room import Obstacle
from .fabric import ENCLOSING, Fabric, Role, footprint
from .floors import RISE, voids
from .meshes import Body, plan_areas, shadow
from .plans import EMPTY, closed, covering, grown, left_of, main_axis, opened, polygons, share, union

HEADROOM = 2.3  # nothing higher is in the way of any piece
BANDS = (0.0, 0.5, 0.8, 1.1, 1.4, 1.7, 2.0, 2.15, HEADROOM)  # the step at 2.15 lets a wardrobe under
FLUSH = 0.03  # lower than this is part of the floor
BEFORE_RADIATOR = 0.3
LANDING = 0.9  # kept clear at each end of a stair

Kind = Literal["column", "stair", "ceiling", "void", "keep clear", "other"]


def obstacles_in(shape: shapely.Polygon, floor: float, space: Body | None, fabric: Fabric) -> list[Obstacle]:
    inner = grown(shape, -0.01)  # what only touches the outline is not in the room
    shapely.prepare(inner)

    def inside(*roles: Role) -> list[Body]:
        return [b for b in fabric.near(roles, shape, floor + FLUSH, floor + HEADROOM) if inner.intersects(b.hull)]

    found: list[Obstacle] = []
    sloped = [_top_of(space)] if space and not space.upright else []
    for body in inside(*ENCLOSING, Role.SLAB, Role.BEAM):
        role = fabric.roles[body]
        if not inner.intersects(footprint(body)):
            continue
        if role is Role.WALL:
            body = fabric.cut(body)
        area = _part_in(body, shape, floor + HEADROOM)
        if area.area < 0.002:
            continue
        base = max(body.bottom, floor)
        if share(area, _part_in(body, shape, base + 0.05)) < 0.9:
            standing = _part_in(body, shape, floor + 0.05) if role in ENCLOSING else EMPTY
            found += _obstacles("column", standing, 0.0, body.top - floor)
            sloped.append(body)
        elif role in ENCLOSING:
            found += _obstacles("column" if base < floor + 1.0 else "ceiling", area, base - floor, body.top - floor)
        else:
            found += _obstacles("other" if base < floor + 1.0 else "ceiling", area, base - floor, body.top - floor)
    found += _bands(
        sloped, shape, floor, union(shapely.Polygon(o.polygon) for o in found if o.bottom == 0 and o.top > 2)
    )

    stairs = closed(union(_part_in(b, shape, floor + HEADROOM) for b in inside(Role.STAIR)), 0.3)
    holes = voids(shape, floor, fabric)
    found += _obstacles("stair", stairs) + _obstacles("void", holes)
    taken = grown(union([stairs, holes]), 0.01)
    for body in inside(Role.RAILING):
        if (area := _part_in(body, shape, floor + HEADROOM)).area and (area - taken).area > 0.002:
            found += _obstacles("other", closed(grown(area, 0.01), 0.3), max(body.bottom - floor, 0), body.top - floor)
    for body in fabric.near([Role.STAIR], shape, floor - 0.3, floor + 0.3, LANDING):
        for step, landing in _landings(body, floor):
            # What lies beyond a wall from the step is not its landing.
            parts = [p for p in polygons(landing & shape, 0.1) if p.dwithin(step, 0.35) and share(p, taken) < 0.8]
            found += _obstacles("keep clear", union(parts), 0.0, 2.0)
    return _needed(found)


def obstacle_of(body: Body, shape: shapely.Polygon, floor: float) -> list[Obstacle]:
    """Something in the way that is neither fabric nor this room's furniture."""
    if body.top < floor + FLUSH:
        return []
    is_small = body.hull.area < 0.3 and body.top < floor + HEADROOM
    area = body.hull & shape if is_small else _part_in(body, shape, floor + HEADROOM)
    return _obstacles("other", closed(area, 0.3), max(body.bottom - floor, 0.0), body.top - floor)


def before_radiator(body: Body, shape: shapely.Polygon, floor: float) -> list[Obstacle]:
    """The floor that stays clear for a radiator on a wall; one at the ceiling, or its pipework, needs none."""
    if body.bottom > floor + 1.2 or not 0 < body.hull.area < 1.5:
        return []
    step = BEFORE_RADIATOR * left_of(main_axis(body.hull))
    xy = shapely.get_coordinates(body.hull)
    return _obstacles("keep clear", shapely.multipoints([*(xy - step), *(xy + step)]).convex_hull & shape, 0.0, 2.0)


def _part_in(body: Body, shape: shapely.Polygon, below: float) -> shapely.Geometry:
    return union(polygons(body.plan_below(below, shape) & shape))


def _obstacles(kind: Kind, area: shapely.Geometry, bottom: float = 0.0, top: float = 10.0) -> list[Obstacle]:
    solid = (p for p in polygons(area) if p.area > 0.004 * p.length)  # a film along a wall is no obstacle
    return [Obstacle(kind, ring, float(bottom), float(top)) for p in solid for ring in covering(p)]


def _top_of(space: Body) -> Body:
    """The faces of a space that are not its floor."""
    overhead = space.triangles[..., 2].max(1) > space.bottom + RISE + 0.05
    return Body(space.element, space.vertices, space.faces[overhead])


def _bands(bodies: list[Body], shape: shapely.Polygon, floor: float, solid: shapely.Geometry) -> Iterator[Obstacle]:
    """Strips of rising headroom under roofs, rafters and other things that slope."""
    covered = solid
    for low, high in pairwise(BANDS if bodies else ()):
        parts = [(b, _part_in(b, shape, floor + high)) for b in bodies]
        area = union(part for _, part in parts)
        area = union([area, closed(area, 0.9) & shape])  # nothing fits between rafters
        if (band := opened(area - covered, 0.02)).area > 0.002:
            lowest = min(b.bottom for b, part in parts if not part.is_empty) - floor
            yield from _obstacles("ceiling", band, max(low, lowest))
            covered = union([covered, band])


def _landings(stair: Body, floor: float) -> Iterator[tuple[shapely.Geometry, shapely.Geometry]]:
    """A stair's first and last tread, where they meet this floor, each with the floor in front of it."""
    triangles = stair.triangles
    z = triangles[..., 2].mean(1).round(2)
    level = (np.ptp(triangles[..., 2], axis=1) < 0.005) & (z > stair.bottom + 0.05)
    heights = [h for h in np.unique(z[level]) if plan_areas(triangles[level & (z == h)]).sum() > 0.08]
    for order in (heights, heights[::-1]):
        second = next((h for h in order if abs(h - order[0]) > 0.12), None)
        if second is None or abs(order[0] - floor) > 0.35:
            continue
        step, following = (shadow(triangles[level & (z == h)]).convex_hull for h in (order[0], second))
        away = np.subtract(step.centroid.coords[0], following.centroid.coords[0])
        if (length := np.linalg.norm(away)) > 0.05:
            xy = shapely.get_coordinates(step)
            yield step, shapely.linestrings(np.concatenate([xy, xy + away / length * LANDING])).convex_hull


def _needed(obstacles: list[Obstacle]) -> list[Obstacle]:
    """Without those that lie within another, such as the finish on a column."""
    shapes = [shapely.Polygon(o.polygon) for o in obstacles]
    kept: list[int] = []
    for i in sorted(range(len(shapes)), key=lambda i: -round(shapes[i].area, 4)):
        this = obstacles[i]
        around = (k for k in kept if obstacles[k].kind == this.kind and shapes[k].intersects(shapes[i]))
        if not any(
            obstacles[k].bottom <= this.bottom
            and obstacles[k].top >= min(this.top, HEADROOM)
            and (shapes[i] - shapes[k]).area < 0.001
            for k in around
        ):
            kept.append(i)
    return [obstacles[i] for i in sorted(kept)]
