"""How much patches look like rooms, if they are in metres with Z up. Scores are rough log odds."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import shapely

from ..cells import keys_of
from ..cloud import some
from .patches import Patches
from .storeys import HEADROOM, Storey

HEIGHTS = [1.2, 1.9, 2.3, 3.1, 4.0, 6.0, 12.0, 30.0], [-8, -3, 0, 0, -1.5, -3, -5, -9]  # of a storey
WIDTHS = [0.5, 1.2, 2.0, 3.0, 40.0, 300.0], [-8, -2, -0.5, 0, 0, -5]  # of the plan, the shorter way
TOPS = [0.15, 0.3, 0.4, 0.95, 1.2, 2.0], [-1, -0.3, 1, 1, -0.5, -1]  # of seats, beds, tables and worktops
STANDING = [0.9, 1.3, 2.0, 2.5], [1, 0.25, 0.15, 0.05]  # by height over the floor; no logarithms
HANGING = [0.4, 0.8], [0.3, 0]  # by depth under the ceiling


def cues(patches: Patches, storeys: list[Storey], things: np.ndarray) -> dict[str, float]:
    """`things` is what `things_of` gives."""
    points, areas, lying = patches.points, patches.areas, patches.lying
    floors, ceilings = np.array([(storey.floor, storey.ceiling) for storey in storeys]).T
    widths = np.ptp(np.quantile(points[:, :2], [0.01, 0.99], axis=0), axis=0)
    if not storeys[-1].ceiling_area:
        ceilings[-1] = max(np.quantile(points[:, 2], 0.99), floors[-1] + HEADROOM)
    storey = (np.searchsorted(floors, points[:, 2] + 0.15) - 1).clip(0)
    rise, height = points[:, 2] - floors[storey], (ceilings - floors)[storey]
    indoors = (rise > 0.12) & (rise < height - 0.12)
    plan = len(np.unique(keys_of(np.column_stack([points[:, :2], storey]), 0.4))) * 0.4**2
    loose = indoors & (things >= 0)

    def mean(values: np.ndarray, among: np.ndarray, doubt: float) -> float:
        """Nearer to 0 where there is little surface to judge by."""
        return float(areas[among] @ values[among] / (areas[among].sum() + doubt * plan))

    liking = _liking(rise, height)
    tall = float(np.median(height))
    usual = _liking(np.linspace(0.15, tall - 0.15, 40), tall).mean()
    emptiness = float(np.exp(-areas[lying & indoors].sum() / (0.05 * plan)))
    feet = np.full(things.max() + 2, np.inf)
    np.minimum.at(feet, things, rise)
    return {
        "plumb": 12 * (_squareness(patches) - 1),
        "height": float(np.interp(ceilings - floors, *HEIGHTS).mean()),
        "width": float(np.interp(widths.min(), *WIDTHS)),
        "storeys": -1.5 * (len(storeys) > 1),
        # Things are mostly low, touch the floor, and have tops that one can sit or work at.
        "low": 4 * mean(np.log(liking / usual), loose, 0.05),
        "feet": 2 * mean(np.where(feet[things] < 0.25, 1, -1), loose, 0.05),
        "tops": 2 * mean(np.interp(rise, *TOPS), loose & lying, 0.03),
        # A floor is one plane with nothing under it, where a wall has steps, reveals and doorways.
        "steps": -2 * mean(np.where(rise < height - 0.7, 1, 0.3), lying & indoors & ~loose, 0.1),
        "crowded": -3 * max(float(areas[lying & indoors].sum()) / plan - 0.6, 0),  # as by slabs, under too small a unit
        "beneath": -2 * mean(np.ones(len(rise)), (rise < -0.06) & (rise > -1), 0.03),
        "floor": float(np.log(0.1 + min(sum(storey.floor_area for storey in storeys) / plan, 0.4))),
        # Furniture against a wall looks like a doorway upside down, and tells the way up better anyway.
        "doorways": 2 * emptiness * _doorways(patches, storeys[0], things < 0),
    }


def _doorways(patches: Patches, storey: Storey, fabric: np.ndarray) -> float:
    """From -1 to 1: how much more often wall hangs from the ceiling over nothing, than stands alone on the floor."""
    if not (storey.floor_area and storey.ceiling_area):
        return 0.0
    columns, z = keys_of(patches.points[:, :2], 0.3), patches.points[:, 2]

    def stubs(from_base: np.ndarray, from_other: np.ndarray) -> int:
        begun = columns[patches.standing & fabric & (from_base > 0.05) & (from_base < 0.5)]
        return len(np.setdiff1d(begun, columns[~patches.lying & (from_other > 0.1) & (from_other < 1.7)]))

    hanging, standing = stubs(storey.ceiling - z, z - storey.floor), stubs(z - storey.floor, storey.ceiling - z)
    return (hanging - standing) / (hanging + standing + 6)


def _liking(rise: np.ndarray, height: np.ndarray | float) -> np.ndarray:
    """How usual loose things are at each height over the floor."""
    return np.maximum(np.interp(rise, *STANDING), np.interp(height - rise, *HANGING))


def objection(patches: Patches, storeys: list[Storey]) -> str | None:
    """Why this is no room, if it is none."""
    floored = any(storey.floor_area > 0.5 for storey in storeys)
    roofed = any(storey.ceiling_area > 0.5 for storey in storeys)
    if _squareness(patches) < (0.4 if floored or roofed else 0.75):
        return "too little of it is level or upright"
    rise = patches.points[:, 2] - storeys[0].floor
    tops = patches.areas[patches.lying & (rise > 0.35) & (rise < 1.1)].sum()
    furnished = tops > 1 and patches.areas[patches.standing & (rise > 1.5)].sum() > 0.5
    closed = roofed and patches.areas[patches.standing].sum() > 3
    # A round room has no flat wall, and the scan of a crowded one may show none.
    if not (floored and (closed or furnished)) and len(list(islice(_walls(patches, storeys[0].floor), 2))) < 2:
        return "it shows neither two walls nor a furnished floor"
    if _is_outside(patches, storeys[0].floor):
        return "it shows a building from outside, with ground round its walls and no floor within them"
    return None


def _is_outside(patches: Patches, floor: float) -> bool:
    rise = patches.points[:, 2] - floor
    walls = patches.points[patches.standing & (rise > 1.0), :2]
    within = shapely.multipoints(walls[some(len(walls), 2000)]).convex_hull.buffer(-0.3)
    low = patches.where(patches.lying & (rise < 1.3))
    inside = shapely.contains_xy(within, *low.points[:, :2].T)
    return bool(within.area > 8 and low.areas[inside].sum() < 0.03 * within.area < 0.1 * low.areas[~inside].sum())


def _squareness(patches: Patches) -> float:
    """The share of the flat surface that is level or upright, whatever its angle in plan."""
    return float(np.average(patches.lying | patches.standing, weights=patches.areas * patches.flatness + 1e-30))


def _walls(patches: Patches, floor: float) -> Iterator[np.ndarray]:
    """The points of each upright plane that is larger than a door and rises above the furniture."""
    standing = patches.standing
    points, areas, normals = patches.points[standing], patches.areas[standing], patches.normals[standing, :2]
    seeds = some(len(points), 200)
    offsets = normals[seeds] @ points[:, :2].T - np.sum(normals[seeds] * points[seeds, :2], axis=1, keepdims=True)
    members = (np.abs(offsets) < 0.08) & (np.abs(normals[seeds] @ normals.T) > 0.97)
    while (support := members @ areas).max() > 1:
        best = support.argmax()
        plane = points[members[best]]
        along = plane[:, :2] @ (normals[seeds[best], ::-1] * (1, -1))
        (left, bottom), (right, top) = np.quantile(np.column_stack([along, plane[:, 2]]), [0.02, 0.98], axis=0)
        if right - left > 1.2 and top - bottom > 1.0 and top > floor + 1.5:
            yield plane
        members &= np.abs(offsets[best]) > 0.2
