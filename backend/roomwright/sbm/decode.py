"""DDEP: sample where the next piece goes, under masks that rule out what cannot be.

A call of a head costs hardly more for many rows than for one, so each head is called once for all layouts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..rooms.catalogue import Item, trained_sizes
from ..rules.draft import Draft
from ..rules.floor import LEAN, Floor, Lanes
from ..rules.guides import along_guides, offset_guides, wall_offsets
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
ROUNDS = ((3, 3), (60, 6))  # choices to try for each lane wanted, and offsets for each; essentials get the second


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
    lane: np.ndarray  # of each free span
    low: np.ndarray
    high: np.ndarray


class Decoder:
    """Proposes places in one room."""

    def __init__(self, model: SBM, start: Draft, rng: np.random.Generator) -> None:
        self.model, self.rng = model, rng
        self.context = Context(model, start.floor.site.room, start.programme.name)

    def __call__(self, drafts: list[Draft], index: int) -> Iterator[tuple[Draft, Places]]:
        layouts = [draft.floor.anchors for draft in drafts]
        self.context.read(layouts)
        logits = self.model.heads.category(self.context.last(layouts)).double().numpy()
        asks = [ask for draft, row in zip(drafts, logits, strict=True) for ask in self._categories(draft, index, row)]
        found = self._places([ask for ask in asks if ask.count], *ROUNDS[0])
        # Drawing goes on to the end for an essential that has found no floor.
        served = {ask.draft for ask in found}
        found |= self._places([a for a in asks if index in a.draft.lacking and a.draft not in served], *ROUNDS[1])
        for ask, places in found.items():
            least = min(other.surprise for other in found if other.draft is ask.draft) * (index in ask.draft.lacking)
            doubt = self.model.config.trust * (places.doubt - places.doubt.min() + ask.surprise - least)
            yield ask.draft, places._replace(doubt=MOST_DOUBT * np.tanh(doubt / MOST_DOUBT))

    def _categories(self, draft: Draft, index: int, logits: np.ndarray) -> Iterator[Ask]:
        """Passing on is masked while the want is essential, and where the model does not know the programme."""
        number, wants = self.model.vocabulary.category, draft.programme.wants
        if not (own := {item: n for item in wants[index].placed if (n := number(item.name))}):
            return
        later = {number(item.name) or END for i in draft.open for item in wants[i].placed} | {END}
        insists = index in draft.lacking or draft.programme.own
        allowed = logits[[*own.values(), *(() if insists else sorted(later - {*own.values()}))]]
        surprise = allowed.max() - allowed
        odds = np.exp(-surprise / WARMTH)
        for item, draws, nats in zip(own, self.rng.multinomial(DRAWS, odds / odds.sum()), surprise, strict=False):
            count = max(2, round(LANES * (draws / DRAWS) ** 0.3)) if draws else 0
            yield Ask(draft, item, draft.sizes(index, item), count, nats)

    def _ranked(self, odds: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Samples without replacement along the last axis, by Gumbel noise. Masked entries come last."""
        return np.argsort(np.where(allowed, -odds / WARMTH - self.rng.gumbel(size=odds.shape), np.inf), -1)

    def _places(self, asks: list[Ask], tries: int, depth: int) -> dict[Ask, Places]:
        if not asks:
            return {}
        self._walls(asks)
        choices = {
            ask: np.unravel_index(ask.order[: tries * max(ask.count, 2)], ask.odds.shape)
            for ask in asks
            if len(ask.order)
        }
        free = {ask: chosen for ask, chosen in choices.items() if "free" in ask.item.stands}
        offsets = self.model.heads.offsets(self._lanes(free)).log_softmax(1).numpy() if free else np.empty(0)
        offsets_of = dict(zip(free, _split(offsets, [chosen[0] for chosen in free.values()]), strict=False))
        drawn = (self._offsets(ask, chosen, offsets_of.get(ask), depth) for ask, chosen in choices.items())
        stretches = [found for found in drawn if found]
        return self._along(stretches) if stretches else {}

    def _walls(self, asks: list[Ask]) -> None:
        heads, layouts = self.model.heads, [ask.draft.floor.anchors for ask in asks]
        categories = torch.tensor([self.model.vocabulary.category(ask.item.name) for ask in asks])
        queries, seen = heads.ask(self.context.last(layouts), categories), self.context.seen_by(layouts)
        wall, size, turn = (x.log_softmax(-1).numpy() for x in heads.walls(queries, self.context.wall_keys))
        for i, ask in enumerate(asks):
            ask.query, ask.seen = queries[i], seen[i]
            ask.odds = wall[i, :, None, None] + size[i][:, trained_sizes(ask.item), None] + turn[i, :, None]
            allowed = _allowed(ask.draft.floor, ask.item, ask.sizes).ravel()
            ask.order = self._ranked(ask.odds.ravel(), allowed)[: allowed.sum()]

    def _lanes(self, choices: dict[Ask, tuple[np.ndarray, ...]]) -> Lane:
        """For each ask's walls, sizes and turns."""
        wall, _, turn = (torch.from_numpy(np.concatenate(column)) for column in zip(*choices.values(), strict=True))
        extents = np.concatenate([np.array(ask.item.sizes, np.float32)[c[1], :2] for ask, c in choices.items()])
        owner = torch.from_numpy(np.arange(len(choices)).repeat([len(chosen[0]) for chosen in choices.values()]))
        query, seen = torch.stack([ask.query for ask in choices]), torch.stack([ask.seen for ask in choices])
        scene, walls = self.context.scene.take(seen[owner]), self.context.walls[wall]
        return self.model.heads.lane(query[owner], scene, wall, walls, torch.from_numpy(extents), turn)

    def _offsets(self, ask: Ask, choices: tuple, odds: np.ndarray | None, depth: int) -> Stretches | None:
        """`odds` (choices, BINS) are those of a piece that may stand free."""
        floor, item, (wall, size, turn) = ask.draft.floor, ask.item, choices
        leaning = wall_offsets(floor, item)
        if odds is None:
            rows = {(*choice, gap): 0.0 for choice in zip(size, wall, turn, strict=True) for gap in leaning}
        else:
            offsets = OFFSET_STEP * np.arange(BINS)
            spare = floor.site.farthest[wall] - np.array(item.sizes)[size, 1]
            allowed = (offsets > LEAN) & (offsets < spare[:, None]) & (turn == 0)[:, None]
            allowed[:, 0] = np.array([t in item.wall_turns for t in range(4)])[turn] & ~floor.site.walls.open[wall]
            guides = {s: offset_guides(floor, item, s) for s in set(size.tolist())}
            bins = self._ranked(odds, allowed)[:, :depth]
            row, column = np.take_along_axis(allowed, bins, 1).nonzero()
            bins, near = bins[row, column], np.array([guides[s][w] for s, w in zip(size, wall, strict=True)])
            rows = {}
            for i, drawn, gap in zip(row, bins, _snapped(offsets[bins], near[row], SNAP), strict=True):
                for offset in (gap,) if drawn else leaning:
                    rows.setdefault((size[i], wall[i], turn[i], offset), odds[i, drawn])
        if not rows:
            return None
        lanes = Lanes.of(list(rows))
        lane, low, high = floor.spans(item, lanes)
        kept = np.unique(lane)[: max(ask.count, 2) * (len(leaning) if odds is None else 2)]
        if not len(kept):
            return None
        lanes, spans = lanes.take(kept), lane <= kept[-1]
        odds = ask.odds[lanes.wall, lanes.size, lanes.turn] + np.array(list(rows.values()))[kept]
        return Stretches(ask, lanes, odds, kept.searchsorted(lane[spans]), low[spans], high[spans])

    def _along(self, stretches: list[Stretches]) -> dict[Ask, Places]:
        heads = self.model.heads
        lanes = Lanes(*map(np.concatenate, zip(*(s.lanes for s in stretches), strict=True)))
        described = self._lanes({s.ask: (s.lanes.wall, s.lanes.size, s.lanes.turn) for s in stretches})
        logits, placed = heads.positions(described, torch.from_numpy(lanes.offset).float())
        width, odds = self.context.tokenizer.walls.length[lanes.wall] / BINS, logits.log_softmax(1).numpy()

        starts = np.cumsum([0, *(len(s.odds) for s in stretches)])
        lane = np.concatenate([s.lane + start for s, start in zip(stretches, starts, strict=False)])
        low, high = np.concatenate([s.low for s in stretches]), np.concatenate([s.high for s in stretches])
        edges = width[lane, None] * np.arange(BINS)
        spans, bins = ((edges <= high[:, None]) & (edges + width[lane, None] >= low[:, None])).nonzero()
        span_at = np.full(odds.shape, -1)
        span_at[lane[spans], bins] = spans
        bins = self._ranked(odds, span_at >= 0)[:, :POSITIONS]
        row, column = (np.take_along_axis(span_at, bins, 1) >= 0).nonzero()
        bins = bins[row, column]
        low, high = low[span_at[row, bins]], high[span_at[row, bins]]
        residuals = heads.residuals(placed[torch.from_numpy(row)], torch.from_numpy(bins).float()).numpy()
        along = ((bins + residuals) * width[row]).clip(low, high)
        # By the metre, as bins are longer on a longer wall.
        surprise = np.log(width[row]) - odds[row, bins] - np.concatenate([s.odds for s in stretches])[row]

        found, ends = {}, row.searchsorted(starts)
        for (ask, *_), part in zip(stretches, map(slice, ends, ends[1:]), strict=True):
            if part.stop > part.start:
                chosen, a, b = lanes.take(row[part]), low[part], high[part]
                guides = np.column_stack([a, b, (a + b) / 2, along_guides(ask.draft.floor, ask.item)[chosen.wall]])
                guides[(guides < a[:, None]) | (guides > b[:, None])] = np.inf
                found[ask] = Places(ask.item, chosen, _snapped(along[part], guides, SNAP), a, b, surprise[part])
        return found


def _split(rows: np.ndarray, like: list[np.ndarray]) -> list[np.ndarray]:
    return np.split(rows, np.cumsum([len(part) for part in like], dtype=int))


def _allowed(floor: Floor, item: Item, sizes: list[int]) -> np.ndarray:
    """Which walls, sizes and turns are possible at all."""
    walls, extents = floor.site.walls, np.array(item.sizes)[:, [0, 1, 0, 1]]
    allowed = ~walls.open[:, None, None] & (walls.length[:, None, None] >= extents - LEAN)
    allowed &= [turn in item.wall_turns for turn in range(4)]
    allowed[..., 0] |= "free" in item.stands
    return allowed & np.array([size in sizes for size in range(len(extents))])[:, None]


def _snapped(values: np.ndarray, guides: np.ndarray, reach: float) -> np.ndarray:
    """Each value (n,), or the nearest of its guides (n, m) where one is within reach."""
    nearest = guides[np.arange(len(values)), np.abs(guides - values[:, None]).argmin(1)]
    return np.where(np.abs(nearest - values) <= reach, nearest, values.round(2))
