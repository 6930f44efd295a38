"""Furnished rooms as token sequences with DDEP's targets, and batches of them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from roomwright.rooms.catalogue import item_of
from roomwright.rooms.frame import own_frame
from roomwright.rooms.programmes import Programme, programme_for
from roomwright.rooms.room import OTHER, Entity, Opening, Point, Ring, Room
from roomwright.rooms.walls import walls_of
from roomwright.rules.floor import LEAN
from roomwright.rules.groups import parts_of
from roomwright.sbm.heads import BINS, OFFSET_STEP
from roomwright.sbm.tokens import Tokenizer, Tokens, refer
from roomwright.sbm.vocabulary import END, Vocabulary

IGNORE = -100
# Columns of `Example.targets`. A token's targets describe the piece that follows it.
CATEGORY, WALL, SIZE, TURN, OFFSET_BIN, OFFSET, SHARE, WIDTH, DEPTH = range(9)


class Example(NamedTuple):
    labels: np.ndarray
    values: np.ndarray
    corners: np.ndarray
    step: np.ndarray  # (T,): 0 for the room's tokens, 1 for the start, then one more a piece
    targets: np.ndarray  # (T, 9)


def mirrored(room: Room) -> Room:
    def point(p: Point) -> Point:
        return -p[0], p[1]

    def ring(points: Ring) -> Ring:
        return tuple(map(point, reversed(points)))

    def openings(some: tuple[Opening, ...]) -> tuple[Opening, ...]:
        return tuple(replace(o, a=point(o.a), b=point(o.b)) for o in some)

    return replace(
        room,
        polygon=ring(room.polygon),
        holes=tuple(map(ring, room.holes)),
        doors=openings(room.doors),
        windows=openings(room.windows),
        open_sides=openings(room.open_sides),
        obstacles=tuple(replace(o, polygon=ring(o.polygon)) for o in room.obstacles),
        entities=tuple(replace(e, center=point(e.center), facing=math.pi - e.facing) for e in room.entities),
    )


def designed_examples(room: Room, vocabulary: Vocabulary, rng: np.random.Generator) -> Iterator[Example]:
    """The room and its mirror image. Sometimes some pieces are there already, or the type is hidden."""
    programme = programme_for(room.room_type, room.area)
    for version in (room, mirrored(room)):
        stays = rng.random(len(room.entities)) < (rng.uniform(0.1, 0.8) if rng.random() < 0.15 else 0)
        pairs = list(zip(version.entities, stays, strict=True))
        fixed = [part for e, stay in pairs if stay for part in parts_of(e)]
        name = programme.name if programme and rng.random() > 0.03 else None
        yield example(replace(version, entities=tuple(fixed)), [e for e, stay in pairs if not stay], name, vocabulary)


def peoples_examples(room: Room, vocabulary: Vocabulary) -> Iterator[Example]:
    """People's rooms list only some of what stands in them, so they teach where a piece goes but not which."""
    if programme := programme_for(room.room_type, room.area):
        for version in (room, mirrored(room)):
            placed = _in_order(version, programme)
            if placed:
                rest = tuple(e for e in version.entities if e not in placed and e.category != OTHER)
                made = example(replace(version, entities=rest), placed, programme.name, vocabulary)
                made.targets[:, CATEGORY] = -np.abs(made.targets[:, CATEGORY])
                made.targets[-1, CATEGORY] = IGNORE
                yield made


def _in_order(room: Room, programme: Programme) -> list[Entity]:
    """The pieces that the programme would place and that stand as the model can express."""
    walls = walls_of(room)

    def expressible(entity: Entity) -> bool:
        item, (wall, turn, offset, along) = item_of(entity.category), refer(entity, walls)
        square = math.cos(entity.facing - walls.angle[wall] - turn * math.pi / 2) > 0.99
        stands = turn in item.wall_turns if offset <= LEAN else turn == 0 and "free" in item.stands
        return square and stands and 0 < along < walls.length[wall]

    wanted = dict.fromkeys(item.name for want in programme.wants for item in want.placed)
    return [e for name in wanted for e in room.entities if e.category == name and expressible(e)]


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
        # A run has grown from the size that was chosen for it.
        size = item.nearest_size((piece.size[0] - 0.14 * item.casework, *piece.size[1:]))
        category = vocabulary.category(item.name)
        targets[row] = category, wall, size, turn, offset_bin, max(offset, 0), share, *piece.size[:2]
    return Example(*tokens, (np.arange(len(targets)) - first + 1).clip(0).astype(np.int16), targets)


class Corpus:
    """Examples end to end in flat arrays; `lengths` says where each ends."""

    def __init__(self, columns: Example, lengths: np.ndarray) -> None:
        self.columns, self.lengths, self.starts = columns, lengths, lengths.cumsum() - lengths

    @staticmethod
    def of(examples: list[Example]) -> "Corpus":
        columns = Example(*map(np.concatenate, zip(*examples, strict=True)))
        return Corpus(columns, np.array([len(e.step) for e in examples]))

    @staticmethod
    def join(parts: list["Corpus"]) -> "Corpus":
        return Corpus(Corpus.of([p.columns for p in parts]).columns, np.concatenate([p.lengths for p in parts]))

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[tuple[Tensor, ...]]:
        """One pass, in batches of like length: `Example`'s columns as (B, T, ...), then which tokens are real."""
        order = np.argsort(self.lengths + 2.5 * rng.random(len(self.lengths)))
        for first in rng.permutation(np.arange(0, len(order), size)):
            rows = order[first : first + size]
            span = np.arange(self.lengths[rows].max())
            real = span < self.lengths[rows, None]
            at = self.starts[rows, None] + span * real
            yield *(torch.from_numpy(column[at]) for column in self.columns), torch.from_numpy(real)
