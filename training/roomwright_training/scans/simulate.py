"""One simulated scan and its truth, from a seed."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator

from roomwright.errors import InputError
from roomwright.rooms.jsonl import read_records
from roomwright.rooms.room import Entity, Room
from roomwright.scan.scene import Element, Level, Scene
from roomwright.scan.vocabulary import Surface

from ..rooms.designer import finished
from ..rooms.generate import designed_room
from .capture import sensed, spoilt, trimmed
from .contents import furnish
from .flats import flat
from .sensors import Hits
from .shell import build_shell
from .stock import Stock, load_stock
from .world import World

SENSORS = {"phone": 0.33, "laser": 0.13, "headset": 0.33, "closed mesh": 0.21}
CORNER = 0.75  # a wall whose points come so near to its end reaches it
ROOMY, LARGEST = 9, 75  # m²: most flats begin with a room between these, and none has a larger one


class Simulated(NamedTuple):
    """Metres, the floor at zero, the first room's longest wall along X."""

    points: np.ndarray  # (N, 3)
    surfaces: np.ndarray  # (N,)
    owners: np.ndarray  # (N,): the element that each point lies on, or -1
    scene: Scene
    sensor: str


@dataclass
class Simulator:
    rooms: list[Room]  # as `generate` writes them; with none, each room is designed as it is needed
    stock: Stock
    widest: float = 10.0  # scans are cut to this

    @staticmethod
    def of(shards: list[Path], stock: Path | None, widest: float = 10.0) -> "Simulator":
        rooms = [room for shard in shards for _, room in read_records(shard) if room.area < LARGEST]
        if shards and not any(room.area > ROOMY and room.shape.is_valid for room in rooms):
            raise InputError(f"the files hold no room of {ROOMY} to {LARGEST} m²; take them from `generate`")
        return Simulator(rooms, load_stock(stock) if stock else {}, widest)

    def _pick(self, rng: Generator, least: float) -> Room:
        while True:
            room = self.rooms[rng.integers(len(self.rooms))] if self.rooms else designed_room(rng, [])
            if least < room.area < LARGEST and room.shape.is_valid:
                return room

    def scan(self, seed: int, sensor: str | None = None, count: int | None = None, whole: bool = False) -> Simulated:
        """`count` rooms are walked through. A `whole` scan is not cut."""
        rng = np.random.default_rng(seed)
        sensor = sensor or str(rng.choice(list(SENSORS), p=list(SENSORS.values())))
        count = count or int(rng.choice([1, 2, 3, 4], p=(0.62, 0.2, 0.1, 0.08)))
        least = iter([ROOMY * (rng.random() < 0.75)])  # area, of the first room alone
        rooms, doorways = flat(rng, lambda: self._pick(rng, next(least, 0)), count + (rng.random() < 0.4))
        height, mess = 2.25 + rng.gamma(1.8, 0.25), rng.uniform(0, 1.2)
        rooms = [replace(room, height=min(height, 4.5)) for room in rooms]
        world, stands = World(), []
        for index, room in enumerate(rooms):
            build_shell(rng, world, room, doorways)
            if index < count:
                pieces = furnish(rng, world, finished(room), self.stock, mess) if rng.random() < 0.97 else []
                wanted = rng.integers(1, 4) if sensor == "laser" else 3 + round(room.area * rng.uniform(0.3, 0.8))
                stands.append(_stands(rng, room, pieces, int(wanted)))
        walked_area = shapely.union_all([room.shape for room in rooms[:count]])
        hits = sensed(rng, world, np.concatenate(stands), walked_area, rooms[0].height, sensor)
        hits = hits if whole else trimmed(rng, hits, walked_area, self.widest)
        hits = spoilt(rng, hits, sensor)
        elements, owners = _seen(world.elements, hits, sensor)
        seen = tuple(tuple(part.exterior.coords[:-1]) for part in shapely.get_parts(walked_area))
        scene = Scene(elements, (Level(0.0, rooms[0].height, seen),))
        return Simulated(hits.points, hits.labels[:, 0].astype(np.uint8), owners, scene, sensor)


def _stands(rng: Generator, room: Room, pieces: list[Entity], count: int) -> np.ndarray:
    """Where one can stand; never fewer than one place."""
    free = room.shape.buffer(-0.3) - shapely.union_all([piece.footprint for piece in pieces]).buffer(0.12)
    tried = rng.uniform(room.shape.bounds[:2], room.shape.bounds[2:], (40 * count, 2))
    found = tried[shapely.contains_xy(free, *tried.T)][:count]
    return found if len(found) else shapely.get_coordinates(room.shape.representative_point())


def _seen(elements: list[Element], hits: Hits, sensor: str) -> tuple[tuple[Element, ...], np.ndarray]:
    """The elements that show well enough, and each point's owner among those. Other openings become wall."""
    owner = hits.labels[:, 1]
    order = np.argsort(owner, kind="stable")
    starts = np.searchsorted(owner[order], np.arange(len(elements) + 1))
    kept, renumbered = list[Element](), np.full(len(elements) + 1, -1, np.int16)
    top = math.ceil(hits.points[:, 2].max(initial=0) * 100) / 100
    for index, element in enumerate(elements):
        rows, opening = order[starts[index] : starts[index + 1]], element.kind in ("door", "window")
        if _shows(element, hits.points[rows]) and not (opening and sensor == "closed mesh"):
            renumbered[index] = len(kept)
            kept.append(_as_far_as_seen(element, hits.points[rows], top) if element.kind == "wall" else element)
        elif opening:
            hits.labels[rows, 0] = Surface.WALL
    return tuple(kept), renumbered[owner]


def _shows(element: Element, points: np.ndarray) -> bool:
    """Whether its points fill enough 10 cm cells for its size."""
    cells = len(np.unique((points // 0.1).astype(np.int64) @ (1, 1 << 12, 1 << 24)))
    width, depth, height = element.size
    if element.kind in ("door", "window"):
        return cells >= 3 * (width + 2 * height)
    return cells >= max(10, 12 * (width * max(height, depth)) ** (0.5 if element.kind == "wall" else 1))


def _as_far_as_seen(wall: Element, points: np.ndarray, top: float) -> Element:
    along, (length, _, height) = (points[:, :2] - wall.ends[0]) @ wall.along, wall.size
    first, last = along.min() * (along.min() > CORNER), length if along.max() > length - CORNER else along.max()
    a, b = wall.ends[0] + np.outer((first, last), wall.along)
    return Element.between("wall", a, b, 0, min(height, top))
