"""DDEP: sample where the next piece goes, under masks that rule out what cannot be."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..rooms.catalogue import Item
from ..rooms.room import Entity
from ..rules.draft import Draft
from ..rules.floor import LEAN, Floor, Lanes
from ..rules.guides import along_guides, offset_guides, wall_offsets
from ..rules.search import Places
from .backbone import stacked
from .heads import BINS, MOST_SIZES, OFFSET_STEP, Lane, Scene
from .model import SBM
from .tokens import FIRST_WALL, KINDS, Tokenizer, Tokens
from .vocabulary import END

DRAWS = 12  # of the category, for each layout and step
LANES, POSITIONS = 6, 3  # samples for a category that was drawn: walls with size and turn, and positions at each
MOST_DOUBT = 12.0  # points for one piece: less than an essential is worth
SNAP = 0.12  # a sample moves at most this far to reach a guide or a flush end


class State(NamedTuple):
    """The network after a room and some pieces."""

    hidden: Tensor  # (1, width)
    cache: Tensor  # (layers, 2, 1, heads, T, head width)
    scene: Scene


class Decoder:
    """Proposes places in one room. Layouts with the same first pieces share their keys and values."""

    def __init__(self, model: SBM, start: Draft, rng: np.random.Generator) -> None:
        self.model, self.rng = model, rng
        self.tokenizer = Tokenizer(start.floor.site.room, model.vocabulary)
        envelope = self.tokenizer.envelope(start.programme.name)
        hidden, rooms = self._read([envelope], 0, [])
        self.walls = hidden[0, FIRST_WALL : FIRST_WALL + len(self.tokenizer.walls)]
        self.wall_keys = model.heads.wall_key(self.walls)[None]
        self.states = {tuple[Entity, ...](): self._read([self.tokenizer.start()], 1, rooms)[1][0]}

    def _read(self, tokens: list[Tokens], step: int, before: list[State]) -> tuple[Tensor, list[State]]:
        """Several layouts of one length at once, which takes hardly longer than one."""
        labels, values, corners = (torch.from_numpy(np.stack(column)) for column in zip(*tokens, strict=True))
        x = self.model.embed(labels.flatten(0, 1), values.flatten(0, 1), torch.tensor([step]))
        past = torch.cat([state.cache for state in before], 2) if before else None
        hidden, pairs = self.model.backbone(x.unflatten(0, labels.shape[:2]), cache=past)
        scene = Scene(self.model.heads.keys(hidden), corners, labels[..., 0] >= KINDS.index("wall"))
        if before:
            seen = map(torch.cat, zip(*(state.scene for state in before), strict=True))
            scene = Scene(*(torch.cat(pair, 1) for pair in zip(seen, scene, strict=True)))
        cache, rows = stacked(pairs), [slice(i, i + 1) for i in range(len(tokens))]
        return hidden, [State(hidden[row, -1], cache[:, :, row], scene.take(row)) for row in rows]

    def _advance(self, layouts: Iterable[tuple[Entity, ...]]) -> None:
        """Make sure of each layout's state."""
        new = sorted(
            dict.fromkeys(a[:n] for a in layouts for n in range(1, len(a) + 1) if a[:n] not in self.states), key=len
        )
        for length, group in groupby(new, len):
            alike = list(group)
            tokens, before = [self.tokenizer.entity(a[-1]) for a in alike], [self.states[a[:-1]] for a in alike]
            self.states.update(zip(alike, self._read(tokens, length + 1, before)[1], strict=True))

    def __call__(self, drafts: list[Draft], index: int) -> Iterator[tuple[Draft, Places]]:
        self._advance(draft.floor.anchors for draft in drafts)
        return ((draft, places) for draft in drafts for places in self._propose(draft, index))

    def _propose(self, draft: Draft, index: int) -> Iterator[Places]:
        state, needed = self.states[draft.floor.anchors], index in draft.lacking
        found: list[Places] = []
        for item, draws, surprise in self._categories(state, draft, index):
            if draws or (needed and not found):
                share = max(2, round(LANES * (draws / DRAWS) ** 0.3))
                if places := self._places(state, draft.floor, item, draft.sizes(index, item), share, needed):
                    found.append(places._replace(doubt=places.doubt - places.doubt.min() + surprise))
        least = min((places.doubt.min() for places in found), default=0) * needed
        for places in found:
            doubt = self.model.config.trust * (places.doubt - least)
            yield places._replace(doubt=MOST_DOUBT * np.tanh(doubt / MOST_DOUBT))

    def _categories(self, state: State, draft: Draft, index: int) -> list[tuple[Item, int, float]]:
        """How often each of a want's pieces is drawn, and how many nats less likely it is than the likeliest choice.

        Passing on is masked while the want is essential.
        """
        number, wants = self.model.vocabulary.category, draft.programme.wants
        own = {item: n for item in wants[index].placed if (n := number(item.name))}
        later = {number(item.name) or END for i in draft.open for item in wants[i].placed} | {END}
        allowed = [*own.values(), *(() if index in draft.lacking else sorted(later - {*own.values()}))]
        if not own:
            return []
        odds = self.model.heads.category(state.hidden)[0, allowed].double().softmax(0).numpy()
        draws, surprise = self.rng.multinomial(DRAWS, odds).tolist(), np.log(odds.max() / odds).tolist()
        return sorted(zip(own, draws, surprise, strict=False), key=lambda row: -row[1])

    def _ranked(self, logits: np.ndarray) -> np.ndarray:
        """Samples without replacement along the last axis, by Gumbel noise. Masked entries come last."""
        return np.argsort(-(logits + self.rng.gumbel(size=logits.shape)), -1)

    def _places(
        self, state: State, floor: Floor, item: Item, sizes: list[int], count: int, needed: bool
    ) -> Places | None:
        heads, category = self.model.heads, self.model.vocabulary.category(item.name)
        query = heads.ask(state.hidden, torch.tensor([category]))
        wall, size, turn = (x[0].log_softmax(-1).numpy() for x in heads.walls(query, self.wall_keys))
        logits = wall[:, None, None] + size[:, :, None] + turn[:, None]  # (walls, sizes, turns)
        allowed = _allowed(floor, item, sizes)
        order = self._ranked(np.where(allowed, logits, -np.inf).ravel())[: allowed.sum()]
        # Drawing goes on past samples that find no floor: a little for an extra, to the end for an essential.
        for first, last, depth in ((0, 2 * count, 2), (0, 8 * count, 6), (8 * count, 400, 6))[: 3 if needed else 1]:
            if len(rows := order[first:last]):
                choices = np.unravel_index(rows, logits.shape)
                if places := self._along(state, query, floor, item, choices, depth, count):
                    size_, wall_, turn_, _ = places.lanes
                    return places._replace(doubt=places.doubt - logits[wall_, size_, turn_])
        return None

    def _lane(
        self, state: State, query: Tensor, item: Item, wall: np.ndarray, size: np.ndarray, turn: np.ndarray
    ) -> Lane:
        same, walls = torch.zeros(len(wall), dtype=torch.long), torch.from_numpy(wall)
        extents = torch.from_numpy(np.array(item.sizes, np.float32)[size, :2])
        scene = state.scene.take(same)
        return self.model.heads.lane(query[same], scene, walls, self.walls[walls], extents, torch.from_numpy(turn))

    def _offsets(self, state: State, query: Tensor, floor: Floor, item: Item, choices: tuple, depth: int) -> Lanes:
        """The lanes of each choice of wall, size and turn, in the order drawn."""
        wall, size, turn = choices
        leaning = wall_offsets(floor, item)
        if "free" not in item.stands:
            return Lanes.of([(*choice, gap) for choice in zip(size, wall, turn, strict=True) for gap in leaning])
        logits = self.model.heads.offsets(self._lane(state, query, item, *choices)).log_softmax(1).numpy()
        offsets = OFFSET_STEP * np.arange(BINS)
        spare = floor.site.farthest[wall] - np.array(item.sizes)[size, 1]
        allowed = (offsets > LEAN) & (offsets < spare[:, None]) & (turn == 0)[:, None]
        allowed[:, 0] = np.isin(turn, item.wall_turns) & ~floor.site.walls.open[wall]
        guides = {s: offset_guides(floor, item, s) for s in set(size.tolist())}
        rows = []
        for row, bins in enumerate(self._ranked(np.where(allowed, logits, -np.inf))[:, :depth]):
            for drawn in bins[allowed[row, bins]]:
                gaps = _snapped(offsets[drawn, None], guides[size[row]][wall[row]][None], SNAP) if drawn else leaning
                rows += [(size[row], wall[row], turn[row], gap) for gap in gaps]
        return Lanes.of(list(dict.fromkeys(rows)))

    def _along(
        self, state: State, query: Tensor, floor: Floor, item: Item, choices: tuple, depth: int, count: int
    ) -> Places | None:
        lanes = self._offsets(state, query, floor, item, choices, depth)
        if not len(lanes.wall):
            return None
        lane, low, high = floor.spans(item, lanes)
        kept = np.unique(lane)[: count * (2 if "free" in item.stands else len(wall_offsets(floor, item)))]
        if not len(kept):
            return None
        chosen, heads = lanes.take(kept), self.model.heads
        described = self._lane(state, query, item, chosen.wall, chosen.size, chosen.turn)
        logits, placed = heads.positions(described, torch.from_numpy(chosen.offset).float())
        width = floor.site.walls.length[chosen.wall] / BINS
        edges = width[:, None, None] * np.arange(BINS)[:, None]
        meets = (
            (lane == kept[:, None, None]) & (edges <= high) & (edges + width[:, None, None] >= low)
        )  # lane, bin, span
        free = meets.any(2)
        bins = self._ranked(np.where(free, logits.numpy(), -np.inf))[:, :POSITIONS].ravel()
        row = np.arange(len(kept)).repeat(POSITIONS)
        row, bins = row[free[row, bins]], bins[free[row, bins]]
        if not len(row):
            return None
        span = meets[row, bins].argmax(1)
        low, high = low[span], high[span]
        along = ((bins + heads.residuals(placed[row], torch.from_numpy(bins).float()).numpy()) * width[row]).clip(
            low, high
        )
        guides = np.c_[low, high, (low + high) / 2, along_guides(floor, item)[chosen.wall[row]]]
        guides[(guides < low[:, None]) | (guides > high[:, None])] = np.inf
        surprise = np.log(width[row]) - logits.log_softmax(1).numpy()[row, bins]  # by the metre, as walls differ
        if "free" in item.stands:
            gap = np.rint(chosen.offset / OFFSET_STEP * (chosen.offset > LEAN)).astype(int).clip(0, BINS - 1)
            surprise -= heads.offsets(described).log_softmax(1).numpy()[row, gap[row]]
        return Places(item, chosen.take(row), _snapped(along, guides, SNAP), low, high, surprise)


def _allowed(floor: Floor, item: Item, sizes: list[int]) -> np.ndarray:
    """Which walls, sizes and turns are possible at all."""
    walls, free = floor.site.walls, "free" in item.stands
    allowed = np.zeros((len(walls), MOST_SIZES, 4), bool)
    for size in (s for s in sizes if s < MOST_SIZES):
        for turn in {*item.wall_turns, *[0] * free}:
            leans = ~walls.open & (walls.length >= item.sizes[size][turn % 2] - LEAN)
            allowed[:, size, turn] = leans | (free and turn == 0)
    return allowed


def _snapped(values: np.ndarray, guides: np.ndarray, reach: float) -> np.ndarray:
    """Each value (n,), or the nearest of its guides (n, m) where one is within reach."""
    nearest = guides[np.arange(len(values)), np.abs(guides - values[:, None]).argmin(1)]
    return np.where(np.abs(nearest - values) <= reach, nearest, values.round(2))
