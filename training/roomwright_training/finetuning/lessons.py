"""What a person's furnished room can teach: its pieces as the model would have placed them, and those it could not."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from roomwright.rooms.catalogue import CASEWORK, Item, item_of, kind_of
from roomwright.rooms.programmes import Programme, programme_for
from roomwright.rooms.room import OTHER, Entity, Room
from roomwright.rules.ensembles import posed
from roomwright.rules.groups import parts_of

from ..sbm.examples import in_order

SLACK = 0.25  # between a group's part and the piece that is taken for it
RUN_DEPTHS = (0.45, 0.8)
UNKNOWN = "not recognised"
UNWANTED = "not in the room's programme"
ASKEW = "standing in a way that the catalogue does not allow"


class Lesson(NamedTuple):
    room: Room  # with only the pieces that were skipped, as these are in the way
    programme: Programme
    anchors: list[Entity]  # in the order of placing; runs and groups stand for their parts
    skipped: list[tuple[str, Entity]]  # each with the reason


def lesson_of(room: Room) -> Lesson | str:
    """Or why the room teaches nothing."""
    if not any(e.category != OTHER for e in room.entities):
        return "no furniture that is recognised" if room.entities else "no furniture"
    programme = programme_for(room.room_type, room.area)
    if not programme or room.type_source == "guess":
        return "a use that is unknown or has no programme"
    offered = list(dict.fromkeys(item for want in programme.wants for item in want.placed))
    pieces = list(room.entities)
    for item in offered:
        pieces = _with_runs(item, pieces) if item.casework else pieces if item.ifc else _grouped(item, pieces)
    pieces = [_as_offered(piece, offered) for piece in pieces]
    anchors = in_order(replace(room, entities=tuple(pieces)), programme)
    if not anchors:
        return f"only furniture that is {UNWANTED}, or {ASKEW}"
    # Companions follow their host, so they are not placed; left in the room, they would give its place away.
    following = {kind_of(name) for e in pieces for name in _followers(item_of(e.category))}
    skipped = [
        (ASKEW if item_of(e.category) in offered else UNKNOWN if e.category == OTHER else UNWANTED, e)
        for e in pieces
        if e not in anchors and (item_of(e.category) in offered or kind_of(e.category) not in following)
    ]
    return Lesson(replace(room, entities=tuple(e for _, e in skipped)), programme, anchors, skipped)


def _followers(item: Item) -> Iterator[str]:
    yield from CASEWORK if item.casework else ()
    for companion in item.companions:
        yield from (companion.piece, *_followers(item_of(companion.piece)))


def _as_offered(piece: Entity, offered: list[Item]) -> Entity:
    """A desk in a bedroom is that programme's writing desk."""
    own = item_of(piece.category)
    kin = [item for item in offered if item.ifc and item.family == own.family]
    if own in offered or not own.stands or not kin:
        return piece
    return replace(piece, category=min(kin, key=lambda i: min(math.dist(s, piece.size) for s in i.sizes)).name)


def _grouped(group: Item, pieces: list[Entity]) -> list[Entity]:
    """Pieces that stand as the group's parts do, such as desks back to back, give way to it. The largest first."""
    kind = kind_of(group.companions[0].piece)
    for size, seed in product(group.sizes, [e for e in pieces if kind_of(e.category) == kind]):
        whole = Entity(group.name, (0, 0), size, 0)
        pattern = [part for part in parts_of(whole) if kind_of(part.category) == kind and part is not whole]
        *parts, whole = posed([*pattern, whole], seed.center, seed.facing)
        found = [next((e for e in pieces if _taken_for(e, part)), None) for part in parts]
        if all(found):
            pieces = [*(e for e in pieces if e not in found), whole]
    return pieces


def _taken_for(piece: Entity, part: Entity) -> bool:
    """Models seldom say which long side of a desk is its front, so either will do."""
    alike = kind_of(piece.category) == kind_of(part.category) and bool(item_of(piece.category).ifc)
    return alike and math.dist(piece.center, part.center) < SLACK and abs(math.cos(piece.facing - part.facing)) > 0.99


def _with_runs(run: Item, pieces: list[Entity]) -> list[Entity]:
    """Each straight row of units, worktops and the appliances among them is one run."""
    units, runs = [e for e in pieces if kind_of(e.category) == "worktop"], list[Entity]()
    members = units + [e for e in pieces if item_of(e.category).fitted]
    for facing in {round(math.degrees(e.facing)) % 360: e.facing for e in units}.values():
        axes = np.array([(-math.sin(facing), math.cos(facing)), (math.cos(facing), math.sin(facing))])
        row = [shapely.polygons(e.corners @ axes.T) for e in members if math.cos(e.facing - facing) > 0.999]
        for part in shapely.get_parts(shapely.union_all(shapely.buffer(row, 0.03, join_style="mitre"))):
            low, high = np.reshape(part.bounds, (2, 2))
            (width, depth), (x, y) = (high - low - 0.06).tolist(), ((low + high) / 2 @ axes).tolist()
            if RUN_DEPTHS[0] < depth < RUN_DEPTHS[1] and width > 0.9 * run.sizes[-1][0]:
                runs.append(Entity(run.name, (x, y), (width, depth, run.sizes[0][2]), facing))
    return [*sorted(runs, key=lambda e: -e.size[0]), *pieces]
