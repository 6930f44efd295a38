"""An empty model that lines up with another, for furniture that is linked into Revit or Archicad."""

import ifcopenshell

_PLACING = ("IfcGeometricRepresentationContext", "IfcCoordinateOperation")
_SPATIAL = ("IfcProject", "IfcSpatialStructureElement")


def lined_up_with(model: ifcopenshell.file) -> ifcopenshell.file:
    """With its schema, units and map conversion, and its storeys and spaces under their GlobalIds, without shapes."""
    empty = ifcopenshell.file(schema=model.schema_identifier)
    for name in _PLACING[: 1 if model.schema == "IFC2X3" else 2]:
        for entity in model.by_type(name):
            empty.add(entity)

    def copied(value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(copied, value))
        return empty.add(value) if isinstance(value, ifcopenshell.entity_instance) else value

    twins = {}
    for part in (part for name in _SPATIAL for part in model.by_type(name)):
        values = part.get_info(include_identifier=False, ignore=("Representation",))
        twins[part] = empty.create_entity(**{key: copied(value) for key, value in values.items() if value is not None})
    for link in model.by_type("IfcRelAggregates"):
        if link.RelatingObject in twins and (parts := [twins[p] for p in link.RelatedObjects or () if p in twins]):
            history = copied(link.OwnerHistory)
            empty.create_entity(link.is_a(), link.GlobalId, history, None, None, twins[link.RelatingObject], parts)
    return empty
