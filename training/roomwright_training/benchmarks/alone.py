"""The network alone: one sample, with no masks, snapping or ranking."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from roomwright.rooms.catalogue import item_of
from roomwright.rooms.frame import own_frame
from roomwright.rooms.programmes import Programme
from roomwright.rooms.room import Entity, Room
from roomwright.rules.finish import finish
from roomwright.rules.floor import Floor
from roomwright.rules.groups import parts_of
from roomwright.sbm.heads import BINS, OFFSET_STEP, Scene
from roomwright.sbm.model import MOST_STEPS, SBM, one_thread
from roomwright.sbm.tokens import FIRST_WALL, KINDS, Tokenizer, Tokens
from roomwright.sbm.vocabulary import END

Sampler = Callable[[Room, Programme, np.random.Generator], Sequence[Entity]]  # for a room in its own frame
Blinder = Callable[[np.ndarray, np.ndarray], None]  # takes cells out of tokens' labels and values


def network_alone(model: SBM, room: Room, programme: Programme, rng: np.random.Generator) -> tuple[Entity, ...]:
    """The room's new pieces, wherever the network puts them."""
    return unruled(lambda *given: sample(model, *given), room, programme, rng)


def unruled(sampler: Sampler, room: Room, programme: Programme, rng: np.random.Generator) -> tuple[Entity, ...]:
    """No sampled piece is moved or dropped. Each brings its parts, and those companions that the bare room can hold."""
    frame = own_frame(room)
    floor = Floor.of(frame.room(room))
    with one_thread():
        anchors = tuple(sampler(floor.site.room, programme, rng))
    pieces = [e for anchor in anchors for e in parts_of(anchor)]
    pieces += [e for anchor in anchors for e, _ in floor.companions(anchor, frozenset())]
    return tuple(map(frame.to_world, finish(replace(floor, anchors=anchors, pieces=tuple(pieces)), frozenset())))


def draw(logits: Tensor, rng: np.random.Generator) -> int:
    return int((logits.numpy() + rng.gumbel(size=len(logits))).argmax())


def sample(
    model: SBM, room: Room, programme: Programme, rng: np.random.Generator, blind: Blinder | None = None
) -> list[Entity]:
    tokenizer, placed = Tokenizer(room, model.vocabulary), list[Entity]()
    tokens = Tokens.join([tokenizer.envelope(programme.name), tokenizer.start()])
    first = len(tokens.labels) - 2
    while len(placed) < MOST_STEPS:
        if blind:
            blind(tokens.labels, tokens.values)
        labels, values, corners = (torch.from_numpy(column)[None] for column in tokens)
        hidden, _ = model.read(labels, values, (torch.arange(labels.shape[1])[None] - first).clamp(min=0))
        if (category := draw(model.heads.category(hidden[0, -1]), rng)) == END:
            break
        scene = Scene(model.heads.keys(hidden), corners, labels[..., 0] >= KINDS.index("wall"))
        placed.append(_piece(model, tokenizer, hidden[0], scene, category, rng))
        tokens = Tokens.join([tokens, tokenizer.entity(placed[-1])])
    return placed


def _piece(
    model: SBM, tokenizer: Tokenizer, hidden: Tensor, scene: Scene, category: int, rng: np.random.Generator
) -> Entity:
    heads, walls, item = model.heads, tokenizer.walls, item_of(model.vocabulary.categories[category - 1])
    query, seen = heads.ask(hidden[-1:], torch.tensor([category])), hidden[FIRST_WALL : FIRST_WALL + len(walls)]
    wall_logits, size_logits, turn_logits = (x[0] for x in heads.walls(query, heads.wall_key(seen)[None]))
    wall = draw(wall_logits, rng)
    size, turn = item.sizes[draw(size_logits[wall, : len(item.sizes)], rng)], draw(turn_logits[wall], rng)
    lane = heads.lane(query, scene, torch.tensor([wall]), seen[[wall]], torch.tensor([size[:2]]), torch.tensor([turn]))
    offset = OFFSET_STEP * draw(heads.offsets(lane)[0], rng) if "free" in item.stands else 0.0
    logits, placed = heads.positions(lane, torch.tensor([offset]))
    position = draw(logits[0], rng)
    along = (position + float(heads.residuals(placed, torch.tensor([float(position)])))) / BINS * walls.length[wall]
    x, y = walls.start[wall] + along * walls.along[wall] + (offset + size[1 - turn % 2] / 2) * walls.inward[wall]
    return Entity(item.name, (x, y), size, float(walls.angle[wall]) + turn * math.pi / 2, item.z, ours=True)
