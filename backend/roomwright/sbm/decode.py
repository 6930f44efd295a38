"""DDEP: sample where the next piece goes, under masks that rule out what cannot be.

A call of a head costs hardly more for many rows than for one, so each head is called once for all layouts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..rooms.catalogue import Item, stand_in
from ..rooms.walls import Walls
from ..rules.draft import Draft
from ..rules.floor import LEAN
from ..rules.guides import along_guides, offset_guides, wall_offsets
from ..rules.lanes import Lanes, Spans, free_spans
from ..rules.search import Places
from .context import Context
from .heads import BINS, OFFSET_STEP, Lane
from .model import SBM
from .vocabulary import END

DRAWS = 12  # of the category, for each layout and step
LANES, POSITIONS = 7, 4  # samples for a category that was drawn: walls with size and turn, and positions at each
WARMTH = 1.5  # above 1, samples stray further from the model's favourite, which leaves the rules more to choose from
SNAP = 0.12  # a sample moves at most this far to reach a guide or a flush end
MOST_DOUBT = 12.0  # points for one piece: less than an essential is worth


class Round(NamedTuple):
    tries: int  # choices to try for each lane wanted
    depth: int  # offsets for each choice


USUAL, THOROUGH = Round(3, 3), Round(60, 6)


class Choices(NamedTuple):
    wall: np.ndarray
    size: np.ndarray
    turn: np.ndarray


@dataclass(eq=False)
class Ask:
    """One piece for one layout."""

    draft: Draft
    item: Item
    sizes: list[int]
    count: int  # how many lanes to sample
    surprise: float  # in nats, beside the likeliest category
    query: Tensor = field(init=False)  # (width,)
    seen: Tensor = field(init=False)  # (T,)
    odds: np.ndarray = field(init=False)  # log-probabilities (walls, sizes, turns)
    order: np.ndarray = field(init=False)  # the possible ones of those, flat, as drawn


class Stretches(NamedTuple):
    """The lanes that were drawn and have free floor."""

    ask: Ask
    lanes: Lanes
    odds: np.ndarray  # a log-probability for each
    spans: Spans


class Decoder:
    """Proposes places in one room."""

    def __init__(self, model: SBM, start: Draft, rng: np.random.Generator) -> None:
        self.model, self.rng, self.walls = model, rng, start.floor.site.walls
        self.context = Context(model, start.floor.site.room, start.programme.name)
        self._trained, self._category = tuple(model.vocabulary.categories), cache(model.vocabulary.category)

    def __call__(self, drafts: list[Draft], index: int) -> Iterator[tuple[Draft, Places]]:
        layouts = [draft.floor.anchors for draft in drafts]
        self.context.read(layouts)
        logits = self.model.heads.category(self.context.last(layouts)).double().numpy()
        asks = [ask for draft, row in zip(drafts, logits, strict=True) for ask in self._categories(draft, index, row)]
        found = self._places([ask for ask in asks if ask.count], USUAL)
        # Drawing goes on to the end for an essential that has found no floor.
        served = {ask.draft for ask in found}
        found |= self._places([a for a in asks if index in a.draft.lacking and a.draft not in served], THOROUGH)
        for ask, places in found.items():
            least = min(other.surprise for other in found if other.draft is ask.draft) * (index in ask.draft.lacking)
            doubt = self.model.config.trust * (places.doubt - places.doubt.min() + ask.surprise - least)
            yield ask.draft, places._replace(doubt=MOST_DOUBT * np.tanh(doubt / MOST_DOUBT))

    def _categories(self, draft: Draft, index: int, logits: np.ndarray) -> Iterator[Ask]:
        """Passing on is masked while the want is essential, and where the model has not learned the want."""
        wants, items = draft.programme.wants, draft.programme.wants[index].placed
        own = [self._category(item.name) for item in items]
        later = {self._category(item.name) for i in draft.open for item in wants[i].placed} | {END}
        new = np.array([item.name not in self._trained for item in items])
        insists = index in draft.lacking or draft.programme.own or new.any()
        allowed = logits[[*own, *(() if insists else sorted(later - {*own}))]]
        surprise = allowed.max() - allowed
        surprise[: len(own)][new] = 0
        odds = np.exp(-surprise / WARMTH)
        for item, draws, nats in zip(items, self.rng.multinomial(DRAWS, odds / odds.sum()), surprise, strict=False):
            count = max(2, round(LANES * (draws / DRAWS) ** 0.3)) if draws else 0
            yield Ask(draft, item, draft.sizes(index, item), count, nats)

    def _ranked(self, odds: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Samples without replacement along the last axis, by Gumbel noise. Masked entries come last."""
        return np.argsort(np.where(allowed, -odds / WARMTH - self.rng.gumbel(size=odds.shape), np.inf), -1)

    def _drawn(self, odds: np.ndarray, allowed: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to so many allowed bins of each row: their rows, and the bins."""
        bins = self._ranked(odds, allowed)[:, :count]
        row, column = np.take_along_axis(allowed, bins, 1).nonzero()
        return row, bins[row, column]

    def _places(self, asks: list[Ask], effort: Round) -> dict[Ask, Places]:
        if not asks:
            return {}
        self._walls(asks)
        choices = {
            ask: Choices(*np.unravel_index(ask.order[: effort.tries * max(ask.count, 2)], ask.odds.shape))
            for ask in asks
            if len(ask.order)
        }
        offsets = self._offset_odds({ask: chosen for ask, chosen in choices.items() if "free" in ask.item.stands})
        drawn = (self._stretches(ask, chosen, offsets.get(ask), effort.depth) for ask, chosen in choices.items())
        stretches = [found for found in drawn if found]
        return self._along(stretches) if stretches else {}

    def _walls(self, asks: list[Ask]) -> None:
        heads, layouts = self.model.heads, [ask.draft.floor.anchors for ask in asks]
        categories = torch.tensor([self._category(ask.item.name) for ask in asks])
        queries, seen = heads.ask(self.context.last(layouts), categories), self.context.seen_by(layouts)
        wall, size, turn = (x.log_softmax(-1).numpy() for x in heads.walls(queries, self.context.wall_keys))
        for i, ask in enumerate(asks):
            ask.query, ask.seen = queries[i], seen[i]
            sizes = _learned_sizes(ask.item, self._trained)
            ask.odds = wall[i, :, None, None] + size[i][:, sizes, None] + turn[i, :, None]
            allowed = _allowed(self.walls, ask.item, tuple(ask.sizes))
            ask.order = self._ranked(ask.odds.ravel(), allowed)[: allowed.sum()]

    def _described(self, choices: dict[Ask, Choices]) -> Lane:
        wall, _, turn = (torch.from_numpy(np.concatenate(column)) for column in zip(*choices.values(), strict=True))
        extents = np.concatenate([ask.item.extents[chosen.size] for ask, chosen in choices.items()], dtype=np.float32)
        owner = torch.from_numpy(np.arange(len(choices)).repeat([len(chosen.wall) for chosen in choices.values()]))
        query, seen = torch.stack([ask.query for ask in choices]), torch.stack([ask.seen for ask in choices])
        scene, walls = self.context.scene.take(seen[owner]), self.context.walls[wall]
        return self.model.heads.lane(query[owner], scene, wall, walls, torch.from_numpy(extents), turn)

    def _offset_odds(self, choices: dict[Ask, Choices]) -> dict[Ask, np.ndarray]:
        """Log-probabilities (choices, BINS)."""
        if not choices:
            return {}
        odds = self.model.heads.offsets(self._described(choices)).log_softmax(1).numpy()
        return dict(zip(choices, np.split(odds, _starts([c.wall for c in choices.values()])[1:-1]), strict=True))

    def _stretches(self, ask: Ask, chosen: Choices, odds: np.ndarray | None, depth: int) -> Stretches | None:
        """`odds` are those of the offsets, for a piece that may stand free."""
        floor, item = ask.draft.floor, ask.item
        leaning = wall_offsets(floor, item)
        if odds is None:
            rows = {(size, wall, turn, gap): 0.0 for wall, size, turn in zip(*chosen, strict=True) for gap in leaning}
        elif not (rows := self._offsets(ask, chosen, odds, depth)):
            return None
        lanes = Lanes.of(list(rows))
        lane, low, high = free_spans(floor, item, lanes)
        kept = np.unique(lane)[: max(ask.count, 2) * (len(leaning) if odds is None else 2)]
        if not len(kept):
            return None
        lanes, spans = lanes.take(kept), lane <= kept[-1]
        odds = ask.odds[lanes.wall, lanes.size, lanes.turn] + np.array(list(rows.values()))[kept]
        return Stretches(ask, lanes, odds, Spans(kept.searchsorted(lane[spans]), low[spans], high[spans]))

    def _offsets(self, ask: Ask, chosen: Choices, odds: np.ndarray, depth: int) -> dict[tuple, float]:
        """Lanes as rows, each with the log-probability of its offset. The first bin is against the wall."""
        floor, item, (wall, size, turn) = ask.draft.floor, ask.item, chosen
        offsets, leaning = OFFSET_STEP * np.arange(BINS), wall_offsets(floor, item)
        spare = floor.site.farthest[wall] - item.extents[size, 1]
        allowed = (offsets > LEAN) & (offsets < spare[:, None]) & (turn == 0)[:, None]
        allowed[:, 0] = _turns(item)[turn] & ~self.walls.open[wall]
        guides = {s: offset_guides(floor, item, s) for s in set(size.tolist())}
        near = np.array([guides[s][w] for s, w in zip(size, wall, strict=True)])
        row, bins = self._drawn(odds, allowed, depth)
        rows: dict[tuple, float] = {}
        for i, drawn, gap in zip(row, bins, _snapped(offsets[bins], near[row]), strict=True):
            for offset in (gap,) if drawn else leaning:
                rows.setdefault((size[i], wall[i], turn[i], offset), odds[i, drawn])
        return rows

    def _along(self, stretches: list[Stretches]) -> dict[Ask, Places]:
        heads, starts = self.model.heads, _starts([s.odds for s in stretches])
        lanes = Lanes(*map(np.concatenate, zip(*(s.lanes for s in stretches), strict=True)))
        numbered = (s.spans._replace(lane=s.spans.lane + first) for s, first in zip(stretches, starts, strict=False))
        spans = Spans(*map(np.concatenate, zip(*numbered, strict=True)))
        described = self._described({s.ask: Choices(s.lanes.wall, s.lanes.size, s.lanes.turn) for s in stretches})
        logits, placed = heads.positions(described, torch.from_numpy(lanes.offset).float())
        width, odds = self.walls.length[lanes.wall] / BINS, logits.log_softmax(1).numpy()

        span_at = _spans_by_bin(spans, width)
        row, bins = self._drawn(odds, span_at >= 0, POSITIONS)
        low, high = spans.low[span_at[row, bins]], spans.high[span_at[row, bins]]
        residuals = heads.residuals(placed[torch.from_numpy(row)], torch.from_numpy(bins).float()).numpy()
        along = ((bins + residuals) * width[row]).clip(low, high)
        # By the metre, as bins are longer on a longer wall.
        surprise = np.log(width[row]) - odds[row, bins] - np.concatenate([s.odds for s in stretches])[row]

        ends = row.searchsorted(starts)
        return {
            ask: _guided(ask.draft, Places(ask.item, lanes.take(row[i]), along[i], low[i], high[i], surprise[i]))
            for (ask, *_), i in zip(stretches, map(slice, ends, ends[1:]), strict=True)
            if i.stop > i.start
        }


@lru_cache(maxsize=1024)
def _learned_sizes(item: Item, trained: tuple[str, ...]) -> list[int]:
    """For each of its sizes, the nearest that the weights know, of the piece itself or of one that stands in for it."""
    return list(map(stand_in(item, trained).nearest_size, item.sizes))


def _starts(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Where each part begins once they are joined, and where the last ends."""
    return np.cumsum([0, *map(len, parts)])


def _turns(item: Item) -> np.ndarray:
    return np.array([turn in item.wall_turns for turn in range(4)])


@lru_cache(maxsize=64)
def _allowed(walls: Walls, item: Item, sizes: tuple[int, ...]) -> np.ndarray:
    """Which walls, sizes and turns are possible at all, flat."""
    long_enough = np.where(walls.curved, np.inf, walls.length)[:, None, None] >= item.extents[:, [0, 1, 0, 1]] - LEAN
    allowed = ~walls.open[:, None, None] & long_enough & _turns(item)
    allowed[..., 0] |= "free" in item.stands
    return (allowed & np.array([size in sizes for size in range(len(item.sizes))])[:, None]).ravel()


def _spans_by_bin(spans: Spans, width: np.ndarray) -> np.ndarray:
    """For each lane and each bin of that width, the row of a span that meets it, or -1."""
    edges = width[spans.lane, None] * np.arange(BINS)
    rows, bins = ((edges <= spans.high[:, None]) & (edges + width[spans.lane, None] >= spans.low[:, None])).nonzero()
    found = np.full((len(width), BINS), -1)
    found[spans.lane[rows], bins] = rows
    return found


def _guided(draft: Draft, places: Places) -> Places:
    """Snapped to the ends and the middle of their spans, and to the guides within those."""
    item, lanes, along, low, high, _ = places
    guides = np.column_stack([low, high, (low + high) / 2, along_guides(draft.floor, item)[lanes.wall]])
    guides[(guides < low[:, None]) | (guides > high[:, None])] = np.inf
    return places._replace(along=_snapped(along, guides))


def _snapped(values: np.ndarray, guides: np.ndarray) -> np.ndarray:
    """Each value (n,), or the nearest of its guides (n, m) where one is within reach."""
    nearest = guides[np.arange(len(values)), np.abs(guides - values[:, None]).argmin(1)]
    return np.where(np.abs(nearest - values) <= SNAP, nearest, values.round(2))
