"""The encoder-only heads, which sum a room up as one vector."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..rooms.likeness import PART, SHARES
from .embedding import mlp
from .tokens import KINDS
from .vocabulary import Vocabulary

MEASURES = 5


class Traits(NamedTuple):
    """One row a room."""

    room_type: Tensor  # logits
    shape: Tensor  # unit vectors
    contents: Tensor  # unit vectors, or zero for an empty room
    measures: Tensor

    def vectors(self) -> Tensor:
        """Unit vectors whose dot product adds up the likeness of type, shape and contents, each by its share."""
        parts = (self.room_type.log_softmax(1) / 2).exp(), self.shape, self.contents
        return F.normalize(torch.cat([part * share**0.5 for part, share in zip(parts, SHARES, strict=True)], 1))


class Summary(nn.Module):
    def __init__(self, vocabulary: Vocabulary, width: int) -> None:
        super().__init__()
        self.mode = nn.Embedding(len(vocabulary.types) + 1, width)  # tells the backbone its mode, and the room's type
        nn.init.normal_(self.mode.weight, std=0.1)
        self.sizes = [len(vocabulary.types), PART, PART, MEASURES]
        self.traits = mlp(4 * width, 3 * width, sum(self.sizes))
        self.masked = nn.Linear(width, len(vocabulary.families) + 1)

    def forward(self, hidden: Tensor, kind: Tensor) -> Traits:
        """`hidden` (B, T, width), and each token's `kind` (B, T), which is 0 for padding."""
        pieces = kind == KINDS.index("fixed")
        openings = (kind == KINDS.index("door")) | (kind == KINDS.index("window"))
        groups = torch.stack([kind == KINDS.index("layout"), kind == KINDS.index("wall"), openings, pieces], 1)
        pooled = groups / groups.sum(2, keepdim=True).clamp(min=1).sqrt()  # between mean and sum, so counts still tell
        room_type, shape, contents, measures = self.traits((pooled @ hidden).flatten(1)).float().split(self.sizes, 1)
        return Traits(room_type, F.normalize(shape), F.normalize(contents) * pieces.any(1, keepdim=True), measures)
