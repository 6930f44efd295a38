"""The IfcSpace of a room that was found from its walls."""

import numpy as np

from ..errors import InputError
from ..rooms.room import Room
from ..shapes import piece_name
from .authoring import Author, Instance, has_property_set, upright

SPACE_PSET = "Roomwright_Space"


def space_for(author: Author, room: Room) -> Instance:
    """The room's IfcSpace. For a derived room it is created, or given its shape, unless that was done before."""
    space = author.find(room.id)
    if (space is None and not room.derived) or (space is not None and not space.is_a("IfcSpace")):
        raise InputError(f"the model has no space for the room {room.title}")
    if not room.derived:
        return space
    if not (room.area > 0 and room.height > 0):
        raise InputError(f"the room {room.title} has no outline to give its space")
    if space is None:
        space = _create(author, room)
    seen = has_property_set(space, SPACE_PSET)
    if not (seen and space.Representation):
        _give_shape(author, space, room)
    if not seen:
        values = {"RoomType": room.room_type, "TypeSource": room.type_source}
        author.attach_properties(space, SPACE_PSET, {key: ("IfcLabel", text) for key, text in values.items() if text})
    return space


def _create(author: Author, room: Room) -> Instance:
    space = author.rooted(
        "IfcSpace",
        room.id,
        GlobalId=room.id,
        Name=room.number or None,
        LongName=piece_name(room.room_type or "") or room.name or None,
        CompositionType="ELEMENT",
        **{"InteriorOrExteriorSpace" if author.is_2x3 else "PredefinedType": "INTERNAL"},
    )
    give_parent(author, space, room)
    return space


def give_parent(author: Author, space: Instance, room: Room) -> None:
    parent = author.find(room.storey_guid) or next(iter(author.model.by_type("IfcBuilding")), author.project)
    author.rooted("IfcRelAggregates", f"{room.id}/parent", RelatingObject=parent, RelatedObjects=[space])


def _give_shape(author: Author, space: Instance, room: Room) -> None:
    corner = upright(*room.polygon[0], room.elevation)
    if space.ObjectPlacement is None:
        parent, into_parent = author.frame_of(space.Decomposes[0].RelatingObject if space.Decomposes else space)
        author.change(
            space, "ObjectPlacement", author.create("IfcLocalPlacement", parent, author.axes(into_parent @ corner))
        )
    placement, into_space = author.frame_of(space)
    if placement is None:
        raise InputError(f"the space of the room {room.title} has a placement that cannot be read")
    rings = [np.subtract(ring, room.polygon[0]) for ring in (room.polygon, *room.holes)]
    solid = author.prism(rings, into_space @ corner, room.height)
    body = author.create("IfcShapeRepresentation", author.body_context(), "Body", "SweptSolid", [solid])
    if space.Representation is None:
        author.change(space, "Representation", author.create("IfcProductDefinitionShape", Representations=[body]))
    else:
        author.change(space.Representation, "Representations", (body, *(space.Representation.Representations or ())))
