"""A room partway through furnishing: where the next piece may go, and the room once it is there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from ..rooms.catalogue import CASEWORK, Item, item_of
from ..rooms.room import Entity, Room, Size
from .geometry import TOUCH, edges_of, gaps, swept
from .groups import STANDING, Claim, claim_of, companion_options, parts_of, quads_at
from .paths import Paths
from .site import Blockers, Layer, Site

LEAN = 0.3  # a piece this near a wall still stands against it, past a pipe or a curve
FLAT = 0.05  # anything lower is walked over
PASSABLE = ("chair", "office chair", "bar stool", "toilet cubicle")  # moved aside, or entered
_EVERYTHING, _BODIES = int(~Layer(0)), int(Layer.FABRIC | Layer.SOLID | Layer.RUN)
_CLEARANCE = (0.12, 1.3, STANDING, _BODIES)  # the end of its probe


class Lanes(NamedTuple):
    """Lines along which a piece can slide; one row each."""

    size: np.ndarray  # index into the item's sizes
    wall: np.ndarray
    turn: np.ndarray  # quarter turns from having its back to the wall
    offset: np.ndarray  # from the wall to the piece

    @staticmethod
    def of(rows: list[tuple[int, int, int, float]]) -> "Lanes":
        table = np.array(rows).reshape(-1, 4)
        size, wall, turn = table[:, :3].T.astype(int)
        return Lanes(size, wall, turn, table[:, 3])

    def take(self, rows: np.ndarray) -> "Lanes":
        return Lanes(*(column[rows] for column in self))


@lru_cache(maxsize=4096)
def _probes(item: Item, size: Size, turn: int) -> np.ndarray:
    """The body and two clearances in a lane: u0, u1, v0, v1, bottom, top, headroom, the layers that stop it."""
    claim = claim_of(item, size)
    quads = quads_at(Entity(item.name, (0, 0), size, (turn + 1) * math.pi / 2), (claim.body, *claim.clear))
    passes = Layer.RUN | Layer.AISLE if item.fitted else Layer.AISLE if item.casework else 0
    probes = np.zeros((3, 8))
    probes[: len(quads), :4] = np.stack([quads.min(1), quads.max(1)], -1).reshape(-1, 4)
    probes[0, 4:] = item.z, claim.top, max(claim.top, item.headroom), _EVERYTHING & ~int(passes)
    probes[1 : len(quads), 4:] = _CLEARANCE
    if item.fitted:  # the floor before a shallow appliance begins at its run's front
        probes[1, 2] = max(probes[1, 2], item_of("kitchen run").sizes[0][1] - size[1] / 2)
    return probes


@dataclass(frozen=True, eq=False)
class Floor:
    site: Site
    blockers: Blockers
    paths: Paths
    bodies: np.ndarray  # (n, 4, 2): furniture that stands in the way
    anchors: tuple[Entity, ...] = ()  # what the model placed
    pieces: tuple[Entity, ...] = ()  # the anchors' parts and companions
    extras: float = 0.0  # the worth of the optional companions that fitted

    @staticmethod
    def of(room: Room, cramped: bool = False) -> "Floor":
        site, rows, targets = Site(room, cramped), [], list[shapely.Geometry]()
        solid = [e for e in room.entities if e.top > FLAT]
        for entity in solid:
            claim = claim_of(item_of(entity.category), entity.size, alone=True)
            rows += [(entity.corners[None], entity.z, entity.top, Layer.SOLID)]
            rows += [(quads_at(entity, claim.clear), 0.0, STANDING, Layer.CLEAR)]
            targets += targets_of(entity, claim)
        paths = paths_among(site, solid)
        reached = paths.reached(tuple(targets))
        paths = replace(paths, targets=tuple(t for t, ok in zip(targets, reached, strict=True) if ok))
        bodies = np.array([e.corners for e in solid if _stands(e)]).reshape(-1, 4, 2)
        floor = Floor(site, site.blockers.plus(Blockers.of(rows)) if rows else site.blockers, paths, bodies)
        for entity in solid:
            floor = floor._with_one_side(entity, claim_of(item_of(entity.category), entity.size, alone=True)) or floor
        return floor

    @property
    def entities(self) -> tuple[Entity, ...]:
        return self.site.room.entities + self.pieces

    @cached_property
    def runs(self) -> list[Entity]:
        return [e for e in self.anchors if item_of(e.category).casework]

    @cached_property
    def units(self) -> list[Entity]:
        """The kitchen that was there before."""
        return [e for e in self.site.room.entities if e.category in CASEWORK]

    @cached_property
    def surroundings(self) -> np.ndarray:
        """The site's sides, then the edges of the furniture."""
        return np.concatenate([self.site.sides, edges_of(self.bodies)])

    def family(self, name: str) -> list[Entity]:
        """The pieces of a family, a group counting as one."""
        return [e for e in self.site.room.entities + self.anchors if item_of(e.category).family == name]

    def _collisions(self, origin: np.ndarray, along: np.ndarray, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For L lanes through `origin`: the first and last shift (L, M) at which each blocker is in the way."""
        quads, bottom, top, layer = self.blockers
        x, y = quads.T[0][:, None] - origin[:, :1], quads.T[1][:, None] - origin[:, 1:]
        first, last = swept(x * along[:, :1] + y * along[:, 1:], y * along[:, :1] - x * along[:, 1:], probes)
        reach = np.where(layer == Layer.FABRIC, probes[..., 6:7], probes[..., 5:6])
        stops = (layer & probes[..., 7:8].astype(int) > 0) & (bottom < reach - 0.011) & (top > probes[..., 4:5] + 0.011)
        stops &= first <= last
        shape = (len(origin), -1)
        return np.where(stops, first, np.inf).reshape(shape), np.where(stops, last, -np.inf).reshape(shape)

    def lane_origins(self, item: Item, lanes: Lanes) -> np.ndarray:
        """Where the piece's centre is when it stands level with its wall's start."""
        walls, depth = self.site.walls, np.array(item.sizes)[lanes.size, 1 - lanes.turn % 2]
        return walls.start[lanes.wall] + walls.inward[lanes.wall] * (lanes.offset + depth / 2)[:, None]

    def spans(self, item: Item, lanes: Lanes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every stretch where the piece's centre may lie: its lane, and its ends along the wall."""
        walls, origin = self.site.walls, self.lane_origins(item, lanes)
        probes = np.array(
            [_probes(item, item.sizes[s], t) for s, t in zip(lanes.size.tolist(), lanes.turn.tolist(), strict=True)]
        )
        probes = probes[:, : int(probes[..., 7].any(0).sum())]
        along, half = walls.along[lanes.wall], np.array(item.sizes)[lanes.size, lanes.turn % 2] / 2
        leans = lanes.offset <= LEAN
        # A piece against a wall may not stick out past the wall's end.
        margin = np.where(leans[:, None] & ~walls.corner[lanes.wall], half[:, None], 0.0)
        low, high = margin[:, 0], walls.length[lanes.wall] - margin[:, 1]
        high[(leans & walls.open[lanes.wall]) | (probes[:, 0, 5] > self.site.room.height)] = -np.inf
        if item.fitted == "in run" and self.runs:
            low, high = self._in_runs(lanes, half)
        lane, low, high = gaps(*self._collisions(origin, along, probes), low, high)
        middle = origin[lane] + along[lane] * ((low + high) / 2)[:, None]
        inside = shapely.contains_xy(self.site.room.shape, middle[:, 0], middle[:, 1])
        return lane[inside], low[inside], high[inside]

    def _in_runs(self, lanes: Lanes, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        walls, sizes = self.site.walls, np.array([run.size for run in self.runs])
        u, v = (a[lanes.wall] for a in walls.locate(np.array([run.center for run in self.runs])))
        parallel = np.cos(walls.angle[lanes.wall, None] - [run.facing for run in self.runs]) > 0.9999
        hosts = parallel & (np.abs(v - sizes[:, 1] / 2 - lanes.offset[:, None]) < 0.01)
        hosts &= (u > 0) & (u < walls.length[lanes.wall, None])
        run = (hosts * sizes[:, 0]).argmax(1)
        centre, play = u[np.arange(len(run)), run], sizes[run, 0] / 2 - half
        return centre - play, np.where(hosts.any(1), centre + play, -np.inf)

    def entity_at(self, item: Item, lanes: Lanes, row: int, along: float) -> Entity:
        wall, size = lanes.wall[row], item.sizes[lanes.size[row]]
        x, y = (self.lane_origins(item, lanes.take(np.array([row])))[0] + self.site.walls.along[wall] * along).tolist()
        facing = float(self.site.walls.angle[wall] + lanes.turn[row] * math.pi / 2)
        return Entity(item.name, (x, y), size, facing, item.z, ours=True)

    def fit(self, entities: list[Entity], passes: int = 0) -> np.ndarray:
        """Which of these pieces, each taken by itself, keep clear of all but the layers in `passes`?"""
        probes = np.array([_probes(item_of(e.category), e.size, 0) for e in entities])
        probes[:, 0, 4:7] += np.array([[e.z - item_of(e.category).z] for e in entities])
        probes[:, 0, 7] = probes[:, 0, 7].astype(int) & ~int(passes)
        inside = [e.top <= self.site.room.height and self.site.holds(*e.center, e.z, e.top) for e in entities]
        return np.logical_and(self._free(entities, probes), inside)

    def _free(self, entities: list[Entity], probes: np.ndarray) -> np.ndarray:
        along = np.array([(math.sin(e.facing), -math.cos(e.facing)) for e in entities])
        first, last = self._collisions(np.array([e.center for e in entities]), along, probes)
        return np.count_nonzero((first < -2 * TOUCH) & (last > 2 * TOUCH), axis=1) == 0

    def place(self, anchor: Entity, banned: frozenset[str] = frozenset()) -> "Floor | None":
        """The room with a piece from one of `spans` in it; None if that cuts off a door or a piece."""
        if not self.site.holds(*anchor.center, anchor.z, anchor.top):
            return None
        claim = claim_of(item_of(anchor.category), anchor.size)
        if not (floor := self._with_one_side(anchor, claim)):
            return None
        extras = floor.companions(anchor, banned)
        parts = [e for e in parts_of(anchor) if e.category not in banned]
        placed = floor._with(anchor, claim, parts, extras) or (
            floor._with(anchor, claim, parts, []) if extras else None
        )
        return placed and replace(placed, anchors=(*self.anchors, anchor))

    def _with_one_side(self, piece: Entity, claim: Claim) -> "Floor | None":
        """With the floor kept clear at a side of a piece that needs that; None if neither side is free."""
        if not claim.either:
            return self
        probes = np.array([[(-x1, -x0, -y1, -y0, *_CLEARANCE)] for x0, x1, y0, y1 in claim.either])
        for rect, free in zip(claim.either, self._free([piece] * len(probes), probes), strict=True):
            if free:
                kept = Blockers.of([(quads_at(piece, (rect,)), 0.0, STANDING, Layer.CLEAR)])
                return replace(self, blockers=self.blockers.plus(kept))
        return None

    def companions(self, host: Entity, banned: frozenset[str], passes: int = 0) -> list[tuple[Entity, float]]:
        """The optional companions that fit, each with its worth."""
        wanted = [c for c in item_of(host.category).companions if c.worth is not None and c.piece not in banned]
        places = [(c, options) for c in wanted for options in companion_options(host, c)]
        if not places:
            return []
        fits = iter(self.fit([e for _, options in places for e in options], passes | Layer.AISLE))
        found: list[tuple[Entity, float]] = []
        for companion, options in places:
            fitting = [e for e in options if next(fits)]
            if fitting and sum(e.category == companion.piece for e, _ in found) != companion.most:
                found.append((fitting[0], companion.worth or 0.0))
        return found

    def _with(
        self, anchor: Entity, claim: Claim, parts: list[Entity], extras: list[tuple[Entity, float]]
    ) -> "Floor | None":
        item, body = item_of(anchor.category), quads_at(anchor, (claim.body,))
        placed = self.plus([e for e, _ in extras], body if anchor.z < 1.0 else None, targets_of(anchor, claim))
        if placed is None:
            return None
        rows = [
            (body, anchor.z, claim.top, Layer.RUN if item.casework else Layer.SOLID),
            (quads_at(anchor, claim.clear), 0.0, STANDING, Layer.AISLE if item.casework else Layer.CLEAR),
        ]
        return replace(
            placed,
            blockers=placed.blockers.plus(Blockers.of(rows)),
            pieces=(*self.pieces, *parts, *(e for e, _ in extras)),
            extras=self.extras + sum(worth for _, worth in extras),
        )

    def plus(
        self, pieces: list[Entity], body: np.ndarray | None = None, targets: tuple[shapely.Geometry, ...] = ()
    ) -> "Floor | None":
        """The room with derived pieces in it; None if they cut off a door or a piece."""
        standing = [e.corners for e in pieces if e.z < 1.0 and e.top > FLAT and e.category not in PASSABLE]
        bodies = np.array(standing if body is None else [*body, *standing]).reshape(-1, 4, 2)
        paths = self.paths.around(bodies, targets)
        if paths is None:
            return None
        rows = [(e.corners[None], e.z, e.top, Layer.SOLID) for e in pieces if e.top > FLAT]
        blockers = self.blockers.plus(Blockers.of(rows)) if rows else self.blockers
        return replace(
            self,
            blockers=blockers,
            paths=paths,
            bodies=np.concatenate([self.bodies, bodies]),
            pieces=(*self.pieces, *pieces),
        )


def _stands(piece: Entity) -> bool:
    return piece.z < 1.0 and piece.top > 0.2


def paths_among(site: Site, pieces: Sequence[Entity]) -> Paths:
    return Paths.of(site, [e.footprint for e in pieces if _stands(e) and e.category not in PASSABLE])


def stranded(paths: Paths, pieces: Sequence[Entity]) -> list[Entity]:
    """The pieces that people walk up to, but that no path meets on any of their sides."""

    def reached(piece: Entity) -> bool:
        item = item_of(piece.category)
        targets = targets_of(piece, claim_of(item, piece.size, alone=True)) if item.stands and piece.top > FLAT else ()
        return not targets or bool(paths.reached(targets).any())

    return [piece for piece in pieces if not reached(piece)]


def targets_of(entity: Entity, claim: Claim) -> tuple[shapely.Geometry, ...]:
    zones = (shapely.polygons(quads_at(entity, rects)) for rects in claim.access)
    return tuple(zone[0] if len(zone) == 1 else shapely.geometrycollections(zone) for zone in zones)
