"""New models: a blank one, and one made from nothing but rooms, with their spaces and our pieces."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

import ifcopenshell
import ifcopenshell.api.aggregate
import ifcopenshell.api.context
import ifcopenshell.api.geometry
import ifcopenshell.api.project
import ifcopenshell.api.root
import ifcopenshell.api.unit
import ifcopenshell.guid

from ..rooms.room import Room
from .authoring import Instance, upright
from .furniture import FurnitureWriter

STOREY_HEIGHT = 3.5


def blank_model(name: str, guid: str) -> ifcopenshell.file:
    """An IFC4 project in millimetres."""
    model = ifcopenshell.api.project.create_file("IFC4")
    project = model.create_entity("IfcProject", guid, Name=name)
    units = [("LENGTHUNIT", "MILLI"), ("AREAUNIT", None), ("VOLUMEUNIT", None), ("PLANEANGLEUNIT", None)]
    project.UnitsInContext = model.create_entity(
        "IfcUnitAssignment", [ifcopenshell.api.unit.add_si_unit(model, *unit) for unit in units]
    )
    parent = ifcopenshell.api.context.add_context(model, "Model")
    ifcopenshell.api.context.add_context(model, "Model", "Body", "MODEL_VIEW", parent=parent)
    return model


def model_of(rooms: Sequence[Room], name: str) -> ifcopenshell.file:
    """Storeys that would lie at one height, as those of different buildings do, are stacked."""
    model = blank_model(name, ifcopenshell.guid.new())

    def part(kind: str, label: str, whole: Instance) -> Instance:
        made = ifcopenshell.api.root.create_entity(model, kind, name=label)
        ifcopenshell.api.aggregate.assign_object(model, [made], whole)
        return made

    (project,) = model.by_type("IfcProject")
    building = part("IfcBuilding", name, part("IfcSite", name, project))
    storeys: dict[str, tuple[str, float]] = {}
    ceiling = -float("inf")
    for room in sorted(rooms, key=lambda room: room.elevation):
        if room.storey not in storeys:
            level = room.elevation if room.elevation > ceiling - STOREY_HEIGHT / 2 else ceiling
            storey = part("IfcBuildingStorey", room.storey or "Storey", building)
            ifcopenshell.api.geometry.edit_object_placement(model, storey, upright(0, 0, level))
            storeys[room.storey], ceiling = (storey.GlobalId, level - room.elevation), level + STOREY_HEIGHT
    writer = FurnitureWriter(model)
    for i, room in enumerate(rooms):
        guid, lift = storeys[room.storey]
        own = ifcopenshell.guid.compress(uuid.uuid5(uuid.NAMESPACE_OID, f"{i}/{room.id}").hex)
        number, elevation = room.number or room.id, room.elevation + lift
        writer.add(
            replace(room, id=own, number=number, derived=True, storey_guid=guid, elevation=elevation), room.entities
        )
    return model
