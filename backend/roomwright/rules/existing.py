"""What the furniture already in a room still lacks: seats at a bare table, a mirror over a basin, and the like."""

from dataclasses import replace

import shapely

from ..rooms.catalogue import item_of, items
from ..rooms.programmes import Programme
from ..rooms.room import Entity
from .blockers import Layer
from .floor import LEAN, Floor
from .groups import companion_options

AROUND = 4.0  # a companion and its clearance end this near their host
BOWL_DEPTH = 0.2


def completed(floor: Floor, programme: Programme) -> Floor:
    """Only with kinds of piece that the room's owner has not chosen at all."""
    hosts = floor.existing
    wanted = {name for want in programme.wants if not want.count(hosts) for name in want.met_by} - programme.banned
    unwanted = programme.banned | {e.category for e in hosts} | {name for name, item in items().items() if item.decor}
    for host in hosts:
        for seat in _seats(host, wanted):
            if _beside(floor, host).fit([seat], Layer.AISLE)[0]:
                floor = floor.plus(seat) or floor
        for piece in (*_bowl(floor, host, wanted), *_companions(floor, host, unwanted)):
            floor = floor.plus(piece) or floor
    return floor


def _companions(floor: Floor, host: Entity, unwanted: frozenset[str]) -> list[Entity]:
    """Only where the host's back is to a wall."""
    if all(c.worth is None or c.piece in unwanted for c in item_of(host.category).companions):
        return []
    if not floor.site.shape.boundary.dwithin(shapely.Point(host.back), LEAN):
        return []
    return [piece for piece, _ in _beside(floor, host).companions(host, unwanted)]


def _seats(host: Entity, wanted: set[str]) -> list[Entity]:
    if host.size[2] > item_of(host.category).sizes[0][2] + 0.08:  # too tall for a bare top: its seats are in its body
        return []
    companions = [c for c in item_of(host.category).companions if item_of(c.piece).family == "chair"]
    return [options[0] for c in companions if c.piece in wanted for options in companion_options(host, c)]


def _bowl(floor: Floor, host: Entity, wanted: set[str]) -> list[Entity]:
    """One for the largest hole in a worktop."""
    item = item_of("inset sink")
    holes = [(width, depth, x, y) for x, y, width, depth in host.cutouts if width > 0.35 and depth > 0.3]
    if item.name not in wanted or not holes or any(e.category == item.name for e in floor.pieces):
        return []
    width, depth, x, y = max(holes)
    size = (round(width, 3), round(depth, 3), item.sizes[0][2])
    return [Entity(item.name, host.at(x, y), size, host.facing, host.top - BOWL_DEPTH, ours=True)]


def _beside(floor: Floor, host: Entity) -> Floor:
    """The floor without the host and without clearances of furniture, into which its seats must reach."""
    near = floor.blockers.near(host.footprint.buffer(AROUND).bounds)
    quads, _, _, layer = blockers = floor.blockers.take(near)
    others = (layer == Layer.SOLID) & (quads != host.corners).any((1, 2))
    return replace(floor, blockers=blockers.take(others | (near < len(floor.site.blockers.layer))))
