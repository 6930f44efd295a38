"""Writes the tests' small models into a folder. It runs in the backend's interpreter, which has IfcOpenShell."""

import sys
from pathlib import Path

from roomwright.ifc.files import save_model
from roomwright.ifc.new_model import model_of
from roomwright.rooms.room import Room

sys.path.append(str(Path(__file__).parents[1]))
from small_building import Building, box
from small_hotel import small_hotel


def with_bed_type(building):
    """1.5 m wide and 2.05 m long, with its origin at a corner of its head and its foot towards +X."""
    solids = [building.prism(box(0, 0, 2.05, 1.5), 0, 0.5), building.prism(box(0, 0, 0.1, 1.5), 0.5, 1.1)]
    source = building.new("IfcRepresentationMap", building.axes(), building.shape(solids).Representations[0])
    building.count += 1000
    building.rooted("IfcFurnitureType", Name="Studio double bed", RepresentationMaps=[source], AssemblyPlace="FACTORY")
    return building


def bedroom(named=True, **options):
    building = Building(**options)
    walls = building.shell(4.6, 4.2)
    building.filler("IfcDoor", walls["S"], (0.3, -0.2, 0))
    building.piece("Dresser", box(3.4, 0, 4.4, 0.45), 0.8)
    if named:
        building.space("Bedroom", box(0, 0, 4.6, 4.2))
    products = building.model.by_type("IfcElement")
    contents = [product for product in products if not product.is_a("IfcOpeningElement")]
    building.rooted("IfcRelContainedInSpatialStructure", RelatedElements=contents, RelatingStructure=building.storey)
    return building


def without_parent(building):
    (space,) = building.model.by_type("IfcSpace")
    building.model.remove(space.Decomposes[0])
    return building


def library():
    building = with_bed_type(Building(unit="millimetre"))
    building.rooted("IfcProjectLibrary")  # beside one of these, IfcOpenShell's geometry ignores the units
    return building.model


def tower():
    rooms = [
        Room(f"{floor}{i}", tuple(box(5 * i, 0, 5 * i + 4, 4)), room_type="office", storey=floor, elevation=z)
        for floor, z in (("Lower", 0.0), ("Upper", 3.0))
        for i in range(2)
    ]
    return model_of(rooms, "Tower")


def on_map():
    """In millimetres, with its X axis to the north."""
    model = bedroom(unit="millimetre").model
    metre = model.create_entity("IfcSIUnit", UnitType="LENGTHUNIT", Name="METRE")
    crs = model.create_entity("IfcProjectedCRS", Name="EPSG:25832", MapUnit=metre)
    context = model.by_type("IfcGeometricRepresentationContext", include_subtypes=False)[0]
    model.create_entity("IfcMapConversion", context, crs, 612_030.0, 5_432_000.0, 400.0, 0.0, 1.0, 0.001)
    return model


MODELS = {
    "bedroom": lambda: with_bed_type(bedroom()).model,
    "feet": lambda: bedroom(unit="foot").model,
    "far": lambda: bedroom(unit="millimetre", origin=(512000, 5403000, 310), turn=0.5).model,
    "spaceless": lambda: bedroom(named=False).model,
    "stray": lambda: without_parent(bedroom()).model,
    "on-map": on_map,
    "tower": tower,
    "library": library,
    "hotel": lambda: small_hotel("IFC4"),
    "old library": lambda: with_bed_type(Building("IFC2X3")).model,
}

for name, make in MODELS.items():
    save_model(make(), Path(sys.argv[1], f"{name}.ifc"))
