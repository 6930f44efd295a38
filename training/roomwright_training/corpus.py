"""Token sequences of many lengths, and padded batches of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

Batch = tuple[Tensor, ...]  # `Example`'s columns as (B, T, ...), then which tokens are real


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
        real = span < self.lengths[rows, None]
        at = self.starts[rows, None] + span * real
        return *(torch.from_numpy(column[at]) for column in self.columns), torch.from_numpy(real)

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """One pass, in batches of like length."""
        order = np.argsort(self.lengths + 2.5 * rng.random(len(self.lengths)))
        for first in rng.permutation(np.arange(0, len(order), size)):
            yield self.padded(order[first : first + size])
