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
CASING = 0.1  # its frame is labelled with it, and lies outside it
INSIDE, OUTSIDE = 0.45, 0.35  # how far from the edge of those labels the jamb is looked for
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
    sheet = own[(own[:, 1] > -FLUSH) & (own[:, 1] < 0.05)][:, [0, 2]]  # the wall's face, and the casings on it
    own, solid = own[flush][:, [0, 2]], cells.solid[flush]
    if np.count_nonzero((np.abs(own) < half + 0.2).all(1) & ~solid) < FEWEST_CELLS:
        return None
    edges = []
    for axis, side in product((0, 1), (-1, 1)):
        across = np.abs(own[:, 1 - axis]) < 0.8 * half[1 - axis]
        outer = _outer_edge(side * own[across, axis], solid[across], half[axis], 1.6 * half[1 - axis])
        beside = sheet[np.abs(sheet[:, 1 - axis]) < 0.7 * half[1 - axis]]
        edges.append(side * _jamb(side * beside[:, axis], beside[:, 1 - axis], outer))
    a, b = opening.center[:2] + np.outer(edges[:2], opening.along)
    return Element.between(opening.kind, a, b, *(opening.center[2] + np.array(edges[2:])))


def _outer_edge(outwards: np.ndarray, solid: np.ndarray, written: float, breadth: float) -> float:
    """Where the cells that are labelled as opening give way to wall, along a band of some `breadth`."""
    tried = written + np.arange(-min(SLACK, 0.6 * written), SLACK, STRIP)
    walls, frames = (np.histogram(outwards[kind], tried)[0] * STRIP / breadth for kind in (solid, ~solid))
    gains = 0.05 + 0.8 * np.minimum(frames, 1) - np.minimum(walls, 1)
    return float(tried[(np.append(0, gains.cumsum()) - 0.6 * ((tried - written) / 0.3) ** 2).argmax()])


def _jamb(outwards: np.ndarray, across: np.ndarray, outer: float) -> float:
    """Where the face ends, inside the casing. A leaf or a blind that lies flush hides that."""
    near = (outwards > outer - INSIDE) & (outwards < outer + OUTSIDE)
    rows, row = np.unique(across[near] // 0.1, return_inverse=True)
    innermost = np.full(len(rows), np.inf)
    np.minimum.at(innermost, row, outwards[near])
    if len(rows) >= 3 and (edge := float(np.median(innermost))) > outer - INSIDE + 1.5 * STRIP:
        return edge
    return outer - CASING
