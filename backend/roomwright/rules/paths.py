"""Where a person can walk and turn, and whether every door and piece can still be reached."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from ..rooms.standards import rules
from .site import Site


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
    def of(site: Site, blocks: list[shapely.Geometry], width: float | None = None) -> "Paths":
        """Of that width, or of the usual one where that joins all doors, or else of the least."""
        usual, least = rules().path, min(rules().path, rules().least_path)
        floor = site.standing_room - shapely.union_all(blocks) if blocks else site.standing_room
        for half in np.divide([width] if width else [least] if site.small else [usual, least], 2).tolist():
            zones = [site.before(door, max(half + 0.1, 0.55), -0.09) for door in site.entrances]
            entrances, free = shapely.polygons(np.reshape(zones, (-1, 4, 2))), floor.buffer(-half, quad_segs=4)
            parts = shapely.get_parts(free)
            meets = shapely.intersects(parts[:, None], entrances)
            if (linked := meets.T @ meets).all():
                break
        # A low ceiling or a railing at the door is the building's matter, and no reason to leave the room empty.
        cut_off = site.obstacles and not meets[_largest(parts)].any()
        return Paths(half, free, entrances, linked, bool(site.entrances) and not cut_off, rules().turning_circle)

    @cached_property
    def _parts(self) -> tuple[np.ndarray, np.ndarray]:
        """The parts of the floor that can be entered, and which pairs of doors are joined."""
        parts = shapely.get_parts(self.free)
        meets = shapely.intersects(parts[:, None], self.entrances)
        return parts[meets.any(1) if self.entered else _largest(parts)], meets.T @ meets

    @cached_property
    def turns(self) -> bool:
        """Is there room for the turning circle, if one is asked for?"""
        spare = self.circle / 2 - self.half
        return not self.circle or not shapely.is_empty(shapely.buffer(self._parts[0], -max(spare, 0))).all()

    @property
    def missing(self) -> tuple[str, ...]:
        return () if self.turns else ("turning circle",)

    def reached(self, targets: tuple[shapely.Geometry, ...]) -> np.ndarray:
        """Which targets can be walked to from a door?"""
        return shapely.intersects(self._parts[0][:, None], np.array(targets, object)).any(0)

    def around(self, bodies: np.ndarray, targets: tuple[shapely.Geometry, ...]) -> "Paths | None":
        """The paths once `bodies` (n, 4, 2) stand there; None if that costs a door, a piece or the turning circle."""
        free = self.free
        for block in shapely.buffer(shapely.polygons(bodies), self.half, quad_segs=4):
            free = free.difference(block)
        after = replace(self, free=free, targets=self.targets + targets)
        joined = not (self.linked & ~after._parts[1]).any()
        return after if joined and after.reached(after.targets).all() and after.turns >= self.turns else None


def _largest(parts: np.ndarray) -> np.ndarray:
    return np.argsort(shapely.area(parts))[-1:]
