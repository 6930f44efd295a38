"""Properties that hold for any valid room, however odd."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from shapely.geometry.polygon import orient

from plans import any_room, faults, moved
from roomwright import api
from roomwright.rooms.catalogue import catalogue, item_of
from roomwright.rooms.frame import own_frame, ring_of
from roomwright.rooms.jsonl import room_from, room_record
from roomwright.rooms.naming import FURNISHED_TYPES
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import Entity, Obstacle, Opening, Room
from roomwright.rules.metrics import scores
from roomwright.sbm.tokens import CATEGORICAL, COLUMNS, FIRST_WALL, KINDS, Tokenizer
from roomwright.sbm.vocabulary import Vocabulary

seeds = st.integers(0, 10**6)
LEAVES = {"swing": ["in", "out", "none", None], "hinge": ["a", "b", "both", None]}
OBSTACLES = [("column", 0, 10), ("stair", 0, 10), ("ceiling", 1.2, 10), ("void", -1, 0), ("keep clear", 0, 2)]


def _star(rng):
    turns = np.sort(rng.uniform(0, math.tau, rng.integers(3, 30)))
    return shapely.Polygon(np.c_[np.cos(turns), np.sin(turns)] * rng.uniform(0.25, 0.6, (len(turns), 1)))


def _boxes(rng):
    low = rng.integers(0, 5, (rng.integers(1, 6), 2)) / 8
    return shapely.union_all(shapely.box(*low.T, *(low + rng.integers(1, 7, low.shape) / 8).T))


def _disc(rng):
    return shapely.Point(0, 0).buffer(0.5, quad_segs=int(rng.integers(1, 20)))


def _spot(rng, shape):
    return tuple(rng.uniform(*np.reshape(shape.bounds, (2, 2))).tolist())


def _openings(rng, shape, count, **choices):
    ring = shapely.get_coordinates(shape.exterior)
    for side in rng.integers(len(ring) - 1, size=count):
        a, b = ring[side : side + 2]
        share = min(1, rng.uniform(0.5, 2) / math.dist(a, b))
        start = rng.uniform(0, 1 - share)
        ends = (tuple((a + t * (b - a)).tolist()) for t in (start, start + share))
        yield Opening(*ends, **{key: values[rng.integers(len(values))] for key, values in choices.items()})


@st.composite
def odd_rooms(draw):
    """Stars, heaps of boxes and discs, from slivers to halls, with whatever may be in and around them."""
    rng, sides = np.random.default_rng(draw(seeds)), st.sampled_from([5, 3, 8, 12, 1.5, 0.6, 0.05])
    shape = shapely.affinity.scale(draw(st.sampled_from([_boxes, _star, _disc]))(rng), draw(sides), draw(sides))
    for _ in range(draw(st.integers(0, 2))):
        shape = shape.buffer(0) - shapely.Point(_spot(rng, shape)).buffer(rng.uniform(0.05, 0.6), quad_segs=2)
        assume(not shape.is_empty)
    shape = orient(max(shapely.get_parts(shape.buffer(0)), key=lambda part: part.area))
    few = st.sampled_from([1, 0, 0, 2, 8])
    blocks = (shapely.Point(_spot(rng, shape)).buffer(rng.uniform(0.1, 1.5), quad_segs=1) for _ in range(draw(few)))
    kinds = (OBSTACLES[i] for i in rng.integers(len(OBSTACLES), size=8))
    pieces = map(item_of, rng.choice([*catalogue(), "other"], draw(few)).tolist())
    room = Room(
        "odd",
        ring_of(shape.exterior),
        tuple(map(ring_of, shape.interiors)),
        doors=tuple(_openings(rng, shape, draw(few), **LEAVES)),
        windows=tuple(_openings(rng, shape, draw(few), sill=[None, 0, 0.9, 1.8])),
        open_sides=tuple(_openings(rng, shape, draw(few))),
        wet_walls=tuple(_openings(rng, shape, draw(few))),
        obstacles=tuple(Obstacle(k, ring_of(b.exterior), *ends) for b, (k, *ends) in zip(blocks, kinds, strict=False)),
        entities=tuple(Entity(p.name, _spot(rng, shape), p.sizes[0], rng.uniform(-4, 4), p.z) for p in pieces),
        room_type=draw(st.sampled_from(FURNISHED_TYPES)),
        height=draw(st.sampled_from([2.5, 2.5, 6.0, 1.6])),
    )
    return moved(room, *draw(st.sampled_from([(0, 0), (6e5, -5.4e6)])), rng.uniform(-4, 4))


@settings(max_examples=60)
@given(odd_rooms() | seeds.map(any_room))
def test_any_room_gets_sound_layouts_or_a_reason(room):
    outcome = api.furnish_room(room)
    assert outcome.skipped in ((None,) if outcome.room != room else ("nothing fits", "it has what it needs"))
    for layout in outcome.layouts:
        assert faults(replace(room, entities=room.entities + layout.entities)) == []


@settings(max_examples=12)
@given(odd_rooms(), seeds)
def test_any_room_can_be_given_a_layout_and_scored(room, seed):
    outcome = api.reuse_layout(api.furnish_room(any_room(seed % 4)).room, room)
    assert faults(outcome.room) == []
    found = scores(outcome.room, programme_for(room.room_type, room.area))
    assert 0 <= found.cov <= 100 and found.oc >= 0 and (found.nav is None or -35 <= found.nav <= 100)


@given(odd_rooms())
def test_a_room_survives_its_json_line(room):
    again = room_from(room_record(room), 1)
    assume(room.area > 0.01)
    assert (again.problem, again.room_type, len(again.entities)) == (None, room.room_type, len(room.entities))
    assert shapely.hausdorff_distance(again.shape, room.shape) < 0.001


@given(seeds)
def test_pieces_can_be_rebuilt_from_their_tokens_and_those_of_the_walls(seed):
    vocabulary, furnished = Vocabulary.current(), api.furnish_room(any_room(seed % 12)).room
    room = own_frame(furnished).room(furnished)
    tokenizer = Tokenizer(room.bare, vocabulary)
    envelope = tokenizer.envelope(None)
    for piece in (e for e in room.entities if e.category in vocabulary.categories):
        (labels,), (values,), _ = tokenizer.entity(piece)
        cells = dict(zip(CATEGORICAL, labels.tolist(), strict=True)) | {k: values[at] for k, at in COLUMNS.items()}
        wall = FIRST_WALL + cells["edge"] - 1
        assert KINDS[envelope.labels[wall, 0]] == "wall"
        start, end = envelope.values[wall, COLUMNS["ends"]].reshape(2, 2) @ (1, 1j) + tokenizer.middle @ (1, 1j)
        inward, turn = 1j * (end - start) / abs(end - start), cells["turn"] - 1
        center = start + cells["t"] * (end - start) + inward * (cells["offset"] + cells["size"][1 - turn % 2] / 2)
        assert vocabulary.categories[cells["category"] - 1] == piece.category
        assert (*cells["size"], *center) == pytest.approx((*piece.size, complex(*piece.center)), abs=0.001)
        heading = np.cos(np.angle(inward) + turn * math.pi / 2 - piece.facing)
        assert (abs(heading) if item_of(piece.category).symmetric else heading) > 0.999
