"""Fitting the walls that were written to the points: their planes, and how far they run."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..cells import one_a_cell
from ..scene import Element, neighbours
from .corners import join
from .lines import SOLID, STEP, Cells, Evidence, Line, squared

SHORTEST = 0.2
SPARSEST = 60  # cells to a metre of wall
CONVINCING, LONG = 200, 1.0  # cells to a metre, and metres, of a face that was not written
EXPLAINED = 0.25  # so near a face, cells are no sign of another; nor is a pane twice as far behind it
FEWEST = 8  # cells that give a direction
NEAR = 0.045  # a point this close to a face lies on it
BAND = 0.8  # how far to its sides a line may swing while it is fitted
BEYOND = 4.0  # how much farther than its written length a face is followed from where it was pointed at
WIDEST_GAP = 5.0  # that furniture may hide in a face
PARTITIONS = 0.07, 0.21  # the thinnest, and the thickest whose faces one token may hold
SWINGS = np.radians(np.arange(-60, 61, 3))  # from the nearest axis
SHIFT, SHIFTS = 0.02, 10  # a face is looked for in so many steps before and behind where it was pointed at


def fitted_walls(written: list[tuple[Element, np.ndarray]], evidence: Evidence, ceiling: float) -> list[Element]:
    """From walls and the places that were pointed at for them."""
    found = [fitted for wall, seed in written if (fitted := _fitted(wall, seed, evidence))]
    lines = _distinct([line for _, line in sorted(found, key=lambda each: -each[0])], evidence)
    lines = _distinct([*lines, *_unwritten(lines, evidence)], evidence)
    return [wall for line in join(lines, evidence) if (wall := _wall(line, evidence, ceiling))]


def _unwritten(lines: list[Line], evidence: Evidence) -> Iterator[Line]:
    """Faces that the labels show and the script left out, as it may a knee wall or a very long one."""
    free = evidence.solid.copy()

    def explain(line: Line) -> None:
        rows = evidence.nearby.around(line.ends, 2 * EXPLAINED)
        (along, out), alike = line.locate(evidence.points[rows]), evidence.normals[rows] @ line.normal > 0.5
        beside = (along > line.start - EXPLAINED) & (along < line.end + EXPLAINED)
        free[rows[beside & (out < EXPLAINED) & (out > -EXPLAINED * (1 + alike))]] = False

    for line in lines:
        explain(line)
    seeds = np.flatnonzero(free)
    for seed in seeds[one_a_cell(evidence.points[seeds, :2], 0.5)]:
        at = evidence.points[seed, :2]
        rows = evidence.nearby.around(at, 0.25)
        if len(rows := rows[free[rows]]) > 0.5 * CONVINCING:
            x, y = evidence.normals[rows].mean(axis=0)
            found = _fitted(Element("wall", (at[0], at[1], 0), (0.5, 0, 0), math.atan2(y, x)), at, evidence)
            if found and found[1].length > LONG and found[0] > CONVINCING * found[1].length:
                explain(found[1])
                yield found[1]


def _fitted(wall: Element, seed: np.ndarray, evidence: Evidence) -> tuple[float, Line] | None:
    """With how well the points support it."""
    if not (line := _aimed(wall, seed, evidence.around(seed, 0.7))):
        return None
    reach = wall.size[0] + BEYOND
    cells = evidence.around(line.between(*line.locate(seed)[0] + (-reach, reach)), BAND)
    facing = cells.points[cells.solid & cells.agree_with(line)]
    line = _refitted(line, facing)
    line = _foremost(line, facing)
    for _ in range(2):
        line = _run(line, float(line.locate(seed)[0]), _support(line, cells), evidence)
        if line.length < SHORTEST / 2:
            return None
        line = _refitted(line, facing)
    along = _support(line, cells)
    count = np.count_nonzero((along > line.start) & (along < line.end))
    skew = abs(line.facing - squared(line.facing, 45)) > 0.08  # as often an open door, or a curtain
    return (count / (1 + skew), line) if count > line.length * (SOLID if skew else SPARSEST) else None


def _aimed(wall: Element, seed: np.ndarray, cells: Cells) -> Line | None:
    """The sheet of points that passes the place which was pointed at; along an axis, unless clearly not."""
    points = cells.points[(cells.normals @ wall.normal > 0.3) & cells.solid, :2] - seed
    if len(points) < FEWEST:
        return None
    facings = squared(wall.facing, 45) + SWINGS
    steps = (points @ np.array([np.cos(facings), np.sin(facings)]) / SHIFT).round().astype(int) + SHIFTS + 1
    counts = [np.bincount(column, minlength=2 * SHIFTS + 3)[1:-1] for column in steps.clip(0, 2 * SHIFTS + 2).T]
    odds = np.cos(facings - wall.facing).clip(0) ** 0.5 * np.where(SWINGS == 0, 1.15, 1)
    scores = np.array([np.convolve(row, (1, 1, 1), "same") for row in counts]) * odds[:, None]
    best, step = np.unravel_index(scores.argmax(), scores.shape)
    facing, half = float(facings[best]), wall.size[0] / 2
    (middle, pointed), (_, offset) = Line(facing).locate(np.array([wall.center[:2], seed]))
    start, end = min(middle - half, pointed - 0.15), max(middle + half, pointed + 0.15)
    return Line(facing, offset + SHIFT * (step - SHIFTS), start, end)


def _refitted(line: Line, points: np.ndarray) -> Line:
    """By least squares, to those of `points` that lie on it."""
    along, out = line.locate(points)
    near = (np.abs(out) < 0.15) & (along > line.start) & (along < line.end)
    if near.sum() < FEWEST:
        return line
    middle, slope, shift = along[near].mean(), 0.0, 0.0
    along, out = along[near] - middle, out[near]
    for _ in range(3):
        on = np.abs(out - shift - slope * along) < NEAR
        if on.sum() >= FEWEST:
            x, y = along[on], out[on]
            slope = ((x - x.mean()) @ y + 0.3 * slope) / (x.var() * len(x) + 0.3)
            shift = y.mean() - slope * x.mean()
    doubt = math.degrees(0.03 / line.length) + 14 / (1 + 3 * line.length**4)  # a short face cannot prove a skew
    fitted = Line(squared(line.facing + math.atan(slope), doubt))
    (start, end), _ = fitted.locate(line.ends)
    return Line(fitted.facing, float(fitted.locate(line.axes @ (middle, line.offset + shift))[1]), start, end)


def _foremost(line: Line, points: np.ndarray) -> Line:
    """Both faces of a partition may share their tokens, and the line may have settled on the next room's."""
    along, out = line.locate(points)
    out = out[(along > line.start) & (along < line.end)]
    own, shifts = np.count_nonzero(np.abs(out) < NEAR / 2), np.arange(*PARTITIONS, SHIFT / 2)
    counts = np.count_nonzero(np.abs(out - shifts[:, None]) < NEAR / 2, axis=1)
    if counts.max() <= 0.6 * own:
        return line
    return _refitted(replace(line, offset=line.offset + shifts[counts.argmax()]), points)


def _support(line: Line, cells: Cells) -> np.ndarray:
    """How far along the line those cells are that lie on it."""
    along, out = line.locate(cells.points)
    return along[cells.agree_with(line) & np.where(cells.solid, np.abs(out) < 1.5 * NEAR, (out < 0.1) & (out > -0.3))]


def _run(line: Line, seed: float, along: np.ndarray, evidence: Evidence) -> Line:
    """As far from `seed` as its support goes on, across gaps that are short, hidden, or within what was written."""
    steps, counts = np.unique(along // STEP, return_counts=True)
    if not len(steps := steps[counts >= 3] * STEP):
        return replace(line, end=line.start)
    gaps = [(steps[i] + STEP, steps[i + 1]) for i in np.flatnonzero(np.diff(steps) > 3.5 * STEP)]
    written = {(a, b) for a, b in gaps if line.start < a - 0.2 and b + 0.2 < line.end}
    breaks = [g for g in gaps if evidence.steps_out(line, *g) or not (g in written or evidence.hides(line, *g))]
    start = max([steps[0], *(b for a, b in breaks if (a + b) / 2 < seed)])
    end = min([steps[-1] + STEP, *(a for a, b in breaks if (a + b) / 2 >= seed)])
    kept = along[(along >= start) & (along <= end)]
    return replace(line, start=float(kept.min()), end=float(kept.max()))


def _distinct(lines: list[Line], evidence: Evidence) -> list[Line]:
    """Better lines come first, and take in the later ones that repeat them or carry them on."""
    faces = [line.face(1) for line in lines]
    homes: list[int] = []  # for each line, the one that holds it
    for index, near in enumerate(neighbours(faces, faces, WIDEST_GAP)):
        rivals = sorted({homes[other] for other in near if other < index})
        homes.append(next((rival for rival in rivals if _absorbs(lines[rival], lines[index], evidence)), index))
    return [lines[index] for index in sorted(set(homes))]


def _absorbs(line: Line, other: Line, evidence: Evidence) -> bool:
    """Whether the other lies in its plane and touches it, when it grows; or only skims it, as a curtain does."""
    if (agreement := math.cos(line.facing - other.facing)) <= 0.85:
        return False
    (start, end), out = line.locate(other.ends)
    low, high = min(line.end, end), max(line.start, start)  # of the gap between them
    shared = low - high > 0.6 * min(end - start, line.length)
    if agreement <= 0.98 or np.abs(out).max() >= (0.15 if shared else 0.07):
        return bool(shared and agreement < 0.998 and np.abs(out).min() < 0.25)
    if high - low >= WIDEST_GAP:
        return False
    if high - low > 0.45 and (not evidence.hides(line, low, high) or evidence.steps_out(line, low, high)):
        return False
    line.start, line.end = min(line.start, start), max(line.end, end)
    return True


def _wall(line: Line, evidence: Evidence, ceiling: float) -> Element | None:
    cells = evidence.around(line.ends, 0.1)
    along, out = line.locate(cells.points)
    on = cells.agree_with(line) & (along > line.start) & (along < line.end) & (np.abs(out) < 0.1)
    if line.length < SHORTEST or on.sum() < 12:
        return None
    top, measured = float(np.quantile(cells.points[on, 2], 0.995)), out[on & cells.solid]
    wall = line.face(top if top > ceiling + 0.3 else ceiling)
    return replace(wall, deviation=float(np.sqrt(np.mean(measured**2))) if len(measured) else None)
