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
from .contents import furnish
from .flats import flat
from .sensors import Hits, cast, fused, lingering, sprinkled, tripods, walked, waves
from .shell import build_shell
from .soup import areas
from .stock import Stock, load_stock
from .world import World

SENSORS = {"phone": 0.33, "laser": 0.13, "headset": 0.33, "closed mesh": 0.21}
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
        sizes = iter([ROOMY * (rng.random() < 0.75)])
        rooms, doorways = flat(rng, lambda: self._pick(rng, next(sizes, 0)), count + (rng.random() < 0.4))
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
        hits = _sense(rng, world, np.concatenate(stands), walked_area, rooms[0].height, sensor)
        hits = hits if whole else _cut(rng, hits, walked_area, self.widest)
        if sensor in ("headset", "closed mesh"):
            hits = fused(rng, hits)
        hits = _spoilt(rng, hits, sensor)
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


def _sense(
    rng: Generator, world: World, stands: np.ndarray, area: shapely.Geometry, height: float, sensor: str
) -> Hits:
    soup, labels = world.flattened()
    surface = 2.4 * area.area + area.length * height
    count = int(min(surface, 330) * (rng.uniform(600, 2400) if sensor in ("phone", "laser") else 1900))
    if sensor == "laser":
        return cast(rng, soup, labels, tripods(rng, stands, count))
    rays = walked(rng, stands, count, sensor == "closed mesh" or rng.random() < 0.4 + 0.45 * (sensor == "headset"))
    if sensor != "phone" or rng.random() < 0.6:
        things = np.isin(labels[:, 0], (Surface.OTHER, Surface.FURNITURE))
        density = min(1200, 0.35 * count / (areas(soup[things]).sum() + 1))
        rays = lingering(rng, rays, sprinkled(rng, soup[things], labels[things], density).points)
    hits = cast(rng, soup, labels, rays if sensor == "phone" else rays._replace(noise=0.002, slips=0 * rays.slips))
    if sensor != "closed mesh":
        return hits
    # Such a mesh is sealed: along the floor and the ceiling, and across every opening.
    slabs = np.isin(labels[:, 0], (Surface.FLOOR, Surface.CEILING))
    parts = [hits, sprinkled(rng, soup[slabs], labels[slabs], 700)]
    for index, wall in enumerate(world.elements):
        if wall.kind == "wall":
            u, z = rng.random((2, int(900 * wall.size[0] * height)))
            points = np.column_stack([wall.ends[0] + np.outer(u * wall.size[0], wall.along), z * height])
            parts.append(
                Hits(points.astype(np.float32), np.tile(np.array([Surface.WALL, index], np.int16), (len(u), 1)))
            )
    hits = Hits(*map(np.concatenate, zip(*parts, strict=True)))
    return hits.where(shapely.contains_xy(area.buffer(0.012), *hits.points[:, :2].T))


def _cut(rng: Generator, hits: Hits, area: shapely.Geometry, widest: float) -> Hits:
    """As people trim a scan: to its rooms, under the ceiling, or across a room."""
    margin = rng.choice([rng.uniform(0.1, 0.5), 3.0])
    low, high = np.array([[*area.bounds[:2], -1], [*area.bounds[2:], 9]]) + np.array([[-margin], [margin]])
    for axis in (0, 1):
        width = min(widest, (high - low)[axis] * (rng.uniform(0.6, 1) if rng.random() < 0.12 else 1))
        low[axis] += rng.choice([0, 0.5, 1]) * ((high - low)[axis] - width)
        high[axis] = low[axis] + width
    if rng.random() < 0.45:
        high[2] = rng.uniform(2.1, 2.5)
    kept = hits.where(((hits.points > low) & (hits.points < high)).all(1))
    return kept if len(kept.points) > 3000 else hits


def _spoilt(rng: Generator, hits: Hits, sensor: str) -> Hits:
    """With drift, ripples, holes, black things and stray points."""
    points, labels = hits
    if sensor != "laser":
        points = (
            points
            + waves(rng, points, 7, 3) * rng.uniform(0, 0.015)
            + waves(rng, points, 0.8, 3) * rng.uniform(0, 0.006)
        )
    kept = np.ones(len(points), bool)
    if sensor != "closed mesh" and rng.random() < 0.5:
        kept = waves(rng, points, rng.uniform(1, 4), 1)[:, 0] < rng.uniform(1.2, 2.4)
    if sensor in ("phone", "laser"):
        kept &= ~((rng.random(labels[:, 1].max() + 2) < 0.04)[labels[:, 1]] & (labels[:, 0] == Surface.FURNITURE)) | (
            rng.random(len(kept)) < 0.1
        )
        stray = np.flatnonzero(rng.random(len(points)) < 0.004 * rng.random() ** 2)
        points[stray] += rng.normal(0, 0.15, (len(stray), 3)).astype(np.float32)
        labels[stray] = Surface.OTHER, -1
    return Hits(points, labels).where(kept if kept.mean() > 0.5 else ~np.zeros_like(kept))


def _seen(elements: list[Element], hits: Hits, sensor: str) -> tuple[tuple[Element, ...], np.ndarray]:
    """The elements that show in at least some 10 cm cells; walls end where their points do, give or take a corner."""
    owner = hits.labels[:, 1]
    order = np.argsort(owner, kind="stable")
    starts = np.searchsorted(owner[order], np.arange(len(elements) + 1))
    kept, renumbered = list[Element](), np.full(len(elements) + 1, -1, np.int16)
    for index, element in enumerate(elements):
        points = hits.points[order[starts[index] : starts[index + 1]]]
        cells = len(np.unique((points // 0.1).astype(np.int64) @ (1, 1 << 12, 1 << 24)))
        (w, d, h), opening = element.size, element.kind in ("door", "window")
        least = (
            12 * (w + 2 * h) / 4
            if opening
            else max(10, 12 * max(w * h, w * d) ** (0.5 if element.kind == "wall" else 1))
        )
        if cells < least or (opening and sensor == "closed mesh"):
            if opening:
                hits.labels[order[starts[index] : starts[index + 1]], 0] = Surface.WALL
            continue
        if element.kind == "wall":
            along = (points[:, :2] - element.ends[0]) @ element.along
            first, last = along.min() * (along.min() > 0.75), w if along.max() > w - 0.75 else along.max()
            a, b = element.ends[0] + np.outer((first, last), element.along)
            element = Element.between("wall", a, b, 0, min(h, math.ceil(hits.points[:, 2].max() * 100) / 100))
        renumbered[index] = len(kept)
        kept.append(element)
    return tuple(kept), renumbered[owner]
