"""The furniture and fixtures that stand in a model, as upright boxes in its rooms."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import ifcopenshell.util.element
import numpy as np
import shapely

from ..rooms.catalogue import item_of
from ..rooms.naming import names_a_radiator
from ..rooms.room import OTHER, Entity, Obstacle, Room
from .authoring import upright
from .damage import UNREADABLE
from .existing import cutouts_of, entities_of, identify
from .fabric import Fabric, Role, names
from .furniture import PIECE_PSET
from .meshes import Body, Element, body_of
from .obstacles import HEADROOM, before_radiator, obstacle_of
from .own_types import origin_from
from .plans import point, share


def with_contents(rooms: Sequence[Room], fabric: Fabric) -> list[Room]:
    """The rooms with their pieces. What is no furniture, or reaches in from next door, is an obstacle."""
    entities: list[list[Entity]] = [[] for _ in rooms]
    obstacles: list[list[Obstacle]] = [[] for _ in rooms]
    tree = shapely.STRtree([room.shape for room in rooms])

    def touched(plan: shapely.Geometry, bottom: float, top: float) -> list[int]:
        """The rooms that a box reaches into, the one that holds most of it first."""
        found = [i for i in tree.query(plan) if top > rooms[i].elevation and bottom < rooms[i].elevation + HEADROOM]
        held = {i: round((plan & rooms[i].shape).area, 4) for i in found if plan.intersects(rooms[i].shape)}
        return sorted(held, key=lambda i: (bool(rooms[i].problem), bottom < rooms[i].elevation - 0.5, -held[i], i))

    for body in fabric.near([Role.PIECE]):
        if not (reached := touched(body.hull, body.bottom, body.top - 0.005)):
            continue
        room = rooms[reached[0]]
        with suppress(*UNREADABLE):  # it is then an obstacle
            label, category = identify(body, room.elevation)
            if category == OTHER and _is_radiator(body.element):
                obstacles[reached[0]] += before_radiator(body, room.shape, room.elevation)
            is_furniture = category != OTHER or body.element.is_a("IfcFurnishingElement")
            if is_furniture and body.bottom > room.elevation - 0.5 and share(body.hull, room.shape) > 0.25:
                entities[reached[0]] += entities_of(body, label, category, room, fabric)
                del reached[0]
        for i in reached:
            if not _is_massing(body, rooms[i]):
                obstacles[i] += obstacle_of(body, rooms[i].shape, rooms[i].elevation)
    for element in fabric.ours:
        values = ifcopenshell.util.element.get_pset(element, PIECE_PSET, should_inherit=False)
        piece = our_entity(fabric.model, element, values, fabric.placement(element), fabric.scale)
        if piece and (reached := touched(piece.footprint, piece.z, piece.top)):
            entities[reached[0]].append(replace(piece, z=round(piece.z - rooms[reached[0]].elevation, 6)))
    return [
        replace(room, entities=tuple(found), obstacles=room.obstacles + tuple(more))
        for room, found, more in zip(rooms, entities, obstacles, strict=True)
    ]


def with_uses(room: Room) -> Room:
    """The room with each loosely named piece as what it serves for there: a table in an office is a desk."""
    beds = [piece.footprint for piece in room.entities if item_of(piece.category).family == "bed"]

    def use(piece: Entity) -> str:
        match piece.category, room.room_type:
            case "side table", _ if any(piece.footprint.dwithin(bed, 0.4) for bed in beds):
                return "nightstand"
            case "dining table", "office" | "study" | "classroom" if min(piece.size[:2]) < 1.05:
                return "desk"
            case "dining table" | "desk", "meeting room":
                return "meeting table"
            case "cupboard", "bedroom" | "main bedroom" | "single bedroom" if piece.size[2] > 1.7:
                return "wardrobe"
            case "washbasin" | "vanity", "kitchen" | "break room" | "open-plan living":
                return "inset sink" if piece.z > 0.4 else "kitchen sink"
        return piece.category

    return replace(room, entities=tuple(e if e.ours else replace(e, category=use(e)) for e in room.entities))


def _is_radiator(element: Element) -> bool:
    classes = (e.is_a() for e in (element, ifcopenshell.util.element.get_type(element)) if e)
    return any(name.startswith("IfcSpaceHeater") for name in classes) or any(map(names_a_radiator, names(element)))


def _is_massing(body: Body, room: Room) -> bool:
    """Unnamed terrain and massing volumes pass through whole rooms without filling them."""
    is_proxy = body.element.is_a("IfcBuildingElementProxy")
    return is_proxy and share(room.shape, body.hull) > 0.8 and share(room.shape, body.plan) > 0.8


def our_entity(
    model: ifcopenshell.file, element: Element, values: dict, placed: np.ndarray | None, scale: float
) -> Entity | None:
    """One of our own pieces, from its properties and its world matrix in metres, with `z` in world terms."""
    sides = [values.get(side, 0) for side in ("Width", "Depth", "Height")]
    if placed is None or not all(isinstance(side, float) and side > 0 for side in sides):
        return None
    width, depth, height = (round(side * scale, 6) for side in sides)
    if origin := origin_from(values, scale):
        placed = placed @ upright(*origin.inverse())
    piece = Entity(
        str(values.get("Category") or OTHER),
        point(placed[:2, 3]),
        (width, depth, height),
        math.atan2(-placed[1, 1], -placed[0, 1]),
        z=float(placed[2, 3]),
        label=element.Name or "",
        guid=element.GlobalId,
        ours=True,
    )
    if piece.category == "worktop" and (body := body_of(model, element)):
        return replace(piece, cutouts=cutouts_of(piece, body.plan))
    return piece
