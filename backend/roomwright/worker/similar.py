"""Searching for similar rooms, and reusing their layouts."""

from dataclasses import replace

from PIL import Image

from .. import api
from ..ifc.editor import entity_of, new_piece
from ..ifc.exchange import packed, unpacked
from ..ifc.piece import OwnType, Piece, Record
from ..report.console import index_summary
from ..report.thumbnail import thumbnail
from ..rooms.likeness import is_furnished
from ..rooms.room import Room
from .buffers import encoded


def find_similar(
    rooms: list[Record], active: int, model: str, library: str, scope: api.Scope, only: Record, count: int, pixels: int
) -> list[Record]:
    """Each of `rooms` is a room with our pieces in it. A thumbnail is RGBA from the bottom row up, in base 64."""
    standing = [_standing(**room)[0] for room in rooms]
    hits = api.similar_to(
        standing[active], standing, model, library=library or None, scope=scope, only=api.Filter(**only), count=count
    )
    return [
        {
            "title": hit.room.title,
            "project": hit.project,
            "storey": hit.room.storey,
            "room_type": hit.room.room_type or "no type",
            "area": hit.room.area,
            "similarity": hit.similarity,
            "generated": hit.generated,
            "furnished": is_furnished(hit.room),
            "guid": hit.room.id if hit.key is None else "",
            # The room itself and not its number, which a later `index` may change.
            "room": None if hit.key is None else packed(replace(hit.room, entities=_as_theirs(hit.room))),
            "thumbnail": encoded(thumbnail(hit.room, pixels).transpose(Image.Transpose.FLIP_TOP_BOTTOM)),
        }
        for hit in hits
    ]


def reuse_layout(giver: Record, taker: Record, own_types: dict[str, Record], seed: int) -> Record:
    """As `layouts.lay_out` answers. The taker's pieces stay where they are."""
    (source, types), (room, _) = _standing(**giver), _standing(**taker)
    types |= {guid: OwnType.of(record) for guid, record in own_types.items()}
    outcome = api.reuse_layout(source, room, api.Wishes(seed), copyable=types)
    remark = "; ".join(filter(None, [outcome.skipped, *(r for r in outcome.remarks if r != "mirrored")]))
    if not outcome.layouts:
        return {"pieces": None, "remark": remark}
    pieces = (new_piece(e, room.elevation, types.get(e.copy_of or "")) for e in outcome.layouts[0].entities)
    return {"pieces": [piece.record for piece in pieces], "remark": remark}


def add_to_library(paths: list[str], library: str) -> list[str]:
    """What was done, then each bad file's fault."""
    done = api.index(paths, library)
    return [index_summary(done).strip(), *done.failed.values()]


def _standing(room: Record, pieces: list[Record]) -> tuple[Room, dict[str, OwnType]]:
    """The room with our pieces as if they were the user's, and the types of those that have one of the user's."""
    bare, named = unpacked(room), {f"piece {n}": Piece.of(piece) for n, piece in enumerate(pieces)}
    added = (replace(entity_of(piece, bare.elevation, ours=False), guid=name) for name, piece in named.items())
    return replace(bare, entities=(*bare.entities, *added)), {name: p.own for name, p in named.items() if p.own}


def _as_theirs(room: Room) -> tuple:
    return tuple(replace(e, ours=False) for e in room.entities)
