"""What is in a piece's way, and where the piece runs into it."""

import math
from collections.abc import Sequence
from enum import IntFlag
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..rooms.catalogue import Item, item_of
from ..rooms.room import Entity, Size
from .geometry import TOUCH, swept
from .groups import STANDING, claim_of, quads_at

# A probe is a box that a piece needs free: its rectangle in a lane (u0, u1, v0, v1), and then these.
BOTTOM, TOP, HEADROOM, STOPPED_BY = 4, 5, 6, 7
LEVEL_PLAY = 0.011  # things that overlap by less in height pass one another


class Layer(IntFlag):
    FABRIC = 1
    SOLID = 2  # furniture
    RUN = 4  # a kitchen run, into which appliances are set
    CLEAR = 8  # floor that must stay free
    AISLE = 16  # the floor before a run, which the next leg of the run may take
    WINDOW = 32


Row = tuple[np.ndarray, float, float, Layer]  # quadrilaterals (n, 4, 2), their bottom, top and layer
CLEARANCE = (0.12, 1.3, STANDING, int(Layer.FABRIC | Layer.SOLID | Layer.RUN))  # the end of a clearance's probe


class Blockers(NamedTuple):
    quads: np.ndarray  # (N, 4, 2)
    bottom: np.ndarray  # (N,)
    top: np.ndarray
    layer: np.ndarray

    @staticmethod
    def of(rows: Sequence[Row]) -> "Blockers":
        quads, *rest = zip(*rows, strict=True)
        counts = list(map(len, quads))
        return Blockers(np.concatenate(quads), *(np.array(column).repeat(counts) for column in rest))

    def plus(self, rows: Sequence[Row]) -> "Blockers":
        return Blockers(*map(np.concatenate, zip(self, Blockers.of(rows), strict=True))) if rows else self

    def take(self, rows: np.ndarray) -> "Blockers":
        return Blockers(*(column[rows] for column in self))

    def near(self, bounds: Sequence[float]) -> np.ndarray:
        """The rows that may meet a box."""
        x, y = np.ascontiguousarray(self.quads.T)
        x0, y0, x1, y1 = bounds
        return np.flatnonzero((x.max(0) >= x0) & (x.min(0) <= x1) & (y.max(0) >= y0) & (y.min(0) <= y1))

    def collisions(self, origin: np.ndarray, along: np.ndarray, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For L lanes through `origin`: the first and last shift (L, M) at which each blocker is in the way."""
        quads, bottom, top, layer = self
        x, y = quads.T[0][:, None] - origin[:, :1], quads.T[1][:, None] - origin[:, 1:]
        first, last = swept(x * along[:, :1] + y * along[:, 1:], y * along[:, :1] - x * along[:, 1:], probes)
        upper = np.where(layer == Layer.FABRIC, probes[..., HEADROOM, None], probes[..., TOP, None])
        level = (bottom < upper - LEVEL_PLAY) & (top > probes[..., BOTTOM, None] + LEVEL_PLAY)
        stops = level & (layer & probes[..., STOPPED_BY, None].astype(int) > 0)
        shape = (len(origin), -1)
        return np.where(stops, first, np.inf).reshape(shape), np.where(stops, last, -np.inf).reshape(shape)

    def spare(self, pieces: Sequence[Entity], probes: np.ndarray) -> np.ndarray:
        """For each piece where it stands: are all of its probes free?"""
        along = np.array([(math.sin(e.facing), -math.cos(e.facing)) for e in pieces])
        first, last = self.collisions(np.array([e.center for e in pieces]), along, probes)
        return np.count_nonzero((first < -2 * TOUCH) & (last > 2 * TOUCH), axis=1) == 0


@lru_cache(maxsize=4096)
def probes_of(item: Item, size: Size, turn: int) -> np.ndarray:
    """Those of the body and of up to two clearances, (3, 8). Nothing stops a probe that is not needed."""
    claim = claim_of(item, size)
    quads = quads_at(Entity(item.name, (0, 0), size, (turn + 1) * math.pi / 2), (claim.body, *claim.clear))
    passes = Layer.RUN | Layer.AISLE if item.fitted else Layer.AISLE if item.casework else Layer(0)
    probes = np.zeros((3, 8))
    probes[: len(quads), :BOTTOM] = np.stack([quads.min(1), quads.max(1)], -1).reshape(-1, 4)
    probes[0, BOTTOM:] = item.z, claim.top, max(claim.top, item.headroom), ~passes
    probes[1 : len(quads), BOTTOM:] = CLEARANCE
    if item.fitted:  # the floor before a shallow appliance begins at its run's front
        probes[1, 2] = max(probes[1, 2], item_of("kitchen run").sizes[0][1] - size[1] / 2)
    return probes
