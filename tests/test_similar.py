"""Vectors, and searches in a model."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plans import any_room, box_room, moved
from roomwright import api
from roomwright.library.search import STARTER
from roomwright.library.store import open_library
from roomwright.networks import networks
from roomwright.rooms.frame import mirrored
from roomwright.rooms.jsonl import room_record, write_records

BEDROOM = box_room("bedroom", 4.2, 3.8)


def furnished(room):
    return api.furnish_room(room).room


def found(query, rooms, **options):
    return [hit.room for hit in api.similar_to(query, rooms, scope="model", **options)]


@given(st.integers(0, 10**6), st.floats(-5e5, 5e5), st.floats(-math.pi, math.pi), st.booleans(), st.booleans())
def test_moving_turning_and_mirroring_change_nothing(seed, shift, angle, flip, typed):
    room = furnished(any_room(seed))
    room = room if typed else replace(room, room_type=None)
    first, second = api.embed([room, moved(mirrored(room) if flip else room, shift, -shift, angle)])
    assert np.linalg.norm(first) == pytest.approx(1, abs=1e-5)
    assert first @ second > 0.9995


def test_a_rooms_vector_does_not_depend_on_its_company():
    rooms = [furnished(any_room(seed)) for seed in range(20)]
    assert np.allclose(api.embed(rooms)[7], api.embed(rooms[7:8]), atol=1e-4)


def test_rooms_rank_by_type_and_then_by_shape():
    near, far, office = box_room("bedroom", 4.3, 3.7), box_room("bedroom", 7, 2.6), box_room("office", 4.2, 3.8)
    assert found(BEDROOM, [office, far, near, BEDROOM]) == [near, far, office]


def test_a_stated_type_holds_whatever_the_shape():
    hall, bedroom, living = box_room("bedroom", 9, 7), box_room("bedroom", 3, 3), box_room("living room", 9, 7)
    assert found(hall, [living, bedroom]) == [bedroom, living]


def test_an_empty_room_finds_the_furnished_one_of_its_shape():
    rooms = [furnished(box_room("bedroom", *size)) for size in [(3.2, 3), (5.5, 3), (4.2, 3.8), (5.5, 5)]]
    best = api.similar_to(BEDROOM, rooms, scope="model")[0]
    assert (best.room, best.similarity) == (rooms[2], pytest.approx(1, abs=0.02))


@pytest.mark.parametrize("room_type", ["bedroom", "kitchen", "bathroom", "office"])
def test_furniture_tells_the_type_where_it_is_hidden(room_type):
    rooms = [furnished(box_room(name, 3.9, 3.1)) for name in ("bedroom", "kitchen", "bathroom", "office")]
    query = replace(furnished(box_room(room_type, 3.4, 3.3)), room_type=None)
    assert found(query, rooms)[0].room_type == room_type


def test_filters():
    small, large = box_room("single bedroom", 3, 3), furnished(box_room("bedroom", 5, 4))
    rooms = [small, large, office := box_room("office", 4, 4)]
    assert set(found(BEDROOM, rooms, only=api.Filter(["Schlafzimmer"]))) == {small, large}
    assert found(BEDROOM, rooms, only=api.Filter(least_area=10, most_area=17)) == [office]
    assert found(BEDROOM, rooms, only=api.Filter(furnished=True)) == [large]
    assert len(found(BEDROOM, rooms, only=api.Filter(furnished=False), count=1)) == 1


def test_the_starter_library_is_marked_and_fits_the_shipped_weights():
    hits = api.similar_to(BEDROOM)
    assert [(hit.generated, hit.room.room_type.endswith("bedroom")) for hit in hits] == [(True, True)] * 10
    with open_library(STARTER) as library:
        assert library.stale(networks().embedder.identity) == []


def test_embed_writes_a_row_for_each_line(run, tmp_path):
    write_records([room_record(BEDROOM), {"id": "shapeless"}], rooms := tmp_path / "rooms.jsonl")
    code, _, error = run("embed", rooms, "-o", tmp_path / "v.npy")
    good, bad = np.load(tmp_path / "v.npy")
    assert (code, bad.any(), "shapeless is zero" in error) == (0, False, True)
    assert np.allclose(good, api.embed([BEDROOM]), atol=1e-5)


def test_similar_lists_the_model_and_the_library_together(run, tmp_path):
    write_records([room_record(replace(BEDROOM, id=name, name="Bed")) for name in "ab"], path := tmp_path / "m.jsonl")
    hits = list(map(json.loads, run("similar", path, "--room", "a", "--json", "--count", 3)[1].splitlines()))
    assert [hit["project"] for hit in hits] == ["m", "Starter library", "Starter library"]
    assert (hits[0]["reference"], hits[0]["similarity"]) == ("b", pytest.approx(1))
    assert "(generated)" in run("similar", path, "--room", "a")[1]
    assert '2 rooms are called "Bed"' in run("similar", path, "--room", "Bed")[2]


@pytest.mark.parametrize(
    ("model", "room", "twins"), [("duplex.ifc", "A202", {"B202"}), ("duplex.ifc", "A103", {"B103"})]
)
def test_a_real_rooms_twin_ranks_first(shared, model, room, twins):
    assert api.similar(shared / "ifc" / model, room)[0].room.number in twins
