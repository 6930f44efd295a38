"""Where a person can walk and turn, and whether every door and piece can still be reached."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from ..rooms.catalogue import item_of
from ..rooms.room import Entity
from ..rooms.standards import rules
from .groups import FLAT, OVERHEAD, Claim, own_claim, quads_at
from .site import Site

STEP = 0.2  # what is lower is stepped over
TURNING_CIRCLE = "turning circle"


@dataclass(frozen=True, eq=False)
class Paths:
    half: float  # half the width of the narrowest passage
    free: shapely.Geometry  # where the middle of a person can be
    entrances: np.ndarray  # the floor inside each door
    linked: np.ndarray  # which pairs of them are joined in the room as it was found
    entered: bool  # false where no door is known to lead onto the main floor, which then counts as the way in
    circle: float  # the turning circle's diameter; 0 for none
    targets: tuple[shapely.Geometry, ...] = ()  # a path must meet each

    @staticmethod
    def of(site: Site, blocks: Sequence[shapely.Geometry], width: float | None = None) -> "Paths":
        """Of that width, or of the usual one where that joins all doors, or else of the least."""
        usual, least = rules().path, min(rules().path, rules().least_path)
        for half in np.divide([width] if width else [least] if site.small else [usual, least], 2).tolist():
            free, entrances = site.walkable(half)
            if len(blocks):
                free = free - shapely.union_all(shapely.buffer(blocks, half, quad_segs=4))
            parts, meets = _meeting(free, entrances)
            if (linked := meets.T @ meets).all():
                break
        # A low ceiling, a railing or a narrow neck at the door is the building's matter, and no reason to give up.
        entered = _leads_in(parts, meets) or (not site.obstacles and _leads_in(*_meeting(*site.walkable(half))))
        return Paths(half, free, entrances, linked, entered, rules().turning_circle)

    @staticmethod
    def among(site: Site, pieces: Sequence[Entity]) -> "Paths":
        return Paths.of(site, [piece.footprint for piece in pieces if bars_the_way(piece)])

    @cached_property
    def _parts(self) -> tuple[np.ndarray, np.ndarray]:
        """The parts of the floor that can be entered, and which pairs of doors are joined."""
        parts, meets = _meeting(self.free, self.entrances)
        return parts[meets.any(1) if self.entered else _largest(parts)], meets.T @ meets

    @cached_property
    def turns(self) -> bool:
        """Is there room for the turning circle, if one is asked for?"""
        spare = self.circle / 2 - self.half
        return not self.circle or not shapely.is_empty(shapely.buffer(self._parts[0], -max(spare, 0))).all()

    @property
    def missing(self) -> tuple[str, ...]:
        return () if self.turns else (TURNING_CIRCLE,)

    def reached(self, targets: Sequence[shapely.Geometry]) -> np.ndarray:
        """Which targets can be walked to from a door?"""
        return shapely.intersects(self._parts[0][:, None], np.array(targets, object)).any(0)

    def strands(self, piece: Entity) -> bool:
        """Is it a piece that people walk up to, but that no path meets on any of its sides?"""
        targets = targets_of(piece, own_claim(piece)) if item_of(piece.category).stands and piece.top > FLAT else ()
        return bool(targets) and not self.reached(targets).any()

    def around(self, bodies: np.ndarray, targets: tuple[shapely.Geometry, ...]) -> "Paths | None":
        """The paths once `bodies` (n, 4, 2) stand there; None if that costs a door, a piece or the turning circle."""
        if not len(bodies) and not targets:
            return self
        free = self.free
        for block in shapely.buffer(shapely.polygons(bodies), self.half, quad_segs=4):
            free = free.difference(block)
        after = replace(self, free=free, targets=self.targets + targets)
        joined = not (self.linked & ~after._parts[1]).any()
        return after if joined and after.reached(after.targets).all() and after.turns >= self.turns else None


def stands(piece: Entity) -> bool:
    return piece.z < OVERHEAD and piece.top > STEP


def bars_the_way(piece: Entity) -> bool:
    return stands(piece) and not item_of(piece.category).passable


def targets_of(piece: Entity, claim: Claim) -> tuple[shapely.Geometry, ...]:
    zones = (shapely.polygons(quads_at(piece, rects)) for rects in claim.access)
    return tuple(zone[0] if len(zone) == 1 else shapely.geometrycollections(zone) for zone in zones)


def _meeting(free: shapely.Geometry, entrances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The separate parts of the floor, and which entrances each of them meets."""
    parts = shapely.get_parts(free)
    shapely.prepare(parts)
    return parts, shapely.intersects(parts[:, None], entrances)


def _leads_in(parts: np.ndarray, meets: np.ndarray) -> bool:
    return bool(meets[_largest(parts)].any())


def _largest(parts: np.ndarray) -> np.ndarray:
    return np.argsort(shapely.area(parts))[-1:]
