"""Scenes as a scan would show them, made from rooms."""

from dataclasses import replace
from functools import cache

import numpy as np

from roomwright.files import ASSETS
from roomwright.ifc.files import open_model
from roomwright.ifc.plans import edges, grown, left_of, polygons, ring, union
from roomwright.ifc.read import read_rooms
from roomwright.rooms.room import Room
from roomwright.scan.scene import Element, Level, Scene


def box(x0, y0, x1, y1, **more):
    return Room("", ((x0, y0), (x1, y0), (x1, y1), (x0, y1)), **more)


def scene_from(rooms):
    elements, levels = [], {}
    for room in rooms:
        floor, ceiling = room.elevation, room.elevation + room.height
        levels.setdefault(round(floor), []).append(room)
        elements += [
            replace(Element.between("wall", a, b, floor, ceiling), deviation=0.004) for a, b in edges(room.shape)
        ]
        elements += [Element.between("door", door.a, door.b, floor, floor + 2.1) for door in room.doors]
        elements += [Element.between("window", w.a, w.b, floor + w.sill, floor + 2.1) for w in room.windows]
        elements += [
            Element("furniture", (*e.center, floor + e.z + e.size[2] / 2), e.size, e.facing, e.category)
            for e in room.entities
        ]
    return Scene(tuple(elements), tuple(_level(some) for _, some in sorted(levels.items())))


def _level(rooms):
    seen = polygons(grown(union(room.shape for room in rooms), 0.1))
    return Level(rooms[0].elevation, rooms[0].elevation + rooms[0].height, tuple(ring(part.exterior) for part in seen))


@cache
def house_rooms():
    return read_rooms(open_model(ASSETS / "example-house.ifc")).rooms


def roughened(scene, seed, ends=0.2, lost=0.0):
    """With walls that stop short, overshoot, stray or are missing."""
    rng, elements = np.random.default_rng(seed), []
    for e in scene.elements:
        if e.kind == "furniture":
            elements.append(e)
        elif rng.random() >= lost:
            slack = ends if e.kind == "wall" else 0.04
            a, b = (
                e.ends
                + np.outer(rng.uniform(-slack, slack, 2), e.along)
                + np.outer(rng.normal(0, 0.007, 2), left_of(e.along))
            )
            elements.append(replace(Element.between(e.kind, a, b, e.bottom, e.top), deviation=e.deviation))
    return replace(scene, elements=tuple(elements))
