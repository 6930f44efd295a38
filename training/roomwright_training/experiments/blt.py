"""BLT (Kong et al., 2022): all boxes at once, as masked words that are filled in and refined group by group."""

import numpy as np
import torch
from torch import Tensor, nn

from roomwright.sbm.model import Config
from roomwright.sbm.vocabulary import END, Vocabulary

from ..sbm.corpus import IGNORE
from ..sbm.loss import mean_entropy
from .boxes import SLOTS, Baseline, Boxes

LEVELS = 64  # of x, y and facing
FIELDS = 5  # category, size, x, y, facing
ROUNDS = (4, 2, 6)  # of refinement for each group: the category, the size and the pose


class BLT(Baseline):
    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        super().__init__(vocabulary, config)
        self.masked = max(LEVELS, len(vocabulary.categories)) + 1  # the word after each field's last
        self.words = nn.Embedding(FIELDS * (self.masked + 1), config.width)
        self.slots = nn.Parameter(torch.randn(SLOTS, 1, config.width))
        self.guess = nn.Linear(config.width, FIELDS * self.masked)

    def _logits(self, plan: Tensor, words: Tensor) -> Tensor:
        """(B, SLOTS, FIELDS) -> the same by words."""
        x = self.words(words + (self.masked + 1) * torch.arange(FIELDS, device=words.device)) + self.slots
        hidden = self.backbone(torch.cat([plan, x.flatten(1, 2) + plan], 1))[0][:, 1:].unflatten(1, (SLOTS, FIELDS))
        weight, bias = (part.unflatten(0, (FIELDS, -1)) for part in (self.guess.weight, self.guess.bias))
        return torch.einsum("bsfw,fvw->bsfv", hidden, weight) + bias

    def box_losses(self, plan: Tensor, boxes: Boxes) -> dict[str, Tensor]:
        """Each room has one group partly masked, and the later ones wholly, as they are when sampling."""
        levels = ((boxes.pose + 1) / 2 * LEVELS).round().long()
        words = torch.cat([boxes.category[..., None], boxes.size[..., None], levels], -1)
        group = torch.arange(FIELDS, device=words.device).clamp(max=2)
        chosen = (4 * torch.rand_like(plan[..., :1])).long().clamp(max=2)  # the pose half of the time
        share = 1.2 * torch.rand_like(plan[..., :1])
        hidden = (group == chosen) & (torch.rand(words.shape, device=words.device) < share)
        absent = (boxes.category == END)[..., None] & (group > 0)
        logits = self._logits(plan, words.masked_fill(hidden | absent | (group > chosen), self.masked))
        return {"words": mean_entropy(logits.flatten(0, 2), words.where(hidden & ~absent, IGNORE).flatten())}

    def boxes(self, plan: Tensor, rng: np.random.Generator) -> Boxes:
        words, groups = torch.full((1, SLOTS, FIELDS), self.masked), torch.arange(FIELDS).clamp(max=2)
        for group, rounds in enumerate(ROUNDS):
            for left in range(rounds, 0, -1):
                due = (words == self.masked) & (groups == group) & ((words[..., :1] != END) | (groups == 0))
                odds = self._logits(plan, words)[due].log_softmax(1)
                odds = odds[:, : len(self.vocabulary.categories) + 1] if group == 0 else odds
                drawn = (odds + torch.from_numpy(rng.gumbel(size=odds.shape))).argmax(1)
                unsure = odds.gather(1, drawn[:, None])[:, 0].argsort()[: len(drawn) * (left - 1) // left]
                words[due] = drawn.index_fill(0, unsure, self.masked)
        return Boxes(words[..., 0], words[..., 1], (2 * words[..., 2:] / LEVELS - 1).clamp(max=1))
