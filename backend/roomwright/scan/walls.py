"""Fitting the walls that were written to the points: their planes, how far they run, and their corners."""

import math
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from .scene import Element

STEP = 0.1  # along a wall
SHORTEST = 0.2
COVER, SKEW_COVER = 60, 400  # cells to a metre of wall; a skew one is as often an open door or a curtain
NEAR = 0.045  # a point this close to a face lies on it


@dataclass(frozen=True)
class Evidence:
    """Cells that were labelled as wall or opening, and cells that may hide a wall."""

    points: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 2): where the network takes the wall there to face
    solid: np.ndarray  # (n,): wall, and not an opening, whose frame and leaf stand off the face
    cover: np.ndarray  # (m, 3)

    def around(self, at: np.ndarray, reach: float) -> "Evidence":
        near, covering = (np.abs(points[:, :2] - at).max(1) < reach for points in (self.points, self.cover))
        return Evidence(self.points[near], self.normals[near], self.solid[near], self.cover[covering])


@dataclass
class Line:
    """A face: the points p with normal . p = offset, from `start` to `end` along it."""

    facing: float
    offset: float
    start: float
    end: float

    @property
    def axes(self) -> np.ndarray:
        """(2, 2): takes points to their distance along it, and along its normal."""
        cos, sin = math.cos(self.facing), math.sin(self.facing)
        return np.array([[sin, cos], [-cos, sin]])

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        along, out = (points[..., :2] @ self.axes).T
        return along, out - self.offset

    def at(self, along: float) -> np.ndarray:
        return self.axes @ (along, self.offset)


def squared(facing: float, within: float) -> float:
    """On the nearest axis, if it is within so many degrees of it.

    >>> squared(0.02, 2), squared(0.2, 2)
    (0.0, 0.2)
    """
    nearest = round(facing / (math.pi / 2)) * math.pi / 2
    return nearest if abs(nearest - facing) < math.radians(within) else facing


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
    fitted = Line(squared(line.facing + math.atan(slope), math.degrees(0.03 / length) + 2 / (1 + length**2)), 0, 0, 0)
    (start, end), _ = fitted.locate(np.array([line.at(line.start), line.at(line.end)]))
    return Line(fitted.facing, float(fitted.locate(through)[1]), start, end)


def _support(line: Line, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distance along the line, and whether it lies on it."""
    along, out = line.locate(evidence.points)
    agrees = evidence.normals @ line.axes[:, 1] > 0.5
    return along, agrees & np.where(evidence.solid, np.abs(out) < 1.5 * NEAR, (out < 0.1) & (out > -0.3))


def _hidden(line: Line, start: float, end: float, evidence: Evidence) -> bool:
    """Whether something stands before nearly all of a stretch."""
    along, out = line.locate(evidence.cover)
    before = (along > start) & (along < end) & (out > -0.05) & (out < 0.8) & (evidence.cover[:, 2] > 0.6)
    return len(np.unique(along[before] // STEP)) * STEP > 0.7 * (end - start)


def _steps_out(line: Line, start: float, end: float, evidence: Evidence) -> bool:
    """Whether another face stands before a stretch, as a chimney breast does."""
    along, out = line.locate(evidence.points)
    before = (along > start) & (along < end) & (out > 0.1) & (out < 0.9) & evidence.solid
    return int((before & (evidence.normals @ line.axes[:, 1] > 0.5)).sum()) > SKEW_COVER * (end - start)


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
        if _steps_out(line, a, b, evidence)
        or not ((line.start < a - 0.2 and b + 0.2 < line.end) or _hidden(line, a, b, evidence))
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


def _absorbed(line: Line, lines: list[Line], evidence: Evidence) -> bool:
    """Make it part of a better line in the same plane, if one touches it. One that only skims such a line, as a
    curtain does, goes."""
    ends = np.array([line.at(line.start), line.at(line.end)])
    for other in lines:
        (start, end), out = other.locate(ends)
        gap = max(other.start, start), min(other.end, end)
        shared = gap[1] - gap[0] > 0.6 * min(end - start, other.end - other.start)
        flush = math.cos(line.facing - other.facing) > 0.98 and np.abs(out).max() < (0.15 if shared else 0.07)
        if not flush and shared and 0.85 < math.cos(line.facing - other.facing) < 0.998 and np.abs(out).min() < 0.25:
            return True
        bridged = gap[0] - gap[1] < 0.45 or (
            flush and _hidden(other, *gap[::-1], evidence) and not _steps_out(other, *gap[::-1], evidence)
        )
        if flush and bridged:
            other.start, other.end = min(other.start, start), max(other.end, end)
            return True
    return False


def _reach(line: Line, to: float, forwards: bool, evidence: Evidence) -> float:
    """What it costs to move an end to `to`; infinite where it may not be moved so far."""
    end = line.end if forwards else line.start
    growth = (to - end) * (1 if forwards else -1)
    if growth < -min(0.3, (line.end - line.start) / 2):
        return math.inf
    hidden = 0.45 < growth < 3.5 and _hidden(line, min(end, to), max(end, to), evidence)
    return abs(growth) if growth <= 0.45 else 0.45 + growth / 10 if hidden else growth if growth < 0.8 else math.inf


def _jog(a: Line, b: Line) -> Line | None:
    """The short face between two that run on one after the other, a step apart."""
    along, out = a.locate(b.at(b.start))
    if math.cos(a.facing - b.facing) < 0.99 or abs(along - a.end) > 0.3 or not 0.05 < abs(out) < 0.7:
        return None
    a.end = float(a.end + along) / 2
    b.start = float(b.locate(a.at(a.end))[0])
    jog = Line(a.facing + math.copysign(math.pi / 2, out), 0, 0, 0)
    (start, end), (offset, _) = jog.locate(np.array([a.at(a.end), b.at(b.start)]))
    return Line(jog.facing, offset, start, end)


def _join(lines: list[Line], evidence: Evidence) -> None:
    """Faces run counter-clockwise round their room, so at a corner one's end meets the next one's start."""
    corners = []
    for i, a in enumerate(lines):
        local = evidence.around(a.at(a.end), 4.5)
        for j, b in enumerate(lines):
            if abs(math.sin(a.facing - b.facing)) > 0.15 and math.dist(a.at(a.end), b.at(b.start)) < 3.6:
                corner = np.linalg.solve([a.axes[:, 1], b.axes[:, 1]], (a.offset, b.offset))
                end, start = float(a.locate(corner)[0]), float(b.locate(corner)[0])
                corners.append((_reach(a, end, True, local) + _reach(b, start, False, local), i, j, end, start))
    ended, started = set(), set()
    for cost, i, j, end, start in sorted(corners):
        if cost < 1.35 and i not in ended and j not in started:
            lines[i].end, lines[j].start = end, start
            ended.add(i)
            started.add(j)
    for i, j in product(sorted({*range(len(lines))} - ended), sorted({*range(len(lines))} - started)):
        if i not in ended and j not in started and (jog := _jog(lines[i], lines[j])):
            lines.append(jog)
            ended.add(i)
            started.add(j)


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
        local = evidence.around(seed, 12)
        if line := _fitted(wall, seed, local):
            along, on = _support(line, local)
            cells = np.count_nonzero(on & (along > line.start) & (along < line.end))
            skew = abs(line.facing - squared(line.facing, 45)) > 0.08
            if cells > (line.end - line.start) * (SKEW_COVER if skew else COVER):
                found.append((cells / (1 + skew), line, seed))
    for _, line, seed in sorted(found, key=lambda each: -each[0]):
        if not _absorbed(line, lines, evidence.around(seed, 12)):
            lines.append(line)
    _join(lines, evidence)
    walls = (_wall(line, evidence.around(line.at(line.start), line.end - line.start + 1), ceiling) for line in lines)
    return [wall for wall in walls if wall]
