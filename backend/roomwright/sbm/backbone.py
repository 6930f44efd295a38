"""One Transformer for both modes. The room's tokens all see one another; a piece sees the room and earlier pieces."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .embedding import mlp

DROPOUT = 0.05
Pair = tuple[Tensor, Tensor]  # a layer's keys and values, each (B, heads, T, head width)


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = mlp(width, 3 * width, width)

    def forward(self, x: Tensor, mask: Tensor | None, past: Pair | None) -> tuple[Tensor, Pair]:
        q, k, v = self.qkv(self.norm1(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if past is not None:
            k, v = torch.cat([past[0], k], 2), torch.cat([past[1], v], 2)
        # Spelled out: on a CPU, the fused kernel's backward pass is several times slower at these lengths.
        scores = q @ k.mT / q.shape[-1] ** 0.5
        attention = (scores if mask is None else scores.masked_fill(~mask, -1e4)).softmax(-1)
        x = x + F.dropout(self.out((attention @ v).transpose(1, 2).flatten(2)), DROPOUT, self.training)
        return x + F.dropout(self.mlp(self.norm2(x)), DROPOUT, self.training), (k, v)


class Backbone(nn.Module):
    def __init__(self, width: int, heads: int, layers: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(
        self, x: Tensor, mask: Tensor | None = None, cache: list[Pair] | None = None
    ) -> tuple[Tensor, list[Pair]]:
        """(B, T, width) in and out, with each layer's keys and values so far. `cache` holds earlier ones."""
        grown = []
        for i, block in enumerate(self.blocks):
            x, pair = block(x, mask, None if cache is None else cache[i])
            grown.append(pair)
        return self.norm(x), grown
