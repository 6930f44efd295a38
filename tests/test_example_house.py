from itertools import combinations

import ifcopenshell.validate
import pytest

from roomwright.files import ASSETS
from roomwright.ifc.files import open_model
from roomwright.ifc.furniture import FurnitureWriter
from roomwright.ifc.read import read_rooms
from roomwright.rooms.room import Entity
from roomwright_training.rooms.example_house import DOORS, ROOMS, WINDOWS, example_house, walls


@pytest.fixture(scope="module")
def house():
    return open_model(ASSETS / "example-house.ifc")


@pytest.fixture(scope="module")
def rooms(house):
    return {room.name: room for room in read_rooms(house).rooms}


def test_the_shipped_house_is_what_the_builder_makes(house):
    built = ifcopenshell.file.from_string(example_house().to_string())
    assert set(map(str, built)) == set(map(str, house))


def test_it_is_valid_ifc4(house):
    log = ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(house, log)
    assert (house.schema, log.statements) == ("IFC4", [])


def test_walls_and_rooms_do_not_overlap(rooms):
    areas = [wall.footprint for wall in walls()] + [room.shape for room in rooms.values()]
    assert max((a & b).area for a, b in combinations(areas, 2)) < 0.005


def test_rooms_are_named_closed_empty_and_not_all_rectangles(rooms):
    assert set(rooms) == set(ROOMS)
    assert all(room.doors and not (room.entities or room.open_sides or room.derived) for room in rooms.values())
    odd = {name for name, room in rooms.items() if room.area < 0.98 * room.shape.envelope.area}
    assert odd == {"Living room and kitchen", "Main bedroom", "Dressing room"}
    assert sum(len(room.windows) for room in rooms.values()) == len(WINDOWS)


@pytest.mark.parametrize(("hinge", "name"), [(hinge, name) for hinge, _, name in DOORS if name])
def test_each_door_opens_into_its_room_from_its_hinge(rooms, hinge, name):
    (door,) = (door for door in rooms[name].doors if door.swing == "in")
    assert getattr(door, door.hinge) == pytest.approx(hinge, abs=0.1)


def test_a_piece_written_into_it_reads_back_as_it_was_given(rooms):
    model, bed = open_model(ASSETS / "example-house.ifc"), Entity("double bed", (17, 3), (1.6, 2.1, 1.0), facing=2)
    (guid,) = FurnitureWriter(model).add(rooms["Main bedroom"], [bed])
    (found,) = (entity for room in read_rooms(model).rooms for entity in room.entities)
    assert (found.category, found.guid, found.ours) == ("double bed", guid, True)
    assert found.corners == pytest.approx(bed.corners, abs=1e-3)
