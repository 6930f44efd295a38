import math

import numpy as np
import pytest
import shapely
from pytest import approx

from roomwright.errors import InputError
from roomwright.ifc import read
from roomwright.ifc.furniture import FurnitureWriter
from roomwright.ifc.read import read_rooms
from roomwright.rooms.room import OTHER, Entity
from small_building import Building, box


def one_room(name="Bedroom", sides="SENW", **options):
    building = Building(**options)
    building.space(name, box(0, 0, 5, 4))
    return building, building.shell(5, 4, sides)


def only(building):
    (room,) = read_rooms(building.model).rooms
    return room


def area_of(room, kind, below=10):
    return shapely.union_all(
        [shapely.Polygon(o.polygon) for o in room.obstacles if o.kind == kind and o.bottom < below]
    )


def ends(opening):
    return approx([*opening.a, *opening.b], abs=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"schema": "IFC2X3", "unit": "foot", "turn": 1.3},
        {"schema": "IFC4X3", "unit": "millimetre", "origin": (450_000, 5_400_000, 312), "turn": -0.4},
    ],
)
def test_a_room_comes_in_world_metres(options):
    building, walls = one_room(**options)
    building.filler("IfcDoor", walls["S"], (1, -0.2, 0), operation="SINGLE_SWING_LEFT")
    building.filler("IfcWindow", walls["N"], (2, 4, 0.9), width=1.5, height=1.2)
    building.piece("Bed", box(3, 1, 5, 2.6), 0.5)
    before = building.model.to_string()
    room = only(building)
    (door,), (window,), (bed,) = room.doors, room.windows, room.entities
    assert (room.area, room.elevation, room.height) == approx((20, building.origin[2], 2.6), abs=1e-3)
    assert room.shape.exterior.is_ccw and len(room.polygon) == 4 and not room.open_sides and not room.obstacles
    assert ends(door) == [*building.world(1, 0), *building.world(1.9, 0)]
    assert (door.swing, door.hinge) == ("in", "a")
    assert (window.width, window.sill) == approx((1.5, 0.9), abs=1e-3)
    assert (*bed.center, *bed.size) == approx((*building.world(4, 1.8), 1.6, 2, 0.5), abs=1e-3)
    assert math.cos(bed.facing - building.turn) == approx(-1)
    assert (room.room_type, room.type_source, room.storey) == ("bedroom", "name", "Ground")
    assert building.model.to_string() == before and only(building) == room


def test_a_mirrored_space_still_runs_counter_clockwise():
    building = Building()
    space = building.space("Study", [(0, 0), (4, 0), (0, 3)])
    source = building.new("IfcRepresentationMap", building.axes(), space.Representation.Representations[0])
    x, y, z = (building.direction(*axis) for axis in np.diag([-1, 1, 1]))
    mirror = building.new("IfcCartesianTransformationOperator3D", x, y, building.point((0, 0, 0)), 1.0, z)
    space.Representation = building.shape([building.new("IfcMappedItem", source, mirror)], kind="MappedRepresentation")
    room = only(building)
    assert room.shape.exterior.is_ccw and room.shape.bounds == approx((-4, 0, 0, 3))


@pytest.mark.parametrize(
    ("at", "turn", "operation", "expected"),
    [
        ((1, -0.2, 0), 0, "SINGLE_SWING_RIGHT", ("in", "b")),
        ((1.9, 0, 0), math.pi, "SINGLE_SWING_LEFT", ("out", "b")),
        ((1, -0.2, 0), 0, "DOUBLE_DOOR_SINGLE_SWING", ("in", "both")),
        ((1, -0.2, 0), 0, "SLIDING_TO_LEFT", ("none", None)),
        ((1, -0.2, 0), 0, "NOTDEFINED", (None, None)),
    ],
)
def test_swing_and_hinge(at, turn, operation, expected):
    building, walls = one_room()
    building.filler("IfcDoor", walls["S"], at, turn, operation=operation)
    assert [(door.swing, door.hinge) for door in only(building).doors] == [expected]


def test_doors_without_body_or_opening_and_empty_doorways():
    building, walls = one_room()
    building.filler("IfcDoor", None, (1, -0.1, 0))
    building.hole(walls["N"], (3, 4, 0))
    placed, empty = only(building).doors
    assert ends(placed) == [1, 0, 1.9, 0] and ends(empty) == [3.9, 4, 3, 4] and empty.swing == "none"


def test_a_door_in_the_outer_leaf_of_a_thick_wall_is_the_rooms():
    building, _ = one_room()
    building.wall(0, -0.5, 5, -0.2)
    building.filler("IfcDoor", building.wall(0, -0.7, 5, -0.5), (1, -0.7, 0))
    (door,) = only(building).doors
    assert ends(door) == [1, 0, 1.9, 0]


def test_a_side_is_open_unless_a_wall_stands_close_behind_it():
    building, _ = one_room(sides="SN")
    building.wall(-0.7, 0, -0.5, 4)
    (side,) = only(building).open_sides
    assert ends(side) == [5, 0, 5, 4]


def test_the_outline_keeps_out_of_walls_and_stands_on_the_floor_finish():
    building = Building()
    building.shell(5, 4)
    building.space("Office", box(-0.1, -0.1, 5.1, 4.1), holes=[box(1, 1, 2.5, 2)])
    building.add("IfcCovering", building.prism(box(0, 0, 5, 4), 0, 0.08))
    room = only(building)
    assert room.shape.bounds == approx((0, 0, 5, 4)) and len(room.holes) == 1
    assert (room.area, room.elevation, room.height) == approx((18.5, 0.08, 2.52))


def test_a_curve_is_followed_with_few_points_from_the_inside():
    circle = shapely.Point(0, 0).buffer(3, quad_segs=40)
    building = Building()
    building.space("Lounge", circle.exterior.coords[:-1])
    room = only(building)
    assert len(room.polygon) < 60 and room.area > 0.98 * circle.area and circle.buffer(0.002).contains(room.shape)


def test_stalls_stay_in_their_room_with_their_doorways_clear():
    building, _ = one_room("WC")
    building.hole(building.wall(0, 3.3, 5, 3.35), (1, 3.2, 0))
    room = only(building)
    assert room.area == approx(20)
    assert area_of(room, "column").contains(shapely.Point(4, 3.32))
    assert area_of(room, "keep clear").contains(shapely.Point(1.4, 3))


def test_columns_beams_and_radiators_are_obstacles():
    building, _ = one_room()
    building.add("IfcColumn", building.prism(box(2, 2, 2.3, 2.3), 0, 2.6))
    building.add("IfcBeam", building.prism(box(0, 1, 5, 1.2), 2.1, 2.6))
    building.add("IfcBeam", building.prism(box(0, 3, 5, 3.2), 2.4, 2.6))
    building.piece("Radiator", box(1, 3.9, 2, 4), 0.8, 0.2, "IfcSpaceHeater")
    building.piece("Group 7", box(-9, -9, 9, 9), 1.0, -3.0, "IfcBuildingElementProxy")
    room = only(building)
    found = {o.kind: (shapely.Polygon(o.polygon).area, o.bottom) for o in room.obstacles}
    assert found.pop("keep clear") == approx((0.4, 0))
    assert found == {"column": approx((0.09, 0)), "ceiling": approx((1, 2.1)), "other": approx((0.1, 0.2))}
    assert len(room.obstacles) == 4 and not room.entities


@pytest.mark.parametrize("kind", ["IfcFurnishingElement", "IfcBuildingElementProxy", "IfcFlowTerminal"])
def test_a_radiator_is_known_by_its_name_too(kind):
    building, _ = one_room()
    building.piece("Plattenheizkörper 22", box(0, 1, 0.1, 2), 0.8, 0.2, kind)
    assert area_of(only(building), "keep clear").bounds == approx((0, 1, 0.4, 2))


@pytest.mark.parametrize(("neighbour", "walls"), [("WC", [[5, 1, 5, 3]]), ("Bedroom", [])])
def test_a_wall_is_wet_where_another_wet_room_lies_behind_it(neighbour, walls):
    building, _ = one_room("Bathroom")
    building.space(neighbour, box(5.2, 1, 7, 3))
    bathroom = next(room for room in read_rooms(building.model).rooms if room.name == "Bathroom")
    assert walls == list(map(ends, bathroom.wet_walls))


def test_a_sloped_roof_gives_bands_that_never_overstate_the_headroom():
    building, _ = one_room()
    building.add("IfcRoof", building.section([(0, 1), (4, 5), (4, 5.2), (0, 1.2)], 0, 5))
    room = only(building)
    assert area_of(room, "ceiling").bounds == approx((0, 0, 5, 1.3), abs=0.01) and len(room.obstacles) > 3
    for band in room.obstacles:
        assert band.bottom == approx(1 + min(y for _, y in band.polygon), abs=0.01)


def test_a_stair_has_a_landing_and_a_hole_in_the_slab_is_a_void():
    building = Building()
    building.space("Living", box(0, 0, 5, 6))
    building.add("IfcSlab", building.prism(box(0, 0, 5, 6), -0.2, 0, [box(3, 1, 4, 3)]))
    steps = [(2 + 0.25 * (i // 2), 0.2 * ((i + 1) // 2)) for i in range(25)]
    building.add("IfcStairFlight", building.section([*steps, (5, 0)], 0, 1))
    room = only(building)
    assert area_of(room, "stair").bounds == approx((0, 2, 1, 5), abs=0.01)
    assert area_of(room, "keep clear").contains(shapely.box(0.1, 1.2, 0.9, 1.9))
    assert area_of(room, "void").bounds == approx((3, 1, 4, 3))


def test_no_floor_belongs_to_two_rooms():
    building = Building()
    building.space("Unit 4", box(0, 0, 8, 4))
    building.space("Bedroom", box(0, 0, 4, 4))
    building.space("Kitchen", box(4, 0, 8, 4))
    building.space("Copy", box(4, 0, 8, 4))
    building.space("Gross floor area", box(-1, -1, 20, 5))
    building.space("Living", box(7.5, 0, 14, 4))
    building.space("Study", box(0, 0, 4, 4), bottom=3, top=5.5)
    rooms = {room.name: room for room in read_rooms(building.model).rooms}
    assert {name for name, room in rooms.items() if not room.problem} == {"Bedroom", "Kitchen", "Living", "Study"}
    assert "Kitchen" in rooms["Copy"].problem and "spans" in rooms["Unit 4"].problem
    assert "area" in rooms["Gross floor area"].problem and rooms["Living"].area == approx(24)


def test_odd_spaces_do_not_stop_the_rest(monkeypatch):
    building = Building()
    building.space("No body")
    building.space("Flat", [(0, 9), (1, 9), (2, 9)])
    building.space("Unlucky", box(10, 0, 12, 2))
    twin = building.space("Bedroom", box(0, 0, 4, 4))
    building.space("Twin", box(20, 0, 24, 4)).GlobalId = twin.GlobalId
    obstacles_in = read.obstacles_in

    def fragile(shape, *others):
        if shape.area < 5:
            raise shapely.errors.GEOSException("TopologyException")
        return obstacles_in(shape, *others)

    monkeypatch.setattr(read, "obstacles_in", fragile)
    rooms = read_rooms(building.model).rooms
    assert len(rooms) == 5 and [room.name for room in rooms if not room.problem] == ["Bedroom"]


def test_broken_references_cost_only_their_own_element():
    building, walls = one_room()
    walls["N"].Representation = building.point((0, 0, 0))
    building.filler("IfcDoor", walls["S"], (1, -0.2, 0)).FillsVoids[0].RelatingOpeningElement = building.point(
        (0, 0, 0)
    )
    room = only(building)
    assert room.area == approx(20) and not room.problem and len(room.doors) == 1
    building.model.by_type("IfcProject")[0].UnitsInContext = building.point((0, 0, 0))
    with pytest.raises(InputError, match="length unit"):
        read_rooms(building.model)


def two_cells(**options):
    building = Building(**options)
    walls = building.shell(9, 4)
    building.wall(5, 0, 5.1, 1)
    building.wall(5, 1.9, 5.1, 4)
    building.filler("IfcDoor", walls["S"], (1, -0.2, 0))
    for x in (2, 6):
        building.filler("IfcWindow", walls["N"], (x, 4, 0.9), height=1.2)
    return building


@pytest.mark.parametrize("options", [{}, {"unit": "foot", "origin": (450_000, 5_400_000, 30), "turn": 0.3}])
def test_rooms_are_derived_from_walls_across_doorways(options):
    building = two_cells(**options)
    survey = read_rooms(building.model)
    assert [room.area for room in survey.rooms] == approx([20, 15.6], abs=0.01) and not survey.notes
    assert [(r.number, r.room_type, r.type_source, len(r.doors)) for r in survey.rooms] == [
        ("R1", "living room", "guess", 2),
        ("R2", "bedroom", "guess", 1),
    ]
    assert all(room.derived and room.storey_guid == building.storey.GlobalId for room in survey.rooms)
    assert read_rooms(two_cells(**options).model) == survey


def test_a_second_run_sees_the_same_rooms_and_our_pieces():
    model = two_cells(unit="millimetre", turn=0.5, origin=(0, 0, 3)).model
    first = read_rooms(model).rooms
    center = first[0].shape.centroid.coords[0]
    worktop = Entity("worktop", center, (1.8, 0.6, 0.04), 1.0, z=0.86, cutouts=((0.3, 0.0, 0.5, 0.4),))
    guids = FurnitureWriter(model).add(first[0], [Entity("toilet", center, (0.4, 0.68, 0.8), -2.0), worktop])
    second = read_rooms(model).rooms
    assert [(r.id, r.number, r.room_type, r.type_source) for r in second] == [
        (r.id, r.number, r.room_type, r.type_source) for r in first
    ]
    assert [(e.guid, e.ours) for e in second[0].entities] == [(guid, True) for guid in guids]
    found = second[0].entities[1]
    assert (*found.center, *found.size, found.facing, found.z, *found.cutouts[0]) == approx(
        (*center, 1.8, 0.6, 0.04, 1.0, 0.86, 0.3, 0, 0.5, 0.4), abs=1e-3
    )
    model.by_guid(first[0].id).LongName = "Küche"
    assert read_rooms(model).rooms[0].room_type == "kitchen"


def test_walls_that_do_not_close_are_reported():
    building = Building()
    building.shell(6, 4, "ENW")
    building.wall(-0.2, -0.2, 2, 0)
    building.wall(4, -0.2, 6.2, 0)
    building.add("IfcSlab", building.prism(box(0, 0, 6, 4), 2.6, 2.8))
    survey = read_rooms(building.model)
    assert not survey.rooms and "Ground: the walls do not close near (3.0, -0.1)" in survey.notes[0]


def test_bodiless_spaces_are_placed_by_their_contents_or_origin():
    building = two_cells()
    study, kitchen = building.space("Study"), building.space("Kitchen", at=(1, 1, 0))
    desk = building.piece("Desk", box(6, 3, 7.4, 3.7), 0.74)
    building.rooted("IfcRelContainedInSpatialStructure", RelatedElements=[desk], RelatingStructure=study)
    study.ObjectPlacement = None
    rooms = read_rooms(building.model).rooms
    assert [(r.id, round(r.area, 1), r.derived) for r in rooms] == [
        (study.GlobalId, 15.6, True),
        (kitchen.GlobalId, 20, True),
    ]


def test_a_space_with_only_a_footprint_has_that_outline():
    building = Building(unit="millimetre")
    space = building.space("Study", at=(10, 0, 0))
    space.Representation = building.shape([building.polyline(box(0, 0, 3, 2))], "FootPrint", "Curve2D")
    room = only(building)
    assert room.derived and room.shape.bounds == approx((10, 0, 13, 2))


def test_a_free_sofa_faces_away_from_its_back_and_types_the_room():
    building, _ = one_room("Room 1")
    seat, back = building.prism(box(1, 1.5, 3, 2.4), 0, 0.45), building.prism(box(1, 1.5, 3, 1.7), 0.45, 0.85)
    building.add("IfcFurnishingElement", seat, back, Name="Canapé 3 places")
    room = only(building)
    assert [(e.category, e.facing, e.ours) for e in room.entities] == [("sofa", approx(math.pi / 2), False)]
    assert (room.room_type, room.type_source) == ("living room", "contents")


def test_an_l_shaped_worktop_is_split_and_keeps_its_cutout():
    building, _ = one_room("Kitchen")
    corner = [(0, 0), (4, 0), (4, 0.6), (0.6, 0.6), (0.6, 3), (0, 3)]
    building.piece("Countertop", corner, 0.9, 0.86, holes=[box(2, 0.1, 2.6, 0.5)])
    legs = only(building).entities
    assert [(leg.category, leg.size[1], leg.z) for leg in legs] == [
        ("worktop", approx(0.6, abs=0.01), approx(0.86))
    ] * 2
    assert sorted(round(leg.facing, 2) for leg in legs) == [0, 1.57]
    ((leg, (x, y, width, depth)),) = [(leg, cutout) for leg in legs for cutout in leg.cutouts]
    assert (*leg.at(x, y), width, depth) == approx((2.3, 0.3, 0.6, 0.4), abs=1e-3)


def test_a_nameless_piece_is_called_as_others_of_its_type_and_a_desk_may_include_its_chair():
    building, _ = one_room("Office")
    alike = [building.piece(name, box(x, 0, x + 0.5, 0.5), 0.5) for x, name in enumerate(("Stuhl", None))]
    kind = building.rooted("IfcFurnitureType", Name="Kubus 2")
    building.rooted("IfcRelDefinesByType", RelatedObjects=alike, RelatingType=kind)
    desk, seat = building.prism(box(3, 3.2, 4.6, 4), 0, 0.74), building.prism(box(3.6, 2.7, 4, 3.2), 0, 0.9)
    building.add("IfcFurnishingElement", desk, seat, Name="Desk and chair")
    assert [e.category for e in only(building).entities] == ["chair", "chair", "chair", "desk"]


def test_pieces_are_known_by_shape_and_by_use():
    building, _ = one_room("Office")
    building.piece(None, box(0, 0, 1.8, 2), 0.5)
    building.piece("Table", box(1.85, 0, 2.3, 0.45), 0.5)
    building.piece("Table", box(3, 3.2, 4.6, 4), 0.74)
    building.piece("Treadmill", box(3, 0, 4.8, 2), 0.5)
    assert [e.category for e in only(building).entities] == ["double bed", "nightstand", "desk", OTHER]


def test_a_unit_with_a_tap_is_a_sink_and_a_tall_cupboard_in_a_bedroom_a_wardrobe():
    building, _ = one_room("Bedroom")
    unit, tap = building.prism(box(0, 3.4, 1.2, 4), 0, 0.9), building.prism(box(0.55, 3.75, 0.6, 3.95), 0.9, 1.15)
    building.add("IfcFurnishingElement", unit, tap, Name="Base cabinet")
    building.piece("Base cabinet", box(1.2, 3.4, 2.4, 4), 1.15)
    building.piece("Cabinet", box(4.4, 0, 5, 1.6), 2.0)
    assert [e.category for e in only(building).entities] == ["kitchen sink", "base cabinet", "wardrobe"]
