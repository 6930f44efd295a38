"""Laying out one room under the user's guidance."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .. import api
from ..errors import InputError
from ..ifc.editor import entity_of, new_piece
from ..ifc.exchange import unpacked
from ..ifc.piece import OwnType, Piece, Pose, Record
from ..rooms.catalogue import CASEWORK, catalogue, items
from ..rooms.naming import ROOM_TYPES
from ..rooms.outcome import Outcome
from ..rooms.room import Layout, Room
from ..wishes import Wishes

PATIENCE = 3  # seeds in a row that bring no new layout, before there is said to be none


@dataclass(frozen=True)
class Brief:
    """A room, the pieces of ours that stand in it, and what the user wants of it."""

    room: Room
    wishes: Wishes
    own: dict[str, OwnType]

    @classmethod
    def of(cls, room: Record, pieces: list[Record], wishes: Record, own: dict[str, Record]) -> "Brief":
        bare, types = unpacked(room), {category: OwnType.of(record) for category, record in own.items()}
        standing = (entity_of(Piece.of(piece), bare.elevation, ours=False) for piece in pieces)
        sizes = {category: kind.size for category, kind in types.items()}
        checked = Wishes(**wishes, rooms=[bare.id], sizes=sizes).checked()
        return cls(replace(bare, entities=(*bare.entities, *standing)), checked, types)


def choices() -> Record:
    """What the sidebar's lists offer."""
    stretched = {*CASEWORK, *(c.piece for item in items().values() for c in item.companions if c.at == "above")}
    return {
        "room_types": ROOM_TYPES,
        "ask": sorted(name for name, item in items().items() if item.stands),
        "exclude": sorted({*items(), *(item.family for item in items().values())}),
        "own": sorted(set(catalogue()) - stretched),
        "sizes": {name: item.sizes for name, item in sorted(catalogue().items())},
    }


def warm_up() -> None:
    """Load torch and the weights while the user is still choosing a room."""
    api.furnish_room(Room("warm-up", ((0, 0), (2, 0), (2, 2), (0, 2)), room_type="storage"))


def known_piece(name: str, count: int) -> str:
    """The catalogue's name for what the user asks for, or, with a count of 0, excludes."""
    if count:
        return next(iter(Wishes(include={name: count}).checked().include))
    banned = Wishes(exclude=[name]).checked().exclude
    return banned[0] if len(set(banned)) == 1 else items()[banned[0]].family


def lay_out(brief: Record, alternative: int) -> Record:
    """The room's best layout, or the one so many places after it. The brief's pieces stay where they are."""
    job = Brief.of(**brief)
    first = api.furnish_room(job.room, job.wishes)
    if not first.layouts:
        return {"pieces": None, "remark": first.skipped}
    if not (layout := next(itertools.islice(_distinct(job, first), alternative, None), None)):
        return {"pieces": None, "remark": "there is no other layout"}
    pieces = [new_piece(e, job.room.elevation, _fitting(job.own.get(e.category), e.size)) for e in layout.entities]
    missing = f"no place for {', '.join(layout.missing)}" if layout.missing else None
    return {"pieces": [piece.record for piece in pieces], "remark": missing or first.skipped}


def swap(piece: Record, category: str, size: list[float] | None, own: Record | None) -> Record:
    """Another kind of piece in the same place, pinned. Its back stays where the old one's was."""
    if category not in catalogue():
        raise InputError(f'there is no piece "{category}"')
    old, item, kind = Piece.of(piece), catalogue()[category], OwnType.of(own) if own else None
    width, depth, height = kind.size if kind else size or item.sizes[item.nearest_size(old.size)]
    back = 0.0 if item.symmetric else (old.size[1] - depth) / 2
    pose = old.pose.of(Pose(0, back, item.z - catalogue()[old.category].z))
    return Piece(category, (width, depth, height), pose, pose, pinned=True, own=kind).record


def _distinct(job: Brief, outcome: Outcome) -> Iterator[Layout]:
    """The seed's layouts, then those of the seeds after it. The furnisher remembers them, so going back is quick."""
    seen, dry = set(), 0
    for seed in itertools.count(job.wishes.seed + 1):
        dry += 1
        for layout in outcome.layouts:
            key = frozenset((e.category, e.size, *(round(value, 1) for value in e.center)) for e in layout.entities)
            if key not in seen:
                seen.add(key)
                dry = 0
                yield layout
        if dry == PATIENCE:
            return
        outcome = api.furnish_room(job.room, replace(job.wishes, seed=seed))


def _fitting(own: OwnType | None, size: tuple[float, ...]) -> OwnType | None:
    """A piece that was cut to fit, such as a bowl in a worktop's hole, cannot be the user's type."""
    return own if own and math.dist(own.size, size) < 0.002 else None
