"""From the faces that a scan shows to walls with a thickness."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ...scan.scene import Element
from ..plans import frame, grown, rectangle, share, union
from .areas import Areas

ASSUMED, ASSUMED_INSIDE = 0.2, 0.1  # thickness where one side was seen; the second with scanned floor behind it
THINNEST, THICKEST = 0.05, 0.65
PARALLEL = math.cos(math.radians(7))
STRAIGHT = 0.035  # two walls whose sides agree to this are one
BLIND = 0.55  # a face may be hidden for this long by a wall that meets it; a doorway is wider
SHORT = 0.7  # a stretch seen from one side for less than this takes after its neighbour

Span = tuple[float, float]


@dataclass(eq=False)
class Wall:
    """In plan it fills `span` along `axis`, and `thickness` to the left of it. The side on the axis was scanned."""

    origin: np.ndarray
    axis: np.ndarray
    span: list[float]
    top: float
    faces: tuple[Element, ...]
    thickness: float = ASSUMED
    assumed: bool = True

    @staticmethod
    def behind(face: Element) -> "Wall":
        return Wall(face.ends[1], -face.along, [0.0, face.size[0]], face.top, (face,))

    @property
    def length(self) -> float:
        return self.span[1] - self.span[0]

    @property
    def plan(self) -> shapely.Polygon:
        return rectangle(self.origin, self.axis, self.span, (0, self.thickness))

    @property
    def middle_line(self) -> np.ndarray:
        return np.array([self.at(u, self.thickness / 2) for u in self.span])

    @property
    def deviation(self) -> float | None:
        """Root mean square: that of its faces' points, with how far those faces lie from its sides."""
        squares, weights = [], []
        for face in self.faces:
            u, v = self.local(np.linspace(face.ends[0], face.ends[1], 33)).T
            misses = np.minimum(abs(v), abs(v - self.thickness))[(u >= self.span[0]) & (u <= self.span[1])]
            if face.deviation is not None and len(misses):
                squares.append(face.deviation**2 + np.mean(misses**2))
                weights.append(len(misses) * face.size[0])
        return math.sqrt(np.average(squares, weights=weights)) if squares else None

    def at(self, u: float, v: float) -> np.ndarray:
        return self.origin + (u, v) @ frame(self.axis)

    def local(self, xy: np.ndarray) -> np.ndarray:
        return (xy - self.origin) @ frame(self.axis).T


def walls_of(faces: Sequence[Element], seen: shapely.Geometry) -> list[Wall]:
    """From the longest. They are not joined yet."""
    faces = sorted(faces, key=lambda face: -face.size[0])
    paired = _paired(faces)
    single = [wall for face in faces for wall in _unpaired(face, paired[face], seen)]
    measured = dict.fromkeys(wall for some in paired.values() for wall, _ in some)
    return _distinct(_merged([*measured, *single]))


def neighbours(walls: Sequence[Wall], reach: float) -> dict[Wall, list[Wall]]:
    plans = {wall: wall.plan for wall in walls}
    around = Areas(plans, plans.values())
    return {wall: [other for other in around.near(plan, reach) if other is not wall] for wall, plan in plans.items()}


def is_crossed(wall: Wall, gap: Span, others: Sequence[Wall]) -> bool:
    """Whether another wall passes through a gap in this one's line."""
    for other in others:
        (u0, v0), (u1, v1) = wall.local(other.middle_line)
        if min(v0, v1) < -0.3 and max(v0, v1) > wall.thickness + 0.3:
            u = u0 + (u1 - u0) * (wall.thickness / 2 - v0) / (v1 - v0)
            if min(gap) - other.thickness < u < max(gap) + other.thickness:
                return True
    return False


def _paired(faces: Sequence[Element]) -> dict[Element, list[tuple[Wall, Span]]]:
    """For each face, the measured walls that it bounds, and over which stretch of it. The thinnest choose first."""
    blanks = [Wall.behind(face) for face in faces]
    pairs = []
    for wall, near in neighbours(blanks, THICKEST).items():
        for other in near:
            if wall.axis @ other.axis < -PARALLEL and wall.length >= other.length:
                (u1, v1), (u0, v0) = wall.local(other.faces[0].ends[::-1])
                low, high = max(u0, 0), min(u1, wall.length)
                gap = float(np.interp((low + high) / 2, (u0, u1), (v0, v1)))
                if -THINNEST < gap < THICKEST:
                    pairs.append((gap, wall, other, (low, high)))
    found: dict[Element, list[tuple[Wall, Span]]] = {face: [] for face in faces}
    for gap, wall, other, overlap in sorted(pairs, key=lambda pair: pair[0]):
        both = front, back = *wall.faces, *other.faces
        taken = [span for _, span in found[front]] + [_seen_from(wall, other, span) for _, span in found[back]]
        for span in _rest(overlap, taken):
            if span[1] - span[0] > max(0.12, gap / 3):
                thickness, top = max(round(gap, 2), THINNEST), max(wall.top, other.top)
                made = Wall(wall.origin, wall.axis, list(span), top, both, thickness, assumed=False)
                found[front].append((made, span))
                found[back].append((made, _seen_from(other, wall, span)))
    return found


def _unpaired(face: Element, measured: list[tuple[Wall, Span]], seen: shapely.Geometry) -> Iterator[Wall]:
    blank = Wall.behind(face)
    for low, high in _rest((0, blank.length), [span for _, span in measured]):
        beside = [wall for wall, (start, end) in measured if min(abs(start - high), abs(end - low)) < 0.05]
        known = [wall.thickness for wall in beside if wall.thickness < 0.4 or high - low < SHORT]
        inside = share(rectangle(blank.origin, blank.axis, (low, high), (0.4, 0.7)), seen) > 0.7
        yield replace(blank, span=[low, high], thickness=min(known, default=ASSUMED_INSIDE if inside else ASSUMED))


def _merged(pieces: list[Wall]) -> list[Wall]:
    """Each wall takes in the shorter ones that carry it on."""
    pieces = sorted(pieces, key=lambda wall: (wall.assumed and wall.length < SHORT, -wall.length))
    near, gone, kept = neighbours(pieces, BLIND), set[Wall](), list[Wall]()
    for wall in (wall for wall in pieces if wall not in gone):
        kept.append(wall)
        gone.add(wall)
        while other := next((o for o in near[wall] if o not in gone and _carries_on(wall, o, near[o])), None):
            u = wall.local(other.middle_line)[:, 0]
            wall.span = [min(wall.span[0], *u), max(wall.span[1], *u)]
            wall.top, wall.faces = max(wall.top, other.top), tuple(dict.fromkeys((*wall.faces, *other.faces)))
            gone.add(other)
            near[wall] = list(dict.fromkeys(near[wall] + near[other]))
    return kept


def _carries_on(wall: Wall, other: Wall, around: list[Wall]) -> bool:
    if abs(wall.axis @ other.axis) < PARALLEL or abs(wall.top - other.top) > 0.6:
        return False
    u, v = wall.local(other.middle_line).T
    alike = wall.assumed == other.assumed or (other.assumed and other.length < SHORT)
    in_line = abs(v - wall.thickness / 2).max() + abs(wall.thickness - other.thickness) / 2 < STRAIGHT
    gap = max(wall.span[0], u.min()), min(wall.span[1], u.max())
    return alike and in_line and gap[0] - gap[1] < BLIND and not is_crossed(wall, gap, around)


def _distinct(walls: list[Wall]) -> list[Wall]:
    """Without what lies within other walls: a wall's end, a pier's third side, a face that was found twice."""
    walls = sorted(walls, key=lambda wall: (wall.assumed, -wall.length))
    near, kept = neighbours(walls, 0.03), set[Wall]()
    for wall in walls:
        rivals = [other for other in near[wall] if other in kept]
        alongside = [wall.local(other.middle_line).T for other in rivals if abs(wall.axis @ other.axis) > PARALLEL]
        taken = [(u.min(), u.max()) for u, v in alongside if -0.02 < v.mean() < wall.thickness + 0.02]
        rests = _rest((wall.span[0], wall.span[1]), taken)
        wall.span = list(max(rests, key=lambda rest: rest[1] - rest[0], default=(0.0, 0.01)))
        skin = rectangle(wall.origin, wall.axis, wall.span, (0, min(wall.thickness, 0.1)))
        covered = share(skin, grown(union(other.plan for other in rivals), 0.02)) > 0.9
        if wall.length > 0.1 and not covered:
            kept.add(wall)
    return sorted((wall for wall in walls if wall in kept), key=lambda wall: -wall.length)


def _seen_from(wall: Wall, other: Wall, span: Span) -> Span:
    """A stretch of `other`, along `wall`."""
    low, high = sorted(wall.local(np.array([other.at(u, 0) for u in span]))[:, 0])
    return low, high


def _rest(whole: Span, taken: list[Span]) -> Iterator[Span]:
    """
    >>> list(_rest((0, 5), [(1, 2), (4, 6)]))
    [(0, 1), (2, 4)]
    """
    reached, end = whole
    for low, high in [*sorted(taken), (end, end)]:
        if min(low, end) - reached > 0.01:
            yield reached, min(low, end)
        reached = max(reached, high)
