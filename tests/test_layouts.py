"""What the shipped weights make of rooms."""

import copy
import math
from dataclasses import replace

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from plans import any_room, box_room, faults, moved, named
from roomwright.api import Wishes, furnish, furnish_room
from roomwright.networks import networks
from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import Entity, Obstacle, Opening
from roomwright.sbm.furnisher import Furnisher
from roomwright_training.scale.rooms import hall, many_sided

seeds = st.integers(0, 10**6)
BEDROOM = box_room("bedroom", 4.2, 3.8)


def furnished(room, **wishes):
    return furnish_room(room, Wishes(**wishes)).room


def box(x0, y0, x1, y1):
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


@pytest.mark.parametrize(
    ("room_type", "width", "depth", "essentials"),
    [
        ("main bedroom", 4.2, 3.8, {"double bed", "nightstand", "wardrobe"}),
        ("single bedroom", 3.2, 3.0, {"single bed", "wardrobe"}),
        ("living room", 5.0, 4.0, {"sofa", "coffee table", "tv"}),
        ("dining room", 4.0, 3.6, {"chair"}),
        ("kitchen", 3.6, 3.0, {"worktop", "kitchen sink", "cooker", "refrigerator", "wall cabinet"}),
        ("open-plan living", 8.0, 5.0, {"sofa", "kitchen sink", "cooker", "refrigerator", "chair"}),
        ("bathroom", 2.6, 2.2, {"toilet"}),
        ("toilet", 1.3, 2.1, {"toilet", "washbasin"}),
        ("public toilet", 5.0, 3.5, {"toilet cubicle", "toilet", "washbasin"}),
        ("office", 3.6, 3.4, {"desk", "office chair"}),
        ("meeting room", 5.5, 4.0, {"meeting table", "chair"}),
        ("classroom", 8.5, 7.0, {"school desk", "chair", "whiteboard"}),
        ("laundry", 2.4, 2.0, {"washing machine"}),
        ("entrance hall", 2.6, 2.4, {"coat rack"}),
    ],
)
def test_an_ordinary_room_gets_its_essentials(room_type, width, depth, essentials):
    outcome = furnish_room(box_room(room_type, width, depth))
    assert essentials <= {e.category for e in outcome.room.entities}
    assert outcome.missing == ()
    assert faults(outcome.room) == []


@given(seeds, st.floats(-5e5, 5e5), st.floats(-5e6, 5e6), st.floats(-math.pi, math.pi))
def test_a_moved_and_turned_room_gets_the_moved_and_turned_layout(seed, dx, dy, angle):
    room = any_room(seed)
    expected, found = moved(furnished(room), dx, dy, angle), furnished(moved(room, dx, dy, angle))
    assert [(e.category, e.size) for e in found.entities] == [(e.category, e.size) for e in expected.entities]
    for a, b in zip(found.entities, expected.entities, strict=True):
        assert math.dist(a.center, b.center) < 0.002
        assert math.cos(a.facing - b.facing) > 0.9999


def test_the_seed_decides_the_layout():
    room, programme = box_room("living room", 6, 5), programme_for("living room", 30)
    first, again = (Furnisher(networks().furnisher.model) for _ in range(2))
    others = {first.layouts(room, programme, seed)[0].entities for seed in range(1, 5)}
    assert first.layouts(room, programme, 0) == again.layouts(room, programme, 0)
    assert len(others) > 1


def test_processes_give_what_one_gives(tmp_path):
    write_records([room_record(box_room("storage", 1.5 + i / 20, 2)) for i in range(24)], tmp_path / "in.jsonl")
    for jobs in (2, 1):
        furnish(tmp_path / "in.jsonl", tmp_path / f"{jobs}.jsonl", jobs=jobs)
    assert '"shelving"' in (tmp_path / "2.jsonl").read_text() == (tmp_path / "1.jsonl").read_text()


def test_alternatives_differ_and_rank_below_the_best():
    layouts = furnish_room(BEDROOM).layouts
    assert len({layout.entities for layout in layouts}) == len(layouts) > 1
    assert layouts[0] == max(layouts, key=lambda layout: layout.score - layout.doubt)


def test_trusted_weights_outvote_the_rules():
    def score(trust):
        model = copy.copy(networks().furnisher.model)
        model.config = replace(model.config, trust=trust)
        rooms = [any_room(seed) for seed in range(6)]
        return sum(Furnisher(model).layouts(r, programme_for(r.room_type, r.area))[0].score for r in rooms)

    assert score(5.0) < score(0.0)


def test_a_bed_has_its_head_against_a_wall():
    (bed,) = named(furnished(BEDROOM), "double bed")
    assert BEDROOM.shape.exterior.distance(shapely.Point(bed.at(0, bed.size[1] / 2))) < 0.01


def test_a_sofa_faces_the_tv():
    sofa, tv = named(furnished(box_room("living room", 5, 4)), "sofa", "tv")
    assert math.cos(sofa.facing - tv.facing) < -0.99
    assert shapely.LineString([sofa.center, sofa.at(0, -5)]).distance(tv.footprint) < 0.5


@pytest.mark.parametrize("size", [(3.6, 3.0), (2.3, 4.0), (4.5, 4.2)])
def test_a_kitchen_is_a_run_under_a_worktop_that_keeps_the_window_free(size):
    room = furnished(box_room("kitchen", *size))
    tops = named(room, "worktop")
    surface = shapely.union_all([top.footprint.buffer(0.002) for top in tops])
    below = named(room, "base cabinet", "filler", "kitchen sink", "cooker", "dishwasher")
    assert all(surface.contains(e.footprint) for e in below)
    assert surface.area == pytest.approx(sum(e.footprint.area for e in below), rel=0.03)
    assert sum(len(top.cutouts) for top in tops) == 2
    window = shapely.LineString([room.windows[0].a, room.windows[0].b])
    assert all((window & e.footprint.buffer(0.005)).length < 0.02 for e in named(room, "wall cabinet"))


def test_a_tv_that_is_there_already_gets_no_second():
    tv = Entity("tv", (4.9, 2.0), (1.2, 0.2, 0.7), math.pi, z=0.8)
    assert named(furnished(box_room("living room", 5, 4, entities=(tv,))), "tv", "tv stand") == [tv]


@pytest.mark.parametrize("x", [0, 2.6])
def test_fixtures_share_the_wall_that_backs_onto_a_wet_room(x):
    door, wet = Opening((0.95, 0), (1.65, 0), swing="out"), Opening((x, 0), (x, 2.8))
    room = furnished(box_room("bathroom", 2.6, 2.8, doors=(door,), windows=(), wet_walls=(wet,)))
    backs = [e.at(0, e.size[1] / 2)[0] for e in named(room, "toilet", "washbasin", "vanity")]
    assert backs == pytest.approx([x, x], abs=0.01)


def test_a_classroom_has_a_teachers_desk_that_looks_at_the_class():
    teachers, pupils, *_ = named(furnished(box_room("classroom", 8.5, 7)), "writing desk", "school desk")[::-1]
    assert (teachers.category, math.cos(teachers.facing - pupils.facing)) == ("writing desk", pytest.approx(-1))


def test_a_canteen_has_one_kitchen_and_tables_throughout():
    room = furnished(box_room("break room", 15, 10))
    assert len(named(room, "kitchen sink")) == 1
    assert len(named(room, "chair")) >= 40
    assert faults(room) == []


def test_each_zone_of_a_restaurant_gets_several_tables():
    assert len(named(furnished(box_room("dining room", 10, 8)), "dining table", "round table")) >= 6


def test_a_bed_may_come_nearer_to_a_door_where_it_fits_no_other_way():
    closet = Opening((1.6, 0.1), (1.6, 3.9), swing="none")
    assert named(furnished(box_room("single bedroom", 1.6, 4, doors=(closet,))), "single bed")


def test_existing_furniture_stays_and_counts():
    bed = Entity("single bed", (3.7, 2.8), (1.0, 2.0, 0.5), -math.pi / 2)
    room = furnished(replace(BEDROOM, entities=(bed,)))
    assert named(room, "single bed", "double bed") == [bed]
    assert named(room, "wardrobe")
    assert faults(room) == []


def test_a_bare_table_gets_chairs():
    table = Entity("dining table", (2.2, 2.2), (1.8, 0.9, 0.75), -math.pi / 2)
    room = furnished(box_room("dining room", 4.4, 4.2, entities=(table,)))
    assert named(room, "dining table", "round table") == [table]
    assert len(named(room, "chair")) == 6


def test_a_table_whose_body_holds_its_chairs_gets_no_more():
    suite = Entity("dining table", (2.2, 2.2), (1.8, 1.6, 0.95), -math.pi / 2)
    assert named(furnished(box_room("dining room", 4.4, 4.2, entities=(suite,))), "chair") == []


def test_a_lone_bed_gets_nightstands_but_a_chosen_one_stays_alone():
    bed = Entity("double bed", (3.15, 1.9), (1.6, 2.1, 0.6), math.pi)
    chosen = Entity("nightstand", (4.0, 2.95), (0.4, 0.4, 0.5), math.pi)
    assert len(named(furnished(replace(BEDROOM, entities=(bed,))), "nightstand")) == 2
    assert named(furnished(replace(BEDROOM, entities=(bed, chosen))), "nightstand") == [chosen]


def test_tall_pieces_keep_out_from_under_a_low_roof():
    slope = Obstacle("ceiling", box(0, 2.3, 4.2, 3.8), bottom=1.3)
    (wardrobe,) = named(furnished(replace(BEDROOM, obstacles=(slope,))), "wardrobe")
    assert wardrobe.corners[:, 1].max() < 2.31


def test_nothing_leans_on_an_open_side():
    room = furnished(replace(BEDROOM, open_sides=(Opening((4.2, 0), (4.2, 3.8)),)))
    assert all(e.at(0, e.size[1] / 2)[0] < 4.1 for e in named(room, "double bed", "wardrobe"))
    assert named(room, "double bed")


def test_an_open_office_is_filled_zone_by_zone():
    room = furnished(box_room("office", 24, 12))
    desks = named(room, "desk")
    assert len(desks) >= 24
    assert {int(desk.center[0] // 8) for desk in desks} == {0, 1, 2}
    assert faults(room) == []


def test_a_hall_with_columns_is_filled_throughout_and_can_be_walked():
    room = furnished(hall("office", 2000))
    assert len(named(room, "desk")) > 200
    assert faults(room) == []
    taken = [e.footprint for e in room.entities] + [shapely.Polygon(o.polygon) for o in room.obstacles]
    walk = max(shapely.get_parts((room.shape - shapely.union_all(taken)).buffer(-0.28)), key=lambda part: part.area)
    assert all(walk.dwithin(e.footprint, 0.5) for e in named(room, "office chair"))
    assert all(walk.dwithin(shapely.Point(door.a), 0.5) for door in room.doors)


def test_a_large_office_gets_just_so_many_desks_as_are_asked_for():
    assert len(named(furnished(hall("office", 300), include={"desk": 31}), "desk")) == 31


def test_a_lecture_room_gets_one_large_class():
    room = furnished(box_room("classroom", 18, 11))
    assert len(named(room, "school desk")) > 28
    assert len(named(room, "writing desk")) == 1
    assert math.cos(named(room, "whiteboard")[0].facing - named(room, "school desk")[0].facing) > 0.99


def test_a_round_room_gets_its_bed():
    room = furnished(replace(many_sided(200), room_type="bedroom"))
    assert (len(named(room, "double bed")), faults(room)) == (1, [])


def test_a_sink_takes_the_end_of_an_existing_worktop_before_the_fridge_does():
    top = Entity("worktop", (1.9, 2.1), (3.8, 0.6, 0.9), -math.pi / 2)
    room = furnished(box_room("kitchen", 5, 2.4, windows=(), entities=(top,)))
    gaps = {e.category: e.footprint.distance(top.footprint) for e in room.entities}
    assert max(gaps["kitchen sink"], gaps["cooker"]) < 0.1 < gaps["refrigerator"] < 1.5


def test_a_door_that_leads_to_no_floor_does_not_keep_the_room_empty():
    assert named(furnished(replace(BEDROOM, holes=(box(0.05, 0.45, 1.2, 0.9)[::-1],))), "wardrobe")


def test_stalls_in_the_model_each_get_one_toilet():
    sides = [Obstacle("other", box(x, 2.0, x + 0.04, 3.5), 0.15, 2.0) for x in (1.0, 2.0)]
    front = Obstacle("other", box(0, 1.96, 2.04, 2.0), 0.15, 2.0)
    ways = [Obstacle("keep clear", box(x, 1.5, x + 0.6, 2.3)) for x in (0.2, 1.2)]
    room = furnished(box_room("public toilet", 4.5, 3.5, windows=(), obstacles=(*sides, front, *ways)))
    assert sorted((int(e.center[0]), e.center[1] > 2) for e in named(room, "toilet")) == [(0, True), (1, True)]
    assert named(room, "washbasin")


def test_pieces_can_be_asked_for_and_left_out():
    room = furnished(box_room("office", 7, 5), include={"Desks": 2, "sofa": 1}, exclude=["storage", "plant"])
    assert (len(named(room, "desk")), len(named(room, "sofa"))) == (2, 1)
    assert named(room, "cupboard", "filing cabinet", "plant") == []


def test_what_does_not_fit_is_named():
    outcome = furnish_room(box_room("toilet", 1.3, 2.1), Wishes(include={"double bed": 1}))
    assert outcome.missing == ("double bed",)


def test_a_piece_can_come_in_the_size_of_the_users_type():
    room = furnished(BEDROOM, sizes={"double bed": (1.52, 2.03, 1.2)})
    assert [bed.size for bed in named(room, "double bed")] == [(1.52, 2.03, 1.2)]
    assert named(furnished(BEDROOM), "double bed")[0].size != (1.52, 2.03, 1.2)


@pytest.mark.parametrize(
    ("room", "reason"),
    [
        (box_room("corridor", 8, 1.5), "corridor: left empty"),
        (box_room("bedroom", 1.2, 1.0), "nothing fits"),
        (box_room("office", 200, 100), "with 20,000 m², it is past the limit of 10,000"),
        (box_room("office", 2000, 1), "2,000 m across"),
        (replace(BEDROOM, doors=BEDROOM.doors * 501), "501 doors"),
        (box_room("bedroom", 9, 0.0004), "it has no area"),
        (replace(BEDROOM, polygon=(), problem="it has no shape"), "it has no shape"),
    ],
)
def test_a_skipped_room_has_its_reason(room, reason):
    outcome = furnish_room(room)
    assert reason in outcome.skipped
    assert outcome.room.entities == ()
