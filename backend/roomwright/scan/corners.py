"""Making wall faces meet."""

import math
from itertools import product

import numpy as np

from .lines import Evidence, Line, hidden


def _reach(line: Line, to: float, forwards: bool, evidence: Evidence) -> float:
    """What it costs to move an end to `to`; infinite where it may not be moved so far."""
    end = line.end if forwards else line.start
    growth = (to - end) * (1 if forwards else -1)
    if growth < -min(0.3, (line.end - line.start) / 2):
        return math.inf
    unseen = 0.45 < growth < 3.5 and hidden(line, min(end, to), max(end, to), evidence)
    return 0.45 + growth / 10 if unseen else abs(growth) if growth < 0.8 else math.inf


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


def join(lines: list[Line], evidence: Evidence) -> None:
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
