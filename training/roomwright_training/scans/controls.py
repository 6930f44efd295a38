"""The paper's controls: small parsers that learn side by side, from the same batches and one frozen labeller."""

import copy
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import nn

from roomwright.errors import InputError
from roomwright.sbm.devices import best_device
from roomwright.scan.network import ScanModel, stored
from roomwright.scan.parser import Parser
from roomwright.weights_file import fill, write_tensors

from ..loop.trainer import Losses
from .batches import Batch
from .fit import Budget, ScanTrainer, mixed_precision, train
from .losses import labeller_losses, parser_losses
from .simulate import Simulator

WIDTHS, WIDTH = (16, 24, 48, 48, 48), 48
# How each is built, and the loss that it goes without.
CONTROLS: dict[str, tuple[dict[str, Any], str]] = {
    "the method": ({}, ""),
    "the method, another seed": ({}, ""),
    "no injection": ({"injection": "none", "shift": False}, ""),
    "a random code": ({"injection": "random"}, ""),
    "fusion after the encoder": ({"injection": "late"}, ""),
    "no shift module": ({"shift": False}, ""),
    "no ratio term": ({}, "ratio"),
    "no entropy term": ({}, "entropy"),
}


def _parsers() -> dict[str, Parser]:
    parsers = {}
    for name, (options, _) in CONTROLS.items():
        torch.manual_seed("another" in name)
        parsers[name] = Parser(WIDTHS, WIDTH, **options)
    return parsers


class _SideBySide(ScanTrainer):
    def parts(self) -> Iterable[nn.Module]:
        return self.model.children()


def fit_controls(simulator: Simulator, model: ScanModel, output: Path, budget: Budget) -> Iterator[str]:
    parsers, labeller = _parsers(), copy.deepcopy(model.labeller).to(best_device())

    def objective(_: nn.Module, batch: Batch) -> Losses:
        with mixed_precision():
            with torch.no_grad():  # and without steering, which a parser that sees no code could only guess at
                lesson = labeller_losses(labeller(batch.voxels), batch, steering=0)[1]
            return {name: _total(parser_losses(parser, batch, lesson), name) for name, parser in parsers.items()}

    trainer = _SideBySide(nn.ModuleDict(parsers), objective, budget.schedule())
    for line in train(trainer, simulator, budget):
        write_tensors(output, stored(trainer.model))
        yield line


def _total(losses: Losses, control: str) -> torch.Tensor:
    return torch.stack([loss for name, loss in losses.items() if name != CONTROLS[control][1]]).sum()


def controlled(model: ScanModel, path: Path) -> dict[str, ScanModel]:
    """`model`, with each control in place of its parser."""
    parsers, models = _parsers(), {}
    try:
        fill(nn.ModuleDict(parsers), safetensors.torch.load_file(path))
    except (SafetensorError, RuntimeError) as error:
        raise InputError(f"{path} is not a file from `roomwright-train scan controls`") from error
    for name, parser in parsers.items():
        models[name] = copy.deepcopy(model)
        models[name].parser = parser
    return models
