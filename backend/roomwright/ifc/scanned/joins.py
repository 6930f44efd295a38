"""Where walls meet: end to end, mitred at a corner, or butting into another's side."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from ..plans import left_of, polygons, union
from .walls import BLIND, Wall, is_crossed, neighbours

REACH = 0.45  # a wall is carried on this far to meet another
OVERSHOOT = 0.35  # and cut back this far
IN_LINE = math.sin(math.radians(12))

End = tuple[Wall, int]  # 0 is the start
Cut = tuple[np.ndarray, np.ndarray]  # a point and a direction


@dataclass(frozen=True)
class Join:
    wall: Wall
    end: int
    other: Wall
    other_end: int | None  # None along its side


def joined(walls: list[Wall]) -> tuple[dict[Wall, shapely.Polygon], list[Join]]:
    """Each wall's footprint, and the corners and tees. The walls' spans become those of their scanned sides."""
    near, cuts, joins = neighbours(walls, BLIND + REACH), dict[End, Cut](), list[Join]()
    pairs = [(wall, other) for wall in walls for other in near[wall]]
    for wall, other in pairs:
        if abs(_sine(wall, other)) < IN_LINE and (wall.thickness, wall.length) >= (other.thickness, other.length):
            _butt(wall, other, near[wall], cuts)
    meetings = {(wall, end, other): gap for wall, other in pairs for gap, end in _meetings(wall, other)}

    def distance(meeting: tuple[Wall, int, Wall]) -> float:
        """A corner waits for the farther of its two ends, which a wall that is nearer to it may take first."""
        wall, _, other = meeting
        return max(meetings[meeting], *(meetings.get((other, side, wall), 0) for side in (0, 1)))

    for wall, end, other in sorted(meetings, key=distance):
        if (wall, end) not in cuts and (join := _join(wall, end, other, cuts)):
            joins.append(join)
    footprints: dict[Wall, shapely.Polygon] = {}
    for wall in walls:
        first, last = (_corners(wall, side, cuts.get((wall, side))) for side in (0, 1))
        wall.span = [first[0], last[0]]
        plan = shapely.Polygon([wall.at(u, v) for u, v in _quad(first, last, wall.thickness)])
        footprints[wall] = _clear_of(plan, union(footprints[other] for other in near[wall] if other in footprints))
    return footprints, joins


def _butt(wall: Wall, other: Wall, around: list[Wall], cuts: dict[End, Cut]) -> None:
    """Two in a line. The thicker keeps the stretch that both or neither cover."""
    u, v = wall.local(other.middle_line).T
    end = int(u.mean() > np.mean(wall.span))
    theirs, outwards = int(u.argmin() if end else u.argmax()), 2 * end - 1
    gap = outwards * (u[theirs] - wall.span[end])
    touching = abs(v[theirs] - wall.thickness / 2) < (wall.thickness + other.thickness) / 2
    remains = outwards * (u[1 - theirs] - wall.span[end]) > 0.05
    free = (wall, end) not in cuts and (other, theirs) not in cuts
    if free and touching and remains and gap < BLIND and not is_crossed(wall, (u[theirs], wall.span[end]), around):
        wall.span[end] += outwards * max(gap, 0)
        cut = wall.at(wall.span[end], 0), left_of(wall.axis)
        cuts[wall, end] = cuts[other, theirs] = cut
        other.span[theirs] = _where(other, other.thickness / 2, cut)


def _meetings(wall: Wall, other: Wall) -> Iterator[tuple[float, int]]:
    """The ends of a wall that could reach another, each with how far it lies from the nearest part of it."""
    if abs(_sine(wall, other)) >= IN_LINE:
        beyond = max(_shortfall(other, wall, end) for end in (0, 1))
        for end in (0, 1):
            if _is_near(wall, other, end) and beyond < REACH:
                yield (
                    shapely.LineString([wall.at(wall.span[end], v) for v in (0, wall.thickness)]).distance(other.plan),
                    end,
                )


def _join(wall: Wall, end: int, other: Wall, cuts: dict[End, Cut]) -> Join | None:
    theirs = max((0, 1), key=lambda side: _shortfall(other, wall, side))
    # The side of each that the other's body lies on.
    inner, their_inner = _side_towards(wall, other, theirs), _side_towards(other, wall, end)
    if (other, theirs) not in cuts and _is_near(other, wall, theirs):
        inside = wall.at(_where(wall, inner, _line(other, their_inner)), inner)
        outer = wall.thickness - inner
        outside = wall.at(_where(wall, outer, _line(other, other.thickness - their_inner)), outer)
        cut = inside, outside - inside
        if _leaves_some(wall, end, cut) and _leaves_some(other, theirs, cut):
            cuts[wall, end] = cuts[other, theirs] = cut
            for one, side in ((wall, end), (other, theirs)):
                one.span[side] = (min, max)[side](_corners(one, side, cut))
            return Join(wall, end, other, theirs)
    cut = _line(other, their_inner)
    if _shortfall(other, wall, theirs) < 0.02 and _leaves_some(wall, end, cut):
        cuts[wall, end] = cut
        wall.span[end] = _where(wall, wall.thickness / 2, cut)
        return Join(wall, end, other, None)
    return None


def _is_near(wall: Wall, other: Wall, end: int) -> bool:
    through = other.thickness / abs(_sine(wall, other))
    short = _shortfall(wall, other, end)
    nearer = short >= _shortfall(wall, other, 1 - end)
    return nearer and -through - OVERSHOOT < short < REACH


def _shortfall(wall: Wall, other: Wall, end: int) -> float:
    """How far an end stops before the other wall's line of thickness; negative if it is in or through it."""
    sides = [_where(wall, wall.thickness / 2, _line(other, v)) for v in (0, other.thickness)]
    return min(sides) - wall.span[1] if end else wall.span[0] - max(sides)


def _side_towards(wall: Wall, other: Wall, their_end: int) -> float:
    """0 or the thickness, where `other` leads away from the wall at `their_end`."""
    return wall.thickness * ((_sine(wall, other) > 0) != bool(their_end))


def _leaves_some(wall: Wall, end: int, cut: Cut) -> bool:
    return all((2 * end - 1) * (u - wall.span[1 - end]) > 0.02 for u in _corners(wall, end, cut))


def _corners(wall: Wall, end: int, cut: Cut | None) -> list[float]:
    """Where each of a wall's two sides ends."""
    return [_where(wall, v, cut) if cut else wall.span[end] for v in (0, wall.thickness)]


def _quad(start: list[float], end: list[float], thickness: float) -> list[tuple[float, float]]:
    return [(start[0], 0), (end[0], 0), (end[1], thickness), (start[1], thickness)]


def _clear_of(plan: shapely.Polygon, others: shapely.Geometry) -> shapely.Polygon:
    """Walls that cross keep their overlap, as neither can give it up and stay whole."""
    plan = plan if plan.is_valid else plan.convex_hull
    if (plan & others).area < 1e-5:
        return plan
    rest = polygons((plan - others).buffer(-0.002, join_style="mitre").buffer(0.002, join_style="mitre"))
    whole = rest and rest[0].area > 0.9 * sum(part.area for part in rest)
    return shapely.Polygon(rest[0].exterior).simplify(1e-4) if whole else plan


def _line(wall: Wall, v: float) -> Cut:
    return wall.at(0, v), wall.axis


def _where(wall: Wall, v: float, cut: Cut) -> float:
    """Where a cut crosses the line at `v` within a wall."""
    point, across = cut[0], left_of(cut[1])
    return float((point - wall.at(0, v)) @ across / (wall.axis @ across))


def _sine(wall: Wall, other: Wall) -> float:
    return float(left_of(wall.axis) @ other.axis)
