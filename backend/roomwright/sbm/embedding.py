"""The mixed-type embedding: each feature row has its own embedder, and a gated sum joins them."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..rooms.walls import MOST
from .tokens import COLUMNS, CONDITIONS, CONTINUOUS, KINDS
from .vocabulary import Vocabulary

MEMBER = 16  # width of one member of a group


@cache
@torch.inference_mode(False)
def _frequencies(device: torch.device) -> Tensor:
    return torch.tensor((0.35, 1.0, 2.5, 6.0), device=device)  # per metre


def waves(values: Tensor) -> Tensor:
    """(...) -> (..., 9). Centimetres matter and so do metres; a bare number shows a network only the latter."""
    angles = values[..., None] * _frequencies(values.device)
    return torch.cat([values[..., None].clamp(-15, 15) / 3, angles.sin(), angles.cos()], -1)


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


class ScalarEmbedder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = mlp(9, 32, width)

    def forward(self, values: Tensor) -> Tensor:  # (n, 1)
        return self.mlp(waves(values[:, 0]))


class GroupEmbedder(nn.Module):
    """Correlated members attend to one another before an MLP joins them."""

    def __init__(self, members: int, width: int) -> None:
        super().__init__()
        self.lift = nn.Linear(9, MEMBER)
        self.identity = nn.Parameter(0.3 * torch.randn(members, MEMBER))
        self.qkv = nn.Linear(MEMBER, 3 * MEMBER)
        self.mlp = mlp(members * MEMBER, 64, width)

    def forward(self, values: Tensor) -> Tensor:  # (n, members)
        x = self.lift(waves(values)) + self.identity
        q, k, v = self.qkv(x).chunk(3, -1)
        attention = (q[:, :, None] * k[:, None]).sum(-1).div(MEMBER**0.5).softmax(-1)  # too small for a matmul to pay
        return self.mlp((x + (attention[..., None] * v[:, None]).sum(2)).flatten(1))


class MixedTypeEmbedding(nn.Module):
    def __init__(self, vocabulary: Vocabulary, width: int) -> None:
        super().__init__()
        names = (
            KINDS,
            vocabulary.programmes,
            vocabulary.categories,
            vocabulary.families,
            range(MOST),
            CONDITIONS,
            range(4),
        )
        rows = torch.tensor([len(row) + 1 for row in names])
        self.first: Tensor
        self.register_buffer("first", rows.cumsum(0) - rows, persistent=False)
        self.tables = nn.Parameter(0.15 * torch.randn(int(rows.sum()), width))  # one lookup table a row, stacked
        self.continuous = nn.ModuleDict(
            {name: GroupEmbedder(n, width) if n > 1 else ScalarEmbedder(width) for name, n in CONTINUOUS.items()}
        )
        self.gate = nn.Linear(width, 1)

    def _gated(self, cells: Tensor) -> Tensor:
        return cells * self.gate(cells).sigmoid()

    def forward(self, labels: Tensor, values: Tensor) -> Tensor:
        """(n, 7), (n, 23) -> (n, width). An absent cell adds exactly zero."""
        tables = self._gated(self.tables).float()
        tokens = F.embedding_bag(labels + self.first, tables, mode="sum", per_sample_weights=(labels > 0).float())
        present = ~values.isnan()
        for name, embedder in self.continuous.items():
            cells, filled = values[:, COLUMNS[name]], present[:, COLUMNS[name].start]
            if not values.is_cpu:  # picking rows would stall a GPU for longer than embedding them all takes
                tokens = tokens + self._gated(embedder(cells.nan_to_num())) * filled[:, None]
            elif len(rows := filled.nonzero()[:, 0]):
                tokens = tokens.index_add(0, rows, self._gated(embedder(cells[rows])).float())
        return tokens
