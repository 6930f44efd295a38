"""Each room's name, outline and floor level: from its space, or else from the walls."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import ifcopenshell.guid
import ifcopenshell.util.element
import shapely

from ..rooms.naming import ROOM_TYPES, names_an_area, type_from_name
from ..rooms.room import Room
from .bodiless import drawn_plan, match
from .enclosures import Enclosure, breach_note, enclosures
from .fabric import Fabric, text
from .floors import RISE, finished_floor, headroom
from .meshes import UNREADABLE, Element
from .openings import Gaps
from .plans import closed, opened, outline, polygons, ring, share, union
from .spaces import SPACE_PSET
from .storeys import Storey, storey_of

NO_SHAPE = "the space has no shape, and no walls were found that enclose it"
USUAL_HEIGHT = 2.5
SAME_FLOOR = 1.5  # rooms whose floors are closer in height than this cannot lie one above the other


def room_of_space(space: Element, storeys: Sequence[Storey], fabric: Fabric) -> Room:
    """A space's room, with an outline if it has a body or plan curves."""
    body, placed = fabric.bodies.get(space.id()), fabric.placement(space)
    base = body.bottom if body else None if placed is None else float(placed[2, 3])
    storey = storey_of(space, base, storeys)
    room = _named(space, storey)
    try:
        if body and body.plan.area and body.top - body.bottom > 0.05:
            plan = body.plan_below(body.bottom + RISE + 0.3)
            floor = max(body.bottom, finished_floor(plan, body.bottom, fabric) or body.bottom)
            return _within_walls(replace(room, elevation=floor, height=body.top - floor), plan, fabric)
        if (plan := body.plan if body else drawn_plan(space, fabric)).area and base is not None:
            slab = finished_floor(plan, base, fabric)
            floor = base if slab is None else slab
            height = headroom(plan, floor, fabric) or USUAL_HEIGHT
            return _within_walls(replace(room, elevation=floor, height=height, derived=True), plan, fabric)
    except UNREADABLE:
        return replace(room, problem="the shape of the space cannot be read")
    return replace(room, problem=NO_SHAPE)


def rooms_from_walls(
    rooms: Sequence[Room], storeys: Sequence[Storey], fabric: Fabric, gaps: Gaps
) -> tuple[list[Room], list[str]]:
    """`rooms` with outlines for those that lack one and new rooms on storeys without spaces, and notes on the walls."""
    spaces = dict(zip(fabric.model.by_type("IfcSpace"), rooms, strict=True))
    # What an earlier run added or shaped does not count, so that this run finds the same rooms.
    authored = [room for space, room in spaces.items() if not _is_ours(space, room)]
    shaped = [room for room in authored if room.polygon and not room.problem and room.room_type != "outdoor"]
    drawn = [room for space, room in spaces.items() if room in shaped and not _has_our_shape(space)]
    lost = [space for space, room in spaces.items() if room.problem == NO_SHAPE and room.room_type != "outdoor"]
    bare = [s for s in storeys if not any(abs(room.elevation - s.level) < SAME_FLOOR for room in drawn)]
    searched = [s for s in storeys if s in bare or any(spaces[space].storey_guid == s.guid for space in lost)]
    found, notes = [], []
    for storey in tuple(searched):
        try:
            found += enclosures(storey, fabric, gaps)
        except UNREADABLE:
            searched.remove(storey)
            notes.append(f"{storey.title}: the walls cannot be read, so no rooms were made from them")
    found = [e for e in _distinct(found) if not _is_taken(e, shaped)]
    for storey in searched:
        here = [e for e in found if abs(e.floor - storey.level) < SAME_FLOOR]
        for space, enclosure in match([s for s in lost if spaces[s].storey_guid == storey.guid], here, fabric).items():
            spaces[space] = _filling(spaces[space], enclosure)
            found.remove(enclosure)
    result = list(spaces.values())
    used = {room.number for room in authored}
    numbers = (number for n in count(1) if (number := f"R{n}") not in used)
    for enclosure in found:
        if _is_a_room(enclosure, bool(drawn), gaps) and enclosure.storey in bare:
            storey = enclosure.storey
            room = Room(_guid(enclosure, fabric), (), number=next(numbers), storey=storey.name, storey_guid=storey.guid)
            if not _is_taken(enclosure, [r for r in spaces.values() if r.polygon and not r.problem]):
                result.append(_filling(room, enclosure))
    for storey in searched:
        floors = union(r.shape for r in result if abs(r.elevation - storey.level) < SAME_FLOOR)
        notes += filter(None, [breach_note(storey, floors, fabric, gaps)])
    return result, notes


def without_overlaps(rooms: Sequence[Room]) -> list[Room]:
    """The rooms with each floor in just one of them: the others get a problem, or give up the shared part."""
    first = {room.id: room for room in reversed(rooms)}
    result = [
        room
        if first[room.id] is room
        else replace(room, problem=f"the space has the GlobalId of {first[room.id].title}")
        for room in rooms
    ]
    tree = shapely.STRtree([room.shape for room in rooms])

    def rivals(i: int) -> list[int]:
        room = result[i]
        near = (j for j in sorted(tree.query(room.shape)) if j != i and not result[j].problem)
        level = (j for j in near if abs(result[j].elevation - room.elevation) < min(SAME_FLOOR, result[j].height))
        return [j for j in level if (result[j].shape & room.shape).area > 0.02]

    # The larger gives way; of two alike, the one without a telling name, then the later one.
    order = sorted(range(len(rooms)), key=lambda i: (-round(rooms[i].area, 1), bool(type_from_name(rooms[i].name)), -i))
    for i in order:
        if (room := result[i]).problem or not (others := [result[j] for j in rivals(i)]):
            continue
        rest = outline(room.shape - union(other.shape for other in others))
        if rest.area > 0.5 * room.area:
            result[i] = _shaped(room, rest)
        elif len(others) == 1:
            result[i] = replace(room, problem=f"the space covers the same floor as {others[0].title}")
        else:
            result[i] = replace(room, problem=f"the space spans {len(others)} other rooms, such as {others[0].title}")
    return result


def _named(space: Element, storey: Storey) -> Room:
    number, name = (next(iter(text(space, attribute)), "") for attribute in ("Name", "LongName"))
    if not name and sum(map(str.isalpha, number)) > sum(map(str.isdigit, number)):
        number, name = "", number
    room = Room(
        space.GlobalId,
        (),
        name=name,
        number=number,
        storey=storey.name,
        storey_guid=storey.guid,
        elevation=storey.level,
    )
    kind = ifcopenshell.util.element.get_type(space)
    classed = text(space, "PredefinedType", "InteriorOrExteriorSpace") + text(kind, "PredefinedType")
    labels = [name, number, *text(space, "ObjectType"), *text(kind, "Name", "LongName")]
    if "GFA" in classed or any(map(names_an_area, labels[:2])):
        return replace(room, problem="the space measures an area and is not a room")
    called, ours = type_from_name(name), _our_properties(space)
    stored, source = ours.get("RoomType"), ours.get("TypeSource")
    if stored in ROOM_TYPES and (called in (None, stored) or source == "given"):
        return replace(
            room, room_type=stored, type_source=source if source in ("name", "contents", "guess") else "given"
        )
    if "PARKING" in classed or ("EXTERNAL" in classed and called in (None, "outdoor")):
        return replace(room, room_type="garage" if "PARKING" in classed else "outdoor", type_source="given")
    if not called and (stated := next(filter(None, map(type_from_name, labels[1:])), None)):
        return replace(room, room_type=stated, type_source="name")
    return room


def _our_properties(space: Element) -> dict:
    return ifcopenshell.util.element.get_pset(space, SPACE_PSET, should_inherit=False) or {}


def _is_ours(space: Element, room: Room) -> bool:
    return bool(_our_properties(space)) and room.number[:1] == "R" and room.number[1:].isdigit()


def _has_our_shape(space: Element) -> bool:
    return bool(_our_properties(space)) and len(space.Representation.Representations) == 1


def _within_walls(room: Room, plan: shapely.Geometry, fabric: Fabric) -> Room:
    """Spaces are often drawn to the middle of their walls."""
    free = plan - fabric.walls(plan, room.elevation)
    if len(parts := polygons(free, 0.7)) > 1 and sum(bool(opened(part, 0.5).area) for part in parts) > 1:
        free = closed(free, 0.5) & plan  # the walls that divide it stay as obstacles
    posts = [hole for part in polygons(free) for hole in map(shapely.Polygon, part.interiors) if hole.area < 1]
    shape = outline(union([free, *posts]) & plan)
    if shape.area < 0.1:
        return _shaped(replace(room, problem=room.problem or "the space has no floor outside the walls"), outline(plan))
    return _shaped(room, shape)


def _shaped(room: Room, shape: shapely.Polygon) -> Room:
    return replace(room, polygon=ring(shape.exterior), holes=tuple(map(ring, shape.interiors)))


def _filling(room: Room, enclosure: Enclosure) -> Room:
    room = replace(room, elevation=enclosure.floor, height=enclosure.height, derived=True, problem=None)
    return _shaped(room, enclosure.shape)


def _distinct(found: Sequence[Enclosure]) -> list[Enclosure]:
    """One of each: storeys a few steps apart see the same walls. The storey nearest to the floor keeps them."""
    kept: list[Enclosure] = []
    for this in sorted(found, key=lambda e: (not e.floored, round(abs(e.floor - e.storey.level), 2))):
        rivals = (k for k in kept if k.floor < this.floor + this.height - 0.3 and this.floor < k.floor + k.height - 0.3)
        if not any(
            (k.shape & this.shape).area > 0.3 * min(k.shape.area, this.shape.area)
            for k in rivals
            if abs(k.floor - this.floor) < SAME_FLOOR or not this.floored
        ):
            kept.append(this)
    return [enclosure for enclosure in found if enclosure in kept]


def _is_taken(enclosure: Enclosure, rooms: Sequence[Room]) -> bool:
    level = (r for r in rooms if -SAME_FLOOR < enclosure.floor - r.elevation < max(r.height - 0.3, SAME_FLOOR))
    return share(enclosure.shape, union(room.shape for room in level)) > 0.3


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
