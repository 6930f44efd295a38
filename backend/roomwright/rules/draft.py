"""A layout in the making: what it still wants, and what it is worth so far."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from ..rooms.catalogue import Item, item_of
from ..rooms.programmes import Programme
from ..rooms.room import Entity, Room, Size
from ..rooms.standards import rules
from .existing import completed
from .floor import Floor
from .geometry import area_of
from .groups import claim_of
from .paths import Paths
from .site import Site

ESSENTIAL = 20.0  # in points, as are the next; it outweighs any liking
LAST_RESORT, CROWDING, SQUEEZED_PIECE, SQUEEZED_DOORS = 12.0, 40.0, 0.6, 3.0
CROWDED = 0.33  # share of the floor under furniture
EASY = 0.18  # a path that is so much wider than it must be is walked without squeezing


@dataclass(frozen=True, eq=False)
class Draft:
    floor: Floor
    programme: Programme
    counts: tuple[int, ...]  # for each want
    waiting: tuple[int, ...]  # the wants that may still get pieces, in the order of placing
    points: float = 0.0
    doubt: float = 0.0  # the proposer's, which counts against the score in the ranking

    @staticmethod
    def of(room: Room, programme: Programme, cramped: bool = False) -> "Draft":
        """What the room's own furniture already provides is left as its owner chose it."""
        floor = completed(Floor.on(Site(room, cramped), room.entities), programme)
        counts = programme.counts(floor.entities)
        wants = programme.wants
        waiting = [i for i, want in enumerate(wants) if want.placed and (want.exact or counts[i] < max(want.least, 1))]
        if floor.units:  # the ends of an existing run go to what cannot do without them
            waiting.sort(key=lambda i: not (wants[i].least and wants[i].placed[0].fitted == "in run"))
        return Draft(floor, programme, counts, tuple(waiting))

    @cached_property
    def open(self) -> list[int]:
        """The wants that can take another piece."""
        return [i for i in self.waiting if self.counts[i] < self.programme.wants[i].most]

    @cached_property
    def lacking(self) -> list[int]:
        return [i for i, want in enumerate(self.programme.wants) if want.placed and self.counts[i] < want.least]

    def without(self, want: int) -> "Draft":
        return replace(self, waiting=tuple(i for i in self.waiting if i != want))

    def sizes(self, index: int, item: Item) -> list[int]:
        """The item's sizes that the want allows, and that bring no more pieces than it has room for."""
        want, room = self.programme.wants[index], self.programme.wants[index].most - self.counts[index]
        return [
            i
            for i, size in enumerate(item.sizes)
            if size[0] <= want.max_width and want.count(claim_of(item, size).parts) <= room
        ]

    def gain(self, index: int, item: Item, size: Size) -> float:
        """What a piece adds for a want, wherever it stands."""
        want = self.programme.wants[index]
        pieces = want.count(claim_of(item, size).parts)
        needed = min(pieces, max(want.least - self.counts[index], 0)) / max(want.least, 1)
        return want.worth * pieces + ESSENTIAL * needed - LAST_RESORT * (item.name in want.last_resort)

    def plus(self, index: int, anchor: Entity, liking: float, doubt: float = 0.0) -> "Draft | None":
        """With one more piece for a want; None if it cuts off a door or a piece."""
        floor = self.floor.place(anchor, self.programme.banned)
        if floor is None:
            return None
        item, counts = item_of(anchor.category), self.programme.counts(floor.entities)
        points = self.points + liking + self.gain(index, item, anchor.size)
        rest = self.without(index) if item.sole else self
        return replace(rest, floor=floor, counts=counts, points=points, doubt=self.doubt + doubt)

    @cached_property
    def score(self) -> float:
        built_in = sum(e.size[0] * e.size[1] for e in self.floor.anchors if item_of(e.category).fitted == "in run")
        covered = (area_of(self.floor.bodies) - built_in) / self.floor.site.area
        return self.points + self.floor.extras - CROWDING * max(covered - CROWDED, 0) ** 2

    @cached_property
    def final_score(self) -> float:
        """The score, less what can be reached only by squeezing past something."""
        floor = self.floor
        wide = Paths.of(floor.site, shapely.polygons(floor.bodies), rules().path + EASY)
        reached = wide.reached(shapely.buffer(np.array(floor.paths.targets, object), 0.05, quad_segs=1))
        return self.score - SQUEEZED_PIECE * int((~reached).sum()) - SQUEEZED_DOORS * (not wide.linked.all())
