"""The rooms of an IFC model."""

from dataclasses import dataclass, replace

import ifcopenshell

from ..errors import InputError
from ..rooms.guess import type_rooms
from ..rooms.plumbing import with_wet_walls
from ..rooms.room import Room
from .contents import with_contents, with_uses
from .damage import UNREADABLE, blaming_the_model, check_identities
from .derived import rooms_from_walls
from .fabric import Fabric
from .gaps import Gaps
from .obstacles import obstacles_in
from .openings import openings_of
from .outlines import room_of_space, without_overlaps
from .storeys import storeys_of

MOST_SPACES = 50_000


@dataclass(frozen=True)
class Survey:
    rooms: tuple[Room, ...]  # by storey, from the lowest
    notes: tuple[str, ...]  # about the model as a whole, in the user's words


def read_rooms(model: ifcopenshell.file) -> Survey:
    """Every space of a model as a typed room, and the rooms that its walls enclose where it has no spaces.

    The model is not changed. A space that cannot be used comes back with its `problem`.
    """
    if (spaces := len(model.by_type("IfcSpace"))) > MOST_SPACES:
        raise InputError(f"the model has {spaces:,} spaces, and the limit is {MOST_SPACES:,}; export it in parts")
    with blaming_the_model():
        check_identities(model)
        return _survey(model)


def _survey(model: ifcopenshell.file) -> Survey:
    fabric = Fabric(model)
    gaps, storeys = Gaps(fabric), storeys_of(fabric)
    rooms = [room_of_space(space, storeys, fabric) for space in model.by_type("IfcSpace")]
    rooms, notes = rooms_from_walls(rooms, storeys, fabric, gaps)
    rooms = [_surveyed(room, fabric, gaps) for room in without_overlaps(rooms)]
    rooms = with_wet_walls([with_uses(room) for room in type_rooms(with_contents(rooms, fabric))])
    if not rooms:
        notes.append("the model has no spaces, and no walls that enclose a room")
    order = {storey.guid: i for i, storey in enumerate(storeys)}
    return Survey(tuple(sorted(rooms, key=lambda room: order.get(room.storey_guid, 0))), tuple(notes))


def _surveyed(room: Room, fabric: Fabric, gaps: Gaps) -> Room:
    """The room with its openings and obstacles."""
    if room.problem:
        return room
    try:
        found = openings_of(room.shape, room.elevation, room.elevation + room.height, gaps, fabric)
        obstacles = obstacles_in(room.shape, room.elevation, fabric.spaces.get(room.id), fabric)
    except UNREADABLE:
        return replace(room, problem="the geometry around the space cannot be read")
    return replace(
        room,
        doors=found.doors,
        windows=found.windows,
        open_sides=found.open_sides,
        obstacles=(*obstacles, *found.reserved),
    )
