"""Fitting openings and furniture among the walls, and outlining the floor that was seen."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import shapely

from ..rooms.room import Ring
from .lines import Evidence, near, squared
from .pieces import local
from .scene import Element, seated, shared_volume
from .sense import named, turned_from, usable

HUNG = ("tv", "wall cabinet", "urinal", "washbasin")
FEWEST_CELLS = 8
SLACK = 0.6  # how far an opening's edge may move
CASING = 0.03  # its frame is labelled with it, and lies outside it
PLAN_CELL = 0.2


def trued(opening: Element, points: np.ndarray, solid: np.ndarray) -> Element | None:
    """With each edge where wall gives way to opening, if the points show that. `solid` ones are wall."""
    rows = near(points, opening.center, opening.size[0] / 2 + 1)
    own, solid, half = local(opening, points[rows]), solid[rows], np.array(opening.size)[[0, 2]] / 2
    flush = np.where(solid, np.abs(own[:, 1]) < 0.05, (own[:, 1] > -0.4) & (own[:, 1] < 0.12))
    own, solid = own[flush][:, [0, 2]], solid[flush]
    if np.count_nonzero((np.abs(own) < half + 0.2).all(1) & ~solid) < FEWEST_CELLS:
        return None
    edges = []
    for axis, side in product((0, 1), (-1, 1)):
        across = np.abs(own[:, 1 - axis]) < 0.8 * half[1 - axis]
        tried = half[axis] + np.arange(-min(SLACK, 0.6 * half[axis]), SLACK, 0.05)
        walls, frames = (np.histogram(side * own[across & kind, axis], tried)[0] for kind in (solid, ~solid))
        full = 1.6 * half[1 - axis] / 0.05  # cells in a strip that is all wall
        gains = 0.05 + 0.8 * np.minimum(frames / full, 1) - np.minimum(walls / full, 1)
        worth = np.append(0, gains.cumsum()) - 0.6 * ((tried - half[axis]) / 0.3) ** 2
        edges.append(side * (tried[worth.argmax()] - CASING))
    a, b = opening.center[:2] + np.outer(edges[:2], opening.along)
    return Element.between(opening.kind, a, b, *(opening.center[2] + np.array(edges[2:])))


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


def settled(piece: Element, walls: list[Element]) -> Element:
    """On the floor and clear of the walls."""
    piece = replace(standing(piece), facing=squared(piece.facing, 3))
    for wall in walls:
        if math.dist(wall.center[:2], piece.center[:2]) < (wall.size[0] + max(piece.size[:2])) / 2 + 0.5:
            piece = turned_from(_clear_of(piece, wall), wall)
    return named(piece)


def fitted_openings(openings: list[Element], walls: list[Element], evidence: Evidence) -> list[Element]:
    """Each in a wall and on points, and none across an earlier one."""
    kept: list[Element] = []
    for written in openings:
        inset = seated(standing(written), walls)
        exact = inset and trued(inset, evidence.points, evidence.solid)
        opening = exact and seated(standing(exact), walls)
        if (
            opening
            and usable(opening)
            and not any(o.normal @ opening.normal > 0.9 and shared_volume(o, opening) > 0.1 for o in kept)
        ):
            kept.append(opening)
    return kept


def outlines_of(points: np.ndarray) -> tuple[Ring, ...]:
    """Roughly where points lie in plan."""
    cells = np.unique((points[:, :2] // PLAN_CELL) @ np.array([1, 1j]))
    area = shapely.coverage_union_all(shapely.box(cells.real, cells.imag, cells.real + 1, cells.imag + 1))
    parts = shapely.get_parts(shapely.simplify(area, 0.5))
    rings = (shapely.get_coordinates(part.exterior)[:-1] * PLAN_CELL for part in parts if part.area > 12)
    return tuple(tuple(map(tuple, ring.tolist())) for ring in rings)
