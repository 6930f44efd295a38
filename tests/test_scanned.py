import math
from collections import Counter
from dataclasses import replace
from itertools import combinations

import ifcopenshell.validate
import numpy as np
import pytest
import shapely
from ifcopenshell.util.element import get_container, get_material, get_pset, get_type

from roomwright import api
from roomwright.documents import IfcDocument
from roomwright.errors import InputError
from roomwright.ifc.files import open_model
from roomwright.ifc.read import read_rooms
from roomwright.ifc.scanned import add_scene, write_scene
from roomwright.ifc.scanned.earlier import remove_scanned
from roomwright.ifc.scanned.storeys import storeys_of
from roomwright.rooms.room import Entity, Opening, Room
from roomwright.scan.scene import Element, Scene
from scenes import box, house_rooms, roughened, scene_from
from test_write import SCHEMAS, building

BED = Entity("double bed", (1.9, 1.95), (1.62, 2.1, 0.95), -math.pi / 2)
BEDROOM = box(
    0, 0, 4, 3, doors=(Opening((4, 0.2), (4, 1.1)),), windows=(Opening((0, 2), (0, 1), sill=0.9),), entities=(BED,)
)
KITCHEN = box(
    *(4.14, 0, 7, 3),
    doors=(Opening((4.14, 1.12), (4.14, 0.22)),),
    entities=(
        Entity("kitchen run", (5.57, 2.68), (2.8, 0.64, 0.92), -math.pi / 2),
        Entity("cooker", (5.1, 2.7), (0.6, 0.6, 0.91), -math.pi / 2),
        Entity("piano", (6.5, 0.5), (0.8, 0.5, 1.1), 0),
    ),
)
FLAT = scene_from([BEDROOM, KITCHEN])


def complaints(model):
    log = ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(model, log)
    return [statement["message"] for statement in log.statements]


def only(scene, keep):
    return replace(scene, elements=tuple(filter(keep, scene.elements)))


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    path = tmp_path_factory.mktemp("scanned") / "flat.ifc"
    write_scene(FLAT, path)
    return path


def test_faces_back_to_back_are_one_wall_of_measured_thickness(flat):
    model = open_model(flat)
    walls = model.by_type("IfcWall")
    marks = [get_pset(wall, "Roomwright_Scan") for wall in walls]
    thick = [get_material(wall).ForLayerSet.MaterialLayers[0].LayerThickness for wall in walls]
    assert Counter(zip(thick, (mark["ThicknessAssumed"] for mark in marks), strict=True)) == {
        (200, True): 4,
        (140, False): 1,
    }
    assert [mark["Deviation"] for mark in marks] == [4] * 5


def test_a_walls_deviation_counts_how_far_its_faces_stray_from_it():
    (storey,) = storeys_of(scene_from([BEDROOM, box(4.14, 0.02, 7, 3)]))
    assert max(wall.deviation for wall in storey.walls) == pytest.approx(math.hypot(0.004, 0.02 * 0.645), abs=0.001)


def test_walls_are_joined_at_corners_and_tees(flat):
    joins = open_model(flat).by_type("IfcRelConnectsPathElements")
    assert Counter(join.RelatedConnectionType == "ATPATH" for join in joins) == {False: 4, True: 2}


def test_a_door_seen_from_both_sides_is_one_door_in_a_real_opening(flat):
    model = open_model(flat)
    (door,), (window,) = model.by_type("IfcDoor"), model.by_type("IfcWindow")
    assert (get_type(door).Name, get_type(window).Name) == ("Door 900 x 2100", "Window 1000 x 1200")
    host = door.FillsVoids[0].RelatingOpeningElement.VoidsElements[0].RelatingBuildingElement
    assert get_type(host).Name == "Wall 140"


@pytest.mark.parametrize("unit", ["metre", "millimetre", "foot"])
@pytest.mark.parametrize("schema", SCHEMAS)
def test_it_joins_a_model_of_any_schema_and_unit(schema, unit):
    model = building(schema, unit)
    add_scene(model, FLAT, source="flat")
    assert (complaints(model), len(model.by_type("IfcBuildingStorey"))) == ([], 1)
    rooms = [room for room in read_rooms(model).rooms if room.polygon]
    assert [(room.room_type, round(room.area, 2), len(room.doors)) for room in rooms] == [
        ("bedroom", 12, 1),
        ("kitchen", 8.58, 1),
    ]
    assert rooms[0].entities[0].corners == pytest.approx(BED.corners, abs=0.001)


def test_a_kitchen_run_becomes_units_and_a_worktop_of_its_own_depth(flat):
    pieces = IfcDocument(flat).rooms[1].entities
    assert {piece.category for piece in pieces} == {"base cabinet", "filler", "worktop", "cooker", "other"}
    (worktop,) = (piece for piece in pieces if piece.category == "worktop")
    assert (*worktop.size[:2], worktop.top, len(worktop.cutouts)) == pytest.approx((2.8, 0.64, 0.92, 1))


def test_furnishing_completes_a_room_around_its_scanned_furniture(flat, tmp_path):
    for options in ({}, {"replace": True}):
        api.furnish(flat, tmp_path / "more.ifc", api.Wishes(rooms=["0.01"], **options))
        pieces = IfcDocument(tmp_path / "more.ifc").rooms[0].entities
        assert [(p.size, p.ours) for p in pieces if p.category.endswith("bed")] == [(BED.size, False)]
        assert any(piece.ours for piece in pieces)


def test_without_furniture_the_rooms_keep_their_types(tmp_path):
    write_scene(FLAT, tmp_path / "Bare.IFCZIP", furniture=False)
    rooms = IfcDocument(tmp_path / "Bare.IFCZIP").rooms
    assert [(room.room_type, room.entities) for room in rooms] == [("bedroom", ()), ("kitchen", ())]


def test_survey_coordinates_are_kept_on_the_site(tmp_path):
    shift = (612_345.678, 5_432_109.876, 431.2)
    write_scene(FLAT.moved(0.6, shift), tmp_path / "far.ifc")
    model = open_model(tmp_path / "far.ifc")
    far = [p for p in model.by_type("IfcCartesianPoint") if max(p.Coordinates) > 1e6]
    assert far == [model.by_type("IfcSite")[0].ObjectPlacement.RelativePlacement.Location]
    bedroom = next(room for room in read_rooms(model).rooms if room.room_type == "bedroom")
    assert min(math.dist((*corner, bedroom.elevation), shift) for corner in bedroom.polygon) < 0.001


def test_each_level_is_a_storey_and_the_slab_between_them_is_measured(tmp_path):
    write_scene(scene_from([BEDROOM, replace(BEDROOM, elevation=2.78)]), tmp_path / "two.ifc")
    model = open_model(tmp_path / "two.ifc")
    slabs = [(get_container(slab).Elevation, get_type(slab).Name) for slab in model.by_type("IfcSlab")]
    assert slabs == [(0, "Floor 200, thickness assumed"), (2780, "Floor 280")]
    assert complaints(model) == []


@pytest.mark.parametrize("turn", [0, 0.4])
def test_a_missing_wall_leaves_an_open_side(turn, tmp_path):
    scene = only(scene_from([BEDROOM]), lambda e: e.center[0] > 0.1).moved(turn, (0, 0, 0))
    assert write_scene(scene, tmp_path / "open.ifc").counts["wall"] == 3
    (room,) = IfcDocument(tmp_path / "open.ifc").rooms
    assert (room.area, [side.width for side in room.open_sides]) == (pytest.approx(12, abs=0.01), [pytest.approx(3)])


def test_floor_glimpsed_through_a_window_is_no_room():
    scene = scene_from([BEDROOM])
    seen = (*scene.levels[0].seen, box(-4, 0, 0, 3).polygon)
    (storey,) = storeys_of(replace(scene, levels=(replace(scene.levels[0], seen=seen),)))
    assert [round(room.area, 2) for room in storey.rooms] == [12]


def test_a_wall_goes_on_over_a_door_that_breaks_it():
    parts = (("wall", 0, 1), ("door", 1, 1.9), ("wall", 1.9, 4))
    (storey,) = storeys_of(
        Scene(tuple(Element.between(k, (a, 0), (b, 0), 0, 2.1 + (k == "wall")) for k, a, b in parts))
    )
    assert ([wall.length for wall in storey.walls], len(storey.holes)) == ([pytest.approx(4)], 1)


def test_a_box_is_cut_back_from_a_wall_and_stood_on_the_floor():
    wardrobe = Entity("wardrobe", (2, 0.25), (1.2, 0.7, 1.9), math.pi / 2, z=0.1)
    (storey,) = storeys_of(scene_from([replace(BEDROOM, entities=(wardrobe,))]))
    (piece,) = storey.rooms[0].entities
    assert (*piece.center, *piece.size, piece.z) == pytest.approx((2, 0.3, 1.2, 0.6, 2, 0))


def test_furniture_alone_gets_no_walls_and_no_space(tmp_path):
    built = write_scene(
        Scene(only(FLAT, lambda e: e.category == "double bed" or e.kind == "window").elements), tmp_path / "bed.ifc"
    )
    model = open_model(tmp_path / "bed.ifc")
    (bed,) = model.by_type("IfcElement")
    assert (get_container(bed).is_a(), model.by_type("IfcSpace"), complaints(model)) == ("IfcBuildingStorey", (), [])
    assert "lie in no wall: 1" in str(built)


@pytest.mark.parametrize(
    ("scene", "name", "words"),
    [
        (Scene(), "a.ifc", "nothing to build"),
        (Scene(tuple(FLAT.of("door"))), "a.ifc", "nothing to build"),
        (FLAT.moved(0, (math.nan, 0, 0)), "a.ifc", "no finite place"),
        (FLAT, "a.dwg", "must end in .ifc"),
    ],
)
def test_what_cannot_be_built_is_refused(scene, name, words, tmp_path):
    with pytest.raises(InputError, match=words):
        write_scene(scene, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_example_house_comes_back_from_its_faces():
    (storey,) = storeys_of(scene_from(house_rooms()))
    assert sorted(room.area for room in storey.rooms) == pytest.approx(sorted(r.area for r in house_rooms()), abs=0.01)
    assert Counter(hole.kind for hole in storey.holes) == {"door": 13, "window": 12}
    assert {wall.thickness for wall in storey.walls if not wall.assumed} == {0.12}


@pytest.mark.parametrize("seed", range(6))
def test_a_rough_scene_gives_sound_rooms(seed):
    scene = roughened(scene_from(house_rooms()), seed, lost=0.1 * seed).moved(seed, (0, 0, 0))
    (storey,) = storeys_of(scene)
    rooms, walls = [room.shape for room in storey.rooms], list(storey.walls.values())
    assert shapely.is_valid(rooms + walls).all()
    assert max((a & b).area for a, b in combinations(rooms + walls, 2)) < 0.02
    assert sum(shapely.area(rooms)) == pytest.approx(sum(room.area for room in house_rooms()), rel=0.06)
    assert len(rooms) == 12 or seed
    faces = shapely.multilinestrings(np.array([e.ends for e in scene.elements]))
    assert shapely.union_all(walls).difference(faces.buffer(0.7)).is_empty


@pytest.mark.parametrize("sides", [10, 24, 40])
def test_the_walls_of_a_round_room_meet_their_neighbours(sides):
    corners = [(3 * math.cos(turn), 3 * math.sin(turn)) for turn in np.arange(sides) * math.tau / sides]
    (storey,) = storeys_of(scene_from([Room("", tuple(corners))]))
    walls = list(storey.walls.values())
    assert sum(shapely.area(walls)) == pytest.approx(shapely.union_all(walls).area, abs=0.001)
    assert [room.area for room in storey.rooms] == [pytest.approx(shapely.Polygon(corners).area, rel=0.015)]


def test_a_wall_is_not_cut_back_from_the_wall_that_it_leads_to():
    (storey,) = storeys_of(scene_from([box(0, 0, 4, 3), box(0, 3.12, 3.6, 6)]))
    (outline,) = shapely.get_parts(shapely.union_all(list(storey.walls.values())).buffer(0.001))
    assert len(outline.interiors) == 2


@pytest.mark.parametrize("schema", SCHEMAS[:2])
def test_replacing_a_scan_leaves_other_scans_and_nothing_of_its_own(schema):
    model = building(schema)
    add_scene(model, FLAT.moved(0, (20, 0, 0)), source="next door")
    add_scene(model, FLAT, source="flat")
    once = Counter(entity.is_a() for entity in model)
    remove_scanned(model, "flat")
    assert ({get_pset(wall, "Roomwright_Scan", "Source") for wall in model.by_type("IfcWall")}, complaints(model)) == (
        {"next door"},
        [],
    )
    add_scene(model, FLAT, source="flat")
    assert Counter(entity.is_a() for entity in model) == once


def test_a_failure_takes_back_all_that_was_added():
    model = building()
    before = model.to_string()
    upstairs = replace(BEDROOM, elevation=2.8)
    scene = scene_from([BEDROOM, upstairs])
    with pytest.raises((TypeError, ValueError, RuntimeError)):
        add_scene(
            model, replace(scene, elements=(*scene.elements, replace(scene.elements[-4], deviation="?"))), source=""
        )
    assert model.to_string() == before


def test_one_false_fixture_does_not_name_the_room():
    stool = Entity("side table", (0.5, 0.5), (0.4, 0.4, 0.5), 0)
    others = [replace(stool, center=(x, 0.5)) for x in (1, 2)]
    (storey,) = storeys_of(
        scene_from(
            [box(0, 0, 4, 3, entities=(replace(BED, category="sofa"), replace(stool, category="shower"), *others))]
        )
    )
    assert (storey.rooms[0].room_type, len(storey.rooms[0].entities)) == ("living room", 4)


def test_one_false_counter_does_not_make_an_office_a_kitchen():
    desks = [Entity("desk", (1 + 2 * x, 2 + y), (1.4, 0.7, 0.74), math.pi / 2) for x in range(8) for y in range(6)]
    radiator = Entity("kitchen run", (5, 0.2), (2.4, 0.3, 0.9), math.pi / 2)
    (storey,) = storeys_of(scene_from([box(0, 0, 16, 9, entities=(*desks, radiator))]))
    assert storey.rooms[0].room_type == "office"


def test_desks_in_a_row_are_cut_apart_and_a_chair_stays_under_them():
    desks = [Entity("desk", (x, 1), (1.6, 0.8, 0.74), math.pi / 2) for x in (1, 2.4)]
    chair = Entity("chair", (1, 1.5), (0.5, 0.5, 0.9), -math.pi / 2)
    (storey,) = storeys_of(scene_from([box(0, 0, 4, 3, entities=(*desks, chair))]))
    assert [piece.size[:2] for piece in storey.rooms[0].entities] == [(1.6, 0.8), (1.4, 0.8), (0.5, 0.5)]


def test_rooms_are_numbered_along_their_rows_in_a_turned_building():
    rooms = [box(4 * x, -5 * y, 4 * x + 3.8 - 0.1 * x, 4.8 - 5.3 * y) for y in (0, 1) for x in range(4)]
    (storey,) = storeys_of(scene_from(rooms).moved(0.5, (0, 0, 0)))
    assert [room.area for room in storey.rooms] == pytest.approx([room.area for room in rooms], abs=0.05)


def test_a_kitchen_run_found_end_on_is_turned_to_its_wall():
    run = Entity("kitchen run", (2, 2.7), (0.6, 2.4, 0.9), 0)
    (storey,) = storeys_of(scene_from([box(0, 0, 4, 3, entities=(run,))]))
    assert {(round(math.sin(unit.facing)), unit.size[1]) for unit in storey.rooms[0].entities} == {(-1, 0.6)}


def test_kitchen_runs_that_overlap_give_worktops_that_do_not():
    long = Entity("kitchen run", (2, 2.7), (4, 0.6, 0.9), -math.pi / 2)
    twice, leg = (
        replace(long, center=(1, 2.65), size=(1.5, 0.6, 0.9)),
        replace(long, center=(3.7, 2), size=(2, 0.6, 0.9), facing=math.pi),
    )
    (storey,) = storeys_of(scene_from([box(0, 0, 4, 3, entities=(long, twice, leg))]))
    tops = [piece.footprint for piece in storey.rooms[0].entities if piece.category == "worktop"]
    assert (shapely.area(tops), storey.outside) == (pytest.approx([2.4, 0.84], abs=0.01), [])
