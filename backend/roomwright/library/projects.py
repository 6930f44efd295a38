"""Past projects: their files, and the rooms in them."""

from collections.abc import Sequence
from pathlib import Path

from ..batches.folders import files_in
from ..documents import SUFFIXES, open_document
from ..errors import InputError
from ..files import AnyPath
from ..rooms.room import Room


def project_files(paths: Sequence[AnyPath]) -> list[Path]:
    return files_in(paths, SUFFIXES)


def read_project(path: Path) -> list[Room]:
    if not (usable := [room for room in open_document(path).rooms if not room.unfit]):
        raise InputError(f"{path} has no usable rooms")
    return usable


def place_of(path: AnyPath) -> str:
    return str(Path(path).resolve())
