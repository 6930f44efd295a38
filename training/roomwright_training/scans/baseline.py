"""The classical baseline: fitted planes for walls, holes in them for openings, and clusters for furniture."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
import shapely
from scipy import ndimage

from roomwright.rooms.catalogue import item_of
from roomwright.scan.cells import clusters_of, one_a_cell
from roomwright.scan.cloud import some
from roomwright.scan.level import Levelled
from roomwright.scan.levelling.patches import planes_at
from roomwright.scan.scene import Element, Level, Scene
from roomwright.scan.vocabulary import FURNITURE

SPACING = 0.04  # of the points that are worked on
THICK = 0.05  # a plane's points lie within this of it
PIXEL = 0.08  # of a wall's elevation
RARE = {"urinal", "bathtub", "shower", "vanity", "washbasin", "kitchen island", "round table", "cooker", "plant"}
Piece = tuple[Element, np.ndarray]  # a box and its points


def classical(levelled: Levelled) -> Scene:
    """In the working frame."""
    fabric, pieces = _found(levelled)
    furniture: list[Element] = []
    for box, points in sorted(pieces, key=lambda piece: -len(piece[1])):
        shape = box.entity().footprint
        below = (other for other in furniture if other.bottom < box.top and box.bottom < other.top)
        if _is_furniture(box, points) and all((shape & o.entity().footprint).area < 0.7 * shape.area for o in below):
            furniture.append(box)
    return Scene((*fabric, *furniture), levelled.levels)


def classical_click(levelled: Levelled, point: np.ndarray) -> Element | None:
    """The cluster or the opening at a point of the working frame, even one too slight for `classical`."""
    fabric, pieces = _found(levelled)
    near = [(float(np.linalg.norm(points - point, axis=1).min()), box) for box, points in pieces]
    for opening in (element for element in fabric if element.kind != "wall"):
        beyond = np.abs(opening.local(point)) - np.divide(opening.size, 2)
        near.append((float(np.linalg.norm(beyond.clip(0))), opening))
    distance, element = min(near, key=lambda pair: pair[0], default=(math.inf, None))
    return element if distance < 0.25 else None


@lru_cache(maxsize=1)
def _found(levelled: Levelled) -> tuple[list[Element], list[Piece]]:
    fabric, pieces = [], []
    even = levelled.points[one_a_cell(levelled.points, SPACING)].astype(float)
    for level in levelled.levels:
        points = even[(even[:, 2] > level.floor - 0.1) & (even[:, 2] < level.ceiling + 0.1)]
        rise = np.abs((normals := planes_at(points, points)[0])[:, 2])
        faces = _faces(points[rise < 0.35], normals[rise < 0.35, :2], level, np.quantile(points[:, 2], 0.98))
        walls = _joined([_facing_in(face, points[rise > 0.9]) for face in faces])
        loose = (points[:, 2] > level.floor + 0.08) & (points[:, 2] < min(level.ceiling - 0.15, level.floor + 2.5))
        for wall in walls:
            local = wall.local(points)
            beside = np.abs(local[:, 0]) < wall.size[0] / 2 + 0.1
            loose &= ~(beside & (local[:, 1] < 0.08) & (local[:, 1] > -0.35))
            fabric += [wall, *_openings(wall, local[beside])]
        pieces += [(_box(part, level, walls), part) for part in _parts(points[loose], rise[loose] > 0.9, level)]
    return fabric, pieces


def _faces(points: np.ndarray, normals: np.ndarray, level: Level, top: float) -> Iterator[Element]:
    """RANSAC on upright surface, the largest plane first.

    A wall is a stretch of one that rises above the wardrobes, or above the tables where nothing lies behind it.
    """
    high, low = min(level.floor + 2.2, level.ceiling - 0.15, top - 0.2), level.floor + 1.2
    plan = points[some(len(points), 3000), :2]
    for _ in range(400):
        seeds = np.flatnonzero(points[:, 2] > low)
        if len(seeds) < 20:
            return
        seeds, judges = seeds[some(len(seeds), 60)], some(len(points), 8000)
        votes = [_on_plane(points[judges], normals[judges], points[seed, :2], normals[seed]).sum() for seed in seeds]
        seed = seeds[np.argmax(votes)]
        origin, normal = points[seed, :2], normals[seed]
        for _ in range(3):
            inliers = _on_plane(points, normals, origin, normal)
            if inliers.sum() > 10:
                origin = points[inliers, :2].mean(axis=0)
                normal = np.linalg.eigh(np.cov(points[inliers, :2].T))[1][:, 0]
        along = normal[::-1] * (1, -1)
        places, heights = (points[inliers, :2] - origin) @ along, points[inliers, 2]
        sides = (plan - origin) @ normal
        outermost = min(np.mean(sides > 0.2), np.mean(sides < -0.2)) < 0.03
        for first, last in _stretches(places, heights, low if outermost else high):
            yield Element.between("wall", origin + first * along, origin + last * along, level.floor, level.ceiling)
        left = ~_on_plane(points, normals, origin, normal, 1.5 * THICK)
        left[seed] = False
        points, normals = points[left], normals[left]


def _on_plane(
    points: np.ndarray, normals: np.ndarray, origin: np.ndarray, normal: np.ndarray, thick: float = THICK
) -> np.ndarray:
    return (np.abs((points[:, :2] - origin) @ normal) < thick) & (np.abs(normals @ normal) > 0.85)


def _stretches(places: np.ndarray, heights: np.ndarray, high: float) -> Iterator[tuple[float, float]]:
    """The runs of a plane's points that rise above `high` for a third of their length, and are no mere scatter."""
    order = np.argsort(places)
    for run in np.split(order, np.flatnonzero(np.diff(places[order]) > 0.7) + 1):
        if len(run) > 40:
            first, last = np.quantile(places[run], [0.003, 0.997])
            tall = len(np.unique(places[run][heights[run] > high] // 0.1)) * 0.1
            rise = np.ptp(np.quantile(heights[run], [0.1, 0.9]))
            filled = len(np.unique(places[run] // 0.2 + 1j * (heights[run] // 0.2))) * 0.2**2
            solid = filled > 0.5 * (last - first) * np.ptp(heights[run])
            if last - first > 0.35 and tall > (last - first) / 3 and rise > 0.8 and solid:
                yield first, last


def _facing_in(wall: Element, lying: np.ndarray) -> Element:
    """Floor and ceiling run up to a wall's front, and stop there."""
    along, before, _ = wall.local(lying).T
    near = before[(np.abs(along) < wall.size[0] / 2) & (np.abs(before) < 1)]
    return (
        wall
        if np.sum(np.sign(near) * np.exp(-np.abs(near) / 0.3)) >= 0
        else replace(wall, facing=wall.facing + math.pi)
    )


def _joined(walls: list[Element]) -> list[Element]:
    """Each end runs on to the wall that it nearly meets."""
    joined = []
    for wall in walls:
        ends = wall.ends
        for end in ends:
            steps = []
            for other in (other for other in walls if abs(other.normal @ wall.along) > 0.4):
                step = (other.center[:2] - end) @ other.normal / (wall.along @ other.normal)
                if abs((end + step * wall.along - other.center[:2]) @ other.along) < other.size[0] / 2 + 0.7:
                    steps.append(step)
            if abs(step := min(steps, key=abs, default=1.0)) < min(0.7, wall.size[0] / 2):
                end += step * wall.along
        joined.append(Element.between("wall", ends[0], ends[1], wall.bottom, wall.top))
    return joined


def _openings(wall: Element, local: np.ndarray) -> Iterator[Element]:
    """Rectangles of a wall's elevation that have no points, and no furniture before them to account for it."""
    width, _, height = wall.size
    edges = [np.linspace(-extent / 2, extent / 2, max(round(extent / PIXEL), 1) + 1) for extent in (width, height)]

    def covered(near: float, far: float) -> np.ndarray:
        within = (local[:, 1] > near) & (local[:, 1] < far)
        return np.histogram2d(local[within, 0], local[within, 2], edges)[0] > 0

    solid, hidden = covered(-0.035, 0.1), covered(0.1, 0.8)
    labels, _ = ndimage.label(ndimage.binary_opening(~solid, np.ones((4, 4))))
    for label, (columns, rows) in enumerate(ndimage.find_objects(labels), 1):
        hole = labels[columns, rows] == label
        left, right = edges[0][[columns.start, columns.stop]] + (-PIXEL / 2, PIXEL / 2)
        bottom, top = edges[1][[rows.start, rows.stop]] + height / 2 + (-PIXEL / 2, PIXEL / 2)
        if hole.mean() < 0.7 or hidden[columns, rows][hole].mean() > 0.4 or not solid[columns, rows.stop :].any():
            continue
        a, b = wall.center[:2] + np.outer((left, right), wall.along)
        if bottom < 0.25 and 1.8 < top < 2.6 and 0.55 < right - left < 2:
            yield Element.between("door", a, b, wall.bottom, wall.bottom + top)
        elif bottom > 0.25 and top > 1.6 and min(right - left, top - bottom) > 0.45:
            yield Element.between("window", a, b, wall.bottom + bottom, wall.bottom + top)


def _parts(points: np.ndarray, lying: np.ndarray, level: Level) -> Iterator[np.ndarray]:
    """First what lies under and on each large top, which parts a table from its chairs; then Euclidean clusters."""
    free = np.ones(len(points), bool)
    low = np.flatnonzero(lying & (points[:, 2] > level.floor + 0.3) & (points[:, 2] < level.floor + 1.1))
    for top in _clusters(points[low] * (1, 1, 2), 0.06, 0.4 / SPACING**2):
        top = points[low[top][free[low[top]]]]
        if len(top) > 0.4 / SPACING**2:
            height = np.median(top[:, 2])
            outline = shapely.oriented_envelope(shapely.multipoints(top[:, :2]))
            seat = height < level.floor + 0.62  # a bed or a sofa, with its head or back
            under = shapely.contains_xy(outline.buffer(0.22 if seat else 0.06, join_style="mitre"), *points[:, :2].T)
            own = free & under & (points[:, 2] < height + (0.6 if seat else 0.08))
            free &= ~own
            yield points[own]
    rest = points[free]
    yield from (rest[cluster] for cluster in _clusters(rest, 0.06, 15))


def _clusters(points: np.ndarray, size: float, fewest: float) -> list[np.ndarray]:
    """Their indices, from the largest."""
    if not len(points):
        return []
    labels = clusters_of(points, size)
    counts = np.bincount(labels)
    return [np.flatnonzero(labels == label) for label in np.argsort(-counts, kind="stable") if counts[label] >= fewest]


def _box(points: np.ndarray, level: Level, walls: list[Element]) -> Element:
    """The smallest upright box, square to the walls if that is nearly as small, with its back to the nearest wall."""
    angles = np.radians(np.arange(0, 90, 3))
    turned = (points[:, 0] + 1j * points[:, 1]) * np.exp(-1j * angles)[:, None]
    low, high = np.quantile(np.stack([turned.real, turned.imag]), [0.005, 0.995], axis=2)
    best = np.argmin((high - low + 0.02).prod(axis=0) * np.where(angles, 1.15, 1))
    middle = complex(*(low + high)[:, best] / 2) * np.exp(1j * angles[best])
    extents = np.maximum((high - low)[:, best], 0.05)
    bottom, top = points[:, 2].min(), points[:, 2].max()
    bottom = level.floor if bottom < level.floor + 0.45 or top < level.floor + 1 else bottom
    center = middle.real, middle.imag, float(bottom + top) / 2
    wall = min(walls, key=lambda w: shapely.LineString(w.ends).distance(shapely.Point(center[:2])), default=None)
    options = []
    for quarter in range(4):
        facing = float(angles[best] + quarter * math.pi / 2)
        size = float(extents[1 - quarter % 2]), float(extents[quarter % 2]), float(top - bottom)
        misfit, category = _likest(size, bottom - level.floor)
        away = math.cos(facing - wall.facing) if wall else 0
        options.append((misfit - 0.1 * away, Element("furniture", center, size, facing, category)))
    return min(options, key=lambda option: option[0])[1]


def _likest(size: tuple[float, float, float], elevation: float) -> tuple[float, str]:
    """The category whose sizes come nearest, and by how much they miss."""
    return min(
        (
            float(np.abs(np.log((np.add(size, 0.1)) / np.add(usual, 0.1))).sum() + abs(elevation - item_of(name).z))
            + 0.4 * (name in RARE),
            name,
        )
        for name in FURNITURE
        for usual in item_of(name).sizes
    )


def _is_furniture(box: Element, points: np.ndarray) -> bool:
    width, depth, height = box.size
    return len(points) * SPACING**2 > 0.3 and min(width, depth) > 0.22 and height > 0.3 and width * depth < 8
