"""Token sequences of many lengths, and padded batches of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

IGNORE = -100


class Batch(NamedTuple):
    """`Example`'s columns as (B, T, ...), on the host. Padding is a token whose every cell is absent."""

    labels: Tensor
    values: Tensor
    corners: Tensor
    step: Tensor
    targets: Tensor


class Example(NamedTuple):
    labels: np.ndarray
    values: np.ndarray
    corners: np.ndarray
    step: np.ndarray  # (T,): 0 for the room's tokens, 1 for the start, then one more a piece
    targets: np.ndarray  # (T, n)


class Corpus:
    """Examples end to end in flat arrays; `lengths` says where each ends."""

    def __init__(self, columns: Example, lengths: np.ndarray) -> None:
        self.columns, self.lengths, self.starts = columns, lengths, lengths.cumsum() - lengths

    @staticmethod
    def of(examples: list[Example]) -> "Corpus":
        columns = Example(*map(np.concatenate, zip(*examples, strict=True)))
        return Corpus(columns, np.array([len(e.step) for e in examples]))

    @staticmethod
    def join(parts: list["Corpus"]) -> "Corpus":
        return Corpus(Corpus.of([p.columns for p in parts]).columns, np.concatenate([p.lengths for p in parts]))

    def padded(self, rows: np.ndarray) -> Batch:
        span = np.arange(self.lengths[rows].max())
        padding = span >= self.lengths[rows, None]
        columns = [column.take(self.starts[rows, None] + span * ~padding, 0) for column in self.columns]
        for column, absent in zip(columns, (0, np.nan, 0, 0, IGNORE), strict=True):
            column[padding] = absent
        return Batch(*map(torch.from_numpy, columns))

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """One pass, in batches of like length. A large batch is more mixed, or it would hold few types of room."""
        order = np.argsort(self.lengths + size / 50 * rng.random(len(self.lengths)))
        for first in rng.permutation(np.arange(0, len(order), size)):
            yield self.padded(order[first : first + size])
