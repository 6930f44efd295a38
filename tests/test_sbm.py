import math
from dataclasses import astuple

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from plans import box_room
from roomwright.networks import LAYOUT_WEIGHTS
from roomwright.rooms.room import Entity
from roomwright.rooms.walls import walls_of
from roomwright.sbm.context import Context
from roomwright.sbm.tokens import COLUMNS, KINDS, Tokenizer, refer
from roomwright.sbm.vocabulary import Vocabulary
from roomwright.sbm.weights import read_weights

ROOM = box_room("bedroom", 4, 3)


@pytest.fixture(scope="module")
def model():
    return read_weights(LAYOUT_WEIGHTS).model


def test_all_that_the_shipped_weights_know_still_exists(model):
    assert all(
        set(known) <= set(now)
        for known, now in zip(*map(astuple, (model.vocabulary, Vocabulary.current())), strict=True)
    )
    assert len(model.vocabulary.programmes) >= 12


def test_tokens_come_in_the_papers_order(model):
    tokens = Tokenizer(ROOM, model.vocabulary).envelope("main bedroom")
    assert [KINDS[kind] for kind in tokens.labels[:, 0]] == ["topology", "layout", *["wall"] * 4, "door", "window"]
    assert tokens.values[-2:, COLUMNS["t"]].ravel().tolist() == [0.125, 0.5]


@given(st.integers(0, 3), st.floats(0.7, 2.3), st.floats(0, 0.25))
def test_a_piece_is_referred_to_the_wall_behind_it(wall, along, offset):
    walls = walls_of(ROOM)
    center = walls.start[wall] + along * walls.along[wall] + (offset + 0.3) * walls.inward[wall]
    found = refer(Entity("wardrobe", tuple(center), (1.2, 0.6, 2.1), walls.angle[wall]), walls)
    assert found == pytest.approx((wall, 0, offset, along))


def test_absent_cells_add_exactly_zero(model):
    labels, values = torch.zeros(2, 7, dtype=torch.long), torch.full((2, 23), math.nan)
    values[1, COLUMNS["t"]] = 0
    absent, zero = model.embedding(labels, values)
    assert not absent.any()
    assert zero.any()


def test_the_cache_gives_what_a_whole_pass_gives(model):
    x, step = torch.randn(1, 8, model.config.width, generator=torch.manual_seed(0)), torch.tensor([0] * 5 + [1, 2, 3])
    whole, _ = model.backbone(x, step <= step[:, None])
    parts, cache = [], None
    for part in x.split([5, 1, 1, 1], 1):
        hidden, cache = model.backbone(part, cache=cache)
        parts.append(hidden)
    assert torch.allclose(torch.cat(parts, 1), whole, atol=1e-4)


def test_layouts_that_share_a_cache_do_not_see_one_another(model):
    bed, near, far = (Entity("single bed", (x, 2.0), (1.0, 2.0, 0.8), -math.pi / 2) for x in (0.5, 2.0, 3.5))
    shared, alone = (Context(model, ROOM, "single bedroom") for _ in range(2))
    shared.read([(near,), (bed, near)])
    shared.read([(near, far), (bed, far)])
    alone.read([(bed, far)])
    assert torch.allclose(shared.last([(bed, far)]), alone.last([(bed, far)]), atol=1e-4)


def test_a_piece_newer_than_the_weights_counts_as_the_one_most_like_it():
    old = Vocabulary([], ["sofa", "double bed", "toilet"], [], [])
    assert (old.category("single bed"), old.category("urinal")) == (2, 3)
