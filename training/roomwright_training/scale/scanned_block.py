"""A simulated scan of a whole building: storeys of furnished rooms on both sides of a corridor."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from roomwright.rooms.programmes import programme_for
from roomwright.rooms.room import Opening, Room
from roomwright.scan.scene import Level, Scene

from ..rooms.designer import design, finished
from ..scans.contents import furnish
from ..scans.flats import Doorway, Doorways
from ..scans.sensors import cast, walked
from ..scans.shell import build_shell
from ..scans.world import World

DEPTH, CORRIDOR, HEIGHT, SLAB, PARTITION = 5.4, 1.8, 2.7, 0.3, 0.14
WIDTHS = {"bedroom": 3.4, "living room": 4.8, "office": 4.2, "kitchen": 3.0, "bathroom": 2.4, "meeting room": 5.0}
RAYS = 6500  # to a square metre of floor


def scanned_block(storeys: int, rooms_a_side: int, seed: int = 0) -> tuple[np.ndarray, Scene]:
    """The points, and the truth. A level's `seen` holds its rooms' outlines."""
    rng, clouds, scenes = np.random.default_rng(seed), [], []
    for number in range(storeys):
        points, scene = _storey(rng, rooms_a_side)
        lift = number * (HEIGHT + SLAB)
        clouds.append(points + np.array([0, 0, lift], np.float32))
        scenes.append(scene.moved(0, (0, 0, lift)))
    return np.concatenate(clouds), Scene.of_storeys(scenes)


def _storey(rng: Generator, rooms_a_side: int) -> tuple[np.ndarray, Scene]:
    length = rooms_a_side * float(np.mean(list(WIDTHS.values())))
    rooms = [room for side in (1, -1) for room in _row(rng, rooms_a_side, length, side)]
    doorways, hall_doors = Doorways(), []
    for (door,) in (room.doors for room in rooms):
        y, recess = np.copysign(CORRIDOR / 2, door.a[1]), 0.05 if rng.random() < 0.4 else None
        hall_doors.append(Opening((door.a[0], y), (door.b[0], y)))
        doorways[door] = Doorway(2.05, PARTITION / 2, recess, swings_here=True)
        doorways[hall_doors[-1]] = replace(doorways[door], swings_here=False)
    rooms.append(_rectangle(0, length - PARTITION, -CORRIDOR / 2, CORRIDOR / 2, doors=tuple(hall_doors)))
    world, stands = World(), []
    for room in rooms:
        build_shell(rng, world, room, doorways)
        if programme := programme_for(room.room_type, room.area):
            designed = replace(room, entities=design(room, programme, rng, width=2).floor.anchors)
            furnish(rng, world, finished(designed), {}, mess=0.3)
        inner = room.shape.buffer(-0.7).bounds
        stands.append(rng.uniform(inner[:2], inner[2:], (round(room.area / 2), 2)))
    rays = walked(rng, np.concatenate(stands), int(RAYS * sum(room.area for room in rooms)), thorough=True)
    level = Level(0.0, HEIGHT, tuple(room.polygon for room in rooms))
    return cast(rng, *world.flattened(), rays).points, Scene(tuple(world.elements), (level,))


def _row(rng: Generator, count: int, length: float, side: int) -> Iterator[Room]:
    types = rng.choice(list(WIDTHS), count).tolist()
    widths = np.array([WIDTHS[name] for name in types]) * rng.uniform(0.9, 1.1, count)
    starts = np.cumsum([0, *widths * length / widths.sum()]).tolist()
    near, far = side * (CORRIDOR / 2 + PARTITION), side * (CORRIDOR / 2 + PARTITION + DEPTH)
    for name, start, after in zip(types, starts, starts[1:], strict=False):
        end = after - PARTITION
        jamb, margin = rng.uniform(start + 0.2, end - 1.1), (end - start) * rng.uniform(0.2, 0.35)
        door = Opening((jamb, near), (jamb + 0.9, near))
        window = Opening((start + margin, far), (end - margin, far), sill=0.9)
        yield _rectangle(start, end, min(near, far), max(near, far), doors=(door,), windows=(window,), room_type=name)


def _rectangle(x0: float, x1: float, y0: float, y1: float, **fields: object) -> Room:
    return Room("", ((x0, y0), (x1, y0), (x1, y1), (x0, y1)), height=HEIGHT, **fields)  # type: ignore[arg-type]
