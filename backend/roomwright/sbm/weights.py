"""The layout model's weights: format 1 holds one network, and format 2 a tuned copy beside it."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..rooms.catalogue import items
from ..weights_file import LAYOUT, About, Tensors, check_holds, fill, reading, write
from .habits import Habits
from .model import SBM, Config
from .vocabulary import Vocabulary

TUNED = "tuned."  # before the names of the copy's tensors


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
    _write(path, base.model, tensors, {"format_version": 2, "habits": tuned})


def _write(path: Path, model: SBM, tensors: Tensors, about: About) -> None:
    about |= {"config": asdict(model.config), "vocabulary": asdict(model.vocabulary)}
    write(path, LAYOUT, {name: tensor.half().contiguous() for name, tensor in tensors.items()}, about)


def read_weights(path: Path) -> Weights:
    with reading(path, LAYOUT) as (tensors, about):
        vocabulary = Vocabulary(**about["vocabulary"])
        if strange := [name for name in vocabulary.categories if name not in items()]:
            raise InputError(f"{path} was trained for another catalogue: this one has no {', '.join(strange[:5])}")
        tuned = {name.removeprefix(TUNED): tensors.pop(name) for name in list(tensors) if name.startswith(TUNED)}
        model = _network(vocabulary, Config(**about["config"]), tensors)
        if not (habits := about.get("habits")):
            return Weights(model, hashlib.sha256(path.read_bytes()).hexdigest()[:16])
        copy = _network(vocabulary, Config(**habits["config"]), tuned)
        return Weights(model, habits["base"], Habits(copy, habits["programmes"]))


def _network(vocabulary: Vocabulary, config: Config, tensors: Tensors) -> SBM:
    check_holds(tensors, config.layers * config.width**2)
    fill(model := SBM(vocabulary, config), tensors)
    return model
