"""What the baselines share: they see a room as a picture, and place boxes in its bounds, not along its walls."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from roomwright.rooms.catalogue import item_of
from roomwright.rooms.programmes import Programme
from roomwright.rooms.room import Entity, Room
from roomwright.sbm.backbone import Backbone
from roomwright.sbm.devices import sent
from roomwright.sbm.embedding import mlp, waves
from roomwright.sbm.model import Config
from roomwright.sbm.tokens import CATEGORICAL, COLUMNS, KINDS, Tokenizer
from roomwright.sbm.vocabulary import END, Vocabulary

from ..sbm.corpus import Batch
from ..sbm.examples import CATEGORY, SIZE
from ..sbm.floor_plans import extent_of, floor_mask, grid

PIXELS = 32
SLOTS = 16  # the most pieces in a room
DRAWN = ("door", "window", "obstacle", "fixed")


class Boxes(NamedTuple):
    """(B, SLOTS, ...). A room's pieces come first, and `END` fills the rest."""

    category: Tensor
    size: Tensor  # which of the catalogue's
    pose: Tensor  # x, y and facing, each from -1 to 1

    @staticmethod
    def of(batch: Batch) -> "Boxes":
        last = batch.step.shape[1] - 1
        before = ((batch.step == 1).long().argmax(1, keepdim=True) + torch.arange(SLOTS)).clamp(max=last)
        rooms = torch.arange(len(before))[:, None]
        truth, poses = batch.targets[rooms, before].clamp(min=END), batch.values[..., COLUMNS["pose"]].nan_to_num()
        x, y, cos, sin = poses[rooms, (before + 1).clamp(max=last)].unbind(-1)
        width, depth = extent_of(batch.labels[..., 0], batch.corners).T[..., None]
        facing = (torch.atan2(sin, cos) / math.pi + 0.25) % 2 - 1  # the seam lies between two right angles
        pose = torch.stack([x / width, y / depth, facing], -1).clamp(-1, 1)
        return Boxes(truth[..., CATEGORY].long(), truth[..., SIZE].long(), pose * (truth[..., CATEGORY, None] != END))


class Baseline(nn.Module, ABC):
    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        super().__init__()
        self.vocabulary, width = vocabulary, config.width
        channels = (1 + len(DRAWN), 32, 48, 64)
        layers = (nn.Conv2d(channels[i], channels[i + 1], 3, 2, 1) for i in range(3))
        self.picture = nn.Sequential(*(part for layer in layers for part in (layer, nn.GELU())), nn.Flatten())
        self.plan = mlp(channels[-1] * (PIXELS // 8) ** 2 + 18, 2 * width, width)
        self.programme = nn.Embedding(len(vocabulary.programmes) + 1, width)
        self.backbone = Backbone(width, config.heads, config.layers)

    @abstractmethod
    def box_losses(self, plan: Tensor, boxes: Boxes) -> dict[str, Tensor]: ...

    @abstractmethod
    def boxes(self, plan: Tensor, rng: np.random.Generator) -> Boxes:
        """A sample for one room."""

    def _plan(self, labels: Tensor, corners: Tensor) -> Tensor:
        """(B, 1, width), from the floor, the openings, what is in the way, the measures and the programme."""
        kind, pixels = labels[..., 0], grid(PIXELS, labels.device)
        extent = extent_of(kind, corners)
        corners = corners / extent[:, None, None]
        start, stroke = corners[:, :, 0, None], corners[:, :, 2, None] - corners[:, :, 0, None]
        share = (((pixels - start) * stroke).sum(-1) / stroke.square().sum(-1).clamp(min=1e-6))[..., None]
        ink = (-(pixels - start - share.clamp(0, 1) * stroke).square().sum(-1) * 100).exp()  # (B, T, pixels)
        drawn = torch.stack([kind == KINDS.index(name) for name in DRAWN], 1).float() @ ink
        picture = torch.cat([floor_mask(kind, corners, pixels)[:, None], drawn], 1).unflatten(2, (PIXELS, PIXELS))
        seen = self.plan(torch.cat([self.picture(picture), waves(extent).flatten(1)], 1))
        return (seen + self.programme(labels[:, 0, CATEGORICAL.index("programme")].long()))[:, None]

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        labels, corners, *boxes = sent(self, batch.labels, batch.corners, *Boxes.of(batch))
        return self.box_losses(self._plan(labels, corners), Boxes(*boxes))

    def sample(self, room: Room, programme: Programme, rng: np.random.Generator) -> list[Entity]:
        tokenizer, placed = Tokenizer(room, self.vocabulary), []
        labels, _, corners = (torch.from_numpy(column)[None] for column in tokenizer.envelope(programme.name))
        boxes, extent = self.boxes(self._plan(labels, corners), rng), extent_of(labels[..., 0], corners)[0].numpy()
        for category, size, (x, y, facing) in zip(*(column[0].tolist() for column in boxes), strict=True):
            if category != END:
                item, (x, y) = item_of(self.vocabulary.categories[category - 1]), tokenizer.middle + extent * (x, y)
                measures = item.sizes[min(size, len(item.sizes) - 1)]
                placed.append(Entity(item.name, (x, y), measures, (facing + 0.75) * math.pi, item.z, ours=True))
        return placed
