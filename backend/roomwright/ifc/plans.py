"""Plane geometry for reading: tidy outlines, and simple polygons that cover untidy ones."""

from collections.abc import Iterable

import numpy as np
import shapely

from ..rooms.room import Point, Ring

EMPTY = shapely.Polygon()


def polygons(area: shapely.Geometry, least: float = 1e-6) -> list[shapely.Polygon]:
    """The polygons in any geometry that have at least a given area, largest first."""
    parts = [area] if isinstance(area, shapely.Polygon) else shapely.get_parts(shapely.get_parts(area))
    return sorted((p for p in parts if isinstance(p, shapely.Polygon) and p.area >= least), key=lambda p: -p.area)


def union(areas: Iterable[shapely.Geometry]) -> shapely.Geometry:
    merged = shapely.union_all(list(areas))
    return shapely.MultiPolygon(polygons(merged)) if merged.geom_type == "GeometryCollection" else merged


def grown(area: shapely.Geometry, by: float) -> shapely.Geometry:
    """A buffer that keeps corners sharp."""
    with np.errstate(divide="ignore", invalid="ignore"):  # which GEOS flags at a corner that is all but straight
        result = area.buffer(by, join_style="mitre", cap_style="square")
    return result if result.is_valid else union(polygons(shapely.make_valid(result)))  # needle-like corners may cross


def closed(area: shapely.Geometry, gap: float) -> shapely.Geometry:
    """`area` with cracks narrower than `gap` filled."""
    return grown(grown(area, gap / 2), -gap / 2)


def opened(area: shapely.Geometry, width: float) -> shapely.Geometry:
    """`area` without its parts narrower than `width`."""
    area = union(polygons(area))
    # The two outlines all but coincide, and off a grid GEOS may find that they share nothing.
    return union(polygons(shapely.intersection(grown(grown(area, -width / 2), width / 2), area, grid_size=1e-7)))


def filled(area: shapely.Geometry) -> shapely.Geometry:
    """`area` without holes."""
    return union(shapely.Polygon(p.exterior) for p in polygons(area))


def share(area: shapely.Geometry, cover: shapely.Geometry) -> float:
    """How much of `area` lies in `cover`, from 0 to 1."""
    return (area & cover).area / area.area if area.area else 0.0


def point(xy: np.ndarray) -> Point:
    return float(xy[0]), float(xy[1])


def ring(line: shapely.LinearRing) -> Ring:
    return tuple(map(point, shapely.get_coordinates(line)[:-1]))


def left_of(direction: np.ndarray) -> np.ndarray:
    """Directions (..., 2) turned a quarter counter-clockwise."""
    return direction[..., ::-1] * (-1, 1)


def level(direction: np.ndarray) -> np.ndarray | None:
    """The unit direction of a unit vector's part in plan, unless the vector is nearly upright."""
    length = np.linalg.norm(direction)
    return direction / length if length > 0.5 else None


def edges(area: shapely.Polygon) -> np.ndarray:
    """The sides (n, 2, 2) of a polygon and its holes, each with the inside on its left."""
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.geometry.polygon.orient(area)))
    return np.concatenate([np.stack([xy[:-1], xy[1:]], axis=1) for xy in rings])


def rectangle(origin: np.ndarray, axis: np.ndarray, u: Iterable[float], v: Iterable[float]) -> shapely.Polygon:
    """The rectangle that spans `u` along a unit axis and `v` to its left."""
    (u0, u1), (v0, v1) = u, v
    return shapely.polygons(origin + np.array([(u0, v0), (u1, v0), (u1, v1), (u0, v1)]) @ frame(axis))


def frame(axis: np.ndarray) -> np.ndarray:
    """Rows along and to the left of a unit axis: `xy @ frame.T` is local, `uv @ frame` is world."""
    return np.array([axis, left_of(axis)])


def main_axis(area: shapely.Geometry) -> np.ndarray:
    """The direction of the long side of the tightest rectangle around `area`."""
    xy = shapely.get_coordinates(area.convex_hull)
    sides = np.diff(xy, axis=0)
    lengths = np.linalg.norm(sides, axis=1)
    if not len(sides) or lengths.max() < 1e-6:
        return np.array([1.0, 0.0])
    axes = sides[lengths > 1e-6] / lengths[lengths > 1e-6, None]
    along, across = (np.ptp((xy - xy[0]) @ a.T, axis=0) for a in (axes, left_of(axes)))
    best = np.argmin(along * across)
    return axes[best] if along[best] >= across[best] else left_of(axes[best])


def boxed(area: shapely.Geometry) -> shapely.Polygon:
    """The tightest rectangle around `area`; Shapely's own loses its digits far from the origin."""
    xy, axis = shapely.get_coordinates(area), main_axis(area)
    uv = (xy - xy[0]) @ frame(axis).T
    return rectangle(xy[0], axis, *zip(uv.min(0), uv.max(0), strict=True))


def boxes(area: shapely.Geometry, cuts: int) -> list[np.ndarray]:
    """Corners (low, high) of axis-parallel boxes that cover `area`, cut up to `cuts` deep where that saves floor."""
    whole = np.reshape(area.bounds, (2, 2))
    size = np.ptp(whole, axis=0).prod()
    if not cuts or filled(area).area > 0.8 * size:
        return [whole]
    best, halves = min(0.85 * size, size - 0.3), []
    for axis in (0, 1):
        stops = np.unique(shapely.get_coordinates(area.simplify(0.02))[:, axis].round(4))
        stops = stops[(stops > whole[0, axis] + 0.2) & (stops < whole[1, axis] - 0.2)]
        for stop in stops[:: len(stops) // 24 + 1]:
            before, after = whole.copy(), whole.copy()
            before[1, axis], after[0, axis] = stop - 0.001, stop + 0.001
            parts = [union(polygons(area & shapely.box(*half.ravel()))) for half in (before, after)]
            if all(part.area for part in parts) and (total := sum(p.envelope.area for p in parts)) < best - 0.01:
                best, halves = total, parts
    return [box for half in halves for box in boxes(half, cuts - 1)] or [whole]


def simplified(area: shapely.Polygon, tolerance: float) -> shapely.Polygon:
    def from_a_corner(line: shapely.LinearRing) -> np.ndarray:
        # Before GEOS 3.12 a ring's first point always survives. The farthest from the middle is a corner.
        xy = shapely.get_coordinates(line)[:-1]
        return np.roll(xy, -int(np.linalg.norm(xy - xy.mean(0), axis=1).round(6).argmax()), axis=0)

    shell, *holes = map(from_a_corner, shapely.get_rings(area))
    return shapely.Polygon(shell, holes).simplify(tolerance)


def outline(area: shapely.Geometry) -> shapely.Polygon:
    """The main part of a floor, counter-clockwise, without slivers or needless points, and no larger than it was."""
    parts = polygons(opened(closed(area, 0.002), 0.08))
    if not parts:
        return EMPTY
    floor = simplified(parts[0], 0.002)
    if shapely.get_num_coordinates(floor) <= 9:
        return shapely.geometry.polygon.orient(floor)
    posts = [boxed(h) for h in floor.interiors if len(h.coords) > 9 and shapely.Polygon(h).area < 1]
    # Chords cut a hollow curve short on the inside. Where they would leave the floor, the curve stays.
    floor = simplified(polygons(floor & simplified(floor, 0.015).buffer(0) - union(posts))[0], 0.002)
    if shapely.get_num_coordinates(floor) > 32 and (inset := polygons(grown(floor, -0.015))):
        coarse = simplified(inset[0], 0.015)
        if shapely.get_num_coordinates(coarse) < 0.7 * shapely.get_num_coordinates(floor):
            floor = coarse
    return shapely.geometry.polygon.orient(floor)


def covering(area: shapely.Geometry, least: float = 0.002) -> list[Ring]:
    """A few simple rings that together cover `area`, leaving out specks."""
    rings = []
    for part in polygons(area, least):
        box, hull = boxed(part), part.convex_hull
        if box.area < 1.1 * part.area + 0.03:
            rings.append(ring(box.exterior))
            continue
        if hull.area < 1.1 * part.area + 0.03:
            part = hull
        elif holes := [h for h in map(shapely.Polygon, part.interiors) if h.area > 0.3]:
            middle, reach = np.array(holes[0].representative_point().coords[0]), part.length
            half = rectangle(middle, main_axis(part), (0, reach), (-reach, reach))
            rings += covering(part & half, least) + covering(part - half, least)
            continue
        part = simplified(shapely.Polygon(part.exterior), 0.002)
        if len(part.exterior.coords) > 9:
            part = simplified(polygons(grown(simplified(part, 0.04), 0.04))[0], 0.002)
        rings.append(ring(shapely.geometry.polygon.orient(part).exterior))
    return rings
