"""Rooms to test with, and checks on layouts that share no code with the rules."""

import math
from dataclasses import replace

import numpy as np
import shapely

from roomwright.rooms.room import Opening, Room
from roomwright_training.rooms.outlines import random_room, random_type

SEATS, TOPS = {"chair", "office chair", "bar stool"}, ("table", "desk", "island")
INSET = {"kitchen sink", "cooker"}


def box_room(room_type, width, depth, **more):
    """With a door at the left of the south wall, and a window in the middle of the north one."""
    usual = {
        "doors": (Opening((0.1, 0), (0.9, 0), swing="in", hinge="a"),),
        "windows": (Opening((width / 2 + 0.5, depth), (width / 2 - 0.5, depth), sill=0.9),),
    }
    corners = ((0, 0), (width, 0), (width, depth), (0, depth))
    return Room(room_type, corners, room_type=room_type, **usual | more)


def any_room(seed):
    rng = np.random.default_rng([7, seed])  # apart from the training shards' seeds
    return random_room(rng, random_type(rng))


def moved(room, dx, dy, angle):
    def point(p):
        return dx + p[0] * math.cos(angle) - p[1] * math.sin(angle), dy + p[0] * math.sin(angle) + p[1] * math.cos(
            angle
        )

    def openings(some):
        return tuple(replace(o, a=point(o.a), b=point(o.b)) for o in some)

    return replace(
        room,
        polygon=tuple(map(point, room.polygon[1:] + room.polygon[:1])),
        holes=tuple(tuple(map(point, hole)) for hole in room.holes),
        wet_walls=openings(room.wet_walls),
        doors=openings(room.doors),
        windows=openings(room.windows),
        open_sides=openings(room.open_sides),
        obstacles=tuple(replace(o, polygon=tuple(map(point, o.polygon))) for o in room.obstacles),
        entities=tuple(replace(e, center=point(e.center), facing=e.facing + angle) for e in room.entities),
    )


def named(room, *categories):
    return [e for e in room.entities if e.category in categories]


def _nests(a, b):
    return (
        a.category == "rug"
        or (a.category in SEATS and b.category.endswith(TOPS))
        or (a.category in INSET and b.category == "worktop")
        or (a.category, b.category) == ("toilet", "toilet cubicle")
    )


def faults(room):
    """What anyone would object to in a furnished room."""
    found, ours = [], [e for e in room.entities if e.ours]
    floor = room.shape.buffer(0.01)
    for e in ours:
        if (e.footprint - floor).area > 1e-4:
            found.append(f"{e.category} is outside")
        for door in room.doors:
            zone = shapely.LineString([door.a, door.b]).buffer(0.55, cap_style="flat").buffer(-0.08)
            if e.top > 0.1 and (zone & e.footprint).area > 0.01:
                found.append(f"{e.category} blocks a door")
        for o in room.obstacles:
            if (
                o.bottom < e.top - 0.02
                and o.top > e.z + 0.02
                and (shapely.Polygon(o.polygon) & e.footprint).area > 0.01
            ):
                found.append(f"{e.category} hits the {o.kind}")
    footprints = np.array([e.footprint for e in room.entities], object)
    for i, j in shapely.STRtree(footprints).query(footprints).T:
        a, b = room.entities[i], room.entities[j]
        level = i < j and min(a.top, b.top) - max(a.z, b.z) > 0.02 and (a.ours or b.ours)
        if level and (a.footprint & b.footprint).area > 0.01 and not (_nests(a, b) or _nests(b, a)):
            found.append(f"{a.category} hits {b.category}")
    return found
