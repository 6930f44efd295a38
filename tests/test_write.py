import math
from dataclasses import replace

import ifcopenshell
import ifcopenshell.api.context
import ifcopenshell.api.material
import ifcopenshell.api.pset
import ifcopenshell.api.unit
import ifcopenshell.geom
import ifcopenshell.guid
import ifcopenshell.validate
import numpy as np
import pytest
import shapely
from ifcopenshell.util.element import get_aggregate, get_container, get_material, get_pset, get_type

from roomwright.errors import InputError
from roomwright.ifc.files import open_model
from roomwright.ifc.furniture import FurnitureWriter
from roomwright.rooms.catalogue import catalogue
from roomwright.rooms.room import Entity, Room
from roomwright.shapes import shape_of

SCHEMAS = ("IFC2X3", "IFC4", "IFC4X3")
PROJECT, STOREY, SPACE, NEW_SPACE, STOOL = (ifcopenshell.guid.compress(f"{n:032x}") for n in range(1, 6))
ROOM = Room(SPACE, ((0, 0), (4, 0), (4, 3), (0, 3)), storey_guid=STOREY, elevation=3.0)
FOUND = replace(
    ROOM,
    id=NEW_SPACE,
    holes=(((1, 1), (1, 2), (2, 2), (2, 1)),),
    room_type="kitchen",
    type_source="guess",
    derived=True,
)
BED = Entity("double bed", (2.0, 1.5), (1.6, 2.1, 1.0), facing=0.3)
CHAIR = Entity("chair", (0.5, 0.5), (0.45, 0.5, 0.85), facing=0)
ONE_OF_EACH = [Entity(item.name, (3.0 * i, 0), item.sizes[0], i, item.z) for i, item in enumerate(catalogue().values())]


def building(schema="IFC4", unit="metre", origin=(0, 0, 0), up=(0, 0, 1), along=(1, 0, 0)):
    """A storey with one space, which has no shape, and a stool of the user's."""
    model = ifcopenshell.file(schema=schema)
    new = model.create_entity
    maker = new("IfcOrganization", Name="Office")
    user = new("IfcPersonAndOrganization", new("IfcPerson", FamilyName="Ada"), maker)
    history = new("IfcOwnerHistory", user, new("IfcApplication", maker, "1", "CAD", "CAD"), None, "NOCHANGE")
    history.CreationDate = 1
    project = new("IfcProject", PROJECT, history, "Project")
    if unit == "foot":
        length = ifcopenshell.api.unit.add_conversion_based_unit(model, "foot")
    else:
        length = ifcopenshell.api.unit.add_si_unit(model, prefix="MILLI" if unit == "millimetre" else None)
    ifcopenshell.api.unit.assign_unit(model, [length])
    ifcopenshell.api.context.add_context(model, "Model")
    directions = (new("IfcDirection", list(map(float, vector))) for vector in (up, along))
    axes = new("IfcAxis2Placement3D", new("IfcCartesianPoint", list(map(float, origin))), *directions)
    placement = new("IfcLocalPlacement", None, axes)
    storey = new("IfcBuildingStorey", STOREY, history, ObjectPlacement=placement, CompositionType="ELEMENT")
    space = new("IfcSpace", SPACE, history, CompositionType="ELEMENT")
    space.ObjectPlacement = new("IfcLocalPlacement", placement, axes)
    if schema == "IFC2X3":
        space.InteriorOrExteriorSpace = "INTERNAL"
    stool = new("IfcFurnishingElement", STOOL, history, "Stool")
    ids = (ifcopenshell.guid.compress(f"{n:032x}") for n in range(10, 20))
    new("IfcRelAggregates", next(ids), history, None, None, project, [storey])
    new("IfcRelAggregates", next(ids), history, None, None, storey, [space])
    new("IfcRelContainedInSpatialStructure", next(ids), history, None, None, [stool], space)
    return model


def records(model):
    return set(map(str, model))


def triangles(product):
    settings = ifcopenshell.geom.settings()
    settings.set("use-world-coords", True)
    shape = ifcopenshell.geom.create_shape(settings, product)
    return np.reshape(shape.geometry.verts, (-1, 3))[np.reshape(shape.geometry.faces, (-1, 3))]


def assert_stands_as_given(piece, entity, elevation):
    own = np.vstack([solid.vertices for solid in shape_of(entity.category, entity.size, entity.cutouts).solids])
    expected = np.column_stack([*entity.at(own[:, 0], own[:, 1]), own[:, 2] + elevation + entity.z])
    written = np.unique(triangles(piece).reshape(-1, 3), axis=0)
    gaps = np.linalg.norm(expected[:, None] - written, axis=2)
    assert max(gaps.min(0).max(), gaps.min(1).max()) < 1e-3, entity.category


def schema_errors(model, rules=False):
    log = ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(model, log, express_rules=rules)
    return [statement["message"] for statement in log.statements]


@pytest.mark.parametrize("schema", SCHEMAS)
def test_the_whole_catalogue_is_valid_in_every_schema(schema):
    model = building(schema)
    FurnitureWriter(model).add(FOUND, ONE_OF_EACH)
    assert schema_errors(ifcopenshell.file.from_string(model.to_string())) == []


@pytest.mark.parametrize("schema", ["IFC2X3", "IFC4"])
def test_every_body_reads_back_as_its_shape(schema):
    model = building(schema, "millimetre")
    for guid, entity in zip(FurnitureWriter(model).add(ROOM, ONE_OF_EACH), ONE_OF_EACH, strict=True):
        assert_stands_as_given(model.by_guid(guid), entity, ROOM.elevation)


@pytest.mark.parametrize("unit", ["metre", "millimetre", "foot"])
@pytest.mark.parametrize(
    "placement",
    [{"origin": (5, 7, 2), "along": (3, 4, 0)}, {"up": (0, 0, -1)}, {"origin": (5e5, 5.4e6, 90), "along": (1, 2, 0)}],
    ids=["turned", "mirrored in plan", "georeferenced"],
)
def test_a_piece_stands_in_world_metres_wherever_its_space_is(unit, placement):
    model = building(unit=unit, **placement)
    piece = model.by_guid(*FurnitureWriter(model).add(ROOM, [BED]))
    assert_stands_as_given(piece, BED, ROOM.elevation)
    assert piece.ObjectPlacement.PlacementRelTo == model.by_guid(SPACE).ObjectPlacement


@pytest.mark.parametrize(
    ("schema", "category", "expected"),
    [
        ("IFC4", "sofa", ("IfcFurniture", "IfcFurnitureType", "SOFA")),
        ("IFC4", "toilet", ("IfcSanitaryTerminal", "IfcSanitaryTerminalType", "TOILETPAN")),
        ("IFC4X3", "dishwasher", ("IfcElectricAppliance", "IfcElectricApplianceType", "DISHWASHER")),
        ("IFC2X3", "sofa", ("IfcFurnishingElement", "IfcFurnitureType", None)),
        ("IFC2X3", "toilet", ("IfcFlowTerminal", "IfcSanitaryTerminalType", "TOILETPAN")),
        ("IFC2X3", "tv", ("IfcFlowTerminal", "IfcElectricApplianceType", "TV")),
    ],
)
def test_classes_are_those_of_the_files_schema(schema, category, expected):
    model = building(schema)
    piece = model.by_guid(*FurnitureWriter(model).add(ROOM, [e for e in ONE_OF_EACH if e.category == category]))
    assert (piece.is_a(), get_type(piece).is_a(), getattr(get_type(piece), "PredefinedType", None)) == expected


def test_a_piece_is_typed_contained_coloured_and_described():
    model = building(unit="millimetre")
    piece = model.by_guid(*FurnitureWriter(model).add(ROOM, [BED]))
    assert (piece.Name, get_type(piece).Name) == ("Double bed", "Double bed 1600 x 2100")
    assert get_container(piece).GlobalId == SPACE
    properties = {"FormatVersion": 1, "Category": "double bed", "Width": 1600, "Depth": 2100, "Height": 1000}
    assert get_pset(piece, "Roomwright_Piece").items() >= properties.items()
    assert get_material(piece).Name.startswith("Roomwright ")
    body, symbol = piece.Representation.Representations
    assert (body.ContextOfItems.ContextType, symbol.ContextOfItems.ContextType) == ("Model", "Plan")
    assert all(item.StyledByItem for item in body.Items[0].MappingSource.MappedRepresentation.Items)


@pytest.mark.parametrize("schema", SCHEMAS)
def test_a_second_run_shares_what_the_first_defined(schema):
    model = building(schema)
    first = FurnitureWriter(model).add(ROOM, [CHAIR, CHAIR])
    model = ifcopenshell.file.from_string(model.to_string())
    shared = ("IfcTypeProduct", "IfcMaterial", "IfcSurfaceStyle", "IfcRepresentationContext", "IfcOwnerHistory")
    before = [len(model.by_type(name)) for name in shared]
    second = FurnitureWriter(model).add(ROOM, [CHAIR, replace(CHAIR, size=(0.5, 0.5, 0.85))])
    assert [len(model.by_type(name)) for name in shared] == [before[0] + 1, *before[1:]]
    assert len({*first, *second}) == 4
    assert len({get_type(model.by_guid(guid)) for guid in [*first, second[0]]}) == 1


def test_worktops_with_different_holes_have_different_types():
    model, worktop = building(), Entity("worktop", (0, 0), (2.4, 0.6, 0.04), 0, 0.86)
    worktops = [replace(worktop, cutouts=((x, 0, 0.6, 0.4),)) for x in (-0.5, 0.5)]
    for guid, entity in zip(FurnitureWriter(model).add(ROOM, worktops), worktops, strict=True):
        assert_stands_as_given(model.by_guid(guid), entity, ROOM.elevation)


@pytest.mark.parametrize("schema", SCHEMAS)
def test_the_same_input_gives_the_same_file(schema):
    models = building(schema), building(schema)
    for model in models:
        FurnitureWriter(model).add(FOUND, [BED, CHAIR, CHAIR])
    assert records(models[0]) == records(models[1])


@pytest.mark.parametrize("schema", SCHEMAS)
def test_adding_alters_only_the_list_of_contexts_and_removing_restores_the_model(schema):
    model = building(schema)
    before, project = records(model), str(model.by_guid(PROJECT))
    guids = FurnitureWriter(model).add(ROOM, ONE_OF_EACH[:12])
    assert before - records(model) == {project}
    model = ifcopenshell.file.from_string(model.to_string())
    assert FurnitureWriter(model).remove(guids) == guids
    assert records(model) == before


def test_removing_spares_the_users_pieces_and_types_in_use():
    model = building()
    writer = FurnitureWriter(model)
    gone, kept = writer.add(ROOM, [replace(CHAIR, center=(2, 2)), CHAIR])
    assert writer.remove([gone, STOOL, SPACE, "no such thing"]) == [gone]
    assert {piece.GlobalId for piece in model.by_type("IfcElement")} == {STOOL, kept}
    assert_stands_as_given(model.by_guid(kept), CHAIR, ROOM.elevation)
    assert writer.add(ROOM, [replace(CHAIR, center=(2, 2))]) == [gone]
    assert schema_errors(model) == []


def test_removing_takes_a_piece_out_of_what_the_user_put_it_in():
    model = building()
    piece, stool = model.by_guid(*FurnitureWriter(model).add(ROOM, [CHAIR])), model.by_guid(STOOL)
    ifcopenshell.api.pset.add_pset(model, piece, "Prices")
    pine = ifcopenshell.api.material.add_material(model, "Pine")
    association = ifcopenshell.api.material.assign_material(model, [piece, stool], material=pine)
    FurnitureWriter(model).remove([piece.GlobalId])
    assert association.RelatedObjects == (stool,)
    assert [material.Name for material in model.by_type("IfcMaterial")] == ["Pine"]
    assert not model.by_type("IfcPropertySet")


@pytest.mark.parametrize(
    ("room", "entity"),
    [
        (FOUND, replace(BED, category="unicorn")),
        (ROOM, replace(BED, size=(0, 1, 1))),
        (ROOM, replace(BED, center=(math.nan, 0))),
        (ROOM, replace(BED, cutouts=((math.inf, 0, 1, 1),))),
        (replace(ROOM, id=NEW_SPACE), BED),
        (replace(ROOM, id=STOOL), BED),
        (replace(FOUND, polygon=(), holes=()), BED),
    ],
)
def test_a_room_that_cannot_be_written_leaves_no_trace(room, entity):
    model = building()
    before, writer = records(model), FurnitureWriter(model)
    with pytest.raises(InputError):
        writer.add(room, [CHAIR, entity])
    assert records(model) == before
    assert_stands_as_given(model.by_guid(*writer.add(ROOM, [CHAIR])), CHAIR, ROOM.elevation)


@pytest.mark.parametrize("schema", SCHEMAS)
@pytest.mark.parametrize("guid", [NEW_SPACE, SPACE], ids=["no space", "no shape"])
def test_a_derived_room_gets_its_space_once(schema, guid):
    model, room = building(schema, "millimetre", (900, 50, 10), along=(1, 1, 0)), replace(FOUND, id=guid)
    FurnitureWriter(model).add(room, [])
    space = model.by_guid(guid)
    body = triangles(space)
    assert shapely.union_all(shapely.make_valid(shapely.polygons(body))).symmetric_difference(room.shape).area < 1e-4
    assert (body[..., 2].min(), body[..., 2].max()) == pytest.approx((3, 5.5))
    assert (space.GlobalId, get_aggregate(space).GlobalId) == (guid, STOREY)
    assert get_pset(space, "Roomwright_Space").items() >= {"RoomType": "kitchen", "TypeSource": "guess"}.items()
    once = records(model)
    FurnitureWriter(model).add(room, [])
    assert records(model) == once


def test_a_space_of_the_users_is_left_alone():
    model = building()
    before = records(model)
    assert FurnitureWriter(model).add(ROOM, []) == []
    assert records(model) == before


@pytest.mark.parametrize("name", ["renga-house.ifc", "gutp.ifc", "sketchup-house.ifc"])
def test_real_models_take_pieces_and_give_them_back(shared, name):
    model = open_model(shared / "ifc" / name)
    before = set(model.to_string().splitlines())
    room = replace(ROOM, id=model.by_type("IfcSpace")[0].GlobalId)
    writer = FurnitureWriter(model)
    guids = writer.add(room, [BED, CHAIR])
    assert_stands_as_given(model.by_guid(guids[0]), BED, room.elevation)
    writer.remove(guids)
    assert set(model.to_string().splitlines()) == before
