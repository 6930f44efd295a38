"""Each room's name, outline and floor level: from its space."""

from collections.abc import Sequence
from dataclasses import replace

import ifcopenshell.guid
import ifcopenshell.util.element
import shapely

from ..rooms.naming import ROOM_TYPES, names_an_area, type_from_name
from ..rooms.room import Room
from .bodiless import drawn_plan
from .damage import UNREADABLE
from .fabric import Fabric, text
from .floors import RISE, finished_floor, headroom
from .meshes import Element
from .plans import closed, opened, outline, polygons, ring, union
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
            result[i] = with_shape(room, rest)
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
    called, ours = type_from_name(name), our_properties(space)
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


def our_properties(space: Element) -> dict:
    return ifcopenshell.util.element.get_pset(space, SPACE_PSET, should_inherit=False) or {}


def _within_walls(room: Room, plan: shapely.Geometry, fabric: Fabric) -> Room:
    """Spaces are often drawn to the middle of their walls."""
    free = plan - fabric.walls(plan, room.elevation)
    if len(parts := polygons(free, 0.7)) > 1 and sum(bool(opened(part, 0.5).area) for part in parts) > 1:
        free = closed(free, 0.5) & plan  # the walls that divide it stay as obstacles
    posts = [hole for part in polygons(free) for hole in map(shapely.Polygon, part.interiors) if hole.area < 1]
    shape = outline(union([free, *posts]) & plan)
    if shape.area < 0.1:
        return with_shape(
            replace(room, problem=room.problem or "the space has no floor outside the walls"), outline(plan)
        )
    return with_shape(room, shape)


def with_shape(room: Room, shape: shapely.Polygon) -> Room:
    return replace(room, polygon=ring(shape.exterior), holes=tuple(map(ring, shape.interiors)))
