"""Fitting the walls that were written to the points: their planes, and how far they run."""

import math
from dataclasses import replace

import numpy as np

from .corners import join
from .lines import SOLID, STEP, Evidence, Line, hidden, squared, steps_out
from .scene import Element

SHORTEST = 0.2
SPARSEST = 60  # cells to a metre of wall
NEAR = 0.045  # a point this close to a face lies on it


def _refitted(line: Line, points: np.ndarray) -> Line:
    """By least squares, to those of `points` that lie on it."""
    along, out = line.locate(points)
    near = (np.abs(out) < 0.15) & (along > line.start) & (along < line.end)
    if near.sum() < 8:
        return line
    middle, along, out, slope, shift = along[near].mean(), along[near], out[near], 0.0, 0.0
    for _ in range(3):
        on = np.abs(out - shift - slope * (along - middle)) < NEAR
        if on.sum() >= 8:
            x, y = along[on] - middle, out[on]
            slope = ((x - x.mean()) @ y + 0.3 * slope) / (x.var() * len(x) + 0.3)
            shift = y.mean() - slope * x.mean()
    length, through = line.end - line.start, line.axes @ (middle, line.offset + shift)
    doubt = math.degrees(0.03 / length) + 14 / (1 + 3 * length**4)  # a short face cannot prove that it is skew
    fitted = Line(squared(line.facing + math.atan(slope), doubt), 0, 0, 0)
    (start, end), _ = fitted.locate(np.array([line.at(line.start), line.at(line.end)]))
    return Line(fitted.facing, float(fitted.locate(through)[1]), start, end)


def _support(line: Line, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distance along the line, and whether it lies on it."""
    along, out = line.locate(evidence.points)
    agrees = evidence.normals @ line.axes[:, 1] > 0.5
    return along, agrees & np.where(evidence.solid, np.abs(out) < 1.5 * NEAR, (out < 0.1) & (out > -0.3))


def _run(line: Line, seed: float, evidence: Evidence) -> Line:
    """As far from `seed` as points go on, across gaps that are short, hidden, or within what was written."""
    along, on = _support(line, evidence)
    steps, counts = np.unique(along[on] // STEP, return_counts=True)
    if not len(steps := steps[counts >= 3] * STEP):
        return replace(line, end=line.start)
    gaps = [(steps[i] + STEP, steps[i + 1]) for i in np.flatnonzero(np.diff(steps) > 3.5 * STEP)]
    breaks = [
        (a, b)
        for a, b in gaps
        if steps_out(line, a, b, evidence)
        or not ((line.start < a - 0.2 and b + 0.2 < line.end) or hidden(line, a, b, evidence))
    ]
    start = max([steps[0], *(b for a, b in breaks if (a + b) / 2 < seed)])
    end = min([steps[-1] + STEP, *(a for a, b in breaks if (a + b) / 2 >= seed)])
    kept = along[on & (along >= start) & (along <= end)]
    return replace(line, start=float(kept.min()), end=float(kept.max()))


def _aimed(wall: Element, seed: np.ndarray, evidence: Evidence) -> Line | None:
    """The sheet of points that passes the place which was pointed at; along an axis, unless clearly not."""
    near = evidence.around(seed, 0.7)
    points = near.points[(near.normals @ wall.normal > 0.3) & near.solid, :2] - seed
    if len(points) < 8:
        return None
    facings = squared(wall.facing, 45) + np.radians(np.arange(-60, 61, 3))
    steps = (points @ np.array([np.cos(facings), np.sin(facings)]) / 0.02).round().astype(int).clip(-11, 11) + 11
    counts = np.array([np.convolve(np.bincount(column, minlength=23)[1:-1], (1, 1, 1), "same") for column in steps.T])
    odds = np.cos(facings - wall.facing).clip(0) ** 0.5 * np.where(np.arange(41) == 20, 1.15, 1)
    best, step = np.unravel_index((counts * odds[:, None]).argmax(), counts.shape)
    line = Line(float(facings[best]), 0, 0, 0)
    (middle, pointed), (_, offset) = line.locate(np.array([wall.center[:2], seed]))
    half = wall.size[0] / 2
    return Line(
        line.facing, offset + 0.02 * (step - 10), min(middle - half, pointed - 0.15), max(middle + half, pointed + 0.15)
    )


def _fitted(wall: Element, seed: np.ndarray, evidence: Evidence) -> Line | None:
    if not (line := _aimed(wall, seed, evidence)):
        return None
    facing = evidence.points[evidence.solid & (evidence.normals @ line.axes[:, 1] > 0.5)]
    line = _refitted(line, facing)
    for _ in range(2):
        line = _run(line, float(line.locate(seed)[0]), evidence)
        if line.end - line.start < SHORTEST / 2:
            return None
        line = _refitted(line, facing)
    return line


def _bridged(line: Line, start: float, end: float, evidence: Evidence) -> bool:
    if not 0.45 < end - start < 5:
        return end - start < 5
    local = evidence.around(line.at((start + end) / 2), 3.5)
    return hidden(line, start, end, local) and not steps_out(line, start, end, local)


def _absorbed(line: Line, lines: list[Line], evidence: Evidence) -> bool:
    """Whether a better line takes it in: one in its plane that touches it, or one that it skims as a curtain does."""
    ends = np.array([line.at(line.start), line.at(line.end)])
    for other in (other for other in lines if math.cos(line.facing - other.facing) > 0.85):
        (start, end), out = other.locate(ends)
        gap = max(other.start, start), min(other.end, end)
        shared = gap[1] - gap[0] > 0.6 * min(end - start, other.end - other.start)
        flush = math.cos(line.facing - other.facing) > 0.98 and np.abs(out).max() < (0.15 if shared else 0.07)
        if not flush and shared and math.cos(line.facing - other.facing) < 0.998 and np.abs(out).min() < 0.25:
            return True
        if flush and _bridged(other, gap[1], gap[0], evidence):
            other.start, other.end = min(other.start, start), max(other.end, end)
            return True
    return False


def _wall(line: Line, evidence: Evidence, ceiling: float) -> Element | None:
    along, out = line.locate(evidence.points)
    facing = evidence.normals @ line.axes[:, 1] > 0.5
    on = facing & (along > line.start) & (along < line.end) & (np.abs(out) < 0.1)
    if line.end - line.start < SHORTEST or on.sum() < 12:
        return None
    top, measured = float(np.quantile(evidence.points[on, 2], 0.995)), out[on & evidence.solid]
    wall = Element.between("wall", line.at(line.start), line.at(line.end), 0, top if top > ceiling + 0.3 else ceiling)
    return replace(wall, deviation=float(np.sqrt(np.mean(measured**2))) if len(measured) else None)


def fitted_walls(written: list[tuple[Element, np.ndarray]], evidence: Evidence, ceiling: float) -> list[Element]:
    """From walls and the places that were pointed at for them. The floor is at zero."""
    found, lines = [], list[Line]()
    for wall, seed in written:
        local = evidence.around(seed, wall.size[0] + 4)
        if line := _fitted(wall, seed, local):
            along, on = _support(line, local)
            cells = np.count_nonzero(on & (along > line.start) & (along < line.end))
            skew = abs(line.facing - squared(line.facing, 45)) > 0.08  # as often an open door, or a curtain
            if cells > (line.end - line.start) * (SOLID if skew else SPARSEST):
                found.append((cells / (1 + skew), line))
    for _, line in sorted(found, key=lambda each: -each[0]):
        if not _absorbed(line, lines, evidence):
            lines.append(line)
    join(lines, evidence)
    walls = (_wall(line, evidence.around(line.at(line.start), line.end - line.start + 1), ceiling) for line in lines)
    return [wall for wall in walls if wall]
