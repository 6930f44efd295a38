"""The paper's changes to DDEP: what it sees, how it embeds that, and the order of its pieces."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from roomwright.sbm.embedding import ScalarEmbedder
from roomwright.sbm.model import SBM, Config
from roomwright.sbm.tokens import COLUMNS, CONTINUOUS, KINDS
from roomwright.sbm.vocabulary import Vocabulary

from ..benchmarks.alone import Blinder
from ..sbm.augment import EDGE
from ..sbm.corpus import Corpus, Example

Order = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, ...]]  # from edge and t to keys, the first deciding


def _walls_only(labels: np.ndarray, values: np.ndarray) -> None:
    unseen = np.isin(labels[:, 0], [KINDS.index(kind) for kind in ("door", "window", "obstacle")])
    labels[unseen], values[unseen] = 0, np.nan
    measures = values[:, COLUMNS["wall"]]
    measures[:, 2:4] = measures[:, :1]  # the longest stretches between openings would give those away


def _no_edge_coordinates(labels: np.ndarray, values: np.ndarray) -> None:
    edges = ~np.isnan(values[:, COLUMNS["ends"].start])
    values[edges, COLUMNS["ends"]] = values[edges, COLUMNS["pose"]] = np.nan


class _Apart(nn.Module):
    """A group's members, each embedded as a scalar of its own."""

    def __init__(self, members: int, width: int) -> None:
        super().__init__()
        self.members = nn.ModuleList(ScalarEmbedder(width) for _ in range(members))

    def forward(self, values: Tensor) -> Tensor:
        return torch.stack([member(values[:, i, None]) for i, member in enumerate(self.members)]).sum(0)


class Variant(NamedTuple):
    order: Order | None = lambda edge, t: (edge, t)  # None keeps the programme's
    blind: Blinder | None = None
    groups: bool = True

    def network(self, vocabulary: Vocabulary, config: Config) -> SBM:
        model = SBM(vocabulary, config)
        if not self.groups:
            model.embedding.continuous.update({k: _Apart(n, config.width) for k, n in CONTINUOUS.items() if n > 1})
        return model

    def corpus(self, corpus: Corpus) -> Corpus:
        labels, values, corners, step, targets = corpus.columns
        rows, asking, pieces = np.arange(len(step)), np.arange(len(step)), np.flatnonzero(step > 1)
        if self.order:
            keys = self.order(labels[pieces, EDGE], values[pieces, COLUMNS["t"].start])
            rows[pieces] = pieces[np.lexsort((*keys[::-1], corpus.starts.searchsorted(pieces, "right")))]
            asking[pieces - 1] = rows[pieces] - 1  # a piece's targets lie with the token before it
        labels, values = labels[rows], values[rows]
        if self.blind:
            self.blind(labels, values)
        return Corpus(Example(labels, values, corners[rows], step, targets[asking]), corpus.lengths)


MAIN_FIRST = "Order: main piece first"
VARIANTS = {
    "DDEP": Variant(),
    "Wall-only": Variant(blind=_walls_only),
    "No continuous groups": Variant(groups=False),
    "No edge coordinates": Variant(blind=_no_edge_coordinates),
    "Order: t first": Variant(lambda edge, t: (t, edge)),
    "Order: edge, t descending": Variant(lambda edge, t: (edge, -t)),
    MAIN_FIRST: Variant(None),
}
