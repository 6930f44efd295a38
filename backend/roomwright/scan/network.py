"""The scan model, and its weights."""

from dataclasses import asdict, dataclass
from pathlib import Path

from torch import nn

from ..errors import InputError
from ..weights_file import SCAN, Tensors, check_holds, fill, reading, write
from .labeller import Labeller
from .parser import Parser
from .vocabulary import CATEGORIES


@dataclass(frozen=True)
class Config:
    widths: tuple[int, ...] = (48, 96, 144, 160, 160)  # for voxels of 10 and 20 cm, and columns of 20, 40 and 80 cm


class ScanModel(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.labeller = Labeller(config.widths)
        self.parser = Parser(config.widths, config.widths[1], borrowed=config.widths[0])


def stored(model: nn.Module) -> Tensors:
    """Matrices in half precision; running statistics would not bear it."""
    return {name: t.half() if t.dim() > 1 else t for name, t in model.state_dict().items()}


def save_weights(model: ScanModel, path: Path) -> None:
    write(path, SCAN, stored(model), {"format_version": 1, "config": asdict(model.config), "vocabulary": CATEGORIES})


def load_weights(path: Path) -> ScanModel:
    with reading(path, SCAN) as (tensors, about):
        if tuple(about["vocabulary"]) != CATEGORIES:
            raise InputError(f"{path} was trained for other kinds of furniture than this Roomwright knows")
        config = Config(**about["config"])
        check_holds(tensors, sum(width**2 for width in config.widths))
        fill(model := ScanModel(config), tensors)
    return model
