"""The Small Building Model, and its weights file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from ..errors import InputError
from ..files import replacing
from .backbone import Backbone
from .embedding import MixedTypeEmbedding
from .heads import Heads
from .vocabulary import Vocabulary

FORMAT_VERSION = 1
MOST_STEPS = 24  # later pieces share the last position


@dataclass(frozen=True)
class Config:
    width: int = 128
    heads: int = 4
    layers: int = 5


class SBM(nn.Module):
    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        super().__init__()
        self.vocabulary, self.config = vocabulary, config
        self.embedding = MixedTypeEmbedding(vocabulary, config.width)
        self.position = nn.Parameter(0.02 * torch.randn(MOST_STEPS, config.width))
        self.backbone = Backbone(config.width, config.heads, config.layers)
        self.heads = Heads(len(vocabulary.categories), config.width)

    def embed(self, labels: Tensor, values: Tensor, step: Tensor) -> Tensor:
        """(n, 7), (n, 23), (n,) -> (n, width). The room's tokens are step 0: their edge gives their order."""
        return self.embedding(labels.long(), values) + self.position[step.clamp(max=MOST_STEPS - 1)]


def save_weights(model: SBM, path: Path) -> None:
    about = {"format_version": FORMAT_VERSION, "config": asdict(model.config), "vocabulary": asdict(model.vocabulary)}
    tensors = {name: tensor.half() for name, tensor in model.state_dict().items()}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(tensors, {"roomwright.sbm": json.dumps(about)}))


def load_weights(path: Path) -> SBM:
    if not path.is_file():
        raise InputError(f"the weights file {path} does not exist")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["roomwright.sbm"])
        if about["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was made by a newer Roomwright; upgrade to use it")
        model = SBM(Vocabulary(**about["vocabulary"]), Config(**about["config"]))
        model.load_state_dict(safetensors.torch.load_file(path))
    except (SafetensorError, OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is not a Roomwright weights file") from error
    return model.eval().requires_grad_(False)
