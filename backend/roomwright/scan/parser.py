"""From coded voxels to a scene script: encoder, shift module, and a decoder that points at tokens.

Every token proposes a wall, an opening and a piece of furniture. A step of the script points at one token of the
current section and corrects its proposal, or closes the section.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from . import reaches
from .boxes import FIELDS
from .shift import SemanticShift
from .sparse import UNet
from .vocabulary import CATEGORIES, SECTION_GROUPS
from .voxels import GEOMETRY, Voxels

SECTIONS = len(SECTION_GROUPS)
WAVES = (0.4, 0.9, 2.0, 4.5)  # radians a metre
Injection = Literal["points", "late", "random", "none"]  # the method, and the paper's controls


class Tokens(NamedTuple):
    """One for each 20 cm voxel."""

    features: Tensor  # (n, width)
    at: Tensor  # (n, 3)
    scores: Tensor  # (n, sections): logits of how good each proposal is
    fields: Tensor  # (n, sections, FIELDS)
    categories: Tensor  # (n, categories): logits
    routing: Tensor | None


def _waves(at: Tensor) -> Tensor:
    phases = (at[..., None] * at.new_tensor(WAVES)).flatten(-2)
    return torch.cat([phases.sin(), phases.cos()], -1)


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Decoder(nn.Module):
    def __init__(self, width: int, layers: int = 2) -> None:
        super().__init__()
        self.place, self.section = nn.Linear(6 * len(WAVES), width), nn.Embedding(SECTIONS, width)
        self.written = _mlp(width + FIELDS, width, width)
        layer = nn.TransformerDecoderLayer(width, 3, 2 * width, dropout=0.0, batch_first=True, norm_first=True)
        self.layers = nn.TransformerDecoder(layer, layers, nn.LayerNorm(width))
        self.query, self.close = nn.Linear(width, width), nn.Linear(width, 1)
        self.correction = _mlp(2 * width, 2 * width, FIELDS + len(CATEGORIES))
        for parameter in (*self.query.parameters(), *self.correction[2].parameters()):
            nn.init.zeros_(parameter)

    def located(self, features: Tensor, at: Tensor) -> Tensor:
        return features + self.place(_waves(at))

    def word(self, features: Tensor, fields: Tensor, at: Tensor) -> Tensor:
        """What later steps know of an element."""
        centre = torch.cat([at[..., :2] + fields[..., :2], at[..., 2:]], -1)
        return self.located(self.written(torch.cat([features, fields], -1)), centre)

    def forward(self, words: Tensor, sections: Tensor, memory: Tensor, unreal: Tensor | None = None) -> Tensor:
        """The word before each step (B, T, width) and the step's section (B, T) -> its state (B, T, width)."""
        mask = nn.Transformer.generate_square_subsequent_mask(words.shape[1], words.device)
        x = words + self.section(sections)
        return self.layers(x, memory, tgt_mask=mask, memory_key_padding_mask=unreal, tgt_is_causal=True)

    def pointing(self, states: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
        """What the script so far adds to each token's score (B, T, n), and the logit of closing (B, T)."""
        return (self.query(states) @ keys.mT).float() / keys.shape[-1], self.close(states).float()[..., 0]

    def corrected(self, states: Tensor, features: Tensor, fields: Tensor, categories: Tensor) -> tuple[Tensor, Tensor]:
        change = self.correction(torch.cat([states, features], -1)).float()
        return fields + 0.1 * change[..., :FIELDS], categories + 0.3 * change[..., FIELDS:]


class Parser(nn.Module):
    def __init__(
        self, widths: Sequence[int], width: int, injection: Injection = "points", shift: bool = True, borrowed: int = 0
    ) -> None:
        super().__init__()
        self.injection, self.borrowed = injection, borrowed
        self.unet = UNet(GEOMETRY + 8 * 3 + borrowed + reaches.OF_CODE, widths, down=(0, 1, 2, 1, 1), up=(1, 2, 1))
        self.project, self.late = nn.Linear(widths[1], width), nn.Linear(3, width) if injection == "late" else None
        self.shift = SemanticShift(width) if shift else None
        self.proposals = nn.ModuleList(_mlp(width, 2 * width, 1 + FIELDS) for _ in range(SECTIONS))
        self.categories = _mlp(width, 2 * width, len(CATEGORIES))
        self.decoder = Decoder(width)

    def encode(self, voxels: Voxels, code: Tensor, shapes: Tensor, scenes: int = 1) -> Tokens:
        """`code` is each cell's colour (cells, 3). Of the labeller's `shapes`, so many are `borrowed`."""
        fine, grid = voxels.grids[:2]
        if self.injection == "random":
            code = torch.eye(4, device=code.device)[(voxels.cells.keys % 1_000_003 * 7919 // 13) % 4, 1:]
        code = code * (self.injection != "none")
        early, mean = self.late is None, fine.mean(code)
        inputs = [
            voxels.geometry,
            fine.packed(code * early),
            shapes[:, : self.borrowed],
            reaches.of_code(voxels, mean * early),
        ]
        features = self.unet(torch.cat(inputs, 1), voxels.grids)
        features, pooled, routing = self.project(features), grid.mean(mean), None
        if self.late:
            features = features + self.late(pooled)
        if self.shift:
            features, routing = self.shift(features, pooled, voxels, scenes)
        proposals = torch.stack([head(features) for head in self.proposals], 1).float()
        categories = self.categories(features).float()
        return Tokens(features.float(), grid.centres, proposals[..., 0] - 3, proposals[..., 1:], categories, routing)

    def memory(self, tokens: Tokens, voxels: Voxels) -> Tensor:
        """What the decoder attends to: one row for each 80 cm column."""
        pooled = reduce(lambda rows, grid: grid.mean(rows), voxels.grids[2:], tokens.features)
        return self.decoder.located(pooled, voxels.grids[-1].centres)
