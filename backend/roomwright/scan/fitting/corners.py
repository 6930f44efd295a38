"""Making wall faces meet, across what hides them. Walls with a thickness are joined later, without the points."""

import math

import numpy as np
from scipy.spatial import cKDTree

from .lines import Evidence, Line

FARTHEST = 3.6  # between two ends that may meet
FREE, UNSEEN = 0.45, 0.8  # an end grows this far without a look at what hides it, and this far with nothing that does
DEAREST = 1.35  # metres that a corner may move both its ends together


def join(lines: list[Line], evidence: Evidence) -> list[Line]:
    """Faces run counter-clockwise round their room, so at a corner one's end meets the next one's start.

    The lines are moved, and come back with those that close the steps between them.
    """
    starts, ends = np.reshape([line.ends for line in lines], (-1, 2, 2)).transpose(1, 0, 2)
    near = cKDTree(ends).query_ball_tree(cKDTree(starts), FARTHEST)
    pairs = [(a, lines[j]) for a, rows in zip(lines, near, strict=True) for j in sorted(rows)]
    corners = [(*_corner(a, b, evidence), a, b) for a, b in pairs if abs(math.sin(a.facing - b.facing)) > 0.15]
    ended, started, jogs = set[Line](), set[Line](), []
    for cost, end, start, a, b in sorted(corners, key=lambda corner: corner[0]):
        if cost < DEAREST and a not in ended and b not in started:
            a.end, b.start = end, start
            ended.add(a)
            started.add(b)
    for a, b in pairs:
        if a not in ended and b not in started and (jog := _jog(a, b)):
            jogs.append(jog)
            ended.add(a)
            started.add(b)
    return lines + jogs


def _corner(a: Line, b: Line, evidence: Evidence) -> tuple[float, float, float]:
    """Its cost, and where `a` would end and `b` start."""
    corner = np.linalg.solve([a.normal, b.normal], (a.offset, b.offset))
    end, start = float(a.locate(corner)[0]), float(b.locate(corner)[0])
    return _cost(a, a.end, end, evidence) + _cost(b, start, b.start, evidence), end, start


def _cost(line: Line, low: float, high: float, evidence: Evidence) -> float:
    """Of adding a stretch to a line, or of cutting it off if it runs backwards; infinite where that is too far."""
    growth = high - low
    if growth < -min(0.3, line.length / 2):
        return math.inf
    if FREE < growth < FARTHEST - 0.1 and evidence.hides(line, low, high):
        return FREE + growth / 10
    return abs(growth) if growth < UNSEEN else math.inf


def _jog(a: Line, b: Line) -> Line | None:
    """The short face between two that run on one after the other, a step apart."""
    along, out = a.locate(b.ends[0])
    if math.cos(a.facing - b.facing) < 0.99 or abs(along - a.end) > 0.3 or not 0.05 < abs(out) < 0.7:
        return None
    a.end = float(a.end + along) / 2
    b.start = float(b.locate(a.ends[1])[0])
    jog = Line(a.facing + math.copysign(math.pi / 2, out))
    (start, end), (offset, _) = jog.locate(np.array([a.ends[1], b.ends[0]]))
    return Line(jog.facing, offset, start, end)
