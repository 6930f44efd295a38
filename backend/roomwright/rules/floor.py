"""A room partway through furnishing: whether a piece fits, and the room once it is there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..rooms.catalogue import CASEWORK, item_of
from ..rooms.room import Entity, Room
from .blockers import BOTTOM, CLEARANCE, STOPPED_BY, Blockers, Layer, Row, probes_of
from .geometry import edges_of
from .groups import FLAT, OVERHEAD, STANDING, Claim, claim_of, companion_options, own_claim, parts_of, quads_at
from .paths import Paths, bars_the_way, stands, targets_of
from .site import Site

LEAN = 0.3  # a piece this near a wall still stands against it, past a pipe or a curve
IN_LINE, CLOSE_BY = 0.3, 1.5  # from a kitchen that is there, to an appliance that completes it

Extra = tuple[Entity, float]  # an optional companion, and its worth


@dataclass(frozen=True, eq=False)
class Floor:
    site: Site
    existing: tuple[Entity, ...]  # the furniture that was there
    blockers: Blockers
    paths: Paths
    bodies: np.ndarray  # (n, 4, 2): furniture that stands in the way
    anchors: tuple[Entity, ...] = ()  # what the model placed
    pieces: tuple[Entity, ...] = ()  # the anchors' parts and companions
    extras: float = 0.0  # the worth of the optional companions that fitted

    @staticmethod
    def of(room: Room) -> "Floor":
        return Floor.on(Site(room), room.entities)

    @staticmethod
    def on(site: Site, existing: Sequence[Entity]) -> "Floor":
        """What of the furniture can be reached now must stay so."""
        claims = [(e, own_claim(e)) for e in existing if e.top > FLAT]
        paths = Paths.among(site, existing)
        targets = [target for piece, claim in claims for target in targets_of(piece, claim)]
        paths = replace(paths, targets=tuple(np.array(targets, object)[paths.reached(targets)]))
        rows = [row for piece, claim in claims for row in (_solid(piece), _kept_clear(quads_at(piece, claim.clear)))]
        bodies = _quads([piece for piece in existing if stands(piece)])
        floor = Floor(site, tuple(existing), site.blockers.plus(rows), paths, bodies)
        for piece, claim in claims:
            floor = floor.with_one_side(piece, claim) or floor
        return floor

    @property
    def entities(self) -> tuple[Entity, ...]:
        return self.existing + self.pieces

    @cached_property
    def runs(self) -> list[Entity]:
        return [e for e in self.anchors if item_of(e.category).casework]

    @cached_property
    def units(self) -> list[Entity]:
        """The kitchen that was there before."""
        return [e for e in self.existing if e.category in CASEWORK]

    @cached_property
    def surroundings(self) -> np.ndarray:
        """The site's sides, then the edges of the furniture."""
        return np.concatenate([self.site.sides, edges_of(self.bodies)])

    def family(self, name: str) -> list[Entity]:
        """The pieces of a family, a group counting as one."""
        return [e for e in self.existing + self.anchors if item_of(e.category).family == name]

    def fit(self, pieces: Sequence[Entity], passes: int = 0) -> np.ndarray:
        """Which of these pieces, each taken by itself, keep clear of all but the layers in `passes`?"""
        probes = np.array([probes_of(item_of(e.category), e.size, 0) for e in pieces])
        probes[:, 0, BOTTOM:STOPPED_BY] += np.array([[e.z - item_of(e.category).z] for e in pieces])
        probes[:, 0, STOPPED_BY] = probes[:, 0, STOPPED_BY].astype(int) & ~int(passes)
        return self.blockers.spare(pieces, probes) & list(map(self.site.holds, pieces))

    def place(self, anchor: Entity, banned: frozenset[str] = frozenset()) -> "Floor | None":
        """The room with a piece from a free span in it; None if that cuts off a door or a piece."""
        claim = claim_of(item_of(anchor.category), anchor.size)
        if not self.site.holds(anchor) or not (floor := self.with_one_side(anchor, claim)):
            return None
        parts = [e for e in parts_of(anchor) if e.category not in banned]
        if (extras := floor.companions(anchor, banned)) and (placed := floor._with(anchor, claim, parts, extras)):
            return placed
        return floor._with(anchor, claim, parts, [])

    def with_one_side(self, piece: Entity, claim: Claim) -> "Floor | None":
        """With the floor kept clear at a side of a piece that needs that; None if neither side is free."""
        if not claim.either:
            return self
        probes = np.array([[(-x1, -x0, -y1, -y0, *CLEARANCE)] for x0, x1, y0, y1 in claim.either])
        for rect, free in zip(claim.either, self.blockers.spare([piece] * len(probes), probes), strict=True):
            if free:
                return replace(self, blockers=self.blockers.plus([_kept_clear(quads_at(piece, (rect,)))]))
        return None

    def companions(self, host: Entity, banned: frozenset[str]) -> list[Extra]:
        """The optional companions that fit."""
        wanted = [c for c in item_of(host.category).companions if c.worth is not None and c.piece not in banned]
        places = [(c, options) for c in wanted for options in companion_options(host, c)]
        if not places:
            return []
        fits = iter(self.fit([e for _, options in places for e in options], Layer.AISLE))
        found: list[Extra] = []
        for companion, options in places:
            fitting = [e for e in options if next(fits)]
            if fitting and sum(e.category == companion.piece for e, _ in found) != companion.most:
                found.append((fitting[0], companion.worth or 0.0))
        return found

    def plus(self, piece: Entity) -> "Floor | None":
        """The room with a derived piece in it; None if that cuts off a door or a piece."""
        return self._changed(_quads([piece] * bars_the_way(piece)), (), _solids([piece]), pieces=(*self.pieces, piece))

    def _with(self, anchor: Entity, claim: Claim, parts: list[Entity], extras: list[Extra]) -> "Floor | None":
        casework, body = item_of(anchor.category).casework, quads_at(anchor, (claim.body,))
        companions = [piece for piece, _ in extras]
        bodies = _quads([piece for piece in companions if bars_the_way(piece)])
        rows = [
            *_solids(companions),
            (body, anchor.z, claim.top, Layer.RUN if casework else Layer.SOLID),
            (quads_at(anchor, claim.clear), 0.0, STANDING, Layer.AISLE if casework else Layer.CLEAR),
        ]
        return self._changed(
            np.concatenate([body, bodies]) if anchor.z < OVERHEAD else bodies,
            targets_of(anchor, claim),
            rows,
            anchors=(*self.anchors, anchor),
            pieces=(*self.pieces, *parts, *companions),
            extras=self.extras + sum(worth for _, worth in extras),
        )

    def _changed(
        self, bodies: np.ndarray, targets: tuple[shapely.Geometry, ...], rows: list[Row], **more: Any
    ) -> "Floor | None":
        if not (paths := self.paths.around(bodies, targets)):
            return None
        bodies = np.concatenate([self.bodies, bodies])
        return replace(self, blockers=self.blockers.plus(rows), paths=paths, bodies=bodies, **more)


def _quads(pieces: list[Entity]) -> np.ndarray:
    return np.array([piece.corners for piece in pieces]).reshape(-1, 4, 2)


def _solid(piece: Entity) -> Row:
    return piece.corners[None], piece.z, piece.top, Layer.SOLID


def _solids(pieces: list[Entity]) -> list[Row]:
    return [_solid(piece) for piece in pieces if piece.top > FLAT]


def _kept_clear(quads: np.ndarray) -> Row:
    return quads, 0.0, STANDING, Layer.CLEAR
