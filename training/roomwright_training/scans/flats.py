"""Flats, from single rooms joined door to door."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy.random import Generator

from roomwright.rooms.room import Opening, Room
from roomwright.rooms.walls import inward_of


@dataclass(frozen=True)
class Doorway:
    """One side of a door."""

    height: float
    depth: float  # of the reveal, as far as it belongs to this side
    recess: float | None  # of the leaf, if it is shut
    swings_here: bool


Doorways = dict[Opening, Doorway]


def _moved(room: Room, turn: float, shift: np.ndarray) -> Room:
    rotation = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])

    def ring(*points: tuple[float, float]) -> tuple:
        return tuple(map(tuple, (np.array(points) @ rotation + shift).tolist()))

    def openings(old: tuple[Opening, ...]) -> tuple[Opening, ...]:
        return tuple(replace(o, a=ring(o.a)[0], b=ring(o.b)[0]) for o in old)

    return replace(
        room,
        polygon=ring(*room.polygon),
        holes=tuple(ring(*hole) for hole in room.holes),
        doors=openings(room.doors),
        windows=openings(room.windows),
        open_sides=openings(room.open_sides),
        obstacles=tuple(replace(o, polygon=ring(*o.polygon)) for o in room.obstacles),
        entities=tuple(replace(e, center=ring(e.center)[0], facing=e.facing + turn) for e in room.entities),
    )


def squared(room: Room) -> Room:
    """With its longest wall along X, at the origin."""
    steps = np.diff(room.shape.exterior.coords, axis=0)
    x, y = steps[np.hypot(*steps.T).argmax()]
    turned = _moved(room, -math.atan2(y, x), np.zeros(2))
    return _moved(turned, 0, -np.mean(turned.polygon, 0))


def _behind(door: Opening, room: Room, other: Room, thickness: float) -> Room | None:
    """`other`, placed so that one of its doors is the far side of `door`."""
    own = next((d for d in other.doors if -0.1 < d.width - door.width < 0.3), None)
    if own is None:
        return None
    outward, inward = -inward_of(door, room), inward_of(own, other)
    turn = math.atan2(*outward[::-1]) - math.atan2(*inward[::-1])
    index, turned = other.doors.index(own), _moved(other, turn, np.zeros(2))
    a, b = np.array([door.a, door.b]) + thickness * outward
    placed = _moved(turned, 0, (a + b - turned.doors[index].a - np.array(turned.doors[index].b)) / 2)
    far = Opening(tuple(a.tolist()), tuple(b.tolist()))
    return replace(placed, doors=(far, *placed.doors[:index], *placed.doors[index + 1 :]))


def flat(rng: Generator, pick: Callable[[], Room], count: int) -> tuple[list[Room], Doorways]:
    """Up to `count` rooms; each but the first lies behind a door of an earlier one."""
    rooms, doorways = [squared(pick())], Doorways()
    for room in rooms:  # which grows meanwhile
        for door in (door for door in room.doors if door not in doorways):
            thickness, height = rng.choice([rng.uniform(0.08, 0.16), rng.uniform(0.1, 0.4)]), rng.uniform(1.95, 2.15)
            flush = rng.uniform(0, 0.03)
            recesses = rng.permutation([flush, max(thickness - 0.04 - flush, 0)]).tolist()
            shut, here = rng.random() < 0.42, bool(rng.random() < 0.5)
            doorways[door] = Doorway(height, thickness, recesses[0] if shut else None, here)
            for _ in range(12 * (len(rooms) < count)):
                other = _behind(door, room, pick(), thickness)
                if other and shapely.distance(other.shape, [r.shape for r in rooms]).min() > 0.07:
                    rooms.append(other)
                    doorways[door] = replace(doorways[door], depth=thickness / 2)
                    doorways[other.doors[0]] = Doorway(height, thickness / 2, recesses[1] if shut else None, not here)
                    break
    return rooms, doorways
