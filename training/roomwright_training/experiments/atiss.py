"""ATISS (Paschalidou et al., 2021): one box after another, in no order, with a mixture of logistics for each number."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright.sbm.embedding import mlp, waves
from roomwright.sbm.heads import MOST_SIZES
from roomwright.sbm.model import Config
from roomwright.sbm.vocabulary import END, Vocabulary

from ..benchmarks.alone import draw
from ..sbm.corpus import IGNORE
from ..sbm.loss import mean_entropy
from .boxes import SLOTS, Baseline, Boxes

COMPONENTS = 10


class ATISS(Baseline):
    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        super().__init__(vocabulary, config)
        width, categories = config.width, len(vocabulary.categories) + 1
        self.category, self.size = nn.Embedding(categories, width), nn.Embedding(MOST_SIZES, width)
        self.box = mlp(width + 27, 2 * width, width)
        self.next_category = nn.Linear(width, categories)
        # x, y, facing and size, each given the category and those before it.
        self.next_pose = nn.ModuleList(mlp(2 * width + 9 * i, 2 * width, 3 * COMPONENTS) for i in range(3))
        self.next_size = mlp(2 * width + 27, 2 * width, MOST_SIZES)

    def _hidden(self, plan: Tensor, boxes: Boxes) -> Tensor:
        """After none of the boxes, one, and so on. The mask lets one pass train on every beginning of a room."""
        named = self.category(boxes.category) + self.size(boxes.size)
        x = torch.cat([plan, self.box(torch.cat([named, waves(3 * boxes.pose).flatten(2)], -1))], 1)[:, :SLOTS]
        return self.backbone(x, torch.ones(SLOTS, SLOTS, dtype=torch.bool, device=x.device).tril())[0]

    def _given(self, hidden: Tensor, category: Tensor, pose: Tensor) -> Tensor:
        return torch.cat([hidden, self.category(category), waves(3 * pose).flatten(-2)], -1)

    def _mixture(self, hidden: Tensor, category: Tensor, pose: Tensor, axis: int) -> tuple[Tensor, Tensor, Tensor]:
        logits, mean, spread = self.next_pose[axis](self._given(hidden, category, pose[..., :axis])).chunk(3, -1)
        return logits, mean, F.softplus(spread - 2) + 0.003

    def box_losses(self, plan: Tensor, boxes: Boxes) -> dict[str, Tensor]:
        order = (torch.rand_like(boxes.pose[..., 0]) + 2 * (boxes.category == END)).argsort(1)
        rooms = torch.arange(len(order), device=order.device)[:, None]
        category, size, pose = boxes = Boxes(*(column[rooms, order] for column in boxes))
        hidden, real = self._hidden(plan, boxes), category != END
        asked = category.where((~real).cumsum(1) <= 1, IGNORE)
        sizes = self.next_size(self._given(hidden, category, pose))
        found = {
            "category": mean_entropy(self.next_category(hidden).flatten(0, 1), asked.flatten()),
            "size": mean_entropy(sizes.flatten(0, 1), size.where(real, IGNORE).flatten()),
        }
        for axis, name in enumerate(("x", "y", "facing")):
            logits, mean, scale = self._mixture(hidden, category, pose, axis)
            z = (pose[..., axis, None] - mean) / scale
            likelihood = (logits.log_softmax(-1) - z - 2 * F.softplus(-z) - scale.log()).logsumexp(-1)
            found[name] = -(likelihood * real).sum() / real.sum().clamp(min=1)
        return found

    def boxes(self, plan: Tensor, rng: np.random.Generator) -> Boxes:
        boxes = Boxes(torch.zeros(1, SLOTS).long(), torch.zeros(1, SLOTS).long(), torch.zeros(1, SLOTS, 3))
        category, size, pose = (column[0] for column in boxes)
        for slot in range(SLOTS):
            hidden = self._hidden(plan, boxes)[0, slot]
            category[slot] = draw(self.next_category(hidden), rng)
            if category[slot] == END:
                break
            for axis in range(3):
                logits, mean, scale = self._mixture(hidden, category[slot], pose[slot], axis)
                component = draw(logits, rng)
                pose[slot, axis] = (mean[component] + scale[component] * rng.logistic()).clamp(-1, 1)
            size[slot] = draw(self.next_size(self._given(hidden, category[slot], pose[slot])), rng)
        return boxes
