"""Lay one room over another, turned or mirrored, so that their walls, doors and windows agree best."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from ..rooms.frame import Frame, mirrored, own_frame
from ..rooms.room import Opening, Room
from ..rooms.walls import walls_of
from .site import segments

NEAR = 0.8  # m; openings this far apart still half agree
SAMPLE = 24
_PINS = np.array([(0.5, 0.5), (0, 0), (0, 1), (1, 0), (1, 1)])  # the bounding boxes meet in the middle or at a corner


class Match(NamedTuple):
    """`frame` takes the source, mirrored first if `flipped`, onto the target."""

    frame: Frame
    flipped: bool
    overlap: float  # intersection over union of the floors
    score: float  # the same, less what the doors and windows differ; from 0 to 1


def match(source: Room, target: Room) -> Match:
    """The target must be in its own frame. Where nothing speaks for a mirror image, there is none."""
    options = (_best(view, flipped, target) for flipped, view in ((False, source), (True, mirrored(source))))
    return max(options, key=lambda option: round(option.score, 3))


def _best(source: Room, flipped: bool, target: Room) -> Match:
    own = own_frame(source)
    angles = [own.angle, *(a - b for a, b in product(_directions(source), _directions(target)))]
    distinct = [a for i, a in enumerate(angles) if all(abs(math.sin(2 * (a - b))) > 0.02 for b in angles[:i])]
    angle = (np.array(distinct)[:, None] + np.arange(4) * math.pi / 2).repeat(len(_PINS))
    spin = np.exp(-1j * angle)[:, None]

    def turned(points: np.ndarray) -> np.ndarray:  # (n, 2) -> (options, n), as complex numbers
        return (points @ (1, 1j) - complex(*own.origin)) * spin

    corners, pins = _xy(turned(np.array(source.polygon))), np.tile(_PINS, (len(angle) // len(_PINS), 1))
    low, high = np.reshape(target.shape.bounds, (2, 2))
    shift = low + pins * (high - low) - corners.min(1) - pins * np.ptp(corners, axis=1)
    floors, floor = shapely.polygons(corners + shift[:, None]), shapely.Polygon(target.polygon)
    shared = shapely.area(shapely.intersection(shapely.make_valid(floors), shapely.make_valid(floor)))
    overlap = shared / (shapely.area(floors) + floor.area - shared)

    def agreement(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray | float:
        if not len(ours) or not len(theirs):
            return float(len(ours) == len(theirs))
        laid, fixed = turned(ours) + (shift @ (1, 1j))[:, None], (theirs @ (1, 1j))[None]
        return (_closeness(laid, fixed) + _closeness(fixed, laid)) / (len(ours) + len(theirs))

    ways = agreement(*(_middles(room.doors + room.open_sides) for room in (source, target)))
    score = overlap * (0.55 + 0.3 * ways + 0.15 * agreement(_middles(source.windows), _middles(target.windows)))
    best = int(score.round(6).argmax())
    origin = complex(*own.origin) - complex(*shift[best]) / spin[best, 0]
    return Match(
        Frame((origin.real, origin.imag), float(angle[best])), flipped, float(overlap[best]), float(score[best])
    )


def _closeness(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each option, how many of the points have one of the others near them. Of very many, a sample is taken."""
    sample = points[:, :: math.ceil(points.shape[1] / SAMPLE)]
    apart = np.abs(sample[:, :, None] - others[:, None]).min(2)
    return points.shape[1] * (1 / (1 + (apart / NEAR) ** 2)).mean(1)


def _directions(room: Room) -> list[float]:
    walls = walls_of(room)
    return walls.angle[np.argsort(-walls.length)[:3]].tolist()


def _middles(openings: tuple[Opening, ...]) -> np.ndarray:
    return segments(openings).mean(1)


def _xy(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], -1)
