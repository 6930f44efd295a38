"""The slow, thorough designer whose layouts the model learns: it tries every place that the rules allow."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from roomwright.rooms.catalogue import Item
from roomwright.rooms.programmes import Programme
from roomwright.rooms.room import Room
from roomwright.rules.draft import Draft
from roomwright.rules.finish import finish
from roomwright.rules.floor import LEAN, Floor
from roomwright.rules.guides import along_guides, offset_guides, wall_offsets
from roomwright.rules.lanes import Lanes, free_spans
from roomwright.rules.search import Places, persist

STEP = 0.45  # between positions tried off the guides
MOST_PLACES = 700


def design(room: Room, programme: Programme, rng: np.random.Generator, width: int = 8) -> Draft:
    return persist(Draft.of(room, programme), partial(_propose, rng), width, 2)[0]


def finished(room: Room) -> Room:
    """A designed room as it would be written to a file: with its companions, and its runs and groups in parts."""
    if not room.entities:
        return room
    floor = Floor.of(replace(room, entities=()))
    for anchor in room.entities:
        floor = floor.place(anchor) or floor
    return replace(room, entities=finish(floor, frozenset()))


def _propose(rng: np.random.Generator, drafts: list[Draft], index: int) -> Iterator[tuple[Draft, Places]]:
    return ((draft, places) for draft in drafts for places in _everywhere(rng, draft, index))


def _everywhere(rng: np.random.Generator, draft: Draft, index: int) -> Iterator[Places]:
    floor = draft.floor
    for item in draft.programme.wants[index].placed:
        lanes = _lanes(floor, item, draft.sizes(index, item))
        if not len(lanes.wall):
            continue
        lane, low, high = free_spans(floor, item, lanes)
        ends = np.stack([low, high, (low + high) / 2], 1)
        grid = low[:, None] + STEP * np.arange(1, 1 if item.casework else 9)
        tried = np.concatenate([ends, along_guides(floor, item)[lanes.wall[lane]], grid], 1)
        span, column = np.nonzero((tried >= low[:, None]) & (tried <= high[:, None]))
        # The shuffle breaks ties; places on guides come first.
        kept = np.argsort(rng.random(len(span)) + (column >= tried.shape[1] - grid.shape[1]))[:MOST_PLACES]
        if len(span := span[kept]):
            yield Places(item, lanes.take(lane[span]), tried[span, column[kept]], low[span], high[span], 0 * low[span])


def _lanes(floor: Floor, item: Item, sizes: list[int]) -> Lanes:
    site, walls = floor.site, floor.site.walls
    solid = np.flatnonzero(~walls.open & (walls.length > item.sizes[-1][0] / 2)).tolist()
    rows = [
        (s, w, t, offset) for s in sizes for w in solid for t in item.wall_turns for offset in wall_offsets(floor, item)
    ]
    if "free" in item.stands:
        long = [w for w in np.argsort(-walls.length)[:7].tolist() if walls.length[w] > 1.3]
        for size in sizes:
            guides, spare = offset_guides(floor, item, size), site.depths - item.sizes[size][1]
            for wall in long:
                gaps = np.concatenate([guides[wall], np.arange(0.75, 5.8, 0.375 if site.area < 30 else 0.625)])
                farthest = min(spare[wall] / 2 + 0.2 if item.symmetric else spare[wall], 5.8)
                rows += [(size, wall, 0, gap) for gap in np.unique(gaps[(gaps > LEAN) & (gaps < farthest)]).tolist()]
    return Lanes.of(rows)
