"""Lines beside the walls along which a piece can slide, and the stretches of them that are free."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from ..rooms.catalogue import Item
from ..rooms.room import Entity
from ..rooms.walls import Walls
from .blockers import STOPPED_BY, TOP, probes_of
from .floor import CLOSE_BY, LEAN, Floor
from .geometry import gaps

MOST_PAIRS = 50_000  # of a lane and a blocker in one pass, which bounds the memory that a many-sided room takes


class Lanes(NamedTuple):
    """One row a lane."""

    size: np.ndarray  # index into the item's sizes
    wall: np.ndarray
    turn: np.ndarray  # quarter turns from having its back to the wall
    offset: np.ndarray  # from the wall to the piece

    @staticmethod
    def of(rows: list[tuple[int, int, int, float]]) -> "Lanes":
        table = np.array(rows).reshape(-1, 4)
        size, wall, turn = table[:, :3].T.astype(int)
        return Lanes(size, wall, turn, table[:, 3])

    def take(self, rows: np.ndarray | slice) -> "Lanes":
        return Lanes(*(column[rows] for column in self))

    def origins(self, item: Item, walls: Walls) -> np.ndarray:
        """Where the piece's centre is when it stands level with its wall's start."""
        depth = item.extents[self.size, 1 - self.turn % 2]
        return walls.start[self.wall] + walls.inward[self.wall] * (self.offset + depth / 2)[:, None]

    def facings(self, walls: Walls) -> np.ndarray:
        return walls.angle[self.wall] + self.turn * math.pi / 2


class Spans(NamedTuple):
    """Stretches in which a piece's centre may lie, one row each."""

    lane: np.ndarray
    low: np.ndarray  # along the wall
    high: np.ndarray


def free_spans(floor: Floor, item: Item, lanes: Lanes) -> Spans:
    step = max(MOST_PAIRS // len(floor.blockers.layer), 1)
    if len(lanes.wall) <= step:
        return _spans(floor, item, lanes)
    parts = {at: _spans(floor, item, lanes.take(slice(at, at + step))) for at in range(0, len(lanes.wall), step)}
    numbered = (part._replace(lane=part.lane + first) for first, part in parts.items())
    return Spans(*map(np.concatenate, zip(*numbered, strict=True)))


def _spans(floor: Floor, item: Item, lanes: Lanes) -> Spans:
    site, walls = floor.site, floor.site.walls
    choices = zip(lanes.size.tolist(), lanes.turn.tolist(), strict=True)
    probes = np.array([probes_of(item, item.sizes[size], turn) for size, turn in choices])
    probes = probes[:, probes[..., STOPPED_BY].any(0)]
    half = item.extents[lanes.size, lanes.turn % 2] / 2
    if item.fitted == "in run" and floor.runs:
        low, high = _within_runs(floor.runs, walls, lanes, half)
    else:
        low, high = _within_walls(walls, lanes, half)
        high[probes[:, 0, TOP] > site.room.height] = -np.inf
    if item.fitted and floor.units and not floor.runs:
        first, last = _by_units(floor.units, walls, lanes, half)
        low, high = np.maximum(low, first), np.minimum(high, last)
    origin, along = lanes.origins(item, walls), walls.along[lanes.wall]
    lane, low, high = gaps(*floor.blockers.collisions(origin, along, probes), low, high)
    inside = shapely.contains_xy(site.shape, *(origin[lane] + along[lane] * ((low + high) / 2)[:, None]).T)
    return Spans(lane[inside], low[inside], high[inside])


def _within_walls(walls: Walls, lanes: Lanes, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A piece against a wall may not stick out past the wall's end, and none leans on an open side."""
    leans = lanes.offset <= LEAN
    margin = np.where(leans[:, None] & ~walls.corner[lanes.wall], half[:, None], 0.0)
    return margin[:, 0], np.where(leans & walls.open[lanes.wall], -np.inf, walls.length[lanes.wall] - margin[:, 1])


def _by_units(units: list[Entity], walls: Walls, lanes: Lanes, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An appliance that completes an existing kitchen stays close by it."""
    along, before = (a[lanes.wall] for a in walls.locate(np.concatenate([unit.corners for unit in units])))
    near = np.abs(before) < CLOSE_BY + 2 * half[:, None]
    first, last = along.min(1, where=near, initial=np.inf), along.max(1, where=near, initial=-np.inf)
    return first - CLOSE_BY - half, last + CLOSE_BY + half


def _within_runs(runs: list[Entity], walls: Walls, lanes: Lanes, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An appliance stays within the longest run on its lane."""
    width, depth, _ = np.array([run.size for run in runs]).T
    along, before = (a[lanes.wall] for a in walls.locate(np.array([run.center for run in runs])))
    parallel = np.cos(walls.angle[lanes.wall, None] - [run.facing for run in runs]) > 0.9999
    hosts = parallel & (np.abs(before - depth / 2 - lanes.offset[:, None]) < 0.01)
    hosts &= (along > 0) & (along < walls.length[lanes.wall, None])
    run = (hosts * width).argmax(1)
    centre, play = along[np.arange(len(run)), run], width[run] / 2 - half
    return centre - play, np.where(hosts.any(1), centre + play, -np.inf)
