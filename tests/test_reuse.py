import math
from dataclasses import replace

import ifcopenshell
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ifcopenshell.util.element import get_type

from plans import any_room, box_room, faults, moved, named
from roomwright import api
from roomwright.rooms.frame import mirrored
from roomwright.rooms.room import Entity, Opening
from roomwright_training.scale.rooms import hall
from small_hotel import small_hotel

seeds = st.integers(0, 10**6)
SOUTH = -math.pi / 2
BED = Entity("double bed", (2.4, 2.8), (1.52, 2.0, 0.9), SOUTH)
STAND = Entity("nightstand", (3.4, 3.6), (0.4, 0.4, 0.5), SOUTH)
WARDROBE = Entity("wardrobe", (3.5, 0.3), (1.4, 0.6, 2.0), -SOUTH)
EMPTY = box_room("bedroom", 4.2, 3.8, windows=())
GIVER = replace(EMPTY, entities=(BED, STAND, WARDROBE))


def spots(room):
    return sorted((e.category, *(round(value, 2) for value in (*e.size, *e.center))) for e in room.entities)


@given(seeds, st.floats(-math.pi, math.pi), st.booleans())
def test_a_twin_gets_the_whole_layout(seed, angle, flip):
    giver = api.furnish_room(any_room(seed)).room
    twin = moved(mirrored(giver) if flip else giver, 3e5, -70, angle)
    outcome = api.reuse_layout(giver, twin.bare)
    assert set(outcome.remarks) <= {"mirrored"}
    assert sorted((e.category, e.size) for e in outcome.room.entities) == sorted(
        (e.category, e.size) for e in twin.entities
    )
    assert faults(outcome.room) == []


@given(seeds)
def test_any_room_gets_a_sound_layout_from_its_best_hit(seed):
    room = any_room(seed)
    outcome = api.reuse_layout(api.similar_to(room, count=1)[0].room, room)
    assert faults(outcome.room) == []
    assert outcome.room.entities or outcome.remarks


def test_a_mirrored_room_gets_the_mirrored_layout():
    outcome = api.reuse_layout(GIVER, mirrored(EMPTY))
    assert (spots(outcome.room), outcome.remarks) == (spots(mirrored(GIVER)), ("mirrored",))


def test_pieces_keep_their_sizes_walls_and_company_in_a_larger_room():
    bed, stand, wardrobe = (
        named(api.reuse_layout(GIVER, box_room("bedroom", 4.8, 4.3, windows=())).room, e.category)[0]
        for e in GIVER.entities
    )
    assert (bed.size, bed.center[1]) == (BED.size, pytest.approx(3.3, abs=0.002))
    assert math.dist(bed.center, stand.center) == pytest.approx(math.dist(BED.center, STAND.center), abs=0.002)
    assert wardrobe.center == pytest.approx((4.1, 0.3), abs=0.002)


def test_the_model_finds_another_place_for_what_a_door_displaces():
    outcome = api.reuse_layout(GIVER, replace(EMPTY, doors=(*EMPTY.doors, Opening((3, 0), (3.9, 0)))))
    assert [e.size for e in named(outcome.room, "wardrobe")] == [WARDROBE.size]
    assert any(remark.startswith("wardrobe moved") for remark in outcome.remarks)
    assert faults(outcome.room) == []


def test_what_fits_nowhere_is_named():
    outcome = api.reuse_layout(GIVER, box_room("bedroom", 1.9, 1.9, windows=()))
    assert any(remark.startswith("double bed left out") for remark in outcome.remarks)
    assert named(outcome.room, "double bed", "nightstand") == []


def test_a_rooms_own_pieces_stand_in():
    own = replace(BED, center=(2.0, 2.8))
    room = api.reuse_layout(GIVER, replace(EMPTY, entities=(own,))).room
    assert named(room, "double bed") == [own]
    assert len(named(room, "nightstand")) == len(named(room, "wardrobe")) == 1


def test_a_kitchen_that_does_not_fit_is_laid_out_anew():
    giver = api.furnish_room(box_room("kitchen", 5, 4)).room
    outcome = api.reuse_layout(giver, box_room("kitchen", 2.6, 2.6))
    assert "the kitchen was laid out anew" in outcome.remarks
    assert len(named(outcome.room, "kitchen sink", "cooker")) == 2


def test_an_open_office_carries_over_to_a_larger_one():
    giver = api.furnish_room(hall("office", 300)).room
    room = api.reuse_layout(giver, hall("office", 330)).room
    assert (len(named(room, "desk")), faults(room)) == (len(named(giver, "desk")), [])


@pytest.fixture(params=["IFC2X3", "IFC4"])
def hotel(request, tmp_path):
    small_hotel(request.param).write(path := tmp_path / "hotel.ifc")
    return path


def test_one_hotel_room_furnishes_the_like_ones_with_its_own_types(run, hotel):
    report = hotel.with_suffix(".html")
    _, said, _ = run("reuse", hotel, "-o", hotel, "--from", 101, "--similar", 99, "--report", report)
    assert report.read_text(encoding="utf-8").count("Reused layout: mirrored") == 1
    assert "Furnished 2 of 2 rooms with 4 pieces.\nMirrored: 103 Bedroom" in said
    model = ifcopenshell.open(hotel)
    assert (
        sorted(get_type(e).Name for e in model.by_type("IfcFurnishingElement")) == ["Hotel bed"] * 3 + ["Minibar"] * 3
    )
    assert len(model.by_type("IfcFurnitureType")) == 2
    first, second, *_ = api.rooms(hotel)[0]
    shifted = moved(first, 5 * math.cos(0.3), 5 * math.sin(0.3), 0)
    assert spots(second) == spots(shifted)
    assert "Furnished 0 of 2" in run("reuse", hotel, "-o", hotel, "--from", 101, "--similar", 99)[1]


def test_a_hit_from_the_library_can_be_used(run, hotel):
    hit = api.similar(hotel, "104", scope="library")[0]
    assert run("reuse", hotel, "-o", hotel, "--from", hit.reference, "--room", 104)[0] == 0
    assert named(api.rooms(hotel)[0][3], "single bed", "double bed")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--from", "101"], "name the rooms"),
        (["--from", "102", "--room", "103"], "it is not furnished"),
        (["--from", "library:999999", "--room", "103"], "has no room 999999"),
        (["--from", "library:1", "--similar", "100"], "no room is 100% like"),
        (["--from", "101", "--similar", "140"], "between 0% and 100%"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, hotel, options, cause):
    code, _, error = run("reuse", hotel, "-o", out := hotel.with_name("out.ifc"), *options)
    assert (code, cause in error, out.exists()) == (1, True, False)
