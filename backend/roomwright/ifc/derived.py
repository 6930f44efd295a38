"""Rooms that only the walls give: for spaces without a shape, and on storeys without spaces."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import ifcopenshell.guid
import ifcopenshell.util.element
import shapely

from ..rooms.room import Room
from .bodiless import match
from .damage import UNREADABLE
from .enclosures import Enclosure, breach_note, enclosures
from .fabric import Fabric
from .gaps import Gaps
from .meshes import Element
from .outlines import NO_SHAPE, SAME_FLOOR, our_properties, with_shape
from .plans import share, union
from .storeys import Storey


def rooms_from_walls(
    rooms: Sequence[Room], storeys: Sequence[Storey], fabric: Fabric, gaps: Gaps
) -> tuple[list[Room], list[str]]:
    """`rooms` with outlines for those that lack one and new rooms on storeys without spaces, and notes on the walls."""
    spaces = dict(zip(fabric.model.by_type("IfcSpace"), rooms, strict=True))
    # What an earlier run added or shaped does not count, so that this run finds the same rooms.
    authored = {space: room for space, room in spaces.items() if not _is_ours(space, room)}
    shaped = {s: room for s, room in authored.items() if _is_usable(room) and room.room_type != "outdoor"}
    levels = {room.elevation for space, room in shaped.items() if not _has_our_shape(space)}
    lost = [space for space, room in spaces.items() if room.problem == NO_SHAPE and room.room_type != "outdoor"]
    bare = [s for s in storeys if not any(abs(level - s.level) < SAME_FLOOR for level in levels)]
    wanted = [s for s in storeys if s in bare or any(spaces[space].storey_guid == s.guid for space in lost)]
    searched, notes = _searched(wanted, fabric, gaps)
    found = _untaken(_distinct([e for some in searched.values() for e in some]), list(shaped.values()))
    for storey in searched:
        here = [e for e in found if abs(e.floor - storey.level) < SAME_FLOOR]
        for space, enclosure in match([s for s in lost if spaces[s].storey_guid == storey.guid], here, fabric).items():
            spaces[space] = _filling(spaces[space], enclosure)
            found.remove(enclosure)
    new = [e for e in found if e.storey in bare and _is_a_room(e, bool(levels), gaps)]
    used = {room.number for room in authored.values()}
    numbers = dict(zip(new, (number for n in count(1) if (number := f"R{n}") not in used), strict=False))
    result = list(spaces.values())
    result += [_new_room(e, numbers[e], fabric) for e in _untaken(new, list(filter(_is_usable, result)))]
    for storey in searched:
        floors = union(r.shape for r in result if abs(r.elevation - storey.level) < SAME_FLOOR)
        notes += filter(None, [breach_note(storey, floors, fabric, gaps)])
    return result, notes


def _searched(storeys: Sequence[Storey], fabric: Fabric, gaps: Gaps) -> tuple[dict[Storey, list[Enclosure]], list[str]]:
    """The enclosures of each storey whose walls can be read, and a note on each of the others."""
    found, notes = {}, []
    for storey in storeys:
        try:
            found[storey] = enclosures(storey, fabric, gaps)
        except UNREADABLE:
            notes.append(f"{storey.title}: the walls cannot be read, so no rooms were made from them")
    return found, notes


def _is_usable(room: Room) -> bool:
    return bool(room.polygon) and not room.problem


def _is_ours(space: Element, room: Room) -> bool:
    return bool(our_properties(space)) and room.number[:1] == "R" and room.number[1:].isdigit()


def _has_our_shape(space: Element) -> bool:
    return bool(our_properties(space)) and len(space.Representation.Representations) == 1


def _new_room(enclosure: Enclosure, number: str, fabric: Fabric) -> Room:
    storey = enclosure.storey
    room = Room(_guid(enclosure, fabric), (), number=number, storey=storey.name, storey_guid=storey.guid)
    return _filling(room, enclosure)


def _filling(room: Room, enclosure: Enclosure) -> Room:
    room = replace(room, elevation=enclosure.floor, height=enclosure.height, derived=True, problem=None)
    return with_shape(room, enclosure.shape)


def _distinct(found: Sequence[Enclosure]) -> list[Enclosure]:
    """One of each: storeys a few steps apart see the same walls. The storey nearest to the floor keeps them."""
    kept, tree = set[Enclosure](), shapely.STRtree([enclosure.shape for enclosure in found])
    for this in sorted(found, key=lambda e: (not e.floored, round(abs(e.floor - e.storey.level), 2))):
        if not any(_is_same(this, other) for i in tree.query(this.shape) if (other := found[i]) in kept):
            kept.add(this)
    return [enclosure for enclosure in found if enclosure in kept]


def _is_same(this: Enclosure, other: Enclosure) -> bool:
    level = other.floor < this.floor + this.height - 0.3 and this.floor < other.floor + other.height - 0.3
    if not level or (this.floored and abs(other.floor - this.floor) >= SAME_FLOOR):
        return False
    return bool((other.shape & this.shape).area > 0.3 * min(other.shape.area, this.shape.area))


def _untaken(found: Sequence[Enclosure], rooms: Sequence[Room]) -> list[Enclosure]:
    """Those whose floor is not that of a room already."""
    tree = shapely.STRtree([room.shape for room in rooms])

    def is_taken(enclosure: Enclosure) -> bool:
        near = (rooms[i] for i in tree.query(enclosure.shape))
        level = (r for r in near if -SAME_FLOOR < enclosure.floor - r.elevation < max(r.height - 0.3, SAME_FLOOR))
        return share(enclosure.shape, union(room.shape for room in level)) > 0.3

    return [enclosure for enclosure in found if not is_taken(enclosure)]


def _is_a_room(enclosure: Enclosure, wary: bool, gaps: Gaps) -> bool:
    """Where the author has drawn spaces elsewhere, only what is plainly a room is added."""
    near = gaps.near(enclosure.shape, enclosure.floor + 0.5, enclosure.floor + 1.5)
    entered = any(gap.kind == "door" and gap.plan.dwithin(enclosure.shape, 0.3) for gap in near)
    signs = entered + enclosure.floored + enclosure.roofed
    return signs == 3 if wary else signs > 0 or not gaps.all


def _guid(enclosure: Enclosure, fabric: Fabric) -> str:
    project, (x, y) = fabric.model.by_type("IfcProject")[0], enclosure.shape.centroid.coords[0]
    key = f"roomwright/{project.GlobalId}/{enclosure.storey.guid}/{x:.2f}/{y:.2f}/{enclosure.shape.area:.2f}"
    return ifcopenshell.guid.compress(uuid.uuid5(uuid.NAMESPACE_URL, key).hex)
