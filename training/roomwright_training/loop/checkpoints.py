"""A run's whole state as safetensors, so that resuming unpickles nothing."""

from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError

from roomwright.errors import InputError
from roomwright.files import replacing

from .trainer import Trainer


def save_checkpoint(trainer: Trainer, best: float, path: Path) -> None:
    tensors = {"step": torch.tensor(trainer.step), "best": torch.tensor(best)}
    tensors |= {f"model/{name}": tensor for name, tensor in trainer.model.state_dict().items()}
    for i, optimiser in enumerate(trainer.optimisers):
        states = optimiser.state_dict()["state"].items()
        tensors |= {f"{i}/{number}/{name}": tensor for number, state in states for name, tensor in state.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(tensors))


def resume(trainer: Trainer, path: Path) -> float:
    """Returns the lowest held-out loss so far."""
    try:
        tensors, weights = safetensors.torch.load(path.read_bytes()), {}
        trainer.step, best = int(tensors.pop("step")), float(tensors.pop("best"))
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
            f"{path} is not a checkpoint of this network; remove it, and go on from the run's weights with --start"
        ) from error
    return best
