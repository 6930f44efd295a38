"""Single rooms that are large in one way or another, each beside one a tenth as large."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import shapely

from roomwright.rooms.frame import ring_of
from roomwright.rooms.jsonl import room_record, write_records
from roomwright.rooms.room import Entity, Obstacle, Opening, Room

from .measure import Row, call, command

BAY = 7.2  # between columns


def hall(room_type: str, area: float, aspect: float = 1.6) -> Room:
    """With columns, a door every 9 m along one side, and windows along two others."""
    width, depth = round(math.sqrt(area * aspect), 2), round(math.sqrt(area / aspect), 2)
    posts = product(_steps(BAY, width, BAY), _steps(BAY, depth, BAY))
    columns = (shapely.Point(post).buffer(0.25, cap_style="square") for post in posts)
    north = (Opening((x, depth), (x + 1.8, depth), sill=0.8) for x in _steps(0.6, width, 2.7))
    east = (Opening((width, y), (width, y + 1.8), sill=0.8) for y in _steps(0.6, depth, 2.7))
    return Room(
        "hall",
        ((0, 0), (width, 0), (width, depth), (0, depth)),
        doors=tuple(Opening((x, 0), (x + 0.95, 0), swing="in", hinge="a") for x in _steps(1, width, 9)),
        windows=(*north, *east),
        obstacles=tuple(Obstacle("column", ring_of(column.exterior)) for column in columns),
        room_type=room_type,
    )


def many_sided(sides: int, jag: float = 0.0) -> Room:
    """A living room 8 m across, whose corners stray in and out by up to `jag`."""
    radii = 4 + jag * np.random.default_rng(0).uniform(-1, 1, sides)
    corners = radii * np.exp(1j * np.linspace(0.13, math.tau - 0.13, sides))  # the last side is a door's width
    ring = tuple(zip(corners.real.tolist(), corners.imag.tolist(), strict=True))
    return Room("hall", ring, doors=(Opening(ring[-1], ring[0]),), room_type="living room")


def with_desks(area: float) -> Room:
    """An open office that has its desks already, but no chairs."""
    room = replace(hall("office", area), obstacles=())
    width, depth = room.polygon[2]
    spots = product(_steps(2, width, 2.4), _steps(3, depth, 2.8))
    return replace(room, entities=tuple(Entity("desk", spot, (1.6, 0.8, 0.74), -math.pi / 2) for spot in spots))


def _steps(start: float, wall: float, step: float) -> list[float]:
    return np.arange(start, wall - 2, step).tolist()


ROOMS: dict[str, tuple[Callable[[int], Room], int, str]] = {  # how it is made, its larger size, and of what
    "an open office": (partial(hall, "office"), 2000, "m²"),
    "an open office with desks": (with_desks, 2000, "m²"),
    "a canteen": (partial(hall, "break room"), 1000, "m²"),
    "a hallway 2.5 m wide": (lambda length: hall("entrance hall", 2.5 * length, length / 2.5), 200, "m long"),
    "a round room": (many_sided, 200, "sides"),
    "a jagged room": (partial(many_sided, jag=0.3), 200, "sides"),
}


def rows(folder: Path) -> Iterator[Row]:
    for name, (make, larger, unit) in ROOMS.items():
        for size in (larger // 10, larger):
            path = _written(folder, make(size))
            yield call(f"Furnish {name}", f"{size} {unit}", "api.furnish_room(rooms[0])", _loading(path))
    for area in (200, 2000):
        yield from _office_rows(folder, area)


def _office_rows(folder: Path, area: int) -> Iterator[Row]:
    """Reuse is from the furnished office to one that is a little larger."""
    size, done = f"{area} m²", folder / "furnished.jsonl"
    path = _written(folder, hall("office", area), replace(hall("office", 1.05 * area), id="larger"))
    yield command("Furnish an open office", size, "furnish", path, "-o", done, "--room", "hall")
    yield command("Check an open office", size, "check", done)
    reuse = ("reuse", done, "-o", folder / "reused.jsonl", "--from", "hall", "--room", "larger")
    yield command("Reuse an open office", size, *reuse)
    yield call("Check an open office", size, f"api.check({str(done)!r})")
    yield call("Reuse an open office", size, "api.reuse_layout(*rooms[:2])", _loading(done))


def _written(folder: Path, *rooms: Room) -> Path:
    """The file ends with a small room, to warm up on."""
    write_records(map(room_record, (*rooms, replace(hall("study", 12), id="small"))), path := folder / "rooms.jsonl")
    return path


def _loading(path: Path) -> str:
    """Python that reads the file's `rooms` and warms up."""
    return f"rooms, _ = api.rooms({str(path)!r}); api.furnish_room(rooms[-1])"
