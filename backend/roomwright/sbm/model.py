"""The Small Building Model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .backbone import Backbone
from .embedding import MixedTypeEmbedding
from .heads import Heads
from .summary import Summary
from .vocabulary import Vocabulary

MOST_STEPS = 24  # later pieces share the last position


@dataclass(frozen=True)
class Config:
    width: int = 128
    heads: int = 4
    layers: int = 5
    trust: float = 0.2  # points of the ranking that a layout loses for each nat by which the model doubts it


class SBM(nn.Module):
    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        super().__init__()
        self.vocabulary, self.config = vocabulary, config
        self.embedding = MixedTypeEmbedding(vocabulary, config.width)
        self.position = nn.Parameter(0.02 * torch.randn(MOST_STEPS, config.width))
        self.backbone = Backbone(config.width, config.heads, config.layers)
        self.heads = Heads(len(vocabulary.categories), config.width)
        self.summary = Summary(vocabulary, config.width)

    def trusted(self, trust: float) -> "SBM":
        """A copy with another `Config.trust`."""
        copy = SBM(self.vocabulary, replace(self.config, trust=trust)).eval()
        copy.load_state_dict(self.state_dict())
        return copy

    def embed(self, labels: Tensor, values: Tensor, step: Tensor) -> Tensor:
        """(n, 7), (n, 23), (n,) -> (n, width). The room's tokens are step 0: their edge gives their order."""
        return self.embedding(labels.long(), values) + F.embedding(step.clamp(max=MOST_STEPS - 1), self.position)

    def read(self, labels: Tensor, values: Tensor, step: Tensor) -> tuple[Tensor, Tensor]:
        """Padded layouts (B, T, ...) in one pass -> (B, T, width), and which tokens each one sees (B, T, T)."""
        x = self.embed(labels.flatten(0, 1), values.flatten(0, 1), step.flatten().long()).unflatten(0, step.shape)
        sees = (labels[:, None, :, 0] > 0) & (step[:, None] <= step[..., None])
        return self.backbone(x, sees[:, None])[0], sees

    def encode(self, labels: Tensor, values: Tensor, room_type: Tensor) -> Tensor:
        """Encoder-only mode: padded rooms (B, T, ...) and their types (B,), 0 where unknown -> (B, T, width)."""
        real = labels[..., 0] > 0
        x = self.embedding(labels.flatten(0, 1).long(), values.flatten(0, 1)).unflatten(0, real.shape)
        x = x + self.summary.mode(room_type)[:, None]
        if not x.is_cpu:
            return self.backbone(x, real[:, None, None])[0]
        hidden, lengths = torch.zeros_like(x), real.sum(1)
        for rows in lengths.argsort().split(16):  # rooms of like length, so that little is spent on padding
            span = int(lengths[rows].max())
            hidden[rows, :span] = self.backbone(x[rows, :span], real[rows, None, None, :span])[0]
        return hidden


def store_by_column(model: nn.Module) -> None:
    """For inference: a few rows pass through a layer a quarter faster so."""
    for layer in model.modules():
        if isinstance(layer, nn.Linear):
            layer.weight.data = layer.weight.T.contiguous().T


@contextmanager
def one_thread() -> Iterator[None]:
    """For inference, whose tensors are too small to share out, or to repay the setting up of oneDNN."""
    threads, onednn = torch.get_num_threads(), torch.backends.mkldnn.enabled
    torch.set_num_threads(1)
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    try:
        with torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(threads)
        torch.backends.mkldnn.enabled = onednn
