"""What stands in a simulated room: the designer's layout as people would leave it, more pieces, and clutter."""

import math
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import shapely
from numpy.random import Generator

from roomwright.rooms.catalogue import catalogue
from roomwright.rooms.room import Entity, Room
from roomwright.rooms.walls import walls_of
from roomwright.scan.scene import Element
from roomwright.scan.vocabulary import Surface
from roomwright.shapes import shape_of

from .pieces import PIECES, random_size
from .soup import Soup, block, fitted, placed
from .stock import Stock
from .world import World

SEEN_AS = {
    "writing desk": "desk", "school desk": "desk", "meeting table": "dining table", "filing cabinet": "cupboard",
    "bathroom cabinet": "cupboard", "shoe cabinet": "sideboard", "shelving": "bookcase", "dryer": "washing machine",
    "utility sink": "washbasin", "worktop": "kitchen run",
}  # fmt: skip
SEATS = ("chair", "office chair", "bar stool")
TABLES = ("desk", "dining table", "round table", "coffee table", "side table", "kitchen island")
FREE = (*SEATS, *TABLES, "armchair", "sofa", "bench", "plant", "floor lamp")
BARE = (*SEATS, "tv", "plant", "floor lamp", "toilet", "urinal", "washbasin", "bathtub", "shower", "armchair", "sofa")
MERGING = ("kitchen run", "wall cabinet", "bookcase", "wardrobe")  # two in a row would look like one
_CHANCES = np.array([piece.chance for piece in PIECES.values()])

Spot = tuple[str, float, float, float, float]  # for a companion: its category, x, y, turn and z beside its host


@dataclass
class Furnishing:
    rng: Generator
    world: World
    room: Room
    stock: Stock
    mess: float  # 0 is a show flat
    pieces: list[Entity] = field(default_factory=list)
    shapes: dict[str, Soup] = field(default_factory=dict)  # a room's chairs mostly match

    def _shape(self, category: str, size: tuple[float, float, float]) -> Soup:
        rng, draw = self.rng, PIECES[category].draw
        if category in self.shapes and category in SEATS and rng.random() < 0.8:
            return fitted(self.shapes[category], size)
        alike = [m for m in self.stock.get(category, ()) if np.abs(np.log(m.size / size)).max() < 0.45]
        if alike and rng.random() < min(0.65, 0.3 + 0.05 * len(alike)):
            soup = alike[rng.integers(len(alike))].soup
        elif draw and (rng.random() < 0.85 or category == "kitchen run"):
            soup = np.concatenate(list(draw(rng, *size)))
        else:
            own = shape_of(category, catalogue()[category].sizes[0])
            soup = np.concatenate([solid.vertices[solid.triangles] for solid in own.solids])
        self.shapes[category] = soup * (rng.choice([-1, 1]), 1, 1)
        return fitted(self.shapes[category], size)

    def put(self, piece: Entity) -> None:
        piece = replace(piece, size=(*piece.size[:2], min(piece.size[2], self.room.height - 0.02 - piece.z)))
        middle = (*piece.center, piece.z + piece.size[2] / 2)
        element = self.world.name(Element("furniture", middle, piece.size, piece.facing, piece.category))
        soup = placed(self._shape(piece.category, piece.size), piece.facing + math.pi / 2, (*piece.center, piece.z))
        self.world.add(soup, Surface.FURNITURE, element)
        self.pieces.append(piece)
        if piece.category not in BARE and piece.top < self.room.height - 0.45:
            lying = "bed" in piece.category
            for _ in range(self.rng.poisson(self.mess * (0.4 if lying else 1 + 2.5 * piece.footprint.area))):
                at = piece.at(*self.rng.uniform(-0.4, 0.4, 2) * piece.size[:2])
                self._thing("small", (*at, min(piece.top, 0.55) if lying else piece.top))
        if piece.category == "kitchen run":
            self._uppers(piece)

    def _thing(self, kind: str, at: tuple[float, float, float]) -> None:
        rng, models = self.rng, self.stock.get(kind)
        if models and rng.random() < 0.7:
            soup = models[rng.integers(len(models))].soup * rng.uniform(0.75, 1.15)
        else:
            w, d, h = rng.uniform(0.04, 0.17 if kind == "small" else 0.24, 3)
            soup = block((-w, w), (-d, d), (0, 2 * h), rng.choice([0, 0.5, 1.0]), rng.choice([0.05, 0.7]))
        hanging = soup[..., 2].max() * (kind == "pendant")
        self.world.add(placed(soup, rng.uniform(0, math.tau), np.subtract(at, (0, 0, hanging))))

    def _uppers(self, run: Entity) -> None:
        rng, half = self.rng, run.size[0] / 2
        depth, z, height = rng.uniform(0.3, 0.38), rng.uniform(1.33, 1.55), rng.uniform(0.6, 1.0)
        hood = rng.uniform(-half, half)
        spans = [(-half, half)] if rng.random() < 0.4 else [(-half, hood - 0.35), (hood + 0.35, half)]
        for a, b in spans:
            center = run.at((a + b) / 2, (run.size[1] - depth) / 2)
            upper = Entity("wall cabinet", center, (b - a, depth, height), run.facing, z)
            if b - a > 0.3 and rng.random() < 0.8 and self.fits(upper):
                self.put(upper)
        if len(spans) > 1 and abs(hood) < half - 0.3 and rng.random() < 0.6:
            cowl = block((-0.3, 0.3), (-0.2, 0.3), (1.55, rng.uniform(1.65, 2.1)))
            self.world.add(placed(cowl, run.facing + math.pi / 2, (*run.at(hood, 0), 0)))

    def fits(self, piece: Entity) -> bool:
        shape = piece.footprint.buffer(-0.015)
        if not self.room.shape.contains(shape) or piece.z > self.room.height - 0.3:
            return False
        for openings, reach, above in ((self.room.doors, 0.45, 0), (self.room.windows, 0.25, 1.15)):
            if piece.top > above and any(shape.distance(shapely.LineString([o.a, o.b])) < reach for o in openings):
                return False
        tucks = piece.category in SEATS
        return not any(
            other.z < piece.top - 0.01 and piece.z < other.top - 0.01 and shape.intersects(other.footprint)
            for other in self.pieces
            if not (tucks and other.category in TABLES and not other.footprint.contains(shape.centroid.buffer(0.08)))
        )

    def lived_in(self, piece: Entity) -> None:
        """A designed piece at a size of its own, with its back where it was."""
        rng, category = self.rng, SEEN_AS.get(piece.category, piece.category)
        if piece.category == "rug":
            rug = fitted(block((0, 1), (0, 1), (0, 1)), (*piece.size[:2], rng.uniform(0.005, 0.03)))
            self.world.add(placed(rug, piece.facing + math.pi / 2, (*piece.center, 0)), Surface.FLOOR)
        if category not in PIECES or piece.category in ("wall cabinet", "cooker") or rng.random() < 0.06:
            return
        size, z = random_size(rng, category), piece.z * (category in ("tv", "urinal"))
        if category not in SEATS:
            size[:2] = piece.size[:2] * rng.uniform((1 if category == "kitchen run" else 0.85, 0.88), (1, 1.1))
        if category == "tv":
            size[2] = piece.size[2]
            z = next((e.top for e in self.pieces if e.footprint.contains(piece.footprint.centroid)), 0.9)
        if category == "refrigerator" and piece.size[2] < 1:
            return
        center = piece.at(0, (piece.size[1] - size[1]) / 2)
        moved = replace(piece, category=category, size=tuple(size), z=z, center=center)
        if category in SEATS or category == "armchair":
            turn = rng.normal(0, (1.0 if category == "office chair" else 0.3) * self.mess)
            nudged = replace(moved, center=moved.at(*rng.normal(0, (0.06, 0.14))), facing=moved.facing + turn)
            moved = nudged if self.fits(nudged) else moved
        self.put(moved)

    def by_chance(self) -> None:
        rng, walls = self.rng, walls_of(self.room)
        category = str(rng.choice(list(PIECES), p=_CHANCES / _CHANCES.sum()))
        size = random_size(rng, category)
        z = {"tv": rng.uniform(0.8, 1.5), "wall cabinet": rng.uniform(0.6, 1.8)}.get(category, 0.0)
        size[1] = rng.uniform(0.05, 0.13) if category == "tv" else size[1]
        for _ in range(6):
            wall = rng.choice(len(walls), p=walls.length / walls.length.sum())
            along, gap = rng.uniform(0, walls.length[wall]), rng.choice([0.01, rng.uniform(0, 0.12)]) * (z == 0)
            along = np.clip(along, size[0] / 2 + 0.02, walls.length[wall] - size[0] / 2 - 0.02)
            facing = walls.angle[wall]
            if category in FREE and rng.random() < (0.25 if category in ("desk", "sofa") else 0.6):
                gap += rng.uniform(0.1, 2.2)
                askew = rng.random() < 0.7 / size[0] ** 2
                facing += rng.uniform(0, math.tau) if askew else rng.integers(4) * math.pi / 2
            x, y = walls.start[wall] + along * walls.along[wall] + (gap + size[1] / 2) * walls.inward[wall]
            if not walls.open[wall] and self.fits(piece := Entity(category, (x, y), tuple(size), facing, z)):
                self.put(piece)
                twin = replace(piece, center=piece.at(size[0] + rng.uniform(0.01, 0.12), 0))
                if rng.random() < 0.12 and category not in MERGING and self.fits(twin):
                    self.put(twin)
                self._companions(piece)
                return

    def _companions(self, host: Entity) -> None:
        rng, spots = self.rng, _spots_by(self.rng, host)
        sizes = {category: random_size(rng, category) for category, *_ in spots}
        for category, x, y, turn, z in spots:
            size = sizes[category]
            if category == "tv":
                width = min(size[0], host.size[0], 0.9 if host.category == "desk" else 2)
                size = np.array([width, rng.uniform(0.15, 0.25), 0.66 * width])
            piece = Entity(str(category), host.at(x, y), tuple(size), host.facing + turn, z)
            if rng.random() < 0.8 and self.fits(piece):
                self.put(piece)

    def clutter(self) -> None:
        rng, (x0, y0, x1, y1) = self.rng, self.room.shape.bounds
        for x, y in rng.uniform((x0, y0), (x1, y1), (rng.poisson(self.mess * 0.6 * self.room.area), 2)):
            large = rng.random() < 0.3
            if self.fits(Entity("", (x, y), (0.6, 0.6, 1) if large else (0.2, 0.2, 0.3), 0)):
                self._thing("loose" if large else "small", (x, y, 0))
        for x, y in rng.uniform((x0, y0), (x1, y1), (rng.poisson(0.9), 2)):
            if shapely.contains_xy(self.room.shape, x, y):
                self._thing("pendant", (x, y, self.room.height))


def _spots_by(rng: Generator, host: Entity) -> list[Spot]:
    (w, d, h), spots = host.size, list[Spot]()
    if host.category == "desk":
        seat, x, y = rng.choice(SEATS[:2]), rng.normal(0, 0.15), -d / 2 - rng.uniform(-0.05, 0.5)
        spots = [(seat, x, y, rng.normal(math.pi, 0.6), 0)]
    if host.category in ("dining table", "round table", "kitchen island"):
        seat = rng.choice(SEATS, p=(0.7, 0.2, 0.1))
        for x, side in product(np.linspace(-w / 2, w / 2, 2 * max(1, int(w / 0.6)) + 1)[1::2], (-1, 1)):
            spots.append((seat, x, side * (d / 2 + rng.uniform(-0.06, 0.3)), rng.normal(math.pi * (side < 0), 0.15), 0))
    if host.category in ("desk", "tv stand", "sideboard", "dresser") and rng.random() < 0.2 + 0.6 * (h < 0.83):
        spots.append(("tv", rng.normal(0, 0.08), d / 2 - 0.2, 0, host.top))
    if host.category == "sofa":
        beside = rng.choice([-1, 1]) * (w / 2 + 0.4)
        spots = [("coffee table", 0, -d / 2 - 0.75, 0, 0), ("side table", beside, 0.1, 0, 0)]
    if "bed" in host.category:
        spots = [("nightstand", side * (w / 2 + 0.3), d / 2 - 0.27, 0, 0) for side in (-1, 1)]
    return spots


def furnish(rng: Generator, world: World, room: Room, stock: Stock, mess: float) -> list[Entity]:
    furnishing, designed = Furnishing(rng, world, room, stock, mess), rng.random() < 0.6 or room.area < 7
    for piece in sorted(room.entities, key=lambda e: (e.category in SEATS, e.z)) if designed else ():
        furnishing.lived_in(piece)
    for _ in range(rng.poisson(min(room.area, 45) * (0.05 + 0.25 * mess if designed else rng.uniform(0.2, 0.9)))):
        furnishing.by_chance()
    furnishing.clutter()
    return furnishing.pieces
