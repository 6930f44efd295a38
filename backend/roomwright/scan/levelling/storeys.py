"""Floors and ceilings, in patches that are in metres with Z up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .cells import keys_of
from .patches import Patches

HEADROOM = 1.9  # no ceiling is lower
USUAL_HEIGHT = 2.5
BIN = 0.03
CELL = 0.4  # of the plans in which sheets are compared


@dataclass(frozen=True)
class Storey:
    floor: float
    ceiling: float
    floor_area: float  # of what was scanned; 0 where the height is an estimate
    ceiling_area: float


@dataclass(frozen=True, eq=False)
class Sheet:
    """All the level surface at one height."""

    height: float
    area: float
    points: np.ndarray

    @cached_property
    def cells(self) -> np.ndarray:
        return np.unique(keys_of(self.points[:, :2], CELL))

    def share_under(self, points: np.ndarray) -> float:
        """How much of the sheet's plan the points cover."""
        return float(np.isin(self.cells, keys_of(points[:, :2], CELL)).mean())


def storeys_of(patches: Patches, floor: float | None = None) -> list[Storey]:
    """From the lowest, whose floor may be given. There must be some standing patches."""
    sheets, walls = sheets_of(patches), patches.points[patches.standing]
    ground = _ground(sheets, walls[:, 2]) if floor is None else Sheet(floor, 0.0, np.empty((0, 3)))
    floors = [ground]
    while above := _next_floor([s for s in sheets if s.height > floors[-1].height + HEADROOM + 0.1], patches):
        floors.append(above)
    storeys = []
    for sheet, limit in zip(floors, [*(above.height for above in floors[1:]), np.inf], strict=True):
        own = (patches.points[:, 2] > sheet.height - 0.1) & (patches.points[:, 2] < limit)
        plan = len(np.unique(keys_of(patches.points[own, :2], CELL))) * CELL**2
        top = float(np.quantile(patches.points[own, 2], 0.99)) if own.any() else sheet.height
        # A wardrobe's top is small, and the walls go on above it.
        ceilings = [
            s
            for s in sheets
            if sheet.height + HEADROOM < s.height < limit - 0.05
            and s.area > (0.03 if s.height > top - 0.2 else 0.15) * plan
        ]
        if ceiling := max(ceilings, key=lambda s: s.area, default=None):
            storeys.append(Storey(sheet.height, ceiling.height, sheet.area, ceiling.area))
        else:
            top = top if top > sheet.height + 2.2 else sheet.height + USUAL_HEIGHT
            storeys.append(Storey(sheet.height, min(top, limit - 0.2), sheet.area, 0.0))
    return storeys


def sheets_of(patches: Patches) -> list[Sheet]:
    """From the lowest."""
    points, areas = patches.points[patches.lying], patches.areas[patches.lying]
    if not len(points):
        return []
    heights = points[:, 2]
    places = (heights - heights.min()) / BIN
    density = np.convolve(np.bincount(places.astype(int), areas), [0.5, 1, 1, 1, 0.5])[2:-2]
    sheets: list[Sheet] = []
    least = max(0.15, 0.01 * density.max())
    while density.max() > least and len(sheets) < 200:
        peak = int(density.argmax())
        height = heights.min() + (peak + 0.5) * BIN
        near = np.abs(heights - height) < 0.2
        around, sizes = heights[near], areas[near]
        for _ in range(6):
            weights = sizes * np.exp(-(((around - height) / 0.04) ** 2)) + 1e-30
            height = weights @ around / weights.sum()
        near = np.abs(heights - height) < 0.07
        if near.any() and all(abs(height - sheet.height) > 0.05 for sheet in sheets):
            sheets.append(Sheet(float(height), float(areas[near].sum()), points[near]))
        density[max(peak - 4, 0) : peak + 5] = 0
    return sorted(sheets, key=lambda sheet: sheet.height)


def _ground(sheets: list[Sheet], wall_heights: np.ndarray) -> Sheet:
    """The walls stand on it: the street lies well below their feet, and a table has much of them under it."""
    foot, knee = np.quantile(wall_heights, [0.01, 0.08])
    near = [sheet for sheet in sheets if foot - 0.8 < sheet.height < knee + 0.1]
    if not near:
        return Sheet(float(foot) - 0.1, 0.0, np.empty((0, 3)))
    largest = max(sheet.area for sheet in near)
    lowest = next(sheet for sheet in near if sheet.area > largest / 4)
    return max((sheet for sheet in near if abs(sheet.height - lowest.height) < 0.25), key=lambda sheet: sheet.area)


def _next_floor(sheets: list[Sheet], patches: Patches) -> Sheet | None:
    floors = [sheet for sheet in sheets if sheet.area > 2 and _is_floor(sheet, patches)]
    near = (sheet for sheet in floors if sheet.height < floors[0].height + 1)
    return max(near, key=lambda sheet: (_bears_walls(sheet, patches), sheet.area), default=None)


def _bears_walls(sheet: Sheet, patches: Patches) -> bool:
    """Walls begin at a floor; over a ceiling they begin only above the slab."""
    rise = patches.points[~patches.lying, 2] - sheet.height
    return bool(np.sum((rise > 0.08) & (rise < 0.16)) > 0.3 * 0.08 * np.sum((rise > 0.6) & (rise < 1.6)))


def _is_floor(sheet: Sheet, patches: Patches) -> bool:
    """One can stand on a floor, between walls or under a ceiling. Over a ceiling is a slab, or nothing."""
    rise, lying = patches.points[:, 2] - sheet.height, patches.lying
    walls = patches.standing & (rise > 0.1) & (rise < 1.7)
    if not (walls & (rise > 1.2)).any():
        return False
    if (
        sheet.share_under(patches.points[lying & (rise > 0.1) & (rise < HEADROOM) & ~((rise > 0.45) & (rise < 1.3))])
        > 0.5
    ):
        return False
    around = np.add.outer(sheet.cells, [(i << 21) + j for i in (-1, 0, 1) for j in (-1, 0, 1)])
    walls[walls] = np.isin(keys_of(patches.points[walls, :2], CELL), around)
    length = patches.areas[walls & (rise > 1.0)].sum() / 0.7
    roofed = sheet.share_under(patches.points[~patches.standing & (rise > HEADROOM) & (rise < 5)]) > 0.3
    return bool(length > (0.5 if roofed else 2) * np.sqrt(sheet.area))
