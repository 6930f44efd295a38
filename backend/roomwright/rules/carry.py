"""Carry one room's layout into another."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

from ..rooms.catalogue import item_of, kind_of
from ..rooms.frame import mirrored, own_frame
from ..rooms.room import OTHER, Entity, Room
from .ensembles import Ensemble, ensembles, is_kitchen, is_major, places, posed
from .floor import Floor
from .matching import match
from .preferences import liking
from .site import Site
from .spots import Spots
from .strain import CAUSES, LEEWAY, crowding, cut_off, strain

NOTICED = 0.1  # m; a smaller move is not worth a word
DISAPPOINTING = 2.5  # points; as when a TV no longer faces its sofa

# New places for an ensemble in a room, the best first. Each is the main piece alone, or a whole new kitchen.
Repair = Callable[[Room, Ensemble], Iterable[tuple[Entity, ...]]]


@dataclass(frozen=True)
class Carried:
    pieces: tuple[Entity, ...]
    remarks: tuple[str, ...]  # what moved or was left out
    complete: bool


def carry(source: Room, target: Room, repair: Repair, writable: Callable[[Entity], bool]) -> Carried:
    """Pieces keep their sizes. The target's own stay, and stand in for those of their kind."""
    frame = own_frame(target)
    room = frame.room(target)
    found = match(source, room)
    view = mirrored(source) if found.flipped else source
    pieces = [replace(found.frame.entity(e), guid=e.guid, label=e.label) for e in view.entities]
    move = _Move(Site(found.frame.room(view)), Site(room), found.overlap > 0.99, repair)
    jobs = [move.job(ensemble, pieces, writable) for ensemble in ensembles(pieces)]
    # What still fits is placed before a repair can take its floor, but nothing before what matters more.
    for rank in (2, 1, 0):
        due = (job for job in jobs if job.wanted and is_kitchen(job.pieces[0]) + is_major(job.pieces[0]) == rank)
        for job in [job for job in due if not move.keep(job)]:
            move.mend(job)
    said = Counter([*["mirrored"] * found.flipped, *move.moves, *move.losses])
    remarks = tuple(f"{what} ({count} times)" if count > 1 else what for what, count in said.items())
    return Carried(
        tuple(replace(frame.to_world(e), ours=True, guid=None) for e in move.brought), remarks, not move.losses
    )


@dataclass(frozen=True)
class _Job:
    """One ensemble to bring. Numbers are indices into `pieces`."""

    pieces: Ensemble
    wanted: list[int]
    others: list[Entity]  # the rest of the source's pieces
    options: list[Ensemble]  # the likeliest place first

    @property
    def is_whole_kitchen(self) -> bool:
        return is_kitchen(self.pieces[0]) and 0 in self.wanted


@dataclass
class _Move:
    source: Site
    target: Site
    twins: bool
    repair: Repair
    brought: list[Entity] = field(default_factory=list)
    stand_ins: list[Entity] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)

    @property
    def room(self) -> Room:
        return replace(self.target.room, entities=(*self.target.room.entities, *self.brought))

    def job(self, ensemble: Ensemble, everything: list[Entity], writable: Callable[[Entity], bool]) -> _Job:
        stand_ins = list(map(self._stand_in, ensemble))
        lacking = [i for i, stand_in in enumerate(stand_ins) if not stand_in]
        wanted = [i for i in lacking if writable(ensemble[i])]
        self._lose((ensemble[i] for i in lacking if i not in wanted), "it has no type that can be copied")
        if host := stand_ins[0]:  # what attended the source's piece attends the target's
            in_place = math.dist(host.center, ensemble[0].center) < NOTICED
            options = [ensemble if in_place else posed(ensemble, host.center, host.facing)]
        else:
            options = [ensemble] * self.twins + list(places(ensemble, self.source, self.target))
        return _Job(ensemble, wanted, [e for e in everything if e not in ensemble], options)

    def _stand_in(self, piece: Entity) -> Entity | None:
        def apart(other: Entity) -> float:
            return math.dist((*other.center, other.z), (*piece.center, piece.z))

        akin = (e for e in self.target.room.entities if kind_of(e.category) == kind_of(piece.category))
        free = (e for e in akin if e not in self.stand_ins and (e.category != OTHER or apart(e) < 0.3))
        if found := min(free, key=apart, default=None):
            self.stand_ins.append(found)
        return found

    def keep(self, job: _Job) -> bool:
        """At or near its old place, if it is about as good there."""
        partial = []
        for option in job.options:
            if not (causes := self._hindrances(job, option)):
                if self._pleases(job, option) and self._take(job, option, causes):
                    return True
            elif 0 not in causes and not job.is_whole_kitchen:
                partial.append((option, causes))
        ranked = sorted(partial, key=lambda pair: len(pair[1]))
        return any(self._pleases(job, option) and self._take(job, option, causes) for option, causes in ranked)

    def mend(self, job: _Job) -> None:
        main, causes = job.pieces[0], self._hindrances(job, job.options[0])
        if job.is_whole_kitchen:
            anew = next(iter(self.repair(self.room, job.pieces)), ())
            self.brought += anew
            self.moves += ["the kitchen was laid out anew"] * bool(anew)
            fitted = (e for e in job.pieces if item_of(e.category).fitted)
            return self._lose((e for e in fitted if e.category not in {a.category for a in anew}), "there is no room")
        if 0 in job.wanted and item_of(main.category).stands:
            mended = (posed(job.pieces, e.center, e.facing) for e, *_ in self.repair(self.room, job.pieces))
            options = chain(mended, job.options * is_major(main))
            if any(self._take(job, option, self._hindrances(job, option)) for option in options):
                return None
        lost = [main] if 0 in job.wanted else [job.pieces[i] for i in job.wanted]
        return self._lose(lost, next(iter(causes.values()), "there is no good place"))

    def _pleases(self, job: _Job, option: Ensemble) -> bool:
        item = item_of(option[0].category)
        if self.twins or not item.stands or item.fitted or 0 not in job.wanted:
            return True
        if crowding(option, self.room.entities) > crowding(job.pieces, job.others) + 0.15:
            return False
        # Only kinds that have arrived can matter yet.
        arrived = {e.category for e in self.room.entities}
        before = replace(self.source.room, entities=tuple(e for e in job.others if e.category in arrived))
        was, now = (
            liking(Spots.of(Floor.of(r), item, e[0]))[0] for r, e in ((before, job.pieces), (self.room, option))
        )
        return bool(now > was - DISAPPOINTING * (1 + (is_major(option[0]) and option is job.options[0])))

    def _hindrances(self, job: _Job, option: Ensemble) -> dict[int, str]:
        """Why each piece that stands worse than it did does so."""
        causes, standing = {}, self.room.entities
        for i in job.wanted:
            after = strain(option[i], self.target, standing)
            if (
                after.max() > LEEWAY
                and (worse := after > strain(job.pieces[i], self.source, job.others) + LEEWAY).any()
            ):
                causes[i] = CAUSES[int(worse.argmax())]
        return causes

    def _take(self, job: _Job, option: Ensemble, causes: dict[int, str]) -> bool:
        """With the companions that fit, unless the main piece does not, or more is cut off than in the source."""
        standing = list(self.room.entities)
        if 0 in causes:
            return False
        pieces = [option[i] for i in job.wanted if i not in causes]
        lost = cut_off(self.target, standing + pieces) - cut_off(self.target, standing)
        if lost > 0 and lost > cut_off(self.source, job.others + job.pieces):
            return False
        self.brought += pieces
        main, meant = option[0], job.options[0][0]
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
