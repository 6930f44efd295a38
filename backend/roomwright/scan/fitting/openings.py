"""Fitting the doors and windows that were written into their walls, and to their points."""

from itertools import product, repeat

import numpy as np

from ..cells import one_a_cell
from ..scene import OFF_WALL, Element, neighbours, seated, shared_volume
from .lines import Evidence
from .sense import standing

FEWEST_CELLS = 8
SLACK = 0.6  # how far an edge may move
STRIP = 0.05  # and in what steps
CASING = 0.03  # its frame is labelled with it, and lies outside it
FLUSH, DEEPEST = 0.025, 0.45  # a reveal lies between these, behind the face
SMALLEST = {"door": (0.5, 1.5), "window": (0.3, 0.3)}  # width and height


def fitted_openings(written: list[Element], walls: list[Element], evidence: Evidence) -> list[Element]:
    """Each in a wall and on points, and none across an earlier one."""
    hosts = ([walls[index] for index in near] for near in neighbours(written, walls, OFF_WALL + SLACK))
    found = list(filter(None, map(_fitted, written, hosts, repeat(evidence))))
    kept: dict[int, Element] = {}
    for index, (opening, near) in enumerate(zip(found, neighbours(found, found, 0.1), strict=True)):
        if not any(_repeats(opening, kept[other]) for other in near if other in kept):
            kept[index] = opening
    return list(kept.values())


def _repeats(opening: Element, other: Element) -> bool:
    return opening.normal @ other.normal > 0.9 and shared_volume(opening, other) > 0.1


def _fitted(written: Element, walls: list[Element], evidence: Evidence) -> Element | None:
    inset = seated(standing(written), walls)
    exact = inset and _trued(inset, evidence)
    opening = exact and seated(standing(exact), walls)
    width, height = SMALLEST[written.kind]
    if not opening or opening.size[0] < width or opening.size[2] < height:
        return None
    return None if opening.kind == "window" and _is_flat(opening, evidence) else opening


def _is_flat(window: Element, evidence: Evidence) -> bool:
    """Whether it shows neither a hole nor a reveal, like a TV or a board."""
    along, out, up = window.local(evidence.around(window.ends, DEEPEST).points).T
    margin = np.maximum(np.abs(along) - window.size[0] / 2, np.abs(up) - window.size[2] / 2)

    def covered(among: np.ndarray) -> float:
        return len(one_a_cell(np.column_stack([along, up])[among], 0.1)) * 0.1**2 / (window.size[0] * window.size[2])

    sheet, behind = (out >= -FLUSH) & (out < 0.15), (out < -FLUSH) & (out > -DEEPEST)
    return covered(sheet & (margin < -0.05)) > 0.65 and covered(behind & (margin < 0.08)) < 0.1


def _trued(opening: Element, evidence: Evidence) -> Element | None:
    """With each edge where wall gives way to opening, if the points show that."""
    cells = evidence.around(opening.ends, 1)
    own, half = opening.local(cells.points), np.array(opening.size)[[0, 2]] / 2
    flush = np.where(cells.solid, np.abs(own[:, 1]) < 0.05, (own[:, 1] > -0.4) & (own[:, 1] < 0.12))
    own, solid = own[flush][:, [0, 2]], cells.solid[flush]
    if np.count_nonzero((np.abs(own) < half + 0.2).all(1) & ~solid) < FEWEST_CELLS:
        return None
    edges = []
    for axis, side in product((0, 1), (-1, 1)):
        across = np.abs(own[:, 1 - axis]) < 0.8 * half[1 - axis]
        tried = half[axis] + np.arange(-min(SLACK, 0.6 * half[axis]), SLACK, STRIP)
        walls, frames = (np.histogram(side * own[across & kind, axis], tried)[0] for kind in (solid, ~solid))
        full = 1.6 * half[1 - axis] / STRIP  # cells in a strip that is all wall
        gains = 0.05 + 0.8 * np.minimum(frames / full, 1) - np.minimum(walls / full, 1)
        worth = np.append(0, gains.cumsum()) - 0.6 * ((tried - half[axis]) / 0.3) ** 2
        edges.append(side * (tried[worth.argmax()] - CASING))
    a, b = opening.center[:2] + np.outer(edges[:2], opening.along)
    return Element.between(opening.kind, a, b, *(opening.center[2] + np.array(edges[2:])))
