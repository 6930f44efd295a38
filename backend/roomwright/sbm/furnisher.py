"""From a room to its best layouts: DDEP proposes, the rules rank."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..rooms.catalogue import own_sizes
from ..rooms.frame import Frame, own_frame
from ..rooms.programmes import Programme, Want
from ..rooms.room import Entity, Layout, Room
from ..rooms.standards import following, in_force, rules
from ..rules.draft import Draft
from ..rules.existing import completed
from ..rules.finish import finish
from ..rules.floor import Floor
from ..rules.search import persist, search
from ..rules.zones import stalls_of, zones_of
from .decode import Decoder
from .model import SBM, one_thread


class Effort(NamedTuple):
    width: int  # layouts grown side by side
    layouts: int  # the best and its alternatives
    persists: bool  # tries again for an essential that was left out


ROOM, STALL = Effort(4, 3, True), Effort(2, 1, True)
ZONE = Effort(2, 1, False)  # another zone may have room for it
TINY = 2.0  # m2


class Furnisher:
    """Holds the weights, and remembers rooms so that a building's repeated ones are laid out once."""

    def __init__(self, model: SBM, width: int = ROOM.width) -> None:
        self.model, self.width = model, width
        self._remembered = lru_cache(maxsize=256)(self._decode)

    def layouts(self, room: Room, programme: Programme, seed: int = 0) -> list[Layout]:
        """The best first. They depend on the room's shape and contents, not on where or how it lies in the world."""
        frame = own_frame(room)
        local = frame.room(room)
        stalled = self._in_stalls(local, programme, seed)
        local = replace(local, entities=(*local.entities, *stalled))
        if room.area > programme.zone_area:
            found = [self._zoned(local, programme, seed)]
        else:
            found = self._whole(local, programme, seed)
        return [_to_world(replace(layout, entities=(*stalled, *layout.entities)), frame) for layout in found]

    def _whole(self, room: Room, programme: Programme, seed: int) -> list[Layout]:
        """A WC of about 1 m² has no room for the usual clearances, but is no WC without its toilet."""
        effort = ROOM._replace(width=self.width)
        found = self._layouts(room, programme, seed, effort)
        if "toilet" not in found[0].missing or room.area > TINY or rules().squeeze == 1:
            return found
        with following(in_force.get().squeezed):
            squeezed = self._layouts(room, programme.afresh(), seed, effort)
        return found if "toilet" in squeezed[0].missing else squeezed

    def _in_stalls(self, room: Room, programme: Programme, seed: int) -> list[Entity]:
        """Where the architect has drawn the stalls, each gets its toilet and the room gets no more."""
        if not any("toilet" in want.any for want in programme.wants):
            return []
        alone = Programme("toilet", (Want(("toilet",), 1, 1),))
        return [toilet for stall in stalls_of(room) for toilet in self._part(stall, alone, seed, STALL).entities]

    def _zoned(self, room: Room, programme: Programme, seed: int) -> Layout:
        """A zone's pieces keep within it and leave its aisles joined, so no zone need be checked against another."""
        floor = completed(Floor.of(room), programme)
        pieces, score, doubt = list(floor.pieces), 0.0, 0.0
        found = counts = np.array(programme.counts(floor.entities), int)
        for zone in zones_of(floor.site, floor.entities, programme.zone_area):
            layout = self._part(zone, programme.for_zone(zone, room.area, found, counts), seed, ZONE)
            pieces += layout.entities
            counts = counts + programme.counts(layout.entities)
            score, doubt = score + layout.score, doubt + layout.doubt
        missing = programme.missing((*room.entities, *pieces)) + floor.paths.missing
        return Layout(tuple(pieces), score, missing, doubt)

    def _part(self, part: Room, programme: Programme, seed: int, effort: Effort) -> Layout:
        frame = own_frame(part)
        return _to_world(self._layouts(frame.room(part), programme, seed, effort)[0], frame)

    def _layouts(self, room: Room, programme: Programme, seed: int, effort: Effort) -> list[Layout]:
        return self._remembered(room, programme, seed, effort, own_sizes.get(), in_force.get())

    def _decode(self, room: Room, programme: Programme, seed: int, effort: Effort, *_: object) -> list[Layout]:
        start, grow = Draft.of(room, programme), persist if effort.persists else search
        with one_thread():
            drafts = grow(start, Decoder(self.model, start, np.random.default_rng(seed)), effort.width, effort.layouts)
        return [
            Layout(
                finish(draft.floor, programme.banned),
                draft.final_score,
                programme.missing(draft.floor.entities) + draft.floor.paths.missing,
                draft.doubt,
            )
            for draft in drafts
        ]


def _to_world(layout: Layout, frame: Frame) -> Layout:
    return replace(layout, entities=tuple(map(frame.to_world, layout.entities)))
