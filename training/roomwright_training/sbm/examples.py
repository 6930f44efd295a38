"""Furnished rooms as token sequences with DDEP's targets."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roomwright.rooms.catalogue import item_of, stand_in
from roomwright.rooms.frame import mirrored, own_frame
from roomwright.rooms.programmes import Programme, programme_for
from roomwright.rooms.room import OTHER, Entity, Room
from roomwright.rooms.walls import Walls, walls_of
from roomwright.rules.floor import LEAN
from roomwright.sbm.heads import BINS, OFFSET_STEP
from roomwright.sbm.tokens import Tokenizer, Tokens, refer
from roomwright.sbm.vocabulary import END, Vocabulary

from ..rooms.designer import finished
from .corpus import IGNORE, Example

# Columns of `Example.targets`. A token's targets describe the piece that follows it.
CATEGORY, WALL, SIZE, TURN, OFFSET_BIN, OFFSET, SHARE, WIDTH, DEPTH = range(9)
GROWN = 0.14  # m by which a run has grown from the size that was chosen for it


def designed_examples(room: Room, vocabulary: Vocabulary, rng: np.random.Generator) -> Iterator[Example]:
    """The room and its mirror image. Sometimes some pieces are there already, or the type is hidden."""
    programme = programme_for(room.room_type, room.area)
    for version in (room, mirrored(room)):
        stays = rng.random(len(room.entities)) < (rng.uniform(0.1, 0.8) if rng.random() < 0.15 else 0)
        pairs = list(zip(version.entities, stays, strict=True))
        fixed = finished(replace(version, entities=tuple(e for e, stay in pairs if stay)))
        name = programme.name if programme and rng.random() > 0.03 else None
        yield example(fixed, [e for e, stay in pairs if not stay], name, vocabulary)


def peoples_examples(room: Room, vocabulary: Vocabulary) -> Iterator[Example]:
    """People's rooms list only some of what stands in them, so they teach where a piece goes but not which."""
    if programme := programme_for(room.room_type, room.area):
        for version in (room, mirrored(room)):
            placed = in_order(version, programme)
            if placed:
                rest = tuple(e for e in version.entities if e not in placed and e.category != OTHER)
                made = example(replace(version, entities=rest), placed, programme.name, vocabulary)
                made.targets[:, CATEGORY] = -np.abs(made.targets[:, CATEGORY])
                made.targets[-1, CATEGORY] = IGNORE
                yield made


def in_order(room: Room, programme: Programme) -> list[Entity]:
    """The pieces that the programme would place and that stand as the model can express."""
    walls, wanted = walls_of(room), dict.fromkeys(item.name for want in programme.wants for item in want.placed)
    return [e for name in wanted for e in room.entities if e.category == name and _expressible(e, walls)]


def _expressible(entity: Entity, walls: Walls) -> bool:
    item, (wall, turn, offset, along) = item_of(entity.category), refer(entity, walls)
    skew = math.cos(entity.facing - walls.angle[wall] - turn * math.pi / 2)
    stands = turn in item.wall_turns if offset <= LEAN else turn == 0 and "free" in item.stands
    return (abs(skew) if item.symmetric else skew) > 0.99 and stands and 0 < along < walls.length[wall]


def example(room: Room, placed: list[Entity], programme: str | None, vocabulary: Vocabulary) -> Example:
    frame = own_frame(room)
    tokenizer, pieces = Tokenizer(frame.room(room), vocabulary), list(map(frame.entity, placed))
    envelope = tokenizer.envelope(programme)
    tokens = Tokens.join([envelope, tokenizer.start(), *map(tokenizer.entity, pieces)])
    first = len(envelope.labels)
    targets = np.full((len(tokens.labels), 9), IGNORE, np.float32)
    targets[-1, CATEGORY] = END
    for row, piece in enumerate(pieces, first):
        item, (wall, turn, offset, along) = item_of(piece.category), refer(piece, tokenizer.walls)
        offset_bin = min(round(offset / OFFSET_STEP) * (offset > LEAN), BINS - 1) if "free" in item.stands else IGNORE
        share = min(max(along / tokenizer.walls.length[wall], 0), 0.9999)
        # Sizes are numbered as the weights learned them, whatever a firm's standards say.
        size = stand_in(item, vocabulary.categories).nearest_size(
            (piece.size[0] - GROWN * item.casework, *piece.size[1:])
        )
        category = vocabulary.category(item.name)
        targets[row] = category, wall, size, turn, offset_bin, max(offset, 0), share, *piece.size[:2]
    return Example(*tokens, (np.arange(len(targets)) - first + 1).clip(0).astype(np.int16), targets)
