"""Grow a batch of layouts piece by piece, from places that others propose, and keep those that rank best."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from heapq import merge
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..rooms.catalogue import Item, item_of
from ..rooms.programmes import Want
from ..rooms.room import Entity
from .draft import Draft
from .guides import stretched
from .lanes import Lanes
from .preferences import liking
from .spots import Spots

APART, ALIKE = 0.55, 0.9  # pieces that are nearer, and whose facings have a greater cosine, are in the same place
TRIES = 4  # places whose paths are checked, for each draft that is kept


class Places(NamedTuple):
    """Proposed places for one item, a row each."""

    item: Item
    lanes: Lanes
    along: np.ndarray
    low: np.ndarray  # the free span in which each lies
    high: np.ndarray
    doubt: np.ndarray  # points by which the proposer holds each to be worse than its favourite


class Option(NamedTuple):
    promise: float
    draft: Draft
    anchor: Entity
    liking: float
    doubt: float


Proposer = Callable[[list[Draft], int], Iterable[tuple[Draft, Places]]]  # for some drafts and one of their wants


def search(start: Draft, propose: Proposer, width: int, count: int) -> list[Draft]:
    """Up to `count` layouts that differ in their main pieces, the best first."""
    wants, todo = start.programme.wants, start.open
    major = max((k + 1 for k, i in enumerate(todo) if wants[i].is_major), default=0)
    (mains,) = _grow([[start]], todo[:major], propose, width)
    done = _grow([[main] for main in distinct(mains, count)], todo[major:], propose, 1)
    return sorted((draft for (draft,) in done), key=_final_rank)


def _final_rank(draft: Draft) -> float:
    return draft.doubt - draft.final_score


def distinct(drafts: list[Draft], count: int) -> list[Draft]:
    """The first drafts that hold as much as the very first and look different from one another."""
    kept = drafts[:1]
    for draft in drafts[1:]:
        if len(kept) < count and len(draft.lacking) <= len(kept[0].lacking) and all(_differ(draft, k) for k in kept):
            kept.append(draft)
    return kept


def _differ(a: Draft, b: Draft) -> bool:
    def same(p: Entity, q: Entity) -> bool:
        near = math.dist(p.center, q.center) < APART and math.cos(p.facing - q.facing) > ALIKE
        return near and p.category == q.category

    return any(not any(same(p, q) for q in b.floor.anchors) for p in a.floor.anchors)


def _grow(beams: list[list[Draft]], wants: list[int], propose: Proposer, width: int) -> list[list[Draft]]:
    """Each beam keeps its own best drafts. They grow in step, so that the proposer can work on all at once."""
    for index in wants:
        while growing := [draft for beam in beams for draft in beam if index in draft.open]:
            proposed = list(propose(growing, index))
            beams = [_grown(beam, index, [pair for pair in proposed if pair[0] in beam], width) for beam in beams]
    return beams


def _grown(drafts: list[Draft], index: int, proposed: list[tuple[Draft, Places]], width: int) -> list[Draft]:
    """The best drafts with one more piece, or none. Each has only so many children, which keeps the beam varied."""
    each = max(2, 2 * width // max(sum(index in draft.open for draft in drafts), 1))
    ranked = (_options(draft, index, places, each + 2) for draft, places in proposed)
    children: list[Draft] = []
    parents: list[Draft] = []
    for _, draft, anchor, liked, doubt in islice(merge(*ranked, key=lambda option: -option.promise), TRIES * width):
        if parents.count(draft) < each and (child := draft.plus(index, anchor, liked, doubt)):
            children.append(child)
            parents.append(draft)
            if len(children) == width:
                break
    pool = [*children, *(draft.without(index) for draft in drafts)]
    unique = {frozenset((e.category, e.center, e.size) for e in d.floor.anchors): d for d in pool}
    return sorted(unique.values(), key=lambda draft: draft.doubt - draft.score)[:width]


def _options(draft: Draft, index: int, places: Places, count: int) -> Iterator[Option]:
    """The best few places that differ from one another and improve the layout."""
    floor, walls, (item, lanes, along, low, high, doubt) = draft.floor, draft.floor.site.walls, places
    center = lanes.origins(item, walls) + walls.along[lanes.wall] * along[:, None]
    facing = lanes.facings(walls)
    liked = liking(Spots(floor, item, list(item.sizes), lanes.size, center, facing))
    gain = liked + np.array([draft.gain(index, item, size) for size in item.sizes])[lanes.size]
    gain -= doubt
    rank = np.where((gain > 0) | (index in draft.lacking and gain + doubt > 0), gain.round(6), -np.inf)
    for _ in range(count):
        if rank[best := int(rank.argmax())] == -np.inf:
            return
        (x, y), size = center[best].tolist(), item.sizes[lanes.size[best]]
        anchor = Entity(item.name, (x, y), size, float(facing[best]), item.z, ours=True)
        if item.casework:
            anchor = stretched(anchor, along[best], low[best], high[best])
        yield Option(draft.score - draft.doubt + rank[best], draft, anchor, float(liked[best]), float(doubt[best]))
        similar = (np.hypot(*(center - center[best]).T) < APART) & (np.cos(facing - facing[best]) > ALIKE)
        rank -= np.where(similar, np.where(lanes.size == lanes.size[best], np.inf, 1.0), 0)


def persist(start: Draft, propose: Proposer, width: int, count: int) -> list[Draft]:
    """`search`, and a wider one if that leaves a piece with nothing to look at, or leaves out an essential one.

    The latter begins with that piece, and takes the room for a small one.
    """
    found, wants = search(start, propose, width, count), start.programme.wants
    if found[0].lacking:
        first = [i for i in found[0].lacking if not item_of(wants[i].any[0]).fitted]
        start = Draft.of(start.floor.site.room, start.programme, cramped=True)
        reordered = replace(start, waiting=(*first, *(i for i in start.waiting if i not in first)))
        found += search(reordered, propose, 2 * width, count)
    elif any(wants[i].is_major and not found[0].counts[i] and _is_faced(wants[i], found[0]) for i in start.open):
        found += search(start, propose, 2 * width, count)
    return distinct(sorted(found, key=_final_rank), count)


def _is_faced(want: Want, draft: Draft) -> bool:
    """Would one of the draft's pieces like to face it, as a sofa does a TV?"""
    relations = (relation for piece in draft.floor.anchors for relation in item_of(piece.category).relations)
    return any(kind == "faces" and family in want.met_by for kind, family, _ in relations)
