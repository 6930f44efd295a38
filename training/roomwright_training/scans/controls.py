"""The paper's controls: small parsers that learn side by side, from the same batches and one frozen labeller."""

import copy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from roomwright.files import replacing
from roomwright.sbm.devices import best_device
from roomwright.scan.network import ScanModel, stored
from roomwright.scan.parser import Parser

from .batches import Batch
from .fit import Budget, Learner, mixed_precision, run
from .losses import Losses, labeller_losses, parser_losses, total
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


def fit_controls(make: Callable[[], Simulator], model: ScanModel, output: Path, budget: Budget) -> Iterator[str]:
    parsers, labeller = _parsers(), copy.deepcopy(model.labeller).to(best_device())
    together = nn.ModuleDict(parsers).to(best_device())
    learners = {name: Learner(parser) for name, parser in parsers.items()}

    def learn(batch: Batch, rate: float) -> Losses:
        # Without steering, which a parser that sees no code could only guess at.
        with torch.no_grad(), mixed_precision():
            _, lesson = labeller_losses(labeller(batch.voxels), batch, steering=0)
        totals = {}
        for name, parser in parsers.items():
            with mixed_precision():
                losses = parser_losses(parser, batch, lesson)
            losses.pop(CONTROLS[name][1], None)
            learners[name].learn(losses, rate)
            totals[name] = total(losses)
        return totals

    for _, line in run(make, budget, learn):
        with replacing(output) as scratch:
            scratch.write_bytes(safetensors.torch.save(stored(together)))
        yield line


def controlled(model: ScanModel, path: Path) -> dict[str, ScanModel]:
    """`model`, with each control in place of its parser."""
    parsers, models = _parsers(), {}
    nn.ModuleDict(parsers).eval().requires_grad_(False).load_state_dict(safetensors.torch.load_file(path))
    for name, parser in parsers.items():
        models[name] = copy.deepcopy(model)
        models[name].parser = parser
    return models
