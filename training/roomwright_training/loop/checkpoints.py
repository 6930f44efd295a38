"""A run's whole state as safetensors, so that resuming unpickles nothing."""

from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError

from roomwright.errors import InputError
from roomwright.files import check_outputs
from roomwright.weights_file import write_tensors

from .trainer import Trainer


def checkpoint_of(weights: Path) -> Path:
    """Where a run that writes those weights keeps its state. Fails now if either could not be written."""
    weights.parent.mkdir(parents=True, exist_ok=True)
    check_outputs([weights], [])
    check_outputs([checkpoint := weights.with_suffix(".checkpoint")], [weights])
    return checkpoint


def save_checkpoint(trainer: Trainer, path: Path, **notes: float) -> None:
    tensors = {name: torch.tensor(value) for name, value in (notes | {"step": trainer.step}).items()}
    tensors |= {f"model/{name}": tensor for name, tensor in trainer.model.state_dict().items()}
    for i, optimiser in enumerate(trainer.optimisers):
        states = optimiser.state_dict()["state"].items()
        tensors |= {f"{i}/{number}/{name}": tensor for number, state in states for name, tensor in state.items()}
    write_tensors(path, tensors)


def resume(trainer: Trainer, path: Path, note: str) -> float:
    """Returns what was saved under the name `note`."""
    try:
        tensors, weights = safetensors.torch.load(path.read_bytes()), {}
        trainer.step, noted = int(tensors.pop("step")), float(tensors.pop(note))
        states = [optimiser.state_dict() for optimiser in trainer.optimisers]
        for key, tensor in tensors.items():
            owner, *place = key.split("/")
            if owner == "model":
                weights[place[0]] = tensor
            else:
                states[int(owner)]["state"].setdefault(int(place[0]), {})[place[1]] = tensor
        trainer.model.load_state_dict(weights)
        for optimiser, state in zip(trainer.optimisers, states, strict=True):
            optimiser.load_state_dict(state)
    except (SafetensorError, OSError, LookupError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} is not a checkpoint of this network; remove it, and go on from the run's weights with --weights"
        ) from error
    return noted
