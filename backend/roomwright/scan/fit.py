"""Fitting what was written to the points and to the walls, and dropping what no points support."""

import math
from dataclasses import replace

import numpy as np
import shapely

from ..rooms.room import Ring
from .scene import Element, seated
from .walls import squared

HUNG = ("tv", "wall cabinet", "urinal", "washbasin")
FEWEST_CELLS = 8
PLAN_CELL = 0.2


def _inside(element: Element, points: np.ndarray, margin: float) -> np.ndarray:
    offsets = points - element.center
    own = np.column_stack([offsets[:, :2] @ element.along, offsets[:, :2] @ element.normal, offsets[:, 2]])
    return (np.abs(own) < np.array(element.size) / 2 + margin).all(1)


def supported(element: Element, points: np.ndarray) -> bool:
    return int(_inside(element, points, 0.05 if element.category else 0.2).sum()) >= FEWEST_CELLS


def standing(element: Element) -> Element:
    """On the floor, which is at zero, unless it is well above it."""
    hung = element.kind == "window" or element.category in HUNG
    if element.kind != "door" and element.bottom > (0.03 if hung else 0.3):
        return element
    height = max(element.top, 0.05)
    return replace(element, center=(*element.center[:2], height / 2), size=(*element.size[:2], height))


def _clear_of(piece: Element, wall: Element) -> Element:
    """Square to a wall that it nearly stands against, and cut back to its face."""
    corners = piece.entity().corners - wall.center[:2]
    along, out = corners @ wall.along, corners @ wall.normal
    shared = min(along.max(), wall.size[0] / 2) - max(along.min(), -wall.size[0] / 2)
    skew = math.remainder(wall.facing - piece.facing, math.pi / 2)
    if shared < 0.15 or not -0.25 < out.min() < 0.04 or out.mean() < 0 or abs(skew) > math.radians(7):
        return piece
    piece = replace(piece, facing=piece.facing + skew)
    side = int(abs(piece.normal @ wall.normal) > 0.5)
    size, gap = list(piece.size), out.mean() - piece.size[side] / 2
    size[side] = max(size[side] + gap, 0.04)
    x, y = piece.center[:2] + wall.normal * (size[side] / 2 - out.mean())
    return replace(piece, center=(float(x), float(y), piece.center[2]), size=(float(size[0]), float(size[1]), size[2]))


def fitted(element: Element, walls: list[Element]) -> Element | None:
    """A door, a window or a piece among fitted walls. An opening needs a wall."""
    if element.kind != "furniture":
        return seated(standing(element), walls)
    piece = replace(standing(element), facing=squared(element.facing, 3))
    for wall in walls:
        if math.dist(wall.center[:2], piece.center[:2]) < (wall.size[0] + max(piece.size[:2])) / 2 + 0.5:
            piece = _clear_of(piece, wall)
    return piece


def outlines_of(points: np.ndarray) -> tuple[Ring, ...]:
    """Roughly where points lie in plan."""
    cells = np.unique((points[:, :2] // PLAN_CELL) @ np.array([1, 1j]))
    area = shapely.coverage_union_all(shapely.box(cells.real, cells.imag, cells.real + 1, cells.imag + 1))
    parts = shapely.get_parts(shapely.simplify(area, 0.5))
    rings = (shapely.get_coordinates(part.exterior)[:-1] * PLAN_CELL for part in parts if part.area > 12)
    return tuple(tuple(map(tuple, ring.tolist())) for ring in rings)
