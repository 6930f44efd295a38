"""From a room to its best layouts: DDEP proposes, the rules rank."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..rooms.catalogue import own_sizes
from ..rooms.frame import own_frame
from ..rooms.programmes import Programme, Want
from ..rooms.room import Entity, Layout, Room
from ..rooms.standards import in_force
from ..rules.draft import Draft
from ..rules.finish import finish
from ..rules.search import persist
from ..rules.zones import stalls_of, zones_of
from .decode import Decoder
from .model import SBM, one_thread

WIDTH, PART_WIDTH = 4, 2  # layouts grown side by side: for a room, and for each of its zones or stalls
LAYOUTS = 3  # the best and its alternatives


class Furnisher:
    """Holds the weights, and remembers rooms so that a building's repeated ones are laid out once."""

    def __init__(self, model: SBM, width: int = WIDTH) -> None:
        self.model, self.width = model, width
        self._remembered = lru_cache(maxsize=256)(self._decode)

    def layouts(self, room: Room, programme: Programme, seed: int = 0) -> list[Layout]:
        """The best first. They depend on the room's shape and contents, not on where or how it lies in the world."""
        frame = own_frame(room)
        local = frame.room(room)
        stalled = self._in_stalls(local, programme, seed)
        local = replace(local, entities=(*local.entities, *stalled))
        zoned = room.area > programme.zone_area
        drafts = [self._zoned(local, programme, seed)] if zoned else self._drafts(local, programme, seed, LAYOUTS)
        return [
            Layout(
                tuple(map(frame.to_world, (*stalled, *finish(draft.floor, programme.banned)))),
                draft.final_score,
                programme.missing(draft.floor.entities) + draft.floor.paths.missing,
                draft.doubt,
            )
            for draft in drafts
        ]

    def _anchors(self, part: Room, programme: Programme, seed: int) -> list[Entity]:
        frame = own_frame(part)
        return list(map(frame.to_world, self._drafts(frame.room(part), programme, seed, 1)[0].floor.anchors))

    def _in_stalls(self, room: Room, programme: Programme, seed: int) -> list[Entity]:
        """Where the architect has drawn the stalls, each gets its toilet and the room gets no more."""
        if not any("toilet" in want.any for want in programme.wants):
            return []
        alone = Programme("toilet", (Want(("toilet",), 1, 1),))
        return [toilet for stall in stalls_of(room) for toilet in self._anchors(stall, alone, seed)]

    def _drafts(self, room: Room, programme: Programme, seed: int, count: int) -> list[Draft]:
        return self._remembered(room, programme, seed, count, own_sizes.get(), in_force.get())

    def _decode(self, room: Room, programme: Programme, seed: int, count: int, *_: object) -> list[Draft]:
        start = Draft.of(room, programme)
        width = self.width if count > 1 else min(self.width, PART_WIDTH)
        with one_thread():
            return persist(start, Decoder(self.model, start, np.random.default_rng(seed)), width, count)

    def _zoned(self, room: Room, programme: Programme, seed: int) -> Draft:
        """Each zone is laid out alone; its pieces are then checked against the whole room."""
        whole = Draft.of(room, programme)
        for zone in zones_of(room, programme.zone_area):
            for anchor in self._anchors(zone, programme.for_zone(zone.area, room.area, whole.floor.entities), seed):
                whole = whole.adopt(anchor)
        return whole
