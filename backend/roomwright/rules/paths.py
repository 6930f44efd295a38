"""Where a person can walk, and whether every door and piece can still be reached."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from .site import Site

HALF_PATH, LEAST_HALF_PATH = 0.3, 0.26


@dataclass(frozen=True, eq=False)
class Paths:
    half: float  # half the width of the narrowest passage
    free: shapely.Geometry  # where the middle of a person can be
    entrances: np.ndarray  # the floor inside each door
    linked: np.ndarray  # which pairs of them are joined in the room as it was found
    entered: bool  # false where no door is known to lead onto the main floor, which then counts as the way in
    targets: tuple[shapely.Geometry, ...] = ()  # a path must meet each

    @staticmethod
    def of(site: Site, blocks: list[shapely.Geometry], halves: tuple[float, ...] | None = None) -> "Paths":
        """Paths of the first width in `halves` that joins all doors, else of the last."""
        entrances = shapely.polygons(
            np.array([site.before(door, 0.55, -0.09) for door in site.entrances]).reshape(-1, 4, 2)
        )
        floor = site.standing_room - shapely.union_all(blocks) if blocks else site.standing_room
        for half in halves or ((LEAST_HALF_PATH,) if site.small else (HALF_PATH, LEAST_HALF_PATH)):
            free = floor.buffer(-half, quad_segs=4)
            parts = shapely.get_parts(free)
            meets = shapely.intersects(parts[:, None], entrances)
            if (linked := meets.T @ meets).all():
                break
        # A low ceiling or a railing at the door is the building's matter, and no reason to leave the room empty.
        cut_off = site.obstacles and not meets[_largest(parts)].any()
        return Paths(half, free, entrances, linked, bool(site.entrances) and not cut_off)

    def reached(self, targets: tuple[shapely.Geometry, ...]) -> np.ndarray | None:
        """Which targets can be walked to from a door; None if the way between two doors is cut."""
        parts = shapely.get_parts(self.free)
        meets = shapely.intersects(parts[:, None], self.entrances)
        if (self.linked & ~(meets.T @ meets)).any():
            return None
        entered = parts[meets.any(1) if self.entered else _largest(parts)]
        return shapely.intersects(entered[:, None], np.array(targets, object)).any(0)

    def around(self, bodies: np.ndarray, targets: tuple[shapely.Geometry, ...]) -> "Paths | None":
        """The paths once `bodies` (n, 4, 2) stand there; None if that cuts off a door or a piece."""
        free = self.free
        for block in shapely.buffer(shapely.polygons(bodies), self.half, quad_segs=4):
            free = free.difference(block)
        after = replace(self, free=free, targets=self.targets + targets)
        reached = after.reached(after.targets)
        return after if reached is not None and reached.all() else None


def _largest(parts: np.ndarray) -> np.ndarray:
    return np.argsort(shapely.area(parts))[-1:]
