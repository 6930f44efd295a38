import pytest

from roomwright.errors import InputError
from roomwright.ifc.files import open_model
from roomwright.ifc.furniture import FurnitureWriter
from roomwright.ifc.meshes import tessellate
from roomwright.ifc.read import read_rooms


@pytest.fixture
def rooms_of(shared):
    return lambda name: read_rooms(open_model(shared / "ifc" / name)).rooms


def test_an_old_schema_is_refused(shared):
    with pytest.raises(InputError, match="unsupported schema IFC2X_FINAL"):
        open_model(shared / "ifc" / "fzk-adt.ifc")


def test_a_house_with_an_open_kitchen_and_a_gallery(rooms_of):
    rooms = {room.name: room for room in rooms_of("fzk-ac20.ifc")}
    assert [rooms[name].room_type for name in ("Bad", "Küche", "Buero")] == ["bathroom", "kitchen", "study"]
    assert (len(rooms["Schlafzimmer"].doors), len(rooms["Schlafzimmer"].windows)) == (1, 2)
    assert rooms["Küche"].open_sides
    assert {"ceiling", "void"} <= {obstacle.kind for obstacle in rooms["Galerie"].obstacles}


def test_doors_whose_bodies_fail_are_found(rooms_of):
    assert all(room.doors for room in rooms_of("renga-house.ifc"))


def test_existing_beds_have_their_nightstands(rooms_of):
    bedrooms = [{e.category for e in room.entities} for room in rooms_of("duplex.ifc") if room.room_type == "bedroom"]
    assert len(bedrooms) == 4 and all({"double bed", "nightstand"} <= found for found in bedrooms)


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("postle-creative.ifc", {"bedroom", "bathroom", "open-plan living", "laundry"}),
        ("postle-simple.ifc", {"toilet", "kitchen", "entrance hall"}),
        ("lantern-hollow.ifc", {"bedroom", "bathroom", "open-plan living", "garage"}),
    ],
)
def test_derived_rooms_are_typed_and_outlast_their_writing(shared, name, types):
    model = open_model(shared / "ifc" / name)
    first = read_rooms(model).rooms
    assert types <= {room.room_type for room in first if room.derived}
    writer = FurnitureWriter(model)
    for room in [room for room in first if room.derived][::2]:
        writer.add(room, [])

    def facts(rooms):
        return {r.id: (r.number, r.room_type, r.type_source, len(r.doors)) for r in rooms}

    second = read_rooms(model).rooms
    assert facts(second) == facts(first)
    assert {r.id: r.area for r in second} == pytest.approx({r.id: r.area for r in first}, abs=0.01)


def test_an_element_that_cannot_be_built_costs_no_other_its_body(shared):
    model = open_model(shared / "ifc/renga-house.ifc")
    columns = model.by_type("IfcColumn")
    assert set(tessellate(model, [*model.by_type("IfcSlab"), *columns])) >= {column.id() for column in columns}
