"""How badly a piece stands where it is. People's layouts bend the rules, so a copy is only held to do no worse."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..rooms.catalogue import item_of
from ..rooms.room import Entity
from .floor import FLAT, LEAN, paths_among, stranded
from .groups import claim_of, quads_at
from .metrics import nest
from .site import Layer, Site

LEEWAY = 0.004  # m2
CAUSES = (
    "a wall is in the way", "the building is in the way", "it would block a door", "it would cover a window",
    "other furniture is in the way", "no wall is behind it",
)  # fmt: skip


def strain(piece: Entity, site: Site, others: Sequence[Entity]) -> np.ndarray:
    """For each of `CAUSES`, the floor area at fault."""
    body, (quads, bottom, top, layer) = piece.footprint, site.blockers
    level = (bottom < piece.top - 0.02) & (top > piece.z + 0.02)
    zones = [shapely.polygons(quads[level & (layer == kind)]) for kind in (Layer.CLEAR, Layer.WINDOW)]
    fabric = [s for o, s in site.obstacles if o.kind == "void" or (o.bottom < piece.top - 0.02 and o.top > piece.z)]
    pieces = [e.footprint for e in others if min(e.top, piece.top) - max(e.z, piece.z) > 0.02 and not nest(e, piece)]
    shared = (
        shapely.area(shapely.intersection(np.array(some, object), body)).sum() for some in (fabric, *zones, pieces)
    )
    # A sliver through a wall shows in the next room, so it counts a hundredfold.
    outside = 100 * (body.buffer(-0.004) - site.room.shape).area
    return np.array([outside, *shared, _unbacked(piece, site)])


def _unbacked(piece: Entity, site: Site) -> bool:
    """Does a piece that needs a wall behind it have none?"""
    item = item_of(piece.category)
    if item.stands != ("wall",) and item.z < 0.5:
        return False
    back = shapely.Point(piece.at(0, piece.size[1] / 2))
    sides = (shapely.LineString([side.a, side.b]) for side in site.room.open_sides)
    return not site.room.shape.boundary.dwithin(back, LEAN) or any(side.dwithin(back, LEAN) for side in sides)


def cut_off(site: Site, pieces: Sequence[Entity]) -> int:
    """How many pairs of doors have no way between them, and how many pieces cannot be reached from any side."""
    paths = paths_among(site, pieces)
    return int((~paths.linked).sum()) + len(stranded(paths, pieces))


def crowding(pieces: Sequence[Entity], others: Sequence[Entity]) -> float:
    """The floor that two sets of pieces take from one another's clearances, in m2."""

    def taken(owners: Sequence[Entity], intruders: Sequence[Entity]) -> float:
        zones = [q for e in owners for q in quads_at(e, claim_of(item_of(e.category), e.size, alone=True).clear)]
        bodies = [e.footprint for e in intruders if e.z < 1.0 and e.top > FLAT]
        return (shapely.union_all(list(map(shapely.Polygon, zones))) & shapely.union_all(bodies)).area

    return taken(pieces, others) + taken(others, pieces)
