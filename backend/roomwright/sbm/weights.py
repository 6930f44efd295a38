"""The weights file; docs/model.md describes it."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ..errors import InputError
from ..files import replacing
from ..rooms.catalogue import items
from .habits import Habits
from .model import SBM, Config
from .vocabulary import Vocabulary

FORMAT_VERSION = 2
KEY, TUNED = "roomwright.sbm", "tuned."


class Weights(NamedTuple):
    model: SBM
    identity: str  # of the weights that `model` came from; rooms' vectors are comparable only under one
    habits: Habits | None = None


def save_weights(model: SBM, path: Path) -> None:
    _write(path, model, model.state_dict(), {"format_version": 1})


def save_habits(base: Weights, habits: Habits, path: Path) -> None:
    """With the weights that they were tuned from, which go on serving other rooms and all searches."""
    tensors = base.model.state_dict() | habits.model.state_dict(prefix=TUNED)
    tuned = {"programmes": habits.programmes, "config": asdict(habits.model.config), "base": base.identity}
    _write(path, base.model, tensors, {"format_version": FORMAT_VERSION, "habits": tuned})


def _write(path: Path, model: SBM, tensors: dict[str, Tensor], about: dict[str, Any]) -> None:
    about |= {"config": asdict(model.config), "vocabulary": asdict(model.vocabulary)}
    halved = {name: tensor.half().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(halved, {KEY: json.dumps(about)}))


def read_weights(path: Path) -> Weights:
    if not path.is_file():
        raise InputError(f"the weights file {path} does not exist")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})[KEY])
        if (version := about["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{path} was made by a newer Roomwright (weights format {version}); upgrade to use it")
        vocabulary, tensors = Vocabulary(**about["vocabulary"]), safetensors.torch.load_file(path)
        if strange := [name for name in vocabulary.categories if name not in items()]:
            raise InputError(f"{path} was trained for another catalogue: this one has no {', '.join(strange[:5])}")
        tuned = {name.removeprefix(TUNED): tensors.pop(name) for name in list(tensors) if name.startswith(TUNED)}
        model = _filled(SBM(vocabulary, Config(**about["config"])), tensors, path)
        if not (habits := about.get("habits")):
            return Weights(model, hashlib.sha256(path.read_bytes()).hexdigest()[:16])
        second = _filled(SBM(vocabulary, Config(**habits["config"])), tuned, path)
        return Weights(model, habits["base"], Habits(second, habits["programmes"]))
    except (SafetensorError, OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is not a Roomwright weights file for furnishing") from error


def _filled(model: SBM, tensors: dict[str, Tensor], path: Path) -> SBM:
    try:
        model.load_state_dict(tensors)
    except RuntimeError as error:
        raise InputError(f"{path} is damaged: its tensors do not match its vocabulary and configuration") from error
    return model.eval().requires_grad_(False)
