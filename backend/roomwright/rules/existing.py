"""What the furniture already in a room still lacks: seats at a bare table, a mirror over a basin, and the like."""

from dataclasses import replace

import shapely

from ..rooms.catalogue import item_of
from ..rooms.programmes import Programme
from ..rooms.room import Entity
from .floor import LEAN, Floor
from .groups import companion_options
from .site import Blockers, Layer

DECOR = frozenset({"rug", "side table"})


def completed(floor: Floor, programme: Programme) -> Floor:
    wanted = {name for want in programme.wants if not want.count(floor.entities) for name in want.met_by}
    wanted -= programme.banned
    for host in floor.site.room.entities:
        for piece in (*_seats(host, wanted), *_bowl(floor, host, wanted)):
            if piece.z > 0.5 or _beside(floor, host).fit([piece], Layer.AISLE)[0]:
                floor = floor.plus([piece]) or floor
        for piece in _companions(floor, host, programme.banned):
            floor = floor.plus([piece]) or floor
    return floor


def _companions(floor: Floor, host: Entity, banned: frozenset[str]) -> list[Entity]:
    """Only of kinds that the room's owner has not chosen at all, and only where the host's back is to a wall."""
    room = floor.site.room
    if room.shape.boundary.distance(shapely.Point(host.at(0, host.size[1] / 2))) > LEAN:
        return []
    unwanted = banned | DECOR | {e.category for e in room.entities}
    return [piece for piece, _ in _beside(floor, host).companions(host, unwanted)]


def _seats(host: Entity, wanted: set[str]) -> list[Entity]:
    if host.size[2] > item_of(host.category).sizes[0][2] + 0.08:  # too tall for a bare top: its seats are in its body
        return []
    companions = [c for c in item_of(host.category).companions if item_of(c.piece).family == "chair"]
    return [options[0] for c in companions if c.piece in wanted for options in companion_options(host, c)]


def _bowl(floor: Floor, host: Entity, wanted: set[str]) -> list[Entity]:
    item = item_of("inset sink")
    holes = [hole for hole in host.cutouts if hole[2] > 0.35 and hole[3] > 0.3]
    if item.name not in wanted or not holes or any(e.category == item.name for e in floor.pieces):
        return []
    x, y, width, depth = max(holes, key=lambda hole: hole[2])
    size = (round(width, 3), round(depth, 3), item.sizes[0][2])
    return [Entity(item.name, host.at(x, y), size, host.facing, host.top - 0.2, ours=True)]


def _beside(floor: Floor, host: Entity) -> Floor:
    """The floor without the host and without clearances of furniture, into which its seats must reach."""
    quads, _, _, layer = floor.blockers
    kept = (layer == Layer.SOLID) & (abs(quads - host.corners).max((1, 2)) > 1e-9)
    kept[: len(floor.site.blockers.layer)] = True
    return replace(floor, blockers=Blockers(*(column[kept] for column in floor.blockers)))
