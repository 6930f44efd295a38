"""What a person's furnished room can teach: its pieces as the model would have placed them, and those it could not."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, product
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from roomwright.rooms.catalogue import CASEWORK, Item, item_of, kind_of
from roomwright.rooms.frame import own_frame
from roomwright.rooms.programmes import Programme, programme_for
from roomwright.rooms.room import OTHER, Entity, Room
from roomwright.rules.ensembles import posed
from roomwright.rules.groups import parts_of
from roomwright.rules.site import Site
from roomwright.rules.zones import zones_of

from ..sbm.examples import in_order

SLACK = 0.25  # between a group's part and the piece that is taken for it
RUN_DEPTHS = (0.45, 0.8)
JOINT = 0.03  # units twice as far apart are still in one run
UNKNOWN = "not recognised"
UNWANTED = "not in the room's programme"
ASKEW = "standing in a way that the catalogue does not allow"


class Part(NamedTuple):
    """What the model lays out at one go: a room, or a zone of a large one."""

    room: Room  # with only the pieces that were skipped, as these are in the way
    anchors: list[Entity]  # in the order of placing; runs and groups stand for their parts
    skipped: list[tuple[str, Entity]]  # each with the reason


class Lesson(NamedTuple):
    room: Room
    programme: Programme
    parts: list[Part]

    @property
    def anchors(self) -> list[Entity]:
        return [anchor for part in self.parts for anchor in part.anchors]

    @property
    def skipped(self) -> list[tuple[str, Entity]]:
        return [pair for part in self.parts for pair in part.skipped]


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
        if item.casework:
            pieces = _with_runs(item, pieces)
        elif not item.ifc:
            pieces = _grouped(item, pieces)
    whole = replace(room, entities=tuple(_as_offered(piece, offered) for piece in pieces))
    zones = _zones(whole, programme.zone_area) if room.area > programme.zone_area else [whole]
    lesson = Lesson(room, programme, [_part(zone, programme, offered) for zone in zones])
    return lesson if lesson.anchors else f"only furniture that is {UNWANTED}, or {ASKEW}"


def _zones(room: Room, most_area: float) -> list[Room]:
    """Those that furnishing would cut, each with the pieces whose middle lies in it."""
    frame = own_frame(room)
    due, zones = [replace(frame.entity(e), label=e.label) for e in room.entities], []
    for zone in zones_of(Site(frame.room(room)), (), most_area):
        inside = shapely.intersects_xy(zone.shape, np.reshape([e.center for e in due], (-1, 2)))
        zones.append(replace(zone, entities=tuple(compress(due, inside))))
        due = list(compress(due, ~inside))
    return zones


def _part(room: Room, programme: Programme, offered: list[Item]) -> Part:
    anchors, skipped = in_order(room, programme), []
    following = {kind_of(name) for e in room.entities for name in _followers(item_of(e.category))}
    for piece in (e for e in room.entities if e not in anchors):
        if item_of(piece.category) in offered:
            skipped.append((ASKEW, piece))
        # Companions follow their host, so they are not placed; left in the room, they would give its place away.
        elif kind_of(piece.category) not in following:
            skipped.append((UNKNOWN if piece.category == OTHER else UNWANTED, piece))
    return Part(replace(room, entities=tuple(piece for _, piece in skipped)), anchors, skipped)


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
    seeds = [e for e in dict.fromkeys(pieces) if kind_of(e.category) == kind and item_of(e.category).ifc]
    tree, taken, groups = KDTree(np.reshape([e.center for e in seeds], (-1, 2))), set[int](), []
    for size, (first, seed) in product(group.sizes, enumerate(seeds)):
        if first in taken:
            continue
        whole = Entity(group.name, (0, 0), size, 0)
        pattern = [part for part in parts_of(whole) if kind_of(part.category) == kind and part is not whole]
        *parts, whole = posed([*pattern, whole], seed.center, seed.facing)
        near = tree.query_ball_point([part.center for part in parts], SLACK, return_sorted=True)
        found = [
            [i for i in some if i not in taken and _in_line(seeds[i], part)]
            for part, some in zip(parts, near, strict=True)
        ]
        if all(found):
            taken.update(some[0] for some in found)
            groups.append(whole)
    gone = {seeds[i] for i in taken}
    return [*(e for e in pieces if e not in gone), *groups]


def _in_line(piece: Entity, part: Entity) -> bool:
    """Models seldom say which long side of a desk is its front, so either will do."""
    return abs(math.cos(piece.facing - part.facing)) > 0.99


def _with_runs(run: Item, pieces: list[Entity]) -> list[Entity]:
    """Each straight row of units, worktops and the appliances among them is one run."""
    units, runs = [e for e in pieces if kind_of(e.category) == "worktop"], list[Entity]()
    members = units + [e for e in pieces if item_of(e.category).fitted]
    for facing in {round(math.degrees(e.facing)) % 360: e.facing for e in units}.values():
        axes = np.array([(-math.sin(facing), math.cos(facing)), (math.cos(facing), math.sin(facing))])
        row = [shapely.polygons(e.corners @ axes.T) for e in members if math.cos(e.facing - facing) > 0.999]
        for part in shapely.get_parts(shapely.union_all(shapely.buffer(row, JOINT, join_style="mitre"))):
            low, high = np.reshape(part.bounds, (2, 2))
            (width, depth), (x, y) = (high - low - 2 * JOINT).tolist(), ((low + high) / 2 @ axes).tolist()
            if RUN_DEPTHS[0] < depth < RUN_DEPTHS[1] and width > 0.9 * run.sizes[-1][0]:
                runs.append(Entity(run.name, (x, y), (width, depth, run.sizes[0][2]), facing))
    return [*sorted(runs, key=lambda e: -e.size[0]), *pieces]
