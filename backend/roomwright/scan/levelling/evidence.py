"""How much patches look like rooms, if they are in metres with Z up. Scores are rough log odds."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..cloud import some
from .cells import keys_of
from .patches import Patches
from .storeys import Storey

HEIGHTS = [1.2, 1.9, 2.3, 3.1, 4.0, 6.0, 12.0, 30.0], [-8, -3, 0, 0, -1.5, -3, -5, -9]  # of a storey
WIDTHS = [0.5, 1.2, 2.0, 3.0, 40.0, 300.0], [-8, -2, -0.5, 0, 0, -5]  # of the plan, the shorter way
TOPS = [0.15, 0.3, 0.4, 0.95, 1.2, 2.0], [-1, -0.3, 1, 1, -0.5, -1]  # of seats, beds, tables and worktops


def cues(patches: Patches, storeys: list[Storey]) -> dict[str, float]:
    points, areas, lying = patches.points, patches.areas, patches.lying
    floors, ceilings = np.array([(storey.floor, storey.ceiling) for storey in storeys]).T
    widths = np.ptp(np.quantile(points[:, :2], [0.01, 0.99], axis=0), axis=0)
    top = np.quantile(points[:, 2], 0.99)
    if not storeys[-1].ceiling_area:
        ceilings[-1] = top
    storey = (np.searchsorted(floors, points[:, 2] + 0.1) - 1).clip(0)
    rise, height = points[:, 2] - floors[storey], (ceilings - floors)[storey].clip(0.1)
    indoors = (rise > 0.15) & (rise < height - 0.15)
    plan = keys_of(np.column_stack([points[:, :2], storey]), max(0.25, 3 * patches.spacing))
    sloping = ~lying & ~patches.standing & (patches.flatness > 0.7)
    low, high = (np.unique(plan[indoors & ~sloping & half]) for half in (rise < 0.45 * height, rise > 0.55 * height))
    both = len(np.intersect1d(low, high, assume_unique=True))
    footprint = len(np.unique(plan)) * max(0.25, 3 * patches.spacing) ** 2
    tops = lying & indoors
    seen = storeys[-1].ceiling_area > 0
    return {
        "plumb": 8 * (_squareness(patches) - 1),
        "height": float(np.interp(np.maximum(ceilings - floors, 0 if seen else 1.9), *HEIGHTS).mean()),
        "width": float(np.interp(widths.min(), *WIDTHS)),
        "storeys": -1.5 * (len(storeys) > 1),
        # Things stand on the floor, and little hangs from the ceiling.
        "gravity": 2 * float(np.log((len(low) - 0.85 * both + 2) / (len(high) - 0.85 * both + 2))),
        "tops": 3 * float(areas[tops] @ np.interp(rise[tops], *TOPS) / (areas[tops].sum() + 0.03 * footprint)),
        "floor": float(np.log(0.1 + min(sum(storey.floor_area for storey in storeys) / footprint, 0.4))),
    }


def objection(patches: Patches, storeys: list[Storey]) -> str | None:
    """Why this is no room, if it is none."""
    floored = any(storey.floor_area > 1 for storey in storeys)
    roofed = any(storey.ceiling_area > 1 for storey in storeys)
    if _squareness(patches) < (0.4 if floored or roofed else 0.75):
        return "too little of it is level or upright"
    rise = patches.points[:, 2] - storeys[0].floor
    tops = patches.areas[patches.lying & (rise > 0.35) & (rise < 1.1)].sum()
    furnished = tops > 1 and patches.areas[patches.standing & (rise > 1.5)].sum() > 0.5
    # A round room has no flat wall, and the scan of a crowded one may show none.
    if not (floored and (roofed or furnished)) and len(list(islice(_walls(patches, storeys[0].floor), 2))) < 2:
        return "it shows neither two walls nor a furnished floor"
    return None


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
