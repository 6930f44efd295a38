"""The network's reading of one room, and of every layout that is being grown in it."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from ..rooms.room import Entity, Room
from .backbone import Pair
from .heads import Scene
from .model import SBM
from .tokens import FIRST_WALL, KINDS, Tokenizer, Tokens

Pieces = tuple[Entity, ...]


class Context:
    """Layouts branch off one another, so all their tokens share one cache, in which each sees only its forerunners."""

    def __init__(self, model: SBM, room: Room, programme: str) -> None:
        self.model, self.tokenizer = model, Tokenizer(room, model.vocabulary)
        tokens = Tokens.join([self.tokenizer.envelope(programme), self.tokenizer.start()])
        count = len(tokens.labels)
        self.rows: dict[Pieces, list[int]] = {(): list(range(count))}  # each layout's tokens
        step = (np.arange(count) == count - 1).astype(int)
        self.cache: list[Pair] | None = None
        self.hidden, self.scene = self._pass(tokens, step, step <= step[:, None])
        self.walls = self.hidden[FIRST_WALL : FIRST_WALL + len(self.tokenizer.walls)]
        self.wall_keys = model.heads.wall_key(self.walls)[None]

    def _pass(self, tokens: Tokens, step: np.ndarray, sees: np.ndarray) -> tuple[Tensor, Scene]:
        labels, values, corners = map(torch.from_numpy, tokens)
        x = self.model.embed(labels, values, torch.from_numpy(step))
        hidden, self.cache = self.model.backbone(x[None], torch.from_numpy(sees), self.cache)
        return hidden[0], Scene(self.model.heads.keys(hidden[0]), corners, labels[:, 0] >= KINDS.index("wall"))

    def read(self, layouts: Iterable[Pieces]) -> None:
        """All that is new in them, in one pass."""
        known = len(self.hidden)
        new = list(dict.fromkeys(a[:n] for a in layouts if a not in self.rows for n in range(1, len(a) + 1)))
        if not (new := [pieces for pieces in new if pieces not in self.rows]):
            return
        sees = np.zeros((len(new), known + len(new)), bool)
        for i, pieces in enumerate(new):
            self.rows[pieces] = [*self.rows[pieces[:-1]], known + i]
            sees[i, self.rows[pieces]] = True
        tokens = {piece: self.tokenizer.entity(piece) for piece in {pieces[-1] for pieces in new}}
        step = np.array([len(pieces) + 1 for pieces in new])
        hidden, scene = self._pass(Tokens.join([tokens[pieces[-1]] for pieces in new]), step, sees)
        self.hidden = torch.cat([self.hidden, hidden])
        self.scene = Scene(*map(torch.cat, zip(self.scene, scene, strict=True)))

    def last(self, layouts: Sequence[Pieces]) -> Tensor:
        """(N, width)"""
        return self.hidden[torch.tensor([self.rows[pieces][-1] for pieces in layouts])]

    def seen_by(self, layouts: Sequence[Pieces]) -> Tensor:
        """Rows (N, T) of `scene`. Shorter layouts are padded with the first token, which has no shape."""
        rows = [self.rows[pieces] for pieces in layouts]
        longest = max(map(len, rows))
        return torch.tensor([row + [0] * (longest - len(row)) for row in rows])
