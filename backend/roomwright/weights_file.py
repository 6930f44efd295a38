"""Both models' weights files: tensors as safetensors, so that nothing is unpickled, with a description as JSON."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from .errors import InputError
from .files import replacing

MOST_MEGABYTES = 500  # a hundred times the shipped files

Tensors = dict[str, Tensor]
About = dict[str, Any]


class Kind(NamedTuple):
    key: str  # of the description, in the file's metadata
    purpose: str
    newest: int  # format version


LAYOUT, SCAN = Kind("roomwright.sbm", "furnishing", 2), Kind("roomwright.scan", "scans", 1)


def write_tensors(path: Path, tensors: Tensors, metadata: dict[str, str] | None = None) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(tensors, metadata))


def write(path: Path, kind: Kind, tensors: Tensors, about: About) -> None:
    write_tensors(path, tensors, {kind.key: json.dumps(about)})


@contextmanager
def reading(path: Path, kind: Kind) -> Iterator[tuple[Tensors, About]]:
    """Where the block cannot make a network of what it is given, the file is reported as damaged."""
    description = _description(path, kind)
    try:
        about = json.loads(description)
        if (version := about["format_version"]) > kind.newest:
            raise InputError(f"{path} was made by a newer Roomwright (weights format {version}); upgrade to use it")
        tensors = safetensors.torch.load_file(path)
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise InputError(f"{path} is damaged: some of its numbers are not finite")
        yield tensors, about
    except (LookupError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is damaged: its tensors do not match its vocabulary and configuration") from error


def _description(path: Path, kind: Kind) -> str:
    if not path.is_file():
        raise InputError(f"the weights file {path} {'is a folder' if path.is_dir() else 'does not exist'}")
    if (megabytes := path.stat().st_size // 2**20) > MOST_MEGABYTES:
        raise InputError(f"{path} has {megabytes:,} MB, but a weights file may have {MOST_MEGABYTES} MB at most")
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    except SafetensorError as error:
        raise InputError(f"{path} is not a Roomwright weights file, or it has been cut short") from error
    if not (found := next((each for each in (kind, LAYOUT, SCAN) if each.key in metadata), None)):
        raise InputError(f"{path} is not a Roomwright weights file: it holds some other model")
    if found is not kind:
        raise InputError(f"{path} holds weights for {found.purpose}, not for {kind.purpose}")
    return metadata[kind.key]


def check_holds(tensors: Tensors, count: int) -> None:
    """Before a network of at least `count` numbers is built, so that a damaged description cannot fill the memory."""
    if count > sum(tensor.numel() for tensor in tensors.values()):
        raise ValueError("the description asks for more numbers than there are")


def fill(model: nn.Module, tensors: Tensors) -> None:
    """For inference."""
    model.load_state_dict(tensors)
    model.eval().requires_grad_(False)
