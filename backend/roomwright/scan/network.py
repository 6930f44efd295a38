"""The scan model, and its weights file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from ..errors import InputError
from ..files import ASSETS, replacing
from .labeller import Labeller
from .parser import Parser
from .vocabulary import CATEGORIES

FORMAT_VERSION = 1
SHIPPED = ASSETS / "scan.safetensors"


@dataclass(frozen=True)
class Config:
    widths: tuple[int, ...] = (48, 96, 144, 160, 160)  # for voxels of 10 and 20 cm, and columns of 20, 40 and 80 cm


class ScanModel(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, self.labeller, self.parser = (
            config,
            Labeller(config.widths),
            Parser(config.widths, config.widths[1], borrowed=config.widths[0]),
        )


def stored(model: nn.Module) -> dict[str, Tensor]:
    """Matrices in half precision; running statistics would not bear it."""
    return {name: t.half() if t.dim() > 1 else t for name, t in model.state_dict().items()}


def save_weights(model: ScanModel, path: Path) -> None:
    about = {"format_version": FORMAT_VERSION, "config": asdict(model.config), "vocabulary": CATEGORIES}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(stored(model), {"roomwright.scan": json.dumps(about)}))


def load_weights(path: Path) -> ScanModel:
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["roomwright.scan"])
        if about["format_version"] > FORMAT_VERSION or tuple(about["vocabulary"]) != CATEGORIES:
            raise InputError(f"{path} was made by another version of Roomwright")
        model = ScanModel(Config(**about["config"]))
        model.load_state_dict(safetensors.torch.load_file(path))
    except (SafetensorError, OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is not a weights file of Roomwright's scan model") from error
    return model.eval().requires_grad_(False)
