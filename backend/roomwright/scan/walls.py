"""Fitting the walls that were written to the points: their planes, how far they run, and their corners."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .scene import Element

STEP = 0.1  # along a wall
SHORTEST = 0.2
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


def _refitted(line: Line, points: np.ndarray, reach: float) -> Line:
    """Through the densest sheet of `points` within `reach` of it."""
    along, out = line.locate(points)
    near = (np.abs(out) < reach) & (along > line.start) & (along < line.end)
    if near.sum() < 8:
        return line
    middle, along, out = along[near].mean(), along[near], out[near]
    slopes = np.tan(np.radians([0, *(s * a for a in (0.5, 1, 2, 3, 4.5, 6) for s in (1, -1))]))[
        : 13 if reach > 0.1 else 1
    ]
    edges = np.arange(-reach, reach + 0.01, 0.015)
    counts = [np.convolve(np.histogram(out - s * (along - middle), edges)[0], (1, 2, 2, 1), "same") for s in slopes]
    tried, peak = np.unravel_index(np.argmax(counts * (1 - np.abs(slopes[:, None]))), (len(slopes), len(edges) - 1))
    slope, shift = slopes[tried], edges[peak]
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
    """Whether something tall stands before nearly all of a stretch."""
    along, out = line.locate(evidence.cover)
    before = (along > start) & (along < end) & (out > -0.05) & (out < 0.8) & (evidence.cover[:, 2] > 1.2)
    return len(np.unique(along[before] // STEP)) * STEP > 0.7 * (end - start)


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
        if not (line.start < a - 0.2 and b + 0.2 < line.end) and not _hidden(line, a, b, evidence)
    ]
    start = max([steps[0], *(b for a, b in breaks if (a + b) / 2 < seed)])
    end = min([steps[-1] + STEP, *(a for a, b in breaks if (a + b) / 2 >= seed)])
    kept = along[on & (along >= start) & (along <= end)]
    return replace(line, start=float(kept.min()), end=float(kept.max()))


def _fitted(wall: Element, seed: np.ndarray, evidence: Evidence) -> Line | None:
    line = Line(squared(wall.facing, 4), 0, 0, 0)
    (middle, pointed), (offset, _) = line.locate(np.array([wall.center[:2], seed]))
    half = wall.size[0] / 2
    line = Line(line.facing, offset, min(middle - half, pointed - 0.15), max(middle + half, pointed + 0.15))
    facing = evidence.points[evidence.solid & (evidence.normals @ wall.normal > 0.7)]
    # A written wall is good to a few centimetres, so the far face of a thin partition is out of reach.
    line = _refitted(line, facing, 0.12)
    for _ in range(2):
        line = _run(line, float(line.locate(seed)[0]), evidence)
        if line.end - line.start < SHORTEST / 2:
            return None
        line = _refitted(line, facing, 0.07)
    return line


def _absorbed(line: Line, lines: list[Line], evidence: Evidence) -> bool:
    """Make it part of an earlier line in the same plane, if one touches it."""
    ends = np.array([line.at(line.start), line.at(line.end)])
    for other in lines:
        (start, end), out = other.locate(ends)
        gap = max(other.start, start), min(other.end, end)
        shared = gap[1] - gap[0] > 0.6 * min(end - start, other.end - other.start)
        flush = math.cos(line.facing - other.facing) > 0.98 and np.abs(out).max() < (0.15 if shared else 0.07)
        if flush and (gap[0] - gap[1] < 0.3 or _hidden(other, gap[1], gap[0], evidence)):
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


def _wall(line: Line, evidence: Evidence, ceiling: float) -> Element | None:
    along, out = line.locate(evidence.points)
    facing = evidence.normals @ line.axes[:, 1] > 0.5
    on = facing & (along > line.start) & (along < line.end) & (np.abs(out) < 0.1)
    if line.end - line.start < SHORTEST or on.sum() < 20:
        return None
    top, measured = float(np.quantile(evidence.points[on, 2], 0.995)), out[on & evidence.solid]
    wall = Element.between("wall", line.at(line.start), line.at(line.end), 0, top if top > ceiling + 0.3 else ceiling)
    return replace(wall, deviation=float(np.sqrt(np.mean(measured**2))) if len(measured) else None)


def fitted_walls(written: list[tuple[Element, np.ndarray]], evidence: Evidence, ceiling: float) -> list[Element]:
    """From walls and the places that were pointed at for them. The floor is at zero."""
    lines: list[Line] = []
    for wall, seed in written:
        local = evidence.around(seed, 12)
        if (line := _fitted(wall, seed, local)) and not _absorbed(line, lines, local):
            lines.append(line)
    _join(lines, evidence)
    walls = (_wall(line, evidence.around(line.at(line.start), line.end - line.start + 1), ceiling) for line in lines)
    return [wall for wall in walls if wall]
