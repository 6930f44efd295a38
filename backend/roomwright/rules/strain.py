"""How badly a piece stands where it is. People's layouts bend the rules, so a copy is only held to do no worse."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import shapely

from ..rooms.catalogue import item_of
from ..rooms.room import Entity
from .blockers import Layer
from .floor import LEAN, Floor
from .groups import FLAT, OVERHEAD, claim_of, own_claim, quads_at
from .metrics import nest
from .paths import Paths
from .site import Site, segments

LEEWAY = 0.004  # m2
PLAY = 0.02  # pieces that overlap by less in height pass one another
CAUSES = (
    "a wall is in the way", "the building is in the way", "it would block a door", "it would cover a window",
    "other furniture is in the way", "no wall is behind it",
)  # fmt: skip


def strain(piece: Entity, site: Site, others: Sequence[Entity]) -> np.ndarray:
    """For each of `CAUSES`, the floor area at fault."""
    body = piece.footprint
    quads, bottom, top, layer = site.blockers.take(site.blockers.near(body.bounds))
    level = (bottom < piece.top - PLAY) & (top > piece.z + PLAY)
    zones = [shapely.polygons(quads[level & (layer == kind)]) for kind in (Layer.CLEAR, Layer.WINDOW)]
    obstacles = site.obstacles_at(body)
    fabric = [o.shape for o in obstacles if o.kind == "void" or (o.bottom < piece.top - PLAY and o.top > piece.z)]
    touching = compress(others, shapely.intersects([e.footprint for e in others], body)) if others else ()
    pieces = [e.footprint for e in touching if min(e.top, piece.top) - max(e.z, piece.z) > PLAY and not nest(e, piece)]
    in_the_way = (fabric, *zones, pieces)
    shared = (shapely.area(shapely.intersection(some, body)).sum() if len(some) else 0 for some in in_the_way)
    # A sliver through a wall shows in the next room, so it counts a hundredfold.
    outside = 0 if site.shape.contains(body) else 100 * (body.buffer(-0.004) - site.shape).area
    return np.array([outside, *shared, _unbacked(piece, site)])


def _unbacked(piece: Entity, site: Site) -> bool:
    """Does a piece that needs a wall behind it have none?"""
    item = item_of(piece.category)
    if item.stands != ("wall",) and item.z < 0.5:
        return False
    back, sides = shapely.Point(piece.back), shapely.linestrings(segments(site.room.open_sides))
    return not site.shape.boundary.dwithin(back, LEAN) or bool(shapely.dwithin(sides, back, LEAN).any())


def cut_off(site: Site, pieces: Sequence[Entity]) -> int:
    """The pairs of doors with no way between them, the pieces out of reach, and a lost turning circle."""
    paths = Paths.among(site, pieces)
    return int((~paths.linked).sum()) + sum(map(paths.strands, pieces)) + len(paths.missing)


def crowding(pieces: Sequence[Entity], others: Sequence[Entity]) -> float:
    """The floor that two sets of pieces take from one another's clearances, in m2."""

    def taken(owners: Sequence[Entity], intruders: Sequence[Entity]) -> float:
        zones = [shapely.Polygon(quad) for e in owners for quad in quads_at(e, own_claim(e).clear)]
        bodies = [e.footprint for e in intruders if e.z < OVERHEAD and e.top > FLAT]
        return (shapely.union_all(zones) & shapely.union_all(bodies)).area

    return taken(pieces, others) + taken(others, pieces)


def lacks_clearance(piece: Entity, floor: Floor) -> bool:
    """Would Roomwright refuse to place it there?"""
    item = item_of(piece.category)
    return bool(item.stands) and not (floor.fit([piece])[0] and floor.with_one_side(piece, claim_of(item, piece.size)))
