"""Which way is up, and in what unit: every pair is tried, and the one that looks most like rooms is taken."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import limits
from ..cloud import Cloud
from ..frame import SWAPS, nearest_axis
from .directions import plumb_lines, plumbed, upright_axes
from .evidence import cues
from .patches import Patches
from .storeys import storeys_of
from .things import things_of

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
# Log odds before the points are looked at.
UNIT_ODDS = {1.0: 0.0, 0.001: -1.0, 0.01: -1.5, 0.3048: -2.5, 0.0254: -3.0}
AXIS_ODDS = {"z": -1.0, "y": -1.0, "-y": -2.0, "-z": -2.0, "x": -2.5, "-x": -2.5}  # 0 for the format's usual one
LOWEST = 1.2  # metres, from the lowest point to the highest
BEYOND = 2  # times the limits that are still tried, so that too large a building is refused and not misread


@dataclass(frozen=True, eq=False)
class Stance:
    up: np.ndarray
    unit: float
    odds: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.odds.values())


def stances(cloud: Cloud, patches: Patches, axis: str | None, unit: float | None) -> Iterator[Stance]:
    """Those that give the cloud walls and a building's size, and agree with the axis and unit, where given."""
    lines = plumb_lines(patches)
    reach = 2 * np.quantile(np.linalg.norm(patches.points, axis=1), 0.98)
    if axis:
        given = SWAPS[axis][2]
        lines = [line for line in lines if abs(line @ given) > np.cos(np.radians(35))] or [plumbed(patches, given)]
    for line in lines:
        axes = upright_axes(line, patches)
        extent = np.ptp(np.quantile(patches.points @ line, [0.005, 0.995]))
        largest = BEYOND * min(limits.HEIGHT / (extent + 1e-30), limits.WIDTH / (reach + 1e-30))
        for scale in [unit] if unit else [scale for scale in UNIT_ODDS if extent * scale > LOWEST]:
            if scale > largest:
                continue
            things = things_of(patches.turned(axes, scale))
            for way in (axes, axes * [[1], [-1], [-1]]):
                upright = patches.turned(way, scale)
                if upright.standing.any() and not (axis and way[2] @ given < 0):
                    prior = _up_odds(cloud, way[2]) + UNIT_ODDS.get(scale, 0.0)
                    yield Stance(way[2], scale, {"prior": prior, **cues(upright, storeys_of(upright), things)})


def _up_odds(cloud: Cloud, up: np.ndarray) -> float:
    axis = nearest_axis(up)
    tilt = np.degrees(np.arccos(min(SWAPS[axis][2] @ up, 1)))
    odds = (0 if axis == cloud.usual_up else AXIS_ODDS[axis]) - np.interp(tilt, [12, 30], [0, 3])
    if cloud.photographs:  # cameras are mostly held upright
        odds -= 3 * np.mean([photograph.pose[:3, 1] @ up for photograph in cloud.photographs])
    return float(odds)
