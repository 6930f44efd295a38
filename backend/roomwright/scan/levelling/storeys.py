"""Floors and ceilings, in patches that are in metres with Z up."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..cells import PLACES, keys_of
from .patches import Patches

HEADROOM = 1.9  # no ceiling is lower
USUAL_HEIGHT = 2.5
SMALLEST_FLOOR = 2.0  # m², above the lowest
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
    patches = patches.where(np.argsort(patches.points[:, 2]))  # so that a layer is a slice
    sheets, walls = sheets_of(patches), patches.points[patches.standing]
    ground = _ground(sheets, walls[:, 2]) if floor is None else Sheet(floor, 0.0, np.empty((0, 3)))
    floors = [ground]
    while above := _next_floor([s for s in sheets if s.height > floors[-1].height + HEADROOM + 0.1], patches):
        floors.append(above)
    limits = [*(above.height for above in floors[1:]), np.inf]
    return [_storey(sheet, limit, sheets, patches) for sheet, limit in zip(floors, limits, strict=True)]


def _layer(patches: Patches, low: float, high: float) -> Patches:
    return patches.where(slice(*(bisect(patches.points[:, 2], height) for height in (low, high))))


def _storey(floor: Sheet, limit: float, sheets: list[Sheet], patches: Patches) -> Storey:
    """`limit` is the next floor's height."""
    own = _layer(patches, floor.height - 0.1, limit).points
    plan = len(np.unique(keys_of(own[:, :2], CELL))) * CELL**2
    top = float(np.quantile(own[:, 2], 0.99)) if len(own) else floor.height
    over = (sheet for sheet in sheets if floor.height + HEADROOM < sheet.height < limit - 0.05)
    # A wardrobe's top is small, and the walls go on above it.
    ceilings = (sheet for sheet in over if sheet.area > (0.03 if sheet.height > top - 0.2 else 0.15) * plan)
    if ceiling := max(ceilings, key=lambda sheet: sheet.area, default=None):
        return Storey(floor.height, ceiling.height, floor.area, ceiling.area)
    top = top if top > floor.height + 2.2 else floor.height + USUAL_HEIGHT
    return Storey(floor.height, min(top, limit - 0.2), floor.area, 0.0)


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
    def floors(among: Iterable[Sheet]) -> Iterator[Sheet]:
        return (sheet for sheet in among if sheet.area > SMALLEST_FLOOR and _is_floor(sheet, patches))

    if not (lowest := next(floors(sheets), None)):
        return None
    near = floors(sheet for sheet in sheets if lowest.height < sheet.height < lowest.height + 1)
    return max([lowest, *near], key=lambda sheet: (_bears_walls(sheet, patches), sheet.area))


def _bears_walls(sheet: Sheet, patches: Patches) -> bool:
    """Walls begin at a floor; over a ceiling they begin only above the slab."""
    over = _layer(patches, sheet.height, sheet.height + 1.6)
    rise = over.points[~over.lying, 2] - sheet.height
    return bool(np.sum((rise > 0.08) & (rise < 0.16)) > 0.3 * 0.08 * np.sum((rise > 0.6) & (rise < 1.6)))


def _is_floor(sheet: Sheet, patches: Patches) -> bool:
    """One can stand on a floor, between walls or under a ceiling. Over a ceiling is a slab, or nothing."""
    room = _layer(patches, sheet.height + 0.1, sheet.height + HEADROOM)
    rise = room.points[:, 2] - sheet.height
    tops = (rise > 0.45) & (rise < 1.3)  # of furniture
    if sheet.share_under(room.points[room.lying & ~tops]) > 0.5:
        return False
    walls = room.where(room.standing & (rise > 1.0) & (rise < 1.7))
    if not (walls.points[:, 2] > sheet.height + 1.2).any():
        return False
    around = np.add.outer(sheet.cells, [i * PLACES + j for i in (-1, 0, 1) for j in (-1, 0, 1)])
    length = walls.areas[np.isin(keys_of(walls.points[:, :2], CELL), around)].sum() / 0.7
    above = _layer(patches, sheet.height + HEADROOM, sheet.height + 5)
    roofed = sheet.share_under(above.points[~above.standing]) > 0.3
    return bool(length > (0.5 if roofed else 2) * np.sqrt(sheet.area))
