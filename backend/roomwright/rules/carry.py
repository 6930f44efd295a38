"""Carry one room's layout into another."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import shapely

from ..rooms.catalogue import item_of, kind_of
from ..rooms.frame import mirrored, own_frame
from ..rooms.room import OTHER, Entity, Room
from ..rooms.standards import SHIPPED, in_force
from .ensembles import Ensemble, adjusted, ensembles, is_kitchen, is_major, nudged, posed
from .floor import Floor
from .matching import match
from .preferences import liking
from .site import Site
from .spots import Spots
from .strain import CAUSES, LEEWAY, crowding, cut_off, lacks_clearance, strain
from .zones import Parts

NOTICED = 0.1  # m; a smaller move is not worth a word
DISAPPOINTING = 2.5  # points; as when a TV no longer faces its sofa
LARGE = 100.0  # m2; in a larger room, a piece is weighed only against those nearby, and is moved only so far
NEARBY, FARTHEST = 2.5, 4.5

# New places for an ensemble in a room, the best first. Each is the main piece alone, or a whole new kitchen.
Repair = Callable[[Room, Ensemble], Iterable[tuple[Entity, ...]]]
Causes = dict[int, str]  # why pieces of an ensemble, by index, cannot stand where they would


@dataclass(frozen=True)
class Carried:
    pieces: tuple[Entity, ...]
    remarks: tuple[str, ...]  # what moved or was left out
    complete: bool


def carry(source: Room, target: Room, repair: Repair, writable: Callable[[Entity], bool]) -> Carried:
    """Pieces keep their sizes. The target's own stay, and stand in for those of their kind.

    Under the shipped standards a piece need only stand as well as it did. Any others must be met.
    """
    frame = own_frame(target)
    room = frame.room(target)
    found = match(source, room)
    view = mirrored(source) if found.flipped else source
    pieces = [replace(found.frame.entity(e), guid=e.guid, label=e.label) for e in view.entities]
    given = replace(found.frame.room(view), entities=tuple(pieces))
    move = _Move(Site(given), Site(room), found.overlap > 0.99, repair)
    jobs = [move.job(ensemble, writable) for ensemble in ensembles(pieces)]
    # What still fits is placed before a repair can take its floor, but nothing before what matters more.
    for rank in (2, 1, 0):
        due = (job for job in jobs if job.wanted and is_kitchen(job.main) + is_major(job.main) == rank)
        for job in [job for job in due if not move.keep(job)]:
            move.mend(job)
    said = Counter([*["mirrored"] * found.flipped, *move.moves, *move.losses])
    remarks = tuple(f"{what} ({count} times)" if count > 1 else what for what, count in said.items())
    brought = move.standing.pieces[len(room.entities) :]
    return Carried(tuple(replace(frame.to_world(e), ours=True, guid=None) for e in brought), remarks, not move.losses)


class _Crowd:
    """The pieces in a room, by where they stand."""

    def __init__(self, site: Site) -> None:
        self.pieces, self._boxes = list[Entity](), np.empty((0, 4))
        self._reach = NEARBY if site.area > LARGE else math.inf
        self.add(site.room.entities)

    def add(self, pieces: Sequence[Entity]) -> None:
        self.pieces += pieces
        self._boxes = np.vstack([self._boxes, *(piece.footprint.bounds for piece in pieces)])

    def around(self, ensemble: Ensemble) -> list[Entity]:
        return self.near(np.concatenate([piece.corners for piece in ensemble]))

    def near(self, points: np.ndarray) -> list[Entity]:
        near = (self._boxes[:, 2:] >= points.min(0) - self._reach) & (self._boxes[:, :2] <= points.max(0) + self._reach)
        return [self.pieces[i] for i in np.flatnonzero(near.all(1))]


@dataclass(frozen=True)
class _Job:
    """One ensemble to bring. Numbers are indices into `pieces`."""

    pieces: Ensemble
    wanted: list[int]
    others: list[Entity]  # the source's pieces around it
    meant: Ensemble  # its likeliest place in the target
    hosted: bool  # a piece of the target stands in for the main one

    @property
    def main(self) -> Entity:
        return self.pieces[0]

    @property
    def is_whole_kitchen(self) -> bool:
        return is_kitchen(self.main) and 0 in self.wanted


class _Move:
    def __init__(self, source: Site, target: Site, twins: bool, repair: Repair) -> None:
        self.source, self.target, self.twins, self.repair = source, target, twins, repair
        self.strict = in_force.get() is not SHIPPED
        self.given, self.standing = _Crowd(source), _Crowd(target)
        self.moves, self.losses = list[str](), list[str]()
        own = target.room.entities
        self._kinds = np.array([kind_of(e.category) for e in own], str)
        self._unclaimed = np.array([(*e.center, e.z) for e in own]).reshape(-1, 3)

    def job(self, ensemble: Ensemble, writable: Callable[[Entity], bool]) -> _Job:
        stand_ins = list(map(self._stand_in, ensemble))
        lacking = [i for i, stand_in in enumerate(stand_ins) if not stand_in]
        wanted = [i for i in lacking if writable(ensemble[i])]
        self._lose((ensemble[i] for i in lacking if i not in wanted), "it has no type that can be copied")
        members = set(ensemble)
        others = [e for e in self.given.around(ensemble) if e not in members]
        if host := stand_ins[0]:  # what attended the source's piece attends the target's
            in_place = math.dist(host.center, ensemble[0].center) < NOTICED
            meant = ensemble if in_place else posed(ensemble, host.center, host.facing)
        else:
            meant = ensemble if self.twins else adjusted(ensemble, self.source, self.target)[0]
        return _Job(ensemble, wanted, others, meant, bool(host))

    def _options(self, job: _Job) -> Iterator[Ensemble]:
        """The likeliest place first."""
        yield job.meant
        if not job.hosted:
            moved, free = adjusted(job.pieces, self.source, self.target)
            yield from [moved] * self.twins
            yield from nudged(moved, free)

    def _stand_in(self, piece: Entity) -> Entity | None:
        """The nearest of the target's pieces of its kind that stands in for no other."""
        akin = np.flatnonzero(self._kinds == kind_of(piece.category))
        apart = np.linalg.norm(self._unclaimed[akin] - (*piece.center, piece.z), axis=1)
        if not apart.min(initial=math.inf) < (0.3 if piece.category == OTHER else math.inf):
            return None
        self._unclaimed[nearest := akin[apart.argmin()]] = math.inf
        return self.target.room.entities[nearest]

    def keep(self, job: _Job) -> bool:
        """At or near its old place, if it is about as good there."""
        partial = []
        for option in self._options(job):
            if not (causes := self._hindrances(job, option)):
                if self._pleases(job, option) and self._take(job, option, causes):
                    return True
            elif 0 not in causes and not job.is_whole_kitchen:
                partial.append((option, causes))
        ranked = sorted(partial, key=lambda pair: len(pair[1]))
        return any(self._pleases(job, option) and self._take(job, option, causes) for option, causes in ranked)

    def mend(self, job: _Job) -> None:
        if job.is_whole_kitchen:
            anew = next(self._repairs(job), ())
            self.standing.add(anew)
            self.moves += ["the kitchen was laid out anew"] * bool(anew)
            fitted = (e for e in job.pieces if item_of(e.category).fitted)
            return self._lose((e for e in fitted if e.category not in {a.category for a in anew}), "there is no room")
        if 0 in job.wanted and item_of(job.main.category).stands:
            mended = (posed(job.pieces, e.center, e.facing) for e, *_ in self._repairs(job))
            options = chain(mended, self._options(job) if is_major(job.main) else ())
            if any(self._take(job, option, self._hindrances(job, option)) for option in options):
                return None
        lost = [job.main] if 0 in job.wanted else [job.pieces[i] for i in job.wanted]
        return self._lose(lost, next(iter(self._hindrances(job, job.meant).values()), "there is no good place"))

    def _repairs(self, job: _Job) -> Iterator[tuple[Entity, ...]]:
        window = shapely.Point(job.meant[0].center).buffer(FARTHEST, cap_style="square")
        parts = Parts(self.target, self.standing.near(shapely.get_coordinates(window)))
        rooms = parts.zones(window) if self.target.area > LARGE else [parts.room]
        return (pieces for room in rooms for pieces in self.repair(room, job.pieces))

    def _pleases(self, job: _Job, option: Ensemble) -> bool:
        item = item_of(job.main.category)
        if self.twins or not item.stands or item.fitted or 0 not in job.wanted:
            return True
        standing = self.standing.around(option)
        if crowding(option, standing) > crowding(job.pieces, job.others) + 0.15:
            return False
        arrived = {e.category for e in standing}  # only these kinds can matter yet
        before = Floor.on(self.source, [e for e in job.others if e.category in arrived])
        was = liking(Spots.of(before, item, job.main))[0]
        now = liking(Spots.of(Floor.on(self.target, standing), item, option[0]))[0]
        return bool(now > was - DISAPPOINTING * (1 + (is_major(job.main) and option is job.meant)))

    def _hindrances(self, job: _Job, option: Ensemble) -> Causes:
        """Why each piece that stands worse than it did, or than the standards ask, does so."""
        causes, standing = {}, self.standing.around(option)
        floor = Floor.on(self.target, standing) if self.strict else None
        for i in job.wanted:
            worse = (now := strain(option[i], self.target, standing)) > LEEWAY
            if worse.any() and (worse := now > strain(job.pieces[i], self.source, job.others) + LEEWAY).any():
                causes[i] = CAUSES[int(worse.argmax())]
            elif floor and lacks_clearance(option[i], floor):
                causes[i] = "it would lack its clearance"
            if 0 in causes:  # which settles it
                break
        return causes

    def _take(self, job: _Job, option: Ensemble, causes: Causes) -> bool:
        """With the companions that fit, unless the main piece does not, or more is cut off than in the source."""
        if 0 in causes:
            return False
        pieces, standing = [option[i] for i in job.wanted if i not in causes], self.standing.around(option)
        lost = (after := cut_off(self.target, standing + pieces)) and after - cut_off(self.target, standing)
        if lost > 0 and (self.strict or lost > cut_off(self.source, job.others + job.pieces)):
            return False
        self.standing.add(pieces)
        main, meant = option[0], job.meant[0]
        if (shift := math.dist(main.center, meant.center)) > NOTICED:
            self.moves.append(f"{'the kitchen' if job.is_whole_kitchen else _name(main)} moved {shift:.1f} m")
        elif math.cos(main.facing - meant.facing) < 0.99:
            self.moves.append(f"{_name(main)} turned")
        for i, cause in causes.items():
            self._lose([job.pieces[i]], cause)
        return True

    def _lose(self, pieces: Iterable[Entity], cause: str) -> None:
        self.losses += [f"{_name(piece)} left out, as {cause}" for piece in pieces]


def _name(piece: Entity) -> str:
    return piece.label if piece.category == OTHER and piece.label else piece.category
